//! A child of `fork` has the runtime's state but none of its threads, and locks that nobody will
//! release. So it may not use that state, and does not clean it up.

use crate::{Error, Result, failure};
use std::sync::Once;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

static IS_FORKED: AtomicBool = AtomicBool::new(false);
static REGISTERED: Once = Once::new();

/// From now on, a child cannot use the runtime.
pub(crate) fn exclude_children() {
    extern "C" fn in_child() {
        IS_FORKED.store(true, Relaxed);
    }
    // SAFETY: the handler only stores to an atomic.
    REGISTERED.call_once(|| _ = unsafe { libc::pthread_atfork(None, None, Some(in_child)) });
}

/// Whether [`exclude_children`] has been called.
pub(crate) fn excludes_children() -> bool {
    REGISTERED.is_completed()
}

/// Whether this process was forked from one that had made a queue or started our threads.
#[inline]
pub fn is_forked() -> bool {
    IS_FORKED.load(Relaxed)
}

/// Fails if [`is_forked`].
#[inline]
pub fn refuse_if_forked() -> Result<()> {
    if is_forked() { Err(refusal()) } else { Ok(()) }
}

#[cold]
fn refusal() -> Error {
    failure!(
        Unsupported,
        "olsycl cannot run in a process that was forked after its parent used it; fork before the \
         first queue is made, or start a new program (in Python, use multiprocessing's \"spawn\" \
         method)"
    )
}
