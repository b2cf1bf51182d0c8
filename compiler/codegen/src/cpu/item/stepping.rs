//! Prepares kernels for stepping through in a debugger: unoptimised, with every variable in memory.

use super::lockstep;
use crate::error::Error;
use crate::llvm::{Builder, Function, Module, Opcode, Value};
use crate::portable::builtins::{self, Builtin};
use crate::portable::debugging::is_users;
use crate::portable::references::References;
use crate::portable::{flatten, hierarchical, maths};
use crate::program::Program;
use std::collections::HashSet;

/// Inlines into each kernel only the functions that need to know the work-item. The user's
/// functions are not simplified.
pub fn flatten(program: &Program) {
    let module = &program.module;
    let bound = References::of(module)
        .reaching(|symbol| flatten::needs_work_item(symbol) || Builtin::of(symbol).is_some());
    let is_called =
        |f: &Function| f.has_debug_info() && !f.has("alwaysinline") && !bound.contains(f);
    let called: HashSet<Function> = module.definitions().filter(is_called).collect();
    program.prepare_to_flatten(true);
    Builtin::AtomicScope.calls_in_module(module).into_iter().for_each(Value::discard);
    maths::expose_to_optimizer(module);
    flatten::choose_inlining(module);

    // The headers' functions are simplified first, since some builtins need constant arguments.
    let is_inlined = |f: &Function| f.has("alwaysinline") && !called.contains(f);
    let later = module.definitions().filter(|f| is_users(*f) && is_inlined(f));
    let later: Vec<String> = later.map(|function| function.name()).collect();
    for function in module.definitions().filter(|f| is_users(*f) || called.contains(f)) {
        function.remove("alwaysinline");
        function.add("noinline");
        function.add("optnone");
    }
    module.run_passes(flatten::INLINE, None);
    for function in later.iter().filter_map(|name| module.function(name)) {
        function.remove("optnone");
        function.remove("noinline");
        function.add("alwaysinline");
    }
    module.run_passes("always-inline,globaldce", None);
    module.definitions().for_each(|function| function.remove("optnone"));
    for signature in &program.signatures {
        hierarchical::serial::lower(
            program.kernel(signature),
            signature.attributes.work_group_size,
        );
    }
}

/// Drops the headers' code for other sizes of sub-group.
pub fn fix_sub_group_size(kernel: Function, size: u32) {
    builtins::lower(kernel, Builtin::SubGroupSize, |_, _| Some(Value::i32(size)));
    kernel.run_passes("sccp", None);
}

/// Joins a work-item's waits, and one more at its start, into a single barrier.
///
/// One region then holds all the code. So each line has one address, and a breakpoint stops each
/// work-item once.
pub fn join_waits(module: &Module, item: Function, sub_group_size: u32) -> Result<(), Error> {
    if lockstep::waits(item).next().is_none() {
        return Ok(());
    }
    let entry = item.entry().instructions();
    let variables = entry.iter().rposition(|each| each.is(Opcode::Alloca));
    Builtin::GroupBarrier.call(&Builder::before(entry[variables.map_or(0, |at| at + 1)]), &[]);
    lockstep::emulate(module, item, sub_group_size)
}
