//! Issues a queue's commands, or holds them until the host work that they depend on has ended.

use super::deadlock::watch;
use super::deferred_drop::Registration;
use super::drain::note_possible_static;
use super::host_pool;
use super::host_pool::Depth;
use super::lanes::{LaneTicket, Lanes};
use super::node::{HostBlocker, Node, SyncPoint};
use crate::async_error::{AsyncError, QueueErrors};
use crate::device::Device;
use crate::error::Result;
use crate::shared::{Exception, Shared};
use crate::sync::{AtomicUsize, Condvar, Mutex, MutexGuard, lock, pause, sleep_while};
use crate::work::{ConstantsBuffer, Work};
use offload_rt::host_work::{Claim, Kind};
use offload_rt::{Submitter, Ticket};
use std::collections::BTreeMap;
use std::mem;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::time::Duration;

/// A submitter is throttled whenever the number of held commands reaches a multiple of this.
const HELD_BATCH: usize = 4096;
/// If no held command retires in this time, they may be waiting for the submitter, so throttling
/// stops.
const STALL: Duration = Duration::from_millis(2);

/// Which of its queue's other commands a command is ordered with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    /// It follows the latest barrier, and in an in-order queue every earlier command.
    AsSubmitted,
    /// As `AsSubmitted`, and later commands follow it in any queue.
    Barrier,
    /// As `Barrier`, and it follows every earlier command in any queue.
    FullBarrier,
    /// For the runtime's internal commands, which follow only their explicit dependencies.
    Any,
}

/// Issues the commands of one queue, and tracks those that are held. Events and held commands keep
/// it alive after the program has destroyed the queue.
pub struct Scheduler {
    pub errors: QueueErrors,
    pub lanes: Lanes,
    pub is_in_order: bool,
    /// Locked while issuing, so that one command's operations are not interleaved with another's.
    state: Mutex<SchedulerState>,
    /// The length of `SchedulerState::held`, for reading without the lock.
    held_count: AtomicUsize,
    retired: Condvar,
}

#[derive(Default)]
struct SchedulerState {
    /// By serial number.
    held: BTreeMap<u64, (Arc<Node>, Order)>,
    serial: u64,
    /// In an in-order queue, the latest command if it was held.
    tail: Option<Arc<Node>>,
    /// In an out-of-order queue, the end of the latest barrier, until that is known to be past.
    barrier: Option<SyncPoint>,
    /// The latest barrier covers the held commands up to this serial number.
    covered: u64,
    sleepers: usize,
    constants: ConstantsBuffer,
}

/// What became of a command when it was scheduled.
pub enum Scheduled {
    Issued(LaneTicket),
    Held(Arc<Node>),
}

impl Scheduler {
    pub fn new(
        device: &'static Device,
        is_in_order: bool,
        errors: QueueErrors,
    ) -> Result<Arc<Self>> {
        Self::over(device, None, is_in_order, errors)
    }

    /// As `new`, and the first lane may be given.
    pub fn over(
        device: &'static Device,
        first: Option<Arc<offload_rt::Queue>>,
        is_in_order: bool,
        errors: QueueErrors,
    ) -> Result<Arc<Self>> {
        let lanes = Lanes::new(device, first, is_in_order, errors.has_handler())?;
        note_possible_static();
        let (state, held_count, retired) = Default::default();
        Ok(Arc::new(Self { errors, lanes, is_in_order, state, held_count, retired }))
    }

    /// Passes the errors so far to the queue's handler, and returns what it threw.
    pub fn report_errors(&self) -> Option<Shared<Exception>> {
        self.errors.report(self.lanes.take_faults())
    }

    pub fn holds_nothing(&self) -> bool {
        self.held_count.load(Acquire) == 0
    }

    /// Whether every command that the program has submitted is done.
    pub fn is_empty(&self) -> bool {
        let state = lock(&self.state);
        let own = state.held.values().filter(|(_, order)| *order != Order::Any);
        let is_held =
            own.map(|(node, _)| SyncPoint::Held(Arc::clone(node))).any(|mut end| end.is_held());
        drop(state);
        !is_held && self.lanes.iter().all(|lane| SyncPoint::issued(lane, lane.last()).is_done())
    }

