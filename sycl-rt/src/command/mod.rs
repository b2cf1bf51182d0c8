//! A command group, as a `sycl::handler` builds it.
//!
//! This file collects its dependencies, its buffers and its one action. `submit` then schedules it,
//! or `graph` records it if the queue is recording.

mod arguments;
mod graph;
mod interop;
mod local_memory;
mod packed;
mod submit;

pub use arguments::Argument;
pub use interop::Interop;

use crate::buffer::{Access, Buffer, Requirement, address_in, direct_handle};
use crate::context::Context;
use crate::device::Device;
use crate::error::{Errc, Error, Result, failure};
use crate::event::{BufferUses, Event, EventSource, WaitList, WaitLists};
use crate::graph::Executable;
use crate::kernels::{GlobalRecord, KernelId, PreparedKernel};
use crate::memory::ScratchMemory;
use crate::queue::Queue;
use crate::schedule::{Order, Scheduler, SyncPoint};
use crate::shared::{Borrowed, Callback, Shared};
use crate::work::{Action, Constants, Launch, Region, StreamBuffer, Work};
use graph::Capture;
use interop::InteropTask;
use kernel_desc::Binding;
use local_memory::LocalMemory;
use offload_rt::Geometry;
use offload_rt::sync::lock;
use offload_rt::timeline::{Activity, Span};
use std::cell::Cell;
use std::sync::Arc;

pub struct Command {
    /// The program is inside this queue's `submit` for as long as the command is in use.
    queue: Borrowed<'static, Queue>,
    span: Span,
    work: Work,
    has_action: bool,
    /// Whether the action wants its buffers on the host, whatever the queue's device.
    is_on_host: bool,
    order: Order,
    after: Vec<SyncPoint>,
    wait_list: WaitList,
    buffer_uses: Option<Arc<BufferUses>>,
    requirements: Vec<Requirement>,
    /// The kernel's accessors: where each one's address goes in the arguments, and its handle.
    bindings: Vec<(usize, u64)>,
    kernel: Option<&'static PreparedKernel>,
    /// The offset of the launch's `nd_range`, x first, if the kernel object does not hold it.
    pub offset: Option<[u64; 3]>,
    pub local_memory: LocalMemory,
    scratch_bytes: usize,
    constants: Constants,
    pub arguments: Option<arguments::Arguments>,
    /// The kernels of the bundle in use.
    bundle: Option<Vec<Shared<KernelId>>>,
    kept: Vec<Shared<()>>,
    /// Present if the command becomes a graph's node instead of running.
    recording: Option<Box<Capture>>,
    replayed: Option<Shared<Executable>>,
    interop: Option<InteropTask>,
    /// An error from `depend`, whose entry point cannot fail. The submit reports it.
    deferred_error: Option<Error>,
}

thread_local! {
    /// The thread's last command, whose vectors keep their memory so that a submit allocates none.
    static SPARE: Cell<Option<Box<Command>>> = const { Cell::new(None) };
}

impl Command {
    /// # Safety
    /// The queue outlives the command's [`end`](Self::end).
    pub unsafe fn begin(queue: Borrowed<Queue>) -> Box<Self> {
        // SAFETY: as the caller promises, and a spare command's queue is only ever replaced.
        let queue = unsafe { queue.unbound() };
        let span = Span::start();
        let recording = queue.recorder.graph().map(Capture::recorded);
        // `try_with`, because static destructors submit after thread-local variables are destroyed.
        if let Ok(Some(mut spare)) = SPARE.try_with(Cell::take) {
            (spare.queue, spare.span, spare.recording) = (queue, span, recording);
            return spare;
        }
        Box::new(Self {
            queue,
            span,
            work: Work::default(),
            has_action: false,
            is_on_host: false,
            order: Order::AsSubmitted,
            after: Vec::new(),
            wait_list: WaitList::new(),
            buffer_uses: None,
            requirements: Vec::new(),
            bindings: Vec::new(),
            kernel: None,
            offset: None,
            local_memory: LocalMemory::default(),
            scratch_bytes: 0,
            constants: Constants::default(),
            arguments: None,
            bundle: None,
            kept: Vec::new(),
            recording,
            replayed: None,
            interop: None,
            deferred_error: None,
        })
    }

