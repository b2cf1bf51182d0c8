//! AMD code objects, with one kernel descriptor for each kernel.

mod entry;
mod refusals;
mod waves;

use crate::error::Error;
use crate::gpu;
use crate::gpu::maths::Hardware;
use crate::gpu::sub_groups::{self, SubGroups};
use crate::link::Linker;
use crate::llvm::{Builder, Machine, Module, Output, Type, Value};
use crate::portable::{address_spaces, flatten, lane_subsets, nvvm, reducible};
use crate::program::Program;
use device_image::CompiledKernel;

pub fn compile(
    processor: &str,
    load: impl FnOnce() -> Result<Program, Error>,
) -> Result<(Vec<CompiledKernel>, Vec<u8>), Error> {
    let (machine, width) = machine(processor)?;
    let linker = Linker::start(&[])?;
    let program = load()?;
    let module = &program.module;
    module.strip_debug_info();
    nvvm::link(module)?;
    program.flatten(false);
    address_spaces::lower_for_gpu(module, ["llvm.amdgcn.is.shared", "llvm.amdgcn.is.private"]);
    for signature in &program.signatures {
        sub_groups::offer_reductions(program.kernel(signature), false);
        program.specialize(signature, SubGroups::new(signature, width).width)?;
    }
    // This also turns the fields in constant addresses into offsets, while the layout is the host's.
    module.definitions().for_each(|function| flatten::simplify(function, None));
    program.check_symbols(|symbol| gpu::is_bound(symbol) || nvvm::is_exit(symbol))?;
    lower_assertions(module);

    let mut kernels = Vec::new();
    for (signature, unsupported) in program.signatures.iter().zip(refusals::disarm(&program)) {
        let kernel = program.kernel(signature);
        let (signature, tuning) = gpu::versions::specialise(&program, signature);
        let (signature, sub_groups) = (&signature, SubGroups::new(&signature, width));
        sub_groups.fold_ballots(kernel);
        gpu::barriers::unify(module, kernel);
        let mut compiled = gpu::describe(kernel, signature, sub_groups.width, tuning)?;
        nvvm::lower_exits(kernel);
        lane_subsets::lower_in_step(kernel);
        waves::lower_collectives(kernel, sub_groups);
        gpu::build_entries(kernel, signature, &mut compiled, |kernel, launches| {
            let entry = entry::rebuild(module, kernel, signature, launches)?;
            gpu::indices::lower(entry, signature, launches, waves::register);
            Ok(entry)
        })?;
        kernels.push(CompiledKernel { unsupported, ..compiled });
    }
    gpu::finish(&program, &mut kernels, &hardware())?;

    machine.adopt_as_amd(module);
    module.run_passes("default<O3>", Some(&machine));
    // AMD's code generator would otherwise leave this to LLVM's faulty pass.
    let is_convergent = |call: Value| call.callee().is_some_and(|callee| callee.has("convergent"));
    module.definitions().for_each(|function| reducible::make_reducible(function, is_convergent));
    if processor.starts_with("gfx11") {
        pad_traps(module);
    }
    let object = machine.emit(module, Output::Object).map_err(Error::Llvm)?;
    Ok((kernels, linker.link(&object)?))
}

/// Also gives the width of a wavefront: 64 on the `gfx9` family, 32 from `gfx10` on.
fn machine(processor: &str) -> Result<(Machine, u32), Error> {
    let width = match processor.strip_prefix("gfx").map(str::as_bytes) {
        Some([b'9', _, _]) => Some(64),
        Some([b'1', _, _, _]) => Some(32),
        _ => None,
    };
    width.and_then(|width| Some((Machine::amdgcn(processor, width)?, width))).ok_or_else(|| {
        Error::Target(format!(
            "`{processor}` is no AMD GPU that olsycl knows; give gfx900 or a later one, such as \
             gfx90a or gfx1100"
        ))
    })
}

fn hardware() -> Hardware {
    let instructions = vec![
        ("exp2", "llvm.amdgcn.exp2.f32"),
        ("log2", "llvm.amdgcn.log.f32"),
        ("recip", "llvm.amdgcn.rcp.f32"),
        ("rsqrt", "llvm.amdgcn.rsq.f32"),
        ("sqrt", "llvm.amdgcn.sqrt.f32"),
        // AMD's instructions take turns, to which LLVM converts radians.
        ("sin", "llvm.sin.f32"),
        ("cos", "llvm.cos.f32"),
    ];
    Hardware { instructions, double_rsqrt: None }
}

/// The launch fails as on any device, but nothing here can print why.
fn lower_assertions(module: &Module) {
    for call in module.calls_of("__assert_fail") {
        Builder::cutting(call).trap();
    }
}

/// `gfx11` simulates traps. After one that ends its block, LLVM 22 leaves the pseudo-instructions of
/// all later blocks unexpanded.
fn pad_traps(module: &Module) {
    for trap in module.calls_of("llvm.trap") {
        Builder::after(trap).call_named("llvm.amdgcn.s.nop", Type::void(), &[Type::int(16).zero()]);
    }
}
