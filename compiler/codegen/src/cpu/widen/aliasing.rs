//! Tells which memory the accesses of one work-item may share.

use super::outline::Body;
use crate::llvm::{Opcode, Place, Value};
use crate::portable::{address, arguments};
use std::collections::HashMap;

/// What an address may point into.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Object {
    /// The argument buffer or a constant, which nothing writes.
    ReadOnly,
    /// A private variable.
    Private(Value),
    /// A variable or block of memory that only the group's thread uses.
    Group(Value),
    /// What an argument points to.
    Global,
    Unknown,
}

impl Object {
    pub fn may_be(self, other: Self) -> bool {
        let both = [self, other];
        !both.contains(&Self::ReadOnly) && (self == other || both.contains(&Self::Unknown))
    }
}

pub struct Aliasing {
    /// What each of the body's parameters stands for.
    captures: HashMap<Value, Value>,
}

impl Aliasing {
    pub fn of(body: &Body) -> Self {
        Self { captures: body.bindings().map(|(capture, param)| (param, capture)).collect() }
    }

    pub fn objects(&self, address: Value) -> Vec<Object> {
        let of_origin = |origin: Value| match self.captures.get(&origin) {
            Some(capture) => address::origins(*capture).into_iter().map(outside).collect(),
            None if origin.is(Opcode::Alloca) => vec![Object::Private(origin)],
            None if self.is_argument(origin) => vec![Object::Global],
            None if origin.is_constant() => vec![outside(origin)],
            None => vec![Object::Unknown],
        };
        address::origins(address).into_iter().flat_map(of_origin).collect()
    }

    /// Whether `value` is loaded from a fixed place in the argument buffer, which is always safe.
    pub fn is_argument(&self, value: Value) -> bool {
        value.is(Opcode::Load) && value.is_plain_access() && {
            let base = self.captures.get(&address::base_and_offset(value.operand(0)).0);
            base.is_some_and(|base| has_attribute(*base, "dereferenceable"))
        }
    }
}

/// The same for an origin in the function that runs the group.
fn outside(origin: Value) -> Object {
    match origin.as_variable() {
        Some(variable) if variable.is_read_only() => Object::ReadOnly,
        _ if has_attribute(origin, "readonly") => Object::ReadOnly,
        _ if origin.is(Opcode::Alloca) || has_attribute(origin, "noalias") => Object::Group(origin),
        _ => Object::Unknown,
    }
}

/// Whether `value` is a parameter with this attribute.
fn has_attribute(value: Value, name: &str) -> bool {
    value.as_param().is_some_and(|(function, at)| function.number(Place::Param(at), name).is_some())
}

/// Whether two loads or stores, each with its objects, may touch the same bytes.
pub fn may_overlap(first: (Value, &[Object]), second: (Value, &[Object])) -> bool {
    first.1.iter().any(|one| second.1.iter().any(|other| one.may_be(*other)))
        && !arguments::are_apart(first.0, second.0)
}

/// Whether `instruction` may touch memory or stop the work-item, other than as a plain access.
pub fn has_other_effects(instruction: Value) -> bool {
    match instruction.opcode() {
        Some(Opcode::Call) => !instruction.callee().is_some_and(|callee| callee.is_pure()),
        Some(Opcode::Load | Opcode::Store) => !instruction.is_plain_access(),
        opcode => matches!(
            opcode,
            Some(Opcode::AtomicRmw | Opcode::CmpXchg | Opcode::Fence | Opcode::Other)
        ),
    }
}
