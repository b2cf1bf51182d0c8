//! The devices that SYCL programs see: their discovery, the properties that the headers read, and
//! their aspects.

use crate::error::{Error, Result, c_string, failure};
use offload_rt::sync::lock;
use offload_rt::{Backend, CpuPart, DeviceInfo, DeviceKind};
use std::ffi::c_char;
use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock};

/// Where data can be: in host memory, which the CPU device uses too, or in one GPU's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemorySpace(u32);

impl MemorySpace {
    pub const HOST: Self = Self(0);
    pub const MAX_GPUS: usize = 63;

    pub fn gpu(device_index: usize) -> Self {
        Self(device_index as u32 + 1)
    }

    pub fn device_index(self) -> Option<usize> {
        (self.0 as usize).checked_sub(1)
    }
}

/// A value for each [`Device::index`], made on first use. Higher layers keep their own state in one.
pub type PerDevice<T> = [OnceLock<T>; MemorySpace::MAX_GPUS];

/// A C string that is never freed.
#[repr(transparent)]
struct StaticCStr(*const c_char);

// SAFETY: it is never changed.
unsafe impl Send for StaticCStr {}
// SAFETY: as for `Send`.
unsafe impl Sync for StaticCStr {}

impl From<&str> for StaticCStr {
    fn from(text: &str) -> Self {
        Self(c_string(text).into_raw())
    }
}

/// A SYCL device. It starts with the fields of `olsycl_device`, which the headers read directly.
#[repr(C)]
pub struct Device {
    is_cpu: u64,
    compute_units: u64,
    max_group_size: u64,
    local_memory_bytes: u64,
    name: StaticCStr,
    vendor: StaticCStr,
    version: StaticCStr,
    driver_version: StaticCStr,
    platform_name: StaticCStr,
    platform_vendor: StaticCStr,
    platform_version: StaticCStr,
    backend: u64,
    aspects: u64,
    selected_as_gpu: u64,
    vendor_id: u64,
    clock_mhz: u64,
    max_group_sizes: [u64; 3],
    sub_group_sizes: u64,
    vector_bytes: u64,
    memory_bytes: u64,
    max_allocation_bytes: u64,
    cache_bytes: u64,
    cache_line_bytes: u64,
    max_argument_bytes: u64,
    corrects_errors: u64,
    timer_resolution_ns: u64,
    architecture: u64,
    max_group_counts: [u64; 3],
    uuid: [u8; 16],
    pci_address: StaticCStr,
    model_id: u64,
    memory_clock_mhz: u64,
    memory_bus_bits: u64,
    pub parent: Option<&'static Device>,
    partition_property: u64,
    partition_domain: u64,

    pub offload: &'static offload_rt::Device,
    /// For a sub-device, its compute units.
    pub part: Option<&'static CpuPart>,
    /// Its position in [`all`], or that of the device that it is a part of.
    pub index: usize,
    /// Where a buffer's data must be for this device's kernels.
    pub space: MemorySpace,
    /// Bit n is set while the program has enabled access to the device with index n.
    peers: AtomicU64,
}

impl Device {
    fn new(index: usize, offload: &'static offload_rt::Device, cpu_is_gpu_fallback: bool) -> Self {
        let (info, platform) = (offload.info(), offload.platform());
        let is_cpu = info.kind == DeviceKind::Cpu;
        Self {
            is_cpu: is_cpu.into(),
            compute_units: info.compute_units.into(),
            max_group_size: info.max_group_size.into(),
            local_memory_bytes: info.local_memory_bytes,
            name: info.name.as_str().into(),
            vendor: info.vendor.as_str().into(),
            version: version_of(info).as_str().into(),
            driver_version: info.driver_version.as_str().into(),
            platform_name: platform.name().into(),
            platform_vendor: platform.vendor().into(),
            platform_version: platform.version().into(),
            backend: match platform.backend() {
                Backend::Cpu | Backend::Host => 0,
                Backend::Cuda => 1,
                Backend::Hip => 2,
            },
            aspects: aspects_of(info),
            selected_as_gpu: (!is_cpu || cpu_is_gpu_fallback).into(),
            vendor_id: info.vendor_id.into(),
            clock_mhz: info.clock_mhz.into(),
            max_group_sizes: info.max_group_extent.map(u64::from),
            sub_group_sizes: info.sub_group_sizes.iter().copied().map(u64::from).sum(),
            vector_bytes: info.vector_bytes.into(),
            memory_bytes: info.global_memory_bytes,
            max_allocation_bytes: info.max_allocation_bytes,
            cache_bytes: info.cache_bytes,
            cache_line_bytes: info.cache_line_bytes.into(),
            max_argument_bytes: info.max_argument_bytes as u64,
            corrects_errors: info.has_error_correction.into(),
            timer_resolution_ns: info.timer_resolution_ns.into(),
            architecture: offload.architecture(),
            max_group_counts: info.max_group_count,
            uuid: info.uuid.unwrap_or_default(),
            pci_address: info.pci_address.as_deref().unwrap_or_default().into(),
            model_id: info.model_id().unwrap_or(0).into(),
            memory_clock_mhz: info.memory_clock_mhz.into(),
            memory_bus_bits: info.memory_bus_bits.into(),
            parent: None,
            partition_property: 0,
            partition_domain: 0,
            part: None,
            peers: AtomicU64::new(0),
            offload,
            index,
            space: if is_cpu { MemorySpace::HOST } else { MemorySpace::gpu(index) },
        }
    }

