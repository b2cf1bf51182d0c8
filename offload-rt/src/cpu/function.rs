//! Runs one kernel: gives each thread its memory and its stack, and calls the code.

use super::divider::{Divider, SPREAD_NS};
use super::machine::{LOCAL_MEMORY_BYTES, MAX_ARGUMENT_BYTES};
use super::memory::HeapBlock;
use super::rival::Rival;
use super::streaming::{Output, Streams, Traffic, Trial};
use super::updates::{Deferral, Tables};
use super::{caches, chain, float_mode, stack};
use crate::backend::{Block, FindObject, Forecast, Function, LaunchShape};
use crate::comparison::Comparison;
use crate::{Error, Footprint, KernelLimits, Result, failure};
use device_image::cpu_abi::{DIVERGED, RECURSION_BYTES, STACK_OVERFLOW};
use device_image::cpu_abi::{Entry, MAX_GROUP_SIZE, MEMORY_ALIGN, ThreadMemory};
use device_image::{Access, CompiledKernel};
use std::any::Any;
use std::cell::Cell;
use std::ops::Range;
use std::ptr::null_mut;
use std::sync::Arc;
use std::time::Duration;

/// A kernel's own work-group variables have a block of their own, and use up no limit.
pub(super) const LIMITS: KernelLimits = KernelLimits {
    max_group_size: MAX_GROUP_SIZE,
    max_argument_bytes: MAX_ARGUMENT_BYTES,
    max_dynamic_local_bytes: LOCAL_MEMORY_BYTES,
};

/// Memory, and not arithmetic, limits a kernel that runs at most this many instructions for each
/// byte that it touches, or that takes at most a nanosecond for each.
const STEPS_PER_BYTE: u64 = 12;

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
    /// What a work-item touches at addresses that are known.
    item_bytes: u64,
    max_steps: Option<u32>,
    is_unordered: bool,
    /// The pointers that it can stream, and the fewest work-items for which it might.
    streams: u64,
    streamed_items: u64,
    trial: Trial,
    deferral: Option<Deferral>,
}

impl CpuFunction {
    pub fn new(entry: Entry, compiled: &CompiledKernel) -> Self {
        let accesses = compiled.accesses.as_deref().unwrap_or_default();
        let is_also_written =
            |read: &Access| accesses.contains(&Access { writes: true, ..read.clone() });
        let distinct = accesses.iter().filter(|each| each.writes || !is_also_written(each));
        let spans = distinct.filter_map(|access| access.span.as_ref());
        let item_bytes = spans.fold(0, |sum, span| span.bytes.unsigned_abs().saturating_add(sum));
        let streams = compiled.memory.streams;
        let streamed_items =
            caches::FEWEST_STREAMED_BYTES.checked_div(item_bytes).filter(|_| streams != 0);
        Self {
            entry,
            static_local_bytes: compiled.static_local_bytes,
            item_state_bytes: compiled.item_state_bytes,
            sub_group_size: compiled.sub_group_size,
            stack_bytes: compiled.stack_bytes.unwrap_or(RECURSION_BYTES),
            divider: Divider::new(compiled),
            rival: Rival::none(),
            accesses: compiled.accesses.clone(),
            item_bytes,
            max_steps: compiled.max_steps,
            is_unordered: compiled.memory.is_unordered,
            streams,
            streamed_items: streamed_items.unwrap_or(u64::MAX),
            trial: Trial::new(),
            deferral: Deferral::new(&compiled.memory),
        }
    }

    /// # Safety
    /// The kernel is sound with `args`, which are aligned to 8 bytes.
    #[inline]
    pub unsafe fn run(&self, shape: &LaunchShape, args: &[u8], find: FindObject) -> Result<()> {
        // Once for the launch. The pool's threads never leave the default modes, and the watchdog's
        // inherit them from here.
        float_mode::with_default(|| {
            if shape.items() >= self.streamed_items || self.deferral_for(shape).is_some() {
                // SAFETY: as the caller promises.
                return unsafe { self.run_with_options(shape, args, find) };
            }
            // SAFETY: as the caller promises, and each unit of the grid is run once.
            self.divider.run(shape, |begin, end| unsafe {
                self.run_part(shape, args, (begin, end), null_mut(), 0)
            })
        })
    }

