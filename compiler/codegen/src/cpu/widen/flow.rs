//! A function's control flow as nested levels: the function, and each loop in it.
//!
//! Within a level each inner loop is one node, so its nodes form a graph without cycles.

use crate::graph::Graph;
use crate::llvm::{Block, Function};
use std::collections::HashMap;

/// The level of the function itself.
pub const TOP: usize = 0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Node {
    Block(usize),
    Loop(usize),
}

pub struct Level {
    pub header: usize,
    pub parent: usize,
    pub depth: u32,
    /// Each follows all that lead to it, and is followed at once by all that it dominates.
    pub nodes: Vec<Node>,
    /// The blocks outside the loop that its blocks jump to.
    pub exits: Vec<usize>,
}

/// Where a jump to a block goes, seen from one level.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// The node at this position.
    Node(usize),
    /// The next iteration.
    Again,
    Outside,
}

pub struct Flow {
    /// In reverse post-order.
    pub blocks: Vec<Block>,
    pub index: HashMap<Block, usize>,
    /// Each block's successors, each once.
    pub successors: Vec<Vec<usize>>,
    /// A level follows the one that holds it.
    pub levels: Vec<Level>,
    /// Each block's innermost level.
    pub level_of: Vec<usize>,
    /// For each block, the level and position of the node that it starts there. For a loop's
    /// header, that is the loop's node.
    pub home: Vec<(usize, usize)>,
    /// Each block's position in its innermost level.
    pub position: Vec<usize>,
    /// Whether each block is said to hardly ever run.
    pub is_rare: Vec<bool>,
}

impl Flow {
    pub fn of(function: Function) -> Self {
        let all = function.blocks();
        let blocks: Vec<Block> =
            Graph::of_blocks(&all).0.reach(&[0], None).iter().map(|&at| all[at]).collect();
        let (mut graph, index) = Graph::of_blocks(&blocks);
        graph.0.iter_mut().for_each(Vec::dedup);
        let backward = graph.reversed();

        let top = Level { header: 0, parent: TOP, depth: 0, nodes: Vec::new(), exits: Vec::new() };
        let (mut levels, mut level_of) = (vec![top], vec![TOP; blocks.len()]);
        for header in 0..blocks.len() {
            let latches: Vec<_> =
                backward.0[header].iter().copied().filter(|&p| p >= header).collect();
            if latches.is_empty() {
                continue;
            }
            let (level, parent) = (levels.len(), level_of[header]);
            let mut members = backward.reach(&latches, Some(header));
            members.push(header);
            members.iter().for_each(|&member| level_of[member] = level);
            let targets = members.iter().flat_map(|&member| graph.0[member].iter().copied());
            let mut exits: Vec<_> = targets.filter(|&target| level_of[target] != level).collect();
            exits.sort_unstable();
            exits.dedup();
            let depth = levels[parent].depth + 1;
            levels.push(Level { header, parent, depth, nodes: Vec::new(), exits });
        }

        let mut is_rare = vec![false; blocks.len()];
        for (at, block) in blocks.iter().enumerate().skip(1) {
            let seldom_leads_here = |&from: &usize| {
                is_rare[from] || blocks[from].terminator().unlikely_target() == Some(*block)
            };
            is_rare[at] = backward.0[at].iter().all(seldom_leads_here);
        }

        let (mut home, mut position) = (vec![(TOP, 0); blocks.len()], vec![0; blocks.len()]);
        for block in dominance_order(&graph, &backward) {
            let level = level_of[block];
            position[block] = levels[level].nodes.len();
            home[block] = (level, position[block]);
            levels[level].nodes.push(Node::Block(block));
            if level != TOP && levels[level].header == block {
                let parent = levels[level].parent;
                home[block] = (parent, levels[parent].nodes.len());
                levels[parent].nodes.push(Node::Loop(level));
            }
        }
        Self { blocks, index, successors: graph.0, levels, level_of, home, position, is_rare }
    }

    pub fn place(&self, level: usize, target: usize) -> Place {
        match self.home[target] {
            (home, position) if home == level => Place::Node(position),
            _ if self.levels[level].header == target => Place::Again,
            _ => Place::Outside,
        }
    }

    /// The blocks that `node` jumps to.
    pub fn targets(&self, node: Node) -> &[usize] {
        match node {
            Node::Block(block) => &self.successors[block],
            Node::Loop(level) => &self.levels[level].exits,
        }
    }
}

/// The dominator tree in pre-order. Dead ends, such as failed assertions, come as early as they
/// can, so that the code after them is known to have all lanes again.
fn dominance_order(graph: &Graph, backward: &Graph) -> Vec<usize> {
    let mut children = vec![Vec::new(); graph.0.len()];
    for (block, dominator) in backward.post_dominators(&[0]).into_iter().enumerate() {
        dominator.inspect(|&dominator| children[dominator].push(block));
    }
    let (mut order, mut stack) = (Vec::new(), vec![0]);
    while let Some(block) = stack.pop() {
        order.push(block);
        let is_dead_end = |child: usize| graph.0[child].is_empty() && backward.0[child] == [block];
        children[block].sort_by_key(|&child| !is_dead_end(child));
        stack.extend(children[block].iter().rev());
    }
    order
}
