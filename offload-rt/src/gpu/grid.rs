//! Divides a launch into grids and blocks of threads, and picks the entry point that runs them.

use crate::backend::LaunchShape;
use device_image::{CompiledKernel, MAX_RANGE_BLOCK, MAX_SMALL_EXTENT};
use smallvec::SmallVec;

/// How many threads of a range's block lie along x if there are other axes, whose neighbours then share a cache.
const RANGE_ROW: u32 = 64;

/// What every GPU and driver allows, less the range that may follow.
pub(crate) const MAX_ARGUMENT_BYTES: usize = 4096 - size_of::<[u64; 3]>();

/// What a GPU allows one grid.
#[derive(Clone, Copy)]
pub(crate) struct GridLimits {
    pub compute_units: u32,
    pub block: [u32; 3],
    pub blocks: [u64; 3],
    /// The threads along each axis.
    pub threads: u64,
}

/// One launch of the driver's.
pub(crate) struct Dispatch<'a, Entry> {
    pub entry: &'a Entry,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub args: &'a [u8],
}

/// A kernel's entry points, as [`CompiledKernel`] describes them.
pub(crate) struct Entries<Entry> {
    pub first: Entry,
    pub large: Option<Entry>,
    limits: GridLimits,
    /// The most threads in a block of a range.
    max_threads: u32,
    takes_range: bool,
    /// The most work-items along an axis for which `first` gets a thread each.
    max_extent: u64,
    /// The largest block of a range that `first` allows.
    max_block: [u32; 3],
    /// Whether `first` covers any range with any grid.
    strides: bool,
}

impl<Entry> Entries<Entry> {
    pub fn new(
        first: Entry,
        large: Option<Entry>,
        compiled: Option<&CompiledKernel>,
        limits: GridLimits,
        max_threads: u32,
    ) -> Self {
        let axes = compiled.and_then(|compiled| compiled.small_axes);
        let takes_range = compiled.is_some_and(|compiled| compiled.takes_range);
        let is_checked = |axis| axes.is_none_or(|axes| axis < axes as usize);
        Self {
            first,
            large,
            limits,
            max_threads,
            takes_range,
            max_extent: if axes.is_some() || takes_range {
                MAX_SMALL_EXTENT
            } else {
                limits.threads
            },
            max_block: [0, 1, 2].map(|axis| if is_checked(axis) { limits.block[axis] } else { 1 }),
            strides: takes_range && axes.is_none(),
        }
    }

    /// Whether some entry point runs a launch of this shape.
    pub fn covers(&self, shape: &LaunchShape) -> bool {
        let is_countable = shape.is_range || shape.grid.count.iter().all(|n| *n <= u32::MAX.into());
        self.strides || self.one_grid(shape).is_some() || (self.large.is_some() && is_countable)
    }

    /// Gives `issue` each launch of the driver's that it takes to run a shape which is covered.
    #[inline]
    pub fn launch<E>(
        &self,
        shape: &LaunchShape,
        args: &[u8],
        mut issue: impl FnMut(Dispatch<Entry>) -> Result<(), E>,
    ) -> Result<(), E> {
        let Some((grid, block)) = self.one_grid(shape) else {
            return self.launch_large(shape, args, &mut issue);
        };
        let mut room = Arguments::new();
        let args =
            if self.takes_range { extended(args, shape.grid.count, &mut room) } else { args };
        issue(Dispatch { entry: &self.first, grid, block, args })
    }

    /// The grid and block with which `first` gives each work-item a thread, if it can.
    #[inline]
    fn one_grid(&self, shape: &LaunchShape) -> Option<([u32; 3], [u32; 3])> {
        let (count, size) = (shape.grid.count, shape.grid.group_size);
        let (grid, block) = if shape.is_range {
            let block = self.range_block(count, self.max_block);
            ([0, 1, 2].map(|axis| count[axis].div_ceil(block[axis].into())), block)
        } else {
            (count, size.map(|n| n as u32))
        };
        let fits = |axis: usize| {
            grid[axis] <= self.limits.blocks[axis] && count[axis] * size[axis] <= self.max_extent
        };
        (0..3).all(fits).then(|| (grid.map(|n| n as u32), block))
    }

