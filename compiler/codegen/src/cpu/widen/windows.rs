//! Loads a few neighbouring elements and shuffles them, where each lane's address is at a constant
//! distance from a shared one. That is how sub-groups exchange values through memory, as in
//! `tile[first + (lane ^ 1)]`.

use super::memory;
use super::shape::{LaneShape, LaneShapes};
use super::wide::{Lanes, Wide};
use crate::llvm::{Builder, Opcode, Type, Value};

/// How deep an address's expression is followed.
const DEEPEST: u32 = 8;
/// A window has at most this many elements for each lane.
const WIDEST: i64 = 2;
/// The zeros of a shared part that is zero.
const EXACT: u32 = 64;

/// Each lane holds a shared part plus its own offset.
struct Offsets {
    /// How many low bits of the shared part are zero.
    zeros: u32,
    lanes: Vec<i64>,
}

impl Offsets {
    fn map(self, zeros: u32, each: impl Fn(i64) -> i64) -> Self {
        Self { zeros: zeros.min(EXACT), lanes: self.lanes.into_iter().map(each).collect() }
    }

    fn scaled(self, factor: i64) -> Self {
        let zeros = self.zeros + factor.trailing_zeros();
        self.map(zeros, |offset| offset.wrapping_mul(factor))
    }

    fn plus(self, other: Self) -> Self {
        let lanes = self.lanes.iter().zip(other.lanes).map(|(a, b)| a.wrapping_add(b)).collect();
        Self { zeros: self.zeros.min(other.zeros), lanes }
    }

    /// The low bits of a `ty`, if the offsets lie there and the shared part does not.
    fn own_bits(&self, ty: Type) -> Option<u32> {
        let bits = self.zeros.min(ty.bits()? - 1);
        self.lanes.iter().all(|offset| offset >> bits == 0).then_some(bits)
    }
}

/// Builds a load whose addresses have such offsets, unless they are a progression. It takes all the
/// lanes, since only then is the whole window sure to be in the object.
pub fn load(
    lanes: Lanes<'_>,
    shapes: &LaneShapes,
    model: Value,
    address: Wide,
    otherwise: impl FnOnce() -> Value,
) -> Value {
    let (b, ty) = (lanes.b, memory::element(model));
    let Some(picks) = picks(b, shapes, model) else { return otherwise() };
    let window = || {
        let back = Value::i64((picks[0] * ty.size()).wrapping_neg());
        let first =
            address.progression.map_or_else(|| lanes.pick(address, Value::i32(0)), |it| it.base);
        let length = picks.iter().max().map_or(1, |last| last + 1);
        let all = b.like(model, &[b.displace(first, back)], ty.vector(length as u32));
        all.set_align(model.align().min(ty.align()));
        b.permute(all, Type::int(32).constants(picks.iter().copied()))
    };
    b.either(lanes.is_full(), window, otherwise)
}

/// Which element of its window each lane loads.
fn picks(b: &Builder, shapes: &LaneShapes, model: Value) -> Option<Vec<u64>> {
    let address =
        model.address().filter(|at| model.is(Opcode::Load) && !shapes.of(*at).is_sure())?;
    let (offsets, size) = (Search { b, shapes }.of(address, 0)?.lanes, model.ty().size() as i64);
    let lowest = *offsets.iter().min()?;
    let pick = |offset: &i64| {
        let bytes = offset.checked_sub(lowest)?;
        (bytes % size == 0 && bytes / size < WIDEST * i64::from(shapes.width))
            .then_some((bytes / size) as u64)
    };
    let picks: Vec<u64> = offsets.iter().map(pick).collect::<Option<_>>()?;
    picks.iter().zip(0..).any(|(pick, lane)| *pick != lane).then_some(picks)
}

struct Search<'a> {
    /// Operations on constants are folded with this.
    b: &'a Builder,
    shapes: &'a LaneShapes,
}

