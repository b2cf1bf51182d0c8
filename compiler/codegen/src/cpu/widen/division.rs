//! Divides the integers of all lanes at once, for which processors have no instruction.
//!
//! A `double` holds any 32-bit number exactly, and a quotient of two of them that is no integer is
//! too far from one for rounding to reach it. So truncating the real quotient is exact. Nothing here
//! traps, whatever the lanes that are off hold.

use super::lanes;
use super::wide::{Lanes, Wide};
use crate::llvm::{Compare, Opcode, Type, Value};

/// Makes a rounded reciprocal a little too large, so that exact quotients never come out below
/// their integer. It is far too little to carry any other quotient past one.
const ROUND_UP: f64 = 1.0 + 4.0 * f64::EPSILON;

/// Whether this is a division that [`build`] emits. LLVM turns the others into products.
pub fn is_by_variable(instruction: Value) -> bool {
    instruction.opcode().is_some_and(Opcode::divides)
        && instruction.operand(1).as_int().is_none_or(|divisor| divisor <= 0)
}

/// What [`build`] emits for each register of 32-bit lanes, in simple instructions.
pub fn cost(division: Value, is_divisor_uniform: bool) -> f64 {
    let narrowing = if division.ty().size() == 8 { 10.0 } else { 0.0 };
    narrowing + if is_divisor_uniform { 10.0 } else { 18.0 }
}

#[derive(Clone, Copy)]
struct Division<'a> {
    lanes: Lanes<'a>,
    is_signed: bool,
    wants_remainder: bool,
}

pub fn build(lanes: Lanes<'_>, model: Value, operands: &[Wide]) -> Value {
    let (b, int) = (lanes.b, Type::int(32));
    let wants_remainder = model.is(Opcode::URem) || model.is(Opcode::SRem);
    let division = Division { lanes, is_signed: model.is_signed(), wants_remainder };
    let dividend = b.freeze(lanes.spread(operands[0]));
    let divisor = operands[1].shared().unwrap_or_else(|| lanes.spread(operands[1]));
    let narrowed = |division: Division<'_>| {
        let [dividend, divisor] =
            [dividend, divisor].map(|each| division.resize(each, int, division.is_signed));
        division.resize(division.of_words(dividend, divisor), model.ty(), division.is_signed)
    };
    match model.ty().size() {
        8 => {}
        _ => return narrowed(division),
    }
    // Most 64-bit numbers are indices and sizes, and far smaller.
    let high = b.binary(Opcode::Or, dividend, division.in_all(divisor));
    let high = b.binary(Opcode::LShr, high, division.in_all(Value::i64(31)));
    b.either(
        b.not(lanes.any(lanes.among(b.is_nonzero(high)))),
        || narrowed(Division { is_signed: true, ..division }),
        || match divisor.ty().lanes() {
            None => division.of_long(dividend, divisor),
            Some(_) => lanes::in_a_loop(lanes, model, operands),
        },
    )
}

/// Each divisor is a vector, or the scalar that all lanes share. LLVM then moves what follows from
/// it alone out of the loops.
impl Division<'_> {
    fn in_all(self, value: Value) -> Value {
        let is_vector = value.ty().lanes().is_some();
        if is_vector { value } else { self.lanes.b.splat(value, self.lanes.width) }
    }

    /// `ty`, or a vector of it if `value` is one.
    fn shaped_like(self, value: Value, ty: Type) -> Type {
        value.ty().lanes().map_or(ty, |_| self.lanes.widen(ty))
    }

    fn resize(self, value: Value, to: Type, is_signed: bool) -> Value {
        let (b, to) = (self.lanes.b, self.shaped_like(value, to));
        let extends = is_signed && to.size() > value.ty().size();
        if extends { b.cast(Opcode::SExt, value, to) } else { b.convert(value, to) }
    }

    fn of_words(self, dividend: Value, divisor: Value) -> Value {
        let (b, double) = (self.lanes.b, Type::double());
        let to_real = if self.is_signed { Opcode::SiToFp } else { Opcode::UiToFp };
        let [above, below] =
            [dividend, divisor].map(|each| b.cast(to_real, each, self.shaped_like(each, double)));
        let real = if below.ty() == double {
            let round_up = b.cast(Opcode::BitCast, Value::i64(ROUND_UP.to_bits()), double);
            b.binary(Opcode::FMul, above, self.in_all(b.binary(Opcode::FDiv, round_up, below)))
        } else {
            b.binary(Opcode::FDiv, above, below)
        };
        let mut quotient = b.freeze(b.cast(Opcode::FpToSi, real, dividend.ty()));
        if !self.is_signed {
            // No other quotient needs the top bit, and unsigned conversions are slower.
            let is_one =
                b.compare(Compare::Equal, self.in_all(divisor), self.in_all(Value::i32(1)));
            quotient = b.select(is_one, dividend, quotient);
        }
        if self.wants_remainder { self.left(dividend, quotient, divisor) } else { quotient }
    }

    fn left(self, dividend: Value, quotient: Value, divisor: Value) -> Value {
        let b = self.lanes.b;
        b.binary(Opcode::Sub, dividend, b.binary(Opcode::Mul, quotient, self.in_all(divisor)))
    }

    /// Multiplies by the reciprocal, rounded down to 64 bits. The quotient is then at most 1 short.
    fn of_long(self, dividend: Value, divisor: Value) -> Value {
        let b = self.lanes.b;
        let negate_if = |is_negative, value| b.select(is_negative, b.negate(value), value);
        let is_negative = |value: Value| match self.is_signed {
            true => b.compare(Compare::Less, value, value.ty().zero()),
            false => self.shaped_like(value, Type::int(1)).zero(),
        };
        let signs = [dividend, divisor].map(is_negative);
        let (above, below) = (negate_if(signs[0], dividend), negate_if(signs[1], divisor));
        let reciprocal = b.binary(Opcode::UDiv, below.ty().all_ones(), below);
        let quotient = self.high_product(above, self.in_all(reciprocal));
        let left = self.left(above, quotient, below);
        let is_right = b.compare(Compare::Below, left, self.in_all(below));
        let (value, step, is_negative) = match self.wants_remainder {
            true => (left, b.negate(below), signs[0]),
            false => {
                (quotient, Value::i64(1), b.binary(Opcode::Xor, signs[0], self.in_all(signs[1])))
            }
        };
        negate_if(
            is_negative,
            b.select(is_right, value, b.binary(Opcode::Add, value, self.in_all(step))),
        )
    }

    /// The upper 64 bits of an unsigned product, from products of halves.
    fn high_product(self, left: Value, right: Value) -> Value {
        let b = self.lanes.b;
        let low = |value| b.binary(Opcode::And, value, self.in_all(Value::i64(u32::MAX.into())));
        let high = |value| b.binary(Opcode::LShr, value, self.in_all(Value::i64(32)));
        let add = |first, second| b.binary(Opcode::Add, first, second);
        let multiply = |first, second| b.binary(Opcode::Mul, first, second);
        let first = add(multiply(high(left), low(right)), high(multiply(low(left), low(right))));
        let second = add(multiply(low(left), high(right)), low(first));
        add(multiply(high(left), high(right)), add(high(first), high(second)))
    }
}
