//! A finalized graph, and the steps that its replays schedule.

use super::edges::Edges;
use super::modifiable::{Graph, GraphTarget};
use super::node::{Entry, NodeType, RecordedCommand, RecordedTask};
use super::workspace::Workspace;
use crate::buffer::{FixedCopies, Requirement};
use crate::device::Device;
use crate::error::{Result, failure};
use crate::property::Property;
use crate::shared::Shared;
use crate::work::{Action, HostTask, NativeTask};
use offload_rt::sync::lock;
use offload_rt::{Ends, Recording};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex};

pub struct Executable {
    pub target: GraphTarget,
    pub is_profiled: bool,
    /// Present if it is updatable.
    source: Option<Mutex<Source>>,
    plan: Mutex<Arc<Plan>>,
}

/// What a plan is made from.
#[derive(Clone)]
struct Source {
    graph_id: usize,
    commands: Vec<Arc<RecordedCommand>>,
    edges: Edges,
    /// The graph's own. It keeps the replays of plans from before and after an update in order.
    workspace: Arc<Workspace>,
}

/// The commands, in as few steps as their host tasks allow.
pub struct Plan {
    pub entries: Arc<[Entry]>,
    /// At least one. They run in order.
    pub steps: Vec<ReplayStep>,
    pub kept: Vec<Shared<()>>,
    /// In the order in which to lock them.
    pub workspaces: Vec<Arc<Workspace>>,
}

impl Executable {
    pub fn new(graph: &Graph, properties: u32) -> Result<Self> {
        let (commands, were_recorded, mut edges) = graph.snapshot();
        let order = edges.sorted(|_| false);
        if order.len() < commands.len() {
            return Err(failure!(Invalid, "the graph has a cycle, so it cannot be finalized"));
        }
        // Programs may rely on recorded commands running in order, whatever their queues.
        edges.chain(order.into_iter().filter(|&node| were_recorded[node]));
        let workspace = Arc::clone(&graph.workspace);
        let source = Source { graph_id: graph.id, commands, edges, workspace };
        let is_profiled = Property::ProfiledGraph.is_in(properties);
        let plan = Mutex::new(Plan::new(&source, is_profiled)?);
        let source = Property::UpdatableGraph.is_in(properties).then(|| Mutex::new(source));
        Ok(Self { target: graph.target.clone(), is_profiled, source, plan })
    }

    pub fn plan(&self) -> Arc<Plan> {
        Arc::clone(&lock(&self.plan))
    }

    /// Takes over the commands that `graph` has now, for these of its nodes or else for all.
    /// Replays that are already submitted keep the old ones.
    pub fn update(&self, graph: &Graph, nodes: Option<&[usize]>) -> Result<()> {
        let source = self.source.as_ref().ok_or_else(|| {
            failure!(
                Invalid,
                "a graph can be updated only if it was finalized with property::graph::updatable"
            )
        })?;
        let mut source = lock(source);
        let mut changed = source.clone();
        if let Some(nodes) = nodes {
            for &node in nodes {
                let own = changed.commands.get_mut(node).filter(|_| graph.id == source.graph_id);
                *own.ok_or_else(|| {
                    failure!(Invalid, "the node is no part of the executable graph")
                })? = graph.choices(node).active();
            }
        } else {
            if graph.target != self.target {
                return Err(failure!(
                    Invalid,
                    "a graph can be updated only from one with the same context and device"
                ));
            }
            changed.commands = graph.snapshot().0;
            let kinds = |source: &Source| Vec::from_iter(source.commands.iter().map(|it| it.kind));
            if kinds(&changed) != kinds(&source) {
                return Err(failure!(
                    Invalid,
                    "a graph can be updated only from one with the same kinds of node, in the same order"
                ));
            }
        }
        let plan = Plan::new(&changed, self.is_profiled)?;
        // What is replaced may hold the program's objects, so it is dropped outside the locks.
        let _replaced = (
            std::mem::replace(&mut *lock(&self.plan), plan),
            std::mem::replace(&mut *source, changed),
        );
        drop(source);
        Ok(())
    }
}

impl Plan {
    fn new(source: &Source, is_profiled: bool) -> Result<Arc<Self>> {
        let entries = entries_of(source);
        let runs = runs_of(&entries).chain(entries.is_empty().then_some(0..0));
        let step = |run| ReplayStep::new(&entries, run, source.workspace.device);
        let steps: Vec<_> = runs.map(step).collect::<Result<_>>()?;
        if is_profiled && steps.len() > 1 {
            return Err(failure!(
                FeatureNotSupported,
                "olsycl cannot profile a graph that has host tasks or native commands among others, \
                 or that uses a buffer both before and after a reinterpret that has to move it"
            ));
        }
        let commands = || entries.iter().map(|entry| &entry.command);
        let used = commands().map(|command| &command.workspace).chain([&source.workspace]);
        let mut workspaces: Vec<_> = used.cloned().collect();
        workspaces.sort_unstable_by_key(Arc::as_ptr);
        workspaces.dedup_by_key(|each| Arc::as_ptr(each));
        let kept = commands().flat_map(|command| &command.kept).cloned().collect();
        Ok(Arc::new(Self { entries, steps, kept, workspaces }))
    }
}

