//! Launches a loaded kernel.

use super::Gpu;
use super::api::{self, Handle, Status, cu};
use super::stream::CudaStream;
use crate::backend::{Function, LaunchShape};
use crate::gpu::grid::{Dispatch, Entries, GridLimits, MAX_ARGUMENT_BYTES};
use crate::{Footprint, KernelLimits, Result, failure};
use cudarc::driver::sys::CUfunction_attribute::*;
use cudarc::driver::sys::{self, CUfunc_st};
use device_image::CompiledKernel;
use device_image::ptx::shared_bytes_in_launch;
use std::ffi::c_void;
use std::ops::Range;
use std::ptr::null_mut;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Release};

pub(super) const WARP_SIZE: u32 = 32;
/// What the newest GPUs allow. Code that has loaded is within whichever limit applies to it.
const MAX_NATIVE_ARGUMENT_BYTES: usize = 32764;

pub(super) struct CudaFunction {
    gpu: &'static Gpu,
    entries: Entries<Handle<CUfunc_st>>,
    limits: KernelLimits,
    footprint: Footprint,
    params: Option<Vec<Range<usize>>>,
    /// The dynamic shared memory that the kernel's own variables take.
    own_local_bytes: u64,
    /// The dynamic shared memory that the driver allows without being asked for more.
    allowed_local_bytes: AtomicU64,
}

impl CudaFunction {
    pub fn new(
        gpu: &'static Gpu,
        handle: Handle<CUfunc_st>,
        large: Option<Handle<CUfunc_st>>,
        compiled: Option<&CompiledKernel>,
    ) -> Status<Self> {
        let get = |name| {
            let mut value = 0;
            // SAFETY: the function is loaded.
            unsafe { cu!(cuFuncGetAttribute(&mut value, name, handle.0)) }.map(|()| value as u64)
        };
        let own_local_bytes =
            compiled.map_or(0, |it| shared_bytes_in_launch(it.static_local_bytes));
        let static_local_bytes = get(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)? + own_local_bytes;
        let limits = KernelLimits {
            max_group_size: get(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)? as u32,
            max_argument_bytes: compiled.map_or(MAX_NATIVE_ARGUMENT_BYTES, |_| MAX_ARGUMENT_BYTES),
            max_dynamic_local_bytes: gpu.local_memory_bytes.saturating_sub(static_local_bytes),
        };
        let footprint = Footprint {
            static_local_bytes,
            private_bytes: get(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)?,
            sub_group_size: compiled.map_or(WARP_SIZE, |compiled| compiled.sub_group_size),
        };
        if compiled.is_some_and(|compiled| compiled.stack_bytes == Some(u64::MAX)) {
            super::stack::allow_recursion(gpu, footprint.private_bytes)?;
        }
        let grid = GridLimits {
            compute_units: gpu.multiprocessors,
            block: gpu.max_block,
            blocks: gpu.max_grid,
            threads: u64::MAX,
        };
        Ok(Self {
            gpu,
            limits,
            footprint,
            // SAFETY: the function is loaded.
            params: if compiled.is_none() { unsafe { api::params(handle.0) }? } else { None },
            own_local_bytes,
            allowed_local_bytes: get(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)?.into(),
            entries: Entries::new(handle, large, compiled, grid, limits.max_group_size),
        })
    }

    /// # Safety
    /// The kernel is sound with this shape and these arguments.
    #[inline]
    pub unsafe fn launch(&self, stream: &CudaStream, shape: &LaunchShape, args: &[u8]) -> Status {
        let local_bytes = shape.local_bytes + self.own_local_bytes;
        self.allow(local_bytes)?;
        self.entries.launch(shape, args, |dispatch| {
            let Dispatch { entry, grid: [gx, gy, gz], block: [bx, by, bz], args } = dispatch;
            let mut length = args.len();
            let mut extra: [*mut c_void; 5] = [
                sys::CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT as _,
                args.as_ptr().cast_mut().cast(),
                sys::CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT as _,
                (&raw mut length).cast(),
                sys::CU_LAUNCH_PARAM_END_AS_INT as _,
            ];
            let extra = if args.is_empty() { null_mut() } else { extra.as_mut_ptr() };
            let (function, local) = (entry.0, local_bytes as u32);
            // SAFETY: the driver copies the arguments before it returns; the caller vouches for them.
            stream.call(|stream| unsafe {
                cu!(cuLaunchKernel(
                    function,
                    gx,
                    gy,
                    gz,
                    bx,
                    by,
                    bz,
                    local,
                    stream,
                    null_mut(),
                    extra
                ))
            })
        })
    }

    /// Asks for all the shared memory there is, once a launch needs more than the default.
    #[inline]
    fn allow(&self, local_bytes: u64) -> Status {
        if local_bytes > self.allowed_local_bytes.load(Acquire) {
            let most = self.limits.max_dynamic_local_bytes + self.own_local_bytes;
            let name = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
            self.gpu.enter()?;
            for entry in std::iter::once(&self.entries.first).chain(&self.entries.large) {
                // SAFETY: the function is loaded.
                unsafe { cu!(cuFuncSetAttribute(entry.0, name, most as i32)) }?;
            }
            self.allowed_local_bytes.store(most, Release);
        }
        Ok(())
    }
}

impl Function for CudaFunction {
    fn limits(&self) -> KernelLimits {
        self.limits
    }

    fn footprint(&self) -> Footprint {
        self.footprint
    }

    fn params(&self) -> Option<Vec<Range<usize>>> {
        self.params.clone()
    }

    fn covers(&self, shape: &LaunchShape) -> bool {
        self.entries.covers(shape)
    }

    fn best_group_size(&self, local_bytes: u64) -> Result<u32> {
        let local_bytes = local_bytes + self.own_local_bytes;
        // The driver answers for the limit that is in force, which a launch would raise.
        self.allow(local_bytes)?;
        self.gpu.enter()?;
        let (mut blocks, mut size, bytes) = (0, 0, local_bytes as usize);
        // SAFETY: the function is loaded.
        unsafe {
            cu!(cuOccupancyMaxPotentialBlockSize(
                &mut blocks,
                &mut size,
                self.entries.first.0,
                None,
                bytes,
                0
            ))
        }?;
        if size == 0 {
            return Err(failure!(
                OutOfResources,
                "no work-group of this kernel fits the GPU with {bytes} bytes of work-group memory"
            ));
        }
        Ok(size as u32)
    }
}
