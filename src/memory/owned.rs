//! The three kinds of allocation that never move.

use super::slice::{DeviceSlice, Elements, pointer_argument, slice_owner};
use crate::arguments::{Argument, Description, Form, Packed, Packer};
use crate::error::failure;
use crate::{Device, Error, Plain, Result};
use offload_rt::MemoryKind;
use std::marker::PhantomData;
use std::slice;
use sycl_rt::rust_api::Mode;

/// An array in one device's memory: what `sycl::malloc_device` gives. Most of its methods are
/// those of [`DeviceSlice`]. Dropping it waits for nothing.
///
/// ```
/// use olsycl::{Device, DeviceMemory};
///
/// let mut memory = DeviceMemory::from_slice(Device::best()?, &[1, 2, 3, 4])?;
/// memory.write(2, &[30])?;
/// let mut middle = [0; 2];
/// memory.read(1, &mut middle)?;
/// assert_eq!((middle, memory.to_vec()?), ([2, 30], vec![1, 2, 30, 4]));
/// # Ok::<(), olsycl::Error>(())
/// ```
pub struct DeviceMemory<T>(Elements, PhantomData<T>);

/// An array in page-locked host memory: what `sycl::malloc_host` gives. A GPU copies to and from
/// it without holding up the caller, and kernels reach it over the bus.
///
/// ```
/// use olsycl::{Device, DeviceMemory, PinnedMemory, Queue};
///
/// let queue = Queue::new(Device::best()?)?;
/// let mut staging = PinnedMemory::zeroed(queue.device(), 2)?;
/// let mut memory = DeviceMemory::zeroed(queue.device(), 2)?;
/// staging.as_mut_slice()?[1] = 7;
/// queue.copy(&staging, &mut memory)?;
/// assert_eq!(memory.to_vec()?, [0, 7]);
/// # Ok::<(), olsycl::Error>(())
/// ```
pub struct PinnedMemory<T>(Elements, PhantomData<T>);

/// An array whose pages move between the host and one device as each touches them: what
/// `sycl::malloc_shared` gives.
pub struct SharedMemory<T>(Elements, PhantomData<T>);

macro_rules! constructors {
    ($($owner:ident is $kind:ident),*) => {$(
        slice_owner!($owner<T>, writable);

        impl<T: Plain> $owner<T> {
            /// `len` elements whose bytes are all zero.
            pub fn zeroed(device: Device, len: usize) -> Result<Self> {
                let memory = Self::uninitialised(device, len)?;
                let (start, bytes) = (memory.as_ptr().cast_mut().cast(), memory.0.part.bytes());
                // SAFETY: the range is the new allocation.
                unsafe { offload_rt::fill(device.runtime, start, &[0], bytes) }
                    .map_err(Error::runtime)?;
                Ok(memory)
            }

            /// A copy of `values`.
            pub fn from_slice(device: Device, values: &[T]) -> Result<Self> {
                let mut memory = Self::uninitialised(device, values.len())?;
                memory.write(0, values)?;
                Ok(memory)
            }

            /// The caller overwrites it before anything reads it.
            pub(crate) fn uninitialised(device: Device, len: usize) -> Result<Self> {
                Ok(Self(allocate::<T>(device, MemoryKind::$kind, len)?, PhantomData))
            }
        }
    )*};
}

constructors!(DeviceMemory is Device, PinnedMemory is Host, SharedMemory is Managed);

fn allocate<T>(device: Device, kind: MemoryKind, len: usize) -> Result<Elements> {
    if kind == MemoryKind::Managed && !device.runtime.info().has_concurrent_managed_access {
        return Err(failure!(
            Unsupported,
            "the host cannot touch shared memory while {device} runs any kernel; use PinnedMemory \
             or a Buffer"
        ));
    }
    let mut elements = Elements::allocate::<T>(device, kind, len)?;
    elements.part.is_lent = kind != MemoryKind::Device;
    Ok(elements)
}

impl<T: Plain> PinnedMemory<T> {
    /// Memory for one copy, of which the host never takes a reference.
    pub(crate) fn into_staging(mut self) -> DeviceMemory<T> {
        self.0.part.is_lent = false;
        DeviceMemory(self.0, PhantomData)
    }
}

macro_rules! host_slices {
    ($($owner:ident),*) => {$(
        impl<T: Plain> $owner<T> {
            /// Its elements, once the commands that write them are done.
            pub fn as_slice(&self) -> Result<&[T]> {
                self.0.part.lend(Mode::Read).map_err(Error::sycl)?;
                // SAFETY: they are initialised, and nothing writes them during a shared borrow.
                Ok(unsafe { slice::from_raw_parts(self.as_ptr(), self.len()) })
            }

            /// Its elements, once the commands that use them are done.
            pub fn as_mut_slice(&mut self) -> Result<&mut [T]> {
                self.0.part.lend(Mode::Write).map_err(Error::sycl)?;
                // SAFETY: they are initialised, and nothing uses them during this borrow.
                Ok(unsafe { slice::from_raw_parts_mut(self.as_mut_ptr(), self.len()) })
            }
        }
    )*};
}

host_slices!(PinnedMemory, SharedMemory);
