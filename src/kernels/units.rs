//! The images of one file, each of which is a program of the runtime's.

use crate::error::failure;
use crate::{Device, Error, Result};
use device_image::Image;
use kernel_desc::readable_name;
use offload_rt::Program;
use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

pub(super) struct Units {
    images: Vec<Arc<Image>>,
    /// By entry point, each image that has such a kernel, and its place there.
    namesakes: HashMap<String, Vec<(usize, usize)>>,
}

/// Each image's program on one device, made when one of its kernels is first wanted.
pub(super) struct Programs(pub Vec<OnceLock<Result<Arc<Program>>>>);

impl Units {
    pub fn new(images: Vec<Arc<Image>>) -> Self {
        let mut namesakes: HashMap<_, Vec<_>> = HashMap::new();
        for (unit, image) in images.iter().enumerate() {
            for (place, kernel) in image.kernels.iter().enumerate() {
                namesakes.entry(kernel.signature.name.clone()).or_default().push((unit, place));
            }
        }
        Self { images, namesakes }
    }

    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let images = device_image::find_images(bytes).map_err(Error::program)?;
        Ok(Self::new(images.into_iter().map(Arc::new).collect()))
    }

    pub fn is_empty(&self) -> bool {
        self.images.is_empty()
    }

    pub fn kernels(&self) -> impl Iterator<Item = &device_image::Kernel> {
        self.images.iter().flat_map(|image| &image.kernels)
    }

    pub fn programs(&self) -> Programs {
        Programs(self.images.iter().map(|_| OnceLock::new()).collect())
    }

    /// The kernel with this entry point, and the image to take it from.
    pub fn find(&self, name: &str) -> Result<(usize, &device_image::Kernel)> {
        let places = self.namesakes.get(name).map_or(&[][..], Vec::as_slice);
        let found = || places.iter().map(|&(unit, at)| (unit, &self.images[unit].kernels[at]));
        // A link with `--targets` adds a finished copy of each image that has imports.
        let best = found().max_by_key(|(unit, _)| self.images[*unit].code.len());
        let names = self.kernels().map(|kernel| kernel.signature.name.as_str());
        let best = best.ok_or_else(|| no_kernel("program", name, names))?;
        if found().any(|(_, other)| !is_same(other, best.1)) {
            let name = readable_name(name);
            return Err(failure!(
                Program,
                "two source files each have a kernel `{name}`; rename one, or load its object alone"
            ));
        }
        Ok(best)
    }

    pub fn program(&self, unit: usize, device: Device, loaded: &Programs) -> Result<Arc<Program>> {
        let load = || {
            let image = &self.images[unit];
            let libraries = image.providers(&self.images).images.into_iter().cloned().collect();
            Program::from_image(device.runtime, Arc::clone(image), libraries)
                .map_err(Error::runtime)
        };
        loaded.0[unit].get_or_init(load).clone()
    }
}

/// Whether two files have the same kernel. Either may know more of its variables.
fn is_same(a: &device_image::Kernel, b: &device_image::Kernel) -> bool {
    let [a, b] = [a, b].map(|kernel| {
        let mut kernel = kernel.clone();
        kernel.info.iter_mut().for_each(|info| info.variables.clear());
        kernel
    });
    a == b
}

/// Says that a `holder` of the kernels `known` has none called `name`.
pub(super) fn no_kernel<'a>(
    holder: &str,
    name: &str,
    known: impl Iterator<Item = &'a str>,
) -> Error {
    const SHOWN: usize = 8;
    let known: Vec<_> = known.take(SHOWN + 1).map(|known| format!("`{known}`")).collect();
    let list = match known.len() {
        0 => "none at all".to_owned(),
        1..=SHOWN => known.join(", "),
        _ => format!("{}, and more that `olsycl inspect` lists", known[..SHOWN].join(", ")),
    };
    failure!(NotFound, "the {holder} has no kernel `{name}`; it has {list}")
}
