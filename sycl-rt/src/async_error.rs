//! Asynchronous errors: those that occur after their submit has returned. Each queue keeps them
//! until the program asks for its `async_handler` to be called.

use crate::error::{Error, abort, c_string, failure, warn};
use crate::shared::{Borrowed, Callback, Exception, Shared};
use offload_rt::MAX_FAULTS;
use offload_rt::sync::lock;
use std::ffi::{c_char, c_int};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, Weak};
use std::{mem, ptr};

pub enum AsyncError {
    Thrown(Shared<Exception>),
    Failed(Error),
}

impl AsyncError {
    fn text(&self) -> String {
        match self {
            Self::Thrown(exception) => exception.what(),
            Self::Failed(error) => error.to_string(),
        }
    }

    fn warn(&self) {
        warn(format_args!("asynchronous error that no handler can take: {}", self.text()));
    }
}

/// Where one queue's asynchronous errors go.
pub struct QueueErrors {
    handler: Option<Callback>,
    /// Absent if the program cannot ask for the errors, which are then printed at once.
    unreported: Option<Arc<Unreported>>,
}

impl QueueErrors {
    /// Keeps errors until the program asks for them.
    pub fn kept_for(handler: Option<Callback>) -> Self {
        Self { handler, unreported: Some(Arc::default()) }
    }

    /// Prints errors as they come, for the runtime's own commands and the Rust API's.
    pub fn printed() -> Self {
        Self { handler: None, unreported: None }
    }

    pub fn has_handler(&self) -> bool {
        self.handler.is_some()
    }

    pub fn add(&self, error: AsyncError) {
        match &self.unreported {
            Some(errors) => errors.add(error),
            None => error.warn(),
        }
    }

    /// Passes the errors so far and the device's `faults` to the handler. Returns what it threw.
    pub fn report(&self, faults: impl Iterator<Item = Error>) -> Option<Shared<Exception>> {
        // If the program cannot ask, the faults are left for waits.
        let mut errors = self.unreported.as_ref()?.take();
        errors.extend(faults.map(AsyncError::Failed));
        if errors.is_empty() {
            return None;
        }
        match &self.handler {
            Some(handler) => call_handler(handler, &errors),
            None => terminate(&errors),
        }
    }
}

impl Drop for QueueErrors {
    /// Device faults are left to the Offload queues, since a host accessor may still report them.
    fn drop(&mut self) {
        self.unreported.iter().flat_map(|errors| errors.take()).for_each(|error| error.warn());
    }
}

/// The errors that one queue has yet to pass to its handler.
#[derive(Default)]
struct Unreported {
    errors: Mutex<Vec<AsyncError>>,
    /// How many errors were dropped because the list already had [`MAX_FAULTS`].
    surplus: AtomicUsize,
}

/// The lists of all queues that have ever had an error.
static IN_USE: Mutex<Vec<Weak<Unreported>>> = Mutex::new(Vec::new());

impl Unreported {
    fn add(self: &Arc<Self>, error: AsyncError) {
        let mut errors = lock(&self.errors);
        if errors.len() == MAX_FAULTS {
            self.surplus.fetch_add(1, Relaxed);
            return;
        }
        errors.push(error);
        drop(errors);
        let (mut in_use, own) = (lock(&IN_USE), Arc::downgrade(self));
        in_use.retain(|other| other.strong_count() > 0 && !other.ptr_eq(&own));
        in_use.push(own);
        offload_rt::exit::on_end(print_all);
    }

    fn take(&self) -> Vec<AsyncError> {
        let mut errors = lock(&self.errors);
        if errors.len() == MAX_FAULTS
            && let count @ 1.. = self.surplus.swap(0, Relaxed)
        {
            errors.push(AsyncError::Failed(failure!(Runtime, "and {count} more failed")));
        }
        mem::take(&mut errors)
    }
}

/// Prints, at exit, the errors of queues that were never destroyed.
fn print_all() {
    let in_use: Vec<_> = lock(&IN_USE).iter().filter_map(Weak::upgrade).collect();
    let errors: Vec<_> = in_use.iter().flat_map(|errors| errors.take()).collect();
    errors.iter().for_each(AsyncError::warn);
    // The exceptions' destructors are the program's code, which must not run this late in the exit.
    mem::forget(errors);
}

/// Replaces each unreported exception from a library that `is_unloading` with its text, since the
/// exception's type and destructor are about to be unmapped.
pub fn detach_from_library(is_unloading: impl Fn(usize) -> bool) {
    let in_use: Vec<_> = lock(&IN_USE).iter().filter_map(Weak::upgrade).collect();
    // Their destructors are the program's code, so they run after the locks are released.
    let mut replaced = Vec::new();
    for errors in in_use {
        for error in lock(&errors.errors).iter_mut() {
            if matches!(error, AsyncError::Thrown(thrown) if is_unloading(thrown.destructor())) {
                let text = AsyncError::Failed(failure!(Runtime, "{}", error.text()));
                replaced.push(mem::replace(error, text));
            }
        }
    }
}

/// `olsycl_async_error`.
#[repr(C)]
struct ErrorEntry<'a> {
    exception: Option<Borrowed<'a, Exception>>,
    code: c_int,
    message: *const c_char,
}

/// `olsycl_error_list`.
#[repr(C)]
struct ErrorList<'a>(*const ErrorEntry<'a>, usize);

fn call_handler<'a>(handler: &Callback, errors: &'a [AsyncError]) -> Option<Shared<Exception>> {
    let texts: Vec<_> = errors.iter().map(|error| c_string(&error.text())).collect();
    let entry = |(error, text): (&'a AsyncError, &std::ffi::CString)| match error {
        AsyncError::Thrown(thrown) => {
            ErrorEntry { exception: Some(thrown.as_borrowed()), code: 0, message: ptr::null() }
        }
        AsyncError::Failed(error) => {
            ErrorEntry { exception: None, code: error.code as c_int, message: text.as_ptr() }
        }
    };
    let entries: Vec<_> = errors.iter().zip(&texts).map(entry).collect();
    // SAFETY: a handler takes a list, and this one outlives the call.
    unsafe { handler.call(&ErrorList(entries.as_ptr(), entries.len())) }
}

/// What SYCL requires of the default handler.
fn terminate(errors: &[AsyncError]) -> ! {
    for error in errors {
        warn(format_args!("asynchronous error, and there is no async_handler: {}", error.text()));
    }
    abort()
}
