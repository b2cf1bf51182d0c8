//! Ends a row of work-items where the rest would do nothing, as under `if (local_id < half)` in a
//! tree reduction, or under `if (local_id == 0)`.
//!
//! A *guard* is a comparison that holds for some first part of a row. If a work-item fails every
//! guard that it meets, and that leaves it nothing to do, then the same goes for all after it.

use super::state::ItemState;
use crate::cpu::regions::Regions;
use crate::cpu::regions::live::{LiveValues, Passage};
use crate::cpu::regions::uniformity::Uniformity;
use crate::llvm::{Block, Builder, Compare, Opcode, Type, Value};
use crate::portable::builtins::Builtin;
use device_image::cpu_abi::MAX_GROUP_SIZE;
use std::collections::{BTreeMap, HashSet};

/// How deep a branch's condition is searched for a guard.
const DEEPEST: u32 = 4;

/// A comparison, and the value that it has in the first part of a row.
type Guard = (Value, bool);

/// Up to this many work-items run faster one by one than in a vector with most lanes off.
const FEW: i64 = 8;

pub struct Guards {
    /// For each region, those that its idle work-items meet, with the blocks that end in them. It has
    /// none unless those work-items do nothing.
    regions: Vec<Vec<(usize, Guard)>>,
    /// For each region, whether they all admit few.
    few: Vec<bool>,
}

impl Guards {
    pub fn of(regions: &Regions, live: &LiveValues, uniformity: &Uniformity) -> Self {
        let search = Search { regions, live, uniformity };
        // Without barriers nothing is known of uniform values.
        let is_known = regions.regions.len() > 1;
        let guards =
            |start| is_known.then(|| search.guards_from(start)).flatten().unwrap_or_default();
        let regions: Vec<_> =
            regions.regions.iter().map(|region| guards(region.blocks[0])).collect();
        let few = regions.iter().map(|all| all.iter().all(|(_, guard)| admits_few(*guard)));
        Self { few: few.collect(), regions }
    }
}

/// Whether a guard holds for a known few, and not for a few sub-groups.
fn admits_few((comparison, _): Guard) -> bool {
    let is_id = |value: Value| {
        let whole =
            |it: &Value| matches!(it.opcode()?, Opcode::Trunc | Opcode::And).then(|| it.operand(0));
        std::iter::successors(Some(value), whole).any(|it| Builtin::called_by(it).is_some())
    };
    is_id(comparison.operand(0)) && comparison.operand(1).as_int().is_some_and(|bound| bound <= FEW)
}

struct Search<'a> {
    regions: &'a Regions,
    live: &'a LiveValues,
    uniformity: &'a Uniformity,
}

impl Search<'_> {
    /// The guards that idle work-items may meet, if they all take one path and leave no trace.
    fn guards_from(&self, start: usize) -> Option<Vec<(usize, Guard)>> {
        let (mut pending, mut seen, mut found) = (vec![start], HashSet::new(), Vec::new());
        let mut edges = HashSet::new();
        while let Some(at) = pending.pop() {
            if !seen.insert(at) {
                continue;
            }
            let (block, ways) = (self.regions.blocks[at], &self.regions.within.0[at]);
            if !block.instructions().into_iter().all(has_no_effect) {
                return None;
            }
            let (jump, known) = (block.terminator(), pending.len());
            match jump.condition().filter(|choice| !self.uniformity.is_uniform(*choice)) {
                None => pending.extend(ways),
                Some(choice) => {
                    let guarded = |way: bool| Some((self.guard(choice, way, 0)?, way));
                    let (guard, way) = jump
                        .is(Opcode::Br)
                        .then(|| [true, false].into_iter().find_map(guarded))??;
                    found.push((at, guard));
                    pending.push(ways[usize::from(way)]);
                }
            }
            edges.extend(pending[known..].iter().map(|&to| (block, self.regions.blocks[to])));
        }
        let blocks: Vec<usize> = seen.into_iter().collect();
        let mut instructions = self.regions.instructions(&blocks);
        instructions.all(|each| self.stores_nothing_new(each, &edges)).then_some(found)
    }

    /// Whether `value` is not kept, or on a path of `edges` is only what its array holds already.
    fn stores_nothing_new(&self, value: Value, edges: &HashSet<(Block, Block)>) -> bool {
        let Some(owner) = self.live.owners.get(&value) else { return true };
        let (mut pending, mut seen) = (vec![value], HashSet::from([value]));
        while let Some(phi) = pending.pop() {
            if !phi.is(Opcode::Phi) {
                return false;
            }
            let sources =
                phi.incoming().into_iter().filter(|it| edges.contains(&(it.1, phi.block())));
            for (source, _) in sources.filter(|(source, _)| seen.insert(*source)) {
                match self.live.owners.get(&source) {
                    // If it is computed on the path, it is asked about too.
                    Some(other) if other == owner => {}
                    None if source.is_instruction()
                        && edges.iter().any(|it| it.1 == source.block())
                        && !self.live.passages.contains_key(&source) =>
                    {
                        pending.push(source)
                    }
                    _ => return false,
                }
            }
        }
        true
    }

    /// A guard that holds whenever `condition` is `wanted`.
    fn guard(&self, condition: Value, wanted: bool, depth: u32) -> Option<Guard> {
        // The parts of a condition that is kept for each work-item are gone.
        if depth > DEEPEST || self.live.passages.get(&condition) == Some(&Passage::PerItem) {
            return None;
        } else if let Some(parts) = condition.conjuncts(wanted) {
            return parts.into_iter().find_map(|part| self.guard(part, wanted, depth + 1));
        }
        let bounds = |index: usize| {
            rises_along_row(condition.operand(index))
                && self.uniformity.is_uniform(condition.operand(1 - index))
        };
        let is_guard = match condition.holds_when_less() {
            Some(is_less) => bounds(usize::from(is_less != wanted)),
            None => {
                condition.is_comparison(if wanted { Compare::Equal } else { Compare::NotEqual })
                    && condition.operand(1).as_int() == Some(0)
                    && bounds(0)
            }
        };
        is_guard.then_some((condition, wanted))
    }
}

