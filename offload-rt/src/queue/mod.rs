//! In-order, asynchronous queues, with their events and timestamps.
//!
//! Each method checks its command, and then either issues it to the device's stream at once or
//! adds it to the backlog. The `executor` module explains those terms and does the rest.

mod checked;
mod native;

pub use native::NativeEvent;

use crate::backend::Stream;
use crate::cpu::{CpuPart, CpuStream};
use crate::executor::{Command, Executor, QueueState, Scope, StampSlot, Submitter};
use crate::host_work::{Claim, Kind};
use crate::transfer::Transfer;
use crate::{Backend, Device, Error, Geometry, Graph, Kernel, MemoryKind, Result, Rows};
use crate::{check, exit, failure, fork, pending, reclaim};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

/// A driver returns from a copy of pageable memory only when it has staged all of it. Copies of at
/// least this size go to the backlog, so that the submitter can feed other queues meanwhile.
const LONG_COPY_BYTES: usize = 1 << 20;

/// A command's place in its queue. Later commands have greater tickets, and 0 is always done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ticket(pub u64);

/// Runs commands on one device, in order. Threads may share it.
///
/// Dropping it waits for nothing, and its work still runs.
pub struct Queue {
    state: Arc<QueueState>,
}

impl Queue {
    /// A new queue on `device`.
    pub fn new(device: &'static Device) -> Result<Arc<Self>> {
        Ok(Self::over(device, device.driver()?.open_stream()?))
    }

    /// A new queue on `device`, which is the CPU, whose commands use only a part of it.
    pub fn on_part(device: &'static Device, part: &'static CpuPart) -> Result<Arc<Self>> {
        if device.platform().backend() != Backend::Cpu {
            return Err(failure!(InvalidDevice, "{device} cannot be divided into parts"));
        }
        Ok(Self::over(device, Box::new(CpuStream::new(Some(part)))))
    }

    fn over(device: &'static Device, mut stream: Box<dyn Stream>) -> Arc<Self> {
        stream.find_objects_with(crate::allocated_range);
        let state = Arc::new(QueueState::new(Executor::new(device, stream, transfer_blocking)));
        pending::open(&state);
        fork::exclude_children();
        exit::hook(device);
        Arc::new(Self { state })
    }

