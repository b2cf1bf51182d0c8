//! Finds the LLVM to build against, and checks that it is whole.

use crate::Error;
use llvm_install::{BUILD_VARIABLE, DEBIAN_PREFIX, MAJOR, Search};
use std::path::{Path, PathBuf};
use std::process::Command;

/// Ours, then the one that `llvm-sys` reads.
pub const VARIABLES: [&str; 2] = ["LLVM_PREFIX", BUILD_VARIABLE];

/// A file from each of the packages that distributions split LLVM into.
const FILES: [&str; 4] = [
    "bin/clang++",
    "bin/ld.lld",
    "include/llvm/IR/Module.h",
    "include/clang/Frontend/FrontendPluginRegistry.h",
];

/// The prefix of a whole LLVM of the right version.
pub fn find() -> Result<PathBuf, Error> {
    let named = VARIABLES.iter().filter_map(std::env::var_os).find(|value| !value.is_empty());
    // Debian's is only the default, even where cargo's configuration has named it.
    let prefix = named.filter(|named| named != DEBIAN_PREFIX).map_or_else(search, PathBuf::from);
    let prefix = std::path::absolute(&prefix).map_err(Error::io("find", &prefix))?;
    check(&prefix)?;
    Ok(prefix)
}

fn search() -> PathBuf {
    let search = Search::new(|name| std::env::var_os(name), None);
    let mut prefixes = std::iter::once(DEBIAN_PREFIX.into()).chain(search.prefixes().to_vec());
    prefixes.find(|prefix: &PathBuf| check(prefix).is_ok()).unwrap_or_else(|| DEBIAN_PREFIX.into())
}

fn check(prefix: &Path) -> Result<(), Error> {
    let config = prefix.join("bin/llvm-config");
    let Ok(answer) = Command::new(&config).arg("--version").output() else {
        return Err(Error::MissingLlvm(config));
    };
    let version = String::from_utf8_lossy(&answer.stdout).trim().to_owned();
    if version.split('.').next() != Some(MAJOR) {
        return Err(Error::WrongLlvm { prefix: prefix.to_owned(), version });
    }
    match FILES.iter().map(|file| prefix.join(file)).find(|file| !file.exists()) {
        Some(missing) => Err(Error::MissingLlvm(missing)),
        None => Ok(()),
    }
}
