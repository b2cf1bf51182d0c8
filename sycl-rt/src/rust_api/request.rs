//! The part of a command group that the Rust API fills in.

use super::recording::RecordedGraph;
use crate::buffer::address_in;
use crate::command::Command;
use crate::error::Result;
use crate::work::{Launch, Region};
use kernel_desc::SpecConstant;
use offload_rt::{Geometry, Kernel};
use std::sync::Arc;

/// A command that is being submitted. It gets one action: a launch, a copy, a fill or a replay.
pub struct Request<'a> {
    pub(super) command: &'a mut Command,
    /// Where each of its uses finds its data.
    pub addresses: &'a [usize],
}

impl Request<'_> {
    /// Uninitialised device memory that is the kernel's own while it runs.
    pub fn scratch(&mut self, bytes: usize) -> Result<usize> {
        self.command.scratch(bytes)
    }

    /// A 32-bit word that is zero when the kernel starts, and that the kernel leaves zero.
    pub fn counter(&mut self) -> Result<usize> {
        self.command.counter()
    }

    /// The addresses of a stream's records and of their length.
    pub fn open_stream(&mut self, bytes: usize) -> Result<[u64; 2]> {
        Ok(self.command.open_stream(bytes)?.map(|handle| address_in(handle).unwrap_or(0)))
    }

    pub fn set_constant(&mut self, id: &str, value: &[u8]) -> Result<()> {
        self.command.own_constants().map(|constants| constants.set(id.as_bytes(), value))
    }

    /// `constants` says where in `args` the address of the specialization constants goes, and
    /// which the kernel reads.
    ///
    /// # Safety
    /// As for [`offload_rt::Queue::launch`], once the command's dependencies are done.
    pub unsafe fn launch(
        &mut self,
        kernel: &Arc<Kernel>,
        args: &[u8],
        (geometry, local_bytes): (Geometry, u64),
        (constants_at, slots): (Option<usize>, &[SpecConstant]),
    ) -> Result<()> {
        let launch = Launch { kernel: Arc::clone(kernel), geometry, local_bytes, constants_at };
        self.command.launch_packed(launch, args, slots)
    }

    /// # Safety
    /// Both ranges are among the command's uses.
    pub unsafe fn copy(&mut self, to: usize, from: usize, bytes: usize) -> Result<()> {
        self.command.copy(Region::linear(to, bytes), Region::linear(from, bytes))
    }

    /// # Safety
    /// The range is among the command's uses.
    pub unsafe fn fill(&mut self, to: usize, pattern: &[u8], bytes: usize) -> Result<()> {
        self.command.fill(Region::linear(to, bytes), pattern)
    }

    pub(super) fn replay(&mut self, graph: &RecordedGraph) -> Result<()> {
        self.command.replay(graph.executable.clone())
    }
}
