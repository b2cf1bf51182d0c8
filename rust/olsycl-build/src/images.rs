//! The device code that a module embeds, and what is known of its kernels.

use crate::{Error, tell_cargo};
use device_image::Image;
use kernel_desc::{KernelInfo, Registry};
use std::fs;
use std::path::Path;

/// A file beside the generated module.
pub struct ImageFile {
    pub name: String,
    pub bytes: Vec<u8>,
    /// Whether it holds olsycl's own images.
    pub is_ours: bool,
    pub kernels: Vec<Kernel>,
}

pub struct Kernel {
    pub info: KernelInfo,
    /// The IDs of the `device_global` variables that it asks for.
    pub globals: Vec<String>,
    /// Otherwise its image has `info`.
    pub is_from_registry: bool,
}

impl Kernel {
    /// Whether two files have the same kernel. Either may know more of its variables.
    pub fn is_same(&self, other: &Self) -> bool {
        let [own, other] = [self, other].map(|kernel| {
            let mut info = kernel.info.clone();
            info.variables.clear();
            info
        });
        own == other
    }
}

impl ImageFile {
    pub fn of(name: String, images: &[Image]) -> Self {
        let kernel = |kernel: &device_image::Kernel| {
            let globals = kernel.signature.spec_constants.iter().filter(|it| it.is_device_global());
            let globals = globals.map(|slot| slot.id.clone()).collect();
            Kernel { info: kernel.descriptors(), globals, is_from_registry: false }
        };
        let kernels = images.iter().flat_map(|image| &image.kernels).map(kernel).collect();
        let bytes = images.iter().flat_map(Image::to_bytes).collect();
        Self { name, bytes, is_ours: true, kernels }
    }

    /// Reads an image that is already compiled, and the header or JSON file that describes it.
    pub fn read(name: String, image: &Path, registry: Option<&Path>) -> Result<Self, Error> {
        let (bytes, registry) = (read(image)?, registry.map(read_registry).transpose()?);
        let images = match device_image::may_hold_images(&bytes) {
            true => device_image::find_images(&bytes)?,
            false => Vec::new(),
        };
        if images.is_empty() {
            let registry = registry.ok_or_else(|| Error::NoRegistry(image.into()))?;
            let kernel = |info| Kernel { info, globals: Vec::new(), is_from_registry: true };
            let kernels = registry.kernels().iter().cloned().map(kernel).collect();
            return Ok(Self { name, bytes, is_ours: false, kernels });
        }
        let mut file = Self::of(name, &images);
        // What the compiler recorded beats a registry. A launch checks the two against each other.
        for kernel in file.kernels.iter_mut().filter(|kernel| kernel.info.layout.is_none()) {
            if let Some(info) = registry.as_ref().and_then(|it| it.get(&kernel.info.name)) {
                (kernel.info, kernel.is_from_registry) = (info.clone(), true);
            }
        }
        Ok(file)
    }
}

fn read(path: &Path) -> Result<Vec<u8>, Error> {
    tell_cargo("rerun-if-changed", &path.to_string_lossy());
    fs::read(path).map_err(Error::io("read", path))
}

fn read_registry(path: &Path) -> Result<Registry, Error> {
    integration_header::read_either(&String::from_utf8_lossy(&read(path)?))
        .map_err(|cause| Error::Registry { path: path.into(), cause })
}
