//! The thread pool that runs CPU kernels, and large copies and fills.
//!
//! The thread that calls [`ThreadPool::run`] is the job's *leader*, and the pool's threads are
//! *helpers*. Any number of jobs run at once. The [`Roster`] says which helpers each job has, a
//! [`Helper`] is told of its job through memory that no other helper reads, and [`Shares`] divides
//! the job's chunks among its threads. The leader never waits for a helper to start, so a job also
//! finishes when helpers are asleep, busy, descheduled or missing.
//!
//! `tests/pool_model` runs this module under shuttle, so it uses only [`crate::sync`].

mod helper;
pub(crate) mod roster;
pub(crate) mod shares;

use crate::sync::{self, AtomicBool, Mutex, MutexGuard, Padded, lock, now_ns};
use helper::Helper;
use roster::{Placement, Roster, Staff};
use shares::Shares;
use std::collections::VecDeque;
use std::ptr;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

/// About what reading the clock adds to a measurement.
const CLOCK_NS: u64 = 30;
/// The least work that repays a thread, and what each thread of a job adds to that for the others.
const THREAD_NS: [u64; 2] = [2_000, 50];
/// The most sleepers that one thread wakes. Each of those wakes as many again.
const FAN_OUT: usize = 8;

/// How many of `available` threads finish `nanos` of work soonest, given that it repays two.
///
/// It is a power of two or all of them, so that noise in the estimate seldom moves a kernel's data
/// to other threads' caches.
pub(super) fn threads_repaid(nanos: u64, available: u64) -> u64 {
    let repays = |threads: u64| nanos >= threads * (THREAD_NS[0] + threads * THREAD_NS[1]);
    if available <= 2 || repays(available) {
        return available;
    }
    let doubled = std::iter::successors(Some(4), |threads| Some(2 * threads));
    doubled.take_while(|threads| repays(*threads)).last().unwrap_or(2)
}

/// The units `start..end`, to be run `size` at a time.
#[derive(Clone, Copy)]
pub(super) struct Chunks {
    pub start: u64,
    pub end: u64,
    pub size: u64,
    /// Whether each thread of a shared job also gets an empty chunk, when it leaves the job.
    pub ends_empty: bool,
}

impl Chunks {
    pub fn new(start: u64, end: u64, size: u64) -> Self {
        Self { start, end, size, ends_empty: false }
    }

    fn count(&self) -> u64 {
        (self.end - self.start).div_ceil(self.size)
    }

    fn bounds(&self, index: u64) -> (u64, u64) {
        let begin = self.start + index * self.size;
        (begin, begin + self.size.min(self.end - begin))
    }
}

type Body<'a> = &'a (dyn Fn(u64, u64) + Sync);

/// Runs one chunk, and says how long it took.
fn time_chunk(chunks: &Chunks, index: u64, body: Body<'_>) -> u64 {
    let ((begin, end), start) = (chunks.bounds(index), now_ns());
    body(begin, end);
    (now_ns() - start).saturating_sub(CLOCK_NS)
}

/// It lives on its leader's stack.
struct Job<'a> {
    chunks: Chunks,
    body: Body<'a>,
    shares: &'a Shares,
}

impl Job<'_> {
    /// Runs chunks for as long as `stays` says, and says whether all have been started.
    fn work(&self, worker: usize, stays: impl Fn() -> bool) -> bool {
        let mut nanos = 0;
        let is_drained = self.shares.take_all(worker, &mut |index| {
            nanos += time_chunk(&self.chunks, index, self.body);
            stays()
        });
        if self.chunks.ends_empty {
            (self.body)(self.chunks.end, self.chunks.end);
        }
        self.shares.add_time(worker, nanos);
        is_drained
    }
}

