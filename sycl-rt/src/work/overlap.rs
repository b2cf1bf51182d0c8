//! Runs commands of an out-of-order CPU queue side by side, where no program can tell.
//!
//! The queue's one lane keeps the order in which commands complete. A command that need not wait
//! for all those before it runs on a *side lane*, and the main lane *adopts* it: it waits for the
//! command in its turn, and takes over its faults. So events, buffers and barriers see only the main
//! lane.
//!
//! A command waits for those that it depends on, and for those that touch the same memory, even if
//! the program forgot to say so. One whose memory is unknown is a *fence*: it runs on the main lane,
//! and all later commands wait for it. Short commands are fences too, unless a long one is
//! unfinished, so they pay for none of this.

use super::hazards::{Hazards, MemoryUse};
use crate::error::Result;
use offload_rt::sync::lock;
use offload_rt::{Device, DeviceKind, Queue, Ticket};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

/// Less work than this is done before another thread has woken.
const LONG_NS: u64 = 100_000;
/// Each side lane has a thread while it is in use.
const MAX_SIDE_LANES: usize = 64;
/// The most unfinished commands that a new one is compared with.
const WINDOW: usize = 256;

/// A command that may be unfinished.
struct Entry {
    /// `None` is the main lane.
    side: Option<usize>,
    /// Its end on the lane that runs it, and on the main lane.
    end: Ticket,
    completion: Ticket,
    is_long: bool,
}

#[derive(Default)]
struct State {
    sides: Vec<Arc<Queue>>,
    /// The commands since the fence, the oldest first.
    window: Vec<Entry>,
    /// What they touch, each with its command's completion.
    memory: Vec<(Ticket, MemoryUse)>,
    /// The places in `window` of those that the command being issued waits for.
    awaited: Vec<usize>,
    fence: Ticket,
    /// The main lane's latest ticket, unless other commands have reached it since.
    last: Ticket,
}

pub struct Overlap {
    max_sides: usize,
    /// Whether a long command was unfinished at the latest look.
    is_active: AtomicBool,
    state: Mutex<State>,
}

impl Overlap {
    /// For an out-of-order queue, if its device is a CPU with several threads.
    pub fn of(device: &Device) -> Option<Arc<Self>> {
        let (kind, threads) = (device.info().kind, device.info().compute_units as usize);
        let (is_active, state) = Default::default();
        (kind == DeviceKind::Cpu && threads > 1 && !offload_rt::check::is_on())
            .then(|| Arc::new(Self { max_sides: threads.min(MAX_SIDE_LANES), is_active, state }))
    }

    #[inline]
    pub fn is_long(nanos: u64) -> bool {
        nanos >= LONG_NS
    }

    /// Whether short commands must pass through [`issue`](Self::issue) too.
    #[inline]
    pub fn is_active(&self) -> bool {
        self.is_active.load(Relaxed)
    }

    /// Has `issue` pass a command to some lane, and gives its end on `main`. Without `hazards`, it
    /// is a fence. The caller keeps other commands from reaching `main` meanwhile.
    pub fn issue(
        &self,
        main: &Queue,
        hazards: Option<&Hazards>,
        mut issue: impl FnMut(&Queue) -> Result<Ticket>,
    ) -> Result<Ticket> {
        let state = &mut *lock(&self.state);
        state.forget_finished(main);
        if main.last() != state.last
            || hazards.is_none_or(|hazards| hazards.follows_all)
            || state.window.len() == WINDOW
            || !state.window.iter().any(|entry| entry.is_long)
        {
            state.window.clear();
            state.memory.clear();
            state.fence = main.last();
        }
        let hazards = hazards.filter(|hazards| hazards.is_long || !state.window.is_empty());
        self.is_active.store(hazards.is_some(), Relaxed);
        let Some(hazards) = hazards else { return issue(main) };

        state.find_awaited(hazards);
        let mut side = state.choose(main, hazards.is_long, self.max_sides);
        let mut end = Ticket::default();
        if let Some(lane) = side.map(|side| &*state.sides[side]) {
            let mut before = lane.last();
            let issued = state.add_waits(main, lane).and_then(|()| {
                before = lane.last();
                issue(lane)
            });
            if issued.is_err() && lane.last() <= before {
                // There may be no thread for the side lane. Any other error will come again.
                side = None;
            } else {
                main.adopt(lane, before)?;
                end = issued?;
            }
        }
        if side.is_none() {
            let before = main.last();
            end = issue(main)?;
            if end == before {
                // It was empty, and its event stands for all earlier commands.
                state.window.clear();
                return Ok(end);
            }
        }
        let completion = main.last();
        state.last = completion;
        state.window.push(Entry { side, end, completion, is_long: hazards.is_long });
        state.memory.extend(hazards.memory.iter().map(|each| (completion, each.clone())));
        Ok(completion)
    }
}

