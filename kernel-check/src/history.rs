//! What the latest commands did, for those that nothing orders with them.

use crate::lock;
use crate::memory::Region;
use crate::order::Command;
use crate::settings::Switch;
use crate::stamp::{Cell, Serials, Stamp, words};
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

const LENGTH: usize = 256;

/// How a report of two such commands ends.
pub const UNORDERED: &str = "and no dependency orders the two commands";

/// A launch, whose accesses are in the cells of the memory that it used.
#[derive(Clone)]
pub struct Launched {
    pub kernel: Arc<str>,
    pub era: u64,
    pub serials: Serials,
}

/// One end of a copy or a fill.
#[derive(Clone)]
pub struct Moved {
    /// "a copy" or "a fill".
    pub by: &'static str,
    pub region: Arc<Region>,
    pub bytes: Range<usize>,
    pub writes: bool,
}

#[derive(Clone)]
pub enum Deed {
    Launched(Launched),
    Moved(Moved),
}

/// Records what `command` is about to do, and gives what commands have done that it is not ordered
/// with.
pub fn rivals(command: &Arc<Command>, own: impl Iterator<Item = Deed>) -> Vec<Deed> {
    static PAST: Mutex<VecDeque<(Arc<Command>, Deed)>> = Mutex::new(VecDeque::new());
    if !Switch::Dependencies.is_on() {
        return Vec::new();
    }
    let mut past = lock(&PAST);
    let unordered = past.iter().filter(|(other, _)| other.is_unordered_with(command));
    let rivals = unordered.map(|(_, deed)| deed.clone()).collect();
    past.extend(own.map(|deed| (Arc::clone(command), deed)));
    let excess = past.len().saturating_sub(LENGTH);
    past.drain(..excess);
    rivals
}

pub fn verb(writes: bool) -> &'static str {
    if writes { "writes" } else { "reads" }
}

impl Moved {
    /// The first access of `launch` that conflicts with it: its byte, and whether it writes.
    pub fn conflict(&self, launch: &Launched) -> Option<(usize, Stamp, bool)> {
        let cells = self.region.cells.existing(launch.era)?;
        words(self.bytes.clone()).find_map(|(word, bytes)| {
            // SAFETY: the region has a cell for each of its words.
            let cell = unsafe { &*(cells.address as *const Cell).add(word) };
            let accesses = [(&cell.write, true), (&cell.read, false)];
            accesses.into_iter().find_map(|(stamp, writes)| {
                let stamp = Stamp(stamp.load(Relaxed));
                let byte = word * crate::stamp::WORD + (stamp.0 & bytes).trailing_zeros() as usize;
                (launch.serials.contains(stamp.serial())
                    && stamp.has(bytes)
                    && (writes || self.writes))
                    .then_some((byte, stamp, writes))
            })
        })
    }
}
