//! Queues and events that are made from a GPU driver's own, and the other way round.

use crate::context::Context;
use crate::error::{Result, failure};
use crate::event::{Event, EventSource};
use crate::queue::Queue;
use crate::schedule::{SyncPoint, wait_for_node};
use crate::shared::{Callback, Shared};
use offload_rt::NativeEvent;
use offload_rt::sync::lock;
use std::collections::VecDeque;
use std::sync::Mutex;

/// How many of the latest native events stay valid. SYCL's events share their state, so the runtime
/// cannot tell when a particular one is destroyed.
const KEPT_EVENTS: usize = 4096;

/// # Safety
/// The stream is alive for as long as the queue is.
pub unsafe fn queue_over(
    context: Shared<Context>,
    stream: usize,
    handler: Option<Callback>,
) -> Result<Queue> {
    for device in context.devices.clone() {
        // SAFETY: as the caller promises, and the queue waits for its lane when it is destroyed.
        if let Some(lane) = unsafe { offload_rt::Queue::over_native(device.offload, stream) }? {
            return Queue::over(Some(context), device, Some(lane), handler, 0);
        }
    }
    Err(failure!(
        Invalid,
        "make_queue: the stream is on none of the context's devices; a CUDA stream must belong to \
         its device's primary context"
    ))
}

/// # Safety
/// The event is alive.
pub unsafe fn event_over(context: Shared<Context>, event: usize) -> Result<Event> {
    // On a stream that others used, the wait would hold them up.
    let device = context.devices[0];
    let queue = Queue::new(Some(context), device, None, 0)?;
    // SAFETY: as the caller promises.
    let ticket = unsafe { queue.scheduler.lanes.first.wait_for_native(event) }?;
    Ok(Event {
        source: queue.events.clone(),
        ticket: crate::schedule::LaneTicket::new(0, ticket).0,
    })
}

/// A driver's event for the end of a command. A held command is waited for until it is issued.
pub fn native_event(source: &EventSource, ticket: u64) -> Result<usize> {
    static KEPT: Mutex<VecDeque<NativeEvent>> = Mutex::new(VecDeque::new());
    source.check_runs()?;
    let end = source.node.as_ref().map_or_else(|| Ok(source.end(ticket)), wait_for_node)?;
    let first = &source.scheduler.lanes.first;
    let event = match end {
        SyncPoint::Issued(end) => end.queue.native_event(end.ticket)?,
        _ => first.native_event(first.known_done())?,
    };
    let (handle, mut kept) = (event.handle, lock(&KEPT));
    kept.push_back(event);
    let _oldest = (kept.len() > KEPT_EVENTS).then(|| kept.pop_front());
    drop(kept);
    Ok(handle)
}
