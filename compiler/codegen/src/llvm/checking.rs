//! What only the instrumentation of checked kernels asks of LLVM.

use super::context::context;
use super::types::layout;
use super::{Builder, Function, Opcode, Type, Value, borrowed_text, list};
use llvm_sys::core::*;
use llvm_sys::debuginfo::*;
use llvm_sys::target::LLVMStoreSizeOfType;
use llvm_sys::{LLVMDbgRecordKind, LLVMTypeKind};
use std::collections::HashMap;
use std::ffi::CStr;

/// A file, a line and a column.
pub type Position = (String, u32, u32);

impl Type {
    /// The bytes that a store of it writes.
    pub fn store_size(self) -> u64 {
        ffi!(LLVMStoreSizeOfType(layout(), self.0))
    }

    /// The length of an array.
    pub fn length(self) -> Option<u64> {
        self.is_array().then(|| ffi!(LLVMGetArrayLength2(self.0)))
    }

    pub fn struct_name(self) -> Option<String> {
        let is_struct = self.kind() == LLVMTypeKind::LLVMStructTypeKind;
        let name = is_struct.then(|| ffi!(LLVMGetStructName(self.0))).filter(|it| !it.is_null())?;
        // SAFETY: the name ends in a NUL, and lives as long as the type.
        Some(unsafe { CStr::from_ptr(name) }.to_string_lossy().into_owned())
    }
}

impl Value {
    /// Whether it is `undef` or `poison`.
    pub fn is_undefined(self) -> bool {
        ffi!(LLVMIsUndef(self.0)) != 0
    }

    pub fn is_volatile(self) -> bool {
        self.address().is_some() && ffi!(LLVMGetVolatile(self.0)) != 0
    }

    pub fn set_volatile(self, is_volatile: bool) {
        ffi!(LLVMSetVolatile(self.0, is_volatile.into()));
    }

    /// The indices of an `extractvalue` or an `insertvalue`.
    fn indices(self) -> Vec<u32> {
        let (first, count) = (ffi!(LLVMGetIndices(self.0)), ffi!(LLVMGetNumIndices(self.0)));
        // SAFETY: the instruction has that many.
        unsafe { std::slice::from_raw_parts(first, count as usize) }.to_vec()
    }

    /// The value that an `extractvalue` finds, if that was inserted by itself, however deep.
    pub fn inserted_value(self) -> Option<Value> {
        let (mut whole, mut path) = (self.operand(0), self.indices());
        while !path.is_empty() {
            let is_part = matches!(whole.opcode()?, Opcode::ExtractValue | Opcode::InsertValue);
            let own = is_part.then(|| whole.indices())?;
            (whole, path) = match path.strip_prefix(&own[..]) {
                _ if whole.is(Opcode::ExtractValue) => (whole.operand(0), [own, path].concat()),
                Some(rest) => (whole.operand(1), rest.to_vec()),
                None if own.starts_with(&path) => return None,
                None => (whole.operand(0), path),
            };
        }
        Some(whole)
    }

    /// Lets a `getelementptr` instruction leave its object.
    pub fn allow_overrun(self) {
        debug_assert!(self.is(Opcode::Gep));
        ffi!(LLVMGEPSetNoWrapFlags(self.0, 0));
    }

    /// The alignment that a call promises of one of its pointers.
    pub fn argument_align(self, index: u32) -> u32 {
        let kind = ffi!(LLVMGetEnumAttributeKindForName(c"align".as_ptr(), "align".len()));
        let promise = ffi!(LLVMGetCallSiteEnumAttribute(self.0, index + 1, kind));
        if promise.is_null() { 1 } else { ffi!(LLVMGetEnumAttributeValue(promise)) as u32 }
    }

    /// Where an instruction is written, and then each call through which it was inlined.
    pub fn positions(self) -> impl Iterator<Item = Position> {
        let first = ffi!(LLVMInstructionGetDebugLoc(self.0));
        list(first, LLVMDILocationGetInlinedAt).into_iter().filter_map(|location| {
            let file = ffi!(LLVMDIScopeGetFile(LLVMDILocationGetScope(location)));
            let mut length = 0;
            let name = (!file.is_null()).then(|| ffi!(LLVMDIFileGetFilename(file, &mut length)))?;
            let line = Some(ffi!(LLVMDILocationGetLine(location))).filter(|line| *line != 0)?;
            let column = ffi!(LLVMDILocationGetColumn(location));
            Some((borrowed_text(name, length as usize), line, column))
        })
    }
}

impl Function {
    /// The names that its debug information gives to variables in memory.
    pub fn variable_names(self) -> HashMap<Value, String> {
        /// Of a `DILocalVariable`.
        const NAME_OPERAND: usize = 1;
        let records = self
            .instructions()
            .flat_map(|each| list(ffi!(LLVMGetFirstDbgRecord(each.0)), LLVMGetNextDbgRecord));
        let named = records.filter_map(|record| {
            let kind = ffi!(LLVMDbgRecordGetKind(record));
            matches!(kind, LLVMDbgRecordKind::LLVMDbgRecordDeclare).then_some(())?;
            let address = Value::new(ffi!(LLVMDbgVariableRecordGetValue(record, 0)))?;
            let node = ffi!(LLVMDbgVariableRecordGetVariable(record));
            let name = Value(ffi!(LLVMMetadataAsValue(context(), node))).operand(NAME_OPERAND);
            let mut length = 0;
            let text = ffi!(LLVMGetMDString(Value::new(name.0)?.0, &mut length));
            Some((address, borrowed_text(text, length as usize)))
        });
        named.collect()
    }
}

impl Builder {
    pub fn call_pointer(&self, callee: Value, result: Type, arguments: &[Value]) -> Value {
        self.call_as(result.function_of(arguments), callee.0, arguments)
    }
}
