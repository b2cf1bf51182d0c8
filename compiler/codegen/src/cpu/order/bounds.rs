//! Builds a test of whether a condition holds for every work-item, from what the first and the last
//! would compute. The test is the same for them all, so a barrier may depend on it.

use super::natural_loops::SimpleLoop;
use super::{Query, axis_of, counters};
use crate::cpu::item::loads_from;
use crate::llvm::{Block, Builder, Compare, Opcode, Type, Value};
use crate::portable::address;
use crate::portable::builtins::{self, Builtin};
use crate::portable::divergence::Divergence;

/// With up to 2¹³ work-items, values then span less than 2²³.
const LARGEST_STRIDE: u64 = 1 << 10;
/// Bounds the work, since shared operands are visited again.
const MOST_OPERATIONS: u32 = 200;

/// Every work-item's value is `first` plus some part of `last - first`, with wrap-around.
#[derive(Clone, Copy)]
struct Span {
    first: Value,
    last: Value,
    /// The most that neighbours differ by; 0 if they all have one value.
    stride: u64,
}

impl Span {
    fn uniform(value: Value) -> Self {
        Self { first: value, last: value, stride: 0 }
    }
}

/// What is the same for all tests about one loop.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub divergence: &'a Divergence,
    pub cycle: &'a SimpleLoop,
    /// A block before the loop whose values are not at hand either.
    pub preheader: Option<Block>,
    /// Whether the work-items are a batch, and not a group.
    pub in_batches: bool,
    pub sizes: [Option<u32>; 3],
}

pub struct Test<'a> {
    scope: Scope<'a>,
    b: &'a Builder,
    /// The number of the iteration that it is about.
    round: Value,
    /// What must also hold, for the spans to be true.
    conditions: Vec<Value>,
    operations: u32,
}

impl<'a> Test<'a> {
    pub fn new(scope: Scope<'a>, b: &'a Builder, round: Value) -> Self {
        Self { scope, b, round, conditions: Vec::new(), operations: 0 }
    }

    /// A value that is true only if `condition` is `wanted` for all.
    pub fn for_all(mut self, condition: Value, wanted: bool) -> Option<Value> {
        self.require(condition, wanted)?;
        let (b, no) = (self.b, Type::int(1).zero());
        if self.conditions.contains(&no) {
            return Some(no);
        }
        let all = self.conditions.into_iter().reduce(|all, next| b.select(all, next, no));
        all.map(|all| b.freeze(all))
    }

    /// Whether a counter that a loop compares for equality with its limit is still below that.
    pub fn before_limit(mut self, comparison: Value) -> Option<Value> {
        let [counter, limit] = [0, 1].map(|index| self.span(comparison.operand(index)));
        let is_before = self.b.compare(Compare::Below, counter?.first, limit?.first);
        Some(if is_before.is_constant() { is_before } else { self.b.freeze(is_before) })
    }

    fn require(&mut self, condition: Value, wanted: bool) -> Option<()> {
        self.operations += 1;
        if let Some(parts) =
            condition.conjuncts(wanted).filter(|_| self.operations < MOST_OPERATIONS)
        {
            return parts.into_iter().try_for_each(|part| self.require(part, wanted));
        }
        let b = self.b;
        let ends = if condition.holds_when_less().is_some() {
            let [left, right] = [0, 1].map(|index| self.span(condition.operand(index)));
            let (left, right) = (left?, right?);
            if left.stride != 0 && right.stride != 0 {
                return None;
            }
            [left, right]
                .into_iter()
                .filter(|it| it.stride != 0)
                .for_each(|it| self.keep_order(it));
            self.ends(condition, &[left, right])
        } else {
            [self.span(condition).filter(|span| span.stride == 0)?.first; 2]
        };
        self.conditions.extend(ends.map(|end| if wanted { end } else { b.not(end) }));
        Some(())
    }

    /// Requires that `span` wraps around neither as signed nor as unsigned numbers.
    fn keep_order(&mut self, Span { first, last, .. }: Span) {
        let (b, ty) = (self.b, first.ty());
        let sign = ty.constant(1 << (8 * ty.size() - 1));
        let signs = b.binary(Opcode::And, b.binary(Opcode::Xor, first, last), sign);
        self.conditions.push(b.compare(Compare::Equal, signs, ty.zero()));
    }

    fn ends(&self, model: Value, operands: &[Span]) -> [Value; 2] {
        let ends: [fn(&Span) -> Value; 2] = [|span| span.first, |span| span.last];
        ends.map(|end| self.b.like_but_wrapping(model, &Vec::from_iter(operands.iter().map(end))))
    }

