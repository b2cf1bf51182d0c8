//! A CUDA stream.

use super::Gpu;
use super::api::{Handle, Status, answer, cu};
use super::event::CudaEvent;
use super::fill::FillKernel;
use super::function::CudaFunction;
use super::graph::CudaGraph;
use crate::Result;
use crate::backend::{Captured, Function, LaunchShape, Marker, Rows, Stream, own};
use crate::gpu::event::{EventMarker, EventPool};
use crate::gpu::fill::{self, Word};
use cudarc::driver::sys::{
    CUDA_MEMCPY2D, CUmemorytype, CUresult, CUstream, CUstream_flags, CUstream_st,
};
use std::sync::Arc;

pub(super) struct CudaStream {
    pub gpu: &'static Gpu,
    handle: Handle<CUstream_st>,
    is_owned: bool,
    events: Arc<EventPool<CudaEvent>>,
}

impl CudaStream {
    pub fn new(gpu: &'static Gpu) -> Status<Self> {
        // Otherwise it would take turns with whatever the program puts on the default stream.
        let flags = CUstream_flags::CU_STREAM_NON_BLOCKING as u32;
        gpu.enter()?;
        // SAFETY: the call only writes the handle.
        let handle = Handle::new(|out| unsafe { cu!(cuStreamCreate(out, flags)) })?;
        Ok(Self { gpu, handle, is_owned: true, events: Arc::default() })
    }

    pub fn borrowed(gpu: &'static Gpu, handle: usize) -> Self {
        Self { gpu, handle: Handle(handle as _), is_owned: false, events: Arc::default() }
    }

    #[inline]
    pub fn call(&self, mut call: impl FnMut(CUstream) -> Status) -> Status {
        self.gpu.on_stream(|| call(self.handle.0))
    }
}

impl Drop for CudaStream {
    fn drop(&mut self) {
        if !self.is_owned {
            return;
        }
        // SAFETY: nothing else has the handle, and the driver finishes any work that is left.
        self.gpu.release(|| unsafe { cu!(cuStreamDestroy_v2(self.handle.0)) });
    }
}

impl Stream for CudaStream {
    fn is_blocking(&self) -> bool {
        false
    }

    #[inline]
    unsafe fn launch(
        &self,
        function: &dyn Function,
        shape: &LaunchShape,
        args: &[u8],
    ) -> Result<()> {
        // SAFETY: as the caller promises.
        Ok(unsafe { own::<CudaFunction>(function)?.launch(self, shape, args) }?)
    }

    unsafe fn copy(&self, to: usize, from: usize, size: usize) -> Result<()> {
        // SAFETY: as the caller promises. The driver tells the kinds of memory by their addresses.
        Ok(self
            .call(|stream| unsafe { cu!(cuMemcpyAsync(to as u64, from as u64, size, stream)) })?)
    }

    unsafe fn fill(&self, to: usize, pattern: &[u8], size: usize) -> Result<()> {
        let Some(Word { width, bits }) = Word::of(pattern, to) else {
            // SAFETY: as the caller promises.
            return unsafe {
                let words = super::fill::words(pattern, to);
                match words.and_then(|words| Some((words, FillKernel::of(self.gpu)?))) {
                    Some((words, kernel)) => kernel.launch(self, to, words, size),
                    None => fill::by_copies(self, to, pattern, size),
                }
            };
        };
        let (to, count) = (to as u64, size / width);
        // SAFETY: the caller vouches for the range, which is aligned to the word.
        Ok(self.call(|stream| unsafe {
            match width {
                1 => cu!(cuMemsetD8Async(to, bits as u8, count, stream)),
                2 => cu!(cuMemsetD16Async(to, bits as u16, count, stream)),
                _ => cu!(cuMemsetD32Async(to, bits, count, stream)),
            }
        })?)
    }

