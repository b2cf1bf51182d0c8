//! Modules: reading, writing, linking and running LLVM's passes.

use super::context::{context, reported_error};
use super::{Function, Machine, Type, Value, Variable, c_string, list, owned_text};
use llvm_sys::LLVMLinkage;
use llvm_sys::analysis::{LLVMVerifierFailureAction, LLVMVerifyModule};
use llvm_sys::bit_reader::{LLVMGetBitcodeModuleInContext2, LLVMParseBitcodeInContext2};
use llvm_sys::bit_writer::LLVMWriteBitcodeToMemoryBuffer;
use llvm_sys::core::*;
use llvm_sys::debuginfo::LLVMStripModuleDebugInfo;
use llvm_sys::error::{LLVMErrorRef, LLVMGetErrorMessage};
use llvm_sys::ir_reader::LLVMParseIRInContext2;
use llvm_sys::linker::LLVMLinkModules2;
use llvm_sys::prelude::*;
use llvm_sys::transforms::pass_builder::*;
use std::ffi::CStr;
use std::ptr::null_mut;

const PORTABLE_TRIPLE: &str = "nvptx64-nvidia-cuda";
pub(super) const PORTABLE_LAYOUT: &str =
    "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64";

/// A module. It is freed when its job ends.
pub struct Module(pub(super) LLVMModuleRef);

pub(super) fn buffer(bytes: &[u8]) -> LLVMMemoryBufferRef {
    ffi!(LLVMCreateMemoryBufferWithMemoryRangeCopy(
        bytes.as_ptr().cast(),
        bytes.len(),
        c"".as_ptr()
    ))
}

/// Copies and frees a buffer that LLVM handed over.
pub(super) fn owned_bytes(buffer: LLVMMemoryBufferRef) -> Vec<u8> {
    let (start, size) = (ffi!(LLVMGetBufferStart(buffer)), ffi!(LLVMGetBufferSize(buffer)));
    // SAFETY: the buffer holds `size` bytes until it is freed below.
    let bytes = unsafe { std::slice::from_raw_parts(start.cast(), size) }.to_vec();
    ffi!(LLVMDisposeMemoryBuffer(buffer));
    bytes
}

impl Module {
    /// An empty module of portable IR.
    pub fn empty() -> Self {
        let module = Self(ffi!(LLVMModuleCreateWithNameInContext(c"olsycl".as_ptr(), context())));
        module.make_portable();
        module
    }

    pub fn from_bitcode(bytes: &[u8]) -> Result<Self, String> {
        let mut module = null_mut();
        ffi!(LLVMParseBitcodeInContext2(context(), buffer(bytes), &mut module));
        reported_error().map(|()| Self(module))
    }

    /// Reads all but the functions' bodies, which [`link_needed`](Self::link_needed) reads.
    pub fn lazily_from_bitcode(bytes: &[u8]) -> Result<Self, String> {
        let mut module = null_mut();
        ffi!(LLVMGetBitcodeModuleInContext2(context(), buffer(bytes), &mut module));
        reported_error().map(|()| Self(module))
    }

    pub fn from_text(text: &str) -> Result<Self, String> {
        let (mut module, mut message) = (null_mut(), null_mut());
        match ffi!(LLVMParseIRInContext2(
            context(),
            buffer(text.as_bytes()),
            &mut module,
            &mut message
        )) {
            0 => Ok(Self(module)),
            _ => Err(owned_text(message)),
        }
    }

    pub fn to_bitcode(&self) -> Vec<u8> {
        owned_bytes(ffi!(LLVMWriteBitcodeToMemoryBuffer(self.0)))
    }

    pub fn to_text(&self) -> String {
        owned_text(ffi!(LLVMPrintModuleToString(self.0)))
    }

    pub fn has_debug_info(&self) -> bool {
        ffi!(LLVMGetNamedMetadataNumOperands(self.0, c"llvm.dbg.cu".as_ptr())) > 0
    }

    pub fn verify(&self) -> Result<(), String> {
        let mut message = null_mut();
        let action = LLVMVerifierFailureAction::LLVMReturnStatusAction;
        let broken = ffi!(LLVMVerifyModule(self.0, action, &mut message)) != 0;
        let message = owned_text(message);
        if broken { Err(message) } else { Ok(()) }
    }

    pub fn triple(&self) -> String {
        // SAFETY: the triple is a string that lives until it is next set.
        unsafe { CStr::from_ptr(LLVMGetTarget(self.0)) }.to_string_lossy().into_owned()
    }

    /// Sets the triple and data layout of portable IR, and forgets where the source was built.
    pub fn make_portable(&self) {
        ffi!(LLVMSetTarget(self.0, c_string(PORTABLE_TRIPLE).as_ptr()));
        ffi!(LLVMSetDataLayout(self.0, c_string(PORTABLE_LAYOUT).as_ptr()));
        ffi!(LLVMSetSourceFileName(self.0, c"".as_ptr(), 0));
    }

