//! Gives a queue's commands their tickets, and gets some thread to run them in order.
//!
//! A submit only appends to the inbox. If a thread waits for a command, it runs the command itself,
//! which saves a wake-up. Otherwise the queue's own thread does. While commands keep coming, that
//! thread polls between short sleeps, so that a submit needs no system call to wake it.
//!
//! `tests/queue_model.rs` runs this file under shuttle, so it uses only [`crate::sync`].

use crate::sync::{self, AtomicU64, Condvar, Mutex, MutexGuard, Padded, lock};
use std::collections::VecDeque;
use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::time::Duration;

/// How long the queue's thread leaves a new command to a submitter that may be about to wait.
const GRACE: Duration = Duration::from_micros(2);
/// After it has run commands, the thread polls this many times before it sleeps.
const EAGER_POLLS: u32 = 16;
/// How long a waiter spins while another thread runs its commands.
const WAITER_SPIN: Duration = Duration::from_micros(15);
/// The sleep between polls doubles from the first length to the second while there is no work.
const POLL_INTERVALS: [Duration; 2] = [Duration::from_micros(50), Duration::from_micros(800)];
/// How long the thread of an idle queue waits before it ends.
const IDLE_TIMEOUT: Duration = Duration::from_millis(200);
/// A full queue that runs nothing for this long may be waiting for the submitter, so its inbox
/// grows.
const STALL_TIMEOUT: Duration = Duration::from_millis(100);
/// The most commands that run together. None of them is done before the last.
pub(crate) const LONGEST_CHAIN: usize = 16;

/// Carries out commands.
pub(crate) trait Runner: Send + Sync + 'static {
    type Command: Send;

    /// The inbox's length at which submitters wait for the queue to catch up.
    const CAPACITY: usize = 4096;

    /// Whether only the queue's own thread may run `command`.
    fn needs_own_thread(command: &Self::Command) -> bool;

    /// Calls `run`, in which a thread runs the commands that it waits for.
    fn on_waiting_thread(&self, run: impl FnOnce()) {
        run();
    }

    /// Runs `command`, with the bytes that it was submitted with, aligned to 8.
    fn run(&self, ticket: u64, command: Self::Command, payload: &[u8]);

    /// A quick test that every command with any [`patience`](Self::patience) passes.
    fn is_large(command: &Self::Command) -> bool;

    /// How long `command` may wait for later ones, if it might run together with them.
    fn patience(&self, command: &Self::Command, payload: &[u8]) -> Option<Duration>;

    /// Runs some of the first `commands` together, and says how many. The first has ticket `first`.
    fn run_chain<'a>(
        &self,
        first: u64,
        commands: impl Iterator<Item = (&'a Self::Command, &'a [u8])> + Clone,
    ) -> usize;
}

/// Commands with their payloads. The inbox and the running batch swap, so neither allocates.
struct Batch<C> {
    commands: VecDeque<(C, usize)>,
    payloads: Vec<u64>,
    next_payload: usize,
}

impl<C> Batch<C> {
    fn new() -> Self {
        Self { commands: VecDeque::new(), payloads: Vec::new(), next_payload: 0 }
    }

    #[inline(always)]
    fn push(&mut self, command: C, payload: &[u8]) {
        let start = self.payloads.len();
        self.payloads.resize(start + payload.len().div_ceil(8), 0);
        bytemuck::cast_slice_mut(&mut self.payloads[start..])[..payload.len()]
            .copy_from_slice(payload);
        self.commands.push_back((command, payload.len()));
    }

    fn pop(&mut self) -> Option<(C, &[u8])> {
        let (command, length) = self.commands.pop_front()?;
        let payload = &bytemuck::cast_slice(&self.payloads[self.next_payload..])[..length];
        self.next_payload += length.div_ceil(8);
        Some((command, payload))
    }

