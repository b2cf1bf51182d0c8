//! Finishes pending work when the process exits. `docs/guide/libraries.md` gives the rule.
//!
//! Exit handlers run newest first, among the destructors of static objects. So the wait is
//! registered again as the program goes on, to come before the destructors of what the work may
//! use. It is repeated before each driver shuts down and after the last destructor, since
//! destructors may submit more.

mod wait;

pub use wait::{finish, on_end};

use crate::host_work::{is_exiting, is_exiting_thread};
use crate::sync::{Mutex, lock};
use crate::{Device, is_forked};
use std::ffi::{c_int, c_void};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

/// An exit handler cannot be unregistered, so after this many, one is added only when the count of
/// renewals doubles.
const EAGER_RENEWALS: usize = 1024;

static DEVICES: Mutex<Vec<&'static Device>> = Mutex::new(Vec::new());
static BEFORE_SHUTDOWN: OnceLock<fn()> = OnceLock::new();
static RENEWALS: AtomicUsize = AtomicUsize::new(0);
/// Whether a handler has been registered since the last one ran.
static IS_RENEWED: AtomicBool = AtomicBool::new(false);

unsafe extern "C" {
    /// As `atexit`, and the handler is told the status.
    fn on_exit(handler: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
}

/// Has `save` called before each driver shuts down, once all work has finished. Only the first call
/// counts.
pub fn on_driver_shutdown(save: fn()) {
    BEFORE_SHUTDOWN.get_or_init(|| save);
}

/// Has the process finish its work, and give back its spare memory, before the exit handlers of
/// `device`'s driver run.
pub(crate) fn hook(device: &'static Device) {
    extern "C" fn before_driver() {
        if is_forked() {
            return;
        }
        let is_done = finish();
        crate::versions::stop_loading();
        crate::versions::finish_overdue();
        if let Some(save) = BEFORE_SHUTDOWN.get().filter(|_| is_done) {
            save();
        }
        crate::timeline::finish();
        // Freeing may wait for the whole device.
        if is_done {
            let devices = lock(&DEVICES).clone();
            devices.iter().for_each(|device| device.pool.close());
        }
    }
    let mut devices = lock(&DEVICES);
    if !devices.contains(&device) {
        devices.push(device);
        drop(devices);
        stay_loaded();
        // SAFETY: the handler's code stays loaded.
        unsafe { libc::atexit(before_driver) };
        register();
    }
}

/// Registers the wait again, so that it runs before the destructors of the static objects made so
/// far.
#[cold]
pub fn renew() {
    let count = RENEWALS.fetch_add(1, Relaxed);
    if (count < EAGER_RENEWALS || count.is_power_of_two()) && (!is_exiting() || is_exiting_thread())
    {
        register();
    }
}

fn register() {
    IS_RENEWED.store(true, Relaxed);
    register_spare();
}

/// Registers a handler that waits only on a thread which has not done so yet.
fn register_spare() {
    extern "C" fn before_destructors(status: c_int, _: *mut c_void) {
        if is_forked() {
            return;
        }
        let is_first = !is_exiting_thread();
        if is_first {
            wait::begin(status);
            // For a host task that calls `exit` while this thread waits for it.
            register_spare();
        }
        if IS_RENEWED.swap(false, Relaxed) || is_first {
            finish();
        }
    }
    // SAFETY: the handler's code stays loaded, since `hook` comes before any work.
    unsafe { on_exit(before_destructors, std::ptr::null_mut()) };
}

/// Keeps a shared library that holds the runtime, and so its handlers and threads, from being
/// unloaded.
fn stay_loaded() {
    const FLAGS: c_int = libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE;
    static IS_ASKED: AtomicBool = AtomicBool::new(false);
    if IS_ASKED.swap(true, Relaxed) {
        return;
    }
    // SAFETY: zeroes are a valid `Dl_info`, the name is the loader's own, and nothing is loaded.
    unsafe {
        let [mut own, mut program]: [libc::Dl_info; 2] = std::mem::zeroed();
        libc::dladdr(libc::getauxval(libc::AT_ENTRY) as *const c_void, &mut program);
        if libc::dladdr((&raw const IS_ASKED).cast(), &mut own) != 0
            && own.dli_fbase != program.dli_fbase
        {
            libc::dlopen(own.dli_fname, FLAGS);
        }
    }
}

/// The loader calls it after the destructors of everything that uses the runtime.
#[used]
#[unsafe(link_section = ".fini_array")]
static AFTER_DESTRUCTORS: extern "C" fn() = {
    extern "C" fn after_destructors() {
        if !is_forked() && !lock(&DEVICES).is_empty() {
            wait::end();
        }
    }
    after_destructors
};
