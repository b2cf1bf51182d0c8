//! Which of the machine's LLVMs the compiler and the code generator use.

use crate::install::Install;
use crate::trust::trusted_variable;
use llvm_install::{BUILD_PREFIX, LIBRARY, Search};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

const LOADER_PATH: &str = "LD_LIBRARY_PATH";

/// Where this process looks for LLVM.
pub fn llvm_search() -> Search {
    Search::new(trusted_variable, Some(Install::current().prefix()))
}

/// The LLVM library for the helper to load. `None` leaves it to the loader's own folders.
pub(crate) fn library() -> Option<PathBuf> {
    let search = llvm_search();
    let on_loader_path = || {
        let path = trusted_variable(LOADER_PATH).filter(|_| search.chosen().is_none())?;
        std::env::split_paths(&path).map(|folder| folder.join(LIBRARY)).find(|file| file.exists())
    };
    on_loader_path().or_else(|| search.library())
}

/// The variable, if any, that the helper needs in order to load [`library`]. The error is a reason.
pub fn helper_environment() -> Result<Option<(&'static str, OsString)>, String> {
    let Some(mut folder) = library() else {
        return llvm_search().chosen().map_or(Ok(None), |chosen| {
            Err(format!("OLSYCL_LLVM names {}, which has no lib/{LIBRARY}", chosen.display()))
        });
    };
    folder.pop();
    let inherited = trusted_variable(LOADER_PATH);
    if inherited.is_none() && folder == Path::new(BUILD_PREFIX).join("lib") {
        // That is the helper's run path.
        return Ok(None);
    }
    let folders = std::iter::once(folder).chain(inherited.iter().flat_map(std::env::split_paths));
    let path = std::env::join_paths(folders).map_err(|e| format!("cannot load {LIBRARY}: {e}"))?;
    Ok(Some((LOADER_PATH, path)))
}
