//! Makes instructions.

use super::context::context;
use super::shim::olsyclAssumeAligned;
use super::{Block, Compare, Function, Opcode, Type, Value};
use llvm_sys::core::*;
use llvm_sys::prelude::*;
use std::ffi::c_char;

pub(super) const UNNAMED: *const c_char = c"".as_ptr();

/// A place at which instructions are added. Operations on constants give constants.
pub struct Builder(pub(super) LLVMBuilderRef);

impl Drop for Builder {
    fn drop(&mut self) {
        ffi!(LLVMDisposeBuilder(self.0));
    }
}

impl Builder {
    /// New instructions take the source position of `instruction`.
    pub fn before(instruction: Value) -> Self {
        let builder = Self(ffi!(LLVMCreateBuilderInContext(context())));
        ffi!(LLVMPositionBuilderBefore(builder.0, instruction.0));
        builder
    }

    /// Right after `instruction`, or after all of a block's phis if it is one.
    pub fn after(instruction: Value) -> Self {
        match instruction.next().expect("nothing follows a terminator") {
            next if next.is(Opcode::Phi) => Self::before(next.block().start()),
            next => Self::before(next),
        }
    }

    /// Before all that the function does, and before the debug records that describe it.
    pub fn at_start(function: Function) -> Self {
        let builder = Self(ffi!(LLVMCreateBuilderInContext(context())));
        ffi!(LLVMPositionBuilderBeforeInstrAndDbgRecords(builder.0, function.entry().start().0));
        builder
    }

    pub fn at_end(block: Block) -> Self {
        let builder = Self(ffi!(LLVMCreateBuilderInContext(context())));
        builder.move_to(block);
        builder
    }

    /// Discards the block's terminator, and builds in its place.
    pub fn reopening(block: Block) -> Self {
        let builder = Self::before(block.terminator());
        builder.move_to(block);
        block.terminator().discard();
        builder
    }

    /// Builds in place of `instruction` and of all that would run after it.
    pub fn cutting(instruction: Value) -> Self {
        let block = instruction.block();
        // The rest is left unreachable, so that the phis after it stay whole.
        instruction.split_block();
        let builder = Self::reopening(block);
        instruction.discard();
        builder
    }

    pub fn move_to(&self, end_of: Block) {
        ffi!(LLVMPositionBuilderAtEnd(self.0, end_of.0));
    }

    pub fn block(&self) -> Block {
        Block(ffi!(LLVMGetInsertBlock(self.0)))
    }

    /// An empty block in the current function.
    pub fn new_block(&self) -> Block {
        self.block().function().add_block()
    }

    /// Moves an instruction here.
    pub fn take(&self, instruction: Value) {
        ffi!(LLVMInstructionRemoveFromParent(instruction.0));
        ffi!(LLVMInsertIntoBuilder(self.0, instruction.0));
    }

    /// Adds a copy of an instruction.
    pub fn copy(&self, instruction: Value) -> Value {
        let copy = ffi!(LLVMInstructionClone(instruction.0));
        ffi!(LLVMInsertIntoBuilder(self.0, copy));
        Value(copy)
    }

    pub fn binary(&self, opcode: Opcode, left: Value, right: Value) -> Value {
        Value(ffi!(LLVMBuildBinOp(self.0, opcode.raw(), left.0, right.0, UNNAMED)))
    }

    /// Adds counts or indices, which overflow neither as signed nor as unsigned numbers.
    pub fn add(&self, left: Value, right: Value) -> Value {
        Self::never_wrapping(self.binary(Opcode::Add, left, right))
    }

    /// Multiplies counts or indices.
    pub fn multiply(&self, left: Value, right: Value) -> Value {
        Self::never_wrapping(self.binary(Opcode::Mul, left, right))
    }

    /// A count or an index, whose sign bit is clear, as 64 bits.
    pub fn widen_count(&self, value: Value) -> Value {
        let wide = self.convert(value, Type::int(64));
        if wide != value && wide.is_instruction() {
            ffi!(LLVMSetNNeg(wide.0, 1));
        }
        wide
    }

