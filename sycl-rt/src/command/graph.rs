//! Command groups that become a graph's nodes, and those that replay a graph.

use super::Command;
use crate::buffer::{LockedBuffers, Requirement};
use crate::error::{Result, failure};
use crate::event::{Event, EventSource};
use crate::graph::{
    Choices, Executable, Graph, NodeType, Origin, RecordedCommand, RecordedTask, ReplayStep,
};
use crate::memory::ScratchMemory;
use crate::queue::Queue;
use crate::schedule::{Order, Scheduled, SyncPoint};
use crate::shared::Shared;
use crate::work::{Action, ConstantsBuffer, Launch};
use offload_rt::sync::lock;
use offload_rt::{DeviceKind, Recording, Rows};
use smallvec::SmallVec;
use std::mem;
use std::sync::atomic::Ordering::Acquire;
use std::sync::{Arc, Mutex};

/// What a command that becomes a node has besides.
pub(super) struct Capture {
    graph: Arc<Graph>,
    /// Whether it comes from `command_graph::add`, and not from a queue that is recording.
    is_explicit: bool,
    /// The nodes whose events it depends on.
    after: Vec<usize>,
    /// Scratch memory that it need not share, so that it can run beside other nodes.
    own_scratch: Option<ScratchMemory>,
}

impl Capture {
    #[cold]
    pub fn recorded(graph: Arc<Graph>) -> Box<Self> {
        Box::new(Self { graph, is_explicit: false, after: Vec::new(), own_scratch: None })
    }

    pub fn with_scratch(
        &mut self,
        take: impl FnOnce(&mut ScratchMemory, &offload_rt::Queue) -> Result<usize>,
    ) -> Result<usize> {
        let own = self.own_scratch.as_mut();
        self.graph.workspace.prepare(|shared, lane| take(own.unwrap_or(shared), lane))
    }
}

impl Command {
    pub fn replay(&mut self, executable: Shared<Executable>) -> Result<()> {
        executable.target.check_queue(&self.queue.context, self.device())?;
        self.set_action(Action::Nothing)?;
        self.replayed = Some(executable);
        Ok(())
    }

    /// Begins a command group of `command_graph::add`, which [`finish_node`](Self::finish_node)
    /// finishes.
    pub fn begin_node(graph: &Arc<Graph>) -> Result<Box<Self>> {
        graph.check_not_recording()?;
        let (context, device) = (&graph.target.context, graph.target.device);
        let builder = match graph.builder.get() {
            Some(builder) => builder,
            None => {
                let queue = Shared::new(Queue::new(Some(context.clone()), device, None, 0)?);
                graph.builder.get_or_init(|| Box::new(queue))
            }
        };
        let queue: &Shared<Queue> = builder.downcast_ref().expect("only this function sets it");
        // SAFETY: the graph owns the queue, and the program is inside a call on the graph until the
        // command has ended.
        let mut command = unsafe { Self::begin(queue.as_borrowed()) };
        // The CPU runs a graph's nodes one at a time.
        let own_scratch = (device.offload.info().kind == DeviceKind::Gpu).then(Default::default);
        let graph = Arc::clone(graph);
        command.recording =
            Some(Box::new(Capture { graph, is_explicit: true, after: Vec::new(), own_scratch }));
        Ok(command)
    }

    pub fn finish_node(&mut self) -> Result<Arc<Choices>> {
        self.finish_interop()?;
        self.finish_launch()?;
        self.deferred_error.take().map_or(Ok(()), Err)?;
        if self.order != Order::AsSubmitted {
            return Err(failure!(
                Invalid,
                "a barrier cannot be added to a graph, only recorded; add an empty node with \
                 property::node::depends_on_all_leaves instead"
            ));
        }
        let capture = self.recording.take().expect("`begin_node` made the command");
        self.take_choices(*capture)
    }

