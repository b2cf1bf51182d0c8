//! Lowers the collectives among some of a sub-group's work-items to warp operations with a mask.

use super::WARP_SIZE;
use crate::gpu::sub_groups::SubGroups;
use crate::llvm::{Builder, Function, Opcode, Type, Value};
use crate::portable::builtins::{self, Builtin};

pub fn lower(kernel: Function, sub_groups: SubGroups) {
    let int = Type::int(32);
    let first_lane = |b: &Builder| {
        sub_groups.first_lane(b, || b.call_named("llvm.nvvm.read.ptx.sreg.laneid", int, &[]))
    };
    let mask = |b: &Builder, members| b.binary(Opcode::Shl, b.convert(members, int), first_lane(b));
    builtins::lower(kernel, Builtin::ShuffleAmong, |b, arguments| {
        let source = b.add(first_lane(b), arguments[2]);
        let operands = [mask(b, arguments[0]), arguments[1], source, Value::i32(WARP_SIZE - 1)];
        Some(b.call_named("llvm.nvvm.shfl.sync.idx.i32", int, &operands))
    });
    builtins::lower(kernel, Builtin::BallotAmong, |b, arguments| {
        let operands = [mask(b, arguments[0]), b.is_nonzero(arguments[1])];
        let votes = b.call_named("llvm.nvvm.vote.ballot.sync", int, &operands);
        // Threads that name other masks may vote in the same instruction.
        Some(b.binary(Opcode::And, sub_groups.own_votes(b, votes, first_lane(b)), arguments[0]))
    });
    builtins::lower(kernel, Builtin::BarrierAmong, |b, arguments| {
        b.call_named("llvm.nvvm.bar.warp.sync", Type::void(), &[mask(b, arguments[0])]);
        None
    });
    builtins::lower(kernel, Builtin::ActiveLanes, |b, _| {
        Some(sub_groups.own_votes(b, b.call_named("llvm.nvvm.activemask", int, &[]), first_lane(b)))
    });
}
