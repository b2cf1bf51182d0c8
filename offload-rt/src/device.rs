//! Platforms and their devices, all of which live as long as the process.
//!
//! There is one platform for each back end. It starts its driver when its devices are first asked
//! for, so a program pays only for the drivers that it looks at.

use crate::backend::{Driver, FoundDevice, NativeDriver, PeerAccess};
use crate::block_pool::BlockPool;
use crate::settings::{Selection, Settings};
use crate::{
    DeviceInfo, DeviceKind, Error, ErrorKind, MemoryKind, Result, cpu, cuda, failure, hip,
};
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

/// What a platform is built on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Backend {
    /// NVIDIA's driver.
    Cuda,
    /// AMD's HIP, through a plug-in.
    Hip,
    /// The thread pool.
    Cpu,
    /// Nothing: its one device only labels host pointers.
    Host,
}

impl Backend {
    /// In the order of [`platforms`].
    pub(crate) const ALL: [Self; 4] = [Self::Cuda, Self::Hip, Self::Cpu, Self::Host];
}

/// The devices of one back end.
pub struct Platform {
    backend: Backend,
    settings: &'static Settings,
    devices: OnceLock<Result<Vec<Device>>>,
}

/// Every platform, with or without devices: GPUs, the CPU, then the host. No driver is started.
///
/// Fails if `OLSYCL_DEVICES` or `OLSYCL_NUM_THREADS` cannot be understood.
pub fn platforms() -> Result<&'static [Platform]> {
    static PLATFORMS: OnceLock<Result<[Platform; Backend::ALL.len()]>> = OnceLock::new();
    let platforms = PLATFORMS.get_or_init(|| {
        let settings = Settings::get()?;
        // Read the process's CPU affinity now, while on one of the program's own threads.
        crate::thread::affinity::process();
        Ok(Backend::ALL.map(|backend| Platform { backend, settings, devices: OnceLock::new() }))
    });
    Ok(platforms.as_ref().map_err(Error::clone)?)
}

/// Every device, in the order of [`platforms`].
///
/// A missing or broken driver only leaves its devices out, but a bad setting is an error.
pub fn devices() -> Result<Vec<&'static Device>> {
    let mut devices = Vec::new();
    for platform in platforms()? {
        match platform.found() {
            Ok(found) => devices.extend(found),
            Err(error) if error.kind() == ErrorKind::InvalidValue => return Err(error.clone()),
            Err(_) => {}
        }
    }
    Ok(devices)
}

impl Platform {
    /// What it is built on.
    pub fn backend(&self) -> Backend {
        self.backend
    }

