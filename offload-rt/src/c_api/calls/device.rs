//! Platforms and devices.

use super::answer::Answer;
use crate::c_api::objects::devices;
use crate::c_types::failure::{Outcome, unknown_enumerator};
use crate::c_types::generated::*;
use crate::c_types::pointers::null_pointer;
use crate::settings::{CpuBackend, Settings};
use crate::{Backend, DeviceKind, FloatSupport};
use std::ffi::c_void;

pub unsafe fn iterate_devices(callback: ol_device_iterate_cb_t, user_data: *mut c_void) -> Outcome {
    let callback = callback.ok_or_else(null_pointer)?;
    for device in devices() {
        // SAFETY: the C caller passed a function that takes this data.
        if !unsafe { callback(ol_device_handle_t::of(device), user_data) } {
            break;
        }
    }
    Ok(())
}

pub(super) fn platform_property(
    platform: ol_platform_handle_t,
    name: ol_platform_info_t,
) -> Outcome<Answer> {
    let platform = platform.object()?;
    let backend = match (platform.backend(), Settings::get()?.cpu_backend) {
        (Backend::Cuda, _) | (Backend::Cpu, CpuBackend::Cuda) => OL_PLATFORM_BACKEND_CUDA,
        (Backend::Hip, _) => OL_PLATFORM_BACKEND_AMDGPU,
        (Backend::Cpu, CpuBackend::LevelZero) => OL_PLATFORM_BACKEND_LEVEL_ZERO,
        (Backend::Cpu, CpuBackend::Unknown) => OL_PLATFORM_BACKEND_UNKNOWN,
        (Backend::Host, _) => OL_PLATFORM_BACKEND_HOST,
    };
    Ok(match name {
        OL_PLATFORM_INFO_NAME => platform.name().into(),
        OL_PLATFORM_INFO_VENDOR_NAME => platform.vendor().into(),
        OL_PLATFORM_INFO_VERSION => platform.version().into(),
        OL_PLATFORM_INFO_BACKEND => backend.0.into(),
        _ => return Err(unknown_enumerator("ol_platform_info_t", name.0)),
    })
}

pub(super) fn device_property(
    device: ol_device_handle_t,
    name: ol_device_info_t,
) -> Outcome<Answer> {
    let device = device.object()?;
    let info = device.info();
    let kind = match info.kind {
        DeviceKind::Gpu => OL_DEVICE_TYPE_GPU,
        DeviceKind::Cpu => OL_DEVICE_TYPE_CPU,
        DeviceKind::Host => OL_DEVICE_TYPE_HOST,
    };
    let work_extent = info.max_work_extent().map(|size| size.try_into().unwrap_or(u32::MAX));
    Ok(match name {
        OL_DEVICE_INFO_TYPE => kind.0.into(),
        OL_DEVICE_INFO_PLATFORM => ol_platform_handle_t::of(device.platform()).into(),
        OL_DEVICE_INFO_NAME | OL_DEVICE_INFO_PRODUCT_NAME => info.name.as_str().into(),
        OL_DEVICE_INFO_UID => info.uid.as_str().into(),
        OL_DEVICE_INFO_VENDOR => info.vendor.as_str().into(),
        OL_DEVICE_INFO_DRIVER_VERSION => info.driver_version.as_str().into(),
        OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE => info.max_group_size.into(),
        OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE_PER_DIMENSION => info.max_group_extent.into(),
        OL_DEVICE_INFO_MAX_WORK_SIZE => work_extent.into_iter().fold(1, u32::saturating_mul).into(),
        OL_DEVICE_INFO_MAX_WORK_SIZE_PER_DIMENSION => work_extent.into(),
        OL_DEVICE_INFO_VENDOR_ID => info.vendor_id.into(),
        OL_DEVICE_INFO_NUM_COMPUTE_UNITS => info.compute_units.into(),
        OL_DEVICE_INFO_MAX_CLOCK_FREQUENCY => info.clock_mhz.into(),
        OL_DEVICE_INFO_MEMORY_CLOCK_RATE => info.memory_clock_mhz.into(),
        OL_DEVICE_INFO_ADDRESS_BITS => info.address_bits.into(),
        OL_DEVICE_INFO_MAX_MEM_ALLOC_SIZE => info.max_allocation_bytes.into(),
        OL_DEVICE_INFO_GLOBAL_MEM_SIZE => info.global_memory_bytes.into(),
        OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE => info.local_memory_bytes.into(),
        OL_DEVICE_INFO_SINGLE_FP_CONFIG => capabilities(info.single).into(),
        OL_DEVICE_INFO_DOUBLE_FP_CONFIG => capabilities(info.double).into(),
        OL_DEVICE_INFO_HALF_FP_CONFIG => capabilities(info.half).into(),
        OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_CHAR => info.vector_width(1).into(),
        OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_SHORT | OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_HALF => {
            info.vector_width(2).into()
        }
        OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_INT | OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_FLOAT => {
            info.vector_width(4).into()
        }
        OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_LONG | OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_DOUBLE => {
            info.vector_width(8).into()
        }
        _ => return Err(unknown_enumerator("ol_device_info_t", name.0)),
    })
}

fn capabilities(support: FloatSupport) -> ol_device_fp_capability_flags_t {
    let exact = support.correctly_rounded_divide_sqrt;
    [
        (exact, OL_DEVICE_FP_CAPABILITY_FLAG_CORRECTLY_ROUNDED_DIVIDE_SQRT),
        (support.round_to_nearest, OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_NEAREST),
        (support.round_to_zero, OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_ZERO),
        (support.round_to_infinity, OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_INF),
        (support.infinity_and_nan, OL_DEVICE_FP_CAPABILITY_FLAG_INF_NAN),
        (support.subnormals, OL_DEVICE_FP_CAPABILITY_FLAG_DENORM),
        (support.fused_multiply_add, OL_DEVICE_FP_CAPABILITY_FLAG_FMA),
        (support.in_software, OL_DEVICE_FP_CAPABILITY_FLAG_SOFT_FLOAT),
    ]
    .into_iter()
    .filter_map(|(present, flag)| present.then_some(flag.0))
    .sum()
}
