//! Maps work-items to threads, work-groups to blocks and sub-groups to warps.

use super::WARP_SIZE;
use crate::llvm::{Builder, Compare, Function, Opcode, Type, Value};
use crate::portable::builtins::{self, Builtin};
use kernel_desc::{Iteration, Signature};

pub fn lower(kernel: Function, signature: &Signature) {
    if signature.iteration == Iteration::Range {
        return stride_over_range(kernel);
    }
    builtins::lower_axis_queries(&kernel.blocks(), false, |b, query, axis| {
        let name = match query {
            Builtin::LocalId => "tid",
            Builtin::LocalSize => "ntid",
            Builtin::GroupId => "ctaid",
            _ => "nctaid",
        };
        register(b, name, axis)
    });

    let (void, int) = (Type::void(), Type::int(32));
    let warp = |b: &Builder| lanes_of_warp(b, signature.attributes.work_group_size);
    builtins::lower(kernel, Builtin::GroupBarrier, |b, _| {
        b.call_named("llvm.nvvm.barrier.cta.sync.aligned.all", void, &[int.zero()]);
        None
    });
    builtins::lower(kernel, Builtin::SubGroupBarrier, |b, _| {
        b.call_named("llvm.nvvm.bar.warp.sync", void, &[warp(b)]);
        None
    });
    builtins::lower(kernel, Builtin::Shuffle, |b, arguments| {
        let operands = [warp(b), arguments[0], arguments[1], Value::i32(WARP_SIZE - 1)];
        Some(b.call_named("llvm.nvvm.shfl.sync.idx.i32", int, &operands))
    });
    builtins::lower(kernel, Builtin::Ballot, |b, arguments| {
        let votes =
            b.call_named("llvm.nvvm.vote.ballot.sync", int, &[warp(b), b.is_nonzero(arguments[0])]);
        Some(b.convert(votes, Type::int(64)))
    });
}

/// A special register such as `%tid.x`, as 64 bits.
fn register(b: &Builder, name: &str, axis: usize) -> Value {
    let name = format!("llvm.nvvm.read.ptx.sreg.{name}.{}", ["x", "y", "z"][axis]);
    b.convert(b.call_named(&name, Type::int(32), &[]), Type::int(64))
}

/// The mask of the lanes that this thread's warp has. A block's last warp may be short.
fn lanes_of_warp(b: &Builder, required_size: Option<[u32; 3]>) -> Value {
    let (int, all) = (Type::int(32), Value::i32(u32::MAX));
    if required_size
        .is_some_and(|sizes| sizes.into_iter().fold(1, u32::wrapping_mul) % WARP_SIZE == 0)
    {
        return all;
    }
    let [[x, y, z], [width, height, depth]] =
        ["tid", "ntid"].map(|name| [0, 1, 2].map(|axis| b.convert(register(b, name, axis), int)));
    let thread = b.add(b.multiply(b.add(b.multiply(z, height), y), width), x);
    let warp_start = b.binary(Opcode::And, thread, Value::i32(!(WARP_SIZE - 1)));
    let remaining = b.binary(Opcode::Sub, b.multiply(b.multiply(width, height), depth), warp_start);
    let lanes = b.call_named("llvm.umin.i32", int, &[remaining, Value::i32(WARP_SIZE)]);
    b.binary(Opcode::LShr, all, b.binary(Opcode::Sub, Value::i32(WARP_SIZE), lanes))
}

/// Runs the kernel's body for this thread's own index, then for each one a whole grid further on.
///
/// One loop serves all three axes, and carries from one to the next without branches. LLVM then finds
/// no nest of counted loops, and prepares little for later rounds, which a grid that covers the
/// range never runs.
fn stride_over_range(kernel: Function) {
    let params = kernel.params();
    let range = &params[params.len() - 3..];
    let returns: Vec<Value> = kernel.instructions().filter(|each| each.is(Opcode::Ret)).collect();
    let allocas: Vec<Value> =
        kernel.entry().instructions().into_iter().filter(|i| i.is(Opcode::Alloca)).collect();
    let setup = kernel.entry();
    let body = setup.start().split_block();
    let b = &Builder::reopening(setup);
    allocas.into_iter().for_each(|alloca| b.take(alloca));

    let own = |axis| {
        b.add(
            b.multiply(register(b, "ctaid", axis), register(b, "ntid", axis)),
            register(b, "tid", axis),
        )
    };
    let is_inside = |index, axis: usize| b.compare(Compare::Below, index, range[axis]);
    let [head, step, latch, done] = [(); 4].map(|()| b.new_block());
    let first = [0, 1, 2].map(own);
    let [x, y, z] = [0, 1, 2].map(|axis| is_inside(first[axis], axis));
    b.branch(b.binary(Opcode::And, b.binary(Opcode::And, x, y), z), head, done);

    b.move_to(head);
    let index = first.map(|start| b.phi(start.ty(), &[(start, setup)]));
    b.jump(body);
    returns.into_iter().for_each(|ret| _ = Builder::reopening(ret.block()).jump(step));

    b.move_to(step);
    let grid =
        [0, 1, 2].map(|axis| b.multiply(register(b, "nctaid", axis), register(b, "ntid", axis)));
    let [x, y, z] = [0, 1, 2].map(|axis| is_inside(grid[axis], axis));
    b.branch(b.binary(Opcode::Or, b.binary(Opcode::Or, x, y), z), latch, done);

    b.move_to(latch);
    let mut advance = grid[0];
    for axis in 0..2 {
        let next = b.add(index[axis], advance);
        let stays = is_inside(next, axis);
        index[axis].add_incoming(b.select(stays, next, first[axis]), latch);
        advance = b.select(stays, Value::i64(0), grid[axis + 1]);
    }
    let next = b.add(index[2], advance);
    index[2].add_incoming(next, latch);
    b.branch(is_inside(next, 2), head, done);
    b.move_to(done);
    b.ret(None);

    builtins::lower_axis_queries(&kernel.blocks(), true, |_, query, axis| match query {
        Builtin::GlobalId => index[axis],
        _ => range[axis],
    });
}
