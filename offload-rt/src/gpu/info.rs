//! The parts of a device's description that are the same for every GPU.

use super::grid::MAX_ARGUMENT_BYTES;
use super::memory::NATURAL_ALIGN;
use crate::{DeviceInfo, DeviceKind, FloatSupport};
use device_image::MIN_GPU_SUB_GROUP;
use std::ffi::CStr;

/// The properties of any GPU with this much memory. The back end fills in the rest.
pub(crate) fn common_info(memory_bytes: u64) -> DeviceInfo {
    DeviceInfo {
        kind: DeviceKind::Gpu,
        address_bits: 64,
        max_argument_bytes: MAX_ARGUMENT_BYTES,
        global_memory_bytes: memory_bytes,
        max_allocation_bytes: memory_bytes,
        allocation_align: NATURAL_ALIGN as u32,
        half: FloatSupport::IEEE,
        single: FloatSupport::IEEE,
        double: FloatSupport::IEEE,
        ..DeviceInfo::default()
    }
}

/// The sizes of sub-group that fit a warp or a wavefront.
pub(crate) fn sub_group_sizes(warp: u32) -> Vec<u32> {
    std::iter::successors(Some(MIN_GPU_SUB_GROUP), |size| (*size < warp).then(|| size * 2))
        .collect()
}

/// The C string that a driver has written into `buffer`.
pub(crate) fn text(buffer: &[u8]) -> String {
    CStr::from_bytes_until_nul(buffer).unwrap_or_default().to_string_lossy().into()
}

/// The address of a device's first function, as Linux writes it.
pub(crate) fn pci_address([domain, bus, slot]: [u32; 3]) -> String {
    format!("{domain:04x}:{bus:02x}:{slot:02x}.0")
}
