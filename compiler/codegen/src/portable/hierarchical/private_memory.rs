//! Gives each work-item its own copy of the variables that hold a `private_memory`.

use crate::llvm::{Builder, Compare, Function, Opcode, Type, Value};
use crate::portable::address;
use crate::portable::builtins::{self, Builtin};

/// Each such variable of the group, with the variable that holds its copies.
pub struct Copies {
    pairs: Vec<(Value, Value)>,
    /// If one work-item stands for the whole group, the number of copies that it keeps.
    count: Option<u64>,
}

impl Copies {
    pub fn new(count: Option<u64>) -> Self {
        Self { pairs: Vec::new(), count }
    }

    pub fn all(&self) -> impl Iterator<Item = Value> {
        self.pairs.iter().map(|(_, copy)| *copy)
    }

    fn add(&mut self, variable: Value) {
        if self.pairs.iter().all(|(known, _)| *known != variable) {
            let ty = Type::bytes(stride(variable) * self.count.unwrap_or(1));
            let copy = Builder::before(variable).local_aligned(ty, variable.align());
            self.pairs.push((variable, copy));
        }
    }
}

fn stride(variable: Value) -> u64 {
    variable.allocated_type().size().next_multiple_of(variable.align().into())
}

/// Lowers [`Builtin::ItemMemory`], but for a call that announces memory which is no variable.
pub fn lower(kernel: Function, copies: &mut Copies) {
    let calls = builtins::calls(kernel).into_iter();
    let calls: Vec<Value> = calls.filter(|(b, _)| *b == Builtin::ItemMemory).map(|c| c.1).collect();
    let is_variable = |origin: &Value| origin.is(Opcode::Alloca);
    let origins = |call: &Value| address::origins(call.operand(0));
    calls.iter().flat_map(origins).filter(is_variable).for_each(|each| copies.add(each));

    for call in calls {
        let origins = origins(&call);
        let is_known = origins.iter().all(is_variable);
        if !is_known && !call.is_used() {
            continue;
        }
        let b = &Builder::before(call);
        let mut own = None;
        for &(variable, copy) in copies.pairs.iter().filter(|p| !is_known || origins.contains(&p.0))
        {
            let (offset, stride) = (distance(b, variable, call.operand(0)), stride(variable));
            let index = if copies.count.is_some() { call.operand(1) } else { Value::i64(0) };
            let place =
                b.element(Type::int(8), b.element(Type::bytes(stride), copy, index), offset);
            own = Some(own.map_or(place, |elsewhere| {
                b.select(b.compare(Compare::Below, offset, Value::i64(stride)), place, elsewhere)
            }));
        }
        own.inspect(|own| call.replace(*own));
    }
}

/// How many bytes `address` lies after the start of `variable`.
pub fn distance(b: &Builder, variable: Value, address: Value) -> Value {
    let number = |at| b.cast(Opcode::PtrToInt, b.convert(at, Type::pointer()), Type::int(64));
    match address::base_and_offset(address) {
        (base, offset) if base == variable => Value::i64(offset as u64),
        _ => b.binary(Opcode::Sub, number(address), number(variable)),
    }
}
