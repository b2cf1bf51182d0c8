//! Host memory: allocations, and copies and fills on all threads.

use super::caches;
use super::machine::thread_count;
use super::numa::TOPOLOGY;
use super::streaming::Trial;
use super::thread_pool::{Chunks, threads_repaid};
use super::workers::spread;
use crate::backend::Block;
use crate::{MemoryKind, Result, failure};
use std::alloc::{self, Layout};

const HUGE_PAGE: usize = 2 << 20;
/// Below this, one thread has finished before the others would have started.
const PARALLEL_BYTES: usize = 512 << 10;
/// About what one thread copies in a nanosecond.
const BYTES_PER_NS: usize = 8;
/// What a fill repeats once it has written it: small enough to stay in the nearest cache.
const FILL_TILE: usize = 8 << 10;

pub(super) struct HeapBlock {
    address: usize,
    layout: Layout,
    /// Whether its pages are divided among NUMA nodes.
    is_placed: bool,
}

impl HeapBlock {
    pub fn new(size: usize, align: usize) -> Result<Self> {
        let exhausted = || failure!(OutOfResources, "cannot allocate {size} bytes of host memory");
        let layout = Layout::from_size_align(size.max(1), align).map_err(|_| exhausted())?;
        // SAFETY: the size is not zero.
        let address = unsafe { alloc::alloc(layout) } as usize;
        if address == 0 {
            return Err(exhausted());
        }
        let start = address.next_multiple_of(HUGE_PAGE);
        let length = (address + size).saturating_sub(start) / HUGE_PAGE * HUGE_PAGE;
        if length > 0 {
            // SAFETY: the pages are ours, and the advice changes no contents. It may be refused.
            unsafe { libc::madvise(start as *mut _, length, libc::MADV_HUGEPAGE) };
        }
        Ok(Self { address, layout, is_placed: false })
    }

    /// Memory whose pages are near the threads that run the same part of a launch's range.
    pub fn for_arrays(kind: MemoryKind, size: usize, align: usize) -> Result<Self> {
        let mut block = Self::new(size, align)?;
        // Only kernels, copies and fills touch device memory, so the thread that first touches a
        // page is the right one, even if the block holds several arrays.
        block.is_placed = kind != MemoryKind::Device
            && size > HUGE_PAGE
            && TOPOLOGY.place(block.address..block.address + size, HUGE_PAGE);
        Ok(block)
    }

    pub fn start(&self) -> *mut u8 {
        self.address as *mut u8
    }

    pub fn size(&self) -> usize {
        self.layout.size()
    }
}

impl Block for HeapBlock {
    fn address(&self) -> usize {
        self.address
    }
}

impl Drop for HeapBlock {
    fn drop(&mut self) {
        if self.is_placed {
            TOPOLOGY.release(self.address..self.address + self.size(), HUGE_PAGE);
        }
        // SAFETY: `new` allocated it with this layout.
        unsafe { alloc::dealloc(self.address as *mut u8, self.layout) }
    }
}

/// Copies as `memmove` does.
///
/// # Safety
/// Both ranges are valid host memory.
pub(crate) unsafe fn copy(to: usize, from: usize, size: usize) {
    static TRIAL: Trial = Trial::new();
    let part = |start: usize, end: usize, streams: bool| {
        let (to, from) = ((to + start) as *mut u8, (from + start) as *const u8);
        // SAFETY: the part lies within both ranges, which do not overlap if it streams.
        unsafe {
            if streams {
                caches::stream(to, from, end - start)
            } else {
                to.copy_from(from, end - start)
            }
        }
    };
    if to.abs_diff(from) < size {
        return part(0, size, false);
    }
    in_parts(size, 1, (&TRIAL, 2), part);
}

/// Repeats `pattern`, whose length divides `size`.
///
/// # Safety
/// The range is valid host memory.
pub(crate) unsafe fn fill(to: usize, pattern: &[u8], size: usize) {
    // The C library has ways of its own to repeat one byte.
    static TRIALS: [Trial; 2] = [const { Trial::new() }; 2];
    let uniform = pattern.iter().all(|byte| *byte == pattern[0]);
    in_parts(size, pattern.len(), (&TRIALS[usize::from(uniform)], 1), |start, end, streams| {
        let (part, length) = ((to + start) as *mut u8, end - start);
        // SAFETY: the part lies within the range, and holds a whole number of patterns.
        unsafe {
            if uniform && !streams {
                return part.write_bytes(pattern[0], length);
            }
            part.copy_from(pattern.as_ptr(), pattern.len());
            let (mut filled, mut tile) = (pattern.len(), pattern.len());
            while filled < length {
                let step = tile.min(length - filled);
                match streams && tile >= FILL_TILE {
                    true => caches::stream(part.add(filled), part, step),
                    false => part.add(filled).copy_from_nonoverlapping(part, step),
                }
                filled += step;
                if tile < FILL_TILE {
                    tile = filled;
                }
            }
        }
    });
}

/// Calls `part` for ranges that cover `0..size` and start at multiples of `unit`. It is told whether
/// to stream, which `trial` decides for work on this many `arrays` of that size.
fn in_parts(
    size: usize,
    unit: usize,
    (trial, arrays): (&Trial, u64),
    part: impl Fn(usize, usize, bool) + Sync,
) {
    if size < PARALLEL_BYTES {
        return part(0, size, false);
    }
    let threads = threads_repaid((size / BYTES_PER_NS) as u64, thread_count() as u64);
    // Few and large, so that the C library picks the stores that bypass the cache.
    let chunk = (size / (2 * threads as usize)).next_multiple_of(64).next_multiple_of(unit);
    trial.run(arrays * size as u64, |streams| {
        spread(Chunks::new(0, size as u64, chunk as u64), threads, &|start, end| {
            part(start as usize, end as usize, streams);
            if streams {
                caches::finish_streaming();
            }
        })
    });
}
