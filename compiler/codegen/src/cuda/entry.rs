//! Gives a kernel the parameters that CUDA launches it with.

use crate::gpu::{self, indices::Launches};
use crate::llvm::{Builder, Function, Module, Opcode, Type, Value};
use crate::portable::{GLOBAL_SPACE, address, hierarchical};
use kernel_desc::{Arg, ArgKind, Iteration, Signature};

const MAX_BLOCK: u32 = 1024;

/// Work-group pointers become offsets, and what the launch adds follows.
///
/// All values but PTX's own scalars are passed as bytes, with the size and alignment that the
/// signature gives them.
pub fn rebuild(
    module: &Module,
    kernel: Function,
    signature: &Signature,
    launches: Launches,
) -> Function {
    let params = kernel.params().into_iter().enumerate();
    let old: Vec<_> = params.map(|(i, param)| (param.ty(), kernel.by_value(i).is_some())).collect();
    let is_bytes = |arg: &Arg, ty: Type| {
        let is_scalar = matches!(ty.bits(), Some(8 | 16 | 32 | 64));
        arg.kind == ArgKind::Value && !is_scalar && ty != Type::float() && ty != Type::double()
    };
    let long = Type::int(64);
    let new_type = |(arg, &(ty, _)): (&Arg, &(Type, bool))| match arg.kind {
        ArgKind::LocalPointer => long,
        _ if is_bytes(arg, ty) => Type::pointer(),
        _ => ty,
    };
    let mut types: Vec<Type> = signature.args.iter().zip(&old).map(new_type).collect();
    if launches.extends_params(signature) {
        types.extend([long; 3]);
    }

    let entry = kernel.retype(Type::void().function(&types), |entry| {
        let b = Builder::at_start(entry);
        let params = entry.params();
        let bind = |(index, (arg, &(ty, is_object))): (usize, (&Arg, &(Type, bool)))| {
            let param = params[index];
            if arg.kind == ArgKind::LocalPointer {
                return b.element(Type::int(8), *gpu::dynamic_start(module), param);
            } else if !is_bytes(arg, ty) {
                return param;
            }
            entry.set_by_value(index, Type::bytes(arg.size.into()), arg.align);
            if is_object { b.convert(param, ty) } else { b.load_aligned(ty, param, arg.align) }
        };
        signature.args.iter().zip(&old).enumerate().map(bind).collect()
    });
    entry.make_kernel();
    if launches.strides(signature) {
        copy_changed_objects(entry);
    }
    if let (Iteration::Groups, Some([x, y, z])) =
        (signature.iteration, signature.attributes.work_group_size)
        // No launch can have a larger size, and NVIDIA's assembler crashes on some.
        && x.saturating_mul(y).saturating_mul(z) <= MAX_BLOCK
    {
        entry.set_text("nvvm.reqntid", &format!("{x},{y},{z}"));
    } else if entry.has(hierarchical::KERNEL) {
        // Its groups may have any size up to this, however many registers it would like.
        entry.set_text("nvvm.maxntid", &MAX_BLOCK.to_string());
    }
    mark_global_pointers(entry);
    entry
}

/// A thread may run several work-items of a range, and each must get the launch's own objects.
fn copy_changed_objects(entry: Function) {
    for (index, param) in entry.params().into_iter().enumerate() {
        let Some((ty, align)) = entry.by_value(index) else { continue };
        if !address::accesses(param).into_iter().all(|(user, at)| address::only_reads(user, at)) {
            let b = Builder::at_start(entry);
            let own = b.local_aligned(ty, align);
            param.replace_uses(own);
            b.copy_bytes((own, align), (param, align), ty.size());
        }
    }
}

/// Every address that the host passes, alone or inside a struct, is of global memory.
fn mark_global_pointers(entry: Function) {
    let mut pointers = Vec::new();
    for (index, param) in entry.params().into_iter().enumerate() {
        if entry.by_value(index).is_none() {
            pointers.push(param);
            continue;
        }
        let accesses: Vec<Value> =
            address::accesses(param).into_iter().map(|(user, _)| user).collect();
        let reads_it =
            |user: &Value| user.is(Opcode::Load) && address::origins(user.operand(0)) == [param];
        if accesses.iter().all(reads_it) {
            let converted =
                accesses.iter().flat_map(|load| load.users()).filter(|u| u.is(Opcode::IntToPtr));
            pointers.extend(converted.chain(accesses.iter().copied()));
        }
    }
    for pointer in pointers.into_iter().filter(|value| value.ty() == Type::pointer()) {
        let users = pointer.users();
        let b = if pointer.is_instruction() {
            Builder::after(pointer)
        } else {
            Builder::at_start(entry)
        };
        let flat = b.convert(b.convert(pointer, Type::pointer_in(GLOBAL_SPACE)), Type::pointer());
        users.into_iter().for_each(|user| user.replace_operand(pointer, flat));
    }
}
