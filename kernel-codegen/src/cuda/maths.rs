//! Replaces the maths that PTX has no instruction for with calls into `library/cuda.c`.

use crate::error::Error;
use crate::llvm::{Builder, Function, Module, Opcode, Type, Value};
use crate::portable::{library, maths};

const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/cuda.bc"));
const PREFIX: &str = "olsycl_";

/// The intrinsics that LLVM cannot turn into PTX, or not accurately enough.
const REPLACED: [&str; 24] = [
    "acos", "asin", "atan", "atan2", "cos", "cosh", "exp", "exp10", "exp2", "llrint", "llround",
    "log", "log10", "log2", "lrint", "lround", "modf", "pow", "powi", "sin", "sincos", "sinh",
    "tan", "tanh",
];
const WITH_TWO_RESULTS: [&str; 2] = ["modf", "sincos"];
const WITH_FAST_FORM: [&str; 8] = ["cos", "exp", "exp10", "exp2", "log", "log10", "log2", "sin"];

pub fn lower(module: &Module) -> Result<(), Error> {
    for function in module.declarations().filter(|f| maths::double_name(&f.name()).is_some()) {
        function.set_name(&format!("{PREFIX}{}", function.name()));
    }
    for function in module.definitions() {
        if replaced_in(function).any(|(each, _)| each.operand(0).ty().lanes().is_some()) {
            function.run_passes("scalarizer", None);
        }
        replaced_in(function).for_each(|(instruction, name)| call_library(instruction, name));
    }
    if module.declarations().any(|function| function.name().starts_with(PREFIX)) {
        library::link_hidden(module, LIBRARY)?;
    }
    Ok(())
}

/// The instructions to replace, each with the name of the `double` function that does its work.
fn replaced_in(function: Function) -> impl Iterator<Item = (Value, &'static str)> {
    function.instructions().filter_map(|instruction| {
        if instruction.is(Opcode::FRem) {
            return Some((instruction, "fmod"));
        }
        let callee = instruction.callee()?.name();
        let name = callee.strip_prefix("llvm.")?.split('.').next()?;
        Some((instruction, *REPLACED.iter().find(|known| **known == name)?))
    })
}

fn call_library(instruction: Value, name: &str) {
    let b = Builder::before(instruction);
    let given = instruction.operand(0).ty();
    // Narrower types are worked in `float`.
    let (working, suffix) =
        if given == Type::double() { (given, "") } else { (Type::float(), "f") };
    let widen = |value: Value| if value.ty() == given { b.convert(value, working) } else { value };
    let operands = if instruction.is(Opcode::FRem) {
        instruction.operands().collect()
    } else {
        instruction.arguments()
    };
    let operands: Vec<Value> = operands.into_iter().map(widen).collect();

    let wanted = instruction.ty();
    if WITH_TWO_RESULTS.contains(&name) {
        let pair = b.call_named(&format!("{PREFIX}{name}_pair{suffix}"), working.pair(), &operands);
        let part = |index| b.convert(b.field(pair, index), given);
        return instruction.replace(b.with_field(
            b.with_field(wanted.poison(), 0, part(0)),
            1,
            part(1),
        ));
    }
    let is_fast = working != Type::double()
        && instruction.may_approximate()
        && WITH_FAST_FORM.contains(&name);
    let name = format!("{PREFIX}{}{name}{suffix}", if is_fast { "fast_" } else { "" });
    let result = if wanted == given { working } else { Type::int(64) };
    instruction.replace(b.convert(b.call_named(&name, result, &operands), wanted));
}
