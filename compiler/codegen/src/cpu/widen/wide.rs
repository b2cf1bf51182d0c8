//! A value in all lanes, and the operations on masks.

use super::shape::LaneShape;
use crate::llvm::{Builder, Compare, Opcode, Type, Value};

/// What is known of a value without a vector of it.
#[derive(Clone, Copy)]
pub struct Progression {
    /// Lane 0's value, computed even if that lane is off.
    pub base: Value,
    pub stride: i64,
    /// Whether the lanes really follow it. If this is not the constant, there is also a vector.
    pub holds: Value,
}

/// At least one of the two is there.
#[derive(Clone, Copy)]
pub struct Wide {
    pub progression: Option<Progression>,
    /// A vector, or an array if the type fits no lane. Lanes that are off may be poison.
    pub all: Option<Value>,
}

pub fn truth(value: bool) -> Value {
    Type::int(1).constant(value.into())
}

impl Wide {
    pub fn uniform(value: Value) -> Self {
        Self::linear(value, 0)
    }

    pub fn linear(base: Value, stride: i64) -> Self {
        Self { progression: Some(Progression { base, stride, holds: truth(true) }), all: None }
    }

    pub fn varying(all: Value) -> Self {
        Self { progression: None, all: Some(all) }
    }

    /// Lane 0's value, of a value whose shape is linear.
    pub fn base(self) -> Value {
        self.progression.expect("the shape is linear").base
    }

    /// The progression, if it is known to hold.
    pub fn sure(self) -> Option<Progression> {
        self.progression.filter(|progression| progression.holds == truth(true))
    }

    /// The value that all lanes are known to share.
    pub fn shared(self) -> Option<Value> {
        self.sure().filter(|progression| progression.stride == 0).map(|same| same.base)
    }
}

/// A place to build vector code, and the lanes that run it.
#[derive(Clone, Copy)]
pub struct Lanes<'a> {
    pub b: &'a Builder,
    pub width: u32,
    /// `None` stands for all lanes.
    pub mask: Option<Value>,
}

