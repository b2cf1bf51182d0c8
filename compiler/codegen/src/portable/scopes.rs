//! Gives atomics and fences the scopes that `__olsycl_atomic_scope` announces. Without it each would
//! cover the whole system, which costs a GPU a trip over the bus.

use super::builtins::Builtin;
use crate::llvm::{Function, Metadata, Opcode, Scope, Value};

/// Clang's `__MEMORY_SCOPE_DEVICE` and `__MEMORY_SCOPE_WRKGRP`.
const DEVICE: i64 = 1;
const WORK_GROUP: i64 = 2;
/// Added to either, it promises memory that is neither the host's, managed nor another GPU's.
const OWN_MEMORY: i64 = 256;
/// What lets AMD's GPUs use one instruction for every update.
const AMD_PROMISES: [&str; 3] =
    ["amdgpu.no.fine.grained.memory", "amdgpu.no.remote.memory", "amdgpu.ignore.denormal.mode"];

/// Runs after inlining. An announcement ends with its block, since the widest scope is always right.
/// A CPU's threads share one coherent memory, so its fences keep that scope.
pub fn apply(function: Function, is_cpu: bool) {
    let takes_scope = |each: Value| each.is_atomic() && !(is_cpu && each.is(Opcode::Fence));
    for block in function.blocks() {
        let (mut scope, mut is_own) = (None, false);
        for instruction in block.instructions() {
            if Builtin::called_by(instruction) == Some(Builtin::AtomicScope) {
                let number = instruction.operand(0).as_int();
                is_own = number.is_some_and(|number| number & OWN_MEMORY != 0);
                scope = match number.map(|number| number & !OWN_MEMORY) {
                    Some(DEVICE) => Some(Scope::Device),
                    Some(WORK_GROUP) => Some(Scope::Block),
                    _ => None,
                };
                instruction.discard();
            } else if let Some(scope) = scope.filter(|_| takes_scope(instruction)) {
                instruction.set_scope(scope);
                for promise in AMD_PROMISES.iter().filter(|_| is_own) {
                    instruction.set_metadata(promise, Metadata::node(&[]));
                }
            }
        }
    }
}