    /// Waits until every command held so far is issued or done.
    #[inline]
    pub fn wait_for_held(&self) -> Result<()> {
        if self.holds_nothing() { Ok(()) } else { self.sleep_for_held() }
    }

    fn sleep_for_held(&self) -> Result<()> {
        let latest = lock(&self.state).serial;
        let is_pending = |state: &mut SchedulerState| state.held.range(..=latest).next().is_some();
        let wait = |limit| {
            let mut state = lock(&self.state);
            state.sleepers += 1;
            state = sleep_while(&self.retired, state, limit, is_pending);
            state.sleepers -= 1;
            !is_pending(&mut state)
        };
        watch(wait, || {
            lock(&self.state).held.range(..=latest).map(|(_, (node, _))| node).cloned().collect()
        })
    }

    /// Slows a submitter that is far ahead of the held commands, which bounds their memory.
    pub fn throttle(&self) {
        let mut count = self.held_count.load(Acquire);
        if !count.is_multiple_of(HELD_BATCH) {
            return;
        }
        while count > HELD_BATCH / 4 {
            pause(STALL);
            if mem::replace(&mut count, self.held_count.load(Acquire)) <= count {
                return;
            }
        }
    }

    /// Runs `work` once all of `after` have ended. A held command takes the contents of both;
    /// otherwise the caller can reuse their memory.
    #[inline]
    pub fn schedule(
        self: &Arc<Self>,
        after: &mut Vec<SyncPoint>,
        work: &mut Work,
        order: Order,
    ) -> Result<Scheduled> {
        let is_ordered = order != Order::Any && self.is_in_order;
        let mut state = lock(&self.state);
        if is_ordered {
            after.extend(state.tail.clone().map(SyncPoint::Held));
        } else if order != Order::Any && (order != Order::AsSubmitted || state.barrier.is_some()) {
            return self.schedule_with_barrier(state, after, work, order);
        }
        if !work.is_for_host() && !after.iter_mut().any(SyncPoint::is_held) {
            if is_ordered {
                state.tail = None;
            }
            let (number, lane) = self.lanes.choose(after, work)?;
            let ticket = issue(work, lane, after, &mut state.constants)?;
            return Ok(Scheduled::Issued(LaneTicket::new(number, ticket)));
        }
        self.hold(state, after, work, order)
    }

    /// Schedules a barrier of an out-of-order queue, or a command that comes after one.
    fn schedule_with_barrier(
        self: &Arc<Self>,
        mut state: MutexGuard<SchedulerState>,
        after: &mut Vec<SyncPoint>,
        work: &mut Work,
        order: Order,
    ) -> Result<Scheduled> {
        state.barrier.take_if(SyncPoint::is_known_done);
        if order == Order::FullBarrier {
            let earlier = state.held.range(state.covered + 1..).map(|(_, entry)| entry);
            let own = earlier.filter(|(_, order)| *order != Order::Any);
            after.extend(own.map(|(node, _)| SyncPoint::Held(Arc::clone(node))));
            after.extend(self.lanes.iter().map(|lane| SyncPoint::issued(lane, lane.last())));
            state.covered = state.serial;
        }
        let own_count = after.len();
        after.extend(state.barrier.clone());
        if work.is_for_host() || after.iter_mut().any(SyncPoint::is_held) {
            return self.hold(state, after, work, order);
        }
        // If the barrier had a say in this, all that follow it would line up on its lane.
        let (number, lane) = self.lanes.choose(&after[..own_count], work)?;
        let ticket = issue(work, lane, after, &mut state.constants)?;
        if order != Order::AsSubmitted {
            // Other lanes must wait for just this point, and not for what is issued behind it.
            let end = if self.lanes.is_single { None } else { Some(lane.record()?) };
            state.barrier =
                Some(end.map_or_else(|| SyncPoint::issued(lane, ticket), SyncPoint::Issued));
        }
        Ok(Scheduled::Issued(LaneTicket::new(number, ticket)))
    }

