//! Graphs.

use super::commands::LaunchGeometry;
use super::queues::BorrowedEvent;
use super::{BorrowedStr, Status, slice, status, write_result};
use crate::command::Command;
use crate::context::Context;
use crate::device::Device;
use crate::error::failure;
use crate::graph::{self, Choices, Executable, Graph, Origin, Relation};
use crate::queue::Queue;
use crate::shared::{Borrowed, CallbackFn, Shared};
use std::ffi::{OsStr, c_int};
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;

#[unsafe(no_mangle)]
extern "C" fn olsycl_graph_create(
    context: Option<Borrowed<Context>>,
    device: &'static Device,
    properties: u32,
    out: &mut MaybeUninit<Shared<Arc<Graph>>>,
) -> Status {
    let context = context.as_ref().map(Borrowed::retain);
    write_result(out, || Graph::new(context, device, properties).map(Shared::new))
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_graph_identity(graph: Borrowed<Arc<Graph>>) -> *const Graph {
    Arc::as_ptr(&graph)
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_graph_is_empty(graph: Borrowed<Arc<Graph>>) -> c_int {
    graph.is_empty().into()
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_graph_begin(graph: Borrowed<Arc<Graph>>, queue: Borrowed<Queue>) -> Status {
    status(|| queue.begin_recording(&graph))
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_graph_end(
    graph: Borrowed<Arc<Graph>>,
    queue: Option<Borrowed<Queue>>,
) -> Status {
    status(|| match queue {
        Some(queue) => graph.end_recording(&queue.recorder),
        None => {
            graph.end_all_recording();
            Ok(())
        }
    })
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_graph_finalize(
    graph: Borrowed<Arc<Graph>>,
    properties: u32,
    out: &mut MaybeUninit<Shared<Executable>>,
) -> Status {
    write_result(out, || Executable::new(&graph, properties).map(Shared::new))
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_queue_graph(queue: Borrowed<Queue>, out: &mut Option<Shared<Arc<Graph>>>) {
    *out = queue.recorder.graph().map(Shared::new);
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_command_replay(command: &mut Command, graph: Borrowed<Executable>) -> Status {
    status(|| command.replay(graph.retain()))
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_graph_id(graph: Borrowed<Arc<Graph>>) -> usize {
    graph.id
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_graph_print(
    graph: Borrowed<Arc<Graph>>,
    path: BorrowedStr,
    is_verbose: c_int,
) -> Status {
    status(|| graph::print(&graph, OsStr::from_bytes(path.bytes()).as_ref(), is_verbose != 0))
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_graph_command(
    graph: Borrowed<Arc<Graph>>,
    out: &mut MaybeUninit<Box<Command>>,
) -> Status {
    write_result(out, || Command::begin_node(&graph))
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_command_to_choices(
    command: &mut Command,
    out: &mut MaybeUninit<Shared<Arc<Choices>>>,
) -> Status {
    write_result(out, || command.finish_node().map(Shared::new))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olsycl_choices_join(
    parts: *const Shared<Arc<Choices>>,
    count: usize,
    out: &mut MaybeUninit<Shared<Arc<Choices>>>,
) -> Status {
    // SAFETY: the list has this length.
    let parts = Vec::from_iter(unsafe { slice(parts, count) }.iter().map(|part| &***part));
    write_result(out, || Choices::join(&parts).map(Shared::new))
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_choices_active(choices: Borrowed<Arc<Choices>>) -> usize {
    choices.active_index()
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_choices_activate(choices: Borrowed<Arc<Choices>>, index: usize) -> Status {
    status(|| choices.activate(index))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olsycl_graph_add(
    graph: Borrowed<Arc<Graph>>,
    choices: Borrowed<Arc<Choices>>,
    after: *const usize,
    count: usize,
    node: &mut MaybeUninit<usize>,
) -> Status {
    // SAFETY: the list has this length.
    let after = unsafe { slice(after, count) }.to_vec();
    write_result(node, || {
        graph.check_not_recording()?;
        graph.add(Arc::clone(&choices), after, Origin::Program)
    })
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_graph_add_edge(graph: Borrowed<Arc<Graph>>, from: usize, to: usize) -> Status {
    status(|| graph.add_edge(from, to))
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_graph_nodes(
    graph: Borrowed<Arc<Graph>>,
    relation: Relation,
    node: usize,
    visit: Borrowed<CallbackFn>,
) {
    for found in graph.select(relation, node) {
        // SAFETY: the visitor takes a node's number.
        unsafe { visit.call(&found) };
    }
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_graph_node_type(graph: Borrowed<Arc<Graph>>, node: usize) -> c_int {
    graph.choices(node).active().kind as c_int
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_graph_resize(
    graph: Borrowed<Arc<Graph>>,
    node: usize,
    shape: &LaunchGeometry,
) -> Status {
    status(|| graph.choices(node).resize(shape.geometry()))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olsycl_graph_update(
    executable: Borrowed<Executable>,
    graph: Borrowed<Arc<Graph>>,
    nodes: *const usize,
    count: usize,
) -> Status {
    // SAFETY: the list has this length.
    let nodes = (!nodes.is_null()).then(|| unsafe { slice(nodes, count) });
    status(|| executable.update(&graph, nodes))
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_event_graph(
    event: BorrowedEvent,
    out: &mut MaybeUninit<Shared<Arc<Graph>>>,
) -> Status {
    let graph = event.source.and_then(|source| source.recorded_to.as_ref()?.upgrade());
    write_result(out, || {
        graph.map(Shared::new).ok_or_else(|| failure!(Invalid, "the event is of no graph's node"))
    })
}
