//! Basic blocks.

use super::shim::{olsyclCloneBlocks, olsyclEraseBlocks};
use super::{Function, Opcode, Value, list};
use llvm_sys::core::*;
use llvm_sys::prelude::*;
use std::collections::HashSet;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Block(pub(super) LLVMBasicBlockRef);

impl Block {
    pub fn function(self) -> Function {
        Function(Value(ffi!(LLVMGetBasicBlockParent(self.0))))
    }

    pub fn instructions(self) -> Vec<Value> {
        let first = ffi!(LLVMGetFirstInstruction(self.0));
        list(first, LLVMGetNextInstruction).into_iter().map(Value).collect()
    }

    pub fn phis(self) -> Vec<Value> {
        self.instructions().into_iter().take_while(|each| each.is(Opcode::Phi)).collect()
    }

    /// The first instruction that is no phi.
    pub fn start(self) -> Value {
        let first = Value::new(ffi!(LLVMGetFirstInstruction(self.0)));
        std::iter::successors(first, |each| each.next())
            .find(|each| !each.is(Opcode::Phi))
            .expect("a block has a terminator")
    }

    pub fn terminator(self) -> Value {
        Value::new(ffi!(LLVMGetBasicBlockTerminator(self.0))).expect("a block has a terminator")
    }

    pub fn successors(self) -> Vec<Block> {
        let terminator = self.terminator().0;
        (0..ffi!(LLVMGetNumSuccessors(terminator)))
            .map(|index| Self(ffi!(LLVMGetSuccessor(terminator, index))))
            .collect()
    }

    /// Whether several jumps lead here.
    pub fn is_join(self) -> bool {
        Value(ffi!(LLVMBasicBlockAsValue(self.0))).users().len() > 1
    }

    /// Makes this block's jumps to `old` go to `new`. Neither may have phis.
    pub fn redirect(self, old: Block, new: Block) {
        let jumps = self.successors().into_iter().zip(0..).filter(|(to, _)| *to == old);
        jumps.for_each(|(_, index)| ffi!(LLVMSetSuccessor(self.terminator().0, index, new.0)));
    }

    /// This block, and all that it leads to.
    pub fn reachable(self) -> Vec<Block> {
        let (mut blocks, mut seen, mut next) = (vec![self], HashSet::from([self]), 0);
        while let Some(block) = blocks.get(next) {
            let successors = block.successors();
            blocks.extend(successors.into_iter().filter(|successor| seen.insert(*successor)));
            next += 1;
        }
        blocks
    }

    /// Copies blocks within their function. The copies refer to each other, and their phis forget
    /// the edges from other blocks.
    pub fn clone_all(blocks: &[Block]) -> Vec<Block> {
        let mut clones = blocks.to_vec();
        ffi!(olsyclCloneBlocks(blocks.as_ptr().cast(), blocks.len(), clones.as_mut_ptr().cast()));
        clones
    }

    /// Erases blocks that only refer to each other.
    ///
    /// # Safety
    /// No handle of these blocks, or of their instructions, may be used afterwards.
    pub unsafe fn erase_all(blocks: &[Block]) {
        ffi!(olsyclEraseBlocks(blocks.as_ptr().cast(), blocks.len()));
    }
}
