//! The threads that wait for hot versions to be compiled, and load them.
//!
//! Unlike the runtime's other threads, they take the loader's lock. So nothing that may hold that
//! lock waits for them without a timeout.

use crate::host_work::is_exiting;
use crate::thread::spawn_small;
use codegen_client::Processors;
use std::sync::Once;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::{Duration, Instant};

const POLL: Duration = Duration::from_micros(100);
/// Far longer than the loader takes, unless the forking thread itself holds its lock.
const FORK_TIMEOUT: Duration = Duration::from_millis(200);
/// A GPU's driver compiles the code that it loads.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(10);

static THREADS: AtomicUsize = AtomicUsize::new(0);
/// How many of them are loading code.
static LOADS: AtomicUsize = AtomicUsize::new(0);
/// How many calls of `fork` are under way.
static FORKS: AtomicUsize = AtomicUsize::new(0);
static IS_STOPPED: AtomicBool = AtomicBool::new(false);

/// Adds one to a counter for as long as it lives.
struct Counted(&'static AtomicUsize);

impl Counted {
    fn new(counter: &'static AtomicUsize) -> Self {
        counter.fetch_add(1, SeqCst);
        Self(counter)
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        self.0.fetch_sub(1, SeqCst);
    }
}

/// Runs `job` on a thread of its own, unless too many are at work. Says whether it will.
pub(super) fn start(job: impl FnOnce() + Send + 'static) -> bool {
    // Hot kernels keep the processors busy, so most are left to them.
    let counted = Counted::new(&THREADS);
    if THREADS.load(Relaxed) > Processors::get().count.div_ceil(4) || is_exiting() {
        return false;
    }
    pause_loads_for_forks();
    let body = move || {
        job();
        drop(counted);
    };
    spawn_small("olsycl-compile", body).is_ok()
}

/// A child that was forked in the middle of a load could load no library of its own.
fn pause_loads_for_forks() {
    extern "C" fn before() {
        FORKS.fetch_add(1, SeqCst);
        wait_for_loads(FORK_TIMEOUT);
    }
    extern "C" fn in_parent() {
        FORKS.fetch_sub(1, SeqCst);
    }
    extern "C" fn in_child() {
        LOADS.store(0, SeqCst);
    }
    static REGISTERED: Once = Once::new();
    // SAFETY: the handlers only use atomics and sleep.
    REGISTERED.call_once(|| unsafe {
        libc::pthread_atfork(Some(before), Some(in_parent), Some(in_child));
    });
}

/// Calls `load` between any forks, unless the process is exiting.
pub(super) fn while_loading_is_safe(load: impl FnOnce()) {
    loop {
        let counted = Counted::new(&LOADS);
        if IS_STOPPED.load(SeqCst) || is_exiting() {
            return;
        } else if FORKS.load(SeqCst) == 0 {
            return load();
        }
        drop(counted);
        std::thread::sleep(POLL);
    }
}

/// Keeps these threads out of the drivers, which are about to shut down.
pub(crate) fn stop_loading() {
    IS_STOPPED.store(true, SeqCst);
    wait_for_loads(SHUTDOWN_TIMEOUT);
}

fn wait_for_loads(timeout: Duration) {
    let start = Instant::now();
    while LOADS.load(SeqCst) > 0 && start.elapsed() < timeout {
        std::thread::sleep(POLL);
    }
}
