//! The process's one pool and one watchdog.

use super::machine::thread_count;
use super::numa::TOPOLOGY;
use super::thread_pool::{Chunks, ThreadPool};
use super::watchdog::Watchdog;
use super::{float_mode, stack};
use crate::sync::spawn_small;
use std::sync::{LazyLock, OnceLock};

pub(super) static WATCHDOG: LazyLock<Watchdog> = LazyLock::new(Watchdog::default);

/// Calls `body` once for each chunk, on the caller's thread and up to `threads - 1` of the pool's.
/// The result is the time that all the calls took together.
pub(super) fn spread(chunks: Chunks, threads: u64, body: &(dyn Fn(u64, u64) + Sync)) -> u64 {
    pool().run(chunks, threads, TOPOLOGY.current(), body)
}

/// The first call starts its helpers.
fn pool() -> &'static ThreadPool {
    static POOL: OnceLock<&ThreadPool> = OnceLock::new();
    POOL.get_or_init(|| {
        let nodes = TOPOLOGY.threads().unwrap_or_else(|| vec![thread_count()]);
        let pool: &ThreadPool = Box::leak(Box::new(ThreadPool::new(nodes)));
        // If a thread cannot be started, the other workers steal its chunks.
        let start = |number| {
            spawn_small("olsycl-cpu", move || {
                TOPOLOGY.bind(number);
                stack::keep_any_size();
                float_mode::with_default(|| pool.run_helper(number, || true));
            })
        };
        _ = (1..thread_count()).try_for_each(start);
        pool
    })
}
