//! Reads any file that describes kernels.

use super::Error;
use super::code::Code;
use device_image::Kernel;
use device_image::job::{Job, Request};
use kernel_desc::{Registry, RegistryError};
use std::collections::HashMap;
use std::path::Path;

pub enum Input {
    /// A header, footer or registry.
    Descriptors(Registry),
    /// Device code. Two files of one program may each have a kernel of the same name.
    Images(Vec<Kernel>, Code),
}

impl Input {
    pub fn read(path: &Path) -> Result<Self, Error> {
        let read = || Self::parse(&std::fs::read(path)?);
        read().map_err(|error| Error::File(path.to_owned(), error))
    }

    fn parse(bytes: &[u8]) -> Result<Self, Box<dyn std::error::Error>> {
        let images = if device_image::may_hold_images(bytes) {
            device_image::find_images(bytes)?
        } else if spirv_import::is_spirv(bytes) {
            let signatures = spirv_import::read(bytes)?.signatures.into_iter();
            return Ok(Self::Images(signatures.map(Kernel::from).collect(), Code::default()));
        } else if device_image::job::is_importable(bytes) {
            vec![codegen_client::run(&Request { job: Job::Import, inputs: vec![bytes] })?]
        } else {
            let text = str::from_utf8(bytes).map_err(|error| {
                format!("this is neither device code, an object, nor UTF-8 text ({error})")
            })?;
            return Ok(Self::Descriptors(olsycl::registry::parse(text)?));
        };
        let kernels: Vec<_> = images.iter().flat_map(|image| image.kernels.clone()).collect();
        for layout in kernels.iter().filter_map(|kernel| kernel.info.as_ref()?.layout.as_ref()) {
            layout.check()?;
        }
        Ok(Self::Images(without_repeats(kernels), Code::new(images)))
    }

    fn into_registry(self) -> Result<Registry, RegistryError> {
        match self {
            Self::Descriptors(registry) => Ok(registry),
            Self::Images(kernels, _) => Registry::of(kernels.iter().map(Kernel::descriptors)),
        }
    }
}

pub fn read_registry(path: &Path) -> Result<Registry, Error> {
    Input::read(path)?.into_registry().map_err(|error| Error::File(path.to_owned(), error.into()))
}

/// A kernel in an inline function is in the image of every file that uses it.
fn without_repeats(kernels: Vec<Kernel>) -> Vec<Kernel> {
    let mut kept: Vec<Kernel> = Vec::new();
    let mut namesakes: HashMap<String, Vec<usize>> = HashMap::new();
    for kernel in kernels {
        let earlier = namesakes.entry(kernel.signature.name.clone()).or_default();
        if !earlier.iter().any(|&index| kept[index] == kernel) {
            earlier.push(kept.len());
            kept.push(kernel);
        }
    }
    kept
}
