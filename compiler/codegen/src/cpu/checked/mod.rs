//! The checked form of CPU kernels, for `OLSYCL_CHECK=all`. `device_image::checked` says how it is
//! called.
//!
//! Such a kernel is just the function of one work-item. It has the runtime make each access to
//! memory, and calls it to wait for other work-items, so it needs neither regions nor loops.
//!
//! [`arrays`] keeps the optimiser from deleting the accesses that are at fault. [`instrument`] then
//! rewrites each function, with [`objects`] for where its pointers come from and [`taints`] for
//! which of its values come from unwritten memory. [`calls`] builds the calls of the runtime.

mod arrays;
mod calls;
mod instrument;
mod objects;
mod taints;

use super::item::{Item, gpu_features, lockstep};
use super::strategy::Strategy;
use super::{MATHS, estimates, fixups, flatten_kernels, fusing, machine_for, polling};
use crate::error::Error;
use crate::link;
use crate::llvm::{Builder, Function, Module, Opcode, Output, Type, Value, frames};
use crate::portable::builtins::{self, Builtin};
use crate::portable::references::References;
use crate::portable::{LOCAL_SPACE, address, address_spaces, divergence, flatten, nvvm, rounding};
use crate::program::Program;
use calls::Tables;
use device_image::CompiledKernel;
use device_image::checked::{LIST_VARIABLES, Variable};
use kernel_desc::{ArgKind, Signature, readable_name};

/// With this attribute, LLVM adds no load that the source would not have made.
const NO_SPECULATION: &str = "sanitize_thread";
/// Neither of these moves, widens or merges accesses.
const UNROLL: &str = "sroa,sccp,loop(loop-unroll-full),sroa,early-cse,simplifycfg";
const TIDY: &str = "adce,scalarizer<load-store>,sroa,early-cse,adce,simplifycfg";
const FINISH: &str = "always-inline,globaldce,function(sroa,early-cse,adce,simplifycfg)";

pub fn compile(
    processor: &str,
    load: impl FnOnce() -> Result<Program, Error>,
) -> Result<(Vec<CompiledKernel>, Vec<u8>), Error> {
    let (machine, program) = (machine_for(processor)?, load()?);
    let module = &program.module;
    machine.adopt(module);
    nvvm::link(module)?;
    for function in module.definitions() {
        // Reports are exact within one function.
        function.remove("noinline");
        function.add(NO_SPECULATION);
        arrays::hold(function);
    }
    flatten_kernels(&program, &machine);

    let mut kernels = Vec::new();
    for signature in &program.signatures {
        // Choosing may optimise the kernel.
        let copy = program.kernel(signature).duplicate(&signature.name);
        arrays::release_all(copy);
        let size = Strategy::new(copy, signature, &machine, false, false)?.sub_group_size;
        // SAFETY: nothing has kept a handle of the copy.
        unsafe { copy.erase() };
        lockstep::lower_lane_subsets(program.kernel(signature));
        program.specialize(signature, size)?;
        kernels.push(describe(signature, size));
    }
    address_spaces::lower_for_cpu(module, program.kernels().zip(&program.signatures));
    for (signature, kernel) in program.signatures.iter().zip(&kernels) {
        let item = Item::from_kernel(module, program.kernel(signature), &with_addresses(signature));
        if kernel.sub_group_size == 1 {
            item.lower_sub_group_of_one();
        }
    }
    module.definitions().for_each(tidy);
    module.run_passes("globaldce", None);
    program.check_symbols(flatten::needs_work_item)?;
    gpu_features::refuse_unsupported(&program)?;
    module.definitions().for_each(|function| rounding::settle(function, fusing(&machine)));

    let own: Vec<Function> = module.definitions().collect();
    let variables = list_variables(module);
    // The libraries that are linked from here on are not checked.
    gpu_features::link_printing(module)?;
    instrument_all(&program, &own, variables, &mut kernels)?;
    module.strip_debug_info();
    if machine.has_fused_multiply_add() {
        module.definitions().try_for_each(|function| MATHS.lower(module, function).map(drop))?;
    }
    estimates::lower(module, &machine);
    module.run_passes(FINISH, Some(&machine));
    fixups::avoid_half_rint(module);

    module.definitions().for_each(|function| function.set_text(frames::REPORT_ABOVE, "0"));
    let object = machine.emit(module, Output::Object).map_err(Error::Llvm)?;
    let frames = frames::take();
    let is_entry = |name: &String| kernels.iter().any(|kernel| kernel.entry == *name);
    let shared: u64 = frames.iter().filter(|(name, _)| !is_entry(name)).map(|(_, it)| it).sum();
    for kernel in &mut kernels {
        kernel.stack_bytes = Some(shared + frames.get(&kernel.entry).unwrap_or(&0));
    }
    Ok((kernels, link::for_host(&object)?))
}

