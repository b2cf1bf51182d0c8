//! Allocating, freeing and registering memory, and copies and fills that need no queue.

mod pins;

pub use pins::{register, unregister};

use crate::allocation::{self, Allocation, allocation_at, freed_allocation_at};
use crate::backend::{Block, MemoryKind, Rows};
use crate::transfer::Transfer;
use crate::{Device, ErrorKind, Result, exit, failure, queue, reclaim};
use std::time::Duration;

/// A device's pool of freed blocks holds at most 1/16 of its memory, leaving the rest to other
/// libraries.
const POOL_FRACTION: usize = 16;
/// Sizes are rounded up to one of this many steps between two powers of two.
const SIZE_STEPS: usize = 8;
/// The largest page that any supported machine has.
const MAX_ALIGN: usize = 1 << 30;
/// How long to wait for a stalled queue, which may be waiting for the caller, if the call can
/// succeed without it.
const SHORT_TIMEOUT: Duration = Duration::from_secs(2);
/// The same, if the call would otherwise fail.
const LONG_TIMEOUT: Duration = Duration::from_secs(30);

/// Allocates `size` uninitialised bytes. `align` is a power of two, or 0 for the default.
pub fn alloc(
    device: &'static Device,
    kind: MemoryKind,
    size: usize,
    align: usize,
) -> Result<*mut u8> {
    device.driver()?;
    if size == 0 {
        return Err(failure!(InvalidSize, "cannot allocate 0 bytes; ask for at least 1"));
    }
    if align != 0 && !align.is_power_of_two() || align > MAX_ALIGN {
        return Err(failure!(
            InvalidValue,
            "cannot align memory to {align} bytes; give a power of two up to {MAX_ALIGN}"
        ));
    }
    let capacity = device.info().max_allocation_bytes;
    // Host and managed memory can be larger than a GPU.
    let bounded = kind == MemoryKind::Device || !device.is_gpu();
    if bounded && size as u64 > capacity || size > isize::MAX as usize - MAX_ALIGN {
        return Err(failure!(
            OutOfResources,
            "cannot allocate {size} bytes: {device} has only {capacity}"
        ));
    }

    reclaim::collect();
    // A loop that allocates, submits and frees could run far ahead of the device. So wait if more
    // than 1/16 of its memory has been freed but is still in use.
    reclaim::shrink_to(capacity as usize / 16, SHORT_TIMEOUT);
    let align = align.max(device.info().allocation_align as usize);
    let allocate = || alloc_block(device, kind, size, align);
    let make_room = || reclaim::shrink_to(0, LONG_TIMEOUT) | device.pool.empty();
    let block = match allocate() {
        Err(error) if error.kind() == ErrorKind::OutOfResources && make_room() => allocate(),
        block => block,
    }?;
    let base = block.address();
    let serial = reclaim::new_serial();
    allocation::insert(Allocation { device, kind, base, size, serial }, block);
    Ok(base as *mut u8)
}

/// Copies `size` bytes between any two kinds of memory, and waits until that is done.
///
/// # Safety
/// A range that is not in an allocation is valid, and nothing else uses the destination or
/// writes the source meanwhile.
pub unsafe fn copy(
    device: &'static Device,
    to: *mut u8,
    from: *const u8,
    size: usize,
) -> Result<()> {
    // SAFETY: as the caller promises.
    unsafe {
        Transfer::copy(device, to as usize, from as usize, size, Rows::ONE)?
            .run(&[], queue::transfer_blocking)
    }
}

/// Fills `size` bytes with copies of `pattern`, and waits until that is done.
///
/// # Safety
/// As for the destination of a [`copy`].
pub unsafe fn fill(
    device: &'static Device,
    to: *mut u8,
    pattern: &[u8],
    size: usize,
) -> Result<()> {
    // SAFETY: as the caller promises.
    unsafe {
        Transfer::fill(device, to as usize, pattern, size, Rows::ONE)?
            .run(pattern, queue::transfer_blocking)
    }
}

/// Frees what [`alloc`] gave. Work that is already submitted may go on using it.
pub fn free(address: *mut u8) -> Result<()> {
    let Some((allocation, block)) = allocation::remove(address as usize) else {
        let reason = match (allocation_at(address), freed_allocation_at(address)) {
            (Some(Allocation { base, .. }), _) => {
                format!("it is inside the allocation at {base:#x}; free that address")
            }
            (None, Some(_)) => "it was already freed".into(),
            (None, None) => "it is not the address of an allocation".into(),
        };
        return Err(failure!(InvalidArgument, "cannot free {address:p}: {reason}"));
    };
    if crate::check::is_on() {
        kernel_check::note_free(allocation.base);
    }
    reclaim::retire(block, allocation.serial, allocation.size);
    Ok(())
}

/// A block from the pool if one fits, or else a new one from the driver.
fn alloc_block(
    device: &'static Device,
    kind: MemoryKind,
    size: usize,
    align: usize,
) -> Result<Box<dyn Block>> {
    let (driver, natural) = (device.driver()?, device.info().allocation_align as usize);
    let limit = device.info().global_memory_bytes as usize / POOL_FRACTION;
    if !device.is_gpu() || align > natural || size > limit / 2 {
        return driver.alloc(kind, size, align);
    }
    let size = size.next_multiple_of(natural.max(size.next_power_of_two() / 2 / SIZE_STEPS));
    let class = (kind, size);
    let block = match device.pool.take(class) {
        Some(block) => block,
        None => driver.alloc(kind, size, align).inspect(|_| exit::hook(device))?,
    };
    Ok(device.pool.return_on_drop(class, block, limit))
}
