//! Answers a work-item's queries of indices and sizes from the hardware's registers.

use crate::llvm::{Block, Builder, Compare, Function, Opcode, Type, Value};
use crate::portable::builtins::{self, Builtin};
use kernel_desc::{Iteration, Signature};

/// Gives the hardware's local or group index, group size or group count along an axis, as 32 bits.
pub type Register = fn(&Builder, Builtin, usize) -> Value;

/// The launches that an entry point serves. `CompiledKernel` says how the runtime makes them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Launches {
    /// One grid, with 32-bit indices. A range is checked along this many axes.
    Small {
        axes: usize,
    },
    /// One grid of any size, for a kernel that reads the grid's registers itself.
    OneGrid,
    Large,
}

impl Launches {
    /// Whether three 64-bit parameters follow the kernel's own.
    pub fn extends_params(self, signature: &Signature) -> bool {
        signature.iteration == Iteration::Range || self == Self::Large
    }

    /// Whether a thread may run several work-items.
    pub fn strides(self, signature: &Signature) -> bool {
        signature.iteration == Iteration::Range && !matches!(self, Self::Small { .. })
    }
}

/// The number of axes up to the last one whose global index `kernel` reads, and at least one.
pub fn axes_read(kernel: Function) -> usize {
    let reads = builtins::calls(kernel).into_iter().filter(|(each, _)| *each == Builtin::GlobalId);
    let axes = reads.map(|(_, call)| call.operand(0).as_int().filter(|axis| (0..3).contains(axis)));
    axes.map(|axis| axis.map_or(3, |axis| axis as usize + 1)).max().unwrap_or(1)
}

pub fn lower(kernel: Function, signature: &Signature, launches: Launches, register: Register) {
    match (signature.iteration, launches) {
        (Iteration::Range, Launches::Small { axes }) => check_range(kernel, axes, register),
        (Iteration::Range, _) => stride_over_range(kernel, register),
        (Iteration::Groups, _) => place_groups(kernel, signature, launches, register),
    }
}

fn trailing_params(kernel: Function) -> [Value; 3] {
    *kernel.params().last_chunk().expect("the entry point has added them")
}

/// A builder for code that runs first, and the block where the kernel's own code then starts.
fn prologue(kernel: Function) -> (Builder, Block) {
    let setup = kernel.entry();
    let allocas = Vec::from_iter(setup.instructions().into_iter().filter(|i| i.is(Opcode::Alloca)));
    let body = setup.start().split_block();
    let b = Builder::reopening(setup);
    allocas.into_iter().for_each(|alloca| b.take(alloca));
    (b, body)
}

fn place_groups(kernel: Function, signature: &Signature, launches: Launches, register: Register) {
    use Builtin::*;
    let (int, long) = (Type::int(32), Type::int(64));
    let sizes = signature.attributes.work_group_size;
    let packed = |b: &Builder, index: usize| {
        let shift = Value::i64(32 * (index % 2) as u64);
        b.convert(b.binary(Opcode::LShr, trailing_params(kernel)[index / 2], shift), int)
    };
    let narrow = |b: &Builder, query, axis: usize| match (query, sizes.map(|sizes| sizes[axis])) {
        (LocalSize, Some(size)) => Value::i32(size),
        (LocalId, Some(1)) => int.zero(),
        (GroupId, _) if launches == Launches::Large => {
            b.binary(Opcode::Add, packed(b, axis), register(b, query, axis))
        }
        (GroupCount, _) if launches == Launches::Large => packed(b, 3 + axis),
        _ => register(b, query, axis),
    };
    builtins::lower(kernel, LocalIndex, |b, _| {
        let index = (0..3).rev().fold(int.zero(), |slower, axis| {
            b.add(b.multiply(slower, narrow(b, LocalSize, axis)), narrow(b, LocalId, axis))
        });
        Some(b.convert(index, long))
    });
    let is_small = matches!(launches, Launches::Small { .. });
    builtins::lower_axis_queries(&kernel.blocks(), is_small, |b, query, axis| {
        let ask = |part| narrow(b, part, axis);
        let answer = match query {
            GlobalId => b.add(b.multiply(ask(GroupId), ask(LocalSize)), ask(LocalId)),
            GlobalSize => b.multiply(ask(GroupCount), ask(LocalSize)),
            _ => ask(query),
        };
        b.convert(answer, long)
    });
}

/// Runs the kernel's body if this thread's own index is within the range.
fn check_range(kernel: Function, axes: usize, register: Register) {
    let (b, body) = &prologue(kernel);
    let range = trailing_params(kernel).map(|size| b.convert(size, Type::int(32)));
    let index = [0, 1, 2].map(|axis| {
        // A block starts within the range, but its end may lie past what an `int` holds.
        let ask = |query| register(b, query, axis);
        let start = b.multiply(ask(Builtin::GroupId), ask(Builtin::LocalSize));
        b.binary(Opcode::Add, start, ask(Builtin::LocalId))
    });
    let checks = (0..axes).map(|axis| b.compare(Compare::Below, index[axis], range[axis]));
    let is_inside = checks.reduce(|x, y| b.binary(Opcode::And, x, y)).expect("x is checked");
    let [inside, outside] = [(); 2].map(|()| b.new_block());
    b.branch(is_inside, inside, outside);
    b.move_to(outside);
    b.ret(None);
    b.move_to(inside);
    let [index, range] = [index, range].map(|values| values.map(|value| b.widen_count(value)));
    b.jump(*body);

    builtins::lower_axis_queries(&kernel.blocks(), true, |_, query, axis| match query {
        Builtin::GlobalId => index[axis],
        _ => range[axis],
    });
}

/// Runs the kernel's body for this thread's own index, then for each one a whole grid further on.
///
/// One loop serves all three axes, and carries from one to the next without branches. LLVM then finds
/// no nest of counted loops, and prepares little for later rounds, which a grid that covers the
/// range never runs.
fn stride_over_range(kernel: Function, register: Register) {
    let ask = |b: &Builder, query, axis| b.convert(register(b, query, axis), Type::int(64));
    let range = trailing_params(kernel);
    let returns: Vec<Value> = kernel.instructions().filter(|each| each.is(Opcode::Ret)).collect();
    let setup = kernel.entry();
    let (b, body) = &prologue(kernel);
    let body = *body;

    let own = |axis| {
        b.add(
            b.multiply(ask(b, Builtin::GroupId, axis), ask(b, Builtin::LocalSize, axis)),
            ask(b, Builtin::LocalId, axis),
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
    let grid = [0, 1, 2].map(|axis| {
        b.multiply(ask(b, Builtin::GroupCount, axis), ask(b, Builtin::LocalSize, axis))
    });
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
