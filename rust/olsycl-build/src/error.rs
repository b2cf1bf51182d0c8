//! What can stop a build.

use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0:?} cannot name a set of kernels; use letters, digits, `_` and `-`")]
    BadName(String),
    #[error(
        "there is nothing to compile; name a source with `file`, or an `image`, before `compile`"
    )]
    NoFiles,
    #[error("OUT_DIR is not set; call `compile` from a build script")]
    NoBuildScript,
    #[error("kernels cannot be compiled on {host} for {target}; build on the target's machine")]
    CrossCompiling { host: String, target: String },
    #[error("{} is missing; set OLSYCL_PREFIX to an install of olsycl, or unset it", .0.display())]
    NoCompiler(PathBuf),
    #[error("cannot build olsycl's compiler (OLSYCL_PREFIX can name an installed one): {0}")]
    Toolchain(#[from] toolchain::Error),
    #[error("olsycl++ cannot {task}:\n{output}")]
    Compiler { task: String, output: String },
    #[error("cannot read the compiled kernels: {0}")]
    Images(#[from] device_image::FindError),
    #[error("{} does not describe its kernels; use `image_with_registry`", .0.display())]
    NoRegistry(PathBuf),
    #[error("cannot read {}: {cause}", path.display())]
    Registry { path: PathBuf, cause: integration_header::EitherError },
    #[error(
        "this copy of olsycl-build came without the compiler's sources, and there is no olsycl++ \
         on PATH; install olsycl, and put it on PATH or name it with OLSYCL_PREFIX"
    )]
    NoInstall,
    #[error("cannot {action} {}: {cause}", path.display())]
    Io { action: &'static str, path: PathBuf, cause: io::Error },
}

impl Error {
    pub fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { action, path: path.into(), cause }
    }
}
