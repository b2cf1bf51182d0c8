//! A `sycl::queue`: its properties, its scheduler, and the graph that it may be recording to.

use crate::async_error::QueueErrors;
use crate::context::Context;
use crate::device::Device;
use crate::error::{Result, failure, warn};
use crate::event::{EventSource, Upstream, WaitLists};
use crate::graph::{Graph, Recorder};
use crate::property::Property;
use crate::schedule::Scheduler;
use crate::shared::{Callback, Shared};
use offload_rt::{Scope, traced};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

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
    pub wait_lists: Arc<WaitLists>,
    pub upstream: Arc<Upstream>,
    /// Whether the program has its first lane's stream, and may add to it at any time.
    is_shared: AtomicBool,
    /// Whether that stream is the program's own, which it may destroy after the queue.
    is_borrowed: bool,
}

impl Queue {
    pub fn new(
        context: Option<Shared<Context>>,
        device: &'static Device,
        handler: Option<Callback>,
        properties: u32,
    ) -> Result<Self> {
        Self::over(context, device, None, handler, properties)
    }

    /// As `new`. With a lane over the program's stream, every command goes to that, in order.
    pub fn over(
        context: Option<Shared<Context>>,
        device: &'static Device,
        borrowed: Option<Arc<offload_rt::Queue>>,
        handler: Option<Callback>,
        properties: u32,
    ) -> Result<Self> {
        check_properties(properties)?;
        let context = Context::given_or_default(context, device)?;
        let errors = QueueErrors::kept_for(handler.or_else(|| context.handler.clone()));
        let is_borrowed = borrowed.is_some();
        let is_in_order = is_borrowed || Property::InOrder.is_in(properties);
        let scheduler = Scheduler::over(device, borrowed, is_in_order, errors)?;
        Ok(Self::with_scheduler(scheduler, context, properties, is_borrowed))
    }

    /// An in-order queue whose faults never end the program. Only waits report them.
    pub fn without_handler(device: &'static Device) -> Result<Self> {
        let scheduler = Scheduler::new(device, true, QueueErrors::printed())?;
        let context = Context::default_for(device).clone();
        Ok(Self::with_scheduler(scheduler, context, Property::InOrder as u32, false))
    }

    fn with_scheduler(
        scheduler: Arc<Scheduler>,
        context: Shared<Context>,
        properties: u32,
        is_borrowed: bool,
    ) -> Self {
        let (wait_lists, upstream) = (Arc::<WaitLists>::default(), Upstream::of(&scheduler));
        let source = |scope| {
            let (wait_lists, upstream) = (Arc::downgrade(&wait_lists), Arc::downgrade(&upstream));
            Shared::new(EventSource { scope, wait_lists, upstream, ..EventSource::of(&scheduler) })
        };
        let (events, independent_events) = (source(Scope::Chain), source(Scope::Command));
        let recorder = Arc::default();
        Self {
            scheduler,
            context,
            properties,
            recorder,
            events,
            independent_events,
            wait_lists,
            upstream,
            is_shared: is_borrowed.into(),
            is_borrowed,
        }
    }

    #[inline]
    pub fn device(&self) -> &'static Device {
        self.scheduler.lanes.device
    }

    pub fn is_profiled(&self) -> bool {
        Property::EnableProfiling.is_in(self.properties)
    }

    /// Gives the program the first lane's stream.
    pub fn share_stream(&self) -> Result<usize> {
        let stream = self.scheduler.lanes.first.native_stream()?;
        self.is_shared.store(true, Relaxed);
        self.flush_shared();
        Ok(stream)
    }

    #[inline]
    pub fn is_shared(&self) -> bool {
        self.is_shared.load(Relaxed)
    }

    /// Makes later commands and waits cover what the program has added to the stream itself.
    #[inline]
    pub fn note_native_work(&self) -> Result<()> {
        if self.is_shared() {
            self.scheduler.lanes.first.note_native_work()?;
        }
        Ok(())
    }

    /// Makes what the program adds to an in-order queue's stream follow the commands so far.
    pub fn flush_shared(&self) {
        if self.is_shared() && self.scheduler.is_in_order {
            self.scheduler.lanes.first.flush();
        }
    }

    pub fn is_empty(&self) -> Result<bool> {
        self.note_native_work().map(|()| self.scheduler.is_empty())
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
        self.note_native_work()?;
        // A failure on one lane must not cut the wait for the others short.
        let waits =
            self.scheduler.lanes.iter().map(|lane| traced::wait(lane, Scope::Queue, lane.last()));
        let waited = waits.fold(Ok(()), std::result::Result::and);
        self.wait_lists.forget_finished();
        Ok(waited?)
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
        if self.is_borrowed && !offload_rt::is_forked() {
            let lane = &self.scheduler.lanes.first;
            lane.settle(lane.last());
        }
        self.wait_lists.outlive_queue(&self.scheduler);
        if let Some(thrown) = self.scheduler.report_errors() {
            warn(format_args!(
                "the async_handler threw in a queue's destructor: {}",
                thrown.what()
            ));
        }
    }
}
