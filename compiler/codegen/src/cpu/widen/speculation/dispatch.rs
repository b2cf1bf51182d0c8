//! Emits the copies of a body, each of which falls back on the next.

use super::super::wide::{Lanes, Wide};
use super::super::{Widening, control};
use super::Marker;
use crate::llvm::{Block, Builder, Compare, Opcode, Type, Value};

/// What each failure of a copy adds to a count that each success halves.
const FAILURE: u32 = 16;
/// Above this count a vector skips the copy and counts down, so one that keeps failing costs little.
const MOST_DOUBT: u32 = 4 * FAILURE;

/// Where the [`Marker`]s of a copy lead.
#[derive(Clone, Copy, Default)]
pub struct Escapes {
    failed: Option<Block>,
    /// The variable with the lanes that are postponed.
    postponed: Option<Value>,
}

impl Escapes {
    pub fn emit(self, lanes: Lanes<'_>, marker: Marker, operands: &[Wide]) {
        let b = lanes.b;
        if marker == Marker::Postpone {
            let postponed = self.postponed.expect("the copy runs by rows");
            b.store(b.binary(Opcode::Or, b.read(postponed), lanes.active()), postponed);
            return;
        }
        let fails = match operands[0].shared() {
            Some(holds) => b.not(holds),
            None => lanes.any(lanes.among(b.not(lanes.spread(operands[0])))),
        };
        let rest = b.new_block();
        b.branch(b.freeze(fails), self.failed.expect("only a copy has guards"), rest)
            .mark_unlikely();
        b.move_to(rest);
    }
}

pub fn build(general: &Widening<'_>, lanes: Lanes<'_>, value_of: &dyn Fn(Value) -> Wide) {
    let (b, copies) = (lanes.b, &general.copies);
    let Some(whole) = &copies.whole else {
        return control::build(general, lanes, value_of, Escapes::default());
    };
    let done = b.new_block();
    attempt(b, done, |failed| {
        control::build(whole, lanes, value_of, Escapes { failed: Some(failed), postponed: None });
    });
    let mut lanes = lanes;
    if let Some(by_rows) = &copies.by_rows {
        let [left, postponed] = [(); 2].map(|()| b.local(lanes.active().ty()));
        b.store(lanes.active(), left);
        attempt(b, done, |failed| {
            let [round, after] = [(); 2].map(|()| b.new_block());
            b.jump(round);
            b.move_to(round);
            b.store(postponed.allocated_type().zero(), postponed);
            let escapes = Escapes { failed: Some(failed), postponed: Some(postponed) };
            control::build(by_rows, lanes.with_mask(Some(b.read(left))), value_of, escapes);
            b.store(b.read(postponed), left);
            b.branch(lanes.any(b.read(left)), round, after);
            b.move_to(after);
        });
        lanes.mask = Some(b.read(left));
    }
    control::build(general, lanes, value_of, Escapes::default());
    b.jump(done);
    b.move_to(done);
}

/// Runs `copy`, which is given the block for failures, and then goes to `done`. Leaves the builder
/// where the vectors go on that it did not finish.
fn attempt(b: &Builder, done: Block, copy: impl FnOnce(Block)) {
    let doubt = b.local(Type::int(32));
    Builder::after(doubt).store(Value::i32(0), doubt);
    let [run, failed, skipped, next] = [(); 4].map(|()| b.new_block());
    let leave = |opcode, by: u32, to: Block| {
        b.store(b.binary(opcode, b.read(doubt), Value::i32(by)), doubt);
        b.jump(to);
    };
    b.branch(b.compare(Compare::Below, Value::i32(MOST_DOUBT), b.read(doubt)), skipped, run);
    b.move_to(run);
    copy(failed);
    leave(Opcode::LShr, 1, done);
    b.move_to(failed);
    leave(Opcode::Add, FAILURE, next);
    b.move_to(skipped);
    leave(Opcode::Sub, 1, next);
    b.move_to(next);
}
