//! Command groups that are recorded to a graph, and those that replay one.

use super::Command;
use crate::buffer::{LockedBuffers, Requirement};
use crate::error::{Result, failure};
use crate::event::{Event, EventSource};
use crate::graph::{Executable, Graph, RecordedCommand, RecordedTask, ReplayStep};
use crate::memory::ScratchMemory;
use crate::schedule::{Scheduled, SyncPoint};
use crate::shared::Shared;
use crate::work::{Action, ConstantsBuffer, Launch};
use offload_rt::sync::lock;
use offload_rt::{DeviceKind, Recording, Rows};
use smallvec::SmallVec;
use std::mem;
use std::sync::atomic::Ordering::Acquire;
use std::sync::{Arc, Mutex};

impl Command {
    pub fn replay(&mut self, executable: Shared<Executable>) -> Result<()> {
        executable.target.check_queue(&self.queue.context, self.device())?;
        self.set_action(Action::Nothing)?;
        self.replayed = Some(executable);
        Ok(())
    }

    /// Depends on a command that was recorded to `graph`, which makes this queue record to it too.
    pub(super) fn follow_recorded(&mut self, graph: Option<Arc<Graph>>) -> Result<()> {
        let graph = graph.filter(|graph| graph.is_recording.load(Acquire)).ok_or_else(|| {
            failure!(
                Invalid,
                "a command depends on the event of a recorded command, whose recording has ended; \
                 depend on the event of ext_oneapi_graph instead"
            )
        })?;
        match &self.recording {
            Some(own) if Arc::ptr_eq(own, &graph) => Ok(()),
            Some(_) => Err(failure!(Invalid, "a recorded command depends on one of another graph")),
            None if self.work.uses_scratch => Err(failure!(
                FeatureNotSupported,
                "a command group that joins a recording through depends_on must call it before \
                 its kernel with reductions"
            )),
            None => self.queue.begin_recording(&graph).map(|()| self.recording = Some(graph)),
        }
    }

    pub(super) fn record(&mut self, graph: &Arc<Graph>) -> Result<Event> {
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
        match self.replayed.take() {
            Some(inner) => {
                let mut requirements = inner.steps.iter().flat_map(|step| &step.requirements);
                requirements.try_for_each(|each| graph.note_use(each))?;
                graph.add(inner.nodes.iter().cloned());
            }
            None => graph.add([Arc::new(self.take_node(graph)?)]),
        }
        let recorded_to = Some(Arc::downgrade(graph));
        Ok(Event {
            source: Shared::new(EventSource { recorded_to, ..EventSource::of(self.scheduler()) }),
            ticket: 0,
        })
    }

    fn take_node(&mut self, graph: &Graph) -> Result<RecordedCommand> {
        let mut requirements = mem::take(&mut self.requirements);
        requirements.iter().try_for_each(|each| graph.note_use(each))?;
        if !self.is_on_host {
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
        let task = match mem::take(&mut self.work.action) {
            Action::Host(task) => RecordedTask::Host(Some(Arc::new(Mutex::new(task)))),
            _ if self.is_on_host => RecordedTask::Host(None),
            action => RecordedTask::Device(self.recording_of(action, graph)?),
        };
        let (workspace, kept) = (Arc::clone(&graph.workspace), mem::take(&mut self.kept));
        Ok(RecordedCommand { task, requirements, workspace, kept })
    }

    fn recording_of(&self, action: Action, graph: &Graph) -> Result<Recording> {
        let (mut recording, bytes) = (Recording::new(self.device().offload), &self.work.bytes);
        // A failed kernel may leave any value in the counter, and the CPU runs more kernels after a
        // failure.
        if self.work.uses_scratch && self.device().offload.info().kind == DeviceKind::Cpu {
            let zero = 0u32.to_ne_bytes();
            recording.fill(
                graph.workspace.prepare(ScratchMemory::counter)?,
                &zero,
                zero.len(),
                Rows::ONE,
            )?;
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
        let (ends_on_host, mut device_end) =
            (executable.steps.last().is_some_and(ReplayStep::is_on_host), None);
        self.kept.extend_from_slice(&executable.kept);
        let workspaces = executable.workspaces.iter();
        let mut turns: SmallVec<[_; 2]> = workspaces.map(|each| lock(&each.last_replay)).collect();
        self.after.extend(turns.iter().map(|turn| SyncPoint::clone(turn)));
        let (first, rest) = executable.steps.split_first().expect("there is at least one");
        let mut schedule = |step: &ReplayStep| -> Result<Scheduled> {
            (self.work.action, self.is_on_host) = (step.action(), step.is_on_host());
            let scheduled = self.schedule_with_buffers(&step.requirements)?;
            let end = self.scheduler().end_of(&scheduled);
            if let SyncPoint::Held(node) = &end {
                executable.workspaces.iter().for_each(|each| node.keep(Arc::clone(each) as _));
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
