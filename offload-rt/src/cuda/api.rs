//! The driver's entry points, and their failures as errors.

use crate::{Error, ErrorKind, Result, failure};
use cudarc::driver::sys::{self, CUresult};
use libloading::Library;
use std::ffi::CStr;

const LIBRARY: &str = "libcuda.so.1";

/// cudarc panics on a symbol that the driver lacks, so only those that [`start`] has found can
/// be called.
macro_rules! entry_points {
    ($($name:ident)+) => {
        pub(super) use sys::{$($name),+};
        const REQUIRED: &[&str] = &[$(stringify!($name)),+];
    };
}

entry_points! {
    cuInit cuDriverGetVersion cuGetErrorString
    cuDeviceGetCount cuDeviceGet cuDeviceGetName cuDeviceGetUuid_v2 cuDeviceTotalMem_v2
    cuDeviceGetAttribute cuDevicePrimaryCtxRetain cuCtxSetCurrent
    cuMemAlloc_v2 cuMemAllocManaged cuMemFree_v2 cuMemHostAlloc cuMemFreeHost
    cuMemHostRegister_v2 cuMemHostUnregister cuMemHostGetDevicePointer_v2 cuPointerGetAttribute
    cuMemcpyAsync cuMemsetD8Async cuMemsetD16Async cuMemsetD32Async cuMemPrefetchAsync
    cuStreamCreate cuStreamDestroy_v2 cuStreamQuery cuStreamSynchronize cuStreamWaitEvent
    cuEventCreate cuEventDestroy_v2 cuEventRecord cuEventQuery cuEventSynchronize cuEventElapsedTime
    cuModuleLoadDataEx cuModuleUnload cuModuleGetFunction cuModuleGetGlobal_v2
    cuFuncGetAttribute cuFuncSetAttribute cuOccupancyMaxPotentialBlockSize cuLaunchKernel
}

/// Calls an entry point, giving a [`Status`].
macro_rules! cu {
    ($name:ident($($argument:expr),* $(,)?)) => {
        $crate::cuda::api::status(stringify!($name), $crate::cuda::api::$name($($argument),*))
    };
}
pub(super) use cu;

/// A call that did not succeed.
#[derive(Clone, Copy, Debug)]
pub(super) struct Refusal {
    call: &'static str,
    pub code: CUresult,
}

pub(super) type Status<T = ()> = Result<T, Refusal>;

#[inline]
pub(super) fn status(call: &'static str, code: CUresult) -> Status {
    if code == CUresult::CUDA_SUCCESS { Ok(()) } else { Err(Refusal { call, code }) }
}

/// Whether a call succeeded, where failing with `no` is an answer too.
#[inline]
pub(super) fn answer(status: Status, no: CUresult) -> Status<bool> {
    match status {
        Err(refusal) if refusal.code == no => Ok(false),
        status => status.map(|()| true),
    }
}

impl Refusal {
    fn kind(&self) -> ErrorKind {
        use CUresult::*;
        match self.code {
            CUDA_ERROR_OUT_OF_MEMORY | CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES => {
                ErrorKind::OutOfResources
            }
            CUDA_ERROR_INVALID_IMAGE
            | CUDA_ERROR_NO_BINARY_FOR_GPU
            | CUDA_ERROR_INVALID_PTX
            | CUDA_ERROR_UNSUPPORTED_PTX_VERSION
            | CUDA_ERROR_INVALID_SOURCE
            | CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND => ErrorKind::InvalidBinary,
            CUDA_ERROR_ILLEGAL_ADDRESS
            | CUDA_ERROR_LAUNCH_TIMEOUT
            | CUDA_ERROR_ASSERT
            | CUDA_ERROR_HARDWARE_STACK_ERROR
            | CUDA_ERROR_ILLEGAL_INSTRUCTION
            | CUDA_ERROR_MISALIGNED_ADDRESS
            | CUDA_ERROR_INVALID_ADDRESS_SPACE
            | CUDA_ERROR_INVALID_PC
            | CUDA_ERROR_LAUNCH_FAILED => ErrorKind::KernelFault,
            CUDA_ERROR_INVALID_VALUE | CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED => {
                ErrorKind::InvalidArgument
            }
            CUDA_ERROR_NOT_SUPPORTED => ErrorKind::Unsupported,
            _ => ErrorKind::BackendFailure,
        }
    }
}

