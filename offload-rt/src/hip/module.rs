//! Code objects, loaded on a device.

use super::Gpu;
use super::api::{NOT_FOUND, answer, on};
use super::function::HipFunction;
use super::stream::HipStream;
use crate::aligned_bytes::AlignedBytes;
use crate::backend::{Function, LaunchShape, Module, Stream};
use crate::{Result, failure};
use device_image::CompiledKernel;
use device_image::amd::{self, CodeObject, CodeObjectError};
use std::ffi::CString;

/// The kernel in which LLVM runs a program's global constructors.
const CONSTRUCTORS: &str = "amdgcn.device.init";

/// The metadata of `bytes`, if they are a whole code object for this GPU.
pub(super) fn read(gpu: &Gpu, bytes: &[u8]) -> Result<CodeObject> {
    let metadata = CodeObject::parse(bytes).map_err(|error| match error {
        CodeObjectError::Foreign => failure!(
            InvalidBinary,
            "a HIP device takes an olsycl image, LLVM bitcode, SPIR-V or a linked AMD code \
             object, and this is none of them"
        ),
        error => failure!(InvalidBinary, "{error}"),
    })?;
    // HIP knows which GPUs a generic target covers.
    let built = metadata.processor();
    if built != gpu.processor && !built.ends_with("-generic") {
        return Err(failure!(
            InvalidBinary,
            "the code object is for {built}, but the GPU is {}; rebuild it",
            gpu.processor
        ));
    }
    Ok(metadata)
}

pub(super) struct HipModule {
    gpu: &'static Gpu,
    handle: usize,
    metadata: CodeObject,
    /// HIP does not copy the image.
    _image: AlignedBytes,
}

impl HipModule {
    pub fn load(gpu: &'static Gpu, bytes: &[u8]) -> Result<Self> {
        let metadata = read(gpu, bytes)?;
        let image = AlignedBytes::new(bytes);
        let mut handle = 0;
        // SAFETY: the image's own lengths were checked, and it outlives the module.
        unsafe { on!(gpu, load_module(&mut handle, image.as_ptr())) }?;
        Ok(Self { gpu, handle, metadata, _image: image })
    }

    fn find(&self, entry: &str) -> Result<Option<(usize, &amd::Kernel)>> {
        let (Some(kernel), Ok(entry)) = (self.metadata.kernel(entry), CString::new(entry)) else {
            return Ok(None);
        };
        let mut function = 0;
        // SAFETY: the module is loaded.
        unsafe { on!(self.gpu, find_function(&mut function, self.handle, entry.as_ptr())) }?;
        Ok(Some((function, kernel)))
    }

    pub fn run_constructors(&self) -> Result<()> {
        let Some(kernel) = self.function(CONSTRUCTORS, None)? else { return Ok(()) };
        if kernel.params().is_some_and(|params| !params.is_empty()) {
            return Err(failure!(InvalidBinary, "the kernel {CONSTRUCTORS} has parameters"));
        }
        let stream = HipStream::new(self.gpu)?;
        // SAFETY: it takes nothing, and touches only its program's variables.
        unsafe { stream.launch(&*kernel, &LaunchShape::SINGLE, &[]) }?;
        stream.synchronize()
    }
}

impl Drop for HipModule {
    fn drop(&mut self) {
        // SAFETY: nothing else has the handle, and the core has waited for its kernels.
        unsafe { self.gpu.release(self.gpu.table.unload_module, self.handle) };
    }
}

impl Module for HipModule {
    fn function(
        &self,
        entry: &str,
        compiled: Option<&CompiledKernel>,
    ) -> Result<Option<Box<dyn Function>>> {
        let Some((function, kernel)) = self.find(entry)? else { return Ok(None) };
        let large = compiled.and_then(|compiled| compiled.large_entry.as_deref());
        let large = large.map_or(Ok(None), |entry| self.find(entry))?.map(|(large, _)| large);
        Ok(Some(Box::new(HipFunction::new(self.gpu, function, large, kernel, compiled)?)))
    }

    fn global(&self, name: &str) -> Result<Option<(usize, Option<usize>)>> {
        let Ok(name) = CString::new(name) else { return Ok(None) };
        let mut global = [0; 2];
        // SAFETY: the module is loaded.
        let found = unsafe { on!(self.gpu, find_global(&mut global, self.handle, name.as_ptr())) };
        let [address, size] = global;
        Ok(answer(found, NOT_FOUND)?.then_some((address, Some(size))))
    }
}
