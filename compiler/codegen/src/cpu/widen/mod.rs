//! Runs several work-items at once, one in each lane of the processor's vectors.
//!
//! The code of one work-item is [outlined](Body) and analysed: which values the lanes share or hold
//! in a progression ([`shape`]), and in which order blocks run when lanes part ways ([`plan`]).
//! [`Widening::build`] then emits vector code with a mask of the lanes that are in each block. Any
//! code can be widened, since an operation with no vector form is repeated for each lane; [`cost`]
//! says whether it is worth it. Neighbouring accesses are made as [`groups`], and [`speculation`]
//! adds faster copies for the vectors that are away from every border.

mod aliasing;
mod atomics;
mod bitwise;
mod control;
mod cost;
mod division;
mod ends;
mod flow;
mod groups;
mod lanes;
mod memory;
mod motion;
mod operations;
mod outline;
mod places;
mod plan;
mod private;
mod rows;
mod serial;
mod shape;
mod slots;
mod speculation;
mod wide;
mod width;
mod windows;

pub use cost::Obstacle;
pub use outline::Body;
pub use shape::LaneShape;
pub use wide::{Lanes, Wide};

use crate::llvm::{Builder, Value, VectorUnit};
use flow::Flow;
use groups::Groups;
use outline::Model;
use plan::BlockOrder;
use shape::{Assume, LaneShapes};
use speculation::Copies;
use std::collections::HashSet;

/// A body analysed for one width.
pub struct Widening<'a> {
    body: Model<'a>,
    unit: VectorUnit,
    flow: Flow,
    shapes: LaneShapes,
    plan: BlockOrder,
    groups: Groups,
    /// Whether more code is welcome where it may save time.
    is_thorough: bool,
    copies: Copies<'a>,
    /// The loops that run for one lane after another.
    serial: HashSet<usize>,
}

impl<'a> Widening<'a> {
    /// `shape_of` is asked about each of the body's captures.
    pub fn new(
        body: &'a Body,
        width: u32,
        unit: VectorUnit,
        shape_of: impl Fn(Value) -> LaneShape,
    ) -> Self {
        Self::assuming(Model::Borrowed(body), width, unit, shape_of, &|_, _| None)
    }

    fn assuming(
        body: Model<'a>,
        width: u32,
        unit: VectorUnit,
        shape_of: impl Fn(Value) -> LaneShape,
        assume: Assume,
    ) -> Self {
        let flow = Flow::of(body.function);
        let mut shapes = LaneShapes::new(width);
        for (capture, param) in body.bindings() {
            shapes.set(param, shape_of(capture));
        }
        shapes.set(body.lane, LaneShape::Linear { stride: 1, zeros: 64, sure: true });
        shapes.set(body.width, LaneShape::uniform(width.trailing_zeros()));
        private::set_shapes(body.function, &body.interleaved, &mut shapes);
        let (plan, serial) = (BlockOrder(Vec::new()), HashSet::new());
        let (groups, copies) = (Groups::default(), Copies::default());
        let mut this =
            Self { body, unit, flow, shapes, plan, groups, is_thorough: false, copies, serial };
        this.settle(assume);
        if this.body.joins_sub_group() {
            this.serial = serial::choose(&this);
            if !this.serial.is_empty() {
                this.settle(assume);
            }
        }
        this
    }

    /// Divergent branches make phis vary, which makes more branches diverge.
    fn settle(&mut self, assume: Assume) {
        let (flow, shapes) = (&self.flow, &mut self.shapes);
        loop {
            shapes.propagate(flow, assume);
            self.plan = BlockOrder::of(flow, &self.serial, |at| shapes.diverges(flow.blocks[at]));
            if !shapes.vary_phis(self.plan.blended_blocks(flow)) {
                self.groups = Groups::of(&self.body, flow, shapes);
                return;
            }
        }
    }

    /// The same body at the same width, for captures of other shapes.
    pub fn with_captures(&self, shape_of: impl Fn(Value) -> LaneShape) -> Widening<'_> {
        Widening::new(&self.body, self.width(), self.unit, shape_of)
    }

    pub fn has_serial_loops(&self) -> bool {
        !self.usual().serial.is_empty()
    }

    pub fn width(&self) -> u32 {
        self.shapes.width
    }

    /// Builds the body for the lanes in `mask`, which has at least one; `None` stands for all.
    pub fn build(&self, b: &Builder, mask: Option<Value>, value_of: impl Fn(Value) -> Wide) {
        speculation::build(self, Lanes { b, width: self.width(), mask }, &value_of);
    }

    /// Whether a block may run with fewer lanes than the body starts with.
    fn is_masked(&self, block: usize) -> bool {
        let (mut level, mut position) = (self.flow.level_of[block], self.flow.position[block]);
        loop {
            let plan = &self.plan.0[level];
            if plan.diverges || !plan.steps[position].pending.is_empty() {
                return true;
            } else if level == flow::TOP {
                return false;
            }
            (level, position) = self.flow.home[self.flow.levels[level].header];
        }
    }

    /// Whether it is worth having quick code for when the address of `access` is not as is likely.
    fn is_guessed(&self, access: Value) -> bool {
        self.is_thorough
            && access.address().is_some_and(|address| self.shapes.may_well_fail(address))
    }
}
