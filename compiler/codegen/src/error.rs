//! Why a job fails.

use device_image::job::{BAD_INPUT_STATUS, INTERNAL_STATUS, REFUSAL_STATUS, UNKNOWN_IMAGE_STATUS};
use kernel_desc::readable_name;
use llvm_install::MAJOR;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("olsycl-codegen is run by olsycl, and could not exchange a job with it: {0}")]
    Request(std::io::Error),
    #[error("{0}")]
    BadInput(String),
    #[error("the job has only the header of an image")]
    UnknownImage,
    #[error("kernel `{}` {problem}", readable_name(kernel))]
    Kernel { kernel: String, problem: String },
    #[error("{0}")]
    Target(String),
    #[error("LLVM cannot compile this device code: {0}")]
    Llvm(String),
    #[error("cannot link device code: {0}")]
    Link(String),
}

impl Error {
    /// `problem` continues the sentence that the kernel's name starts.
    pub fn kernel(kernel: &str, problem: impl Into<String>) -> Self {
        Self::Kernel { kernel: kernel.to_owned(), problem: problem.into() }
    }

    pub fn damaged(reason: String) -> Self {
        Self::BadInput(format!("the input is not sound LLVM {MAJOR} bitcode: {reason}"))
    }

    /// The helper's exit status.
    pub fn status(&self) -> u8 {
        match self {
            Self::BadInput(_) => BAD_INPUT_STATUS,
            Self::UnknownImage => UNKNOWN_IMAGE_STATUS,
            Self::Llvm(_) | Self::Link(_) => INTERNAL_STATUS,
            Self::Request(_) | Self::Kernel { .. } | Self::Target(_) => REFUSAL_STATUS,
        }
    }
}

impl From<device_image::ImageError> for Error {
    fn from(error: device_image::ImageError) -> Self {
        Self::BadInput(error.to_string())
    }
}
