//! The shape of a launch with reductions. The kernel's side, and the same rules for C++'s launches,
//! are in `include/sycl/detail/reduction_work.hpp`.

use crate::error::failure;
use crate::{IndexSpace, Result};
use offload_rt::{DeviceKind, Geometry, Kernel};

/// A launch that has at least one work-group, since that writes the result.
pub(super) struct Division {
    pub geometry: Geometry,
    pub groups: usize,
    /// For a range, its `team_bits`. For an `nd_range`, 1 if that is empty.
    pub detail: u32,
}

pub(super) fn divide(kernel: &Kernel, space: IndexSpace, asked: Geometry) -> Result<Division> {
    let (count, size, detail) = match asked {
        Geometry::Groups { count, size } if count.contains(&0) => ([1; 3], size, 1),
        Geometry::Groups { count, size } => (count, size, 0),
        Geometry::Range(items) => {
            let total =
                product(items).ok_or_else(|| failure!(IndexSpace, "the range is too large"))?;
            let info = kernel.device().info();
            let (units, is_gpu) = (u64::from(info.compute_units), info.kind == DeviceKind::Gpu);
            let size = if is_gpu { kernel.limits().max_group_size.min(256).into() } else { 32 };
            let groups = match is_gpu {
                true => total.div_ceil(size).min(8 * units).max(1),
                false => total.div_ceil(size).max(total.min(units)).min(4 * units).max(1),
            };
            let has_teams = is_gpu && space.dimensions > 1;
            let bits = if has_teams { team_bits(total, items[0], groups * size) } else { 0 };
            ([groups, 1, 1], [size, 1, 1], bits)
        }
    };
    let groups = product(count).filter(|groups| *groups <= u32::MAX.into()).ok_or_else(|| {
        failure!(IndexSpace, "reductions need fewer than 2^32 work-groups; make them larger")
    })?;
    Ok(Division { geometry: Geometry::Groups { count, size }, groups: groups as usize, detail })
}

fn product(sizes: [u64; 3]) -> Option<u64> {
    sizes.into_iter().try_fold(1, u64::checked_mul)
}

/// The logarithm of the number of work-items that share a row of `length`.
fn team_bits(total: u64, length: u64, workers: u64) -> u32 {
    let rows = total.checked_div(length).unwrap_or(0);
    let grows = |size: u64| {
        size < length && 2 * size <= workers && (size < 32 || rows < 4 * (workers / size))
    };
    (0..u64::BITS).find(|bits| !grows(1 << bits)).unwrap_or(0)
}