    /// The SYCL device that wraps an Offload device.
    pub fn over(offload: &offload_rt::Device) -> Option<&'static Self> {
        all().ok()?.iter().copied().find(|device| device.offload == offload)
    }

    /// Its sub-device with these compute units, made by a `sycl::info::partition_property` and a
    /// `partition_affinity_domain`. Asking again gives the same one, since none is ever freed.
    pub fn sub_device(&'static self, units: Range<usize>, partition: [u64; 2]) -> &'static Self {
        static MADE: Mutex<Vec<&Device>> = Mutex::new(Vec::new());
        let mut made = lock(&MADE);
        let is_same = |each: &&Self| {
            (each.parent, each.units()) == (Some(self), units.clone())
                && [each.partition_property, each.partition_domain] == partition
        };
        made.iter().copied().find(is_same).unwrap_or_else(|| {
            let device = &*Box::leak(Box::new(Self {
                compute_units: units.len() as u64,
                parent: Some(self),
                partition_property: partition[0],
                partition_domain: partition[1],
                part: Some(CpuPart::of(units)),
                ..Self::new(self.index, self.offload, self.selected_as_gpu != 0)
            }));
            made.push(device);
            device
        })
    }

    /// The numbers of its compute units, among those of the whole device.
    pub fn units(&self) -> Range<usize> {
        self.part.map_or(0..self.compute_units as usize, CpuPart::units)
    }

    /// Whether it is `other`, or was divided from that.
    pub fn is_within(&self, other: &Self) -> bool {
        self == other || self.parent.is_some_and(|parent| parent.is_within(other))
    }

    pub fn open_queue(&self) -> offload_rt::Result<Arc<offload_rt::Queue>> {
        match self.part {
            None => offload_rt::Queue::new(self.offload),
            Some(part) => offload_rt::Queue::on_part(self.offload, part),
        }
    }

    pub fn has_aspect(&self, number: u32) -> bool {
        self.aspects.checked_shr(number).is_some_and(|bits| bits & 1 != 0)
    }

    /// Disabling leaves the driver's mapping in place, since copies between the two use it too.
    pub fn set_peer_access(&self, peer: &Self, is_enabled: bool) -> Result<()> {
        let bit = 1 << peer.index;
        let before = if is_enabled {
            self.offload.enable_peer_access(peer.offload)?;
            self.peers.fetch_or(bit, Relaxed)
        } else {
            self.peers.fetch_and(!bit, Relaxed)
        };
        if self.index != peer.index && (before & bit != 0) == is_enabled {
            let (from, to) = (self.offload, peer.offload);
            let state = if is_enabled { "already" } else { "not" };
            return Err(failure!(Invalid, "access from {from} to {to} is {state} enabled"));
        }
        Ok(())
    }

    pub fn shares_platform_with(&self, other: &Self) -> bool {
        self.backend == other.backend
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

/// `info::device::version`. Programs parse its first numbers as `major.minor`, which for CUDA is the
/// compute capability, and expect an AMD processor's name.
fn version_of(info: &DeviceInfo) -> String {
    match info.architecture.strip_prefix("sm_").and_then(|sm| sm.parse::<u32>().ok()) {
        Some(sm) => format!("{}.{}", sm / 10, sm % 10),
        // Programs that test the number are used to OpenCL's for a CPU.
        None if info.kind == DeviceKind::Cpu => format!("3.0 ({})", info.architecture),
        None => info.architecture.clone(),
    }
}

/// Every device, GPUs first, with each platform's together. There is at least one.
pub fn all() -> Result<&'static [&'static Device]> {
    static ALL: OnceLock<Result<Vec<&'static Device>>> = OnceLock::new();
    ALL.get_or_init(discover).as_deref().map_err(Error::clone)
}

fn discover() -> Result<Vec<&'static Device>> {
    let mut found = offload_rt::devices().map_err(|error| failure!(Runtime, "{error}"))?;
    found.retain(|device| device.info().kind != DeviceKind::Host);
    found.truncate(MemorySpace::MAX_GPUS);
    if found.is_empty() {
        return Err(failure!(Runtime, "there is no SYCL device: {}", absences()));
    }
    let cpu_is_gpu_fallback = gpu_fallback()? && found[0].info().kind != DeviceKind::Gpu;
    let describe =
        |(index, device)| &*Box::leak(Box::new(Device::new(index, device, cpu_is_gpu_fallback)));
    Ok(found.into_iter().enumerate().map(describe).collect())
}