impl Search<'_> {
    fn of(&self, value: Value, depth: u32) -> Option<Offsets> {
        let lanes = 0..i64::from(self.shapes.width);
        if let Some(number) = value.as_int() {
            return Some(Offsets { zeros: EXACT, lanes: lanes.map(|_| number).collect() });
        }
        let shape = self.shapes.of(value);
        let is_followed = depth < DEEPEST && !shape.is_uniform();
        is_followed.then(|| self.derive(value, depth + 1)).flatten().or_else(|| match shape {
            LaneShape::Linear { stride, zeros, sure: true } => Some(Offsets {
                zeros,
                lanes: lanes.map(|lane| lane.wrapping_mul(stride)).collect(),
            }),
            _ => None,
        })
    }

    fn derive(&self, value: Value, depth: u32) -> Option<Offsets> {
        use Opcode::*;
        let is_pure = value.opcode()?.is_pure()
            || value.callee().is_some_and(|it| it.is_intrinsic() && it.is_pure());
        let inputs = if value.is(Call) { value.arguments() } else { value.operands().collect() };
        let is_narrow =
            |it: &Value| it.ty().space().is_some() || it.ty().bits().is_some_and(|bits| bits <= 64);
        if !is_pure || !inputs.iter().chain([&value]).all(is_narrow) {
            return None;
        }
        let operands: Vec<_> =
            inputs.iter().map(|it| self.of(*it, depth)).collect::<Option<_>>()?;
        if value.ty().bits().is_some()
            && inputs
                .iter()
                .zip(&operands)
                .all(|(it, known)| known.zeros == EXACT && it.ty().bits().is_some())
        {
            return self.fold(value, &operands);
        }
        let constant = || value.operand(1).as_int();
        let shift = || u32::try_from(constant()?).ok().filter(|by| *by < 63);
        let mut operands = operands.into_iter();
        let first = operands.next()?;
        Some(match value.opcode()? {
            Add => first.plus(operands.next()?),
            Or if value.is_disjoint() => first.plus(operands.next()?),
            Sub => first.plus(operands.next()?.scaled(-1)),
            Mul => first.scaled(constant()?),
            Shl => first.scaled(1 << shift()?),
            Gep if inputs.len() == 2 && inputs[1].ty().bits() == Some(64) => {
                first.plus(operands.next()?.scaled(value.indexed_type().size() as i64))
            }
            Trunc => first,
            ZExt | SExt => {
                let bits = first.own_bits(inputs[0].ty())?;
                first.map(bits, |offset| offset)
            }
            LShr | AShr => {
                let (bits, by) = (first.own_bits(value.ty())?, shift()?);
                first.map(bits.checked_sub(by)?, |offset| offset >> by)
            }
            opcode @ (And | Or | Xor) => {
                let (bits, mask) = (first.own_bits(value.ty())?, constant()?);
                let low = mask & !(-1 << bits);
                match opcode {
                    And => first.map(if low == mask { EXACT } else { bits }, |offset| offset & low),
                    Or => first.map(bits, |offset| offset | low),
                    _ => first.map(bits, |offset| offset ^ low),
                }
            }
            _ => return None,
        })
    }

    /// The result of an operation on constants.
    fn fold(&self, value: Value, operands: &[Offsets]) -> Option<Offsets> {
        let lane = |lane: usize| {
            let known = |(index, operand): (usize, Value)| {
                operands
                    .get(index)
                    .map_or(operand, |it| operand.ty().constant(it.lanes[lane] as u64))
            };
            let inputs: Vec<_> = value.operands().enumerate().map(known).collect();
            let result = self.b.like_but_wrapping(value, &inputs);
            if result.is_instruction() {
                result.discard();
            }
            result.as_int()
        };
        let lanes = (0..self.shapes.width as usize).map(lane).collect::<Option<_>>()?;
        Some(Offsets { zeros: EXACT, lanes })
    }
}
