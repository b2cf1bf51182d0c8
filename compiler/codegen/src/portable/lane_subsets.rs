//! Lowers the collectives among some of a sub-group's work-items, where its lanes run in step.

use super::builtins::{self, Builtin};
use crate::llvm::{Function, Opcode, Value};

/// Lanes that are off take no part in a collective anyway, and other lanes that are on do no harm.
pub fn lower_in_step(kernel: Function) {
    builtins::lower(kernel, Builtin::ShuffleAmong, |b, arguments| {
        Some(Builtin::Shuffle.call(b, &arguments[1..]))
    });
    builtins::lower(kernel, Builtin::BallotAmong, |b, arguments| {
        Some(b.binary(Opcode::And, Builtin::Ballot.call(b, &arguments[1..]), arguments[0]))
    });
    builtins::lower(kernel, Builtin::BarrierAmong, |b, _| {
        Builtin::SubGroupBarrier.call(b, &[]);
        None
    });
    builtins::lower(kernel, Builtin::ActiveLanes, |b, _| {
        Some(Builtin::Ballot.call(b, &[Value::i32(1)]))
    });
}
