//! The version of LLVM that olsycl needs, and where a machine has it.
//!
//! The file `version` beside this crate states the version for all of olsycl. Any build of that
//! version will do, so an install is not tied to the LLVM that it was built against: [`Search`]
//! lists the places where one may be, and finds its parts there. It starts no program, because it
//! runs before each compile.
#![forbid(unsafe_code)]

use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// The major and minor version. Releases that share these share their libraries' interface.
pub const VERSION: &str = env!("OLSYCL_LLVM_VERSION");
/// The version as it appears in the names of programs and packages.
pub const MAJOR: &str = env!("OLSYCL_LLVM_MAJOR");
/// The soname of LLVM's library.
pub const LIBRARY: &str = concat!("libLLVM.so.", env!("OLSYCL_LLVM_VERSION"));
/// The soname of LLVM's own implementation of the Offload API.
pub const OFFLOAD_LIBRARY: &str = concat!("libLLVMOffload.so.", env!("OLSYCL_LLVM_VERSION"));
/// Where Debian keeps this version.
pub const DEBIAN_PREFIX: &str = env!("OLSYCL_LLVM_DEBIAN_PREFIX");
/// The variable that names an LLVM to the crate `llvm-sys`.
pub const BUILD_VARIABLE: &str = env!("OLSYCL_LLVM_VARIABLE");
/// The LLVM that this crate was built against.
pub const BUILD_PREFIX: &str = env!("OLSYCL_LLVM_BUILD_PREFIX");
/// The variable by which a user chooses among the machine's LLVMs.
pub const CHOICE_VARIABLE: &str = "OLSYCL_LLVM";

const LIBRARY_FOLDERS: [&str; 2] = ["lib", "lib64"];

/// The prefixes in which to look for LLVM, best first.
#[derive(Debug)]
pub struct Search {
    prefixes: Vec<PathBuf>,
    is_chosen: bool,
}

impl Search {
    /// `variable` reads the environment, and `own_prefix` is olsycl's, which LLVM may share.
    pub fn new(variable: impl Fn(&str) -> Option<OsString>, own_prefix: Option<&Path>) -> Self {
        if let Some(chosen) = variable(CHOICE_VARIABLE).and_then(|p| std::path::absolute(p).ok()) {
            return Self { prefixes: vec![chosen], is_chosen: true };
        }
        let path = variable("PATH").unwrap_or_default();
        let on_path = std::env::split_paths(&path).filter(|folder| folder.ends_with("bin"));
        // Debian, Fedora, Arch or Alpine, Gentoo, and whichever has this version as its default.
        let system = [
            DEBIAN_PREFIX.into(),
            format!("/usr/lib64/llvm{MAJOR}"),
            format!("/usr/lib/llvm{MAJOR}"),
            format!("/usr/lib/llvm/{MAJOR}"),
            "/usr/local".into(),
            "/usr".into(),
        ];
        let prefixes = std::iter::once(BUILD_PREFIX.into())
            .chain(own_prefix.map(Path::to_owned))
            .chain(variable("CONDA_PREFIX").map(PathBuf::from))
            .chain(on_path.filter_map(|folder| folder.parent().map(Path::to_owned)))
            .chain(system.map(PathBuf::from));
        Self { prefixes: prefixes.filter(|p| p.is_absolute()).collect(), is_chosen: false }
    }

    /// Every place, whether or not it holds anything.
    pub fn prefixes(&self) -> &[PathBuf] {
        &self.prefixes
    }

    /// The prefix that the user chose. No other is then tried.
    pub fn chosen(&self) -> Option<&Path> {
        self.prefixes.first().filter(|_| self.is_chosen).map(PathBuf::as_path)
    }

    /// The first `clang++` of this version, which is known by its folder of headers.
    pub fn clang(&self) -> Option<PathBuf> {
        self.prefixes.iter().find_map(|prefix| {
            library_file(prefix, &format!("clang/{MAJOR}/include"))?;
            // In a prefix that several versions share, the plain name may be another's.
            let names = [format!("clang++-{MAJOR}"), "clang++".into()];
            names.into_iter().map(|name| prefix.join("bin").join(name)).find(|file| file.exists())
        })
    }

    /// The first `ld.lld` that has a [`LIBRARY`] beside it, and that library's folder.
    pub fn linker(&self) -> Option<(PathBuf, PathBuf)> {
        self.prefixes.iter().find_map(|prefix| {
            let program = Some(prefix.join("bin/ld.lld")).filter(|file| file.exists())?;
            Some((program, library_file(prefix, LIBRARY)?.parent()?.to_owned()))
        })
    }

    /// The first [`LIBRARY`].
    pub fn library(&self) -> Option<PathBuf> {
        self.prefixes.iter().find_map(|prefix| library_file(prefix, LIBRARY))
    }
}

fn library_file(prefix: &Path, name: &str) -> Option<PathBuf> {
    let files = LIBRARY_FOLDERS.map(|folder| prefix.join(folder).join(name));
    files.into_iter().find(|file| file.exists())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_of_other_versions_are_passed_over() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        let (headers, library) =
            (format!("b/lib64/clang/{MAJOR}/include"), format!("c/lib/{LIBRARY}"));
        let old = ["a/bin/clang++", "a/lib/clang/14/include", "a/lib/libLLVM.so.14.0"];
        for file in old.into_iter().chain(["b/bin/clang++", &headers, &library]).map(path) {
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(file, "").unwrap();
        }
        let search = Search { prefixes: ["a", "b", "c"].map(path).into(), is_chosen: false };
        assert_eq!(search.clang(), Some(path("b/bin/clang++")));
        assert_eq!(search.library(), Some(path(&library)));
    }

    #[test]
    fn the_environment_adds_places_unless_it_chooses_one() {
        let search = |settings: &[(&str, &str)]| {
            let variable = |name: &str| Some(settings.iter().find(|s| s.0 == name)?.1.into());
            Search::new(variable, Some(Path::new("/own")))
        };
        let settings = [("PATH", "bin::/a/bin:/b/tools"), ("CONDA_PREFIX", "/conda")];
        let wanted = [BUILD_PREFIX, "/own", "/conda", "/a", DEBIAN_PREFIX].map(PathBuf::from);
        assert_eq!(search(&settings).prefixes()[..5], wanted);
        let chosen = search(&[settings[1], (CHOICE_VARIABLE, "/mine")]);
        assert_eq!((chosen.chosen(), chosen.prefixes().len()), (Some(Path::new("/mine")), 1));
    }

    /// Cargo's own files cannot read the version from ours.
    #[test]
    fn cargo_is_told_the_same_version() {
        let read = |file| {
            std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(file)).unwrap()
        };
        let dependency = format!("llvm-sys = {{ version = \"{}\"", VERSION.replace('.', ""));
        assert!(read("../../Cargo.toml").contains(&dependency));
        let default = format!("{BUILD_VARIABLE} = \"{DEBIAN_PREFIX}\"");
        assert!(read("../../.cargo/config.toml").contains(&default));
    }
}
