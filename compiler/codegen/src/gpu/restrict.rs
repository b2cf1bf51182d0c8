//! Passes the promise of `kernel_args_restrict` on to LLVM.

use crate::llvm::{Function, Opcode, Place, Value};
use crate::portable::address;
use crate::portable::builtins::Builtin;
use kernel_desc::{ArgKind, Signature};

/// The parameters that may be `noalias`.
///
/// That also tells LLVM that no other thread writes their memory, which the attribute does not
/// promise. So where work-items synchronise, only those that are never written through qualify.
pub fn distinct_params(kernel: Function, signature: &Signature) -> Vec<usize> {
    if !signature.attributes.args_restrict {
        return Vec::new();
    }
    let may_synchronise = |each: Value| match (Builtin::called_by(each), each.callee()) {
        (Some(builtin), _) => builtin.waits(),
        (None, Some(callee)) if callee.is_intrinsic() => callee.has("convergent"),
        (None, Some(callee)) => !callee.is_pure(),
        (None, None) => {
            each.is(Opcode::Call)
                || each.is_atomic()
                || (each.address().is_some() && !each.is_plain_access())
        }
    };
    let synchronises = kernel.instructions().any(may_synchronise);
    let is_only_read = |param| {
        address::accesses(param).into_iter().all(|(user, at)| address::only_reads(user, at))
    };
    let params = kernel.params().into_iter().zip(&signature.args).enumerate();
    let pointers = params.filter(|(_, (_, arg))| arg.kind == ArgKind::GlobalPointer);
    let distinct = pointers.filter(|(_, (param, _))| !synchronises || is_only_read(*param));
    distinct.map(|(index, _)| index).collect()
}

pub fn mark(entry: Function, params: &[usize]) {
    params.iter().for_each(|index| entry.set_number(Place::Param(*index), "noalias", 0));
}