    fn span(&mut self, value: Value) -> Option<Span> {
        use Opcode::*;
        let Scope { divergence, cycle, preheader, .. } = self.scope;
        let b = self.b;
        if !value.is_instruction()
            || !(divergence.varies(value)
                || cycle.defines(value)
                || Some(value.block()) == preheader)
        {
            return Some(Span::uniform(value));
        }
        self.operations += 1;
        let opcode = value.opcode().filter(|_| self.operations < MOST_OPERATIONS)?;
        if opcode == Phi {
            let step =
                Some(value).filter(|it| it.block() == cycle.header() && it.ty().bits().is_some());
            let step = self.span(cycle.step_of(step?)?).filter(|step| step.stride == 0)?.first;
            let start = self.span(value.coming_from(cycle.before))?;
            let moved = b.binary(Mul, b.convert(self.round, step.ty()), step);
            let [first, last] = [start.first, start.last].map(|end| b.binary(Add, end, moved));
            return Some(Span { first, last, ..start });
        } else if Builtin::called_by(value).is_some_and(Builtin::tells_work_items_apart) {
            return self.of_index(value);
        }
        if let Some((narrow, how)) = counters::extension(value).filter(|_| divergence.varies(value))
        {
            let narrow = self.span(narrow)?;
            let [first, last] = [narrow.first, narrow.last]
                .map(|end| b.cast(how, b.convert(end, Type::int(32)), end.ty()));
            return Some(self.same_length(Span { first, last, ..narrow }, narrow));
        }
        let is_repeatable = (opcode.is_pure() && !opcode.divides() && opcode != Freeze)
            || axis_of(value).is_some()
            || (loads_from(value, &value.block().function().params())
                && address::base_and_offset(value.operand(0)).0.opcode().is_none());
        let operands: Vec<Span> = is_repeatable
            .then(|| value.operands().map(|it| self.span(it)).collect::<Option<_>>())??;
        let [first, last] = self.ends(value, &operands);
        if operands.iter().all(|operand| operand.stride == 0) {
            return Some(Span::uniform(first));
        }
        self.of_moving(value, &operands, Span { first, last, stride: operands[0].stride })
    }

    /// Mends the `plain` result of an operation on values that differ between work-items.
    fn of_moving(&mut self, value: Value, operands: &[Span], plain: Span) -> Option<Span> {
        use Opcode::*;
        let b = self.b;
        value.ty().bits().filter(|bits| matches!(bits, 32 | 64))?;
        let constant = || u64::try_from(value.operand(1).as_int()?).ok();
        let with_stride = |stride: u64| {
            (1..=LARGEST_STRIDE).contains(&stride).then_some(Span { stride, ..plain })
        };
        match value.opcode()? {
            Add => with_stride(operands[0].stride + operands[1].stride),
            Or if value.is_disjoint() => {
                let first = b.binary(Add, operands[0].first, operands[1].first);
                let last = b.binary(Add, operands[0].last, operands[1].last);
                Some(Span { first, last, ..with_stride(operands[0].stride + operands[1].stride)? })
            }
            Sub if operands[1].stride == 0 => Some(plain),
            Mul => with_stride(plain.stride.checked_mul(constant()?)?),
            Shl => with_stride(
                plain.stride.checked_mul(2u64.checked_pow(constant()?.try_into().ok()?)?)?,
            ),
            Trunc => Some(plain),
            ZExt | SExt => Some(self.same_length(plain, operands[0])),
            _ => None,
        }
    }

    /// Requires that `narrow` crosses no end of the type from which it is extended to `wide`.
    fn same_length(&mut self, wide: Span, narrow: Span) -> Span {
        let b = self.b;
        let length = |it: Span| b.convert(b.binary(Opcode::Sub, it.last, it.first), Type::int(64));
        self.conditions.push(b.compare(Compare::Equal, length(wide), length(narrow)));
        wide
    }

    fn of_index(&self, call: Value) -> Option<Span> {
        let b = self.b;
        let ask = |query: Builtin, axis: usize| match self.scope.sizes[axis] {
            Some(size) if query == Builtin::LocalSize => Value::i64(size.into()),
            _ => query.call(b, &[Value::i32(axis as u32)]),
        };
        let highest = |axis| b.binary(Opcode::Sub, ask(Builtin::LocalSize, axis), Value::i64(1));
        let (first, last) = match axis_of(call) {
            Some((Builtin::GlobalId, 0)) if self.scope.in_batches => {
                (Query::BatchFirst.call(b), Query::BatchLast.call(b))
            }
            _ if self.scope.in_batches => return None,
            Some((Builtin::GlobalId, 0)) => {
                let first = b.multiply(ask(Builtin::GroupId, 0), ask(Builtin::LocalSize, 0));
                (first, b.add(first, highest(0)))
            }
            Some((Builtin::LocalId, 0)) => (Value::i64(0), highest(0)),
            _ if Builtin::called_by(call) != Some(Builtin::LocalIndex) => return None,
            _ => {
                let at_end = |query, axis| {
                    if query == Builtin::LocalId { highest(axis) } else { ask(query, axis) }
                };
                (Value::i64(0), builtins::local_index(b, at_end))
            }
        };
        Some(Span { first, last, stride: 1 })
    }
}
