//! Where a work-item is, and the outer loops that move it through the grid and its group.

use crate::cpu::regions::entry::GroupFunction;
use crate::llvm::{Block, Builder, Compare, Metadata, Opcode, Type, Value};
use crate::portable::builtins::{self, Builtin};
use device_image::cpu_abi::{Grid, MAX_GROUP_SIZE};
use std::mem::offset_of;

/// The loop variables and sizes that locate a work-item. Each array has x first.
pub struct Position {
    pub count: [Value; 3],
    pub group_size: [Value; 3],
    /// Variables that hold the group's index, or in a range kernel the work-item's.
    pub unit: [Value; 3],
    /// Variables that hold the work-item's index in its group.
    pub local: [Value; 3],
    /// A variable that holds its linear index there.
    pub item: Value,
}

impl Position {
    pub fn new(b: &Builder, grid: Value, known_size: [Option<u32>; 3]) -> Self {
        let long = Type::int(64);
        let field =
            |offset: usize, axis: usize| b.load(long, b.offset(grid, (offset + 8 * axis) as u64));
        let bounds = [1, u64::from(MAX_GROUP_SIZE) + 1].map(|n| Metadata::constant(Value::i64(n)));
        let group_size = [0, 1, 2].map(|axis| match known_size[axis] {
            Some(size) => Value::i64(size.into()),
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
            item: b.local(long),
        }
    }

    /// Replaces the queries in `blocks` with what the loops know.
    pub fn answer_queries(&self, blocks: &[Block], is_range: bool) {
        let instructions = blocks.iter().flat_map(|block| block.instructions());
        for call in instructions.filter(|i| Builtin::called_by(*i) == Some(Builtin::LocalIndex)) {
            call.replace(Builder::before(call).read(self.item));
        }
        builtins::lower_axis_queries(blocks, is_range, |b, query, axis| {
            self.answer(b, query, axis)
        });
    }

    fn answer(&self, b: &Builder, query: Builtin, axis: usize) -> Value {
        match query {
            Builtin::LocalId => b.read(self.local[axis]),
            Builtin::LocalSize => self.group_size[axis],
            Builtin::GlobalId | Builtin::GroupId => b.read(self.unit[axis]),
            _ => self.count[axis],
        }
    }

    pub fn variables(&self) -> Vec<Value> {
        [&self.unit[..], &self.local, &[self.item]].concat()
    }

    /// Loops over the rows of units `begin..end` of the grid, giving `body` the start and end of each.
    pub fn each_grid_row(&self, b: &Builder, run: &GroupFunction, body: impl FnOnce(Value, Value)) {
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
        body(x, row_end);
        let wraps = b.compare(Compare::Equal, b.add(y, one), height);
        let still_left = b.binary(Opcode::Sub, b.add(x, left), row_end);
        x.add_incoming(zero, b.block());
        y.add_incoming(b.select(wraps, zero, b.add(y, one)), b.block());
        z.add_incoming(b.add(z, b.convert(wraps, z.ty())), b.block());
        left.add_incoming(still_left, b.block());
        b.branch(b.is_nonzero(still_left), row, done);
        b.move_to(done);
    }

    /// Loops over a group's rows in order, giving `body` the linear index at which each starts.
    pub fn each_group_row(&self, b: &Builder, body: impl FnOnce(Value)) {
        let ([width, height, depth], zero) = (self.group_size, Value::i64(0));
        b.repeat(zero, depth, |z| {
            b.store(z, self.local[2]);
            b.repeat(zero, height, |y| {
                b.store(y, self.local[1]);
                body(b.multiply(b.add(b.multiply(z, height), y), width));
            });
        });
    }
}
