//! Runs a loop as scalar code, for one lane after another, in the middle of vector code.
//!
//! Code with collectives must be vectorised, but a loop in it may do nothing that vectors are good
//! at, as when each work-item walks its own part of an array.

use super::Widening;
use super::flow::{Flow, TOP};
use super::memory::{self, Pattern};
use super::speculation::Marker;
use super::wide::{Lanes, Wide};
use crate::llvm::{Block, Compare, Opcode, Type, Value};
use crate::portable::address;
use crate::portable::builtins::Builtin;
use std::collections::{HashMap, HashSet};

/// The blocks of a loop and of those inside it, the header first.
fn blocks_of(flow: &Flow, level: usize) -> Vec<usize> {
    let is_inside = |block: &usize| {
        let outwards = |inner: &usize| (*inner != TOP).then(|| flow.levels[*inner].parent);
        std::iter::successors(Some(flow.level_of[*block]), outwards).any(|each| each == level)
    };
    (flow.levels[level].header..flow.blocks.len()).filter(is_inside).collect()
}

/// The outermost loops that are better run so.
pub fn choose(widening: &Widening<'_>) -> HashSet<usize> {
    let (flow, mut chosen, mut covered) = (&widening.flow, HashSet::new(), HashSet::new());
    // Lanes in step may count on each other at a volatile access, and share the lines of an array.
    let needs_lanes = |each: Value| match each.address() {
        Some(at) if each.is_plain_access() => {
            memory::pattern(each, widening.shapes.of(at).stride()) == Pattern::Adjacent
                && !address::origins(at).iter().all(|origin| origin.is(Opcode::Alloca))
        }
        Some(_) => !each.is(Opcode::AtomicRmw),
        None => {
            each.is(Opcode::Fence)
                || Builtin::called_by(each).is_some()
                || Marker::called_by(each).is_some()
        }
    };
    let uneven = widening.uneven_loops();
    for level in 1..flow.levels.len() {
        if covered.contains(&flow.levels[level].parent) {
            covered.insert(level);
            continue;
        }
        let blocks = blocks_of(flow, level);
        let mut instructions = blocks.iter().flat_map(|&at| flow.blocks[at].instructions());
        if !instructions.any(needs_lanes) && widening.is_better_scalar(level, &blocks, &uneven) {
            chosen.insert(level);
            covered.insert(level);
        }
    }
    chosen
}

/// Where the lanes are after a loop.
pub struct Outcome {
    /// The values that it passes on.
    pub values: HashMap<Value, Wide>,
    /// Its edges to other blocks, each with the lanes that took it.
    pub edges: Vec<(usize, usize, Value)>,
}

