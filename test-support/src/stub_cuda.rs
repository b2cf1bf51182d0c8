//! The stub CUDA driver, built from `stub-cuda/` on first use. `docs/devices.md` describes it.

use crate::{Run, checkout, llvm_tool};
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

/// The folder with the stub's `libcuda.so.1` and `libcuda.so`, to put on `LD_LIBRARY_PATH`.
pub fn stub_cuda() -> &'static Path {
    static FOLDER: OnceLock<PathBuf> = OnceLock::new();
    FOLDER.get_or_init(|| {
        let entries = fs::read_dir(checkout().join("stub-cuda")).expect("the stub has sources");
        let mut files: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
        files.sort();
        let mut version = DefaultHasher::new();
        files.iter().for_each(|file| fs::read(file).unwrap().hash(&mut version));
        let folder = checkout().join(format!("target/stub-cuda/{:016x}", version.finish()));
        if !folder.exists() {
            build(&files, &folder);
        }
        folder
    })
}

fn build(files: &[PathBuf], folder: &Path) {
    let parent = folder.parent().expect("it is under target");
    fs::create_dir_all(parent).unwrap();
    let draft = tempfile::tempdir_in(parent).unwrap();
    llvm_tool("clang")
        .args(["-shared", "-fPIC", "-O1", "-g", "-Wall", "-Wextra", "-Werror", "-pthread"])
        .args(["-fvisibility=hidden", "-Wl,-soname,libcuda.so.1,-z,nodelete", "-o"])
        .arg(draft.path().join("libcuda.so.1"))
        .args(files.iter().filter(|file| file.extension().is_some_and(|ending| ending == "c")))
        .succeeds();
    std::os::unix::fs::symlink("libcuda.so.1", draft.path().join("libcuda.so")).unwrap();
    // Another test process may have got there first, with the same result.
    let moved = fs::rename(draft.path(), folder);
    assert!(folder.exists(), "cannot make {}: {moved:?}", folder.display());
}
