//! Stage 3: builds the loops that run a kernel: over a call's share of the grid, and for each
//! region over a group's work-items.
//!
//! [`position`] has the outer loops and [`sweep`] the innermost, which may be vectorised. [`state`]
//! carries values across barriers, and [`cohorts`] handles work-items that reach different ones.
//! [`idling`] ends a row where the rest of it would do nothing.
//! Blocks pass values through stack variables here, which LLVM turns back into registers.

pub mod cohorts;
mod idling;
mod independence;
mod position;
mod state;
mod sweep;

use crate::cpu::item::traps;
use crate::cpu::order::{BATCH, Order, Walk};
use crate::cpu::regions::entry::GroupFunction;
use crate::cpu::regions::live::LiveValues;
use crate::cpu::regions::{Exit, Regions};
use crate::cpu::strategy::{Strategy, Vectorisation};
use crate::llvm::{Block, Builder, Type, Value};
use cohorts::Cohorts;
use device_image::cpu_abi::MEMORY_ALIGN;
use idling::{Guards, Idling};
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
    order: &Order,
    may_diverge: bool,
) -> Loops {
    let regions = &regions;
    let b = &Builder::reopening(regions.setup);
    let position = &Position::new(b, run.grid, strategy.group_size, *order);
    let is_independent = |blocks| items_are_independent(run, regions, blocks);
    let independent: Vec<bool> =
        regions.regions.iter().map(|r| is_independent(&r.blocks)).collect();
    let (live, uniformity) = LiveValues::of(regions);
    let guards = Guards::of(regions, &live, &uniformity);
    let one = Value::i64(1);
    let (memory, largest) = match order.has_batches {
        true => (b.local(Type::int(8)), [Value::i64(BATCH.into()), one, one]),
        false => (run.item_state, position.group_size),
    };
    let state = ItemState::new(b, regions, (live, uniformity), memory, largest, may_diverge);
    if order.has_batches {
        // The runtime knows nothing of batches, and so gives them no memory.
        let bytes = Type::bytes(state.bytes_per_item * u64::from(BATCH));
        memory.replace(b.local_aligned(bytes, MEMORY_ALIGN as u32));
    }
    let idling = Idling::new(b, regions, guards, &state);
    let shared =
        state.group_variables().chain(regions.private.fixed.clone()).chain([idling.is_busy]);
    let shared: Vec<_> = shared.collect();
    let is_range = signature.iteration == Iteration::Range;
    let sweep = Sweep {
        b,
        position,
        strategy,
        shared: &shared,
        is_range,
        is_busy: None,
        has_few_busy: false,
    };

    let mut outcomes = Vec::new();
    let mut group = |position: &Position| {
        outcomes =
            run_group(&Sweep { position, ..sweep }, regions, (&state, &idling), &independent);
    };
    let mut row_outcome = None;
    position.each_grid_row(b, run, |start, end| match order.walk {
        Walk::GroupByGroup => {
            b.repeat(start, end, |index| {
                b.store(index, position.unit[0]);
                group(position);
            });
        }
        Walk::RowByRow => group(&position.across(start, end)),
        Walk::Merged => {
            let size = if is_range { one } else { position.group_size[0] };
            let [start, end] = [start, end].map(|unit| b.multiply(unit, size));
            let item = |b: &Builder| copy_region(b, regions, 0, |_, _| ());
            let mut row = || row_outcome = Some(sweep.range_row(start, end, independent[0], &item));
            match () {
                () if order.has_batches => position.each_batch(b, start, end, group),
                () if is_range => row(),
                () => position.each_group_row(b, |_| row()),
            }
        }
    });
    outcomes.extend(row_outcome);
    b.ret(Some(Value::i32(0)));

    // SAFETY: `regions` and `state` end here, and only they refer to these blocks.
    unsafe { Block::erase_all(&regions.blocks) };
    position.answer_queries(&run.function.blocks(), is_range);
    traps::return_status(run.function);
    Loops { bytes_per_item: if order.has_batches { 0 } else { state.bytes_per_item }, outcomes }
}

/// Runs one group: a loop for each region, and after it a jump to the region that comes next.
fn run_group(
    sweep: &Sweep,
    regions: &Regions,
    (state, idling): (&ItemState, &Idling),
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
        let is_busy = idling.may_stop(index).then_some(idling.is_busy);
        let sweep = Sweep { is_busy, has_few_busy: idling.has_few_busy(index), ..*sweep };
        outcomes.push(sweep.group(independent[index], regions.has_new_loops(region), &|b| {
            let (item, next_item) = (b.read(sweep.position.item), b.new_block());
            idling.enter(b, index);
            passing.enter(b, item, next_item);
            let mut copies = vec![b.block()];
            copies.extend(copy_region(b, regions, index, |b, exit| passing.leave(b, item, exit)));
            b.jump(next_item);
            b.move_to(next_item);
            idling.leave(b, index);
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
