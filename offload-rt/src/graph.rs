//! Commands that are checked once, and then replayed any number of times as one.

use crate::aligned_bytes::AlignedBytes;
use crate::backend::{Captured, LaunchShape, Rows, Stream};
use crate::transfer::Transfer;
use crate::{Device, Geometry, Kernel, Result};
use std::sync::Arc;

#[derive(Clone)]
pub(crate) enum Operation {
    Launch(Arc<Kernel>, LaunchShape),
    Transfer(Transfer),
}

#[derive(Clone)]
pub(crate) struct Step {
    pub operation: Operation,
    /// The arguments or the pattern.
    pub payload: AlignedBytes,
}

impl Step {
    /// Whether `device` does all of it with nothing from the host, so that its driver can keep it.
    fn can_be_captured(&self, device: &Device) -> bool {
        match &self.operation {
            Operation::Launch(..) => true,
            Operation::Transfer(transfer) => transfer.needs_only(device, &self.payload),
        }
    }

    /// # Safety
    /// The step is sound now, and a transfer is one that the stream can do.
    unsafe fn issue(&self, stream: &dyn Stream) -> Result<()> {
        // SAFETY: as the caller promises.
        unsafe {
            match &self.operation {
                Operation::Launch(kernel, shape) => kernel.run(stream, shape, &self.payload),
                Operation::Transfer(transfer) => transfer.issue(stream, &self.payload),
            }
        }
    }
}

/// Commands for one device, in order. Each is checked as a queue would check it, but none runs.
#[derive(Clone)]
pub struct Recording {
    device: &'static Device,
    steps: Vec<Step>,
}

impl Recording {
    /// An empty recording.
    pub fn new(device: &'static Device) -> Self {
        Self { device, steps: Vec::new() }
    }

    /// As [`Queue::launch`](crate::Queue::launch).
    pub fn launch(
        &mut self,
        kernel: &Arc<Kernel>,
        args: &[u8],
        geometry: Geometry,
        local_bytes: u64,
    ) -> Result<()> {
        let args = kernel.check_arguments(self.device, args, local_bytes)?;
        if let Some(shape) = kernel.check_shape(geometry, local_bytes)? {
            let operation = Operation::Launch(Arc::clone(kernel), shape);
            self.steps.push(Step { operation, payload: AlignedBytes::new(args) });
        }
        Ok(())
    }

    /// As [`Queue::copy_rows`](crate::Queue::copy_rows). The source is read at each replay.
    pub fn copy(&mut self, to: usize, from: usize, size: usize, rows: Rows) -> Result<()> {
        Transfer::copy(self.device, to, from, size, rows).map(|copy| self.transfer(copy, &[]))
    }

    /// As [`Queue::fill_rows`](crate::Queue::fill_rows).
    pub fn fill(&mut self, to: usize, pattern: &[u8], size: usize, rows: Rows) -> Result<()> {
        Transfer::fill(self.device, to, pattern, size, rows)
            .map(|fill| self.transfer(fill, pattern))
    }

    /// Adds the commands of `later`, which is for the same device.
    pub fn append(&mut self, later: &Self) {
        assert!(self.device == later.device, "the recordings are for different devices");
        self.steps.extend_from_slice(&later.steps);
    }

    fn transfer(&mut self, transfer: Transfer, pattern: &[u8]) {
        if transfer.size > 0 {
            let operation = Operation::Transfer(transfer);
            self.steps.push(Step { operation, payload: AlignedBytes::new(pattern) });
        }
    }

    /// Prepares the commands so far for [`Queue::replay`](crate::Queue::replay).
    pub fn finish(&self) -> Result<Arc<Graph>> {
        let device = self.device;
        let stream = device.driver()?.open_stream()?;
        let prepare = |steps: &[Step]| {
            // SAFETY: a stream that is capturing runs nothing.
            let mut issue = || steps.iter().try_for_each(|step| unsafe { step.issue(&*stream) });
            let wanted = steps[0].can_be_captured(device);
            let captured = if wanted { stream.capture(&mut issue)? } else { None };
            Ok(Segment { captured, steps: steps.into() })
        };
        let segments =
            self.steps.chunk_by(|a, b| a.can_be_captured(device) == b.can_be_captured(device));
        let segments: Vec<Segment> = segments.map(prepare).collect::<Result<_>>()?;
        let is_captured = segments.iter().all(|segment| segment.captured.is_some());
        Ok(Arc::new(Graph { device, segments, is_captured }))
    }
}

/// Consecutive steps, and the driver's own form of them if it has one.
pub(crate) struct Segment {
    /// Dropped before the kernels that it refers to.
    pub captured: Option<Box<dyn Captured>>,
    pub steps: Box<[Step]>,
}

/// A finished [`Recording`]. It keeps its kernels loaded, but not its memory allocated.
pub struct Graph {
    pub(crate) device: &'static Device,
    pub(crate) segments: Vec<Segment>,
    /// Whether issuing it waits for nothing.
    pub(crate) is_captured: bool,
}
