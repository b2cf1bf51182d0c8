//! Devices, contexts and unified shared memory.

use super::{Status, slice, status, write_result};
use crate::context::Context;
use crate::device::{self, Device};
use crate::shared::{Borrowed, CallbackFn, Shared};
use crate::{partition, usm};
use std::ffi::c_int;
use std::mem::MaybeUninit;

/// `olsycl_device_list`.
#[repr(C)]
struct DeviceList(*const &'static Device, usize);

impl From<&[&'static Device]> for DeviceList {
    fn from(devices: &[&'static Device]) -> Self {
        Self(devices.as_ptr(), devices.len())
    }
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_devices(out: &mut MaybeUninit<DeviceList>) -> Status {
    write_result(out, || device::all().map(DeviceList::from))
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_no_device_selected() -> Status {
    status(|| Err(device::none_selected()))
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_device_free_memory(device: &Device, out: &mut MaybeUninit<u64>) -> Status {
    write_result(out, || Ok(device.offload.free_memory()?))
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_device_can_access_peer(
    device: &Device,
    peer: &Device,
    with_atomics: c_int,
    out: &mut MaybeUninit<c_int>,
) -> Status {
    write_result(out, || {
        let access = device.offload.peer_access(peer.offload)?;
        Ok(if with_atomics != 0 { access.has_atomics } else { access.is_possible }.into())
    })
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_device_set_peer_access(
    device: &Device,
    peer: &Device,
    enabled: c_int,
) -> Status {
    status(|| device.set_peer_access(peer, enabled != 0))
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_device_affinity_domains(device: &Device) -> u64 {
    partition::domains(device).map(|(domain, _)| 1 << domain).sum()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olsycl_device_divide(
    device: &'static Device,
    property: u64,
    values: *const usize,
    count: usize,
    visit: Borrowed<CallbackFn>,
) -> Status {
    // SAFETY: the list has this length.
    let values = unsafe { slice(values, count) };
    status(|| {
        for part in partition::divide(device, property, values)? {
            // SAFETY: the visitor takes a device.
            unsafe { visit.call(part) };
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_context_default(device: &'static Device) -> Borrowed<'static, Context> {
    Context::default_for(device).as_borrowed()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn olsycl_context_create(
    devices: DeviceList,
    handler: Option<Borrowed<CallbackFn>>,
    out: &mut MaybeUninit<Shared<Context>>,
) -> Status {
    // SAFETY: the list is valid for the call.
    let devices = unsafe { slice(devices.0, devices.1) };
    write_result(out, || {
        Context::new(devices, handler.as_ref().map(Borrowed::retain)).map(Shared::new)
    })
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_context_devices(context: Borrowed<Context>) -> DeviceList {
    context.devices[..].into()
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_context_on_destruction(
    context: Borrowed<Context>,
    function: Borrowed<CallbackFn>,
) {
    context.on_destruction(function.retain());
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_usm_allocate(
    context: Borrowed<Context>,
    device: Option<&'static Device>,
    kind: c_int,
    count: usize,
    size: usize,
    align: usize,
    out: &mut MaybeUninit<*mut u8>,
) -> Status {
    write_result(out, || {
        usm::allocate(&context, device, kind as usize, count.checked_mul(size), align)
    })
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_usm_free(memory: *mut u8) -> Status {
    // A forked child's static destructors must not throw.
    if offload_rt::is_forked() { std::ptr::null() } else { status(|| usm::free(memory)) }
}

#[unsafe(no_mangle)]
extern "C" fn olsycl_usm_find(
    context: Borrowed<Context>,
    address: *const u8,
    device: &mut Option<&'static Device>,
) -> c_int {
    let (kind, owner) = usm::find(&context, address).unzip();
    *device = owner;
    usm::KINDS.iter().position(|known| Some(*known) == kind).unwrap_or(usm::KINDS.len()) as c_int
}
