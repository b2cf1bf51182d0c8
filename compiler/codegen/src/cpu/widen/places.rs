//! Gives each lane's address as a scalar, for accesses that are made lane by lane.
//!
//! Taking lanes out of a vector is the dear part. So this takes them from as far back as it can: a
//! narrow index needs fewer registers than an address, and a row's start does not change in a loop.

use super::wide::{Lanes, Wide};
use crate::llvm::{Opcode, Type, Value};

/// An address of `bytes` bytes for each lane. For a lane that is off it is one that does no harm,
/// which is cheaper than a branch.
pub fn of(lanes: Lanes<'_>, address: Wide, bytes: u64, is_load: bool) -> Vec<Value> {
    let (b, numbers) = (lanes.b, (0..lanes.width).map(Value::i32));
    if lanes.mask.is_none() && address.sure().is_some() {
        return numbers.map(|lane| lanes.pick(address, lane)).collect();
    }
    let all = lanes.spread(address);
    let (steps, source) = match lanes.mask {
        None => trace(all, bytes > 8),
        Some(mask) if is_load && address.sure().is_none() => {
            let ((steps, source), bits) = (trace(all, false), lanes.bits(mask));
            let first = b.intrinsic("llvm.cttz", bits.ty(), &[bits, Type::int(1).all_ones()]);
            let first = b.extract(source, b.convert(first, Type::int(32)));
            (steps, b.select(mask, source, b.splat(first, lanes.width)))
        }
        Some(mask) => {
            let spare = b.convert(b.local_aligned(Type::bytes(bytes), 8), all.ty().member(0).0);
            (Vec::new(), b.select(mask, all, b.splat(spare, lanes.width)))
        }
    };
    let place = |lane| {
        steps.iter().rev().fold(b.extract(source, lane), |own, &(step, index)| {
            let operand = |(at, operand): (usize, Value)| match operand.ty().lanes() {
                _ if at == index => own,
                Some(_) => b.extract(operand, lane),
                None => operand,
            };
            let operands: Vec<_> = step.operands().enumerate().map(operand).collect();
            b.like(step, &operands, step.ty().member(0).0)
        })
    };
    numbers.map(place).collect()
}

/// Follows `vector` back through the instructions that have one varying operand, and gives each with
/// that operand's number. A sum for each lane pays only if the accesses are large.
fn trace(mut vector: Value, follows_sums: bool) -> (Vec<(Value, usize)>, Value) {
    const MOST_STEPS: usize = 4;
    let mut steps = Vec::new();
    while vector.is_instruction() && steps.len() < MOST_STEPS {
        let varies =
            |(_, operand): &(usize, Value)| operand.ty().lanes().is_some() && !is_splat(*operand);
        let varying: Vec<_> = vector.operands().enumerate().filter(varies).collect();
        let is_cheap = match vector.opcode() {
            Some(Opcode::Gep | Opcode::SExt | Opcode::ZExt) => true,
            opcode => follows_sums && opcode == Some(Opcode::Add),
        };
        match varying[..] {
            [(index, source)] if is_cheap && source.ty().member(0).0 != Type::int(1) => {
                steps.push((vector, index));
                vector = source;
            }
            _ => break,
        }
    }
    (steps, vector)
}

fn is_splat(vector: Value) -> bool {
    vector.is(Opcode::ShuffleVector)
        && vector.operand(0).is(Opcode::InsertElement)
        && !vector.operand(0).operand(0).is_instruction()
}
