//! Makes faster copies of a body, for the vectors in which what is only likely holds.
//!
//! In most vectors all lanes pass a bounds test, no index is clamped or wraps, and a flat index stays
//! in one row. A copy takes that for granted, so that its accesses are adjacent and need no masks.
//! *Guards* check it, each with a few scalar instructions. They all come before the copy's first
//! lasting effect, so if one fails, the next copy or the general code simply starts the vector again.

mod assumptions;
mod dispatch;
mod restart;
mod rewrite;
mod single_pass;

pub use dispatch::{Escapes, build};

use super::outline::Model;
use super::shape::{Assume, LaneShape};
use super::{Body, Widening, division, rows};
use crate::llvm::{Builder, Opcode, Type, Value};
use assumptions::{Assumption, Assumptions};
use std::collections::{HashMap, HashSet};

/// A longer body takes too long to compile again.
const MOST_INSTRUCTIONS: usize = 4000;
/// A copy must save this share of the instructions.
const LEAST_GAIN: f64 = 0.125;
/// One that runs by rows does so about twice for each vector.
const GAIN_BY_ROWS: f64 = 1.0;
/// A loop may well run more than once.
const GAIN_IN_LOOP: f64 = 1.0;
/// This much is worth keeping a launch waiting for.
const LARGE_GAIN: f64 = 2.5;
const GAIN_WITH_FIELDS: f64 = 0.5;

/// A call that stands in a copy for something that only vector code can do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Marker {
    /// Gives up the copy, unless its argument holds in every lane that is on.
    Guard,
    /// Has the lanes that are on run again, after the others have finished.
    Postpone,
}

impl Marker {
    fn name(self) -> &'static str {
        match self {
            Self::Guard => "olsycl.guard",
            Self::Postpone => "olsycl.postpone",
        }
    }

    pub fn called_by(instruction: Value) -> Option<Self> {
        let name = instruction.callee()?.name();
        [Self::Guard, Self::Postpone].into_iter().find(|marker| marker.name() == name)
    }

    fn call(self, b: &Builder, arguments: &[Value]) {
        b.call_named(self.name(), Type::void(), arguments);
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// Runs a whole vector at once.
    Whole,
    /// Runs the lanes of each row in turn, where a division splits a vector between rows.
    ByRows,
}

#[derive(Default)]
pub struct Copies<'a> {
    pub whole: Option<Box<Widening<'a>>>,
    by_rows: Option<Box<Widening<'a>>>,
    are_put_off: bool,
}

impl<'a> Widening<'a> {
    /// Spends compile time and code on speed. `row` is the length of a work-group's rows. If a launch
    /// `is_waiting`, only large gains are worth that.
    pub fn refined(mut self, row: Option<u32>, is_waiting: bool) -> Self {
        self.is_thorough = !is_waiting;
        if self.body.instructions().count() > MOST_INSTRUCTIONS
            || self.obstacle().is_some_and(|why| !why.is_estimated())
        {
            return self;
        }
        let least = if is_waiting { LARGE_GAIN } else { LEAST_GAIN };
        let single = single_pass::copy(&self).map(|body| self.sibling(body));
        let single = single
            .and_then(|it| Some((it.copy(Kind::Whole, row, least.max(GAIN_IN_LOOP)).ok()?, it)));
        let (whole, single) = single.unzip();
        let whole = match whole.map_or_else(|| self.copy(Kind::Whole, row, least), Ok) {
            Ok(whole) => rows::unrolled(whole),
            Err(gain) => {
                let mut general = rows::unrolled(self);
                general.copies.are_put_off = is_waiting && gain >= LEAST_GAIN;
                return general;
            }
        };
        let by_rows = single
            .as_ref()
            .unwrap_or(&self)
            .copy(Kind::ByRows, row, least.max(GAIN_BY_ROWS))
            .ok()
            .map(Box::new);
        self.copies = Copies { whole: Some(Box::new(whole)), by_rows, are_put_off: false };
        self
    }

    /// Whether this would be faster, if no launch were waiting for it.
    pub fn is_provisional(&self) -> bool {
        self.copies.are_put_off
    }

    pub fn mark_provisional(&mut self) {
        self.copies.are_put_off = true;
    }

    /// The copy that is expected to run most vectors, or else this.
    pub(super) fn usual(&self) -> &Self {
        self.copies.whole.as_deref().unwrap_or(self)
    }

