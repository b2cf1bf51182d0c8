//! CPU code: a shared object with one `cpu_abi::Entry` for each kernel.

mod atomics;
mod entry;
mod graph;
mod independence;
mod item;
mod live;
mod lockstep;
mod loops;
mod position;
mod private;
mod regions;
mod state;
mod strategy;
mod support;
mod sweep;
mod traps;
mod uniformity;
mod widen;

use crate::compile::Program;
use crate::error::Error;
use crate::link::{self, Linker};
use crate::llvm::{Machine, Output, Value};
use crate::portable::builtins::{self, Builtin};
use crate::portable::own_maths::Choice;
use crate::portable::{flatten, nvvm};
use device_image::CompiledKernel;
use item::Item;
use kernel_desc::Signature;
use regions::Regions;
use strategy::{Strategy, SubGroups};

const MATHS: Choice = Choice { everything: false, approximate: ("plain_", &["cos", "sin"]) };

pub fn compile(
    processor: &str,
    load: impl FnOnce() -> Result<Program, Error>,
) -> Result<(Vec<CompiledKernel>, Vec<u8>), Error> {
    let machine = Machine::cpu(processor).ok_or_else(|| {
        Error::Target(format!("`{processor}` is no processor that LLVM knows on this architecture"))
    })?;
    let linker = Linker::start(&link::host_libraries())?;
    let program = load()?;
    let module = &program.module;

    machine.adopt(module);
    nvvm::link(module)?;
    program.flatten(true);
    let mut strategies = Vec::new();
    for signature in &program.signatures {
        let strategy = Strategy::new(program.kernel(signature), signature, &machine)?;
        let in_order = Value::i32((strategy.sub_groups != SubGroups::Emulated).into());
        builtins::lower(program.kernel(signature), Builtin::SubGroupsInOrder, |_, _| {
            Some(in_order)
        });
        program.specialize(signature, strategy.sub_group_size)?;
        strategies.push(strategy);
    }
    program.check_symbols(flatten::needs_work_item)?;
    support::check_portable(&program)?;
    support::link_printing(module)?;
    traps::propagate(module);

    let kernels = program.signatures.iter().zip(&strategies);
    let kernels = kernels.map(|(each, how)| compile_kernel(&program, each, how, &machine));
    let kernels = kernels.collect::<Result<_, _>>()?;
    module.run_passes("default<O3>", Some(&machine));
    let object = machine.emit(module, Output::Object).map_err(Error::Llvm)?;
    Ok((kernels, linker.link(&object)?))
}

fn compile_kernel(
    program: &Program,
    signature: &Signature,
    strategy: &Strategy,
    machine: &Machine,
) -> Result<CompiledKernel, Error> {
    // One function for one work-item, which reads the argument buffer and calls builtins.
    let item = Item::from_kernel(&program.module, program.kernel(signature), signature);
    flatten::simplify(item.function, Some(machine));
    if machine.has_fused_multiply_add() {
        MATHS.inline(&program.module, item.function)?;
    }

    match strategy.sub_groups {
        SubGroups::Single => item.lower_sub_group_of_one(),
        SubGroups::Emulated => {
            lockstep::emulate(&program.module, item.function, strategy.sub_group_size)?;
        }
        SubGroups::Unused | SubGroups::Lanes => {}
    }

    // Barriers cut the function into regions, and each region becomes a loop over the group.
    let run = entry::Run::around(item, signature)?;
    let regions = Regions::cut(&run)?;
    let loops = loops::build(&run, &regions, signature, strategy);
    atomics::relax(&run);

    Ok(CompiledKernel {
        name: signature.name.clone(),
        entry: run.add_entry(&program.module),
        static_local_bytes: run.static_local_bytes,
        item_state_bytes: loops.bytes_per_item,
        sub_group_size: strategy.sub_group_size,
        remarks: loops.outcomes.iter().map(ToString::to_string).collect(),
        takes_range: false,
        unsupported: None,
    })
}
