//! Metadata on instructions.

use super::context::context;
use super::shim::olsyclDistinctNode;
use super::{Block, Value};
use llvm_sys::core::*;
use llvm_sys::prelude::*;

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Metadata(LLVMMetadataRef);

impl Metadata {
    pub fn node(operands: &[Metadata]) -> Self {
        Self(ffi!(LLVMMDNodeInContext2(context(), operands.as_ptr() as *mut _, operands.len())))
    }

    /// A node that equals no other.
    pub fn distinct(operands: &[Metadata]) -> Self {
        Self(ffi!(olsyclDistinctNode(context(), operands.as_ptr() as *mut _, operands.len())))
    }

    /// A node of `name`, then `values`.
    pub fn property(name: &str, values: &[Metadata]) -> Self {
        let name = Self(ffi!(LLVMMDStringInContext2(context(), name.as_ptr().cast(), name.len())));
        Self::node(&[&[name], values].concat())
    }

    pub fn constant(value: Value) -> Self {
        Self(ffi!(LLVMValueAsMetadata(value.0)))
    }

    fn as_value(self) -> LLVMValueRef {
        ffi!(LLVMMetadataAsValue(context(), self.0))
    }
}

/// How many times likelier the other way is, where a branch is unlikely.
const ODDS: u32 = 1000;

fn kind_number(kind: &str) -> u32 {
    ffi!(LLVMGetMDKindIDInContext(context(), kind.as_ptr().cast(), kind.len() as u32))
}

impl Value {
    pub fn set_metadata(self, kind: &str, node: Metadata) {
        ffi!(LLVMSetMetadata(self.0, kind_number(kind), node.as_value()));
    }

    /// Where a branch of two ways hardly ever goes, as `__builtin_expect` may say.
    pub fn unlikely_target(self) -> Option<Block> {
        let node = Self::new(ffi!(LLVMGetMetadata(self.0, kind_number("prof"))))?;
        let count = ffi!(LLVMGetMDNodeNumOperands(node.0)) as usize;
        let weights: Vec<i64> = (0..count).filter_map(|at| node.operand(at).as_int()).collect();
        let [first, second] = weights[..] else { return None };
        let way = [(first, second), (second, first)]
            .into_iter()
            .position(|(own, other)| own * i64::from(ODDS) <= other)?;
        self.block().successors().get(way).copied()
    }

    /// Says that this branch's condition hardly ever holds.
    pub fn mark_unlikely(self) {
        let weights = [1, 2 * ODDS].map(|weight| Metadata::constant(Value::i32(weight)));
        self.set_metadata("prof", Metadata::property("branch_weights", &weights));
    }

    /// Says how often a branch goes each way, relative to the other.
    pub fn set_weights(self, weights: [u32; 2]) {
        let weights = weights.map(|weight| Metadata::constant(Value::i32(weight)));
        self.set_metadata("prof", Metadata::property("branch_weights", &weights));
    }

    /// Gives these `llvm.loop` properties to the loop whose latch ends in this branch.
    pub fn set_loop_properties(self, properties: &[Metadata]) {
        let id = Metadata::distinct(&[&[Metadata::node(&[])], properties].concat());
        ffi!(LLVMReplaceMDNodeOperandWith(id.as_value(), 0, id.0));
        self.set_metadata("llvm.loop", id);
    }
}
