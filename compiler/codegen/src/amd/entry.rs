//! Gives a kernel the parameters that HIP launches it with.

use crate::error::Error;
use crate::gpu::{self, indices::Launches};
use crate::llvm::{Builder, Function, Module, Type, Value};
use crate::portable::local_memory::LocalMemory;
use crate::portable::{CONSTANT_SPACE, GLOBAL_SPACE};
use device_image::MAX_RANGE_BLOCK;
use kernel_desc::{Arg, ArgKind, Iteration, Signature};

const MAX_GROUP_SIZE: u32 = 1024;

/// Work-group pointers become offsets, and what the launch adds follows.
///
/// Each value is read in place from the argument segment, with the size and alignment that the
/// signature gives it, so the segment does not depend on how AMD's layout aligns its type.
pub fn rebuild(
    module: &Module,
    kernel: Function,
    signature: &Signature,
    launches: Launches,
) -> Result<Function, Error> {
    let dynamic = LocalMemory::of(kernel)?.dynamic;
    for variable in dynamic {
        let start = gpu::dynamic_start(module);
        if variable != start {
            variable.replace_uses(*start);
        }
    }

    let params = kernel.params().into_iter().enumerate();
    let old: Vec<_> = params.map(|(i, param)| (param.ty(), kernel.by_value(i).is_some())).collect();
    let long = Type::int(64);
    let new_type = |arg: &Arg| match arg.kind {
        ArgKind::Value => Type::pointer_in(CONSTANT_SPACE),
        ArgKind::GlobalPointer => Type::pointer_in(GLOBAL_SPACE),
        ArgKind::LocalPointer => long,
    };
    let mut types: Vec<Type> = signature.args.iter().map(new_type).collect();
    if launches.extends_params(signature) {
        types.extend([long; 3]);
    }

    let entry = kernel.retype(Type::void().function(&types), |entry| {
        let b = Builder::at_start(entry);
        let bind = |((param, arg), (ty, is_object)): ((Value, &Arg), (Type, bool))| match arg.kind {
            ArgKind::GlobalPointer => b.convert(param, ty),
            ArgKind::LocalPointer => b.element(Type::int(8), *gpu::dynamic_start(module), param),
            ArgKind::Value if is_object => {
                let own = b.local_aligned(Type::bytes(arg.size.into()), arg.align);
                b.copy_bytes((own, arg.align), (param, arg.align), arg.size.into());
                own
            }
            ArgKind::Value => b.load_aligned(ty, param, arg.align),
        };
        entry.params().into_iter().zip(&signature.args).zip(old).map(bind).collect()
    });
    entry.make_kernel();
    for (index, arg) in signature.args.iter().enumerate() {
        if arg.kind == ArgKind::Value {
            entry.set_by_reference(index, Type::bytes(arg.size.into()), arg.align);
        }
    }

    let required = signature.attributes.work_group_size;
    let required = required
        .filter(|_| signature.iteration == Iteration::Groups)
        .map(|sizes| sizes.into_iter().fold(1, u32::saturating_mul))
        .filter(|size| (1..=MAX_GROUP_SIZE).contains(size));
    // Smaller groups leave each thread more registers.
    let most =
        if signature.iteration == Iteration::Range { MAX_RANGE_BLOCK } else { MAX_GROUP_SIZE };
    let (least, most) = required.map_or((1, most), |size| (size, size));
    entry.set_text("amdgpu-flat-work-group-size", &format!("{least},{most}"));
    entry.set_text("uniform-work-group-size", "true");
    // Nothing reads hidden arguments, and HIP refuses some of them on hosts without PCIe atomics.
    entry.set_text("amdgpu-implicitarg-num-bytes", "0");
    Ok(entry)
}
