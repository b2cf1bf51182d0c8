//! Submits commands, and notes where their results come from.

use super::lineage::{Edges, Lineage, Source};
use super::memory::{Allocation, Mode, State, Use};
use super::recording::{RecordedGraph, Recording};
use super::request::Request;
use crate::buffer::{LockedBuffers, Requirement};
use crate::command::Command;
use crate::device::Device;
use crate::error::{Result, failure};
use crate::queue::Queue;
use crate::schedule::SyncPoint;
use crate::shared::Shared;
use crate::work::Work;
use offload_rt::sync::lock;
use offload_rt::{Event, Geometry, Kernel, Ticket, Timestamp, traced};
use smallvec::SmallVec;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard};

/// Something for each of a command's uses or allocations.
type Few<T> = SmallVec<[T; 8]>;

/// An in-order queue whose commands say which memory they use.
pub struct TrackedQueue {
    lineage: Arc<Lineage>,
    queue: Shared<Queue>,
    /// It is never set again once it is clear.
    is_recording: AtomicBool,
    recording: Mutex<Option<Recording>>,
}

impl TrackedQueue {
    /// If it `records`, it runs nothing until [`end_recording`](Self::end_recording).
    pub fn new(device: &'static offload_rt::Device, records: bool) -> Result<Self> {
        let device = Device::over(device)
            .ok_or_else(|| failure!(Runtime, "{device} is not among the SYCL runtime's devices"))?;
        let queue = Shared::new(Queue::without_handler(device)?);
        let recording = Mutex::new(records.then(|| Recording::begin(&queue)).transpose()?);
        let lineage = Lineage::new(Arc::clone(&queue.scheduler.lanes.first));
        Ok(Self { lineage, queue, is_recording: records.into(), recording })
    }

    /// The Offload queue. Waits may go straight to it, since no command stays held.
    #[inline]
    pub fn lane(&self) -> &offload_rt::Queue {
        &self.lineage.lane
    }

    #[inline]
    pub fn is_recording(&self) -> bool {
        self.is_recording.load(Relaxed)
    }

    /// Makes it an ordinary queue, and gives what it has recorded.
    pub fn end_recording(&self) -> Result<RecordedGraph> {
        let mut recording = lock(&self.recording);
        self.is_recording.store(false, Relaxed);
        recording.take().ok_or_else(|| failure!(Invalid, "the queue is not recording"))?.finish()
    }

    /// The right to issue one command at once, if all of `uses` are leased to this queue.
    #[inline(always)]
    pub fn turn<'a>(&'a self, uses: &'a [Use<'a>]) -> Option<Turn<'a>> {
        let (lineage, edges) = (&self.lineage, self.lineage.lock());
        // The checker learns of a launch's buffers only from a submit.
        let is_plain = !self.is_recording() && !offload_rt::check::is_on();
        let is_free = is_plain && uses.iter().all(|each| each.is_leased_to(lineage));
        is_free.then_some(Turn { lineage, edges, uses })
    }

    /// Submits or records the command that `build` describes, after those that conflict with it.
    pub fn submit(
        &self,
        uses: &[Use],
        build: impl FnOnce(&mut Request) -> Result<()>,
    ) -> Result<()> {
        let mut build = Some(build);
        // Not generic, so that it is compiled once.
        self.submit_once(uses, &mut |request| build.take().map_or(Ok(()), |build| build(request)))
    }

    /// # Safety
    /// Each of the graph's launches is sound now, and the host has no reference into memory that
    /// conflicts with its uses.
    pub unsafe fn replay(&self, graph: &RecordedGraph) -> Result<()> {
        self.submit(&Few::from_iter(graph.uses()), |request| request.replay(graph))
    }

    /// The end of the commands so far, and its time.
    pub fn mark(&self) -> Result<(Event, Timestamp)> {
        let _edges = self.lineage.lock();
        let time = self.lane().timestamp()?;
        Ok((self.lineage.lane.record()?, time))
    }

    /// Holds later commands until `event`.
    pub fn wait_for(&self, event: &Event) -> Result<()> {
        let _edges = self.lineage.lock();
        Ok(self.lane().wait_for(&event.queue, event.ticket).map(drop)?)
    }

    /// Calls `task` on one of the threads for host tasks, once `event` is done.
    pub fn after(&self, event: &Event, task: impl FnMut() + Send + 'static) -> Result<()> {
        let after = vec![SyncPoint::Issued(event.clone())];
        self.queue.scheduler.schedule_internal(after, Work::on_host(task)).map(drop)
    }

    fn submit_once(&self, uses: &[Use], build: Build) -> Result<()> {
        if self.is_recording()
            && let Some(recording) = &mut *lock(&self.recording)
        {
            let (requirements, addresses) = self.place(uses, false)?;
            self.dispatch(&requirements, &addresses, build)?;
            recording.add(uses);
            return Ok(());
        }
        let mut states = LockedAllocations::new(uses);
        let read = |each: &Use| match each.mode {
            Mode::Overwrite => Vec::new(),
            Mode::Read | Mode::Write => states.of(each).writers.sources(&each.part.span),
        };
        let mut sources: Few<_> = uses.iter().map(read).collect();

        let (lineage, mut edges) = (&self.lineage, self.lineage.lock());
        let (requirements, addresses) = self.place(uses, true)?;
        for (each, sources) in uses.iter().zip(&mut sources) {
            sources.extend(each.part.allocation.transfers().filter(|it| !it.is_known_good()));
        }
        let before = self.lane().last();
        let issued = self.dispatch(&requirements, &addresses, build).map(|event| {
            // Only the host's use of memory that is not borrowed can hold it, and not for long.
            let mut end = event.source.end(event.ticket);
            if end.is_held() {
                end.wait();
            }
        });
        let end = self.lane().last();
        if end == before {
            return issued;
        }
        if issued.is_err() {
            // No buffer knows of the operations that did reach the lane.
            self.lane().settle(end);
            return issued;
        }

        (before.0 + 1..end.0).for_each(|operation| edges.add_own(end, Ticket(operation)));
        sources.iter().flatten().for_each(|source| edges.add(lineage, end, source));
        for (index, (each, requirement)) in uses.iter().zip(requirements).enumerate() {
            let state = states.of(each);
            let source = if each.mode == Mode::Read {
                only_source(&sources[index], lineage)
            } else {
                state.writers.set(&each.part.span, Some(Source::Command(Arc::clone(lineage), end)));
                Some(end)
            };
            if let Some(source) = source.filter(|_| each.part.is_leasable) {
                let place = (addresses[index], source);
                each.part.allocation.lease_to(state, lineage, requirement, place);
            }
        }
        drop(states);
        lineage.unlock(edges);
        Ok(())
    }

    /// Gives each use its memory for this device, and if it `moves` data, brings that up to date.
    fn place(&self, uses: &[Use], moves: bool) -> Result<(Few<Requirement>, Few<usize>)> {
        let (mut requirements, mut addresses) = (Few::new(), Few::new());
        for each in uses {
            let (mut requirement, mut address) = ([each.requirement()], each.part.address());
            if each.part.is_movable() {
                Requirement::fix_addresses(&mut requirement, self.queue.device().space)?;
                let mut buffer = LockedBuffers::new(&requirement);
                if moves {
                    buffer.refresh(&self.queue.scheduler, None)?;
                }
                address = buffer.address(requirement[0].handle()).expect("it is locked");
            }
            requirements.extend(requirement);
            addresses.push(address);
        }
        Ok((requirements, addresses))
    }

    fn dispatch(
        &self,
        requirements: &[Requirement],
        addresses: &[usize],
        build: Build,
    ) -> Result<crate::event::Event> {
        offload_rt::refuse_if_forked()?;
        // SAFETY: the command ends below.
        let mut command = unsafe { Command::begin(self.queue.as_borrowed()) };
        command.require_all(requirements);
        let event = build(&mut Request { command: &mut command, addresses })
            .and_then(|()| command.submit());
        command.end();
        event
    }
}

