//! The sizes of the caches, and stores that bypass them.

use super::machine::{CACHE_BYTES, thread_count};
use super::part::{AffinityDomain, CpuPart};
use std::sync::LazyLock;

/// No processor's caches are too small for work that touches less.
pub(super) const FEWEST_STREAMED_BYTES: u64 = 1 << 20;
const LINE: usize = 64;

/// What one thread can keep near it.
pub(super) fn near_bytes() -> u64 {
    CACHE_BYTES[0]
}

/// Whether work that touches this many bytes cannot keep them in any caches of the threads.
pub(super) fn overflow_with(bytes: u64) -> bool {
    static ALL: LazyLock<u64> = LazyLock::new(|| {
        let last = CpuPart::sizes_by(AffinityDomain::L3Cache, 0..thread_count()).len().max(1);
        CACHE_BYTES[1] * last as u64 + CACHE_BYTES[0] * thread_count() as u64
    });
    // Finding the caches reads many files.
    bytes > FEWEST_STREAMED_BYTES && bytes > CACHE_BYTES[1] && bytes > *ALL
}

/// Starts to bring some bytes near, on processors that can. They need not exist.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables, reason = "it does nothing"))]
pub(super) fn prefetch(address: u64, bytes: u64) {
    #[cfg(target_arch = "x86_64")]
    for line in 0..bytes.div_ceil(LINE as u64) {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        // SAFETY: every x86-64 processor has SSE, and a prefetch never faults.
        unsafe { _mm_prefetch(address.wrapping_add(line * LINE as u64) as *const i8, _MM_HINT_T1) };
    }
}

/// Copies past the caches, on processors that can. [`finish_streaming`] must follow.
///
/// # Safety
/// As for [`std::ptr::copy_nonoverlapping`].
pub(super) unsafe fn stream(to: *mut u8, from: *const u8, size: usize) {
    let head = to.align_offset(LINE).min(size);
    let lines = if cfg!(target_arch = "x86_64") { (size - head) / LINE } else { 0 };
    let tail = head + lines * LINE;
    // SAFETY: the three parts make up the range, and the stores of the second are aligned.
    unsafe {
        to.copy_from_nonoverlapping(from, head);
        #[cfg(target_arch = "x86_64")]
        for at in (head..tail).step_by(16) {
            use std::arch::x86_64::{_mm_loadu_si128, _mm_stream_si128};
            _mm_stream_si128(to.add(at).cast(), _mm_loadu_si128(from.add(at).cast()));
        }
        to.add(tail).copy_from_nonoverlapping(from.add(tail), size - tail);
    }
}

/// Orders the calling thread's streaming stores before whatever it does next.
pub(super) fn finish_streaming() {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE.
    unsafe {
        std::arch::x86_64::_mm_sfence();
    }
    #[cfg(not(target_arch = "x86_64"))]
    std::sync::atomic::fence(std::sync::atomic::Ordering::SeqCst);
}
