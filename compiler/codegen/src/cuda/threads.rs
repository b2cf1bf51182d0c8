//! Maps work-items to threads, work-groups to blocks and sub-groups to warps.

use super::WARP_SIZE;
use crate::error::Error;
use crate::gpu::indices::{self, Launches};
use crate::gpu::sub_groups::{self, Pattern, SubGroups};
use crate::llvm::{Builder, Function, Opcode, Type, Value};
use crate::portable::builtins::{self, Builtin};
use crate::portable::nvvm;
use kernel_desc::{Iteration, Signature};

pub fn lower_indices(entry: Function, signature: &Signature, launches: Launches) {
    if signature.iteration == Iteration::Range {
        // The thread may have more work-items to run.
        nvvm::lower_exits(entry);
    }
    indices::lower(entry, signature, launches, |b, query, axis| {
        let name = match query {
            Builtin::LocalId => "tid",
            Builtin::LocalSize => "ntid",
            Builtin::GroupId => "ctaid",
            _ => "nctaid",
        };
        register(b, &format!("{name}.{}", ["x", "y", "z"][axis]))
    });
}

fn register(b: &Builder, name: &str) -> Value {
    b.call_named(&format!("llvm.nvvm.read.ptx.sreg.{name}"), Type::int(32), &[])
}

pub fn lower_collectives(
    kernel: Function,
    sub_groups: SubGroups,
    may_diverge: bool,
) -> Result<(), Error> {
    let (void, int) = (Type::void(), Type::int(32));
    let is_narrow = sub_groups.width < WARP_SIZE;
    let partial = if is_narrow { sub_groups.partial_calls(kernel) } else { Vec::new() };
    for (builtin, call) in builtins::calls(kernel) {
        let b = &Builder::before(call);
        let first_lane = || sub_groups.first_lane(b, || register(b, "laneid"));
        let own = || b.binary(Opcode::Shl, int.constant(sub_groups.all_lanes()), first_lane());
        // A mask may name lanes that have exited or never ran. Sub-groups that name the whole warp
        // run side by side, and others in turn.
        let members = || if partial.contains(&call) { own() } else { int.all_ones() };
        let result = match builtin {
            Builtin::GroupBarrier => {
                // An aligned barrier promises that a warp's threads are all at the same one.
                let form = if may_diverge { "sync.all" } else { "sync.aligned.all" };
                b.call_named(&format!("llvm.nvvm.barrier.cta.{form}"), void, &[int.zero()])
            }
            Builtin::SubGroupBarrier => b.call_named("llvm.nvvm.bar.warp.sync", void, &[members()]),
            Builtin::Shuffle => shuffle(b, sub_groups, members(), call.operand(0), call.operand(1)),
            Builtin::Ballot => {
                let operands = [members(), b.is_nonzero(call.operand(0))];
                let votes = b.call_named("llvm.nvvm.vote.ballot.sync", int, &operands);
                sub_groups.own_votes(b, votes, first_lane())
            }
            Builtin::ReduceLanes => {
                let name = format!("llvm.nvvm.redux.sync.{}", sub_groups::reduction(call)?);
                b.call_named(&name, int, &[call.operand(0), own()])
            }
            _ => continue,
        };
        if call.is_used() {
            call.replace_uses(result);
        }
        call.discard();
    }
    Ok(())
}

fn shuffle(b: &Builder, sub_groups: SubGroups, members: Value, x: Value, source: Value) -> Value {
    let (int, last) = (Type::int(32), sub_groups.width - 1);
    let (form, selector, bound) = match sub_groups.pattern(source) {
        Pattern::Xor(mask) => {
            ("bfly", b.binary(Opcode::And, b.convert(mask, int), Value::i32(last)), WARP_SIZE - 1)
        }
        Pattern::Later(step) => ("down", Value::i32(step), WARP_SIZE - 1),
        Pattern::Earlier(step) => ("up", Value::i32(step), 0),
        Pattern::Any => ("idx", source, WARP_SIZE - 1),
    };
    // The second byte has the bits that number the sub-group within its warp.
    let control = Value::i32((WARP_SIZE - sub_groups.width) << 8 | bound);
    b.call_named(&format!("llvm.nvvm.shfl.sync.{form}.i32"), int, &[members, x, selector, control])
}
