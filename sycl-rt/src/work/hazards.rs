//! What a command on the CPU could disturb: how long it runs, and which memory it touches.

use super::Action;
use offload_rt::{Ticket, allocated_range};
use std::ops::Range;

/// About what one thread copies or fills in a nanosecond.
const BYTES_PER_NS: usize = 8;

/// Memory that a command touches.
#[derive(Clone)]
pub struct MemoryUse {
    pub bytes: Range<usize>,
    pub writes: bool,
}

impl MemoryUse {
    pub(super) fn conflicts_with(&self, other: &Self) -> bool {
        (self.writes || other.writes)
            && self.bytes.start.max(other.bytes.start) < self.bytes.end.min(other.bytes.end)
    }
}

/// What decides when a command may start.
#[derive(Default)]
pub struct Hazards {
    pub is_long: bool,
    /// Whether it must wait for all earlier commands.
    pub follows_all: bool,
    /// Its dependencies on the queue's main lane.
    pub after: Vec<Ticket>,
    /// At first, its accessors' buffers.
    pub memory: Vec<MemoryUse>,
}

impl Hazards {
    /// Starts on a new command, keeping the vectors' capacity.
    pub fn reset(&mut self, is_long: bool) {
        (self.is_long, self.follows_all) = (is_long, false);
        self.after.clear();
        self.memory.clear();
    }

    /// Adds what `action` touches, given a kernel's `args`, unless that is unknown.
    pub(super) fn add_memory(&mut self, action: &Action, args: &[u8]) -> Option<()> {
        let used = |bytes, writes| MemoryUse { bytes, writes };
        let launch = match action {
            Action::Launch(launch) => launch,
            Action::Copy { to, from } => {
                self.memory.extend([used(to.bounds(), true), used(from.bounds(), false)]);
                return Some(());
            }
            Action::Fill(to) => {
                self.memory.push(used(to.bounds(), true));
                return Some(());
            }
            _ => return None,
        };
        let (buffers, grid) = (self.memory.len(), launch.kernel.grid(launch.geometry)?);
        for access in launch.kernel.forecast(&launch.geometry)?.accesses? {
            let address = access.address(args)?;
            let mut declared = self.memory[..buffers].iter().map(|each| each.bytes.clone());
            let bytes = access.extent(args, &grid, allocated_range);
            let bytes = bytes.or_else(|| declared.find(|bytes| bytes.contains(&address)))?;
            self.memory.push(used(bytes, access.writes));
        }
        Some(())
    }
}

impl Action {
    /// About how long it would take one CPU thread.
    #[inline]
    pub fn expected_nanos(&self) -> u64 {
        match self {
            Self::Launch(launch) => {
                launch.kernel.forecast(&launch.geometry).map_or(0, |it| it.nanos)
            }
            Self::Copy { from: region, .. } | Self::Fill(region) => {
                (region.bytes() / BYTES_PER_NS) as u64
            }
            _ => 0,
        }
    }
}
