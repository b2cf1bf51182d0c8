//! The parts of buffers that a command uses, from which `event::get_wait_list` finds the commands
//! that its accessors wait for. A buffer's own history cannot say, since it merges commands.

use crate::buffer::{Footprint, LockedBuffers};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

#[derive(Clone)]
pub struct BufferUses {
    /// Orders the commands that share a buffer as the buffer does.
    serial: u64,
    footprints: Vec<Footprint>,
}

impl BufferUses {
    /// Adds what `buffers` has locked to `uses`. A graph's replay does so for each step.
    #[cold]
    pub fn note(uses: &mut Option<Arc<Self>>, buffers: &LockedBuffers) {
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        if !buffers.is_empty() {
            let new =
                || Arc::new(Self { serial: SERIAL.fetch_add(1, Relaxed), footprints: vec![] });
            Arc::make_mut(uses.get_or_insert_with(new)).footprints.extend(buffers.footprints());
        }
    }

    /// Those of `others` that this command follows directly, oldest first.
    pub fn predecessors<T>(&self, mut others: Vec<(T, Arc<Self>)>) -> Vec<T> {
        others.retain(|(_, other)| other.serial < self.serial);
        others.sort_unstable_by_key(|(_, other)| other.serial);
        let mut open = Vec::from_iter(&self.footprints);
        let mut follows = |other: &Self| {
            let theirs = &other.footprints;
            let conflicts = open.iter().any(|own| theirs.iter().any(|it| it.conflicts_with(own)));
            open.retain(|own| !theirs.iter().any(|it| it.overwrites(own)));
            conflicts
        };
        let latest_first = others.into_iter().rev().filter(|(_, other)| follows(other));
        let mut found = Vec::from_iter(latest_first.map(|(command, _)| command));
        found.reverse();
        found
    }
}
