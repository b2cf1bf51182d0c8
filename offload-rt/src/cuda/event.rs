//! CUDA events as markers, and their times on the host's clock.

use super::Gpu;
use super::api::{Handle, Status, answer, cu};
use super::stream::GpuStream;
use crate::backend::Marker;
use crate::sync::{Mutex, lock};
use crate::{Result, failure, now_ns};
use cudarc::driver::sys::{CUevent, CUevent_flags, CUevent_st, CUresult};
use std::sync::Arc;

/// The spare events that a stream keeps of each kind.
const POOL_SIZE: usize = 128;
/// The driver measures in `f32` milliseconds, which after a second have steps of 60 ns.
const ANCHOR_LIFE_NS: u64 = 1_000_000_000;

struct GpuEvent {
    gpu: &'static Gpu,
    handle: Handle<CUevent_st>,
}

impl GpuEvent {
    fn new(gpu: &'static Gpu, timed: bool) -> Status<Self> {
        use CUevent_flags::{CU_EVENT_DEFAULT, CU_EVENT_DISABLE_TIMING};
        let flags = if timed { CU_EVENT_DEFAULT } else { CU_EVENT_DISABLE_TIMING } as u32;
        gpu.enter()?;
        // SAFETY: the call only writes the handle.
        Ok(Self { gpu, handle: Handle::new(|out| unsafe { cu!(cuEventCreate(out, flags)) })? })
    }

    fn record(&self, stream: &GpuStream) -> Status {
        // SAFETY: both are alive, and of one context.
        stream.call(|stream| unsafe { cu!(cuEventRecord(self.handle.0, stream)) })
    }

    fn wait(&self) -> Status {
        // SAFETY: the event is alive.
        self.gpu.on_stream(|| unsafe { cu!(cuEventSynchronize(self.handle.0)) })
    }
}

impl Drop for GpuEvent {
    fn drop(&mut self) {
        // SAFETY: nothing else has the handle, and the driver allows it to be pending.
        self.gpu.release(|| unsafe { cu!(cuEventDestroy_v2(self.handle.0)) });
    }
}

/// A stream's spare events: the plain ones, then the timed ones.
#[derive(Default)]
pub(super) struct EventPool([Mutex<Vec<GpuEvent>>; 2]);

/// An event whose time on the host's clock is known.
struct Anchor {
    event: GpuEvent,
    nanos: u64,
}

impl Anchor {
    /// The time of `event`, which is complete.
    fn time_of(&self, event: &GpuEvent) -> Status<u64> {
        let (mut millis, start, end) = (0.0, self.event.handle.0, event.handle.0);
        // SAFETY: both events are alive.
        event.gpu.on_stream(|| unsafe { cu!(cuEventElapsedTime(&mut millis, start, end)) })?;
        Ok(self.nanos + (f64::from(millis) * 1e6) as u64)
    }
}

/// Ties a device's time to the host's, on a stream that is otherwise idle.
pub(super) struct Clock {
    stream: GpuStream,
    anchor: Option<Arc<Anchor>>,
}

impl Clock {
    fn anchor(gpu: &'static Gpu) -> Status<Arc<Anchor>> {
        let mut clock = lock(&gpu.clock);
        let clock = match &mut *clock {
            Some(clock) => clock,
            none => none.insert(Self { stream: GpuStream::new(gpu)?, anchor: None }),
        };
        let old = clock.anchor.as_ref();
        if let Some(anchor) = old.filter(|old| now_ns() < old.nanos + ANCHOR_LIFE_NS) {
            return Ok(Arc::clone(anchor));
        }
        let event = GpuEvent::new(gpu, true)?;
        event.record(&clock.stream)?;
        event.wait()?;
        // However the clocks drift, times neither go back nor come before their submits.
        let nanos = now_ns().max(old.map_or(Ok(0), |old| old.time_of(&event))?);
        Ok(Arc::clone(clock.anchor.insert(Arc::new(Anchor { event, nanos }))))
    }
}

pub(super) struct GpuMarker {
    /// Empty only while being dropped.
    event: Option<GpuEvent>,
    /// A timed marker has one, recorded before it.
    anchor: Option<Arc<Anchor>>,
    pool: Arc<EventPool>,
}

impl GpuMarker {
    pub fn record(stream: &GpuStream, timed: bool) -> Status<Self> {
        let anchor = timed.then(|| Clock::anchor(stream.gpu)).transpose()?;
        let spare = lock(&stream.events.0[usize::from(timed)]).pop();
        let event = spare.map_or_else(|| GpuEvent::new(stream.gpu, timed), Ok)?;
        event.record(stream)?;
        Ok(Self { event: Some(event), anchor, pool: Arc::clone(&stream.events) })
    }

    pub fn event(&self) -> CUevent {
        self.owned().handle.0
    }

    fn owned(&self) -> &GpuEvent {
        self.event.as_ref().expect("the event is taken only on drop")
    }
}

impl Drop for GpuMarker {
    fn drop(&mut self) {
        let mut spares = lock(&self.pool.0[usize::from(self.anchor.is_some())]);
        if spares.len() < POOL_SIZE {
            spares.extend(self.event.take());
        }
    }
}

impl Marker for GpuMarker {
    fn is_reached(&self) -> Result<bool> {
        // SAFETY: the event is alive.
        let status = self.owned().gpu.on_stream(|| unsafe { cu!(cuEventQuery(self.event())) });
        Ok(answer(status, CUresult::CUDA_ERROR_NOT_READY)?)
    }

    fn wait(&self) -> Result<()> {
        Ok(self.owned().wait()?)
    }

    fn nanos(&self) -> Result<u64> {
        let untimed = || failure!(InvalidArgument, "the event was recorded without a time");
        self.wait()?;
        Ok(self.anchor.as_ref().ok_or_else(untimed)?.time_of(self.owned())?)
    }
}
