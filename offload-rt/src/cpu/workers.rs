//! The process's pool and its watchdog.

use super::machine::thread_count;
use super::numa::TOPOLOGY;
use super::thread_pool::{Chunks, ThreadPool};
use super::watchdog::Watchdog;
use super::{float_mode, stack};
use crate::sync::spawn_small;
use std::cell::Cell;
use std::sync::{LazyLock, OnceLock};

pub(super) static WATCHDOG: LazyLock<Watchdog> = LazyLock::new(Watchdog::default);

/// Calls `body` once for each chunk, on the caller's thread and up to `threads - 1` of the pool's.
/// The result is the time that all the calls took together.
pub(super) fn spread(chunks: Chunks, threads: u64, body: &(dyn Fn(u64, u64) + Sync)) -> u64 {
    match OTHER_POOL.get() {
        Some(other) => other.run(chunks, threads, 0, body),
        None => pool().run(chunks, threads, TOPOLOGY.current(), body),
    }
}

thread_local! {
    static OTHER_POOL: Cell<Option<&'static ThreadPool>> = const { Cell::new(None) };
}

/// Has `command` spread its work over another pool than the process's.
pub(super) fn with_pool<T>(pool: &'static ThreadPool, command: impl FnOnce() -> T) -> T {
    let outer = OTHER_POOL.replace(Some(pool));
    let result = command();
    OTHER_POOL.set(outer);
    result
}

/// The first call starts its helpers.
fn pool() -> &'static ThreadPool {
    static POOL: OnceLock<&ThreadPool> = OnceLock::new();
    POOL.get_or_init(|| {
        let nodes = TOPOLOGY.threads().unwrap_or_else(|| vec![thread_count()]);
        start_pool(nodes, |number| TOPOLOGY.bind(number))
    })
}

/// A pool with these numbers of threads on each NUMA node. Each helper calls `bind` with its number.
pub(super) fn start_pool(
    nodes: Vec<usize>,
    bind: impl Fn(usize) + Copy + Send + 'static,
) -> &'static ThreadPool {
    let threads = nodes.iter().sum();
    let pool: &ThreadPool = Box::leak(Box::new(ThreadPool::new(nodes)));
    // If a thread cannot be started, the other workers steal its chunks.
    let start = |number| {
        spawn_small("olsycl-cpu", move || {
            bind(number);
            stack::keep_any_size();
            float_mode::with_default(|| pool.run_helper(number, || true));
        })
    };
    _ = (1..threads).try_for_each(start);
    pool
}
