//! A kernel: its loaded code, and the checks that every launch passes.
//!
//! A launch calls [`Kernel::check_arguments`] and [`Kernel::check_shape`] when it is submitted, and
//! [`Kernel::run`] when it reaches the device's stream.

use crate::backend::{Footprint, Forecast, Function, KernelLimits, LaunchShape, Stream};
use crate::sync::{Mutex, lock};
use crate::{Device, Error, Result, failure};
use device_image::cpu_abi::Grid;
use kernel_desc::{ArgKind, Iteration, Signature, readable_name};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// How many work-group sizes get a variant of their own. Further sizes share a generic variant.
const MAX_SIZES: usize = 4;
/// Launches with fewer work-items share the generic variant too.
const LARGE_LAUNCH: u64 = 1 << 14;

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
    is_range: bool,
    required_size: Option<[u64; 3]>,
    code: KernelCode,
    /// For launches that `code` does not cover: what compiles a variant, and that variant.
    large: Option<(Arc<dyn VariantCompiler>, OnceLock<KernelVariant>)>,
}

impl Kernel {
    pub(crate) fn of_variant(
        name: &str,
        device: &'static Device,
        signature: Option<Signature>,
        variant: KernelVariant,
    ) -> Self {
        Self::new(name, device, signature, variant.function.limits(), KernelCode::Single(variant))
    }

