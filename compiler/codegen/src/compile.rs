//! The compile job: from images to code for one target.

use crate::error::Error;
use crate::llvm::Value;
use crate::portable::builtins::Builtin;
use crate::program::Program;
use crate::{amd, cpu, cuda};
use device_image::{Code, Image, Target};

pub fn compile(
    image: &[u8],
    others: &[&[u8]],
    target: Target,
    kernel: Option<String>,
    group_size: Option<[u32; 3]>,
    fallbacks: &cpu::Fallbacks,
) -> Result<Image, Error> {
    let program = || {
        let mut program = Program::load(Image::parse(image)?, others, kernel)?;
        for attributes in program.signatures.iter_mut().map(|signature| &mut signature.attributes) {
            attributes.work_group_size = attributes.work_group_size.or(group_size);
        }
        for call in Builtin::Architecture.calls_in_module(&program.module) {
            call.replace(Value::i64(target.architecture()));
        }
        Ok(program)
    };
    let (kernels, bytes) = match &target {
        Target::Cpu { processor } => cpu::compile(processor, program, fallbacks)?,
        Target::Hip { processor } => amd::compile(processor, program)?,
        Target::Cuda { sm } => cuda::compile(*sm, program)?,
    };
    Ok(Image { code: vec![Code { target, kernels, bytes }], ..Image::default() })
}
