//! The buffers that a command uses, and the steps that a submit takes for them.
//!
//! [`LockedBuffers`] locks them all at once, so that every buffer orders concurrent submits alike.
//! A submit then calls `provide`, `refresh`, `address` and `add_conflicts`, schedules the command,
//! and calls `record`.

use super::Buffer;
use super::copies::Slot;
use super::footprint::Footprint;
use super::history::{is_within, overlaps};
use super::storage::{Access, Storage, StorageState};
use super::view_in;
use crate::device::MemorySpace;
use crate::error::{Result, failure};
use crate::schedule::{Locks, Scheduler, SyncPoint};
use crate::shared::Shared;
use crate::threads;
use crate::work::{MemoryUse, Work};
use offload_rt::check::{BufferAccess, BufferUse};
use offload_rt::host_work::{lock_mutex, owner_of};
use offload_rt::sync::lock;
use smallvec::SmallVec;
use std::collections::{HashMap, HashSet};
use std::sync::{Arc, MutexGuard};

/// Beyond this many buffers in one command, a submit allocates.
const USUAL_BUFFERS: usize = 16;

/// One accessor's use of a buffer in a command group.
#[derive(Clone)]
pub struct Requirement {
    buffer: Shared<Buffer>,
    access: Access,
    /// The copy that it must use, such as the one whose address a graph has recorded.
    slot: Option<Slot>,
}

impl Requirement {
    pub fn new(buffer: Shared<Buffer>, access: Access) -> Self {
        Self { buffer, access, slot: None }
    }

    pub fn buffer(&self) -> &Buffer {
        &self.buffer
    }

    /// Whether the accessor with this handle reaches its buffer.
    pub fn is_of(&self, handle: u64) -> bool {
        Arc::as_ptr(&self.buffer.view) == view_in(handle)
    }

    /// Makes it use the program's own memory, however that is aligned.
    pub fn want_origin(&mut self) {
        self.slot = Some(Slot::FIRST);
    }

    /// Pins each requirement to the copy in `space` that it would use for a write, since a graph
    /// records addresses.
    pub fn fix_addresses(all: &mut [Self], space: MemorySpace) -> Result<()> {
        let mut locked = LockedBuffers::new(all);
        locked.choose(space, |_| true)?;
        let slot_of = |each| locked.entries.iter().find(|it| std::ptr::eq(it.requirement, each));
        let slots = Vec::from_iter(all.iter().map(|each| slot_of(each).map(|it| it.slot)));
        drop(locked);
        all.iter_mut().zip(slots).for_each(|(each, slot)| each.slot = slot);
        Ok(())
    }

    /// The requirements without duplicates.
    pub fn distinct<'a>(all: impl Iterator<Item = &'a Self>) -> Vec<Self> {
        let mut seen = HashSet::new();
        let is_new = |each: &&Self| seen.insert((each.buffer.address(), each.access, each.slot));
        all.filter(is_new).cloned().collect()
    }

    /// Whether its accessor has `target::host_task`.
    pub fn is_for_host_task(&self) -> bool {
        self.access.is_for_host_task()
    }

    /// A handle that stands for all accessors of its buffer.
    pub fn handle(&self) -> u64 {
        Arc::as_ptr(&self.buffer.view) as u64
    }

    pub fn writes(&self) -> bool {
        self.access.writes()
    }

    /// The same for a buffer and its sub-buffers, and for no other that is alive.
    pub fn storage_id(&self) -> usize {
        self.storage() as usize
    }

    /// Whether it shares a byte with `other`, which has the same storage.
    pub fn overlaps(&self, other: &Self) -> bool {
        overlaps(&self.buffer.view.span, &other.buffer.view.span)
    }

    /// Whether it has every byte of `other`, which has the same storage.
    pub fn covers(&self, other: &Self) -> bool {
        is_within(&other.buffer.view.span, &self.buffer.view.span)
    }

    fn storage(&self) -> *const Storage {
        Arc::as_ptr(&self.buffer.view.storage)
    }
}

