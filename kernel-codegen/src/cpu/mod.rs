//! CPU code: a shared object with one `cpu_abi::Entry` for each kernel.

mod atomics;
mod entry;
mod graph;
mod item;
mod link;
mod live;
mod loops;
mod private;
mod regions;
mod state;
mod support;
mod traps;
mod uniformity;

use crate::compile::Program;
use crate::error::Error;
use crate::llvm::{Machine, Output};
use crate::portable::flatten;
use device_image::CompiledKernel;
use item::Item;
use kernel_desc::Signature;
use link::Linker;
use regions::Regions;

/// The size of a sub-group, which runs as one pass through a work-item loop.
const SUB_GROUP_SIZE: u32 = 1;

pub fn compile(
    processor: &str,
    load: impl FnOnce() -> Result<Program, Error>,
) -> Result<(Vec<CompiledKernel>, Vec<u8>), Error> {
    let machine = Machine::cpu(processor).ok_or_else(|| {
        Error::Target(format!("`{processor}` is no processor that LLVM knows on this architecture"))
    })?;
    let linker = Linker::start()?;
    let program = load()?;
    let module = &program.module;

    machine.adopt(module);
    support::link_nvvm(module)?;
    program.flatten(true);
    for signature in &program.signatures {
        program.specialize(signature, SUB_GROUP_SIZE)?;
    }
    program.check_symbols(flatten::needs_work_item)?;
    support::check_portable(&program)?;
    support::link_printing(module)?;
    traps::propagate(module);

    let kernels = program.signatures.iter().map(|each| compile_kernel(&program, each, &machine));
    let kernels = kernels.collect::<Result<_, _>>()?;
    module.run_passes("default<O3>", Some(&machine));
    let object = machine.emit(module, Output::Object).map_err(Error::Llvm)?;
    Ok((kernels, linker.link(&object)?))
}

fn compile_kernel(
    program: &Program,
    signature: &Signature,
    machine: &Machine,
) -> Result<CompiledKernel, Error> {
    // One function for one work-item, which reads the argument buffer and calls builtins.
    let item = Item::from_kernel(&program.module, program.kernel(signature), signature);
    flatten::simplify(item.function, Some(machine));

    // A sub-group's collectives, which are trivial while it is one work-item.
    item.lower_sub_group_of_one();

    // Barriers cut the function into regions, and each region becomes a loop over the group.
    let run = entry::Run::around(item, signature)?;
    let regions = Regions::cut(&run)?;
    let item_state_bytes = loops::build(&run, &regions, signature);
    atomics::relax(&run);

    Ok(CompiledKernel {
        name: signature.name.clone(),
        entry: run.add_entry(&program.module),
        static_local_bytes: run.static_local_bytes,
        item_state_bytes,
        sub_group_size: SUB_GROUP_SIZE,
        takes_range: false,
    })
}
