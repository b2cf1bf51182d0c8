//! Points in a queue, which threads and async tasks can wait for.

use crate::{Error, Result};
use offload_rt::sync::lock;
use offload_rt::{Submitter, Timestamp, now_ns};
use std::fmt;
use std::pin::Pin;
use std::sync::{Arc, LazyLock, Mutex};
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};
use sycl_rt::rust_api::TrackedQueue;

/// The moment when a queue has finished the work before [`Queue::record`](crate::Queue::record).
/// It can be awaited, on any executor.
///
/// ```
/// use olsycl::{Device, DeviceMemory, Queue};
///
/// let queue = Queue::new(Device::best()?)?;
/// let mut memory = DeviceMemory::zeroed(queue.device(), 1 << 20)?;
/// let start = queue.record()?;
/// queue.fill(&mut memory, 1_u8)?;
/// let end = queue.record()?;
/// println!("The fill took {:?}.", end.duration_since(&start)?);
/// assert!(end.is_done());
/// # Ok::<(), olsycl::Error>(())
/// ```
#[derive(Clone)]
pub struct Event {
    queue: Arc<TrackedQueue>,
    pub(super) end: offload_rt::Event,
    time: Timestamp,
    submitter: Submitter,
}

impl Event {
    pub(super) fn new(queue: &Arc<TrackedQueue>) -> Result<Self> {
        let (end, time) = queue.mark().map_err(Error::sycl)?;
        Ok(Self { queue: Arc::clone(queue), end, time, submitter: Submitter::current() })
    }

    /// Whether the moment has come.
    pub fn is_done(&self) -> bool {
        self.end.is_done()
    }

    /// Waits for it, and reports the faults before it, but for those that other threads will
    /// wait for.
    pub fn wait(&self) -> Result<()> {
        self.end.wait().map_err(Error::runtime)
    }

    /// Waits for it, and says when the device got there.
    pub fn time(&self) -> Result<Instant> {
        static START: LazyLock<(Instant, u64)> = LazyLock::new(|| (Instant::now(), now_ns()));
        let (nanos, (start, start_nanos)) = (self.time.nanos().map_err(Error::runtime)?, *START);
        self.end.queue.settle(self.end.ticket);
        let gap = Duration::from_nanos(nanos.abs_diff(start_nanos));
        Ok(if nanos < start_nanos { start - gap } else { start + gap })
    }

    /// Waits for both, and says how long after `earlier` it came, or zero if it came first.
    pub fn duration_since(&self, earlier: &Self) -> Result<Duration> {
        Ok(self.time()?.saturating_duration_since(earlier.time()?))
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.end, f)
    }
}

impl IntoFuture for Event {
    type Output = Result<()>;
    type IntoFuture = EventFuture;

    fn into_future(self) -> EventFuture {
        EventFuture { event: self, waker: None }
    }
}

/// An [`Event`] that is being awaited. It gives what [`Event::wait`] would on the thread that
/// recorded the event. Dropping it cancels no work.
#[derive(Debug)]
#[must_use = "a future does nothing unless it is awaited"]
pub struct EventFuture {
    pub(super) event: Event,
    /// Shared with the host task that wakes it, once there is one.
    waker: Option<Arc<Mutex<Waker>>>,
}

impl EventFuture {
    /// As `poll`, and leaves the queue's faults alone.
    pub(super) fn poll_done(&mut self, context: &Context) -> Poll<Result<()>> {
        // The waker is stored first, so that a host task which ran too early to see it is noticed.
        self.waker.iter().for_each(|waker| lock(waker).clone_from(context.waker()));
        if self.event.is_done() {
            return Poll::Ready(Ok(()));
        }
        if self.waker.is_none() {
            let waker = Arc::new(Mutex::new(context.waker().clone()));
            let weak = Arc::downgrade(&waker);
            // An executor may poll inside `wake`, so the lock is released before.
            let wake = move || {
                weak.upgrade().map(|it| lock(&it).clone()).into_iter().for_each(Waker::wake)
            };
            self.event.queue.after(&self.event.end, wake).map_err(Error::sycl)?;
            self.waker = Some(waker);
        }
        Poll::Pending
    }
}

impl Future for EventFuture {
    type Output = Result<()>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<Result<()>> {
        let done = self.poll_done(context);
        done.map(|done| done.and_then(|()| self.event.submitter.act(|| self.event.wait())))
    }
}
