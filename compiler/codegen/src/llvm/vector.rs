//! What building vector code from scalar code needs.

use super::builder::UNNAMED;
use super::{Block, Builder, Function, Machine, Type, Value, c_string};
use llvm_sys::core::*;
use llvm_sys::debuginfo::LLVMInstructionGetDebugLoc;
use llvm_sys::prelude::*;
use llvm_sys::target_machine::LLVMTargetMachineRef;
use llvm_sys::{LLVMIntPredicate, LLVMTypeKind};
use std::ffi::c_char;
use std::ptr::null_mut;

unsafe extern "C" {
    fn olsyclRebuild(
        builder: LLVMBuilderRef,
        model: LLVMValueRef,
        operands: *const Value,
        ty: LLVMTypeRef,
        keep_promises: bool,
    ) -> LLVMValueRef;
    fn olsyclHasVectorForm(call: LLVMValueRef) -> bool;
    fn olsyclStaysScalar(call: LLVMValueRef, argument: u32) -> bool;
    fn olsyclCallIntrinsic(
        builder: LLVMBuilderRef,
        name: *const c_char,
        result: LLVMTypeRef,
        arguments: *const Value,
        count: usize,
    ) -> LLVMValueRef;
    fn olsyclMaskedAccess(
        builder: LLVMBuilderRef,
        model: LLVMValueRef,
        address: LLVMValueRef,
        stored: LLVMValueRef,
        mask: LLVMValueRef,
    ) -> LLVMValueRef;
    fn olsyclIsDisjoint(instruction: LLVMValueRef) -> bool;
    fn olsyclMoveBlock(block: LLVMBasicBlockRef, function: LLVMValueRef);
    fn olsyclDescribeVectors(
        machine: LLVMTargetMachineRef,
        kernel: LLVMValueRef,
        bytes: &mut u32,
        gathers: &mut bool,
        scatters: &mut bool,
    );
}

/// What a processor's vector unit offers.
#[derive(Clone, Copy, Default)]
pub struct VectorUnit {
    /// The size of a register; 0 if there is none.
    pub bytes: u32,
    /// Whether one instruction loads from many addresses, and is worth using.
    pub gathers: bool,
    pub scatters: bool,
    /// Whether a mask has one bit for each lane, rather than a whole lane.
    pub has_mask_registers: bool,
    /// The intrinsic that picks each 32-bit lane of a register by a variable index.
    pub permute: Option<&'static str>,
}

impl Machine {
    pub fn vector_unit(&self, function: Function) -> VectorUnit {
        let mut unit =
            VectorUnit { has_mask_registers: self.has_mask_registers(), ..VectorUnit::default() };
        let VectorUnit { bytes, gathers, scatters, permute, .. } = &mut unit;
        ffi!(olsyclDescribeVectors(self.raw, function.0.0, bytes, gathers, scatters));
        *permute = match *bytes {
            _ if !self.has_avx2() => None,
            32 => Some("llvm.x86.avx2.permd"),
            64 => Some("llvm.x86.avx512.permvar.si.512"),
            _ => None,
        };
        unit
    }
}

impl Type {
    /// Whether it is a number or a pointer of a size that vector units work on.
    pub fn fits_a_lane(self) -> bool {
        use LLVMTypeKind::*;
        match ffi!(LLVMGetTypeKind(self.0)) {
            LLVMIntegerTypeKind => matches!(self.bits(), Some(1 | 8 | 16 | 32 | 64)),
            LLVMHalfTypeKind | LLVMFloatTypeKind | LLVMDoubleTypeKind | LLVMPointerTypeKind => true,
            _ => false,
        }
    }

    pub fn vector(self, lanes: u32) -> Self {
        Self(ffi!(LLVMVectorType(self.0, lanes)))
    }

    /// A vector of integers of this type.
    pub fn constants(self, values: impl Iterator<Item = u64>) -> Value {
        let mut lanes: Vec<_> = values.map(|value| self.constant(value).0).collect();
        Value(ffi!(LLVMConstVector(lanes.as_mut_ptr(), lanes.len() as u32)))
    }

    pub fn all_ones(self) -> Value {
        Value(ffi!(LLVMConstAllOnes(self.0)))
    }
}

impl Value {
    /// Whether an `or` promises that its operands share no bit, so that it adds them.
    pub fn is_disjoint(self) -> bool {
        ffi!(olsyclIsDisjoint(self.0))
    }

    /// For an ordered comparison of integers, whether it splits its left operand's values just
    /// below the right operand (`<` and `>=`) or else just above it.
    pub fn splits_below(self) -> Option<bool> {
        use LLVMIntPredicate::*;
        match ffi!(LLVMGetICmpPredicate(self.0)) {
            LLVMIntEQ | LLVMIntNE => None,
            other => Some(matches!(other, LLVMIntULT | LLVMIntSLT | LLVMIntUGE | LLVMIntSGE)),
        }
    }

