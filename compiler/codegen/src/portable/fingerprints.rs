//! Hashes each kernel's own code, so that the cache knows it again in another image.
//!
//! It hashes the module's text, which leaves nothing out. The text is a graph of definitions that
//! name each other. Numbered names shift whenever the rest of the file changes, so a kernel's hash
//! numbers the definitions afresh, in the order in which the kernel reaches them.

use crate::llvm::Module;
use device_image::{Fingerprint, Image};
use std::collections::{HashMap, HashSet};
use xxhash_rust::xxh3::Xxh3;

/// Gives `image`, which was made from `module`, the fingerprints of its kernels and its exports.
pub fn add(image: &mut Image, module: &Module) {
    // Debug information holds the checksum of the source, so any edit changes every kernel.
    if module.has_debug_info() {
        return;
    }
    let text = module.to_text();
    let graph = Graph::parse(&text);
    let find_all = |names: &mut dyn Iterator<Item = &String>| -> Option<Vec<usize>> {
        names.map(|name| graph.symbol(name)).collect()
    };
    let imports = find_all(&mut image.imports.iter());
    let globals = find_all(&mut image.globals.iter().map(|global| &global.name));
    let Some((imports, globals)) = imports.zip(globals) else { return };
    let [imports, globals] = [imports, globals].map(HashSet::<usize>::from_iter);
    let fingerprint = |roots: Vec<usize>| {
        let (hash, reached) = graph.hash(roots);
        Fingerprint {
            hash: format!("{hash:032x}"),
            uses_imports: reached.iter().any(|node| imports.contains(node)),
            uses_globals: reached.iter().any(|node| globals.contains(node)),
        }
    };
    for kernel in &mut image.kernels {
        kernel.code = graph.symbol(&kernel.signature.name).map(|root| fingerprint(vec![root]));
    }
    if !image.exports.is_empty() {
        image.exported_code = find_all(&mut image.exports.iter()).map(fingerprint);
    }
}

/// A function, variable, type, group of attributes or metadata node.
struct Definition {
    /// Of its text, without the names of definitions unless those are significant.
    hash: u128,
    /// The definitions that the text names, in order.
    uses: Vec<usize>,
}

struct Graph<'a> {
    /// The first holds the lines that apply to the whole module.
    definitions: Vec<Definition>,
    by_name: HashMap<&'a str, usize>,
}

impl<'a> Graph<'a> {
    fn parse(text: &'a str) -> Self {
        let (mut texts, mut by_name) = (vec![Vec::new()], HashMap::new());
        let mut lines = text.lines();
        while let Some(line) = lines.next() {
            let name = match line.split(' ').next().unwrap_or_default() {
                "" | ";" => continue,
                // Every definition has been made external or internal, so these have no members.
                word if word.starts_with('$') => continue,
                "define" | "declare" => {
                    names(line).map(|(_, name)| name).find(|n| n.starts_with('@'))
                }
                "target" | "module" | "source_filename" => None,
                _ => names(line)
                    .next()
                    .filter(|(at, _)| *at == 0 || line.starts_with("attr"))
                    .map(|n| n.1),
            };
            let Some(name) = name else {
                texts[0].push(line);
                continue;
            };
            by_name.insert(name, texts.len());
            let body = lines.by_ref().take_while(|line| *line != "}");
            let body = body.take(if line.starts_with("define") { usize::MAX } else { 0 });
            texts.push(std::iter::once(line).chain(body).collect());
        }
        let definitions = texts.iter().map(|lines| Definition::new(lines, &by_name)).collect();
        Self { definitions, by_name }
    }

    fn symbol(&self, name: &str) -> Option<usize> {
        let spellings = [format!("@{name}"), format!("@\"{name}\"")];
        spellings.iter().find_map(|spelling| self.by_name.get(spelling.as_str()).copied())
    }

