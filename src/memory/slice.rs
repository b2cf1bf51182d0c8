//! Elements that never move, whoever owns them.

use crate::arguments::{Argument, ArgumentError, Description, Form, Packed, Packer};
use crate::error::failure;
use crate::{Device, Error, Plain, Result};
use offload_rt::MemoryKind;
use std::alloc::Layout;
use std::marker::PhantomData;
use std::ops::Range;
use std::{fmt, ptr};
use sycl_rt::rust_api::{Mode, Part};

/// What a reference to a [`DeviceSlice`] points to.
#[derive(Clone)]
pub(crate) struct Elements {
    pub part: Part,
    pub device: Device,
    pub kind: MemoryKind,
    pub len: usize,
}

impl Elements {
    /// They are uninitialised.
    pub fn allocate<T>(device: Device, kind: MemoryKind, len: usize) -> Result<Self> {
        let layout = Layout::array::<T>(len).map_err(|_| {
            failure!(OutOfResources, "cannot allocate {len} elements of {} bytes", size_of::<T>())
        })?;
        let part = Part::allocate(device.runtime, kind, layout).map_err(Error::sycl)?;
        Ok(Self { part, device, kind, len })
    }

    /// # Safety
    /// They are `T`s. The result is borrowed mutably only if the caller may write them.
    #[inline(always)]
    pub unsafe fn as_slice<T>(&self) -> *mut DeviceSlice<T> {
        let address = ptr::with_exposed_provenance_mut(ptr::from_ref(self).expose_provenance());
        ptr::slice_from_raw_parts_mut::<()>(address, 0) as *mut DeviceSlice<T>
    }

    #[cold]
    fn check_reached_from(&self, other: Device) -> Result<()> {
        let is_kin = !other.is_gpu() || other.runtime.platform() == self.device.runtime.platform();
        if self.kind == MemoryKind::Host && is_kin {
            return Ok(());
        }
        Err(failure!(
            Argument,
            "the memory is on {}, but the queue is on {other}; copy it there, or use a Buffer",
            self.device
        ))
    }
}

/// Elements at a fixed address, as `[T]` is to `Vec<T>`. [`DeviceMemory`](crate::DeviceMemory),
/// [`PinnedMemory`](crate::PinnedMemory), [`SharedMemory`](crate::SharedMemory) and their views
/// all dereference to it.
///
/// A kernel takes `&DeviceSlice<T>` as a `const T *`, and `&mut DeviceSlice<T>` as a `T *`. The
/// methods first wait for the work that they conflict with.
///
/// ```
/// use olsycl::{Device, DeviceMemory, DeviceSlice};
///
/// fn last(values: &DeviceSlice<i32>) -> olsycl::Result<i32> {
///     values.get(values.len() - 1)
/// }
///
/// let memory = DeviceMemory::from_slice(Device::best()?, &[1, 2, 3, 4])?;
/// assert_eq!((last(&memory)?, last(&memory.slice(..2)?)?), (4, 2));
/// # Ok::<(), olsycl::Error>(())
/// ```
// It is unsized, so that `mem::swap` cannot carry a view's elements beyond their borrow, and so that
// `&memory.slice(..)?` coerces to it. It covers no bytes, and only its address counts.
#[repr(transparent)]
pub struct DeviceSlice<T>(PhantomData<T>, [()]);

impl<T> DeviceSlice<T> {
    #[inline(always)]
    pub(crate) fn elements(&self) -> &Elements {
        // SAFETY: every reference comes from `Elements::as_slice`, and borrows their owner.
        unsafe { &*ptr::with_exposed_provenance(ptr::from_ref(self).addr()) }
    }