    pub(crate) fn new(
        name: &str,
        device: &'static Device,
        signature: Option<Signature>,
        limits: KernelLimits,
        code: KernelCode,
    ) -> Self {
        let known = signature.as_ref();
        let params = known
            .map(|known| known.arg_spans().collect())
            .or_else(|| code.function(name, None).ok()?.params());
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
            is_range: known.is_some_and(|known| known.iteration == Iteration::Range),
            required_size: known.and_then(|k| Some(k.attributes.work_group_size?.map(u64::from))),
            signature,
            code,
            large: None,
        }
    }

    /// Lets a launch that is too large for the kernel's code get other code from `compiler`.
    pub(crate) fn with_large_variant(self, compiler: Arc<dyn VariantCompiler>) -> Self {
        Self { large: Some((compiler, OnceLock::new())), ..self }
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
        Ok(self.code.function(&self.name, None)?.footprint())
    }

    /// The work-group size that keeps the device busiest, when each group has `local_bytes` of
    /// dynamic work-group memory.
    pub fn best_group_size(&self, local_bytes: u64) -> Result<u32> {
        self.check_local(local_bytes)?;
        match self.required_size {
            Some(size) => Ok(volume(size).and_then(|n| n.try_into().ok()).unwrap_or(u32::MAX)),
            None => self.code.function(&self.name, None)?.best_group_size(local_bytes),
        }
    }

    /// What a launch on the CPU will do, whatever its arguments. `geometry` has been checked, unless
    /// this is a range kernel.
    #[inline]
    pub fn forecast(&self, geometry: &Geometry) -> Option<Forecast<'_>> {
        let size = match geometry {
            _ if self.is_range => &[1; 3],
            Geometry::Groups { size, .. } => size,
            Geometry::Range(_) => return None,
        };
        let [x, y, z] = geometry.items();
        self.code.function(&self.name, Some(size)).ok()?.forecast(x.wrapping_mul(y).wrapping_mul(z))
    }

    #[inline(always)]
    fn function_for(&self, shape: &LaunchShape) -> Result<&dyn Function> {
        let items = volume(shape.grid.count).zip(volume(shape.grid.group_size));
        let is_large = items.is_none_or(|(groups, size)| groups * size >= LARGE_LAUNCH);
        let function =
            self.code.function(&self.name, is_large.then_some(&shape.grid.group_size))?;
        if shape.fits_any_device() { Ok(function) } else { self.covering(function, shape) }
    }

    /// `function` or else the variant for large launches, whichever can run a launch of this shape.
    fn covering<'a>(
        &'a self,
        function: &'a dyn Function,
        shape: &LaunchShape,
    ) -> Result<&'a dyn Function> {
        if function.covers(shape) {
            return Ok(function);
        }
        if let Some((compiler, slot)) = &self.large {
            let variant = match slot.get() {
                Some(variant) => variant,
                None => compiler.compile_large(&self.name).map(|new| slot.get_or_init(|| new))?,
            };
            if variant.function.covers(shape) {
                return Ok(&*variant.function);
            }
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
        // SAFETY: as the caller promises.
        unsafe { stream.launch(self.function_for(shape)?, shape, args) }.map_err(|error| {
            Error::new(error.kind(), format!("kernel {}: {error}", self.readable_name()))
        })
    }

    /// Makes the geometry checks of a launch without launching, and compiles the code that it
    /// needs.
    pub fn check_launch(&self, geometry: Geometry, local_bytes: u64) -> Result<()> {
        self.check_shape(geometry, local_bytes).map(drop)
    }

    /// Gives the bytes of `args` that the kernel takes, without any tail padding.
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
            self.check_groups(size).map_err(|error| self.launch_error(error))?;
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
        self.function_for(&shape).map(|_| Some(shape))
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

    #[inline]
    fn check_groups(&self, size: [u64; 3]) -> Result<()> {
        let (device, info, most) = (self.device, self.device.info(), self.limits.max_group_size);
        let exceeds = |sizes: [u64; 3], limits: [u64; 3]| (0..3).any(|i| sizes[i] > limits[i]);
        if let Some(required) = self.required_size.filter(|required| *required != size) {
            Err(failure!(
                InvalidGeometry,
                "it requires a work-group size of {required:?} (x first), but was given {size:?}"
            ))
        } else if volume(size).is_none_or(|items| items == 0 || items > most.into()) {
            Err(failure!(
                InvalidGeometry,
                "the work-group size is {size:?} (x first), but its groups on {device} have from \
                 1 to {most} work-items"
            ))
        } else if exceeds(size, info.max_group_extent.map(u64::from)) {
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

/// One compiled version of a kernel, for one work-group size or for any.
pub(crate) struct KernelVariant {
    pub function: Box<dyn Function>,
    /// Keeps the function's module loaded. It comes last, so that it is dropped last.
    pub _module: Arc<dyn Send + Sync>,
}

/// Compiles a kernel when a launch first needs it. A program implements this.
pub(crate) trait VariantCompiler: Send + Sync {
    /// Code for work-groups of exactly `group_size`, or without one, for any size.
    fn compile_variant(&self, name: &str, group_size: Option<[u32; 3]>) -> Result<KernelVariant>;

    /// Code that also runs the launches which do not fit one grid of a GPU.
    fn compile_large(&self, name: &str) -> Result<KernelVariant>;
}

/// A kernel's code.
pub(crate) enum KernelCode {
    Single(KernelVariant),
    BySize(Box<Variants>),
}

/// The variants of a kernel, each compiled when it is first needed.
pub(crate) struct Variants {
    compiler: Arc<dyn VariantCompiler>,
    /// Filled from the front.
    sized: [OnceLock<([u64; 3], KernelVariant)>; MAX_SIZES],
    generic: OnceLock<KernelVariant>,
    compiling: Mutex<()>,
}

impl KernelCode {
    pub fn by_size(compiler: Arc<dyn VariantCompiler>) -> Self {
        let (sized, generic, compiling) = Default::default();
        Self::BySize(Box::new(Variants { compiler, sized, generic, compiling }))
    }

    /// The function to run groups of this size with, or without one, groups of any size.
    #[inline]
    fn function(&self, name: &str, size: Option<&[u64; 3]>) -> Result<&dyn Function> {
        let variant = match self {
            Self::Single(variant) => variant,
            Self::BySize(variants) => {
                variants.find(size).map_or_else(|| variants.add(name, size.copied()), Ok)?
            }
        };
        Ok(&*variant.function)
    }
}

impl Variants {
    #[inline]
    fn find(&self, size: Option<&[u64; 3]>) -> Option<&KernelVariant> {
        if let Some(size) = size {
            for slot in &self.sized {
                let (fixed, variant) = slot.get()?;
                if fixed.iter().zip(size).all(|(a, b)| a == b) {
                    return Some(variant);
                }
            }
        }
        self.generic.get()
    }

    #[cold]
    fn add(&self, name: &str, size: Option<[u64; 3]>) -> Result<&KernelVariant> {
        let _compiling = lock(&self.compiling);
        if let Some(variant) = self.find(size.as_ref()) {
            return Ok(variant);
        }
        let free = size.zip(self.sized.iter().find(|slot| slot.get().is_none()));
        let variant =
            self.compiler.compile_variant(name, free.map(|(size, _)| size.map(|n| n as u32)))?;
        Ok(match free {
            Some((size, slot)) => &slot.get_or_init(|| (size, variant)).1,
            None => self.generic.get_or_init(|| variant),
        })
    }
}
