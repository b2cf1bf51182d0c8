//! Builds C programs against either library, and the images that they load.

use std::path::{Path, PathBuf};
use std::process::Command;
use test_support::{Run, checkout, command, llvm_tool, ptxas, stage, stub_cuda, stub_hip};

pub const LLVM: &str = llvm_install::BUILD_PREFIX;
pub const KERNELS: &str = "offload-rt/api/conformance/kernels/suite.c";
/// The architecture that the stub driver reports.
const STUB_SM: &str = "sm_90";

/// Whose headers and library a program is built with.
#[derive(Clone, Copy)]
pub enum Library {
    Ours,
    Upstream,
}

impl Library {
    pub fn include_folder(self) -> PathBuf {
        match self {
            Self::Ours => stage().join("include"),
            Self::Upstream => Path::new(LLVM).join("include/offload"),
        }
    }

    /// A compiler that links with the library. `LD_LIBRARY_PATH` can override the choice later.
    pub fn compiler(self, tool: &str) -> Command {
        let (folder, name) = match self {
            Self::Ours => (stage().join("lib"), "-lolsycl"),
            Self::Upstream => (Path::new(LLVM).join("lib"), "-lLLVMOffload"),
        };
        let mut compiler = llvm_tool(tool);
        compiler.args(["-Wall", "-Wextra", "-Werror", "-fuse-ld=lld", "-Wl,--enable-new-dtags"]);
        compiler.arg("-I").arg(self.include_folder()).arg("-L").arg(&folder).arg(name);
        compiler.args(["-Xlinker", "-rpath", "-Xlinker"]).arg(folder);
        if let Self::Upstream = self {
            compiler.arg("-DUPSTREAM");
        }
        compiler
    }
}

pub fn compat_folder() -> PathBuf {
    stage().join("lib/olsycl/compat")
}

pub fn source(name: &str) -> PathBuf {
    checkout().join("offload-rt/api/tests/c_api/programs").join(name)
}

/// Runs `program` with the stub as its only GPU driver, and `libraries` before its own.
pub fn over_stub(program: &Path, libraries: &[PathBuf]) -> Command {
    let folders = libraries.iter().map(PathBuf::as_path).chain([stub_cuda()]);
    let mut run = command(program);
    run.env("LD_LIBRARY_PATH", std::env::join_paths(folders).unwrap());
    run.env("OLSYCL_DEVICES", "cuda");
    run
}

/// Runs `program` on these `OLSYCL_DEVICES`, with stubs for NVIDIA's driver and for HIP.
pub fn over_stubs_of(devices: &str, program: &Path) -> Command {
    let mut run = over_stub(program, &[stub_hip().into()]);
    run.env("OLSYCL_DEVICES", devices);
    run
}

/// Runs `compiler` so that it writes a file of this name, which no other test may use.
pub fn build(compiler: &mut Command, name: &str) -> PathBuf {
    let output = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    compiler.arg("-o").arg(&output).succeeds();
    output
}

/// A compiler of the GPU C in `source`, which is relative to the checkout.
fn gpu_compiler(source: &str) -> Command {
    let mut clang = llvm_tool("clang");
    clang.args(["--target=nvptx64", "-nogpulib", "-ffreestanding", "-O2"]);
    clang.arg("--cuda-feature=+ptx80").arg(checkout().join(source));
    clang
}

pub fn bitcode(source: &str, name: &str) -> PathBuf {
    build(gpu_compiler(source).args(["-emit-llvm", "-c"]), &format!("{name}.bc"))
}

pub fn ptx(source: &str, name: &str) -> PathBuf {
    let flags = [&format!("-march={STUB_SM}"), "-S"];
    build(gpu_compiler(source).args(flags), &format!("{name}.ptx"))
}

pub fn cubin(source: &str, name: &str) -> PathBuf {
    build(ptxas().arg(format!("-arch={STUB_SM}")).arg(ptx(source, name)), &format!("{name}.cubin"))
}
