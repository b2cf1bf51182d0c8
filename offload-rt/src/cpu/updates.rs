//! Gives threads the tables in which a kernel's code collects its atomic updates, for the launches
//! in which that is safe and pays.

use super::memory::HeapBlock;
use crate::backend::{FindObject, LaunchShape};
use device_image::cpu_abi::{MEMORY_ALIGN, UpdateCounts, ZEROED_UPDATE_BYTES};
use device_image::{Access, MemoryOptions};
use std::cell::OnceCell;
use std::ptr::null_mut;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI64, AtomicU32};

/// Tables pay if they divide the number of atomic operations by this.
const LEAST_GAIN: i64 = 2;
/// After launches in which they did not, ever more go without, up to this many.
const LONGEST_PAUSE: u32 = 255;

thread_local! {
    static TABLE: OnceCell<Option<HeapBlock>> = const { OnceCell::new() };
}

/// Decides for one kernel.
pub(super) struct Deferral {
    bytes: usize,
    apart: Vec<[Access; 2]>,
    /// The length of the latest pause, and what is left of it.
    pause: AtomicU32,
    skips: AtomicU32,
}

/// The tables of one launch.
pub(super) struct Tables<'a> {
    kernel: &'a Deferral,
    /// By how many updates they have beaten [`LEAST_GAIN`].
    surplus: AtomicI64,
}

impl PartialEq for Deferral {
    fn eq(&self, other: &Self) -> bool {
        (self.bytes, &self.apart) == (other.bytes, &other.apart)
    }
}

impl Deferral {
    pub fn new(options: &MemoryOptions) -> Option<Self> {
        let bytes = usize::try_from(options.update_table_bytes).ok()?;
        let (apart, (pause, skips)) = (options.apart.clone(), Default::default());
        (bytes >= ZEROED_UPDATE_BYTES).then_some(Self { bytes, apart, pause, skips })
    }

    pub fn begin(&self, shape: &LaunchShape, args: &[u8], find: FindObject) -> Option<Tables<'_>> {
        if let Some(left) = self.skips.load(Relaxed).checked_sub(1) {
            self.skips.store(left, Relaxed);
            return None;
        }
        let are_apart = |pair: &[Access; 2]| {
            let [a, b] = pair.each_ref().map(|access| access.extent(args, &shape.grid, find));
            a.zip(b).is_some_and(|(a, b)| a.end <= b.start || b.end <= a.start)
        };
        self.apart.iter().all(are_apart).then(|| Tables { kernel: self, surplus: 0.into() })
    }
}

impl Tables<'_> {
    /// The calling thread's table, or null if it can have none.
    pub fn own(&self) -> *mut u8 {
        let bytes = self.kernel.bytes;
        let create = || {
            let block = HeapBlock::new(bytes, MEMORY_ALIGN).ok()?;
            // SAFETY: the block is new, and at least this long.
            unsafe { block.start().write_bytes(0, ZEROED_UPDATE_BYTES) };
            Some(block)
        };
        let start = |table: &OnceCell<Option<HeapBlock>>| {
            let block = table.get_or_init(create).as_ref();
            block.filter(|block| block.size() == bytes).map(HeapBlock::start)
        };
        // A static's destructor can launch kernels after the thread's own storage has gone.
        TABLE.try_with(start).ok().flatten().unwrap_or(null_mut())
    }

    /// Notes what the calling thread's table has saved, once its updates have been applied.
    pub fn collect(&self) {
        // SAFETY: a table starts with its counts, and this thread is not running code that uses it.
        if let Some(counts) = unsafe { self.own().cast::<UpdateCounts>().as_mut() } {
            let UpdateCounts { updates, atomics } = std::mem::take(counts);
            self.surplus.fetch_add(updates as i64 - LEAST_GAIN * atomics as i64, Relaxed);
        }
    }
}

impl Drop for Tables<'_> {
    fn drop(&mut self) {
        let Deferral { pause, skips, .. } = self.kernel;
        let longer = (2 * pause.load(Relaxed) + 1).min(LONGEST_PAUSE);
        let length = if *self.surplus.get_mut() < 0 { longer } else { 0 };
        pause.store(length, Relaxed);
        skips.store(length, Relaxed);
    }
}
