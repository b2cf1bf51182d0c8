//! Allocating, freeing and registering memory.

mod pins;
mod pool;
mod table;
mod transfer;

pub(crate) use pool::Pool;
pub(crate) use table::Listing;
pub use table::{allocation_at, freed_allocation_at};
pub(crate) use transfer::Transfer;

use crate::{Device, ErrorKind, Result, failure, reclaim};
use std::time::Duration;

/// The largest page that any supported machine has.
const MAX_ALIGN: usize = 1 << 30;
/// How long to wait for a queue that may be waiting for the caller, when going on is an option.
const SHORT_PATIENCE: Duration = Duration::from_secs(2);
/// The same, when the other choice is to fail.
const LONG_PATIENCE: Duration = Duration::from_secs(30);

/// Where memory lives, and who can reach it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum MemoryKind {
    /// On the host, within the reach of kernels.
    Host,
    /// On the device, for kernels and copies alone.
    Device,
    /// Wherever it is being used.
    Managed,
}

/// The result of one [`Device::alloc`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Allocation {
    /// The device that made it.
    pub device: &'static Device,
    /// Its kind.
    pub kind: MemoryKind,
    /// Its first address.
    pub base: usize,
    /// The size that was asked for.
    pub size: usize,
    /// What tells it from an earlier or later allocation at the same address.
    pub serial: u64,
}

impl Allocation {
    pub(crate) fn new(device: &'static Device, kind: MemoryKind, base: usize, size: usize) -> Self {
        Self { device, kind, base, size, serial: reclaim::new_serial() }
    }

    fn end(&self) -> usize {
        self.base + self.size
    }

    fn contains(&self, address: usize) -> bool {
        (self.base..self.end()).contains(&address)
    }
}

impl Device {
    /// Allocates `size` uninitialised bytes. `align` is a power of two, or 0 for the default.
    pub fn alloc(&'static self, kind: MemoryKind, size: usize, align: usize) -> Result<*mut u8> {
        self.driver()?;
        if size == 0 {
            return Err(failure!(InvalidSize, "cannot allocate 0 bytes; ask for at least 1"));
        }
        if align != 0 && !align.is_power_of_two() || align > MAX_ALIGN {
            return Err(failure!(
                InvalidValue,
                "cannot align memory to {align} bytes; give a power of two up to {MAX_ALIGN}"
            ));
        }
        let capacity = self.info().max_allocation_bytes;
        // Host and managed memory can be larger than a GPU.
        let bounded = kind == MemoryKind::Device || !self.is_gpu();
        if bounded && size as u64 > capacity || size > isize::MAX as usize - MAX_ALIGN {
            return Err(failure!(
                OutOfResources,
                "cannot allocate {size} bytes: {self} has only {capacity}"
            ));
        }

        reclaim::collect();
        // A loop that allocates, submits and frees must not run ahead of the device for ever.
        reclaim::shrink_to(capacity as usize / 16, SHORT_PATIENCE);
        let align = align.max(self.info().allocation_align as usize);
        let allocate = || pool::alloc(self, kind, size, align);
        let make_room = || reclaim::shrink_to(0, LONG_PATIENCE) | self.pool.empty();
        let block = match allocate() {
            Err(error) if error.kind() == ErrorKind::OutOfResources && make_room() => allocate(),
            block => block,
        }?;
        let base = block.address();
        table::insert(Allocation::new(self, kind, base, size), block);
        Ok(base as *mut u8)
    }
}

/// Frees what [`Device::alloc`] gave. Work that is already submitted may go on using it.
pub fn free(address: *mut u8) -> Result<()> {
    let Some((allocation, block)) = table::remove(address as usize) else {
        let reason = match (allocation_at(address), freed_allocation_at(address)) {
            (Some(Allocation { base, .. }), _) => {
                format!("it is inside the allocation at {base:#x}; free that address")
            }
            (None, Some(_)) => "it was already freed".into(),
            (None, None) => "it is not the address of an allocation".into(),
        };
        return Err(failure!(InvalidArgument, "cannot free {address:p}: {reason}"));
    };
    reclaim::retire(block, allocation.serial, allocation.size);
    Ok(())
}
