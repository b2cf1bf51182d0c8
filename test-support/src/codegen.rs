//! The staged code generator, and NVIDIA's assembler, which checks its PTX without a GPU.

use crate::{Run, command, ptxas, stage, tempdir};
use codegen_client::{Job, Request};
use device_image::{Image, Target};
use std::fs;
use std::io::{Seek, Write};

const OLDEST_SM: u32 = 70;

/// The image that a job gives, or the code generator's message.
pub fn run_codegen(job: Job, inputs: Vec<&[u8]>) -> Result<Image, String> {
    let mut request = tempfile::tempfile().unwrap();
    request.write_all(&Request { job, inputs }.encode()).unwrap();
    request.rewind().unwrap();
    let answer =
        command(stage().join("lib/olsycl/olsycl-codegen")).stdin(request).output().unwrap();
    if !answer.status.success() {
        return Err(format!("{}: {}", answer.status, String::from_utf8_lossy(&answer.stderr)));
    }
    Ok(Image::parse(&answer.stdout).unwrap())
}

/// Fails the test unless `ptxas` accepts every kernel of a program's images.
pub fn assemble_kernels(images: &[Image]) {
    let folder = tempdir().unwrap();
    let stored: Vec<Vec<u8>> = images.iter().map(Image::to_bytes).collect();
    for (index, image) in images.iter().enumerate().filter(|(_, i)| !i.kernels.is_empty()) {
        let mut inputs = vec![stored[index].as_slice()];
        if !image.imports.is_empty() {
            let others = stored.iter().enumerate().filter(|(other, _)| *other != index);
            inputs.extend(others.map(|(_, bytes)| bytes.as_slice()));
        }
        let job =
            Job::Compile { target: Target::Cuda { sm: OLDEST_SM }, kernel: None, group_size: None };
        let answer = run_codegen(job, inputs).unwrap_or_else(|fault| panic!("no PTX: {fault}"));
        fs::write(folder.path().join("kernels.ptx"), &answer.code[0].bytes).unwrap();
        let arch = format!("-arch=sm_{OLDEST_SM}");
        ptxas().current_dir(&folder).args([&arch, "-O0", "kernels.ptx"]).succeeds();
    }
}
