//! How a queue's commands reach the device, and how far the device has got with them.
//!
//! A command is *submitted*, then *issued* to the device's stream, then *done*. Those that are
//! submitted and not yet issued are the *backlog*. On the CPU, issuing a command runs it, so every
//! command goes through the backlog. On a GPU a command is issued at once, and the backlog only
//! holds host work and whatever was submitted behind it.
//!
//! [`Dispatcher`] holds the backlog and chooses the thread that issues it. [`Executor`] issues each
//! [`Command`], and its [`Progress`] learns from the driver which are done and which have failed.

mod chains;
mod dispatcher;
mod failed;
mod faults;
mod progress;

pub use failed::FailedTickets;
pub use faults::{MAX_FAULTS, Scope, Submitter};

use crate::backend::{LaunchShape, Marker, Stream};
use crate::check::{self, CheckedCommand};
use crate::graph::{Graph, Operation, Step};
use crate::host_work::{Kind, Liveness, Task};
use crate::timeline::{self, Activity, Span, Track};
use crate::transfer::{BlockingGpuTransfer, Transfer};
use crate::{Device, Error, Kernel, Result, failure};
use chains::{FEWEST_ITEMS, Pending};
use dispatcher::{Dispatcher, LONGEST_CHAIN, Runner};
use progress::Progress;
use std::cell::Cell;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

/// A thread that waits for another queue may run that queue's commands, up to this depth.
const MAX_NESTING: u32 = 8;

thread_local! {
    static NESTING: Cell<u32> = const { Cell::new(0) };
    /// The executor whose host function this thread is in, and that function's ticket.
    static CALLER: Cell<(*const Executor, u64)> = const { Cell::new((std::ptr::null(), 0)) };
}

/// Receives a timed marker when its command is issued.
pub(crate) type StampSlot = Arc<OnceLock<Arc<dyn Marker>>>;

/// A command in the backlog.
///
/// With a whole word for its tag it is moved in aligned pieces. Otherwise the tag hides in a `bool`,
/// and each move stalls on the odd bytes after it.
#[repr(u64, align(16))]
pub(crate) enum Command {
    /// Its payload is the argument buffer.
    Launch(Arc<Kernel>, LaunchShape),
    /// A fill's payload is the pattern.
    Transfer(Transfer),
    Prefetch {
        address: usize,
        size: usize,
    },
    Replay(Arc<Graph>),
    /// A host function.
    Call(Box<dyn FnOnce() + Send>),
    /// A call that is part of the command before it.
    Complete(Box<dyn FnOnce() + Send>),
    /// A call that adds to the stream itself, and so waits for no earlier command to finish.
    Native(Box<dyn FnOnce() + Send>),
    /// Holds the queue until another one has finished a ticket.
    After(Arc<QueueState>, u64),
    /// Waits for the commands with these tickets in another queue, and fails as they did.
    Adopt(Arc<QueueState>, Range<u64>),
    /// Gives the commands so far a marker of their own.
    Mark,
    /// A launch or a transfer, with what the checker knows of it.
    Checked(Arc<CheckedCommand>, Box<Command>),
    /// Takes a timestamp.
    Stamp(StampSlot),
}

/// The shared state of a queue. It outlives the `Queue` until its work is done.
pub(crate) type QueueState = Dispatcher<Executor>;

impl QueueState {
    /// The latest ticket known to be done, without asking the device.
    pub fn known_done(&self) -> u64 {
        if self.runner.is_blocking { self.issued() } else { self.runner.progress.done() }
    }

    pub fn is_done(&self, ticket: u64) -> bool {
        let (executor, issued) = (&self.runner, self.issued());
        issued >= ticket
            && (executor.is_blocking || executor.progress.poll(&*executor.stream, ticket, issued))
    }

    /// Whether its work can finish without help. Host functions are counted by `host_work`.
    pub fn liveness(&self) -> Liveness {
        if self.is_done(self.issued()) { self.runner.liveness() } else { Liveness::Running }
    }

    /// Waits until `ticket` is done, and reports no failure.
    #[inline]
    pub fn settle(&self, ticket: u64) {
        self.run_through(ticket);
        if !self.runner.is_blocking {
            self.runner.progress.wait(&*self.runner.stream, ticket, self.issued());
        }
    }

