//! Unified shared memory: Offload allocations, and the contexts that they belong to.

use crate::context::Context;
use crate::device::Device;
use crate::error::{Result, failure};
use crate::schedule::keep_for_held;
use crate::shared::Shared;
use offload_rt::sync::lock;
use offload_rt::{ErrorKind, MemoryKind, traced};
use std::collections::{BTreeMap, BTreeSet};
use std::ptr;
use std::sync::{Condvar, Mutex};
use std::time::Duration;

/// Indexed by the values of `sycl::usm::alloc`. The next value is `unknown`.
pub const KINDS: [MemoryKind; 3] = [MemoryKind::Host, MemoryKind::Device, MemoryKind::Managed];

/// By address, the allocations that belong to a sub-device, or not to a default context.
static OWNERS: Mutex<BTreeMap<usize, (Shared<Context>, &Device)>> = Mutex::new(BTreeMap::new());

/// The address of each [`DeferredFree`].
static DEFERRED: Mutex<BTreeSet<usize>> = Mutex::new(BTreeSet::new());
static DEFERRED_SHRANK: Condvar = Condvar::new();
/// How long an allocation that would otherwise fail waits for a deferred free.
const DEFERRED_FREE_TIMEOUT: Duration = Duration::from_secs(10);

/// Returns null for zero bytes, for too many, or for an alignment that the device cannot give.
pub fn allocate(
    context: &Shared<Context>,
    device: Option<&'static Device>,
    kind: usize,
    bytes: Option<usize>,
    align: usize,
) -> Result<*mut u8> {
    let kind = *KINDS
        .get(kind)
        .ok_or_else(|| failure!(Invalid, "usm::alloc::unknown is no kind to allocate"))?;
    let device = device.filter(|_| kind != MemoryKind::Host).unwrap_or(context.devices[0]);
    context.check_member(device)?;
    let Some(bytes @ 1..) = bytes else { return Ok(ptr::null_mut()) };
    let mut allocated = traced::alloc(device.offload, kind, bytes, align);
    while allocated.as_ref().is_err_and(|error| error.kind() == ErrorKind::OutOfResources)
        && bytes as u64 <= device.offload.info().max_allocation_bytes
        && wait_for_deferred_free()
    {
        allocated = traced::alloc(device.offload, kind, bytes, align);
    }
    match allocated {
        Ok(memory) => {
            if !context.is_default || device.parent.is_some() {
                let _stale = lock(&OWNERS).insert(memory as usize, (context.clone(), device));
            }
            Ok(memory)
        }
        Err(error)
            if matches!(error.kind(), ErrorKind::OutOfResources | ErrorKind::InvalidValue) =>
        {
            Ok(ptr::null_mut())
        }
        Err(error) => Err(error.into()),
    }
}

/// Memory that the program has freed and that held commands may use. To the core it is still
/// allocated, since their copies and fills are checked against it when they are issued.
struct DeferredFree(usize);

impl Drop for DeferredFree {
    fn drop(&mut self) {
        // The lock keeps a new allocation at this address from being taken for a freed one.
        let mut deferred = lock(&DEFERRED);
        // It fails only if the program has also given the address to `olMemFree`.
        let _ = traced::free(self.0 as *mut u8);
        deferred.remove(&self.0);
        DEFERRED_SHRANK.notify_all();
    }
}

/// Returns whether any memory was freed. The wait is limited, because the held commands may
/// themselves be waiting for the caller.
fn wait_for_deferred_free() -> bool {
    let deferred = lock(&DEFERRED);
    !deferred.is_empty()
        && DEFERRED_SHRANK
            .wait_timeout(deferred, DEFERRED_FREE_TIMEOUT)
            .is_ok_and(|(_, end)| !end.timed_out())
}

pub fn free(memory: *mut u8) -> Result<()> {
    if memory.is_null() {
        return Ok(());
    }
    let _owner = lock(&OWNERS).remove(&(memory as usize));
    let address = memory as usize;
    if let Some(allocation) = offload_rt::allocation_at(memory).filter(|it| it.base == address) {
        let mut deferred = lock(&DEFERRED);
        if deferred.contains(&address) {
            return Err(failure!(Invalid, "cannot free {memory:p}: it was already freed"));
        }
        if keep_for_held(allocation.serial, || DeferredFree(address)) {
            deferred.insert(address);
            return Ok(());
        }
    }
    Ok(traced::free(memory)?)
}

/// The kind and device of the context's allocation that holds `address`.
pub fn find(
    context: &Shared<Context>,
    address: *const u8,
) -> Option<(MemoryKind, &'static Device)> {
    let allocation = offload_rt::allocation_at(address)?;
    if lock(&DEFERRED).contains(&allocation.base) {
        return None;
    }
    let device = Device::over(allocation.device)?;
    let owners = lock(&OWNERS);
    let noted = owners.get(&allocation.base).map(|(owner, device)| (owner, *device));
    let (owner, device) = noted.unwrap_or((Context::default_for(device), device));
    (owner == context).then_some((allocation.kind, device))
}
