//! Finds the innermost loops of a function that have the simplest form.

use crate::graph::Graph;
use crate::llvm::{Block, Function, Opcode, Value};

/// A loop without inner ones, which is entered by one edge and left only at the end of an iteration.
pub struct SimpleLoop {
    /// Each follows those that lead to it. The first is the header, and the last the latch.
    pub blocks: Vec<Block>,
    /// The block that jumps into it, and the one that it leaves for.
    pub before: Block,
    pub after: Block,
    /// Whether it is inside another.
    pub is_nested: bool,
}

impl SimpleLoop {
    pub fn all(function: Function) -> Vec<Self> {
        let blocks = function.entry().reachable();
        let graph = Graph::of_blocks(&blocks).0;
        let (backward, jumps) = (graph.reversed(), graph.backward_jumps(0));
        let simple = |&(latch, header): &(usize, usize)| {
            let mut members = backward.reach(&[latch], Some(header));
            members.push(header);
            members.reverse();
            let is_inside = |block: &usize| members.contains(block);
            let (&[first, second], &[left, right]) = (&backward.0[header][..], &graph.0[latch][..])
            else {
                return None;
            };
            let before = if first == latch { second } else { first };
            let after = if left == header { right } else { left };
            let stays = |at: &usize| *at == latch || graph.0[*at].iter().all(is_inside);
            let is_simple = !is_inside(&before)
                && !is_inside(&after)
                && !is_inside(&0)
                && blocks[latch].terminator().is(Opcode::Br)
                && members.iter().all(stays)
                && jumps.iter().filter(|(from, _)| is_inside(from)).count() == 1;
            is_simple.then(|| Self {
                is_nested: graph.reach(&[after], None).contains(&header),
                blocks: members.iter().map(|&at| blocks[at]).collect(),
                before: blocks[before],
                after: blocks[after],
            })
        };
        jumps.iter().filter_map(simple).collect()
    }

    pub fn header(&self) -> Block {
        self.blocks[0]
    }

    pub fn latch(&self) -> Block {
        self.blocks[self.blocks.len() - 1]
    }

    pub fn instructions(&self) -> impl Iterator<Item = Value> {
        self.blocks.iter().flat_map(|block| block.instructions())
    }

    pub fn defines(&self, value: Value) -> bool {
        value.is_instruction() && self.blocks.contains(&value.block())
    }

    /// The values that pass from one iteration to the next.
    pub fn carried(&self) -> Vec<Value> {
        self.header().phis()
    }

    /// What an iteration adds to a carried value, if that is always the same: to an integer, or as
    /// the index of a `getelementptr`.
    pub fn step_of(&self, phi: Value) -> Option<Value> {
        let next = phi.coming_from(self.latch());
        let step = match (next.opcode()?, &next.operands().collect::<Vec<_>>()[..]) {
            (Opcode::Add | Opcode::Gep, &[own, step]) | (Opcode::Add, &[step, own])
                if own == phi =>
            {
                step
            }
            _ => return None,
        };
        let fits =
            step.ty().bits().is_some_and(|bits| bits == 64 || (bits < 64 && next.is(Opcode::Add)));
        (fits && !self.defines(step)).then_some(step)
    }
}
