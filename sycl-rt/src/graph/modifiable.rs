//! A graph that is being built, and the queues that record to it.

use super::edges::{BufferUsers, Edges};
use super::node::{Choices, RecordedCommand};
use super::workspace::Workspace;
use crate::buffer::Requirement;
use crate::context::Context;
use crate::device::Device;
use crate::error::{Result, failure};
use crate::property::Property;
use crate::schedule::Order;
use crate::shared::Shared;
use offload_rt::sync::lock;
use std::any::Any;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, OnceLock, Weak};

/// A modifiable graph. Its nodes are numbered in the order in which they were added.
pub struct Graph {
    pub target: GraphTarget,
    /// Later graphs have greater ones.
    pub id: usize,
    allows_buffers: bool,
    checks_cycles: bool,
    pub workspace: Arc<Workspace>,
    contents: Mutex<Contents>,
    /// The queue, of a higher layer, on which the command groups of `add` are built.
    pub builder: OnceLock<Box<dyn Any + Send + Sync>>,
    /// The recorders of the queues that are recording to this graph.
    queues: Mutex<Vec<Weak<Recorder>>>,
    /// Whether any queue is recording. Buffers read it through a weak reference, so that they do
    /// not keep the graph alive.
    pub is_recording: Arc<AtomicBool>,
}

#[derive(Default)]
struct Contents {
    nodes: Vec<Node>,
    edges: Edges,
    buffers: BufferUsers,
    queues: Vec<QueueNodes>,
}

struct Node {
    choices: Arc<Choices>,
    was_recorded: bool,
}

/// The nodes that one queue's next command may have to follow.
struct QueueNodes {
    recorder: Weak<Recorder>,
    barrier: Option<usize>,
    /// Those that no full barrier follows yet.
    others: Vec<usize>,
}

/// Where a node comes from.
#[derive(Clone, Copy)]
pub enum Origin<'a> {
    /// `command_graph::add`.
    Program,
    /// In an in-order queue, every command counts as a barrier.
    Queue { recorder: &'a Arc<Recorder>, order: Order },
}

/// `olsycl_relation`.
#[derive(Clone, Copy)]
#[repr(u32)]
#[allow(dead_code, reason = "the headers make them")]
pub enum Relation {
    All,
    Roots,
    Leaves,
    Predecessors,
    Successors,
}

/// Which graph a queue is recording to. Recording stops when that graph is destroyed.
#[derive(Default)]
pub struct Recorder {
    /// Lets a submit to a queue that is not recording skip the lock.
    is_set: AtomicBool,
    graph: Mutex<Weak<Graph>>,
}

impl Recorder {
    #[inline]
    pub fn graph(&self) -> Option<Arc<Graph>> {
        self.is_set.load(Acquire).then(|| lock(&self.graph).upgrade())?
    }

    /// Switches to `new` and returns true, unless the queue is recording to a graph other than
    /// `old`.
    fn change(&self, old: Option<&Graph>, new: Weak<Graph>) -> bool {
        let mut graph = lock(&self.graph);
        let allowed =
            graph.strong_count() == 0 || old.is_some_and(|old| std::ptr::eq(old, graph.as_ptr()));
        if allowed {
            self.is_set.store(new.strong_count() > 0, Release);
            *graph = new;
        }
        allowed
    }
}

impl Graph {
    pub fn new(
        context: Option<Shared<Context>>,
        device: &'static Device,
        properties: u32,
    ) -> Result<Arc<Self>> {
        static LATEST_ID: AtomicUsize = AtomicUsize::new(0);
        let context = Context::given_or_default(context, device)?;
        Ok(Arc::new(Self {
            target: GraphTarget { context, device },
            allows_buffers: Property::BuffersOutliveGraph.is_in(properties),
            workspace: Arc::new(Workspace::new(device)),
            checks_cycles: !Property::NoCycleCheck.is_in(properties),
            id: LATEST_ID.fetch_add(1, Relaxed) + 1,
            contents: Mutex::default(),
            builder: OnceLock::new(),
            queues: Mutex::default(),
            is_recording: Arc::default(),
        }))
    }

    pub fn begin_recording(self: &Arc<Self>, queue: &Arc<Recorder>) -> Result<()> {
        let mut queues = lock(&self.queues);
        if !queue.change(None, Arc::downgrade(self)) {
            return Err(failure!(
                Invalid,
                "the queue is already recording; call end_recording first"
            ));
        }
        queues.push(Arc::downgrade(queue));
        self.is_recording.store(true, Release);
        Ok(())
    }

    pub fn end_recording(&self, queue: &Arc<Recorder>) -> Result<()> {
        let mut queues = lock(&self.queues);
        if !queue.change(Some(self), Weak::new()) {
            return Err(failure!(Invalid, "the queue is recording to another graph"));
        }
        queues.retain(|each| each.strong_count() > 0 && each.as_ptr() != Arc::as_ptr(queue));
        self.is_recording.store(!queues.is_empty(), Release);
        Ok(())
    }

