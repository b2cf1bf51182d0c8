//! How each value differs from lane to lane.

use super::ends;
use super::flow::Flow;
use crate::llvm::{Block, Opcode, Value};
use crate::portable::builtins::Builtin;
use std::collections::{HashMap, HashSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LaneShape {
    /// Lane `n` holds lane 0's value plus `n * stride`, with wrap-around.
    Linear {
        stride: i64,
        /// How many low bits of lane 0's value are zero.
        zeros: u32,
        /// If not, it is only likely, and is tested when it matters.
        sure: bool,
    },
    Varying,
}

use LaneShape::{Linear, Varying};

impl LaneShape {
    pub fn uniform(zeros: u32) -> Self {
        Linear { stride: 0, zeros, sure: true }
    }

    pub fn likely(stride: i64) -> Self {
        Linear { stride, zeros: 0, sure: false }
    }

    pub fn is_uniform(self) -> bool {
        matches!(self, Linear { stride: 0, sure: true, .. })
    }

    pub fn is_sure(self) -> bool {
        matches!(self, Linear { sure: true, .. })
    }

    pub fn stride(self) -> Option<i64> {
        if let Linear { stride, .. } = self { Some(stride) } else { None }
    }

    pub fn zeros(self) -> u32 {
        if let Linear { zeros, .. } = self { zeros } else { 0 }
    }

    /// What holds for a value that may have either shape.
    fn join(self, other: Self) -> Self {
        let same = |a, b| (a == b).then_some(a);
        self.combine(other, same)
    }

    fn combine(self, other: Self, stride: impl Fn(i64, i64) -> Option<i64>) -> Self {
        let Some(stride) = self.stride().zip(other.stride()).and_then(|(a, b)| stride(a, b)) else {
            return Varying;
        };
        let sure = self.is_sure() && other.is_sure();
        Linear { stride, zeros: self.zeros().min(other.zeros()), sure }
    }

    fn scaled(self, factor: i64) -> Self {
        let Linear { stride, zeros, sure } = self else { return Varying };
        let zeros = (zeros + factor.trailing_zeros()).min(64);
        Linear { stride: stride.wrapping_mul(factor), zeros, sure }
    }
}

/// How to get lane 0's value of a result whose shape is linear.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Base {
    /// By the instruction itself, on its operands' values for lane 0.
    Same,
    /// By adding those.
    Sum,
    Zero,
    /// As `Same`, where the shape holds only if the last lane's result agrees; see [`ends`].
    Ends,
    /// From the vector of all lanes, which must also be compared with the shape.
    Guess,
}

/// May give an instruction a better shape than its operands' shapes prove.
pub type Assume<'a> = &'a dyn Fn(&LaneShapes, Value) -> Option<LaneShape>;

pub struct LaneShapes {
    pub width: u32,
    known: HashMap<Value, LaneShape>,
}

impl LaneShapes {
    pub fn new(width: u32) -> Self {
        Self { width, known: HashMap::new() }
    }

    pub fn set(&mut self, value: Value, shape: LaneShape) {
        self.known.insert(value, shape);
    }

    pub fn of(&self, value: Value) -> LaneShape {
        let zeros = || value.as_int().map_or(0, i64::trailing_zeros);
        self.known.get(&value).copied().unwrap_or_else(|| LaneShape::uniform(zeros()))
    }

    pub fn diverges(&self, block: Block) -> bool {
        block.terminator().condition().is_some_and(|choice| !self.of(choice).is_uniform())
    }

    /// Makes the phis of `blocks` vary, and tells whether that is news.
    pub fn vary_phis(&mut self, blocks: Vec<Block>) -> bool {
        let phis = blocks.into_iter().flat_map(Block::instructions).filter(|i| i.is(Opcode::Phi));
        phis.filter(|phi| self.known.insert(*phi, Varying) != Some(Varying)).count() > 0
    }

