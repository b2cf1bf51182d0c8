//! Finds how many consecutive launches may run as a chain, and the blocks in which they do.
//!
//! The range is cut into *slices* along its outermost axis, or along its rows put end to end. Two accesses of different launches agree
//! if they share no byte, if both only read, or if they share bytes only within the same slice.

use crate::backend::{FindObject, LaunchShape};
use crate::cpu::streaming::overlap;
use device_image::cpu_abi::Grid;
use device_image::{Access, Placement};
use std::ops::Range;

/// A slice of a single row is a multiple of this, which leaves no vector short.
const ROW_GRAIN: u64 = 128;
/// A slice grows up to this thickness to hold whole groups of each launch.
const THICKEST: u64 = 8192;

/// What one access touches in each slice.
#[derive(Clone, PartialEq)]
pub(super) struct Slices {
    pub first: Range<usize>,
    pub step: i64,
}

#[derive(Clone, PartialEq)]
struct Use {
    bytes: Range<usize>,
    writes: bool,
    slices: Option<Slices>,
}

impl Use {
    /// Whether no byte that one touches in a slice is touched by the other in another.
    fn moves_with(&self, other: &Self) -> bool {
        self.slices.as_ref().zip(other.slices.as_ref()).is_some_and(|(a, b)| {
            let window = a.first.end.max(b.first.end) - a.first.start.min(b.first.start);
            a.step == b.step && window as u64 <= a.step.unsigned_abs()
        })
    }

    fn agrees_with(&self, other: &Self) -> bool {
        !(self.writes || other.writes)
            || !overlap(&self.bytes, &other.bytes)
            || self.moves_with(other)
    }

    fn step(&self) -> u64 {
        self.slices.as_ref().map_or(0, |slices| slices.step.unsigned_abs())
    }
}

/// One launch in a [`Plan`].
pub(super) struct Link {
    pub units_per_slice: u64,
    pub slices: u64,
    /// What it touches in a slice that no earlier launch does.
    pub new_data: Vec<Slices>,
    /// Whether it finds some of its data in the cache.
    pub gains: bool,
    uses: Vec<Use>,
}

impl Link {
    pub fn touches(&self, bytes: &Range<usize>) -> bool {
        self.uses.iter().any(|each| overlap(&each.bytes, bytes))
    }
}

pub(super) struct Plan {
    /// `None` puts the rows end to end.
    axis: Option<usize>,
    /// The work-items of a slice along the axis.
    thickness: u64,
    pub links: Vec<Link>,
}

impl Plan {
    /// An empty plan for launches with these grids.
    pub fn new(axis: Option<usize>, grids: impl Iterator<Item = Grid>) -> Self {
        let sizes = grids.map(|grid| grid.group_size[axis.unwrap_or(0)]);
        let thickness =
            sizes.fold(if axis.is_none() { ROW_GRAIN } else { 1 }, |thickness, size| {
                let mut multiples = (thickness..=THICKEST).step_by(thickness as usize);
                multiples.find(|each| each.is_multiple_of(size)).unwrap_or(thickness)
            });
        Self { axis, thickness, links: Vec::new() }
    }

    /// What its first `count` launches touch in a slice.
    pub fn slice_bytes(&self, count: usize) -> u64 {
        let data = self.links[..count].iter().flat_map(|link| &link.new_data);
        data.fold(0, |sum, slices| slices.step.unsigned_abs().saturating_add(sum))
    }

    /// Adds a launch, if it agrees with all those before it.
    pub fn add(
        &mut self,
        accesses: &[Access],
        LaunchShape { grid, .. }: &LaunchShape,
        args: &[u8],
        find: FindObject,
    ) -> Option<()> {
        let axis = self.axis.unwrap_or(0);
        let (size, mut slice) = (grid.group_size[axis], *grid);
        if self.axis.is_none() {
            slice.count = [grid.count.iter().product(), 1, 1];
        }
        let is_outermost = slice.count[axis + 1..].iter().all(|count| *count == 1);
        (is_outermost && self.thickness.is_multiple_of(size)).then_some(())?;
        let groups = self.thickness / size;
        let slices = std::mem::replace(&mut slice.count[axis], groups).div_ceil(groups);
        let (units_per_slice, (new_data, uses)) =
            (slice.count.iter().product(), Default::default());
        let mut link = Link { units_per_slice, slices, new_data, gains: false, uses };
        for access in accesses {
            let place = access.place(args, grid);
            let place = place.filter(|place| self.axis.is_some() || runs_on(place, grid));
            let slices = place.and_then(|place| {
                let step = place.address.per_group[axis].checked_mul(groups.try_into().ok()?)?;
                Some(Slices { first: place.bounds(&slice)?, step })
            });
            let new =
                Use { bytes: access.extent(args, grid, find)?, writes: access.writes, slices };
            let earlier = || self.links.iter().flat_map(|link| &link.uses);
            // Any other write may be a flag, by which a program tells that earlier launches are done.
            let is_own = !new.writes || new.bytes.is_empty() || new.moves_with(&new);
            (is_own && earlier().all(|old| old.agrees_with(&new))).then_some(())?;
            link.gains |= earlier().any(|old| old.moves_with(&new));
            let is_same_data = |old: &Use| old.step() > 0 && overlap(&old.bytes, &new.bytes);
            if !earlier().chain(&link.uses).any(is_same_data) {
                link.new_data.extend(new.slices.clone().filter(|slices| slices.step != 0));
            }
            link.uses.push(new);
        }
        self.links.push(link);
        Some(())
    }
}

