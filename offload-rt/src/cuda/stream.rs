//! A CUDA stream.

use super::Gpu;
use super::api::{Handle, Status, answer, cu};
use super::event::{EventPool, GpuMarker};
use super::function::GpuFunction;
use crate::Result;
use crate::backend::{Function, Marker, Shape, Stream, own};
use cudarc::driver::sys::{CUresult, CUstream, CUstream_flags, CUstream_st};
use std::sync::Arc;

pub(super) struct GpuStream {
    pub gpu: &'static Gpu,
    handle: Handle<CUstream_st>,
    pub events: Arc<EventPool>,
}

impl GpuStream {
    pub fn new(gpu: &'static Gpu) -> Status<Self> {
        // Otherwise it would take turns with whatever the program puts on the default stream.
        let flags = CUstream_flags::CU_STREAM_NON_BLOCKING as u32;
        gpu.enter()?;
        // SAFETY: the call only writes the handle.
        let handle = Handle::new(|out| unsafe { cu!(cuStreamCreate(out, flags)) })?;
        Ok(Self { gpu, handle, events: Arc::default() })
    }

    #[inline]
    pub fn call(&self, mut call: impl FnMut(CUstream) -> Status) -> Status {
        self.gpu.on_stream(|| call(self.handle.0))
    }

    /// Fills with one call, if the pattern repeats a word that is aligned at `to`.
    ///
    /// # Safety
    /// As for [`Stream::fill`].
    unsafe fn set(&self, to: usize, pattern: &[u8], size: usize) -> Option<Status> {
        let repeats = |width: &usize| {
            to.is_multiple_of(*width)
                && pattern.len().is_multiple_of(*width)
                && pattern[*width..] == pattern[..pattern.len() - width]
        };
        let width = [1, 2, 4].into_iter().find(repeats)?;
        let (to, count) = (to as u64, size / width);
        let word = std::array::from_fn(|index| pattern[index % width]);
        let half = u16::from_ne_bytes([word[0], word[1]]);
        // SAFETY: the caller vouches for the range, which is aligned to the word.
        Some(self.call(|stream| unsafe {
            match width {
                1 => cu!(cuMemsetD8Async(to, word[0], count, stream)),
                2 => cu!(cuMemsetD16Async(to, half, count, stream)),
                _ => cu!(cuMemsetD32Async(to, u32::from_ne_bytes(word), count, stream)),
            }
        }))
    }
}

impl Drop for GpuStream {
    fn drop(&mut self) {
        // SAFETY: nothing else has the handle, and the driver finishes any work that is left.
        self.gpu.release(|| unsafe { cu!(cuStreamDestroy_v2(self.handle.0)) });
    }
}

impl Stream for GpuStream {
    fn is_blocking(&self) -> bool {
        false
    }

    #[inline]
    unsafe fn launch(&self, function: &dyn Function, shape: &Shape, args: &[u8]) -> Result<()> {
        // SAFETY: as the caller promises.
        Ok(unsafe { own::<GpuFunction>(function)?.launch(self, shape, args) }?)
    }

    unsafe fn copy(&self, to: usize, from: usize, size: usize) -> Result<()> {
        // SAFETY: as the caller promises. The driver tells the kinds of memory by their addresses.
        Ok(self
            .call(|stream| unsafe { cu!(cuMemcpyAsync(to as u64, from as u64, size, stream)) })?)
    }

    unsafe fn fill(&self, to: usize, pattern: &[u8], size: usize) -> Result<()> {
        // SAFETY: every write lies within the range that the caller vouches for.
        unsafe {
            if let Some(status) = self.set(to, pattern, size) {
                return Ok(status?);
            }
            // The driver has read pageable memory by the time that it returns, but the caller's
            // pattern could be pinned.
            let pageable = pattern.to_vec();
            self.copy(to, pageable.as_ptr() as usize, pattern.len())?;
            let mut filled = pattern.len();
            while filled < size {
                self.copy(to + filled, to, filled.min(size - filled))?;
                filled *= 2;
            }
        }
        Ok(())
    }

    fn prefetch(&self, address: usize, size: usize) -> Result<()> {
        let (address, device) = (address as u64, self.gpu.device);
        // SAFETY: the core has found the range in a managed allocation.
        Ok(self.call(|stream| unsafe { cu!(cuMemPrefetchAsync(address, size, device, stream)) })?)
    }

    fn record(&self, timed: bool) -> Result<Arc<dyn Marker>> {
        Ok(Arc::new(GpuMarker::record(self, timed)?))
    }

    fn follow(&self, marker: &dyn Marker) -> Result<()> {
        let event = own::<GpuMarker>(marker)?.event();
        // SAFETY: the event is alive. What it stands for now is what the stream waits for, even
        // if it is recorded again or destroyed.
        Ok(self.call(|stream| unsafe { cu!(cuStreamWaitEvent(stream, event, 0)) })?)
    }

    fn is_idle(&self) -> Result<bool> {
        // SAFETY: the stream is alive.
        let status = self.call(|stream| unsafe { cu!(cuStreamQuery(stream)) });
        Ok(answer(status, CUresult::CUDA_ERROR_NOT_READY)?)
    }

    fn synchronize(&self) -> Result<()> {
        // SAFETY: the stream is alive.
        Ok(self.call(|stream| unsafe { cu!(cuStreamSynchronize(stream)) })?)
    }
}