    fn iter(&self) -> impl Iterator<Item = (&C, &[u8])> + Clone {
        self.commands.iter().scan(self.next_payload, |next, (command, length)| {
            let payload = &bytemuck::cast_slice(&self.payloads[*next..])[..*length];
            *next += length.div_ceil(8);
            Some((command, payload))
        })
    }

    /// Moves the commands of a batch that has not started to the end of this one.
    fn append(&mut self, later: &mut Self) {
        self.payloads.drain(..std::mem::take(&mut self.next_payload));
        self.payloads.append(&mut later.payloads);
        self.commands.append(&mut later.commands);
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum OwnThread {
    Absent,
    /// It sleeps until it is signalled.
    Parked,
    /// It will find new commands without a signal.
    Polling,
}

struct Inbox<C> {
    batch: Batch<C>,
    capacity: usize,
    thread: OwnThread,
    /// A thread is blocked until commands have run, so the queue's thread skips its grace period.
    urgent: bool,
    closed: bool,
}

/// A queue's tickets and backlog.
pub(crate) struct Dispatcher<R: Runner> {
    pub runner: R,
    inbox: Padded<Mutex<Inbox<R::Command>>>,
    /// The latest ticket. It changes only under the inbox's lock.
    submitted: Padded<AtomicU64>,
    /// Held by the thread that is running commands.
    running: Padded<Mutex<Batch<R::Command>>>,
    /// The latest ticket whose command has been run.
    issued: Padded<AtomicU64>,
    /// The earliest ticket that a sleeper wants, or `u64::MAX`.
    wanted: AtomicU64,
    sleepers: Mutex<()>,
    /// Wakes the sleepers once `wanted` has been issued.
    progress: Condvar,
    /// Wakes the queue's own thread.
    work_signal: Condvar,
}

impl<R: Runner> Dispatcher<R> {
    pub fn new(runner: R) -> Self {
        let inbox = Inbox {
            batch: Batch::new(),
            capacity: R::CAPACITY,
            thread: OwnThread::Absent,
            urgent: false,
            closed: false,
        };
        Self {
            runner,
            inbox: Padded(Mutex::new(inbox)),
            submitted: Padded(AtomicU64::new(0)),
            running: Padded(Mutex::new(Batch::new())),
            issued: Padded(AtomicU64::new(0)),
            wanted: AtomicU64::new(u64::MAX),
            sleepers: Mutex::new(()),
            progress: Condvar::new(),
            work_signal: Condvar::new(),
        }
    }

    pub fn submitted(&self) -> u64 {
        self.submitted.0.load(Acquire)
    }

    pub fn issued(&self) -> u64 {
        self.issued.0.load(SeqCst)
    }

    /// Whether some thread is running commands.
    pub fn is_running(&self) -> bool {
        sync::try_lock(&self.running.0).is_none()
    }

    /// Appends a command, and gives its ticket. Fails only if no thread can be started.
    #[inline(always)]
    pub fn submit(self: &Arc<Self>, command: R::Command, payload: &[u8]) -> io::Result<u64> {
        let mut inbox = lock(&self.inbox.0);
        if inbox.batch.commands.len() >= inbox.capacity {
            inbox = self.make_room(inbox);
        }
        match inbox.thread {
            OwnThread::Polling => {}
            OwnThread::Parked => self.work_signal.notify_one(),
            OwnThread::Absent => {
                let dispatcher = Arc::clone(self);
                sync::spawn_transient("olsycl-queue", move || dispatcher.run_own_thread())?;
            }
        }
        inbox.thread = OwnThread::Polling;
        inbox.batch.push(command, payload);
        let ticket = self.submitted.0.load(Relaxed) + 1;
        self.submitted.0.store(ticket, Release);
        Ok(ticket)
    }

    /// Runs `issue` as the next command, here and now, unless earlier ones have yet to run.
    #[inline]
    pub fn bypass<E>(&self, issue: impl FnOnce() -> Result<(), E>) -> Option<Result<u64, E>> {
        let _inbox = lock(&self.inbox.0);
        let last = self.submitted.0.load(Relaxed);
        (self.issued() == last).then(|| {
            issue()?;
            // `issued` is stored first, so that no thread sees the ticket as unissued and sleeps on
            // it.
            self.issued.0.store(last + 1, Release);
            self.submitted.0.store(last + 1, Release);
            Ok(last + 1)
        })
    }

    /// Returns once the command with this ticket has run, running what it can itself.
    #[inline]
    pub fn run_through(&self, ticket: u64) {
        if self.issued() >= ticket {
            return;
        }
        if !sync::has_large_stack() {
            return self.sleep_through(ticket);
        }
        let mut running = None;
        sync::spin_until(WAITER_SPIN, || {
            running = sync::try_lock(&self.running.0);
            running.is_some() || self.issued() >= ticket
        });
        if let Some(mut running) = running {
            self.runner.on_waiting_thread(|| self.run(&mut running, ticket, false));
        }
        self.sleep_through(ticket);
    }

    /// Returns once another thread has run the command with this ticket.
    pub fn sleep_through(&self, ticket: u64) {
        if self.issued() < ticket {
            self.wake_own_thread(&mut lock(&self.inbox.0));
            let mut guard = lock(&self.sleepers);
            while self.request_wakeup(ticket) {
                guard = sync::sleep(&self.progress, guard);
            }
        }
    }

    /// Lets the queue's thread end as soon as it has run everything.
    pub fn close(&self) {
        let mut inbox = lock(&self.inbox.0);
        inbox.closed = true;
        self.wake_own_thread(&mut inbox);
    }

    fn wake_own_thread(&self, inbox: &mut Inbox<R::Command>) {
        inbox.urgent = true;
        self.work_signal.notify_one();
    }

    /// Asks to be woken for `ticket`, and says whether it is still to come.
    fn request_wakeup(&self, ticket: u64) -> bool {
        self.wanted.fetch_min(ticket, SeqCst);
        self.issued() < ticket
    }

    /// Bounds memory use by waiting until a thread takes the full inbox. The submitter runs nothing
    /// itself, since a command may be waiting for what the submitter does next.
    #[cold]
    fn make_room<'a>(
        &'a self,
        mut inbox: MutexGuard<'a, Inbox<R::Command>>,
    ) -> MutexGuard<'a, Inbox<R::Command>> {
        while inbox.batch.commands.len() >= inbox.capacity {
            let first = self.submitted() - inbox.batch.commands.len() as u64 + 1;
            let before = self.issued();
            self.wake_own_thread(&mut inbox);
            drop(inbox);
            let mut guard = lock(&self.sleepers);
            if self.request_wakeup(first) {
                guard = sync::sleep_timeout(&self.progress, &self.sleepers, guard, STALL_TIMEOUT);
            }
            drop(guard);
            inbox = lock(&self.inbox.0);
            if self.issued() == before && inbox.batch.commands.len() >= inbox.capacity {
                inbox.capacity *= 2;
            }
        }
        inbox
    }