    /// Its device.
    pub fn device(&self) -> &'static Device {
        self.state.runner.device
    }

    /// Launches `kernel` with `local_bytes` of dynamic work-group memory. `args` is the C struct
    /// of its parameters, and is copied.
    ///
    /// # Safety
    /// The kernel is sound with these arguments and this geometry, and the host memory that it
    /// uses is valid until it is done.
    #[inline]
    pub unsafe fn launch(
        &self,
        kernel: &Arc<Kernel>,
        args: &[u8],
        geometry: Geometry,
        local_bytes: u64,
    ) -> Result<Ticket> {
        let args = kernel.check_arguments(self.device(), args, local_bytes)?;
        let Some(shape) = kernel.check_shape(geometry, local_bytes)? else {
            return Ok(self.last());
        };
        self.state.runner.trace_enqueue(|| kernel.readable_name());
        // SAFETY: as the caller promises.
        self.issue(|executor| unsafe { executor.launch(kernel, &shape, args) })
            .unwrap_or_else(|| self.defer_work(Command::Launch(Arc::clone(kernel), shape), args))
    }

    /// Copies `size` bytes between any two kinds of memory, of any devices.
    ///
    /// # Safety
    /// As for [`copy`](crate::copy), until the copy is done.
    pub unsafe fn copy(&self, to: *mut u8, from: *const u8, size: usize) -> Result<Ticket> {
        // SAFETY: as the caller promises.
        unsafe { self.copy_rows(to, from, size, Rows::ONE) }
    }

    /// Copies `rows` of `size` bytes each, as one command.
    ///
    /// # Safety
    /// As for [`copy`](Self::copy), for each row.
    pub unsafe fn copy_rows(
        &self,
        to: *mut u8,
        from: *const u8,
        size: usize,
        rows: Rows,
    ) -> Result<Ticket> {
        let copy = Transfer::copy(self.device(), to as usize, from as usize, size, rows)?;
        // SAFETY: as the caller promises.
        unsafe { self.transfer(copy, &[]) }
    }

    /// Fills `size` bytes with `pattern`, which is copied.
    ///
    /// # Safety
    /// As for [`fill`](crate::fill), until the fill is done.
    pub unsafe fn fill(&self, to: *mut u8, pattern: &[u8], size: usize) -> Result<Ticket> {
        // SAFETY: as the caller promises.
        unsafe { self.fill_rows(to, pattern, size, Rows::ONE) }
    }

    /// Fills `rows` of `size` bytes each, as one command.
    ///
    /// # Safety
    /// As for [`fill`](Self::fill), for each row.
    pub unsafe fn fill_rows(
        &self,
        to: *mut u8,
        pattern: &[u8],
        size: usize,
        rows: Rows,
    ) -> Result<Ticket> {
        let fill = Transfer::fill(self.device(), to as usize, pattern, size, rows)?;
        // SAFETY: as the caller promises.
        unsafe { self.transfer(fill, pattern) }
    }

    /// # Safety
    /// The ranges are valid until the transfer is done.
    unsafe fn transfer(&self, transfer: Transfer, pattern: &[u8]) -> Result<Ticket> {
        if transfer.size == 0 {
            return Ok(self.last());
        }
        self.state.runner.trace_enqueue(|| transfer.name());
        // SAFETY: as the caller promises.
        let issue = |executor: &Executor| unsafe { executor.transfer(&transfer, pattern) };
        let holds_caller = transfer.is_pageable && transfer.bytes() >= LONG_COPY_BYTES;
        let issued = (self.state.runner.can_stream(&transfer) && !holds_caller)
            .then(|| self.issue(issue))
            .flatten();
        issued.unwrap_or_else(|| self.defer_work(Command::Transfer(transfer), pattern))
    }

    /// Moves managed memory to the device ahead of its use. It is a hint, which any other memory
    /// ignores.
    pub fn prefetch(&self, address: *const u8, size: usize) -> Result<Ticket> {
        let (device, start) = (self.device(), address as usize);
        let movable = crate::allocation_at(address).filter(|found| {
            found.kind == MemoryKind::Managed && found.device.platform() == device.platform()
        });
        let size = movable.map_or(0, |found| size.min(found.base + found.size - start));
        if size == 0 || !device.is_gpu() || !device.info().has_concurrent_managed_access {
            return Ok(self.last());
        }
        self.issue(|executor| executor.stream.prefetch(start, size))
            .unwrap_or_else(|| self.defer(Command::Prefetch { address: start, size }, &[]))
    }

    /// Calls `function` on the queue's own thread. It may use the runtime, but not wait for itself.
    pub fn call(&self, function: impl FnOnce() + Send + 'static) -> Result<Ticket> {
        self.defer_function(Command::Call, function)
    }

    /// As [`call`](Self::call), and a failure of the command before counts as this one's.
    pub fn complete(&self, function: impl FnOnce() + Send + 'static) -> Result<Ticket> {
        self.defer_function(Command::Complete, function)
    }

    /// Holds later commands until `other`, on any device, has finished `ticket`.
    pub fn wait_for(&self, other: &Queue, ticket: Ticket) -> Result<Ticket> {
        let (theirs, ticket) = (&other.state, ticket.min(other.last()).0);
        if check::is_on() {
            self.note_dependency(other, ticket);
        }
        if Arc::ptr_eq(&self.state, theirs) || theirs.known_done() >= ticket {
            return Ok(self.last());
        }
        let issued = theirs.issued();
        let follow = |executor: &Executor| {
            let Executor { progress, stream, .. } = &theirs.runner;
            let marker = match progress.marker_for(ticket) {
                Some((_, marker)) => marker,
                None => progress.mark(&**stream, issued)?,
            };
            executor.stream.follow(&*marker)
        };
        let on_device = issued >= ticket && self.device().platform() == other.device().platform();
        let issued = on_device.then(|| self.issue(follow)).flatten();
        issued.unwrap_or_else(|| self.defer(Command::After(Arc::clone(theirs), ticket), &[]))
    }

    /// Adds a command that stands for those which `other` has been given since `ticket`. It waits
    /// for them, and their failures become its own.
    pub fn adopt(&self, other: &Queue, ticket: Ticket) -> Result<Ticket> {
        let tickets = ticket.0 + 1..other.last().0 + 1;
        self.defer(Command::Adopt(Arc::clone(&other.state), tickets), &[])
    }

    /// Runs the graph's commands, under one ticket.
    ///
    /// # Safety
    /// Each of them is sound, as if it were submitted now. No other thread is submitting the graph,
    /// and its last replay is done or comes before this one.
    pub unsafe fn replay(&self, graph: &Arc<Graph>) -> Result<Ticket> {
        if graph.device != self.device() {
            let (its, ours) = (graph.device, self.device());
            return Err(failure!(
                InvalidDevice,
                "the graph is for {its}, but the queue is on {ours}"
            ));
        }
        self.state.runner.trace_enqueue(|| "graph");
        if check::is_on() {
            kernel_check::order::observe_all();
        }
        // SAFETY: as the caller promises.
        let issue = |executor: &Executor| unsafe {
            executor.replay(graph, |_| unreachable!("a GPU runs it"))
        };
        let issued = graph.is_captured.then(|| self.issue(issue)).flatten();
        issued.unwrap_or_else(|| self.defer(Command::Replay(Arc::clone(graph)), &[]))
    }

    /// An event for the commands so far.
    ///
    /// A bare [`Ticket`] costs nothing, but on a GPU a wait for it may last until later commands
    /// are done too. An event's ticket is exact.
    pub fn record(self: &Arc<Self>) -> Result<Event> {
        let (state, executor) = (&self.state, &self.state.runner);
        let mut ticket = self.last();
        if !executor.is_blocking && state.known_done() < ticket.0 {
            if state.issued() >= ticket.0 {
                executor.progress.mark(&*executor.stream, ticket.0)?;
            } else {
                ticket = self.defer(Command::Mark, &[])?;
            }
        }
        Ok(Event { queue: Arc::clone(self), ticket })
    }

    /// Takes the time when the commands so far are done.
    pub fn timestamp(&self) -> Result<Timestamp> {
        let slot = StampSlot::default();
        let ticket = self
            .issue(|executor| executor.stamp(&slot))
            .unwrap_or_else(|| self.defer(Command::Stamp(Arc::clone(&slot)), &[]))?;
        Ok(Timestamp { state: Arc::clone(&self.state), ticket, slot })
    }

    /// The ticket of the latest command.
    #[inline]
    pub fn last(&self) -> Ticket {
        Ticket(self.state.submitted())
    }

    /// Whether the commands up to `ticket` are done, whether or not they failed.
    pub fn is_done(&self, ticket: Ticket) -> bool {
        let is_done = self.state.is_done(ticket.min(self.last()).0);
        if is_done {
            self.observe(ticket.0);
        }
        is_done
    }

    /// Whether the device has got to the command with this ticket, as far as it can tell.
    pub fn has_begun(&self, ticket: Ticket) -> bool {
        self.is_done(Ticket(ticket.0.saturating_sub(1)))
            && (self.state.issued() >= ticket.0 || self.state.is_running())
    }

    /// The latest ticket that is known to be done, without asking the device.
    #[inline]
    pub fn known_done(&self) -> Ticket {
        let ticket = self.state.known_done();
        self.observe(ticket);
        Ticket(ticket)
    }

    /// Whether every command is done.
    pub fn is_idle(&self) -> bool {
        self.is_done(self.last())
    }

    /// Waits for the commands up to `ticket`, and reports the failures in `scope` as one error.
    /// No wait for later work reports them again.
    #[inline]
    pub fn wait_in(&self, scope: Scope, ticket: Ticket) -> Result<()> {
        self.state.refuse_self_wait(ticket.0)?;
        // Told first, the checker need not remember what these commands read.
        if check::is_on() {
            self.observe_wait(scope, ticket.0);
        }
        self.settle_unobserved(ticket);
        self.state.runner.progress.faults.take(ticket.0, scope).map_or(Ok(()), Err)
    }

    /// Waits for the command with this ticket, in [`Scope::Chain`].
    #[inline]
    pub fn wait(&self, ticket: Ticket) -> Result<()> {
        self.wait_in(Scope::Chain, ticket)
    }

    /// Waits for every command so far, in [`Scope::Queue`].
    pub fn finish(&self) -> Result<()> {
        self.wait_in(Scope::Queue, self.last())
    }

    /// Waits for the commands up to `ticket`, and leaves a failure to be reported later. From one
    /// of those commands' own host function, it returns at once.
    #[inline]
    pub fn settle(&self, ticket: Ticket) {
        self.observe(ticket.0);
        self.settle_unobserved(ticket);
    }

    #[inline]
    fn settle_unobserved(&self, ticket: Ticket) {
        let ticket = ticket.min(self.last()).0;
        if self.state.runner.ticket_of_caller().is_none_or(|own| ticket < own) {
            self.state.settle(ticket);
            reclaim::collect();
        }
    }

    /// The failure of the finished command with this ticket, if no wait has reported it.
    pub fn take_fault(&self, ticket: Ticket) -> Option<Error> {
        self.state.runner.progress.faults.take_unreported(ticket.0)
    }

    /// The finished commands that failed, whether or not a wait has reported them.
    #[inline]
    pub fn failed(&self) -> &crate::FailedTickets<Error> {
        &self.state.runner.progress.faults.failed
    }

    /// Each failure so far that no wait has reported.
    pub fn take_faults(&self) -> Vec<Error> {
        self.state.runner.progress.faults.take_all()
    }

    /// From now on no wait reports a failure, and only [`take_faults`](Self::take_faults) does.
    pub fn reserve_faults(&self) {
        self.state.runner.progress.faults.reserve();
    }

    /// Has `recover` called after each command that fails on the host, before the next one runs.
    /// A queue takes only one such function.
    pub fn on_failure(&self, recover: impl Fn() + Send + Sync + 'static) {
        let is_first = self.state.runner.recovery.set(Box::new(recover)).is_ok();
        assert!(is_first, "the queue already has a function to call on failure");
    }

    fn defer_function(
        &self,
        command: fn(Box<dyn FnOnce() + Send>) -> Command,
        function: impl FnOnce() + Send + 'static,
    ) -> Result<Ticket> {
        exit::renew();
        // The function may tell the program that the earlier commands are done.
        self.observe(u64::MAX);
        let (claim, count) = (Claim::new(Kind::HostFunction), &self.state.runner.host_functions);
        count.fetch_add(1, Relaxed);
        let claimed = move || {
            let _claim = claim;
            function();
        };
        self.defer(command(Box::new(claimed)), &[]).inspect_err(|_| _ = count.fetch_sub(1, Relaxed))
    }

    /// Notes that the command being submitted may use any resource made so far.
    #[inline]
    fn note_submit(&self) {
        let (newest, serial) = (&self.state.runner.newest_resource, reclaim::latest_serial());
        if newest.load(Relaxed) < serial {
            newest.fetch_max(serial, Relaxed);
            // The resource may belong to a static object, whose destructor must run after the wait
            // at exit.
            exit::renew();
        }
    }

    /// Issues a command to a GPU's stream now. Gives `None` if it has to go to the backlog, because
    /// the device is the CPU or earlier commands are still there.
    #[inline]
    fn issue(&self, issue: impl FnOnce(&Executor) -> Result<()>) -> Option<Result<Ticket>> {
        let executor = &self.state.runner;
        if executor.is_blocking {
            return None;
        }
        self.note_submit();
        Some(self.state.bypass(|| issue(executor))?.map(Ticket))
    }

    /// Adds a launch or a transfer to the backlog.
    #[inline(always)]
    fn defer_work(&self, command: Command, payload: &[u8]) -> Result<Ticket> {
        if check::is_on() {
            return self.defer_checked(command, payload);
        }
        self.defer(command, payload)
    }

    /// Tells the checker that the caller has learnt of these commands' ends.
    #[inline]
    fn observe(&self, ticket: u64) {
        if check::is_on() {
            checked::observe(&self.state, ticket);
        }
    }

    /// Adds a command to the backlog.
    #[inline(always)]
    fn defer(&self, command: Command, payload: &[u8]) -> Result<Ticket> {
        self.note_submit();
        self.state
            .submit((command, Submitter::current()), payload)
            .map(Ticket)
            .map_err(|error| failure!(OutOfResources, "cannot start a thread for a queue: {error}"))
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.state.close();
        pending::close(&self.state);
    }
}

