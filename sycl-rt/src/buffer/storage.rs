//! What a buffer and its sub-buffers share: their copies and their history, under one lock.
//!
//! This state describes the buffer as it will be once every submitted command has run. It is
//! updated at each submit, so a held command needs nothing from it when it is finally issued.

use super::copies::{Alignment, Copies, Residency, Slot, device_for};
use super::history::History;
use crate::async_error::QueueErrors;
use crate::device::{Device, MemorySpace, PerDevice};
use crate::error::Result;
use crate::schedule::{HostBlocker, Node, Scheduler, SyncPoint, wait_for_all};
use crate::work::{Action, Region};
use offload_rt::Submitter;
use offload_rt::sync::lock;
use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, OnceLock, Weak};

/// What an accessor may do with its buffer, as `olsycl_access` bits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Access(u32);

impl Access {
    pub const READ: Self = Self(0);
    pub const WRITE: Self = Self(1);

    pub(super) fn writes(self) -> bool {
        self.0 & 1 != 0
    }

    pub(super) fn discards(self) -> bool {
        self.0 & 2 != 0
    }

    pub(super) fn is_for_host_task(self) -> bool {
        self.0 & 8 != 0
    }

    pub(super) fn is_for_device(self) -> bool {
        self.0 & 16 != 0
    }

    pub(super) fn is_no_init(self) -> bool {
        self.0 & 4 != 0
    }
}

pub struct Storage {
    pub state: Mutex<StorageState>,
    /// The address of the program's `pthread_mutex_t`, or 0.
    pub mutex: usize,
}

pub struct StorageState {
    pub copies: Copies,
    pub residency: Residency,
    pub history: History,
    pub was_written: bool,
    /// How many host tasks have been submitted.
    pub host_tasks: u64,
    /// Whether the graph that last recorded a use is still recording.
    pub recording: Weak<AtomicBool>,
    /// Whether it has been registered with `shutdown`.
    pub was_on_gpu: bool,
    /// Offsets and bytes that `shutdown` saved, and that the first slot counts as holding.
    pub saved: Vec<(usize, Vec<u8>)>,
    pub checked: super::checked::Checked,
}

impl StorageState {
    /// Readies `span` for `access` in `slot`: copies there whatever is stale, after `gate`.
    #[inline]
    pub fn refresh(
        &mut self,
        span: &Range<usize>,
        access: Access,
        slot: Slot,
        scheduler: Option<&Arc<Scheduler>>,
        gate: Option<&SyncPoint>,
    ) -> Result<()> {
        if !self.saved.is_empty() {
            self.restore();
        }
        while let Some((stale, source)) = self.residency.first_stale(span, slot)
            && !access.discards()
        {
            self.transfer(&stale, [source, slot], scheduler, gate)?;
        }
        Ok(())
    }

    #[cold]
    fn restore(&mut self) {
        self.copies.provide_at_exit();
        for (offset, data) in self.saved.drain(..) {
            let to = (self.copies.address(Slot::FIRST) + offset) as *mut u8;
            // SAFETY: the slot holds the whole buffer, and no command has used it since the save.
            unsafe { to.copy_from(data.as_ptr(), data.len()) };
        }
    }

    /// Schedules a copy between two slots. It depends only on earlier writes: any reader of the
    /// stale values already precedes the write that made them stale.
    #[cold]
    fn transfer(
        &mut self,
        span: &Range<usize>,
        [from, to]: [Slot; 2],
        scheduler: Option<&Arc<Scheduler>>,
        gate: Option<&SyncPoint>,
    ) -> Result<()> {
        self.copies.provide(to, true)?;
        let [source, target] = [from, to].map(|slot| self.copies.space(slot));
        let device = device_for(if target == MemorySpace::HOST { source } else { target })?;
        let scheduler = match scheduler.filter(|scheduler| scheduler.lanes.device == device) {
            Some(scheduler) => scheduler,
            None => transfer_scheduler(device)?,
        };
        let at = |slot| Region::linear(self.copies.address(slot) + span.start, span.len());
        let copy = Action::Copy { to: at(to), from: at(from) };
        let after = self.history.conflicts(span, false).chain(gate).cloned().collect();
        self.history.add(span, true, &scheduler.schedule_internal(after, copy.into())?);
        self.residency.copied_to(span, to);
        Ok(())
    }

