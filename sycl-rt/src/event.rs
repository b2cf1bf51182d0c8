//! Events, and the times of profiled commands.

use crate::error::{Result, failure};
use crate::graph::Graph;
use crate::queue::Queue;
use crate::schedule::{Mark, Node, Placed, Position};
use crate::shared::Shared;
use offload_rt::Timestamp;
use std::sync::{Arc, OnceLock, Weak};

/// Where an event's command is. Most commands share their queue's, and so allocate nothing.
pub struct Source {
    pub queue: Arc<Queue>,
    /// Set for a command that was held back, whose ticket was not known at its submit.
    pub node: Option<Arc<Node>>,
    pub profile: Option<Arc<Profile>>,
    /// Set for a command that was recorded instead of run.
    pub recorded_to: Option<Weak<Graph>>,
}

/// `olsycl_event`, with its count.
#[derive(Clone)]
#[repr(C)]
pub struct Event {
    pub source: Shared<Source>,
    /// A [`Position`].
    pub ticket: u64,
}

impl Source {
    pub fn of(queue: &Arc<Queue>) -> Self {
        Self { queue: Arc::clone(queue), node: None, profile: None, recorded_to: None }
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

    pub fn mark(&self, ticket: u64) -> Mark {
        match &self.node {
            Some(node) => Mark::Held(Arc::clone(node)),
            None => self.queue.mark_of(&Placed::Issued(Position(ticket))),
        }
    }

    pub fn wait(&self, ticket: u64) -> Result<()> {
        self.check_runs()?;
        match self.node.as_ref().map(|node| node.wait()) {
            None => {
                let (lane, ticket) = self.queue.locate(Position(ticket));
                self.queue.wait_for(lane, ticket)
            }
            Some(Mark::Issued(issued)) => self.queue.wait_for(&issued.queue, issued.ticket),
            Some(_) => Ok(()),
        }
    }

    /// The time of the submit, the start or the end, as `moment` is 0, 1 or 2.
    pub fn time(&self, moment: usize) -> Result<u64> {
        self.check_runs()?;
        let profile = self.profile.as_ref().ok_or_else(not_profiled)?;
        let Some(index) = moment.checked_sub(1) else { return Ok(profile.submitted) };
        if let Some(node) = &self.node {
            node.wait();
        }
        let nanoseconds = match profile.moments.get(index).and_then(OnceLock::get) {
            Some(Moment::Host(nanoseconds)) => *nanoseconds,
            Some(Moment::Device(stamp)) => stamp.nanos().map_err(|e| failure!(Profiling, "{e}"))?,
            None => return Err(failure!(Profiling, "the command failed, so it has no times")),
        };
        // A GPU's clock is only nearly the host's.
        Ok(nanoseconds.max(profile.submitted))
    }
}

pub fn not_profiled() -> crate::error::Error {
    failure!(
        Invalid,
        "get_profiling_info needs an event from a queue with property::queue::enable_profiling, \
         and a graph needs property::graph::enable_profiling too"
    )
}

pub enum Moment {
    Host(u64),
    Device(Timestamp),
}

pub struct Profile {
    submitted: u64,
    /// The start and the end.
    moments: [OnceLock<Moment>; 2],
}

impl Profile {
    pub fn submitted_now() -> Arc<Self> {
        Arc::new(Self { submitted: offload_rt::now_ns(), moments: Default::default() })
    }

    /// Notes the start, and when called again, the end.
    pub fn note(&self, moment: Moment) {
        if let Err(moment) = self.moments[0].set(moment) {
            let _ = self.moments[1].set(moment);
        }
    }
}
