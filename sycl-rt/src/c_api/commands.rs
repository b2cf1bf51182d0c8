//! Command groups.

use super::queues::BorrowedEvent;
use super::{BorrowedStr, Status, slice, status, write_result};
use crate::command::{Argument, Command};
use crate::context::Context;
use crate::device::Device;
use crate::event::Event;
use crate::kernels::{GlobalRecord, KernelId, KernelRecord, usual_group_size};
use crate::queue::Queue;
use crate::shared::{Borrowed, CallbackFn, Shared};
use crate::work::Region;
use offload_rt::Geometry;
use std::ffi::c_int;
use std::mem::MaybeUninit;

/// `olsycl_geometry`.
#[repr(C)]
pub(super) struct LaunchGeometry {
    count: [u64; 3],
    group_size: [u64; 3],
}

impl LaunchGeometry {
    #[inline]
    pub(super) fn geometry(&self) -> Geometry {
        match *self {
            Self { count, group_size: [0, 0, 0] } => Geometry::Range(count),
            Self { count, group_size } => Geometry::Groups { count, size: group_size },
        }
    }
}

/// `olsycl_constant`.
#[repr(C)]
struct BundleConstant<'a> {
    id: BorrowedStr<'a>,
    value: *const u8,
    size: usize,
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olsycl_command_begin(queue: Borrowed<Queue>) -> Box<Command> {
    // SAFETY: the headers submit or abandon the command before the queue's `submit` returns.
    unsafe { Command::begin(queue) }
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_command_submit(
    mut command: Box<Command>,
    out: &mut MaybeUninit<Event>,
) -> Status {
    write_result(out, || {
        let event = command.submit();
        command.end();
        event
    })
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_command_abandon(command: Box<Command>) {
    command.end();
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_command_device(command: &Command) -> &'static Device {
    command.device()
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_command_depend(command: &mut Command, event: BorrowedEvent) {
    if let Some(source) = event.source {
        command.depend(&source, event.ticket);
    }
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_command_keep(command: &mut Command, object: Borrowed<()>) {
    command.keep(object.retain());
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olsycl_command_set_constant(
    command: &mut Command,
    id: BorrowedStr,
    value: *const u8,
    size: usize,
) -> Status {
    // SAFETY: the value has this size.
    let value = unsafe { slice(value, size) };
    status(|| command.own_constants().map(|constants| constants.set(id.bytes(), value)))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olsycl_command_get_constant(
    command: &mut Command,
    id: BorrowedStr,
    value: *mut u8,
    size: usize,
) -> Status {
    status(|| {
        if let Some(set) = command.own_constants()?.get(id.bytes(), size)? {
            // SAFETY: both have this size.
            unsafe { value.copy_from(set.as_ptr(), size) };
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olsycl_command_use_bundle(
    command: &mut Command,
    context: Borrowed<Context>,
    ids: *const Shared<KernelId>,
    count: usize,
    constants: *const BundleConstant,
    constant_count: usize,
) -> Status {
    // SAFETY: the lists have these lengths.
    let (ids, constants) = unsafe { (slice(ids, count), slice(constants, constant_count)) };
    // SAFETY: each value has its size.
    let values =
        constants.iter().map(|each| (each.id.bytes(), unsafe { slice(each.value, each.size) }));
    status(|| command.use_bundle(&context, ids, values))
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_command_copy(command: &mut Command, to: &Region, from: &Region) -> Status {
    status(|| command.copy(*to, *from))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olsycl_command_fill(
    command: &mut Command,
    to: &Region,
    pattern: *const u8,
    size: usize,
) -> Status {
    // SAFETY: the pattern has this size.
    status(|| command.fill(*to, unsafe { slice(pattern, size) }))
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_command_prefetch(
    command: &mut Command,
    address: usize,
    bytes: usize,
) -> Status {
    status(|| command.prefetch(address, bytes))
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_command_barrier(command: &mut Command, is_full: c_int) -> Status {
    status(|| command.barrier(is_full != 0))
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_command_update_host(command: &mut Command, accessor: u64) -> Status {
    status(|| command.update_host(accessor))
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_command_host_task(
    command: &mut Command,
    task: Borrowed<CallbackFn>,
) -> Status {
    status(|| command.host_task(task.retain()))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olsycl_command_launch(
    command: &mut Command,
    kernel: &'static KernelRecord,
    object: *const u8,
    shape: &LaunchGeometry,
) -> Status {
    // SAFETY: the record is that of the object's type.
    let object = unsafe { slice(object, kernel.object_size as usize) };
    status(|| command.launch(kernel.prepared()?, object, shape.geometry()))
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_command_set_offset(command: &mut Command, x: u64, y: u64, z: u64) {
    command.offset = Some([x, y, z]);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olsycl_command_set_argument(
    command: &mut Command,
    index: c_int,
    value: *const u8,
    size: usize,
    accessor_info: c_int,
    is_read_only: c_int,
) {
    let arguments = command.arguments.get_or_insert_default();
    if size != 0 {
        // SAFETY: the value has this size.
        let bytes = unsafe { slice(value, size) }.to_vec();
        arguments.insert(index, Argument { bytes, accessor_info, is_read_only: is_read_only != 0 });
    }
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_command_launch_id(
    command: &mut Command,
    id: Borrowed<KernelId>,
    dimensions: u32,
    shape: &LaunchGeometry,
) -> Status {
    status(|| command.launch_by_id(&id, dimensions as usize, shape.geometry()))
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_command_choose_group_size(
    command: &Command,
    kernel: &'static KernelRecord,
    dimensions: u32,
    shape: &mut LaunchGeometry,
) -> Status {
    status(|| {
        let signature = kernel.prepared()?.id.signature();
        shape.group_size = usual_group_size(command.device().offload, signature, dimensions as _);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_command_group_limit(
    command: &Command,
    kernel: &'static KernelRecord,
    out: &mut MaybeUninit<u64>,
) -> Status {
    write_result(out, || {
        Ok(kernel.prepared()?.on(command.device())?.limits().max_group_size.into())
    })
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_command_reserve_local(command: &mut Command, bytes: u64, align: u64) -> u64 {
    command.local_memory.reserve(bytes, align)
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_command_scratch(
    command: &mut Command,
    bytes: usize,
    out: &mut MaybeUninit<usize>,
) -> Status {
    write_result(out, || command.scratch(bytes))
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_command_global(
    command: &Command,
    variable: &GlobalRecord,
    out: &mut MaybeUninit<usize>,
) -> Status {
    write_result(out, || command.global(variable))
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_command_counter(
    command: &mut Command,
    out: &mut MaybeUninit<usize>,
) -> Status {
    write_result(out, || command.counter())
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_command_open_stream(
    command: &mut Command,
    capacity: usize,
    out: &mut MaybeUninit<[u64; 2]>,
) -> Status {
    write_result(out, || command.open_stream(capacity))
}
