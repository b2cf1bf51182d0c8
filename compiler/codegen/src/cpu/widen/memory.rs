//! Emits a load or store for all lanes, by the cheapest means that its addresses allow.

use super::wide::{Lanes, Progression, Wide};
use super::{Widening, lanes, places};
use crate::llvm::{Opcode, Type, Value, VectorUnit};

/// How a progression of addresses lies in memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pattern {
    /// All lanes use one address.
    Same,
    Adjacent,
    Scattered,
}

/// The type that a load or store moves.
pub fn element(access: Value) -> Type {
    if access.is(Opcode::Load) { access.ty() } else { access.operand(0).ty() }
}

pub fn pattern(access: Value, stride: Option<i64>) -> Pattern {
    let size = element(access).size() as i64;
    match stride.filter(|stride| stride % size == 0).map(|stride| stride / size) {
        Some(0) => Pattern::Same,
        Some(1) => Pattern::Adjacent,
        _ => Pattern::Scattered,
    }
}

struct Access<'a> {
    lanes: Lanes<'a>,
    unit: VectorUnit,
    is_thorough: bool,
    model: Value,
    address: Wide,
    stored: Option<Wide>,
}

pub fn build(widening: &Widening<'_>, lanes: Lanes<'_>, model: Value, operands: &[Wide]) -> Value {
    build_like(widening, lanes, model, model, operands)
}

/// Emits `model` in place of the body's access `original`.
pub fn build_like(
    widening: &Widening<'_>,
    lanes: Lanes<'_>,
    original: Value,
    model: Value,
    operands: &[Wide],
) -> Value {
    let (address, stored) =
        (operands[operands.len() - 1], (operands.len() > 1).then(|| operands[0]));
    let access = Access {
        lanes,
        unit: widening.unit,
        is_thorough: widening.is_thorough,
        model,
        address,
        stored,
    };
    let Some(Progression { base, stride, holds }) = address.progression else {
        return access.scattered();
    };
    let b = lanes.b;
    let otherwise =
        || if widening.is_guessed(original) { access.scattered() } else { access.in_a_loop() };
    match pattern(model, Some(stride)) {
        Pattern::Same => b.either(holds, || access.same(base), otherwise),
        Pattern::Adjacent if address.sure().is_some() && widening.body.is_interleaved(original) => {
            access.in_own_row(base)
        }
        Pattern::Adjacent => b.either(holds, || access.adjacent(base), otherwise),
        Pattern::Scattered => access.scattered(),
    }
}

impl Access<'_> {
    /// An ordinary load of a `ty`, or store of `value`.
    fn plain(&self, place: Value, value: Option<Value>, ty: Type) -> Value {
        let access = match value {
            Some(value) => self.lanes.b.like(self.model, &[value, place], Type::void()),
            None => self.lanes.b.like(self.model, &[place], ty),
        };
        // The model's alignment may hold only for lanes that are on.
        access.set_align(self.model.align().min(element(self.model).align()));
        access
    }

    fn same(&self, place: Value) -> Value {
        let (lanes, b, ty) = (self.lanes, self.lanes.b, element(self.model));
        let Some(stored) = self.stored else {
            return b.splat(self.plain(place, None, ty), lanes.width);
        };
        // The last work-item's value stays, as if they had taken turns.
        let bits = lanes.bits(lanes.active());
        let above = b.intrinsic("llvm.ctlz", bits.ty(), &[bits, Type::int(1).zero()]);
        let last =
            b.binary(Opcode::Sub, Value::i32(lanes.width - 1), b.convert(above, Type::int(32)));
        self.plain(place, Some(lanes.pick(stored, last)), ty)
    }

    fn adjacent(&self, place: Value) -> Value {
        let (lanes, ty) = (self.lanes, element(self.model));
        let stored = self.stored.map(|value| lanes.spread(value));
        let whole = || self.plain(place, stored, lanes.widen(ty));
        // The processors that have scatters also have masks for small elements.
        let part = || match ty.size() >= 4 || self.unit.scatters {
            true => lanes.b.masked(self.model, place, stored, lanes.active()),
            false => self.in_a_loop(),
        };
        // On some processors masked stores are slow, and masked loads stream at a third of the speed.
        lanes.b.either(lanes.is_full(), whole, part)
    }

    /// In a private array whose lanes are interleaved, the lanes that are off have their places too.
    fn in_own_row(&self, place: Value) -> Value {
        let (lanes, ty) = (self.lanes, self.lanes.widen(element(self.model)));
        let old = || lanes.b.load_aligned(ty, place, self.model.align());
        let Some(new) = self.stored.map(|value| lanes.spread(value)) else { return old() };
        self.plain(place, Some(lanes.mask.map_or(new, |mask| lanes.b.select(mask, new, old()))), ty)
    }

    /// The least code, for what seldom runs.
    fn in_a_loop(&self) -> Value {
        let operands: Vec<Wide> = self.stored.into_iter().chain([self.address]).collect();
        lanes::in_a_loop(self.lanes, self.model, &operands)
    }

    fn scattered(&self) -> Value {
        let (lanes, b, ty) = (self.lanes, self.lanes.b, element(self.model));
        let in_hardware =
            if self.stored.is_some() { self.unit.scatters } else { self.unit.gathers };
        if in_hardware && ty.size() >= 4 {
            let stored = self.stored.map(|value| lanes.spread(value));
            return b.masked(self.model, lanes.spread(self.address), stored, lanes.active());
        }
        if lanes.width > lanes::MOST_COPIES && !self.is_thorough {
            return self.in_a_loop();
        }
        let places = places::of(lanes, self.address, ty.size(), self.stored.is_none());
        let each = |lane: Value| {
            let place = places[lane.as_int().unwrap_or(0) as usize];
            self.plain(place, self.stored.map(|value| lanes.pick(value, lane)), ty)
        };
        match self.stored {
            None => lanes.collect(ty, each),
            Some(_) => lanes.each(each),
        }
    }
}
