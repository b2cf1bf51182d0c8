//! A HIP event.

use super::Gpu;
use super::api::{NOT_READY, answer, on};
use super::stream::HipStream;
use crate::Result;
use crate::gpu::event::NativeEvent;

pub(super) struct HipEvent {
    gpu: &'static Gpu,
    pub handle: usize,
}

impl NativeEvent for HipEvent {
    type Stream = HipStream;

    fn stream_beside(stream: &HipStream) -> Result<HipStream> {
        Ok(HipStream::new(stream.gpu)?)
    }

    fn new(&HipStream { gpu, .. }: &HipStream, timed: bool) -> Result<Self> {
        let mut handle = 0;
        // SAFETY: the call only writes the handle.
        unsafe { on!(gpu, create_event(&mut handle, timed)) }?;
        Ok(Self { gpu, handle })
    }

    fn handle(&self) -> usize {
        self.handle
    }

    fn record(&self, stream: &HipStream) -> Result<()> {
        // SAFETY: both are alive, and of one device.
        Ok(unsafe { on!(self.gpu, record_event(self.handle, stream.handle)) }?)
    }

    fn is_reached(&self) -> Result<bool> {
        // SAFETY: the event is alive.
        Ok(answer(unsafe { on!(self.gpu, query_event(self.handle)) }, NOT_READY)?)
    }

    fn wait(&self) -> Result<()> {
        // SAFETY: the event is alive.
        Ok(unsafe { on!(self.gpu, synchronize_event(self.handle)) }?)
    }

    fn millis_since(&self, start: &Self) -> Result<f32> {
        let mut millis = 0.0;
        // SAFETY: both events are alive.
        unsafe { on!(self.gpu, millis_between(&mut millis, start.handle, self.handle)) }?;
        Ok(millis)
    }
}

impl Drop for HipEvent {
    fn drop(&mut self) {
        // SAFETY: nothing else has the handle, and HIP allows it to be pending.
        unsafe { self.gpu.release(self.gpu.table.destroy_event, self.handle) };
    }
}
