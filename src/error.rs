//! What can go wrong.

use std::fmt;
use std::sync::Arc;

/// The result of a call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The kinds of failure, sorted by what a caller would do about them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An argument is not what the kernel or the call takes.
    Argument,
    /// The kernel or the device cannot run over this index space.
    IndexSpace,
    /// There is no such device or kernel.
    NotFound,
    /// An image, a header or a registry cannot be read or compiled.
    Program,
    /// Memory or another resource ran out.
    OutOfResources,
    /// The device, or this crate, cannot do that at all.
    Unsupported,
    /// A kernel trapped, failed an assertion, or made a bad access on a GPU. Or the data that was
    /// asked for comes from such a kernel.
    KernelFault,
    /// A setting is wrong, a part of olsycl is missing, or a driver or the system failed.
    Environment,
}

/// A failure. Its text names the kernel and the argument, and says what to do.
///
/// ```
/// use olsycl::{Device, DeviceMemory, ErrorKind};
///
/// let memory = DeviceMemory::<f32>::zeroed(Device::best()?, 4)?;
/// let error = memory.read(3, &mut [0.0; 2]).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Argument);
/// # Ok::<(), olsycl::Error>(())
/// ```
#[derive(Clone, thiserror::Error)]
#[error("{}", .0.message)]
pub struct Error(Arc<Details>);

/// Behind a pointer, so that a launch's result fits in a register.
struct Details {
    kind: ErrorKind,
    message: String,
}

/// As `main` and `unwrap` show it.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({:?})", self.0.message, self.0.kind)
    }
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl ToString) -> Self {
        Self(Arc::new(Details { kind, message: message.to_string() }))
    }

    /// Not a `From`, which would make the runtime's types part of this crate's interface.
    #[cold]
    pub(crate) fn runtime(error: offload_rt::Error) -> Self {
        use offload_rt::ErrorKind as Runtime;
        let kind = match error.kind() {
            Runtime::InvalidArgument | Runtime::InvalidSize | Runtime::InvalidDevice => {
                ErrorKind::Argument
            }
            Runtime::InvalidGeometry => ErrorKind::IndexSpace,
            Runtime::NotFound => ErrorKind::NotFound,
            Runtime::InvalidBinary | Runtime::CompileFailure => ErrorKind::Program,
            Runtime::OutOfResources => ErrorKind::OutOfResources,
            Runtime::Unsupported => ErrorKind::Unsupported,
            Runtime::KernelFault => ErrorKind::KernelFault,
            Runtime::InvalidValue
            | Runtime::ToolNotFound
            | Runtime::BackendFailure
            | Runtime::HostIo => ErrorKind::Environment,
        };
        Self::new(kind, error)
    }

    #[cold]
    pub(crate) fn sycl(error: sycl_rt::rust_api::Error) -> Self {
        use sycl_rt::rust_api::Errc;
        let kind = match error.code {
            Errc::Invalid | Errc::KernelArgument => ErrorKind::Argument,
            Errc::NdRange => ErrorKind::IndexSpace,
            Errc::Build => ErrorKind::Program,
            Errc::MemoryAllocation => ErrorKind::OutOfResources,
            Errc::FeatureNotSupported | Errc::KernelNotSupported => ErrorKind::Unsupported,
            Errc::Kernel => ErrorKind::KernelFault,
            _ => ErrorKind::Environment,
        };
        Self::new(kind, error)
    }

    #[cold]
    pub(crate) fn program(error: impl ToString) -> Self {
        Self::new(ErrorKind::Program, error)
    }

    /// What kind of failure it is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }
}

/// An [`Error`] from a kind's name and a format string.
macro_rules! failure {
    ($kind:ident, $($message:tt)+) => {
        $crate::Error::new($crate::ErrorKind::$kind, format!($($message)+))
    };
}
pub(crate) use failure;
