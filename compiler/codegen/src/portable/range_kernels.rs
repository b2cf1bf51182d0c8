//! Makes each work-item of a range kernel a work-group and a sub-group of its own.
//!
//! Libraries ask for their work-item's group from code that any kind of kernel may call.

use super::builtins::{self, Builtin};
use crate::llvm::{Builder, Function, Type, Value};

/// Answers the queries and sub-group functions of a flattened kernel. What needs a real work-group
/// stays, to be refused.
pub fn isolate_work_items(kernel: Function) {
    super::lane_subsets::lower_in_step(kernel);
    for (builtin, call) in builtins::calls(kernel) {
        let b = &Builder::before(call);
        match builtin {
            Builtin::LocalId | Builtin::LocalIndex => call.replace(Value::i64(0)),
            Builtin::LocalSize => call.replace(Value::i64(1)),
            Builtin::GroupId => call.replace(Builtin::GlobalId.call(b, &call.arguments())),
            Builtin::GroupCount => call.replace(Builtin::GlobalSize.call(b, &call.arguments())),
            Builtin::SubGroupSize => call.replace(Value::i32(1)),
            Builtin::Shuffle => call.replace(call.operand(0)),
            Builtin::Ballot => {
                call.replace(b.convert(b.is_nonzero(call.operand(0)), Type::int(64)))
            }
            Builtin::ShowSubGroups | Builtin::SubGroupBarrier => call.discard(),
            _ => {}
        }
    }
}
