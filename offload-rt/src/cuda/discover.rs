//! Lists the driver's devices and their properties.

use super::api::{self, Status, cu};
use super::{Gpu, function};
use crate::backend::FoundDevice;
use crate::gpu::info::{common_info, pci_address, sub_group_sizes, text};
use crate::settings::Selection;
use crate::{DeviceInfo, Error, Result, failure};
use cudarc::driver::sys::CUdevice_attribute::{self, *};
use cudarc::driver::sys::{CUdevice, CUuuid};

/// Starts the driver, and gives the selected devices.
pub(crate) fn discover(selection: &Selection) -> Result<Vec<FoundDevice>> {
    let broken = |cause| failure!(BackendFailure, "{}", Error::from(cause));
    api::start()?;
    let mut count = 0;
    // SAFETY: the driver is started.
    unsafe { cu!(cuDeviceGetCount(&mut count)) }.map_err(broken)?;
    if count <= 0 {
        return Err(failure!(NotFound, "NVIDIA's driver reports no GPU"));
    }
    let ordinals = selection.among("cuda", count as usize)?;
    ordinals.into_iter().map(|ordinal| describe(ordinal as i32).map_err(broken)).collect()
}

fn attribute(device: CUdevice, name: CUdevice_attribute) -> Status<u32> {
    let mut value = 0;
    // SAFETY: the device is the driver's.
    unsafe { cu!(cuDeviceGetAttribute(&mut value, name, device)) }.map(|()| value as u32)
}

fn describe(ordinal: i32) -> Status<FoundDevice> {
    let (mut device, mut version, mut memory) = (0, 0, 0);
    let mut name = [0u8; 256];
    let mut uuid = CUuuid { bytes: [0; 16] };
    // SAFETY: each call writes only what it is given, and the name's last byte stays zero.
    unsafe {
        cu!(cuDeviceGet(&mut device, ordinal))?;
        cu!(cuDriverGetVersion(&mut version))?;
        cu!(cuDeviceGetName(name.as_mut_ptr().cast(), name.len() as i32 - 1, device))?;
        cu!(cuDeviceGetUuid_v2(&mut uuid, device))?;
        cu!(cuDeviceTotalMem_v2(&mut memory, device))?;
    }
    let get = |name| attribute(device, name);
    let has = |name| get(name).map(|value| value != 0);
    let axes = |[x, y, z]: [CUdevice_attribute; 3]| Ok([get(x)?, get(y)?, get(z)?]);
    let sm = get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)? * 10
        + get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
    let uuid = uuid.bytes.map(|byte| byte as u8);
    let digits: String = uuid.iter().map(|byte| format!("{byte:02x}")).collect();
    let info = DeviceInfo {
        name: text(&name),
        selector: format!("cuda:{ordinal}"),
        uid: format!("CUDA-{digits}"),
        uuid: Some(uuid),
        pci_address: Some(pci_address(axes([
            CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID,
            CU_DEVICE_ATTRIBUTE_PCI_BUS_ID,
            CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID,
        ])?)),
        vendor: "NVIDIA".into(),
        vendor_id: 0x10de,
        architecture: format!("sm_{sm}"),
        driver_version: format!("{}.{}", version / 1000, version % 1000 / 10),
        compute_units: get(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
        clock_mhz: get(CU_DEVICE_ATTRIBUTE_CLOCK_RATE)? / 1000,
        memory_clock_mhz: get(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE)? / 1000,
        memory_bus_bits: get(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH)?,
        max_group_size: get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?,
        max_group_extent: axes([
            CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X,
            CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y,
            CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z,
        ])?,
        max_group_count: axes([
            CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X,
            CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y,
            CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z,
        ])?
        .map(u64::from),
        sub_group_sizes: sub_group_sizes(function::WARP_SIZE),
        local_memory_bytes: get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?
            .max(get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK)?)
            .into(),
        cache_bytes: get(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)?.into(),
        cache_line_bytes: 128,
        has_error_correction: has(CU_DEVICE_ATTRIBUTE_ECC_ENABLED)?,
        reaches_host_memory: has(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS)?,
        has_concurrent_managed_access: has(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS)?,
        has_host_atomics: has(CU_DEVICE_ATTRIBUTE_HOST_NATIVE_ATOMIC_SUPPORTED)?,
        timer_resolution_ns: 500,
        ..common_info(memory as u64)
    };
    let gpu = Gpu {
        device,
        sm,
        multiprocessors: info.compute_units,
        max_grid: info.max_group_count,
        max_block: info.max_group_extent,
        local_memory_bytes: info.local_memory_bytes,
        context: Default::default(),
        peers: Default::default(),
        fill_kernel: Default::default(),
        clock: Default::default(),
    };
    Ok((info, Some(Box::new(gpu))))
}
