//! The memory that a kernel may touch, in terms of its arguments.

use crate::cpu_abi::Grid;
use crate::version::Field;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// Loads or stores through one of a kernel's pointers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Access {
    /// Where the pointer is in the argument buffer.
    pub pointer: u32,
    /// Whether it may write.
    pub writes: bool,
    /// Without one, it may reach all of the object that the pointer points into.
    pub span: Option<Span>,
}

/// What one work-item touches.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    /// The distance from the pointer to the first byte.
    pub offset: Sum,
    /// The length.
    pub bytes: i64,
}

/// An integer of the kernel's, which may differ from this by wrapping around at its own width.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sum {
    /// What the terms are added to.
    pub constant: i64,
    /// Each with its factor.
    pub terms: Vec<(Term, i64)>,
}

/// A number that an address depends on. Indices and sizes come with their axis.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "indices and sizes have their usual names")]
pub enum Term {
    GlobalId(u8),
    LocalId(u8),
    GroupId(u8),
    GlobalSize(u8),
    LocalSize(u8),
    GroupCount(u8),
    /// The work-item's linear index in its group.
    LocalIndex,
    /// A signed integer in the argument buffer.
    Argument(Field),
    /// It is known only if one factor is the same for all work-items.
    Product(Sum, Sum),
    /// The low `bits` of a sum as a number, shifted right. It is known only if that loses nothing,
    /// or if the sum is the same for all work-items.
    Bits {
        of: Sum,
        bits: u8,
        is_signed: bool,
        shift: u8,
    },
}

/// What the runtime may do to speed up the memory accesses of a kernel's CPU code.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct MemoryOptions {
    /// Whether it has no atomics or fences that another work-group or the host could observe.
    pub is_unordered: bool,
    /// The bits of [`ThreadMemory::streams`](crate::cpu_abi::ThreadMemory::streams) that it heeds.
    pub streams: u64,
    /// The size of its [`ThreadMemory::updates`](crate::cpu_abi::ThreadMemory::updates), or 0.
    pub update_table_bytes: u64,
    /// A launch may have such a table only if the two of each pair share no byte.
    pub apart: Vec<[Access; 2]>,
}

impl MemoryOptions {
    /// Whether it allows nothing.
    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

/// A linear function of a work-item's position in one launch. Each array has x first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Linear {
    /// Its value for the first work-item.
    pub first: i64,
    /// The step from a work-item to the next in its group.
    pub per_item: [i64; 3],
    /// The step from a group to the next. In a range kernel, each work-item is a group.
    pub per_group: [i64; 3],
}

impl Linear {
    fn constant(first: i64) -> Self {
        Self { first, ..Self::default() }
    }

    fn as_constant(&self) -> Option<i64> {
        (*self == Self::constant(self.first)).then_some(self.first)
    }

    fn zip(self, other: Self, with: impl Fn(i64, i64) -> Option<i64>) -> Option<Self> {
        let each = |a: [i64; 3], b: [i64; 3]| {
            Some([with(a[0], b[0])?, with(a[1], b[1])?, with(a[2], b[2])?])
        };
        Some(Self {
            first: with(self.first, other.first)?,
            per_item: each(self.per_item, other.per_item)?,
            per_group: each(self.per_group, other.per_group)?,
        })
    }

    fn times(self, factor: i64) -> Option<Self> {
        self.zip(self, |own, _| own.checked_mul(factor))
    }

    /// Its least and greatest values in `grid`.
    pub fn extremes(&self, grid: &Grid) -> Option<[i64; 2]> {
        let steps = self.per_item.iter().chain(&self.per_group);
        let mut steps = steps.zip(grid.group_size.iter().chain(&grid.count));
        steps.try_fold([self.first; 2], |[least, most], (step, count)| {
            let reach = step.checked_mul(count.saturating_sub(1).try_into().ok()?)?;
            Some([least.checked_add(reach.min(0))?, most.checked_add(reach.max(0))?])
        })
    }
}

impl Sum {
    fn evaluate(&self, args: &[u8], grid: &Grid) -> Option<Linear> {
        self.terms.iter().try_fold(Linear::constant(self.constant), |sum, (term, factor)| {
            sum.zip(term.evaluate(args, grid)?.times(*factor)?, i64::checked_add)
        })
    }
}

impl Term {
    fn evaluate(&self, args: &[u8], grid: &Grid) -> Option<Linear> {
        let along = |sizes: &[u64; 3], axis: u8| i64::try_from(*sizes.get(usize::from(axis))?).ok();
        let (size, count) = (|axis| along(&grid.group_size, axis), |axis| along(&grid.count, axis));
        // An index that is always 0 is a constant.
        let index = |axis: u8, per_item: i64, per_group: i64| {
            let (mut linear, steps) = (Linear::default(), [size(axis)? > 1, count(axis)? > 1]);
            linear.per_item[usize::from(axis)] = per_item * i64::from(steps[0]);
            linear.per_group[usize::from(axis)] = per_group * i64::from(steps[1]);
            Some(linear)
        };
        match *self {
            Self::GlobalId(axis) => index(axis, 1, size(axis)?),
            Self::LocalId(axis) => index(axis, 1, 0),
            Self::GroupId(axis) => index(axis, 0, 1),
            Self::GlobalSize(axis) => size(axis)?.checked_mul(count(axis)?).map(Linear::constant),
            Self::LocalSize(axis) => size(axis).map(Linear::constant),
            Self::GroupCount(axis) => count(axis).map(Linear::constant),
            Self::LocalIndex => (0..3).rev().try_fold(Linear::default(), |slower, axis| {
                slower.times(size(axis)?)?.zip(index(axis, 1, 0)?, i64::checked_add)
            }),
            Self::Argument(field) => {
                let bits = field.size.checked_mul(8)?;
                low_bits(field.read(args)?.cast_signed(), bits, true).map(Linear::constant)
            }
            Self::Product(ref left, ref right) => {
                let (left, right) = (left.evaluate(args, grid)?, right.evaluate(args, grid)?);
                match left.as_constant() {
                    Some(factor) => right.times(factor),
                    None => left.times(right.as_constant()?),
                }
            }
            Self::Bits { ref of, bits, is_signed, shift } => {
                let low = |number| low_bits(number, bits.into(), is_signed);
                let linear = of.evaluate(args, grid)?;
                if let Some(number) = linear.as_constant() {
                    return low(number)?.checked_shr(shift.into()).map(Linear::constant);
                }
                linear.extremes(grid)?.iter().all(|it| low(*it) == Some(*it)).then_some(())?;
                let exact = |own: i64, _| {
                    own.checked_shr(shift.into()).filter(|_| own.trailing_zeros() >= shift.into())
                };
                linear.zip(linear, exact)
            }
        }
    }
}