    pub fn end_all_recording(&self) {
        let mut listed = lock(&self.queues);
        let queues: Vec<_> = listed.drain(..).filter_map(|queue| queue.upgrade()).collect();
        queues.iter().for_each(|queue| _ = queue.change(Some(self), Weak::new()));
        self.is_recording.store(false, Release);
        drop(listed);
    }

    /// Fails if the program may not add nodes or edges itself now.
    pub fn check_not_recording(&self) -> Result<()> {
        if self.is_recording.load(Acquire) {
            return Err(failure!(
                Invalid,
                "nodes and edges cannot be added to a graph while a queue is recording to it"
            ));
        }
        Ok(())
    }

    /// Adds a node, and returns its number. It follows `after`, and whatever its events, its
    /// buffers and its queue make it follow.
    pub fn add(
        &self,
        choices: Arc<Choices>,
        mut after: Vec<usize>,
        origin: Origin,
    ) -> Result<usize> {
        let commands = choices.all();
        let Contents { nodes, edges, buffers, queues } = &mut *lock(&self.contents);
        let conflicts = buffers.conflicts(&commands[0].requirements);
        if commands[1..].iter().any(|other| buffers.conflicts(&other.requirements) != conflicts) {
            return Err(failure!(
                Invalid,
                "the buffers of a dynamic_command_group's command groups must make them all depend \
                 on the same nodes"
            ));
        }
        after.extend(choices.after().into_iter().chain(conflicts));
        let number = nodes.len();
        if let Origin::Queue { recorder, order } = origin {
            let position =
                queues.iter().position(|it| it.recorder.as_ptr() == Arc::as_ptr(recorder));
            let position = position.unwrap_or_else(|| {
                queues.push(QueueNodes {
                    recorder: Arc::downgrade(recorder),
                    barrier: None,
                    others: Vec::new(),
                });
                queues.len() - 1
            });
            let QueueNodes { barrier, others, .. } = &mut queues[position];
            after.extend(*barrier);
            match order {
                Order::AsSubmitted | Order::Any => others.push(number),
                Order::Barrier => *barrier = Some(number),
                Order::FullBarrier => {
                    after.append(others);
                    *barrier = Some(number);
                }
            }
        }
        commands.iter().for_each(|command| buffers.add(&command.requirements, number));
        nodes.push(Node { choices, was_recorded: matches!(origin, Origin::Queue { .. }) });
        Ok(edges.add_node(after))
    }

    pub fn add_edge(&self, from: usize, to: usize) -> Result<()> {
        self.check_not_recording()?;
        let edges = &mut lock(&self.contents).edges;
        if from == to || self.checks_cycles && edges.reaches(to, from) {
            return Err(failure!(
                Invalid,
                "an edge from node {from} to node {to} would make a cycle"
            ));
        }
        edges.add(from, to);
        Ok(())
    }

    pub fn choices(&self, node: usize) -> Arc<Choices> {
        Arc::clone(&lock(&self.contents).nodes[node].choices)
    }

    /// The numbers of some nodes. Only the last two relations look at `node`.
    pub fn select(&self, relation: Relation, node: usize) -> Vec<usize> {
        let Contents { nodes, edges, .. } = &*lock(&self.contents);
        match relation {
            Relation::All => (0..nodes.len()).collect(),
            Relation::Roots => edges.roots().collect(),
            Relation::Leaves => edges.leaves().collect(),
            Relation::Predecessors => edges.predecessors[node].clone(),
            Relation::Successors => edges.successors[node].clone(),
        }
    }

    /// Each node's active command and whether a queue recorded it, and the edges.
    pub(super) fn snapshot(&self) -> (Vec<Arc<RecordedCommand>>, Vec<bool>, Edges) {
        let Contents { nodes, edges, .. } = &*lock(&self.contents);
        let (commands, were_recorded) =
            nodes.iter().map(|node| (node.choices.active(), node.was_recorded)).unzip();
        (commands, were_recorded, edges.clone())
    }

    /// Checks that the graph may record a use of this buffer, and tells the buffer that it does.
    pub fn note_use(&self, requirement: &Requirement) -> Result<()> {
        if !self.allows_buffers {
            return Err(failure!(
                Invalid,
                "a recorded command uses a buffer, so its graph needs \
                 property::graph::assume_buffer_outlives_graph"
            ));
        }
        requirement.buffer().note_recording(&self.is_recording)
    }

    pub fn is_empty(&self) -> bool {
        lock(&self.contents).nodes.is_empty()
    }
}

/// The context and device that a graph is for.
#[derive(Clone, PartialEq)]
pub struct GraphTarget {
    pub context: Shared<Context>,
    pub device: &'static Device,
}

impl GraphTarget {
    /// Fails unless a queue with this context and device may record or replay the graph.
    pub fn check_queue(&self, context: &Shared<Context>, device: &Device) -> Result<()> {
        if device != self.device || *context != self.context {
            return Err(failure!(
                Invalid,
                "the queue has another device or context than the graph, which is for {}",
                self.device.offload
            ));
        }
        Ok(())
    }
}
