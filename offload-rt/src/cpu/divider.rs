//! Decides how a launch is divided among threads, from what the kernel's earlier launches cost.

use super::machine::thread_count;
use super::thread_pool::{Chunks, threads_repaid};
use super::workers::{self, WATCHDOG};
use crate::backend::LaunchShape;
use crate::{Result, now_ns};
use device_image::CompiledKernel;
use device_image::cpu_abi::Traversal;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

/// Less work than this is done sooner by one thread than by telling the others.
pub(super) const SPREAD_NS: u64 = 4_000;
/// A launch of at most this many instructions is sure to take about that or less.
const LIGHT_STEPS: u32 = 8192;
/// A sample that takes this long overrules the estimate. A shorter one is mostly noise.
const HEAVY_SAMPLE_NS: u64 = SPREAD_NS / 2;
/// A kernel's peak cost falls by one part in this many at each launch that is spread.
const PEAK_DECAY: u64 = 8;
/// The work that a thread takes at a time, within the bounds of [`CHUNKS_PER_THREAD`].
const CHUNK_NS: u64 = 20_000;
/// The fewest and the most.
const CHUNKS_PER_THREAD: [u64; 2] = [2, 128];
/// Code for a range runs up to this many work-items along x at once, and any remainder slowly.
const VECTOR_GRAINS: [u64; 3] = [64, 32, 16];
/// With this many rows for each thread, chunks are whole rows.
const ROWS_PER_THREAD: u64 = 8;
/// How many launches go straight to the pool, once one has waited for the watchdog.
const EAGER_LAUNCHES: u32 = 1000;
/// One in this many light launches of a single unit is timed.
const TIMING_PERIOD: u32 = 16;
const PICOS_PER_NS: u64 = 1000;
const UNMEASURED: u64 = u64::MAX;

/// Divides the launches of one kernel.
pub(super) struct Divider {
    may_wait: bool,
    pub traversal: Traversal,
    /// Whether threads may collect updates, which an empty range applies.
    has_table: bool,
    /// The most work-items that are light whatever the arguments, and so need no timing.
    light_items: u64,
    /// What is left of [`EAGER_LAUNCHES`].
    eager_launches: AtomicU32,
    /// What a work-item has lately cost. It rises at once and falls by halves.
    item_picos: AtomicU64,
    /// The same, falling slowly. It chooses the number of threads, since too few for a heavy launch
    /// cost far more than too many for a light one.
    peak_picos: AtomicU64,
    /// The lesser of the latest cost and the estimate before it, which one interruption of a thread
    /// does not raise.
    steady_picos: AtomicU64,
    /// How many more light launches of a single unit go untimed.
    untimed_launches: AtomicU32,
}

impl Divider {
    pub fn new(compiled: &CompiledKernel) -> Self {
        Self {
            may_wait: compiled.may_wait.unwrap_or(true),
            traversal: compiled.traversal,
            has_table: compiled.memory.update_table_bytes > 0,
            light_items: compiled.max_steps.map_or(0, |steps| LIGHT_STEPS / steps.max(1)).into(),
            eager_launches: AtomicU32::new(0),
            item_picos: AtomicU64::new(UNMEASURED),
            peak_picos: AtomicU64::new(0),
            steady_picos: AtomicU64::new(UNMEASURED),
            untimed_launches: AtomicU32::new(0),
        }
    }

    /// About how long this many work-items would take one thread.
    #[inline]
    pub fn expected_nanos(&self, items: u64) -> u64 {
        if items <= self.light_items {
            return 0;
        }
        self.steady_picos.load(Relaxed).saturating_mul(items) / PICOS_PER_NS
    }