/// Builds the loop `level`. `input` gives the values from outside, and its header's phis at first.
pub fn build(
    flow: &Flow,
    level: usize,
    lanes: Lanes<'_>,
    mut input: impl FnMut(Value) -> Wide,
) -> Outcome {
    let (b, indices) = (lanes.b, blocks_of(flow, level));
    let blocks: Vec<Block> = indices.iter().map(|&at| flow.blocks[at]).collect();
    let instructions: Vec<Value> = blocks.iter().flat_map(|block| block.instructions()).collect();
    let inside: HashSet<Value> = instructions.iter().copied().collect();
    let copies = Block::clone_all(&blocks);
    copies.iter().for_each(|copy| copy.move_to(b.block().function()));
    let copied: Vec<Value> = copies.iter().flat_map(|block| block.instructions()).collect();
    let copy_of: HashMap<Value, Value> = instructions.iter().copied().zip(copied.clone()).collect();

    let params = blocks[0].function().params();
    let is_input = |value: &Value| {
        params.contains(value)
            || (value.is_instruction() && value.block().function() == blocks[0].function())
    };
    let mut seen = HashSet::new();
    let outer =
        copied.iter().flat_map(|it| it.operands()).filter(|it| is_input(it) && seen.insert(*it));
    let mut spill = |value: Value| (value, Spilled::of(lanes, value.ty(), input(value)));
    let outer: Vec<_> = outer.map(&mut spill).collect();
    let starts: Vec<_> = blocks[0].phis().into_iter().map(spill).collect();

    let leaving = |(&from, copy): (&usize, &Block)| {
        let targets = flow.successors[from].iter().filter(|to| !indices.contains(to));
        targets.map(|&to| (from, to, *copy)).collect::<Vec<_>>()
    };
    let edges: Vec<_> = indices.iter().zip(&copies).flat_map(leaving).collect();
    let (ways, mut results) =
        (Spilled::empty(lanes, Type::int(32)), Vec::<(Value, Spilled)>::new());
    lanes.each_active(|lane| {
        let inputs = outer.iter().map(|(value, all)| (*value, all.read(lanes, lane))).collect();
        copied.iter().for_each(|copy| copy.remap(&inputs));
        for (phi, all) in &starts {
            copy_of[phi].add_incoming(all.read(lanes, lane), b.block());
        }
        b.jump(copies[0]);
        let next = b.new_block();
        for (way, &(from, to, copy)) in edges.iter().enumerate() {
            b.move_to(b.new_block());
            copy.redirect(flow.blocks[to], b.block());
            ways.write(lanes, lane, Value::i32(way as u32));
            let passed =
                flow.blocks[to].phis().into_iter().map(|phi| phi.coming_from(flow.blocks[from]));
            for value in passed.filter(|value| inside.contains(value)) {
                if !results.iter().any(|(known, _)| *known == value) {
                    results.push((value, Spilled::empty(lanes, value.ty())));
                }
                let all = results.iter().find(|(known, _)| *known == value).expect("it is there");
                all.1.write(lanes, lane, copy_of[&value]);
            }
            b.jump(next);
        }
        b.move_to(next);
    });

    let took = |way: usize| match edges.len() {
        1 => lanes.active(),
        _ => {
            let way = b.splat(Value::i32(way as u32), lanes.width);
            lanes.among(b.compare(Compare::Equal, ways.read_all(lanes), way))
        }
    };
    Outcome {
        values: results.iter().map(|(it, all)| (*it, Wide::varying(all.read_all(lanes)))).collect(),
        edges: edges
            .iter()
            .enumerate()
            .map(|(way, &(from, to, _))| (from, to, took(way)))
            .collect(),
    }
}

/// The lanes' values, in a form in which any one of them is quick to reach.
enum Spilled {
    Progression(Wide),
    /// A variable that holds values of this type. Truth values take a byte each there.
    Array(Value, Type),
}

impl Spilled {
    fn stored(ty: Type) -> Type {
        if ty == Type::int(1) { Type::int(8) } else { ty }
    }

    fn empty(lanes: Lanes<'_>, ty: Type) -> Self {
        Self::Array(lanes.b.local(lanes.widen(Self::stored(ty))), ty)
    }

    fn of(lanes: Lanes<'_>, ty: Type, value: Wide) -> Self {
        if value.sure().is_some() {
            return Self::Progression(value);
        }
        let all = lanes.b.convert(lanes.spread(value), lanes.widen(Self::stored(ty)));
        let array = lanes.b.local(all.ty());
        lanes.b.store(all, array);
        Self::Array(array, ty)
    }

    fn read(&self, lanes: Lanes<'_>, lane: Value) -> Value {
        match *self {
            Self::Progression(value) => lanes.pick(value, lane),
            Self::Array(array, ty) => {
                let (b, stored) = (lanes.b, Self::stored(ty));
                b.convert(b.load(stored, b.element(stored, array, lane)), ty)
            }
        }
    }

    fn write(&self, lanes: Lanes<'_>, lane: Value, value: Value) {
        if let Self::Array(array, ty) = *self {
            let (b, stored) = (lanes.b, Self::stored(ty));
            b.store(b.convert(value, stored), b.element(stored, array, lane));
        }
    }

    fn read_all(&self, lanes: Lanes<'_>) -> Value {
        match *self {
            Self::Progression(value) => lanes.spread(value),
            Self::Array(array, ty) => lanes.b.convert(lanes.b.read(array), lanes.widen(ty)),
        }
    }
}
