//! Chooses what a copy of a body takes for granted.

use super::super::flow::TOP;
use super::super::memory::{self, Pattern};
use super::super::shape::{Base, LaneShape, LaneShapes};
use super::super::{Widening, ends};
use super::Kind;
use super::restart::Restart;
use crate::llvm::{Block, Compare, Opcode, Value};
use std::collections::HashSet;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Assumption {
    /// An extension, shift, mask or clamp leaves a progression one.
    Progression,
    /// A comparison comes out the same in all lanes.
    Agreement,
    /// A division has the same quotient in all lanes.
    OneRow,
    /// A window's step, which is the operand of this number, is 1.
    UnitStep(usize),
    /// The condition of a selection or a branch has this value.
    Choice(bool),
}

pub struct Assumptions<'a> {
    general: &'a Widening<'a>,
    kind: Kind,
    restart: Restart,
    /// The instructions that a guard can check, and that are likely enough to pass.
    candidates: HashSet<Value>,
}

impl<'a> Assumptions<'a> {
    /// `row` is the length of a work-group's rows.
    pub fn new(general: &'a Widening<'a>, kind: Kind, row: Option<u32>) -> Option<Self> {
        let (flow, restart) = (&general.flow, Restart::of(&general.body));
        // Some lane of nearly every vector is then at the edge of its group.
        let is_short_row = row.is_some_and(|row| row <= 2 * general.width());
        let is_candidate = |each: &Value| match each.opcode() {
            _ if general.shapes.of(*each).is_sure() || !restart.can_check(*each) => false,
            Some(opcode) if opcode.divides() => {
                let is_outermost = flow.level_of[flow.index[&each.block()]] == TOP;
                kind == Kind::Whole || (is_outermost && restart.is_early(*each))
            }
            Some(Opcode::SExt | Opcode::ZExt | Opcode::LShr | Opcode::AShr) => true,
            Some(Opcode::And | Opcode::Or | Opcode::Xor) => each.ty().bits() != Some(1),
            Some(Opcode::Mul) => is_tested_against_border(*each, 4),
            Some(Opcode::ICmp | Opcode::Call | Opcode::Select) => {
                kind == Kind::Whole
                    && !(is_short_row && is_within_group(general, *each, 5))
                    && !singles_out_a_lane(*each)
            }
            _ => false,
        };
        let instructions = flow.blocks.iter().flat_map(|block| block.instructions());
        let candidates: HashSet<_> = instructions.filter(is_candidate).collect();
        let can_split = || {
            !general.body.joins_sub_group()
                && candidates.iter().any(|each| each.opcode().is_some_and(Opcode::divides))
        };
        (!candidates.is_empty() && (kind == Kind::Whole || can_split())).then_some(Self {
            general,
            kind,
            restart,
            candidates,
        })
    }

    /// What to assume of an instruction whose operands have these `shapes`, and its shape then.
    pub fn about(&self, shapes: &LaneShapes, value: Value) -> Option<(Assumption, LaneShape)> {
        if !self.candidates.contains(&value) {
            return None;
        }
        let stride = |index: usize| {
            let shape = shapes.of(value.operand(index));
            shape.stride().filter(|_| shape.is_sure())
        };
        let short = |index: usize| {
            stride(index).filter(|it| ends::is_short(value.operand(index), *it, shapes.width))
        };
        let sure = |stride| LaneShape::Linear { stride, zeros: 0, sure: true };
        let (shape, base) = shapes.derive(value);
        match value.opcode()? {
            _ if shape.is_sure() => None,
            Opcode::ICmp => {
                let apart = short(0)?.wrapping_sub(short(1)?);
                ends::is_short(value.operand(0), apart, shapes.width)
                    .then_some((Assumption::Agreement, sure(0)))
            }
            Opcode::Select if stride(0) == Some(0) => {
                // An index that goes forwards is the one inside the borders.
                let rank = |stride: i64| (stride > 0, stride != 0);
                let (then, otherwise) = (stride(1)?, stride(2)?);
                let (way, stride) =
                    if rank(then) >= rank(otherwise) { (true, then) } else { (false, otherwise) };
                let is_assumed = !self.general.shapes.of(value.operand(0)).is_uniform();
                is_assumed.then_some((Assumption::Choice(way), sure(stride)))
            }
            Opcode::Mul => {
                let step = [0, 1].into_iter().find(|index| stride(*index) == Some(0))?;
                (stride(1 - step) == Some(1)).then_some((Assumption::UnitStep(step), sure(1)))
            }
            opcode if opcode.divides() => {
                let step = short(0).filter(|step| *step != 0 && stride(1) == Some(0))?;
                let reach = step.abs() * i64::from(shapes.width);
                let is_long = value.operand(1).as_int().is_none_or(|row| row >= reach);
                let stride = if matches!(opcode, Opcode::URem | Opcode::SRem) { step } else { 0 };
                (is_long && (step > 0 || self.kind == Kind::Whole))
                    .then_some((Assumption::OneRow, sure(stride)))
            }
            _ if base == Base::Ends && value.operands().all(|it| shapes.of(it).is_sure()) => {
                Some((Assumption::Progression, sure(shape.stride()?)))
            }
            _ => None,
        }
    }

