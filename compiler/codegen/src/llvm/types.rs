//! Types, and the constants of each.

use super::context::context;
use super::{Value, c_string, module, owned_text};
use llvm_sys::LLVMTypeKind::{self, *};
use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::target::*;
use std::cell::Cell;
use std::fmt;

thread_local! {
    static LAYOUT: Cell<Option<LLVMTargetDataRef>> = const { Cell::new(None) };
}

pub(super) fn layout() -> LLVMTargetDataRef {
    let create = || ffi!(LLVMCreateTargetData(c_string(module::PORTABLE_LAYOUT).as_ptr()));
    let layout = LAYOUT.get().unwrap_or_else(create);
    LAYOUT.set(Some(layout));
    layout
}

/// LLVM remembers each struct's layout by the struct's address, which the next context may give to
/// another. So this must go with each context.
pub(super) fn forget_layouts() {
    LAYOUT.take().inspect(|layout| ffi!(LLVMDisposeTargetData(*layout)));
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Type(pub(super) LLVMTypeRef);

impl Type {
    pub fn void() -> Self {
        Self(ffi!(LLVMVoidTypeInContext(context())))
    }

    pub fn int(bits: u32) -> Self {
        Self(ffi!(LLVMIntTypeInContext(context(), bits)))
    }

    pub fn float() -> Self {
        Self(ffi!(LLVMFloatTypeInContext(context())))
    }

    pub fn double() -> Self {
        Self(ffi!(LLVMDoubleTypeInContext(context())))
    }

    /// A flat pointer.
    pub fn pointer() -> Self {
        Self::pointer_in(0)
    }

    pub fn pointer_in(space: u32) -> Self {
        Self(ffi!(LLVMPointerTypeInContext(context(), space)))
    }

    pub fn bytes(count: u64) -> Self {
        Self::int(8).array(count)
    }

    pub fn array(self, count: u64) -> Self {
        Self(ffi!(LLVMArrayType2(self.0, count)))
    }

    /// A struct of two of this type.
    pub fn pair(self) -> Self {
        Self(ffi!(LLVMStructTypeInContext(context(), [self.0; 2].as_mut_ptr(), 2, 0)))
    }

    /// The type of a function that returns `self`.
    pub fn function(self, params: &[Type]) -> Self {
        Self(ffi!(LLVMFunctionType(self.0, params.as_ptr() as *mut _, params.len() as u32, 0)))
    }

    /// The type of a function that takes these arguments and returns `self`.
    pub fn function_of(self, arguments: &[Value]) -> Self {
        self.function(&arguments.iter().map(|argument| argument.ty()).collect::<Vec<_>>())
    }

    pub(super) fn kind(self) -> LLVMTypeKind {
        ffi!(LLVMGetTypeKind(self.0))
    }

    /// The width of an integer.
    pub fn bits(self) -> Option<u32> {
        (self.kind() == LLVMIntegerTypeKind).then(|| ffi!(LLVMGetIntTypeWidth(self.0)))
    }

    /// The address space of a pointer.
    pub fn space(self) -> Option<u32> {
        (self.kind() == LLVMPointerTypeKind).then(|| ffi!(LLVMGetPointerAddressSpace(self.0)))
    }

    /// The length of a vector.
    pub fn lanes(self) -> Option<u32> {
        (self.kind() == LLVMVectorTypeKind).then(|| ffi!(LLVMGetVectorSize(self.0)))
    }

    pub fn is_wider_than_double(self) -> bool {
        matches!(self.kind(), LLVMX86_FP80TypeKind | LLVMFP128TypeKind | LLVMPPC_FP128TypeKind)
    }

    pub fn is_array(self) -> bool {
        self.kind() == LLVMArrayTypeKind
    }

    pub fn is_sized(self) -> bool {
        ffi!(LLVMTypeIsSized(self.0)) != 0
    }

    /// What a function type returns.
    pub fn result(self) -> Self {
        Self(ffi!(LLVMGetReturnType(self.0)))
    }

    /// The distance between array elements of this type, which is the same on every target.
    pub fn size(self) -> u64 {
        ffi!(LLVMABISizeOfType(layout(), self.0))
    }

    pub fn align(self) -> u32 {
        ffi!(LLVMABIAlignmentOfType(layout(), self.0))
    }

    /// The type and byte offset of a struct's field or an array's element.
    pub fn member(self, index: i64) -> (Self, i64) {
        if self.kind() != LLVMStructTypeKind {
            let element = Self(ffi!(LLVMGetElementType(self.0)));
            return (element, index.wrapping_mul(element.size() as i64));
        }
        let offset = ffi!(LLVMOffsetOfElement(layout(), self.0, index as u32));
        (Self(ffi!(LLVMStructGetTypeAtIndex(self.0, index as u32))), offset as i64)
    }

    /// An integer of this type.
    pub fn constant(self, value: u64) -> Value {
        Value(ffi!(LLVMConstInt(self.0, value, 0)))
    }

    pub fn zero(self) -> Value {
        Value(ffi!(LLVMConstNull(self.0)))
    }

    pub fn undefined(self) -> Value {
        Value(ffi!(LLVMGetUndef(self.0)))
    }

    pub fn poison(self) -> Value {
        Value(ffi!(LLVMGetPoison(self.0)))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&owned_text(ffi!(LLVMPrintTypeToString(self.0))))
    }
}

#[cfg(test)]
mod tests {
    use crate::llvm::{Module, end_job};

    #[test]
    fn a_struct_never_gets_the_layout_of_an_earlier_jobs() {
        for bytes in 1..200 {
            let text = format!("%s = type {{ [{bytes} x i8] }}\n@v = global %s zeroinitializer");
            let module = Module::from_text(&text).unwrap();
            assert_eq!(module.variables().next().unwrap().value_type().size(), bytes);
            // SAFETY: nothing of this round is used again.
            unsafe { end_job() };
        }
    }
}
