//! Graphs that keep their memory alive, and know how they use it.

use super::memory::{Mode, Part, Use};
use crate::error::Result;
use crate::graph::{Executable, Graph};
use crate::property::Property;
use crate::queue::Queue;
use crate::shared::Shared;
use std::collections::BTreeMap;
use std::sync::Arc;

/// The commands that a queue has recorded so far.
pub(super) struct Recording {
    graph: Arc<Graph>,
    /// By allocation.
    uses: BTreeMap<usize, Vec<(Part, Mode)>>,
}

impl Recording {
    pub fn begin(queue: &Queue) -> Result<Self> {
        let graph = Graph::new(None, queue.device(), Property::BuffersOutliveGraph as u32)?;
        queue.begin_recording(&graph)?;
        Ok(Self { graph, uses: BTreeMap::new() })
    }

    /// Adds a command's uses, without those that the graph has already. What the graph overwrites
    /// before it reads it is no input of a replay.
    pub fn add(&mut self, uses: &[Use]) {
        // A command's own reads come before its overwrites.
        let in_pass =
            |overwrites| uses.iter().filter(move |it| overwrites == (it.mode == Mode::Overwrite));
        for &Use { part, mode } in in_pass(false).chain(in_pass(true)) {
            let known = self.uses.entry(part.allocation_id()).or_default();
            let includes = |(earlier, its): &(Part, Mode)| {
                earlier.covers(part) && (*its != Mode::Read || mode == Mode::Read)
            };
            if !known.iter().rev().take(LOOK_BACK).any(includes) {
                known.push((part.aliased(), mode));
            }
        }
    }

    pub fn finish(self) -> Result<RecordedGraph> {
        self.graph.end_all_recording();
        let executable = Shared::new(Executable::new(&self.graph, 0)?);
        Ok(RecordedGraph { executable, uses: self.uses.into_values().flatten().collect() })
    }
}

/// How many of an allocation's uses a new one is compared with, which keeps the cost linear.
const LOOK_BACK: usize = 256;

/// A replay counts as one command, so all that it writes is computed from all that it reads.
pub struct RecordedGraph {
    pub(super) executable: Shared<Executable>,
    uses: Vec<(Part, Mode)>,
}

impl RecordedGraph {
    pub fn uses(&self) -> impl Iterator<Item = Use<'_>> {
        self.uses.iter().map(|(part, mode)| Use { part, mode: *mode })
    }
}
