//! Runs several neighbours along y as one work-item, where a loop reads the same memory for all of
//! them, as in a matrix product, or where they use adjacent memory and neighbours along x do not, as
//! in a transpose. This is unroll-and-jam.
//!
//! What does not depend on y is done once, and all else once for each row, so every work-item keeps
//! its own order of operations. If the rows part ways, which they may only do before they have
//! written anything, they start again one after another.

use super::natural_loops::SimpleLoop;
use super::strides::{LINE, Strides, dependents, reaches_arrays};
use super::{Query, axes, axis_of};
use crate::cpu::item::loads_from;
use crate::graph::Graph;
use crate::llvm::{Block, Builder, Compare, Function, Opcode, Type, Value};
use crate::portable::arguments::blocks_in_loops;
use crate::portable::builtins::Builtin;
use std::collections::{HashMap, HashSet};

/// Enough independent chains to hide the latency of arithmetic.
const MOST_ROWS: u32 = 4;
/// The bytes that all rows together may carry through a loop, which should fit the registers.
const CARRIED_BYTES: u64 = 32;
/// A longer loop gains little from shared loads, and a longer kernel grows too much.
const LONGEST_LOOP: usize = 48;
const LONGEST_KERNEL: usize = 500;
/// Rows that are transposed cover a cache line, unless that would make more instructions than this.
const LONGEST_TRANSPOSE: usize = 400;
const MOST_TRANSPOSED: u64 = 16;

/// Makes `item` run up to `rows` rows in a call.
pub fn apply(item: Function, rows: u32, sizes: [Option<u32>; 3]) {
    axes::expand_local_index(item);

    let (plain, entry) = (item.entry().start().split_block().reachable(), item.entry());
    let jammed = Block::clone_all(&plain);
    let (b, singly) = (&Builder::reopening(entry), item.add_block());
    let count = Query::Rows.call(b);
    b.branch(b.compare(Compare::Equal, count, Value::i64(rows.into())), jammed[0], singly);

    b.move_to(singly);
    b.repeat(Value::i64(0), count, |row| {
        let next = b.new_block();
        b.jump(plain[0]);
        for instruction in plain.iter().flat_map(|block| block.instructions()) {
            if is_row(instruction, sizes) {
                instruction.replace_uses(moved_down(
                    &Builder::after(instruction),
                    instruction,
                    row,
                ));
            } else if instruction.is(Opcode::Ret) {
                Builder::reopening(instruction.block()).jump(next);
            }
        }
        b.move_to(next);
    });
    b.ret(None);
    jam(&jammed, rows, sizes, singly);
}

/// Whether `call` gives an index that differs between neighbours along y.
fn is_row(call: Value, sizes: [Option<u32>; 3]) -> bool {
    let own = if sizes[1] == Some(1) { Builtin::GroupId } else { Builtin::LocalId };
    [Builtin::GlobalId, own].into_iter().any(|query| axis_of(call) == Some((query, 1)))
}

fn moved_down(b: &Builder, index: Value, rows: Value) -> Value {
    b.add(b.copy(index), rows)
}

/// How many rows should run together, if several should.
pub fn rows_for(item: Function, sizes: [Option<u32>; 3]) -> Option<u32> {
    if sizes[1] != Some(1) && sizes[0].is_some_and(|size| size < MOST_ROWS * 2) {
        return None;
    }
    let is_source = |each: &Value| {
        is_row(*each, sizes)
            || (sizes[1] != Some(1) && Builtin::called_by(*each) == Some(Builtin::LocalIndex))
    };
    let own = dependents(item.instructions().filter(is_source));
    if own.is_empty() || item.instructions().count() > LONGEST_KERNEL {
        return None;
    }
    let loops = SimpleLoop::all(item);
    let along_x = Strides::along(item, 0, sizes);
    let most = match loops.is_empty() {
        true => rows_to_transpose(item, &own, &along_x, &Strides::along(item, 1, sizes)),
        false => rows_to_share_loads(&loops, &own, &along_x),
    }?;
    let rows =
        sizes[1].filter(|height| *height > 1).map_or(most, |height| most.min(1 << height.ilog2()));
    may_start_again(item, &own).then_some(rows)
}

