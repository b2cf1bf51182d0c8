//! The calls of SYCL and Rust into the core, which `OFFLOAD_TRACE` prints as the equivalent `ol*`
//! calls.
//!
//! Each function wraps the core function of the same name. Objects print as their addresses. With
//! tracing off, the cost is a load and a branch.

use crate::c_types::failure::Failure;
use crate::c_types::generated::*;
use crate::c_types::trace::{Show, TraceLine, rest_of_trace, trace_is_requested, write_trace};
use crate::{Device, Geometry, Kernel, MemoryKind, Program, Queue, Result, Rows, Scope, Ticket};
use std::ptr::{from_ref, null};
use std::sync::{Arc, LazyLock};

/// Read here too, because a SYCL program never calls `olInit`.
static ENABLED: LazyLock<bool> = LazyLock::new(trace_is_requested);

#[inline(always)]
fn traced<T>(
    name: &str,
    result: Result<T>,
    fields: impl FnOnce(&mut TraceLine, Option<&T>),
) -> Result<T> {
    if *ENABLED {
        let failure = result.as_ref().err().cloned().map(Failure::from);
        let rest = rest_of_trace(|line| fields(line, result.as_ref().ok()), failure.as_ref());
        write_trace(&format!("---> {name}{rest}"));
    }
    result
}

/// Prints a value as the C call's pointer to it would.
fn indirect<T: Show>(line: &mut TraceLine, name: &str, value: T) {
    line.field(name, from_ref(&value));
    line.pointee(value);
}

/// [`alloc`](crate::alloc), as `olMemAlloc`.
#[inline]
pub fn alloc(
    device: &'static Device,
    kind: MemoryKind,
    size: usize,
    align: usize,
) -> Result<*mut u8> {
    traced("olMemAlloc", crate::alloc(device, kind, size, align), |line, address| {
        line.field("Device", from_ref(device));
        line.field("Type", ol_alloc_type_t::from(kind));
        line.field("Size", size);
        indirect(line, "AllocationOut", address.map_or(null(), |it| it.cast_const()));
    })
}

/// [`free`](crate::free), as `olMemFree`.
#[inline]
pub fn free(address: *mut u8) -> Result<()> {
    traced("olMemFree", crate::free(address), |line, _| line.field("Address", address))
}

/// [`Program::kernel`], as `olGetSymbol`, which ties a kernel's name to the launches' address.
#[inline]
pub fn kernel(program: &Program, name: &str) -> Result<Arc<Kernel>> {
    traced("olGetSymbol", program.kernel(name), |line, kernel| {
        line.field("Program", from_ref(program));
        indirect(line, "Name", name);
        line.field("Kind", OL_SYMBOL_KIND_KERNEL);
        indirect(line, "Symbol", kernel.map_or(null(), Arc::as_ptr));
    })
}

/// [`Queue::launch`], as `olLaunchKernel`. A range shows as groups of one work-item.
///
/// # Safety
/// As for that method.
#[inline]
pub unsafe fn launch(
    queue: &Queue,
    kernel: &Arc<Kernel>,
    args: &[u8],
    geometry: Geometry,
    local_bytes: u64,
) -> Result<Ticket> {
    // SAFETY: as the caller promises.
    let launch = || unsafe { queue.launch(kernel, args, geometry, local_bytes) };
    // Passing the result through `traced` copies it, which shows in the cost of a launch.
    if !*ENABLED {
        return launch();
    }
    traced("olLaunchKernel", launch(), |line, _| {
        let (count, size) = match geometry {
            Geometry::Groups { count, size } => (count, size),
            Geometry::Range(items) => (items, [1; 3]),
        };
        let axes = |sizes: [u64; 3]| {
            let [x, y, z] = sizes.map(|size| size.try_into().unwrap_or(u32::MAX));
            ol_dimensions_t { x, y, z }
        };
        let shape = ol_kernel_launch_size_args_t {
            Dimensions: (1..3).rfind(|&i| count[i] > 1 || size[i] > 1).unwrap_or(0) + 1,
            NumGroups: axes(count),
            GroupSize: axes(size),
            DynSharedMemory: local_bytes as usize,
        };
        line.field("Queue", from_ref(queue));
        line.field("Device", from_ref(queue.device()));
        line.field("Kernel", Arc::as_ptr(kernel));
        line.field("ArgumentsData", args.as_ptr());
        line.field("ArgumentsSize", args.len());
        indirect(line, "LaunchSizeArgs", shape);
    })
}

/// [`Queue::copy_rows`], as `olMemcpy` of all the rows' bytes. Memory outside any allocation shows no device.
///
/// # Safety
/// As for that method.
#[inline]
pub unsafe fn copy_rows(
    queue: &Queue,
    to: *mut u8,
    from: *const u8,
    size: usize,
    rows: Rows,
) -> Result<Ticket> {
    // SAFETY: as the caller promises.
    traced("olMemcpy", unsafe { queue.copy_rows(to, from, size, rows) }, |line, _| {
        let owner =
            |address| crate::allocation_at(address).map_or(null(), |it| from_ref(it.device));
        line.field("Queue", from_ref(queue));
        line.field("DstPtr", to);
        line.field("DstDevice", owner(to.cast_const()));
        line.field("SrcPtr", from);
        line.field("SrcDevice", owner(from));
        line.field("Size", size * rows.count as usize);
    })
}

/// [`Queue::fill_rows`], as `olMemFill` of all the rows' bytes.
///
/// # Safety
/// As for that method.
#[inline]
pub unsafe fn fill_rows(
    queue: &Queue,
    to: *mut u8,
    pattern: &[u8],
    size: usize,
    rows: Rows,
) -> Result<Ticket> {
    // SAFETY: as the caller promises.
    traced("olMemFill", unsafe { queue.fill_rows(to, pattern, size, rows) }, |line, _| {
        line.field("Queue", from_ref(queue));
        line.field("Ptr", to);
        line.field("PatternSize", pattern.len());
        line.field("PatternPtr", pattern.as_ptr());
        line.field("FillSize", size * rows.count as usize);
    })
}

/// [`Queue::copy`], as `olMemcpy`.
///
/// # Safety
/// As for that method.
#[inline]
pub unsafe fn copy(queue: &Queue, to: *mut u8, from: *const u8, size: usize) -> Result<Ticket> {
    // SAFETY: as the caller promises.
    unsafe { copy_rows(queue, to, from, size, Rows::ONE) }
}

/// [`Queue::fill`], as `olMemFill`.
///
/// # Safety
/// As for that method.
#[inline]
pub unsafe fn fill(queue: &Queue, to: *mut u8, pattern: &[u8], size: usize) -> Result<Ticket> {
    // SAFETY: as the caller promises.
    unsafe { fill_rows(queue, to, pattern, size, Rows::ONE) }
}

/// [`Queue::wait_in`], as `olSyncQueue`.
#[inline]
pub fn wait(queue: &Queue, scope: Scope, ticket: Ticket) -> Result<()> {
    // As in `launch`.
    if !*ENABLED {
        return queue.wait_in(scope, ticket);
    }
    traced("olSyncQueue", queue.wait_in(scope, ticket), |line, _| {
        line.field("Queue", from_ref(queue))
    })
}
