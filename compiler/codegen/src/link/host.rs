//! The host's libraries, which CPU code may call.

use object::read::elf::{ElfFile64, Sym};
use object::{NativeEndian, ReadCache, elf};
use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

/// Maths, C, the compiler's helpers for `half` and `__int128`, and the loader for thread-locals.
const LIBRARIES: [&str; 4] = ["libm", "libc", "libgcc_s", "ld"];

/// LLVM needs the same libraries, so the loader has already found them for this process.
pub fn libraries() -> Vec<PathBuf> {
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap_or_default();
    let files = || maps.lines().filter_map(|line| Some(Path::new(&line[line.find('/')?..])));
    let named = |file: &Path, stem: &str| {
        file.file_name().is_some_and(|n| n.to_string_lossy().split(['.', '-']).next() == Some(stem))
    };
    LIBRARIES
        .iter()
        .filter_map(|stem| files().find(|file| named(file, stem)))
        .map(Path::to_owned)
        .collect()
}

/// Where a symbol is defined.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Definer {
    pub library: Vec<u8>,
    /// Its default version. Without one, the loader would choose the oldest.
    pub version: Vec<u8>,
}

type Definers = HashMap<Vec<u8>, Definer>;

pub fn definer(symbol: &[u8]) -> Option<&'static Definer> {
    static DEFINERS: LazyLock<Definers> = LazyLock::new(|| {
        let mut all = Definers::new();
        libraries().iter().for_each(|library| _ = add_symbols(library, &mut all));
        all
    });
    DEFINERS.get(symbol)
}

fn add_symbols(library: &Path, all: &mut Definers) -> Option<()> {
    let data = ReadCache::new(File::open(library).ok()?);
    let file = ElfFile64::<NativeEndian, _>::parse(&data).ok()?;
    let versions = file.elf_section_table().versions(NativeEndian, &data).ok()??;
    let symbols = file.elf_dynamic_symbol_table();
    // One read of all the names, instead of one for each.
    let names = file.elf_section_table().section(symbols.string_section()).ok()?;
    let names = object::read::elf::SectionHeader::data(names, NativeEndian, &data).ok()?;
    let name_at = |at: usize| names.get(at..)?.split(|byte| *byte == 0).next();
    let (entries, _) = file.elf_section_table().dynamic(NativeEndian, &data).ok()??;
    let own_name =
        entries.iter().find(|it| it.d_tag.get(NativeEndian) == u64::from(elf::DT_SONAME))?;
    let library = name_at(own_name.d_val.get(NativeEndian) as usize)?;
    for (index, symbol) in symbols.enumerate().filter(|(_, it)| !it.is_undefined(NativeEndian)) {
        let version = versions.version_index(NativeEndian, index);
        if let Some(found) = versions.version(version).ok()?.filter(|_| !version.is_hidden()) {
            let name = name_at(symbol.st_name(NativeEndian) as usize)?;
            let definer = Definer { library: library.to_vec(), version: found.name().to_vec() };
            all.entry(name.to_vec()).or_insert(definer);
        }
    }
    Some(())
}
