//! Replaces maths with calls into our own library, `library/maths/`.

use super::approximation::ANY_ERROR;
use super::{library, maths};
use crate::error::Error;
use crate::llvm::{Builder, Function, Module, Opcode, Type, Value};

const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/maths.bc"));
const PREFIX: &str = "olsycl_";

/// The functions that are written to vectorise.
const STRAIGHT_LINE: [&str; 26] = [
    "acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cbrt", "cos", "cosh", "erf",
    "erfc", "exp", "exp10", "exp2", "expm1", "hypot", "log", "log10", "log1p", "log2", "pow",
    "sin", "sinh", "tan", "tanh",
];
/// The other intrinsics that LLVM cannot turn into PTX.
const OTHER_INTRINSICS: [&str; 6] = ["llrint", "llround", "lrint", "lround", "modf", "powi"];

/// A function with more calls than this keeps them as calls, so that its code stays bounded.
const MOST_INLINED: usize = 256;

/// Defines the library's functions that `module` calls by their own names.
pub fn link(module: &Module) -> Result<(), Error> {
    let is_missing = |function: Function| function.is_used() && function.name().starts_with(PREFIX);
    if module.declarations().any(is_missing) {
        library::link_hidden(module, LIBRARY)
    } else {
        Ok(())
    }
}

/// Calls a form of the function `name`, which [`Choice::lower`] will define.
pub fn call_form(b: &Builder, form: &str, name: &str, operands: &[Value]) -> Value {
    let ty = operands[0].ty();
    let suffix = if ty == Type::double() { "" } else { "f" };
    let call = b.call_named(&format!("{PREFIX}{form}{name}{suffix}"), ty, operands);
    call.callee().inspect(|callee| callee.make_pure());
    call
}

/// What a target takes from the library.
pub struct Choice {
    /// Whether it has no C library for the functions that do not vectorise.
    pub everything: bool,
    /// The prefix of the form to call, given a function's name, whether it is of `double`, and the
    /// error allowed in ulps. Zero is SYCL's bound.
    pub form: fn(&str, bool, u32) -> &'static str,
}

impl Choice {
    /// Replaces the maths in `function`, and gives the new calls.
    pub fn lower(&self, module: &Module, function: Function) -> Result<Vec<Value>, Error> {
        let replaced =
            || function.instructions().filter_map(|each| Some((each, self.work_of(each)?)));
        if replaced().any(|(instruction, _)| instruction.operand(0).ty().lanes().is_some()) {
            function.run_passes("scalarizer", None);
        }
        let is_form = |call: &Value| maths::FORMS.iter().any(|form| call.calls(form));
        let mut calls: Vec<Value> = function.instructions().filter(is_form).collect();
        calls.extend(replaced().flat_map(|(each, name)| self.replace(each, name)));
        if calls.iter().any(|call| call.callee().is_some_and(|callee| !callee.is_defined())) {
            library::link_hidden(module, LIBRARY)?;
        }
        Ok(calls)
    }

    /// As [`lower`](Self::lower), and inlines the calls.
    pub fn inline(&self, module: &Module, function: Function) -> Result<(), Error> {
        let calls = self.lower(module, function)?;
        if (1..=MOST_INLINED).contains(&calls.len()) {
            calls.into_iter().for_each(Value::inline);
            // A sine and a cosine of one angle share most of their work.
            function.run_passes("early-cse,simplifycfg", None);
        }
        Ok(())
    }

    /// The name of the `double` function that does the work of an instruction to be replaced.
    fn work_of(&self, instruction: Value) -> Option<&'static str> {
        let callee = instruction.callee().filter(|callee| !callee.is_defined()).map(|c| c.name());
        let name = match callee.as_deref().map(|name| (name, name.strip_prefix("llvm."))) {
            None => instruction.is(Opcode::FRem).then_some("fmod")?,
            Some((name, None)) => maths::double_name(name)?,
            Some((_, Some(intrinsic))) => {
                let name = intrinsic.split('.').next()?;
                let mut known = STRAIGHT_LINE.iter().chain(&OTHER_INTRINSICS).chain(&["sincos"]);
                known.find(|known| **known == name)?
            }
        };
        let vectorises = self.vectorises(name);
        let is_ours = !instruction.operand(0).ty().is_wider_than_double();
        (is_ours && (vectorises || self.everything)).then_some(name)
    }

    fn vectorises(&self, name: &str) -> bool {
        STRAIGHT_LINE.contains(&name) || name == "sincos" || !(self.form)(name, true, 0).is_empty()
    }

    fn replace(&self, instruction: Value, name: &str) -> Vec<Value> {
        let b = &Builder::before(instruction);
        let (given, wanted) = (instruction.operand(0).ty(), instruction.ty());
        let is_intrinsic = instruction.calls("llvm.");
        // Narrower types are worked in `float`.
        let is_double = given == Type::double();
        let (working, suffix) = if is_double { (given, "") } else { (Type::float(), "f") };
        let operands = match instruction.callee() {
            Some(callee) if !is_intrinsic && !self.vectorises(name) => {
                let name = format!("{PREFIX}{}", callee.name());
                let call = b.call_named(&name, wanted, &instruction.arguments());
                instruction.replace(call);
                return vec![call];
            }
            Some(_) => instruction.arguments(),
            None => instruction.operands().collect(),
        };
        let widen =
            |value: &Value| if value.ty() == given { b.convert(*value, working) } else { *value };
        let operands: Vec<Value> = operands.iter().map(widen).collect();

        let mut calls = Vec::new();
        let mut call = |name: &str, result, operands: &[Value]| {
            let ulps = if instruction.may_approximate() { ANY_ERROR } else { 0 };
            let prefix = (self.form)(name, is_double, ulps);
            calls.push(b.call_named(&format!("{PREFIX}{prefix}{name}{suffix}"), result, operands));
            calls[calls.len() - 1]
        };
        let both = |parts: [Value; 2]| {
            let [first, second] = parts.map(|part| b.convert(part, given));
            b.with_member(b.with_member(wanted.poison(), 0, first), 1, second)
        };
        match name {
            "sincos" => {
                let parts = ["sin", "cos"].map(|name| call(name, working, &operands[..1]));
                if is_intrinsic {
                    instruction.replace_uses(both(parts));
                }
                parts
                    .iter()
                    .zip(&operands[1..])
                    .for_each(|(part, place)| _ = b.store(*part, *place));
            }
            "modf" => {
                let pair = call("modf_pair", working.pair(), &operands);
                instruction.replace_uses(both([0, 1].map(|index| b.member(pair, index))));
            }
            _ => {
                let result = if wanted == given { working } else { Type::int(64) };
                instruction.replace_uses(b.convert(call(name, result, &operands), wanted));
            }
        }
        instruction.discard();
        calls
    }
}