impl Lanes<'_> {
    pub fn with_mask(self, mask: Option<Value>) -> Self {
        Self { mask, ..self }
    }

    /// The type that holds a `ty` for each lane.
    pub fn widen(self, ty: Type) -> Type {
        if ty.fits_a_lane() { ty.vector(self.width) } else { ty.array(self.width.into()) }
    }

    /// Each lane's number times `stride`.
    pub fn steps(self, ty: Type, stride: i64) -> Value {
        ty.constants((0..self.width).map(|lane| stride.wrapping_mul(lane.into()) as u64))
    }

    /// The values of all lanes.
    pub fn spread(self, value: Wide) -> Value {
        value.all.unwrap_or_else(|| self.follow(value.progression.expect("it has one of the two")))
    }

    fn follow(self, Progression { base, stride, .. }: Progression) -> Value {
        let (b, ty) = (self.b, base.ty());
        if !ty.fits_a_lane() {
            self.collect(ty, |_| base)
        } else if stride == 0 {
            b.splat(base, self.width)
        } else if ty.space().is_some() {
            b.displace(base, self.steps(Type::int(64), stride))
        } else {
            b.binary(Opcode::Add, b.splat(base, self.width), self.steps(ty, stride))
        }
    }

    /// The addresses that are `bytes` past these.
    pub fn displace(self, address: Wide, bytes: i64) -> Wide {
        let moved = |from| self.b.displace(from, Value::i64(bytes as u64));
        let progression = address.progression.map(|it| Progression { base: moved(it.base), ..it });
        if bytes == 0 { address } else { Wide { progression, all: address.all.map(moved) } }
    }

    /// `all`, with a test of whether its lanes are `stride` apart.
    pub fn guess(self, all: Value, stride: i64) -> Wide {
        let all = self.b.freeze(all);
        let base = self.b.extract(all, Value::i32(0));
        let mut progression = Progression { base, stride, holds: truth(true) };
        let differs = self.b.compare(Compare::NotEqual, all, self.follow(progression));
        progression.holds = self.b.not(self.any(self.among(differs)));
        Wide { progression: Some(progression), all: Some(all) }
    }

    /// `value` with just the parts that `shape`, which is no better than its own, calls for.
    pub fn as_shape(self, value: Wide, shape: LaneShape) -> Wide {
        let all = (!shape.is_sure()).then(|| self.spread(value));
        Wide { progression: shape.stride().and(value.progression), all }
    }

    /// The value in one lane, whose 32-bit number need not be a constant.
    pub fn pick(self, value: Wide, lane: Value) -> Value {
        let b = self.b;
        if let Some(Progression { base, stride, .. }) = value.sure() {
            let step =
                |ty: Type| b.binary(Opcode::Mul, b.convert(lane, ty), ty.constant(stride as u64));
            return match base.ty() {
                _ if stride == 0 => base,
                ty if ty.space().is_some() => b.displace(base, step(Type::int(64))),
                ty => b.binary(Opcode::Add, base, step(ty)),
            };
        }
        let all = self.spread(value);
        match lane.as_int() {
            _ if all.ty().lanes().is_some() => b.extract(all, lane),
            Some(known) => b.member(all, known as u32),
            None => {
                let (memory, element) = (b.local(all.ty()), all.ty().member(0).0);
                b.store(all, memory);
                b.load(element, b.element(element, memory, lane))
            }
        }
    }

    /// Calls `build` for each lane in order, and gives what it builds for the last.
    pub fn each(self, build: impl FnMut(Value) -> Value) -> Value {
        (0..self.width).map(Value::i32).map(build).reduce(|_, last| last).expect("there are lanes")
    }

    /// Builds a loop over the lanes that are on, in order. `body` is given a lane's 32-bit number.
    pub fn each_active<T>(self, body: impl FnOnce(Value) -> T) -> T {
        let (b, bits) = (self.b, self.bits(self.active()));
        let (before, head, after) = (b.block(), b.new_block(), b.new_block());
        b.jump(head);
        b.move_to(head);
        let left = b.phi(bits.ty(), &[(bits, before)]);
        let lane = b.intrinsic("llvm.cttz", left.ty(), &[left, Type::int(1).all_ones()]);
        let result = body(b.convert(lane, Type::int(32)));
        let rest = b.binary(Opcode::And, left, b.binary(Opcode::Sub, left, left.ty().constant(1)));
        left.add_incoming(rest, b.block());
        b.branch(b.is_nonzero(rest), head, after);
        b.move_to(after);
        result
    }

    /// The values of type `ty` that `each` builds for each lane.
    pub fn collect(self, ty: Type, mut each: impl FnMut(Value) -> Value) -> Value {
        (0..self.width).fold(self.widen(ty).poison(), |all, lane| {
            let value = each(Value::i32(lane));
            match ty.fits_a_lane() {
                true => self.b.insert(all, Value::i32(lane), value),
                false => self.b.with_member(all, lane, value),
            }
        })
    }

    /// `then` in the lanes where `choice` holds, and `otherwise` in the rest.
    pub fn blend(self, choice: Value, then: Value, otherwise: Value) -> Value {
        if then.ty().lanes().is_some() {
            return self.b.select(choice, then, otherwise);
        }
        self.collect(then.ty().member(0).0, |lane| {
            let [choice, then, otherwise] =
                [choice, then, otherwise].map(|all| self.pick(Wide::varying(all), lane));
            self.b.select(choice, then, otherwise)
        })
    }

    /// The mask as a vector.
    pub fn active(self) -> Value {
        self.mask.unwrap_or_else(|| Type::int(1).vector(self.width).all_ones())
    }

    /// The lanes that are on and where `condition` holds. Poison in the others does not get in.
    pub fn among(self, condition: Value) -> Value {
        self.mask.map_or(condition, |mask| self.b.select(mask, condition, mask.ty().zero()))
    }

    /// A mask as an integer, with lane 0 in its lowest bit.
    pub fn bits(self, mask: Value) -> Value {
        self.b.cast(Opcode::BitCast, mask, Type::int(self.width))
    }

    pub fn any(self, mask: Value) -> Value {
        self.b.is_nonzero(self.bits(mask))
    }

    /// Whether every lane is on.
    pub fn is_full(self) -> Value {
        let bits = self.bits(self.active());
        self.b.compare(Compare::Equal, bits, bits.ty().all_ones())
    }
}
