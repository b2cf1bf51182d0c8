//! Submits a finished command group: finds its dependencies, schedules it, and makes its event.

use super::Command;
use crate::buffer::{LockedBuffers, Mutexes, Requirement};
use crate::device::MemorySpace;
use crate::error::{Result, failure};
use crate::event::{BufferUses, Event, EventSource, WaitLists};
use crate::queue::Queue;
use crate::schedule::{HostBlocker, Node, Order, Scheduled, SyncPoint};
use crate::shared::Shared;
use crate::work::{Action, Overlap, Profile, Work};
use kernel_desc::{Iteration, SpecConstant};
use offload_rt::Scope;
use offload_rt::check::{self, Follows};
use offload_rt::timeline::Activity;
use std::mem;
use std::sync::Arc;

impl Command {
    pub fn submit(&mut self) -> Result<Event> {
        crate::schedule::finish_before_statics();
        if self.interop.is_some() || self.queue.is_shared() {
            return self.dispatch_with_interop();
        }
        if self.span.is_recorded() { self.dispatch_on_timeline() } else { self.dispatch() }
    }

    /// Dispatches a command that hands a stream to the program, or whose queue has.
    #[cold]
    fn dispatch_with_interop(&mut self) -> Result<Event> {
        self.finish_interop()?;
        self.queue.note_native_work()?;
        let lanes = &self.queue.get().scheduler.lanes;
        let is_in_stream = |point: &SyncPoint| match point {
            SyncPoint::Issued(end) => {
                end.queue.device() == lanes.first.device() && end.queue.is_flushed()
            }
            _ => true,
        };
        let calls_now = matches!(self.work.action, Action::Native(..))
            && self.after.iter().all(is_in_stream)
            && lanes.iter().all(|lane| lane.is_flushed());
        let event = self.dispatch_on_timeline();
        // Otherwise the call would wait for the lane's thread. It is made here, where no lock is held.
        if calls_now {
            lanes.iter().for_each(|lane| lane.flush());
        }
        self.queue.flush_shared();
        event
    }

    #[cold]
    fn dispatch_on_timeline(&mut self) -> Result<Event> {
        // The name is read first, because a held command takes the work with it.
        let activity = Activity::submit(self.action_name());
        let event = self.dispatch();
        self.span.end(|| activity);
        event
    }

    fn action_name(&self) -> &str {
        match &self.work.action {
            _ if self.replayed.is_some() => "graph",
            _ if self.order != Order::AsSubmitted => "barrier",
            Action::Launch(launch) => launch.kernel.readable_name(),
            Action::Copy { .. } => "copy",
            Action::Fill(_) => "fill",
            Action::Prefetch { .. } => "prefetch",
            Action::Host(_) => "host task",
            Action::Native(..) => "native command",
            Action::Nothing | Action::Replay(_) => "command group",
        }
    }

    fn dispatch(&mut self) -> Result<Event> {
        self.finish_launch()?;
        self.deferred_error.take().map_or(Ok(()), Err)?;
        if let Some(capture) = self.recording.take() {
            return self.record(*capture);
        }
        let replayed = self.replayed.take();
        let is_profiled =
            self.queue.is_profiled() && replayed.as_ref().is_none_or(|graph| graph.is_profiled);
        let profile = is_profiled.then(Profile::submitted_now);
        self.work.profile.clone_from(&profile);
        let is_independent = !self.scheduler().is_in_order
            && self.after.is_empty()
            && replayed.is_none()
            && !self.uses_buffers();
        // A command that issues nothing shares its ticket with another.
        let has_ticket = self.has_action
            && self.order == Order::AsSubmitted
            && !matches!(self.work.action, Action::Prefetch { .. });
        if let Some(overlap) = &self.queue.get().scheduler.lanes.overlap {
            // A barrier that is held may have long commands before it by the time it is issued.
            let is_long = Overlap::is_long(self.work.action.expected_nanos());
            if is_long || overlap.is_active() || self.order != Order::AsSubmitted {
                self.offer_to(overlap, is_long);
            }
        }
        if check::is_on() {
            self.work.checked = (self.follows(replayed.is_some()), Vec::new());
        }
        let mut device_end = None;
        let scheduled = if let Some(graph) = &replayed {
            let last;
            (last, device_end) = self.schedule_replay(graph)?;
            last
        } else if !self.uses_buffers() {
            self.queue.scheduler.schedule(&mut self.after, &mut self.work, self.order)?
        } else {
            // The requirements must outlive the locks, since dropping a buffer's last reference
            // takes its lock.
            let requirements = mem::take(&mut self.requirements);
            let scheduled = self.schedule_with_buffers(&requirements);
            self.requirements = requirements;
            scheduled?
        };

        let scheduler = &self.queue.scheduler;
        if !self.kept.is_empty() {
            let mut kept = mem::take(&mut self.kept);
            scheduler.schedule_internal(
                vec![scheduler.end_of(&scheduled)],
                Work::on_host(move || kept.clear()),
            )?;
        }
        let (node, ticket) = match scheduled {
            Scheduled::Issued(position) => (None, position.0),
            Scheduled::Held(node) => {
                scheduler.throttle();
                (Some(node), 0)
            }
        };
        let Queue { events, independent_events, .. } = &**self.queue;
        let shared = if is_independent { independent_events } else { events };
        let source = if node.is_none() && profile.is_none() && has_ticket && device_end.is_none() {
            shared.clone()
        } else {
            let scope = if has_ticket { shared.scope } else { Scope::Event };
            Shared::new(EventSource {
                node,
                profile,
                scope,
                device_end,
                wait_lists: shared.wait_lists.clone(),
                upstream: shared.upstream.clone(),
                ..EventSource::of(scheduler)
            })
        };
        let event = Event { source, ticket };
        if !self.wait_list.is_empty() || self.buffer_uses.is_some() {
            self.queue.wait_lists.record(&event, &mut self.wait_list, self.buffer_uses.take());
        }
        Ok(event)
    }

