//! Which unfinished events each command of a queue waits for, for `event::get_wait_list`.
//!
//! The queue keeps these lists. If each event kept its own, a submit would allocate, and the last
//! event of a chain would keep all the others alive.

use super::{BufferUses, Event};
use crate::schedule::{LaneTicket, Scheduler, SyncPoint};
use crate::work::Work;
use offload_rt::Ticket;
use offload_rt::sync::lock;
use smallvec::SmallVec;
use std::collections::HashSet;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, Once, Weak};

/// The events that one command waits for.
pub type WaitList = SmallVec<[Event; 4]>;

/// The lists of one queue's commands, oldest first.
pub struct WaitLists {
    runs: Mutex<Vec<Run>>,
    /// Adds it to [`BUFFER_USERS`].
    uses_buffers: Once,
}

/// Few programs ever ask for a wait list, and the others' submits do not pay for them.
static ARE_WANTED: AtomicBool = AtomicBool::new(false);

/// The queues whose commands others may be waiting for through buffers.
static BUFFER_USERS: Mutex<Vec<Weak<WaitLists>>> = Mutex::new(Vec::new());

/// The lists of `count` commands, in which each event is the next on its lane after that in the list
/// before. A chain of commands is thus one run.
struct Run {
    first: Event,
    list: WaitList,
    count: u64,
    /// A command that has these is a run of its own, which is kept until it has ended.
    buffers: Option<Arc<BufferUses>>,
}

impl Run {
    fn continues_with(&self, command: &Event, list: &[Event]) -> bool {
        let is_next = |(own, next): (&Event, &Event)| {
            own.source == next.source && own.ticket + steps(self.count) == next.ticket
        };
        self.buffers.is_none()
            && is_next((&self.first, command))
            && self.list.len() == list.len()
            && self.list.iter().zip(list).all(is_next)
    }

    /// The ends that it must be kept for.
    fn pending(&self) -> impl Iterator<Item = SyncPoint> {
        let events = self.list.iter().chain(self.buffers.is_some().then_some(&self.first));
        let ends = events.map(|each| each.source.end(each.ticket + steps(self.count - 1)));
        ends.filter_map(|mut end| (!end.is_done()).then_some(end))
    }
}

impl Default for WaitLists {
    fn default() -> Self {
        Self { runs: Mutex::default(), uses_buffers: Once::new() }
    }
}

impl WaitLists {
    pub fn want() {
        ARE_WANTED.store(true, Relaxed);
    }

    #[inline]
    pub fn are_wanted() -> bool {
        ARE_WANTED.load(Relaxed)
    }

    pub fn record(
        self: &Arc<Self>,
        command: &Event,
        list: &mut WaitList,
        buffers: Option<Arc<BufferUses>>,
    ) {
        if buffers.is_some() {
            self.uses_buffers.call_once(|| self.join_buffer_users());
        }
        let mut runs = lock(&self.runs);
        let last = runs.last_mut().filter(|_| buffers.is_none());
        if let Some(run) = last.filter(|run| run.continues_with(command, list)) {
            run.count += 1;
            return;
        }
        let finished = (runs.len() == runs.capacity()).then(|| {
            let finished = take_finished(&mut runs);
            // With as much room as there are runs, the next search is paid for.
            let left = runs.len();
            runs.reserve(left.max(FEWEST_RUNS));
            finished
        });
        runs.push(Run { first: command.clone(), list: std::mem::take(list), count: 1, buffers });
        drop(runs);
        drop(finished);
    }

    fn join_buffer_users(self: &Arc<Self>) {
        let mut users = lock(&BUFFER_USERS);
        if users.len() == users.capacity() {
            users.retain(|each| each.strong_count() > 0);
        }
        users.push(Arc::downgrade(self));
    }

    /// The unfinished events that `command` waits for.
    pub fn of(&self, command: &Event) -> WaitList {
        let list_in = |run: &Run| {
            let distance = command.ticket.checked_sub(run.first.ticket)?;
            let is_in_run = distance < steps(run.count) && distance.is_multiple_of(steps(1));
            let shift = |each: &Event| Event { ticket: each.ticket + distance, ..each.clone() };
            (run.first.source == command.source && is_in_run)
                .then(|| (WaitList::from_iter(run.list.iter().map(shift)), run.buffers.clone()))
        };
        let found = lock(&self.runs).iter().rev().find_map(list_in);
        let (mut list, buffers) = found.unwrap_or_default();
        if let Some(buffers) = buffers {
            list.extend(buffers.predecessors(commands_with_buffers()));
        }
        let mut seen = HashSet::new();
        list.retain(|each| {
            seen.insert((each.source.address(), each.ticket))
                && !each.source.end(each.ticket).is_done()
        });
        list
    }

    pub fn forget_finished(&self) {
        let mut runs = lock(&self.runs);
        if !runs.is_empty() {
            let _finished = take_finished(&mut runs);
            drop(runs);
        }
    }

    /// Keeps the lists of a queue that has ended until nothing in them is unfinished.
    pub fn outlive_queue(self: &Arc<Self>, scheduler: &Arc<Scheduler>) {
        let mut pending = Vec::from_iter(lock(&self.runs).iter().flat_map(Run::pending));
        // A held command can keep them itself, and then exit has no more tasks to wait for.
        pending.retain(|end| end.node().inspect(|node| node.keep(Arc::clone(self) as _)).is_none());
        if !pending.is_empty() {
            let mut kept = Some(Arc::clone(self));
            // If this fails, the lists only end early.
            let _ = scheduler.schedule_internal(pending, Work::on_host(move || drop(kept.take())));
        }
    }
}

/// Of every queue, those that use buffers and may be unfinished.
fn commands_with_buffers() -> Vec<(Event, Arc<BufferUses>)> {
    let queues = Vec::from_iter(lock(&BUFFER_USERS).iter().filter_map(Weak::upgrade));
    let with_buffers = |run: &Run| run.buffers.clone().map(|buffers| (run.first.clone(), buffers));
    let of =
        |queue: &Arc<WaitLists>| Vec::from_iter(lock(&queue.runs).iter().filter_map(with_buffers));
    queues.iter().flat_map(of).collect()
}

const FEWEST_RUNS: usize = 16;

/// How much higher an event's ticket is after `count` more commands on its lane.
fn steps(count: u64) -> u64 {
    LaneTicket::new(0, Ticket(count)).0
}

/// Removes the runs that wait for nothing. It returns their events of other queues, to be dropped
/// outside the lock, since the last one of a queue destroys that queue's `async_handler`.
fn take_finished(runs: &mut Vec<Run>) -> SmallVec<[Event; 2 * FEWEST_RUNS]> {
    let finished = runs.extract_if(.., |run| run.pending().next().is_none());
    let foreign = |Run { first, list, .. }| {
        let is_own =
            move |each: &Event| Arc::ptr_eq(&each.source.scheduler, &first.source.scheduler);
        list.into_iter().filter(move |each| !is_own(each))
    };
    finished.flat_map(foreign).collect()
}