    fn never_wrapping(result: Value) -> Value {
        if result.is_instruction() {
            ffi!(LLVMSetNUW(result.0, 1));
            ffi!(LLVMSetNSW(result.0, 1));
        }
        result
    }

    /// Of an integer, a `float` or a `double`.
    pub fn negate(&self, value: Value) -> Value {
        let is_float = [Type::float(), Type::double()].contains(&value.ty());
        let build = if is_float { LLVMBuildFNeg } else { LLVMBuildNeg };
        Value(ffi!(build(self.0, value.0, UNNAMED)))
    }

    pub fn member(&self, aggregate: Value, index: u32) -> Value {
        Value(ffi!(LLVMBuildExtractValue(self.0, aggregate.0, index, UNNAMED)))
    }

    pub fn with_member(&self, aggregate: Value, index: u32, value: Value) -> Value {
        Value(ffi!(LLVMBuildInsertValue(self.0, aggregate.0, value.0, index, UNNAMED)))
    }

    pub fn cast(&self, opcode: Opcode, value: Value, to: Type) -> Value {
        Value(ffi!(LLVMBuildCast(self.0, opcode.raw(), value.0, to.0, UNNAMED)))
    }

    pub fn freeze(&self, value: Value) -> Value {
        Value(ffi!(LLVMBuildFreeze(self.0, value.0, UNNAMED)))
    }

    pub fn not(&self, value: Value) -> Value {
        self.binary(Opcode::Xor, value, value.ty().all_ones())
    }

    pub fn compare(&self, how: Compare, left: Value, right: Value) -> Value {
        Value(ffi!(LLVMBuildICmp(self.0, how.raw(), left.0, right.0, UNNAMED)))
    }

    pub fn is_nonzero(&self, value: Value) -> Value {
        self.compare(Compare::NotEqual, value, value.ty().zero())
    }

    pub fn select(&self, condition: Value, then: Value, otherwise: Value) -> Value {
        Value(ffi!(LLVMBuildSelect(self.0, condition.0, then.0, otherwise.0, UNNAMED)))
    }

    /// Converts between integers as unsigned numbers, between floating-point types, or between
    /// address spaces.
    pub fn convert(&self, value: Value, to: Type) -> Value {
        if value.ty() == to {
            return value;
        }
        let opcode = ffi!(LLVMGetCastOpcode(value.0, 0, to.0, 0));
        Value(ffi!(LLVMBuildCast(self.0, opcode, value.0, to.0, UNNAMED)))
    }

    pub fn phi(&self, ty: Type, incoming: &[(Value, Block)]) -> Value {
        let phi = Value(ffi!(LLVMBuildPhi(self.0, ty.0, UNNAMED)));
        incoming.iter().for_each(|&(value, from)| phi.add_incoming(value, from));
        phi
    }

    /// A variable on the stack. It is made in the function's entry block, wherever this builds.
    pub fn local(&self, ty: Type) -> Value {
        let entry = self.block().function().entry();
        let start = Self::at_end(entry);
        if let Some(first) = Value::new(ffi!(LLVMGetFirstInstruction(entry.0))) {
            ffi!(LLVMPositionBuilderBeforeInstrAndDbgRecords(start.0, first.0));
        }
        Value(ffi!(LLVMBuildAlloca(start.0, ty.0, UNNAMED)))
    }

    pub fn local_aligned(&self, ty: Type, align: u32) -> Value {
        let local = self.local(ty);
        local.set_align(align);
        local
    }

    /// The address of element `index` of an array of `ty`.
    pub fn element(&self, ty: Type, array: Value, mut index: Value) -> Value {
        Value(ffi!(LLVMBuildInBoundsGEP2(self.0, ty.0, array.0, &mut index.0, 1, UNNAMED)))
    }

    pub fn offset(&self, address: Value, bytes: u64) -> Value {
        self.element(Type::int(8), address, Value::i64(bytes))
    }

