//! The functions of `shim.cpp`, `extract.cpp`, `versions.cpp` and `amd.cpp`.

use llvm_sys::prelude::*;
use llvm_sys::target_machine::{LLVMTargetMachineRef, LLVMTargetRef};
use std::ffi::c_char;

unsafe extern "C" {
    pub fn olsyclSplitBlock(first: LLVMValueRef) -> LLVMBasicBlockRef;
    pub fn olsyclCloneBlocks(
        blocks: *const LLVMBasicBlockRef,
        count: usize,
        clones: *mut LLVMBasicBlockRef,
    );
    pub fn olsyclSettleRounding(function: LLVMValueRef, narrowest_fused: u32);
    pub fn olsyclAssumeAligned(builder: LLVMBuilderRef, pointer: LLVMValueRef, alignment: u32);
    pub fn olsyclForgetDiscarded();
    pub fn olsyclExtract(
        source: LLVMModuleRef,
        names: *const *const c_char,
        count: usize,
    ) -> LLVMMemoryBufferRef;
    pub fn olsyclCloneFunction(function: LLVMValueRef) -> LLVMValueRef;
    pub fn olsyclDiscard(instruction: LLVMValueRef);
    pub fn olsyclEraseBlocks(blocks: *const LLVMBasicBlockRef, count: usize);
    pub fn olsyclMoveBody(from: LLVMValueRef, to: LLVMValueRef);
    pub fn olsyclUnlinkFunction(function: LLVMValueRef);
    pub fn olsyclExpandConstantUsers(constant: LLVMValueRef);
    pub fn olsyclMakePlain(atomic: LLVMValueRef);
    pub fn olsyclDistinctNode(
        context: LLVMContextRef,
        operands: *mut LLVMMetadataRef,
        count: usize,
    ) -> LLVMMetadataRef;
    pub fn olsyclInline(call: LLVMValueRef);
    pub fn olsyclHasFeature(machine: LLVMTargetMachineRef, feature: *const c_char) -> bool;
    pub fn olsyclReportedFrame(diagnostic: LLVMDiagnosticInfoRef, bytes: *mut u64) -> LLVMValueRef;
    pub fn olsyclMoveToAmd(module: LLVMModuleRef, machine: LLVMTargetMachineRef);
    pub fn olsyclIsProcessor(
        target: LLVMTargetRef,
        triple: *const c_char,
        processor: *const c_char,
    ) -> bool;
}