/// The commands in an order in which they can run, with those of subgraphs in their nodes' places.
fn entries_of(source: &Source) -> Arc<[Entry]> {
    let (mut commands, mut edges) = (Vec::new(), Edges::default());
    // For each node, the positions of the commands that end it.
    let mut ends = vec![Vec::new(); source.commands.len()];
    for node in source.edges.sorted(|_| false) {
        let predecessors = source.edges.predecessors[node].iter();
        let after: Vec<usize> = predecessors.flat_map(|&it| &ends[it]).copied().collect();
        let (command, first) = (&source.commands[node], commands.len());
        ends[node] = match &command.task {
            RecordedTask::Subgraph(inner) if inner.is_empty() => after,
            RecordedTask::Subgraph(inner) => {
                for entry in inner.iter() {
                    let outer = after.iter().copied().filter(|_| entry.after.is_empty());
                    edges.add_node(entry.after.iter().map(|at| first + at).chain(outer));
                    commands.push(&entry.command);
                }
                (first..commands.len()).filter(|&at| edges.successors[at].is_empty()).collect()
            }
            _ => {
                commands.push(command);
                vec![edges.add_node(after)]
            }
        };
    }

    let mut sharers = BTreeMap::<_, Vec<_>>::new();
    for (at, command) in commands.iter().enumerate() {
        command.scratch.inspect(|scratch| sharers.entry(*scratch).or_default().push(at));
    }
    sharers.into_values().for_each(|sharers| edges.chain(sharers));

    // Putting host tasks off keeps the device's commands together.
    let order = edges.sorted(|at| commands[at].kind == NodeType::HostTask);
    let mut position = vec![0; order.len()];
    order.iter().enumerate().for_each(|(new, &old)| position[old] = new);
    let entry = |old: usize| Entry {
        command: Arc::clone(commands[old]),
        after: edges.predecessors[old].iter().map(|&at| position[at]).collect(),
    };
    order.into_iter().map(entry).collect()
}

/// Splits the commands into the runs that become steps.
fn runs_of(entries: &[Entry]) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let (start, mut copies) = (end, FixedCopies::default());
        let joins = |Entry { command, .. }: &&Entry| {
            matches!(command.task, RecordedTask::Device(_)) && copies.add(&command.requirements)
        };
        end += entries.get(start..)?.iter().take_while(joins).count().max(1);
        (end <= entries.len()).then_some(start..end)
    })
}

/// One host task or native command, or a run of device commands during which no buffer has to move.
pub struct ReplayStep {
    kind: StepKind,
    pub requirements: Vec<Requirement>,
}

enum StepKind {
    Device(Arc<offload_rt::Graph>),
    Host(Option<Arc<Mutex<HostTask>>>),
    Native(NativeTask),
}

impl ReplayStep {
    fn new(entries: &[Entry], run: Range<usize>, device: &'static Device) -> Result<Self> {
        let (mut recording, mut ends) = (Recording::new(device.offload), Vec::<Ends>::new());
        let (first, entries) = (run.start, &entries[run]);
        let requirements =
            Requirement::distinct(entries.iter().flat_map(|it| &it.command.requirements));
        for Entry { command, after } in entries {
            match &command.task {
                RecordedTask::Device(commands) => {
                    let within = after.iter().filter_map(|at| at.checked_sub(first));
                    let end = recording.append(commands, within.map(|at| &ends[at]));
                    ends.push(end);
                }
                RecordedTask::Host(task) => {
                    return Ok(Self { kind: StepKind::Host(task.clone()), requirements });
                }
                RecordedTask::Native(task) => {
                    return Ok(Self { kind: StepKind::Native(Arc::clone(task)), requirements });
                }
                RecordedTask::Subgraph(_) => unreachable!("no entry is a subgraph"),
            }
        }
        Ok(Self { kind: StepKind::Device(recording.finish()?), requirements })
    }

    pub fn is_on_host(&self) -> bool {
        matches!(self.kind, StepKind::Host(_))
    }

    pub fn action(&self, of_native: impl FnOnce(NativeTask) -> Action) -> Action {
        match &self.kind {
            StepKind::Device(graph) => Action::Replay(Arc::clone(graph)),
            StepKind::Native(task) => of_native(Arc::clone(task)),
            StepKind::Host(task) => task
                .clone()
                .map_or(Action::Nothing, |task| Action::Host(Box::new(move || lock(&task)()))),
        }
    }
}