fn gpu_fallback() -> Result<bool> {
    let value = std::env::var_os("OLSYCL_GPU_FALLBACK").unwrap_or_default();
    match value.to_string_lossy().trim().to_ascii_lowercase().as_str() {
        "" => Ok(false),
        "cpu" => Ok(true),
        _ => Err(failure!(Runtime, "OLSYCL_GPU_FALLBACK is {value:?}; set it to cpu, or unset it")),
    }
}

/// Why each platform without devices has none.
fn absences() -> String {
    let platforms = offload_rt::platforms().unwrap_or_default().iter();
    let reasons =
        platforms.filter_map(|each| Some(format!("{}: {}", each.name(), each.absence()?)));
    reasons.collect::<Vec<_>>().join("; ")
}

/// What to tell a program whose selector refused every device.
pub fn none_selected() -> Error {
    let devices = match all() {
        Ok(devices) => devices,
        Err(error) => return error,
    };
    let names: Vec<_> = devices.iter().map(|device| device.offload.to_string()).collect();
    let mut message = format!("the selector accepts none of the devices: {}", names.join(", "));
    if devices.iter().all(|device| device.selected_as_gpu == 0) {
        message += &format!(
            ". There is no GPU ({}); set OLSYCL_GPU_FALLBACK=cpu to let gpu_selector_v take the CPU",
            absences()
        );
    }
    failure!(Runtime, "{message}")
}

/// The numbers of `sycl::aspect`, by name. Those that no device can have are left out.
const ASPECTS: [&str; 35] = [
    "cpu",
    "gpu",
    "accelerator",
    "custom",
    "emulated",
    "host_debuggable",
    "fp16",
    "fp64",
    "atomic64",
    "image",
    "online_compiler",
    "online_linker",
    "queue_profiling",
    "usm_device_allocations",
    "usm_host_allocations",
    "usm_atomic_host_allocations",
    "usm_shared_allocations",
    "usm_atomic_shared_allocations",
    "usm_system_allocations",
    "ext_oneapi_limited_graph",
    "ext_oneapi_graph",
    "ext_intel_pci_address",
    "ext_intel_device_id",
    "ext_intel_device_info_uuid",
    "ext_intel_free_memory",
    "ext_intel_memory_clock_rate",
    "ext_intel_memory_bus_width",
    "ext_intel_max_mem_bandwidth",
    "ext_oneapi_native_assert",
    "ext_oneapi_ballot_group",
    "ext_oneapi_fixed_size_group",
    "ext_oneapi_opportunistic_group",
    "ext_oneapi_fragment",
    "ext_oneapi_chunk",
    "ext_oneapi_tangle_group",
];

/// A device's aspects, with one bit for each entry of [`ASPECTS`].
fn aspects_of(info: &DeviceInfo) -> u64 {
    let has = |aspect| match aspect {
        "cpu" | "host_debuggable" => info.kind == DeviceKind::Cpu,
        "gpu" => info.kind == DeviceKind::Gpu,
        "accelerator" | "custom" | "emulated" | "ext_oneapi_graph" => false,
        "usm_atomic_host_allocations" => info.has_host_atomics,
        "usm_atomic_shared_allocations" => info.has_concurrent_managed_access,
        "usm_system_allocations" => info.reaches_host_memory,
        "ext_intel_pci_address" => info.pci_address.is_some(),
        "ext_intel_device_info_uuid" => info.uuid.is_some(),
        "ext_intel_memory_clock_rate" => info.memory_clock_mhz > 0,
        "ext_intel_memory_bus_width" => info.memory_bus_bits > 0,
        // Only NVIDIA's clock rate is known to stand for two transfers.
        "ext_intel_max_mem_bandwidth" => info.vendor == "NVIDIA" && info.memory_clock_mhz > 0,
        "ext_oneapi_tangle_group" => false,
        _ => true,
    };
    ASPECTS.into_iter().enumerate().map(|(bit, aspect)| u64::from(has(aspect)) << bit).sum()
}

pub fn aspect_name(number: u32) -> String {
    ASPECTS
        .get(number as usize)
        .map_or_else(|| format!("aspect {number}"), |name| format!("aspect::{name}"))
}
