//! Buffers as arguments.

use crate::arguments::{Argument, Description, Form, Packed, Packer, Plain, Window};
use crate::error::failure;
use crate::{Buffer, Range, Result};
use std::fmt;
use std::marker::PhantomData;
use sycl_rt::rust_api::{Mode, Part};

/// The part of a [`Buffer`] that a kernel reads: a `sycl::accessor` in `read` mode.
///
/// ```
/// let picture = olsycl::Buffer::with_range([480, 640], vec![0_u8; 480 * 640])?;
/// let without_border = picture.accessor().within([1, 1], [478, 638])?;
/// assert!(picture.accessor().within([1, 1], [480, 640]).is_err());
/// # Ok::<(), olsycl::Error>(())
/// ```
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Accessor<'a, T, const D: usize = 1> {
    part: &'a Part,
    window: Window<D>,
    buffer: PhantomData<&'a Buffer<T, D>>,
}

impl<'a, T: Plain, const D: usize> Accessor<'a, T, D> {
    pub(crate) fn new(part: &'a Part, range: Range<D>) -> Self {
        Self { part, window: Window::whole(range), buffer: PhantomData }
    }

    /// Narrows it to `range` elements from `offset` on, where the kernel's index 0 then lies.
    pub fn within(self, offset: impl Into<Range<D>>, range: impl Into<Range<D>>) -> Result<Self> {
        let (Range(offset), Range(range), outer) = (offset.into(), range.into(), self.window);
        if (0..D).any(|d| offset[d].checked_add(range[d]).is_none_or(|end| end > outer.range[d])) {
            return Err(failure!(
                Argument,
                "{range:?} elements from {offset:?} on do not fit in an accessor of {:?}",
                outer.range
            ));
        }
        let offset = std::array::from_fn(|d| outer.offset[d] + offset[d]);
        Ok(Self { window: Window { range, offset, ..outer }, ..self })
    }

    #[inline]
    fn bind(self, mode: Mode, at: usize, packer: &mut Packer<'a, '_>) -> Packed {
        packer.add_buffer(self.part, mode, at);
        self.window.pack(at, packer)
    }
}

impl<T: Plain, const D: usize> Argument for Accessor<'_, T, D> {
    const TYPE: &'static Description = &Description::of::<Self>(Form::Accessor {
        element: T::TYPE,
        dimensions: Range::<D>::DIMENSIONS,
        read_only: true,
    });

    #[inline]
    fn pack<'a>(self, at: usize, packer: &mut Packer<'a, '_>) -> Packed
    where
        Self: 'a,
    {
        self.bind(Mode::Read, at, packer)
    }
}

impl<T, const D: usize> fmt::Debug for Accessor<'_, T, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Window { range, offset, .. } = &self.window;
        f.debug_struct("Accessor").field("range", range).field("offset", offset).finish()
    }
}

/// The part of a [`Buffer`] that a kernel writes: a `sycl::accessor` in any mode but `read`.
///
/// ```
/// let mut samples = olsycl::Buffer::from(vec![0.0_f32; 100]);
/// let second_half = samples.accessor_mut().within(50, 50)?;
/// # Ok::<(), olsycl::Error>(())
/// ```
#[derive(Debug)]
#[repr(transparent)]
pub struct AccessorMut<'a, T, const D: usize = 1>(Accessor<'a, T, D>);

impl<'a, T: Plain, const D: usize> AccessorMut<'a, T, D> {
    pub(crate) fn new(part: &'a mut Part, range: Range<D>) -> Self {
        Self(Accessor::new(part, range))
    }

    /// As [`Accessor::within`].
    pub fn within(self, offset: impl Into<Range<D>>, range: impl Into<Range<D>>) -> Result<Self> {
        self.0.within(offset, range).map(Self)
    }
}

impl<T: Plain, const D: usize> Argument for AccessorMut<'_, T, D> {
    const TYPE: &'static Description = &Description::of::<Self>(Form::Accessor {
        element: T::TYPE,
        dimensions: Range::<D>::DIMENSIONS,
        read_only: false,
    });

    #[inline]
    fn pack<'a>(self, at: usize, packer: &mut Packer<'a, '_>) -> Packed
    where
        Self: 'a,
    {
        self.0.bind(Mode::Write, at, packer)
    }
}
