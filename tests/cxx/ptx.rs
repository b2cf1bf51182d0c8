//! Has NVIDIA's assembler accept a program's kernels, which needs no GPU.

use codegen_client::{Job, Request};
use device_image::{Image, Target};
use std::fs;
use std::path::Path;
use test_support::{Run, command, ptxas, stage};

const OLDEST_SM: u32 = 70;

pub fn assemble_kernels(program: &Path) {
    let images = device_image::find_images(&fs::read(program).unwrap()).unwrap();
    let stored: Vec<Vec<u8>> = images.iter().map(Image::to_bytes).collect();
    for (index, image) in images.iter().enumerate().filter(|(_, i)| !i.kernels.is_empty()) {
        let mut inputs = vec![stored[index].as_slice()];
        if !image.imports.is_empty() {
            let others = stored.iter().enumerate().filter(|(other, _)| *other != index);
            inputs.extend(others.map(|(_, bytes)| bytes.as_slice()));
        }
        let job = Job::Compile { target: Target::Cuda { sm: OLDEST_SM }, kernel: None };
        let request = program.with_extension("request");
        fs::write(&request, Request { job, inputs }.encode()).unwrap();
        let answer = command(stage().join("lib/olsycl/olsycl-codegen"))
            .stdin(fs::File::open(&request).unwrap())
            .output()
            .unwrap();
        assert!(answer.status.success(), "no PTX: {}", String::from_utf8_lossy(&answer.stderr));

        let ptx = program.with_extension("ptx");
        fs::write(&ptx, &Image::parse(&answer.stdout).unwrap().code[0].bytes).unwrap();
        let arch = format!("-arch=sm_{OLDEST_SM}");
        ptxas().args([&arch, "-O0", "-o"]).arg(ptx.with_extension("cubin")).arg(ptx).succeeds();
    }
}
