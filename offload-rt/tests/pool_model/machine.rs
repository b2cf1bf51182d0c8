//! The real pool on a made-up machine, and what a launch costs there. `make bench` uses this too.

#[path = "../../src/cpu/thread_pool/mod.rs"]
pub mod thread_pool;

use crate::sync::{SLEEPERS, take_counts};
use shuttle::sync::{Condvar, Mutex};
use shuttle::thread;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};

/// The threads on each NUMA node of a laptop, a workstation and a server.
pub const MACHINES: [&[usize]; 3] = [&[2], &[8; 2], &[32; 4]];

pub struct Pool(thread_pool::ThreadPool);

impl Pool {
    /// Runs `count` chunks of one unit on up to `threads` threads, led from the first node.
    pub fn run(&self, count: u64, threads: u64, body: impl Fn(u64) + Sync) {
        self.run_chunks([0, count, 1], threads, 0, |begin, _| body(begin));
    }

    pub fn run_chunks(
        &self,
        [start, end, size]: [u64; 3],
        threads: u64,
        node: usize,
        body: impl Fn(u64, u64) + Sync,
    ) -> u64 {
        self.0.run(thread_pool::Chunks::new(start, end, size), threads, node, &body)
    }
}

/// A count that threads can sleep on.
#[derive(Default)]
pub struct Meeting(Mutex<u64>, Condvar);

impl Meeting {
    pub fn arrive_and_await(&self, wanted: u64) {
        let mut arrived = self.0.lock().unwrap();
        *arrived += 1;
        if *arrived >= wanted {
            self.1.notify_all();
        }
        drop(self.1.wait_while(arrived, |arrived| *arrived < wanted));
    }

    pub fn await_one(&self) {
        drop(self.1.wait_while(self.0.lock().unwrap(), |arrived| *arrived == 0));
    }
}

/// Calls `scenario` with a pool of which the first `helpers` have been started.
pub fn with_pool(nodes: &[usize], helpers: usize, scenario: impl FnOnce(&Arc<Pool>)) {
    let pool = Arc::new(Pool(thread_pool::ThreadPool::new(nodes.iter().copied())));
    let is_over = Arc::new(AtomicBool::new(false));
    let help = |number| {
        let (pool, is_over) = (Arc::clone(&pool), Arc::clone(&is_over));
        thread::spawn(move || pool.0.run_helper(number, || !is_over.load(SeqCst)))
    };
    let started: Vec<_> = (1..=helpers).map(help).collect();
    scenario(&pool);
    // One more job, in which every helper is when it learns that it may end.
    let (meeting, threads) = (Meeting::default(), nodes.iter().sum::<usize>() as u64);
    pool.run(threads, threads, |_| {
        meeting.arrive_and_await(helpers as u64 + 1);
        is_over.store(true, SeqCst);
    });
    started.into_iter().for_each(|helper| helper.join().unwrap());
}

/// Returns once the pool's helpers all sleep.
pub fn await_sleep(helpers: usize) {
    while SLEEPERS.get() < helpers {
        thread::yield_now();
    }
}

/// What one launch has cost, from when all helpers slept until they all slept again.
#[derive(Debug)]
pub struct Cost {
    /// The threads that ran chunks.
    pub threads: u64,
    pub wake_ups: u64,
    /// The most of those that any one thread carried out.
    pub serial_wake_ups: u64,
    pub contended: u64,
    /// The most contended writes to any one variable.
    pub hottest: u64,
}

/// Counts a launch of `nanos` of work, with four chunks for each thread. If it `is_uneven`, chunks
/// cost more the later they are. The same `seed` gives the same counts.
pub fn count_launch(nodes: &'static [usize], nanos: u64, is_uneven: bool, seed: u64) -> Cost {
    let result = Arc::new(std::sync::Mutex::new(None));
    let slot = Arc::clone(&result);
    let scenario = move || {
        let all: usize = nodes.iter().sum();
        with_pool(nodes, all - 1, |pool| {
            let threads = thread_pool::threads_repaid(nanos, all as u64);
            let has_come = Vec::from_iter((0..all).map(|_| AtomicUsize::new(0)));
            let meeting = Meeting::default();
            // The first launch leaves the caches as any later one finds them.
            for is_counted in [false, true] {
                await_sleep(all - 1);
                take_counts();
                pool.run(4 * threads, threads, |chunk| {
                    // No thread gets far before the last has come, so that all take part.
                    let launches = usize::from(is_counted) + 1;
                    let own = &has_come[usize::from(shuttle::current::me())];
                    if own.swap(launches, SeqCst) != launches {
                        meeting.arrive_and_await(threads * launches as u64);
                    }
                    let steps = if is_uneven { 16 * chunk / threads } else { 4 };
                    (0..steps).for_each(|_| thread::sleep(std::time::Duration::ZERO));
                });
            }
            await_sleep(all - 1);
            let counts = take_counts();
            *slot.lock().unwrap() = Some(Cost {
                threads: has_come.iter().filter(|own| own.load(SeqCst) == 2).count() as u64,
                wake_ups: counts.wake_ups.iter().sum(),
                serial_wake_ups: counts.wake_ups.into_iter().max().unwrap_or(0),
                contended: counts.contended,
                hottest: counts.hottest,
            });
        });
    };
    let mut config = shuttle::Config::default();
    config.silence_warnings = true;
    SLEEPERS.set(0);
    let scheduler = shuttle::scheduler::RandomScheduler::new_from_seed(seed, 1);
    shuttle::Runner::new(scheduler, config).run(scenario);
    result.lock().unwrap().take().expect("the scenario has run")
}