fn low_bits(number: i64, bits: u32, is_signed: bool) -> Option<i64> {
    let unused = i64::BITS.checked_sub(bits)?;
    let top = number.checked_shl(unused)?;
    if is_signed { Some(top >> unused) } else { (top.cast_unsigned() >> unused).try_into().ok() }
}

/// An [`Access`] in one launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placement {
    /// Each work-item's first byte.
    pub address: Linear,
    /// How many bytes it touches from there.
    pub bytes: i64,
}

impl Placement {
    /// The addresses that the work-items of `grid` may touch. It is the launch's, or its start.
    pub fn bounds(&self, grid: &Grid) -> Option<Range<usize>> {
        let [least, most] = self.address.extremes(grid)?;
        Some(least.try_into().ok()?..most.checked_add(self.bytes)?.try_into().ok()?)
    }
}

impl Access {
    /// The pointer's value in `args`.
    pub fn address(&self, args: &[u8]) -> Option<usize> {
        Field::pointer(self.pointer).read(args)?.try_into().ok()
    }

    /// Where it is in a launch, if that is known.
    pub fn place(&self, args: &[u8], grid: &Grid) -> Option<Placement> {
        let Span { offset, bytes } = self.span.as_ref()?;
        let base = Linear::constant(self.address(args)?.try_into().ok()?);
        let address = offset.evaluate(args, grid)?.zip(base, i64::checked_add)?;
        Some(Placement { address, bytes: *bytes })
    }

    /// The addresses that it may touch in a launch, if they are known.
    pub fn bounds(&self, args: &[u8], grid: &Grid) -> Option<Range<usize>> {
        self.place(args, grid)?.bounds(grid)
    }

    /// As [`bounds`](Self::bounds), with the help of `object`, which gives the allocation that holds
    /// an address.
    pub fn extent(
        &self,
        args: &[u8],
        grid: &Grid,
        object: impl Fn(usize) -> Option<Range<usize>>,
    ) -> Option<Range<usize>> {
        let address = self.address(args)?;
        match (self.bounds(args, grid), object(address)) {
            // A launch is often rounded up, and its last work-items do nothing.
            (Some(bounds), Some(whole)) if whole.contains(&bounds.start) => {
                Some(bounds.start..bounds.end.min(whole.end))
            }
            (None, _) if address == 0 => Some(0..0),
            (bounds, whole) => bounds.or(whole),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Term::*;
    use super::*;

    #[test]
    fn bounds_cover_every_work_item_or_are_unknown() {
        let args = [1000u64.to_ne_bytes(), (-5i64).to_ne_bytes()].concat();
        let sum = |constant, terms: &[(Term, i64)]| Sum { constant, terms: terms.to_vec() };
        let bounds = |terms: &[(Term, i64)]| {
            let span = Some(Span { offset: sum(4, terms), bytes: 4 });
            let grid = Grid { count: [5, 3, 1], group_size: [2, 1, 1] };
            Access { pointer: 0, writes: true, span }.bounds(&args, &grid)
        };
        let [long, int, beyond] =
            [(8, 8), (8, 4), (14, 4)].map(|(offset, size)| Argument(Field { offset, size }));
        let (x, y) = (sum(0, &[(GlobalId(0), 1)]), sum(0, &[(GlobalId(1), 1)]));
        let byte = |constant, factor, is_signed, shift| {
            let of = sum(constant, &[(GlobalId(0), factor)]);
            Bits { of, bits: 8, is_signed, shift }
        };
        assert_eq!(bounds(&[]), Some(1004..1008));
        assert_eq!(bounds(&[(GlobalId(0), 4), (GlobalId(1), -100)]), Some(804..1044));
        for (term, wanted) in [
            (long.clone(), Some(999..1003)),
            (int, Some(999..1003)),
            (beyond, None),
            (GroupId(0), Some(1004..1012)),
            (LocalIndex, Some(1004..1009)),
            (GlobalId(3), None),
            (Product(y.clone(), sum(0, &[(GlobalSize(0), 1)])), Some(1004..1028)),
            (Product(x, y), None),
            (byte(246, 1, false, 0), Some(1250..1263)),
            (byte(247, 1, false, 0), None),
            (byte(-1, 1, true, 0), Some(1003..1016)),
            (byte(-1, 1, false, 0), None),
            (byte(-1, 0, false, 4), Some(1019..1023)),
            (byte(4, 4, true, 2), Some(1005..1018)),
            (byte(4, 2, true, 2), None),
        ] {
            assert_eq!(bounds(&[(term.clone(), 1)]), wanted, "{term:?}");
        }
        assert_eq!([1000, i64::MAX].map(|factor| bounds(&[(long.clone(), factor)])), [None, None]);
    }
}