    /// Depends on a node of `graph`, which makes this queue record to it too.
    pub(super) fn follow_recorded(&mut self, graph: Option<Arc<Graph>>, node: usize) -> Result<()> {
        let is_explicit = self.recording.as_ref().is_some_and(|capture| capture.is_explicit);
        let is_open = |graph: &Arc<Graph>| is_explicit || graph.is_recording.load(Acquire);
        let graph = graph.filter(is_open).ok_or_else(|| {
            failure!(
                Invalid,
                "a command depends on the event of a recorded command, whose recording has ended; \
                 depend on the event of ext_oneapi_graph instead"
            )
        })?;
        let capture = match &mut self.recording {
            Some(own) if Arc::ptr_eq(&own.graph, &graph) => own,
            Some(_) => {
                return Err(failure!(
                    Invalid,
                    "a recorded command depends on one of another graph"
                ));
            }
            None if self.work.uses_scratch => {
                return Err(failure!(
                    FeatureNotSupported,
                    "a command group that joins a recording through depends_on must call it before \
                     its kernel with reductions"
                ));
            }
            none => {
                self.queue.begin_recording(&graph)?;
                none.insert(Capture::recorded(graph))
            }
        };
        capture.after.push(node);
        Ok(())
    }

    /// Adds the command to the graph that its queue is recording to. The event's ticket is the
    /// node's number.
    pub(super) fn record(&mut self, capture: Capture) -> Result<Event> {
        let graph = Arc::clone(&capture.graph);
        let choices = self.take_choices(capture)?;
        let order = if self.scheduler().is_in_order { Order::Barrier } else { self.order };
        let node = graph.add(
            choices,
            Vec::new(),
            Origin::Queue { recorder: &self.queue.recorder, order },
        )?;
        let recorded_to = Some(Arc::downgrade(&graph));
        Ok(Event {
            source: Shared::new(EventSource { recorded_to, ..EventSource::of(self.scheduler()) }),
            ticket: node as u64,
        })
    }

    fn node_type(&self) -> NodeType {
        match &self.work.action {
            _ if self.replayed.is_some() => NodeType::Subgraph,
            _ if self.order != Order::AsSubmitted => NodeType::ExtOneapiBarrier,
            Action::Launch(_) => NodeType::Kernel,
            Action::Copy { .. } => NodeType::Memcpy,
            Action::Fill(_) if self.work.bytes.len() == 1 => NodeType::Memset,
            Action::Fill(_) => NodeType::Memfill,
            Action::Prefetch { bytes: 0, .. } => NodeType::Memadvise,
            Action::Prefetch { .. } => NodeType::Prefetch,
            Action::Host(_) => NodeType::HostTask,
            Action::Native(..) => NodeType::NativeCommand,
            Action::Nothing | Action::Replay(_) => NodeType::Empty,
        }
    }

    fn take_choices(&mut self, mut capture: Capture) -> Result<Arc<Choices>> {
        if !self.after.is_empty() {
            return Err(failure!(
                Invalid,
                "a recorded command can depend only on events of its own graph; give the others \
                 to ext_oneapi_graph"
            ));
        }
        if !self.work.streams.is_empty() {
            return Err(failure!(FeatureNotSupported, "a kernel with a stream cannot be recorded"));
        }
        let scratch = self.work.uses_scratch.then(|| capture.with_scratch(ScratchMemory::counter));
        let command = self.take_command(&capture.graph, scratch.transpose()?)?;
        if let (Some(own), Some(_)) = (capture.own_scratch, command.scratch) {
            capture.graph.workspace.keep(own);
        }
        capture.after.sort_unstable();
        Ok(Choices::of(command, capture.after))
    }

