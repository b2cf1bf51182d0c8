//! The kernels behind the launchers that `olsycl-build` writes, each loaded at its first launch.

use super::planned::{Launcher, PlannedKernel};
use crate::arguments::{Packed, Packer};
use crate::device::PerDevice;
use crate::{Arg, Device, DynamicKernel, Error, IndexSpace, Program, Queue, Result, registry};
use kernel_desc::readable_name;

pub struct EmbeddedImages {
    bytes: &'static [u8],
    programs: PerDevice<Program>,
}

impl EmbeddedImages {
    pub const fn new(bytes: &'static [u8]) -> Self {
        Self { bytes, programs: PerDevice::new() }
    }
}

pub struct EmbeddedKernel {
    images: &'static EmbeddedImages,
    name: &'static str,
    /// The Rust struct, which messages name, since a lambda's own name can fill a screen.
    launcher: &'static str,
    /// A registry that has it, if its image does not describe it.
    registry: Option<&'static str>,
    prepared: PerDevice<PlannedKernel>,
    dynamic: PerDevice<DynamicKernel>,
}

impl EmbeddedKernel {
    pub const fn new(
        images: &'static EmbeddedImages,
        name: &'static str,
        launcher: &'static str,
        registry: Option<&'static str>,
    ) -> Self {
        Self {
            images,
            name,
            launcher,
            registry,
            prepared: PerDevice::new(),
            dynamic: PerDevice::new(),
        }
    }

    /// # Safety
    /// As for [`Kernel::launch`](crate::Kernel::launch) and [`Program::load`], and `pack` writes
    /// the kernel's object.
    #[inline]
    pub unsafe fn launch<'a>(
        &self,
        queue: &Queue,
        space: IndexSpace,
        size: usize,
        pack: impl FnOnce(&mut Packer<'a, '_>) -> Packed,
    ) -> Result<()> {
        let device = queue.device();
        // SAFETY: as the caller promises.
        unsafe {
            let prepare = || self.prepare(device, Launcher::Generated);
            let prepared = self.prepared.get(device, prepare)?;
            prepared.launch(queue, space, size, pack).map_err(|error| self.renamed(&error))
        }
    }

    /// For a kernel of which only the descriptors are known.
    ///
    /// # Safety
    /// As for [`DynamicKernel::launch`] and [`Program::load`].
    pub unsafe fn launch_dynamic<'a>(
        &self,
        queue: &Queue,
        space: IndexSpace,
        args: impl IntoIterator<Item = Arg<'a>>,
    ) -> Result<()> {
        let device = queue.device();
        // SAFETY: as the caller promises.
        unsafe {
            let prepare = || DynamicKernel::new(self.prepare(device, Launcher::Described)?);
            let kernel = self.dynamic.get(device, prepare)?;
            kernel.launch(queue, space, args).map_err(|error| self.renamed(&error))
        }
    }

    /// # Safety
    /// As for [`Program::load`].
    #[cold]
    unsafe fn prepare(&self, device: Device, launcher: Launcher) -> Result<PlannedKernel> {
        let prepare = || {
            // SAFETY: as the caller promises.
            let load = || unsafe { Program::load(device, self.images.bytes) };
            let program = self.images.programs.get(device, load)?;
            let described = self.registry.map(registry::parse).transpose()?;
            match described.as_ref().and_then(|registry| registry.get(self.name)) {
                Some(info) => program.prepare(info, launcher),
                None => program.prepare(&program.descriptors(self.name)?, launcher),
            }
        };
        prepare().map_err(|error| self.renamed(&error))
    }

    #[cold]
    fn renamed(&self, error: &Error) -> Error {
        let (long, short) = (readable_name(self.name), format!("kernel `{}`", self.launcher));
        let text = error.to_string().replace(&format!("kernel {long}"), &short);
        Error::new(error.kind(), text.replace(&format!("kernel `{long}`"), &short))
    }
}
