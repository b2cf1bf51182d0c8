//! Catches the host's accesses to device memory, which fault.

use super::region::Region;
use crate::lock;
use crate::report;
use std::cell::Cell;
use std::collections::BTreeSet;
use std::ffi::{c_int, c_void};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock};

static EARLIER: OnceLock<libc::sigaction> = OnceLock::new();

thread_local! {
    static IS_IN_KERNEL: Cell<bool> = const { Cell::new(false) };
}

/// Calls `body`, in which the C library may reach device memory for a kernel, as `printf` does.
pub fn as_device<T>(body: impl FnOnce() -> T) -> T {
    let outer = IS_IN_KERNEL.replace(true);
    let result = body();
    IS_IN_KERNEL.set(outer);
    result
}

pub(super) fn watch() {
    // SAFETY: zeroes are a valid `sigaction`, and the runtime's code stays loaded.
    EARLIER.get_or_init(|| unsafe {
        let [mut own, mut earlier]: [libc::sigaction; 2] = std::mem::zeroed();
        (own.sa_sigaction, own.sa_flags) = (on_fault as *const () as usize, libc::SA_SIGINFO);
        libc::sigaction(libc::SIGSEGV, &own, &mut earlier);
        earlier
    });
}

/// It may lock and allocate, since neither the allocator nor the checker touches hidden memory.
extern "C" fn on_fault(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    type Handler = extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);
    // SAFETY: the system passes a valid description, and the earlier action says what it takes.
    unsafe {
        let is_fault = (*info).si_code > 0;
        if is_fault && admit((*info).si_addr() as usize) {
            return;
        }
        match EARLIER.get() {
            Some(earlier) if earlier.sa_flags & libc::SA_SIGINFO != 0 => {
                std::mem::transmute::<usize, Handler>(earlier.sa_sigaction)(signal, info, context);
            }
            earlier => {
                // The access is made again, and then has its usual effect.
                libc::signal(signal, earlier.map_or(libc::SIG_DFL, |it| it.sa_sigaction));
                if !is_fault {
                    libc::raise(signal);
                }
            }
        }
    }
}

/// Reports an access to hidden memory, and says whether it can now be made.
fn admit(address: usize) -> bool {
    static REPORTED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let Some(region) = Region::at(address) else { return false };
    let Some(storage) = region.storage.as_ref().filter(|it| it.is_hidden()) else { return false };
    // What the host writes from now on is not seen.
    *lock(&region.states) = None;
    let allocation = region.describe();
    if !IS_IN_KERNEL.get() && lock(&REPORTED).insert(allocation.clone()) {
        let byte = address.wrapping_sub(region.start) as isize;
        report::error(match region.freed_at.load(Relaxed) {
            u64::MAX => format!(
                "the host touches byte {byte} of {allocation}; copy the data with memcpy, or \
                 allocate it with malloc_shared"
            ),
            _ => format!("the host touches byte {byte} of {allocation}, which was freed"),
        });
    }
    storage.reveal()
}