    /// Starts from the best that each value could be, and worsens it until all agree.
    pub fn propagate(&mut self, flow: &Flow, assume: Assume) {
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for value in flow.blocks.iter().flat_map(|block| block.instructions()) {
                let shape = match value.opcode() {
                    Some(Opcode::Alloca) => continue,
                    Some(Opcode::Phi) => self.of_phi(value),
                    _ => assume(self, value).unwrap_or_else(|| self.derive(value).0),
                };
                let old = self.known.get(&value).copied();
                let new = old.map_or(shape, |old| old.join(shape));
                self.known.insert(value, new);
                changed |= old != Some(new);
            }
        }
    }

    /// Whether a likely shape rests on more than that no index overflows.
    pub fn may_well_fail(&self, value: Value) -> bool {
        const MOST_STEPS: usize = 64;
        let (mut seen, mut pending) = (HashSet::new(), vec![value]);
        while let Some(each) = pending.pop().filter(|_| seen.len() < MOST_STEPS) {
            if matches!(self.of(each), Linear { sure: false, .. })
                && each.is_instruction()
                && seen.insert(each)
            {
                // Masks and shifts also stand for the extension of a 32-bit index.
                let may_extend = || match (each.opcode(), each.operand(1).as_int()) {
                    (Some(Opcode::And), Some(mask)) => mask >> 30 > 0,
                    (Some(Opcode::LShr | Opcode::AShr), Some(_)) => {
                        self.of(each).stride() != Some(0)
                    }
                    _ => false,
                };
                match (each.opcode(), self.derive(each).1) {
                    (Some(Opcode::Phi | Opcode::SExt | Opcode::ZExt), _) => {}
                    (_, Base::Ends) if !may_extend() => return true,
                    (_, Base::Guess) => return true,
                    _ => {}
                }
                pending.extend(each.operands());
            }
        }
        false
    }

    fn of_phi(&self, phi: Value) -> LaneShape {
        let is_known = |value: &Value| !value.is_instruction() || self.known.contains_key(value);
        let shapes = phi.operands().filter(is_known).map(|value| self.of(value));
        shapes.reduce(LaneShape::join).unwrap_or(Varying)
    }

    /// The shape of an instruction's result, from those of its operands.
    pub fn derive(&self, value: Value) -> (LaneShape, Base) {
        use Opcode::*;
        let is_uniform = value.operands().all(|operand| self.of(operand).is_uniform());
        let plain = |uniform| (if uniform { LaneShape::uniform(0) } else { Varying }, Base::Same);
        match (value.opcode(), Builtin::called_by(value)) {
            (_, Some(Builtin::Shuffle)) => {
                return plain(value.arguments().iter().any(|each| self.of(*each).is_uniform()));
            }
            (_, Some(Builtin::Ballot)) => return plain(true),
            (Some(Call), _) if !is_repeatable(value) => return plain(false),
            (Some(AtomicRmw | CmpXchg | Other), _) => return plain(false),
            _ => {}
        }
        let bits = if value.ty().space().is_some() { Some(64) } else { value.ty().bits() };
        let linear = match bits {
            Some(8 | 16 | 32 | 64) => self.derive_linear(value),
            Some(1) if value.is(ICmp) && self.compares_alike(value) => return plain(true),
            _ => None,
        };
        match linear {
            Some((shape, _)) if is_uniform => (LaneShape::uniform(shape.zeros()), Base::Same),
            Some((Linear { stride, zeros, sure }, base)) => {
                let unused = 64 - bits.unwrap_or(64);
                (Linear { stride: stride << unused >> unused, zeros, sure }, base)
            }
            _ => plain(is_uniform),
        }
    }

    fn derive_linear(&self, value: Value) -> Option<(LaneShape, Base)> {
        use Opcode::*;
        let operand = |index: usize| self.of(value.operand(index));
        let constant = || value.operand(1).as_int();
        let sum = || operand(0).combine(operand(1), |a, b| Some(a.wrapping_add(b)));
        let guess = |stride| Some((LaneShape::likely(stride), Base::Guess));
        let moving = |indices: [usize; 2]| {
            indices.into_iter().find_map(|index| operand(index).stride().filter(|s| *s != 0))
        };
        let shape = match value.opcode()? {
            Add => sum(),
            Xor if constant() == Some(-1) => Linear {
                stride: operand(0).stride()?.wrapping_neg(),
                zeros: 0,
                sure: operand(0).is_sure(),
            },
            Or if value.is_disjoint() => return Some((sum(), Base::Sum)),
            Sub => operand(0).combine(operand(1), |a, b| Some(a.wrapping_sub(b))),
            Mul => match (constant(), sum()) {
                (Some(factor), _) => operand(0).scaled(factor),
                (None, Linear { sure, .. }) if moving([0, 1]).is_none() => {
                    let zeros = (operand(0).zeros() + operand(1).zeros()).min(64);
                    Linear { stride: 0, zeros, sure }
                }
                _ => return None,
            },
            Shl | LShr | AShr if constant().is_none() => return self.of_variable_shift(value),
            Shl => operand(0).scaled(1i64.checked_shl(constant()?.try_into().ok()?)?),
            Gep => self.of_element(value)?,
            Trunc | PtrToInt if value.operand(0).ty().size() <= 8 => operand(0),
            IntToPtr if value.operand(0).ty().size() == 8 => operand(0),
            AddrSpaceCast => operand(0),
            // Freezing gives a lane that is poison any value, so it may as well follow the rest.
            Freeze => Linear { stride: operand(0).stride()?, zeros: 0, sure: operand(0).is_sure() },
            ZExt | SExt => match operand(0) {
                shape if shape.stride()? == 0 || self.span(value.operand(0)).is_some() => shape,
                shape => return self.by_ends(value.operand(0), shape.stride()?),
            },
            And | Or | Xor => return self.of_bitwise(value),
            LShr | AShr => return self.of_shift(value),
            Select => match operand(1).join(operand(2)) {
                shape @ Linear { .. } if operand(0).is_uniform() => shape,
                _ => return guess(moving([1, 2])?),
            },
            // An index that is split into a row and a column, or that wraps at an edge.
            opcode @ (UDiv | SDiv | URem | SRem) => {
                let is_long = constant().is_none_or(|row| row >= 4 * i64::from(self.width));
                let stride = operand(0).stride().filter(|_| is_long && operand(1).is_uniform())?;
                return guess(if matches!(opcode, URem | SRem) { stride } else { 0 });
            }
            // An index that is clamped.
            Call if ends::is_clamp(value) => return self.of_clamp(value),
            _ => return None,
        };
        Some((shape, Base::Same))
    }

    /// A result that is likely to have this stride, for the progression `operand`.
    pub(super) fn by_ends(&self, operand: Value, stride: i64) -> Option<(LaneShape, Base)> {
        ends::is_short(operand, self.of(operand).stride()?, self.width)
            .then_some((LaneShape::likely(stride), Base::Ends))
    }

    fn of_clamp(&self, call: Value) -> Option<(LaneShape, Base)> {
        let [first, second] = [0, 1].map(|index| self.of(call.operand(index)));
        let (index, stride) = match (first.stride(), second.stride()) {
            (Some(0), Some(0)) => return Some((LaneShape::likely(0), Base::Same)),
            (Some(stride), Some(0)) => (0, stride),
            (Some(0), Some(stride)) if !call.calls("llvm.usub") => (1, stride),
            (first, second) => {
                let stride = first.into_iter().chain(second).find(|stride| *stride > 0)?;
                return Some((LaneShape::likely(stride), Base::Guess));
            }
        };
        // What counts down is mostly the distance to a border, which matters only near there.
        let is_distance = stride < 0 && !call.calls("llvm.abs");
        self.by_ends(call.operand(index), if is_distance { 0 } else { stride })
    }

    fn of_element(&self, gep: Value) -> Option<LaneShape> {
        let (mut shape, mut ty) = (self.of(gep.operand(0)), gep.indexed_type());
        for (depth, index) in gep.operands().skip(1).enumerate() {
            if depth > 0 {
                ty = ty.member(index.as_int().unwrap_or(0)).0;
            }
            let own = self.of(index);
            if own.stride()? != 0 && index.ty().size() != 8 {
                return None;
            }
            shape = shape.combine(own.scaled(ty.size() as i64), |a, b| Some(a.wrapping_add(b)));
        }
        Some(Linear { stride: shape.stride()?, zeros: 0, sure: shape.is_sure() })
    }

    /// If the lanes of `value` surely differ only in their low bits, the number of those.
    pub(super) fn span(&self, value: Value) -> Option<u32> {
        let Linear { stride, zeros, sure: true } = self.of(value) else { return None };
        let reach = u64::try_from(stride).ok()?.checked_mul(self.width.into())?;
        let span = reach.checked_next_power_of_two()?.trailing_zeros();
        (span <= zeros && span < value.ty().bits()?).then_some(span)
    }

    /// Whether a comparison's bound cannot fall between two lanes, as in `local_id < 32`.
    fn compares_alike(&self, compare: Value) -> bool {
        let (bound, span) = (compare.operand(1), self.span(compare.operand(0)));
        let zeros = match compare.splits_below() {
            Some(true) => self.of(bound).zeros(),
            Some(false) => bound.as_int().map_or(0, i64::trailing_ones),
            None => {
                let [left, right] = [0, 1].map(|index| self.of(compare.operand(index)));
                return left.join(right).is_sure();
            }
        };
        self.of(bound).is_uniform() && span.is_some_and(|span| span <= zeros)
    }
}

/// Whether making a call once is as good as making it once for each lane with the same arguments.
pub fn is_repeatable(call: Value) -> bool {
    call.callee().is_some_and(|callee| callee.is_pure())
        || call.calls("llvm.trap")
        || call.calls("llvm.mem")
        || Builtin::called_by(call) == Some(Builtin::SubGroupBarrier)
}
