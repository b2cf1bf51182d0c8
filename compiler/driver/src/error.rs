//! Why a command fails, and file access whose errors name the file.

use llvm_install::MAJOR;
use std::io;
use std::path::{Path, PathBuf};

pub type Result<T> = std::result::Result<T, DriverError>;

#[derive(Debug, thiserror::Error)]
pub enum DriverError {
    /// The diagnostics are already on the screen.
    #[error("compilation failed")]
    Reported,
    #[error("{0}")]
    Usage(String),
    #[error(
        "cannot run clang {MAJOR} ({}): {reason}; install it (on Debian, the package \
         clang-{MAJOR}; from conda-forge, clangxx), or name it with OLSYCL_CLANG",
        program.display()
    )]
    MissingClang { program: PathBuf, reason: io::Error },
    #[error(
        "{} cannot load olsycl's plug-in, which needs a clang {MAJOR} that uses libstdc++ and takes \
         plug-ins; name another with OLSYCL_LLVM or OLSYCL_CLANG, or build olsycl against this one",
        program.display()
    )]
    UnusableClang { program: PathBuf },
    #[error(transparent)]
    Install(#[from] codegen_client::MissingPart),
    #[error("{} ended with {status}", program.display())]
    Killed { program: PathBuf, status: std::process::ExitStatus },
    #[error("cannot {action} {}: {reason}", path.display())]
    Io { action: &'static str, path: PathBuf, reason: io::Error },
    #[error("cannot read the clang plug-in's report: {0}")]
    Report(#[from] serde_json::Error),
    #[error("cannot generate the device code of {}: {reason}", file.display())]
    Codegen { file: PathBuf, reason: codegen_client::CodegenError },
    #[error("cannot read the integration header that DPC++ wrote for {}: {reason}", file.display())]
    ForeignHeader { file: PathBuf, reason: integration_header::ReadError },
    #[error("cannot read the device images of {}: {reason}", file.display())]
    Images { file: PathBuf, reason: device_image::FindError },
}

impl DriverError {
    /// For `map_err`: the failure to `action` the file at `path`.
    pub fn io(action: &'static str, path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Self {
        move |reason| Self::Io { action, path: path.into(), reason }
    }
}

pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).map_err(DriverError::io("read", path))
}

pub fn write_file(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    std::fs::write(path, contents).map_err(DriverError::io("write", path))
}
