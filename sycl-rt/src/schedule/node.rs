//! The dependency graph of held commands, and [`SyncPoint`], which names the end of any command.

use super::scheduler::HeldCommand;
use crate::sync::{AtomicUsize, Condvar, Mutex, lock, sleep_while};
use offload_rt::host_work::{Hold, while_asleep};
use offload_rt::{Submitter, Ticket};
use std::mem;
use std::sync::Arc;
use std::sync::atomic::Ordering::AcqRel;
use std::time::Duration;

/// Something to wait for: the end of a command, or of the host's use of a buffer.
#[derive(Clone)]
pub enum SyncPoint {
    Done,
    Issued(offload_rt::Event),
    Held(Arc<Node>),
}

impl SyncPoint {
    pub fn issued(lane: &Arc<offload_rt::Queue>, ticket: Ticket) -> Self {
        Self::Issued(offload_rt::Event { queue: Arc::clone(lane), ticket })
    }

    pub fn is_on(&self, lane: &Arc<offload_rt::Queue>) -> bool {
        self.ticket_on(lane).is_some()
    }

    pub fn ticket_on(&self, lane: &Arc<offload_rt::Queue>) -> Option<Ticket> {
        match self {
            Self::Issued(event) if Arc::ptr_eq(&event.queue, lane) => Some(event.ticket),
            _ => None,
        }
    }

    pub fn node(&self) -> Option<&Arc<Node>> {
        if let Self::Held(node) = self { Some(node) } else { None }
    }

    /// For a live host accessor, the thread that made it.
    pub fn accessor_owner(&self) -> Option<Submitter> {
        self.node()?.accessor_owner()
    }

    /// Merges `later` into this point if both are on one Offload queue, and returns whether it did.
    pub fn advance_to(&mut self, later: &Self) -> bool {
        match (self, later) {
            (Self::Issued(own), Self::Issued(other)) if later.is_on(&own.queue) => {
                own.ticket = own.ticket.max(other.ticket);
                true
            }
            _ => false,
        }
    }

    /// Returns whether it is still held. If its node has been resolved, it becomes that node's
    /// outcome.
    pub fn is_held(&mut self) -> bool {
        if let Self::Held(node) = self {
            let Some(outcome) = lock(&node.state).outcome.clone() else { return true };
            *self = outcome;
        }
        false
    }

    pub fn is_done(&mut self) -> bool {
        !self.is_held() && !matches!(self, Self::Issued(event) if !event.is_done())
    }

    /// As `is_done`, without asking a device.
    pub fn is_known_done(&mut self) -> bool {
        !self.is_held()
            && !matches!(self, Self::Issued(event) if event.queue.known_done() < event.ticket)
    }

    /// Waits on the runtime's own behalf, and leaves any failure to the command's queue.
    pub fn wait(&self) {
        match self {
            Self::Done => {}
            Self::Issued(event) => event.queue.settle(event.ticket),
            Self::Held(node) => {
                let sleep = || while_asleep(|| node.wait_at_most(None));
                node.wait_at_most(Some(Duration::ZERO)).or_else(sleep).iter().for_each(Self::wait);
            }
        }
    }
}

/// A held command, or a *gate*: a node without a command, which host code resolves by opening it.
pub struct Node {
    state: Mutex<NodeState>,
    resolved: Condvar,
    /// How many dependencies are still held, plus one until `start` has counted them all.
    unmet: AtomicUsize,
    /// Tells an exiting process whether a host accessor is worth waiting for.
    hold: Option<Hold>,
}

#[derive(Default)]
struct NodeState {
    /// `Done` or `Issued`, once it is either.
    outcome: Option<SyncPoint>,
    command: Option<HeldCommand>,
    blocker: HostBlocker,
    successors: Vec<Arc<Node>>,
    kept: Vec<Arc<dyn Send + Sync>>,
    has_sleepers: bool,
    /// Whether its host task has been called.
    has_begun: bool,
}

impl Node {
    /// A node that is resolved only by [`open`](Self::open).
    pub fn gate(blocker: HostBlocker) -> Arc<Self> {
        let hold = matches!(blocker, HostBlocker::Accessor(_)).then(Hold::of_this_thread);
        let state = Mutex::new(NodeState { blocker, ..NodeState::default() });
        Arc::new(Self { state, resolved: Condvar::new(), unmet: AtomicUsize::new(1), hold })
    }

