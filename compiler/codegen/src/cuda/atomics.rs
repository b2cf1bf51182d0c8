//! Keeps the order and scope of atomic operations, which LLVM's PTX back end drops from
//! `atomicrmw`. It runs after address spaces are inferred.

use crate::llvm::{Builder, Function, Opcode, Ordering, Scope, Type, Update, Value};
use crate::portable::{GLOBAL_SPACE, LOCAL_SPACE, address};

pub fn lower(function: Function) {
    for instruction in function.instructions().filter(|each| each.is_atomic()) {
        let Some(address) = instruction.address() else {
            if instruction.scope() == Scope::Thread {
                instruction.discard();
            }
            continue;
        };
        if address::origins(address).iter().all(|origin| origin.is(Opcode::Alloca)) {
            // PTX has no atomics on a thread's own memory, and needs none.
            instruction.make_plain();
            continue;
        }
        let is_relaxed = instruction.ordering() == Ordering::Relaxed;
        // Only the block can see its shared memory, but a fence also orders other memory.
        if instruction.scope() == Scope::Thread
            || (address.ty().space() == Some(LOCAL_SPACE) && is_relaxed)
        {
            instruction.set_scope(Scope::Block);
        }
        if instruction.is(Opcode::AtomicRmw) {
            fence_around(instruction);
            name_scope(instruction, address);
        }
    }
}

fn fence_around(update: Value) {
    use Ordering::*;
    let (ordering, scope) = (update.ordering(), update.scope());
    if matches!(ordering, Release | AcquireRelease | Sequential) {
        Builder::before(update)
            .fence(if ordering == Sequential { Sequential } else { Release }, scope);
    }
    if matches!(ordering, Acquire | AcquireRelease | Sequential) {
        Builder::after(update).fence(Acquire, scope);
    }
    update.set_ordering(Relaxed);
}

/// Writes out the instruction, if PTX has one. Unless told otherwise, `atom` covers the device.
fn name_scope(update: Value, address: Value) {
    let space = match address.ty().space() {
        Some(GLOBAL_SPACE) => ".global",
        Some(0) => "",
        _ => return,
    };
    let scope = match update.scope() {
        Scope::System => "sys",
        Scope::Device => return,
        Scope::Block | Scope::Thread => "cta",
    };
    let (ty, bits) = (update.ty(), 8 * update.ty().size());
    let is_float = ty == Type::float() || ty == Type::double();
    let register = match (is_float, bits) {
        (false, 32) if ty == Type::int(32) => 'r',
        (false, 64) if ty == Type::int(64) || ty.space().is_some() => 'l',
        (true, 32) => 'f',
        (true, 64) => 'd',
        _ => return,
    };
    let b = Builder::before(update);
    let (operation, negated) = match update.update() {
        Update::Exchange => ("exch.b", false),
        Update::Add => ("add.u", false),
        Update::Subtract => ("add.u", true),
        Update::And => ("and.b", false),
        Update::Or => ("or.b", false),
        Update::Xor => ("xor.b", false),
        Update::Max => ("max.s", false),
        Update::Min => ("min.s", false),
        Update::UnsignedMax => ("max.u", false),
        Update::UnsignedMin => ("min.u", false),
        Update::FloatAdd => ("add.f", false),
        Update::FloatSubtract => ("add.f", true),
        Update::FloatMax | Update::FloatMin | Update::Other => return,
    };
    let operand = if negated { b.negate(update.operand(1)) } else { update.operand(1) };
    let code = format!("atom.relaxed.{scope}{space}.{operation}{bits} $0, [$1], $2;");
    let constraints = format!("={register},l,{register},~{{memory}}");
    update.replace(b.assembly(&code, &constraints, ty, &[address, operand]));
}
