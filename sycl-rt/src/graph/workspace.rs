//! The memory that a graph's kernels would otherwise take from their queue.

use crate::device::Device;
use crate::error::Result;
use crate::memory::ScratchMemory;
use crate::schedule::SyncPoint;
use offload_rt::sync::lock;
use std::sync::{Arc, Mutex};

/// A graph has its own, since any queue may replay it.
pub struct Workspace {
    pub device: &'static Device,
    memory: Mutex<WorkspaceMemory>,
    /// The end of the latest replay that uses it, which the next one follows.
    pub last_replay: Mutex<SyncPoint>,
}

#[derive(Default)]
struct WorkspaceMemory {
    scratch: ScratchMemory,
    /// What belongs to single commands.
    kept: Vec<Box<dyn Send>>,
    lane: Option<Arc<offload_rt::Queue>>,
}

impl Workspace {
    pub fn new(device: &'static Device) -> Self {
        Self { device, memory: Mutex::default(), last_replay: Mutex::new(SyncPoint::Done) }
    }

    pub fn keep(&self, memory: impl Send + 'static) {
        lock(&self.memory).kept.push(Box::new(memory));
    }

    /// Runs `prepare`, and waits for the commands that it issues.
    pub fn prepare<T>(
        &self,
        prepare: impl FnOnce(&mut ScratchMemory, &offload_rt::Queue) -> Result<T>,
    ) -> Result<T> {
        let WorkspaceMemory { scratch, lane, .. } = &mut *lock(&self.memory);
        let lane = match lane {
            Some(lane) => lane,
            none => none.insert(offload_rt::Queue::new(self.device.offload)?),
        };
        let prepared = prepare(scratch, lane)?;
        lane.finish()?;
        Ok(prepared)
    }
}
