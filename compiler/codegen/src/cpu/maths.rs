//! Gives each maths call the cheapest form in `library/maths/processor.h` that is accurate enough.

use super::estimates;
use crate::llvm::{Builder, Machine, Module, Opcode, Type, Value};
use crate::portable::approximation::{self, ANY_ERROR, Operation};
use crate::portable::own_maths::{self, Choice};

pub const MATHS: Choice = Choice { everything: false, form };

/// What `half_precision::` allows.
const HALF_ULPS: u32 = 8192;

/// The prefix of the cheapest form of a function that is within `ulps`. Zero is SYCL's bound.
fn form(name: &str, is_double: bool, ulps: u32) -> &'static str {
    let is_any = ulps == ANY_ERROR;
    match name {
        "pow" if is_any => "quick_",
        "exp" | "exp10" | "exp2" | "sin" | "cos" | "tan" if is_any && !is_double => "quick_",
        "log" | "log10" | "log2" if ulps >= HALF_ULPS && !is_double => "quick_",
        "sin" | "cos" if ulps >= HALF_ULPS && !is_double => "plain_",
        "exp" | "fmod" | "log" | "log2" | "pow" => "cpu_",
        "erf" | "exp2" if !is_double => "cpu_",
        "rsqrt" if estimates::EXIST && is_any && !is_double => "quick_",
        "rsqrt" if estimates::EXIST && ulps >= 2 => "cpu_",
        _ => "",
    }
}

/// Acts on what the headers and fast maths allow, in flattened code. The calls that this makes stay
/// whole until [`MATHS`] lowers them, so that LLVM can still share them and move them out of loops.
pub fn relax(module: &Module, machine: &Machine) {
    approximation::resolve(module, |b, Operation { name, operands, result }, ulps| {
        let is_double = result.ty() == Type::double();
        let is_ours = is_double || result.ty() == Type::float();
        // With fast maths, LLVM uses the estimate itself, and merges it with what is around.
        let is_left = result.may_approximate() && !(name == "rsqrt" && is_double);
        // A narrower divider keeps up with the other units, which are then free for other work.
        let avoids_divider = machine.has_avx512() && ulps == ANY_ERROR && !is_double;
        let prefix = match name {
            "divide" | "recip" | "sqrt" if avoids_divider => "quick_",
            "rsqrt" if machine.has_quick_divider() && (ulps != ANY_ERROR || is_double) => "",
            _ => form(name, is_double, ulps),
        };
        (machine.has_fused_multiply_add() && is_ours && !is_left && !prefix.is_empty())
            .then(|| own_maths::call_form(b, prefix, name, &operands))
    });
    for name in ["llvm.powi.f32.i32", "llvm.powi.f64.i32"] {
        let calls = module.calls_of(name).into_iter().filter(|call| call.may_approximate());
        calls.for_each(|call| call.replace(whole_power(call)));
    }
}

/// Fast maths turns `pow` into `powi`, for which LLVM has no vector code.
fn whole_power(call: Value) -> Value {
    let (b, ty, mut base) = (Builder::before(call), call.ty(), call.operand(0));
    let with_flags = |value: Value| {
        if value.is_instruction() {
            value.copy_fast_math(call);
        }
        value
    };
    let real = |whole| b.cast(Opcode::SiToFp, whole, ty);
    let Some(power) = call.operand(1).as_int() else {
        return with_flags(b.intrinsic("llvm.pow", ty, &[base, real(call.operand(1))]));
    };
    let (one, count) = (real(Value::i32(1)), power.unsigned_abs());
    let mut product = one;
    for bit in 0..u64::BITS - count.leading_zeros() {
        if count >> bit & 1 != 0 {
            product = with_flags(b.binary(Opcode::FMul, product, base));
        }
        base = with_flags(b.binary(Opcode::FMul, base, base));
    }
    if power < 0 { with_flags(b.binary(Opcode::FDiv, one, product)) } else { product }
}
