//! Emits one instruction for all lanes.

use super::atomics::{self, Combining};
use super::ends::{self, Ends};
use super::shape::{Base, LaneShape};
use super::wide::{Lanes, Progression, Wide, truth};
use super::{Widening, division, lanes as each_lane, memory, windows};
use crate::cpu::estimates::{self, is_estimate};
use crate::llvm::{Opcode, Type, Value};
use crate::portable::builtins::Builtin;

/// The ways in which an instruction can be widened.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Method {
    /// A sub-group's collective.
    Collective(Builtin),
    /// One scalar instruction serves all lanes.
    Once,
    /// A load or store.
    Memory,
    /// An atomic update that the lanes can make together.
    Update(Combining),
    /// One vector instruction.
    Vector,
    /// The scalar instruction for each lane that is on.
    EachLane,
}

pub fn method(widening: &Widening<'_>, instruction: Value) -> Method {
    let shapes = &widening.shapes;
    let opcode = instruction.opcode().expect("it is an instruction");
    let inputs = if opcode == Opcode::Call {
        instruction.arguments()
    } else {
        instruction.operands().collect()
    };
    let fits = inputs.iter().all(|input| input.ty().fits_a_lane())
        && (opcode == Opcode::Store || instruction.ty().fits_a_lane());
    let takes_vectors = || {
        let mut varying = inputs.iter().enumerate().filter(|(_, v)| !shapes.of(**v).is_uniform());
        instruction.has_vector_form() && !varying.any(|(index, _)| instruction.stays_scalar(index))
    };
    let stride = instruction.address().and_then(|address| shapes.of(address).stride());
    if let Some(how) = atomics::combining(instruction, stride) {
        return Method::Update(how);
    }
    match Builtin::called_by(instruction) {
        Some(builtin) => Method::Collective(builtin),
        None if shapes.derive(instruction).0.is_uniform()
            && inputs.iter().all(|input| shapes.of(*input).is_uniform()) =>
        {
            Method::Once
        }
        None if is_estimate(instruction) => Method::Vector,
        None if !fits => Method::EachLane,
        // Vectors of truth values are packed in memory, and single ones are not.
        None if instruction.is_plain_access() && memory::element(instruction) != Type::int(1) => {
            Method::Memory
        }
        None if opcode.is_pure() || (opcode == Opcode::Call && takes_vectors()) => Method::Vector,
        None => Method::EachLane,
    }
}

pub fn build(widening: &Widening<'_>, lanes: Lanes<'_>, model: Value, operands: &[Wide]) -> Wide {
    match method(widening, model) {
        Method::Collective(builtin) => {
            each_lane::collective(lanes, widening.unit, builtin, operands)
        }
        Method::Once => Wide::uniform(lanes.b.like(model, &bases(operands), model.ty())),
        Method::Memory => {
            let plain = || memory::build(widening, lanes, model, operands);
            Wide::varying(windows::load(lanes, &widening.shapes, model, operands[0], plain))
        }
        Method::Update(how) => Wide::varying(atomics::build(lanes, how, model, operands)),
        Method::EachLane => match widening.shapes.derive(model) {
            (LaneShape::Varying, _) => Wide::varying(each_lane::repeat(lanes, model, operands)),
            (shape, base) => linear(lanes, model, operands, shape, base, each_lane::repeat),
        },
        Method::Vector => match widening.shapes.derive(model) {
            (LaneShape::Varying, _) => Wide::varying(vector(lanes, model, operands)),
            (shape, base) => linear(lanes, model, operands, shape, base, vector),
        },
    }
}

fn bases(operands: &[Wide]) -> Vec<Value> {
    operands.iter().map(|operand| operand.base()).collect()
}

/// A result that is, or is likely to be, a progression. `all` builds it for every lane.
fn linear(
    lanes: Lanes<'_>,
    model: Value,
    operands: &[Wide],
    shape: LaneShape,
    how: Base,
    all: fn(Lanes<'_>, Value, &[Wide]) -> Value,
) -> Wide {
    let (b, stride) = (lanes.b, shape.stride().expect("the shape is linear"));
    let mut tests: Vec<_> =
        operands.iter().filter_map(|o| o.progression).map(|p| p.holds).collect();
    // Lane 0 may be off, and its values may then break the instruction's promises.
    let base = match how {
        Base::Guess => return lanes.guess(all(lanes, model, operands), stride),
        Base::Zero => model.ty().zero(),
        Base::Sum => b.binary(Opcode::Add, operands[0].base(), operands[1].base()),
        Base::Same => b.like_but_wrapping(model, &bases(operands)),
        Base::Ends => {
            let progressions = operands.iter().filter_map(|operand| operand.progression);
            let ends: Vec<_> = progressions
                .map(|each| Ends::new(b, each.base, each.stride, lanes.width))
                .collect();
            let (base, own) = ends::test(b, model, &ends, stride, lanes.width);
            tests.extend(own);
            base
        }
    };
    if shape.is_sure() {
        return Wide::linear(base, stride);
    }
    tests.retain(|test| *test != truth(true));
    let holds = tests.into_iter().reduce(|a, c| b.binary(Opcode::And, a, c));
    let progression = Progression { base, stride, holds: holds.unwrap_or_else(|| truth(true)) };
    Wide { progression: Some(progression), all: Some(all(lanes, model, operands)) }
}

fn vector(lanes: Lanes<'_>, model: Value, operands: &[Wide]) -> Value {
    if division::is_by_variable(model) {
        return division::build(lanes, model, operands);
    }
    let (b, ty) = (lanes.b, lanes.widen(model.ty()));
    if is_estimate(model) {
        return estimates::of_lanes(b, model, lanes.spread(operands[0]), lanes.width);
    }
    let may_stay_scalar = |index: usize| match model.opcode() {
        Some(Opcode::Call) => model.stays_scalar(index),
        Some(Opcode::Select) => index == 0,
        opcode => opcode == Some(Opcode::Gep),
    };
    let operand = |(index, operand): (usize, &Wide)| {
        operand
            .shared()
            .filter(|_| may_stay_scalar(index))
            .unwrap_or_else(|| lanes.spread(*operand))
    };
    if let Some(callee) = model.callee() {
        let arguments: Vec<_> =
            operands[..operands.len() - 1].iter().enumerate().map(operand).collect();
        let call = b.intrinsic(&callee.name(), ty, &arguments);
        call.copy_fast_math(model);
        return call;
    }
    let mut values: Vec<_> = operands.iter().enumerate().map(operand).collect();
    if model.is(Opcode::Gep) && values.iter().all(|value| value.ty().lanes().is_none()) {
        values[0] = lanes.spread(operands[0]);
    }
    b.like(model, &values, ty)
}
