//! The processor's estimates of a reciprocal and of a reciprocal square root.
//!
//! Each is a call until the vectoriser has run. It then becomes instructions of one family at every
//! width, so scalar and vector code get the same bits.

use crate::llvm::{Builder, Compare, Machine, Module, Type, Value};
use crate::portable::maths::ESTIMATE;

pub const EXIST: bool = cfg!(target_arch = "x86_64");

pub fn is_estimate(instruction: Value) -> bool {
    instruction.calls(ESTIMATE)
}

/// Calls the same as `model` for each lane of `vector`.
pub fn of_lanes(b: &Builder, model: Value, vector: Value, lanes: u32) -> Value {
    let name = model.callee().expect("it is an estimate").name();
    b.call_named(&format!("{name}.{lanes}"), vector.ty(), &[vector])
}

pub fn lower(module: &Module, machine: &Machine) {
    for function in module.declarations() {
        let name = function.name();
        let Some(kind) = name.strip_prefix(ESTIMATE).and_then(|rest| rest.split('.').next()) else {
            continue;
        };
        for call in function.call_sites() {
            let (b, x) = (&Builder::before(call), call.operand(0));
            call.replace(match x.ty().lanes() {
                Some(lanes) => by_registers(b, machine, kind, x, lanes),
                None => b.extract(of_register(b, machine, kind, b.splat(x, 4), 4), Value::i32(0)),
            });
        }
    }
}

fn by_registers(b: &Builder, machine: &Machine, kind: &str, all: Value, lanes: u32) -> Value {
    let size = lanes.clamp(4, if machine.has_avx512() { 16 } else { 8 });
    let numbers = |count, of: &dyn Fn(u32) -> u32| {
        Type::int(32).constants((0..count).map(|lane| of(lane).into()))
    };
    (0..lanes).step_by(size as usize).fold(all, |before, start| {
        let part = b.permute(all, numbers(size, &|lane| (start + lane) % lanes));
        let part = of_register(b, machine, kind, part, size);
        let is_before =
            b.compare(Compare::Below, numbers(lanes, &|lane| lane), numbers(lanes, &|_| start));
        b.select(is_before, before, b.permute(part, numbers(lanes, &|lane| lane % size)))
    })
}

fn of_register(b: &Builder, machine: &Machine, kind: &str, x: Value, lanes: u32) -> Value {
    if machine.has_avx512() {
        let name = format!("llvm.x86.avx512.{kind}14.ps.{}", 32 * lanes);
        return b.call_named(
            &name,
            x.ty(),
            &[x, x.ty().zero(), Type::int(lanes.max(8)).all_ones()],
        );
    }
    let name = if lanes == 4 {
        format!("llvm.x86.sse.{kind}.ps")
    } else {
        format!("llvm.x86.avx.{kind}.ps.256")
    };
    b.call_named(&name, x.ty(), &[x])
}