impl std::fmt::Debug for Queue {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "queue on {:?} at ticket {}", self.device(), self.last().0)
    }
}

/// A point in a queue, which is reached when the queue has finished a ticket.
#[derive(Clone, Debug)]
pub struct Event {
    /// The queue.
    pub queue: Arc<Queue>,
    /// The ticket.
    pub ticket: Ticket,
}

impl Event {
    /// Whether it has been reached.
    pub fn is_done(&self) -> bool {
        self.queue.is_done(self.ticket)
    }

    /// Waits for it, and reports the failures in [`Scope::Event`].
    pub fn wait(&self) -> Result<()> {
        self.queue.wait_in(Scope::Event, self.ticket)
    }
}

/// The time at which a queue reaches a point.
#[derive(Clone)]
pub struct Timestamp {
    state: Arc<QueueState>,
    ticket: Ticket,
    slot: StampSlot,
}

impl Timestamp {
    /// Waits for the point, and gives its time on the clock of [`now_ns`](crate::now_ns).
    pub fn nanos(&self) -> Result<u64> {
        self.state.refuse_self_wait(self.ticket.0)?;
        self.state.run_through(self.ticket.0);
        if check::is_on() {
            checked::observe(&self.state, self.ticket.0);
        }
        let marker = self.slot.get();
        marker
            .ok_or_else(|| failure!(BackendFailure, "the device could not take the time"))?
            .nanos()
    }
}

