//! Device code, loaded on one device.

use super::planned::{Launcher, PlannedKernel};
use super::units::{Programs, Units, no_kernel};
use super::{DynamicKernel, Kernel, vendor};
use crate::error::failure;
use crate::registry::derived::Entry;
use crate::{Device, Error, KernelObject, Result};
use kernel_desc::{KernelInfo, Registry, readable_name};
use offload_rt::traced;
use std::fmt;
use std::sync::Arc;

/// Kernels on one device. They stay usable when it is dropped.
///
/// ```
/// # let spirv = unsafe { test_support::saxpy_spirv() };
/// // SAFETY: the module is our own.
/// let program = unsafe { olsycl::Program::load(olsycl::Device::best()?, &spirv)? };
/// assert_eq!(program.registry()?.kernels()[0].params.len(), 3);
/// # Ok::<(), olsycl::Error>(())
/// ```
pub struct Program {
    device: Device,
    code: ProgramCode,
}

enum ProgramCode {
    Images(Units, Programs),
    Vendor { program: Arc<offload_rt::Program>, bytes: Vec<u8> },
}

impl Program {
    /// Loads an object, library or program that `olsycl++` built, an olsycl image, SPIR-V, LLVM
    /// bitcode, or a format of the device's vendor: PTX, a cubin, a fat binary, an AMD code object.
    ///
    /// SPIR-V, bitcode, and images that `--targets` did not finish for the device, are compiled by
    /// an installed olsycl.
    ///
    /// # Safety
    /// Whatever code `bytes` run on being loaded, such as constructors, is sound.
    pub unsafe fn load(device: Device, bytes: &[u8]) -> Result<Self> {
        if device_image::may_hold_images(bytes) {
            let units = Units::parse(bytes)?;
            // A cubin or a code object is an ELF file too.
            if !units.is_empty() {
                let programs = units.programs();
                return Ok(Self { device, code: ProgramCode::Images(units, programs) });
            }
        }
        let program =
            offload_rt::Program::from_binary(device.runtime, bytes).map_err(Error::runtime)?;
        let code = match program.image() {
            Some(image) => {
                let units = Units::new(vec![Arc::clone(image)]);
                ProgramCode::Images(units, Programs(vec![Ok(program).into()]))
            }
            None => ProgramCode::Vendor { program, bytes: bytes.to_vec() },
        };
        Ok(Self { device, code })
    }

    /// Its device.
    pub fn device(&self) -> Device {
        self.device
    }

    /// The descriptors that its kernels were built for. SPIR-V and bitcode record none, and give
    /// one for each parameter. A vendor's format has no registry.
    pub fn registry(&self) -> Result<Registry> {
        let ProgramCode::Images(units, _) = &self.code else {
            return Err(failure!(
                Unsupported,
                "a program in a vendor's format does not describe its kernels; give a registry"
            ));
        };
        Registry::of(units.kernels().map(device_image::Kernel::descriptors)).map_err(Error::program)
    }

    /// The kernel that `K` describes, once `K`'s descriptors match the image's signature, and its
    /// fields' types match wherever the image records them. [`Kernel`] has an example.
    pub fn kernel<K: KernelObject>(&self) -> Result<Kernel<K>> {
        Kernel::new(self.prepare(&Entry::of::<K>().info()?, Launcher::Described)?)
    }

    /// The kernel of `registry` with this entry point or C++ name, once its descriptors match the
    /// image's signature. [`DynamicKernel`] has an example.
    pub fn dynamic_kernel(&self, registry: &Registry, name: &str) -> Result<DynamicKernel> {
        let kernels = || registry.kernels().iter();
        let info = (registry.get(name))
            .or_else(|| kernels().find(|kernel| readable_name(&kernel.name) == name))
            .ok_or_else(|| no_kernel("registry", name, kernels().map(|k| k.name.as_str())))?;
        DynamicKernel::new(self.prepare(info, Launcher::Described)?)
    }

    /// Those that the kernel with this entry point was built for.
    pub(super) fn descriptors(&self, name: &str) -> Result<KernelInfo> {
        match &self.code {
            ProgramCode::Images(units, _) => Ok(units.find(name)?.1.descriptors()),
            ProgramCode::Vendor { .. } => Err(no_kernel("registry", name, std::iter::empty())),
        }
    }

    pub(super) fn prepare(&self, host: &KernelInfo, launcher: Launcher) -> Result<PlannedKernel> {
        match &self.code {
            ProgramCode::Images(units, programs) => {
                let (unit, built) = units.find(&host.name)?;
                let program = units.program(unit, self.device, programs)?;
                PlannedKernel::new(&program, host, &built.signature, built.info.as_ref(), launcher)
            }
            ProgramCode::Vendor { program, bytes } => {
                let kernel = traced::kernel(program, &host.name).map_err(Error::runtime)?;
                let signature = vendor::signature(bytes, &kernel, host)?;
                PlannedKernel::new(program, host, &signature, None, launcher)
            }
        }
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program").field("device", &self.device).finish_non_exhaustive()
    }
}
