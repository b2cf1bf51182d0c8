//! What every value can do.

use super::shim::olsyclExpandConstantUsers;
use super::{Function, Type, Variable, borrowed_text, list};
use llvm_sys::core::*;
use llvm_sys::prelude::*;
use std::collections::HashMap;

/// An instruction, parameter or constant.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Value(pub(super) LLVMValueRef);

impl Value {
    pub(super) fn new(raw: LLVMValueRef) -> Option<Self> {
        (!raw.is_null()).then_some(Self(raw))
    }

    pub fn i32(value: u32) -> Self {
        Type::int(32).constant(value.into())
    }

    pub fn i64(value: u64) -> Self {
        Type::int(64).constant(value)
    }

    pub fn ty(self) -> Type {
        Type(ffi!(LLVMTypeOf(self.0)))
    }

    pub fn name(self) -> String {
        let mut length = 0;
        let text = ffi!(LLVMGetValueName2(self.0, &mut length));
        borrowed_text(text, length)
    }

    /// LLVM adds a suffix if the name is taken.
    pub fn set_name(self, name: &str) {
        ffi!(LLVMSetValueName2(self.0, name.as_ptr().cast(), name.len()));
    }

    /// Functions and variables are constants too: their addresses are.
    pub fn is_constant(self) -> bool {
        ffi!(LLVMIsConstant(self.0)) != 0
    }

    pub fn is_instruction(self) -> bool {
        !ffi!(LLVMIsAInstruction(self.0)).is_null()
    }

    pub fn as_function(self) -> Option<Function> {
        Self::new(ffi!(LLVMIsAFunction(self.0))).map(Function)
    }

    /// A parameter's function, and its number there.
    pub fn as_param(self) -> Option<(Function, usize)> {
        Self::new(ffi!(LLVMIsAArgument(self.0)))?;
        let function = Function(Self(ffi!(LLVMGetParamParent(self.0))));
        Some((function, function.params().iter().position(|param| *param == self)?))
    }

    pub fn as_variable(self) -> Option<Variable> {
        Self::new(ffi!(LLVMIsAGlobalVariable(self.0))).map(Variable)
    }

    /// A constant integer of at most 64 bits, extended by its sign.
    pub fn as_int(self) -> Option<i64> {
        let is_int = !ffi!(LLVMIsAConstantInt(self.0)).is_null() && self.ty().size() <= 8;
        is_int.then(|| ffi!(LLVMConstIntGetSExtValue(self.0)))
    }

    /// A floating-point constant.
    pub fn as_real(self) -> Option<f64> {
        Self::new(ffi!(LLVMIsAConstantFP(self.0)))?;
        Some(ffi!(LLVMConstRealGetDouble(self.0, &mut 0)))
    }

    /// The text of a constant array of bytes, up to its first NUL.
    pub fn as_text(self) -> Option<String> {
        Self::new(ffi!(LLVMIsAConstantDataArray(self.0)))
            .filter(|array| ffi!(LLVMIsConstantString(array.0)) != 0)?;
        let mut length = 0;
        let text = ffi!(LLVMGetAsString(self.0, &mut length));
        borrowed_text(text, length).split('\0').next().map(str::to_owned)
    }

    /// The code of an inline assembly callee.
    pub fn as_assembly(self) -> Option<String> {
        Self::new(ffi!(LLVMIsAInlineAsm(self.0)))?;
        let mut length = 0;
        let text = ffi!(LLVMGetInlineAsmAsmString(self.0, &mut length));
        Some(borrowed_text(text, length))
    }

    /// The operands of an instruction or constant.
    pub fn operands(self) -> impl Iterator<Item = Value> + Clone {
        let is_user = !ffi!(LLVMIsAUser(self.0)).is_null();
        let count = if is_user { ffi!(LLVMGetNumOperands(self.0)) } else { 0 };
        (0..count as usize).map(move |index| self.operand(index))
    }

    pub fn operand(self, index: usize) -> Value {
        Self(ffi!(LLVMGetOperand(self.0, index as u32)))
    }

    pub fn set_operand(self, index: usize, value: Value) {
        ffi!(LLVMSetOperand(self.0, index as u32, value.0));
    }

    pub fn replace_operand(self, old: Value, new: Value) {
        let places = self.operands().enumerate().filter(|(_, operand)| *operand == old);
        places.for_each(|(index, _)| self.set_operand(index, new));
    }

    /// Replaces each operand that `replacements` has.
    pub fn remap(self, replacements: &HashMap<Value, Value>) {
        for (index, operand) in self.operands().enumerate() {
            replacements.get(&operand).inspect(|new| self.set_operand(index, **new));
        }
    }

    /// Whatever has this as an operand, once for each use.
    pub fn users(self) -> Vec<Value> {
        let uses = list(ffi!(LLVMGetFirstUse(self.0)), LLVMGetNextUse);
        uses.into_iter().map(|each| Self(ffi!(LLVMGetUser(each)))).collect()
    }

    pub fn is_used(self) -> bool {
        !ffi!(LLVMGetFirstUse(self.0)).is_null()
    }

    pub fn replace_uses(self, with: Value) {
        ffi!(LLVMReplaceAllUsesWith(self.0, with.0));
    }

    /// Turns the constant expressions over this constant into instructions, where they are used.
    pub fn expand_constant_users(self) {
        ffi!(olsyclExpandConstantUsers(self.0));
    }

    /// The alignment of a variable, an alloca or a memory access; 0 if a variable states none.
    pub fn align(self) -> u32 {
        ffi!(LLVMGetAlignment(self.0))
    }

    pub fn set_align(self, align: u32) {
        ffi!(LLVMSetAlignment(self.0, align));
    }
}