    /// Fails if the caller is a host function that would wait for itself.
    #[inline]
    pub fn refuse_self_wait(&self, ticket: u64) -> Result<()> {
        match self.runner.ticket_of_caller() {
            Some(own) if own <= ticket => Err(failure!(
                InvalidArgument,
                "a host function cannot wait for its own queue, which waits for it to return"
            )),
            _ => Ok(()),
        }
    }
}

/// Issues a queue's commands to the device's stream.
pub(crate) struct Executor {
    pub device: &'static Device,
    track: Option<Arc<Track>>,
    pub stream: Box<dyn Stream>,
    pub is_blocking: bool,
    pub progress: Progress,
    /// The serial number of the newest resource that a submitted command could use.
    pub newest_resource: AtomicU64,
    /// How many host functions are unfinished.
    pub host_functions: AtomicUsize,
    is_in_function: AtomicBool,
    /// Whether it is waiting for another queue.
    is_awaiting_queue: AtomicBool,
    /// The waiting thread that is running its commands, or 0.
    running_waiter: AtomicUsize,
    /// Runs after each failure, before the next command.
    pub recovery: OnceLock<Box<dyn Fn() + Send + Sync>>,
    /// For a transfer that needs a GPU which this queue's stream cannot reach.
    blocking_transfer: BlockingGpuTransfer,
}

impl Executor {
    pub fn new(
        device: &'static Device,
        stream: Box<dyn Stream>,
        blocking_transfer: BlockingGpuTransfer,
    ) -> Self {
        let is_blocking = stream.is_blocking();
        Self {
            device,
            track: Track::open(device),
            stream,
            is_blocking,
            progress: Progress::default(),
            newest_resource: 0.into(),
            host_functions: 0.into(),
            is_in_function: false.into(),
            is_awaiting_queue: false.into(),
            running_waiter: 0.into(),
            recovery: OnceLock::new(),
            blocking_transfer,
        }
    }

    /// The ticket of this queue's host function that the calling thread is in.
    pub fn ticket_of_caller(&self) -> Option<u64> {
        let (executor, ticket) = CALLER.get();
        std::ptr::eq(executor, self).then_some(ticket)
    }

    /// Whether the calling thread is in the middle of a command, as a signal's handler may be.
    pub fn is_interrupted(&self) -> bool {
        self.running_waiter.load(Relaxed) == this_thread()
    }

    /// Whether the command that is being run can finish without help.
    pub fn liveness(&self) -> Liveness {
        if self.is_interrupted() || self.is_in_function.load(SeqCst) {
            Liveness::Stopped
        } else if self.is_awaiting_queue.load(SeqCst) {
            Liveness::Waiting
        } else {
            Liveness::Running
        }
    }

    /// Whether the stream can carry out `transfer`. If not, the host has to.
    pub fn can_stream(&self, transfer: &Transfer) -> bool {
        transfer.foreign.is_none()
            && transfer.gpu.map_or(self.is_blocking, |gpu| gpu.platform() == self.device.platform())
    }

