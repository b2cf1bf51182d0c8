//! Borrowed parts of a slice.

use super::slice::{DeviceSlice, Elements, pointer_argument, slice_owner};
use crate::arguments::{Argument, Description, Form, Packed, Packer};
use crate::error::failure;
use crate::{Plain, Result};
use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};
use sycl_rt::rust_api::Mode;

/// Some elements of a [`DeviceSlice`], to read. A kernel takes `&view`.
#[derive(Clone)]
pub struct DeviceView<'a, T>(Elements, PhantomData<&'a [T]>);

/// Some elements of a [`DeviceSlice`], to read and write. A kernel takes `&view` or `&mut view`.
pub struct DeviceViewMut<'a, T>(Elements, PhantomData<&'a mut [T]>);

slice_owner!(DeviceView<'_, T>);
slice_owner!(DeviceViewMut<'_, T>, writable);

impl<T> DeviceViewMut<'_, T> {
    /// Other views may have the same elements, since the scheduler then orders every use.
    pub(super) fn aliasing(elements: &Elements) -> Self {
        Self(Elements { part: elements.part.aliased(), ..*elements }, PhantomData)
    }
}

impl<T> DeviceSlice<T> {
    /// The elements in `range`.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<DeviceView<'_, T>> {
        Ok(DeviceView(self.within(range)?, PhantomData))
    }

    /// The elements in `range`, to write.
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<DeviceViewMut<'_, T>> {
        Ok(DeviceViewMut(self.within(range)?, PhantomData))
    }

    /// The elements before `middle`, and the rest. Work on one never waits for work on the other.
    ///
    /// ```
    /// use olsycl::{Device, DeviceMemory, Queue};
    ///
    /// let queue = Queue::new(Device::best()?)?;
    /// let mut memory = DeviceMemory::from_slice(queue.device(), &[1, 2, 3, 4])?;
    /// let (front, mut back) = memory.split_at_mut(2)?;
    /// queue.copy(&front, &mut back)?;
    /// assert_eq!(memory.to_vec()?, [1, 2, 1, 2]);
    /// # Ok::<(), olsycl::Error>(())
    /// ```
    pub fn split_at_mut(
        &mut self,
        middle: usize,
    ) -> Result<(DeviceViewMut<'_, T>, DeviceViewMut<'_, T>)> {
        let (front, back) = (self.within(..middle)?, self.within(middle..)?);
        Ok((DeviceViewMut(front, PhantomData), DeviceViewMut(back, PhantomData)))
    }

    /// Two views of all its elements, for a kernel that reads them through one capture and writes
    /// them through another.
    pub fn in_place(&mut self) -> (DeviceView<'_, T>, DeviceViewMut<'_, T>) {
        let output = DeviceViewMut::aliasing(self.elements());
        (DeviceView(output.0.clone(), PhantomData), output)
    }

    fn within(&self, range: impl RangeBounds<usize>) -> Result<Elements> {
        let start = match range.start_bound() {
            Bound::Included(start) => *start,
            Bound::Excluded(before) => before.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(last) => last.saturating_add(1),
            Bound::Excluded(end) => *end,
            Bound::Unbounded => self.len().max(start),
        };
        let len = (end.checked_sub(start))
            .ok_or_else(|| failure!(Argument, "the range {start}..{end} ends before it starts"))?;
        let whole = self.elements();
        Ok(Elements { part: whole.part.within(self.locate(start, len)?), len, ..*whole })
    }
}
