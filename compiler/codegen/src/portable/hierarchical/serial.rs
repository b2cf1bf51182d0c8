//! Leaves a hierarchical kernel to the first work-item of each group, which loops over the others.
//! Every variable stays as it was written, and each line at work-group scope runs once.

use super::private_memory::{self, Copies};
use crate::llvm::{Builder, Function, Value};
use crate::portable::builtins::{self, Builtin};
use device_image::cpu_abi::MAX_GROUP_SIZE;

/// `kernel` is flattened. `group_size` is that of its launches, if it is known.
pub fn lower(kernel: Function, group_size: Option<[u32; 3]>) {
    let calls = builtins::calls(kernel);
    for &(_, mark) in calls.iter().filter(|(each, _)| *each == Builtin::HierarchicalKernel) {
        kernel.set_text(super::KERNEL, "");
        let before = mark.block();
        let rest = mark.split_block();
        let b = &Builder::reopening(before);
        let done = b.new_block();
        b.branch(b.is_nonzero(Builtin::LocalIndex.call(b, &[])), done, rest);
        b.move_to(done);
        b.ret(None);
        mark.discard();
    }
    builtins::lower(kernel, Builtin::WorkItemScope, |_, _| Some(Value::i32(1)));
    let count =
        group_size.map_or(MAX_GROUP_SIZE, |size| size.into_iter().fold(1, u32::saturating_mul));
    private_memory::lower(kernel, &mut Copies::new(Some(count.into())));
}
