//! PTX, cubins and fat binaries, loaded into a context.

use super::Gpu;
use super::api::{Handle, answer, cu};
use super::function::CudaFunction;
use crate::aligned_bytes::AlignedBytes;
use crate::backend::{Function, Module};
use crate::{Error, Result};
use cudarc::driver::sys::CUjit_option::*;
use cudarc::driver::sys::CUresult::CUDA_ERROR_NOT_FOUND;
use cudarc::driver::sys::{CUfunc_st, CUmod_st};
use device_image::CompiledKernel;
use std::ffi::{CStr, CString, c_void};

pub(super) struct CudaModule {
    gpu: &'static Gpu,
    handle: Handle<CUmod_st>,
}

impl CudaModule {
    pub fn load(gpu: &'static Gpu, bytes: &[u8]) -> Result<Self> {
        // The driver is given no length: PTX must end in a zero, and the rest be aligned.
        let image = AlignedBytes::new(bytes);
        let mut log = [0u8; 4096];
        let mut options = [CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
        let mut values = [log.as_mut_ptr().cast(), (log.len() - 1) as *mut c_void];
        gpu.enter()?;
        // SAFETY: the image's own lengths were checked, and the log is as long as it is said to be.
        let loaded = Handle::new(|out| unsafe {
            let (options, values) = (options.as_mut_ptr(), values.as_mut_ptr());
            cu!(cuModuleLoadDataEx(out, image.as_ptr().cast(), 2, options, values))
        });
        let handle = loaded.map_err(|cause| {
            let log = CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy();
            let error = Error::from(cause);
            Error::new(error.kind(), format!("{error}\n{log}").trim_end())
        })?;
        Ok(Self { gpu, handle })
    }

    fn find(&self, entry: &str) -> Result<Option<Handle<CUfunc_st>>> {
        let Ok(entry) = CString::new(entry) else { return Ok(None) };
        let mut function = std::ptr::null_mut();
        self.gpu.enter()?;
        // SAFETY: the module is loaded.
        let found =
            unsafe { cu!(cuModuleGetFunction(&mut function, self.handle.0, entry.as_ptr())) };
        Ok(answer(found, CUDA_ERROR_NOT_FOUND)?.then_some(Handle(function)))
    }
}

impl Drop for CudaModule {
    fn drop(&mut self) {
        // SAFETY: nothing else has the handle, and the core has waited for its kernels.
        self.gpu.release(|| unsafe { cu!(cuModuleUnload(self.handle.0)) });
    }
}

impl Module for CudaModule {
    fn function(
        &self,
        entry: &str,
        compiled: Option<&CompiledKernel>,
    ) -> Result<Option<Box<dyn Function>>> {
        let Some(function) = self.find(entry)? else { return Ok(None) };
        let large = compiled.and_then(|compiled| compiled.large_entry.as_deref());
        let large = large.map_or(Ok(None), |entry| self.find(entry))?;
        Ok(Some(Box::new(CudaFunction::new(self.gpu, function, large, compiled)?)))
    }

    fn global(&self, name: &str) -> Result<Option<(usize, Option<usize>)>> {
        let Ok(name) = CString::new(name) else { return Ok(None) };
        let (mut address, mut size) = (0, 0);
        self.gpu.enter()?;
        // SAFETY: the module is loaded.
        let found = unsafe {
            cu!(cuModuleGetGlobal_v2(&mut address, &mut size, self.handle.0, name.as_ptr()))
        };
        Ok(answer(found, CUDA_ERROR_NOT_FOUND)?.then_some((address as usize, Some(size))))
    }
}
