//! The memory behind an allocation.
//!
//! Device memory is mapped twice. The program is given addresses in a mapping that cannot be
//! touched, and the checker reaches the data through the other.

use crate::pages::Pages;
use crate::report::Failure;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// Each takes two of the 65,530 mappings that Linux allows by default.
const MOST_HIDDEN: usize = 8192;

static HIDDEN: AtomicUsize = AtomicUsize::new(0);

pub struct Storage {
    pub data: Pages,
    guard: Option<Pages>,
}

impl Storage {
    pub fn new(bytes: usize, hides: bool) -> Result<Self, Failure> {
        let hidden = (hides && HIDDEN.load(Relaxed) < MOST_HIDDEN).then(|| Self::hidden(bytes));
        hidden.flatten().map_or_else(|| Ok(Self { data: Pages::zeroed(bytes)?, guard: None }), Ok)
    }

    fn hidden(bytes: usize) -> Option<Self> {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: the pointers are valid, and the descriptor is new.
        let file = unsafe {
            // A file that outgrew the limit would end the process.
            libc::getrlimit(libc::RLIMIT_FSIZE, &mut limit);
            (bytes as u64 <= limit.rlim_cur).then_some(())?;
            let file = libc::memfd_create(c"olsycl-device".as_ptr(), libc::MFD_CLOEXEC);
            let file = (file >= 0).then(|| OwnedFd::from_raw_fd(file))?;
            (libc::ftruncate(file.as_raw_fd(), bytes as libc::off_t) == 0).then_some(file)?
        };
        let map = |rights| Pages::map(bytes, rights, libc::MAP_SHARED, file.as_raw_fd()).ok();
        let (data, guard) = (map(libc::PROT_READ | libc::PROT_WRITE)?, map(libc::PROT_NONE)?);
        HIDDEN.fetch_add(1, Relaxed);
        Some(Self { data, guard: Some(guard) })
    }

    /// Where the program sees it.
    pub fn address(&self) -> usize {
        self.guard.as_ref().unwrap_or(&self.data).address
    }

    pub fn is_hidden(&self) -> bool {
        self.guard.is_some()
    }

    /// Lets the host touch it, and says whether it now can.
    pub fn reveal(&self) -> bool {
        let rights = libc::PROT_READ | libc::PROT_WRITE;
        // SAFETY: the mapping is ours.
        let open = |it: &Pages| unsafe { libc::mprotect(it.address as *mut _, it.bytes, rights) };
        self.guard.as_ref().is_none_or(|guard| open(guard) == 0)
    }

    /// Gives its contents back to the system, and keeps its addresses.
    pub fn empty(&self) {
        self.data.advise(if self.is_hidden() { libc::MADV_REMOVE } else { libc::MADV_DONTNEED });
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        HIDDEN.fetch_sub(self.is_hidden().into(), Relaxed);
    }
}
