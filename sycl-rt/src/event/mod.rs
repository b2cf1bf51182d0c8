//! A `sycl::event`: a ticket, and a shared record of the queue that the ticket belongs to.

mod buffer_uses;
mod upstream;
mod wait_list;

pub use buffer_uses::BufferUses;
pub use upstream::Upstream;
pub use wait_list::{WaitList, WaitLists};

use crate::error::{Result, failure};
use crate::graph::Graph;
use crate::schedule::{
    LaneTicket, Node, Scheduled, Scheduler, SyncPoint, wait_for_node, wait_for_start,
};
use crate::shared::{Exception, Shared};
use crate::work::Profile;
use offload_rt::{Scope, Ticket, traced};
use std::sync::{Arc, Weak};

/// All of an event but its ticket. Most commands use one that their queue made in advance, so a
/// submit allocates nothing.
pub struct EventSource {
    pub scheduler: Arc<Scheduler>,
    /// Set for a command that was held back, whose ticket was not known at its submit.
    pub node: Option<Arc<Node>>,
    pub profile: Option<Arc<Profile>>,
    /// Set for a command that was recorded instead of run.
    pub recorded_to: Option<Weak<Graph>>,
    /// Which commands' faults a wait for this event reports.
    pub scope: Scope,
    /// For a replay that ends with a host task, the end of its last step on the device.
    pub device_end: Option<SyncPoint>,
    /// Those of its queue.
    pub wait_lists: Weak<WaitLists>,
    /// Likewise.
    pub upstream: Weak<Upstream>,
}

/// `olsycl_event`, owning a reference to its source.
#[derive(Clone)]
#[repr(C)]
pub struct Event {
    pub source: Shared<EventSource>,
    /// A [`LaneTicket`].
    pub ticket: u64,
}

impl Event {
    pub fn wait_list(&self) -> WaitList {
        self.source.wait_lists.upgrade().map(|lists| lists.of(self)).unwrap_or_default()
    }
}

impl EventSource {
    pub fn of(scheduler: &Arc<Scheduler>) -> Self {
        Self {
            scheduler: Arc::clone(scheduler),
            node: None,
            profile: None,
            recorded_to: None,
            scope: Scope::Chain,
            device_end: None,
            wait_lists: Weak::new(),
            upstream: Weak::new(),
        }
    }

    pub fn check_runs(&self) -> Result<()> {
        if self.recorded_to.is_some() {
            return Err(failure!(
                Invalid,
                "the event is of a command that was only recorded; use the event of \
                 ext_oneapi_graph instead"
            ));
        }
        Ok(())
    }

    pub fn end(&self, ticket: u64) -> SyncPoint {
        match &self.node {
            Some(node) => SyncPoint::Held(Arc::clone(node)),
            None => self.scheduler.end_of(&Scheduled::Issued(LaneTicket(ticket))),
        }
    }

    /// Whether the command has started, or has ended.
    pub fn has_begun(&self, ticket: u64) -> bool {
        if self.node.as_ref().is_some_and(|node| node.is_running()) {
            return true;
        }
        let mut end = self.end(ticket);
        if end.is_held() {
            return false;
        }
        let SyncPoint::Issued(end) = end else { return true };
        // A profiled command ends with a timestamp.
        let action = Ticket(end.ticket.0.saturating_sub(self.profile.is_some().into()));
        end.queue.has_begun(action)
    }

    pub fn wait(&self, ticket: u64) -> Result<()> {
        self.check_runs()?;
        let Some(node) = &self.node else {
            let (lane, ticket) = self.scheduler.lanes.locate(LaneTicket(ticket));
            return Ok(traced::wait(lane, self.scope, ticket)?);
        };
        let mut end = wait_for_node(node)?;
        if let (SyncPoint::Done, Some(earlier)) = (&end, &self.device_end) {
            end = earlier.clone();
            end.is_held();
        }
        let SyncPoint::Issued(issued) = end else { return Ok(()) };
        Ok(traced::wait(&issued.queue, self.scope, issued.ticket)?)
    }

    /// Passes errors to their queues' handlers until one throws, and returns what it threw.
    pub fn report_errors(&self) -> Option<Shared<Exception>> {
        self.scheduler.report_errors().or_else(|| {
            // Without a handler, an error that has nothing to do with this event would abort.
            let mut others = self.upstream.upgrade()?.schedulers();
            others.retain(|other| other.errors.has_handler());
            others.iter().find_map(|other| other.report_errors())
        })
    }

    /// The time of the submit, the start or the end, as `moment` is 0, 1 or 2.
    pub fn time(&self, moment: usize) -> Result<u64> {
        self.check_runs()?;
        let profile = self.profile.as_ref().ok_or_else(not_profiled)?;
        let Some(index) = moment.checked_sub(1) else { return Ok(profile.submitted) };
        match &self.node {
            Some(node) if index == 0 => {
                wait_for_start(node)?;
                // A host task notes the time just after it counts as running.
                while !profile.has_started() && node.is_running() {
                    std::thread::yield_now();
                }
            }
            Some(node) => drop(wait_for_node(node)?),
            None => {}
        }
        profile.time(index)
    }
}

pub fn not_profiled() -> crate::error::Error {
    failure!(
        Invalid,
        "get_profiling_info needs an event from a queue with property::queue::enable_profiling, \
         and a graph needs property::graph::enable_profiling too"
    )
}
