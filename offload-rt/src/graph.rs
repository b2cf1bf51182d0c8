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
    /// The positions in its recording of the steps that it must follow, all before its own.
    after: Vec<usize>,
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

/// The commands of a [`Recording`] with which some part of it ends.
#[derive(Clone, Default)]
pub struct Ends(Vec<usize>);

/// Commands for one device. Each is checked as a queue would check it, but none runs.
///
/// A command follows the one that was added before it, except where [`append`](Self::append)
/// starts a branch.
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
            self.push(operation, args);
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

    /// Adds the commands of `later`, which is for the same device and has no branches. They follow
    /// only the parts that `after` names, so a GPU may run them beside any others.
    pub fn append<'a>(&mut self, later: &Self, after: impl IntoIterator<Item = &'a Ends>) -> Ends {
        assert!(self.device == later.device, "the recordings are for different devices");
        let mut ends: Vec<usize> = after.into_iter().flat_map(|ends| &ends.0).copied().collect();
        ends.sort_unstable();
        ends.dedup();
        for step in &later.steps {
            let after = std::mem::replace(&mut ends, vec![self.steps.len()]);
            self.steps.push(Step { after, ..step.clone() });
        }
        Ends(ends)
    }

    fn transfer(&mut self, transfer: Transfer, pattern: &[u8]) {
        if transfer.size > 0 {
            self.push(Operation::Transfer(transfer), pattern);
        }
    }

    fn push(&mut self, operation: Operation, payload: &[u8]) {
        let after = Vec::from_iter(self.steps.len().checked_sub(1));
        self.steps.push(Step { operation, payload: AlignedBytes::new(payload), after });
    }

    /// Prepares the commands so far for [`Queue::replay`](crate::Queue::replay).
    pub fn finish(&self) -> Result<Arc<Graph>> {
        let device = self.device;
        let stream = device.driver()?.open_stream()?;
        let mut next = 0;
        let prepare = |steps: &[Step]| {
            let first = next;
            next += steps.len();
            // SAFETY: the stream calls this while it is capturing.
            let mut issue = || unsafe { issue_captured(&*stream, steps, first) };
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

/// Gives the driver `steps`, which start at position `first`, and the edges among them. Segments run
/// one after another, so no edge to an earlier step is needed.
///
/// # Safety
/// The stream is capturing, and so runs nothing.
unsafe fn issue_captured(stream: &dyn Stream, steps: &[Step], first: usize) -> Result<()> {
    // SAFETY: as the caller promises, and every node comes from this capture.
    unsafe {
        if steps[1..].iter().zip(first..).all(|(step, previous)| step.after.contains(&previous)) {
            return steps.iter().try_for_each(|step| step.issue(stream));
        }
        let mut nodes: Vec<Vec<usize>> = Vec::with_capacity(steps.len());
        let mut is_leaf = vec![true; steps.len()];
        for step in steps {
            let earlier = step.after.iter().filter_map(|at| at.checked_sub(first));
            earlier.clone().for_each(|at| is_leaf[at] = false);
            stream.set_capture_ends(&Vec::from_iter(earlier.flat_map(|at| &nodes[at]).copied()))?;
            step.issue(stream)?;
            nodes.push(stream.capture_ends()?);
        }
        // HIP takes a branch that the capture does not end with for a mistake.
        let leaves = nodes.into_iter().zip(is_leaf).filter(|(_, is_leaf)| *is_leaf);
        stream.set_capture_ends(&Vec::from_iter(leaves.flat_map(|(nodes, _)| nodes)))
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
