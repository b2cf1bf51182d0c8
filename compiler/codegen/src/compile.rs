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
        program.version = (job.kernels.len() == 1).then(|| job.version.clone());
        for call in Builtin::Architecture.calls_in_module(&program.module) {
            call.replace(Value::i64(job.target.architecture()));
        }
        Ok(program)
    };
    let (kernels, bytes) = match &job.target {
        Target::Cpu { processor } if job.is_checked => cpu::checked::compile(processor, program)?,
        Target::Cpu { processor } => cpu::compile(processor, program, &job.scalar)?,
        Target::Hip { processor } => amd::compile(processor, program)?,
        Target::Cuda { sm } => cuda::compile(*sm, program)?,
    };
    Ok(Image { code: vec![Code { target: job.target, kernels, bytes }], ..Image::default() })
}
