//! Shares a GPU queue's stream and events with code that calls the vendor's API itself.

use super::{Queue, Ticket};
use crate::backend::Marker;
use crate::executor::Command;
use crate::{Device, Result, failure};
use std::sync::Arc;

/// A `CUevent` or a `hipEvent_t`, which stands for the same work until this is dropped.
pub struct NativeEvent {
    /// The driver's handle.
    pub handle: usize,
    _marker: Arc<dyn Marker>,
}

impl Queue {
    /// A queue over the program's own `CUstream` or `hipStream_t`, unless that is not `device`'s.
    ///
    /// # Safety
    /// The stream is alive until the queue has been given its last command and has been waited for.
    pub unsafe fn over_native(device: &'static Device, stream: usize) -> Result<Option<Arc<Self>>> {
        // SAFETY: as the caller promises. A queue whose work is known to be done asks nothing more.
        let stream = unsafe { device.native()?.borrow_stream(stream) }?;
        Ok(stream.map(|stream| Self::over(device, stream)))
    }

    /// Its `CUstream` or `hipStream_t`. Commands may still be on their way to it, until
    /// [`flush`](Self::flush).
    pub fn native_stream(&self) -> Result<usize> {
        let handle = self.state.runner.stream.native();
        handle.ok_or_else(|| failure!(Unsupported, "{} has no native streams", self.device()))
    }

    /// Calls `function` once the commands so far have reached the stream, with the device current.
    /// The command ends when the work that it adds to the stream does.
    pub fn call_native(&self, function: impl FnOnce() + Send + 'static) -> Result<Ticket> {
        self.native_stream()?;
        self.defer_function(Command::Native, function)
    }

    /// Gives a ticket to whatever others have added to the stream so far, so that a wait covers it.
    pub fn note_native_work(&self) -> Result<Ticket> {
        // A command that is still on its way will come after that work anyway.
        self.issue(|_| Ok(())).unwrap_or(Ok(self.last()))
    }

    /// Holds later commands until the program's own `CUevent` or `hipEvent_t`. The queue is flushed.
    ///
    /// # Safety
    /// The event is alive.
    pub unsafe fn wait_for_native(&self, event: usize) -> Result<Ticket> {
        // SAFETY: as the caller promises.
        self.issue(|executor| unsafe { executor.stream.follow_native(event) }).unwrap_or_else(
            || {
                Err(failure!(
                    Unsupported,
                    "only a flushed queue on a GPU can wait for a native event"
                ))
            },
        )
    }

    /// An event that is reached no sooner than `ticket`.
    pub fn native_event(&self, ticket: Ticket) -> Result<NativeEvent> {
        self.state.refuse_self_wait(ticket.0)?;
        self.state.run_through(ticket.0);
        let executor = &self.state.runner;
        let marker = match executor.progress.marker_for(ticket.0) {
            Some((_, marker)) => marker,
            None => executor.progress.mark(&*executor.stream, self.state.issued())?,
        };
        let none = || failure!(Unsupported, "{} has no native events", self.device());
        Ok(NativeEvent { handle: marker.native().ok_or_else(none)?, _marker: marker })
    }

    /// Whether every command has reached the stream.
    pub fn is_flushed(&self) -> bool {
        self.state.issued() >= self.last().0
    }

    /// Waits until that is so. From one of the queue's own functions, it returns at once.
    pub fn flush(&self) {
        if self.state.runner.ticket_of_caller().is_none() {
            self.state.run_through(self.last().0);
        }
    }
}
