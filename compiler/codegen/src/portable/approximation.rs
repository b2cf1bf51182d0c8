//! The marks with which the headers say how far out a result may be.

use super::builtins::Builtin;
use crate::llvm::{Builder, Module, Opcode, Type, Value};

/// The error of `native::` functions and of fast maths, in ulps.
pub const ANY_ERROR: u32 = u32::MAX;

/// The intrinsics that a mark may be about.
const FUNCTIONS: [&str; 12] =
    ["cos", "exp", "exp10", "exp2", "log", "log10", "log2", "pow", "sin", "sqrt", "tan", "tanh"];

/// One maths function, division, `recip` or `rsqrt`.
pub struct Operation {
    pub name: &'static str,
    pub operands: Vec<Value>,
    pub result: Value,
}

impl Operation {
    pub fn giving(result: Value) -> Option<Self> {
        let (name, operands) = if result.is(Opcode::FDiv) {
            let (x, y) = (result.operand(0), result.operand(1));
            match x.as_real() {
                Some(1.0) if y.calls("llvm.sqrt.") => ("rsqrt", y.arguments()),
                Some(1.0) => ("recip", vec![y]),
                _ => ("divide", vec![x, y]),
            }
        } else {
            let callee = result.callee()?.name();
            let (name, _) = callee.strip_prefix("llvm.")?.split_once('.')?;
            (FUNCTIONS.into_iter().find(|known| *known == name)?, result.arguments())
        };
        Some(Self { name, operands, result })
    }
}

/// Removes the marks. `cheaper` may build another form of an operation, within so many ulps.
pub fn resolve(module: &Module, cheaper: impl Fn(&Builder, Operation, u32) -> Option<Value>) {
    for mark in Builtin::Approximate.calls_in_module(module) {
        let given = mark.operand(0);
        let result = if given.is(Opcode::FpExt) { given.operand(0) } else { given };
        let ulps = mark.operand(1).as_int().unwrap_or(0) as u32;
        let b = &Builder::before(mark);
        let other = Operation::giving(result).and_then(|operation| cheaper(b, operation, ulps));
        mark.replace(other.map_or(given, |other| b.convert(other, Type::double())));
    }
}
