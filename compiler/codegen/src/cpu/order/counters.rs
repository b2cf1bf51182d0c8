//! Gives an `int` counter back its 32 bits, where its loop adds a `size_t` to it.
//!
//! LLVM keeps the 64-bit sum and extends its lower half in every iteration, which hides that the
//! counter has a step.

use crate::llvm::{Builder, Function, Opcode, Type, Value};

pub fn narrow(item: Function) {
    let phis = item.blocks().into_iter().flat_map(|block| block.phis());
    let phis: Vec<_> = phis.filter(|phi| phi.ty() == Type::int(64)).collect();
    if phis.into_iter().filter_map(narrow_counter).count() > 0 {
        item.run_passes("adce", None);
    }
}

/// The 64-bit value whose lower half `value` extends, and how.
pub fn extension(value: Value) -> Option<(Value, Opcode)> {
    let with = |operation: Value, how: Opcode, constant: u64| {
        (operation.is(how) && operation.operand(1) == Value::i64(constant))
            .then(|| operation.operand(0))
    };
    let signed = || Some((with(with(value, Opcode::AShr, 32)?, Opcode::Shl, 32)?, Opcode::SExt));
    with(value, Opcode::And, u32::MAX.into()).map(|whole| (whole, Opcode::ZExt)).or_else(signed)
}

fn narrow_counter(phi: Value) -> Option<()> {
    let int = Type::int(32);
    let extends = |value: Value| extension(value).filter(|(whole, _)| *whole == phi);
    let [first, second] = phi.incoming()[..] else { return None };
    let step_of = |next: Value| {
        let is_sum = next.is(Opcode::Add) && next.is_instruction();
        let own = (0..2).find(|at| is_sum && extends(next.operand(*at)).is_some())?;
        Some((next.operand(own), next.operand(1 - own)))
    };
    let with_step = |[start, next]: [(Value, _); 2]| Some((start, next, step_of(next.0)?));
    let ((start, before), (next, latch), (extended, step)) =
        [[first, second], [second, first]].into_iter().find_map(with_step)?;
    let how = extends(extended)?.1;

    let start = Builder::before(before.terminator()).convert(start, int);
    let counter = Builder::before(phi).phi(int, &[(start, before)]);
    let at_step = if step.is_instruction() { Builder::after(step) } else { Builder::before(next) };
    let step = at_step.convert(step, int);
    let sum = Builder::after(next).binary(Opcode::Add, counter, step);
    counter.add_incoming(sum, latch);
    for (wide, narrow) in [(phi, counter), (next, sum)] {
        let halves = wide.users().into_iter().filter(|it| it.is(Opcode::Trunc) && it.ty() == int);
        halves.for_each(|half| half.replace(narrow));
    }
    extended.replace(Builder::before(extended).cast(how, counter, phi.ty()));
    Some(())
}
