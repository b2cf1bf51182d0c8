//! Allocations, and the other memory that kernels may use.
//!
//! Each allocation has a gap on both sides, so that a pointer just outside it still tells which it
//! belongs to. A freed one keeps its addresses for a while, so that a later use is recognised.

mod host;
mod region;
mod storage;

pub(crate) use host::as_device;
pub use region::Kind;
pub(crate) use region::{Capturer, Region};

use crate::label::Label;
use crate::pages::Pages;
use crate::report::{self, Failure, counted};
use crate::settings::Switch;
use crate::{lock, order};
use device_image::checked::Variable;
use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, Weak};
use storage::Storage;

const GAP: usize = 256;
/// How many freed allocations keep their addresses, and how many bytes those may span.
const MOST_FREED: (usize, usize) = (1024, 1 << 30);
const MOST_LEAKS_SHOWN: usize = 10;

/// Memory that the checker owns. It is dropped when no command can use it any more.
pub struct Allocation(Arc<Region>);

impl Allocation {
    /// `align` is a power of two.
    pub fn new(kind: Kind, size: usize, align: usize) -> Result<Self, Failure> {
        let bytes = size.saturating_add(2 * GAP + align);
        let storage = Storage::new(bytes, kind == Kind::Device && Switch::Host.is_on())?;
        if storage.is_hidden() {
            host::watch();
        }
        let first = storage.address();
        let mut region = Region::new(kind, (first + GAP).next_multiple_of(align), size);
        region.reach = first..first + bytes;
        region.data = storage.data.address + (region.start - first);
        // The host's writes to any other memory would go unseen.
        if (storage.is_hidden() || kind == Kind::Heap) && Switch::Unwritten.is_on() {
            region.states = Mutex::new(Some(Arc::new(Pages::zeroed(size)?)));
        }
        region.storage = Some(storage);
        Ok(Self(region.list()))
    }

    /// Where the program finds it.
    pub fn address(&self) -> usize {
        self.0.start
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        static FREED: Mutex<(VecDeque<Arc<Region>>, usize)> = Mutex::new((VecDeque::new(), 0));
        let region = &self.0;
        region.freed_at.store(0, Relaxed);
        region.storage.as_ref().inspect(|storage| storage.empty());
        region.cells.release();
        *lock(&region.states) = None;
        let (freed, bytes) = &mut *lock(&FREED);
        while freed.len() >= MOST_FREED.0 || *bytes > MOST_FREED.1 {
            let Some(oldest) = freed.pop_front() else { break };
            oldest.unlist();
            *bytes -= oldest.size;
        }
        *bytes += region.size;
        freed.push_back(Arc::clone(region));
    }
}

/// Notes that the program has freed an allocation. Only earlier commands may still use it.
pub fn note_free(address: usize) {
    Region::at(address).inspect(|region| region.freed_at.store(order::next_number(), Relaxed));
}

/// Makes an allocation the runtime's own. The host may touch it, it counts as written, and it may
/// outlive the program.
pub fn exempt(address: usize) {
    if let Some(region) = Region::at(address) {
        region.is_exempt.store(true, Relaxed);
        region.storage.as_ref().inspect(|storage| _ = storage.reveal());
        *lock(&region.states) = None;
    }
}

/// Makes memory of someone else's known to kernels until it is dropped.
pub struct Registration(Arc<Region>);

impl Registration {
    /// Gives nothing if the memory is part of an allocation.
    pub fn new(kind: Kind, start: usize, size: usize) -> Option<Arc<Self>> {
        Self::of(Region::new(kind, start, size))
    }

    pub(crate) fn of_variable(start: usize, variable: &Variable) -> Option<Arc<Self>> {
        let mut region = Region::new(Kind::Variable, start, variable.size as usize);
        region.label = Some(Label::of_variable(variable, "a constant"));
        region.is_read_only = variable.is_read_only;
        Self::of(region)
    }

    fn of(region: Region) -> Option<Arc<Self>> {
        /// The kernels of one module share its variables.
        static ALL: Mutex<BTreeMap<usize, Weak<Registration>>> = Mutex::new(BTreeMap::new());
        let mut all = lock(&ALL);
        if let Some(known) = all.get(&region.start).and_then(Weak::upgrade) {
            return Some(known);
        }
        if region.size == 0 || Region::at(region.start).is_some_and(|it| it.storage.is_some()) {
            return None;
        }
        if all.len().is_power_of_two() {
            all.retain(|_, each| each.strong_count() > 0);
        }
        let new = Arc::new(Self(region.list()));
        all.insert(new.0.start, Arc::downgrade(&new));
        Some(new)
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        self.0.unlist();
    }
}

/// Warns of the allocations that have not been freed, the largest first.
pub fn report_leaks() {
    let mut leaks = if Switch::Leaks.is_on() { Region::all() } else { Vec::new() };
    leaks.retain(|it| it.storage.is_some() && it.is_programs() && !it.is_freed_for(Some(u64::MAX)));
    let mut leaks = Vec::from_iter(leaks.iter().map(|leak| (Reverse(leak.size), leak.describe())));
    leaks.sort_unstable();
    let mut alike = leaks.chunk_by(PartialEq::eq);
    for same in alike.by_ref().take(MOST_LEAKS_SHOWN) {
        let times = if same.len() > 1 { format!(" ({} times)", same.len()) } else { String::new() };
        report::warning(format_args!("{} was never freed{times}", same[0].1));
    }
    let rest = Vec::from_iter(alike.flatten().map(|(Reverse(size), _)| *size));
    if !rest.is_empty() {
        let bytes = counted(rest.iter().sum(), "byte");
        report::warning(format_args!("nor were {} more, of {bytes} in all", rest.len()));
    }
}