fn has_no_effect(instruction: Value) -> bool {
    use Opcode::*;
    match instruction.opcode() {
        Some(Br | Switch | Ret | Phi) => true,
        Some(Load) => instruction.is_plain_access(),
        Some(Call) => instruction.callee().is_some_and(|callee| callee.is_pure()),
        opcode => opcode.is_some_and(Opcode::is_pure),
    }
}

/// Whether `value` is a small number that never falls from one work-item of a row to the next.
fn rises_along_row(mut value: Value) -> bool {
    use Opcode::*;
    let all_ids = i64::from(MAX_GROUP_SIZE - 1);
    loop {
        let constant = || value.operand(1).as_int();
        let is_shift_up = |it: Value| it.is(Shl) && it.operand(1) == Value::i64(32);
        value = match (value.opcode(), Builtin::called_by(value)) {
            (_, Some(Builtin::LocalIndex)) => return true,
            (_, Some(Builtin::LocalId)) => return value.operand(0).as_int() == Some(0),
            (Some(Trunc), _) if value.ty().bits() >= Some(16) => value.operand(0),
            (Some(ZExt | SExt), _) => value.operand(0),
            (Some(And), _) if constant().is_some_and(|mask| mask & all_ids == all_ids) => {
                value.operand(0)
            }
            (Some(AShr), _) if constant() == Some(32) && is_shift_up(value.operand(0)) => {
                value.operand(0).operand(0)
            }
            (Some(LShr | AShr), _) if constant().is_some() => value.operand(0),
            _ => return false,
        };
    }
}

/// Has each work-item say whether it passed a guard.
pub struct Idling {
    guards: Guards,
    /// A work-item's own variable.
    has_passed: Value,
    /// The variable in which the latest work-item has left that.
    pub is_busy: Value,
}

impl Idling {
    pub fn new(b: &Builder, regions: &Regions, mut guards: Guards, state: &ItemState) -> Self {
        let [has_passed, is_busy] = [(); 2].map(|()| b.local(Type::int(32)));
        if state.items_leave_early() {
            // Each work-item must then note where it goes.
            guards.regions.fill(Vec::new());
        }
        for (at, (comparison, wanted)) in BTreeMap::from_iter(guards.regions.concat()) {
            let b = Builder::before(regions.blocks[at].terminator());
            // Only the whole condition is known not to be poison.
            let holds = b.freeze(state.read(&b, comparison));
            let passes = b.convert(if wanted { holds } else { b.not(holds) }, Type::int(32));
            b.store(b.binary(Opcode::Or, b.read(has_passed), passes), has_passed);
        }
        Self { guards, has_passed, is_busy }
    }

    pub fn may_stop(&self, region: usize) -> bool {
        !self.guards.regions[region].is_empty()
    }

    pub fn has_few_busy(&self, region: usize) -> bool {
        self.may_stop(region) && self.guards.few[region]
    }

    /// Builds the start of a work-item's turn in a region.
    pub fn enter(&self, b: &Builder, region: usize) {
        if self.may_stop(region) {
            b.store(Value::i32(0), self.has_passed);
        }
    }

    /// Builds its end.
    pub fn leave(&self, b: &Builder, region: usize) {
        if self.may_stop(region) {
            b.store(b.read(self.has_passed), self.is_busy);
        }
    }
}
