//! Kernels that a Rust struct describes.

use super::planned::PlannedKernel;
use crate::arguments::Expectation;
use crate::{IndexSpace, KernelObject, Queue, Result};
use std::fmt;
use std::marker::PhantomData;

/// A kernel that takes a `K`. [`Program::kernel`](crate::Program::kernel) has checked that once,
/// so a launch checks no types.
///
/// ```
/// use olsycl::{Device, DeviceMemory, Kernel, KernelObject, Program, Queue};
///
/// #[derive(KernelObject)]
/// #[repr(C)]
/// struct Saxpy<'a> {
///     a: f32,
///     x: &'a DeviceMemory<f32>,
///     y: &'a mut DeviceMemory<f32>,
/// }
///
/// # let spirv = unsafe { test_support::saxpy_spirv() };
/// let queue = Queue::new(Device::best()?)?;
/// // SAFETY: the module is our own.
/// let program = unsafe { Program::load(queue.device(), &spirv)? };
/// // The lifetime here binds nothing, so the kernel can be kept.
/// let saxpy: Kernel<Saxpy<'static>> = program.kernel()?;
///
/// let x = DeviceMemory::from_slice(queue.device(), &[1.0; 64])?;
/// let mut y = DeviceMemory::zeroed(queue.device(), 64)?;
/// for a in [1.0, 2.0] {
///     // SAFETY: both arrays have an element for each work-item.
///     unsafe { saxpy.launch(&queue, 64, Saxpy { a, x: &x, y: &mut y })? };
/// }
/// assert_eq!(y.to_vec()?, [3.0; 64]);
/// # Ok::<(), olsycl::Error>(())
/// ```
pub struct Kernel<K> {
    prepared: PlannedKernel,
    /// Covariant, so that a kernel for long borrows takes short ones.
    object: PhantomData<fn() -> K>,
}

impl<K: KernelObject> Kernel<K> {
    pub(super) fn new(prepared: PlannedKernel) -> Result<Self> {
        let params = prepared.info.params.iter().zip(Expectation::of_each(&prepared.info));
        for (index, (param, expected)) in params.enumerate() {
            let checked = expected.check(K::TYPE, param.desc.offset as usize);
            checked.map_err(|problem| prepared.bad_argument(index, problem))?;
        }
        Ok(Self { prepared, object: PhantomData })
    }

    /// Adds it to `queue`, after the work on other queues that its memory has to wait for.
    ///
    /// # Safety
    /// The kernel keeps to [its side](crate#what-stays-unsafe) over this `space`.
    #[inline]
    pub unsafe fn launch(
        &self,
        queue: &Queue,
        space: impl Into<IndexSpace>,
        object: K,
    ) -> Result<()> {
        // SAFETY: as the caller promises.
        unsafe {
            self.prepared.launch(queue, space.into(), K::TYPE.size, |packer| object.pack(0, packer))
        }
    }
}

impl<K> fmt::Debug for Kernel<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.prepared, f)
    }
}