    fn take_command(&mut self, graph: &Graph, scratch: Option<usize>) -> Result<RecordedCommand> {
        let (kind, inner) = (self.node_type(), self.replayed.take().map(|graph| graph.plan()));
        let mut requirements = mem::take(&mut self.requirements);
        requirements.extend(
            inner.iter().flat_map(|plan| &plan.steps).flat_map(|step| step.requirements.clone()),
        );
        requirements.iter().try_for_each(|each| graph.note_use(each))?;
        if !self.is_on_host && inner.is_none() {
            Requirement::fix_addresses(&mut requirements, self.space())?;
        }
        let buffers = LockedBuffers::new(&requirements);
        self.bind(|handle| buffers.address(handle))?;
        drop(buffers);

        if let Action::Launch(Launch { constants_at: Some(_), .. }) = self.work.action {
            let mut constants = ConstantsBuffer::default();
            graph.workspace.prepare(|_, lane| self.work.upload_constants(lane, &mut constants))?;
            graph.workspace.keep(constants);
        }
        let (launch, details) = match &self.work.action {
            Action::Launch(launch) => {
                (Some((launch.clone(), self.work.bytes.clone())), String::new())
            }
            Action::Copy { to, from } => {
                (None, format!("{} bytes from {:#x} to {:#x}", from.bytes(), from.start, to.start))
            }
            Action::Fill(to) => (None, format!("{} bytes at {:#x}", to.bytes(), to.start)),
            _ => (None, String::new()),
        };
        let task = match (mem::take(&mut self.work.action), inner) {
            (_, Some(plan)) => RecordedTask::Subgraph(Arc::clone(&plan.entries)),
            (Action::Host(task), _) => RecordedTask::Host(Some(Arc::new(Mutex::new(task)))),
            (Action::Native(task, _), _) => RecordedTask::Native(task),
            _ if self.is_on_host => RecordedTask::Host(None),
            (action, _) => RecordedTask::Device(self.recording_of(action, scratch)?),
        };
        let (workspace, kept) = (Arc::clone(&graph.workspace), mem::take(&mut self.kept));
        Ok(RecordedCommand { kind, task, requirements, workspace, kept, scratch, launch, details })
    }

    fn recording_of(&self, action: Action, counter: Option<usize>) -> Result<Recording> {
        let (mut recording, bytes) = (Recording::new(self.device().offload), &self.work.bytes);
        // A failed kernel may leave any value in the counter, and the CPU runs more kernels after a
        // failure.
        if let Some(counter) = counter
            && self.device().offload.info().kind == DeviceKind::Cpu
        {
            recording.fill(counter, &[0], size_of::<u32>(), Rows::ONE)?;
        }
        match action {
            Action::Launch(Launch { kernel, geometry, local_bytes, .. }) => {
                recording.launch(&kernel, bytes, geometry, local_bytes)
            }
            Action::Copy { to, from } => {
                to.copy_pieces(&from, |to, from, size, rows| recording.copy(to, from, size, rows))
            }
            Action::Fill(to) => {
                to.fill_pieces(|to, size, rows| recording.fill(to, bytes, size, rows))
            }
            // A prefetch is only a hint, and would cut a driver's graph in two.
            _ => Ok(()),
        }?;
        Ok(recording)
    }

    /// Schedules the steps in order, and returns what became of the last. If that is a host task,
    /// it also returns the end of the last step on the device.
    pub(super) fn schedule_replay(
        &mut self,
        executable: &Executable,
    ) -> Result<(Scheduled, Option<SyncPoint>)> {
        let plan = executable.plan();
        let (ends_on_host, mut device_end) =
            (plan.steps.last().is_some_and(ReplayStep::is_on_host), None);
        self.kept.extend_from_slice(&plan.kept);
        let workspaces = plan.workspaces.iter();
        let mut turns: SmallVec<[_; 2]> = workspaces.map(|each| lock(&each.last_replay)).collect();
        self.after.extend(turns.iter().map(|turn| SyncPoint::clone(turn)));
        let (first, rest) = plan.steps.split_first().expect("there is at least one");
        let mut schedule = |step: &ReplayStep| -> Result<Scheduled> {
            self.work.action = step.action(|task| self.native_action(task));
            self.is_on_host = step.is_on_host();
            let scheduled = self.schedule_with_buffers(&step.requirements)?;
            let end = self.scheduler().end_of(&scheduled);
            if let SyncPoint::Held(node) = &end {
                plan.workspaces.iter().for_each(|each| node.keep(Arc::clone(each) as _));
            }
            turns.iter_mut().for_each(|turn| **turn = end.clone());
            if ends_on_host && !step.is_on_host() {
                device_end = Some(end.clone());
            }
            self.after.clear();
            self.after.push(end);
            Ok(scheduled)
        };
        let last = rest.iter().try_fold(schedule(first)?, |_, step| schedule(step))?;
        Ok((last, device_end))
    }
}
