//! What the scheduler needs of threads and clocks. Its model test swaps this module for shuttle's.

use std::sync::PoisonError;
use std::time::Duration;

pub use offload_rt::sync::{lock, now_ns, sleep, spawn};
pub use std::sync::atomic::AtomicUsize;
pub use std::sync::{Condvar, Mutex, MutexGuard};
pub use std::thread::sleep as pause;
pub(crate) use std::thread_local;

/// Declares statics, which the model must make anew for each of its runs.
macro_rules! global {
    ($($item:item)*) => { $($item)* };
}
pub(crate) use global;

/// Sleeps while `is_pending` holds, for at most `limit`.
pub fn sleep_while<'a, T>(
    signal: &Condvar,
    guard: MutexGuard<'a, T>,
    limit: Option<Duration>,
    is_pending: impl FnMut(&mut T) -> bool,
) -> MutexGuard<'a, T> {
    if limit == Some(Duration::ZERO) {
        return guard;
    }
    let Some(limit) = limit else {
        return signal.wait_while(guard, is_pending).unwrap_or_else(PoisonError::into_inner);
    };
    signal.wait_timeout_while(guard, limit, is_pending).unwrap_or_else(PoisonError::into_inner).0
}

/// The time that one thread has spent on a processor.
#[derive(Clone, Copy)]
pub struct CpuClock(libc::clockid_t);

impl CpuClock {
    pub fn of_this_thread() -> Self {
        let mut clock = 0;
        // SAFETY: the thread is alive, which is all that could fail.
        unsafe { libc::pthread_getcpuclockid(libc::pthread_self(), &mut clock) };
        Self(clock)
    }

    pub fn read(self) -> Duration {
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: it only writes `time`.
        unsafe { libc::clock_gettime(self.0, &mut time) };
        Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
    }
}
