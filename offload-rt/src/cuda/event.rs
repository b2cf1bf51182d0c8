//! A CUDA event.

use super::Gpu;
use super::api::{Handle, answer, cu};
use super::stream::CudaStream;
use crate::Result;
use crate::gpu::event::NativeEvent;
use cudarc::driver::sys::{CUevent_flags, CUevent_st, CUresult};

pub(super) struct CudaEvent {
    gpu: &'static Gpu,
    pub handle: Handle<CUevent_st>,
}

impl NativeEvent for CudaEvent {
    type Stream = CudaStream;

    fn stream_beside(stream: &CudaStream) -> Result<CudaStream> {
        Ok(CudaStream::new(stream.gpu)?)
    }

    fn new(&CudaStream { gpu, .. }: &CudaStream, timed: bool) -> Result<Self> {
        use CUevent_flags::{CU_EVENT_DEFAULT, CU_EVENT_DISABLE_TIMING};
        let flags = if timed { CU_EVENT_DEFAULT } else { CU_EVENT_DISABLE_TIMING } as u32;
        gpu.enter()?;
        // SAFETY: the call only writes the handle.
        Ok(Self { gpu, handle: Handle::new(|out| unsafe { cu!(cuEventCreate(out, flags)) })? })
    }

    fn handle(&self) -> usize {
        self.handle.0 as usize
    }

    fn record(&self, stream: &CudaStream) -> Result<()> {
        // SAFETY: both are alive, and of one context.
        Ok(stream.call(|stream| unsafe { cu!(cuEventRecord(self.handle.0, stream)) })?)
    }

    fn is_reached(&self) -> Result<bool> {
        // SAFETY: the event is alive.
        let status = self.gpu.on_stream(|| unsafe { cu!(cuEventQuery(self.handle.0)) });
        Ok(answer(status, CUresult::CUDA_ERROR_NOT_READY)?)
    }

    fn wait(&self) -> Result<()> {
        // SAFETY: the event is alive.
        Ok(self.gpu.on_stream(|| unsafe { cu!(cuEventSynchronize(self.handle.0)) })?)
    }

    fn millis_since(&self, start: &Self) -> Result<f32> {
        let (mut millis, start, end) = (0.0, start.handle.0, self.handle.0);
        // SAFETY: both events are alive.
        self.gpu.on_stream(|| unsafe { cu!(cuEventElapsedTime(&mut millis, start, end)) })?;
        Ok(millis)
    }
}

impl Drop for CudaEvent {
    fn drop(&mut self) {
        // SAFETY: nothing else has the handle, and the driver allows it to be pending.
        self.gpu.release(|| unsafe { cu!(cuEventDestroy_v2(self.handle.0)) });
    }
}
