//! The calls whose answers need translating.

use crate::table::{Code, Properties};
use hip_sys::hiprt::{self, hipDeviceProp_t, hipError_t, hipPointerAttribute_t};
use std::ffi::c_char;
use std::mem::MaybeUninit;

unsafe extern "C" {
    /// hip-sys takes an enum, which lacks the codes of later releases.
    fn hipGetErrorString(code: Code) -> *const c_char;
}

pub unsafe extern "C" fn describe_error(code: Code) -> *const c_char {
    // SAFETY: HIP has a text for any number.
    unsafe { hipGetErrorString(code) }
}

pub unsafe extern "C" fn device_properties(answer: *mut Properties, device: i32) -> Code {
    let mut found = hipDeviceProp_t::default();
    // SAFETY: the call only writes the struct.
    let code = unsafe { hiprt::hipGetDeviceProperties(&mut found, device) } as Code;
    let properties = Properties {
        name: found.name.map(|letter| letter as u8),
        target_id: found.gcnArchName.map(|letter| letter as u8),
        pci_address: [found.pciDomainID, found.pciBusID, found.pciDeviceID].map(|n| n as u32),
        memory_bytes: found.totalGlobalMem,
        local_memory_bytes: found.sharedMemPerBlock,
        cache_bytes: found.l2CacheSize as u32,
        compute_units: found.multiProcessorCount as u32,
        clock_khz: found.clockRate as u32,
        memory_clock_khz: found.memoryClockRate as u32,
        memory_bus_bits: found.memoryBusWidth as u32,
        wavefront_size: found.warpSize as u32,
        max_threads: found.maxThreadsPerBlock as u32,
        max_block: found.maxThreadsDim.map(|n| n as u32),
        max_grid: found.maxGridSize.map(|n| n as u32),
        has_error_correction: found.ECCEnabled != 0,
        reaches_host_memory: found.pageableMemoryAccess != 0,
        has_concurrent_managed_access: found.concurrentManagedAccess != 0,
    };
    // SAFETY: the runtime passes room for one.
    unsafe { answer.write(properties) };
    code
}

/// ROCm 6 renumbered the kinds of memory, so this goes by which side has an address.
pub unsafe extern "C" fn is_on_device(address: usize) -> bool {
    let mut found = MaybeUninit::<hipPointerAttribute_t>::zeroed();
    let found = found.as_mut_ptr();
    // SAFETY: an unknown address is only refused, and the fields that are read are no enums.
    unsafe {
        hiprt::hipPointerGetAttributes(found, address as _) as Code
            == hipError_t::hipSuccess as Code
            && !(*found).devicePointer.is_null()
            && (*found).hostPointer.is_null()
    }
}

pub unsafe extern "C" fn device_of_stream(stream: usize) -> i32 {
    // SAFETY: the runtime passes a live stream.
    unsafe { hiprt::hipGetStreamDeviceId(stream as _) }
}
