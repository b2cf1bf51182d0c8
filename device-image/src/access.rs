//! The memory that a kernel may touch, in terms of its arguments.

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

/// The bytes `start..end` from a pointer, moved on by each term times its factor.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    /// The first byte.
    pub start: i64,
    /// The byte after the last.
    pub end: i64,
    /// Each with its factor.
    pub terms: Vec<(Term, i64)>,
}

/// A number that an address depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Term {
    /// The work-item's global index along this axis.
    GlobalId(u8),
    /// The 64-bit integer at this place in the argument buffer.
    Long(u32),
    /// The signed 32-bit integer there.
    Int(u32),
    /// The unsigned 32-bit integer there.
    Unsigned(u32),
}

fn read<const N: usize>(args: &[u8], at: u32) -> Option<[u8; N]> {
    args.get(at as usize..)?.first_chunk().copied()
}

impl Access {
    /// The pointer's value in `args`.
    pub fn address(&self, args: &[u8]) -> Option<usize> {
        u64::from_ne_bytes(read(args, self.pointer)?).try_into().ok()
    }

    /// The addresses that it may touch in a launch with `items` along each axis, if they are known.
    pub fn bounds(&self, args: &[u8], items: [u64; 3]) -> Option<Range<usize>> {
        let (span, base) = (self.span.as_ref()?, i64::try_from(self.address(args)?).ok()?);
        let (mut start, mut end) = (base.checked_add(span.start)?, base.checked_add(span.end)?);
        for &(term, factor) in &span.terms {
            let values: [i64; 2] = match term {
                Term::GlobalId(axis) => {
                    [0, items.get(usize::from(axis))?.saturating_sub(1).try_into().ok()?]
                }
                Term::Long(at) => [i64::from_ne_bytes(read(args, at)?); 2],
                Term::Int(at) => [i32::from_ne_bytes(read(args, at)?).into(); 2],
                Term::Unsigned(at) => [u32::from_ne_bytes(read(args, at)?).into(); 2],
            };
            let (first, last) = (values[0].checked_mul(factor)?, values[1].checked_mul(factor)?);
            (start, end) = (start.checked_add(first.min(last))?, end.checked_add(first.max(last))?);
        }
        Some(start.try_into().ok()?..end.try_into().ok()?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bounds_cover_every_work_item_or_are_unknown() {
        let args = [1000u64.to_ne_bytes(), (-5i64).to_ne_bytes()].concat();
        let bounds = |terms: &[(Term, i64)]| {
            let span = Some(Span { start: 4, end: 8, terms: terms.to_vec() });
            Access { pointer: 0, writes: true, span }.bounds(&args, [10, 3, 1])
        };
        assert_eq!(bounds(&[]), Some(1004..1008));
        assert_eq!(bounds(&[(Term::GlobalId(0), 4), (Term::GlobalId(1), -100)]), Some(804..1044));
        assert_eq!(bounds(&[(Term::Long(8), 4)]), Some(984..988));
        for term in [(Term::Long(8), 1000), (Term::Long(8), i64::MAX), (Term::Int(14), 1)] {
            assert_eq!(bounds(&[term]), None);
        }
    }
}