    #[inline]
    pub fn note_access(&mut self, span: &Range<usize>, access: Access, slot: Slot) {
        if access.writes() {
            self.residency.written_at(span, slot);
            self.was_written = true;
            self.checked.writes += 1;
        }
    }

    /// The copy for a use on the host. One that conflicts with a host accessor of the same thread
    /// must share that one's copy, even if it is not aligned, since the data cannot leave it.
    fn choose_on_host(
        &mut self,
        span: &Range<usize>,
        access: Access,
        need: Option<Alignment>,
    ) -> Result<Slot> {
        if !self.saved.is_empty() {
            self.restore();
        }
        let Some(need) = need else {
            return self.copies.provide(Slot::FIRST, access.writes()).map(|()| Slot::FIRST);
        };
        let chosen = self.copies.choose(MemorySpace::HOST, need, access.writes())?;
        let is_current = |slot: &Slot| self.residency.first_stale(span, *slot).is_none();
        if is_current(&chosen) || !self.history.conflicts(span, access.writes()).any(is_own) {
            return Ok(chosen);
        }
        let shared = self.copies.slots_in(MemorySpace::HOST).find(is_current).unwrap_or(chosen);
        self.copies.provide(shared, access.writes()).map(|()| shared)
    }
}

/// Runs the copies that none of the program's queues can, such as those for a host accessor.
fn transfer_scheduler(device: &'static Device) -> Result<&'static Arc<Scheduler>> {
    static SCHEDULERS: PerDevice<Arc<Scheduler>> = [const { OnceLock::new() }; _];
    let slot = &SCHEDULERS[device.index];
    if let Some(scheduler) = slot.get() {
        return Ok(scheduler);
    }
    let scheduler = Scheduler::new(device, false, QueueErrors::printed())?;
    Ok(slot.get_or_init(|| scheduler))
}

fn is_own(point: &SyncPoint) -> bool {
    point.accessor_owner() == Some(Submitter::current())
}

/// The host's use of a buffer. Commands that conflict with it are held until it is dropped.
pub struct HostUse {
    pub address: usize,
    gate: Arc<Node>,
}

impl Drop for HostUse {
    fn drop(&mut self) {
        self.gate.open();
    }
}

impl Storage {
    /// Waits until the host may access `span`, in the first copy unless there is a `need`. It does
    /// not wait for the calling thread's own earlier uses, which could never end.
    pub fn use_on_host(
        &self,
        span: &Range<usize>,
        access: Access,
        need: Option<Alignment>,
    ) -> Result<HostUse> {
        let gate = Node::gate(HostBlocker::Accessor(Submitter::current()));

        let mut state = lock(&self.state);
        let slot = state.choose_on_host(span, access, need)?;
        state.refresh(span, access, slot, None, None)?;
        let conflicts = state.history.conflicts(span, access.writes());
        let earlier: Vec<SyncPoint> = conflicts.filter(|point| !is_own(point)).cloned().collect();
        state.history.add(span, access.writes(), &SyncPoint::Held(Arc::clone(&gate)));
        state.note_access(span, access, slot);
        let address = state.copies.address(slot) + span.start;
        drop(state);

        let using = HostUse { address, gate };
        wait_for_all(&earlier).map(|()| using)
    }

    /// Fails if the last command that wrote `span` faulted, unless a wait or a handler reports that
    /// fault.
    pub fn check_writers(&self, span: &Range<usize>) -> Result<()> {
        let state = lock(&self.state);
        let fault = state.history.conflicts(span, false).cloned().find_map(|mut writer| {
            writer.is_held();
            let SyncPoint::Issued(writer) = writer else { return None };
            writer.queue.take_fault(writer.ticket)
        });
        fault.map_or(Ok(()), |fault| Err(fault.into()))
    }

    /// Keeps the storage alive until the held users of `span` are issued. Nothing else does so for
    /// a transfer whose command was then rejected.
    pub fn keep_for_held_users(self: &Arc<Self>, span: &Range<usize>) {
        for user in lock(&self.state).history.conflicts(span, true) {
            if let SyncPoint::Held(node) = user {
                node.keep(Arc::clone(self) as _);
            }
        }
    }

    /// Waits for every command that uses `span`.
    pub fn wait_for_users(&self, span: &Range<usize>) -> Result<()> {
        let users: Vec<SyncPoint> =
            lock(&self.state).history.conflicts(span, true).cloned().collect();
        wait_for_all(&users)
    }
}