fn rows_to_transpose(
    item: Function,
    own: &HashSet<Value>,
    along_x: &Strides,
    along_y: &Strides,
) -> Option<u32> {
    let accesses = || item.instructions().filter(|each| reaches_arrays(*each));
    let down_column = |access: Value| {
        let moved = if access.is(Opcode::Store) { access.operand(0) } else { access };
        let bytes = moved.ty().size();
        (along_x.is_far(access) && along_y.of_address(access) == Some(bytes as i64))
            .then_some(bytes)
    };
    let bytes = accesses().filter_map(down_column).min()?;
    let rows =
        (LINE / bytes.max(1)).min(MOST_TRANSPOSED).min((LONGEST_TRANSPOSE / own.len()) as u64);
    (rows >= MOST_ROWS.into()).then(|| 1 << rows.ilog2())
}

fn rows_to_share_loads(
    loops: &[SimpleLoop],
    own: &HashSet<Value>,
    along_x: &Strides,
) -> Option<u32> {
    let is_shared = |load: Value| {
        reaches_arrays(load) && !own.contains(&load) && along_x.of_address(load) != Some(0)
    };
    let gains = |each: &SimpleLoop| {
        each.instructions().count() <= LONGEST_LOOP
            && each.instructions().any(is_shared)
            && each.instructions().any(|it| own.contains(&it))
    };
    let carried = |each: &SimpleLoop| {
        let phis = each.carried().into_iter();
        let vectors = phis.filter(|phi| own.contains(phi) && each.step_of(*phi).is_none());
        vectors.map(|phi| phi.ty().size().max(4)).sum::<u64>()
    };
    let bytes = loops.iter().map(carried).max().filter(|_| loops.iter().any(gains))?;
    [MOST_ROWS, MOST_ROWS / 2].into_iter().find(|rows| u64::from(*rows) * bytes <= CARRIED_BYTES)
}

/// Whether rows part ways only before any effect, and seldom: by their indices, and in no loop.
fn may_start_again(item: Function, own: &HashSet<Value>) -> bool {
    let is_ordered = |each: Value| {
        each.is(Opcode::Fence) || (each.address().is_some() && !each.is_plain_access())
    };
    let is_effect = |each: Value| each.is(Opcode::Store) || each.calls("llvm.mem");
    let is_data = |each: &Value| each.is(Opcode::Load) && !loads_from(*each, &item.params());
    let from_data = dependents(item.instructions().filter(|it| is_data(it) && own.contains(it)));
    let blocks = item.entry().reachable();
    let writing =
        (0..blocks.len()).filter(|&at| blocks[at].instructions().into_iter().any(is_effect));
    let late = Graph::of_blocks(&blocks).0.reach(&writing.collect::<Vec<_>>(), None);
    let mut settled = blocks_in_loops(item);
    settled.extend(late.into_iter().map(|at| blocks[at]));
    let is_harmless = |block: &Block| {
        let jump = block.terminator();
        !own.contains(&jump) || !(settled.contains(block) || from_data.contains(&jump))
    };
    !item.instructions().any(is_ordered) && blocks.iter().all(is_harmless)
}

/// Makes `blocks` run `rows` rows, or jump to `singly`.
fn jam(blocks: &[Block], rows: u32, sizes: [Option<u32>; 3], singly: Block) {
    let instructions: Vec<Value> = blocks.iter().flat_map(|block| block.instructions()).collect();
    let own = dependents(instructions.iter().copied().filter(|each| is_row(*each, sizes)));
    let (jumps, values): (Vec<_>, Vec<_>) = instructions
        .into_iter()
        .filter(|each| own.contains(each))
        .partition(|it| it.next().is_none());
    let copy_row = |row: u32| {
        let copy = |&value: &Value| {
            let b = Builder::before(value);
            match is_row(value, sizes) {
                true => (value, moved_down(&b, value, Value::i64(row.into()))),
                false => (value, b.copy(value)),
            }
        };
        let copies: HashMap<Value, Value> = values.iter().map(copy).collect();
        copies.values().for_each(|copy| copy.remap(&copies));
        copies
    };
    let others: Vec<_> = (1..rows).map(copy_row).collect();
    for jump in jumps {
        let (block, choice) = (jump.block(), jump.operand(0));
        let together = jump.split_block();
        let b = Builder::reopening(block);
        let agree = others.iter().fold(Type::int(1).all_ones(), |all, row| {
            b.binary(Opcode::And, all, b.compare(Compare::Equal, choice, row[&choice]))
        });
        b.branch(agree, together, singly);
    }
}