    /// Takes from `source` the definitions that this module declares, and all that they need.
    pub fn link_needed(&self, source: Module) -> Result<(), String> {
        // The linker leaves alone what is `linkonce` and not asked for.
        for symbol in source.symbols().filter(|symbol| symbol.is_exported()) {
            ffi!(LLVMSetLinkage(symbol.0, LLVMLinkage::LLVMLinkOnceODRLinkage));
        }
        ffi!(LLVMSetTarget(source.0, LLVMGetTarget(self.0)));
        ffi!(LLVMSetDataLayout(source.0, LLVMGetDataLayoutStr(self.0)));
        ffi!(LLVMLinkModules2(self.0, source.0));
        reported_error()
    }

    pub fn functions(&self) -> impl Iterator<Item = Function> + use<> {
        let first = ffi!(LLVMGetFirstFunction(self.0));
        list(first, LLVMGetNextFunction).into_iter().map(|raw| Function(Value(raw)))
    }

    pub fn definitions(&self) -> impl Iterator<Item = Function> + use<> {
        self.functions().filter(|function| function.is_defined())
    }

    pub fn declarations(&self) -> impl Iterator<Item = Function> + use<> {
        self.functions().filter(|function| !function.is_defined())
    }

    pub fn variables(&self) -> impl Iterator<Item = Variable> + use<> {
        let first = ffi!(LLVMGetFirstGlobal(self.0));
        list(first, LLVMGetNextGlobal).into_iter().map(|raw| Variable(Value(raw)))
    }

    /// The functions and the variables.
    pub fn symbols(&self) -> impl Iterator<Item = Value> + use<> {
        self.functions().map(|function| *function).chain(self.variables().map(|variable| *variable))
    }

    /// Points every use of an alias at what it stands for.
    pub fn resolve_aliases(&self) {
        for alias in list(ffi!(LLVMGetFirstGlobalAlias(self.0)), LLVMGetNextGlobalAlias) {
            Value(alias).replace_uses(Value(ffi!(LLVMAliasGetAliasee(alias))));
            ffi!(LLVMSetLinkage(alias, LLVMLinkage::LLVMInternalLinkage));
        }
    }

    /// Drops assembly at file scope, which in a C++ source is the host's.
    pub fn drop_assembly(&self) {
        ffi!(LLVMSetModuleInlineAsm2(self.0, c"".as_ptr(), 0));
    }

    pub fn strip_debug_info(&self) {
        ffi!(LLVMStripModuleDebugInfo(self.0));
    }

    pub fn function(&self, name: &str) -> Option<Function> {
        let raw = ffi!(LLVMGetNamedFunctionWithLength(self.0, name.as_ptr().cast(), name.len()));
        Value::new(raw).map(Function)
    }

    /// The direct calls of the function with this name, if there is one.
    pub fn calls_of(&self, name: &str) -> Vec<Value> {
        self.function(name).map_or(Vec::new(), Function::call_sites)
    }

    pub fn variable(&self, name: &str) -> Option<Variable> {
        let raw = ffi!(LLVMGetNamedGlobalWithLength(self.0, name.as_ptr().cast(), name.len()));
        Value::new(raw).map(Variable)
    }

    pub fn add_function(&self, name: &str, ty: Type) -> Function {
        Function(Value(ffi!(LLVMAddFunction(self.0, c_string(name).as_ptr(), ty.0))))
    }

    pub fn add_variable(&self, name: &str, ty: Type, space: u32) -> Variable {
        let name = c_string(name);
        Variable(Value(ffi!(LLVMAddGlobalInAddressSpace(self.0, ty.0, name.as_ptr(), space))))
    }

    /// Runs a pipeline, written as for `opt -passes`, with the costs of `machine` if there is one.
    pub fn run_passes(&self, pipeline: &str, machine: Option<&Machine>) {
        if cfg!(debug_assertions) {
            self.verify().unwrap_or_else(|fault| panic!("bad IR before {pipeline}: {fault}"));
        }
        let machine = machine.map_or(null_mut(), |machine| machine.raw);
        with_options(pipeline, |text, options| ffi!(LLVMRunPasses(self.0, text, machine, options)));
    }
}

impl Function {
    /// Runs a pipeline of function passes on this function alone.
    pub fn run_passes(self, pipeline: &str, machine: Option<&Machine>) {
        let machine = machine.map_or(null_mut(), |machine| machine.raw);
        with_options(pipeline, |text, options| {
            ffi!(LLVMRunPassesOnFunction(self.0.0, text, machine, options))
        });
    }
}

fn with_options(
    pipeline: &str,
    run: impl FnOnce(*const std::ffi::c_char, LLVMPassBuilderOptionsRef) -> LLVMErrorRef,
) {
    let options = ffi!(LLVMCreatePassBuilderOptions());
    ffi!(LLVMPassBuilderOptionsSetSLPVectorization(options, 1));
    let error = run(c_string(pipeline).as_ptr(), options);
    ffi!(LLVMDisposePassBuilderOptions(options));
    if !error.is_null() {
        // SAFETY: the error is live, and its message ends in a NUL.
        panic!("bad pipeline {pipeline}: {:?}", unsafe {
            CStr::from_ptr(LLVMGetErrorMessage(error))
        });
    }
}

impl Clone for Module {
    fn clone(&self) -> Self {
        Self(ffi!(LLVMCloneModule(self.0)))
    }
}