/// Waits for the work of every queue, including dropped ones, and releases the memory freed so far.
/// Failures stay with their queues.
pub fn finish_all() {
    pending::settle_all();
    kernel_check::order::observe_all();
    reclaim::collect();
}

/// Calls `submit` with `device`'s internal queue, which no user's work can hold up, and waits for
/// the command that it submits.
pub(crate) fn run_blocking(
    device: &'static Device,
    submit: impl FnOnce(&Queue) -> Result<Ticket>,
) -> Result<()> {
    type ByDevice = Box<[OnceLock<Arc<Queue>>]>;
    /// Each is made on first use, and found without a lock afterwards.
    static QUEUES: [OnceLock<ByDevice>; Backend::ALL.len()] = [const { OnceLock::new() }; _];
    let platform = device.platform();
    let empty = || platform.devices().iter().map(|_| OnceLock::new()).collect();
    let slot = &QUEUES[platform.backend() as usize].get_or_init(empty)[device.index];
    let queue = match slot.get() {
        Some(queue) => queue,
        None => {
            let queue = Queue::new(device)?;
            slot.get_or_init(|| queue)
        }
    };
    // Other threads share the queue, so only this command's failure is ours.
    queue.wait_in(Scope::Command, submit(queue)?)
}

/// Carries out `transfer` on `gpu`'s internal queue, and waits for it.
///
/// # Safety
/// The ranges are valid.
pub(crate) unsafe fn transfer_blocking(
    gpu: &'static Device,
    transfer: Transfer,
    pattern: &[u8],
) -> Result<()> {
    // SAFETY: as the caller promises.
    run_blocking(gpu, |queue| unsafe { queue.transfer(transfer, pattern) })
}