    /// The assumptions of `hoped` that make an address sure, keep a branch or save a division. Each
    /// follows those that it builds on.
    pub fn useful(&self, hoped: &Widening<'_>) -> Vec<(Value, Assumption)> {
        let improves = |value: &Value| {
            hoped.shapes.of(*value).is_sure() && !self.general.shapes.of(*value).is_sure()
        };
        let all = || hoped.flow.blocks.iter().flat_map(|block| block.instructions());
        let root = |each: Value| match each.opcode()? {
            Opcode::Br => each.condition(),
            opcode if opcode.divides() => Some(each),
            _ => each.address(),
        };
        let (mut needed, mut pending) =
            (HashSet::new(), all().filter_map(root).collect::<Vec<_>>());
        while let Some(value) = pending.pop() {
            if improves(&value) && needed.insert(value) {
                pending.extend(value.operands());
            }
        }
        let assumed = |each: Value| Some((each, self.about(&hoped.shapes, each)?.0));
        let mut chosen: Vec<_> =
            all().filter(|each| needed.contains(each)).filter_map(assumed).collect();

        let branches = hoped.flow.blocks.iter().map(|block| block.terminator());
        let kept =
            branches.filter(|branch| branch.condition().is_some_and(|it| needed.contains(&it)));
        let taken =
            |branch: Value| Some((branch, Assumption::Choice(way_to_field(hoped, branch)?)));
        let taken: Vec<_> =
            kept.filter(|it| self.restart.can_check(*it)).filter_map(taken).collect();
        if taken.len() > 1 && !hoped.body.joins_sub_group() {
            chosen.extend(taken);
        }
        chosen
    }
}

/// Whether `value` follows from the index in the group and from constants alone.
pub fn is_within_group(general: &Widening<'_>, value: Value, depth: u32) -> bool {
    match value.is_instruction() {
        true => depth > 0 && value.operands().all(|it| is_within_group(general, it, depth - 1)),
        false => value.is_constant() || !general.shapes.of(value).is_uniform(),
    }
}

/// Whether an offset from `position` is compared or clamped, and none starts a loop. That tells where
/// a window starts, as in a convolution, from where a row does.
fn is_tested_against_border(position: Value, depth: u32) -> bool {
    let users = position.users();
    let tests = |user: &Value| match user.opcode() {
        Some(Opcode::Add | Opcode::Sub) => depth > 0 && is_tested_against_border(*user, depth - 1),
        _ => user.is(Opcode::ICmp) || ends::is_clamp(*user),
    };
    users.iter().any(tests) && !users.iter().any(|user| user.is(Opcode::Phi))
}

/// Whether `compare` only picks the one work-item that does something more, as in `if (i == 0)`.
fn singles_out_a_lane(compare: Value) -> bool {
    let is_equal = compare.is_comparison(Compare::Equal);
    let skips = |user: &Value| {
        user.is(Opcode::Br) && user.block().successors()[usize::from(is_equal)].is_join()
    };
    compare.is(Opcode::ICmp)
        && compare.splits_below().is_none()
        && compare.users().iter().all(skips)
}

/// The condition with which `branch` enters a block that it could skip, if that block has an access
/// that could join a group. With such branches gone, a work-item's elements share one block.
fn way_to_field(hoped: &Widening<'_>, branch: Value) -> Option<bool> {
    let (flow, ways) = (&hoped.flow, branch.block().successors());
    let level = |block: &Block| flow.level_of[flow.index[block]];
    let way = ways.iter().position(|way| !way.is_join())?;
    let is_field = |access: Value| {
        let stride = access.address().map(|address| hoped.shapes.of(address).stride());
        access.is_plain_access() && memory::pattern(access, stride.flatten()) == Pattern::Scattered
    };
    (ways[1 - way].is_join()
        && level(&ways[0]) == level(&ways[1])
        && ways[way].instructions().into_iter().any(is_field))
    .then_some(way == 0)
}
