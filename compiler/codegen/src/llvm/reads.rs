//! Where a value is read.

use super::{Block, Builder, Opcode, Value};
use std::collections::{HashMap, HashSet};

/// One operand of an instruction.
pub struct Read {
    pub user: Value,
    pub operand: usize,
    /// The user's block, or for a phi the block that the value comes from.
    pub block: Block,
}

impl Value {
    /// The reads of an instruction's result.
    pub fn reads(self) -> Vec<Read> {
        let (mut seen, mut reads) = (HashSet::new(), Vec::new());
        for user in self.users().into_iter().filter(|user| seen.insert(*user)) {
            let sources = if user.is(Opcode::Phi) { user.incoming() } else { Vec::new() };
            for (operand, _) in user.operands().enumerate().filter(|(_, each)| *each == self) {
                let block = sources.get(operand).map_or(user.block(), |(_, from)| *from);
                reads.push(Read { user, operand, block });
            }
        }
        reads
    }

    /// Makes every read of an instruction's result load `variable` instead.
    pub fn read_through(self, variable: Value) {
        self.read_through_in(variable, |_| true);
    }

    /// The same for the reads in some blocks.
    pub fn read_through_in(self, variable: Value, is_chosen: impl Fn(Block) -> bool) {
        // A phi may name one block twice, and must then get one value.
        let mut loaded = HashMap::new();
        for Read { user, operand, block } in
            self.reads().into_iter().filter(|it| is_chosen(it.block))
        {
            let place = if user.is(Opcode::Phi) { block.terminator() } else { user };
            let load = || Builder::before(place).read(variable);
            user.set_operand(operand, *loaded.entry((user, block)).or_insert_with(load));
        }
    }
}
