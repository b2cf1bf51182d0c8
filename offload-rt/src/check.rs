//! The runtime's side of `OLSYCL_CHECK=all`. The `kernel-check` crate does the checking.
//!
//! A checked kernel or transfer must know which command it is part of. That travels through the
//! queue beside it, and is this thread's [`current`] one while it runs.

use crate::backend::{Block, MemoryKind};
use crate::{Error, ErrorKind, Result};
use kernel_check::order::Point;
use kernel_check::{Allocation, Command, Failure, Kind, Registration};
use std::cell::RefCell;
use std::sync::Arc;

pub use kernel_check::{BufferAccess, BufferShadow, BufferUse, exempt, is_on};

/// What a command of a runtime above this one follows.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Follows {
    /// Just the commands that its thread has had the queue wait for since its last command.
    Dependencies,
    /// Those, and the earlier commands of its queue.
    Queue,
    /// Any number of commands, and later ones may follow it in ways that the checker cannot see.
    #[default]
    Unknown,
}

/// What the checker knows of a command.
pub(crate) struct CheckedCommand {
    pub order: Arc<Command>,
    pub buffers: Vec<BufferUse>,
}

thread_local! {
    static CURRENT: RefCell<Option<Arc<CheckedCommand>>> = const { RefCell::new(None) };
    static AWAITED: RefCell<Vec<Point>> = const { RefCell::new(Vec::new()) };
}

/// The command that this thread is submitting or running.
pub(crate) fn current() -> Option<Arc<CheckedCommand>> {
    CURRENT.try_with(|current| current.borrow().clone()).ok().flatten()
}

/// Makes `command` the current one while `body` runs. Static destructors submit after the thread's
/// own storage has gone, and their commands then have none.
pub(crate) fn within<T>(command: Option<Arc<CheckedCommand>>, body: impl FnOnce() -> T) -> T {
    let outer = CURRENT.try_with(|current| current.replace(command));
    let result = body();
    _ = outer.map(|outer| CURRENT.set(outer));
    result
}

/// Notes that this thread's next command follows `point`.
pub(crate) fn await_point(point: Point) {
    /// Only a program that waits and never submits has more.
    const MOST: usize = 1024;
    let is_noted = AWAITED.try_with(|awaited| {
        let mut awaited = awaited.borrow_mut();
        awaited.push(point);
        awaited.len() < MOST || std::mem::take(&mut *awaited).is_empty()
    });
    if is_noted != Ok(true) {
        kernel_check::order::observe_all();
    }
}

pub(crate) fn take_awaited() -> Vec<Point> {
    AWAITED.try_with(RefCell::take).unwrap_or_default()
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        let is_full = matches!(failure, Failure::OutOfMemory(_));
        let kind = if is_full { ErrorKind::OutOfResources } else { ErrorKind::KernelFault };
        Self::new(kind, failure.to_string())
    }
}

impl Block for Allocation {
    fn address(&self) -> usize {
        self.address()
    }
}

/// Allocates on the CPU.
pub(crate) fn alloc(kind: MemoryKind, size: usize, align: usize) -> Result<Box<dyn Block>> {
    let kind = match kind {
        MemoryKind::Host => Kind::Host,
        MemoryKind::Device => Kind::Device,
        MemoryKind::Managed => Kind::Shared,
    };
    Ok(Box::new(Allocation::new(kind, size, align)?))
}

/// Keeps memory that the checker did not allocate known to it.
pub(crate) type Known = Option<Arc<Registration>>;

pub(crate) fn know(kind: Kind, start: usize, size: usize) -> Known {
    is_on().then(|| Registration::new(kind, start, size))?
}

/// Reports leaks, and makes sure that a run with errors does not end in success. No more of the
/// program's code will run.
pub(crate) fn at_end(status: i32, end_with: impl FnOnce(i32)) {
    if kernel_check::has_reported() {
        if status == 0 {
            end_with(libc::EXIT_FAILURE);
        }
    } else if is_on() && status == 0 {
        kernel_check::report_leaks();
    }
}