    /// Makes the command a node, which runs once none of `after` is held.
    fn hold(
        self: &Arc<Self>,
        mut state: MutexGuard<SchedulerState>,
        after: &mut Vec<SyncPoint>,
        work: &mut Work,
        order: Order,
    ) -> Result<Scheduled> {
        let is_ordered = order != Order::Any && self.is_in_order;
        work.check()?;
        if work.is_for_host() {
            host_pool::ensure_thread()?;
            if is_ordered {
                after.push(SyncPoint::issued(&self.lanes.first, self.lanes.first.last()));
            }
        }
        let node = Node::gate(HostBlocker::Nobody);
        if is_ordered {
            state.tail = Some(Arc::clone(&node));
        } else if matches!(order, Order::Barrier | Order::FullBarrier) {
            state.barrier = Some(SyncPoint::Held(Arc::clone(&node)));
        }
        state.serial += 1;
        let serial = state.serial;
        state.held.insert(serial, (Arc::clone(&node), order));
        self.held_count.store(state.held.len(), Release);
        drop(state);
        let (after, work) = (mem::take(after), mem::take(work));
        let submitter = Submitter::current();
        let kind = if work.is_for_host() { Kind::HostTask } else { Kind::HeldCommand };
        let (depth, registration) = (Depth::of_new_task(), Registration::new());
        node.start(HeldCommand {
            scheduler: Arc::clone(self),
            serial,
            submitter,
            _claim: Claim::new(kind),
            registration,
            depth,
            after,
            work,
        });
        Ok(Scheduled::Held(node))
    }

    /// Schedules a command that the program did not submit, such as a copy of a buffer.
    pub fn schedule_internal(
        self: &Arc<Self>,
        mut after: Vec<SyncPoint>,
        mut work: Work,
    ) -> Result<SyncPoint> {
        Ok(self.end_of(&self.schedule(&mut after, &mut work, Order::Any)?))
    }

    pub fn end_of(&self, scheduled: &Scheduled) -> SyncPoint {
        match scheduled {
            Scheduled::Issued(position) => {
                let (lane, ticket) = self.lanes.locate(*position);
                SyncPoint::issued(lane, ticket)
            }
            Scheduled::Held(node) => SyncPoint::Held(Arc::clone(node)),
        }
    }
}

/// Passes `work` to `lane`, behind `after`, none of which is held.
#[inline]
fn issue(
    work: &mut Work,
    lane: &offload_rt::Queue,
    after: &[SyncPoint],
    constants: &mut ConstantsBuffer,
) -> Result<Ticket> {
    for point in after {
        debug_assert!(point.node().is_none());
        if let SyncPoint::Issued(earlier) = point {
            lane.wait_for(&earlier.queue, earlier.ticket)?;
        }
    }
    work.issue(lane, constants)
}

/// A command that waits for the host, with all that it needs to run later on another thread.
pub struct HeldCommand {
    scheduler: Arc<Scheduler>,
    serial: u64,
    submitter: Submitter,
    _claim: Claim,
    registration: Registration,
    pub depth: Depth,
    pub after: Vec<SyncPoint>,
    pub work: Work,
}

impl HeldCommand {
    /// Issues the command and returns its end. A failure becomes an asynchronous error, and later
    /// commands then follow whatever reached the lane.
    pub fn issue(&mut self) -> SyncPoint {
        let scheduler = &self.scheduler;
        self.after.retain_mut(|point| !point.is_held());
        let constants = &mut lock(&scheduler.state).constants;
        let chosen = scheduler.lanes.choose(&self.after, &self.work);
        let lane = chosen.map_or(&scheduler.lanes.first, |(_, lane)| lane);
        let issued = self.submitter.act(|| issue(&mut self.work, lane, &self.after, constants));
        let ticket = issued.unwrap_or_else(|error| {
            scheduler.errors.add(AsyncError::Failed(error));
            lane.last()
        });
        SyncPoint::issued(lane, ticket)
    }

    pub fn run_on_host(&mut self) {
        if let Some(thrown) = self.work.run_on_host() {
            self.scheduler.errors.add(AsyncError::Thrown(thrown));
        }
    }

    /// Drops the command's resources, and only then lets a wait for its queue return.
    pub fn retire(self) {
        drop((self.after, self.work, self.registration));
        let scheduler = &self.scheduler;
        let mut state = lock(&scheduler.state);
        state.held.remove(&self.serial);
        scheduler.held_count.store(state.held.len(), Release);
        if state.sleepers > 0 {
            scheduler.retired.notify_all();
        }
    }
}
