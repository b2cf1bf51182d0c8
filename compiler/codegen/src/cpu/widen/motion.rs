//! Moves an instruction earlier, with what it needs.

use super::division;
use crate::llvm::{Builder, Opcode, Value};
use std::collections::HashSet;

/// Whether `instruction` could run anywhere after its operands.
pub fn is_harmless(instruction: Value) -> bool {
    match instruction.callee() {
        Some(callee) => callee.is_intrinsic() && callee.is_pure(),
        None => {
            instruction.opcode().is_some_and(Opcode::is_pure)
                && !division::is_by_variable(instruction)
        }
    }
}

/// Moves `instruction` before `place`, with the operands that come later than that, provided that
/// they all may move. Gives what it moved.
pub fn advance(
    instruction: Value,
    place: Value,
    is_later: impl Fn(Value) -> bool,
    may_move: impl Fn(Value) -> bool,
) -> Option<Vec<Value>> {
    let (mut moved, mut pending, mut seen) = (Vec::new(), vec![instruction], HashSet::new());
    while let Some(&each) = pending.last() {
        match each.operands().find(|it| it.is_instruction() && is_later(*it) && seen.insert(*it)) {
            Some(operand) => pending.push(may_move(operand).then_some(operand)?),
            None => moved.extend(pending.pop()),
        }
    }
    let b = Builder::before(place);
    moved.iter().for_each(|each| b.take(*each));
    Some(moved)
}