impl From<Refusal> for Error {
    #[cold]
    fn from(refusal: Refusal) -> Self {
        let (Refusal { call, code }, kind) = (refusal, refusal.kind());
        let mut text = std::ptr::null();
        // SAFETY: the driver sets `text` to null or to a string that lives for ever.
        let text = unsafe {
            _ = cuGetErrorString(code, &mut text);
            if text.is_null() { c"unknown error" } else { CStr::from_ptr(text) }
        };
        let consequence = match kind {
            ErrorKind::KernelFault => {
                "; a kernel has faulted, and this GPU is unusable until the program restarts"
            }
            _ => "",
        };
        let (text, code) = (text.to_string_lossy(), code as u32);
        Self::new(kind, format!("{call} failed: {text} (CUDA error {code}){consequence}"))
    }
}

/// Loads and initialises the driver. No entry point may be called unless this has succeeded.
pub(super) fn start() -> Result<()> {
    // SAFETY: loading the driver runs only its own initialisers.
    let _present = unsafe { Library::new(LIBRARY) }.map_err(|error| {
        let reason = std::error::Error::source(&error).unwrap_or(&error);
        failure!(BackendFailure, "NVIDIA's driver is not installed: {reason}")
    })?;
    if let Some(missing) = REQUIRED.iter().find(|name| !provides(name)) {
        return Err(failure!(
            BackendFailure,
            "NVIDIA's driver lacks {missing}; install a driver for CUDA 12 or later"
        ));
    }
    // SAFETY: the symbol is there.
    let started = unsafe { cu!(cuInit(0)) };
    // Whatever the code, it is the driver that is at fault.
    started.map_err(|refusal| failure!(BackendFailure, "{}", Error::from(refusal)))
}

fn provides(name: &str) -> bool {
    // SAFETY: cudarc's search includes `LIBRARY`, which is loaded. The symbol is not used.
    unsafe { sys::culib().get::<*const ()>(name) }.is_ok()
}

/// The bytes that a kernel's parameters take, if the driver is new enough (CUDA 12.4) to say.
///
/// # Safety
/// `function` is loaded.
pub(super) unsafe fn params(
    function: sys::CUfunction,
) -> Status<Option<Vec<std::ops::Range<usize>>>> {
    const NAME: &str = "cuFuncGetParamInfo";
    if !provides(NAME) {
        return Ok(None);
    }
    let mut params = Vec::new();
    loop {
        let (mut offset, mut size) = (0, 0);
        // SAFETY: the symbol is there, and the caller vouches for the function.
        let code =
            unsafe { sys::cuFuncGetParamInfo(function, params.len(), &mut offset, &mut size) };
        if !answer(status(NAME, code), CUresult::CUDA_ERROR_INVALID_VALUE)? {
            return Ok(Some(params));
        }
        params.push(offset..offset + size);
    }
}

/// One of the driver's opaque handles.
pub(super) struct Handle<T>(pub *mut T);

// SAFETY: the driver's API is thread-safe, and only the driver looks behind a handle.
unsafe impl<T> Send for Handle<T> {}
// SAFETY: as above.
unsafe impl<T> Sync for Handle<T> {}

impl<T> Handle<T> {
    /// The handle that `create` writes.
    pub fn new(create: impl FnOnce(*mut *mut T) -> Status) -> Status<Self> {
        let mut handle = std::ptr::null_mut();
        create(&mut handle).map(|()| Self(handle))
    }
}
