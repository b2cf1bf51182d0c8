//! Back-end interoperability.

use super::queues::BorrowedEvent;
use super::{Status, status, write_result};
use crate::command::{Command, Interop};
use crate::context::Context;
use crate::device::Device;
use crate::error::failure;
use crate::event::Event;
use crate::interop;
use crate::queue::Queue;
use crate::shared::{Borrowed, CallbackFn, Shared};
use std::ffi::c_int;
use std::mem::MaybeUninit;

#[unsafe(no_mangle)]
extern "C" fn olsycl_native_device(device: &Device, out: &mut MaybeUninit<usize>) -> Status {
    write_result(out, || Ok(device.offload.native_device()?))
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_native_context(device: &Device, out: &mut MaybeUninit<usize>) -> Status {
    write_result(out, || Ok(device.offload.native_context()?))
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_native_stream(queue: Borrowed<Queue>, out: &mut MaybeUninit<usize>) -> Status {
    write_result(out, || queue.share_stream())
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_native_event(event: BorrowedEvent, out: &mut MaybeUninit<usize>) -> Status {
    write_result(out, || {
        let none = || failure!(Invalid, "an event that no command gave has no native event");
        let source = event.source.ok_or_else(none)?;
        interop::native_event(&source, event.ticket)
    })
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_native_memory(
    task: &Interop,
    accessor: u64,
    out: &mut MaybeUninit<usize>,
) -> Status {
    write_result(out, || task.address_of(accessor))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olsycl_queue_from_native(
    context: Borrowed<Context>,
    stream: usize,
    handler: Option<Borrowed<CallbackFn>>,
    out: &mut MaybeUninit<Shared<Queue>>,
) -> Status {
    let handler = handler.as_ref().map(Borrowed::retain);
    write_result(out, || {
        // SAFETY: the program keeps its stream for as long as the queue.
        unsafe { interop::queue_over(context.retain(), stream, handler) }.map(Shared::new)
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olsycl_event_from_native(
    context: Borrowed<Context>,
    event: usize,
    out: &mut MaybeUninit<Event>,
) -> Status {
    // SAFETY: the program passes a live event.
    write_result(out, || unsafe { interop::event_over(context.retain(), event) })
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_command_interop_task(
    command: &mut Command,
    task: Borrowed<CallbackFn>,
    is_native: c_int,
) -> Status {
    status(|| command.interop_task(task.retain(), is_native != 0))
}
