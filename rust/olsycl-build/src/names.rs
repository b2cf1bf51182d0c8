//! Rust's names for C++'s kernels, types and members. Users' code spells them, so they never change.

use std::collections::HashSet;
use unicode_ident::{is_xid_continue, is_xid_start};

/// C++'s names, and generated code at large, cannot suit every crate's lints.
pub const ALLOW: &str = "#[allow(dead_code, non_camel_case_types, non_snake_case, \
                         non_upper_case_globals, unreachable_patterns, unreachable_pub, \
                         clippy::all, clippy::nursery, clippy::pedantic)]";

/// A kernel's or type's name alone, and then with its scopes: `Blur` and `FiltersBlur` for
/// `filters::blur`. A lambda is named after its function. What has no name gives neither.
pub fn candidates(cxx: &str) -> Option<[String; 2]> {
    let bare = without_brackets(&cxx.replace("::operator()", "")).replace(" const", "");
    // What comes before a space is a function's result.
    let path = split_outside_arguments(bare.trim(), " ").pop()?;
    let scopes: Vec<_> = (split_outside_arguments(path, "::").into_iter())
        .map(upper_camel)
        .filter(|scope| !scope.is_empty())
        .collect();
    let both = [scopes.last()?.clone(), scopes.concat()];
    both.iter().all(|name| name.starts_with(is_xid_start)).then_some(both)
}

/// Drops parameter lists, casts, lambdas, ABI tags and unnamed scopes.
fn without_brackets(text: &str) -> String {
    let mut depth = 0_usize;
    let outside = |&c: &char| {
        depth += usize::from("([{".contains(c));
        let is_outside = depth == 0;
        depth = depth.saturating_sub(usize::from(")]}".contains(c)));
        is_outside
    };
    text.chars().filter(outside).collect()
}

fn split_outside_arguments<'a>(text: &'a str, separator: &str) -> Vec<&'a str> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0_usize);
    for (at, c) in text.char_indices() {
        depth = (depth + usize::from(c == '<')).saturating_sub(usize::from(c == '>'));
        if depth == 0 && at >= start && text[at..].starts_with(separator) {
            parts.push(&text[start..at]);
            start = at + separator.len();
        }
    }
    parts.push(&text[start..]);
    parts
}

/// Joins the words of a name and of its template arguments, without their scopes.
pub fn upper_camel(name: &str) -> String {
    let spelled = name.replace('*', " ptr ").replace('-', " minus ");
    let paths = spelled.split(|c: char| !is_xid_continue(c) && c != ':');
    let words = paths.filter_map(|path| path.rsplit(':').next()).flat_map(|name| name.split('_'));
    let capitalised = |word: &str| {
        let mut letters = word.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>()
    };
    words.map(capitalised).collect()
}

/// A variable's name without its scopes.
pub fn last_scope(cxx: &str) -> &str {
    split_outside_arguments(cxx, "::").pop().unwrap_or(cxx)
}

/// A static's name. In capitals, it is in the way of no local variable.
pub fn upper_snake(cxx: &str) -> String {
    let mut name = String::new();
    let mut previous = '_';
    for c in cxx.chars().map(|c| if is_xid_continue(c) { c } else { '_' }) {
        if c.is_uppercase() && previous.is_lowercase() {
            name.push('_');
        }
        if (previous, c) != ('_', '_') {
            name.extend(c.to_uppercase());
        }
        previous = c;
    }
    let name = name.trim_end_matches('_');
    if name.starts_with(is_xid_start) { name.into() } else { format!("GLOBAL_{name}") }
}

/// The names in use in one Rust scope.
pub struct NameScope(HashSet<String>);

impl NameScope {
    /// Even a raw identifier cannot be one of these.
    pub fn new() -> Self {
        Self(["_", "crate", "self", "Self", "super"].map(String::from).into())
    }

    pub fn take(&mut self, name: &str) -> bool {
        self.0.insert(name.into())
    }

    /// The first free one of `names`, or else the last with a number.
    pub fn take_first(&mut self, names: &[String], before_number: &str) -> String {
        let last = names.last().expect("there is a name to try");
        let numbered = (2..).map(|number| format!("{last}{before_number}{number}"));
        let mut all = names.iter().cloned().chain(numbered);
        all.find(|name| self.take(name)).expect("numbers do not run out")
    }

    /// A field's name. It is raw, so that no keyword of any edition is in its way.
    pub fn take_field(&mut self, cxx: &str) -> String {
        let mut name: String = cxx.chars().filter(|&c| is_xid_continue(c)).collect();
        if !name.starts_with(|c| c == '_' || is_xid_start(c)) {
            name.insert(0, '_');
        }
        format!("r#{}", self.take_first(&[name], "_"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kernels_and_types_are_named_after_their_last_part() {
        for (cxx, short, qualified) in [
            ("FFT", "FFT", "FFT"),
            ("image::box_blur", "BoxBlur", "ImageBoxBlur"),
            ("(anonymous namespace)::Größe", "Größe", "Größe"),
            ("run(sycl::_V1::queue&, void (*)(int))::Step", "Step", "RunStep"),
            ("a::Tile<b::Cell const*, (long)-3>", "TileCellPtrMinus3", "ATileCellPtrMinus3"),
            ("W::run[abi:cxx11](int) const::{lambda()#1}", "Run", "WRun"),
            (
                "s::event scale<unsigned int>(int)::{lambda(s::id<1>)#1}",
                "ScaleUnsignedInt",
                "ScaleUnsignedInt",
            ),
            (
                "f(int)::{lambda(s::handler&)#2}::operator()(s::handler&) const::{lambda()#1}",
                "F",
                "F",
            ),
        ] {
            assert_eq!(candidates(cxx), Some([short, qualified].map(String::from)), "{cxx}");
        }
        assert_eq!(candidates("(lambda at a b.cpp:1:2)"), None);
    }

    #[test]
    fn statics_are_in_capitals() {
        let names = ["hits", "a::lookUp_table", "table<int>", "_1"].map(upper_snake);
        assert_eq!(names, ["HITS", "A_LOOK_UP_TABLE", "TABLE_INT", "GLOBAL_1"]);
    }

    #[test]
    fn fields_stay_apart() {
        let mut scope = NameScope::new();
        let names =
            ["*this", "type", "self", "args", "args", "$1"].map(|cxx| scope.take_field(cxx));
        assert_eq!(names, ["r#this", "r#type", "r#self_2", "r#args", "r#args_2", "r#_1"]);
    }

    #[test]
    fn any_text_gives_an_identifier_or_nothing() {
        let pieces = ["a", "ß", "7", "_", "::", ":", " ", "<", ">", "(", ")", "{", "*", "\"", "\n"];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let cxx: String =
                (0..random.usize(..12)).filter_map(|_| random.choice(pieces)).collect();
            for name in candidates(&cxx).into_iter().flatten() {
                let is_sound = name.starts_with(is_xid_start) && name.chars().all(is_xid_continue);
                assert!(is_sound, "{cxx:?} gave {name:?}");
            }
        }
    }
}
