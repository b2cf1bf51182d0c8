//! CPU code: a shared object with one `cpu_abi::Entry` for each kernel.
//!
//! One thread runs a whole work-group, so a kernel must become loops over its work-items.
//! [`strategy`] chooses each kernel's sub-group size and vector width, with the help of
//! [`polling`]. [`compile_kernel`] then takes it through three stages:
//!
//! 1. [`item`] makes the function that one work-item runs, and [`order`] suits it to the memory
//!    that it touches.
//! 2. [`regions`] cuts that function at its barriers.
//! 3. [`loops`] puts a loop around each region, and has [`widen`] vectorise it where that pays.
//!
//! Around LLVM's optimiser, [`fixups`] makes last changes and [`stack`] bounds each kernel's stack.
//! A kernel with very large [`nests`] of loops skips that optimiser. [`atomics`] and [`streaming`]
//! make some [`accesses`] cheaper.

mod accesses;
mod atomics;
pub mod checked;
mod conversions;
mod estimates;
mod fixups;
mod item;
mod loops;
mod masks;
mod maths;
mod nests;
mod offsets;
mod order;
mod polling;
mod regions;
mod stack;
mod steps;
mod strategy;
mod streaming;
mod tiers;
mod variants;
mod widen;

use crate::error::Error;
use crate::link;
use crate::llvm::{Machine, Module, Output, Place, Value};
use crate::portable::arguments::Arguments;
use crate::portable::builtins::{self, Builtin};
use crate::portable::debugging::is_for_stepping;
use crate::portable::rounding::{self, Fusing};
use crate::portable::{address_spaces, divergence, flatten, lane_subsets, library, nvvm};
use crate::program::Program;
use device_image::version::{Tier, Tuning, Version};
use device_image::{CompiledKernel, MemoryOptions};
use item::{Item, gpu_features, lockstep, stepping, traps};
use kernel_desc::Signature;
use loops::cohorts;
use maths::MATHS;
use order::Order;
use regions::{Regions, entry};
use std::collections::BTreeMap;
use strategy::{Strategy, SubGroups, Vectorisation};
use widen::Obstacle;

/// `fallbacks` are the kernels whose vector code could not be compiled, each with the reason.
pub fn compile(
    processor: &str,
    load: impl FnOnce() -> Result<Program, Error>,
    fallbacks: &BTreeMap<String, String>,
) -> Result<(Vec<CompiledKernel>, Vec<u8>), Error> {
    let machine = machine_for(processor)?;
    let program = load()?;
    machine.adopt(&program.module);
    nvvm::link(&program.module)?;
    let unoptimized = program.kernels().any(is_for_stepping).then(|| program.clone());

    flatten_kernels(&program, &machine);
    let choose = |signature: &Signature| {
        Strategy::new(
            program.kernel(signature),
            signature,
            &machine,
            fallbacks.contains_key(&signature.name),
            program.version.as_ref().is_some_and(|asked| asked.key.is_one_row == Some(true)),
        )
    };
    let strategies: Vec<_> = program.signatures.iter().map(choose).collect::<Result<_, _>>()?;
    // Some kernels are valid only once optimised, such as those whose dead code would throw.
    let (mut kernels, object) = unoptimized
        .and_then(|program| compile_for_stepping(&program, &strategies, &machine).ok())
        .map_or_else(|| compile_for_speed(&program, &strategies, &machine), Ok)?;
    for kernel in &mut kernels {
        if let Some(reason) = fallbacks.get(&kernel.name) {
            kernel.remarks.iter_mut().for_each(|remark| *remark += &format!(": {reason}"));
        }
    }
    Ok((kernels, link::for_host(&object)?))
}

fn machine_for(processor: &str) -> Result<Machine, Error> {
    Machine::cpu(processor).ok_or_else(|| {
        Error::Target(format!("`{processor}` is no processor that LLVM knows on this architecture"))
    })
}

/// What comes before any choice of strategy, for checked kernels too.
fn flatten_kernels(program: &Program, machine: &Machine) {
    program.flatten(true);
    maths::relax(&program.module, machine);
    polling::mark_callees(&program.module);
}

/// The kernels, and the object file that holds them.
type Compiled = (Vec<CompiledKernel>, Vec<u8>);

fn compile_for_speed(
    flattened: &Program,
    strategies: &[Strategy],
    machine: &Machine,
) -> Result<Compiled, Error> {
    let module = &flattened.module;
    if machine.has_fused_multiply_add() {
        let mut apart = module.definitions().filter(|function| !function.is_kernel());
        apart.try_for_each(|function| MATHS.lower(module, function).map(drop))?;
    }
    let (kernels, outcomes): (Vec<_>, Vec<_>) =
        compile_kernels(flattened, strategies, machine)?.into_iter().unzip();
    let tier = kernels.first().map_or(Tier::Full, |kernel| kernel.tuning.version.tier);
    let is_scalar = |outcome: &Vectorisation| matches!(outcome, Vectorisation::Scalar(_));
    // The maths library's functions have been linked since.
    let apart = module.definitions().filter(|function| !function.is_kernel());
    apart.for_each(|function| rounding::settle(function, fusing(machine)));
    module
        .run_passes(&tiers::passes(tier, outcomes.iter().flatten().any(is_scalar)), Some(machine));
    for function in module.definitions() {
        let unit = machine.vector_unit(function);
        if machine.has_avx2() && !unit.has_mask_registers {
            conversions::expand(function);
        }
        masks::widen(function, unit);
    }
    // Allocating registers well takes very long in a large nest, but other kernels need it.
    let is_large =
        |each: &Vectorisation| matches!(each, Vectorisation::Scalar(Obstacle::LargeNest));
    if tier == Tier::Quick || (!outcomes.is_empty() && outcomes.iter().flatten().all(is_large)) {
        emit(kernels, module, &machine.without_optimizer())
    } else {
        emit(kernels, module, machine)
    }
}

