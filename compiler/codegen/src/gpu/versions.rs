//! Makes the version of a kernel that a job asks for. A GPU's versions are all fully optimised.

use crate::llvm::{Function, Module, Value};
use crate::portable::arguments::Arguments;
use crate::portable::rounding::{self, Fusing};
use crate::program::Program;
use device_image::CompiledKernel;
use device_image::version::{Key, Tuning, Version};
use kernel_desc::Signature;

/// Makes a simplified kernel take the job's key for granted, and gives its signature
/// with any work-group size from that key.
pub fn specialise(program: &Program, signature: &Signature) -> (Signature, Tuning) {
    let kernel = program.kernel(signature);
    rounding::settle(kernel, Fusing::FromHalf);
    let Some(Version { key, .. }) = &program.version else {
        return (signature.clone(), Tuning::default());
    };
    rounding::hide_maths(&program.module);
    let arguments = Arguments::in_params(kernel, signature);
    let version = Version { key: key.clone(), ..Version::default() };
    let tuning = Tuning { version, ..arguments.wishes(true) };
    // The entry point has narrow indices of its own.
    arguments.bind(&Key { is_narrow: false, ..key.clone() });
    let mut signature = signature.clone();
    let size = &mut signature.attributes.work_group_size;
    *size = size.or(key.group_size);
    (signature, tuning)
}

/// Follows the lowering of maths. Where that leaves rounding open, no kernel asks for what could
/// make a value known.
pub fn settle(module: &Module, kernels: &mut [CompiledKernel]) {
    module.definitions().for_each(|function| rounding::settle(function, Fusing::FromHalf));
    module.run_passes("globaldce", None);
    let mut instructions = module.definitions().flat_map(Function::instructions);
    if rounding::is_unsettled(module) || instructions.any(Value::may_approximate) {
        for tuning in kernels.iter_mut().map(|kernel| &mut kernel.tuning) {
            (tuning.values, tuning.apart, tuning.wants_group_size) = Default::default();
        }
    }
}
