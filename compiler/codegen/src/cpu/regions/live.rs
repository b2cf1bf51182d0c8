//! The values that live across barriers, and how each gets to the other side.

use super::uniformity::Uniformity;
use super::{Regions, sharing};
use crate::cpu::item::loads_from;
use crate::llvm::{Opcode, Value};
use crate::portable::builtins::Builtin;
use std::collections::{HashMap, HashSet};

/// The most operations that are recomputed after a barrier to avoid storing one value.
pub const LONGEST_RECIPE: u32 = 24;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Passage {
    /// Computed again after the barrier, from indices, arguments and uniform values.
    Recomputed,
    /// Kept once for the whole group.
    Uniform,
    /// Kept for each work-item, in an array.
    PerItem,
}

pub struct LiveValues {
    /// For each region, the values that it needs from earlier ones. Each follows its operands.
    pub inputs: Vec<Vec<Value>>,
    /// Every input, in a fixed order.
    pub values: Vec<Value>,
    pub passages: HashMap<Value, Passage>,
    /// For each value that is kept for each work-item, the one whose array it uses.
    pub owners: HashMap<Value, Value>,
}

impl LiveValues {
    /// Finds the live values, and also gives the uniformity analysis that they were classified
    /// with.
    pub fn of(regions: &Regions) -> (Self, Uniformity) {
        // Work-items reach the final barrier at different times, so no input there is uniform.
        let finishes = |at: &usize| regions.regions[*at].barrier == Some(Builtin::GroupFinish);
        let mut varying = Vec::new();
        loop {
            let uniformity = Uniformity::of(regions, &varying);
            let (mut live, known) = (Self::given(regions, &uniformity), varying.len());
            let last = (0..regions.regions.len()).filter(finishes);
            varying.extend(last.flat_map(|region| live.uniform_inputs(region)));
            if varying.len() == known {
                let is_kept = |value: &Value| live.passages[value] == Passage::PerItem;
                let kept: Vec<Value> = live.values.iter().copied().filter(is_kept).collect();
                live.owners = sharing::owners(&kept, &live.inputs);
                return (live, uniformity);
            }
        }
    }

    pub fn uniform_inputs(&self, region: usize) -> impl Iterator<Item = Value> {
        self.inputs[region].iter().copied().filter(|input| self.passages[input] == Passage::Uniform)
    }

    fn given(regions: &Regions, uniformity: &Uniformity) -> Self {
        let count = regions.regions.len();
        let mut planner = Planner {
            regions,
            uniformity,
            costs: HashMap::new(),
            listed: HashSet::new(),
            live: Self {
                inputs: vec![Vec::new(); count],
                values: Vec::new(),
                passages: HashMap::new(),
                owners: HashMap::new(),
            },
        };
        if count == 1 {
            return planner.live;
        }
        let backward = regions.across.reversed();
        let starts: HashMap<usize, usize> =
            (1..count).map(|r| (regions.regions[r].blocks[0], r)).collect();
        for home in regions.across.reach(&regions.regions[0].blocks[..1], None) {
            for value in regions.blocks[home].instructions() {
                // Operands come first in this order, so their costs are known.
                planner.price(value);
                let readers = value.reads().into_iter().filter_map(|r| regions.index_of(r.block));
                let away: Vec<usize> = readers.filter(|at| *at != home).collect();
                if !away.is_empty() {
                    let live_in = backward.reach(&away, Some(home));
                    live_in
                        .iter()
                        .filter_map(|at| starts.get(at))
                        .for_each(|r| planner.need(*r, value));
                }
            }
        }
        planner.live
    }
}

/// Whether `value` may be computed again from its operands. Nothing changes the `fixed` objects.
pub fn is_cheap(value: Value, fixed: &[Value]) -> bool {
    use Opcode::*;
    match value.opcode() {
        Some(UDiv | SDiv | URem | SRem) => value.operand(1).is_constant(),
        // Each use of a frozen value must see the same choice.
        Some(FDiv | FRem | Freeze) | None => false,
        Some(Call) => Builtin::called_by(value)
            .is_some_and(|each| each.takes_axis() || each == Builtin::LocalIndex),
        Some(opcode) => opcode.is_pure() || loads_from(value, fixed),
    }
}

struct Planner<'a> {
    regions: &'a Regions,
    uniformity: &'a Uniformity,
    /// For each value that can be recomputed, how many operations that takes.
    costs: HashMap<Value, u32>,
    listed: HashSet<(usize, Value)>,
    live: LiveValues,
}

impl Planner<'_> {
    fn price(&mut self, value: Value) {
        let is_cheap = is_cheap(value, &self.regions.private.fixed);
        let cost = |operand: Value| match self.regions.block_of(operand) {
            Some(_) if !self.uniformity.is_uniform(operand) => self.costs.get(&operand).copied(),
            _ => Some(0),
        };
        let total = is_cheap.then(|| value.operands().map(cost).sum::<Option<u32>>()).flatten();
        if let Some(total) = total.filter(|total| *total < LONGEST_RECIPE) {
            self.costs.insert(value, total + 1);
        }
    }

    fn need(&mut self, region: usize, value: Value) {
        let mut stack = vec![(value, false)];
        while let Some((value, operands_listed)) = stack.pop() {
            if operands_listed {
                self.live.inputs[region].push(value);
            } else if self.regions.block_of(value).is_some() && self.listed.insert((region, value))
            {
                stack.push((value, true));
                let passage = if self.costs.contains_key(&value) {
                    stack.extend(value.operands().map(|operand| (operand, false)));
                    Passage::Recomputed
                } else if self.uniformity.is_uniform(value) {
                    Passage::Uniform
                } else {
                    Passage::PerItem
                };
                if self.live.passages.insert(value, passage).is_none() {
                    self.live.values.push(value);
                }
            }
        }
    }
}
