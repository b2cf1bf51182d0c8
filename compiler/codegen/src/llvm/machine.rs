//! Target machines, which turn IR into code.

use super::context::reported_error;
use super::module::owned_bytes;
use super::shim::{olsyclHasFeature, olsyclIsProcessor, olsyclMoveToAmd};
use super::{Module, c_string, owned_text};
use llvm_sys::core::LLVMSetTarget;
use llvm_sys::support::LLVMParseCommandLineOptions;
use llvm_sys::target::*;
use llvm_sys::target_machine::*;
use std::cell::RefCell;
use std::collections::HashMap;
use std::ptr::null_mut;
use std::sync::LazyLock;

/// One processor of one architecture.
pub struct Machine {
    pub(super) raw: LLVMTargetMachineRef,
}

/// The form of finished code.
pub enum Output {
    Object,
    Assembly,
}

impl Machine {
    /// A processor of the host's architecture, or `native`. `None` if LLVM knows no such name.
    pub fn cpu(processor: &str) -> Option<Self> {
        ffi!(LLVM_InitializeNativeTarget());
        ffi!(LLVM_InitializeNativeAsmPrinter());
        ffi!(LLVM_InitializeNativeAsmParser());
        let triple = owned_text(ffi!(LLVMGetDefaultTargetTriple()));
        // Intel's processors with AVX-512 would get vectors of half its width, which suits programs
        // that only now and then use any.
        let wide = if cfg!(target_arch = "x86_64") { "-prefer-256-bit" } else { "" };
        if processor != "native" {
            return Self::new(&triple, processor, wide);
        }
        // In a virtual machine, each question to the processor is slow.
        static HOST: LazyLock<[String; 2]> = LazyLock::new(|| {
            [ffi!(LLVMGetHostCPUName()), ffi!(LLVMGetHostCPUFeatures())].map(owned_text)
        });
        Self::new(&triple, &HOST[0], format!("{},{wide}", HOST[1]).trim_matches(','))
    }

    /// The same processor, for code that keeps to the order of its source.
    pub fn without_optimizer(&self) -> Self {
        let [triple, processor, features] = [
            LLVMGetTargetMachineTriple,
            LLVMGetTargetMachineCPU,
            LLVMGetTargetMachineFeatureString,
        ]
        .map(|part| owned_text(ffi!(part(self.raw))));
        Self::at_level(&triple, &processor, &features, LLVMCodeGenOptLevel::LLVMCodeGenLevelNone)
            .expect("LLVM knew the processor before")
    }

    /// An NVIDIA GPU, with versions written as 90 for 9.0. `None` if LLVM knows no such GPU.
    pub fn nvptx(sm: u32, ptx: u32) -> Option<Self> {
        ffi!(LLVMInitializeNVPTXTargetInfo());
        ffi!(LLVMInitializeNVPTXTarget());
        ffi!(LLVMInitializeNVPTXTargetMC());
        ffi!(LLVMInitializeNVPTXAsmPrinter());
        // PTX has no library to convert between `__int128` and floating point.
        let options = [c"olsycl-codegen".as_ptr(), c"-expand-fp-convert-bits=64".as_ptr()];
        ffi!(LLVMParseCommandLineOptions(2, options.as_ptr(), c"".as_ptr()));
        Self::new("nvptx64-nvidia-cuda", &format!("sm_{sm}"), &format!("+ptx{ptx}"))
    }

    /// An AMD GPU with wavefronts of this width. `None` if LLVM knows no such GPU.
    pub fn amdgcn(processor: &str, width: u32) -> Option<Self> {
        ffi!(LLVMInitializeAMDGPUTargetInfo());
        ffi!(LLVMInitializeAMDGPUTarget());
        ffi!(LLVMInitializeAMDGPUTargetMC());
        ffi!(LLVMInitializeAMDGPUAsmPrinter());
        ffi!(LLVMInitializeAMDGPUAsmParser());
        Self::new("amdgcn-amd-amdhsa", processor, &format!("+wavefrontsize{width}"))
    }

    fn new(triple: &str, processor: &str, features: &str) -> Option<Self> {
        Self::at_level(triple, processor, features, LLVMCodeGenOptLevel::LLVMCodeGenLevelAggressive)
    }