    /// Calls `part`, on any threads, with ranges that cover each unit of the grid once. If the kernel
    /// has a table of updates, the last range on each of the pool's threads is empty.
    #[inline]
    pub fn run(
        &self,
        shape: &LaunchShape,
        part: impl Fn(u64, u64) -> Result<()> + Sync,
    ) -> Result<()> {
        let units: u64 = shape.grid.count.iter().product();
        let group_items: u64 = shape.grid.group_size.iter().product();
        let threads = thread_count() as u64;
        if threads == 1 || units * group_items <= self.light_items {
            return part(0, units);
        }
        if units == 1 {
            let Some(left) = self.untimed_launches.load(Relaxed).checked_sub(1) else {
                return self.time_single(shape, &part);
            };
            self.untimed_launches.store(left, Relaxed);
            return part(0, 1);
        }
        if self.may_wait && units <= threads {
            return self.run_together(shape, units, &part);
        }

        let known = self.item_picos.load(Relaxed);
        let unit_picos = known.saturating_mul(group_items);
        if unit_picos.saturating_mul(units) >= SPREAD_NS * PICOS_PER_NS {
            return self.spread(shape, 0, unit_picos, &part);
        }
        // The same kernel can be heavy with other arguments, so a sample goes first.
        let start = now_ns();
        let done = sample_units(units, shape, &self.traversal, threads);
        part(0, done)?;
        let sample_ns = now_ns() - start;
        if sample_ns >= HEAVY_SAMPLE_NS {
            return self.spread(shape, done, sample_ns * PICOS_PER_NS / done, &part);
        }
        part(done, units)?;
        self.learn(known, now_ns() - start, units * group_items);
        Ok(())
    }

    #[inline(never)]
    fn time_single(
        &self,
        shape: &LaunchShape,
        part: &dyn Fn(u64, u64) -> Result<()>,
    ) -> Result<()> {
        let start = now_ns();
        let result = part(0, 1);
        let nanos = now_ns() - start;
        self.learn(self.item_picos.load(Relaxed), nanos, shape.grid.group_size.iter().product());
        if nanos < SPREAD_NS {
            self.untimed_launches.store(TIMING_PERIOD - 1, Relaxed);
        }
        result
    }

    /// Runs the units from `done` on, on as many threads as they repay.
    #[inline(never)]
    fn spread(
        &self,
        shape: &LaunchShape,
        mut done: u64,
        mut unit_picos: u64,
        part: &(dyn Fn(u64, u64) -> Result<()> + Sync),
    ) -> Result<()> {
        let units: u64 = shape.grid.count.iter().product();
        let group_items: u64 = shape.grid.group_size.iter().product();
        let (available, peak) = (thread_count() as u64, self.peak_picos.load(Relaxed));
        let repaid = |unit_picos: u64| {
            let picos = unit_picos.max(peak.saturating_mul(group_items)).saturating_mul(units);
            threads_repaid(picos / PICOS_PER_NS, available)
        };
        if done == 0 && repaid(unit_picos) < available {
            let start = now_ns();
            done = sample_units(units, shape, &self.traversal, available);
            part(0, done)?;
            let sample_ns = now_ns() - start;
            if sample_ns >= HEAVY_SAMPLE_NS {
                unit_picos = unit_picos.max(sample_ns * PICOS_PER_NS / done);
            }
        }

        let threads = repaid(unit_picos);
        let [most, least] = CHUNKS_PER_THREAD.map(|chunks| units.div_ceil(chunks * threads));
        let streaming = u64::from(self.traversal.items) / group_items;
        let size = (CHUNK_NS * PICOS_PER_NS / unit_picos.max(1)).max(streaming).clamp(least, most);
        let size = in_grains(size, shape, &self.traversal, threads);
        let chunks = Chunks { start: done, end: units, size, ends_empty: self.has_table };
        let failure = OnceLock::new();
        let nanos = workers::spread(chunks, threads, &|begin, end| {
            if (begin == end || failure.get().is_none())
                && let Err(error) = part(begin, end)
            {
                _ = failure.set(error);
            }
        });
        if done < units {
            let known = self.item_picos.load(Relaxed);
            let measured = self.learn(known, nanos, (units - done) * group_items);
            self.peak_picos.store(measured.max(peak - peak.div_ceil(PEAK_DECAY)), Relaxed);
        }
        failure.into_inner().map_or(Ok(()), Err)
    }

