//! Launches a loaded kernel, and divides ranges into blocks.

use super::Gpu;
use super::api::{self, Handle, Status, cu};
use super::stream::GpuStream;
use crate::backend::{Function, Shape};
use crate::{Footprint, KernelLimits, Result, failure};
use cudarc::driver::sys::CUfunction_attribute::*;
use cudarc::driver::sys::{self, CUfunc_st};
use device_image::CompiledKernel;
use smallvec::SmallVec;
use std::ffi::c_void;
use std::ops::Range;
use std::ptr::null_mut;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Release};

pub(super) const WARP_SIZE: u32 = 32;
/// What every GPU and PTX version allows, less the range that may follow.
pub(super) const MAX_ARGUMENT_BYTES: usize = 4096 - size_of::<[u64; 3]>();
/// What the newest allow. Code that has loaded is within whichever limit applies to it.
const MAX_NATIVE_ARGUMENT_BYTES: usize = 32764;

/// The threads in a block of a range kernel: enough to fill every GPU, few enough to balance.
const RANGE_BLOCK: u32 = 256;
/// How many of them lie along x if there are other axes, whose neighbours then share a cache.
const RANGE_ROW: u32 = 64;

pub(super) struct GpuFunction {
    gpu: &'static Gpu,
    handle: Handle<CUfunc_st>,
    limits: KernelLimits,
    footprint: Footprint,
    params: Option<Vec<Range<usize>>>,
    takes_range: bool,
    /// The dynamic shared memory that the driver allows without being asked for more.
    allowed_local_bytes: AtomicU64,
}

impl GpuFunction {
    pub fn new(
        gpu: &'static Gpu,
        handle: Handle<CUfunc_st>,
        compiled: Option<&CompiledKernel>,
    ) -> Status<Self> {
        let get = |name| {
            let mut value = 0;
            // SAFETY: the function is loaded.
            unsafe { cu!(cuFuncGetAttribute(&mut value, name, handle.0)) }.map(|()| value as u64)
        };
        let static_local_bytes = get(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)?;
        let limits = KernelLimits {
            max_group_size: get(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)? as u32,
            max_argument_bytes: compiled.map_or(MAX_NATIVE_ARGUMENT_BYTES, |_| MAX_ARGUMENT_BYTES),
            max_dynamic_local_bytes: gpu.local_memory_bytes.saturating_sub(static_local_bytes),
        };
        let footprint = Footprint {
            static_local_bytes,
            private_bytes: get(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)?,
            sub_group_size: WARP_SIZE,
        };
        Ok(Self {
            gpu,
            limits,
            footprint,
            // SAFETY: the function is loaded.
            params: if compiled.is_none() { unsafe { api::params(handle.0) }? } else { None },
            takes_range: compiled.is_some_and(|compiled| compiled.takes_range),
            allowed_local_bytes: get(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)?.into(),
            handle,
        })
    }

    /// # Safety
    /// The kernel is sound with this shape and these arguments.
    #[inline]
    pub unsafe fn launch(&self, stream: &GpuStream, shape: &Shape, args: &[u8]) -> Status {
        self.allow(shape.local_bytes)?;
        let (count, size) = (shape.grid.count, shape.grid.group_size);
        let ([gx, gy, gz], [bx, by, bz]) = if shape.is_range {
            let block = range_block(count, self.limits.max_group_size, self.gpu.max_block);
            let blocks = |i: usize| count[i].div_ceil(block[i].into()).min(self.gpu.max_grid[i]);
            ([0, 1, 2].map(|axis| blocks(axis) as u32), block)
        } else {
            (count.map(|n| n as u32), size.map(|n| n as u32))
        };

        let mut extended = SmallVec::<[u8; 512]>::new();
        let args = if self.takes_range {
            let range = [0, 1, 2].map(|axis| count[axis] * size[axis]);
            extended.extend_from_slice(args);
            extended.resize(args.len().next_multiple_of(8), 0);
            extended.extend_from_slice(bytemuck::bytes_of(&range));
            &extended
        } else {
            args
        };
        let mut length = args.len();
        let mut extra: [*mut c_void; 5] = [
            sys::CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT as _,
            args.as_ptr().cast_mut().cast(),
            sys::CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT as _,
            (&raw mut length).cast(),
            sys::CU_LAUNCH_PARAM_END_AS_INT as _,
        ];
        let extra = if args.is_empty() { null_mut() } else { extra.as_mut_ptr() };
        let (function, local) = (self.handle.0, shape.local_bytes as u32);
        // SAFETY: the driver copies the arguments before it returns; the caller vouches for them.
        stream.call(|stream| unsafe {
            cu!(cuLaunchKernel(function, gx, gy, gz, bx, by, bz, local, stream, null_mut(), extra))
        })
    }

    /// Asks for all the shared memory there is, once a launch needs more than the default.
    #[inline]
    fn allow(&self, local_bytes: u64) -> Status {
        if local_bytes > self.allowed_local_bytes.load(Acquire) {
            let most = self.limits.max_dynamic_local_bytes;
            let name = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
            self.gpu.enter()?;
            // SAFETY: the function is loaded.
            unsafe { cu!(cuFuncSetAttribute(self.handle.0, name, most as i32)) }?;
            self.allowed_local_bytes.store(most, Release);
        }
        Ok(())
    }
}

/// A block for a range: powers of two, and no larger along an axis than the range needs.
#[inline]
fn range_block(range: [u64; 3], most: u32, extent: [u32; 3]) -> [u32; 3] {
    let total = 1 << RANGE_BLOCK.min(most).max(1).ilog2();
    let fit = |axis: usize, room: u32| {
        (range[axis].min(room.into()) as u32).next_power_of_two().min(extent[axis])
    };
    let row = fit(0, RANGE_ROW.min(total));
    let y = fit(1, total / row);
    let z = fit(2, total / (row * y));
    [fit(0, total / (y * z)), y, z]
}

impl Function for GpuFunction {
    fn limits(&self) -> KernelLimits {
        self.limits
    }

    fn footprint(&self) -> Footprint {
        self.footprint
    }

    fn params(&self) -> Option<Vec<Range<usize>>> {
        self.params.clone()
    }

    fn best_group_size(&self, local_bytes: u64) -> Result<u32> {
        // The driver answers for the limit that is in force, which a launch would raise.
        self.allow(local_bytes)?;
        self.gpu.enter()?;
        let (mut blocks, mut size, bytes) = (0, 0, local_bytes as usize);
        // SAFETY: the function is loaded.
        unsafe {
            cu!(cuOccupancyMaxPotentialBlockSize(
                &mut blocks,
                &mut size,
                self.handle.0,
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

#[cfg(test)]
mod tests {
    use super::range_block;

    #[test]
    fn blocks_follow_the_range() {
        for (range, most, block) in [
            ([1, 1, 1], 1024, [1, 1, 1]),
            ([1 << 40, 1, 1], 1024, [256, 1, 1]),
            ([1000, 1, 1], 96, [64, 1, 1]),
            ([1000, 1000, 1], 1024, [64, 4, 1]),
            ([1000, 2, 1], 1024, [128, 2, 1]),
            ([3, 100_000, 1], 1024, [4, 64, 1]),
            ([1, 1, 100_000], 1024, [1, 1, 64]),
        ] {
            assert_eq!(range_block(range, most, [1024, 1024, 64]), block, "{range:?}");
        }
    }
}
