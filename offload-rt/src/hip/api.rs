//! Loads the plug-in, and turns HIP's failures into errors.

use super::table::{Code, Table, table_symbol};
use crate::{Error, ErrorKind, Result, failure, library};
use codegen_client::Install;
use std::ffi::CStr;

pub(super) const INVALID_PITCH: Code = 12;
pub(super) const NO_DEVICE: Code = 100;
pub(super) const INVALID_DEVICE: Code = 101;
pub(super) const NOT_FOUND: Code = 500;
pub(super) const NOT_READY: Code = 600;
pub(super) const PEER_ALREADY_REACHED: Code = 704;

/// The plug-in, which stays loaded until the process ends.
pub(super) fn load() -> Result<&'static Table> {
    let path = Install::current().hip_plugin();
    if !path.exists() {
        return Err(failure!(
            BackendFailure,
            "{} is missing; install HIP's headers, then build olsycl again",
            path.display()
        ));
    }
    // SAFETY: loading runs only the initialisers of our plug-in and of ROCm.
    let library = unsafe { library::open(&path) }.map_err(|reason| {
        failure!(BackendFailure, "the ROCm that olsycl was built for is not installed: {reason}")
    })?;
    // SAFETY: a symbol of this name is a table of this layout, and the library is never closed.
    let table = unsafe { library.get::<*const Table>(table_symbol!()).map(|table| &**table) };
    let table = table.map_err(|_| {
        failure!(BackendFailure, "{} is of another release; install olsycl again", path.display())
    })?;
    std::mem::forget(library);
    Ok(table)
}

/// A call that did not succeed.
#[derive(Clone, Copy)]
pub(super) struct HipError {
    table: &'static Table,
    call: &'static str,
    pub code: Code,
}

pub(super) type Status<T = ()> = Result<T, HipError>;

/// Calls a function of a table, giving a [`Status`].
macro_rules! hip {
    ($table:expr, $name:ident($($argument:expr),* $(,)?)) => {
        $crate::hip::api::status($table, stringify!($name), ($table.$name)($($argument),*))
    };
}
pub(super) use hip;

/// As [`hip`], with a GPU made current first. That is cheap, and the program may have changed it.
macro_rules! on {
    ($gpu:expr, $($call:tt)+) => {
        $crate::hip::api::hip!($gpu.table, set_device($gpu.ordinal))
            .and_then(|()| $crate::hip::api::hip!($gpu.table, $($call)+))
    };
}
pub(super) use on;

#[inline]
pub(super) fn status(table: &'static Table, call: &'static str, code: Code) -> Status {
    if code == 0 { Ok(()) } else { Err(HipError { table, call, code }) }
}

/// Whether a call succeeded, where failing with `no` is an answer too.
#[inline]
pub(super) fn answer(status: Status, no: Code) -> Status<bool> {
    match status {
        Err(cause) if cause.code == no => Ok(false),
        status => status.map(|()| true),
    }
}

fn kind(code: Code) -> ErrorKind {
    match code {
        // OutOfMemory, LaunchOutOfResources
        2 | 701 => ErrorKind::OutOfResources,
        // InvalidImage, NoBinaryForGpu, InvalidKernelFile, SharedObject*
        200 | 209 | 218 | 302 | 303 => ErrorKind::InvalidBinary,
        // IllegalAddress, LaunchTimeOut, Assert, LaunchFailure
        700 | 702 | 710 | 719 => ErrorKind::KernelFault,
        // InvalidValue, HostMemoryAlreadyRegistered
        1 | 712 => ErrorKind::InvalidArgument,
        // NotSupported
        801 => ErrorKind::Unsupported,
        _ => ErrorKind::BackendFailure,
    }
}

impl From<HipError> for Error {
    #[cold]
    fn from(HipError { table, call, code }: HipError) -> Self {
        // SAFETY: the text is null, or a string that lives for ever.
        let text = unsafe {
            let text = (table.describe_error)(code);
            if text.is_null() { c"unknown error" } else { CStr::from_ptr(text) }
        };
        let text = text.to_string_lossy();
        Self::new(kind(code), format!("HIP failed in {call}: {text} (HIP error {code})"))
    }
}
