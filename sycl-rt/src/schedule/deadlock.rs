//! Waits for held commands, and fails a wait that can never end.
//!
//! A thread that waits for its own host task, or for a mutex that it has locked, is certainly
//! deadlocked. A host accessor may have been handed to any thread, so a wait for one fails only
//! when every thread of the process is blocked.

use super::node::{HostBlocker, Node, SyncPoint};
use crate::error::{Result, failure, warn};
use crate::sync::{self, Mutex, lock};
use crate::threads;
use offload_rt::Submitter;
use offload_rt::host_work::{is_exiting_thread, while_asleep};
use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

/// Shorter waits are not checked for deadlock.
const FIRST_CHECK: Duration = Duration::from_millis(50);
const LONGEST_INTERVAL: Duration = Duration::from_secs(1);
/// After this, a thread that may be waiting for itself says so.
const WARN_AFTER: Duration = Duration::from_secs(10);

sync::global! {
    /// The waiting threads that wake only to check for deadlock, and whether each made a host
    /// accessor that blocks its own wait.
    static WATCHERS: Mutex<BTreeMap<threads::Id, bool>> = Mutex::new(BTreeMap::new());
}

/// Waits for `points`. Their commands' faults are left for their own queues to report.
pub fn wait_for_all(points: &[SyncPoint]) -> Result<()> {
    let nodes = || points.iter().filter_map(SyncPoint::node);
    let mut left = nodes().peekable();
    let wait = |limit| {
        while left.next_if(|node| node.wait_at_most(limit).is_some()).is_some() {}
        left.peek().is_none()
    };
    watch(wait, || nodes().cloned().collect())?;
    points.iter().for_each(SyncPoint::wait);
    Ok(())
}

/// Waits until `node` is issued or done, and returns which. It fails if that can never happen.
pub fn wait_for_node(node: &Arc<Node>) -> Result<SyncPoint> {
    let mut outcome = None;
    let wait = |limit| {
        outcome = node.wait_at_most(limit);
        outcome.is_some()
    };
    watch(wait, || vec![Arc::clone(node)])?;
    Ok(outcome.expect("the wait has ended"))
}

/// As [`wait_for_node`], but a host task need only have been called.
pub fn wait_for_start(node: &Arc<Node>) -> Result<()> {
    watch(|limit| node.starts_within(limit), || vec![Arc::clone(node)])
}

/// Calls `wait` with time limits until it says that the `awaited` nodes are issued or done.
pub(super) fn watch(
    mut wait: impl FnMut(Option<Duration>) -> bool,
    awaited: impl FnOnce() -> Vec<Arc<Node>>,
) -> Result<()> {
    if wait(Some(Duration::ZERO)) {
        return Ok(());
    }
    // The exit logic should count this thread as asleep, although it wakes for its checks.
    while_asleep(|| {
        if is_exiting_thread() {
            // `offload_rt::exit` ends this wait if it cannot finish, and preserves the exit status.
            wait(None);
        } else if !wait(Some(FIRST_CHECK)) {
            wait_for_gates(gates_before(awaited())?, &mut wait)?;
            wait(None);
        }
        Ok(())
    })
}

/// Waits until the `gates` have opened or the wait is over, checking for deadlock at growing
/// intervals.
fn wait_for_gates(
    mut gates: Vec<Arc<Node>>,
    mut wait: impl FnMut(Option<Duration>) -> bool,
) -> Result<()> {
    let (caller, thread) = (Submitter::current(), threads::current());
    let (mut interval, mut waited) = (FIRST_CHECK, FIRST_CHECK);
    let outcome = loop {
        gates.retain(|gate| gate.wait_at_most(Some(Duration::ZERO)).is_none());
        if gates.is_empty() {
            break Ok(());
        }
        let owns_accessor = gates.iter().any(|gate| gate.accessor_owner() == Some(caller));
        lock(&WATCHERS).insert(thread, owns_accessor);
        // The jitter keeps threads from checking at the same moments, when each would find the
        // other awake.
        if wait(Some(interval + Duration::from_millis(thread as u64 % 32))) {
            break Ok(());
        }
        // The last thread to run may have ended the wait just before it blocked.
        if threads::all_others_are_blocked(|| blocked_watchers(owns_accessor))
            && !wait(Some(Duration::ZERO))
        {
            break Err(failure!(
                Invalid,
                "deadlock: this thread waits for a command or a buffer that {}, and no other \
                 thread can run to end that; destroy the host accessor, or unlock the mutex, \
                 before waiting",
                if owns_accessor {
                    OWN_ACCESSOR
                } else {
                    "a host accessor or a use_mutex lock holds back"
                }
            ));
        }
        if owns_accessor && waited < WARN_AFTER && waited + interval >= WARN_AFTER {
            warn(format_args!("a thread is still waiting for a command that {OWN_ACCESSOR}"));
        }
        (waited, interval) = (waited + interval, LONGEST_INTERVAL.min(2 * interval));
    };
    lock(&WATCHERS).remove(&thread);
    outcome
}

const OWN_ACCESSOR: &str = "its own host accessor holds back";

/// The watchers that count as blocked. One that made the accessor takes the error before one that
/// did not, since its unwinding may end the accessor.
fn blocked_watchers(owns_accessor: bool) -> Vec<threads::Id> {
    let watchers = lock(&WATCHERS);
    watchers
        .iter()
        .filter(|(_, made)| owns_accessor || !**made)
        .map(|(thread, _)| *thread)
        .collect()
}

/// The host accessors and mutexes that `nodes` depend on. It fails if the caller itself certainly
/// blocks them.
fn gates_before(mut nodes: Vec<Arc<Node>>) -> Result<Vec<Arc<Node>>> {
    let (mut seen, mut gates) = (HashSet::new(), Vec::new());
    while let Some(node) = nodes.pop() {
        if !seen.insert(Arc::as_ptr(&node)) {
            continue;
        }
        let is_gate = node.inspect(|blocker, after| {
            nodes.extend(after.iter().filter_map(SyncPoint::node).cloned());
            match blocker {
                HostBlocker::Task(thread) if *thread == Submitter::current() => Err(failure!(
                    Invalid,
                    "deadlock: a host task waits for itself, or for a command that follows it; \
                     wait for other events, or for another queue"
                )),
                HostBlocker::Locks { locks, .. } if locks.are_held_by_caller() => Err(failure!(
                    Invalid,
                    "deadlock: this thread waits for a command that needs a buffer's use_mutex \
                     lock, which this thread holds; unlock the mutex before waiting"
                )),
                HostBlocker::Locks { turn, .. } => {
                    nodes.extend(turn.node().cloned());
                    Ok(true)
                }
                HostBlocker::Accessor(_) => Ok(true),
                HostBlocker::Nobody | HostBlocker::Task(_) => Ok(false),
            }
        })?;
        gates.extend(is_gate.then_some(node));
    }
    Ok(gates)
}
