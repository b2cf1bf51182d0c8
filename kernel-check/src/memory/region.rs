//! The table of all memory that kernels may use.

use super::storage::Storage;
use crate::label::Label;
use crate::lock;
use crate::pages::Pages;
use crate::report::counted;
use crate::stamp::Cells;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, PoisonError, RwLock};

/// What a block of memory is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The CPU's device memory, which the host must not touch.
    Device,
    /// Shared memory.
    Shared,
    /// Host memory that was allocated or registered for kernels.
    Host,
    /// A GPU's own memory.
    Foreign,
    /// A variable of a program.
    Variable,
    /// What a kernel got from `malloc`.
    Heap,
}

/// How a kernel last reached a region.
#[derive(Clone)]
pub struct Capturer {
    pub kernel: Arc<str>,
    pub label: Label,
}

pub struct Region {
    pub kind: Kind,
    pub start: usize,
    pub size: usize,
    /// Its own bytes and the gap around them.
    pub reach: Range<usize>,
    /// Where the checker finds the first byte.
    pub data: usize,
    /// A variable has a name of its own.
    pub label: Option<Label>,
    pub is_read_only: bool,
    pub cells: Cells,
    /// Absent if all of it counts as written.
    pub states: Mutex<Option<Arc<Pages>>>,
    /// Whether it is the runtime's own, which only the rules for kernels apply to.
    pub is_exempt: AtomicBool,
    /// Commands with a greater number than this were submitted after it was freed.
    pub freed_at: AtomicU64,
    pub capturer: Mutex<Option<Capturer>>,
    pub(super) storage: Option<Storage>,
}

/// By the start of each one's reach.
static REGIONS: RwLock<BTreeMap<usize, Arc<Region>>> = RwLock::new(BTreeMap::new());

impl Region {
    pub(super) fn new(kind: Kind, start: usize, size: usize) -> Self {
        Self {
            kind,
            start,
            size,
            reach: start..start + size,
            data: start,
            label: None,
            is_read_only: false,
            cells: Cells::new(size),
            states: Mutex::new(None),
            is_exempt: AtomicBool::new(false),
            freed_at: AtomicU64::new(u64::MAX),
            capturer: Mutex::new(None),
            storage: None,
        }
    }

    /// The region whose reach holds `address`.
    pub fn at(address: usize) -> Option<Arc<Self>> {
        let regions = REGIONS.read().unwrap_or_else(PoisonError::into_inner);
        let (_, region) = regions.range(..=address).next_back()?;
        region.reach.contains(&address).then(|| Arc::clone(region))
    }

    pub(super) fn all() -> Vec<Arc<Self>> {
        REGIONS.read().unwrap_or_else(PoisonError::into_inner).values().cloned().collect()
    }

    pub(super) fn list(self) -> Arc<Self> {
        let region = Arc::new(self);
        let mut regions = REGIONS.write().unwrap_or_else(PoisonError::into_inner);
        regions.insert(region.reach.start, Arc::clone(&region));
        region
    }

    pub(super) fn unlist(self: &Arc<Self>) {
        let mut regions = REGIONS.write().unwrap_or_else(PoisonError::into_inner);
        if regions.get(&self.reach.start).is_some_and(|listed| Arc::ptr_eq(listed, self)) {
            regions.remove(&self.reach.start);
        }
    }

    /// Whether it had been freed when the command with this number was submitted.
    pub fn is_freed_for(&self, command: Option<u64>) -> bool {
        self.freed_at.load(Relaxed) < command.unwrap_or(1)
    }

    /// Whether the program allocated it, and so must order the commands that use it.
    pub fn is_programs(&self) -> bool {
        matches!(self.kind, Kind::Device | Kind::Shared | Kind::Host)
            && !self.is_exempt.load(Relaxed)
    }

    /// Such as "a device allocation of 400 bytes (`out` in kernel `blur`)".
    pub fn describe(&self) -> String {
        let kind = match self.kind {
            Kind::Shared => "a shared",
            Kind::Host => "a host",
            _ => "a device",
        };
        let use_of = |it: &Capturer| format!(" ({} in kernel `{}`)", it.label, it.kernel);
        let known_as = lock(&self.capturer).as_ref().map(use_of).unwrap_or_default();
        format!("{kind} allocation of {}{known_as}", counted(self.size, "byte"))
    }
}
