//! Unrolls the loops in which each work-item walks along a row of its own.
//!
//! The accesses of several iterations then make a [group](super::groups), which takes a piece of each
//! lane's row and transposes the pieces. Each work-item's operations keep their order.

use super::aliasing::has_other_effects;
use super::flow::{Flow, Level, Node, TOP};
use super::groups::CHUNK;
use super::groups::location::{Location, Term};
use super::memory::{self, Pattern};
use super::{Body, Widening, motion};
use crate::graph::Graph;
use crate::llvm::{Block, Builder, Metadata, Opcode, Value};
use crate::portable::address;

/// The most instructions in an unrolled loop.
const LONGEST: usize = 640;

impl Widening<'_> {
    /// Whether a loop transposes pieces of the lanes' rows.
    pub fn walks_rows(&self) -> bool {
        let this = self.usual();
        let walks = |access: Value| {
            let (block, flow) = (access.block(), &this.flow);
            flow.level_of[flow.index[&block]] != TOP && step_along_row(this, access).is_some()
        };
        this.groups.far_apart().any(walks)
    }
}

/// `widening` with those loops unrolled, if it has any.
pub fn unrolled(widening: Widening<'_>) -> Widening<'_> {
    let levels = 1..widening.flow.levels.len();
    let counts: Vec<_> = levels.map(|level| (level, count(&widening, level))).collect();
    if counts.iter().all(|(_, count)| count.is_none()) {
        return widening;
    }
    let mut body = widening.body.duplicate();
    let (flow, blocks) = (&widening.flow, widening.body.function.blocks());
    for (old, new) in blocks.iter().zip(body.function.blocks()) {
        let Some(&at) = flow.index.get(old) else { continue };
        let is_latch = |(level, _): &&(usize, _)| {
            flow.successors[at].contains(&flow.levels[*level].header)
                && at >= flow.levels[*level].header
        };
        if let Some((_, count)) = counts.iter().find(is_latch) {
            let property = match count {
                Some(count) => Metadata::property(
                    "llvm.loop.unroll.count",
                    &[Metadata::constant(Value::i32(*count))],
                ),
                None => Metadata::property("llvm.loop.unroll.disable", &[]),
            };
            new.terminator().set_loop_properties(&[property]);
            count.inspect(|_| hide_trip_count(new));
        }
    }
    body.tidy("loop-unroll<O2;runtime;no-peeling>,early-cse,dce");
    gather_loads(&body);
    let unrolled = widening.sibling(body);
    // Stores that may overlap the rows can keep the accesses apart.
    if unrolled.groups.count() > widening.groups.count() { unrolled } else { widening }
}

/// LLVM gives a loop of unknown length another for the iterations that are left over. One of known
/// length would get an exit in its middle, which parts the accesses.
fn hide_trip_count(block: Block) {
    let compare = block.terminator().condition().filter(|it| it.is(Opcode::ICmp));
    if let Some(compare) = compare.filter(|it| it.operand(1).is_constant()) {
        let b = Builder::before(block.function().entry().start());
        compare.set_operand(1, b.freeze(compare.operand(1)));
    }
}

/// The blocks of an innermost loop, the header first. If there are several, none may write memory
/// or leave the loop before its end, so that loads can move among them.
fn blocks_of(flow: &Flow, level: usize) -> Option<Vec<Block>> {
    let Level { nodes, header, exits, .. } = &flow.levels[level];
    let index = |node: &Node| if let Node::Block(index) = node { Some(*index) } else { None };
    let indices: Vec<usize> = nodes.iter().map(index).collect::<Option<_>>()?;
    let is_plain = |&at: &usize| {
        let (targets, instructions) = (&flow.successors[at], flow.blocks[at].instructions());
        (targets.contains(header) || !targets.iter().any(|to| exits.contains(to)))
            && !instructions.into_iter().any(|it| it.is(Opcode::Store) || has_other_effects(it))
    };
    (indices.len() == 1 || indices.iter().all(is_plain))
        .then(|| indices.iter().map(|&at| flow.blocks[at]).collect())
}

/// Moves the loads that each iteration makes to the header of their loop, where they can be grouped.
fn gather_loads(body: &Body) {
    let flow = Flow::of(body.function);
    let dominators = Graph(flow.successors.clone()).reversed().post_dominators(&[0]);
    for level in 1..flow.levels.len() {
        let (header, Some(blocks)) = (flow.levels[level].header, blocks_of(&flow, level)) else {
            continue;
        };
        let latch = (header..flow.blocks.len()).find(|&at| flow.successors[at].contains(&header));
        let always =
            std::iter::successors(latch, |&at| dominators[at]).take_while(|&at| at != header);
        let always: Vec<_> = always.map(|at| flow.blocks[at]).collect();
        let rows: Vec<_> = blocks[0]
            .instructions()
            .into_iter()
            .filter_map(Value::address)
            .flat_map(address::origins)
            .collect();
        let is_of_row = |load: &Value| {
            load.address().is_some_and(|at| address::origins(at).iter().all(|it| rows.contains(it)))
        };
        for load in always.iter().rev().flat_map(|block| block.instructions()).filter(is_of_row) {
            let is_later = |it: Value| blocks[1..].contains(&it.block());
            motion::advance(load, blocks[0].terminator(), is_later, motion::is_harmless);
        }
    }
}

/// How many iterations of a level's loop fill a chunk, if it walks along rows.
fn count(widening: &Widening<'_>, level: usize) -> Option<u32> {
    let blocks = blocks_of(&widening.flow, level)?;
    if widening.plan.0[level].diverges || widening.body.joins_sub_group() {
        return None;
    }
    let instructions: Vec<_> = blocks.iter().flat_map(|block| block.instructions()).collect();
    let first = blocks[0].instructions().into_iter();
    let steps = first.filter_map(|access| step_along_row(widening, access));
    let count = CHUNK as u32 / steps.filter(|step| *step < CHUNK as u32).min()?;
    let counts =
        std::iter::successors(Some(count), |count| Some(count / 2)).take_while(|it| *it > 1);
    counts.into_iter().find(|count| *count as usize * instructions.len() <= LONGEST)
}

/// The bytes that `access` advances in each iteration of its block, if that is along a lane's row.
fn step_along_row(widening: &Widening<'_>, access: Value) -> Option<u32> {
    let address = access.address().filter(|_| access.is_plain_access())?;
    let (stride, block) = (widening.shapes.of(address).stride(), access.block());
    (memory::pattern(access, stride) == Pattern::Scattered).then_some(())?;
    let step = step(&Location::hoped_for(address, block, &widening.shapes).terms, block)?;
    let is_short = step.unsigned_abs() < stride.map_or(u64::MAX, i64::unsigned_abs);
    u32::try_from(step.unsigned_abs()).ok().filter(|step| is_short && step.is_power_of_two())
}

/// How much a sum of `terms` grows in each iteration of the loop that `block` starts.
fn step(terms: &[Term], block: Block) -> Option<i64> {
    let of_term = |&Term { value, factor, .. }: &Term| {
        if !value.is_instruction() || value.block() != block {
            return Some(0);
        }
        let incoming = value.is(Opcode::Phi).then(|| value.incoming())?;
        let distance = |(next, _)| Location::exact(value).distance_to(&Location::exact(next));
        incoming.into_iter().find_map(distance)?.checked_mul(factor)
    };
    terms.iter().try_fold(0i64, |sum, term| sum.checked_add(of_term(term)?))
}
