//! Graphs.

use super::{Status, give, status};
use crate::command::Command;
use crate::context::Context;
use crate::device::Device;
use crate::graph::{Executable, Graph};
use crate::queue::Handle;
use crate::shared::{Lent, Shared};
use std::ffi::c_int;
use std::mem::MaybeUninit;
use std::sync::Arc;

#[unsafe(no_mangle)]
extern "C" fn olsycl_graph_create(
    context: Option<Lent<Context>>,
    device: &'static Device,
    properties: u32,
    out: &mut MaybeUninit<Shared<Arc<Graph>>>,
) -> Status {
    let context = context.as_ref().map(Lent::retain);
    give(out, || Graph::new(context, device, properties).map(Shared::new))
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_graph_identity(graph: Lent<Arc<Graph>>) -> *const Graph {
    Arc::as_ptr(&graph)
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_graph_is_empty(graph: Lent<Arc<Graph>>) -> c_int {
    graph.is_empty().into()
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_graph_begin(graph: Lent<Arc<Graph>>, handle: Lent<Handle>) -> Status {
    status(|| graph.begin_recording(&handle.queue))
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_graph_end(graph: Lent<Arc<Graph>>, handle: Option<Lent<Handle>>) -> Status {
    status(|| match handle {
        Some(handle) => graph.end_recording(&handle.queue),
        None => {
            graph.end_all_recording();
            Ok(())
        }
    })
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_graph_finalize(
    graph: Lent<Arc<Graph>>,
    properties: u32,
    out: &mut MaybeUninit<Shared<Executable>>,
) -> Status {
    give(out, || Executable::new(&graph, properties).map(Shared::new))
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_queue_graph(handle: Lent<Handle>, out: &mut Option<Shared<Arc<Graph>>>) {
    *out = handle.queue.recorder.graph().map(Shared::new);
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_command_replay(command: &mut Command, graph: Lent<Executable>) -> Status {
    status(|| command.replay(graph.retain()))
}