fn compile_for_stepping(
    program: &Program,
    strategies: &[Strategy],
    machine: &Machine,
) -> Result<Compiled, Error> {
    let module = &program.module;
    stepping::flatten(program);
    maths::relax(module, machine);
    program.isolate_range_items();
    if machine.has_fused_multiply_add() {
        module.definitions().try_for_each(|function| MATHS.lower(module, function).map(drop))?;
    }
    let strategies: Vec<_> = strategies.iter().map(|each| each.for_stepping()).collect();
    let kernels = compile_kernels(program, &strategies, machine)?;
    let kernels = kernels.into_iter().map(|(kernel, _)| kernel).collect();
    module.run_passes("globaldce", None);
    // Without a frame pointer, gdb cannot find a function's arguments.
    module.definitions().for_each(|function| function.set_text("frame-pointer", "all"));
    emit(kernels, module, &machine.without_optimizer())
}

fn emit(
    mut kernels: Vec<CompiledKernel>,
    module: &Module,
    machine: &Machine,
) -> Result<Compiled, Error> {
    /// Lets debuggers and profilers walk the stack from any instruction.
    const ASYNCHRONOUS: u64 = 2;
    fixups::relax_alignment(module);
    kernels.iter_mut().for_each(|kernel| streaming::add_stores(module, kernel));
    let calls = stack::Calls::bound(module, &kernels)?;
    module.definitions().for_each(|each| each.set_number(Place::Function, "uwtable", ASYNCHRONOUS));
    fixups::avoid_half_rint(module);
    let object = machine.emit(module, Output::Object).map_err(Error::Llvm)?;
    calls.report(&mut kernels);
    Ok((kernels, object))
}

fn compile_kernels(
    program: &Program,
    strategies: &[Strategy],
    machine: &Machine,
) -> Result<Vec<(CompiledKernel, Vec<Vectorisation>)>, Error> {
    let kernels = || program.signatures.iter().zip(strategies);
    for (signature, strategy) in kernels() {
        let kernel = program.kernel(signature);
        let in_order = Value::i32((strategy.sub_groups != SubGroups::Emulated).into());
        builtins::lower(kernel, Builtin::SubGroupsInOrder, |_, _| Some(in_order));
        match strategy.sub_groups {
            SubGroups::Emulated => lockstep::lower_lane_subsets(kernel),
            _ => lane_subsets::lower_in_step(kernel),
        }
        if strategy.is_for_stepping {
            stepping::fix_sub_group_size(kernel, strategy.sub_group_size);
        }
        program.specialize(signature, strategy.sub_group_size)?;
    }
    address_spaces::lower_for_cpu(&program.module, program.kernels().zip(&program.signatures));
    program.check_symbols(flatten::needs_work_item)?;
    gpu_features::refuse_unsupported(program)?;
    gpu_features::link_printing(&program.module)?;
    traps::propagate(&program.module);
    let compiled =
        kernels().map(|(each, how)| compile_kernel(program, each, how, machine)).collect();
    estimates::lower(&program.module, machine);
    compiled
}

fn fusing(machine: &Machine) -> Fusing {
    if machine.has_fused_multiply_add() { Fusing::FromFloat } else { Fusing::Never }
}

/// Makes `item` the version that answers `asked`. All that comes before is the same in every version.
fn specialise(
    asked: &Version,
    (module, machine): (&Module, &Machine),
    item: &Item,
    signature: &Signature,
    strategy: &Strategy,
) -> Tuning {
    // The maths that was inlined would count twice.
    module.run_passes("globaldce", None);
    let arguments = Arguments::in_buffer(item.function, signature);
    if rounding::is_unsettled(module) {
        return Tuning { version: tiers::only_version(asked, strategy), ..Tuning::default() };
    }
    rounding::hide_maths(module);
    let version = tiers::choose(asked, module, item.function, strategy);
    let wishes = arguments.wishes(false);
    let is_bound = arguments.bind(&version.key);
    let sizes = strategy.for_version(&version, None).group_size;
    item.bound_local_ids(sizes);
    if is_bound || (version.tier == Tier::Full && sizes[0].is_some()) {
        item.function.run_passes("correlated-propagation", None);
        nests::simplify(item.function, machine);
    }
    Tuning { version, ..wishes }
}

