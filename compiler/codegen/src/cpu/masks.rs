//! Holds masks as vectors of whole integers, for processors that have no mask registers.
//!
//! There, a comparison gives all ones or zero in each lane. LLVM packs a vector of `i1` into bytes
//! or words whenever it passes between blocks, and unpacks it for each use, which can be half the
//! work of a loop that lanes leave at different times. This runs after the optimiser, which would
//! undo it.

use crate::graph::Graph;
use crate::llvm::{Builder, Compare, Function, Opcode, Type, Value, VectorUnit};
use std::collections::{HashMap, HashSet};

pub fn widen(function: Function, unit: VectorUnit) {
    let blocks = function.blocks();
    let reached = Graph::of_blocks(&blocks).0.reach(&[0], None);
    if unit.has_mask_registers || unit.bytes == 0 || reached.len() < blocks.len() {
        return;
    }
    // In this order, only a phi comes before its operands.
    let masks: Vec<Value> = reached
        .iter()
        .flat_map(|&at| blocks[at].instructions())
        .filter(|it| is_mask(*it))
        .collect();
    let elements = choose_elements(&masks);
    let masks: Vec<Value> = masks.into_iter().filter(|mask| elements.contains_key(mask)).collect();

    let mut wide = Widened::default();
    for &mask in &masks {
        wide.define(mask, elements[&mask]);
    }
    for &phi in masks.iter().filter(|mask| mask.is(Opcode::Phi)) {
        let new = wide.0[&phi];
        for (value, from) in phi.incoming() {
            new.add_incoming(wide.get(&Builder::before(from.terminator()), value, new.ty()), from);
        }
    }
    for &mask in &masks {
        let mut seen = HashSet::new();
        for user in mask.users().into_iter().filter(|user| seen.insert(*user)) {
            // Beside its comparison, a mask is in a register already.
            if !is_logic(user) && (is_logic(mask) || user.block() != mask.block()) {
                use_wide(user, mask, wide.0[&mask], unit);
            }
        }
    }
    masks.into_iter().filter(|mask| is_logic(*mask)).for_each(Value::discard);
}

fn is_mask(value: Value) -> bool {
    let ty = value.ty();
    ty.lanes().is_some_and(|lanes| lanes >= 4 && lanes.is_power_of_two())
        && element(ty) == Type::int(1)
}

fn element(vector: Type) -> Type {
    vector.member(0).0
}

/// Whether it makes a mask of other masks, lane by lane.
fn is_logic(value: Value) -> bool {
    use Opcode::*;
    value.is_instruction()
        && is_mask(value)
        && matches!(value.opcode(), Some(Phi | And | Or | Xor | Select | Freeze))
}

/// Masks that meet share one element type: that of most of what they compare and choose among.
fn choose_elements(masks: &[Value]) -> HashMap<Value, Type> {
    let (mut elements, mut seen) = (HashMap::new(), HashSet::new());
    for &start in masks.iter().filter(|mask| is_logic(**mask)) {
        let mut web = Vec::from_iter(seen.insert(start).then_some(start));
        let mut sizes = Vec::new();
        let mut next = 0;
        while let Some(&mask) = web.get(next) {
            next += 1;
            let (logic, others): (Vec<_>, Vec<_>) =
                mask.users().into_iter().partition(|user| is_logic(*user));
            let inputs =
                mask.operands().filter(|it| is_logic(mask) && it.is_instruction() && is_mask(*it));
            web.extend(inputs.chain(logic).filter(|each| seen.insert(*each)));
            let compared = matches!(mask.opcode(), Some(Opcode::ICmp | Opcode::FCmp));
            let data = others.into_iter().filter(|user| user.is(Opcode::Select));
            let data = data.chain(compared.then(|| mask.operand(0)));
            sizes.extend(data.map(|value| element(value.ty()).size()));
        }
        let votes = |size: &u64| sizes.iter().filter(|each| *each == size).count();
        let size = [1, 2, 8, 4].into_iter().max_by_key(votes).expect("there are sizes");
        elements.extend(web.into_iter().map(|mask| (mask, Type::int(8 * size as u32))));
    }
    elements
}

/// The wide form of each mask. None is poison.
#[derive(Default)]
struct Widened(HashMap<Value, Value>);

impl Widened {
    fn define(&mut self, mask: Value, element: Type) {
        let ty = element.vector(mask.ty().lanes().expect("a mask is a vector"));
        let b = if is_logic(mask) { Builder::before(mask) } else { Builder::after(mask) };
        let operand = |index| self.get(&b, mask.operand(index), ty);
        let wide = match mask.opcode().expect("it is an instruction") {
            Opcode::Phi => b.phi(ty, &[]),
            Opcode::Freeze => operand(0),
            opcode @ (Opcode::And | Opcode::Or | Opcode::Xor) => {
                b.binary(opcode, operand(0), operand(1))
            }
            Opcode::Select => blend(&b, operand(0), operand(1), operand(2)),
            _ => self.get(&b, repeated(mask).unwrap_or(mask), ty),
        };
        self.0.insert(mask, wide);
    }

