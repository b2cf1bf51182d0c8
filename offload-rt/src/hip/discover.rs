//! Lists HIP's devices and their properties.

use super::Gpu;
use super::api::{self, HipError, INVALID_DEVICE, NO_DEVICE, Status, hip};
use super::table::Table;
use crate::backend::FoundDevice;
use crate::gpu::info::{common_info, pci_address, sub_group_sizes, text};
use crate::settings::Selection;
use crate::{DeviceInfo, Error, Result, failure};
use std::mem::MaybeUninit;
use std::path::Path;

/// How ROCm reaches a GPU: on Linux itself, and under WSL.
const DEVICE_FILES: [&str; 2] = ["/dev/kfd", "/dev/dxg"];

/// Starts HIP, and gives the selected devices. ROCm is slow to load, so on a machine that cannot
/// have such a GPU it is left alone, unless it `is_named` by the user.
pub(crate) fn discover(selection: &Selection, is_named: bool) -> Result<Vec<FoundDevice>> {
    if !is_named && !DEVICE_FILES.iter().any(|file| Path::new(file).exists()) {
        return Err(failure!(NotFound, "AMD's driver is not running: there is no /dev/kfd"));
    }
    let table = api::load()?;
    let none = || failure!(NotFound, "HIP reports no GPU");
    let broken = |cause: HipError| match cause.code {
        // ROCm 5 starts by choosing device 0.
        NO_DEVICE | INVALID_DEVICE => none(),
        _ => failure!(BackendFailure, "{}", Error::from(cause)),
    };
    let (mut count, mut version) = (0, 0);
    // SAFETY: each call only writes what it is given.
    unsafe {
        hip!(table, init()).map_err(broken)?;
        hip!(table, device_count(&mut count)).map_err(broken)?;
        hip!(table, runtime_version(&mut version)).map_err(broken)?;
    }
    if count <= 0 {
        return Err(none());
    }
    let ordinals = selection.among("hip", count as usize)?.into_iter();
    ordinals.map(|ordinal| describe(table, ordinal as i32, version).map_err(broken)).collect()
}

fn describe(table: &'static Table, ordinal: i32, version: i32) -> Status<FoundDevice> {
    let mut found = MaybeUninit::uninit();
    // SAFETY: a call that succeeds writes every field.
    let found = unsafe {
        hip!(table, device_properties(found.as_mut_ptr(), ordinal))?;
        found.assume_init()
    };
    let processor = text(&found.target_id).split(':').next().unwrap_or_default().to_owned();
    let [domain, bus, slot] = found.pci_address;
    let info = DeviceInfo {
        name: Some(text(&found.name)).filter(|name| !name.is_empty()).unwrap_or(processor.clone()),
        selector: format!("hip:{ordinal}"),
        // Many of AMD's GPUs have no UUID, and partitions of one share its address.
        uid: format!("HIP-{domain:04x}:{bus:02x}:{slot:02x}-{ordinal}"),
        pci_address: Some(pci_address(found.pci_address)),
        vendor: "AMD".into(),
        vendor_id: 0x1002,
        architecture: processor.clone(),
        driver_version: format!("{}.{}", version / 10_000_000, version / 100_000 % 100),
        compute_units: found.compute_units,
        clock_mhz: found.clock_khz / 1000,
        memory_clock_mhz: found.memory_clock_khz / 1000,
        memory_bus_bits: found.memory_bus_bits,
        max_group_size: found.max_threads,
        max_group_extent: found.max_block,
        max_group_count: found.max_grid.map(u64::from),
        sub_group_sizes: sub_group_sizes(found.wavefront_size),
        local_memory_bytes: found.local_memory_bytes as u64,
        cache_bytes: found.cache_bytes.into(),
        cache_line_bytes: 64,
        has_error_correction: found.has_error_correction,
        reaches_host_memory: found.reaches_host_memory,
        has_concurrent_managed_access: found.has_concurrent_managed_access,
        has_host_atomics: false,
        timer_resolution_ns: 1000,
        ..common_info(found.memory_bytes as u64)
    };
    let gpu = Gpu {
        table,
        ordinal,
        processor,
        properties: found,
        has_graphs: version >= super::graph::OLDEST_RUNTIME,
        peers: Default::default(),
        clock: Default::default(),
    };
    Ok((info, Some(Box::new(gpu))))
}
