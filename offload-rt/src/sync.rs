//! Locks, sleeps and the clock. The model tests replace this module with one built on shuttle.

use std::sync::{PoisonError, TryLockError};
use std::time::{Duration, Instant};

pub use crate::thread::spawn;
pub(crate) use crate::thread::{spawn_small, spawn_transient};
pub(crate) use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64, AtomicUsize, fence};
pub(crate) use std::sync::{Condvar, Mutex, MutexGuard};

/// A waiting thread with a smaller stack leaves its commands to the queue's own thread.
const MIN_WAITER_STACK_BYTES: usize = 1 << 20;

/// Nanoseconds on the steady clock that [`Timestamp`](crate::Timestamp)s use. Never zero.
#[inline]
pub fn now_ns() -> u64 {
    // A small launch reads the clock three times, and `Instant` adds a third to each.
    // rustix's own way to the vDSO crashes under Valgrind.
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it writes only `time`, and this clock always exists.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

/// Locks `mutex`. One thread's panic is no reason to fail every later call.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Locks `mutex` unless another thread has.
pub(crate) fn try_lock<T>(mutex: &Mutex<T>) -> Option<MutexGuard<'_, T>> {
    match mutex.try_lock() {
        Ok(guard) => Some(guard),
        Err(TryLockError::Poisoned(poisoned)) => Some(poisoned.into_inner()),
        Err(TryLockError::WouldBlock) => None,
    }
}

/// Sleeps until `signal` is notified, by other work or at the end of a host accessor.
pub fn sleep<'a, T>(signal: &Condvar, guard: MutexGuard<'a, T>) -> MutexGuard<'a, T> {
    crate::host_work::while_asleep(|| signal.wait(guard)).unwrap_or_else(PoisonError::into_inner)
}

/// Sleeps until `signal` is notified or `limit` has passed. Only the model tests' version uses the
/// mutex.
pub(crate) fn sleep_timeout<'a, T>(
    signal: &Condvar,
    _: &'a Mutex<T>,
    guard: MutexGuard<'a, T>,
    limit: Duration,
) -> MutexGuard<'a, T> {
    signal.wait_timeout(guard, limit).unwrap_or_else(PoisonError::into_inner).0
}

/// Spins until `ready` holds or `limit` has passed, and says whether it held.
#[inline(always)]
pub(crate) fn spin_until(limit: Duration, mut ready: impl FnMut() -> bool) -> bool {
    ready() || keep_spinning(limit, ready)
}

#[inline(never)]
fn keep_spinning(limit: Duration, mut ready: impl FnMut() -> bool) -> bool {
    /// After this, the thread that we wait for may be waiting for our processor.
    const YIELD_AFTER: Duration = Duration::from_micros(20);
    let start = Instant::now();
    loop {
        for _ in 0..8 {
            std::hint::spin_loop();
            if ready() {
                return true;
            }
        }
        match start.elapsed() {
            spent if spent >= limit => return false,
            spent if spent >= YIELD_AFTER => std::thread::yield_now(),
            _ => {}
        }
    }
}

/// Whether the calling thread's stack is large enough to run a queue's commands.
pub(crate) fn has_large_stack() -> bool {
    thread_local! {
        static IS_LARGE: bool = stack_bytes() >= MIN_WAITER_STACK_BYTES;
    }
    IS_LARGE.with(|is_large| *is_large)
}

fn stack_bytes() -> usize {
    let (mut attributes, mut bytes) = (std::mem::MaybeUninit::uninit(), 0);
    // SAFETY: the attributes are read and destroyed only if they were filled in.
    unsafe {
        if libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) == 0 {
            libc::pthread_attr_getstacksize(attributes.as_ptr(), &mut bytes);
            libc::pthread_attr_destroy(attributes.as_mut_ptr());
        }
    }
    bytes
}

/// Prevents false sharing. It takes 128 bytes, since processors prefetch cache lines in pairs.
#[derive(Default)]
#[repr(align(128))]
pub(crate) struct Padded<T>(pub T);
