//! Lowers the offset of an `nd_range`, which is zero unless the kernel's signature has a slot for it.
//!
//! The runtime adds that slot to a copy of the image, when a launch first has an offset.

use super::builtins::{self, Builtin};
use crate::llvm::{Function, Module, Type, Value};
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
    if signatures.iter().all(|signature| slot(signature).is_none()) {
        for call in Builtin::LaunchOffset.calls_in_module(module) {
            call.replace(Value::i64(0));
        }
    }
}

/// Reads the offset of a flattened kernel from the buffer that is its last parameter.
pub fn lower(kernel: Function, signature: &Signature) {
    let Some((slot, buffer)) = slot(signature).zip(kernel.params().pop()) else { return };
    builtins::lower(kernel, Builtin::LaunchOffset, |b, arguments| {
        let values = b.offset(b.convert(buffer, Type::pointer()), slot.value_offset() as u64);
        Some(b.load(Type::int(64), b.element(Type::int(64), values, arguments[0])))
    });
}