    /// Marks on the timeline that the calling thread gives the queue a command of this name.
    #[inline]
    pub fn trace_enqueue<'a>(&self, name: impl FnOnce() -> &'a str) {
        if self.track.is_some() {
            timeline::mark(|| Activity::enqueue(name()));
        }
    }

    /// Calls `issue`, and has the timeline show what that adds to the stream.
    #[inline]
    fn timed(
        &self,
        activity: impl FnOnce() -> Activity,
        issue: impl FnOnce(&dyn Stream) -> Result<()>,
    ) -> Result<()> {
        match &self.track {
            None => issue(&*self.stream),
            Some(track) => track.time(&*self.stream, activity, issue),
        }
    }

    /// # Safety
    /// As for [`Kernel::run`].
    #[inline(always)]
    pub unsafe fn launch(&self, kernel: &Kernel, shape: &LaunchShape, args: &[u8]) -> Result<()> {
        // SAFETY: as the caller promises.
        unsafe {
            // Through `timed`, every launch would take a few nanoseconds more.
            match self.track {
                None => kernel.run(&*self.stream, shape, args),
                Some(_) => self.launch_timed(kernel, shape, args),
            }
        }
    }

    /// # Safety
    /// As for [`Kernel::run`].
    #[cold]
    #[inline(never)]
    unsafe fn launch_timed(&self, kernel: &Kernel, shape: &LaunchShape, args: &[u8]) -> Result<()> {
        // SAFETY: as the caller promises.
        let issue = |stream: &dyn Stream| unsafe { kernel.run(stream, shape, args) };
        self.timed(|| Activity::kernel(kernel.readable_name(), shape), issue)
    }

    /// # Safety
    /// As for [`Transfer::issue`].
    pub unsafe fn transfer(&self, transfer: &Transfer, pattern: &[u8]) -> Result<()> {
        // SAFETY: as the caller promises.
        let issue = |stream: &dyn Stream| unsafe { transfer.issue(stream, pattern) };
        self.timed(|| transfer.activity(), issue)
    }

    /// Issues the steps of `graph`. On the CPU, a step that fails goes to `report` and the next one
    /// runs, as in a queue. On a GPU, the first failure ends the replay.
    ///
    /// # Safety
    /// As for [`Queue::replay`](crate::Queue::replay).
    pub unsafe fn replay(&self, graph: &Graph, report: impl Fn(Error)) -> Result<()> {
        // SAFETY: as the caller promises.
        let issue_step = |step: &Step| unsafe {
            match &step.operation {
                Operation::Transfer(transfer) if !self.can_stream(transfer) => {
                    self.stream.synchronize()?;
                    transfer.run(&step.payload, self.blocking_transfer)
                }
                Operation::Transfer(transfer) => self.transfer(transfer, &step.payload),
                Operation::Launch(kernel, shape) => self.launch(kernel, shape, &step.payload),
            }
        };
        graph.segments.iter().try_for_each(|segment| match &segment.captured {
            Some(captured) => {
                // SAFETY: as the caller promises.
                self.timed(Activity::graph, |stream| unsafe { stream.replay(&**captured) })
            }
            None if self.is_blocking => {
                let mut steps = &segment.steps[..];
                while let Some(first) = steps.first() {
                    let launches = steps.iter().take(LONGEST_CHAIN).map_while(launch_in_step);
                    let leads = launch_in_step(first).and_then(|it| self.patience_of(it)).is_some();
                    // SAFETY: as the caller promises.
                    let chained = leads.then(|| unsafe { self.launch_chain(launches) });
                    let chained = chained.unwrap_or_default();
                    steps = &steps[chained.len().max(1)..];
                    let alone = chained.is_empty().then(|| issue_step(first));
                    chained.into_iter().chain(alone).filter_map(Result::err).for_each(&report);
                }
                Ok(())
            }
            None => segment.steps.iter().try_for_each(issue_step),
        })
    }

    pub fn stamp(&self, slot: &StampSlot) -> Result<()> {
        self.stream.record(true).map(|marker| _ = slot.set(marker))
    }

    /// Waits until the device has finished the commands before `ticket`, so that the host can run
    /// it.
    fn wait_for_earlier(&self, ticket: u64) {
        if !self.is_blocking {
            self.progress.wait(&*self.stream, ticket - 1, ticket - 1);
        }
    }

    fn call(&self, ticket: u64, function: Box<dyn FnOnce() + Send>) -> Result<()> {
        let outer = CALLER.replace((self, ticket));
        let span = Span::start();
        let outcome = Task::ready(Kind::HostFunction).run(|| {
            self.is_in_function.store(true, SeqCst);
            let outcome = catch_unwind(AssertUnwindSafe(function));
            self.is_in_function.store(false, SeqCst);
            outcome
        });
        self.host_functions.fetch_sub(1, Relaxed);
        span.end(Activity::host_task);
        CALLER.set(outer);
        outcome.map_err(|_| failure!(KernelFault, "a host function panicked"))
    }

    fn await_queue(&self, other: &QueueState, ticket: u64) {
        // A long chain of queues must not become a deep stack.
        let depth = NESTING.replace(NESTING.get() + 1);
        self.is_awaiting_queue.store(true, Relaxed);
        if depth >= MAX_NESTING {
            other.sleep_through(ticket);
        }
        other.settle(ticket);
        self.is_awaiting_queue.store(false, Relaxed);
        NESTING.set(depth);
    }

    #[cold]
    fn fail(&self, ticket: u64, submitter: Submitter, error: Error) {
        self.recovery.get().inspect(|recover| recover());
        self.progress.faults.add(ticket, submitter, error);
    }

    fn execute(&self, ticket: u64, by: Submitter, command: Command, payload: &[u8]) -> Result<()> {
        match command {
            Command::Launch(..) => unreachable!("`run` launches"),
            // SAFETY: whoever submitted the transfer vouched for its ranges.
            Command::Transfer(transfer) => unsafe {
                if self.can_stream(&transfer) {
                    return self.transfer(&transfer, payload);
                }
                self.wait_for_earlier(ticket);
                transfer.run(payload, self.blocking_transfer)
            },
            Command::Prefetch { address, size } => self.stream.prefetch(address, size),
            // SAFETY: whoever submitted the graph vouched for it.
            Command::Replay(graph) => unsafe {
                self.replay(&graph, |fault| self.fail(ticket, by, fault))
            },
            Command::Call(function) | Command::Complete(function) => {
                self.wait_for_earlier(ticket);
                self.call(ticket, function)
            }
            Command::Native(function) => {
                let entered = self.device.make_current();
                self.call(ticket, function).and(entered)
            }
            Command::After(other, theirs) => {
                self.await_queue(&other, theirs);
                Ok(())
            }
            Command::Adopt(other, theirs) => {
                self.await_queue(&other, theirs.end - 1);
                let faults =
                    theirs.filter_map(|each| other.runner.progress.faults.take_unreported(each));
                faults.for_each(|fault| self.fail(ticket, by, fault));
                Ok(())
            }
            Command::Mark => self.progress.mark(&*self.stream, ticket).map(drop),
            Command::Checked(checked, command) => check::within(Some(checked), || match *command {
                // SAFETY: whoever submitted the launch vouched for it.
                Command::Launch(kernel, shape) => unsafe { self.launch(&kernel, &shape, payload) },
                other => self.execute(ticket, by, other, payload),
            }),
            Command::Stamp(slot) => self.stamp(&slot),
        }
    }
}

