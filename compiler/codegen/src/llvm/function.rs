//! Functions.

use super::context::context;
use super::shim::{
    olsyclCloneFunction, olsyclMoveBody, olsyclSettleRounding, olsyclUnlinkFunction,
};
use super::{Block, Type, Value, list};
use llvm_sys::LLVMCallConv;
use llvm_sys::core::*;
use std::ops::Deref;

const KERNEL_CONVENTION: u32 = LLVMCallConv::LLVMPTXKernelCallConv as u32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Function(pub(super) Value);

impl Deref for Function {
    type Target = Value;

    fn deref(&self) -> &Value {
        &self.0
    }
}

impl Function {
    pub fn params(self) -> Vec<Value> {
        list(ffi!(LLVMGetFirstParam(self.0.0)), LLVMGetNextParam).into_iter().map(Value).collect()
    }

    pub fn blocks(self) -> Vec<Block> {
        let first = ffi!(LLVMGetFirstBasicBlock(self.0.0));
        list(first, LLVMGetNextBasicBlock).into_iter().map(Block).collect()
    }

    pub fn entry(self) -> Block {
        Block(ffi!(LLVMGetEntryBasicBlock(self.0.0)))
    }

    pub fn instructions(self) -> impl Iterator<Item = Value> {
        self.blocks().into_iter().flat_map(Block::instructions)
    }

    pub fn add_block(self) -> Block {
        Block(ffi!(LLVMAppendBasicBlockInContext(context(), self.0.0, c"".as_ptr())))
    }

    /// The direct calls of this function.
    pub fn call_sites(self) -> Vec<Value> {
        let mut calls = self.users();
        calls.retain(|user| user.callee() == Some(self));
        calls.dedup();
        calls
    }

    pub fn is_intrinsic(self) -> bool {
        ffi!(LLVMGetIntrinsicID(self.0.0)) != 0
    }

    pub fn is_kernel(self) -> bool {
        ffi!(LLVMGetFunctionCallConv(self.0.0)) == KERNEL_CONVENTION
    }

    pub fn make_kernel(self) {
        ffi!(LLVMSetFunctionCallConv(self.0.0, KERNEL_CONVENTION));
    }

    /// Adds a copy of this function to its module.
    pub fn duplicate(self, name: &str) -> Function {
        let copy = Self(Value(ffi!(olsyclCloneFunction(self.0.0))));
        copy.set_name(name);
        copy
    }

    /// Moves the body, the debug information and the function's own attributes to a new function
    /// of the same name and type `ty`. `bind` is given the new function and returns what stands
    /// for each old parameter; the old function leaves the module, but is not freed.
    pub fn retype(self, ty: Type, bind: impl FnOnce(Function) -> Vec<Value>) -> Function {
        let module = ffi!(LLVMGetGlobalParent(self.0.0));
        let new = Self(Value(ffi!(LLVMAddFunction(module, c"".as_ptr(), ty.0))));
        ffi!(olsyclMoveBody(self.0.0, new.0.0));
        for (old, value) in self.params().into_iter().zip(bind(new)) {
            old.replace_uses(value);
        }
        let name = self.name();
        self.replace_uses(*new);
        ffi!(olsyclUnlinkFunction(self.0.0));
        new.set_name(&name);
        new
    }

    /// Makes each product that may be fused into a sum either surely fused or surely not, and fixes
    /// which zero a minimum gives. It frees the instructions that it replaces, as a pass does.
    pub fn settle_rounding(self, narrowest_fused_bits: u32) {
        ffi!(olsyclSettleRounding(self.0.0, narrowest_fused_bits));
    }

    /// Erases a function that nothing uses.
    ///
    /// # Safety
    /// No handle of it, or of anything in it, may be used afterwards.
    pub unsafe fn erase(self) {
        ffi!(LLVMDeleteFunction(self.0.0));
    }
}
