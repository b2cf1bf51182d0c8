//! Builds the loops that run a kernel: over a call's share of the grid, and for each region over
//! a group's work-items.
//!
//! All that passes between blocks here goes through stack variables, which LLVM turns back into
//! registers.

use super::entry::Run;
use super::regions::{Exit, Regions};
use super::state::State;
use super::uniformity::{Writes, is_opaque_call};
use crate::llvm::{Block, Builder, Compare, Metadata, Opcode, Type, Value};
use crate::portable::builtins::{self, Builtin};
use device_image::cpu_abi::{Grid, MAX_GROUP_SIZE};
use kernel_desc::{Iteration, Signature};
use std::mem::offset_of;

/// What the loops around a work-item know. Each array has x first.
struct Position {
    count: [Value; 3],
    group_size: [Value; 3],
    /// Variables that hold the group's index, or in a range kernel the work-item's.
    unit: [Value; 3],
    /// Variables that hold the work-item's index in its group.
    local: [Value; 3],
}

impl Position {
    fn new(b: &Builder, grid: Value, signature: &Signature) -> Self {
        let long = Type::int(64);
        let field =
            |offset: usize, axis: usize| b.load(long, b.offset(grid, (offset + 8 * axis) as u64));
        let bounds = [1, u64::from(MAX_GROUP_SIZE) + 1].map(|n| Metadata::constant(Value::i64(n)));
        let group_size = [0, 1, 2].map(|axis| match signature.attributes.work_group_size {
            Some(sizes) => Value::i64(sizes[axis].into()),
            None => {
                let size = field(offset_of!(Grid, group_size), axis);
                size.set_metadata("range", Metadata::node(&bounds));
                size
            }
        });
        Self {
            count: [0, 1, 2].map(|axis| field(offset_of!(Grid, count), axis)),
            group_size,
            unit: [(); 3].map(|()| b.local(long)),
            local: [(); 3].map(|()| b.local(long)),
        }
    }

    fn answer(&self, b: &Builder, query: Builtin, axis: usize) -> Value {
        match query {
            Builtin::LocalId => b.read(self.local[axis]),
            Builtin::LocalSize => self.group_size[axis],
            Builtin::GlobalId | Builtin::GroupId => b.read(self.unit[axis]),
            _ => self.count[axis],
        }
    }

    /// Loops over units `begin..end` of the grid, a row at a time so that the inner loop is plain.
    /// Gives the inner loop's backward branch.
    fn each_unit(&self, b: &Builder, run: &Run, body: impl FnOnce()) -> Value {
        let [width, height, _] = self.count;
        let (zero, one) = (Value::i64(0), Value::i64(1));
        let [first, row, done] = [(); 3].map(|()| b.new_block());
        b.branch(b.compare(Compare::Below, run.begin, run.end), first, done);

        b.move_to(first);
        let rows_before = b.binary(Opcode::UDiv, run.begin, width);
        let starts = [
            b.binary(Opcode::URem, run.begin, width),
            b.binary(Opcode::URem, rows_before, height),
            b.binary(Opcode::UDiv, rows_before, height),
            b.binary(Opcode::Sub, run.end, run.begin),
        ];
        b.jump(row);

        b.move_to(row);
        let [x, y, z, left] = starts.map(|start| b.phi(start.ty(), &[(start, first)]));
        b.store(y, self.unit[1]);
        b.store(z, self.unit[2]);
        let row_end = b.call_named("llvm.umin.i64", x.ty(), &[width, b.add(x, left)]);
        let inner = b.repeat(x, row_end, |index| {
            b.store(index, self.unit[0]);
            body();
        });
        let wraps = b.compare(Compare::Equal, b.add(y, one), height);
        let still_left = b.binary(Opcode::Sub, b.add(x, left), row_end);
        x.add_incoming(zero, b.block());
        y.add_incoming(b.select(wraps, zero, b.add(y, one)), b.block());
        z.add_incoming(b.add(z, b.convert(wraps, z.ty())), b.block());
        left.add_incoming(still_left, b.block());
        b.branch(b.is_nonzero(still_left), row, done);
        b.move_to(done);
        inner
    }

    /// Loops over a group's work-items in order, giving `body` each one's linear index. Gives the
    /// inner loop's backward branch.
    fn each_item(&self, b: &Builder, body: impl FnOnce(Value)) -> Value {
        let ([width, height, depth], zero) = (self.group_size, Value::i64(0));
        let mut inner = None;
        b.repeat(zero, depth, |z| {
            b.repeat(zero, height, |y| {
                let row = b.multiply(b.add(b.multiply(z, height), y), width);
                inner = Some(b.repeat(zero, width, |x| {
                    for (index, variable) in [x, y, z].into_iter().zip(self.local) {
                        b.store(index, variable);
                    }
                    body(b.add(row, x));
                }));
            });
        });
        inner.expect("the innermost loop was built")
    }
}

