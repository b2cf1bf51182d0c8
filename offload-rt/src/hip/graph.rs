//! A HIP graph, made by capturing a stream's operations.

use super::Gpu;
use super::api::{Status, on};
use super::event::HipEvent;
use super::stream::HipStream;
use crate::Result;
use crate::backend::Captured;
use crate::gpu::event::NativeEvent;

/// ROCm 5.6. An earlier release may run a launch or a fill at once, instead of capturing it.
pub(super) const OLDEST_RUNTIME: i32 = 50_600_000;

pub(super) struct HipGraph {
    gpu: &'static Gpu,
    handle: usize,
    /// Recorded after each launch, since not every release lets a running graph be destroyed.
    last_launch: HipEvent,
}

impl HipGraph {
    /// Nothing else may be using `stream`.
    pub fn capture(stream: &HipStream, issue: &mut dyn FnMut() -> Result<()>) -> Result<Self> {
        let (gpu, last_launch) = (stream.gpu, HipEvent::new(stream, false)?);
        let (mut graph, mut handle) = (0, 0);
        // SAFETY: the stream is alive, and its capture ends however `issue` went. An executable
        // graph has its own copy of the graph that it was made from.
        unsafe {
            on!(gpu, begin_capture(stream.handle))?;
            let issued = issue();
            let ended: Status = on!(gpu, end_capture(stream.handle, &mut graph));
            if let Err(cause) = ended {
                return issued.and(Err(cause.into()));
            }
            let made = issued.and_then(|()| Ok(on!(gpu, instantiate_graph(&mut handle, graph))?));
            gpu.release(gpu.table.destroy_graph, graph);
            made.map(|()| Self { gpu, handle, last_launch })
        }
    }

    /// # Safety
    /// The captured operations are sound now.
    pub unsafe fn launch(&self, stream: &HipStream) -> Result<()> {
        // SAFETY: as the caller promises.
        unsafe { on!(self.gpu, launch_graph(self.handle, stream.handle)) }?;
        self.last_launch.record(stream)
    }
}

impl Captured for HipGraph {}

impl Drop for HipGraph {
    fn drop(&mut self) {
        _ = self.last_launch.wait();
        // SAFETY: nothing else has the handle.
        unsafe { self.gpu.release(self.gpu.table.destroy_executable, self.handle) };
    }
}