    /// Buffers and barriers order commands by their lanes' order, which hides what they depend on.
    #[cold]
    fn follows(&self, is_replay: bool) -> Follows {
        match self.scheduler().is_in_order {
            _ if is_replay || self.uses_buffers() || self.order != Order::AsSubmitted => {
                Follows::Unknown
            }
            true => Follows::Queue,
            false => Follows::Dependencies,
        }
    }

    /// Lets the command run beside others. Its waits for other queues go to the main lane, where
    /// they are fences.
    #[cold]
    fn offer_to(&mut self, overlap: &Arc<Overlap>, is_long: bool) {
        let (main, hazards) = (&self.queue.scheduler.lanes.first, &mut self.work.hazards);
        hazards.reset(is_long);
        hazards.follows_all = self.after.iter().any(|point| point.node().is_some());
        hazards.after.extend(self.after.iter().filter_map(|point| point.ticket_on(main)));
        self.work.overlap = Some(Arc::clone(overlap));
    }

    fn uses_buffers(&self) -> bool {
        let has_handle = match &self.work.action {
            Action::Copy { to, from } => to.handle | from.handle != 0,
            Action::Fill(to) => to.handle != 0,
            _ => !self.bindings.is_empty(),
        };
        has_handle || !self.requirements.is_empty()
    }

    /// Applies what a command group may set after its kernel: a bundle, local memory and constants.
    pub(super) fn finish_launch(&mut self) -> Result<()> {
        let (Some(kernel), Action::Launch(launch)) = (self.kernel, &mut self.work.action) else {
            return Ok(());
        };
        if let Some(bundle) = &self.bundle
            && !bundle.contains(&kernel.id)
            && !bundle.iter().any(|id| id.has_source_of(&kernel.id))
        {
            let name = kernel.id.readable_name();
            return Err(failure!(
                KernelNotSupported,
                "kernel `{name}` is not in the kernel bundle"
            ));
        }
        launch.local_bytes = self.local_memory.settle(&kernel.local_places, &mut self.work.bytes);
        let signature = kernel.id.signature();
        if signature.iteration == Iteration::Groups || launch.kernel.may_compile() {
            // A new version is compiled and loaded here, where no lock is held.
            self.work.check().map_err(|error| self.blame_offset(kernel, error))?;
        }
        if let Some(offset) = self.offset {
            let bytes = offset.map(u64::to_ne_bytes);
            self.constants.set(SpecConstant::LAUNCH_OFFSET.as_bytes(), bytes.as_flattened());
        }
        self.constants.lay_out(&signature.spec_constants, &mut self.work.constants)?;
        for (at, global) in &kernel.globals {
            let address = global.address(&self.queue.context, self.queue.device())? as u64;
            self.work.constants[*at..][..8].copy_from_slice(&address.to_ne_bytes());
        }
        Ok(())
    }

    /// Where the action needs its buffers' data.
    pub(super) fn space(&self) -> MemorySpace {
        if self.is_on_host { MemorySpace::HOST } else { self.device().space }
    }

    pub(super) fn schedule_with_buffers(
        &mut self,
        requirements: &[Requirement],
    ) -> Result<Scheduled> {
        let mut buffers = LockedBuffers::new(requirements);
        buffers.provide(self.space())?;
        let mutexes = buffers.mutexes();
        if mutexes.is_empty() {
            self.schedule_after_conflicts(&mut buffers, None)
        } else {
            self.schedule_under_mutexes(Arc::new(mutexes), &mut buffers)
        }
    }

