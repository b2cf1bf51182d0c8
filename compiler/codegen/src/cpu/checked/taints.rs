//! Follows values from memory that was never written to where they are used.
//!
//! Copies keep track of each byte, so that padding and unused members are harmless. Arithmetic
//! taints its whole result. Wherever this cannot be exact, it takes the value for written.

use crate::llvm::{Builder, Compare, Function, Opcode, Type, Value};
use device_image::checked::{TAINT_BYTES, TAINT_COMPUTED};
use std::collections::{HashMap, HashSet};

/// More inputs than this are merged into one.
const MOST_INPUTS: usize = 4;

#[derive(Clone)]
enum Taint {
    /// As `device_image::checked` defines it.
    Exact(Value),
    /// The value is computed from others with these taints. Merging them is put off, so that a
    /// chain of arithmetic costs nothing.
    Computed(Vec<Value>),
}

pub struct Taints {
    /// The values that may have a taint.
    suspects: HashSet<Value>,
    known: HashMap<Value, Taint>,
    /// Phis, each with the phi of its taint that still lacks its inputs.
    open: Vec<(Value, Value)>,
}

fn clean() -> Value {
    Value::i64(0)
}

/// The bits of a taint that stand for the bytes of a type.
fn bytes_of(ty: Type) -> u64 {
    (1u64 << ty.store_size().min(32)).wrapping_sub(1) & TAINT_BYTES
}

fn larger(b: &Builder, x: Value, y: Value) -> Value {
    match (x == clean(), y == clean()) {
        (true, _) => y,
        (_, true) => x,
        _ => b.call_named("llvm.umax.i64", x.ty(), &[x, y]),
    }
}

/// The taint of a value that has the tainted bytes of two others.
pub fn union(b: &Builder, x: Value, y: Value) -> Value {
    if x == clean() || y == clean() {
        return larger(b, x, y);
    }
    let bytes = b.binary(Opcode::And, b.binary(Opcode::Or, x, y), Value::i64(TAINT_BYTES));
    b.binary(Opcode::Or, larger(b, x, y), bytes)
}

/// Moves a taint's bytes `up`, or down if that is negative, and keeps only those in `kept`.
pub fn moved(b: &Builder, taint: Value, up: i64, kept: u64) -> Value {
    let and = |value, mask| b.binary(Opcode::And, value, Value::i64(mask));
    let direction = if up < 0 { Opcode::LShr } else { Opcode::Shl };
    let steps = Value::i64(up.unsigned_abs().min(16));
    let bytes = and(b.binary(direction, and(taint, TAINT_BYTES), steps), kept & TAINT_BYTES);
    b.select(b.is_nonzero(bytes), b.binary(Opcode::Or, and(taint, !TAINT_BYTES), bytes), clean())
}

fn with_bits(b: &Builder, taint: Value, bits: u64) -> Value {
    b.select(b.is_nonzero(taint), b.binary(Opcode::Or, taint, Value::i64(bits)), clean())
}

impl Taints {
    /// `is_source` tells the instructions whose taints the runtime gives.
    pub fn new(function: Function, is_source: impl Fn(Value) -> bool) -> Self {
        let mut pending: Vec<Value> = function.instructions().filter(|i| is_source(*i)).collect();
        let mut suspects = HashSet::new();
        while let Some(value) = pending.pop() {
            if value.ty() != Type::void() && suspects.insert(value) {
                pending.extend(value.users());
            }
        }
        Self { suspects, known: HashMap::new(), open: Vec::new() }
    }

    pub fn set(&mut self, value: Value, taint: Value) {
        self.known.insert(value, Taint::Exact(taint));
    }

    fn inputs(&self, value: Value) -> &[Value] {
        match self.known.get(&value) {
            None => &[],
            Some(Taint::Exact(taint)) => std::slice::from_ref(taint),
            Some(Taint::Computed(inputs)) => inputs,
        }
    }

    /// Nonzero if the value is tainted. Its bytes mean nothing.
    pub fn any(&self, b: &Builder, value: Value) -> Value {
        self.inputs(value).iter().fold(clean(), |all, input| larger(b, all, *input))
    }

    pub fn of(&self, b: &Builder, value: Value) -> Value {
        match self.known.get(&value) {
            Some(Taint::Computed(_)) => {
                with_bits(b, self.any(b, value), TAINT_COMPUTED | bytes_of(value.ty()))
            }
            _ => self.any(b, value),
        }
    }

    /// Works out the taint of an instruction that touches no memory. Its operands come first,
    /// unless it is a phi.
    pub fn follow(&mut self, instruction: Value) {
        if !self.suspects.contains(&instruction) {
            return;
        }
        let b = &Builder::before(instruction);
        if instruction.is(Opcode::Phi) {
            let phi = b.phi(Type::int(64), &[]);
            self.open.push((instruction, phi));
            return self.set(instruction, phi);
        }
        if instruction.operands().any(|operand| self.known.contains_key(&operand))
            && let Some(taint) = self.rule(b, instruction)
        {
            self.known.insert(instruction, taint);
        }
    }

