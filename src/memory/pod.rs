//! Moves other crates' types in and out of memory as bytes.

use crate::error::failure;
use crate::{Device, DeviceMemory, DeviceSlice, Plain, Result};
use bytemuck::Pod;
use sycl_rt::rust_api::Mode;

/// How many `To`s have the bytes of `count` `From`s.
pub(super) fn convert_count<From, To>(count: usize) -> Result<usize> {
    let (bytes, size) = (count * size_of::<From>(), size_of::<To>());
    if bytes.checked_rem(size) != Some(0) {
        let name = std::any::type_name::<To>();
        return Err(failure!(Argument, "{bytes} bytes are no whole number of `{name}`"));
    }
    Ok(bytes / size)
}

impl<T: Plain> DeviceMemory<T> {
    /// A copy of the bytes of `values`, which are of any type that implements [`Pod`]. This does
    /// not compile if `T` has a `bool` or padding.
    ///
    /// ```
    /// use olsycl::{Device, DeviceMemory};
    ///
    /// let pairs = DeviceMemory::<[f32; 2]>::from_pod(Device::best()?, &[1.0_f32, 2.0, 3.0, 4.0])?;
    /// assert_eq!((pairs.get(1)?, pairs.to_pod_vec::<f32>()?[0]), ([3.0, 4.0], 1.0));
    /// # Ok::<(), olsycl::Error>(())
    /// ```
    pub fn from_pod<P: Pod>(device: Device, values: &[P]) -> Result<Self> {
        let mut memory = Self::uninitialised(device, convert_count::<P, T>(values.len())?)?;
        memory.write_pod(0, values)?;
        Ok(memory)
    }
}

impl<T: Plain> DeviceSlice<T> {
    /// As [`write`](Self::write), from the bytes of `values`. `start` counts `T`s. See
    /// [`DeviceMemory::from_pod`].
    pub fn write_pod<P: Pod>(&mut self, start: usize, values: &[P]) -> Result<()> {
        const { T::TYPE.assert_is_pod() };
        let span = self.locate(start, convert_count::<P, T>(values.len())?)?;
        // SAFETY: both hold that many bytes, any of which make `T`s, and `values` is only read.
        unsafe { self.copy(span, Mode::Overwrite, values.as_ptr().cast_mut().cast()) }
    }

    /// A copy of its bytes as another type. See [`DeviceMemory::from_pod`].
    pub fn to_pod_vec<P: Pod>(&self) -> Result<Vec<P>> {
        const { T::TYPE.assert_is_pod() };
        let mut values = vec![P::zeroed(); convert_count::<T, P>(self.len())?];
        // SAFETY: both hold that many bytes, all of which are initialised.
        unsafe { self.copy(self.locate(0, self.len())?, Mode::Read, values.as_mut_ptr().cast())? };
        Ok(values)
    }
}