    #[cold]
    fn launch_large<E>(
        &self,
        shape: &LaunchShape,
        args: &[u8],
        issue: &mut dyn FnMut(Dispatch<Entry>) -> Result<(), E>,
    ) -> Result<(), E> {
        let (count, entry) = (shape.grid.count, self.large.as_ref().unwrap_or(&self.first));
        let block = match shape.is_range {
            true => self.range_block(count, self.limits.block),
            false => shape.grid.group_size.map(|n| n as u32),
        };
        let most = [0, 1, 2]
            .map(|axis| self.limits.blocks[axis].min(self.limits.threads / u64::from(block[axis])));
        let mut room = Arguments::new();
        if shape.is_range {
            let grid = [0, 1, 2].map(|i| count[i].div_ceil(block[i].into()).min(most[i]) as u32);
            return issue(Dispatch { entry, grid, block, args: extended(args, count, &mut room) });
        }
        let starts = |axis: usize| (0..count[axis]).step_by(most[axis] as usize);
        for z in starts(2) {
            for y in starts(1) {
                for x in starts(0) {
                    let grid = [0, 1, 2].map(|i| (count[i] - [x, y, z][i]).min(most[i]) as u32);
                    let place = [x, y, z, count[0], count[1], count[2]].map(|n| n as u32);
                    let args = extended(args, bytemuck::cast(place), &mut room);
                    issue(Dispatch { entry, grid, block, args })?;
                }
            }
        }
        Ok(())
    }

    /// Blocks are as large as still gives each compute unit one, but never less than a row.
    #[inline]
    fn range_block(&self, range: [u64; 3], extent: [u32; 3]) -> [u32; 3] {
        let share = range.iter().product::<u64>() / u64::from(self.limits.compute_units.max(1));
        let share = share.clamp(RANGE_ROW.into(), MAX_RANGE_BLOCK.into()) as u32;
        range_block(range, share.min(self.max_threads), extent)
    }
}

/// Room for most kernels' arguments.
type Arguments = SmallVec<[u8; 512]>;

/// A kernel's own arguments and then `more`, put in `room`.
#[inline]
fn extended<'a>(args: &[u8], more: [u64; 3], room: &'a mut Arguments) -> &'a [u8] {
    room.clear();
    room.extend_from_slice(args);
    room.resize(args.len().next_multiple_of(8), 0);
    room.extend_from_slice(bytemuck::bytes_of(&more));
    room
}

/// A block for a range: powers of two, and no larger along an axis than the range needs.
#[inline]
fn range_block(range: [u64; 3], most: u32, extent: [u32; 3]) -> [u32; 3] {
    let total = 1 << MAX_RANGE_BLOCK.min(most).max(1).ilog2();
    let fit = |axis: usize, room: u32| {
        (range[axis].min(room.into()) as u32).next_power_of_two().min(extent[axis])
    };
    let row = fit(0, RANGE_ROW.min(total));
    let y = fit(1, total / row);
    let z = fit(2, total / (row * y));
    [fit(0, total / (y * z)), y, z]
}

#[cfg(test)]
mod tests {
    use super::range_block;

    #[test]
    fn blocks_follow_the_range() {
        for (range, most, block) in [
            ([1, 1, 1], 1024, [1, 1, 1]),
            ([1 << 40, 1, 1], 1024, [256, 1, 1]),
            ([1000, 1, 1], 96, [64, 1, 1]),
            ([1000, 1000, 1], 1024, [64, 4, 1]),
            ([1000, 2, 1], 1024, [128, 2, 1]),
            ([3, 100_000, 1], 1024, [4, 64, 1]),
            ([1, 1, 100_000], 1024, [1, 1, 64]),
        ] {
            assert_eq!(range_block(range, most, [1024, 1024, 64]), block, "{range:?}");
        }
    }
}
