//! A kernel: its loaded code, and the checks that every launch passes.
//!
//! A launch calls [`Kernel::check_arguments`] and [`Kernel::check_shape`] when it is submitted, and
//! [`Kernel::run`] when it reaches the device's stream.

use crate::backend::{Footprint, Forecast, Function, KernelLimits, Launch, LaunchShape, Stream};
use crate::versions::{LoadedVersion, Versions};
use crate::{Device, Error, Result, failure};
use device_image::cpu_abi::Grid;
use device_image::version::constants_offset;
use kernel_desc::{ArgKind, Iteration, Signature, readable_name};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// The work-items of a launch, with x first and unused axes 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Geometry {
    /// Work-groups. A range kernel runs over the same work-items, divided as the device likes.
    Groups {
        /// How many there are.
        count: [u64; 3],
        /// The work-items in each.
        size: [u64; 3],
    },
    /// Work-items, for the device to divide.
    Range([u64; 3]),
}

impl Geometry {
    /// The work-items along each axis.
    #[inline]
    pub fn items(&self) -> [u64; 3] {
        match *self {
            Self::Groups { count, size } => {
                [0, 1, 2].map(|axis| count[axis].saturating_mul(size[axis]))
            }
            Self::Range(items) => items,
        }
    }
}

/// A kernel that is ready to launch. It keeps its program's code loaded.
pub struct Kernel {
    name: String,
    readable_name: OnceLock<String>,
    device: &'static Device,
    signature: Option<Signature>,
    limits: KernelLimits,
    params: Option<Vec<Range<usize>>>,
    argument_bytes: Option<usize>,
    /// Where the argument buffer holds offsets into dynamic work-group memory.
    local_offsets: Vec<usize>,
    reads_constants: bool,
    is_range: bool,
    required_size: Option<[u64; 3]>,
    code: KernelCode,
}

impl Kernel {
    pub(crate) fn fixed(
        name: &str,
        device: &'static Device,
        signature: Option<Signature>,
        only: LoadedVersion,
    ) -> Self {
        Self::new(name, device, signature, only.function.limits(), KernelCode::Fixed(only.into()))
    }

    pub(crate) fn with_versions(
        name: &str,
        device: &'static Device,
        signature: Signature,
        limits: KernelLimits,
        versions: Arc<Versions>,
    ) -> Self {
        Self::new(name, device, Some(signature), limits, KernelCode::Versions(versions))
    }

    fn new(
        name: &str,
        device: &'static Device,
        signature: Option<Signature>,
        limits: KernelLimits,
        code: KernelCode,
    ) -> Self {
        let known = signature.as_ref();
        let params = known
            .map(|known| known.arg_spans().collect())
            .or_else(|| code.for_queries().ok()?.params());
        let args = known.iter().flat_map(|known| known.args.iter().zip(known.arg_spans()));
        let local = args.filter(|(arg, _)| arg.kind == ArgKind::LocalPointer);
        Self {
            local_offsets: local.map(|(_, span)| span.start).collect(),
            name: name.to_owned(),
            readable_name: OnceLock::new(),
            device,
            limits,
            argument_bytes: params.as_ref().map(|spans| spans.last().map_or(0, |last| last.end)),
            params,
            reads_constants: known.is_some_and(|known| !known.spec_constants.is_empty()),
            is_range: known.is_some_and(|known| known.iteration == Iteration::Range),
            required_size: known.and_then(|k| Some(k.attributes.work_group_size?.map(u64::from))),
            signature,
            code,
        }
    }

    /// Its symbol.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its name as a person would write it.
    pub fn readable_name(&self) -> &str {
        self.readable_name.get_or_init(|| readable_name(&self.name))
    }