    /// Whether a call is of an intrinsic that also takes vectors.
    pub fn has_vector_form(self) -> bool {
        ffi!(olsyclHasVectorForm(self.0))
    }

    /// Whether that vector form takes this argument as a scalar.
    pub fn stays_scalar(self, argument: usize) -> bool {
        ffi!(olsyclStaysScalar(self.0, argument as u32))
    }
}

impl Block {
    /// Moves this block to the end of `function`, without its records of variables for debuggers.
    pub fn move_to(self, function: Function) {
        ffi!(olsyclMoveBlock(self.0, function.0.0));
    }
}

impl Function {
    /// A new function in the same module.
    pub fn sibling(self, ty: Type) -> Self {
        Self(Value(ffi!(LLVMAddFunction(LLVMGetGlobalParent(self.0.0), UNNAMED, ty.0))))
    }
}

impl Builder {
    /// New instructions take the source position of `instruction`, if it has one.
    pub fn take_position_of(&self, instruction: Value) {
        let position = ffi!(LLVMInstructionGetDebugLoc(instruction.0));
        if !position.is_null() {
            ffi!(LLVMSetCurrentDebugLocation2(self.0, position));
        }
    }

    /// An instruction like `model`, with other operands and a result of type `ty`.
    pub fn like(&self, model: Value, operands: &[Value], ty: Type) -> Value {
        self.rebuild(model, operands, ty, true)
    }

    /// As [`like`](Self::like), without the promises, such as `nsw`, whose breach gives poison.
    pub fn like_but_wrapping(&self, model: Value, operands: &[Value]) -> Value {
        self.rebuild(model, operands, model.ty(), false)
    }

    fn rebuild(&self, model: Value, operands: &[Value], ty: Type, keep_promises: bool) -> Value {
        assert_eq!(operands.len(), model.operands().count());
        Value(ffi!(olsyclRebuild(self.0, model.0, operands.as_ptr(), ty.0, keep_promises)))
    }

    /// Calls the form of an intrinsic that has these types.
    pub fn intrinsic(&self, name: &str, result: Type, arguments: &[Value]) -> Value {
        let (name, count) = (c_string(name), arguments.len());
        Value(ffi!(olsyclCallIntrinsic(self.0, name.as_ptr(), result.0, arguments.as_ptr(), count)))
    }

    /// The load or store `model` for the lanes in `mask`, at one address or at a vector of them.
    pub fn masked(
        &self,
        model: Value,
        address: Value,
        stored: Option<Value>,
        mask: Value,
    ) -> Value {
        let stored = stored.map_or(null_mut(), |value| value.0);
        Value(ffi!(olsyclMaskedAccess(self.0, model.0, address.0, stored, mask.0)))
    }

    /// `address` moved by `bytes`, either of which may be a vector. It may leave its object.
    pub fn displace(&self, address: Value, mut bytes: Value) -> Value {
        Value(ffi!(LLVMBuildGEP2(self.0, Type::int(8).0, address.0, &mut bytes.0, 1, UNNAMED)))
    }

    pub fn extract(&self, vector: Value, lane: Value) -> Value {
        Value(ffi!(LLVMBuildExtractElement(self.0, vector.0, lane.0, UNNAMED)))
    }

    pub fn insert(&self, vector: Value, lane: Value, value: Value) -> Value {
        Value(ffi!(LLVMBuildInsertElement(self.0, vector.0, value.0, lane.0, UNNAMED)))
    }

    /// The lanes of `vector` that the constant 32-bit `lanes` name.
    pub fn permute(&self, vector: Value, lanes: Value) -> Value {
        let none = vector.ty().poison();
        Value(ffi!(LLVMBuildShuffleVector(self.0, vector.0, none.0, lanes.0, UNNAMED)))
    }

    /// The lanes of two vectors that `indices` name, counting on from one into the other.
    pub fn shuffle(
        &self,
        first: Value,
        second: Value,
        indices: impl Iterator<Item = usize>,
    ) -> Value {
        let indices = Type::int(32).constants(indices.map(|index| index as u64));
        Value(ffi!(LLVMBuildShuffleVector(self.0, first.0, second.0, indices.0, UNNAMED)))
    }

    pub fn splat(&self, value: Value, lanes: u32) -> Value {
        let first = self.insert(value.ty().vector(lanes).poison(), Value::i32(0), value);
        self.permute(first, Type::int(32).vector(lanes).zero())
    }
}