    /// `value` is a mask, or one truth value for all lanes.
    fn get(&self, b: &Builder, value: Value, ty: Type) -> Value {
        let (narrow, lanes) = (value.ty(), ty.lanes().expect("a mask is a vector"));
        match self.0.get(&value) {
            Some(wide) => *wide,
            None if [narrow.zero(), narrow.poison(), narrow.undefined()].contains(&value) => {
                ty.zero()
            }
            None if value == narrow.all_ones() => ty.all_ones(),
            None if narrow.lanes().is_some() => b.freeze(b.cast(Opcode::SExt, value, ty)),
            None => b.splat(b.cast(Opcode::SExt, b.freeze(value), element(ty)), lanes),
        }
    }
}

/// The value that a shuffle repeats in all lanes.
fn repeated(shuffle: Value) -> Option<Value> {
    let is_poison = |value: Value| value == value.ty().poison();
    let first = shuffle.is(Opcode::ShuffleVector).then(|| shuffle.operand(0))?;
    (first.is(Opcode::InsertElement)
        && is_poison(first.operand(0))
        && is_poison(shuffle.operand(1)))
    .then(|| first.operand(1))
}

/// The bits of `then` where `choice` has ones, and those of `otherwise` elsewhere.
fn blend(b: &Builder, choice: Value, then: Value, otherwise: Value) -> Value {
    let (ones, unless) = (choice.ty().all_ones(), b.not(choice));
    let and = |left, right| b.binary(Opcode::And, left, right);
    match (then == ones, otherwise == ones) {
        (true, _) => b.binary(Opcode::Or, choice, otherwise),
        (_, true) => b.binary(Opcode::Or, unless, then),
        _ => b.binary(Opcode::Or, and(choice, then), and(unless, otherwise)),
    }
}

/// Makes `user` work from `wide` instead of `mask`.
fn use_wide(user: Value, mask: Value, wide: Value, unit: VectorUnit) {
    let (b, ty) = (Builder::before(user), wide.ty());
    let is_as_wide = user.ty().lanes() == ty.lanes() && user.ty().size() == ty.size();
    match user.opcode() {
        Some(Opcode::SExt) if is_as_wide => user.replace(wide),
        Some(Opcode::ZExt) if is_as_wide => user.replace(b.negate(wide)),
        Some(Opcode::Select)
            if is_as_wide
                && element(user.ty()).space().is_none()
                && user.operands().any(|arm| arm == user.ty().zero()) =>
        {
            let arm = |index| b.cast(Opcode::BitCast, b.freeze(user.operand(index)), ty);
            user.replace(b.cast(Opcode::BitCast, blend(&b, wide, arm(1), arm(2)), user.ty()));
        }
        Some(Opcode::BitCast) if user.ty().bits().is_some() => {
            user.users().into_iter().for_each(|test| test_wide(test, user, wide, unit));
            user.replace_operand(mask, narrow(&b, wide));
        }
        _ => user.replace_operand(mask, narrow(&b, wide)),
    }
}

/// Blends and masked accesses look only at each lane's sign, so this costs nothing.
fn narrow(b: &Builder, wide: Value) -> Value {
    b.compare(Compare::Less, wide, wide.ty().zero())
}

/// If `test` asks whether any or all of `bits` are set, makes it merge the registers of `wide` and
/// ask that of one.
fn test_wide(test: Value, bits: Value, mut wide: Value, unit: VectorUnit) {
    let how = [Compare::Equal, Compare::NotEqual].into_iter().find(|it| test.is_comparison(*it));
    let Some(how) = how else { return };
    let asks_all = test.operand(1) == bits.ty().all_ones();
    if !asks_all && test.operand(1) != bits.ty().zero() {
        return;
    }
    let (b, mut lanes) = (Builder::before(test), wide.ty().lanes().expect("a mask is a vector"));
    while wide.ty().size() > unit.bytes.into() {
        lanes /= 2;
        let half = |from: u32| {
            b.permute(wide, Type::int(32).constants((from..from + lanes).map(u64::from)))
        };
        wide = b.binary(if asks_all { Opcode::And } else { Opcode::Or }, half(0), half(lanes));
    }
    let ty = Type::int(lanes);
    let signs = b.cast(Opcode::BitCast, narrow(&b, wide), ty);
    test.replace(b.compare(how, signs, if asks_all { ty.all_ones() } else { ty.zero() }));
}
