//! Runs one region for many work-items: a vector at a time where that pays, and the rest singly.

use super::independence::mark_parallel;
use super::position::Position;
use crate::cpu::strategy::{Strategy, SubGroups, Vectorisation};
use crate::cpu::widen::{Body, LaneShape, Lanes, Obstacle, Wide, Widening};
use crate::llvm::{Block, Builder, Compare, Metadata, Opcode, Type, Value};

/// Builds the code of the work-item at the current [`Position`], and gives its blocks.
type BuildItem<'a> = &'a dyn Fn(&Builder) -> Vec<Block>;

#[derive(Clone, Copy)]
pub struct Sweep<'a> {
    pub b: &'a Builder,
    pub position: &'a Position,
    pub strategy: &'a Strategy,
    /// The stack variables that all work-items share.
    pub shared: &'a [Value],
    pub is_range: bool,
    /// A variable that is zero after a work-item if the rest of its row would do nothing.
    pub is_busy: Option<Value>,
    /// Whether no more than a few work-items of a row can be busy.
    pub has_few_busy: bool,
}

/// The work-items `start..end` along x.
struct Row<'a> {
    start: Value,
    end: Value,
    /// The index variables that advance along the row, each with the offset that is added to x.
    moving: &'a [(Value, Value)],
}

impl Sweep<'_> {
    /// Runs part of a row of a range kernel.
    pub fn range_row(
        &self,
        start: Value,
        end: Value,
        independent: bool,
        item: BuildItem,
    ) -> Vectorisation {
        let (x, zeros) = (self.position.unit[0], self.zeros_at_row_start());
        let body = self.outline(false, item);
        let widening = self.widen(&body, |value, width| match value == x {
            true => LaneShape::Linear { stride: 1, zeros: zeros.min(width.ilog2()), sure: true },
            false => LaneShape::uniform(0),
        });
        let row = Row { start, end, moving: &[(x, Value::i64(0))] };
        self.row(&row, widening.as_ref().ok(), independent, item);
        outcome(&widening)
    }

    /// Runs a whole work-group.
    pub fn group(&self, independent: bool, new_loops: bool, item: BuildItem) -> Vectorisation {
        let (b, position, zero) = (self.b, self.position, Value::i64(0));
        let (x, length) = (position.local[0], position.extent[0]);
        // Vectors that are sub-groups are used only where rows hold a whole number of them.
        let is_sub_group = self.strategy.sub_groups == SubGroups::Lanes;
        let body = self.outline(new_loops, item);
        let is_few = |body: &Body| self.has_few_busy && !body.joins_sub_group();
        let body = body.and_then(|it| if is_few(&it) { Err(Obstacle::FewBusy) } else { Ok(it) });
        let widening = self.widen(&body, |value, width| {
            let aligned = if is_sub_group { width.ilog2() } else { 0 };
            match value {
                _ if value == x => {
                    LaneShape::Linear { stride: 1, zeros: width.ilog2(), sure: true }
                }
                _ if value == position.item => {
                    LaneShape::Linear { stride: 1, zeros: aligned, sure: true }
                }
                _ if value == position.unit[0] => LaneShape::uniform(self.zeros_at_row_start()),
                _ => LaneShape::uniform(if value == length { aligned } else { 0 }),
            }
        });
        let rows = |run: &dyn Fn(&Row)| {
            position.each_group_row(b, |first| {
                run(&Row {
                    start: zero,
                    end: length,
                    moving: &[(x, zero), (position.item, first)],
                });
            });
        };
        match (&body, &widening) {
            (Ok(body), Ok(widening)) if is_sub_group && self.strategy.masks_every_group(body) => {
                self.ragged_group(widening)
            }
            (Ok(body), Ok(widening)) if is_sub_group => {
                let spare =
                    b.binary(Opcode::And, length, Value::i64((widening.width() - 1).into()));
                let is_ragged = b.is_nonzero(spare);
                b.when(b.not(is_ragged), || rows(&|row| self.vectors(row, widening)));
                b.when(is_ragged, || match body.joins_sub_group() {
                    true => self.ragged_group(widening),
                    false => rows(&|row| self.row(row, None, independent, item)),
                });
            }
            _ => rows(&|row| self.row(row, widening.as_ref().ok(), independent, item)),
        }
        outcome(&widening)
    }

    fn zeros_at_row_start(&self) -> u32 {
        if self.is_range { 0 } else { self.position.zeros_at_row_start() }
    }

    fn outline(&self, new_loops: bool, item: BuildItem) -> Result<Body, Obstacle> {
        self.strategy.obstacle().map_or(Ok(()), Err)?;
        let entry = self.b.new_block();
        let b = Builder::at_end(entry);
        item(&b);
        b.ret(None);
        if !entry.reachable().contains(&b.block()) {
            // Every path fails. This block stays behind, in a function that returns a status.
            Builder::reopening(b.block()).trap();
        }
        self.position.answer_queries(&entry.reachable(), self.is_range);
        Ok(Body::outline(entry, &self.position.variables(), self.shared, new_loops))
    }

    fn widen<'a>(
        &self,
        body: &'a Result<Body, Obstacle>,
        shape_of: impl Fn(Value, u32) -> LaneShape,
    ) -> Result<Widening<'a>, Obstacle> {
        self.strategy.widen(body.as_ref().map_err(|obstacle| *obstacle)?, shape_of)
    }

    fn row(&self, row: &Row, widening: Option<&Widening>, independent: bool, item: BuildItem) {
        let b = self.b;
        let Some(widening) = widening else {
            let (branch, blocks) = self.singles(row, item);
            return branch
                .set_loop_properties(independent.then(|| mark_parallel(&blocks)).as_slice());
        };
        let length = b.binary(Opcode::Sub, row.end, row.start);
        let whole = b.binary(Opcode::And, length, Value::i64(!u64::from(widening.width() - 1)));
        let middle = b.add(row.start, whole);
        b.when(b.is_nonzero(whole), || self.vectors(&Row { end: middle, ..*row }, widening));
        let lanes = self.strategy.leftover_lanes(widening);
        let middle =
            lanes.and_then(|it| widening.for_leftovers(it)).map_or(middle, |(narrow, fewest)| {
                self.leftovers(&Row { start: middle, ..*row }, &narrow, fewest)
            });
        b.when(b.compare(Compare::Below, middle, row.end), || {
            let (branch, _) = self.singles(&Row { start: middle, ..*row }, item);
            branch.set_loop_properties(&[
                Metadata::property("llvm.loop.isvectorized", &[Metadata::constant(Value::i32(1))]),
                Metadata::property("llvm.loop.unroll.disable", &[]),
            ]);
        });
    }

    /// Runs the row one work-item at a time. Gives the loop's backward branch, and the work-item's
    /// blocks.
    fn singles(&self, row: &Row, item: BuildItem) -> (Value, Vec<Block>) {
        let mut blocks = Vec::new();
        let branch = self.along(row, 1, |x| {
            self.move_along(row, x);
            blocks = item(self.b);
        });
        (branch, blocks)
    }

    /// Runs the row a vector at a time. It must hold a whole number of vectors.
    fn vectors(&self, row: &Row, widening: &Widening) {
        let branch = self.along(row, widening.width(), |x| {
            self.vector(row, x, widening, None);
        });
        branch.set_loop_properties(&[Metadata::property("llvm.loop.unroll.runtime.disable", &[])]);
    }

    /// Runs the row in vectors, the last of which may have as few as `fewest` lanes on. Gives where
    /// the work-items start that are left.
    fn leftovers(&self, row: &Row, widening: &Widening, fewest: u32) -> Value {
        let (b, width, int) = (self.b, widening.width(), Type::int(32));
        let length = b.binary(Opcode::Sub, row.end, row.start);
        let spare = b.binary(Opcode::And, length, Value::i64((width - 1).into()));
        let are_few = b.compare(Compare::Below, spare, Value::i64(fewest.into()));
        let end = b.select(are_few, b.binary(Opcode::Sub, row.end, spare), row.end);
        b.when(b.compare(Compare::Below, row.start, end), || {
            let branch = self.along(&Row { end, ..*row }, width, |x| {
                let mask = (fewest < width).then(|| {
                    let left = b.splat(b.convert(b.binary(Opcode::Sub, end, x), int), width);
                    b.compare(Compare::Below, int.constants(0..width.into()), left)
                });
                self.vector(row, x, widening, mask);
            });
            branch.set_loop_properties(&[Metadata::property("llvm.loop.unroll.disable", &[])]);
        });
        end
    }

    fn vector(&self, row: &Row, x: Value, widening: &Widening, mask: Option<Value>) {
        self.move_along(row, x);
        widening.build(self.b, mask, |value| {
            let moves = row.moving.iter().any(|(variable, _)| *variable == value);
            Wide::linear(self.current(value), moves.into())
        });
    }

    /// Runs a group whose sub-groups may span rows, and whose last one may be short.
    fn ragged_group(&self, aligned: &Widening) {
        let (b, position, width) = (self.b, self.position, aligned.width());
        let [length, height, depth] = position.group_size;
        let is_one_row = [height, depth].map(Value::as_int) == [Some(1); 2];
        let counts = |value| value == position.item || (is_one_row && value == position.local[0]);
        let axis_of = |value| position.local.iter().position(|variable| *variable == value);
        let widening = aligned.with_captures(|value| match axis_of(value) {
            _ if counts(value) => LaneShape::Linear { stride: 1, zeros: width.ilog2(), sure: true },
            Some(axis) if !is_one_row => LaneShape::likely((axis == 0).into()),
            _ => LaneShape::uniform(0),
        });
        let count = b.multiply(b.multiply(length, height), depth);
        b.repeat_by(width, Value::i64(0), count, |first| {
            let all = Lanes { b, width, mask: None };
            let narrow = |value| {
                all.spread(Wide::linear(b.convert(value, Type::int(32)), (value == first).into()))
            };
            let items = narrow(first);
            let lanes = all.with_mask(Some(b.compare(Compare::Below, items, narrow(count))));
            let rows = b.binary(Opcode::UDiv, items, narrow(length));
            let local = [
                b.binary(Opcode::URem, items, narrow(length)),
                b.binary(Opcode::URem, rows, narrow(height)),
                b.binary(Opcode::UDiv, rows, narrow(height)),
            ];
            widening.build(b, lanes.mask, |value| match axis_of(value) {
                _ if counts(value) => Wide::linear(first, 1),
                Some(_) if is_one_row => Wide::uniform(Value::i64(0)),
                Some(axis) => {
                    lanes.guess(b.convert(local[axis], all.widen(first.ty())), (axis == 0).into())
                }
                None => Wide::uniform(self.current(value)),
            });
        });
    }

    /// Loops over the row in steps, for as long as it is busy. Gives the backward branch.
    fn along(&self, row: &Row, step: u32, body: impl FnOnce(Value)) -> Value {
        let b = self.b;
        let Some(is_busy) = self.is_busy else {
            return b.repeat_by(step, row.start, row.end, body);
        };
        let [more, after] = [(); 2].map(|()| b.new_block());
        let branch = b.repeat_by(step, row.start, row.end, |x| {
            body(x);
            b.branch(b.is_nonzero(b.read(is_busy)), more, after);
            b.move_to(more);
        });
        b.jump(after);
        b.move_to(after);
        branch
    }

    fn move_along(&self, row: &Row, x: Value) {
        for (variable, beyond) in row.moving {
            self.b.store(self.b.add(*beyond, x), *variable);
        }
    }

    /// What a capture of a body stands for here.
    fn current(&self, capture: Value) -> Value {
        if self.position.variables().contains(&capture) { self.b.read(capture) } else { capture }
    }
}

fn outcome(widening: &Result<Widening, Obstacle>) -> Vectorisation {
    widening.as_ref().map_or_else(|why| Vectorisation::Scalar(*why), Vectorisation::of)
}