    fn at_level(
        triple: &str,
        processor: &str,
        features: &str,
        level: LLVMCodeGenOptLevel,
    ) -> Option<Self> {
        thread_local! {
            /// Machines belong to no context, and take about as long to make as a small kernel.
            static MADE: RefCell<HashMap<String, LLVMTargetMachineRef>> = RefCell::default();
        }
        let name = format!("{triple} {processor} {features} {level:?}");
        if let Some(raw) = MADE.with_borrow(|made| made.get(&name).copied()) {
            return Some(Self { raw });
        }
        let [triple, processor, features] = [triple, processor, features].map(c_string);
        let (mut target, mut message) = (null_mut(), null_mut());
        if ffi!(LLVMGetTargetFromTriple(triple.as_ptr(), &mut target, &mut message)) != 0
            || !ffi!(olsyclIsProcessor(target, triple.as_ptr(), processor.as_ptr()))
        {
            return None;
        }
        let raw = ffi!(LLVMCreateTargetMachine(
            target,
            triple.as_ptr(),
            processor.as_ptr(),
            features.as_ptr(),
            level,
            LLVMRelocMode::LLVMRelocPIC,
            LLVMCodeModel::LLVMCodeModelDefault,
        ));
        MADE.with_borrow_mut(|made| made.insert(name, raw));
        Some(Self { raw })
    }

    /// Of the 64-bit architectures, only x86 has processors without it.
    pub fn has_fused_multiply_add(&self) -> bool {
        !cfg!(target_arch = "x86_64") || ffi!(olsyclHasFeature(self.raw, c"+fma".as_ptr()))
    }

    pub(super) fn has_mask_registers(&self) -> bool {
        let feature = if cfg!(target_arch = "x86_64") { c"+avx512f" } else { c"+sve" };
        ffi!(olsyclHasFeature(self.raw, feature.as_ptr()))
    }

    pub fn has_avx2(&self) -> bool {
        cfg!(target_arch = "x86_64") && ffi!(olsyclHasFeature(self.raw, c"+avx2".as_ptr()))
    }

    /// Whether its divider is as quick as a refined estimate, as that of AMD's processors with AVX2 is.
    pub fn has_quick_divider(&self) -> bool {
        let is_amd =
            cfg!(target_arch = "x86_64") && ffi!(olsyclHasFeature(self.raw, c"+sse4a".as_ptr()));
        is_amd && !self.has_avx512()
    }

    /// Whether it has AVX-512, also for narrower registers.
    pub fn has_avx512(&self) -> bool {
        cfg!(target_arch = "x86_64") && ffi!(olsyclHasFeature(self.raw, c"+avx512vl".as_ptr()))
    }

    /// Gives `module` this machine's triple and data layout.
    pub fn adopt(&self, module: &Module) {
        let triple = owned_text(ffi!(LLVMGetTargetMachineTriple(self.raw)));
        ffi!(LLVMSetTarget(module.0, c_string(&triple).as_ptr()));
        ffi!(LLVMSetModuleDataLayout(module.0, LLVMCreateTargetDataLayout(self.raw)));
    }

    /// As [`adopt`](Self::adopt), for an AMD GPU. Variables and allocas get its address spaces,
    /// atomics its scopes and kernels its calling convention.
    pub fn adopt_as_amd(&self, module: &Module) {
        ffi!(olsyclMoveToAmd(module.0, self.raw));
        self.adopt(module);
    }

    pub fn emit(&self, module: &Module, output: Output) -> Result<Vec<u8>, String> {
        let kind = match output {
            Output::Object => LLVMCodeGenFileType::LLVMObjectFile,
            Output::Assembly => LLVMCodeGenFileType::LLVMAssemblyFile,
        };
        let (mut message, mut code) = (null_mut(), null_mut());
        match ffi!(LLVMTargetMachineEmitToMemoryBuffer(
            self.raw,
            module.0,
            kind,
            &mut message,
            &mut code
        )) {
            0 => reported_error().map(|()| owned_bytes(code)),
            _ => Err(owned_text(message)),
        }
    }
}
