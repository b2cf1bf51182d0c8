//! Where the checkout and the staged install are, and the commands that tests run.

use crate::{Bundle, Run};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The code generator's place in an install.
pub const HELPER: &str = "lib/olsycl/olsycl-codegen";

/// The root of the checkout.
pub fn checkout() -> &'static Path {
    let sources = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2);
    Bundle::running().or(sources).expect("this crate is two folders deep")
}

/// The staged install.
pub fn stage() -> PathBuf {
    let stage = checkout().join("target/stage");
    assert!(stage.join("bin/olsycl").exists(), "nothing is staged: run `make stage` first");
    stage
}

/// A command that uses the tests' own cache and none of the caller's olsycl settings.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    for (name, _) in std::env::vars_os() {
        if ["OLSYCL_", "OFFLOAD_"].iter().any(|p| name.to_string_lossy().starts_with(p)) {
            command.env_remove(name);
        }
    }
    command.env("OLSYCL_CACHE_DIR", checkout().join("target/test-cache"));
    command.env(device_image::job::NO_FALLBACK_VARIABLE, "1");
    command
}

/// A [`command`] whose kernels run on the CPU, even where there is a GPU, and on the runtime that
/// it was linked with.
pub fn on_cpu(program: impl AsRef<OsStr>) -> Command {
    let mut command = command(program);
    command.env("OLSYCL_DEVICES", "cpu").env_remove("LD_LIBRARY_PATH");
    command
}

/// The staged `olsycl`.
pub fn olsycl() -> Command {
    command(stage().join("bin/olsycl"))
}

/// The staged `olsycl++`.
pub fn olsycl_cxx() -> Command {
    command(stage().join("bin/olsycl++"))
}

/// A program of LLVM, such as `clang`.
pub fn llvm_tool(name: &str) -> Command {
    command(Path::new(llvm_install::BUILD_PREFIX).join("bin").join(name))
}

/// NVIDIA's PTX assembler, which `make test` installs.
pub fn ptxas() -> Command {
    command(checkout().join("target/tools/bin/ptxas"))
}

/// Copies in another process, since a file that another thread's child holds open for writing
/// cannot be run. The copy keeps the date.
pub fn copy_program(from: &Path, to: &Path) {
    command("install").arg("-Dp").args([from, to]).succeeds();
}