    /// The device that it is loaded on.
    pub fn device(&self) -> &'static Device {
        self.device
    }

    /// What it takes, unless it came in a vendor's format.
    pub fn signature(&self) -> Option<&Signature> {
        self.signature.as_ref()
    }

    /// Each parameter's bytes in the argument buffer. For code in a vendor's format, only newer
    /// drivers report them.
    pub fn params(&self) -> Option<&[Range<usize>]> {
        self.params.as_deref()
    }

    /// What its launches must keep within.
    pub fn limits(&self) -> &KernelLimits {
        &self.limits
    }

    /// What its code takes, which may need it to be compiled first.
    pub fn footprint(&self) -> Result<Footprint> {
        Ok(self.code.for_queries()?.footprint())
    }

    /// The work-group size that keeps the device busiest, when each group has `local_bytes` of
    /// dynamic work-group memory.
    pub fn best_group_size(&self, local_bytes: u64) -> Result<u32> {
        self.check_local(local_bytes)?;
        match self.required_size {
            Some(size) => Ok(volume(size).and_then(|n| n.try_into().ok()).unwrap_or(u32::MAX)),
            None => self.code.for_queries()?.best_group_size(local_bytes),
        }
    }

    /// Whether a launch of an ordinary size may have to wait for code.
    #[inline]
    pub fn may_compile(&self) -> bool {
        matches!(&self.code, KernelCode::Versions(versions) if !versions.is_complete())
    }

    /// What a launch on the CPU will do, whatever its arguments. It has been checked, if the kernel
    /// [`may_compile`](Self::may_compile).
    #[inline]
    pub fn forecast(&self, geometry: &Geometry) -> Option<Forecast<'_>> {
        let function = match &self.code {
            KernelCode::Fixed(only) => &*only.function,
            KernelCode::Versions(versions) => versions.latest()?,
        };
        let [x, y, z] = geometry.items();
        function.forecast(x.wrapping_mul(y).wrapping_mul(z))
    }

    /// Makes sure that there is code for `shape`, whatever the arguments.
    #[inline(always)]
    fn prepare(&self, shape: &LaunchShape) -> Result<()> {
        let is_narrow = shape.is_narrow();
        let function = match &self.code {
            KernelCode::Fixed(only) => &*only.function,
            KernelCode::Versions(versions) if is_narrow && versions.is_complete() => return Ok(()),
            KernelCode::Versions(versions) => versions.prepare(shape)?,
        };
        if is_narrow { Ok(()) } else { self.check_covered(function, shape) }
    }

    #[cold]
    fn check_covered(&self, function: &dyn Function, shape: &LaunchShape) -> Result<()> {
        if function.covers(shape) {
            return Ok(());
        }
        let (Grid { count, group_size }, device) = (shape.grid, self.device);
        Err(self.launch_error(failure!(
            InvalidGeometry,
            "{count:?} work-groups of {group_size:?} (x first) are too many for its code on \
             {device}, whose grids have at most {:?}",
            device.info().max_group_count
        )))
    }

    /// Issues a launch that has passed the checks. Inlining saves a few nanoseconds on each.
    ///
    /// # Safety
    /// As for [`Stream::launch`].
    #[inline(always)]
    pub(crate) unsafe fn run(
        &self,
        stream: &dyn Stream,
        shape: &LaunchShape,
        args: &[u8],
    ) -> Result<()> {
        let taken = self.argument_bytes.unwrap_or(args.len());
        // SAFETY: as the caller promises.
        let result = unsafe {
            match &self.code {
                KernelCode::Fixed(only) => stream.launch(&*only.function, shape, &args[..taken]),
                KernelCode::Versions(versions) => versions.launch(stream, shape, args, taken),
            }
        };
        result.map_err(|error| self.run_error(error))
    }

    /// What a launch that has passed the checks runs as part of a chain, unless it must run alone.
    pub(crate) fn for_chain<'a>(
        &'a self,
        shape: &'a LaunchShape,
        args: &'a [u8],
    ) -> Option<Launch<'a>> {
        let function = match &self.code {
            KernelCode::Fixed(only) => &*only.function,
            KernelCode::Versions(versions) => versions.for_chain(shape, args)?,
        };
        Some(Launch { function, shape, args: &args[..self.argument_bytes.unwrap_or(args.len())] })
    }

    /// Gives the result of a launch whose share of a chain took `nanos`.
    pub(crate) fn end_chained(
        &self,
        outcome: Result<()>,
        shape: &LaunchShape,
        args: &[u8],
        nanos: u64,
    ) -> Result<()> {
        if let KernelCode::Versions(versions) = &self.code {
            versions.note_chained(shape, args, nanos);
        }
        outcome.map_err(|error| self.run_error(error))
    }

    #[cold]
    fn run_error(&self, error: Error) -> Error {
        Error::new(error.kind(), format!("kernel {}: {error}", self.readable_name()))
    }

    /// The grid of a launch on the CPU that has been checked, unless it is empty.
    pub fn grid(&self, geometry: Geometry) -> Option<Grid> {
        Some(self.check_shape(geometry, 0).ok()??.grid)
    }

    /// Makes the geometry checks of a launch without launching, and compiles the code that it
    /// needs.
    pub fn check_launch(&self, geometry: Geometry, local_bytes: u64) -> Result<()> {
        self.check_shape(geometry, local_bytes).map(drop)
    }

    /// Gives the bytes of `args` that the kernel takes, without any tail padding, but with any copy
    /// of its specialization constants.
    #[inline]
    pub(crate) fn check_arguments<'a>(
        &self,
        device: &Device,
        args: &'a [u8],
        local_bytes: u64,
    ) -> Result<&'a [u8]> {
        if device != self.device {
            let problem =
                format_args!("it is loaded on {}, but the queue is on {device}", self.device);
            return Err(self.launch_error(failure!(InvalidDevice, "{problem}")));
        }
        let (wanted, limit) =
            (self.argument_bytes.unwrap_or(args.len()), self.limits.max_argument_bytes);
        if wanted > limit {
            return Err(self.launch_error(failure!(
                InvalidArgument,
                "its arguments take {wanted} bytes, and {device} allows {limit}; pass large \
                 values through memory"
            )));
        }
        if self.reads_constants && has_constants(args, wanted) {
            return self.check_local_offsets(args, local_bytes).map(|()| args);
        }
        let args = args.get(..wanted).ok_or_else(|| {
            let given = args.len();
            self.launch_error(failure!(
                InvalidArgument,
                "it takes {wanted} bytes of arguments, but was given {given}"
            ))
        })?;
        self.check_local_offsets(args, local_bytes).map(|()| args)
    }

    /// Checks that the local pointers among `args` lie within `local_bytes`.
    #[inline]
    fn check_local_offsets(&self, args: &[u8], local_bytes: u64) -> Result<()> {
        let offsets = self.local_offsets.iter().filter_map(|&at| args.get(at..)?.first_chunk());
        match offsets.map(|word| u64::from_ne_bytes(*word)).find(|&offset| offset > local_bytes) {
            None => Ok(()),
            Some(offset) => Err(self.launch_error(failure!(
                InvalidArgument,
                "a local pointer is {offset}, but the launch has {local_bytes} bytes of dynamic \
                 work-group memory; pass an offset into those, not a size or an address"
            ))),
        }
    }

    /// Gives the shape to launch, with its code ready, or nothing if there are no work-items.
    #[inline(always)]
    pub(crate) fn check_shape(
        &self,
        geometry: Geometry,
        local: u64,
    ) -> Result<Option<LaunchShape>> {
        self.check_local(local)?;
        let (count, size) = match geometry {
            Geometry::Range(items) if self.is_range => (items, [1; 3]),
            Geometry::Range(items) => self.divide(items)?,
            Geometry::Groups { count, size } => (count, size),
        };
        if count.contains(&0) {
            return Ok(None);
        }
        if !self.is_range || matches!(geometry, Geometry::Groups { .. }) {
            self.check_groups(&size).map_err(|error| self.launch_error(error))?;
        }
        if volume(count).zip(volume(size)).and_then(|(a, b)| a.checked_mul(b)).is_none() {
            return Err(self.launch_error(failure!(
                InvalidGeometry,
                "{count:?} groups of {size:?} are more work-items than 64 bits can count"
            )));
        }
        let grid = if self.is_range {
            Grid { count: [0, 1, 2].map(|axis| count[axis] * size[axis]), group_size: [1; 3] }
        } else {
            Grid { count, group_size: size }
        };
        let shape = LaunchShape { grid, is_range: self.is_range, local_bytes: local };
        self.prepare(&shape).map(|()| Some(shape))
    }

    #[inline]
    fn check_local(&self, local_bytes: u64) -> Result<()> {
        let limit = self.limits.max_dynamic_local_bytes;
        if local_bytes > limit {
            return Err(self.launch_error(failure!(
                OutOfResources,
                "it asks for {local_bytes} bytes of work-group memory, and {} has {limit} left \
                 for it",
                self.device
            )));
        }
        Ok(())
    }

    // By reference, since loading a copy of what was just stored stalls the processor.
    #[inline]
    fn check_groups(&self, size: &[u64; 3]) -> Result<()> {
        let (device, info, most) = (self.device, self.device.info(), self.limits.max_group_size);
        let exceeds = |limits: [u64; 3]| (0..3).any(|i| size[i] > limits[i]);
        let volume = volume([size[0], size[1], size[2]]);
        if let Some(required) = self.required_size.as_ref().filter(|required| *required != size) {
            Err(failure!(
                InvalidGeometry,
                "it requires a work-group size of {required:?} (x first), but was given {size:?}"
            ))
        } else if volume.is_none_or(|items| items == 0 || items > most.into()) {
            Err(failure!(
                InvalidGeometry,
                "the work-group size is {size:?} (x first), but its groups on {device} have from \
                 1 to {most} work-items"
            ))
        } else if exceeds(info.max_group_extent.map(u64::from)) {
            Err(failure!(
                InvalidGeometry,
                "the work-group size is {size:?} (x first), and {device} allows at most {:?}",
                info.max_group_extent
            ))
        } else {
            Ok(())
        }
    }

    /// Work-groups that cover `items` exactly, for a kernel that does not check its own range.
    fn divide(&self, items: [u64; 3]) -> Result<([u64; 3], [u64; 3])> {
        let mut room = u64::from(self.limits.max_group_size.min(256));
        let size = self.required_size.unwrap_or_else(|| {
            [0, 1, 2].map(|axis| {
                let most = room.min(self.device.info().max_group_extent[axis].into());
                let fits = |size: &u64| items[axis].is_multiple_of(*size);
                let size = (1..=most).rev().find(fits).unwrap_or(1);
                room /= size;
                size
            })
        });
        if (0..3).any(|axis| !items[axis].is_multiple_of(size[axis])) {
            return Err(self.launch_error(failure!(
                InvalidGeometry,
                "its required work-group size {size:?} does not divide the range {items:?}"
            )));
        }
        Ok(([0, 1, 2].map(|axis| items[axis] / size[axis].max(1)), size))
    }

    #[cold]
    fn launch_error(&self, reason: Error) -> Error {
        let name = self.readable_name();
        Error::new(reason.kind(), format!("cannot launch kernel {name}: {reason}"))
    }
}

impl std::fmt::Debug for Kernel {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "kernel {} on {:?}", self.name, self.device)
    }
}

fn volume([x, y, z]: [u64; 3]) -> Option<u64> {
    x.checked_mul(y)?.checked_mul(z)
}

/// Whether a copy of the specialization constants follows `taken` bytes of `args`, which end with
/// the constants' address.
fn has_constants(args: &[u8], taken: usize) -> bool {
    let Some(address) = args.get(..taken).and_then(<[u8]>::last_chunk::<8>) else { return false };
    args.get(taken..constants_offset(taken)) == Some(address)
}

enum KernelCode {
    /// Code that was finished ahead of time, or that shares variables with other kernels.
    Fixed(Box<LoadedVersion>),
    Versions(Arc<Versions>),
}

impl KernelCode {
    fn for_queries(&self) -> Result<&dyn Function> {
        match self {
            Self::Fixed(only) => Ok(&*only.function),
            Self::Versions(versions) => versions.for_queries(),
        }
    }
}