    unsafe fn copy_rows(&self, to: usize, from: usize, size: usize, rows: Rows) -> Result<()> {
        let copy = CUDA_MEMCPY2D {
            srcXInBytes: 0,
            srcY: 0,
            srcMemoryType: CUmemorytype::CU_MEMORYTYPE_UNIFIED,
            srcHost: std::ptr::null(),
            srcDevice: from as u64,
            srcArray: std::ptr::null_mut(),
            srcPitch: rows.from_pitch,
            dstXInBytes: 0,
            dstY: 0,
            dstMemoryType: CUmemorytype::CU_MEMORYTYPE_UNIFIED,
            dstHost: std::ptr::null_mut(),
            dstDevice: to as u64,
            dstArray: std::ptr::null_mut(),
            dstPitch: rows.to_pitch,
            WidthInBytes: size,
            Height: rows.count as usize,
        };
        // SAFETY: as the caller promises.
        unsafe {
            let status = self.call(|stream| cu!(cuMemcpy2DAsync_v2(&copy, stream)));
            // The driver may refuse a pitch that it did not choose itself.
            if answer(status, CUresult::CUDA_ERROR_INVALID_VALUE)? {
                return Ok(());
            }
            rows.starts(to, from).try_for_each(|(to, from)| self.copy(to, from, size))
        }
    }

    unsafe fn fill_rows(&self, to: usize, pattern: &[u8], size: usize, rows: Rows) -> Result<()> {
        // SAFETY: as the caller promises.
        unsafe { fill::rows_by_copies(self, to, pattern, size, rows) }
    }

    fn prefetch(&self, address: usize, size: usize) -> Result<()> {
        let (address, device) = (address as u64, self.gpu.device);
        // SAFETY: the core has found the range in a managed allocation.
        Ok(self.call(|stream| unsafe { cu!(cuMemPrefetchAsync(address, size, device, stream)) })?)
    }

    fn capture(&self, issue: &mut dyn FnMut() -> Result<()>) -> Result<Option<Box<dyn Captured>>> {
        Ok(Some(Box::new(CudaGraph::capture(self, issue)?)))
    }

    fn capture_ends(&self) -> Result<Vec<usize>> {
        let (mut state, mut nodes, mut count) = (0u32, std::ptr::null(), 0);
        let (state, none) = ((&raw mut state).cast(), std::ptr::null_mut());
        // SAFETY: the call only writes its answers, and the list lasts until the stream's next call.
        unsafe {
            self.call(|stream| {
                cu!(cuStreamGetCaptureInfo_v2(stream, state, &mut 0, none, &mut nodes, &mut count))
            })?;
            Ok((0..count).map(|index| nodes.add(index).read() as usize).collect())
        }
    }

    unsafe fn set_capture_ends(&self, nodes: &[usize]) -> Result<()> {
        const REPLACE: u32 = 1;
        let list = if nodes.is_empty() { std::ptr::null_mut() } else { nodes.as_ptr() as *mut _ };
        // SAFETY: the caller vouches for the nodes, and the driver only reads the list.
        Ok(self.call(|stream| unsafe {
            cu!(cuStreamUpdateCaptureDependencies(stream, list, nodes.len(), REPLACE))
        })?)
    }

    unsafe fn replay(&self, captured: &dyn Captured) -> Result<()> {
        // SAFETY: as the caller promises.
        Ok(unsafe { own::<CudaGraph>(captured)?.launch(self) }?)
    }

    fn record(&self, timed: bool) -> Result<Arc<dyn Marker>> {
        Ok(Arc::new(EventMarker::record(self, &self.events, timed.then_some(&self.gpu.clock))?))
    }

    fn follow(&self, marker: &dyn Marker) -> Result<()> {
        let event = own::<EventMarker<CudaEvent>>(marker)?.event().handle.0;
        // SAFETY: the marker keeps the event alive.
        unsafe { self.follow_native(event as usize) }
    }

    fn native(&self) -> Option<usize> {
        Some(self.handle.0 as usize)
    }

    unsafe fn follow_native(&self, event: usize) -> Result<()> {
        // SAFETY: the event is alive. What it stands for now is what the stream waits for, even
        // if it is recorded again or destroyed.
        Ok(self.call(|stream| unsafe { cu!(cuStreamWaitEvent(stream, event as _, 0)) })?)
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