#[derive(Clone, Copy, PartialEq)]
struct JobAddress(*mut Job<'static>);

// SAFETY: a `Job` is `Sync`.
unsafe impl Send for JobAddress {}

/// Helpers that were asleep when they got a job, and that nobody has set out to wake.
struct Sleepers {
    order: VecDeque<usize>,
    is_listed: Vec<bool>,
}

struct State {
    roster: Roster<JobAddress>,
    sleepers: Sleepers,
    /// The helpers that were given a job since the lock was taken.
    called: Vec<usize>,
}

pub(super) struct ThreadPool {
    /// By number. Number 0 stands for a leader, and has no thread.
    helpers: Vec<Padded<Helper<Job<'static>>>>,
    /// The number after each NUMA node's last helper.
    node_ends: Vec<usize>,
    state: Padded<Mutex<State>>,
    /// Whether the jobs want more threads than there are.
    is_crowded: Padded<AtomicBool>,
    /// Kept from earlier jobs, so that a job allocates nothing.
    spare_shares: Padded<Mutex<Vec<Shares>>>,
}

impl ThreadPool {
    /// A pool with these numbers of threads on each NUMA node, numbered node by node. The caller
    /// starts a helper's thread for each number but 0.
    pub fn new(nodes: impl IntoIterator<Item = usize>) -> Self {
        let mut threads = 0;
        let add = |count| {
            threads += count;
            threads
        };
        let node_ends = nodes.into_iter().map(add).collect();
        let sleepers =
            Sleepers { order: VecDeque::with_capacity(threads), is_listed: vec![false; threads] };
        let called = Vec::with_capacity(threads);
        Self {
            helpers: (0..threads).map(|_| Padded(Helper::new())).collect(),
            node_ends,
            state: Padded(Mutex::new(State { roster: Roster::new(threads), sleepers, called })),
            is_crowded: Padded::default(),
            spare_shares: Padded(Mutex::new(vec![Shares::new(threads)])),
        }
    }

    /// Calls `body` once for each chunk, on up to `threads` threads, and returns when all is done.
    /// `node` is where the caller runs. The result is the time that all the calls took together.
    pub fn run(&self, chunks: Chunks, threads: u64, node: usize, body: Body<'_>) -> u64 {
        let all = self.helpers.len();
        let width = threads.min(chunks.count()).min(all as u64) as usize;
        if width < 2 {
            return (0..chunks.count()).map(|index| time_chunk(&chunks, index, body)).sum();
        }
        let placement = self.placement(threads, node);
        let spare = lock(&self.spare_shares.0).pop();
        let mut shares = spare.unwrap_or_else(|| Shares::new(all));
        let node_ends = if placement == Placement::Spread { &self.node_ends[..] } else { &[] };
        shares.reset(chunks.count(), width, node_ends);

        let job = Job { chunks, body, shares: &shares };
        let address = JobAddress(ptr::from_ref(&job).cast_mut().cast());
        self.reassign(|roster, _| roster.add(address, width, placement));
        job.work(0, || true);
        let helpers = self.reassign(|roster, staff| roster.remove(address, staff));
        self.helpers[helpers].iter().for_each(|helper| helper.0.await_leaving(address.0));

        let nanos = shares.total_time();
        let mut spare = lock(&self.spare_shares.0);
        if spare.len() < all {
            spare.push(shares);
        }
        nanos
    }

    /// The data of a job for few threads is in caches, so those do best near the leader. More than
    /// half of a node's threads would share its cores while other nodes' were idle.
    fn placement(&self, threads: u64, node: usize) -> Placement {
        let start = node.checked_sub(1).map_or(0, |before| self.node_ends[before]);
        let is_large =
            self.node_ends.len() > 1 && threads > (self.node_ends[node] - start) as u64 / 2;
        if is_large || threads >= self.helpers.len() as u64 {
            Placement::Spread
        } else {
            Placement::From(start + 1)
        }
    }

    /// Calls `change`, and then shares the helpers out anew.
    fn reassign<T>(
        &self,
        change: impl FnOnce(&mut Roster<JobAddress>, &mut Helpers<'_>) -> T,
    ) -> T {
        let mut state = lock(&self.state.0);
        let State { roster, sleepers, called } = &mut *state;
        let mut staff = Helpers { pool: self, called };
        let result = change(roster, &mut staff);
        // This precedes the look at which jobs are drained, which a helper that reads `false` has
        // therefore not missed.
        if self.is_crowded.0.load(Relaxed) != roster.is_crowded() {
            self.is_crowded.0.store(roster.is_crowded(), SeqCst);
        }
        roster.balance(&mut staff);
        // One fence serves all the helpers, so that the stores to them overlap.
        sync::fence(SeqCst);
        let mut has_listed = false;
        for number in called.drain(..).filter(|number| self.helpers[*number].0.is_asleep()) {
            if !std::mem::replace(&mut sleepers.is_listed[number], true) {
                sleepers.order.push_back(number);
                has_listed = true;
            }
        }
        if has_listed {
            self.wake_some(state);
        }
        result
    }

    /// Wakes the first few sleepers that still have a job. They see to the rest.
    fn wake_some<'a>(&'a self, mut state: MutexGuard<'a, State>) {
        loop {
            let Sleepers { order, is_listed } = &mut state.sleepers;
            let mut needed = std::iter::from_fn(|| order.pop_front())
                .inspect(|number| is_listed[*number] = false)
                .map(|number| &self.helpers[number].0)
                .filter(|helper| helper.has_job());
            let chosen: [_; FAN_OUT] = std::array::from_fn(|_| needed.next());
            let is_last = order.is_empty();
            drop(state);
            let woken = chosen.into_iter().flatten().filter(|helper| helper.wake()).count();
            if woken > 0 || is_last {
                return;
            }
            state = lock(&self.state.0);
        }
    }

    /// A helper thread's loop. It checks `keep_going` before it waits for each job.
    pub fn run_helper(&self, number: usize, keep_going: impl Fn() -> bool) {
        let Padded(helper) = &self.helpers[number];
        helper.leave();
        while keep_going() {
            if helper.await_job() {
                self.wake_some(lock(&self.state.0));
            }
            let is_out_of_work = helper.enter().is_some_and(|(job, worker)| {
                // SAFETY: the leader takes the job from every helper, and then waits for those
                // that have entered it to leave.
                unsafe { &*job }.work(worker, || helper.has(job)) && helper.give_up(job)
            });
            helper.leave();
            // The leader may be in a long last chunk, while other jobs lack threads.
            if is_out_of_work && self.is_crowded.0.load(SeqCst) {
                self.reassign(|_, _| {});
            }
        }
    }
}

/// The helpers, while the pool's state is locked.
struct Helpers<'a> {
    pool: &'a ThreadPool,
    called: &'a mut Vec<usize>,
}

impl Staff<JobAddress> for Helpers<'_> {
    fn is_drained(&self, job: JobAddress) -> bool {
        // SAFETY: a leader takes its job off the roster before it returns.
        unsafe { &*job.0 }.shares.is_drained()
    }

    fn is_busy(&self, helper: usize) -> bool {
        self.pool.helpers[helper].0.is_busy()
    }

    fn assign(&mut self, helper: usize, job: JobAddress, worker: usize) {
        self.pool.helpers[helper].0.assign(job.0, worker);
        self.called.push(helper);
    }

    fn recall(&mut self, helper: usize) {
        self.pool.helpers[helper].0.recall();
    }
}