    /// The device that holds it, or for pinned memory, that pinned it.
    #[inline]
    pub fn device(&self) -> Device {
        self.elements().device
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.elements().len
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Its address on the device. What a kernel does through this is not tracked.
    pub fn as_ptr(&self) -> *const T {
        ptr::with_exposed_provenance(self.elements().part.address())
    }

    /// As [`as_ptr`](Self::as_ptr), for a kernel that writes.
    pub fn as_mut_ptr(&mut self) -> *mut T {
        self.as_ptr().cast_mut()
    }

    /// The bytes of `count` elements from `start` on.
    pub(super) fn locate(&self, start: usize, count: usize) -> Result<Range<usize>> {
        let len = self.len();
        let end = start.checked_add(count).filter(|end| *end <= len).ok_or_else(|| {
            let subject = match count {
                1 => format!("element {start} does"),
                _ => format!("{count} elements from element {start} on do"),
            };
            failure!(Argument, "{subject} not fit in memory that holds {len}")
        })?;
        Ok(start * size_of::<T>()..end * size_of::<T>())
    }

    /// Copies `span` of its bytes from the host if `mode` overwrites them, and else to the host.
    ///
    /// # Safety
    /// `host` has that many bytes, and the copy leaves valid values on both sides.
    pub(super) unsafe fn copy(&self, span: Range<usize>, mode: Mode, host: *mut u8) -> Result<()> {
        let (own, bytes) = (self.as_ptr().cast::<u8>().wrapping_add(span.start), span.len());
        let (to, from) = match mode {
            Mode::Overwrite => (own.cast_mut(), host.cast_const()),
            _ => (host, own),
        };
        // SAFETY: as the caller promises, and no command that conflicts with it runs meanwhile.
        let copy = || unsafe { offload_rt::copy(self.device().runtime, to, from, bytes) };
        self.elements().part.on_host(span, mode, copy).map_err(Error::sycl)
    }

    #[inline(always)]
    pub(super) fn bind<'a>(&'a self, mode: Mode, at: usize, packer: &mut Packer<'a, '_>) -> Packed {
        let elements = self.elements();
        if elements.device.index != packer.device.index && !packer.reaches_all {
            elements.check_reached_from(packer.device).map_err(|it| ArgumentError::new(at, it))?;
        }
        packer.write_address(at, self.as_ptr());
        packer.add_use(&elements.part, mode);
        Ok(())
    }
}

impl<T: Plain> DeviceSlice<T> {
    /// Copies the elements from `start` on into `values`.
    pub fn read(&self, start: usize, values: &mut [T]) -> Result<()> {
        let span = self.locate(start, values.len())?;
        // SAFETY: both hold that many elements.
        unsafe { self.copy(span, Mode::Read, values.as_mut_ptr().cast()) }
    }

    /// Copies `values` over the elements from `start` on, which clears any fault of theirs.
    pub fn write(&mut self, start: usize, values: &[T]) -> Result<()> {
        let span = self.locate(start, values.len())?;
        // SAFETY: both hold that many elements, and `values` is only read.
        unsafe { self.copy(span, Mode::Overwrite, values.as_ptr().cast_mut().cast()) }
    }

    /// A copy of one element.
    pub fn get(&self, index: usize) -> Result<T> {
        let mut value = [T::zeroed()];
        self.read(index, &mut value).map(|()| value[0])
    }

    /// A copy of every element.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let mut values = vec![T::zeroed(); self.len()];
        self.read(0, &mut values)?;
        Ok(values)
    }
}

impl<T> fmt::Debug for DeviceSlice<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("DeviceSlice");
        fields.field("device", &self.device()).field("len", &self.len()).finish()
    }
}

/// Makes a reference to a type that dereferences to a slice a pointer argument.
macro_rules! pointer_argument {
    ($reference:ty, $mode:ident) => {
        impl<T: Plain> Argument for $reference {
            const TYPE: &'static Description = &Description::of::<*const T>(Form::Pointer {
                element: Some(T::TYPE),
                read_only: matches!(Mode::$mode, Mode::Read),
            });

            #[inline(always)]
            fn pack<'a>(self, at: usize, packer: &mut Packer<'a, '_>) -> Packed
            where
                Self: 'a,
            {
                DeviceSlice::<T>::bind(self, Mode::$mode, at, packer)
            }
        }
    };
}

pointer_argument!(&DeviceSlice<T>, Read);
pointer_argument!(&mut DeviceSlice<T>, Write);

/// Makes a struct whose first field is the `Elements` of its `T`s stand for a slice of them.
macro_rules! slice_owner {
    ($owner:ty) => {
        impl<T> std::ops::Deref for $owner {
            type Target = DeviceSlice<T>;

            #[inline(always)]
            fn deref(&self) -> &DeviceSlice<T> {
                // SAFETY: its elements are `T`s.
                unsafe { &*self.0.as_slice() }
            }
        }

        impl<T> std::fmt::Debug for $owner {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Debug::fmt(&**self, f)
            }
        }

        pointer_argument!(&$owner, Read);
    };
    ($owner:ty, writable) => {
        slice_owner!($owner);

        impl<T> std::ops::DerefMut for $owner {
            #[inline(always)]
            fn deref_mut(&mut self) -> &mut DeviceSlice<T> {
                // SAFETY: its elements are `T`s, which it may write.
                unsafe { &mut *self.0.as_slice() }
            }
        }

        pointer_argument!(&mut $owner, Write);
    };
}

pub(super) use {pointer_argument, slice_owner};
