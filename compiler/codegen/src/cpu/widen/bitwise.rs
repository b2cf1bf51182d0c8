//! The shapes of masks and shifts, with which kernels split and join indices.

use super::shape::LaneShape::{self, Linear};
use super::shape::{Base, LaneShapes};
use crate::llvm::{Opcode, Value};

impl LaneShapes {
    /// Of an `and`, `or` or `xor`.
    pub(super) fn of_bitwise(&self, value: Value) -> Option<(LaneShape, Base)> {
        let [index, mask] = match [0, 1].map(|at| value.operand(at)) {
            [first, second] if self.of(second).stride()? == 0 => [first, second],
            [first, second] => [second, first],
        };
        let (shape, masks, is_and) = (self.of(index), self.of(mask), value.is(Opcode::And));
        let zeros = if is_and { u32::max } else { u32::min }(shape.zeros(), masks.zeros());
        let (stride, sure) = (shape.stride()?, shape.is_sure() && masks.is_sure());
        if masks.stride()? != 0 {
            return None;
        } else if stride == 0 {
            return Some((Linear { stride, zeros, sure }, Base::Same));
        }
        let (span, apart) = (self.span(index), if is_and { 0 } else { stride });
        match mask.as_int() {
            Some(mask) if is_and && span.is_some() => self.of_aligned_mask(index, mask, zeros),
            _ if span.is_some_and(|span| span <= masks.zeros()) => {
                Some((Linear { stride: apart, zeros, sure }, Base::Same))
            }
            Some(_) if self.is_far_above(stride, masks.zeros()) => self.by_ends(index, apart),
            Some(bits) => (is_and && self.keeps_run(bits, mask, stride))
                .then(|| self.by_ends(index, stride))?,
            None if is_and && (keeps_high_bits(mask, 4) || is_flag(value)) => {
                self.by_ends(index, 0)
            }
            None => self.by_ends(index, stride),
        }
    }

    /// Whether few vectors of this stride change any bit from `bit` on.
    fn is_far_above(&self, stride: i64, bit: u32) -> bool {
        stride.unsigned_abs() <= (1 << bit.min(63)) / (4 * u64::from(self.width))
    }

    /// Whether the constant `mask`, which has these `bits`, keeps one long run of bits from the
    /// lowest that moves.
    fn keeps_run(&self, bits: i64, mask: Value, stride: i64) -> bool {
        let (still, unused) = (stride.trailing_zeros(), 64 - mask.ty().bits().unwrap_or(64));
        let run = ((bits << unused) as u64 >> unused) >> still;
        run & run.wrapping_add(1) == 0 && run.trailing_ones() >= self.width.ilog2() + 2
    }

    fn of_aligned_mask(&self, index: Value, mask: i64, zeros: u32) -> Option<(LaneShape, Base)> {
        let (shape, span) = (self.of(index), self.span(index)?);
        let stride = shape.stride()?;
        let differing = ((1 << span) - 1) & (-1 << stride.trailing_zeros());
        let is_zero = mask.checked_shr(shape.zeros()).is_none_or(|high| high == 0);
        let (base, zeros) = if is_zero { (Base::Zero, 64) } else { (Base::Same, zeros) };
        match mask & differing {
            0 => Some((LaneShape::uniform(zeros), base)),
            kept if kept == differing => Some((Linear { stride, zeros, sure: true }, base)),
            _ => None,
        }
    }

    /// Of a shift by an amount that is not a constant.
    pub(super) fn of_variable_shift(&self, shift: Value) -> Option<(LaneShape, Base)> {
        let [shape, by] = [0, 1].map(|at| self.of(shift.operand(at)));
        match (shape.stride()?, by.stride()?) {
            (0, 0) => Some((
                Linear { stride: 0, zeros: 0, sure: shape.is_sure() && by.is_sure() },
                Base::Same,
            )),
            (_, 0) if !shift.is(Opcode::Shl) => self.by_ends(shift.operand(0), 0),
            _ => None,
        }
    }

    /// Of a shift to the right by a constant.
    pub(super) fn of_shift(&self, shift: Value) -> Option<(LaneShape, Base)> {
        let (shape, by) = (self.of(shift.operand(0)), shift.operand(1).as_int()?);
        let (stride, by) = (shape.stride()?, u32::try_from(by).ok().filter(|by| *by < 64)?);
        let (zeros, span) = (shape.zeros().saturating_sub(by), self.span(shift.operand(0)));
        let divides = stride.trailing_zeros() >= by;
        Some(match span {
            _ if stride == 0 => (Linear { stride, zeros, sure: shape.is_sure() }, Base::Same),
            Some(span) if span <= by => (LaneShape::uniform(zeros), Base::Same),
            Some(_) if divides => (Linear { stride: stride >> by, zeros, sure: true }, Base::Same),
            None if divides => self.by_ends(shift.operand(0), stride >> by)?,
            None if self.is_far_above(stride, by) => self.by_ends(shift.operand(0), 0)?,
            _ => return None,
        })
    }
}

/// Whether `mask` is made as one that clears low bits usually is.
fn keeps_high_bits(mask: Value, depth: u32) -> bool {
    let inner = || keeps_high_bits(mask.operand(0), depth - 1);
    match mask.opcode().filter(|_| depth > 0) {
        Some(Opcode::Shl) => true,
        Some(Opcode::Sub) => mask.operand(0).as_int() == Some(0),
        Some(Opcode::Xor) => mask.operand(1).as_int() == Some(-1) && !inner(),
        Some(Opcode::SExt | Opcode::ZExt | Opcode::Trunc | Opcode::Freeze) => inner(),
        _ => false,
    }
}

/// Whether `and` only tests bits.
fn is_flag(and: Value) -> bool {
    and.users().iter().all(|user| user.is(Opcode::ICmp) && user.operand(1).as_int() == Some(0))
}
