//! Memory that the runtime allocates for itself: buffers' copies, streams, and kernels' scratch
//! space.

use crate::error::{Result, failure};
use offload_rt::{DeviceKind, MemoryKind, traced};
use std::sync::Arc;

/// Enough for any vector type, and for a GPU's widest transaction.
pub const ALIGN: usize = 256;

/// An allocation. Work that was issued before it is dropped may go on using it.
pub struct RuntimeMemory {
    pub address: usize,
    pub bytes: usize,
}

impl RuntimeMemory {
    pub fn new(
        device: &'static offload_rt::Device,
        kind: MemoryKind,
        bytes: usize,
        align: usize,
    ) -> Result<Self> {
        let memory = Self::for_program(device, kind, bytes, align)?;
        if offload_rt::check::is_on() {
            offload_rt::check::exempt(memory.address);
        }
        Ok(memory)
    }

    /// As `new`, and the checker treats it as USM.
    pub fn for_program(
        device: &'static offload_rt::Device,
        kind: MemoryKind,
        bytes: usize,
        align: usize,
    ) -> Result<Self> {
        let address = traced::alloc(device, kind, bytes.max(1), align.max(ALIGN))? as usize;
        Ok(Self { address, bytes })
    }

    pub fn on(device: &'static offload_rt::Device, bytes: usize) -> Result<Self> {
        Self::new(device, MemoryKind::Device, bytes, ALIGN)
    }

    pub fn pointer(&self) -> *mut u8 {
        self.address as *mut u8
    }
}

impl Drop for RuntimeMemory {
    fn drop(&mut self) {
        // It fails only if the program freed the address itself.
        let _ = traced::free(self.pointer());
    }
}

/// Temporary device memory for kernels, such as a reduction's partial results. The kernels that
/// share it must run one at a time.
#[derive(Default)]
pub struct ScratchMemory {
    /// Each is at least twice the one before. Held commands may still need the earlier ones.
    blocks: Vec<RuntimeMemory>,
    counter: Option<Arc<RuntimeMemory>>,
}

impl ScratchMemory {
    /// Reserves `bytes` beyond the `used` bytes that the command already has, and returns their
    /// address.
    pub fn take(
        &mut self,
        lane: &offload_rt::Queue,
        used: &mut usize,
        bytes: usize,
    ) -> Result<usize> {
        const SMALLEST: usize = 64 << 10;
        let end = (bytes.checked_next_multiple_of(ALIGN).and_then(|bytes| used.checked_add(bytes)))
            .ok_or_else(|| failure!(MemoryAllocation, "a kernel needs {bytes} bytes of scratch"))?;
        let capacity = self.blocks.last().map(|block| block.bytes);
        if capacity.is_none_or(|capacity| capacity < end) {
            let larger = end.max(capacity.map_or(SMALLEST, |capacity| 2 * capacity));
            self.blocks.push(RuntimeMemory::on(lane.device(), larger)?);
        }
        Ok(self.blocks[self.blocks.len() - 1].address + std::mem::replace(used, end))
    }

    /// The address of a 32-bit counter. It is zero when a kernel on `lane` starts, and the kernel
    /// must leave it zero.
    pub fn counter(&mut self, lane: &offload_rt::Queue) -> Result<usize> {
        if let Some(counter) = &self.counter {
            return Ok(counter.address);
        }
        let counter = Arc::new(RuntimeMemory::on(lane.device(), size_of::<u32>())?);
        // A failed kernel may leave any value. Only the CPU runs more kernels after a failure.
        if lane.device().info().kind == DeviceKind::Cpu {
            let kept = Arc::clone(&counter);
            // SAFETY: the block is host memory, and no kernel of the lane is using it yet, or is
            // running when this is called.
            let reset = move || unsafe { kept.pointer().cast::<u32>().write(0) };
            reset();
            lane.on_failure(reset);
        } else {
            zero(lane, &counter)?;
        }
        Ok(self.counter.insert(counter).address)
    }
}

/// Zeroes the first word of `block`.
pub fn zero(lane: &offload_rt::Queue, block: &RuntimeMemory) -> Result<()> {
    // SAFETY: the fill is checked against the allocation, which outlasts it.
    unsafe { traced::fill(lane, block.pointer(), &[0; 4], 4) }?;
    Ok(())
}
