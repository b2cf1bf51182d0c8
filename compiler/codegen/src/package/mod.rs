//! The package job: from the device pass's bitcode to an image.

mod entry;
mod inline;
mod refusals;

use crate::error::Error;
use crate::portable::{debugging, describe, normalize};
use device_image::Image;
use device_image::job::SourceKernel;
use std::collections::{HashMap, HashSet};

pub fn package(
    bitcode: &[u8],
    mut kernels: Vec<SourceKernel>,
    exports: &[String],
) -> Result<Image, Error> {
    let module = normalize::read(bitcode)?;
    module.drop_assembly();
    let exports: HashSet<&String> = exports.iter().collect();
    for function in module.definitions() {
        if !function.is_kernel() && !exports.contains(&function.name()) {
            function.make_internal();
        }
    }
    normalize::normalize(&module, |_| false)?;
    refusals::check(&module)?;

    let slots = describe::spec_constant_slots(&module)?;
    for SourceKernel { info, .. } in &mut kernels {
        if slots.contains_key(&info.name) {
            info.add_constants_buffer();
        }
        entry::decompose(&module, info)?;
    }

    inline::small_functions(&module);
    let mut image = describe::image(&module, slots)?;
    image.source_lines = debugging::source_lines(&module);
    image.imports.retain(|name| !refusals::is_cxx_runtime(name));
    let mut built: HashMap<_, _> =
        image.kernels.drain(..).map(|kernel| (kernel.signature.name.clone(), kernel)).collect();
    for source in kernels {
        let mut kernel = built.remove(&source.info.name).ok_or_else(|| {
            Error::BadInput(format!("kernel `{}` is described twice", source.info.name))
        })?;
        kernel.signature.attributes = source.attributes;
        kernel.info = Some(source.info);
        image.kernels.push(kernel);
    }
    Ok(image)
}