    /// Analyses another body that has the same captures.
    pub(super) fn sibling(&self, body: Body) -> Self {
        let sibling = self.reanalyse(Model::Owned(body), &|_, _| None);
        Self { is_thorough: self.is_thorough, ..sibling }
    }

    fn reanalyse<'b>(&self, body: Model<'b>, assume: Assume) -> Widening<'b> {
        let shape = |(capture, param)| (capture, self.shapes.of(param));
        let shapes: HashMap<Value, LaneShape> = self.body.bindings().map(shape).collect();
        Widening::assuming(body, self.width(), self.unit, |capture| shapes[&capture], assume)
    }

    /// A copy that gains at least `least`, or else what one would gain.
    fn copy(&self, kind: Kind, row: Option<u32>, least: f64) -> Result<Self, f64> {
        let assumptions = Assumptions::new(self, kind, row).ok_or(0.0)?;
        let hoped = self.reanalyse(Model::Borrowed(&self.body), &|shapes, instruction| {
            assumptions.about(shapes, instruction).map(|(_, shape)| shape)
        });
        let chosen = assumptions.useful(&hoped);
        if !chosen.iter().any(|(_, each)| kind == Kind::Whole || *each == Assumption::OneRow) {
            return Err(0.0);
        }
        // Fields cost far more under masks or in separate blocks than the count of instructions says.
        let frees_fields =
            chosen.iter().any(|(each, _)| each.is(Opcode::Br)) || self.frees_loop_of_fields(&hoped);
        let least =
            if frees_fields && kind == Kind::Whole { least.min(GAIN_WITH_FIELDS) } else { least };
        match self.gain(&hoped, kind == Kind::Whole) {
            gain if gain < least => Err(gain),
            _ => Ok(self.sibling(rewrite::copy(&hoped, &chosen, kind).ok_or(0.0)?)),
        }
    }

    /// Whether lanes leave a loop together in `hoped` but not here, and that loop has a group.
    fn frees_loop_of_fields(&self, hoped: &Widening<'_>) -> bool {
        self.flow.blocks.iter().zip(&self.flow.level_of).any(|(block, &level)| {
            self.plan.0[level].diverges
                && !hoped.plan.0[level].diverges
                && block.instructions().iter().any(|each| hoped.groups.with(*each).is_some())
        })
    }

    /// How many vector instructions `hoped` saves for each that this has.
    fn gain(&self, hoped: &Widening<'_>, counts_masks: bool) -> f64 {
        /// Beside one vector instruction.
        const GATHER: f64 = 16.0;
        const TEST: f64 = 2.0;
        let (mut saved, mut total) = (0.0, 1.0);
        for (index, block) in self.flow.blocks.iter().enumerate() {
            let runs = 8f64.powi(self.flow.levels[self.flow.level_of[index]].depth.min(8) as i32);
            let is_unmasked = counts_masks && self.is_masked(index) && !hoped.is_masked(index);
            let becomes_sure =
                |it: Value| !self.shapes.of(it).is_sure() && hoped.shapes.of(it).is_sure();
            for each in block.instructions() {
                let address = each.address().filter(|it| !self.shapes.of(*it).is_uniform());
                let is_vector = self.shapes.of(each).stride().is_none();
                total += runs * f64::from(u8::from(is_vector && !each.is(Opcode::Phi)));
                saved += runs
                    * match address {
                        Some(address) if becomes_sure(address) => {
                            let is_tested = self.shapes.of(address).stride().is_some();
                            if is_tested && !self.shapes.may_well_fail(address) {
                                TEST
                            } else {
                                GATHER
                            }
                        }
                        Some(_) if is_unmasked => TEST,
                        None if becomes_sure(each) && division::is_by_variable(each) => {
                            GATHER / 2.0
                        }
                        None if becomes_sure(each) && is_vector => 1.0,
                        _ => 0.0,
                    };
            }
        }
        saved / total
    }

    /// The instructions that are there only for guards, so that scalar code would not have them.
    pub(super) fn overhead(&self) -> HashSet<Value> {
        let mut overhead = HashSet::new();
        let blocks = self.flow.blocks.iter().rev();
        for each in blocks.flat_map(|block| block.instructions().into_iter().rev()) {
            let serves_guards = !overhead.is_empty()
                && each.is_used()
                && each.users().iter().all(|user| overhead.contains(user));
            if serves_guards || Marker::called_by(each).is_some() {
                overhead.insert(each);
            }
        }
        overhead
    }
}
