//! Keeps private arrays in memory until it is known that their constant indices are in range.
//!
//! LLVM deletes an access that it finds to be outside its variable, such as the last one of an
//! unrolled loop that runs once too often. It leaves alone a variable that a call is given.

use crate::llvm::{Builder, Function, Opcode, Type, Value};
use crate::portable::address::{accesses, base_and_offset};

const HOLD: &str = "olsycl_hold_array";

pub fn hold(function: Function) {
    let is_array = |ty: Type| {
        ty.is_array() || ty.struct_name().is_some_and(|name| name.starts_with("struct.std::array"))
    };
    for variable in function.instructions().filter(|each| each.is(Opcode::Alloca)) {
        if is_array(variable.allocated_type()) {
            let b = Builder::after(variable);
            b.call_named(HOLD, Type::void(), &[b.convert(variable, Type::pointer())]);
        }
    }
}

fn holds(function: Function) -> impl Iterator<Item = Value> {
    function.instructions().filter(|call| call.calls(HOLD))
}

/// Lets go of the arrays that no access is known to overrun.
pub fn release_sound(function: Function) {
    holds(function).filter(|hold| !is_overrun(hold.operand(0))).for_each(Value::discard);
}

pub fn release_all(function: Function) {
    holds(function).for_each(Value::discard);
}

fn is_overrun(array: Value) -> bool {
    let overruns = |(user, address): (Value, Value)| {
        let bytes = match user.opcode() {
            Some(Opcode::Load) => user.ty().store_size() as i64,
            Some(Opcode::Store) if user.operand(1) == address => {
                user.operand(0).ty().store_size() as i64
            }
            _ if user.calls("llvm.mem") => user.operand(2).as_int().unwrap_or(0),
            _ => return false,
        };
        let (base, offset) = base_and_offset(address);
        let room = (array.allocated_type().size() as i64).saturating_sub(bytes);
        base == array && !(0..=room).contains(&offset)
    };
    array.is(Opcode::Alloca) && accesses(array).into_iter().any(overruns)
}