    /// Attaches `command`, which runs as soon as none of its dependencies is held.
    pub(super) fn start(self: &Arc<Self>, command: HeldCommand) {
        for point in &command.after {
            if let SyncPoint::Held(earlier) = point {
                let mut state = lock(&earlier.state);
                if state.outcome.is_none() {
                    self.unmet.fetch_add(1, AcqRel);
                    state.successors.push(Arc::clone(self));
                    earlier.hold.iter().for_each(Hold::note_waiter);
                }
            }
        }
        lock(&self.state).command = Some(command);
        release(vec![Arc::clone(self)]);
    }

    /// Says that the host has finished, and issues whatever waited only for that.
    pub fn open(&self) {
        release(self.resolve(SyncPoint::Done));
        self.hold.iter().for_each(Hold::end);
    }

    /// Stores the outcome, wakes the waiters, and returns the nodes that depend on this one.
    fn resolve(&self, outcome: SyncPoint) -> Vec<Arc<Node>> {
        let state = mem::replace(
            &mut *lock(&self.state),
            NodeState { outcome: Some(outcome), ..NodeState::default() },
        );
        if state.has_sleepers {
            self.resolved.notify_all();
        }
        state.successors
    }

    pub(super) fn wait_at_most(&self, limit: Option<Duration>) -> Option<SyncPoint> {
        let is_held = |state: &mut NodeState| self.note_sleeper(state);
        sleep_while(&self.resolved, lock(&self.state), limit, is_held).outcome.clone()
    }

    /// Whether it is resolved, or its host task is called, within `limit`.
    pub(super) fn starts_within(&self, limit: Option<Duration>) -> bool {
        let is_to_come = |state: &mut NodeState| self.note_sleeper(state) && !state.has_begun;
        !is_to_come(&mut sleep_while(&self.resolved, lock(&self.state), limit, is_to_come))
    }

    /// Returns whether it is still held.
    fn note_sleeper(&self, state: &mut NodeState) -> bool {
        state.has_sleepers = true;
        self.hold.iter().filter(|_| state.outcome.is_none()).for_each(Hold::note_waiter);
        state.outcome.is_none()
    }

    fn begin(&self) {
        let mut state = lock(&self.state);
        state.has_begun = true;
        if state.has_sleepers {
            self.resolved.notify_all();
        }
    }

    pub(super) fn accessor_owner(&self) -> Option<Submitter> {
        if let HostBlocker::Accessor(thread) = lock(&self.state).blocker {
            Some(thread)
        } else {
            None
        }
    }

    /// Calls `look` with the node's blocker and dependencies, under the node's lock.
    pub(super) fn inspect<T>(&self, look: impl FnOnce(&HostBlocker, &[SyncPoint]) -> T) -> T {
        let state = lock(&self.state);
        look(&state.blocker, state.command.as_ref().map_or(&[], |command| &command.after))
    }

    /// Whether its host task is running.
    pub fn is_running(&self) -> bool {
        lock(&self.state).has_begun
    }

    /// Keeps `resource` alive until the node is issued or done.
    pub fn keep(&self, resource: Arc<dyn Send + Sync>) {
        let mut state = lock(&self.state);
        if state.outcome.is_none() {
            state.kept.push(resource);
        }
    }
}

/// Counts one dependency of each node as met, and runs those that have none left, oldest first. It
/// loops rather than recurses, since a chain may be a million long.
fn release(nodes: Vec<Arc<Node>>) {
    let mut nodes = std::collections::VecDeque::from(nodes);
    while let Some(node) = nodes.pop_front() {
        if node.unmet.fetch_sub(1, AcqRel) != 1 {
            continue;
        }
        let Some(mut command) = lock(&node.state).command.take() else { continue };
        if command.work.is_for_host() {
            super::host_pool::run(
                command.depth,
                Box::new(move || {
                    lock(&node.state).blocker = HostBlocker::Task(Submitter::current());
                    command.after.iter().for_each(SyncPoint::wait);
                    node.begin();
                    command.run_on_host();
                    node.open();
                    // Only now may the task be destroyed: a buffer that it holds would wait for it.
                    command.retire();
                }),
            );
        } else {
            nodes.extend(node.resolve(command.issue()));
            command.retire();
        }
    }
}

/// The host activity that must end before a node can, besides its dependencies. Deadlock detection
/// reads it.
#[derive(Clone, Default)]
pub enum HostBlocker {
    #[default]
    Nobody,
    /// A host accessor that this thread made. Any thread may end it.
    Accessor(Submitter),
    /// A host task that this thread is running.
    Task(Submitter),
    /// The program's mutexes, which the runtime locks once `turn` has ended.
    Locks { locks: Arc<dyn Locks>, turn: SyncPoint },
}

pub trait Locks: Send + Sync {
    /// Whether the calling thread is known to hold any.
    fn are_held_by_caller(&self) -> bool;
}