fn compile_kernel(
    program: &Program,
    signature: &Signature,
    strategy: &Strategy,
    machine: &Machine,
) -> Result<(CompiledKernel, Vec<Vectorisation>), Error> {
    let (module, is_for_stepping) = (&program.module, strategy.is_for_stepping);
    // One function for one work-item, which reads the argument buffer and calls builtins.
    let item = Item::from_kernel(module, program.kernel(signature), signature);
    if !is_for_stepping {
        nests::simplify(item.function, machine);
        order::counters::narrow(item.function);
        item.fold_null_tests();
        atomics::retries::replace(item.function);
        if machine.has_fused_multiply_add() {
            MATHS.inline(module, item.function)?;
        }
    }
    rounding::settle(item.function, fusing(machine));

    let may_wait = polling::may_wait(item.function);
    // What a kernel waits for may be the host, which may then write anything.
    let effects = accesses::of(item.function).filter(|_| !may_wait);
    let max_steps = steps::bound(item.function);

    let may_diverge = divergence::settle(item.function);
    if !may_diverge && strategy.sub_groups != SubGroups::Emulated {
        // Work-items that finish early need no barrier here: a vector waits for all its lanes
        // anyway.
        builtins::lower(item.function, Builtin::GroupFinish, |_, _| None);
    }
    if strategy.sub_groups == SubGroups::Single {
        item.lower_sub_group_of_one();
    }
    let asked = program.version.as_ref().filter(|_| !is_for_stepping);
    let tuning =
        asked.map(|asked| specialise(asked, (module, machine), &item, signature, strategy));
    let mut tuning = tuning.unwrap_or_default();
    let mut strategy =
        strategy.for_version(&tuning.version, asked.and_then(|it| it.key.group_size));
    strategy.has_large_nest = nests::has_large_nest(item.function);
    strategy.is_awaited = asked.is_some_and(|asked| asked.tier < tuning.version.tier);
    // This describes accesses by the launch's own axes, which the order may then swap.
    let is_optimised = !is_for_stepping && tuning.version.tier != Tier::Quick;
    let apart = is_optimised.then(|| atomics::mark(item.function, !may_wait)).flatten();
    let memory = MemoryOptions {
        is_unordered: effects.as_ref().is_some_and(|effects| !effects.is_ordered),
        streams: effects.as_ref().filter(|_| is_optimised).map_or(0, streaming::outputs),
        update_table_bytes: if apart.is_some() { atomics::table::TABLE_BYTES } else { 0 },
        apart: apart.unwrap_or_default(),
    };
    let order = if may_wait {
        Order::plain(signature.iteration)
    } else {
        Order::choose(item.function, signature.iteration, &mut strategy)
    };
    let strategy = &strategy;
    if strategy.spins {
        lockstep::yield_at(&polling::spinning_jumps(item.function));
    }
    if is_for_stepping {
        stepping::join_waits(module, item.function, strategy.sub_group_size)?;
    } else if strategy.sub_groups == SubGroups::Emulated && lockstep::is_needed(item.function) {
        lockstep::emulate(module, item.function, strategy.sub_group_size)?;
    }

    // Barriers cut the function into regions, and each region becomes a loop over the group.
    let run = entry::GroupFunction::around(item, signature)?;
    let regions = Regions::cut(&run, is_for_stepping)?;
    let loops = loops::build(&run, regions, signature, strategy, &order, may_diverge);
    // A kernel that has only one version reports no length.
    if tuning.version.tier == Tier::Full && tuning.instructions > 0 && !may_wait {
        variants::suggest(&mut tuning, strategy, &order, &loops.outcomes);
    }
    if module.declarations().any(|function| function.name().starts_with(cohorts::PREFIX)) {
        library::link_hidden(module, cohorts::LIBRARY)?;
    }
    if strategy.has_failed {
        // LLVM's own vectorisers might run into the same fault.
        run.function.add("noimplicitfloat");
    }
    if loops.outcomes.iter().any(|each| matches!(each, Vectorisation::Vector { .. })) {
        // LLVM would otherwise spill registers across cache lines, as the stack happens to lie.
        run.function.set_text("stackrealign", "");
    }
    if is_for_stepping {
        run.function.hide_loops();
    } else {
        fixups::relax_atomics(&run);
        if memory.update_table_bytes > 0 {
            atomics::table::lower(module, &run)?;
        }
        if strategy.has_large_nest {
            nests::stop_optimising(run.function);
        }
    }

    let compiled = CompiledKernel {
        name: signature.name.clone(),
        entry: run.add_entry(module),
        static_local_bytes: run.static_local_bytes,
        item_state_bytes: loops.bytes_per_item,
        stack_bytes: None,
        may_wait: Some(may_wait),
        accesses: effects.map(|effects| effects.accesses),
        memory,
        max_steps,
        traversal: order.traversal(signature.iteration),
        sub_group_size: strategy.sub_group_size,
        remarks: loops.outcomes.iter().map(ToString::to_string).collect(),
        takes_range: false,
        small_axes: None,
        large_entry: None,
        unsupported: None,
        tuning,
    };
    Ok((compiled, loops.outcomes))
}
