//! Fixes how floating-point code rounds, before a kernel's versions part ways.
//!
//! LLVM may fuse a product into a sum or not, and works a maths function out with the compiler's own
//! library once it knows the argument. What it does depends on what it knows and on which passes
//! run. After this, every operation that is left gives the same bits whenever it is worked out.

use super::maths;
use crate::llvm::{Function, Module, Value};

/// The intrinsics whose results LLVM and a device may round differently.
const INEXACT: [&str; 20] = [
    "acos", "asin", "atan", "atan2", "cos", "cosh", "exp", "exp10", "exp2", "log", "log10", "log2",
    "pow", "powi", "sin", "sincos", "sincospi", "sinh", "tan", "tanh",
];

/// The same among AMD's own. NVIDIA's say so in their names.
const INEXACT_ON_AMD: [&str; 7] = ["cos", "exp2", "log", "rcp", "rsq", "sin", "sqrt"];

/// The types that a target fuses, by the bits of the narrowest.
#[derive(Clone, Copy)]
pub enum Fusing {
    FromHalf = 16,
    FromFloat = 32,
    Never = 1024,
}

/// Decides each product that may be fused, unless fast maths leaves LLVM free anyway.
pub fn settle(function: Function, fusing: Fusing) {
    function.settle_rounding(fusing as u32);
    // Code that asks what the compiler knows would get another answer in each version.
    for test in function.instructions().filter(|call| call.calls("llvm.is.constant")) {
        test.replace(test.ty().zero());
    }
}

/// Keeps LLVM from working out calls of maths functions itself.
pub fn hide_maths(module: &Module) {
    let is_maths = |name: String| maths::double_name(&name).is_some() || is_inexact(&name);
    let maths = module.declarations().filter(|function| is_maths(function.name()));
    maths.for_each(|function| function.add("nobuiltin"));
}

fn is_inexact(intrinsic: &str) -> bool {
    match Vec::from_iter(intrinsic.split('.'))[..] {
        ["llvm", "nvvm", ref rest @ ..] => rest.contains(&"approx") || rest.contains(&"full"),
        ["llvm", "amdgcn", stem, ..] => INEXACT_ON_AMD.contains(&stem),
        ["llvm", stem, ..] => INEXACT.contains(&stem),
        _ => false,
    }
}

/// Whether something is left that LLVM, or a GPU's driver, might work out in one version and not in
/// another, and to other bits.
pub fn is_unsettled(module: &Module) -> bool {
    module.declarations().any(|function| function.is_used() && is_inexact(&function.name()))
        || module.definitions().flat_map(Function::instructions).any(Value::only_reassociates)
}
