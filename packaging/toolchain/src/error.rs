//! Why an install cannot be built.

use llvm_install::MAJOR;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::{fmt, io};

const DEBIAN_PACKAGES: &str = include_str!("../debian-packages.txt");

/// Why an install cannot be built.
#[derive(Debug)]
pub enum Error {
    /// This file of LLVM, clang or lld is not there.
    MissingLlvm(PathBuf),
    /// The LLVM that was named is of another version.
    WrongLlvm {
        /// Where it is.
        prefix: PathBuf,
        /// What it says that it is.
        version: String,
    },
    /// This file is not there: the crate was copied out of its checkout, as `cargo vendor` does.
    MissingSource(PathBuf),
    /// A tool failed, and has said why on standard error.
    Failed {
        /// The tool.
        program: PathBuf,
        /// How it ended.
        status: ExitStatus,
    },
    /// A file cannot be read, written or run.
    Io {
        /// What was tried.
        action: &'static str,
        /// The file.
        path: PathBuf,
        /// What the system said.
        reason: io::Error,
    },
}

impl Error {
    /// For `map_err`: the failure to `action` the file at `path`.
    pub(crate) fn io(action: &'static str, path: &Path) -> impl Fn(io::Error) -> Self {
        move |reason| Self::Io { action, path: path.to_owned(), reason }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let get_llvm = format!(
            "On Debian, run `apt-get install {}`. Elsewhere, install their equivalents, or \
             conda-forge's llvmdev, clangdev, clangxx and lld, and set LLVM_PREFIX to the folder that holds bin/llvm-config",
            DEBIAN_PACKAGES.trim().replace('N', MAJOR)
        );
        match self {
            Self::MissingLlvm(file) => write!(
                f,
                "building olsycl needs LLVM {MAJOR} with clang and lld, and {} is missing. {get_llvm}",
                file.display()
            ),
            Self::WrongLlvm { prefix, version } => write!(
                f,
                "building olsycl needs LLVM {MAJOR}, and {} holds LLVM {version}. {get_llvm}",
                prefix.display()
            ),
            Self::MissingSource(file) => write!(
                f,
                "{} is missing; olsycl builds only from a whole checkout, so install it from one \
                 and name that install with OLSYCL_PREFIX",
                file.display()
            ),
            Self::Failed { program, status } => {
                write!(f, "cannot build olsycl: {} ended with {status}", program.display())
            }
            Self::Io { action, path, reason } => {
                write!(f, "cannot {action} {}: {reason}", path.display())
            }
        }
    }
}

impl std::error::Error for Error {}
