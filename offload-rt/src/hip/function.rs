//! Launches a loaded kernel.

use super::Gpu;
use super::api::{Status, on};
use super::table::{FunctionAttribute, Launch};
use crate::backend::{Function, LaunchShape};
use crate::gpu::grid::{Dispatch, Entries, GridLimits, MAX_ARGUMENT_BYTES};
use crate::{Footprint, KernelLimits, Result, failure};
use device_image::{CompiledKernel, amd};
use std::ops::Range;

pub(super) struct HipFunction {
    gpu: &'static Gpu,
    entries: Entries<usize>,
    limits: KernelLimits,
    footprint: Footprint,
    params: Vec<Range<usize>>,
    /// How much HIP reads, whatever size it is told.
    argument_bytes: usize,
}

impl HipFunction {
    pub fn new(
        gpu: &'static Gpu,
        handle: usize,
        large: Option<usize>,
        metadata: &amd::Kernel,
        compiled: Option<&CompiledKernel>,
    ) -> Status<Self> {
        let get = |name| {
            let mut value = 0;
            // SAFETY: the function is loaded.
            unsafe { on!(gpu, function_attribute(&mut value, handle, name)) }.map(|()| value as u32)
        };
        let static_local_bytes = metadata.static_local_bytes.into();
        let all_local_bytes = gpu.properties.local_memory_bytes as u64;
        let params: Vec<_> = metadata.args().map(amd::Arg::span).collect();
        let device = &gpu.properties;
        let grid = GridLimits {
            compute_units: device.compute_units,
            block: device.max_block,
            blocks: device.max_grid.map(u64::from),
            // A dispatch counts the work-items of each axis in 32 bits.
            threads: u32::MAX.into(),
        };
        let max_threads = get(FunctionAttribute::MaxThreads)?;
        // A range kernel's blocks are ours to choose, whatever groups a launch names.
        let takes_range = compiled.is_some_and(|compiled| compiled.takes_range);
        Ok(Self {
            gpu,
            entries: Entries::new(handle, large, compiled, grid, max_threads),
            limits: KernelLimits {
                max_group_size: if takes_range { device.max_threads } else { max_threads },
                max_argument_bytes: MAX_ARGUMENT_BYTES,
                max_dynamic_local_bytes: all_local_bytes.saturating_sub(static_local_bytes),
            },
            footprint: Footprint {
                static_local_bytes,
                private_bytes: get(FunctionAttribute::PrivateBytes)?.into(),
                sub_group_size: compiled.map_or(metadata.wavefront_size, |it| it.sub_group_size),
            },
            argument_bytes: params.iter().map(|param| param.end).max().unwrap_or(0),
            params,
        })
    }

    /// # Safety
    /// The stream is alive, and the kernel is sound with this shape and these arguments.
    #[inline]
    pub unsafe fn launch(&self, stream: usize, shape: &LaunchShape, args: &[u8]) -> Result<()> {
        self.entries.launch(shape, args, |Dispatch { entry, grid, block, args }| {
            if args.len() < self.argument_bytes {
                return Err(failure!(
                    InvalidBinary,
                    "its code reads {} bytes of arguments, but its description has {}",
                    self.argument_bytes,
                    args.len()
                ));
            }
            let launch = Launch {
                function: *entry,
                grid,
                block,
                local_bytes: shape.local_bytes as u32,
                args: args.as_ptr(),
                args_bytes: args.len(),
            };
            // SAFETY: HIP copies the arguments before it returns; the caller vouches for them.
            Ok(unsafe { on!(self.gpu, launch(stream, &launch)) }?)
        })
    }
}

impl Function for HipFunction {
    fn limits(&self) -> KernelLimits {
        self.limits
    }

    fn footprint(&self) -> Footprint {
        self.footprint
    }

    fn params(&self) -> Option<Vec<Range<usize>>> {
        Some(self.params.clone())
    }

    fn covers(&self, shape: &LaunchShape) -> bool {
        self.entries.covers(shape)
    }

    fn best_group_size(&self, local_bytes: u64) -> Result<u32> {
        let mut size = 0;
        // SAFETY: the function is loaded.
        unsafe {
            on!(self.gpu, best_block_size(&mut size, self.entries.first, local_bytes as usize))
        }?;
        Ok((size as u32).min(self.limits.max_group_size).max(1))
    }
}
