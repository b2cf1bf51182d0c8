//! Queues and events.

use super::{Status, status, write_result};
use crate::context::Context;
use crate::device::Device;
use crate::event::{Event, EventSource, WaitLists, not_profiled};
use crate::queue::Queue;
use crate::shared::{Borrowed, CallbackFn, Exception, Shared};
use std::ffi::c_int;
use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicU64, Ordering};

/// `olsycl_queue_info`.
#[repr(C)]
struct QueueInfo<'a> {
    device: &'static Device,
    context: Borrowed<'a, Context>,
    properties: u32,
}

/// `olsycl_event`, without its count.
#[repr(C)]
pub(super) struct BorrowedEvent<'a> {
    pub source: Option<Borrowed<'a, EventSource>>,
    pub ticket: u64,
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_queue_create(
    context: Option<Borrowed<Context>>,
    device: &'static Device,
    handler: Option<Borrowed<CallbackFn>>,
    properties: u32,
    out: &mut MaybeUninit<Shared<Queue>>,
) -> Status {
    let (context, handler) =
        (context.as_ref().map(Borrowed::retain), handler.as_ref().map(Borrowed::retain));
    write_result(out, || Queue::new(context, device, handler, properties).map(Shared::new))
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_queue_describe(queue: Borrowed<Queue>) -> QueueInfo {
    let queue = queue.get();
    QueueInfo {
        device: queue.device(),
        context: queue.context.as_borrowed(),
        properties: queue.properties,
    }
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_queue_wait(queue: Borrowed<Queue>) -> Status {
    // A forked child's static destructors must not throw.
    if offload_rt::is_forked() && queue.is_known_idle() {
        return std::ptr::null();
    }
    status(|| queue.wait())
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_queue_is_empty(
    queue: Borrowed<Queue>,
    out: &mut MaybeUninit<c_int>,
) -> Status {
    write_result(out, || queue.is_empty().map(c_int::from))
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_queue_report(queue: Borrowed<Queue>, thrown: &mut Option<Shared<Exception>>) {
    *thrown = queue.scheduler.report_errors();
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_event_new_ticket() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_event_wait(event: BorrowedEvent) -> Status {
    status(|| event.source.map_or(Ok(()), |source| source.wait(event.ticket)))
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_event_report(event: BorrowedEvent, thrown: &mut Option<Shared<Exception>>) {
    *thrown = event.source.and_then(|source| source.report_errors());
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_event_status(event: BorrowedEvent) -> c_int {
    const SUBMITTED: c_int = 0;
    const RUNNING: c_int = 1;
    const COMPLETE: c_int = 2;
    const RECORDED: c_int = -1;
    if event.source.as_ref().is_some_and(|source| source.recorded_to.is_some()) {
        return RECORDED;
    }
    let Some(source) = event.source else { return COMPLETE };
    // Asked in this order, a command that ends meanwhile is not taken for one that has yet to start.
    let has_begun = source.has_begun(event.ticket);
    match source.end(event.ticket).is_done() {
        true => COMPLETE,
        false if has_begun => RUNNING,
        false => SUBMITTED,
    }
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_event_device(event: BorrowedEvent) -> Option<&'static Device> {
    event.source.map(|source| source.scheduler.lanes.device)
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_event_time(
    event: BorrowedEvent,
    moment: c_int,
    out: &mut MaybeUninit<u64>,
) -> Status {
    write_result(out, || event.source.ok_or_else(not_profiled)?.time(moment as usize))
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_event_want_dependencies() {
    WaitLists::want();
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_event_dependencies(event: BorrowedEvent, visit: Borrowed<CallbackFn>) {
    let Some(source) = event.source else { return };
    for earlier in (Event { source: source.retain(), ticket: event.ticket }).wait_list() {
        // SAFETY: the visitor takes an event.
        unsafe { visit.call(&earlier) };
    }
}
