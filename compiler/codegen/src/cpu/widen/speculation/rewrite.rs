//! Builds assumptions and their guards into a copy of a body.
//!
//! The copy is still the code of one work-item. It finds lane 0's value of a progression by taking
//! off its own lane's share, which the analysis of shapes then sees to be uniform. So each rewrite is
//! right whatever the shapes are, and they only decide how cheap it is.

use super::super::ends::{self, Ends};
use super::super::shape::{LaneShape, LaneShapes};
use super::super::{Body, Widening};
use super::assumptions::Assumption;
use super::restart::Restart;
use super::{Kind, Marker};
use crate::llvm::{Builder, Compare, Opcode, Type, Value};
use crate::portable::builtins::Builtin;
use std::collections::HashMap;

/// How deep the sums inside an extension are followed.
const DEEPEST: u32 = 6;

pub fn copy(hoped: &Widening<'_>, chosen: &[(Value, Assumption)], kind: Kind) -> Option<Body> {
    let mut body = hoped.body.duplicate();
    let values =
        |body: &Body| body.function.params().into_iter().chain(body.instructions()).collect();
    let [old, new]: [Vec<_>; 2] = [values(&hoped.body), values(&body)];
    let copies: HashMap<_, _> = old.into_iter().zip(new).collect();
    let mut shapes = LaneShapes::new(hoped.width());
    copies.iter().for_each(|(old, new)| shapes.set(*new, hoped.shapes.of(*old)));
    for (instruction, assumption) in chosen {
        let instruction = copies[instruction];
        let site = Site { b: Builder::before(instruction), lane: body.lane, shapes: &shapes, kind };
        if let Some(result) = site.rewrite(instruction, *assumption) {
            if !result.is_constant() {
                shapes.set(result, shapes.of(instruction));
            }
            instruction.replace(result);
        }
    }
    if !Restart::of(&body).advance_guards(&body) {
        return None;
    }
    let joins_blocks = chosen.iter().any(|(instruction, _)| instruction.is(Opcode::Br));
    body.tidy(if joins_blocks { "simplifycfg,early-cse,adce" } else { "early-cse,dce" });
    let restart = Restart::of(&body);
    restart.gather_guards(&body);
    // The passes may have moved code.
    let is_safe =
        body.instructions().all(|it| Marker::called_by(it).is_none() || restart.is_early(it));
    is_safe.then_some(body)
}

/// The place before the instruction that is rewritten.
struct Site<'a> {
    b: Builder,
    lane: Value,
    shapes: &'a LaneShapes,
    kind: Kind,
}

