//! What a device says about itself.

/// The kinds of device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum DeviceKind {
    /// A graphics processor.
    Gpu,
    /// This machine's processors, running kernels on a thread pool.
    Cpu,
    /// The label for host pointers. It runs nothing.
    #[default]
    Host,
}

/// What a floating-point type's arithmetic offers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FloatSupport {
    /// Division and square root are correctly rounded.
    pub correctly_rounded_divide_sqrt: bool,
    /// Rounding to the nearest value.
    pub round_to_nearest: bool,
    /// Rounding towards zero.
    pub round_to_zero: bool,
    /// Rounding towards either infinity.
    pub round_to_infinity: bool,
    /// Infinities and NaNs.
    pub infinity_and_nan: bool,
    /// Subnormal numbers.
    pub subnormals: bool,
    /// Fused multiply-add.
    pub fused_multiply_add: bool,
    /// The basic operations are done in software.
    pub in_software: bool,
}

impl FloatSupport {
    /// All of IEEE 754, in hardware.
    pub(crate) const IEEE: Self = Self {
        correctly_rounded_divide_sqrt: true,
        round_to_nearest: true,
        round_to_zero: true,
        round_to_infinity: true,
        infinity_and_nan: true,
        subnormals: true,
        fused_multiply_add: true,
        in_software: false,
    };
}

/// A device's fixed properties. Sizes have the fastest-moving axis, x, first.
///
/// A number that the system does not reveal, or that means nothing for the device, is zero.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// What kind of device it is.
    pub kind: DeviceKind,
    /// Its name.
    pub name: String,
    /// How `OLSYCL_DEVICES` names it, such as `cuda:0`.
    pub selector: String,
    /// What tells it from every other device of the machine.
    pub uid: String,
    /// The UUID that its driver gives it.
    pub uuid: Option<[u8; 16]>,
    /// Where it is on the PCI bus, such as `0000:3b:00.0`.
    pub pci_address: Option<String>,
    /// An x86 processor's family times 256, plus its model.
    pub processor_model: Option<u32>,
    /// Who made it.
    pub vendor: String,
    /// The vendor's PCI number.
    pub vendor_id: u32,
    /// Its instruction set, such as `sm_90`, `gfx90a` or `x86-64-v3`.
    pub architecture: String,
    /// The version of its driver.
    pub driver_version: String,
    /// Multiprocessors, or the threads that run kernels.
    pub compute_units: u32,
    /// The highest clock rate.
    pub clock_mhz: u32,
    /// The memory's clock rate.
    pub memory_clock_mhz: u32,
    /// The width of the memory's bus.
    pub memory_bus_bits: u32,
    /// The width of an address.
    pub address_bits: u32,
    /// The most work-items in a work-group.
    pub max_group_size: u32,
    /// The most work-items along each axis of a work-group.
    pub max_group_extent: [u32; 3],
    /// The most work-groups along each axis of a launch.
    pub max_group_count: [u64; 3],
    /// The sizes that sub-groups can have.
    pub sub_group_sizes: Vec<u32>,
    /// The largest argument buffer.
    pub max_argument_bytes: usize,
    /// The device's memory.
    pub global_memory_bytes: u64,
    /// The largest allocation.
    pub max_allocation_bytes: u64,
    /// The most work-group memory that a launch can have.
    pub local_memory_bytes: u64,
    /// The last-level cache.
    pub cache_bytes: u64,
    /// A line of that cache.
    pub cache_line_bytes: u32,
    /// The alignment that every allocation has.
    pub allocation_align: u32,
    /// Whether memory errors are corrected.
    pub has_error_correction: bool,
    /// Whether kernels can use any host pointer.
    pub reaches_host_memory: bool,
    /// Whether host and kernels may use managed memory at once.
    pub has_concurrent_managed_access: bool,
    /// Whether a kernel's atomics on host memory are atomic for the host too.
    pub has_host_atomics: bool,
    /// The width of a work-item's vector registers; zero where each work-item is scalar.
    pub vector_bytes: u32,
    /// The step of a [`Timestamp`](crate::Timestamp).
    pub timer_resolution_ns: u32,
    /// 16-bit floating point.
    pub half: FloatSupport,
    /// 32-bit floating point.
    pub single: FloatSupport,
    /// 64-bit floating point.
    pub double: FloatSupport,
}

impl DeviceInfo {
    /// How many elements of this size one instruction handles.
    pub fn vector_width(&self, element_bytes: u32) -> u32 {
        self.vector_bytes.checked_div(element_bytes).unwrap_or(0).max(1)
    }

    /// The number of a processor's model or a GPU's PCI device ID, if Linux says.
    pub fn model_id(&self) -> Option<u32> {
        self.processor_model.or_else(|| self.pci_device_id())
    }

    fn pci_device_id(&self) -> Option<u32> {
        let path = format!("/sys/bus/pci/devices/{}/device", self.pci_address.as_ref()?);
        let text = std::fs::read_to_string(path).ok()?;
        u32::from_str_radix(text.trim().strip_prefix("0x")?, 16).ok()
    }

    /// The most work-items along each axis of a launch in work-groups.
    pub fn max_work_extent(&self) -> [u64; 3] {
        [0, 1, 2].map(|i| self.max_group_count[i].saturating_mul(self.max_group_extent[i].into()))
    }
}
