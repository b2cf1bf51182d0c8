//! What `docs/guide/debugging.md` promises.

mod gdb;
mod perf;
mod timeline;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use test_support::{Run, checkout, images_in, olsycl_cxx, stub_cuda};

/// `kernels.cpp` in the two usual builds with debug information.
static UNOPTIMIZED: LazyLock<PathBuf> = LazyLock::new(|| build("unoptimized", &["-g"]));
static OPTIMIZED: LazyLock<PathBuf> = LazyLock::new(|| build("optimized", &["-O2", "-g"]));

fn on_stub(command: &mut Command) -> &mut Command {
    command.env("OLSYCL_DEVICES", "cuda").env("LD_LIBRARY_PATH", stub_cuda())
}

fn source() -> PathBuf {
    checkout().join("tests/debugging/kernels.cpp")
}

/// The line of the source that ends in this comment.
fn line(comment: &str) -> usize {
    let text = std::fs::read_to_string(source()).unwrap();
    text.lines().position(|line| line.ends_with(&format!("// {comment}"))).unwrap() + 1
}

fn build(name: &str, flags: &[&str]) -> PathBuf {
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("debugging-{name}"));
    let mut compiler = olsycl_cxx();
    compiler.args(["-Wall", "-Wextra", "-Werror"]).args(flags).arg(source());
    compiler.arg("-o").arg(&program).succeeds();
    program
}

/// What an LLVM tool says of a program's kernels, compiled for a common processor.
fn examine_kernels(program: &Path, tool: &str, flags: &[&str]) -> String {
    let target = device_image::Target::Cpu { processor: "x86-64-v3".into() };
    let job = device_image::job::Job::compile(target);
    let answer = test_support::run_codegen(job, vec![&images_in(program)[0].to_bytes()]).unwrap();
    let folder = test_support::tempdir().unwrap();
    std::fs::write(folder.path().join("kernels.so"), &answer.code[0].bytes).unwrap();
    test_support::llvm_tool(tool).current_dir(&folder).args(flags).arg("kernels.so").succeeds()
}