fn describe(signature: &Signature, sub_group_size: u32) -> CompiledKernel {
    CompiledKernel { name: signature.name.clone(), sub_group_size, ..CompiledKernel::default() }
}

/// The runtime replaces each offset into work-group memory with an address.
fn with_addresses(signature: &Signature) -> Signature {
    let mut signature = signature.clone();
    let local = signature.args.iter_mut().filter(|arg| arg.kind == ArgKind::LocalPointer);
    local.for_each(|arg| arg.kind = ArgKind::GlobalPointer);
    signature
}

/// Puts in registers what need not be checked.
fn tidy(function: Function) {
    function.run_passes(UNROLL, None);
    // Objects and taints are not followed through structs. LLVM would undo those in `instcombine`,
    // which also rewrites accesses.
    for member in function.instructions().filter(|each| each.is(Opcode::ExtractValue)) {
        member.inserted_value().inspect(|value| member.replace_uses(*value));
    }
    arrays::release_sound(function);
    function.run_passes(TIDY, None);
    arrays::release_all(function);
    sink_local_reads(function);
    function.remove(NO_SPECULATION);
}

/// Moves each read of work-group memory to the branch that uses it. A tree reduction often ends with
/// all work-items reading a total that only its writer uses.
fn sink_local_reads(function: Function) {
    let is_local = |origin: &Value| origin.ty().space() == Some(LOCAL_SPACE);
    let loads = function.instructions().filter(|it| it.is(Opcode::Load) && it.is_plain_access());
    let (local, others): (Vec<_>, Vec<_>) =
        loads.partition(|load| address::origins(load.operand(0)).iter().all(is_local));
    if !local.is_empty() {
        // The pass leaves volatile loads where they are, and frees no instruction.
        others.iter().for_each(|load| load.set_volatile(true));
        function.run_passes("sink", None);
        others.iter().for_each(|load| load.set_volatile(false));
    }
}

/// Rewrites the program's `own` functions, and completes the descriptions of its kernels.
fn instrument_all(
    program: &Program,
    own: &[Function],
    variables: Vec<Variable>,
    kernels: &mut [CompiledKernel],
) -> Result<(), Error> {
    let module = &program.module;
    let items: Vec<Function> = program.kernels().collect();
    for (item, kernel) in items.iter().zip(&mut *kernels) {
        kernel.may_wait = Some(polling::may_wait(*item));
        if !divergence::settle(*item) {
            builtins::lower(*item, Builtin::GroupFinish, |_, _| None);
        }
    }
    let references = References::of(module);
    let is_fence = |each: Value| each.is(Opcode::Fence);
    let fenced = references.reaching(|symbol| {
        symbol.as_function().is_some_and(|function| function.instructions().any(is_fence))
    });
    let apart: Vec<Function> = own.iter().copied().filter(|each| !items.contains(each)).collect();
    let mut shared = Tables::new(variables, !fenced.is_empty());
    shared.recursive = references.bottom_up().1;
    apart.iter().for_each(|function| instrument::callee(module, *function, &mut shared));
    for ((item, signature), kernel) in items.into_iter().zip(&program.signatures).zip(kernels) {
        let mut tables = shared.clone();
        tables.has_fences = fenced.contains(&item);
        let entry = instrument::kernel(module, item, signature, &mut tables)?;
        // To a linker, `@` would start a version.
        entry.set_name(&format!("checked {}", readable_name(&signature.name).replace('@', "_")));
        entry.export();
        (kernel.entry, kernel.static_local_bytes) = (entry.name(), tables.static_local_bytes);
        kernel.tuning.checked = Some(Box::new(tables.code));
    }
    Ok(())
}

/// Defines [`LIST_VARIABLES`], and describes what it lists.
fn list_variables(module: &Module) -> Vec<Variable> {
    let function = module.add_function(LIST_VARIABLES, Type::void().function(&[Type::pointer()]));
    let b = Builder::at_end(function.add_block());
    let mut listed = Vec::new();
    for variable in module.variables().filter(|each| each.is_defined()) {
        if variable.ty().space() != Some(LOCAL_SPACE) && !variable.name().starts_with("llvm.") {
            let slot = b.offset(function.params()[0], 8 * listed.len() as u64);
            b.store(b.convert(*variable, Type::pointer()), slot);
            listed.push(objects::describe_global(variable));
        }
    }
    b.ret(None);
    function.export();
    listed
}
