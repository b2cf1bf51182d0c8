//! The functions of C's `<math.h>`, and LLVM's intrinsics for them.

use crate::llvm::{Builder, Function, Module, Type};

/// Those that LLVM has an intrinsic of the same name and type for.
const INTRINSICS: [&str; 27] = [
    "acos",
    "asin",
    "atan",
    "atan2",
    "ceil",
    "copysign",
    "cos",
    "cosh",
    "exp",
    "exp10",
    "exp2",
    "fabs",
    "floor",
    "fma",
    "log",
    "log10",
    "log2",
    "nearbyint",
    "pow",
    "rint",
    "round",
    "sin",
    "sinh",
    "sqrt",
    "tan",
    "tanh",
    "trunc",
];
const RENAMED_INTRINSICS: [(&str, &str); 2] = [("fmax", "maxnum"), ("fmin", "minnum")];
const OTHER_PURE: [&str; 24] = [
    "acosh",
    "asinh",
    "atanh",
    "cbrt",
    "erf",
    "erfc",
    "expm1",
    "fdim",
    "fmod",
    "hypot",
    "ilogb",
    "ldexp",
    "lgamma",
    "llrint",
    "llround",
    "log1p",
    "logb",
    "lrint",
    "lround",
    "nextafter",
    "remainder",
    "scalbln",
    "scalbn",
    "tgamma",
];
const TAKING_POINTERS: [&str; 6] = ["frexp", "lgamma_r", "modf", "nan", "remquo", "sincos"];

/// What starts the names of our library's forms for the CPU, which calls may take before it is linked.
pub const FORMS: [&str; 3] = ["olsycl_cpu_", "olsycl_plain_", "olsycl_quick_"];
/// The same for the instructions that some of those need, which the CPU's back end supplies.
pub const ESTIMATE: &str = "olsycl_estimate_";

/// The name of the `double` form, if `name` is a maths function's.
pub fn double_name(name: &str) -> Option<&'static str> {
    let renamed = RENAMED_INTRINSICS.iter().map(|(name, _)| name);
    let mut known = INTRINSICS.iter().chain(renamed).chain(&OTHER_PURE).chain(&TAKING_POINTERS);
    let name = if name == "lgammaf_r" { "lgamma_r" } else { name };
    known.find(|known| matches!(name.strip_prefix(**known), Some("" | "f"))).copied()
}

/// Tells LLVM that maths has no effects, since device code has no `errno`.
pub fn expose_to_optimizer(module: &Module) {
    for function in module.declarations() {
        let Some(name) = double_name(&function.name()) else { continue };
        wrap_for_pointers(module, function);
        let renamed = RENAMED_INTRINSICS.iter().find(|(known, _)| *known == name);
        match renamed.map(|(_, intrinsic)| intrinsic).or(INTRINSICS.iter().find(|i| **i == name)) {
            Some(intrinsic) => call_intrinsic_instead(function, intrinsic),
            None if OTHER_PURE.contains(&name) => function.make_pure(),
            None => {}
        }
    }
}

/// Only calls are lowered, so a pointer to `function` must lead to one.
fn wrap_for_pointers(module: &Module, function: Function) {
    let calls = function.call_sites();
    if calls.len() == function.users().len() {
        return;
    }
    let ty = function.value_type();
    let wrapper = module.add_function(&format!("{}.wrapper", function.name()), ty);
    wrapper.make_internal();
    function.replace_uses(*wrapper);
    calls.iter().for_each(|call| call.set_operand(call.arguments().len(), *function));
    let b = Builder::at_end(wrapper.add_block());
    let result = b.call(function, &wrapper.params());
    b.ret((ty.result() != Type::void()).then_some(result));
}

fn call_intrinsic_instead(function: Function, intrinsic: &str) {
    let ty = function.value_type().result();
    let name = format!("llvm.{intrinsic}.f{}", 8 * ty.size());
    for call in function.call_sites() {
        let new = Builder::before(call).call_named(&name, ty, &call.arguments());
        new.copy_fast_math(call);
        call.replace(new);
    }
}