    pub fn end(mut self: Box<Self>) {
        self.work.clear();
        (self.has_action, self.is_on_host, self.order) = (false, false, Order::AsSubmitted);
        self.after.clear();
        self.wait_list.clear();
        self.buffer_uses = None;
        self.requirements.clear();
        self.bindings.clear();
        (self.kernel, self.offset, self.scratch_bytes) = (None, None, 0);
        self.local_memory.clear();
        self.constants.clear();
        (self.bundle, self.arguments) = (None, None);
        self.kept.clear();
        (self.recording, self.replayed, self.deferred_error) = (None, None, None);
        self.interop = None;
        let _ = SPARE.try_with(|spare| spare.set(Some(self)));
    }

    fn scheduler(&self) -> &Arc<Scheduler> {
        &self.queue.scheduler
    }

    pub fn device(&self) -> &'static Device {
        self.queue.device()
    }

    pub fn depend(&mut self, source: &Shared<EventSource>, ticket: u64) {
        if let Some(graph) = &source.recorded_to {
            self.deferred_error = self
                .follow_recorded(graph.upgrade(), ticket as usize)
                .err()
                .or(self.deferred_error.take());
            return;
        }
        self.queue.upstream.add(&source.upstream);
        let mut point = source.end(ticket);
        // SYCL lets an in-order queue list nothing, so its issued commands do not pay for that.
        let lists_issued = WaitLists::are_wanted() && !self.scheduler().is_in_order;
        // The checker would take a look at the command's progress for the program's own.
        let is_checked = offload_rt::check::is_on();
        if point.is_held() || lists_issued && (is_checked || !point.is_known_done()) {
            self.wait_list.push(Event { source: source.clone(), ticket });
        }
        // The checker must tell a dependency on one command from one on all before it.
        if is_checked || !self.after.last_mut().is_some_and(|last| last.advance_to(&point)) {
            self.after.push(point);
        }
    }

    pub fn require(&mut self, buffer: &Shared<Buffer>, access: Access) {
        self.requirements.push(Requirement::new(buffer.clone(), access));
    }

    pub fn keep(&mut self, object: Shared<()>) {
        self.kept.push(object);
    }

    fn set_action(&mut self, action: Action) -> Result<()> {
        if std::mem::replace(&mut self.has_action, true) {
            return Err(failure!(
                Invalid,
                "a command group has one action (a kernel, a copy, a fill or a host task), and \
                 this one has a second; submit each on its own"
            ));
        }
        self.work.action = action;
        Ok(())
    }

    pub fn copy(&mut self, to: Region, from: Region) -> Result<()> {
        let (room, bytes) = (to.bytes(), from.bytes());
        if room < bytes {
            return Err(failure!(Invalid, "cannot copy {bytes} bytes to an accessor of {room}"));
        }
        check_address("destination", &to)?;
        check_address("source", &from)?;
        self.set_action(Action::Copy { to, from })
    }

    pub fn fill(&mut self, to: Region, pattern: &[u8]) -> Result<()> {
        check_address("destination", &to)?;
        self.set_action(Action::Fill(to))?;
        self.work.bytes.extend_from_slice(pattern);
        Ok(())
    }

    pub fn prefetch(&mut self, address: usize, bytes: usize) -> Result<()> {
        self.set_action(Action::Prefetch { address, bytes })
    }

    /// Makes the queue's later commands follow this one, which if `is_full` follows all earlier
    /// ones.
    pub fn barrier(&mut self, is_full: bool) -> Result<()> {
        self.set_action(Action::Nothing)?;
        self.order = if is_full { Order::FullBarrier } else { Order::Barrier };
        Ok(())
    }

    pub fn host_task(&mut self, task: Callback) -> Result<()> {
        crate::schedule::note_possible_static();
        self.is_on_host = true;
        self.set_action(Action::Host(Box::new(move || {
            let span = Span::start();
            // SAFETY: a host task takes nothing.
            let thrown = unsafe { task.call(std::ptr::null::<()>()) };
            span.end(Activity::host_task);
            thrown
        })))
    }

    pub fn update_host(&mut self, accessor: u64) -> Result<()> {
        self.requirements.iter_mut().for_each(Requirement::want_origin);
        let required = self.requirements.iter().find(|each| each.is_of(accessor));
        let refresh = required.and_then(|each| each.buffer().origin_refresh());
        self.is_on_host = true;
        self.set_action(refresh.map_or(Action::Nothing, |refresh| Work::on_host(refresh).action))
    }

    /// The usual advice after a failure to compile is `--targets`, which does not help with an offset.
    #[cold]
    fn blame_offset(&self, kernel: &PreparedKernel, error: Error) -> Error {
        if self.offset.is_none() || error.code != Errc::Build {
            return error;
        }
        failure!(
            Build,
            "kernel `{}` is compiled at this launch even after a build with --targets, because its \
             nd_range has an offset; to avoid that, pass its lambda or functor, and construct the \
             nd_range in the same file. The compile failed: {error}",
            kernel.id.readable_name()
        )
    }

    /// Packs `object` as the kernel's descriptors say. The submit fills in the accessors'
    /// addresses.
    pub fn launch(
        &mut self,
        kernel: &'static PreparedKernel,
        object: &[u8],
        geometry: Geometry,
    ) -> Result<()> {
        let kernel = if self.offset.is_some() { kernel.with_offset()? } else { kernel };
        if self.local_memory.is_reserved() {
            kernel.check_takes_local_memory()?;
        }
        let compiled = kernel.on(self.device()).map_err(|it| self.blame_offset(kernel, it))?;
        let compiled = Arc::clone(compiled);
        kernel.check_pointers(object, self.device());
        let launch = Launch { kernel: compiled, geometry, local_bytes: 0, constants_at: None };
        self.set_action(Action::Launch(launch))?;
        self.kernel = Some(kernel);

        let Work { action: Action::Launch(launch), bytes, .. } = &mut self.work else {
            return Ok(());
        };
        bytes.resize(kernel.plan.buffer_size(), 0);
        kernel.plan.pack(object, bytes, |binding, at| {
            match binding {
                Binding::SpecConstants => launch.constants_at = Some(at),
                Binding::Accessor { handle } => match address_in(handle) {
                    Some(address) => return address,
                    None => self.bindings.push((at, handle)),
                },
            }
            0
        });
        Ok(())
    }

    pub fn scratch(&mut self, bytes: usize) -> Result<usize> {
        let mut used = self.scratch_bytes;
        let address = self.with_scratch(|scratch, lane| scratch.take(lane, &mut used, bytes))?;
        self.scratch_bytes = used;
        Ok(address)
    }

    pub fn global(&self, variable: &GlobalRecord) -> Result<usize> {
        variable.address(&self.queue.context, self.device())
    }

    pub fn counter(&mut self) -> Result<usize> {
        self.with_scratch(ScratchMemory::counter)
    }

    fn with_scratch(
        &mut self,
        take: impl FnOnce(&mut ScratchMemory, &offload_rt::Queue) -> Result<usize>,
    ) -> Result<usize> {
        self.work.uses_scratch = true;
        match &mut self.recording {
            Some(capture) => capture.with_scratch(take),
            None => {
                let lanes = &self.scheduler().lanes;
                take(&mut lock(&lanes.scratch), &lanes.first)
            }
        }
    }

    /// The handles of the stream's text and length.
    pub fn open_stream(&mut self, capacity: usize) -> Result<[u64; 2]> {
        let stream = StreamBuffer::new(self.device().offload, capacity)?;
        let handles = [stream.text_address(), stream.length_address()].map(direct_handle);
        self.work.streams.push(stream);
        Ok(handles)
    }

    /// The constants that the command group itself may set and get.
    pub fn own_constants(&mut self) -> Result<&mut Constants> {
        if self.bundle.is_some() {
            return Err(failure!(
                Invalid,
                "a command group that uses a kernel bundle takes its specialization constants \
                 from the bundle, not from the handler"
            ));
        }
        Ok(&mut self.constants)
    }

    pub fn use_bundle<'a>(
        &mut self,
        context: &Shared<Context>,
        kernels: &[Shared<KernelId>],
        constants: impl Iterator<Item = (&'a [u8], &'a [u8])>,
    ) -> Result<()> {
        if *context != self.queue.context {
            return Err(failure!(
                Invalid,
                "the kernel bundle is of another context than the queue"
            ));
        }
        if self.bundle.is_none() && !self.constants.is_empty() {
            return Err(failure!(
                Invalid,
                "a command group that has set a specialization constant cannot use a kernel bundle"
            ));
        }
        self.constants.clear();
        constants.for_each(|(id, value)| self.constants.set(id, value));
        self.bundle = Some(kernels.to_vec());
        Ok(())
    }
}

fn check_address(role: &str, region: &Region) -> Result<()> {
    if (region.handle, region.start) == (0, 0) && region.bytes() > 0 {
        return Err(failure!(Invalid, "the {role} of {} bytes is a null pointer", region.bytes()));
    }
    Ok(())
}
