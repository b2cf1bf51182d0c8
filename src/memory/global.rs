//! A kernel's `device_global` variables.

use super::slice::Elements;
use crate::arguments::{ArgumentError, Packed, Packer};
use crate::device::PerDevice;
use crate::{Device, DeviceViewMut, Plain, Result};
use offload_rt::MemoryKind;
use std::fmt;
use std::marker::PhantomData;
use sycl_rt::rust_api::Mode;

/// A `device_global` variable, of which each device has its own. `olsycl-build` makes a static for
/// each. It holds one `T`, or for an array its elements.
pub struct DeviceGlobal<T> {
    id: &'static str,
    len: usize,
    /// The first bytes of its value, after which come zeroes.
    initial: &'static [u8],
    mode: Mode,
    storage: PerDevice<Elements>,
    elements: PhantomData<T>,
}

impl<T: Plain> DeviceGlobal<T> {
    /// # Safety
    /// `initial` and the zeroes after it are `len` valid elements.
    #[doc(hidden)]
    pub const unsafe fn new(
        id: &'static str,
        len: usize,
        initial: &'static [u8],
        read_only: bool,
    ) -> Self {
        assert!(initial.len() <= len * size_of::<T>());
        let mode = if read_only { Mode::Read } else { Mode::Write };
        Self { id, len, initial, mode, storage: PerDevice::new(), elements: PhantomData }
    }

    /// The variable on `device`, to read, write, fill or copy as any other memory.
    pub fn on(&self, device: Device) -> Result<DeviceViewMut<'_, T>> {
        self.elements(device).map(DeviceViewMut::aliasing)
    }

    /// Gives it to a kernel that uses it.
    #[doc(hidden)]
    pub fn bind<'a>(&'a self, packer: &mut Packer<'a, '_>) -> Packed {
        let Elements { part, .. } =
            self.elements(packer.device).map_err(ArgumentError::unplaced)?;
        packer.add_use(part, self.mode);
        packer.constant(self.id, Some(part.address()));
        Ok(())
    }

    fn elements(&self, device: Device) -> Result<&Elements> {
        self.storage.get(device, || {
            let mut elements = Elements::allocate::<T>(device, MemoryKind::Device, self.len)?;
            if offload_rt::check::is_on() {
                // It is never freed, which is no leak.
                offload_rt::check::exempt(elements.part.address());
            }
            // Launches do not borrow it.
            elements.part = elements.part.aliased();
            let mut bytes = self.initial.to_vec();
            bytes.resize(elements.part.bytes(), 0);
            // SAFETY: they are `T`s, and these are their bytes.
            unsafe {
                (*elements.as_slice::<T>()).copy(
                    0..bytes.len(),
                    Mode::Overwrite,
                    bytes.as_mut_ptr(),
                )?
            };
            Ok(elements)
        })
    }
}

impl<T> fmt::Debug for DeviceGlobal<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DeviceGlobal").field("id", &self.id).field("len", &self.len).finish()
    }
}
