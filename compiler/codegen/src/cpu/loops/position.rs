//! Where a work-item is, and the outer loops that move it through the grid and its group.

use crate::cpu::order::{BATCH, Order, Query, Walk};
use crate::cpu::regions::entry::GroupFunction;
use crate::llvm::{Block, Builder, Compare, Metadata, Opcode, Type, Value};
use crate::portable::builtins::{self, Builtin};
use device_image::cpu_abi::{Grid, MAX_GROUP_SIZE};
use std::mem::offset_of;

/// The loop variables and sizes that locate a work-item. Each array has x first.
#[derive(Clone, Copy)]
pub struct Position {
    order: Order,
    pub count: [Value; 3],
    pub group_size: [Value; 3],
    /// The size of what a barrier joins: a group, or a batch.
    pub extent: [Value; 3],
    /// The groups along x that each row runs through, if that is not just the current one.
    groups: Option<(Value, Value)>,
    /// Variables that hold the group's index, or in a range kernel the work-item's. Where groups
    /// are merged, x is the global id of the work-item, or of the first in its batch.
    pub unit: [Value; 3],
    /// Variables that hold the work-item's index in its group.
    pub local: [Value; 3],
    /// A variable that holds its linear index there.
    pub item: Value,
    /// A variable that holds how many rows run at once.
    rows: Value,
    /// A variable that holds the global id along x of a batch's last work-item.
    batch_last: Value,
}

impl Position {
    pub fn new(b: &Builder, grid: Value, known_size: [Option<u32>; 3], order: Order) -> Self {
        let long = Type::int(64);
        let field = |offset: usize, axis: usize| {
            b.load(long, b.offset(grid, (offset + 8 * order.axes[axis]) as u64))
        };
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
            order,
            extent: group_size,
            groups: None,
            rows: b.local(long),
            batch_last: b.local(long),
            count: [0, 1, 2].map(|axis| field(offset_of!(Grid, count), axis)),
            group_size,
            unit: [(); 3].map(|()| b.local(long)),
            local: [(); 3].map(|()| b.local(long)),
            item: b.local(long),
        }
    }

    /// How many low bits are zero in the global id at which a merged row, or a batch, starts.
    pub fn zeros_at_row_start(&self) -> u32 {
        let size = self.group_size[0].as_int().filter(|_| self.order.walk == Walk::Merged);
        size.map_or(0, |size| size.trailing_zeros().min(BATCH.ilog2()))
    }

    /// The same, where each row runs through groups `start..end`.
    pub fn across(&self, start: Value, end: Value) -> Self {
        Self { groups: Some((start, end)), ..*self }
    }

    /// Loops over the batches of the work-items whose global ids along x are `start..end`.
    pub fn each_batch(&self, b: &Builder, start: Value, end: Value, body: impl FnOnce(&Self)) {
        b.repeat_by(BATCH, start, end, |first| {
            b.store(first, self.unit[0]);
            let bounds = [b.binary(Opcode::Sub, end, first), Value::i64(BATCH.into())];
            let length = b.call_named("llvm.umin.i64", first.ty(), &bounds);
            b.store(b.binary(Opcode::Sub, b.add(first, length), Value::i64(1)), self.batch_last);
            body(&Self { extent: [length, Value::i64(1), Value::i64(1)], ..*self });
        });
    }

    /// Replaces the queries in `blocks` with what the loops know.
    pub fn answer_queries(&self, blocks: &[Block], is_range: bool) {
        let instructions = blocks.iter().flat_map(|block| block.instructions());
        for call in instructions.filter(|each| each.is(Opcode::Call)) {
            self.answer_by_order(&Builder::before(call), call).inspect(|it| call.replace(*it));
        }
        builtins::lower_axis_queries(blocks, is_range, |b, query, axis| {
            self.answer(b, query, axis)
        });
    }

    /// Answers what depends on the order of the loops.
    fn answer_by_order(&self, b: &Builder, call: Value) -> Option<Value> {
        let (order, x) = (self.order, || b.read(self.unit[0]));
        Some(match (Builtin::called_by(call), Query::called_by(call)) {
            (Some(Builtin::LocalIndex), _) => b.read(self.item),
            (Some(Builtin::GlobalId), _)
                if order.walk == Walk::Merged && call.operand(0) == Value::i32(0) =>
            {
                if order.has_batches { b.add(x(), b.read(self.local[0])) } else { x() }
            }
            (_, Some(Query::BatchFirst)) => x(),
            (_, Some(Query::BatchLast)) => b.read(self.batch_last),
            (_, Some(Query::Rows)) => b.read(self.rows),
            _ => return None,
        })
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
        [&self.unit[..], &self.local, &[self.item, self.rows, self.batch_last]].concat()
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
        let rows = self.rows_at_once(b, [x, y], left);
        b.store(rows, self.rows);
        body(x, row_end);
        let wraps = b.compare(Compare::Equal, b.add(y, rows), height);
        let done_here = b.add(row_end, b.multiply(b.binary(Opcode::Sub, rows, one), width));
        let still_left = b.binary(Opcode::Sub, b.add(x, left), done_here);
        x.add_incoming(zero, b.block());
        y.add_incoming(b.select(wraps, zero, b.add(y, rows)), b.block());
        z.add_incoming(b.add(z, b.convert(wraps, z.ty())), b.block());
        left.add_incoming(still_left, b.block());
        b.branch(b.is_nonzero(still_left), row, done);
        b.move_to(done);
    }

    /// How many rows of the grid run together from unit `[x, y]` on, when `left` units are left.
    fn rows_at_once(&self, b: &Builder, [x, y]: [Value; 2], left: Value) -> Value {
        let ([width, height, _], one) = (self.count, Value::i64(1));
        if self.order.rows == 1 || self.order.has_rows_in_group {
            return one;
        }
        let least = |first, second| b.call_named("llvm.umin.i64", x.ty(), &[first, second]);
        let whole = least(b.binary(Opcode::UDiv, left, width), b.binary(Opcode::Sub, height, y));
        let rows = least(whole, Value::i64(self.order.rows.into()));
        b.select(b.is_nonzero(x), one, b.select(b.is_nonzero(rows), rows, one))
    }

    /// Loops over a group's rows in order, giving `body` the linear index at which each starts.
    pub fn each_group_row(&self, b: &Builder, body: impl FnOnce(Value)) {
        let ([width, height, depth], zero) = (self.extent, Value::i64(0));
        let step = if self.order.has_rows_in_group { self.order.rows } else { 1 };
        b.repeat(zero, depth, |z| {
            b.store(z, self.local[2]);
            b.repeat_by(step, zero, height, |y| {
                b.store(y, self.local[1]);
                if step > 1 {
                    let bounds = [b.binary(Opcode::Sub, height, y), Value::i64(step.into())];
                    b.store(b.call_named("llvm.umin.i64", y.ty(), &bounds), self.rows);
                }
                let first = b.multiply(b.add(b.multiply(z, height), y), width);
                let Some((start, end)) = self.groups else { return body(first) };
                b.repeat(start, end, |group| {
                    b.store(group, self.unit[0]);
                    body(first);
                });
            });
        });
    }
}
