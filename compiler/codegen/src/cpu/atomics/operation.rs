//! The arithmetic of an atomic update, for one operand or a vector of them.

use crate::llvm::{Builder, Opcode, Type, Update, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Operation {
    update: Update,
    /// As in LLVM's `llvm.vector.reduce` intrinsics, and in `library/updates.c`.
    name: &'static str,
    pub ty: Type,
}

impl Operation {
    pub fn suits(ty: Type) -> bool {
        [Type::int(32), Type::int(64), Type::float(), Type::double()].contains(&ty)
    }

    /// What `instruction` does, if it is an update that may be combined with others.
    pub fn of(instruction: Value) -> Option<Self> {
        let ty = instruction.ty();
        (instruction.is(Opcode::AtomicRmw) && !instruction.is_volatile() && Self::suits(ty))
            .then_some(())?;
        let update = instruction.update();
        let name = match update {
            Update::Add => "add",
            Update::And => "and",
            Update::Or => "or",
            Update::Xor => "xor",
            Update::Max => "smax",
            Update::Min => "smin",
            Update::UnsignedMax => "umax",
            Update::UnsignedMin => "umin",
            Update::FloatAdd => "fadd",
            Update::FloatMax => "fmax",
            Update::FloatMin => "fmin",
            _ => return None,
        };
        (u64::from(instruction.align()) >= ty.size()).then_some(Self { update, name, ty })
    }

    /// Whether operands may be combined with each other first. A floating-point sum would round
    /// as in no order of the updates.
    pub fn is_associative(self) -> bool {
        self.update != Update::FloatAdd
    }

    /// What the names of its functions in `library/updates.c` end in.
    pub fn suffix(self) -> String {
        format!("{}{}", self.name, 8 * self.ty.size())
    }

    /// The operand that changes nothing.
    pub fn identity(self, b: &Builder) -> Value {
        let bits = Type::int(8 * self.ty.size() as u32);
        let sign = 1u64 << (8 * self.ty.size() - 1);
        let identity = match self.update {
            // To `fmin` and `fmax`, this is a NaN.
            Update::And | Update::UnsignedMin | Update::FloatMax | Update::FloatMin => {
                bits.all_ones()
            }
            Update::Max | Update::FloatAdd => bits.constant(sign),
            Update::Min => bits.constant(sign - 1),
            _ => bits.zero(),
        };
        b.cast(Opcode::BitCast, identity, self.ty)
    }

    /// Of two scalars, or of two vectors lane by lane.
    pub fn apply(self, b: &Builder, old: Value, operand: Value) -> Value {
        let call = |name: &str| b.intrinsic(&format!("llvm.{name}"), old.ty(), &[old, operand]);
        match self.update {
            Update::Add => b.binary(Opcode::Add, old, operand),
            Update::And => b.binary(Opcode::And, old, operand),
            Update::Or => b.binary(Opcode::Or, old, operand),
            Update::Xor => b.binary(Opcode::Xor, old, operand),
            Update::FloatAdd => b.binary(Opcode::FAdd, old, operand),
            Update::FloatMax => call("maxnum"),
            Update::FloatMin => call("minnum"),
            _ => call(self.name),
        }
    }

    /// Combines a vector's lanes. One that is not associative takes a `start`, and goes in order.
    pub fn reduce(self, b: &Builder, start: Option<Value>, operands: Value) -> Value {
        let arguments: Vec<_> = start.into_iter().chain([operands]).collect();
        b.intrinsic(&format!("llvm.vector.reduce.{}", self.name), self.ty, &arguments)
    }
}
