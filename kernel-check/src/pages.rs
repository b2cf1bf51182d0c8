//! Zeroed memory, of which large blocks cost nothing until they are touched.

use crate::report::Failure;
use std::alloc::{self, Layout};
use std::ffi::c_int;

/// Smaller blocks come from the heap, since a process may have only so many mappings.
const LEAST_MAPPED: usize = 256 << 10;
/// Enough for any work-group memory.
pub const ALIGN: usize = 256;

pub struct Pages {
    pub address: usize,
    pub bytes: usize,
    /// Absent if it is a mapping.
    layout: Option<Layout>,
}

impl Pages {
    pub fn zeroed(bytes: usize) -> Result<Self, Failure> {
        if bytes >= LEAST_MAPPED {
            return Self::mapped(bytes).inspect(|pages| pages.advise(libc::MADV_HUGEPAGE));
        }
        let exhausted = Failure::OutOfMemory(bytes);
        let layout = Layout::from_size_align(bytes.max(1), ALIGN).map_err(|_| exhausted)?;
        // SAFETY: the size is not zero.
        match unsafe { alloc::alloc_zeroed(layout) } as usize {
            0 => Err(exhausted),
            address => Ok(Self { address, bytes, layout: Some(layout) }),
        }
    }

    pub fn mapped(bytes: usize) -> Result<Self, Failure> {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        Self::map(bytes, libc::PROT_READ | libc::PROT_WRITE, flags, -1)
    }

    /// Maps a file, or with `-1` none.
    pub fn map(bytes: usize, rights: c_int, flags: c_int, file: c_int) -> Result<Self, Failure> {
        // SAFETY: a new mapping at an address of the system's choice changes no other.
        match unsafe { libc::mmap(std::ptr::null_mut(), bytes, rights, flags, file, 0) } {
            libc::MAP_FAILED => Err(Failure::OutOfMemory(bytes)),
            address => Ok(Self { address: address as usize, bytes, layout: None }),
        }
    }

    /// Passes `advice` on, if it is a mapping. The system may ignore it.
    pub fn advise(&self, advice: c_int) {
        if self.layout.is_none() {
            // SAFETY: the pages are ours, and no reference to their contents exists.
            unsafe { libc::madvise(self.address as *mut _, self.bytes, advice) };
        }
    }

    /// Sets `bytes` from `offset` on, which lie within it.
    pub fn fill(&self, offset: usize, bytes: usize, value: u8) {
        assert!(offset + bytes <= self.bytes);
        // SAFETY: the bytes are ours, and no reference to them exists.
        unsafe { ((self.address + offset) as *mut u8).write_bytes(value, bytes) };
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: it was allocated or mapped just so.
        unsafe {
            match self.layout {
                Some(layout) => alloc::dealloc(self.address as *mut u8, layout),
                None => _ = libc::munmap(self.address as *mut _, self.bytes),
            }
        }
    }
}
