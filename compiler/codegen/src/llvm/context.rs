//! The context, and what becomes of LLVM's errors.

use super::owned_text;
use super::shim::olsyclForgetDiscarded;
use crate::fatal;
use device_image::job::{BAD_INPUT_STATUS, INTERNAL_STATUS};
use llvm_sys::LLVMDiagnosticSeverity;
use llvm_sys::core::*;
use llvm_sys::error_handling::LLVMInstallFatalErrorHandler;
use llvm_sys::prelude::*;
use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::atomic::{AtomicBool, Ordering};

static READING_INPUT: AtomicBool = AtomicBool::new(false);

thread_local! {
    static CONTEXT: Cell<LLVMContextRef> = const { Cell::new(std::ptr::null_mut()) };
    static FIRST_ERROR: RefCell<Option<String>> = const { RefCell::new(None) };
}

pub(super) fn new_context() -> LLVMContextRef {
    let context = ffi!(LLVMContextCreate());
    ffi!(LLVMContextSetDiagnosticHandler(context, Some(note_error), std::ptr::null_mut()));
    context
}

/// The context of the current job.
pub(super) fn context() -> LLVMContextRef {
    if CONTEXT.get().is_null() {
        CONTEXT.set(new_context());
    }
    CONTEXT.get()
}

/// Frees all of a job's modules. The next job starts afresh, so its code depends on no other's.
///
/// # Safety
/// No module, value or type that exists now is used again.
pub unsafe fn end_job() {
    let context = CONTEXT.replace(std::ptr::null_mut());
    if !context.is_null() {
        ffi!(olsyclForgetDiscarded());
        ffi!(LLVMContextDispose(context));
    }
    super::types::forget_layouts();
    FIRST_ERROR.take();
    super::frames::take();
}

/// Fails with the first error that LLVM has reported since the last call.
pub(super) fn reported_error() -> Result<(), String> {
    FIRST_ERROR.take().map_or(Ok(()), Err)
}

extern "C" fn note_error(diagnostic: LLVMDiagnosticInfoRef, _: *mut c_void) {
    super::frames::note(diagnostic);
    if ffi!(LLVMGetDiagInfoSeverity(diagnostic)) == LLVMDiagnosticSeverity::LLVMDSError {
        let text = owned_text(ffi!(LLVMGetDiagInfoDescription(diagnostic)));
        FIRST_ERROR.with_borrow_mut(|first| _ = first.get_or_insert(text));
    }
}

extern "C" fn die(reason: *const c_char) {
    // SAFETY: LLVM passes a string that ends in a NUL.
    let reason = unsafe { CStr::from_ptr(reason) }.to_string_lossy();
    if READING_INPUT.load(Ordering::Relaxed) {
        fatal::exit(BAD_INPUT_STATUS, &format!("the bitcode is damaged: {reason}"));
    }
    fatal::exit(INTERNAL_STATUS, &format!("LLVM cannot compile this device code: {reason}"));
}

/// Makes a crash end the process with a message and a status.
pub fn report_crashes() {
    use libc::signal;
    extern "C" fn crashed(_: c_int) {
        match READING_INPUT.load(Ordering::Relaxed) {
            true => fatal::exit(BAD_INPUT_STATUS, "the bitcode is damaged: LLVM could not read it"),
            false => fatal::exit(INTERNAL_STATUS, "the code generator crashed"),
        }
    }
    ffi!(LLVMInstallFatalErrorHandler(Some(die)));
    for number in [libc::SIGSEGV, libc::SIGBUS, libc::SIGABRT, libc::SIGILL, libc::SIGFPE] {
        ffi!(signal(number, crashed as *const () as libc::sighandler_t));
    }
}

/// Runs `read`, and blames the input if it crashes: LLVM's reader trusts much of what it is given.
pub fn blaming_input<T>(read: impl FnOnce() -> T) -> T {
    READING_INPUT.store(true, Ordering::Relaxed);
    let result = read();
    READING_INPUT.store(false, Ordering::Relaxed);
    result
}
