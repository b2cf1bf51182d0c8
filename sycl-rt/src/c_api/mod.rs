//! The functions of `sycl/detail/runtime_abi.h`, which explains them. They hold no logic.
//!
//! Only our own headers call them, so a pointer that is not optional is taken to be valid.
#![allow(improper_ctypes_definitions, reason = "C sees only the start of these objects")]

mod buffers;
mod commands;
mod devices;
mod graphs;
mod interop;
mod kernels;
mod queues;

use crate::error::{Error, Result, c_string, failure};
use std::cell::RefCell;
use std::ffi::{CString, c_char, c_int};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;

/// It starts with the fields of `olsycl_error`.
#[repr(C)]
struct StatusRecord {
    code: c_int,
    message: *const c_char,
    _text: CString,
}

/// `olsycl_status`.
type Status = *const StatusRecord;

/// Runs the body of an entry point, and turns its error or panic into a status.
#[inline]
fn status(body: impl FnOnce() -> Result<()>) -> Status {
    let body = || {
        offload_rt::refuse_if_forked()?;
        body()
    };
    match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => ptr::null(),
        Ok(Err(error)) => publish(&error),
        Err(_) => {
            publish(&failure!(Runtime, "olsycl failed internally; please report it as a bug"))
        }
    }
}

/// As [`status`], and stores the body's result through `out`.
#[inline]
fn write_result<T>(out: &mut std::mem::MaybeUninit<T>, body: impl FnOnce() -> Result<T>) -> Status {
    status(|| body().map(|value| _ = out.write(value)))
}

#[cold]
fn publish(error: &Error) -> Status {
    thread_local! {
        static LATEST: RefCell<Option<Box<StatusRecord>>> = const { RefCell::new(None) };
    }
    let text = c_string(&error.message);
    let failure = StatusRecord { code: error.code as c_int, message: text.as_ptr(), _text: text };
    let mut failure = Some(Box::new(failure));
    // In a static destructor the thread has no variables left, and the failure is leaked instead.
    LATEST
        .try_with(|latest| {
            latest.replace(failure.take());
            latest.borrow().as_deref().map_or(ptr::null(), ptr::from_ref)
        })
        .unwrap_or_else(|_| failure.map_or(ptr::null(), |failure| Box::into_raw(failure)))
}

/// # Safety
/// `items` points to `count` values that outlive the result, or `count` is 0.
unsafe fn slice<'a, T>(items: *const T, count: usize) -> &'a [T] {
    // SAFETY: as the caller promises.
    if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(items, count) } }
}

/// A C string that a caller lends.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct BorrowedStr<'a>(ptr::NonNull<c_char>, std::marker::PhantomData<&'a c_char>);

impl<'a> BorrowedStr<'a> {
    fn bytes(self) -> &'a [u8] {
        // SAFETY: only C makes one, from a string that lasts for the call.
        unsafe { std::ffi::CStr::from_ptr(self.0.as_ptr()) }.to_bytes()
    }
}
