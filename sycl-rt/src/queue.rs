//! A `sycl::queue`: its properties, its scheduler, and the graph that it may be recording to.

use crate::async_error::QueueErrors;
use crate::context::Context;
use crate::device::Device;
use crate::error::{Result, failure, warn};
use crate::event::EventSource;
use crate::graph::{Graph, Recorder};
use crate::property::Property;
use crate::schedule::Scheduler;
use crate::shared::{Callback, Shared};
use offload_rt::{Scope, traced};
use std::sync::Arc;

/// What the copies of a `sycl::queue` share.
pub struct Queue {
    pub scheduler: Arc<Scheduler>,
    pub context: Shared<Context>,
    pub properties: u32,
    pub recorder: Arc<Recorder>,
    /// Shared by every event that needs no more than a ticket, so that a submit allocates nothing.
    pub events: Shared<EventSource>,
    /// The same, for commands that depend on no other. A wait reports only their own faults.
    pub independent_events: Shared<EventSource>,
}

impl Queue {
    pub fn new(
        context: Option<Shared<Context>>,
        device: &'static Device,
        handler: Option<Callback>,
        properties: u32,
    ) -> Result<Self> {
        check_properties(properties)?;
        let context = Context::given_or_default(context, device)?;
        let errors = QueueErrors::kept_for(handler.or_else(|| context.handler.clone()));
        let scheduler = Scheduler::new(device, Property::InOrder.is_in(properties), errors)?;
        let events = Shared::new(EventSource::of(&scheduler));
        let independent_events =
            Shared::new(EventSource { scope: Scope::Command, ..EventSource::of(&scheduler) });
        let recorder = Arc::default();
        Ok(Self { scheduler, context, properties, recorder, events, independent_events })
    }

    #[inline]
    pub fn device(&self) -> &'static Device {
        self.scheduler.lanes.device
    }

    pub fn is_profiled(&self) -> bool {
        Property::EnableProfiling.is_in(self.properties)
    }

    /// Sends later commands to `graph` instead of running them.
    pub fn begin_recording(&self, graph: &Arc<Graph>) -> Result<()> {
        graph.target.check_queue(&self.context, self.device())?;
        graph.begin_recording(&self.recorder)
    }

    /// Whether every command is known to be done. It takes no lock, so a forked child may ask.
    pub fn is_known_idle(&self) -> bool {
        self.scheduler.holds_nothing()
            && self.scheduler.lanes.iter().all(|lane| lane.known_done() >= lane.last())
    }

    /// Waits for every command submitted so far.
    pub fn wait(&self) -> Result<()> {
        if self.recorder.graph().is_some() {
            return Err(failure!(Invalid, "cannot wait for a queue that is recording to a graph"));
        }
        self.scheduler.wait_for_held()?;
        // A failure on one lane must not cut the wait for the others short.
        let waits =
            self.scheduler.lanes.iter().map(|lane| traced::wait(lane, Scope::Queue, lane.last()));
        Ok(waits.fold(Ok(()), std::result::Result::and)?)
    }
}

fn check_properties(properties: u32) -> Result<()> {
    use Property::*;
    let rivals: [(&[_], _); _] = [
        (&[DiscardEvents, EnableProfiling], "both discard_events and enable_profiling"),
        (&[PriorityLow, PriorityNormal, PriorityHigh], "more than one priority"),
        (&[Immediate, NoImmediate], "both immediate_command_list and no_immediate_command_list"),
    ];
    let count = |set: &[Property]| set.iter().filter(|each| each.is_in(properties)).count();
    if let Some((_, what)) = rivals.iter().find(|(set, _)| count(set) > 1) {
        return Err(failure!(Invalid, "a queue cannot have {what}"));
    }
    if BadComputeIndex.is_in(properties) {
        return Err(failure!(Invalid, "a queue's compute_index must be 0, the device's only one"));
    }
    Ok(())
}

impl Drop for Queue {
    fn drop(&mut self) {
        if let Some(thrown) = self.scheduler.report_errors() {
            warn(format_args!(
                "the async_handler threw in a queue's destructor: {}",
                thrown.what()
            ));
        }
    }
}
