//! Stage 3: builds the loops that run a kernel: over a call's share of the grid, and for each
//! region over a group's work-items.
//!
//! [`position`] has the outer loops and [`sweep`] the innermost, which may be vectorised. [`state`]
//! carries values across barriers, and [`cohorts`] handles work-items that reach different ones.
//! Blocks pass values through stack variables here, which LLVM turns back into registers.

pub mod cohorts;
mod independence;
mod position;
mod state;
mod sweep;

use crate::cpu::item::traps;
use crate::cpu::regions::entry::GroupFunction;
use crate::cpu::regions::{Exit, Regions};
use crate::cpu::strategy::{Strategy, Vectorisation};
use crate::llvm::{Block, Builder, Value};
use cohorts::Cohorts;
use independence::items_are_independent;
use kernel_desc::{Iteration, Signature};
use position::Position;
use state::ItemState;
use sweep::Sweep;

pub struct Loops {
    /// The state that each work-item needs.
    pub bytes_per_item: u64,
    /// How each region runs.
    pub outcomes: Vec<Vectorisation>,
}

/// Replaces the regions' blocks with loops over copies of them.
pub fn build(
    run: &GroupFunction,
    regions: Regions,
    signature: &Signature,
    strategy: &Strategy,
    may_diverge: bool,
) -> Loops {
    let regions = &regions;
    let b = &Builder::reopening(regions.setup);
    let position = &Position::new(b, run.grid, strategy.group_size);
    let is_independent = |blocks| items_are_independent(run, regions, blocks);
    let independent: Vec<bool> =
        regions.regions.iter().map(|r| is_independent(&r.blocks)).collect();
    let state = ItemState::new(b, regions, run.item_state, position.group_size, may_diverge);
    let shared: Vec<_> = state.group_variables().chain(regions.private.fixed.clone()).collect();
    let sweep = Sweep { b, position, strategy, shared: &shared };

    let is_range = signature.iteration == Iteration::Range;
    let mut outcomes = Vec::new();
    position.each_grid_row(b, run, |start, end| {
        if is_range {
            let item = |b: &Builder| copy_region(b, regions, 0, |_, _| ());
            outcomes.push(sweep.range_row(start, end, independent[0], &item));
        } else {
            b.repeat(start, end, |group| {
                b.store(group, position.unit[0]);
                outcomes = run_group(&sweep, regions, &state, &independent);
            });
        }
    });
    b.ret(Some(Value::i32(0)));

    // SAFETY: `regions` and `state` end here, and only they refer to these blocks.
    unsafe { Block::erase_all(&regions.blocks) };
    position.answer_queries(&run.function.blocks(), is_range);
    traps::return_status(run.function);
    Loops { bytes_per_item: state.bytes_per_item, outcomes }
}

/// Runs one group: a loop for each region, and after it a jump to the region that comes next.
fn run_group(
    sweep: &Sweep,
    regions: &Regions,
    state: &ItemState,
    independent: &[bool],
) -> Vec<Vectorisation> {
    let b = sweep.b;
    let heads: Vec<Block> = regions.regions.iter().map(|_| b.new_block()).collect();
    let finished = b.new_block();
    let target = |exit| match exit {
        Exit::Barrier(region) => heads[region],
        Exit::Return => finished,
    };
    let cohorts = Cohorts::begin(b, regions, state, sweep.strategy.sub_group_size);
    b.jump(heads[0]);
    let mut outcomes = Vec::new();
    for (index, region) in regions.regions.iter().enumerate() {
        b.move_to(heads[index]);
        let passing = state.begin_region(b, regions, index);
        outcomes.push(sweep.group(independent[index], regions.has_new_loops(region), &|b| {
            let (item, next_item) = (b.read(sweep.position.item), b.new_block());
            passing.enter(b, item, next_item);
            let mut copies = vec![b.block()];
            copies.extend(copy_region(b, regions, index, |b, exit| passing.leave(b, item, exit)));
            b.jump(next_item);
            b.move_to(next_item);
            copies
        }));

        let next = regions.after(index);
        match (state.has_split(b, &next), &cohorts) {
            (Some(has_split), Some(cohorts)) => cohorts.leave(b, has_split, &next),
            (Some(has_split), None) => b.when(has_split, || {
                traps::fail_as_divergent(b);
                b.move_to(b.new_block());
            }),
            (None, _) => {}
        }
        let mut exits = regions.exits_of(&region.blocks);
        exits.extend(state.items_leave_early().then_some(Exit::Return));
        let last = exits.pop().unwrap_or(Exit::Return);
        exits.retain(|exit| *exit != last);
        let cases: Vec<_> = exits.into_iter().map(|e| (ItemState::number(e), target(e))).collect();
        b.switch(state.exit_taken(b), &cases, target(last));
    }
    cohorts.inspect(|cohorts| cohorts.schedule(&heads, finished));
    b.move_to(finished);
    outcomes
}

/// Builds a copy of a region, in which `leave` builds what each exit does, and gives its blocks.
fn copy_region(
    b: &Builder,
    regions: &Regions,
    region: usize,
    leave: impl Fn(&Builder, Exit),
) -> Vec<Block> {
    let indices = &regions.regions[region].blocks;
    let copies =
        Block::clone_all(&indices.iter().map(|&at| regions.blocks[at]).collect::<Vec<_>>());
    Block::describe_as_new_calls(&copies);
    let after = b.new_block();
    b.jump(copies[0]);
    for (index, copy) in indices.iter().zip(&copies) {
        if let Some(exit) = regions.exits.get(index) {
            let end = Builder::reopening(*copy);
            leave(&end, *exit);
            end.jump(after);
        }
    }
    b.move_to(after);
    copies
}
