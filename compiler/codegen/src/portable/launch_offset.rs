//! Lowers the offset of an `nd_range`, which is zero unless the kernel sets it, or its signature
//! has a slot for it.
//!
//! The runtime adds that slot to a copy of the image, when a launch first has an offset.

use super::builtins::{self, Builtin};
use crate::llvm::{Builder, Function, Module, Type, Value};
use kernel_desc::{Signature, SpecConstant};

fn slot(signature: &Signature) -> Option<&SpecConstant> {
    signature.spec_constants.iter().find(|slot| slot.id == SpecConstant::LAUNCH_OFFSET)
}

/// Gives a kernel with that slot a parameter for the buffer, if it has none yet.
pub fn add_parameter(kernel: Function, signature: &Signature) {
    let params = kernel.params();
    if slot(signature).is_none() || params.len() + 1 != signature.args.len() {
        return;
    }
    let by_value = Vec::from_iter((0..params.len()).map(|index| kernel.by_value(index)));
    let types = Vec::from_iter(params.iter().map(|param| param.ty()).chain([Type::pointer()]));
    let longer = kernel.retype(Type::void().function(&types), Function::params);
    for (index, passed) in by_value.into_iter().enumerate() {
        passed.inspect(|(ty, align)| longer.set_by_value(index, *ty, *align));
    }
    longer.make_kernel();
    longer.export();
}

/// Comes first, so that no analysis of the usual kernel meets the offset.
pub fn clear_if_absent(module: &Module, signatures: &[Signature]) {
    let queries = Builtin::LaunchOffset.calls_in_module(module);
    let settings = Builtin::SetLaunchOffset.calls_in_module(module);
    if queries.is_empty() {
        settings.into_iter().for_each(Value::discard);
    } else if settings.is_empty() && signatures.iter().all(|signature| slot(signature).is_none()) {
        queries.into_iter().for_each(|call| call.replace(Value::i64(0)));
    }
}

/// Reads the offset of a flattened kernel from the buffer that is its last parameter, or from a
/// variable that the kernel sets.
pub fn lower(kernel: Function, signature: &Signature) {
    let builtins = [Builtin::LaunchOffset, Builtin::SetLaunchOffset];
    if !builtins.into_iter().any(|each| builtins::is_called(kernel, each)) {
        return;
    }
    let (b, long) = (Builder::at_start(kernel), Type::int(64));
    let values = match slot(signature).zip(kernel.params().pop()) {
        Some((slot, buffer)) => {
            b.offset(b.convert(buffer, Type::pointer()), slot.value_offset() as u64)
        }
        None => {
            let variable = b.local(long.array(3));
            b.zero_bytes(variable, size_of::<[u64; 3]>() as u64);
            variable
        }
    };
    builtins::lower(kernel, Builtin::SetLaunchOffset, |b, arguments| {
        b.store(arguments[1], b.element(long, values, arguments[0]));
        None
    });
    builtins::lower(kernel, Builtin::LaunchOffset, |b, arguments| {
        Some(b.load(long, b.element(long, values, arguments[0])))
    });
}