/// Replaces the regions' blocks with loops over copies of them, and gives the bytes of state that
/// each work-item needs.
pub fn build(run: &Run, regions: &Regions, signature: &Signature) -> u64 {
    let b = &Builder::reopening(regions.setup);
    let position = Position::new(b, run.grid, signature);
    let independent: Vec<bool> = regions
        .regions
        .iter()
        .map(|region| items_are_independent(run, regions, &region.blocks))
        .collect();
    let state = State::new(b, regions, run.item_state, position.group_size);

    let is_range = signature.iteration == Iteration::Range;
    if is_range {
        let mut copies = Vec::new();
        let inner = position.each_unit(b, run, || copies = copy_region(b, regions, 0, |_, _| ()));
        inner.set_loop_properties(independent[0].then(|| mark_parallel(&copies)).as_slice());
    } else {
        position.each_unit(b, run, || run_group(b, regions, &position, &state, &independent));
    }
    b.ret(Some(Value::i32(0)));

    Block::erase_all(&regions.blocks);
    builtins::lower_axis_queries(run.function, is_range, |b, query, axis| {
        position.answer(b, query, axis)
    });
    for trap in run.function.instructions().filter(|call| call.calls("llvm.trap")) {
        Builder::cutting(trap).ret(Some(Value::i32(1)));
    }
    state.bytes_per_item
}

/// Runs one group: a loop for each region, and after it a jump to the region that comes next.
fn run_group(
    b: &Builder,
    regions: &Regions,
    position: &Position,
    state: &State,
    independent: &[bool],
) {
    let heads: Vec<Block> = regions.regions.iter().map(|_| b.new_block()).collect();
    let finished = b.new_block();
    let target = |exit| match exit {
        Exit::Barrier(region) => heads[region],
        Exit::Return => finished,
    };
    b.jump(heads[0]);
    for (index, region) in regions.regions.iter().enumerate() {
        b.move_to(heads[index]);
        let passing = state.begin_region(b, regions, index);
        let mut copies = Vec::new();
        let inner = position.each_item(b, |item| {
            let next_item = b.new_block();
            passing.enter(b, item, next_item);
            copies = vec![b.block()];
            copies.extend(copy_region(b, regions, index, |b, exit| passing.leave(b, item, exit)));
            b.jump(next_item);
            b.move_to(next_item);
        });
        // A group's rows are short, and a wider step would often be longer than they are.
        let one = Metadata::constant(Value::i32(1));
        let mut properties = vec![
            Metadata::property("llvm.loop.interleave.count", &[one]),
            Metadata::property("llvm.loop.unroll.runtime.disable", &[]),
        ];
        properties.extend(independent[index].then(|| mark_parallel(&copies)));
        inner.set_loop_properties(&properties);

        let mut exits = regions.exits_of(&region.blocks);
        exits.extend(state.items_leave_early().then_some(Exit::Return));
        let last = exits.pop().unwrap_or(Exit::Return);
        exits.retain(|exit| *exit != last);
        let cases: Vec<_> = exits.into_iter().map(|e| (State::number(e), target(e))).collect();
        b.switch(state.exit_taken(b), &cases, target(last));
    }
    b.move_to(finished);
}

/// Builds a copy of a region, in which `leave` builds what each exit does, and gives its blocks.
fn copy_region(
    b: &Builder,
    regions: &Regions,
    region: usize,
    leave: impl Fn(&Builder, Exit),
) -> Vec<Block> {
    let indices = &regions.regions[region].blocks;
    let copies =
        Block::clone_all(&indices.iter().map(|&at| regions.blocks[at]).collect::<Vec<_>>());
    let after = b.new_block();
    b.jump(copies[0]);
    for (index, copy) in indices.iter().zip(&copies) {
        if let Some(exit) = regions.exits.get(index) {
            let end = Builder::reopening(*copy);
            leave(&end, *exit);
            end.jump(after);
        }
    }
    b.move_to(after);
    copies
}

/// Whether the work-items may run a region in any order, or all at once.
///
/// They may not if they take turns with a variable on the stack, or if they write fixed work-group
/// memory, where each may count on seeing what earlier ones stored.
fn items_are_independent(run: &Run, regions: &Regions, blocks: &[usize]) -> bool {
    let is_inside =
        |access: &Value| regions.block_of(*access).is_some_and(|at| blocks.contains(&at));
    let shares_stack = regions
        .private
        .own
        .iter()
        .filter(|own| !regions.outlives_barrier(own))
        .any(|own| own.accesses.as_ref().is_none_or(|accesses| accesses.iter().any(is_inside)));
    let writes = Writes::of(regions, blocks);
    let is_ordered = |each: Value| {
        is_opaque_call(each)
            || each.is_atomic()
            || (each.address().is_some() && !each.is_plain_access())
    };
    !shares_stack
        && !run.variables.iter().any(|(variable, _)| writes.may_change(regions, *variable))
        && !regions.instructions(blocks).any(is_ordered)
}

/// Puts the memory accesses of `blocks` in a group, and gives the property that frees a loop's
/// iterations from any order on that group.
fn mark_parallel(blocks: &[Block]) -> Metadata {
    let group = Metadata::distinct(&[]);
    for instruction in blocks.iter().flat_map(|block| block.instructions()) {
        if instruction.address().is_some() || instruction.is(Opcode::Call) {
            instruction.set_metadata("llvm.access.group", group);
        }
    }
    Metadata::property("llvm.loop.parallel_accesses", &[group])
}
