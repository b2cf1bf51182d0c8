//! A HIP stream.

use super::Gpu;
use super::api::{INVALID_PITCH, NOT_READY, Status, answer, on};
use super::event::HipEvent;
use super::function::HipFunction;
use super::graph::HipGraph;
use super::table::RowCopy;
use crate::Result;
use crate::backend::{Captured, Function, LaunchShape, Marker, Rows, Stream, own};
use crate::gpu::event::{EventMarker, EventPool};
use crate::gpu::fill::{self, Word};
use std::sync::Arc;

pub(super) struct HipStream {
    pub gpu: &'static Gpu,
    pub handle: usize,
    is_owned: bool,
    events: Arc<EventPool<HipEvent>>,
}

impl HipStream {
    pub fn new(gpu: &'static Gpu) -> Status<Self> {
        let mut handle = 0;
        // SAFETY: the call only writes the handle.
        unsafe { on!(gpu, create_stream(&mut handle)) }?;
        Ok(Self { gpu, handle, is_owned: true, events: Arc::default() })
    }

    pub fn borrowed(gpu: &'static Gpu, handle: usize) -> Self {
        Self { gpu, handle, is_owned: false, events: Arc::default() }
    }
}

impl Drop for HipStream {
    fn drop(&mut self) {
        if !self.is_owned {
            return;
        }
        // SAFETY: nothing else has the handle, and HIP finishes any work that is left.
        unsafe { self.gpu.release(self.gpu.table.destroy_stream, self.handle) };
    }
}

impl Stream for HipStream {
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
        unsafe { own::<HipFunction>(function)?.launch(self.handle, shape, args) }
    }

    unsafe fn copy(&self, to: usize, from: usize, size: usize) -> Result<()> {
        // SAFETY: as the caller promises. HIP tells the kinds of memory by their addresses.
        Ok(unsafe { on!(self.gpu, copy(self.handle, to, from, size)) }?)
    }

    unsafe fn fill(&self, to: usize, pattern: &[u8], size: usize) -> Result<()> {
        // SAFETY: the caller vouches for the range, which is aligned to the word.
        unsafe {
            match Word::of(pattern, to) {
                Some(Word { width, bits }) => {
                    Ok(on!(self.gpu, fill(self.handle, to, bits, width, size / width))?)
                }
                None => fill::by_copies(self, to, pattern, size),
            }
        }
    }

    unsafe fn copy_rows(&self, to: usize, from: usize, size: usize, rows: Rows) -> Result<()> {
        let Rows { count, to_pitch, from_pitch } = rows;
        let copy =
            RowCopy { to, to_pitch, from, from_pitch, row_bytes: size, rows: count as usize };
        // SAFETY: as the caller promises.
        unsafe {
            // HIP has a largest pitch.
            if answer(on!(self.gpu, copy_rows(self.handle, &copy)), INVALID_PITCH)? {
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
        // Otherwise managed memory is the host's, and never moves.
        if self.gpu.properties.has_concurrent_managed_access {
            // SAFETY: the core has found the range in a managed allocation.
            unsafe { on!(self.gpu, prefetch(self.handle, address, size, self.gpu.ordinal)) }?;
        }
        Ok(())
    }

    fn capture(&self, issue: &mut dyn FnMut() -> Result<()>) -> Result<Option<Box<dyn Captured>>> {
        if !self.gpu.has_graphs {
            return Ok(None);
        }
        Ok(Some(Box::new(HipGraph::capture(self, issue)?)))
    }

    fn capture_ends(&self) -> Result<Vec<usize>> {
        let (mut nodes, mut count) = (std::ptr::null(), 0);
        // SAFETY: the call only writes its answers, and the list is read before any other.
        unsafe {
            on!(self.gpu, capture_ends(self.handle, &mut nodes, &mut count))?;
            Ok((0..count).map(|index| nodes.add(index).read()).collect())
        }
    }

    unsafe fn set_capture_ends(&self, nodes: &[usize]) -> Result<()> {
        // SAFETY: the caller vouches for the nodes, and HIP only reads the list.
        Ok(unsafe { on!(self.gpu, set_capture_ends(self.handle, nodes.as_ptr(), nodes.len())) }?)
    }

    unsafe fn replay(&self, captured: &dyn Captured) -> Result<()> {
        // SAFETY: as the caller promises.
        unsafe { own::<HipGraph>(captured)?.launch(self) }
    }

    fn record(&self, timed: bool) -> Result<Arc<dyn Marker>> {
        Ok(Arc::new(EventMarker::record(self, &self.events, timed.then_some(&self.gpu.clock))?))
    }

    fn follow(&self, marker: &dyn Marker) -> Result<()> {
        let event = own::<EventMarker<HipEvent>>(marker)?.event().handle;
        // SAFETY: the marker keeps the event alive.
        unsafe { self.follow_native(event) }
    }

    fn native(&self) -> Option<usize> {
        Some(self.handle)
    }

    unsafe fn follow_native(&self, event: usize) -> Result<()> {
        // SAFETY: the event is alive. What it stands for now is what the stream waits for.
        Ok(unsafe { on!(self.gpu, follow_event(self.handle, event)) }?)
    }

    fn is_idle(&self) -> Result<bool> {
        // SAFETY: the stream is alive.
        Ok(answer(unsafe { on!(self.gpu, query_stream(self.handle)) }, NOT_READY)?)
    }

    fn synchronize(&self) -> Result<()> {
        // SAFETY: the stream is alive.
        Ok(unsafe { on!(self.gpu, synchronize_stream(self.handle)) }?)
    }
}