    /// The hash of all that `roots` reach, and those definitions.
    fn hash(&self, mut reached: Vec<usize>) -> (u128, Vec<usize>) {
        reached.push(0);
        let mut numbers: HashMap<usize, usize> = reached.iter().copied().zip(0..).collect();
        let (mut hash, mut next) = (Xxh3::new(), 0);
        while let Some(definition) = reached.get(next).map(|&at| &self.definitions[at]) {
            hash.update(&definition.hash.to_le_bytes());
            for &used in &definition.uses {
                let number = *numbers.entry(used).or_insert_with(|| {
                    reached.push(used);
                    reached.len() - 1
                });
                hash.update(&(number as u64).to_le_bytes());
            }
            next += 1;
        }
        (hash.digest128(), reached)
    }
}

impl Definition {
    fn new(lines: &[&str], by_name: &HashMap<&str, usize>) -> Self {
        let (mut text, mut uses) = (String::new(), Vec::new());
        // Others know a symbol by its name. For its users, its own definition says what that is.
        let keeps_name = lines.first().is_some_and(|line| !line.contains(" = private "));
        for (index, line) in lines.iter().enumerate() {
            let mut copied = 0;
            for (start, name) in names(line) {
                let Some(&used) = by_name.get(name) else { continue };
                uses.push(used);
                let is_own_name = index == 0 && keeps_name && name.starts_with('@');
                // A local value may be spelt like a type without a name.
                let may_be_local = name.starts_with('%') && name[1..].parse::<u64>().is_ok();
                if !is_own_name && !may_be_local {
                    text.extend([&line[copied..=start], "\0"]);
                    copied = start + name.len();
                }
            }
            text.extend([&line[copied..], "\n"]);
        }
        Self { hash: xxhash_rust::xxh3::xxh3_128(text.as_bytes()), uses }
    }
}

/// The words of `line` that may name a definition, with their positions. Strings have none.
fn names(line: &str) -> impl Iterator<Item = (usize, &str)> {
    let bytes = line.as_bytes();
    let end_of = move |from: usize, goes_on: fn(&u8) -> bool| {
        from + bytes[from..].iter().take_while(|byte| goes_on(byte)).count()
    };
    let end_of_string =
        move |quote: usize| (end_of(quote + 1, |b| *b != b'"') + 1).min(bytes.len());
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let start = at;
            at = match bytes[start..] {
                [] => return None,
                [b'@' | b'%', b'"', ..] => end_of_string(start + 1),
                [b'@' | b'%', ..] => {
                    end_of(start + 1, |byte| byte.is_ascii_alphanumeric() || b"-$._".contains(byte))
                }
                [b'#' | b'!', b'0'..=b'9', ..] => end_of(start + 1, u8::is_ascii_digit),
                [first, ..] => {
                    at = if first == b'"' { end_of_string(start) } else { start + 1 };
                    continue;
                }
            };
            return Some((start, &line[start..at]));
        }
    })
}

#[cfg(test)]
mod tests {
    use super::Graph;

    const MODULE: &str = r#"%T = type { i32 }
@.str = private constant [3 x i8] c"@b!"
define void @a() #0 {
  call void @"f g"(ptr @.str), !tbaa !0
}
define internal void @"f g"(ptr %0) {
  %2 = alloca %T
}
define void @b() {
  ret void
}
attributes #0 = { nounwind }
!0 = !{!"int"}
"#;

    #[test]
    fn a_hash_follows_what_the_kernel_reaches_and_nothing_else() {
        let hash = |text: &str| {
            let graph = Graph::parse(text);
            graph.hash(vec![graph.symbol("a").unwrap()]).0
        };
        let changes = |(old, new)| hash(&MODULE.replace(old, new)) != hash(MODULE);
        let reached = [("i32", "i64"), ("@b!", "@c!"), ("nounwind", "cold"), ("int\"", "long\"")];
        assert_eq!(reached.map(changes), [true; 4]);
        assert!(changes(("alloca", "load")));
        let others = [
            ("ret void", "unreachable"),
            ("%T", "%T.1"),
            (".str", ".s"),
            ("#0", "#7"),
            ("!0", "!7"),
        ];
        assert_eq!(others.map(changes), [false; 5]);
    }
}