    /// Runs commands up to `ticket`, or up to one that this thread may not run.
    fn run(&self, batch: &mut Batch<R::Command>, ticket: u64, on_own_thread: bool) {
        let mut issued = self.issued();
        while issued < ticket {
            if batch.commands.is_empty() {
                batch.payloads.clear();
                batch.next_payload = 0;
                let mut inbox = lock(&self.inbox.0);
                std::mem::swap(batch, &mut inbox.batch);
                inbox.capacity = R::CAPACITY;
            }
            let is_barred = |(command, _): &(_, _)| !on_own_thread && R::needs_own_thread(command);
            if batch.commands.front().is_some_and(is_barred) {
                return;
            }
            let is_large = batch.commands.front().is_some_and(|(command, _)| R::is_large(command));
            let last = (!on_own_thread).then_some(ticket);
            match if is_large { self.run_chain(batch, last) } else { 0 } {
                0 => {
                    let Some((command, payload)) = batch.pop() else { return };
                    issued += 1;
                    self.runner.run(issued, command, payload);
                }
                count => issued += count,
            }
            self.issued.0.store(issued, SeqCst);
            if self.wanted.load(SeqCst) <= issued {
                let _sleepers = lock(&self.sleepers);
                self.wanted.store(u64::MAX, SeqCst);
                self.progress.notify_all();
            }
        }
    }

