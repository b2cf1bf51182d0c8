//! Queues, their copies and fills, and points in them.

mod event;
mod transfers;

pub use event::{Event, EventFuture};
pub use transfers::Download;

use crate::error::failure;
use crate::{Device, Error, Result};
use offload_rt::{Scope, traced};
use std::fmt;
use std::sync::Arc;
use sycl_rt::rust_api::TrackedQueue;

/// Runs work on one device, in order. Clones are the same queue, and threads may share it.
///
/// Work on different queues may overlap, unless one writes memory that the other uses.
/// Dropping a queue waits for nothing, and its work still runs.
///
/// ```
/// use olsycl::{Device, DeviceMemory, Queue};
///
/// let device = Device::best()?;
/// let (first, second) = (Queue::new(device)?, Queue::new(device)?);
/// let (mut a, mut b) = (DeviceMemory::zeroed(device, 3)?, DeviceMemory::zeroed(device, 3)?);
/// first.fill(&mut a, 7)?;
/// second.copy(&a, &mut b)?; // Runs after the fill.
/// assert_eq!(b.to_vec()?, [7, 7, 7]);
/// # Ok::<(), olsycl::Error>(())
/// ```
#[derive(Clone)]
pub struct Queue {
    pub(crate) runtime: Arc<TrackedQueue>,
    device: Device,
}

impl fmt::Debug for Queue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Queue");
        fields.field("runtime", self.runtime.lane()).field("device", &self.device).finish()
    }
}

impl Queue {
    /// A new queue on `device`.
    pub fn new(device: Device) -> Result<Self> {
        Self::open(device, false)
    }

    pub(crate) fn open(device: Device, records: bool) -> Result<Self> {
        let runtime = TrackedQueue::new(device.runtime, records).map_err(Error::sycl)?;
        Ok(Self { runtime: Arc::new(runtime), device })
    }

    /// Its device.
    #[inline]
    pub fn device(&self) -> Device {
        self.device
    }

    /// The moment when the work so far is done.
    pub fn record(&self) -> Result<Event> {
        self.check_runs("an event")?;
        Event::new(&self.runtime)
    }

    /// Holds later work until `event`, which may be of any queue.
    pub fn wait_for(&self, event: &Event) -> Result<()> {
        self.check_runs("a wait for an event")?;
        self.runtime.wait_for(&event.end).map_err(Error::sycl)
    }

    /// Waits for the work so far. One error reports the kernels' faults that no earlier wait or
    /// read has.
    pub fn wait(&self) -> Result<()> {
        self.check_runs("a wait")?;
        let lane = self.runtime.lane();
        traced::wait(lane, Scope::Queue, lane.last()).map_err(Error::runtime)
    }

    #[inline]
    fn check_runs(&self, what: &str) -> Result<()> {
        if self.runtime.is_recording() {
            return Err(failure!(
                Unsupported,
                "{what} cannot be recorded in a graph; put it before or after the replay"
            ));
        }
        Ok(())
    }
}
