//! Small rewrites of nearly finished code, each of which suits it to the CPU.

use super::atomics::is_on_unshared;
use super::regions::entry::GroupFunction;
use crate::llvm::{Builder, Module, Opcode, Scope, Value};
use crate::portable::address;

/// Turns atomics on work-group memory into plain accesses, since one thread runs the whole group.
/// It runs after the loops are built, which keep the work-items of a region with atomics in order.
pub fn relax_atomics(run: &GroupFunction) {
    if !run.function.instructions().any(Value::is_atomic) {
        return;
    }
    // Addresses can be followed once they are out of the loops' variables.
    run.function.run_passes("sroa", None);
    let is_local = |origin: &Value| {
        *origin == run.dynamic_local || run.variables.iter().any(|(v, _)| v == origin)
    };
    for instruction in run.function.instructions().filter(|each| each.is_atomic()) {
        match instruction.address() {
            _ if is_on_unshared(instruction) => instruction.make_plain(),
            Some(address) if address::origins(address).iter().all(is_local) => {
                instruction.make_plain()
            }
            None if instruction.scope() == Scope::Block => instruction.set_scope(Scope::Thread),
            _ => {}
        }
    }
}

/// No instruction faults for lack of this alignment or a smaller one, unless it is atomic.
const SAFE_ALIGNMENT: u32 = 8;

/// Keeps code from faulting on memory that is less aligned than its type says. A GPU's buffers are
/// aligned for any vector, so kernels cast pointers to wide `vec`s, but here a buffer may be the
/// program's own array. Unaligned instructions are as fast. It runs after the optimiser, which
/// raises alignments.
pub fn relax_alignment(module: &Module) {
    for instruction in module.definitions().flat_map(|function| function.instructions()) {
        match instruction.opcode() {
            Some(Opcode::Load | Opcode::Store) if !instruction.is_atomic() => {
                instruction.set_align(instruction.align().min(SAFE_ALIGNMENT));
            }
            Some(Opcode::Call)
                if ["llvm.mem", "llvm.masked."].iter().any(|it| instruction.calls(it)) =>
            {
                instruction.limit_argument_alignment(SAFE_ALIGNMENT);
            }
            _ => {}
        }
    }
}

/// Works around a bug in LLVM 22: with AVX512-FP16, `lrint` of a `half` truncates, and so does
/// `rint` before a conversion to an integer. `nearbyint` means the same and is compiled correctly.
/// It runs after the optimiser, which narrows `float` calls to `half`.
pub fn avoid_half_rint(module: &Module) {
    for function in module.declarations().collect::<Vec<_>>() {
        let name = function.name();
        let parts: Vec<&str> = name.split('.').collect();
        let ["llvm", "rint" | "lrint" | "llrint", .., operand] = parts[..] else { continue };
        if !operand.ends_with("f16") {
            continue;
        }
        for call in function.call_sites() {
            let (b, value) = (Builder::before(call), call.operand(0));
            let whole = b.call_named(&format!("llvm.nearbyint.{operand}"), value.ty(), &[value]);
            let is_real = call.ty() == value.ty();
            call.replace(if is_real { whole } else { b.cast(Opcode::FpToSi, whole, call.ty()) });
        }
    }
}