type Build<'a> = &'a mut dyn FnMut(&mut Request) -> Result<()>;

impl Drop for TrackedQueue {
    fn drop(&mut self) {
        if !offload_rt::is_forked() {
            self.lineage.close();
        }
    }
}

/// The one ticket of `lineage` that stands for `sources`, if there is one.
fn only_source(sources: &[Source], lineage: &Lineage) -> Option<Ticket> {
    let Some((first, rest)) = sources.split_first() else { return Some(Ticket(0)) };
    let ticket = first.ticket_on(lineage);
    ticket.filter(|_| rest.iter().all(|source| source.ticket_on(lineage) == ticket))
}

/// The allocations of a command, locked and with their leases recalled.
struct LockedAllocations<'a>(Few<(usize, MutexGuard<'a, State>)>);

impl<'a> LockedAllocations<'a> {
    fn new(uses: &[Use<'a>]) -> Self {
        let mut parts: Few<_> = uses.iter().map(|each| each.part).collect();
        parts.sort_unstable_by_key(|part| part.allocation_id());
        parts.dedup_by_key(|part| part.allocation_id());
        let take = |allocation: &'a Allocation| {
            let mut state = lock(&allocation.state);
            allocation.recall(&mut state);
            state
        };
        Self(parts.into_iter().map(|part| (part.allocation_id(), take(&part.allocation))).collect())
    }

    fn of(&mut self, used: &Use) -> &mut State {
        let index = self.0.partition_point(|(id, _)| *id < used.part.allocation_id());
        &mut self.0[index].1
    }
}

/// A locked queue that has the leases of some uses.
pub struct Turn<'a> {
    lineage: &'a Arc<Lineage>,
    edges: MutexGuard<'a, Edges>,
    uses: &'a [Use<'a>],
}

impl Turn<'_> {
    /// Where the use with this index finds its data.
    #[inline]
    pub fn address(&self, index: usize) -> usize {
        self.uses[index].part.allocation.lease.address.load(Relaxed)
    }

    /// The launch must have work-items, since it would otherwise get no ticket of its own.
    ///
    /// # Safety
    /// As for [`offload_rt::Queue::launch`].
    #[inline(always)]
    pub unsafe fn launch(
        self,
        kernel: &Arc<Kernel>,
        args: &[u8],
        geometry: Geometry,
        local_bytes: u64,
    ) -> offload_rt::Result<()> {
        let Self { lineage, mut edges, uses } = self;
        // SAFETY: as the caller promises.
        let ticket = unsafe { traced::launch(&lineage.lane, kernel, args, geometry, local_bytes) }?;
        for Use { part, mode } in uses {
            let lease = &part.allocation.lease;
            if *mode != Mode::Overwrite {
                edges.add_own(ticket, Ticket(lease.last_write.load(Relaxed)));
            }
            let last = if *mode == Mode::Read { &lease.last_read } else { &lease.last_write };
            last.store(ticket.0, Relaxed);
        }
        lineage.unlock(edges);
        Ok(())
    }
}
