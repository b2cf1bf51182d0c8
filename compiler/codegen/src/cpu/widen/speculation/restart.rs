//! Finds how far a body can run and still be started again, and moves guards into that part.

use super::super::aliasing::{self, Aliasing, Object};
use super::super::{Body, division, motion};
use super::Marker;
use crate::graph::Graph;
use crate::llvm::{Block, Builder, Opcode, Value};
use crate::portable::builtins::Builtin;
use std::collections::{HashMap, HashSet};

pub struct Restart {
    /// The instructions that no lasting effect can come before.
    early: HashSet<Value>,
    /// Those that could run anywhere after their operands.
    is_harmless: HashSet<Value>,
    /// The others that could be made early, with all that they need.
    movable: HashSet<Value>,
    /// For each block, the last early instruction that is on every way to its end.
    last_early: HashMap<Block, Value>,
}

impl Restart {
    pub fn of(body: &Body) -> Self {
        let all = body.function.blocks();
        let order = Graph::of_blocks(&all).0.reach(&[0], None);
        let blocks: Vec<Block> = order.iter().map(|&at| all[at]).collect();
        let (graph, aliasing) = (Graph::of_blocks(&blocks).0, Aliasing::of(body));
        let lasting = lasting_effects(body, &aliasing);
        let has_effect =
            |at: &usize| blocks[*at].instructions().iter().any(|it| lasting.contains(it));
        let after = (0..blocks.len()).filter(has_effect).flat_map(|at| graph.0[at].clone());
        let late: HashSet<_> = graph.reach(&after.collect::<Vec<_>>(), None).into_iter().collect();
        let dominators = graph.reversed().post_dominators(&[0]);

        let is_harmless = body
            .instructions()
            .filter(|it| motion::is_harmless(*it) || aliasing.is_argument(*it))
            .collect();
        let [early, movable] = [(); 2].map(|()| HashSet::new());
        let mut this = Self { early, is_harmless, movable, last_early: HashMap::new() };
        for (at, block) in blocks.iter().enumerate() {
            let mut last = dominators[at].map(|dominator| this.last_early[&blocks[dominator]]);
            let mut is_early = !late.contains(&at);
            for each in block.instructions() {
                if is_early {
                    last = Some(each);
                    is_early = !lasting.contains(&each);
                }
                if is_early {
                    this.early.insert(each);
                } else if this.is_harmless.contains(&each) && this.has_operands(each) {
                    this.movable.insert(each);
                }
            }
            this.last_early.extend(last.map(|last| (*block, last)));
        }
        this
    }

    pub fn is_early(&self, instruction: Value) -> bool {
        self.early.contains(&instruction)
    }

    /// Whether a block ends after a lasting effect.
    pub fn is_late(&self, block: Block) -> bool {
        !self.is_early(block.terminator())
    }

    fn has_operands(&self, instruction: Value) -> bool {
        let is_ready =
            |it: Value| !it.is_instruction() || self.is_early(it) || self.movable.contains(&it);
        instruction.operands().all(is_ready)
    }

    /// Whether a guard on the operands of `instruction` can be made early.
    pub fn can_check(&self, instruction: Value) -> bool {
        self.is_early(instruction)
            || (self.has_operands(instruction) && !division::is_by_variable(instruction))
    }

    /// Makes every guard early, or says that one cannot be.
    pub fn advance_guards(mut self, body: &Body) -> bool {
        let late = guards(body.instructions()).filter(|guard| !self.is_early(*guard));
        let late: Vec<_> = late.collect();
        let is_possible = late.iter().all(|guard| self.has_operands(*guard));
        // Each instruction goes to its own block's place, so that it stays before all of its users.
        let mut pending = if is_possible { late } else { Vec::new() };
        pending.reverse();
        while let Some(&each) = pending.last() {
            let missing = each.operands().find(|it| it.is_instruction() && !self.is_early(*it));
            if let Some(operand) = missing {
                pending.push(operand);
            } else {
                Builder::before(self.last_early[&each.block()]).take(each);
                self.early.insert(each);
                pending.pop();
            }
        }
        is_possible
    }

    /// Moves the guards of each block ahead of its accesses where it can, since no group of accesses
    /// reaches past one.
    pub fn gather_guards(&self, body: &Body) {
        for block in body.function.blocks() {
            // The first access since the last guard that stayed, and what has come since then.
            let (mut place, mut passed) = (None, HashSet::new());
            for each in block.instructions() {
                if Marker::called_by(each) == Some(Marker::Guard) {
                    let (is_later, may_move) =
                        (|it| passed.contains(&it), |it| self.is_harmless.contains(&it));
                    match place.and_then(|place| motion::advance(each, place, is_later, may_move)) {
                        Some(moved) => moved.iter().for_each(|it| _ = passed.remove(it)),
                        None => (place, passed) = (None, HashSet::new()),
                    }
                } else if place.is_some()
                    || (each.address().is_some() && !self.is_harmless.contains(&each))
                {
                    place.get_or_insert(each);
                    passed.insert(each);
                }
            }
        }
    }
}

fn guards(instructions: impl Iterator<Item = Value>) -> impl Iterator<Item = Value> {
    instructions.filter(|each| Marker::called_by(*each) == Some(Marker::Guard))
}

/// What a second start would do twice, or would see the results of.
///
/// Each start has its own private variables. A store to the group's memory is made again in the same
/// way, provided that the body never reads that memory.
fn lasting_effects(body: &Body, aliasing: &Aliasing) -> HashSet<Value> {
    let is_opaque = |each: Value| {
        aliasing::has_other_effects(each)
            && Marker::called_by(each).is_none()
            && !each.calls("llvm.trap")
            && !Builtin::called_by(each).is_some_and(Builtin::joins_sub_group)
    };
    let mut read = Vec::new();
    for each in body.instructions().filter(|each| !each.is(Opcode::Store)) {
        let unknown = || is_opaque(each).then_some(Object::Unknown).into_iter().collect();
        for object in each.address().map_or_else(unknown, |address| aliasing.objects(address)) {
            if !read.contains(&object) {
                read.push(object);
            }
        }
    }
    let lasts = |object: &Object| match object {
        Object::Private(_) => false,
        Object::Group(_) => read.iter().any(|other| other.may_be(*object)),
        _ => true,
    };
    let is_lasting = |each: &Value| {
        is_opaque(*each)
            || (each.is(Opcode::Store) && aliasing.objects(each.operand(1)).iter().any(lasts))
    };
    body.instructions().filter(is_lasting).collect()
}