impl State {
    fn forget_finished(&mut self, main: &Queue) {
        let Self { sides, window, memory, .. } = self;
        let count = window.len();
        window
            .retain(|entry| entry.side.map_or(main, |side| &sides[side]).known_done() < entry.end);
        if window.len() < count {
            let is_listed =
                |ticket| window.binary_search_by_key(&ticket, |it| it.completion).is_ok();
            memory.retain(|(completion, _)| is_listed(*completion));
        }
    }

    fn find_awaited(&mut self, hazards: &Hazards) {
        let Self { window, memory, awaited, .. } = self;
        let conflicts =
            |earlier: &MemoryUse| hazards.memory.iter().any(|it| it.conflicts_with(earlier));
        let conflicting = memory.iter().filter(|(_, earlier)| conflicts(earlier));
        let tickets = conflicting.map(|(completion, _)| completion).chain(&hazards.after);
        awaited.clear();
        awaited.extend(
            tickets.filter_map(|end| window.binary_search_by_key(end, |it| it.completion).ok()),
        );
        awaited.sort_unstable();
        awaited.dedup();
    }

    /// The side lane on which the command waits for least besides `awaited`, or `None` for `main`.
    fn choose(&mut self, main: &Queue, is_long: bool, max_sides: usize) -> Option<usize> {
        let awaited = || self.awaited.iter().rev().map(|place| &self.window[*place]);
        let is_next_on_main = |entry: &Entry| entry.side.is_none() && entry.end == main.last();
        if self.awaited.len() == self.window.len() || awaited().any(is_next_on_main) {
            return None;
        }
        let ends_side =
            |entry: &Entry| entry.side.filter(|side| self.sides[*side].last() == entry.end);
        // A short command is not worth a thread of its own.
        let holds_up = |entry: &Entry, side| entry.side == Some(side) && (is_long || entry.is_long);
        let is_free = |side: &usize| !self.window.iter().any(|entry| holds_up(entry, *side));
        let free = || (0..self.sides.len()).find(is_free);
        if let Some(side) = awaited().find_map(ends_side).or_else(free) {
            return Some(side);
        }
        if self.sides.len() < max_sides
            && let Ok(lane) = Queue::new(main.device())
        {
            self.sides.push(lane);
            return Some(self.sides.len() - 1);
        }
        // The one whose latest command is the oldest should be free first.
        self.window.iter().find_map(ends_side)
    }

    /// Makes `lane` wait for the fence, and for the last of `awaited` on each lane.
    fn add_waits(&self, main: &Queue, lane: &Queue) -> Result<()> {
        let mut ends = [Ticket::default(); MAX_SIDE_LANES];
        let mut on_main = self.fence;
        for entry in self.awaited.iter().map(|place| &self.window[*place]) {
            *entry.side.map_or(&mut on_main, |side| &mut ends[side]) = entry.end;
        }
        let mut waits = self.sides.iter().map(|side| &**side).zip(ends).chain([(main, on_main)]);
        Ok(waits.try_for_each(|(other, end)| lane.wait_for(other, end).map(drop))?)
    }
}
