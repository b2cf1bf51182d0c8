//! An array that follows its kernels from device to device.

use crate::error::failure;
use crate::{Accessor, AccessorMut, Error, Plain, Range, Result};
use std::alloc::Layout;
use std::sync::Arc;
use std::{fmt, ptr, slice};
use sycl_rt::rust_api::{Mode, Part};

/// An array of `D` dimensions that moves to whichever device uses it, as a `sycl::buffer` does.
///
/// Kernels take it through an [`Accessor`] or an [`AccessorMut`]. The CPU works on the host's
/// elements in place, and a GPU on a copy, which comes back when the host asks. Dropping it waits
/// for the work that uses the host's elements.
///
/// ```
/// let mut picture = olsycl::Buffer::with_range([2, 3], vec![0.5_f32; 6])?;
/// picture.as_mut_slice()?[4] = 1.0;
/// assert_eq!(picture.as_slice()?[3..], [0.5, 1.0, 0.5]);
/// # Ok::<(), olsycl::Error>(())
/// ```
pub struct Buffer<T, const D: usize = 1> {
    part: Part,
    /// Its length is zero, so that no reference covers the elements while kernels use them. The
    /// runtime shares it, since a graph may outlive the buffer.
    host: Arc<Vec<T>>,
    len: usize,
    range: Range<D>,
}

impl<T: Plain> From<Vec<T>> for Buffer<T> {
    fn from(values: Vec<T>) -> Self {
        Self::adopt(values.len().into(), values)
    }
}

impl<T: Plain, const D: usize> Buffer<T, D> {
    /// A buffer of `values`, which fill `range` row by row. For one dimension, `from` does.
    pub fn with_range(range: impl Into<Range<D>>, values: Vec<T>) -> Result<Self> {
        let range = range.into();
        if range.volume() != Some(values.len()) {
            let (count, sizes) = (values.len(), range.0);
            return Err(failure!(Argument, "{count} elements do not make a buffer of {sizes:?}"));
        }
        Ok(Self::adopt(range, values))
    }

    fn adopt(range: Range<D>, mut host: Vec<T>) -> Self {
        let (len, layout) = (host.len(), Layout::for_value(&*host));
        // SAFETY: the elements need no drop.
        unsafe { host.set_len(0) };
        let (start, host) = (host.as_mut_ptr(), Arc::new(host));
        // SAFETY: the vector never grows, and the host reaches its elements only after `lend`.
        let part = unsafe { Part::movable(start.cast(), layout, Arc::clone(&host)) };
        Self { part, host, len, range }
    }

    pub(super) fn part(&self) -> &Part {
        &self.part
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// Waits until the host may use the elements so, and gives their address.
    fn lend(&self, mode: Mode) -> Result<*mut T> {
        self.part.lend(mode).map_err(Error::sycl)?;
        Ok(ptr::with_exposed_provenance_mut(self.part.address()))
    }

    /// Its size along each dimension.
    pub fn range(&self) -> Range<D> {
        self.range
    }

    /// An argument through which a kernel reads it.
    pub fn accessor(&self) -> Accessor<'_, T, D> {
        Accessor::new(&self.part, self.range)
    }

    /// An argument through which a kernel reads and writes it.
    pub fn accessor_mut(&mut self) -> AccessorMut<'_, T, D> {
        AccessorMut::new(&mut self.part, self.range)
    }

    /// Its elements, row by row, once the kernels that write them are done.
    pub fn as_slice(&self) -> Result<&[T]> {
        // SAFETY: the elements are initialised, and nothing writes them during a shared borrow.
        Ok(unsafe { slice::from_raw_parts(self.lend(Mode::Read)?, self.len) })
    }

    /// Its elements, once the kernels that use them are done.
    pub fn as_mut_slice(&mut self) -> Result<&mut [T]> {
        // SAFETY: the elements are initialised, and no work uses them.
        Ok(unsafe { slice::from_raw_parts_mut(self.lend(Mode::Write)?, self.len) })
    }

    /// As [`as_mut_slice`](Self::as_mut_slice), and gives the elements back. They are copied only
    /// if a graph still has them.
    pub fn into_vec(self) -> Result<Vec<T>> {
        let start = self.lend(Mode::Write)?;
        drop(self.part);
        // SAFETY: that many elements are initialised, and no work uses them. A graph cannot be
        // replayed without a borrow of the buffer.
        Ok(unsafe {
            match Arc::try_unwrap(self.host) {
                Ok(mut host) => {
                    host.set_len(self.len);
                    host
                }
                Err(_shared) => slice::from_raw_parts(start, self.len).to_vec(),
            }
        })
    }
}

impl<T, const D: usize> fmt::Debug for Buffer<T, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Buffer").field("range", &self.range.0).finish()
    }
}
