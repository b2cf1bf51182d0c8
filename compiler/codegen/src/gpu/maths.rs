//! Uses a GPU's approximate instructions wherever a result may be as far out as theirs.
//!
//! `library/maths/hardware.h` has the functions that are built on them.

use crate::error::Error;
use crate::llvm::{Builder, Module, Opcode, Type, Value};
use crate::portable::builtins::Builtin;
use crate::portable::own_maths::{self, Choice};

/// One kind of GPU's instructions.
pub struct Hardware {
    /// For each of `hardware.h`'s instructions that it has, LLVM's intrinsic.
    pub instructions: Vec<(&'static str, &'static str)>,
    /// The intrinsic for the reciprocal square root of a `double`, if one is within 2 ulp.
    pub double_rsqrt: Option<&'static str>,
}

/// The library's sets of functions, each with the error that it keeps within, in ulps. Zero is
/// SYCL's bound for the ordinary function.
const SETS: [(&str, u32, &[&str]); 4] = [
    (
        "rough",
        u32::MAX,
        &[
            "cos", "divide", "exp", "exp10", "exp2", "log", "log10", "log2", "pow", "powr",
            "recip", "rsqrt", "sin", "sqrt", "tan", "tanh",
        ],
    ),
    ("half", 8192, &["divide", "exp", "exp10", "log", "log10", "log2", "recip", "sqrt"]),
    ("gpu", 2, &["rsqrt"]),
    ("gpu", 0, &["exp", "exp10", "exp2"]),
];

const THE_REST: Choice = Choice { everything: true, approximate: ("", &[]) };

pub fn lower(module: &Module, hardware: &Hardware) -> Result<(), Error> {
    for mark in Builtin::Approximate.calls_in_module(module) {
        let given = mark.operand(0);
        let result = if given.is(Opcode::FpExt) { given.operand(0) } else { given };
        let ulps = mark.operand(1).as_int().unwrap_or(0) as u32;
        let b = &Builder::before(mark);
        let cheaper = operation(result).and_then(|(name, operands)| {
            // `native::powr` takes no negative base.
            let name = if name == "pow" { "powr" } else { name };
            hardware.call(b, name, &operands, ulps)
        });
        mark.replace(cheaper.map_or(given, |cheaper| b.convert(cheaper, Type::double())));
    }
    // Linking frees the declarations that it defines.
    let functions = Vec::from_iter(module.definitions());
    for function in &functions {
        function.run_passes("dce", None);
        for call in function.instructions().filter(|each| each.is(Opcode::Call)) {
            // LLVM has cheaper square roots itself.
            let Some((name, operands)) = operation(call).filter(|(name, _)| *name != "sqrt") else {
                continue;
            };
            let ulps = if call.may_approximate() { u32::MAX } else { 0 };
            if let Some(cheaper) = hardware.call(&Builder::before(call), name, &operands, ulps) {
                call.replace(cheaper);
            }
        }
    }
    functions.into_iter().try_for_each(|function| THE_REST.lower(module, function).map(drop))?;
    own_maths::link(module)?;
    for (name, intrinsic) in &hardware.instructions {
        for call in module.calls_of(&format!("olsycl_hardware_{name}")) {
            let new = Builder::before(call).call_named(intrinsic, call.ty(), &call.arguments());
            new.allow_approximation();
            call.replace(new);
        }
    }
    Ok(())
}

impl Hardware {
    /// Calls the cheapest form of a function that is within `ulps`, unless that is the ordinary one.
    fn call(&self, b: &Builder, name: &str, operands: &[Value], ulps: u32) -> Option<Value> {
        let ty = operands[0].ty();
        if ty == Type::double() && name == "rsqrt" && ulps >= 2 {
            return Some(b.call_named(self.double_rsqrt?, ty, operands));
        }
        let is_lacking = name == "tanh" && self.instructions.iter().all(|(own, _)| *own != name);
        let (set, ..) =
            SETS.iter().find(|(_, error, all)| *error <= ulps && all.contains(&name))?;
        (ty == Type::float() && !is_lacking)
            .then(|| b.call_named(&format!("olsycl_{set}_{name}"), ty, operands))
    }
}

/// The function of [`SETS`] that gives `result`, and its operands.
fn operation(result: Value) -> Option<(&'static str, Vec<Value>)> {
    if result.is(Opcode::FDiv) {
        let (x, y) = (result.operand(0), result.operand(1));
        return Some(match x.as_real() {
            Some(1.0) if y.calls("llvm.sqrt.") => ("rsqrt", y.arguments()),
            Some(1.0) => ("recip", vec![y]),
            _ => ("divide", vec![x, y]),
        });
    }
    let callee = result.callee()?.name();
    let (name, _) = callee.strip_prefix("llvm.")?.split_once('.')?;
    SETS[0].2.iter().find(|known| **known == name).map(|name| (*name, result.arguments()))
}
