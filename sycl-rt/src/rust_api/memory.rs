//! Allocations, their parts, and their leases.

use super::lineage::{Lineage, Source};
use super::writers::Writers;
use crate::buffer::{Access, Buffer, LockedBuffers, Requirement};
use crate::error::{Error, Result};
use crate::memory::RuntimeMemory;
use crate::schedule::SyncPoint;
use crate::shared::Shared;
use offload_rt::sync::lock;
use offload_rt::{Device, MemoryKind, Ticket};
use std::alloc::Layout;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex};

/// What a command or the host does with some bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Read,
    /// It may read them, and may write any of them.
    Write,
    /// It writes all of them without reading any, so their past no longer counts.
    Overwrite,
}

impl Mode {
    fn access(self) -> Access {
        if self == Self::Read { Access::READ } else { Access::WRITE }
    }
}

/// A command's use of a part.
#[derive(Clone, Copy)]
pub struct Use<'a> {
    pub part: &'a Part,
    pub mode: Mode,
}

pub(super) struct Allocation {
    pub lease: Lease,
    buffer: Shared<Buffer>,
    bytes: usize,
    /// Whether it is copied to each device that uses it.
    is_movable: bool,
    pub state: Mutex<State>,
}

/// Its fields are read and changed only under the lock of the lineage that it names.
#[derive(Default)]
pub(super) struct Lease {
    /// The address of the lineage that may read, and of the one that may write, or else 0.
    reader: AtomicUsize,
    writer: AtomicUsize,
    /// Where the data is for that lineage's device.
    pub address: AtomicUsize,
    /// The data's only source that may be spoiled, or 0.
    pub last_write: AtomicU64,
    pub last_read: AtomicU64,
}

#[derive(Default)]
pub(super) struct State {
    pub writers: Writers,
    /// Who has the lease, for which use, and its `last_write` at the time.
    holder: Option<(Arc<Lineage>, Requirement, Ticket)>,
}

impl Allocation {
    /// Leases it to the lane that has just used all of it as `requirement` says. The caller has
    /// that lineage locked.
    pub fn lease_to(
        &self,
        state: &mut State,
        lineage: &Arc<Lineage>,
        requirement: Requirement,
        (address, source): (usize, Ticket),
    ) {
        let (lease, holder) = (&self.lease, Arc::as_ptr(lineage).addr());
        lease.reader.store(holder, Relaxed);
        lease.writer.store(if requirement.writes() { holder } else { 0 }, Relaxed);
        lease.address.store(address, Relaxed);
        lease.last_write.store(source.0, Relaxed);
        lease.last_read.store(0, Relaxed);
        state.holder = Some((Arc::clone(lineage), requirement, source));
    }

    /// Ends its lease, and records the launches that used it. The caller has no lineage locked.
    pub fn recall(&self, state: &mut State) {
        let Some((lineage, granted, source)) = state.holder.take() else { return };
        let Lease { reader, writer, last_write, last_read, .. } = &self.lease;
        let edges = lineage.lock();
        reader.store(0, Relaxed);
        writer.store(0, Relaxed);
        let [written, read] = [last_write, last_read].map(|last| Ticket(last.load(Relaxed)));
        drop(edges);
        let record = |requirement, ticket| {
            LockedBuffers::new(&[requirement]).record(&SyncPoint::issued(&lineage.lane, ticket));
        };
        if written != source {
            record(granted, written);
            let writer = Source::Command(Arc::clone(&lineage), written);
            state.writers.set(&(0..self.bytes), Some(writer));
        }
        if read > written {
            record(Requirement::new(self.buffer.clone(), Access::READ), read);
        }
    }

    /// The copies between devices that its data has been through since it was written.
    pub fn transfers(&self) -> impl Iterator<Item = Source> + use<> {
        let writers = self.is_movable.then(|| self.buffer.writers());
        writers.into_iter().flatten().map(Source::Transfer)
    }
}

impl Drop for Allocation {
    /// The buffer waits for the users of the program's memory, so it must know them all.
    fn drop(&mut self) {
        if self.is_movable && !offload_rt::is_forked() {
            self.recall(&mut lock(&self.state));
        }
    }
}

/// Some bytes of an allocation, which it keeps alive.
#[derive(Clone)]
pub struct Part {
    pub(super) allocation: Arc<Allocation>,
    pub(super) span: Range<usize>,
    address: usize,
    /// Whether it is all of the allocation, and its uses borrow that as Rust's references do.
    pub(super) is_leasable: bool,
    /// Whether the host may hold references to its bytes, which only Rust's borrows keep track of.
    pub is_lent: bool,
}

impl Part {
    /// A new allocation that never moves. Its bytes are uninitialised.
    pub fn allocate(device: &'static Device, kind: MemoryKind, layout: Layout) -> Result<Self> {
        let memory = RuntimeMemory::for_program(device, kind, layout.size(), layout.align())?;
        let address = memory.address;
        Ok(Self::whole(Buffer::fixed(memory, layout), address, layout, false))
    }

