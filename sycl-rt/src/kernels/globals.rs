//! The storage of `device_global` variables, one for each context and device that uses them.
//!
//! The address of the host's object names a variable, and its bytes are the initial value.

use crate::context::Context;
use crate::device::{Device, MemorySpace};
use crate::error::Result;
use crate::memory::RuntimeMemory;
use crate::schedule::keep_for_held;
use offload_rt::sync::lock;
use offload_rt::{MemoryKind, Scope, traced};
use std::collections::BTreeMap;
use std::ffi::CStr;
use std::sync::{Arc, Mutex, Weak};

/// `olsycl_global`.
#[repr(C)]
pub struct GlobalRecord {
    id: usize,
    /// Null for a variable that is only declared.
    host: usize,
    size: usize,
    align: usize,
}

struct Storage {
    memory: RuntimeMemory,
    /// This also keeps another context from having the same address.
    context: Weak<()>,
}

/// By the addresses of the variable and of the context's `lifetime`, and the device's index.
static STORAGE: Mutex<BTreeMap<[usize; 3], Storage>> = Mutex::new(BTreeMap::new());

impl GlobalRecord {
    /// Whether this is the variable that a kernel asks for as `id`.
    pub(super) fn is(&self, id: &str) -> bool {
        // SAFETY: each record in an object's table has a C string.
        unsafe { CStr::from_ptr(self.id as _) }.to_bytes() == id.as_bytes()
    }

    /// Where the variable is on `device`. The first call allocates and initialises it.
    pub fn address(&self, context: &Context, device: &Device) -> Result<usize> {
        if self.host == 0 {
            return Ok(0);
        }
        let key =
            [self.host, Arc::as_ptr(&context.lifetime) as usize, std::ptr::from_ref(device).addr()];
        if let Some(storage) = lock(&STORAGE).get(&key) {
            return Ok(storage.memory.address);
        }
        release(|_, storage| storage.context.strong_count() == 0);
        let storage =
            Storage { memory: self.allocate(device)?, context: Arc::downgrade(&context.lifetime) };
        Ok(lock(&STORAGE).entry(key).or_insert(storage).memory.address)
    }

    fn allocate(&self, device: &Device) -> Result<RuntimeMemory> {
        let memory = RuntimeMemory::new(device.offload, MemoryKind::Device, self.size, self.align)?;
        let value = self.host as *const u8;
        if device.space == MemorySpace::HOST {
            // SAFETY: both have this size, and nothing else knows the new memory.
            unsafe { memory.pointer().copy_from(value, self.size) };
        } else {
            // A queue of its own waits for none of the program's work.
            let queue = offload_rt::Queue::new(device.offload)?;
            // SAFETY: both have this size, and outlast the wait.
            let copied = unsafe { traced::copy(&queue, memory.pointer(), value, self.size) }?;
            traced::wait(&queue, Scope::Event, copied)?;
        }
        Ok(memory)
    }
}

/// Frees the variables whose host objects are about to be unmapped.
pub(super) fn forget(is_unloading: impl Fn(usize) -> bool) {
    // `is_unloading` may take the loader's lock, so ours is not held.
    let mut hosts: Vec<_> = lock(&STORAGE).keys().map(|[host, ..]| *host).collect();
    hosts.retain(|host| is_unloading(*host));
    release(|host, _| hosts.contains(&host));
}

fn release(is_dead: impl Fn(usize, &Storage) -> bool) {
    let dead: Vec<_> =
        lock(&STORAGE).extract_if(.., |[host, ..], storage| is_dead(*host, storage)).collect();
    for (_, Storage { memory, .. }) in dead {
        if let Some(allocation) = offload_rt::allocation_at(memory.pointer()) {
            keep_for_held(allocation.serial, || memory);
        }
    }
}
