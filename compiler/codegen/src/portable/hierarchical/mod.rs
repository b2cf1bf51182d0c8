//! Turns hierarchical kernels into ordinary work-group kernels.
//!
//! Such a kernel is written as one sequential program for the group. It calls *work-item
//! functions*, which every work-item runs, and all else in it is at *work-group scope*.
//!
//! 1. [`scopes`] inlines the work-item functions, and remembers which code came from them.
//! 2. [`variables`] makes the group's variables registers, or else work-group memory.
//! 3. [`leader`] has the first work-item alone run what has effects at work-group scope, and adds
//!    the barriers.
//!
//! [`serial`] instead leaves the whole kernel to the first work-item, which suits a debugger.

mod leader;
mod private_memory;
mod scopes;
pub mod serial;
mod variables;

use super::builtins::{self, Builtin};
use super::flatten;
use crate::error::Error;
use crate::llvm::{Function, Module, Value};
use scopes::Scopes;

/// The attribute of a kernel that was hierarchical.
pub const KERNEL: &str = "olsycl-hierarchical";

/// The most work-items that a hierarchical kernel from 0.1.0 pretends to have.
const LARGEST_STORED_GROUP: [u32; 3] = [1024, 1, 1];

/// Loops over the dimensions of an `id` or a `range` would keep it in memory.
const UNROLL: &str = "loop(loop-rotate,loop-unroll-full),sroa,early-cse,simplifycfg";

/// Does what [`flatten::flatten`] does, and lowers the hierarchical kernels on the way.
pub fn flatten(module: &Module) {
    let marks = Builtin::WorkItemScope.calls_in_module(module);
    if marks.is_empty() && Builtin::HierarchicalKernel.calls_in_module(module).is_empty() {
        return flatten::flatten(module);
    }
    // Once inlined, a variable that work-items share would be taken for a register of each.
    marks.iter().for_each(|mark| mark.block().function().set_text(flatten::KEEP_APART, ""));
    flatten::flatten(module);
    let kernels: Vec<Function> = module.definitions().filter(|each| each.is_kernel()).collect();
    let is_part = |f: &Function| {
        f.has(flatten::KEEP_APART) || builtins::is_called(*f, Builtin::HierarchicalKernel)
    };
    module.definitions().filter(is_part).for_each(|function| function.run_passes(UNROLL, None));
    kernels.iter().copied().for_each(lower);
    module.definitions().for_each(|function| function.remove(flatten::KEEP_APART));
    flatten::flatten(module);
    // A kernel from 0.1.0 has groups of one, and may call a function that was compiled since.
    kernels
        .into_iter()
        .filter(|each| !each.has(KERNEL))
        .for_each(|each| serial::lower(each, Some(LARGEST_STORED_GROUP)));
}

fn lower(kernel: Function) {
    let mut object = None;
    builtins::lower(kernel, Builtin::HierarchicalKernel, |_, arguments| {
        object = Some(arguments[0]);
        None
    });
    let Some(object) = object else { return };
    kernel.set_text(KERNEL, "");
    let scopes = Scopes::inline(kernel);
    variables::place(&scopes, object);
    leader::guard(&scopes);
}

/// Fails if a flattened kernel has parts of a hierarchy that could not be lowered.
pub fn check(kernel: Function) -> Result<(), Error> {
    let problem = |call: Value| match Builtin::called_by(call)? {
        Builtin::WorkItemScope => Some(
            "calls `parallel_for_work_item` inside another one, or through a pointer; call it \
             directly at work-group scope",
        ),
        Builtin::ItemMemory => Some(
            "has a `private_memory` that is no variable of its work-group; declare it at \
             work-group scope",
        ),
        _ => None,
    };
    let found = kernel.has(KERNEL).then(|| kernel.instructions().find_map(problem)).flatten();
    found.map_or(Ok(()), |problem| Err(Error::kernel(&kernel.name(), problem)))
}
