//! Checks a copy or a fill, and carries its effect over to the shadow.

use crate::history::{self, Deed, Moved, UNORDERED, verb};
use crate::lock;
use crate::memory::Region;
use crate::order::Command;
use crate::report::{self, Failure};
use crate::stamp::WRITTEN;
use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

/// A copy or a fill. Each end lies within its allocation, if it has one.
pub struct Transfer {
    /// The start of the destination, and the distance between its rows.
    pub to: (usize, usize),
    /// The same for the source of a copy.
    pub from: Option<(usize, usize)>,
    /// The bytes of each row.
    pub size: usize,
    /// How many rows there are.
    pub rows: usize,
}

struct End {
    region: Arc<Region>,
    offset: usize,
    pitch: usize,
}

impl Transfer {
    fn end(&self, (address, pitch): (usize, usize)) -> Option<End> {
        let region = Region::at(address)?;
        let offset = address.checked_sub(region.start)?;
        let extent = pitch * self.rows.saturating_sub(1) + self.size;
        (offset + extent <= region.size).then_some(End { region, offset, pitch })
    }

    /// Calls `carry_out` with the addresses at which the destination's and the source's data are.
    pub fn run<E: From<Failure>>(
        &self,
        command: Option<&Arc<Command>>,
        carry_out: impl FnOnce(usize, Option<usize>) -> Result<(), E>,
    ) -> Result<(), E> {
        let (to, from) = (self.end(self.to), self.from.and_then(|from| self.end(from)));
        let by = if self.from.is_some() { "a copy" } else { "a fill" };
        // Of several rows, only the first is compared with other commands.
        let moved = |end: &End, writes| {
            let bytes = end.offset..end.offset + self.size;
            Moved { by, region: Arc::clone(&end.region), bytes, writes }
        };
        let ends = to.iter().map(|end| moved(end, true));
        let ends: Vec<_> = ends.chain(from.iter().map(|end| moved(end, false))).collect();
        // Without a command, it may have been submitted before the memory was freed.
        let is_freed = |end: &&Moved| end.region.is_freed_for(command.map(|it| it.number));
        if let Some(Moved { region, writes, .. }) = ends.iter().find(is_freed) {
            report_once(
                format!("{by} {} {}", verb(*writes), region.describe()),
                ", which was freed",
            );
            return Ok(report::conclude(true)?);
        }
        let has_rival = command.is_some_and(|command| report_rival(command, &ends));

        to.as_ref().inspect(|to| self.update_states(to, from.as_ref()));
        let data =
            |end: &Option<End>, given| end.as_ref().map_or(given, |it| it.region.data + it.offset);
        carry_out(data(&to, self.to.0), self.from.map(|(given, _)| data(&from, given)))?;
        Ok(report::conclude(has_rival)?)
    }

    fn update_states(&self, to: &End, from: Option<&End>) {
        let Some(states) = lock(&to.region.states).clone() else { return };
        let source = from.and_then(|from| Some((lock(&from.region.states).clone()?, from)));
        for row in 0..self.rows {
            let offset = to.offset + row * to.pitch;
            let Some((theirs, from)) = &source else {
                states.fill(offset, self.size, WRITTEN);
                continue;
            };
            let theirs = (theirs.address + from.offset + row * from.pitch) as *const u8;
            // SAFETY: each end lies within its region, which has a state for each byte.
            unsafe { theirs.copy_to((states.address + offset) as *mut u8, self.size) };
        }
    }
}

fn report_once(subject: String, rest: &str) {
    static REPORTED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    if lock(&REPORTED).insert(subject.clone()) {
        report::error(subject + rest);
    }
}

/// Reports a command that uses the same bytes in no set order, and says whether there is one.
fn report_rival(command: &Arc<Command>, ends: &[Moved]) -> bool {
    let own = || ends.iter().filter(|end| end.region.is_programs());
    let rivals = history::rivals(command, own().cloned().map(Deed::Moved));
    let conflict = |end: &Moved, rival: &Deed| match rival {
        Deed::Launched(launch) => {
            let (byte, _, writes) = end.conflict(launch)?;
            Some((byte, format!("kernel `{}`", launch.kernel), writes))
        }
        Deed::Moved(other) => {
            let first = end.bytes.start.max(other.bytes.start);
            let overlaps = first < end.bytes.end.min(other.bytes.end);
            (Arc::ptr_eq(&end.region, &other.region) && overlaps && (end.writes || other.writes))
                .then(|| (first, other.by.replace("a ", "an earlier "), other.writes))
        }
    };
    let found = own().find_map(|end| Some((end, rivals.iter().find_map(|it| conflict(end, it))?)));
    let Some((end, (byte, other, writes))) = found else { return false };
    let subject = format!("{} {} {}", end.by, verb(end.writes), end.region.describe());
    report_once(subject, &format!(", of which {other} {} byte {byte}, {UNORDERED}", verb(writes)));
    true
}
