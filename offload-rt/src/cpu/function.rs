//! Runs one kernel: gives each thread its memory and its stack, and calls the code.

use super::divider::Divider;
use super::machine::{LOCAL_MEMORY_BYTES, MAX_ARGUMENT_BYTES};
use super::memory::HeapBlock;
use super::rival::Rival;
use super::{float_mode, stack};
use crate::backend::{Block, Forecast, Function, LaunchShape};
use crate::comparison::Comparison;
use crate::{Error, Footprint, KernelLimits, Result, failure};
use device_image::cpu_abi::{DIVERGED, RECURSION_BYTES, STACK_OVERFLOW};
use device_image::cpu_abi::{Entry, MAX_GROUP_SIZE, MEMORY_ALIGN, ThreadMemory};
use device_image::{Access, CompiledKernel};
use std::any::Any;
use std::cell::Cell;
use std::ops::Range;
use std::sync::Arc;

/// A kernel's own work-group variables have a block of their own, and use up no limit.
pub(super) const LIMITS: KernelLimits = KernelLimits {
    max_group_size: MAX_GROUP_SIZE,
    max_argument_bytes: MAX_ARGUMENT_BYTES,
    max_dynamic_local_bytes: LOCAL_MEMORY_BYTES,
};

thread_local! {
    static SCRATCH: Cell<Option<HeapBlock>> = const { Cell::new(None) };
}

pub(super) struct CpuFunction {
    entry: Entry,
    static_local_bytes: u64,
    item_state_bytes: u64,
    sub_group_size: u32,
    stack_bytes: u64,
    divider: Divider,
    rival: Rival<Self>,
    accesses: Option<Vec<Access>>,
}

impl CpuFunction {
    pub fn new(entry: Entry, compiled: &CompiledKernel) -> Self {
        Self {
            entry,
            static_local_bytes: compiled.static_local_bytes,
            item_state_bytes: compiled.item_state_bytes,
            sub_group_size: compiled.sub_group_size,
            stack_bytes: compiled.stack_bytes.unwrap_or(RECURSION_BYTES),
            divider: Divider::new(compiled),
            rival: Rival::none(),
            accesses: compiled.accesses.clone(),
        }
    }

    /// # Safety
    /// The kernel is sound with `args`, which are aligned to 8 bytes.
    #[inline]
    pub unsafe fn run(&self, shape: &LaunchShape, args: &[u8]) -> Result<()> {
        // Once for the launch. The pool's threads never leave the default modes, and the watchdog's
        // inherit them from here.
        float_mode::with_default(|| {
            // SAFETY: as the caller promises, and each unit of the grid is run once.
            self.divider.run(shape, |begin, end| unsafe { self.run_part(shape, args, begin, end) })
        })
    }

    /// # Safety
    /// As for [`run`](Self::run), and the units are within the grid.
    #[inline]
    unsafe fn run_part(
        &self,
        shape: &LaunchShape,
        args: &[u8],
        begin: u64,
        end: u64,
    ) -> Result<()> {
        // SAFETY: as the caller promises, and a rival takes the same launches.
        let call = |code: &Self| unsafe { code.call(shape, args, begin, end) };
        if self.rival.is_trying() {
            let items = (end - begin) * shape.grid.group_size.iter().product::<u64>();
            return self.rival.share(self, items, call);
        }
        call(self)
    }

    /// # Safety
    /// As for [`run_part`](Self::run_part).
    #[inline]
    unsafe fn call(&self, shape: &LaunchShape, args: &[u8], begin: u64, end: u64) -> Result<()> {
        let group_items: u64 = shape.grid.group_size.iter().product();
        let item_state = self.item_state_bytes.saturating_mul(group_items.next_multiple_of(64));
        let [dynamic, fixed, state] = [shape.local_bytes, self.static_local_bytes, item_state]
            .map(|bytes| (bytes.min(1 << 60) as usize).next_multiple_of(MEMORY_ALIGN));
        let status = with_scratch(dynamic + fixed + state, |base| {
            let [dynamic_local, static_local, item_state] =
                [0, dynamic, dynamic + fixed].map(|offset| (base + offset) as *mut u8);
            let memory = ThreadMemory { dynamic_local, static_local, item_state };
            // SAFETY: the memory and the stack are as the ABI asks, and the caller vouches for the
            // rest.
            let call = || unsafe { (self.entry)(args.as_ptr(), &shape.grid, &memory, begin, end) };
            stack::with_room(self.stack_bytes, call)
        })??;
        if status == 0 { Ok(()) } else { Err(fault(status)) }
    }
}

#[cold]
pub(super) fn fault(status: u32) -> Error {
    match status {
        STACK_OVERFLOW => failure!(
            KernelFault,
            "a work-item's recursion or `alloca` took more than {} MiB of stack",
            RECURSION_BYTES >> 20
        ),
        DIVERGED => failure!(
            KernelFault,
            "work-items of one group wait for each other at different barriers or collectives; \
             all that have not returned must reach the same one"
        ),
        _ => failure!(KernelFault, "a work-item failed an assertion or trapped"),
    }
}

/// Calls `body` with the address of `bytes` that belong to this thread.
#[inline]
fn with_scratch<T>(bytes: usize, body: impl FnOnce(usize) -> T) -> Result<T> {
    if bytes == 0 {
        return Ok(body(MEMORY_ALIGN));
    }
    // A static's destructor can launch kernels after the thread's own storage has gone.
    let kept = SCRATCH.try_with(Cell::take).ok().flatten().filter(|block| block.size() >= bytes);
    let block = kept.map_or_else(|| HeapBlock::new(bytes, MEMORY_ALIGN), Ok)?;
    let result = body(block.address());
    _ = SCRATCH.try_with(|scratch| scratch.set(Some(block)));
    Ok(result)
}

impl Function for CpuFunction {
    fn limits(&self) -> KernelLimits {
        LIMITS
    }

    fn footprint(&self) -> Footprint {
        Footprint {
            static_local_bytes: self.static_local_bytes,
            private_bytes: self.item_state_bytes,
            sub_group_size: self.sub_group_size,
        }
    }

    fn params(&self) -> Option<Vec<Range<usize>>> {
        None
    }

    fn share_with(&self, rival: Arc<dyn Function>, comparison: Arc<Comparison>) -> bool {
        let rival = (rival as Arc<dyn Any + Send + Sync>).downcast::<Self>().ok();
        // Code that fell back on scalars has other sub-groups, and would round otherwise.
        let rival = rival.filter(|rival| rival.sub_group_size == self.sub_group_size);
        // The two must mean the same work-items by a chunk.
        let rival = rival.filter(|rival| rival.divider.traversal == self.divider.traversal);
        rival.map(|rival| self.rival.set(rival, comparison)).is_some()
    }

    fn forecast(&self, items: u64) -> Option<Forecast<'_>> {
        Some(Forecast {
            nanos: self.divider.expected_nanos(items),
            accesses: self.accesses.as_deref(),
        })
    }

    /// The largest group whose work-items' state stays in the nearest cache.
    fn best_group_size(&self, _: u64) -> Result<u32> {
        const NEAREST_CACHE_BYTES: u64 = 32 << 10;
        // Larger groups gain nothing, and leave fewer to share among the threads.
        const LARGEST_USEFUL: u64 = 1024;
        let fitting = NEAREST_CACHE_BYTES / self.item_state_bytes.max(1);
        Ok(1 << fitting.clamp(64, LARGEST_USEFUL).ilog2())
    }
}
