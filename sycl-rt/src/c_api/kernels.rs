//! Images and kernel IDs.

use super::{BorrowedStr, Status, status, write_result};
use crate::device::Device;
use crate::kernels::{self, GlobalRecord, ImageRecord, KernelId};
use crate::shared::{Borrowed, CallbackFn, Shared};
use std::ffi::{c_char, c_int};
use std::mem::MaybeUninit;

/// `olsycl_kernel_info`.
#[repr(C)]
struct BuiltKernel {
    max_group_size: u64,
    required_group_size: [u64; 3],
    sub_group_size: u64,
    required_sub_group_size: u64,
    private_bytes: u64,
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_register_image(image: &'static ImageRecord) {
    kernels::register(image);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olsycl_register_globals(
    image: &'static ImageRecord,
    globals: *const GlobalRecord,
    count: usize,
) {
    // SAFETY: the image's object file holds a table of this length, which is never empty.
    let globals = unsafe { std::slice::from_raw_parts(globals, count) };
    kernels::register(image).globals.get_or_init(|| globals);
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_unregister_image(image: &ImageRecord) {
    kernels::unregister(image);
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_kernel_id_find(
    image: Option<&'static ImageRecord>,
    name: BorrowedStr,
    out: &mut MaybeUninit<Shared<KernelId>>,
) -> Status {
    write_result(out, || kernels::find_kernel(image, &String::from_utf8_lossy(name.bytes())))
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_kernel_ids(visit: Borrowed<CallbackFn>) -> Status {
    status(|| {
        for id in kernels::all_kernels()? {
            // SAFETY: the visitor takes a kernel ID.
            unsafe { visit.call(id.address() as *const KernelId) };
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_kernel_id_name(id: Borrowed<KernelId>) -> *const c_char {
    id.c_name().as_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_kernel_id_attributes(id: Borrowed<KernelId>) -> *const c_char {
    id.c_attributes().as_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_kernel_id_runs_on(id: Borrowed<KernelId>, device: &Device) -> c_int {
    id.check_runs_on(device).is_ok().into()
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_kernel_id_reads(
    id: Borrowed<KernelId>,
    constant: Option<BorrowedStr>,
) -> c_int {
    let mut read = id.signature().spec_constants.iter().filter(|each| !each.is_device_global());
    read.any(|each| constant.is_none_or(|wanted| each.id.as_bytes() == wanted.bytes())).into()
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_kernel_id_build(
    id: Borrowed<KernelId>,
    device: &'static Device,
    out: &mut MaybeUninit<BuiltKernel>,
) -> Status {
    write_result(out, || {
        let (kernel, demands) = (id.build(device)?, &id.signature().attributes);
        let (limits, footprint) = (kernel.limits(), kernel.footprint()?);
        Ok(BuiltKernel {
            max_group_size: limits.max_group_size.into(),
            required_group_size: demands.work_group_size.unwrap_or_default().map(u64::from),
            sub_group_size: footprint.sub_group_size.into(),
            required_sub_group_size: demands.sub_group_size.unwrap_or_default().into(),
            private_bytes: footprint.private_bytes,
        })
    })
}