    #[inline]
    fn schedule_after_conflicts(
        &mut self,
        buffers: &mut LockedBuffers,
        gate: Option<&SyncPoint>,
    ) -> Result<Scheduled> {
        let scheduler = &self.queue.get().scheduler;
        // This precedes `bind`, since a transfer to the host may replace the origin and so change
        // the address.
        buffers.refresh(scheduler, gate)?;
        self.bind(|handle| buffers.address(handle))?;
        if check::is_on()
            && matches!(self.work.action, Action::Launch(_))
            && self.space() == MemorySpace::HOST
        {
            self.work.checked.1 = buffers.checked_uses()?;
        }
        if self.work.overlap.is_some() {
            self.work.hazards.memory.extend(buffers.uses());
        }
        if let Action::Host(task) = &mut self.work.action
            && !buffers.is_empty()
        {
            let (bind, mut unbound) =
                (buffers.host_binding(), mem::replace(task, Box::new(|| None)));
            *task = Box::new(move || {
                bind();
                unbound()
            });
        }
        // The Offload queue keeps its own commands in order, but not host tasks.
        let in_order_with = (scheduler.lanes.is_single && !self.work.is_for_host())
            .then_some(&scheduler.lanes.first);
        buffers.add_conflicts(scheduler, in_order_with, &mut self.after);
        let scheduled = scheduler.schedule(&mut self.after, &mut self.work, self.order)?;
        buffers.record(&scheduler.end_of(&scheduled));
        if WaitLists::are_wanted() {
            BufferUses::note(&mut self.buffer_uses, buffers);
        }
        Ok(scheduled)
    }

    /// Schedules the command so that a host thread holds `mutexes` from before the data leaves the
    /// host until it is back.
    #[cold]
    fn schedule_under_mutexes(
        &mut self,
        mutexes: Arc<Mutexes>,
        buffers: &mut LockedBuffers,
    ) -> Result<Scheduled> {
        let scheduler = &self.queue.get().scheduler;
        self.work.check()?;
        buffers.add_conflicts(scheduler, None, &mut self.after);
        let turn = scheduler.schedule(&mut self.after, &mut Work::default(), Order::AsSubmitted)?;
        let turn = scheduler.end_of(&turn);
        let locks = Arc::clone(&mutexes) as _;
        let locked = Node::gate(HostBlocker::Locks { locks, turn: turn.clone() });
        let gate = SyncPoint::Held(Arc::clone(&locked));
        self.after = vec![gate.clone()];

        // Even a rejected command may have scheduled transfers that wait for the gate, so it must
        // be opened.
        let scheduled = self.schedule_after_conflicts(buffers, Some(&gate));
        let mut written =
            Vec::from_iter(scheduled.iter().map(|scheduled| scheduler.end_of(scheduled)));
        let synced = buffers.copy_back_guarded(scheduler, &mut written);
        let gate = Arc::clone(&locked);
        let hold = Work::on_host(move || {
            mutexes.hold_during(|| {
                gate.open();
                written.iter().for_each(SyncPoint::wait);
            });
        });
        let unlocked =
            scheduler.schedule_internal(vec![turn], hold).inspect_err(|_| locked.open())?;
        buffers.record_unlocking(&unlocked);
        synced.and(scheduled)
    }

    /// Puts each accessor's address where its handle was.
    pub(super) fn bind(&mut self, address_of: impl Fn(u64) -> Option<usize>) -> Result<()> {
        let kernel = self.kernel;
        let address_of = |handle| {
            address_of(handle).ok_or_else(|| {
                let name = kernel.map(|kernel| format!("kernel `{}`", kernel.id.readable_name()));
                failure!(
                    KernelArgument,
                    "{} uses an accessor that is not bound to its command group; pass a \
                     placeholder to handler::require, and make any other with this handler",
                    name.as_deref().unwrap_or("a copy or fill")
                )
            })
        };
        for &(at, handle) in &self.bindings {
            self.work.bytes[at..at + 8]
                .copy_from_slice(&(address_of(handle)? as u64).to_ne_bytes());
        }
        let regions = match &mut self.work.action {
            Action::Copy { to, from } => [Some(to), Some(from)],
            Action::Fill(to) => [Some(to), None],
            _ => return Ok(()),
        };
        for region in regions.into_iter().flatten().filter(|region| region.handle != 0) {
            region.start += address_of(region.handle)?;
        }
        Ok(())
    }
}
