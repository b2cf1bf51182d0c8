//! Host tasks and native commands, which get an `interop_handle`.

use super::Command;
use crate::async_error::AsyncError;
use crate::buffer::{LockedBuffers, Requirement, view_in};
use crate::device::{Device, MemorySpace};
use crate::error::{Result, failure};
use crate::shared::{Callback, Exception, Shared};
use crate::work::{Action, NativeTask};
use offload_rt::timeline::{Activity, Span};
use std::sync::Arc;

/// The start of it is `olsycl_interop`.
#[repr(C)]
pub struct Interop<'a> {
    device: &'static Device,
    stream: usize,
    /// For each buffer that is on the device, a handle and its address there. On the CPU an address
    /// is 0, since the accessor knows it.
    memory: &'a [(u64, usize)],
}

impl Interop<'_> {
    pub fn address_of(&self, accessor: u64) -> Result<usize> {
        let found = self.memory.iter().find(|(handle, _)| view_in(*handle) == view_in(accessor));
        found.map(|(_, address)| *address).ok_or_else(|| {
            failure!(
                Invalid,
                "get_native_mem takes an accessor with target::device that is bound to this \
                 command group"
            )
        })
    }
}

/// A task that is waiting for the submit, since a command group may make accessors after it.
pub(super) struct InteropTask {
    task: Callback,
    is_native: bool,
}

impl Command {
    /// A native command is called when its dependencies have reached the stream, and a host task
    /// when they are done. On the CPU there is no difference.
    pub fn interop_task(&mut self, task: Callback, is_native: bool) -> Result<()> {
        crate::schedule::note_possible_static();
        self.set_action(Action::Nothing)?;
        let is_native = is_native && self.device().space != MemorySpace::HOST;
        self.is_on_host = !is_native;
        self.interop = Some(InteropTask { task, is_native });
        Ok(())
    }

    /// Turns the task into the command's action, now that its buffers are known.
    pub(super) fn finish_interop(&mut self) -> Result<()> {
        let Some(InteropTask { task, is_native }) = self.interop.take() else { return Ok(()) };
        let (device, memory) = (self.device(), self.place_buffers()?);
        let call = move |stream| -> Option<Shared<Exception>> {
            // SAFETY: the task takes an `olsycl_interop`.
            unsafe { task.call(&Interop { device, stream, memory: &memory }) }
        };
        if is_native {
            self.work.action = self.native_action(Arc::new(call));
            return Ok(());
        }
        // The lane is kept, so that its stream stays alive.
        let lane = Arc::clone(&self.scheduler().lanes.first);
        self.work.action = Action::Host(Box::new(move || {
            let (span, stream) = (Span::start(), lane.native_stream());
            if stream.is_ok() {
                // A failure shows in the task's own calls of the driver.
                _ = device.offload.make_current();
            }
            let thrown = call(stream.unwrap_or(0));
            span.end(Activity::host_task);
            thrown
        }));
        Ok(())
    }

    pub(super) fn native_action(&self, task: NativeTask) -> Action {
        let scheduler = Arc::clone(self.scheduler());
        Action::Native(
            task,
            Arc::new(move |thrown| scheduler.errors.add(AsyncError::Thrown(thrown))),
        )
    }

    /// Gives the accessors with `target::device` their memory on the device.
    fn place_buffers(&mut self) -> Result<Vec<(u64, usize)>> {
        let space = self.device().space;
        self.requirements.sort_by_key(Requirement::is_for_host_task);
        let count = self.requirements.partition_point(|each| !each.is_for_host_task());
        let own = &mut self.requirements[..count];
        if space == MemorySpace::HOST {
            return Ok(own.iter().map(|each| (each.handle(), 0)).collect());
        }
        Requirement::fix_addresses(own, space)?;
        let buffers = LockedBuffers::new(own);
        Ok(own
            .iter()
            .filter_map(|each| Some((each.handle(), buffers.address(each.handle())?)))
            .collect())
    }
}
