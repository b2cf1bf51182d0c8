//! A queue's fills and copies. None of them waits for the device.

use super::{EventFuture, Queue};
use crate::arguments::bytes_of;
use crate::error::failure;
use crate::{DeviceMemory, DeviceSlice, Error, PinnedMemory, Plain, Result};
use std::pin::Pin;
use std::task::{Context, Poll};
use sycl_rt::rust_api::{Mode, Use};

impl Queue {
    /// Sets every element of `memory` to `value`, which clears any fault of theirs.
    pub fn fill<T: Plain>(&self, memory: &mut DeviceSlice<T>, value: T) -> Result<()> {
        let (part, pattern) = (&memory.elements().part, bytes_of(value, self.device));
        if part.bytes() == 0 {
            return Ok(());
        }
        let filled = self.runtime.submit(&[Use { part, mode: Mode::Overwrite }], |request| {
            // SAFETY: the range is its use.
            unsafe { request.fill(part.address(), &pattern, part.bytes()) }
        });
        filled.map_err(Error::sycl)
    }

    /// Copies all of `from` to `to`, which has the same length. Either may be of any kind, and on
    /// any device.
    pub fn copy<T: Plain>(&self, from: &DeviceSlice<T>, to: &mut DeviceSlice<T>) -> Result<()> {
        if from.len() != to.len() {
            let (from, to) = (from.len(), to.len());
            let noun = if from == 1 { "element" } else { "elements" };
            return Err(failure!(Argument, "cannot copy {from} {noun} to memory that holds {to}"));
        }
        let (from, to) = (&from.elements().part, &to.elements().part);
        let distance = to.address().abs_diff(from.address());
        if distance == 0 || to.bytes() == 0 {
            return Ok(());
        }
        if distance < to.bytes() {
            return Err(failure!(Argument, "cannot copy elements over some of themselves"));
        }
        let uses = [Use { part: from, mode: Mode::Read }, Use { part: to, mode: Mode::Overwrite }];
        let copied = self.runtime.submit(&uses, |request| {
            // SAFETY: the ranges are its uses.
            unsafe { request.copy(to.address(), from.address(), to.bytes()) }
        });
        copied.map_err(Error::sycl)
    }

    /// Copies `values` to `to`, which has the same length. They are first copied to pinned memory,
    /// so the caller may change them at once.
    pub fn upload<T: Plain>(&self, values: &[T], to: &mut DeviceSlice<T>) -> Result<()> {
        self.copy(&PinnedMemory::from_slice(self.device, values)?.into_staging(), to)
    }

    /// Starts to copy `from` to the host. Later work may change it at once.
    ///
    /// ```
    /// use olsycl::{Device, DeviceMemory, Queue};
    ///
    /// let queue = Queue::new(Device::best()?)?;
    /// let mut memory = DeviceMemory::zeroed(queue.device(), 2)?;
    /// queue.upload(&[1, 2], &mut memory)?;
    /// let before = queue.download(&memory)?;
    /// queue.fill(&mut memory, 0)?;
    /// assert_eq!(before.wait()?, [1, 2]);
    /// # Ok::<(), olsycl::Error>(())
    /// ```
    pub fn download<T: Plain>(&self, from: &DeviceSlice<T>) -> Result<Download<T>> {
        self.check_runs("a download")?;
        let mut staging = PinnedMemory::uninitialised(self.device, from.len())?.into_staging();
        self.copy(from, &mut staging)?;
        Ok(Download { staging, end: self.record()?.into_future() })
    }
}

/// Elements on their way to the host. Wait for it or await it, to get them.
#[derive(Debug)]
#[must_use = "the elements are lost unless it is waited for"]
pub struct Download<T> {
    staging: DeviceMemory<T>,
    end: EventFuture,
}

impl<T> Unpin for Download<T> {}

impl<T: Plain> Download<T> {
    /// Whether [`wait`](Self::wait) would return at once.
    pub fn is_done(&self) -> bool {
        self.end.event.is_done()
    }

    /// The elements, once they have arrived.
    pub fn wait(self) -> Result<Vec<T>> {
        self.staging.to_vec()
    }
}

impl<T: Plain> Future for Download<T> {
    type Output = Result<Vec<T>>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<Self::Output> {
        self.end.poll_done(context).map(|done| done.and_then(|()| self.staging.to_vec()))
    }
}