    /// Its name.
    pub fn name(&self) -> &'static str {
        match self.backend {
            Backend::Cuda => "CUDA",
            Backend::Hip => "HIP",
            Backend::Cpu => "CPU",
            Backend::Host => "Host",
        }
    }

    /// Who made its driver.
    pub fn vendor(&self) -> &'static str {
        match self.backend {
            Backend::Cuda => "NVIDIA",
            Backend::Hip => "AMD",
            Backend::Cpu | Backend::Host => "olsycl",
        }
    }

    /// The version of olsycl, which implements every platform.
    pub fn version(&self) -> &'static str {
        env!("CARGO_PKG_VERSION")
    }

    /// Its devices, in the driver's order.
    pub fn devices(&'static self) -> &'static [Device] {
        self.found().as_deref().unwrap_or_default()
    }

    /// The reason why it has no devices, if it has none.
    pub fn absence(&'static self) -> Option<&'static Error> {
        self.found().as_ref().err()
    }

    fn found(&'static self) -> &'static Result<Vec<Device>> {
        self.devices.get_or_init(|| {
            let found = self.discover()?.into_iter().enumerate();
            let device = |(index, (info, driver))| Device {
                platform: self,
                index,
                info,
                driver,
                pool: BlockPool::default(),
            };
            Ok(found.map(device).collect())
        })
    }

    fn discover(&self) -> Result<Vec<FoundDevice>> {
        let wanted = |selection: &Selection| match selection {
            Selection::Only(numbers) if numbers.is_empty() => {
                Err(failure!(NotFound, "OLSYCL_DEVICES leaves it out"))
            }
            _ => Ok(()),
        };
        match self.backend {
            Backend::Cuda => {
                wanted(&self.settings.cuda)?;
                cuda::discover(&self.settings.cuda)
            }
            Backend::Hip => {
                wanted(&self.settings.hip)?;
                hip::discover(&self.settings.hip, self.settings.names_devices)
            }
            Backend::Cpu => wanted(&self.settings.cpu).map(|()| vec![cpu::discover()]),
            Backend::Host => Ok(vec![(cpu::host_info(), None)]),
        }
    }
}

impl PartialEq for Platform {
    fn eq(&self, other: &Self) -> bool {
        self.backend == other.backend
    }
}

impl Eq for Platform {}

impl fmt::Debug for Platform {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

/// Holds memory and runs kernels. The host device is the exception: it only labels host pointers.
pub struct Device {
    platform: &'static Platform,
    /// Its position in [`Platform::devices`].
    pub(crate) index: usize,
    info: DeviceInfo,
    pub(crate) driver: Option<Box<dyn Driver>>,
    pub(crate) pool: BlockPool,
}

impl Device {
    /// The platform that lists it.
    pub fn platform(&self) -> &'static Platform {
        self.platform
    }

    /// Its properties.
    pub fn info(&self) -> &DeviceInfo {
        &self.info
    }

    /// The number of its [architecture](device_image::Target::architecture), or 0.
    pub fn architecture(&self) -> u64 {
        self.driver.as_ref().map_or(0, |driver| driver.target().architecture())
    }

    /// The bytes of its memory that are free now, with the blocks that the runtime keeps for reuse.
    pub fn free_memory(&self) -> Result<u64> {
        let free = self.driver()?.free_memory()? + self.pool.bytes_of(MemoryKind::Device) as u64;
        Ok(free.min(self.info.global_memory_bytes))
    }

    /// What its kernels could do with the device memory of `peer`.
    pub fn peer_access(&self, peer: &Self) -> Result<PeerAccess> {
        if self == peer {
            return Ok(PeerAccess { is_possible: true, has_atomics: true });
        }
        self.driver()?.peer_access(peer.driver()?)
    }

    /// Lets its kernels use the device memory of `peer`, until the process ends.
    pub fn enable_peer_access(&self, peer: &Self) -> Result<()> {
        if !self.peer_access(peer)?.is_possible {
            return Err(failure!(Unsupported, "{self} cannot reach the memory of {peer}"));
        }
        if self == peer { Ok(()) } else { self.driver()?.reach(peer.driver()?) }
    }

    /// Its `CUdevice` or `hipDevice_t`.
    pub fn native_device(&self) -> Result<usize> {
        Ok(self.native()?.device())
    }

    /// Its primary `CUcontext`.
    pub fn native_context(&self) -> Result<usize> {
        self.native()?
            .context()?
            .ok_or_else(|| failure!(Unsupported, "{self} has no native context"))
    }

    /// Makes it the calling thread's current context in CUDA, or its current device in HIP.
    pub fn make_current(&self) -> Result<()> {
        self.native()?.make_current()
    }

    pub(crate) fn native(&self) -> Result<&dyn NativeDriver> {
        self.driver()?.native().ok_or_else(|| failure!(Unsupported, "{self} has no native objects"))
    }

    pub(crate) fn is_gpu(&self) -> bool {
        self.info.kind == DeviceKind::Gpu
    }

    pub(crate) fn driver(&self) -> Result<&dyn Driver> {
        self.driver.as_deref().ok_or_else(|| {
            failure!(
                Unsupported,
                "the host device only labels host pointers; use the CPU device or a GPU"
            )
        })
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Device {}

impl Hash for Device {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.info.selector)
    }
}

impl fmt::Display for Device {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} ({})", self.info.selector, self.info.name)
    }
}
