//! A driver's events as markers, and their times on the host's clock.

use crate::backend::Marker;
use crate::sync::{Mutex, lock};
use crate::{Result, failure, now_ns};
use std::sync::Arc;

/// The spare events that a stream keeps of each kind.
const POOL_SIZE: usize = 128;
/// Drivers measure in `f32` milliseconds, which after a second have steps of 60 ns.
const ANCHOR_LIFE_NS: u64 = 1_000_000_000;

/// A driver's event, destroyed on drop even if it is pending.
pub(crate) trait NativeEvent: Sized + Send + Sync + 'static {
    type Stream;

    /// Another stream on the device of `stream`.
    fn stream_beside(stream: &Self::Stream) -> Result<Self::Stream>;

    /// An event for the device of `stream`.
    fn new(stream: &Self::Stream, timed: bool) -> Result<Self>;

    fn handle(&self) -> usize;

    fn record(&self, stream: &Self::Stream) -> Result<()>;

    fn is_reached(&self) -> Result<bool>;

    fn wait(&self) -> Result<()>;

    /// Both events are timed and complete.
    fn millis_since(&self, start: &Self) -> Result<f32>;
}

/// A stream's spare events: the plain ones, then the timed ones.
pub(crate) struct EventPool<E>([Mutex<Vec<E>>; 2]);

impl<E> Default for EventPool<E> {
    fn default() -> Self {
        Self(Default::default())
    }
}

/// An event whose time on the host's clock is known.
struct Anchor<E> {
    event: E,
    nanos: u64,
}

impl<E: NativeEvent> Anchor<E> {
    /// The time of `event`, which is complete.
    fn time_of(&self, event: &E) -> Result<u64> {
        Ok(self.nanos + (f64::from(event.millis_since(&self.event)?) * 1e6) as u64)
    }
}

/// Ties a device's time to the host's.
pub(crate) struct Clock<E: NativeEvent>(Mutex<Option<ClockState<E>>>);

struct ClockState<E: NativeEvent> {
    /// It is otherwise idle.
    stream: E::Stream,
    anchor: Option<Arc<Anchor<E>>>,
}

impl<E: NativeEvent> Default for Clock<E> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<E: NativeEvent> Clock<E> {
    fn anchor(&self, user: &E::Stream) -> Result<Arc<Anchor<E>>> {
        let mut clock = lock(&self.0);
        let clock = match &mut *clock {
            Some(clock) => clock,
            none => none.insert(ClockState { stream: E::stream_beside(user)?, anchor: None }),
        };
        let old = clock.anchor.as_ref();
        if let Some(anchor) = old.filter(|old| now_ns() < old.nanos + ANCHOR_LIFE_NS) {
            return Ok(Arc::clone(anchor));
        }
        let event = E::new(&clock.stream, true)?;
        event.record(&clock.stream)?;
        event.wait()?;
        // However the clocks drift, times neither go back nor come before their submits.
        let nanos = now_ns().max(old.map_or(Ok(0), |old| old.time_of(&event))?);
        Ok(Arc::clone(clock.anchor.insert(Arc::new(Anchor { event, nanos }))))
    }
}

pub(crate) struct EventMarker<E> {
    /// Empty only while being dropped.
    event: Option<E>,
    /// A timed marker has one, recorded before it.
    anchor: Option<Arc<Anchor<E>>>,
    pool: Arc<EventPool<E>>,
}

impl<E: NativeEvent> EventMarker<E> {
    /// The marker is timed if it is given its device's clock.
    pub fn record(
        stream: &E::Stream,
        pool: &Arc<EventPool<E>>,
        clock: Option<&Clock<E>>,
    ) -> Result<Self> {
        let anchor = clock.map(|clock| clock.anchor(stream)).transpose()?;
        let spare = lock(&pool.0[usize::from(anchor.is_some())]).pop();
        let event = spare.map_or_else(|| E::new(stream, anchor.is_some()), Ok)?;
        event.record(stream)?;
        Ok(Self { event: Some(event), anchor, pool: Arc::clone(pool) })
    }

    pub fn event(&self) -> &E {
        self.event.as_ref().expect("the event is taken only on drop")
    }
}

impl<E> Drop for EventMarker<E> {
    fn drop(&mut self) {
        let mut spares = lock(&self.pool.0[usize::from(self.anchor.is_some())]);
        if spares.len() < POOL_SIZE {
            spares.extend(self.event.take());
        }
    }
}

impl<E: NativeEvent> Marker for EventMarker<E> {
    fn is_reached(&self) -> Result<bool> {
        self.event().is_reached()
    }

    fn wait(&self) -> Result<()> {
        self.event().wait()
    }

    fn native(&self) -> Option<usize> {
        Some(self.event().handle())
    }

    fn nanos(&self) -> Result<u64> {
        let untimed = || failure!(InvalidArgument, "the event was recorded without a time");
        self.wait()?;
        self.anchor.as_ref().ok_or_else(untimed)?.time_of(self.event())
    }
}
