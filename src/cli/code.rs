//! The code that exists for each kernel: finished in its file, or remembered by the cache.

use device_image::{Image, Kernel, LazyImage};
use std::io::{self, Write};
use std::sync::Arc;

/// The images of one file.
#[derive(Default)]
pub struct Code(Vec<Arc<LazyImage>>);

impl Code {
    pub fn new(images: Vec<Image>) -> Self {
        Self(images.into_iter().map(|image| Arc::new(Arc::new(image).into())).collect())
    }

    pub fn print(&self, kernel: &Kernel, out: &mut impl Write) -> io::Result<()> {
        let name = &kernel.signature.name;
        let Some(home) = self.0.iter().find(|image| image.outline().kernel(name) == Some(kernel))
        else {
            return Ok(());
        };
        // Kernels that call into other files are finished at the link, in an image of their own.
        let code = self.0.iter().map(|image| image.outline());
        let code = code.filter(|image| image.kernel(name) == Some(kernel)).flat_map(|it| &it.code);
        let mut targets = Vec::new();
        for code in code.filter(|code| code.kernels.iter().any(|each| each.name == *name)) {
            targets.extend(Some(code.target.to_string()).filter(|it| !targets.contains(it)));
        }
        match &targets[..] {
            [] => writeln!(out, "  finished for: no target")?,
            _ => writeln!(out, "  finished for: {}", targets.join(", "))?,
        }
        let providers = home.outline().providers(&self.0).images;
        let images: Vec<_> = std::iter::once(home).chain(providers).cloned().collect();
        for (target, version) in codegen_client::remembered(&images, name) {
            writeln!(out, "  cached version for {target}: {}", version.describe(kernel))?;
        }
        for (target, version) in codegen_client::losers(&images, name) {
            writeln!(out, "  found no faster for {target}: {}", version.describe(kernel))?;
        }
        Ok(())
    }
}
