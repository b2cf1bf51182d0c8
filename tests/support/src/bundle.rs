//! The GPU bundle: tests and benchmarks that are built on one machine and run on another.
//! `packaging/make/gpu-bundle.mk` gives it the layout of a checkout, so that the same harnesses serve.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

/// What this process is doing with a bundle, and the bundle's folder.
pub enum Bundle {
    /// Build each program into it, and run none.
    Packing(PathBuf),
    /// Run what it holds, with no compiler of ours.
    Running(PathBuf),
}

impl Bundle {
    /// As `PACK_BUNDLE` or `RUN_BUNDLE` says.
    pub fn current() -> Option<&'static Self> {
        static CURRENT: LazyLock<Option<Bundle>> = LazyLock::new(|| {
            let folder = |name| std::env::var_os(name).map(PathBuf::from);
            folder("PACK_BUNDLE").map(Bundle::Packing).or(folder("RUN_BUNDLE").map(Bundle::Running))
        });
        CURRENT.as_ref()
    }

    /// Where it keeps the program of this name.
    pub fn program(&self, name: &str) -> PathBuf {
        let (Self::Packing(folder) | Self::Running(folder)) = self;
        folder.join("programs").join(name.replace(['/', ' '], "_"))
    }

    /// While packing, puts the running harness into the bundle.
    pub fn add_harness(name: &str) {
        if let Some(bundle @ Self::Packing(_)) = Self::current() {
            std::fs::copy(std::env::current_exe().unwrap(), bundle.program(name)).unwrap();
        }
    }

    /// While packing, has `olsycl++` finish the device code for `targets`.
    pub fn compile_ahead(compiler: &mut Command, targets: &str) {
        if let Some(Self::Packing(_)) = Self::current() {
            compiler.arg(format!("--targets={targets}"));
        }
    }

    /// Its folder, if it stands in for the checkout.
    pub fn running() -> Option<&'static Path> {
        match Self::current()? {
            Self::Running(folder) => Some(folder),
            Self::Packing(_) => None,
        }
    }
}