    /// # Safety
    /// As for [`run`](Self::run).
    #[inline(never)]
    unsafe fn run_with_options(
        &self,
        shape: &LaunchShape,
        args: &[u8],
        find: FindObject,
    ) -> Result<()> {
        let tables = self.deferral_for(shape).and_then(|it| it.begin(shape, args, find));
        let is_large = self.streams != 0 && caches::overflow_with(self.traffic(shape));
        let traffic = is_large.then(|| self.locate(shape, args));
        let traffic = traffic.filter(|it| !it.outputs.is_empty()).unwrap_or_default();
        self.trial.run(traffic.bytes, |streams| {
            let outputs = if streams { &traffic.outputs[..] } else { &[] };
            let streams = Streams::of(outputs, shape);
            let part = |begin, end| {
                let table = tables.as_ref().map_or(null_mut(), Tables::own);
                // SAFETY: as the caller promises, and each unit of the grid is run once.
                let run = |begin, end| unsafe {
                    self.run_part(shape, args, (begin, end), table, streams.bits)
                };
                match &tables {
                    _ if begin < end => streams.run((begin, end), run),
                    // No units apply the updates that this thread has collected.
                    Some(tables) => run(begin, end).map(|()| tables.collect()),
                    None => Ok(()),
                }
            };
            self.divider.run(shape, part).and(part(0, 0))
        })
    }

    /// A launch that one thread runs gains too little from a table.
    #[inline]
    fn deferral_for(&self, shape: &LaunchShape) -> Option<&Deferral> {
        self.deferral.as_ref().filter(|_| self.divider.expected_nanos(shape.items()) >= SPREAD_NS)
    }

    /// About how many bytes a launch touches, if its pointers reach different memory.
    pub fn traffic(&self, shape: &LaunchShape) -> u64 {
        self.item_bytes.saturating_mul(shape.items())
    }

    fn locate(&self, shape: &LaunchShape, args: &[u8]) -> Traffic {
        let accesses = self.accesses.as_deref().unwrap_or_default();
        Traffic::of(accesses, self.streams, (shape, self.divider.traversal.axes), args)
    }

    /// What a launch should stream, if its data cannot stay in the caches.
    pub fn favoured_outputs(&self, shape: &LaunchShape, args: &[u8]) -> Vec<Output> {
        if self.trial.favours_streaming() { self.locate(shape, args).outputs } else { Vec::new() }
    }

    /// Its accesses, if a launch may be part of a chain and is limited by memory.
    pub fn chain_accesses(&self, shape: &LaunchShape) -> Option<&[Access]> {
        let is_short = |steps| u64::from(steps) / STEPS_PER_BYTE <= self.item_bytes;
        let is_limited = self.max_steps.is_some_and(is_short)
            || self.divider.expected_nanos(shape.items()) <= self.traffic(shape);
        // A plan numbers units with x fastest, and its blocks are too short to time a rival.
        let is_plain = self.divider.traversal.axes == [0, 1, 2] && !self.rival.is_trying();
        self.accesses.as_deref().filter(|_| self.is_unordered && is_limited && is_plain)
    }

    /// # Safety
    /// As for [`run`](Self::run), and the units are within the grid. `updates` and `streams` are
    /// as [`ThreadMemory`] says.
    #[inline]
    pub unsafe fn run_part(
        &self,
        shape: &LaunchShape,
        args: &[u8],
        (begin, end): (u64, u64),
        updates: *mut u8,
        streams: u64,
    ) -> Result<()> {
        // SAFETY: as the caller promises, and a rival takes the same launches.
        let call = |code: &Self| unsafe { code.call(shape, args, (begin, end), updates, streams) };
        if self.rival.is_trying() {
            let items = (end - begin) * shape.grid.group_size.iter().product::<u64>();
            return self.rival.share(self, items, call);
        }
        call(self)
    }

    /// # Safety
    /// As for [`run_part`](Self::run_part).
    #[inline]
    unsafe fn call(
        &self,
        shape: &LaunchShape,
        args: &[u8],
        (begin, end): (u64, u64),
        updates: *mut u8,
        streams: u64,
    ) -> Result<()> {
        let group_items: u64 = shape.grid.group_size.iter().product();
        let item_state = self.item_state_bytes.saturating_mul(group_items.next_multiple_of(64));
        let [dynamic, fixed, state] = [shape.local_bytes, self.static_local_bytes, item_state]
            .map(|bytes| (bytes.min(1 << 60) as usize).next_multiple_of(MEMORY_ALIGN));
        let status = with_scratch(dynamic + fixed + state, |base| {
            let [dynamic_local, static_local, item_state] =
                [0, dynamic, dynamic + fixed].map(|offset| (base + offset) as *mut u8);
            let memory = ThreadMemory { dynamic_local, static_local, item_state, updates, streams };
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
        let rival =
            rival.filter(|rival| rival.divider.traversal.axes == self.divider.traversal.axes);
        // They share the tables of a launch.
        let rival = rival.filter(|rival| rival.deferral == self.deferral);
        rival.map(|rival| self.rival.set(rival, comparison)).is_some()
    }

    fn forecast(&self, items: u64) -> Option<Forecast<'_>> {
        Some(Forecast {
            nanos: self.divider.expected_nanos(items),
            accesses: self.accesses.as_deref(),
        })
    }

    fn patience(&self, shape: &LaunchShape) -> Option<Duration> {
        chain::patience(self, shape)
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
