//! Emits what works lane by lane: sub-group collectives, and operations with no vector form.

use super::wide::{Lanes, Wide};
use crate::llvm::{Compare, Opcode, Type, Value, VectorUnit};
use crate::portable::builtins::Builtin;

/// With more lanes than this, a copy of an instruction for each takes too long to compile.
pub const MOST_COPIES: u32 = 16;

pub fn collective(lanes: Lanes<'_>, unit: VectorUnit, builtin: Builtin, operands: &[Wide]) -> Wide {
    let b = lanes.b;
    match builtin {
        Builtin::Shuffle => shuffle(lanes, unit, operands[0], operands[1]),
        Builtin::Ballot => {
            let set = lanes.among(b.is_nonzero(lanes.spread(operands[0])));
            Wide::uniform(b.convert(lanes.bits(set), Type::int(64)))
        }
        // Lanes are in step already, so there is nothing to do.
        Builtin::SubGroupBarrier => Wide::uniform(Type::int(1).poison()),
        other => unreachable!("{other:?} is lowered before code is widened"),
    }
}

fn shuffle(lanes: Lanes<'_>, unit: VectorUnit, value: Wide, source: Wide) -> Wide {
    if value.shared().is_some() {
        return value;
    }
    // A lane that is off, or does not exist, gives some value and never poison.
    let (b, last) = (lanes.b, Value::i32(lanes.width - 1));
    let all = b.freeze(lanes.spread(value));
    if let Some(lane) = source.shared() {
        return Wide::uniform(b.extract(all, b.binary(Opcode::And, lane, last)));
    }
    let sources = b.binary(Opcode::And, lanes.spread(source), b.splat(last, lanes.width));
    let register = unit.bytes / 4;
    Wide::varying(match unit.permute {
        _ if sources.is_constant() => b.permute(all, sources),
        Some(permute) if lanes.width > register => {
            by_registers(lanes, permute, register, all, sources)
        }
        _ => lanes.collect(Type::int(32), |lane| b.extract(all, b.extract(sources, lane))),
    })
}

/// Shuffles a vector that takes several registers, each of `size` lanes. LLVM would move every lane
/// through the stack, which is slow to compile and to run.
fn by_registers(lanes: Lanes<'_>, permute: &str, size: u32, all: Value, sources: Value) -> Value {
    let (b, int) = (lanes.b, Type::int(32));
    let part =
        |whole, start: u32| b.permute(whole, int.constants((start..start + size).map(u64::from)));
    let is_before =
        |lane, end, count| b.compare(Compare::Below, lane, b.splat(Value::i32(end), count));
    let starts = || (0..lanes.width).step_by(size as usize);
    let own = int.constants((0..lanes.width).map(u64::from));
    let repeated = int.constants((0..lanes.width).map(|lane| (lane % size).into()));
    let results = starts().map(|to| {
        let wanted = part(sources, to);
        let picks = starts()
            .map(|from| (from, b.call_named(permute, wanted.ty(), &[part(all, from), wanted])));
        let merge =
            |(_, lower), (from, pick)| (from, b.select(is_before(wanted, from, size), lower, pick));
        (to, b.permute(picks.reduce(merge).expect("there is a register").1, repeated))
    });
    let join =
        |(_, lower), (to, result)| (to, b.select(is_before(own, to, lanes.width), lower, result));
    results.reduce(join).expect("there is a register").1
}

/// Runs `model` for each lane that is on, in order, and gives the results.
pub fn repeat(lanes: Lanes<'_>, model: Value, operands: &[Wide]) -> Value {
    let is_harmless = model.opcode().is_some_and(|opcode| opcode.is_pure() && !opcode.divides());
    if !is_harmless && (lanes.mask.is_some() || lanes.width > MOST_COPIES) {
        return in_a_loop(lanes, model, operands);
    }
    let run = |lane| {
        let own: Vec<_> = operands.iter().map(|operand| lanes.pick(*operand, lane)).collect();
        lanes.b.like(model, &own, model.ty())
    };
    match model.is_used() {
        true => lanes.collect(model.ty(), run),
        false => lanes.each(run),
    }
}

/// As [`repeat`], with one copy of `model`.
pub fn in_a_loop(lanes: Lanes<'_>, model: Value, operands: &[Wide]) -> Value {
    let (b, ty) = (lanes.b, model.ty());
    let wide = (ty != Type::void()).then(|| lanes.widen(ty));
    let results = wide.map(|wide| b.local(wide));
    results.zip(wide).map(|(results, wide)| b.store(wide.poison(), results));
    // To pick a lane by a variable, LLVM would store the whole vector again in each turn.
    let store = |(operand, scalar): (&Wide, Value)| {
        let all =
            operand.all.filter(|_| operand.sure().is_none() && scalar.ty() != Type::int(1))?;
        let memory = b.local(all.ty());
        b.store(all, memory);
        Some(memory)
    };
    let stored: Vec<_> = operands.iter().zip(model.operands()).map(store).collect();
    let result = lanes.each_active(|lane| {
        let pick = |(operand, memory): (&Wide, &Option<Value>)| match *memory {
            Some(memory) => {
                let element = memory.allocated_type().member(0).0;
                b.load(element, b.element(element, memory, lane))
            }
            None => lanes.pick(*operand, lane),
        };
        let own: Vec<_> = operands.iter().zip(&stored).map(pick).collect();
        let result = b.like(model, &own, ty);
        match results {
            // Vectors of truth values are packed in memory.
            Some(all) if ty == Type::int(1) => {
                _ = b.store(b.insert(b.read(all), lane, result), all)
            }
            Some(all) => _ = b.store(result, b.element(ty, all, lane)),
            None => {}
        }
        result
    });
    results.map_or(result, |all| b.read(all))
}
