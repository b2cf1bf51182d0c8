//! `olsycl inspect --lanes`: how this machine's CPU would run each kernel, and why.

use super::Error;
use codegen_client::CodegenError;
use device_image::cpu_abi::Traversal;
use device_image::job::CompileInputs;
use device_image::{Image, Target};
use kernel_desc::readable_name;
use std::io::Write;
use std::path::Path;

pub fn print(file: &Path, out: &mut impl Write) -> Result<(), Error> {
    let in_file = |error| Error::File(file.to_owned(), error);
    let bytes = std::fs::read(file).map_err(|error| in_file(error.into()))?;
    if !device_image::may_hold_images(&bytes) {
        return Err(in_file(
            "--lanes takes an object, library or program built by olsycl++".into(),
        ));
    }
    let images = device_image::find_images(&bytes).map_err(|error| in_file(error.into()))?;
    if images.iter().all(|image| image.kernels.is_empty()) {
        writeln!(out, "0 kernels")?;
    }
    for image in images.iter().filter(|image| !image.kernels.is_empty()) {
        let answer = compile_for_this_cpu(image, &images).map_err(|error| in_file(error.into()))?;
        for kernel in answer.code.iter().flat_map(|code| &code.kernels) {
            writeln!(out, "kernel {}", readable_name(&kernel.name))?;
            for remark in order(&kernel.traversal) {
                writeln!(out, "  {remark}")?;
            }
            for (barrier, remark) in kernel.remarks.iter().enumerate() {
                match barrier {
                    0 => writeln!(out, "  from its start: {remark}")?,
                    _ => writeln!(out, "  after barrier {barrier}: {remark}")?,
                }
            }
        }
    }
    Ok(())
}

/// How the order of work-items differs from that of their indices.
fn order(traversal: &Traversal) -> impl Iterator<Item = String> {
    let innermost =
        ["", "second", "third"].get(usize::from(traversal.axes[0])).filter(|it| !it.is_empty());
    let rows = traversal.rows;
    [
        innermost.map(|place| format!("its {place} dimension from the last runs innermost")),
        (rows > 1).then(|| format!("{rows} rows run together")),
    ]
    .into_iter()
    .flatten()
}

/// Past the cache, which would hide a fault of the code generator.
pub fn compile_for_this_cpu(image: &Image, program: &[Image]) -> Result<Image, CodegenError> {
    let target = Target::Cpu { processor: "native".into() };
    codegen_client::run(&CompileInputs::new(image, program).request(target))
}