impl Site<'_> {
    /// Gives what replaces the result.
    fn rewrite(&self, instruction: Value, assumption: Assumption) -> Option<Value> {
        Some(match assumption {
            Assumption::Choice(way) => {
                let (condition, known) =
                    (instruction.operand(0), Type::int(1).constant(way.into()));
                self.guard(self.b.compare(Compare::Equal, condition, known));
                if instruction.is(Opcode::Br) {
                    instruction.set_operand(0, known);
                    return None;
                }
                instruction.operand(if way { 1 } else { 2 })
            }
            Assumption::UnitStep(index) => {
                let step = instruction.operand(index);
                self.guard(self.b.compare(Compare::Equal, step, step.ty().constant(1)));
                instruction.operand(1 - index)
            }
            Assumption::Agreement => self.comparison(instruction),
            Assumption::OneRow => self.division(instruction),
            Assumption::Progression => match instruction.opcode() {
                Some(Opcode::SExt | Opcode::ZExt) => self.extension(instruction),
                _ => self.progression(instruction),
            },
        })
    }

    fn guard(&self, condition: Value) {
        Marker::Guard.call(&self.b, &[condition]);
    }

    fn stride(&self, value: Value) -> i64 {
        self.shapes.of(value).stride().unwrap_or(0)
    }

    /// What `lane` adds to a progression of this type.
    fn share(&self, lane: Value, ty: Type, stride: i64) -> Value {
        self.b.binary(Opcode::Mul, self.b.convert(lane, ty), ty.constant(stride as u64))
    }

    fn own(&self, first: Value, stride: i64) -> Value {
        let add = || self.b.binary(Opcode::Add, first, self.share(self.lane, first.ty(), stride));
        if stride == 0 { first } else { add() }
    }

    /// The program may compute poison that it never uses, on which no guard may depend.
    fn ends(&self, value: Value) -> Ends {
        let (b, stride) = (&self.b, self.stride(value));
        let first = match stride {
            0 if value.is_constant() => value,
            0 => b.freeze(value),
            _ => b.freeze(b.binary(Opcode::Sub, value, self.share(self.lane, value.ty(), stride))),
        };
        Ends::new(b, first, stride, self.shapes.width)
    }

    fn comparison(&self, compare: Value) -> Value {
        let (b, operands) = (&self.b, [0, 1].map(|index| self.ends(compare.operand(index))));
        let [first, last] = ends::at_both(b, compare, &operands);
        if compare.splits_below().is_some() {
            let moving = operands.iter().filter(|each| each.stride != 0);
            moving.for_each(|each| self.guard(each.is_in_order(b, compare.is_signed())));
            if operands[0].stride != operands[1].stride {
                self.guard(b.compare(Compare::Equal, first, last));
            }
            return first;
        }
        let difference = b.binary(Opcode::Sub, operands[0].first, operands[1].first);
        let stride = operands[0].stride - operands[1].stride;
        if stride == 0 {
            return first;
        }
        // No lane may have a difference of zero.
        let difference = Ends::new(b, difference, stride, self.shapes.width);
        self.guard(difference.is_in_order(b, false));
        self.guard(b.is_nonzero(difference.lowest_and_highest()[0]));
        Type::int(1).constant(compare.is_comparison(Compare::NotEqual).into())
    }

    fn progression(&self, model: Value) -> Value {
        let operands: Vec<_> = model.operands().map(|operand| self.ends(operand)).collect();
        let stride = self.stride(model);
        let (first, tests) = ends::test(&self.b, model, &operands, stride, self.shapes.width);
        tests.into_iter().for_each(|test| self.guard(test));
        // An index that is left as it is keeps the promises of its sums.
        let keeps = stride != 0 && ends::is_clamp(model) && !model.calls("llvm.usub");
        let kept = model.operands().find(|operand| keeps && self.stride(*operand) != 0);
        kept.unwrap_or_else(|| self.own(first, stride))
    }

    fn division(&self, model: Value) -> Value {
        let (b, ty, is_signed) = (&self.b, model.ty(), model.is_signed());
        let (dividend, divisor) = (self.ends(model.operand(0)), self.ends(model.operand(1)).first);
        let [mut lowest, highest] = dividend.lowest_and_highest();
        let reach = b.binary(Opcode::Sub, highest, lowest);
        let below = |left, right| {
            b.compare(if is_signed { Compare::Less } else { Compare::Below }, left, right)
        };
        self.guard(dividend.is_in_order(b, is_signed));
        if self.kind == Kind::ByRows {
            let on = Builtin::Ballot.call(b, &[Value::i32(1)]);
            let lane = b.intrinsic("llvm.cttz", on.ty(), &[on, Type::int(1).zero()]);
            lowest = b.binary(Opcode::Add, lowest, self.share(lane, ty, dividend.stride));
        }
        if is_signed {
            self.guard(below(ty.all_ones(), lowest));
        }
        // Rows this long also bound how often lanes are postponed.
        self.guard(below(b.binary(Opcode::LShr, reach, ty.constant(1)), divisor));
        let quotient = b.binary(Opcode::UDiv, lowest, divisor);
        let start = b.binary(Opcode::Mul, quotient, divisor);
        let is_in_row =
            |value| b.compare(Compare::Below, b.binary(Opcode::Sub, value, start), divisor);
        match self.kind {
            Kind::Whole => self.guard(is_in_row(highest)),
            Kind::ByRows => {
                self.postpone_unless(is_in_row(self.own(dividend.first, dividend.stride)), model)
            }
        }
        if matches!(model.opcode(), Some(Opcode::UDiv | Opcode::SDiv)) {
            return quotient;
        }
        let remainder = Builder::before(model).binary(Opcode::Sub, model.operand(0), start);
        remainder.promise_no_wrap(is_signed);
        remainder
    }

    fn postpone_unless(&self, condition: Value, next: Value) {
        let before = next.block();
        let rest = next.split_block();
        let b = Builder::reopening(before);
        let leave = b.new_block();
        b.branch(condition, rest, leave);
        b.move_to(leave);
        Marker::Postpone.call(&b, &[]);
        b.ret(None);
    }

    /// Extends the terms of a sum instead of the sum. Indices that differ by a constant then still
    /// do, and where the sum promises not to wrap, only its progressions need a guard.
    fn extension(&self, model: Value) -> Value {
        let (b, ty, is_signed) = (&self.b, model.ty(), model.is_signed());
        let (mut terms, narrow) = (Vec::new(), model.operand(0));
        let is_exact = self.split(narrow, 1, is_signed, DEEPEST, &mut terms);
        let how = if is_signed || !is_exact { Opcode::SExt } else { Opcode::ZExt };
        let extend = |(term, factor): (Value, i64)| {
            let ends = self.ends(term);
            if is_exact && ends.stride != 0 {
                self.guard(ends.is_in_order(b, is_signed));
            }
            let wide = self.own(b.cast(how, ends.first, ty), ends.stride);
            b.binary(Opcode::Mul, wide, ty.constant(factor as u64))
        };
        let sum =
            terms.into_iter().map(extend).reduce(|sum, term| b.binary(Opcode::Add, sum, term));
        let sum = sum.expect("a sum has terms");
        if is_exact {
            return sum;
        }
        // The sum has the right low bits, so it is right if it fits them.
        let how = if is_signed { Opcode::SExt } else { Opcode::ZExt };
        let check = |wide: Value| {
            self.guard(b.compare(
                Compare::Equal,
                b.cast(how, b.convert(wide, narrow.ty()), ty),
                wide,
            ));
        };
        let stride = self.stride(model);
        match self.kind {
            // The lanes that are off are outside the row, and may well not fit.
            Kind::ByRows => check(sum),
            Kind::Whole => {
                let first = b.binary(Opcode::Sub, sum, self.share(self.lane, ty, stride));
                let ends = Ends::new(b, first, stride, self.shapes.width);
                [ends.first, ends.last].into_iter().for_each(check);
            }
        }
        sum
    }

    /// Lists the terms of `value` with their factors, and says whether their sum is exact.
    fn split(
        &self,
        value: Value,
        factor: i64,
        is_signed: bool,
        depth: u32,
        terms: &mut Vec<(Value, i64)>,
    ) -> bool {
        use Opcode::*;
        let is_sure =
            |it: Value| matches!(self.shapes.of(it), LaneShape::Linear { sure: true, .. });
        let opcode = value
            .opcode()
            .filter(|_| depth > 0 && self.stride(value) != 0 && value.operands().all(is_sure));
        let small = || value.operand(1).as_int().filter(|number| (0..31).contains(number));
        let parts: &[i64] = match opcode {
            Some(Add) => &[1, 1],
            Some(Or) if value.is_disjoint() => &[1, 1],
            Some(Sub) => &[1, -1],
            Some(Mul) => &Vec::from_iter(small()),
            Some(Shl) => &Vec::from_iter(small().map(|by| 1 << by)),
            _ => &[],
        };
        if parts.is_empty() {
            terms.push((value, factor));
            return ends::is_short(value, self.stride(value), self.shapes.width);
        }
        let exact = value.operands().zip(parts).map(|(operand, times)| {
            self.split(operand, factor.wrapping_mul(*times), is_signed, depth - 1, terms)
        });
        exact.fold(value.never_wraps(is_signed), |all, each| all & each)
    }
}
