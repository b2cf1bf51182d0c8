//! Defines for the CPU what a GPU supplies: printing, assertions and NVIDIA's intrinsics.

use crate::compile::Program;
use crate::error::Error;
use crate::llvm::{Builder, Function, Module, Type, Value};
use crate::portable::library;
use crate::portable::references::References;

const PRINTING: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/cpu.bc"));
const NVVM: &str = include_str!("../../library/nvvm.ll");

pub fn link_nvvm(module: &Module) -> Result<(), Error> {
    let nvvm: Vec<_> = module.declarations().filter(|f| is_nvvm(**f)).collect();
    if !nvvm.is_empty() {
        let definitions = Module::from_text(NVVM).map_err(Error::Llvm)?;
        for function in nvvm {
            let name = function.name().replace("llvm.nvvm.", "nvvm.");
            let fits = definitions
                .function(&name)
                .is_some_and(|f| f.value_type() == function.value_type());
            if fits {
                function.set_name(&name);
            }
        }
        module.link_needed(definitions).map_err(Error::Llvm)?;
    }
    Ok(())
}

/// Defines `vprintf` and `__assert_fail`, which call the C library.
pub fn link_printing(module: &Module) -> Result<(), Error> {
    for call in module.function("__assert_fail").map_or(Vec::new(), Function::call_sites) {
        // The message comes from the library, and the failure from the caller.
        let arguments = call.arguments();
        let b = Builder::cutting(call);
        b.call_named("olsycl_report_assertion", Type::void(), &arguments);
        b.trap();
    }
    if let Some(vprintf) = module.function("vprintf").filter(|function| !function.is_defined()) {
        vprintf.set_name("olsycl_vprintf");
    }
    let ours = ["olsycl_report_assertion", "olsycl_vprintf"];
    if ours.iter().any(|name| module.function(name).is_some()) {
        library::link_hidden(module, PRINTING)?;
    }
    Ok(())
}

fn is_nvvm(symbol: Value) -> bool {
    let name = symbol.name();
    (name.starts_with("llvm.nvvm.") && name != "llvm.nvvm.exit")
        || matches!(name.as_str(), "__nvvm_reflect" | "__assertfail")
}

/// Fails if a flattened kernel holds what only an NVIDIA GPU can run.
pub fn check_portable(program: &Program) -> Result<(), Error> {
    let has_assembly = |symbol: Value| {
        let is_assembly = |call: Value| {
            call.called().and_then(Value::as_assembly).is_some_and(|code| !code.is_empty())
        };
        symbol.as_function().is_some_and(|function| function.instructions().any(is_assembly))
    };
    let references = References::of(&program.module);
    for kernel in program.signatures.iter().map(|signature| program.kernel(signature)) {
        let path = references.path(*kernel, |symbol| is_nvvm(symbol) || has_assembly(symbol));
        if let Some(culprit) = path.and_then(|mut path| path.pop()) {
            let what = if is_nvvm(culprit) {
                format!("`{}`", culprit.name())
            } else {
                "inline assembly".into()
            };
            let problem =
                format!("uses {what}, which the CPU device lacks; run it on a CUDA device");
            return Err(Error::kernel(&kernel.name(), problem));
        }
    }
    Ok(())
}