    fn rule(&self, b: &Builder, instruction: Value) -> Option<Taint> {
        use Opcode::*;
        let (opcode, first) = (instruction.opcode()?, instruction.operand(0));
        let bytes = bytes_of(instruction.ty());
        let is_exact = matches!(self.known.get(&first), Some(Taint::Exact(_)));
        let is_scalar = instruction.ty().lanes().is_none();
        let constant = || instruction.operand(1).as_int();
        Some(Taint::Exact(match opcode {
            BitCast | AddrSpaceCast | Freeze | PtrToInt | IntToPtr => {
                return self.known.get(&first).cloned();
            }
            InsertValue | InsertElement | ShuffleVector => return None,
            ExtractValue | ExtractElement if is_exact => return None,
            ZExt | SExt if is_scalar => self.of(b, first),
            Trunc if is_scalar && is_exact => moved(b, self.of(b, first), 0, bytes),
            Shl | LShr | AShr if is_exact && constant().is_some() => {
                let bits = constant()?;
                let up = if opcode == Shl { bits / 8 } else { -bits / 8 };
                let taint = moved(b, self.of(b, first), up, bytes);
                if bits % 8 == 0 { taint } else { with_bits(b, taint, TAINT_COMPUTED) }
            }
            And | Or if instruction.ty().bits() == Some(1) => self.of_logic(b, instruction),
            Or if is_scalar => union(b, self.of(b, first), self.of(b, instruction.operand(1))),
            And if is_scalar => self.of_masked(b, instruction)?,
            Select if first.ty().lanes().is_none() => {
                let [then, otherwise] = [1, 2].map(|at| self.of(b, instruction.operand(at)));
                let choice = with_bits(b, self.any(b, first), TAINT_COMPUTED | bytes);
                union(b, choice, b.select(first, then, otherwise))
            }
            Call if instruction.callee().is_none_or(|callee| callee.is_defined()) => return None,
            _ => return Some(self.computed(b, instruction)),
        }))
    }

    fn computed(&self, b: &Builder, instruction: Value) -> Taint {
        let mut inputs = Vec::new();
        for input in instruction.operands().flat_map(|operand| self.inputs(operand)) {
            if !inputs.contains(input) {
                inputs.push(*input);
            }
        }
        if inputs.len() > MOST_INPUTS {
            inputs = vec![inputs.iter().fold(clean(), |all, input| larger(b, all, *input))];
        }
        Taint::Computed(inputs)
    }

    /// An operand of `&&` or `||` does not count if the other one settles the result.
    fn of_logic(&self, b: &Builder, instruction: Value) -> Value {
        let [x, y] = [0, 1].map(|at| instruction.operand(at));
        let unless_settled_by = |own: Value, other: Value| {
            let is_neutral = if instruction.is(Opcode::And) { other } else { b.not(other) };
            let counts = b.binary(Opcode::Or, is_neutral, b.is_nonzero(self.any(b, other)));
            b.select(counts, self.of(b, own), clean())
        };
        larger(b, unless_settled_by(x, y), unless_settled_by(y, x))
    }

    /// Clearing some bits of a byte to set a bit-field counts as writing that byte.
    fn of_masked(&self, b: &Builder, and: Value) -> Option<Value> {
        let [x, y] = [0, 1].map(|at| and.operand(at));
        let sets_field = and
            .users()
            .iter()
            .any(|user| user.is(Opcode::Or) || user.is(Opcode::Store) && user.operand(0) == and);
        let (value, mask) = if x.is_constant() { (y, x) } else { (x, y) };
        if let Some(mask) = mask.as_int() {
            let is_kept = |byte: u8| if sets_field { byte == u8::MAX } else { byte != 0 };
            let kept = mask.to_le_bytes().into_iter().rev();
            let kept = kept.fold(0, |all, byte| all << 1 | u64::from(is_kept(byte)));
            return Some(moved(b, self.of(b, value), 0, kept));
        }
        let unless_zero = |own: Value, other: Value| {
            let is_zero = b.compare(Compare::Equal, other, other.ty().zero());
            let is_written = b.compare(Compare::Equal, self.any(b, other), clean());
            b.select(b.binary(Opcode::And, is_zero, is_written), clean(), self.of(b, own))
        };
        (!sets_field && !mask.is_constant()).then(|| union(b, unless_zero(x, y), unless_zero(y, x)))
    }

    pub fn finish(&mut self) {
        for (value, phi) in std::mem::take(&mut self.open) {
            // A phi may name one block twice, and must then get one value.
            let mut taints = HashMap::new();
            for (input, from) in value.incoming() {
                let taint = || self.of(&Builder::before(from.terminator()), input);
                phi.add_incoming(*taints.entry(from).or_insert_with(taint), from);
            }
        }
    }
}
