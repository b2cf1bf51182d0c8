//! CPU code: a shared object with one `cpu_abi::Entry` for each kernel.

mod atomics;
mod entry;
mod graph;
mod item;
mod link;
mod live;
mod lockstep;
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
use crate::portable::own_maths::Choice;
use device_image::CompiledKernel;
use item::Item;
use kernel_desc::Signature;
use link::Linker;
use regions::Regions;

const MATHS: Choice = Choice { everything: false, approximate: ("plain_", &["cos", "sin"]) };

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
    let mut widths = Vec::new();
    for signature in &program.signatures {
        widths.push(sub_group_size(&program, signature)?);
        program.specialize(signature, widths[widths.len() - 1])?;
    }
    program.check_symbols(flatten::needs_work_item)?;
    support::check_portable(&program)?;
    support::link_printing(module)?;
    traps::propagate(module);

    let kernels = program.signatures.iter().zip(widths);
    let kernels = kernels.map(|(each, width)| compile_kernel(&program, each, width, &machine));
    let kernels = kernels.collect::<Result<_, _>>()?;
    module.run_passes("default<O3>", Some(&machine));
    let object = machine.emit(module, Output::Object).map_err(Error::Llvm)?;
    Ok((kernels, linker.link(&object)?))
}

fn sub_group_size(program: &Program, signature: &Signature) -> Result<u32, Error> {
    match signature.attributes.sub_group_size {
        _ if lockstep::uses_warps(program.kernel(signature)) => Ok(lockstep::WIDEST),
        None => Ok(1),
        Some(size @ 1..=lockstep::WIDEST) => Ok(size),
        Some(size) => Err(Error::kernel(
            &signature.name,
            format!("asks for sub-groups of {size}, but the CPU's have 1 to {}", lockstep::WIDEST),
        )),
    }
}

fn compile_kernel(
    program: &Program,
    signature: &Signature,
    sub_group_size: u32,
    machine: &Machine,
) -> Result<CompiledKernel, Error> {
    // One function for one work-item, which reads the argument buffer and calls builtins.
    let item = Item::from_kernel(&program.module, program.kernel(signature), signature);
    flatten::simplify(item.function, Some(machine));
    if machine.has_fused_multiply_add() {
        MATHS.inline(&program.module, item.function)?;
    }

    if sub_group_size == 1 {
        item.lower_sub_group_of_one();
    } else {
        lockstep::emulate(&program.module, item.function, sub_group_size)?;
    }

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
        sub_group_size,
        takes_range: false,
    })
}
