//! Decides where vector code goes after each node, keeping the branches on which lanes agree.
//!
//! When lanes part ways, the earliest target runs next and the others become *pending*: they run
//! when the order reaches them. This is Moll and Hack's partial linearisation (PLDI 2018), with a
//! test that skips a node which no lane has reached. So a node always runs with at least one lane,
//! and if nothing is pending, with all the lanes of its level.

use super::flow::{Flow, Node, Place, TOP};
use crate::llvm::{Block, Opcode};
use std::collections::{BTreeSet, HashSet};

/// A position among a level's nodes. One past the last is the end of an iteration.
type Position = usize;

#[derive(Clone, Copy)]
pub enum Next {
    At(Position),
    /// Out of a loop that all lanes leave together, on the way to this block.
    Leave(usize),
}

#[derive(Clone, Default)]
pub struct Step {
    /// Where other lanes may be waiting while this node runs.
    pub pending: BTreeSet<Position>,
    /// Whether control may get here with no lane. It then goes to the first pending position.
    pub may_be_empty: bool,
    /// Whether lanes may leave for different targets.
    pub diverges: bool,
    /// Where to go for each of the node's targets. If it diverges they are all the same.
    pub next: Vec<Next>,
}

#[derive(Clone, Default)]
pub struct LevelOrder {
    /// One for each node, and one for the end.
    pub steps: Vec<Step>,
    /// Whether lanes may leave the loop in different iterations or by different exits.
    pub diverges: bool,
}

pub struct BlockOrder(pub Vec<LevelOrder>);

impl BlockOrder {
    /// `diverges` says whether lanes may disagree on a block's branch. They leave the `serial` loops
    /// one by one.
    pub fn of(flow: &Flow, serial: &HashSet<usize>, diverges: impl Fn(usize) -> bool) -> Self {
        let mut levels = vec![LevelOrder::default(); flow.levels.len()];
        for level in (0..levels.len()).rev() {
            let node_diverges = |node| match node {
                Node::Block(block) => flow.successors[block].len() > 1 && diverges(block),
                Node::Loop(inner) => levels[inner].diverges && flow.levels[inner].exits.len() > 1,
            };
            levels[level] = [false, true]
                .into_iter()
                .skip(serial.contains(&level).into())
                .find_map(|diverges| plan_level(flow, level, diverges, node_diverges))
                .expect("any loop can be planned as a divergent one");
        }
        Self(levels)
    }

    /// Whether other lanes may already be waiting at `target` when lanes jump there `from`.
    pub fn blends(&self, flow: &Flow, from: usize, target: usize) -> bool {
        let (mut level, mut position) = (flow.level_of[from], flow.position[from]);
        let mut left_apart = false;
        loop {
            match flow.place(level, target) {
                Place::Again => return false,
                Place::Node(at) => {
                    return left_apart || self.0[level].steps[position].pending.contains(&at);
                }
                Place::Outside => {
                    left_apart |= self.0[level].diverges;
                    (level, position) = flow.home[flow.levels[level].header];
                }
            }
        }
    }

    /// The blocks that lanes may reach by different edges or at different times.
    pub fn blended_blocks(&self, flow: &Flow) -> Vec<Block> {
        let edges = flow.successors.iter().enumerate();
        let edges = edges.flat_map(|(from, targets)| targets.iter().map(move |to| (from, *to)));
        edges
            .filter(|&(from, to)| self.blends(flow, from, to))
            .map(|(_, to)| flow.blocks[to])
            .collect()
    }
}

/// `None` if the loop is said not to diverge, but does.
fn plan_level(
    flow: &Flow,
    level: usize,
    diverges: bool,
    node_diverges: impl Fn(Node) -> bool,
) -> Option<LevelOrder> {
    let nodes = &flow.levels[level].nodes;
    let end = nodes.len();
    let mut steps = vec![Step::default(); end + 1];
    for (position, &node) in nodes.iter().enumerate() {
        let pending = steps[position].pending.clone();
        let parts = node_diverges(node);
        let mut targets: Vec<Next> = Vec::new();
        for &target in flow.targets(node) {
            targets.push(match flow.place(level, target) {
                Place::Node(at) => Next::At(at),
                Place::Outside if !diverges && (parts || !pending.is_empty()) => return None,
                Place::Outside if !diverges => Next::Leave(target),
                Place::Again | Place::Outside => Next::At(end),
            });
        }
        if matches!(node, Node::Block(b) if level == TOP && flow.blocks[b].terminator().is(Opcode::Ret))
        {
            targets.push(Next::At(end));
        }

        if steps[position].may_be_empty && !pending.is_empty() {
            go(&mut steps, &pending, &[]);
        }
        let position_of = |next: &Next| if let Next::At(at) = next { Some(*at) } else { None };
        let all: Vec<Position> = targets.iter().filter_map(position_of).collect();
        for next in &mut targets {
            if let Next::At(at) = next {
                *at = go(&mut steps, &pending, if parts { &all } else { std::slice::from_ref(at) });
            }
        }
        let step = &mut steps[position];
        (step.next, step.diverges) = (targets, parts);
        step.may_be_empty &= !pending.is_empty();
    }
    Some(LevelOrder { steps, diverges })
}

/// Sends lanes to `targets` while others are `pending`, and gives the position that runs next.
fn go(steps: &mut [Step], pending: &BTreeSet<Position>, targets: &[Position]) -> Position {
    let mut waiting = pending.clone();
    waiting.extend(targets);
    let next = waiting.pop_first().expect("the lanes are somewhere");
    steps[next].may_be_empty |= targets != [next];
    steps[next].pending.extend(waiting);
    next
}
