//! The compile job: from images to code for one target.

use crate::error::Error;
use crate::llvm::Value;
use crate::portable::builtins::Builtin;
use crate::program::Program;
use crate::sources::Source;
use crate::{amd, cpu, cuda};
use device_image::job::Compile;
use device_image::{Code, Image, Target};
use std::rc::Rc;

pub fn compile(own: &Source, others: &[Rc<Source>], job: Compile) -> Result<Image, Error> {
    let program = || {
        let mut program = Program::load(own, others, &job.kernels)?;
        for attributes in program.signatures.iter_mut().map(|signature| &mut signature.attributes) {
            attributes.work_group_size = attributes.work_group_size.or(job.version.key.group_size);
        }
        for call in Builtin::Architecture.calls_in_module(&program.module) {
            call.replace(Value::i64(job.target.architecture()));
        }
        Ok(program)
    };
    let with_large = job.kernels.is_empty() || job.version.key.may_be_large;
    let (kernels, bytes) = match &job.target {
        Target::Cpu { processor } => cpu::compile(processor, program, &job.scalar)?,
        Target::Hip { processor } => amd::compile(processor, with_large, program)?,
        Target::Cuda { sm } => cuda::compile(*sm, with_large, program)?,
    };
    Ok(Image { code: vec![Code { target: job.target, kernels, bytes }], ..Image::default() })
}
