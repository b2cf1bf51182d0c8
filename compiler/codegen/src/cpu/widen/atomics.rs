//! Emits an atomic update for all lanes, as if they had made it one right after another.

use super::wide::{Lanes, Progression, Wide};
use super::{Widening, lanes};
use crate::cpu::atomics::{self, Operation, table};
use crate::cpu::polling::spinning_jumps;
use crate::llvm::{Opcode, Type, Update, Value};

/// How the lanes' updates become fewer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Combining {
    /// They have one address, and their operands are reduced to one.
    Reduce,
    /// The same for a sum, of which each lane wants the part before its own.
    Scan,
    /// They add floating-point numbers to one address that needs no atomic instruction.
    InOrder,
    /// They have neighbouring addresses that need no atomic instruction.
    Adjacent,
}

pub fn combining(update: Value, stride: Option<i64>) -> Option<Combining> {
    let operation = Operation::of(update)?;
    let (is_unshared, is_deferred) =
        (atomics::is_on_unshared(update), atomics::is_deferred(update));
    match stride? {
        0 if update.is_used() => (update.update() == Update::Add).then_some(Combining::Scan),
        0 if operation.is_associative() => Some(Combining::Reduce),
        0 => (is_unshared || is_deferred).then_some(Combining::InOrder),
        stride if stride == operation.ty.size() as i64 => (is_unshared
            || (is_deferred && operation.is_associative()))
        .then_some(Combining::Adjacent),
        _ => None,
    }
}

/// Whether the lanes update neighbouring elements, so that one cache line serves many of them.
pub fn is_in_sequence(widening: &Widening<'_>, instruction: Value) -> bool {
    instruction.is(Opcode::AtomicRmw)
        && widening.shapes.of(instruction.operand(0)).stride()
            == Some(instruction.ty().size() as i64)
}

/// Whether `poll` does arithmetic, as in taking a number from a counter, and is in no loop that
/// waits.
pub fn cannot_wait(poll: Value) -> bool {
    Operation::of(poll).is_some() && spinning_jumps(poll.block().function()).is_empty()
}

/// What combining costs in simple instructions, where a vector of operands takes `registers`.
pub fn cost(how: Combining, width: f64, registers: f64) -> f64 {
    match how {
        Combining::Reduce => 3.0 + registers + width.log2(),
        Combining::Scan => 3.0 + 2.0 * registers * width.log2(),
        Combining::InOrder => 1.5 * width,
        Combining::Adjacent => 3.0 * registers,
    }
}

pub fn build(lanes: Lanes<'_>, how: Combining, model: Value, operands: &[Wide]) -> Value {
    let (b, operation) = (lanes.b, Operation::of(model).expect("it can be combined"));
    let Progression { base, holds, .. } = operands[0].progression.expect("it has a stride");
    let mut values = lanes.spread(operands[1]);
    let identity = b.splat(operation.identity(b), lanes.width);
    if let Some(mask) = lanes.mask {
        values = b.select(mask, values, identity);
    }
    let ty = values.ty();
    let singly = || lanes::in_a_loop(lanes, model, operands);
    let store = |value, place| b.store(value, place).set_align(model.align());
    let apply_at = |place| {
        let old = b.load_aligned(ty, place, model.align());
        store(operation.apply(b, old, values), place);
        old
    };
    let in_table = |then: &dyn Fn(Value) -> Value| {
        let place = table::reserve(b, operation, base, lanes.width);
        b.either(b.is_nonzero(place), || then(place), singly)
    };
    let is_deferred = atomics::is_deferred(model);
    // Lanes that are off may have no memory, and would lengthen a sum's chain.
    let needs_all = how == Combining::InOrder || (how == Combining::Adjacent && !is_deferred);
    let applies = if needs_all { b.binary(Opcode::And, holds, lanes.is_full()) } else { holds };
    let together = || match how {
        Combining::Reduce => {
            b.like(model, &[base, operation.reduce(b, None, values)], model.ty());
            ty.poison()
        }
        Combining::Scan => {
            let sums = prefix_sums(lanes, values);
            let total = b.extract(sums, Value::i32(lanes.width - 1));
            let old = b.splat(b.like(model, &[base, total], model.ty()), lanes.width);
            b.binary(Opcode::Add, old, b.binary(Opcode::Sub, sums, values))
        }
        Combining::InOrder if is_deferred => in_table(&|place| {
            store(values, place);
            ty.poison()
        }),
        Combining::InOrder => {
            store(operation.reduce(b, Some(b.load(model.ty(), base)), values), base);
            ty.poison()
        }
        Combining::Adjacent if is_deferred => in_table(&apply_at),
        Combining::Adjacent => apply_at(base),
    };
    b.either(applies, together, singly)
}

/// Each lane's value plus those of the lanes before it.
fn prefix_sums(lanes: Lanes<'_>, values: Value) -> Value {
    let (b, all) = (lanes.b, 0..u64::from(lanes.width));
    (0..lanes.width.ilog2()).map(|step| 1 << step).fold(values, |sums, distance| {
        let sources = all.clone().map(|lane| lane.saturating_sub(distance));
        let earlier = b.permute(sums, Type::int(32).constants(sources));
        let exists = Type::int(1).constants(all.clone().map(|lane| (lane >= distance).into()));
        b.binary(Opcode::Add, sums, b.select(exists, earlier, sums.ty().zero()))
    })
}
