//! Estimates how many lanes suit a body, and how the leftover work-items of a row should run.
//!
//! More lanes share what is done once for a vector, and give the processor independent work while
//! it waits for results. But they need more registers, and lanes then part ways more often.

use super::cost::Estimate;
use super::flow::TOP;
use super::lanes::MOST_COPIES;
use super::shape::LaneShape;
use super::{Widening, memory};
use crate::llvm::Value;
use std::collections::HashMap;

/// Up to this many instructions, a body is short enough for the loop around it to matter.
const SHORT_BODY: usize = 100;
/// Past this many, more code for a body is not worth the time that it takes to compile.
const LONG_BODY: usize = 2000;
/// More rows than this may not fit one set of the first cache.
const MOST_ROWS: u32 = 8;
/// Only values of one or two bytes get more lanes than this.
const MOST_WORDS: u32 = 32;
/// The share of the work that is done lane by lane, up to which it hardly matters, and from which
/// on more lanes only add spills.
const FEW_BY_LANE: f64 = 0.05;
const MANY_BY_LANE: f64 = 0.4;
/// The share that is done once for a vector, from which on four registers pay: in a short loop,
/// and in any body.
const SHARED_IN_LOOP: f64 = 0.3;
const MOSTLY_SHARED: f64 = 0.75;
/// How much more a vector costs with some of its lanes off.
const MASKING: f64 = 1.5;

impl Widening<'_> {
    /// The best width, for a body that has been analysed at one register's worth. If the choice
    /// `is_thorough`, the time to compile it hardly matters.
    pub fn best_width(&self, is_thorough: bool) -> u32 {
        let (width, length) = (self.width(), self.body.instructions().count());
        let Ok(Estimate { by_lane, shared, .. }) = self.usual().estimate() else { return width };
        if self.walks_rows() {
            return width.min(MOST_ROWS);
        }
        let accesses = || self.body.instructions().filter(|each| each.is_plain_access());
        let address = |access: Value| access.address().expect("it is a load or store");
        let is_regular = by_lane < FEW_BY_LANE
            && !accesses().any(|access| self.shapes.may_well_fail(address(access)));
        let is_narrow = accesses().all(|access| {
            memory::element(access).size() <= 2 || self.shapes.of(address(access)).is_uniform()
        });
        let is_short = length <= SHORT_BODY;
        let wants_four = shared >= MOSTLY_SHARED
            || is_short && (is_narrow || (self.has_loops() && shared >= SHARED_IN_LOOP));
        let stays_together = self.plan.0.iter().all(|level| !level.diverges);
        let registers = if by_lane >= MANY_BY_LANE {
            1
        } else if is_thorough && is_regular && stays_together && wants_four {
            4
        } else if is_short
            || self.has_carried_vectors()
            || (is_thorough && length <= LONG_BODY && self.fits_the_registers())
        {
            2
        } else {
            1
        };
        let most = match () {
            () if !is_regular => MOST_COPIES,
            () if is_narrow && is_short && is_thorough => u32::MAX,
            () => MOST_WORDS,
        };
        (registers * width).min(most).max(width)
    }

    /// The most lanes at which what each loop carries leaves a quarter of the registers free.
    pub fn width_for_sums(&self) -> u32 {
        let carried = |header: usize| -> u64 {
            let phis = self.flow.blocks[header].phis().into_iter();
            let vectors = phis.filter(|phi| self.shapes.of(*phi).stride().is_none());
            vectors.map(|phi| phi.ty().size().div_ceil(4)).sum()
        };
        let most = self.flow.levels[TOP + 1..].iter().map(|level| carried(level.header)).max();
        let each = self.registers() * 3 / 4 / most.unwrap_or(0).max(1) as i64;
        self.width() << each.max(1).ilog2()
    }

    fn registers(&self) -> i64 {
        if self.unit.has_mask_registers { 32 } else { 16 }
    }

    fn has_loops(&self) -> bool {
        self.flow.levels.len() > TOP + 1
    }

    /// Whether the processor has a register for each of the most vectors that are needed at once.
    fn fits_the_registers(&self) -> bool {
        let order: Vec<Value> = self.flow.blocks.iter().flat_map(|it| it.instructions()).collect();
        let places: HashMap<Value, usize> = order.iter().copied().zip(0..).collect();
        let mut changes = vec![0; order.len()];
        for (at, value) in order.iter().enumerate() {
            let last = value.users().iter().filter_map(|user| places.get(user).copied()).max();
            if let Some(last) = last.filter(|last| *last > at && !self.shapes.of(*value).is_sure())
            {
                let size = value.ty().size().div_ceil(4) as i64;
                changes[at] += size;
                changes[last] -= size;
            }
        }
        let mut live = 0;
        changes.into_iter().all(|change| {
            live += change;
            live <= self.registers()
        })
    }

    /// Whether the work-items that fill no whole vector should have vectors of `narrow` lanes.
    pub fn has_leftovers(&self, narrow: u32) -> bool {
        self.body.instructions().count() <= LONG_BODY
            && (narrow < self.width() || self.repays_masks())
    }

    /// Without mask registers, a short body is done singly before a masked store is.
    fn repays_masks(&self) -> bool {
        self.unit.has_mask_registers
            || self.has_loops()
            || self.body.instructions().count() > SHORT_BODY
    }

    /// The body for those leftovers, and the fewest of them for which a vector is worth running.
    pub fn for_leftovers(&self, narrow: u32) -> Option<(Widening<'_>, u32)> {
        let params: HashMap<Value, Value> = self.body.bindings().collect();
        let shape_of = |capture| match self.shapes.of(params[&capture]) {
            LaneShape::Linear { stride, zeros, sure } if stride != 0 => {
                LaneShape::Linear { stride, zeros: zeros.min(narrow.ilog2()), sure }
            }
            shape => shape,
        };
        let widening = Widening::new(&self.body, narrow, self.unit, shape_of);
        let estimate = widening.estimate().ok().filter(|_| self.repays_masks());
        let fewest =
            estimate.map_or(narrow, |it| (MASKING * f64::from(narrow) / it.speed_up) as u32 + 1);
        (fewest.min(narrow) < self.width()).then(|| (widening, fewest.clamp(2, narrow)))
    }
}
