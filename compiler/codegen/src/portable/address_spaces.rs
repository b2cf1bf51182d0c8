//! Tells which of SYCL's address spaces a flat pointer is in.
//!
//! Most pointers show their origin once everything is inlined, and then cost no test.

use super::address::{accesses, origins};
use super::builtins::{self, Builtin};
use super::{LOCAL_SPACE, hierarchical, local_memory};
use crate::llvm::{Builder, Compare, Function, Module, Opcode, Type, Value};
use kernel_desc::{Iteration, Signature};

/// The bits of `__olsycl_address_space`.
const GLOBAL: u32 = 1;
const LOCAL: u32 = 2;
const PRIVATE: u32 = 4;

/// Answers the calls whose pointers have known origins, in a flattened module.
pub fn fold(module: &Module) {
    if Builtin::AddressSpace.calls_in_module(module).is_empty() {
        return;
    }
    for function in module.definitions() {
        // A call keeps its variable in memory, and with it any pointer that the variable holds.
        while fold_known(function) {
            function.run_passes("sroa,instsimplify", None);
        }
    }
}

fn calls(function: Function) -> impl Iterator<Item = Value> {
    let calls = builtins::calls(function).into_iter();
    calls.filter(|(builtin, _)| *builtin == Builtin::AddressSpace).map(|(_, call)| call)
}

fn fold_known(function: Function) -> bool {
    let mut has_folded = false;
    for call in calls(function) {
        let spaces = origins(call.operand(0)).into_iter().map(|each| space_of(function, each));
        let all = spaces.reduce(|a, b| Some(a? | b?)).flatten();
        if let Some(space) = all.filter(|all| all.count_ones() < 2) {
            call.replace(answer(function, space));
            has_folded = true;
        }
    }
    has_folded
}

/// A hierarchical kernel's variables go wherever suits them, so they count as being in both places.
fn answer(function: Function, space: u32) -> Value {
    let is_either = space != GLOBAL && function.has(hierarchical::KERNEL);
    Value::i32(if is_either { LOCAL | PRIVATE } else { space })
}

/// The bit for an object, or none for null.
fn space_of(function: Function, origin: Value) -> Option<u32> {
    let builtin = Builtin::called_by(origin);
    let param = function.params().iter().position(|param| *param == origin);
    if origin == origin.ty().zero() {
        Some(0)
    } else if origin.ty().space() == Some(LOCAL_SPACE)
        || matches!(builtin, Some(Builtin::StaticLocal | Builtin::GroupScratch))
    {
        Some(LOCAL)
    } else if origin.is(Opcode::Alloca) || param.is_some_and(|at| function.by_value(at).is_some()) {
        Some(PRIVATE)
    } else {
        let is_argument =
            function.is_kernel() && (param.is_some() || is_captured(function, origin));
        (is_argument || origin.as_variable().is_some()).then_some(GLOBAL)
    }
}

/// Whether `pointer` is read from a struct among the kernel's arguments.
fn is_captured(kernel: Function, pointer: Value) -> bool {
    let loaded = if pointer.is(Opcode::IntToPtr) { pointer.operand(0) } else { pointer };
    let is_object = |origin: &Value| objects_passed(kernel).any(|(object, _)| object == *origin);
    loaded.is(Opcode::Load) && origins(loaded.operand(0)).iter().all(is_object)
}

fn objects_passed(function: Function) -> impl Iterator<Item = (Value, Type)> {
    let params = function.params().into_iter().enumerate();
    params.filter_map(move |(at, param)| Some((param, function.by_value(at)?.0)))
}

fn lower(function: Function, test: impl Fn(&Builder, Value) -> [Value; 2]) {
    builtins::lower(function, Builtin::AddressSpace, |b, arguments| {
        let [is_local, is_private] = test(b, arguments[0]);
        let other = b.select(is_private, answer(function, PRIVATE), answer(function, GLOBAL));
        Some(b.select(is_local, answer(function, LOCAL), other))
    });
}

/// Answers the remaining calls with a GPU's intrinsics for work-group and for private memory.
pub fn lower_for_gpu(module: &Module, intrinsics: [&str; 2]) {
    if Builtin::AddressSpace.calls_in_module(module).is_empty() {
        return;
    }
    for function in module.definitions() {
        lower(function, |b, pointer| {
            intrinsics.map(|name| b.call_named(name, Type::int(1), &[pointer]))
        });
    }
}

/// Answers the remaining calls by comparing addresses. A buffer may be on the same stack as the
/// kernel, so private memory is just the kernel's own variables.
pub fn lower_for_cpu<'a>(
    module: &Module,
    kernels: impl Iterator<Item = (Function, &'a Signature)>,
) {
    if Builtin::AddressSpace.calls_in_module(module).is_empty() {
        return;
    }
    for (kernel, signature) in kernels {
        let variables = kernel.entry().instructions().into_iter().filter(|i| i.is(Opcode::Alloca));
        let objects =
            variables.map(|each| (each, each.allocated_type())).chain(objects_passed(kernel));
        let objects: Vec<_> = objects.filter(|(object, _)| escapes(*object)).collect();
        // Each must precede every test.
        for (variable, _) in objects.iter().filter(|(object, _)| object.is_instruction()) {
            if variable.operand(0).as_int().is_some() && *variable != kernel.entry().start() {
                Builder::before(kernel.entry().start()).take(*variable);
            }
        }
        lower(kernel, |b, pointer| {
            let number = |p| b.cast(Opcode::PtrToInt, b.convert(p, Type::pointer()), Type::int(64));
            let distance = |to, from| b.binary(Opcode::Sub, number(to), number(from));
            let is_in = |start, bytes| b.compare(Compare::Below, distance(pointer, start), bytes);
            let never = Type::int(1).zero();
            let is_local = if signature.iteration == Iteration::Range {
                never
            } else {
                let start = *local_memory::dynamic_start(module);
                is_in(start, distance(*local_memory::end_on_cpu(module), start))
            };
            let is_in_object =
                objects.iter().map(|(start, ty)| is_in(*start, Value::i64(ty.size() + 1)));
            [is_local, is_in_object.fold(never, |a, next| b.binary(Opcode::Or, a, next))]
        });
    }
    // A recursive function cannot see its callers' variables.
    for call in Builtin::AddressSpace.calls_in_module(module) {
        call.replace(Value::i32(GLOBAL | LOCAL | PRIVATE));
    }
}

/// Whether the object's address is used for more than reading and writing it.
fn escapes(object: Value) -> bool {
    accesses(object).into_iter().any(|(user, address)| {
        let is_written = user.is(Opcode::Store) && user.operand(0) != address;
        !(is_written
            || user.is(Opcode::Load)
            || user.calls("llvm.mem")
            || user.calls("llvm.lifetime."))
    })
}
