//! Keeps freed memory and dropped code until the work that was pending at the time is done.
//!
//! Nothing tracks which command uses what, so that submits stay cheap; and freeing does not wait,
//! so that it cannot deadlock with a queue that waits for the caller.

use crate::queue::Pending;
use crate::sync::{Mutex, lock};
use std::collections::VecDeque;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

/// How long an allocation waits for a queue that makes no progress.
const PATIENCE: Duration = Duration::from_secs(2);

struct Retired {
    _resource: Box<dyn Send>,
    bytes: usize,
    users: Pending,
}

/// Oldest first. Whatever holds up one entry was pending for all later ones too.
static RETIRED: Mutex<VecDeque<Retired>> = Mutex::new(VecDeque::new());
static RETIRED_BYTES: AtomicUsize = AtomicUsize::new(0);

/// Drops `resource`, which holds `bytes` of memory, once all work submitted so far is done.
pub(crate) fn retire(resource: impl Send + 'static, bytes: usize) {
    let users = Pending::now();
    if users.is_done() {
        drop(resource);
    } else {
        let bytes = bytes.max(1);
        RETIRED_BYTES.fetch_add(bytes, Relaxed);
        lock(&RETIRED).push_back(Retired { _resource: Box::new(resource), bytes, users });
    }
    collect();
}

/// Drops what no work needs any more.
#[inline]
pub(crate) fn collect() {
    while RETIRED_BYTES.load(Relaxed) > 0 && drop_oldest(Pending::is_done) {}
}

/// Waits for work until at most `bytes` are kept back, and says whether that freed anything.
pub(crate) fn shrink_to(bytes: usize) -> bool {
    let mut freed = false;
    while RETIRED_BYTES.load(Relaxed) > bytes && drop_oldest(|users| users.outwait(PATIENCE)) {
        freed = true;
    }
    freed
}

fn drop_oldest(is_unused: impl FnOnce(&Pending) -> bool) -> bool {
    // Asking and dropping both reach drivers, so they happen outside the lock.
    let Some(oldest) = lock(&RETIRED).pop_front() else { return false };
    let unused = is_unused(&oldest.users);
    if unused {
        RETIRED_BYTES.fetch_sub(oldest.bytes, Relaxed);
    } else {
        lock(&RETIRED).push_front(oldest);
    }
    unused
}