/// Whether each row of groups continues where the one before it ends.
fn runs_on(place: &Placement, Grid { count, .. }: &Grid) -> bool {
    let steps = place.address.per_group;
    (1..3).filter(|axis| count[*axis] > 1).all(|axis| {
        let before: u64 = count[..axis].iter().product();
        i128::from(steps[axis]) == i128::from(steps[0]) * i128::from(before)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use device_image::{Span, Sum, Term};

    const ARRAY_BYTES: usize = 1 << 20;

    /// Whether it writes, then its address and the steps along x and y. A step of 1 is unknown.
    type Touch = (bool, i64, [i64; 2]);

    fn plan(axis: Option<usize>, launches: &[(&[Touch], [u64; 4])]) -> Vec<(bool, usize)> {
        let grid = |[x, y, width, height]: [u64; 4]| Grid {
            count: [x, y, 1],
            group_size: [width, height, 1],
        };
        let find: FindObject = |address| {
            let base = address / ARRAY_BYTES * ARRAY_BYTES;
            (base <= 3 * ARRAY_BYTES).then_some(base..base + ARRAY_BYTES)
        };
        let mut plan = Plan::new(axis, launches.iter().map(|launch| grid(launch.1)));
        _ = launches.iter().try_for_each(|(touches, shape)| {
            let access = |(&(writes, _, [x, y]), index): (&Touch, u32)| {
                let terms = vec![(Term::GlobalId(0), x), (Term::GlobalId(1), y)];
                let span =
                    (x != 1).then_some(Span { offset: Sum { constant: 0, terms }, bytes: 4 });
                Access { pointer: 8 * index, writes, span }
            };
            let accesses: Vec<_> = touches.iter().zip(0..).map(access).collect();
            let args: Vec<_> = touches.iter().flat_map(|touch| touch.1.to_ne_bytes()).collect();
            let shape = LaunchShape { grid: grid(*shape), is_range: false, local_bytes: 0 };
            plan.add(&accesses, &shape, &args, find)
        });
        plan.links.iter().map(|link| (link.gains, link.new_data.len())).collect()
    }

    #[test]
    fn launches_join_only_if_slices_keep_to_themselves() {
        let [a, b, c, foreign] = [1, 2, 3, 9].map(|number| number * ARRAY_BYTES as i64);
        let (range, groups, own) = ([1 << 18, 1, 1, 1], [1025, 1, 256, 1], [4, 0]);
        let first: &[Touch] = &[(false, a, own), (true, b, own)];
        let second =
            |touches, shape| plan(None, &[(first, range), (touches, shape)]).get(1).copied();
        let cases: [(&[Touch], _, _); 17] = [
            (&[(false, b, own), (true, c, own)], range, Some((true, 1))),
            // Its last group would reach the next array.
            (&[(true, a, own)], groups, Some((true, 0))),
            (&[(true, c, own)], range, Some((false, 1))),
            (&[(false, a + 4, own), (true, b, own)], range, Some((true, 0))),
            (&[(false, a, [1, 0]), (true, b, own)], range, Some((true, 0))),
            (&[(false, b + 4, own)], range, None),
            (&[(true, a + 4, own)], range, None),
            (&[(false, b, [8, 0])], range, None),
            (&[(false, b, [0, 0])], range, None),
            (&[(false, b + 4000, [-4, 0])], range, None),
            (&[(false, b, [1, 0])], range, None),
            (&[(false, foreign, [1, 0])], range, None),
            (&[(false, b, own), (true, c, [0, 0])], range, None),
            (&[(false, b, own)], [100, 1, 96, 1], Some((true, 0))),
            (&[(false, b, own)], [100, 1, 97, 1], None),
            (&[(false, b, [4, 4000])], [1000, 200, 1, 1], Some((true, 0))),
            (&[(false, b, [4, 4096])], [1000, 200, 1, 1], None),
        ];
        for (touches, shape, wanted) in cases {
            assert_eq!(second(touches, shape), wanted, "{touches:?}");
        }

        let (rows, tiles) = ([4, 2048], [30, 16, 16, 8]);
        let first: &[Touch] = &[(true, a, rows)];
        let joins = |touch, shape| plan(Some(1), &[(first, tiles), (&[touch], shape)]).len() == 2;
        assert!(joins((false, a + 4, rows), [480, 128, 1, 1]));
        assert!(!joins((false, a + 2048, rows), tiles));
        assert!(!joins((false, a, [2048, 4]), tiles));
    }
}