    /// Runs units that may wait for each other, and are few enough to have a thread each.
    #[inline(never)]
    fn run_together(
        &self,
        shape: &LaunchShape,
        units: u64,
        part: &(dyn Fn(u64, u64) -> Result<()> + Sync),
    ) -> Result<()> {
        let group_items: u64 = shape.grid.group_size.iter().product();
        let known = self.item_picos.load(Relaxed);
        let is_heavy = known.saturating_mul(group_items * units) >= SPREAD_NS * PICOS_PER_NS;
        let eager = self.eager_launches.load(Relaxed);
        let failure = OnceLock::new();
        // A failure stops no other unit, since those that have started may be waiting for it.
        let unit = |index| _ = part(index, index + 1).map_err(|error| failure.set(error));
        let was_helped = WATCHDOG.run(units, &unit, |launch, is_watched| {
            let work = || {
                let start = now_ns();
                let ran = launch.work();
                if ran > 0 {
                    self.learn(known, now_ns() - start, ran * group_items);
                }
            };
            if is_heavy || eager > 0 || !is_watched {
                workers::spread(Chunks::new(0, units, 1), units, &|_, _| work());
            } else {
                work();
            }
        });
        if was_helped || eager > 0 {
            self.eager_launches.store(if was_helped { EAGER_LAUNCHES } else { eager - 1 }, Relaxed);
        }
        failure.into_inner().map_or(Ok(()), Err)
    }

    /// Notes and returns what a work-item has cost.
    fn learn(&self, known: u64, nanos: u64, items: u64) -> u64 {
        let measured = nanos.saturating_mul(PICOS_PER_NS).div_ceil(items);
        let remembered = if known == UNMEASURED { 0 } else { known / 2 };
        self.item_picos.store(measured.max(remembered), Relaxed);
        self.steady_picos.store(measured.min(known), Relaxed);
        measured
    }
}

/// The units that are timed to check an estimate. If the launch does repay all `threads`, running
/// these alone adds at most a quarter to its time.
fn sample_units(units: u64, shape: &LaunchShape, traversal: &Traversal, threads: u64) -> u64 {
    in_grains(units.div_ceil(4 * threads), shape, traversal, threads)
}

/// Rounds a chunk's `units` to the coarsest grain that leaves work for every thread.
fn in_grains(units: u64, shape: &LaunchShape, traversal: &Traversal, threads: u64) -> u64 {
    let [x, y, z] = traversal.axes.map(|axis| shape.grid.count[usize::from(axis).min(2)]);
    let rows = u64::from(traversal.rows);
    let grain = if rows > 1 && y * z >= CHUNKS_PER_THREAD[0] * rows * threads {
        x * rows
    } else if !shape.is_range {
        1
    } else if y * z >= ROWS_PER_THREAD * threads {
        x
    } else {
        VECTOR_GRAINS.into_iter().find(|grain| x * y * z >= grain * threads).unwrap_or(1)
    };
    (units - units % grain).max(grain)
}

#[cfg(test)]
mod tests {
    use super::*;
    use device_image::cpu_abi::Grid;

    #[test]
    fn chunks_keep_vectors_and_rows_whole() {
        for (count, wanted, chunk) in [
            ([1 << 20, 1, 1], 1000, 960),
            ([256, 1, 1], 1, 64),
            ([255, 1, 1], 1, 32),
            ([64, 1, 1], 8, 16),
            ([63, 1, 1], 3, 3),
            ([100, 8, 4], 250, 200),
            ([1000, 2, 1], 250, 192),
        ] {
            let shape = LaunchShape {
                grid: Grid { count, group_size: [1; 3] },
                is_range: true,
                local_bytes: 0,
            };
            assert_eq!(in_grains(wanted, &shape, &Traversal::default(), 4), chunk, "{count:?}");
        }
    }

    #[test]
    fn chunks_follow_the_traversal() {
        let grid = Grid { count: [100, 50, 1], group_size: [1; 3] };
        let shape = LaunchShape { grid, is_range: true, local_bytes: 0 };
        let swapped = Traversal { axes: [1, 0, 2], ..Traversal::default() };
        assert_eq!(in_grains(170, &shape, &swapped, 4), 150);
        assert_eq!(in_grains(170, &shape, &Traversal { rows: 4, ..swapped }, 4), 200);
    }
}
