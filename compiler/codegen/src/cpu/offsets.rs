//! Expresses an address as a pointer plus a function of the arguments and the work-item's indices.

use crate::llvm::{Opcode, Value};
use crate::portable::address;
use crate::portable::builtins::Builtin;
use device_image::version::Field;
use device_image::{Sum, Term};

/// How many values are followed for one address. The runtime evaluates them all for a large launch.
const MOST_VALUES: u32 = 64;

/// The scalar in the argument `buffer` that `value` is loaded from, if it is.
pub fn argument(buffer: Value, value: Value) -> Option<Field> {
    let ty = value.ty();
    (value.is(Opcode::Load) && ty.lanes().is_none()).then_some(())?;
    let (base, offset) = address::base_and_offset(value.operand(0));
    (base == buffer && matches!(ty.size(), 1 | 2 | 4 | 8)).then_some(())?;
    Some(Field { offset: offset.try_into().ok()?, size: ty.size() as u32 })
}

/// The distance from `origin` to `at`.
pub fn between(buffer: Value, origin: Value, mut at: Value) -> Option<Sum> {
    let (mut reader, mut sum) = (Reader { buffer, budget: MOST_VALUES }, Sum::default());
    while at != origin {
        if at.is(Opcode::Gep) {
            let mut ty = at.indexed_type();
            reader.add_index(&mut sum, at.operand(1), ty.size().try_into().ok()?)?;
            for index in at.operands().skip(2) {
                let step;
                (ty, step) = ty.member(index.as_int().unwrap_or(1));
                match index.as_int() {
                    Some(_) => sum.constant = sum.constant.checked_add(step)?,
                    None => reader.add_index(&mut sum, index, step)?,
                }
            }
        } else if !at.is(Opcode::AddrSpaceCast) {
            return None;
        }
        at = at.operand(0);
    }
    Some(sum)
}

struct Reader {
    buffer: Value,
    budget: u32,
}

impl Reader {
    /// A narrow index is extended by its sign.
    fn add_index(&mut self, sum: &mut Sum, index: Value, factor: i64) -> Option<()> {
        if index.ty().bits()? == 64 || index.is_constant() {
            return self.add(sum, index, factor);
        }
        sum.terms.push((self.bits(index, index.ty().bits()?, true, 0)?, factor));
        Some(())
    }

    fn sum(&mut self, value: Value) -> Option<Sum> {
        let mut sum = Sum::default();
        self.add(&mut sum, value, 1).map(|()| sum)
    }

    fn bits(&mut self, value: Value, bits: u32, is_signed: bool, shift: u32) -> Option<Term> {
        let (bits, shift) = (bits.try_into().ok()?, shift.try_into().ok()?);
        Some(Term::Bits { of: self.sum(value)?, bits, is_signed, shift })
    }

    /// Adds `value * factor`.
    fn add(&mut self, sum: &mut Sum, value: Value, factor: i64) -> Option<()> {
        use Opcode::*;
        if let Some(number) = value.as_int() {
            sum.constant = sum.constant.checked_add(number.checked_mul(factor)?)?;
            return Some(());
        }
        self.budget = self.budget.checked_sub(1)?;
        let width = value.ty().bits().filter(|bits| *bits <= 64)?;
        let constant = || value.operand(1).as_int();
        let shift = || u32::try_from(constant()?).ok().filter(|by| *by < width);
        let mut add =
            |index, times: i64| self.add(sum, value.operand(index), factor.checked_mul(times)?);
        let (term, times) = match value.opcode()? {
            Add => return add(0, 1).and_then(|()| add(1, 1)),
            Or if value.is_disjoint() => return add(0, 1).and_then(|()| add(1, 1)),
            Sub => return add(0, 1).and_then(|()| add(1, -1)),
            Xor if constant() == Some(-1) => return add(0, -1).and_then(|()| add(1, 1)),
            Mul if constant().is_some() => return add(0, constant()?),
            Shl => return add(0, 2i64.checked_pow(shift()?)?),
            Trunc => return add(0, 1),
            Mul => (Term::Product(self.sum(value.operand(0))?, self.sum(value.operand(1))?), 1),
            opcode @ (SExt | ZExt) => {
                let narrow = value.operand(0);
                (self.bits(narrow, narrow.ty().bits()?, opcode == SExt, 0)?, 1)
            }
            opcode @ (AShr | LShr) => {
                (self.bits(value.operand(0), width, opcode == AShr, shift()?)?, 1)
            }
            And => {
                let mask = constant().filter(|mask| *mask > 0)?;
                let (low, high) = (mask.trailing_zeros(), mask.ilog2() + 1);
                (mask.count_ones() == high - low).then_some(())?;
                (self.bits(value.operand(0), high, false, low)?, 1 << low)
            }
            Call => (query(value)?, 1),
            _ => (Term::Argument(argument(self.buffer, value)?), 1),
        };
        sum.terms.push((term, factor.checked_mul(times)?));
        Some(())
    }
}

fn query(call: Value) -> Option<Term> {
    let along = match Builtin::called_by(call)? {
        Builtin::LocalIndex => return Some(Term::LocalIndex),
        Builtin::GlobalId => Term::GlobalId,
        Builtin::LocalId => Term::LocalId,
        Builtin::GroupId => Term::GroupId,
        Builtin::GlobalSize => Term::GlobalSize,
        Builtin::LocalSize => Term::LocalSize,
        Builtin::GroupCount => Term::GroupCount,
        _ => return None,
    };
    Some(along(call.operand(0).as_int()?.try_into().ok()?))
}