    /// Offers the runner the next commands, up to the `last` that the caller waits for, and says how
    /// many it ran. The queue's own thread first lets a submitter finish a series.
    #[inline(never)]
    fn run_chain(&self, batch: &mut Batch<R::Command>, last: Option<u64>) -> u64 {
        let patience = batch.iter().next().and_then(|(it, bytes)| self.runner.patience(it, bytes));
        let Some(patience) = patience else { return 0 };
        let issued = self.issued();
        let wanted = || Some(self.wanted.load(SeqCst)).filter(|wanted| *wanted > issued);
        let awaited = || last.into_iter().chain(wanted()).min().unwrap_or(u64::MAX);
        let most = || awaited().saturating_sub(issued).min(LONGEST_CHAIN as u64) as usize;
        while batch.commands.len() < most() {
            let has_more = || self.submitted() > issued + batch.commands.len() as u64;
            if !sync::spin_until(patience, has_more) {
                break;
            }
            let mut inbox = lock(&self.inbox.0);
            batch.append(&mut inbox.batch);
            inbox.capacity = R::CAPACITY;
        }
        let offered = most().min(batch.commands.len());
        if offered < 2 {
            return 0;
        }
        let count = self.runner.run_chain(issued + 1, batch.iter().take(offered));
        (0..count).for_each(|_| drop(batch.pop()));
        count as u64
    }

    /// The loop of the queue's own thread: poll, sleep, and end when the queue is idle or closed.
    fn run_own_thread(&self) {
        let mut interval = POLL_INTERVALS[0];
        let mut polls = 1;
        loop {
            while polls > 0 {
                polls -= 1;
                if self.run_unclaimed() {
                    (interval, polls) = (POLL_INTERVALS[0], EAGER_POLLS);
                }
            }
            polls = 1;

            let mut inbox = lock(&self.inbox.0);
            let before = self.submitted();
            if !inbox.urgent && !inbox.closed {
                inbox = sync::sleep_timeout(&self.work_signal, &self.inbox.0, inbox, interval);
            }
            let last = self.submitted();
            let urgent = std::mem::take(&mut inbox.urgent) || inbox.closed;
            if self.issued() < last {
                if urgent {
                    drop(inbox);
                    self.run(&mut lock(&self.running.0), last, true);
                    (interval, polls) = (POLL_INTERVALS[0], EAGER_POLLS);
                    continue;
                }
            } else if inbox.closed || last == before && interval == POLL_INTERVALS[1] {
                inbox.thread = OwnThread::Parked;
                if !inbox.closed {
                    inbox =
                        sync::sleep_timeout(&self.work_signal, &self.inbox.0, inbox, IDLE_TIMEOUT);
                }
                if inbox.thread == OwnThread::Parked {
                    inbox.thread = OwnThread::Absent;
                    return;
                }
                interval = POLL_INTERVALS[0];
                continue;
            }
            interval = POLL_INTERVALS[1].min(interval * 2);
        }
    }

    /// Runs the commands that nobody else has taken on within the grace period.
    fn run_unclaimed(&self) -> bool {
        let seen = self.submitted();
        sync::spin_until(GRACE, || false);
        if self.issued() >= seen {
            return false;
        }
        let Some(mut running) = sync::try_lock(&self.running.0) else { return false };
        self.run(&mut running, self.submitted(), true);
        true
    }
}
