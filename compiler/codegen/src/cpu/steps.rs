//! Bounds the work of a kernel without loops, so that the runtime need not time its small launches.

use crate::graph::Graph;
use crate::llvm::{Function, Opcode, Value};
use crate::portable::builtins::Builtin;

/// No launch of a kernel with more blocks is small enough to gain.
const MAX_BLOCKS: usize = 64;
/// What a division or an intrinsic may cost, and a function of the maths library.
const SLOW_STEPS: u32 = 16;
const MATHS_STEPS: u32 = 128;

/// About the most simple instructions that a call of `item` executes, whatever its arguments.
pub fn bound(item: Function) -> Option<u32> {
    let blocks = Some(item.blocks()).filter(|blocks| blocks.len() <= MAX_BLOCKS)?;
    let steps = item.instructions().try_fold(0u32, |sum, each| sum.checked_add(cost(each)?))?;
    let graph = Graph::of_blocks(&blocks).0;
    let is_in_loop = |index: usize| graph.reach(&graph.0[index], None).contains(&index);
    (!(0..blocks.len()).any(is_in_loop)).then_some(steps)
}

fn cost(instruction: Value) -> Option<u32> {
    match instruction.opcode()? {
        Opcode::Call => {
            let callee = instruction.callee().filter(|callee| !callee.is_defined())?;
            match Builtin::called_by(instruction) {
                Some(builtin) if builtin.is_collective() => Some(SLOW_STEPS),
                Some(_) => Some(1),
                None if instruction.calls("llvm.mem") => {
                    (instruction.operand(2).as_int()? / 8 + 1).try_into().ok()
                }
                None if callee.is_intrinsic() => Some(SLOW_STEPS),
                None => callee.is_pure().then_some(MATHS_STEPS),
            }
        }
        Opcode::FRem => Some(MATHS_STEPS),
        Opcode::FDiv | Opcode::AtomicRmw | Opcode::CmpXchg => Some(SLOW_STEPS),
        opcode if opcode.divides() => Some(SLOW_STEPS),
        _ => Some(1),
    }
}
