//! Estimates how far values move from one work-item, or one iteration, to the next.
//!
//! It sees through wrapping and clamping, so it may guide a choice but proves nothing.

use super::axis_of;
use crate::graph::Graph;
use crate::llvm::{Function, Opcode, Value};
use crate::portable::address;
use crate::portable::builtins::Builtin;
use std::collections::{HashMap, HashSet};

/// Addresses that are fewer bytes apart than this share cache lines.
pub const LINE: u64 = 64;

/// `None` stands for a stride that is not known, and so probably long.
pub type Stride = Option<i64>;

pub struct Strides(HashMap<Value, Stride>);

impl Strides {
    /// From a work-item to its neighbour along `axis`, in groups of `sizes`.
    pub fn along(item: Function, axis: usize, sizes: [Option<u32>; 3]) -> Self {
        let blocks = item.entry().reachable();
        let graph = Graph::of_blocks(&blocks).0;
        let order = graph.reach(&[0], None).into_iter().flat_map(|at| blocks[at].instructions());
        Self::from(&order.collect::<Vec<_>>(), |call| match axis_of(call) {
            Some((Builtin::GlobalId | Builtin::LocalId, own)) => (own == axis).then_some(Some(1)),
            Some((Builtin::GroupId, own)) => {
                (own == axis && sizes[axis] == Some(1)).then_some(Some(1))
            }
            _ if Builtin::called_by(call) != Some(Builtin::LocalIndex) => None,
            _ => Some(sizes[..axis].iter().map(|size| size.map(i64::from)).product()),
        })
    }

    /// The strides of `instructions`, which follow their operands, where `given` has some.
    pub fn from(instructions: &[Value], given: impl Fn(Value) -> Option<Stride>) -> Self {
        let given: HashMap<_, _> =
            instructions.iter().filter_map(|each| Some((*each, given(*each)?))).collect();
        let (mut this, mut changed) = (Self(given.clone()), true);
        while std::mem::take(&mut changed) {
            for &value in instructions.iter().filter(|each| !given.contains_key(each)) {
                let old = this.of(value);
                let new = either(old, this.derive(value));
                if new != old {
                    this.0.insert(value, new);
                    changed = true;
                }
            }
        }
        this
    }

    pub fn of(&self, value: Value) -> Stride {
        self.0.get(&value).copied().unwrap_or(Some(0))
    }

    /// Whether the address of a load or store moves, and mostly stays in its cache line.
    pub fn is_near(&self, access: Value) -> bool {
        self.of_address(access).is_some_and(|bytes| (1..LINE).contains(&bytes.unsigned_abs()))
    }

    pub fn is_far(&self, access: Value) -> bool {
        self.of_address(access).is_none_or(|bytes| bytes.unsigned_abs() >= LINE)
    }

    pub fn of_address(&self, access: Value) -> Stride {
        access.address().map_or(Some(0), |address| self.of(address))
    }

    fn derive(&self, value: Value) -> Stride {
        use Opcode::*;
        if value.operands().all(|operand| self.of(operand) == Some(0)) {
            return Some(0);
        }
        let operand = |index| self.of(value.operand(index));
        let constant = || value.operand(1).as_int();
        let power = || 2i64.checked_pow(constant()?.try_into().ok()?);
        match value.opcode()? {
            Add | Or => operand(0)?.checked_add(operand(1)?),
            Sub => operand(0)?.checked_sub(operand(1)?),
            Mul => operand(0)?.checked_mul(constant()?),
            Shl => operand(0)?.checked_mul(power()?),
            LShr | AShr => Some(operand(0)? / power()?),
            UDiv | SDiv if operand(1) == Some(0) => {
                operand(0)?.checked_div(constant().unwrap_or(i64::MAX))
            }
            URem | SRem | And | Xor if operand(1) == Some(0) => operand(0),
            Trunc | ZExt | SExt | Freeze | AddrSpaceCast | PtrToInt | IntToPtr => operand(0),
            Gep => {
                let (mut total, mut ty) = (operand(0)?, value.indexed_type());
                for (depth, index) in value.operands().skip(1).enumerate() {
                    if depth > 0 {
                        ty = ty.member(index.as_int().unwrap_or(0)).0;
                    }
                    total = total.checked_add(self.of(index)?.checked_mul(ty.size() as i64)?)?;
                }
                Some(total)
            }
            Select => either(operand(1), operand(2)),
            Phi => value.operands().map(|each| self.of(each)).fold(Some(0), either),
            Call if ["llvm.smin", "llvm.smax", "llvm.umin", "llvm.umax"]
                .iter()
                .any(|name| value.calls(name)) =>
            {
                either(operand(0), operand(1))
            }
            _ => None,
        }
    }
}

/// The stride of a value that may be either of two. One that stands still is taken for a border.
fn either(first: Stride, second: Stride) -> Stride {
    match (first?, second?) {
        (0, other) | (other, 0) => Some(other),
        (first, second) => (first == second).then_some(first),
    }
}

/// Whether `instruction` reads or writes memory that a kernel's argument points to.
pub fn reaches_arrays(instruction: Value) -> bool {
    let is_loaded = |origin: &Value| origin.is(Opcode::Load) || origin.is(Opcode::IntToPtr);
    instruction.address().is_some_and(|at| address::origins(at).iter().any(is_loaded))
}

/// `sources`, and all that is computed from them.
pub fn dependents(sources: impl Iterator<Item = Value>) -> HashSet<Value> {
    let (mut pending, mut found) = (sources.collect::<Vec<_>>(), HashSet::new());
    while let Some(value) = pending.pop() {
        if found.insert(value) {
            pending.extend(value.users());
        }
    }
    found
}
