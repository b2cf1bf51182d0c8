//! The devices that can run kernels.

use crate::error::failure;
use crate::{Error, Result};
use offload_rt::DeviceKind;
use once_cell::sync::OnceCell;
use std::fmt;
use std::sync::LazyLock;

/// A GPU, or this machine's processors. `OLSYCL_DEVICES` chooses which ones a process sees.
///
/// ```
/// for device in olsycl::Device::all()? {
///     println!("{device} has {} MiB", device.memory_bytes() >> 20);
/// }
/// # Ok::<(), olsycl::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Device {
    pub(crate) runtime: &'static offload_rt::Device,
    /// Its place in [`Device::all`].
    pub(crate) index: usize,
}

impl Device {
    /// NVIDIA's GPUs, then AMD's, then the CPU.
    pub fn all() -> Result<&'static [Self]> {
        static ALL: LazyLock<Result<Vec<Device>>> = LazyLock::new(|| {
            let listed = offload_rt::devices().map_err(Error::runtime)?.into_iter();
            let workers = listed.filter(|device| device.info().kind != DeviceKind::Host);
            Ok(workers.zip(0..).map(|(runtime, index)| Device { runtime, index }).collect())
        });
        ALL.as_deref().map_err(Error::clone)
    }

    /// The first GPU, or without one the CPU.
    pub fn best() -> Result<Self> {
        Self::all()?.first().copied().ok_or_else(|| {
            failure!(NotFound, "none of the devices that OLSYCL_DEVICES names is present; unset it")
        })
    }

    /// The name that its maker gave it.
    pub fn name(self) -> &'static str {
        &self.runtime.info().name
    }

    /// How `OLSYCL_DEVICES` names it: `cpu`, `cuda:N` or `hip:N`.
    pub fn selector(self) -> &'static str {
        &self.runtime.info().selector
    }

    /// Whether it is a GPU.
    pub fn is_gpu(self) -> bool {
        self.runtime.info().kind == DeviceKind::Gpu
    }

    /// The size of its memory.
    pub fn memory_bytes(self) -> u64 {
        self.runtime.info().global_memory_bytes
    }

    /// The most work-items in a work-group.
    pub fn max_group_size(self) -> usize {
        self.runtime.info().max_group_size as usize
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.runtime, f)
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self.runtime, f)
    }
}

/// One value for each device, made when that device first needs it.
pub(crate) struct PerDevice<T>(OnceCell<Box<[OnceCell<T>]>>);

impl<T> PerDevice<T> {
    pub const fn new() -> Self {
        Self(OnceCell::new())
    }

    #[inline]
    pub fn get(&self, device: Device, make: impl FnOnce() -> Result<T>) -> Result<&T> {
        let empty = || Ok(Device::all()?.iter().map(|_| OnceCell::new()).collect());
        self.0.get_or_try_init(empty)?[device.index].get_or_try_init(make)
    }
}
