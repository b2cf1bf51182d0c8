//! The functions that checked code calls. `device_image::checked` says what each takes.
//!
//! The code passes only the context of its own worker, and objects that the worker has given it.
//! That is the reason for every `unsafe` block here.
#![allow(clippy::undocumented_unsafe_blocks)]

use super::Worker;
use super::fibres::Shared;
use super::objects::Object;
use super::waits::Arrival;
use crate::lock;
use crate::memory::{Allocation, Kind};
use crate::report::Failure;
use device_image::checked::{Access, Context, Hooks, Tainted};
use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::Mutex;

pub const HOOKS: Hooks = Hooks {
    load: [load::<1>, load::<2>, load::<4>, load::<8>],
    store: [store::<1>, store::<2>, store::<4>, store::<8>],
    admit,
    copy,
    fill,
    fence,
    decide,
    resolve,
    declare,
    wait,
    allocate,
    free,
    fail,
};

/// What kernels have got from `malloc`, by its address.
static HEAP: Mutex<BTreeMap<usize, Allocation>> = Mutex::new(BTreeMap::new());

#[inline(always)]
unsafe fn worker<'a>(context: *mut Context) -> &'a mut Worker<'a> {
    unsafe { &mut *context.cast() }
}

#[inline(always)]
unsafe fn object<'a>(opaque: *const c_void) -> &'a Object {
    unsafe { &*opaque.cast() }
}

unsafe extern "C" fn load<const N: usize>(
    context: *mut Context,
    from: *const c_void,
    address: usize,
    access: Access,
) -> Tainted {
    match unsafe { worker(context).load_quickly::<N>(object(from), address, access) } {
        Some(bits) => Tainted { bits, taint: 0 },
        None => unsafe { load_slowly::<N>(context, from, address, access) },
    }
}

#[inline(never)]
unsafe extern "C" fn load_slowly<const N: usize>(
    context: *mut Context,
    from: *const c_void,
    address: usize,
    access: Access,
) -> Tainted {
    unsafe { worker(context).load::<N>(object(from), address, access) }
}

unsafe extern "C" fn store<const N: usize>(
    context: *mut Context,
    to: *const c_void,
    address: usize,
    access: Access,
    bits: u64,
    taint: u64,
) {
    let quickly =
        || unsafe { worker(context).store_quickly::<N>(object(to), address, access, bits) };
    if taint != 0 || quickly().is_none() {
        unsafe { store_slowly::<N>(context, to, address, access, bits, taint) }
    }
}

#[inline(never)]
unsafe extern "C" fn store_slowly<const N: usize>(
    context: *mut Context,
    to: *const c_void,
    address: usize,
    access: Access,
    bits: u64,
    taint: u64,
) {
    unsafe { worker(context).store::<N>(object(to), address, access, Tainted { bits, taint }) }
}

unsafe extern "C" fn admit(
    context: *mut Context,
    of: *const c_void,
    address: usize,
    access: Access,
    size: usize,
) -> Tainted {
    unsafe { worker(context).admit_own(object(of), address, access, size) }
}

unsafe extern "C" fn copy(
    context: *mut Context,
    to: *const c_void,
    to_address: usize,
    write: Access,
    from: *const c_void,
    from_address: usize,
    read: Access,
    size: usize,
) {
    if size > 0 {
        let (to, from) = unsafe { (object(to), object(from)) };
        unsafe { worker(context) }.copy((to, to_address, write), (from, from_address, read), size);
    }
}

unsafe extern "C" fn fill(
    context: *mut Context,
    to: *const c_void,
    address: usize,
    access: Access,
    value: u64,
    size: usize,
) {
    if size > 0 {
        unsafe { worker(context).fill((object(to), address, access), value as u8, size) };
    }
}

unsafe extern "C" fn fence(context: *mut Context, access: Access) {
    unsafe { worker(context) }.synchronise(access, false);
}

unsafe extern "C" fn decide(context: *mut Context, taint: u64, place: u64) {
    let worker = unsafe { worker(context) };
    worker.use_taint(taint, place as u32);
    worker.count_mistake();
}

unsafe extern "C" fn resolve(
    context: *mut Context,
    pointer: usize,
    is_variable: u64,
) -> *const c_void {
    unsafe { worker(context) }.resolve(pointer, is_variable != 0).cast()
}

unsafe extern "C" fn declare(
    context: *mut Context,
    room: *mut c_void,
    address: usize,
    index: usize,
) {
    unsafe { worker(context).declare(room.cast(), address, index) }
}

unsafe extern "C" fn wait(
    context: *mut Context,
    site: usize,
    kind: u64,
    mask: u64,
    bits: u64,
    source: u64,
    taint: u64,
) -> Tainted {
    let is_masked = unsafe { worker(context) }.launch.kernel.code.waits[site].is_masked;
    let (site, kind, mask, source) = (site as u32, kind as u8, mask as u32, source as u32);
    let value = Tainted { bits, taint };
    Shared(context.cast()).wait(Arrival { site, kind, is_masked, mask, source, value })
}

unsafe extern "C" fn allocate(_: *mut Context, size: usize) -> usize {
    let Ok(block) = Allocation::new(Kind::Heap, size, 16) else { return 0 };
    let address = block.address();
    lock(&HEAP).insert(address, block);
    address
}

unsafe extern "C" fn free(context: *mut Context, address: usize) {
    let block = lock(&HEAP).remove(&address);
    if block.is_none() && address != 0 {
        let text = || format!("frees address {address:#x}, which no kernel has from malloc");
        unsafe { worker(context) }.find(("free", [0; 2], None), text);
    }
}

unsafe extern "C" fn fail(context: *mut Context, status: u64) {
    unsafe { worker(context) }.stop(Failure::Status(status as u32));
}
