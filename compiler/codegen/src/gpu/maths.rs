//! Uses a GPU's approximate instructions wherever a result may be as far out as theirs.
//!
//! `library/maths/hardware.h` has the functions that are built on them.

use crate::error::Error;
use crate::llvm::{Builder, Module, Opcode, Type, Value};
use crate::portable::approximation::{self, ANY_ERROR, Operation};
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
        ANY_ERROR,
        &[
            "cos", "divide", "exp", "exp10", "exp2", "log", "log10", "log2", "pow", "powr",
            "recip", "rsqrt", "sin", "sqrt", "tan", "tanh",
        ],
    ),
    ("half", 8192, &["divide", "exp", "exp10", "log", "log10", "log2", "recip", "sqrt"]),
    ("gpu", 2, &["rsqrt"]),
    ("gpu", 0, &["exp", "exp10", "exp2"]),
];

const THE_REST: Choice = Choice { everything: true, form: |_, _, _| "" };

pub fn lower(module: &Module, hardware: &Hardware) -> Result<(), Error> {
    approximation::resolve(module, |b, Operation { name, operands, .. }, ulps| {
        // `native::powr` takes no negative base.
        hardware.call(b, if name == "pow" { "powr" } else { name }, &operands, ulps)
    });
    // Linking frees the declarations that it defines.
    let functions = Vec::from_iter(module.definitions());
    for function in &functions {
        function.run_passes("dce", None);
        for call in function.instructions().filter(|each| each.is(Opcode::Call)) {
            // LLVM has cheaper square roots itself.
            let Some(Operation { name, operands, .. }) =
                Operation::giving(call).filter(|it| it.name != "sqrt")
            else {
                continue;
            };
            let ulps = if call.may_approximate() { ANY_ERROR } else { 0 };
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
