//! Reads a work-item's position, and lowers collectives to those of a wavefront.

use crate::gpu::sub_groups::SubGroups;
use crate::llvm::{Builder, Function, Opcode, Ordering, Type, Value};
use crate::portable::CONSTANT_SPACE;
use crate::portable::builtins::{self, Builtin};

/// Where an HSA dispatch packet has the three 16-bit sizes of a group.
const GROUP_SIZES_AT: u64 = 4;
/// Where it has the three 32-bit sizes of the grid, in work-items.
const GRID_SIZES_AT: u64 = 12;

pub fn lower_collectives(kernel: Function, sub_groups: SubGroups) {
    let int = Type::int(32);
    for (builtin, scope, barrier) in [
        (Builtin::GroupBarrier, "workgroup", "llvm.amdgcn.s.barrier"),
        (Builtin::SubGroupBarrier, "wavefront", "llvm.amdgcn.wave.barrier"),
    ] {
        // AMD's barriers order no memory by themselves.
        builtins::lower(kernel, builtin, |b, _| {
            b.fence_in(Ordering::Release, scope);
            b.call_named(barrier, Type::void(), &[]);
            b.fence_in(Ordering::Acquire, scope);
            None
        });
    }
    let first_lane =
        |b: &Builder| sub_groups.first_lane(b, || b.convert(Builtin::LocalIndex.call(b, &[]), int));
    builtins::lower(kernel, Builtin::Shuffle, |b, arguments| {
        let within = b.binary(Opcode::And, arguments[1], Value::i32(sub_groups.width - 1));
        let lane = b.binary(Opcode::Or, first_lane(b), within);
        let lane_address = b.binary(Opcode::Shl, lane, Value::i32(2));
        Some(b.call_named("llvm.amdgcn.ds.bpermute", int, &[lane_address, arguments[0]]))
    });
    builtins::lower(kernel, Builtin::Ballot, |b, arguments| {
        let name = format!("llvm.amdgcn.ballot.i{}", sub_groups.warp);
        let votes = b.call_named(&name, Type::int(sub_groups.warp), &[b.is_nonzero(arguments[0])]);
        Some(sub_groups.own_votes(b, votes, first_lane(b)))
    });
}

/// An index or a size along one axis.
pub fn register(b: &Builder, query: Builtin, axis: usize) -> Value {
    let register = |name| {
        let name = format!("llvm.amdgcn.{name}.id.{}", ["x", "y", "z"][axis]);
        b.call_named(&name, Type::int(32), &[])
    };
    let from_packet = |start: u64, bytes: u32| {
        let packet =
            b.call_named("llvm.amdgcn.dispatch.ptr", Type::pointer_in(CONSTANT_SPACE), &[]);
        b.load(Type::int(8 * bytes), b.offset(packet, start + axis as u64 * u64::from(bytes)))
    };
    let group_size = || b.convert(from_packet(GROUP_SIZES_AT, 2), Type::int(32));
    match query {
        Builtin::LocalId => register("workitem"),
        Builtin::GroupId => register("workgroup"),
        Builtin::LocalSize => group_size(),
        _ => b.binary(Opcode::UDiv, from_packet(GRID_SIZES_AT, 4), group_size()),
    }
}