fn launch_in<'a>(command: &'a Command, payload: &'a [u8]) -> Option<Pending<'a>> {
    if let Command::Launch(kernel, shape) = command { Some((kernel, shape, payload)) } else { None }
}

fn launch_in_step(step: &Step) -> Option<Pending<'_>> {
    let Operation::Launch(kernel, shape) = &step.operation else { return None };
    Some((kernel, shape, &step.payload))
}

/// A number that no other living thread has.
#[inline]
fn this_thread() -> usize {
    NESTING.with(|own| std::ptr::from_ref(own).addr())
}

impl Runner for Executor {
    type Command = (Command, Submitter);

    fn needs_own_thread((command, _): &Self::Command) -> bool {
        matches!(command, Command::Call(_) | Command::Complete(_))
    }

    #[inline]
    fn on_waiting_thread(&self, run: impl FnOnce()) {
        self.running_waiter.store(this_thread(), Relaxed);
        run();
        self.running_waiter.store(0, Relaxed);
    }

    #[inline(always)]
    fn is_large((command, _): &Self::Command) -> bool {
        matches!(command, Command::Launch(_, shape) if shape.items() >= FEWEST_ITEMS)
    }

    fn patience(&self, (command, _): &Self::Command, payload: &[u8]) -> Option<Duration> {
        self.patience_of(launch_in(command, payload)?)
    }

    fn run_chain<'a>(
        &self,
        first: u64,
        commands: impl Iterator<Item = (&'a Self::Command, &'a [u8])> + Clone,
    ) -> usize {
        let launches = commands.clone().map_while(|((it, _), payload)| launch_in(it, payload));
        // SAFETY: whoever submitted the launches vouched for them.
        let outcomes = unsafe { self.launch_chain(launches) };
        let count = outcomes.len();
        for ((outcome, (&(_, by), _)), ticket) in outcomes.into_iter().zip(commands).zip(first..) {
            self.progress.faults.note_command(ticket, by, || false);
            outcome.unwrap_or_else(|error| self.fail(ticket, by, error));
        }
        count
    }

    #[inline]
    fn run(&self, ticket: u64, (command, submitter): Self::Command, payload: &[u8]) {
        let completes = || matches!(command, Command::Complete(_) | Command::Stamp(_));
        self.progress.faults.note_command(ticket, submitter, completes);
        // The commonest command is run in place, since moving it shows in the cost of a launch.
        let result = match command {
            // SAFETY: whoever submitted the launch vouched for it.
            Command::Launch(ref kernel, ref shape) => unsafe {
                self.launch(kernel, shape, payload)
            },
            other => self.execute(ticket, submitter, other, payload),
        };
        if let Err(error) = result {
            self.fail(ticket, submitter, error);
        }
    }
}
