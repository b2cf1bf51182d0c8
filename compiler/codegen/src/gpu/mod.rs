//! What code for NVIDIA's and AMD's GPUs has in common.

pub mod barriers;
pub mod indices;
pub mod maths;
mod restrict;
pub mod sub_groups;
pub mod versions;

use crate::error::Error;
use crate::llvm::{Function, Module, Value, Variable};
use crate::portable::builtins::Builtin;
use crate::portable::describe::plain_symbol;
use crate::portable::local_memory::{self, LocalMemory};
use crate::portable::references::References;
use crate::program::Program;
use device_image::CompiledKernel;
use device_image::version::Tuning;
use indices::Launches;
use kernel_desc::{Iteration, Signature};

/// Enough for every SYCL type. The padding before dynamic memory grows with it.
const DYNAMIC_MEMORY_ALIGN: u32 = 128;

pub fn describe(
    kernel: Function,
    signature: &Signature,
    sub_group_size: u32,
    tuning: Tuning,
) -> Result<CompiledKernel, Error> {
    Ok(CompiledKernel {
        name: signature.name.clone(),
        entry: plain_symbol(&signature.name),
        static_local_bytes: LocalMemory::of(kernel)?.fixed_bytes,
        sub_group_size,
        takes_range: signature.iteration == Iteration::Range,
        tuning,
        ..CompiledKernel::default()
    })
}

/// The start of the launch's dynamic work-group memory.
pub fn dynamic_start(module: &Module) -> Variable {
    let start = local_memory::dynamic_start(module);
    start.set_align(DYNAMIC_MEMORY_ALIGN);
    start
}

/// Whether only a kernel's own body may use `symbol`.
pub fn is_bound(symbol: Value) -> bool {
    Builtin::of(symbol).is_some_and(|builtin| builtin != Builtin::Approximate)
}

/// Makes `kernel` the entry point for small launches, and unless its key rules them out, adds one
/// for the others.
/// `build` gives a function its target's parameters and instructions.
pub fn build_entries(
    kernel: Function,
    signature: &Signature,
    compiled: &mut CompiledKernel,
    build: impl Fn(Function, Launches) -> Result<Function, Error>,
) -> Result<(), Error> {
    let distinct = restrict::distinct_params(kernel, signature);
    if !compiled.tuning.version.key.is_narrow {
        // In a plain symbol, only digits follow a dollar.
        let name = format!("{}$large", compiled.entry);
        restrict::mark(build(kernel.duplicate(&name), Launches::Large)?, &distinct);
        compiled.large_entry = Some(name);
    }
    let axes = indices::axes_read(kernel);
    compiled.small_axes = Some(axes as u32);
    restrict::mark(build(kernel, Launches::Small { axes })?, &distinct);
    Ok(())
}

/// Gives the lowered `kernels` their entries' names and our maths. `program` finds them no more.
pub fn finish(
    program: &Program,
    kernels: &mut [CompiledKernel],
    hardware: &maths::Hardware,
) -> Result<(), Error> {
    refuse_long_double(program)?;
    for (kernel, compiled) in program.kernels().zip(&*kernels) {
        kernel.set_name(&compiled.entry);
    }
    maths::lower(&program.module, hardware)?;
    versions::settle(&program.module, kernels);
    Ok(())
}

fn refuse_long_double(program: &Program) -> Result<(), Error> {
    let uses_it = |symbol: Value| {
        let instructions = symbol.as_function().into_iter().flat_map(Function::instructions);
        instructions.flat_map(Value::operands).any(|value| value.ty().is_wider_than_double())
    };
    let culprits = References::of(&program.module).reaching(uses_it);
    match program.signatures.iter().find(|each| culprits.contains(&program.kernel(each))) {
        Some(kernel) => Err(Error::kernel(&kernel.name, "uses `long double`, which GPUs lack")),
        None => Ok(()),
    }
}
