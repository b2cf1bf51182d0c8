//! Conversions to and from the `ndarray` crate's arrays. Memory holds them row by row.

use crate::error::failure;
use crate::{Buffer, Device, DeviceMemory, DeviceSlice, Error, Plain, Result};
use ndarray::{Array, ArrayView, ArrayViewMut, Dim, Dimension, IntoDimension, ShapeError};
use std::borrow::Cow;

fn row_by_row<'a, T: Plain, S: Dimension>(view: &ArrayView<'a, T, S>) -> Cow<'a, [T]> {
    view.to_slice().map_or_else(|| view.iter().copied().collect(), Cow::Borrowed)
}

fn misfit(error: ShapeError) -> Error {
    failure!(Argument, "the elements do not make an array of that shape: {error}")
}

impl<T: Plain> DeviceMemory<T> {
    /// A copy of `view`, whatever its strides.
    pub fn from_view(device: Device, view: ArrayView<T, impl Dimension>) -> Result<Self> {
        Self::from_slice(device, &row_by_row(&view))
    }
}

impl<T: Plain> DeviceSlice<T> {
    /// Copies `view` over the elements from `start` on.
    pub fn write_view(&mut self, start: usize, view: ArrayView<T, impl Dimension>) -> Result<()> {
        self.write(start, &row_by_row(&view))
    }

    /// A copy of every element, as an array of this shape.
    pub fn to_array<S: IntoDimension>(&self, shape: S) -> Result<Array<T, S::Dim>> {
        Array::from_shape_vec(shape.into_dimension(), self.to_vec()?).map_err(misfit)
    }
}

impl<T: Plain, const D: usize> Buffer<T, D>
where
    [usize; D]: IntoDimension<Dim = Dim<[usize; D]>>,
    Dim<[usize; D]>: Dimension,
{
    /// A copy of `view`, whatever its strides.
    pub fn from_view(view: ArrayView<T, Dim<[usize; D]>>) -> Result<Self> {
        let range: [usize; D] = std::array::from_fn(|axis| view.shape()[axis]);
        Self::with_range(range, row_by_row(&view).into_owned())
    }

    /// As [`as_slice`](Self::as_slice), with the buffer's shape.
    pub fn view(&self) -> Result<ArrayView<'_, T, Dim<[usize; D]>>> {
        ArrayView::from_shape(self.range().0.into_dimension(), self.as_slice()?).map_err(misfit)
    }

    /// As [`as_mut_slice`](Self::as_mut_slice), with the buffer's shape.
    pub fn view_mut(&mut self) -> Result<ArrayViewMut<'_, T, Dim<[usize; D]>>> {
        let shape = self.range().0.into_dimension();
        ArrayViewMut::from_shape(shape, self.as_mut_slice()?).map_err(misfit)
    }
}
