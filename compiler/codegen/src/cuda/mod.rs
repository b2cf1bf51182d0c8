//! PTX, with one `.entry` for each kernel.

mod atomics;
mod entry;
mod lane_subsets;
mod shared_memory;
mod threads;

use crate::error::Error;
use crate::gpu;
use crate::gpu::indices::Launches;
use crate::gpu::maths::Hardware;
use crate::gpu::sub_groups::{self, SubGroups};
use crate::llvm::{Builder, Machine, Module, Output, Type, Value};
use crate::portable::references::References;
use crate::portable::{CONSTANT_SPACE, address_spaces, flatten, nvvm};
use crate::program::Program;
use device_image::CompiledKernel;

const WARP_SIZE: u32 = 32;

/// The GPUs that we write PTX for, each with the oldest PTX that knows it. PTX 8.0 needs a driver
/// for CUDA 12.0. Before `sm_70`, PTX has no memory model.
const GPUS: [(u32, u32); 12] = [
    (70, 80),
    (72, 80),
    (75, 80),
    (80, 80),
    (86, 80),
    (87, 80),
    (89, 80),
    (90, 80),
    (100, 86),
    (103, 88),
    (120, 87),
    (121, 88),
];

pub fn compile(
    sm: u32,
    load: impl FnOnce() -> Result<Program, Error>,
) -> Result<(Vec<CompiledKernel>, Vec<u8>), Error> {
    let program = load()?;
    let module = &program.module;
    let machine = machine(sm, module)?;
    // `ptxas` takes debug information only with optimisation off.
    module.strip_debug_info();
    program.flatten(false);
    address_spaces::lower_for_gpu(
        module,
        ["llvm.nvvm.isspacep.shared", "llvm.nvvm.isspacep.local"],
    );
    for signature in &program.signatures {
        sub_groups::offer_reductions(program.kernel(signature), sm >= 80);
        program.specialize(signature, SubGroups::new(signature, WARP_SIZE).width)?;
    }
    program.check_symbols(gpu::is_bound)?;
    lower_assertions(module);

    let mut kernels = Vec::new();
    let grid_readers = References::of(module).reaching(reads_grid);
    let reads_grid = Vec::from_iter(program.kernels().map(|kernel| grid_readers.contains(&kernel)));
    for (signature, reads_grid) in program.signatures.iter().zip(reads_grid) {
        let kernel = program.kernel(signature);
        flatten::simplify(kernel, Some(&machine));
        let (signature, tuning) = gpu::versions::specialise(&program, signature);
        let (signature, sub_groups) = (&signature, SubGroups::new(&signature, WARP_SIZE));
        sub_groups.fold_ballots(kernel);
        let may_diverge = gpu::barriers::unify(module, kernel);
        let mut compiled = gpu::describe(kernel, signature, sub_groups.width, tuning)?;
        lane_subsets::lower(kernel, sub_groups);
        threads::lower_collectives(kernel, sub_groups, may_diverge)?;
        let build = |kernel, launches| {
            let entry = entry::rebuild(module, kernel, signature, launches);
            shared_memory::fit(module, entry)?;
            threads::lower_indices(entry, signature, launches);
            Ok(entry)
        };
        if reads_grid {
            build(kernel, Launches::OneGrid)?;
        } else {
            gpu::build_entries(kernel, signature, &mut compiled, build)?;
        }
        kernels.push(compiled);
    }
    gpu::finish(&program, &mut kernels, &hardware(sm))?;
    module.run_passes(
        "function(infer-address-spaces),default<O3>,function(infer-address-spaces)",
        Some(&machine),
    );
    module.definitions().for_each(atomics::lower);
    note_recursion(module, &mut kernels);
    let takes_constants = module.definitions().filter(|f| f.is_kernel()).any(|kernel| {
        kernel.params().iter().any(|param| param.ty().space() == Some(CONSTANT_SPACE))
    });
    let ptx = machine.emit(module, Output::Assembly).map_err(Error::Llvm)?;
    Ok((kernels, if takes_constants { without_constant_bank(&ptx) } else { ptx }))
}

/// Whether `symbol` is or holds a way to ask the hardware itself for a block's place in its grid.
fn reads_grid(symbol: Value) -> bool {
    let code = |call: Value| call.called()?.as_assembly();
    let mut assembly =
        symbol.as_function().into_iter().flat_map(|f| f.instructions()).flat_map(code);
    let name = symbol.name();
    (name.starts_with("llvm.nvvm.") && name.contains("ctaid"))
        || assembly.any(|code| code.contains("ctaid"))
}

fn hardware(sm: u32) -> Hardware {
    let mut instructions = vec![
        ("exp2", "llvm.nvvm.ex2.approx.ftz.f32"),
        ("log2", "llvm.nvvm.lg2.approx.ftz.f"),
        ("recip", "llvm.nvvm.rcp.approx.ftz.f"),
        ("rsqrt", "llvm.nvvm.rsqrt.approx.ftz.f"),
        ("sqrt", "llvm.nvvm.sqrt.approx.ftz.f"),
        ("sin", "llvm.nvvm.sin.approx.ftz.f"),
        ("cos", "llvm.nvvm.cos.approx.ftz.f"),
    ];
    instructions.extend((sm >= 75).then_some(("tanh", "llvm.tanh.f32")));
    Hardware { instructions, double_rsqrt: Some("llvm.nvvm.rsqrt.approx.d") }
}

/// The driver sizes the stack of every other kernel by itself.
fn note_recursion(module: &Module, kernels: &mut [CompiledKernel]) {
    let references = References::of(module);
    let (_, recursive) = references.bottom_up();
    for symbol in references.reaching(|symbol| recursive.contains(&symbol)) {
        let name = symbol.as_function().map(|function| function.name());
        if let Some(kernel) = kernels.iter_mut().find(|each| name.as_ref() == Some(&each.entry)) {
            kernel.stack_bytes = Some(u64::MAX);
        }
    }
}

/// The host passes global addresses, which mean something else in the constant bank. One pointer
/// may hold such an address or a constant variable's, so the variables move too.
fn without_constant_bank(ptx: &[u8]) -> Vec<u8> {
    // No symbol has a dot, and text is written as numbers.
    String::from_utf8_lossy(ptx).replace(".const", ".global").into_bytes()
}

/// A GPU that we do not know gets the code of the nearest before it.
fn machine(sm: u32, module: &Module) -> Result<Machine, Error> {
    // Clang asks for the PTX of whichever toolkit it finds, which the driver may be too old for.
    // Only code that is written for NVIDIA can need it.
    let asked = module.definitions().filter(|f| nvvm::is_used_in(*f)).filter_map(|function| {
        let features = function.text("target-features")?;
        features.split(',').filter_map(|each| each.strip_prefix("+ptx")?.parse().ok()).max()
    });
    let asked = asked.max().unwrap_or(0);
    let gpu = GPUS.iter().rev().find(|(known, _)| *known <= sm);
    gpu.and_then(|&(sm, ptx)| Machine::nvptx(sm, ptx.max(asked))).ok_or_else(|| {
        Error::Target(format!("sm_{sm} is too old: olsycl needs compute capability 7.0 or later"))
    })
}

fn lower_assertions(module: &Module) {
    for call in module.calls_of("__assert_fail") {
        let mut arguments = call.arguments();
        // The size of a character.
        arguments.push(Value::i64(1));
        let b = Builder::cutting(call);
        b.call_named("__assertfail", Type::void(), &arguments);
        b.trap();
    }
}
