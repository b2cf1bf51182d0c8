//! Tests from its first and last lanes alone whether a result is a progression.
//!
//! That is enough for the operations that [`Base::Ends`](super::shape::Base::Ends) stands for, since
//! each either keeps the order of its operand's lanes or works on their bits.

use crate::llvm::{Builder, Compare, Opcode, Value};

/// The first and last lanes of a progression.
#[derive(Clone, Copy)]
pub struct Ends {
    pub first: Value,
    pub last: Value,
    pub stride: i64,
}

impl Ends {
    pub fn new(b: &Builder, first: Value, stride: i64, width: u32) -> Self {
        let reach = || first.ty().constant(stride.wrapping_mul((width - 1).into()) as u64);
        let last = if stride == 0 { first } else { b.binary(Opcode::Add, first, reach()) };
        Self { first, last, stride }
    }

    pub fn lowest_and_highest(self) -> [Value; 2] {
        if self.stride < 0 { [self.last, self.first] } else { [self.first, self.last] }
    }

    /// Whether it does not wrap around. It must move, and be [short](is_short).
    pub fn is_in_order(self, b: &Builder, is_signed: bool) -> Value {
        let [lowest, highest] = self.lowest_and_highest();
        b.compare(if is_signed { Compare::Less } else { Compare::Below }, lowest, highest)
    }
}

/// Whether lanes that are `stride` apart cover less than half of what `value`'s type can hold.
pub fn is_short(value: Value, stride: i64, width: u32) -> bool {
    let reach = stride.unsigned_abs().checked_mul(width.into());
    value.ty().bits().zip(reach).is_some_and(|(bits, reach)| bits <= 64 && reach >> (bits - 1) == 0)
}

/// Whether `call` keeps its operand on one side of a bound.
pub fn is_clamp(call: Value) -> bool {
    let names = ["smin.", "smax.", "umin.", "umax.", "usub.sat.", "abs."];
    call.is(Opcode::Call) && names.iter().any(|name| call.calls(&format!("llvm.{name}")))
}

/// Gives lane 0's result of `model`, and the conditions for the others to be `stride` apart.
pub fn test(
    b: &Builder,
    model: Value,
    operands: &[Ends],
    stride: i64,
    width: u32,
) -> (Value, Vec<Value>) {
    let moving = *operands.iter().find(|each| each.stride != 0).expect("one operand moves");
    if model.calls("llvm.abs.") {
        let [lowest, _] = moving.lowest_and_highest();
        let is_negative = b.compare(Compare::Less, lowest, lowest.ty().zero());
        return (moving.first, vec![moving.is_in_order(b, true), b.not(is_negative)]);
    }
    let [first, last] = at_both(b, model, operands);
    let is_bitwise = matches!(model.opcode(), Some(Opcode::And | Opcode::Or | Opcode::Xor));
    let keeps_bits = model.is(Opcode::And) && stride != 0;
    if is_bitwise && !(keeps_bits && model.operand(1).is_constant()) {
        let mask = operands.iter().find(|each| each.stride == 0).expect("it has a mask").first;
        let changing = if keeps_bits { b.not(mask) } else { mask };
        return (first, vec![stays_below(b, moving, changing)]);
    }
    let mut tests = vec![b.compare(Compare::Equal, last, Ends::new(b, first, stride, width).last)];
    tests.extend(is_clamp(model).then(|| moving.is_in_order(b, model.is_signed())));
    (first, tests)
}

/// Whether the lanes differ only below the lowest of `bits` that their stride could reach.
fn stays_below(b: &Builder, moving: Ends, bits: Value) -> Value {
    let ty = bits.ty();
    let bits = b.binary(Opcode::And, bits, ty.constant(u64::MAX << moving.stride.trailing_zeros()));
    let below = b.binary(Opcode::And, b.binary(Opcode::Sub, bits, ty.constant(1)), b.not(bits));
    b.not(b.compare(Compare::Below, below, b.binary(Opcode::Xor, moving.first, moving.last)))
}

/// The result of `model` in the first lane and in the last. Either may be off.
pub fn at_both(b: &Builder, model: Value, operands: &[Ends]) -> [Value; 2] {
    let ends: [fn(&Ends) -> Value; 2] = [|each| each.first, |each| each.last];
    ends.map(|end| b.like_but_wrapping(model, &operands.iter().map(end).collect::<Vec<_>>()))
}
