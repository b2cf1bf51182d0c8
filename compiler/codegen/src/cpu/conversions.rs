//! Converts vectors between 64-bit integers and floating point on AVX2, which has no instructions
//! for that. LLVM would take the lanes one by one. The results are those of the scalar instructions.
//!
//! The method is that a `double` from 2^52 to 2^53 holds an integer in the low bits of its mantissa.

use crate::llvm::{Builder, Compare, Function, Opcode, Type, Value};

pub fn expand(function: Function) {
    for cast in function.instructions().collect::<Vec<_>>() {
        let Some(count) = cast.ty().lanes().filter(|count| *count >= 4) else { continue };
        let [long, float, double] =
            [Type::int(64), Type::float(), Type::double()].map(|ty| ty.vector(count));
        let (Some(opcode), Some(from)) = (cast.opcode(), cast.operands().next()) else { continue };
        let is_between = |integer, real| integer == long && [float, double].contains(&real);
        let vectors = || Vectors { b: Builder::before(cast), count };
        match opcode {
            Opcode::SiToFp | Opcode::UiToFp if is_between(from.ty(), cast.ty()) => {
                let (v, is_signed) = (vectors(), opcode == Opcode::SiToFp);
                let from =
                    if cast.ty() == float { v.rounded_to_odd(from, is_signed) } else { from };
                cast.replace(v.b.convert(v.to_double(from, is_signed), cast.ty()));
            }
            Opcode::FpToSi | Opcode::FpToUi if is_between(cast.ty(), from.ty()) => {
                let v = vectors();
                cast.replace(v.to_integer(v.b.convert(from, double)));
            }
            _ => {}
        }
    }
}

const LOW_HALF: u64 = 0xffff_ffff;

fn two_to(power: i32) -> f64 {
    2f64.powi(power)
}

struct Vectors {
    b: Builder,
    count: u32,
}

impl Vectors {
    /// Each half is exact, so only their sum rounds.
    fn to_double(&self, integer: Value, is_signed: bool) -> Value {
        let bias = u64::from(is_signed) << 31;
        let low = self.with(Opcode::And, integer, LOW_HALF);
        let low = self.real(self.with(Opcode::Or, low, two_to(52).to_bits()));
        let high = self.with(Opcode::LShr, integer, 32);
        let high = self.real(self.with(Opcode::Xor, high, two_to(84).to_bits() | bias));
        let excess = two_to(84) + (bias << 32) as f64 + two_to(52);
        self.b.binary(Opcode::FAdd, self.with_real(Opcode::FSub, high, excess), low)
    }

    /// An integer that a `double` holds exactly, and that rounds to the same `float`.
    fn rounded_to_odd(&self, integer: Value, is_signed: bool) -> Value {
        const EXCESS_BITS: u64 = (1 << 11) - 1;
        let excess = self.with(Opcode::And, integer, EXCESS_BITS);
        let sticky = self.with(Opcode::Add, excess, EXCESS_BITS);
        let odd = self.with(Opcode::And, self.b.binary(Opcode::Or, integer, sticky), !EXCESS_BITS);
        let above = self.with(Opcode::Add, integer, u64::from(is_signed) << 52);
        let above = self.with(Opcode::LShr, above, 53);
        self.b.select(self.b.compare(Compare::Equal, above, above.ty().zero()), integer, odd)
    }

    /// It serves signed and unsigned results alike.
    fn to_integer(&self, real: Value) -> Value {
        let round = |how, value: Value| self.b.intrinsic(how, value.ty(), &[value]);
        let whole = round("llvm.trunc", real);
        let high = round("llvm.floor", self.with_real(Opcode::FMul, whole, two_to(-32)));
        let low =
            self.b.binary(Opcode::FSub, whole, self.with_real(Opcode::FMul, high, two_to(32)));
        let [high, low] = [high, low].map(|half| {
            let shifted = self.with_real(Opcode::FAdd, half, 1.5 * two_to(52));
            self.b.cast(Opcode::BitCast, shifted, Type::int(64).vector(self.count))
        });
        let (high, low) = (self.with(Opcode::Shl, high, 32), self.with(Opcode::And, low, LOW_HALF));
        self.b.binary(Opcode::Or, high, low)
    }

    fn with(&self, opcode: Opcode, integer: Value, constant: u64) -> Value {
        self.b.binary(opcode, integer, self.b.splat(Value::i64(constant), self.count))
    }

    fn with_real(&self, opcode: Opcode, real: Value, constant: f64) -> Value {
        let bits = self.b.splat(Value::i64(constant.to_bits()), self.count);
        self.b.binary(opcode, real, self.real(bits))
    }

    fn real(&self, bits: Value) -> Value {
        self.b.cast(Opcode::BitCast, bits, Type::double().vector(self.count))
    }
}
