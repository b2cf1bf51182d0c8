//! How each contestant builds and runs a program.

use std::path::{Path, PathBuf};
use std::process::Command;
use test_support::{Bundle, Run, checkout, command, llvm_tool, olsycl, olsycl_cxx};

/// Each SYCL compiler has its default maths: precise for olsycl, and fast for DPC++.
const SYCL_FLAGS: [&str; 2] = ["-fsycl", "-O2"];

/// With `errno`, a loop that takes a square root stays scalar.
const OPENMP_FLAGS: [&str; 4] = ["-O3", "-march=native", "-fopenmp", "-fno-math-errno"];

/// What a bundle's CPU benchmarks are compiled for. A GPU's host is not an old machine.
const CPU_TARGETS: &str =
    if cfg!(target_arch = "x86_64") { "cpu:x86-64-v3,cpu:x86-64-v4" } else { "cpu" };

pub enum Toolchain {
    Olsycl {
        device: &'static str,
    },
    /// olsycl on the simulated GPU, at sizes that only check the results.
    Simulated,
    Dpcpp {
        compiler: PathBuf,
    },
    OpenMp,
    Nvcc,
}

impl Toolchain {
    pub fn dpcpp() -> Option<Self> {
        let compiler = std::env::var_os("DPCPP").filter(|path| !path.is_empty())?.into();
        Some(Self::Dpcpp { compiler })
    }

    pub fn has_gpu_and_nvcc() -> bool {
        let has_gpu = olsycl().args(["devices", "--names"]).succeeds().contains("cuda:0");
        let has_nvcc = Command::new("nvcc").arg("--version").output().is_ok();
        has_gpu && has_nvcc
    }

    pub fn is_prebuilt(&self) -> bool {
        matches!(self, Self::Olsycl { .. } | Self::Simulated) && Bundle::running().is_some()
    }

    fn is_for_gpu(&self) -> bool {
        matches!(self, Self::Olsycl { device: "cuda:0" } | Self::Simulated | Self::Nvcc)
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Olsycl { .. } => "olsycl",
            Self::Simulated => "simulated",
            Self::Dpcpp { .. } => "DPC++",
            Self::OpenMp => "OpenMP",
            Self::Nvcc => "nvcc",
        }
    }

    /// The command that builds this contestant's version of `program`.
    pub fn build(&self, program: &str) -> Command {
        let (mut build, flags, suffix) = match self {
            Self::Olsycl { .. } | Self::Simulated => (olsycl_cxx(), &SYCL_FLAGS[..], ".cpp"),
            Self::Dpcpp { compiler } => (self.prepared(compiler), &SYCL_FLAGS[..], ".cpp"),
            Self::OpenMp => {
                let compiler = Bundle::running().map_or(llvm_tool("clang++"), |_| command("g++"));
                (compiler, &OPENMP_FLAGS[..], "_openmp.cpp")
            }
            Self::Nvcc => {
                (command("nvcc"), &["-O3", "-std=c++17", "-arch=native", "-lcuda"][..], "_cuda.cu")
            }
        };
        let source = checkout().join("benches/programs").join(format!("{program}{suffix}"));
        build.args(flags).arg(source).arg("-o").arg(self.executable(program));
        if program.starts_with("onedpl") {
            build.args(["-DONEDPL_USE_TBB_BACKEND=0", "-D_GLIBCXX_USE_TBB_PAR_BACKEND=0"]);
            build.arg("-isystem").arg(checkout().join("target/tools/onedpl/files/include"));
        }
        build.args(self.is_for_gpu().then_some("-DFOR_GPU=true"));
        build.args(matches!(self, Self::Simulated).then_some("-DONLY_CHECK=true"));
        Bundle::compile_ahead(&mut build, if self.is_for_gpu() { "cuda" } else { CPU_TARGETS });
        build
    }

    /// The command that runs what [`build`](Self::build) made.
    pub fn run(&self, program: &str) -> Command {
        self.prepared(&self.executable(program))
    }

    fn executable(&self, program: &str) -> PathBuf {
        let name =
            format!("{program}-{}{}", self.name(), if self.is_for_gpu() { "-gpu" } else { "" });
        if let Some(bundle) = Bundle::current() {
            return bundle.program(&name);
        }
        let folder = checkout().join("target/bench");
        std::fs::create_dir_all(&folder).unwrap();
        folder.join(name)
    }

    fn prepared(&self, program: &Path) -> Command {
        let mut run = command(program);
        match self {
            Self::Olsycl { device } => drop(run.env("OLSYCL_DEVICES", device)),
            Self::Simulated => drop(run.env("OLSYCL_DEVICES", "cuda:0")),
            Self::Dpcpp { compiler } => {
                let bin = compiler.parent().expect("DPCPP is a path");
                let path = std::env::var("PATH").unwrap_or_default();
                run.env("PATH", format!("{}:{path}", bin.display()))
                    .env("LD_LIBRARY_PATH", bin.join("../lib"))
                    .env("OCL_ICD_VENDORS", bin.join("../etc/OpenCL/vendors"))
                    .env("ONEAPI_DEVICE_SELECTOR", "opencl:cpu");
            }
            Self::OpenMp | Self::Nvcc => {}
        }
        run
    }
}