    /// Host memory that is copied to each GPU that uses it.
    ///
    /// # Safety
    /// `owner` keeps the memory alive, and the host uses it only as [`on_host`](Self::on_host)
    /// allows.
    pub unsafe fn movable(
        start: *mut u8,
        layout: Layout,
        owner: impl Send + Sync + 'static,
    ) -> Self {
        let (address, owner) = (start.expose_provenance(), Shared::new(owner).erase());
        Self::whole(Buffer::owning(address, layout, Some(&owner)), address, layout, true)
    }

    fn whole(buffer: Buffer, address: usize, layout: Layout, is_movable: bool) -> Self {
        let (buffer, bytes) = (Shared::new(buffer), layout.size());
        let (lease, state) = Default::default();
        let allocation = Arc::new(Allocation { lease, buffer, bytes, is_movable, state });
        // The checker learns of a movable buffer from each command group.
        let is_leasable = !(is_movable && offload_rt::check::is_on());
        Self { allocation, span: 0..bytes, address, is_leasable, is_lent: is_movable }
    }

    /// Its bytes within `span`.
    ///
    /// # Panics
    /// If they do not lie within it, or it is movable.
    pub fn within(&self, span: Range<usize>) -> Self {
        assert!(span.start <= span.end && span.end <= self.bytes() && !self.is_movable());
        Self {
            allocation: Arc::clone(&self.allocation),
            address: self.address + span.start,
            is_leasable: self.is_leasable && span.len() == self.bytes(),
            is_lent: self.is_lent,
            span: self.span.start + span.start..self.span.start + span.end,
        }
    }

    /// The same bytes, for uses that may overlap others in any way. The scheduler orders them all.
    pub fn aliased(&self) -> Self {
        Self { is_leasable: false, ..self.clone() }
    }

    /// For a movable allocation, that of the host's copy.
    #[inline]
    pub fn address(&self) -> usize {
        self.address
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.span.end - self.span.start
    }

    pub fn is_movable(&self) -> bool {
        self.allocation.is_movable
    }

    /// The same for all parts of an allocation, and for no other that is alive.
    pub fn allocation_id(&self) -> usize {
        Arc::as_ptr(&self.allocation).addr()
    }

    pub fn covers(&self, other: &Self) -> bool {
        self.allocation_id() == other.allocation_id()
            && self.span.start <= other.span.start
            && other.span.end <= self.span.end
    }

    /// Returns once the host may take a reference to all its bytes, for as long as it is borrowed.
    pub fn lend(&self, mode: Mode) -> Result<()> {
        self.on_host(0..self.bytes(), mode, || Ok(()))
    }

    /// Calls `action` once the host may use its bytes in `span`, or copy them if they are a GPU's.
    /// It fails if `mode` reads them and they are spoiled.
    pub fn on_host(
        &self,
        span: Range<usize>,
        mode: Mode,
        action: impl FnOnce() -> offload_rt::Result<()>,
    ) -> Result<()> {
        if span.is_empty() {
            return Ok(());
        }
        let (allocation, start) = (&*self.allocation, self.span.start);
        let span = start + span.start..start + span.end;
        let mut state = lock(&allocation.state);
        allocation.recall(&mut state);
        if mode == Mode::Overwrite {
            state.writers.set(&span, None);
        }
        let sources = state.writers.sources(&span);
        drop(state);
        check(sources)?;
        // A submit may be waiting for this use with any lock, so `action` must take none.
        allocation.buffer.with_first_copy(&span, mode.access(), || {
            check(allocation.transfers())?;
            Ok(action()?)
        })
    }
}

fn check(sources: impl IntoIterator<Item = Source>) -> Result<()> {
    let Some(fault) = sources.into_iter().find_map(|source| source.fault()) else { return Ok(()) };
    let Error { code, message } = fault.report().into();
    Err(Error::new(code, format_args!("the data comes from a command that failed: {message}")))
}

impl Use<'_> {
    /// The caller has `lineage` locked.
    #[inline(always)]
    pub(super) fn is_leased_to(&self, lineage: &Lineage) -> bool {
        let lease = &self.part.allocation.lease;
        let holder = match self.mode {
            Mode::Read => &lease.reader,
            Mode::Write | Mode::Overwrite => &lease.writer,
        };
        self.part.is_leasable && holder.load(Relaxed) == std::ptr::from_ref(lineage).addr()
    }

    pub(super) fn requirement(&self) -> Requirement {
        let Allocation { buffer, bytes, is_movable, .. } = &*self.part.allocation;
        let buffer = if self.part.bytes() == *bytes {
            buffer.clone()
        } else {
            Shared::new(Buffer::fixed_part(buffer, self.part.span.clone()))
        };
        let mut requirement = Requirement::new(buffer, self.mode.access());
        if !is_movable {
            requirement.want_origin();
        }
        requirement
    }
}
