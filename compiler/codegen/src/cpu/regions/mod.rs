//! Stage 2: cuts a work-item's function at its barriers, into *regions* that contain none.
//!
//! [`entry`] first moves the function into one that is given the group's memory. [`private`],
//! [`uniformity`] and [`live`] then find what each work-item must keep from one region to the next.

pub mod entry;
pub mod live;
pub mod private;
mod sharing;
pub mod uniformity;

use crate::error::Error;
use crate::graph::Graph;
use crate::llvm::{Block, Opcode, Value};
use crate::portable::builtins::{self, Builtin};
use entry::GroupFunction;
use private::{Private, Variable};
use std::collections::HashMap;

/// What a work-item runs from the kernel's start or from one barrier, up to the next barrier.
/// Regions may share blocks.
pub struct Region {
    /// Indices of [`Regions::blocks`], the first being where the region starts.
    pub blocks: Vec<usize>,
    /// The kind of barrier after which it starts.
    pub barrier: Option<Builtin>,
}

/// How a block leaves its regions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    /// At the barrier after which this region starts. The block holds nothing else.
    Barrier(usize),
    Return,
}

pub struct Regions {
    /// The block that runs once for each call, before any work-item.
    pub setup: Block,
    /// Every other block.
    pub blocks: Vec<Block>,
    index: HashMap<Block, usize>,
    /// The flow of control, with no edge across a barrier.
    pub within: Graph,
    /// The whole flow of control.
    pub across: Graph,
    pub exits: HashMap<usize, Exit>,
    /// The first region starts at the kernel's entry.
    pub regions: Vec<Region>,
    pub private: Private,
}

impl Regions {
    pub fn cut(run: &GroupFunction, is_for_stepping: bool) -> Result<Self, Error> {
        let function = run.function;
        let setup = function.entry();
        let private = private::set_up(run, is_for_stepping)?;

        let mut waits = Vec::new();
        for (builtin, call) in builtins::calls(function) {
            if builtin.joins_group() {
                waits.push((call.split_block(), builtin));
                call.next().expect("a call ends no block").split_block();
                call.discard();
            }
        }
        let blocks: Vec<Block> = function.blocks().into_iter().filter(|b| *b != setup).collect();
        let (across, index) = Graph::of_blocks(&blocks);

        let mut within = Graph(across.0.clone());
        let mut starts = vec![(index[&setup.successors()[0]], None)];
        let mut exits = HashMap::new();
        for (wait, kind) in waits.iter().map(|(wait, kind)| (index[wait], *kind)) {
            exits.insert(wait, Exit::Barrier(starts.len()));
            starts.extend(within.0[wait].drain(..).map(|start| (start, Some(kind))));
        }
        let returns = (0..blocks.len()).filter(|&at| blocks[at].terminator().is(Opcode::Ret));
        exits.extend(returns.map(|at| (at, Exit::Return)));
        let region = |&(start, barrier): &(usize, _)| {
            let mut blocks = within.reach(&[start], None);
            if is_for_stepping {
                // A breakpoint goes to a line's lowest address, so the source's order must stay.
                blocks[1..].sort_unstable();
            }
            Region { blocks, barrier }
        };
        let regions = starts.iter().map(region).collect();
        Ok(Self { setup, blocks, index, within, across, exits, regions, private })
    }

    /// The block of an instruction that work-items run. Any other value is the same for them all.
    pub fn block_of(&self, value: Value) -> Option<usize> {
        value.is_instruction().then(|| self.index.get(&value.block()).copied()).flatten()
    }

    pub fn index_of(&self, block: Block) -> Option<usize> {
        self.index.get(&block).copied()
    }

    pub fn instructions<'a>(&'a self, blocks: &'a [usize]) -> impl Iterator<Item = Value> + 'a {
        blocks.iter().flat_map(|&at| self.blocks[at].instructions())
    }

    /// The ways out of `blocks`, each once.
    pub fn exits_of(&self, blocks: &[usize]) -> Vec<Exit> {
        let mut exits = Vec::new();
        for exit in blocks.iter().filter_map(|at| self.exits.get(at)) {
            if !exits.contains(exit) {
                exits.push(*exit);
            }
        }
        exits
    }

    /// The regions that may come right after `region`.
    pub fn after(&self, region: usize) -> Vec<usize> {
        let exits = self.exits_of(&self.regions[region].blocks).into_iter();
        exits
            .filter_map(|exit| if let Exit::Barrier(next) = exit { Some(next) } else { None })
            .collect()
    }

    /// Whether a region has a loop that the whole function lacks. One that starts in the middle of
    /// a loop, and can go round it without a barrier, has its header elsewhere.
    pub fn has_new_loops(&self, region: &Region) -> bool {
        let known = self.across.backward_jumps(self.regions[0].blocks[0]);
        self.within.backward_jumps(region.blocks[0]).iter().any(|jump| !known.contains(jump))
    }

    /// Whether a barrier can run between two accesses to a private variable.
    pub fn outlives_barrier(&self, variable: &Variable) -> bool {
        let Some(accesses) = &variable.accesses else { return self.regions.len() > 1 };
        let blocks: Vec<usize> = accesses.iter().filter_map(|each| self.block_of(*each)).collect();
        let exits = self.exits_of(&self.within.reach(&blocks, None));
        let resumed = exits.iter().filter_map(|exit| match exit {
            Exit::Barrier(region) => Some(self.regions[*region].blocks[0]),
            Exit::Return => None,
        });
        self.across.reach(&resumed.collect::<Vec<_>>(), None).iter().any(|at| blocks.contains(at))
    }
}
