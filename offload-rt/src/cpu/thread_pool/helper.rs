//! What one helper shares with leaders: the job that it has been given, and the job that it is in.
//!
//! The latter is a hazard pointer. A helper announces a job before it touches it, and then checks
//! that it still has the job. A leader takes its job away, and then waits while it is announced.

use crate::sync::{self, AtomicBool, AtomicPtr, AtomicUsize, Condvar, Mutex, lock};
use std::ptr;
use std::sync::atomic::Ordering::{Relaxed, Release, SeqCst};
use std::time::Duration;

/// How long a helper without work, or a leader without its helpers, spins before it sleeps.
const SPIN: Duration = Duration::from_micros(200);

/// The fields that every job touches come first, and so share a cache line.
#[repr(C)]
pub(super) struct Helper<J> {
    /// Set only under the pool's lock, which is followed by a fence.
    job: AtomicPtr<J>,
    /// Which of the job's shares to begin with.
    worker: AtomicUsize,
    entered: AtomicPtr<J>,
    sleeping_leaders: AtomicUsize,
    /// Changes only under `lock`.
    is_asleep: AtomicBool,
    lock: Mutex<()>,
    wakeup: Condvar,
    left: Condvar,
}

impl<J> Helper<J> {
    /// It counts as busy until its thread has started, and calls [`leave`](Self::leave).
    pub fn new() -> Self {
        Self {
            job: AtomicPtr::default(),
            worker: AtomicUsize::new(0),
            entered: AtomicPtr::new(ptr::dangling_mut()),
            sleeping_leaders: AtomicUsize::new(0),
            is_asleep: AtomicBool::default(),
            lock: Mutex::new(()),
            wakeup: Condvar::new(),
            left: Condvar::new(),
        }
    }

    pub fn assign(&self, job: *mut J, worker: usize) {
        self.worker.store(worker, Relaxed);
        self.job.store(job, Release);
    }

    pub fn recall(&self) {
        // It has usually given the job up, and is spinning on this line.
        if self.has_job() {
            self.job.store(ptr::null_mut(), Relaxed);
        }
    }

    pub fn has_job(&self) -> bool {
        !self.job.load(SeqCst).is_null()
    }

    pub fn has(&self, job: *mut J) -> bool {
        self.job.load(SeqCst) == job
    }

    pub fn is_busy(&self) -> bool {
        !self.entered.load(Relaxed).is_null()
    }

    pub fn is_asleep(&self) -> bool {
        self.is_asleep.load(SeqCst)
    }

    /// Says whether it was asleep. If so, its [`await_job`](Self::await_job) returns `true`.
    pub fn wake(&self) -> bool {
        let guard = lock(&self.lock);
        let was_asleep = self.is_asleep.swap(false, SeqCst);
        drop(guard);
        if was_asleep {
            self.wakeup.notify_one();
        }
        was_asleep
    }

    /// Waits until it has a job or is woken, and says whether it was woken.
    pub fn await_job(&self) -> bool {
        if sync::spin_until(SPIN, || self.has_job()) {
            return false;
        }
        let mut guard = lock(&self.lock);
        self.is_asleep.store(true, SeqCst);
        if self.has_job() {
            self.is_asleep.store(false, SeqCst);
            return false;
        }
        while self.is_asleep() {
            guard = sync::sleep(&self.wakeup, guard);
        }
        true
    }

    /// Its job and share, if it has any. The job stays alive until [`leave`](Self::leave), which
    /// must follow either way.
    pub fn enter(&self) -> Option<(*mut J, usize)> {
        let job = self.job.load(SeqCst);
        self.entered.store(job, SeqCst);
        (!job.is_null() && self.has(job)).then(|| (job, self.worker.load(Relaxed)))
    }

    /// Drops the job that it has entered, and says whether it still had that.
    pub fn give_up(&self, job: *mut J) -> bool {
        self.job.compare_exchange(job, ptr::null_mut(), SeqCst, SeqCst).is_ok()
    }

    pub fn leave(&self) {
        self.entered.store(ptr::null_mut(), SeqCst);
        if self.sleeping_leaders.load(SeqCst) > 0 {
            drop(lock(&self.lock));
            self.left.notify_all();
        }
    }

    /// Waits until it is not in `job`, which it no longer has.
    pub fn await_leaving(&self, job: *mut J) {
        let has_left = || self.entered.load(SeqCst) != job;
        if !sync::spin_until(SPIN, has_left) {
            let mut guard = lock(&self.lock);
            self.sleeping_leaders.fetch_add(1, SeqCst);
            while !has_left() {
                guard = sync::sleep(&self.left, guard);
            }
            self.sleeping_leaders.fetch_sub(1, SeqCst);
        }
    }
}