    pub fn load(&self, ty: Type, address: Value) -> Value {
        Value(ffi!(LLVMBuildLoad2(self.0, ty.0, address.0, UNNAMED)))
    }

    pub fn load_aligned(&self, ty: Type, address: Value, align: u32) -> Value {
        let load = self.load(ty, address);
        load.set_align(align);
        load
    }

    /// The value in a [`local`](Self::local).
    pub fn read(&self, local: Value) -> Value {
        self.load(local.allocated_type(), local)
    }

    pub fn store(&self, value: Value, address: Value) -> Value {
        Value(ffi!(LLVMBuildStore(self.0, value.0, address.0)))
    }

    /// Each address comes with its alignment.
    pub fn copy_bytes(&self, to: (Value, u32), from: (Value, u32), count: u64) {
        ffi!(LLVMBuildMemCpy(self.0, to.0.0, to.1, from.0.0, from.1, Value::i64(count).0));
    }

    pub fn zero_bytes(&self, address: Value, count: u64) {
        ffi!(LLVMBuildMemSet(self.0, address.0, Type::int(8).zero().0, Value::i64(count).0, 1));
    }

    pub fn call(&self, callee: Function, arguments: &[Value]) -> Value {
        self.call_as(callee.value_type(), callee.0.0, arguments)
    }

    pub(super) fn call_as(&self, ty: Type, callee: LLVMValueRef, arguments: &[Value]) -> Value {
        let (count, arguments) = (arguments.len() as u32, arguments.as_ptr() as *mut _);
        Value(ffi!(LLVMBuildCall2(self.0, ty.0, callee, arguments, count, UNNAMED)))
    }

    /// Inline assembly that has effects.
    pub fn assembly(
        &self,
        code: &str,
        constraints: &str,
        result: Type,
        operands: &[Value],
    ) -> Value {
        let ty = result.function_of(operands);
        let callee = ffi!(LLVMGetInlineAsm(
            ty.0,
            code.as_ptr().cast(),
            code.len(),
            constraints.as_ptr().cast(),
            constraints.len(),
            1,
            0,
            llvm_sys::LLVMInlineAsmDialect::LLVMInlineAsmDialectATT,
            0
        ));
        self.call_as(ty, callee, operands)
    }

    /// Calls the function or intrinsic of this full name, declaring it if need be.
    pub fn call_named(&self, name: &str, result: Type, arguments: &[Value]) -> Value {
        let module = ffi!(LLVMGetGlobalParent(self.block().function().0.0));
        let ty = result.function_of(arguments);
        let callee = ffi!(LLVMGetOrInsertFunction(module, name.as_ptr().cast(), name.len(), ty.0));
        self.call_as(ty, callee, arguments)
    }

    pub fn assume_aligned(&self, pointer: Value, alignment: u32) {
        ffi!(olsyclAssumeAligned(self.0, pointer.0, alignment));
    }

    /// Ends the block with a failure of the launch.
    pub fn trap(&self) {
        self.call_named("llvm.trap", Type::void(), &[]);
        ffi!(LLVMBuildUnreachable(self.0));
    }

    pub fn jump(&self, to: Block) -> Value {
        Value(ffi!(LLVMBuildBr(self.0, to.0)))
    }

    pub fn branch(&self, condition: Value, then: Block, otherwise: Block) -> Value {
        Value(ffi!(LLVMBuildCondBr(self.0, condition.0, then.0, otherwise.0)))
    }

    pub fn switch(&self, value: Value, cases: &[(Value, Block)], otherwise: Block) {
        let switch = ffi!(LLVMBuildSwitch(self.0, value.0, otherwise.0, cases.len() as u32));
        cases.iter().for_each(|(case, to)| ffi!(LLVMAddCase(switch, case.0, to.0)));
    }

    pub fn ret(&self, value: Option<Value>) {
        match value {
            Some(value) => ffi!(LLVMBuildRet(self.0, value.0)),
            None => ffi!(LLVMBuildRetVoid(self.0)),
        };
    }
}