/// The copies that a run of recorded commands uses. No data can move between them during the run.
#[derive(Default)]
pub struct FixedCopies(HashMap<*const Storage, Option<Slot>>);

impl FixedCopies {
    /// Adds a command's requirements, and returns whether they use the same copies as the run so
    /// far.
    pub fn add(&mut self, requirements: &[Requirement]) -> bool {
        let mut agrees = true;
        for each in requirements {
            let used = self.0.entry(each.storage()).or_insert(each.slot);
            if *used != each.slot {
                (*used, agrees) = (None, false);
            }
        }
        agrees
    }
}

#[derive(Clone, Copy)]
struct LockedRequirement<'a> {
    requirement: &'a Requirement,
    /// The index of its storage's state. A narrow one keeps the list cheap to move.
    state: u32,
    slot: Slot,
}

pub struct LockedBuffers<'a> {
    entries: SmallVec<[LockedRequirement<'a>; USUAL_BUFFERS]>,
    states: SmallVec<[MutexGuard<'a, StorageState>; USUAL_BUFFERS]>,
}

impl<'a> LockedBuffers<'a> {
    pub fn new(requirements: &'a [Requirement]) -> Self {
        let entry = |requirement: &'a Requirement| LockedRequirement {
            requirement,
            state: 0,
            slot: requirement.slot.unwrap_or(Slot::FIRST),
        };
        let mut locked =
            Self { entries: requirements.iter().map(entry).collect(), states: SmallVec::new() };
        locked.entries.sort_unstable_by_key(|entry| entry.requirement.storage());
        let mut previous = std::ptr::null();
        for LockedRequirement { requirement, state, .. } in &mut locked.entries {
            if std::mem::replace(&mut previous, requirement.storage()) != requirement.storage() {
                locked.states.push(lock(&requirement.buffer.view.storage.state));
            }
            *state = locked.states.len() as u32 - 1;
        }
        locked
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Gives each requirement memory in `space`.
    #[inline]
    pub fn provide(&mut self, space: MemorySpace) -> Result<()> {
        self.choose(space, Access::writes)
    }

    #[inline]
    fn choose(&mut self, space: MemorySpace, writes: impl Fn(Access) -> bool) -> Result<()> {
        for LockedRequirement { requirement, state, slot, .. } in &mut self.entries {
            let state = &mut self.states[*state as usize];
            if space != MemorySpace::HOST && !std::mem::replace(&mut state.was_on_gpu, true) {
                super::shutdown::register(&requirement.buffer.view.storage);
            }
            let (copies, writes) = (&mut state.copies, writes(requirement.access));
            match requirement.slot {
                Some(fixed) => copies.provide(fixed, writes)?,
                None => {
                    *slot = copies.choose(space, requirement.buffer.view.alignment(), writes)?
                }
            }
        }
        let differ = |pair: &[LockedRequirement]| {
            pair[0].state == pair[1].state && pair[0].slot != pair[1].slot
        };
        if self.entries.windows(2).any(differ) { self.share_copies(writes) } else { Ok(()) }
    }

    /// Accessors that overlap must see each other's writes, so they need one copy that suits all.
    #[cold]
    fn share_copies(&mut self, writes: impl Fn(Access) -> bool) -> Result<()> {
        for group in self.entries.chunk_by_mut(|a, b| a.state == b.state) {
            let clash = |a: &LockedRequirement, b: &LockedRequirement| {
                let [first, second] = [a, b].map(|entry| entry.requirement);
                a.slot != b.slot
                    && (first.slot, second.slot) == (None, None)
                    && (first.access.writes() || second.access.writes())
                    && overlaps(&first.buffer.view.span, &second.buffer.view.span)
            };
            if !group.iter().any(|a| group.iter().any(|b| clash(a, b))) {
                continue;
            }
            let copies = &mut self.states[group[0].state as usize].copies;
            let needs = || group.iter().map(|entry| entry.requirement.buffer.view.alignment());
            let suits_all = |slot: &Slot| needs().all(|need| copies.suits(*slot, need));
            let shared = group.iter().map(|entry| entry.slot).find(suits_all).ok_or_else(|| {
                failure!(
                    Invalid,
                    "a command uses overlapping parts of a buffer whose types cannot all be \
                     aligned at once; start each sub-buffer at a multiple of its type's alignment"
                )
            })?;
            for entry in group {
                entry.slot = shared;
                copies.provide(shared, writes(entry.requirement.access))?;
            }
        }
        Ok(())
    }

    /// Copies to that memory whatever is stale there, once `gate` has opened.
    #[inline]
    pub fn refresh(&mut self, scheduler: &Arc<Scheduler>, gate: Option<&SyncPoint>) -> Result<()> {
        self.entries.iter().try_for_each(
            |&LockedRequirement { requirement, state, slot, .. }| {
                let Requirement { buffer, access, .. } = requirement;
                self.states[state as usize].refresh(
                    &buffer.view.span,
                    *access,
                    slot,
                    Some(scheduler),
                    gate,
                )
            },
        )
    }

    /// Where the buffer of the accessor with this handle is, if it is one of these.
    pub fn address(&self, handle: u64) -> Option<usize> {
        self.entries.iter().find(|entry| entry.requirement.is_of(handle)).map(|it| self.start(it))
    }

    /// The memory that the command may touch through its accessors.
    pub fn uses(&self) -> impl Iterator<Item = MemoryUse> {
        self.entries.iter().map(|entry| {
            let (start, Requirement { buffer, access, .. }) =
                (self.start(entry), entry.requirement);
            MemoryUse { bytes: start..start + buffer.view.span.len(), writes: access.writes() }
        })
    }

    /// The same, for the checker of a launch on the CPU.
    #[cold]
    pub fn checked_uses(&mut self) -> Result<Vec<BufferUse>> {
        let mut uses = Vec::new();
        for entries in self.entries.chunk_by(|a, b| a.state == b.state) {
            let state = &mut self.states[entries[0].state as usize];
            let describe = |&LockedRequirement { requirement, slot, .. }| BufferAccess {
                address: state.copies.address(slot),
                span: requirement.buffer.view.span.clone(),
                writes: requirement.access.writes(),
                discards: requirement.access.discards(),
            };
            let accesses = Vec::from_iter(entries.iter().map(describe));
            uses.extend(state.checked_uses(&accesses)?);
        }
        Ok(uses)
    }

    fn start(&self, entry: &LockedRequirement) -> usize {
        let start = entry.requirement.buffer.view.span.start;
        self.states[entry.state as usize].copies.address(entry.slot) + start
    }

    /// What a host task calls first, for its accessors to find their data.
    pub fn host_binding(&mut self) -> impl Fn() + Send + use<> {
        self.states.iter_mut().for_each(|state| state.host_tasks += 1);
        let chosen = self.entries.iter().filter(|entry| entry.requirement.slot.is_none());
        let bindings = Vec::from_iter(chosen.map(|entry| {
            let view = Arc::clone(&entry.requirement.buffer.view);
            (view, self.states[entry.state as usize].host_tasks, self.start(entry))
        }));
        move || bindings.iter().for_each(|(view, task, address)| view.bind(*task, *address))
    }

    /// Adds the command's dependencies to `after`, except those on `lane`, which runs in order
    /// anyway.
    pub fn add_conflicts(
        &mut self,
        scheduler: &Arc<Scheduler>,
        lane: Option<&Arc<offload_rt::Queue>>,
        after: &mut Vec<SyncPoint>,
    ) {
        let join = |points: &mut Vec<SyncPoint>| {
            // If joining fails, the long list is still correct.
            if let Ok(joined) = scheduler.schedule_internal(points.clone(), Work::default()) {
                *points = vec![joined];
            }
        };
        for &LockedRequirement { requirement: Requirement { buffer, access, .. }, state, .. } in
            &self.entries
        {
            let history = &mut self.states[state as usize].history;
            history.visit_conflicts(&buffer.view.span, access.writes(), join, |point| {
                if !lane.is_some_and(|lane| point.is_on(lane)) {
                    after.push(point.clone());
                }
            });
        }
    }

    pub fn record(&mut self, point: &SyncPoint) {
        for &LockedRequirement { requirement, state, slot, .. } in &self.entries {
            let Requirement { buffer, access, .. } = requirement;
            self.states[state as usize].history.supersede(
                &buffer.view.span,
                access.writes(),
                point,
            );
            self.states[state as usize].note_access(&buffer.view.span, *access, slot);
            if let SyncPoint::Held(node) = point {
                node.keep(Arc::clone(&buffer.view) as _);
            }
        }
    }

    pub fn footprints(&self) -> impl Iterator<Item = Footprint> {
        self.entries.iter().map(|&LockedRequirement { requirement, .. }| Footprint {
            storage_id: requirement.storage_id(),
            span: requirement.buffer.view.span.clone(),
            writes: requirement.writes(),
        })
    }

    /// The mutexes of the buffers that have `property::buffer::use_mutex`.
    pub fn mutexes(&self) -> Mutexes {
        Mutexes::new(self.entries.iter().map(|entry| entry.requirement.buffer.view.storage.mutex))
    }

    /// Copies the buffers that have a mutex back to the host, and adds the ends of those copies to
    /// `ends`.
    pub fn copy_back_guarded(
        &mut self,
        scheduler: &Arc<Scheduler>,
        ends: &mut Vec<SyncPoint>,
    ) -> Result<()> {
        for &LockedRequirement { requirement: Requirement { buffer, .. }, state, .. } in
            &self.entries
        {
            if buffer.view.storage.mutex != 0 {
                let (state, span) = (&mut self.states[state as usize], &buffer.view.span);
                state.copies.provide(Slot::FIRST, false)?;
                state.refresh(span, Access::READ, Slot::FIRST, Some(scheduler), None)?;
                // The program may change its memory whenever it has the mutex.
                state.residency.written_at(span, Slot::FIRST);
                ends.extend(state.history.conflicts(span, false).cloned());
            }
        }
        Ok(())
    }

    /// Makes the destructors of the buffers that have a mutex wait until the runtime has unlocked
    /// it.
    pub fn record_unlocking(&mut self, unlocked: &SyncPoint) {
        for &LockedRequirement { requirement: Requirement { buffer, .. }, state, .. } in
            &self.entries
        {
            if buffer.view.storage.mutex != 0 {
                self.states[state as usize].history.add(&buffer.view.span, false, unlocked);
            }
        }
    }
}

/// The program's mutexes from `property::buffer::use_mutex`, in the order in which to lock them.
pub struct Mutexes(Vec<usize>);

impl Mutexes {
    /// The mutexes at `addresses`, where 0 stands for none.
    pub fn new(addresses: impl Iterator<Item = usize>) -> Self {
        let mut addresses: Vec<usize> = addresses.filter(|address| *address != 0).collect();
        addresses.sort_unstable();
        addresses.dedup();
        Self(addresses)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn hold_during(&self, action: impl FnOnce()) {
        // SAFETY: the program keeps a buffer's mutex for as long as the buffer, whose destructor
        // waits for this.
        self.0.iter().for_each(|&mutex| unsafe { lock_mutex(mutex as *mut _) });
        action();
        // SAFETY: likewise, and this thread has locked them.
        self.0.iter().for_each(|&mutex| _ = unsafe { libc::pthread_mutex_unlock(mutex as *mut _) });
    }
}

impl Locks for Mutexes {
    fn are_held_by_caller(&self) -> bool {
        // SAFETY: the mutexes are alive until the runtime has had its turn with them.
        self.0.iter().any(|&mutex| unsafe { owner_of(mutex as *mut _) } == threads::current())
    }
}
