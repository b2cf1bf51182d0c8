//! The functions that every target supplies, and the linking of libraries that hold them.

use super::builtins::Builtin;
use super::{flatten, maths};
use crate::error::Error;
use crate::llvm::{Function, Module};
use std::collections::HashSet;

const BITCODE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/portable.bc"));
const COMPLEX_BITCODE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/complex.bc"));

/// What `library/portable.c` defines.
const PORTABLE: [&str; 14] = [
    "abs", "labs", "llabs", "memcpy", "memmove", "memset", "memcmp", "bcmp", "memchr", "strlen",
    "__muldc3", "__divdc3", "__mulsc3", "__divsc3",
];
/// What `library/complex.c` defines, also with an `f` for single precision.
const COMPLEX: [&str; 19] = [
    "cabs", "carg", "cproj", "csqrt", "cexp", "clog", "cpow", "csin", "ccos", "ctan", "csinh",
    "ccosh", "ctanh", "casin", "cacos", "catan", "casinh", "cacosh", "catanh",
];
/// What each target has its own form of.
const FROM_TARGET: [&str; 6] =
    ["vprintf", "__assert_fail", "__assertfail", "malloc", "free", "__nvvm_reflect"];

/// Whether a module may call `function` with no image to define it.
pub fn is_supplied(function: Function) -> bool {
    let name = function.name();
    name.starts_with("llvm.")
        || Builtin::of(*function).is_some()
        || maths::double_name(&name).is_some()
        || maths::FORMS.iter().chain(&[maths::ESTIMATE]).any(|start| name.starts_with(start))
        || PORTABLE.contains(&name.as_str())
        || is_complex(&name)
        || FROM_TARGET.contains(&name.as_str())
}

fn is_complex(name: &str) -> bool {
    COMPLEX.contains(&name.strip_suffix('f').unwrap_or(name))
}

/// C's name for a function of NVIDIA's libdevice.
pub fn other_name(name: &str) -> Option<&str> {
    let plain = name.strip_prefix("__nv_")?;
    let plain = plain.strip_prefix("fast_").unwrap_or(plain);
    (maths::double_name(plain).is_some() || PORTABLE.contains(&plain)).then_some(plain)
}

/// Defines the functions that are the same on every target.
pub fn link_portable(module: &Module) -> Result<(), Error> {
    if module.declarations().any(|function| is_complex(&function.name())) {
        link(module, COMPLEX_BITCODE)?;
    }
    if module.declarations().any(|function| PORTABLE.contains(&function.name().as_str())) {
        link(module, BITCODE)?;
    }
    Ok(())
}

/// Gives a flattened module what it needs from one of our libraries, as internal functions.
pub fn link_hidden(module: &Module, bitcode: &[u8]) -> Result<(), Error> {
    let own: HashSet<Function> = module.definitions().collect();
    link(module, bitcode)?;
    for function in module.definitions().filter(|function| !own.contains(function)) {
        flatten::forget_target(function);
        function.remove("alwaysinline");
        function.make_internal();
    }
    Ok(())
}

/// Gives `module` what it needs from a library or from an image's IR.
pub fn link(module: &Module, bitcode: &[u8]) -> Result<(), Error> {
    let source = Module::lazily_from_bitcode(bitcode).map_err(Error::damaged)?;
    module.link_needed(source).map_err(Error::Llvm)
}
