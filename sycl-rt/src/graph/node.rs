//! What a graph's node does.

use super::workspace::Workspace;
use crate::buffer::Requirement;
use crate::error::{Result, failure};
use crate::shared::Shared;
use crate::work::{HostTask, Launch, NativeTask};
use offload_rt::sync::lock;
use offload_rt::{Geometry, Recording};
use std::sync::{Arc, Mutex};

/// The values of `sycl::ext::oneapi::experimental::node_type` that the runtime gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeType {
    Empty,
    Subgraph,
    Kernel,
    Memcpy,
    Memset,
    Memfill,
    Prefetch,
    Memadvise,
    ExtOneapiBarrier,
    HostTask,
    NativeCommand,
}

/// A command that was recorded or added instead of run.
#[derive(Clone)]
pub struct RecordedCommand {
    pub kind: NodeType,
    pub task: RecordedTask,
    pub requirements: Vec<Requirement>,
    /// The workspace of the graph that first recorded the command, which may since have been added
    /// to another.
    pub workspace: Arc<Workspace>,
    /// The program's objects that must live until each replay has finished.
    pub kept: Vec<Shared<()>>,
    /// The address of the counter in its scratch memory, if it has any. Commands that share that
    /// memory must take turns.
    pub scratch: Option<usize>,
    /// A kernel and its arguments, from which `task` can be made again.
    pub launch: Option<(Launch, Vec<u8>)>,
    /// The sizes and addresses of a copy or fill, for people.
    pub details: String,
}

#[derive(Clone)]
pub enum RecordedTask {
    Device(Recording),
    /// Without a task, it only brings its buffers to the host.
    Host(Option<Arc<Mutex<HostTask>>>),
    /// It is called at each replay.
    Native(NativeTask),
    /// The commands of another graph, as they were when it was added.
    Subgraph(Arc<[Entry]>),
}

/// A command in a list that has each after those that it depends on.
#[derive(Clone)]
pub struct Entry {
    /// It is no subgraph.
    pub command: Arc<RecordedCommand>,
    /// Their positions in the list.
    pub after: Vec<usize>,
}

/// The commands that a node can stand for. Only a `dynamic_command_group` has several, and only it
/// may belong to several nodes.
pub struct Choices(Mutex<ChoicesState>);

struct ChoicesState {
    commands: Vec<Arc<RecordedCommand>>,
    /// The nodes whose events they depend on, in order.
    after: Vec<usize>,
    active: usize,
}

impl Choices {
    pub fn of(command: RecordedCommand, after: Vec<usize>) -> Arc<Self> {
        let commands = vec![Arc::new(command)];
        Arc::new(Self(Mutex::new(ChoicesState { commands, after, active: 0 })))
    }

    /// One group with the commands of all `parts`, of which the first is active.
    pub fn join(parts: &[&Self]) -> Result<Arc<Self>> {
        let commands: Vec<_> = parts.iter().map(|part| part.active()).collect();
        let kind = commands.first().map(|first| first.kind);
        if !matches!(kind, Some(NodeType::Kernel | NodeType::HostTask))
            || commands.iter().any(|command| Some(command.kind) != kind)
        {
            return Err(failure!(
                Invalid,
                "a dynamic_command_group needs one or more command groups, which are either all \
                 kernels or all host tasks"
            ));
        }
        let after = parts[0].after();
        if parts.iter().any(|part| part.after() != after) {
            return Err(failure!(
                Invalid,
                "the command groups of a dynamic_command_group must depend on the same events"
            ));
        }
        Ok(Arc::new(Self(Mutex::new(ChoicesState { commands, after, active: 0 }))))
    }

    pub fn all(&self) -> Vec<Arc<RecordedCommand>> {
        lock(&self.0).commands.clone()
    }

    pub fn after(&self) -> Vec<usize> {
        lock(&self.0).after.clone()
    }

    pub fn active(&self) -> Arc<RecordedCommand> {
        let state = lock(&self.0);
        Arc::clone(&state.commands[state.active])
    }

    pub fn active_index(&self) -> usize {
        lock(&self.0).active
    }

    pub fn activate(&self, index: usize) -> Result<()> {
        let mut state = lock(&self.0);
        let count = state.commands.len();
        if index >= count {
            return Err(failure!(Invalid, "cannot activate command group {index} of {count}"));
        }
        state.active = index;
        Ok(())
    }

    /// Gives the active kernel another range or `nd_range`.
    pub fn resize(&self, geometry: Geometry) -> Result<()> {
        let ChoicesState { commands, active, .. } = &mut *lock(&self.0);
        let mut command = RecordedCommand::clone(&commands[*active]);
        let Some((launch, bytes)) = &mut command.launch else {
            return Err(failure!(Invalid, "only a kernel's node has a range to update"));
        };
        // The headers divided its work, and sized its memory, for the range that it has.
        if command.scratch.is_some() {
            return Err(failure!(
                FeatureNotSupported,
                "the range of a kernel with reductions cannot be updated; use a \
                 dynamic_command_group, or update the whole graph"
            ));
        }
        if std::mem::discriminant(&geometry) != std::mem::discriminant(&launch.geometry) {
            return Err(failure!(
                Invalid,
                "update_range is for a kernel over a range, and update_nd_range for one over an \
                 nd_range"
            ));
        }
        launch.geometry = geometry;
        let mut recording = Recording::new(command.workspace.device.offload);
        recording.launch(&launch.kernel, bytes, geometry, launch.local_bytes)?;
        command.task = RecordedTask::Device(recording);
        commands[*active] = Arc::new(command);
        Ok(())
    }
}
