//! Puts a loop that strides through memory around the loop over work-items, so that memory is read
//! in order. A grid-stride loop is the usual case.
//!
//! A barrier in each iteration does that. All work-items must reach it, so it goes in a copy of the
//! loop that runs for as long as [`bounds`](super::bounds) shows that they all go on. Another copy
//! runs the iterations that are left. Where there are few in all, the loop runs as it was written.

use super::bounds::{Scope, Test};
use super::merging;
use super::natural_loops::SimpleLoop;
use super::strides::{Strides, dependents, reaches_arrays};
use crate::cpu::item::loads_from;
use crate::cpu::regions::live::{LONGEST_RECIPE, is_cheap};
use crate::llvm::{Block, Builder, Compare, Function, Opcode, Value};
use crate::portable::address;
use crate::portable::builtins::Builtin;
use crate::portable::divergence::Divergence;
use std::collections::{HashMap, HashSet};

/// With fewer iterations, the processor follows each as a stream of its own.
const FEWEST_ROUNDS: u64 = 8;
/// The same for a loop down a column, which as written needs no masks and may well stay in a cache.
const FEWEST_ROWS: u64 = 32;
/// An address that is known to move by fewer bytes in an iteration streams already.
const SHORTEST_STEP: u64 = 512;
/// A longer loop does not wait for memory.
const LONGEST_LOOP: usize = 120;
/// Each that is no counter goes through memory in every iteration.
const MOST_CARRIED: usize = 6;
/// The code after each loop is copied too.
const MOST_LOOPS: usize = 2;
const LONGEST_KERNEL: usize = 1500;

pub fn has_candidate(item: Function, sizes: [Option<u32>; 3]) -> bool {
    !candidates(item, sizes).is_empty()
}

/// Says whether `item` has changed. Its barriers then join a batch if it is to run `in_batches`,
/// and otherwise a group.
pub fn apply(item: Function, sizes: [Option<u32>; 3], in_batches: bool) -> bool {
    let mut headers: Vec<_> = candidates(item, sizes).iter().map(SimpleLoop::header).collect();
    if in_batches && !headers.is_empty() {
        merging::use_global_id(item, sizes[0]);
    }
    headers.truncate(2 * MOST_LOOPS);
    let interchange = |header: &Block| {
        let cycle = SimpleLoop::all(item).into_iter().find(|each| each.header() == *header)?;
        interchange(&cycle, &divergence(item), sizes, in_batches)
    };
    let is_changed = headers.iter().filter_map(interchange).take(MOST_LOOPS).count() > 0;
    if is_changed {
        item.run_passes("mem2reg,early-cse,adce", None);
    }
    is_changed
}

/// The loops in which neighbours reach adjacent memory, far from that of the next iteration.
fn candidates(item: Function, sizes: [Option<u32>; 3]) -> Vec<SimpleLoop> {
    let is_short = item.instructions().count() <= LONGEST_KERNEL;
    let mut loops = if is_short { SimpleLoop::all(item) } else { Vec::new() };
    let is_ordered = |each: Value| {
        Builtin::called_by(each).is_some_and(Builtin::is_collective)
            || each.is(Opcode::Fence)
            || (each.address().is_some() && !each.is_plain_access() && !each.is_atomic())
    };
    loops.retain(|each| {
        each.instructions().count() <= LONGEST_LOOP
            && each.carried().len() <= MOST_CARRIED
            && !each.instructions().any(is_ordered)
    });
    if loops.is_empty() {
        return loops;
    }
    let along_x = Strides::along(item, 0, sizes);
    let is_id = |it: &Value| Builtin::called_by(*it).is_some_and(Builtin::tells_work_items_apart);
    let from_ids = dependents(item.instructions().filter(is_id));
    // With a flat index, each row reads the same column again, probably from a cache.
    let wraps = |it: &Value| {
        let is_mask = it.is(Opcode::And)
            && it.operand(1).as_int().is_some_and(|mask| (0..1 << 24).contains(&mask));
        (is_mask || it.is(Opcode::URem) || it.is(Opcode::SRem)) && along_x.of(*it) != Some(0)
    };
    let repeating = dependents(item.instructions().filter(wraps));
    loops.retain(|each| {
        let instructions: Vec<Value> = each.instructions().collect();
        let step = |phi: Value| {
            let next = phi.coming_from(each.latch());
            let unit = if next.is(Opcode::Gep) { next.indexed_type().size() as i64 } else { 1 };
            each.step_of(phi)?.as_int()?.checked_mul(unit)
        };
        let carried = each.carried();
        let in_time = Strides::from(&instructions, |it| carried.contains(&it).then(|| step(it)));
        instructions.iter().any(|&access| {
            reaches_arrays(access)
                && along_x.is_near(access)
                && !access.address().is_some_and(|at| repeating.contains(&at))
                && in_time.of_address(access).is_none_or(|by| by.unsigned_abs() >= SHORTEST_STEP)
        }) && keeps_addresses(each, &along_x, &from_ids)
    });
    loops
}

/// Whether the addresses that follow from indices can be computed again after a barrier. One that
/// is read back from memory would take a gather.
fn keeps_addresses(cycle: &SimpleLoop, along_x: &Strides, from_ids: &HashSet<Value>) -> bool {
    let arguments = cycle.header().function().params();
    let regular = cycle.instructions().filter(|it| along_x.of_address(*it).is_some());
    let mut pending: Vec<Value> = regular.filter_map(Value::address).collect();
    let (mut seen, mut recomputed) = (HashSet::new(), 0);
    while let Some(value) = pending.pop() {
        if !value.is_instruction() || !seen.insert(value) || !from_ids.contains(&value) {
            continue;
        } else if value.is(Opcode::Phi) && value.block() == cycle.header() {
            if cycle.step_of(value).is_none() {
                return false;
            }
        } else if !cycle.defines(value) {
            recomputed += 1;
            if !is_cheap(value, &arguments) || recomputed >= 2 * LONGEST_RECIPE {
                return false;
            }
        }
        pending.extend(value.operands());
    }
    true
}

/// Memory that the kernel writes may change while work-items take turns.
fn divergence(item: Function) -> Divergence {
    let written = item.instructions().filter_map(address::written_by).flat_map(address::origins);
    let written: HashSet<Value> = written.collect();
    let arguments = item.params();
    let is_known = |origin: &Value| !origin.is_instruction() || loads_from(*origin, &arguments);
    let writes_anywhere = !written.iter().all(|it| is_known(it) || it.is(Opcode::Alloca));
    let may_change = |origin: &Value| {
        !arguments.contains(origin)
            && (writes_anywhere || written.contains(origin) || !is_known(origin))
    };
    let loads = item.instructions().filter(|each| each.is(Opcode::Load));
    let changing = loads.filter(|load| address::origins(load.operand(0)).iter().any(may_change));
    Divergence::of(item, |_| false, changing)
}

/// The condition on which `block` jumps to `target`, and the value that it then has.
fn way_to(block: Block, target: Block) -> Option<(Value, bool)> {
    let jump = Some(block.terminator()).filter(|jump| jump.is(Opcode::Br))?;
    Some((jump.condition()?, block.successors()[0] == target))
}

/// The block that all work-items reach and that decides who enters `cycle`, and any that is between.
fn way_in(cycle: &SimpleLoop, divergence: &Divergence) -> Option<(Block, Option<Block>)> {
    let before = cycle.before;
    if !divergence.is_partial(before) {
        return Some((before, None));
    }
    let blocks = before.function().blocks().into_iter();
    let [guard] = blocks.filter(|it| it.successors().contains(&before)).collect::<Vec<_>>()[..]
    else {
        return None;
    };
    let is_plain = |each: Value| {
        !each.is(Opcode::Phi) && !Builtin::called_by(each).is_some_and(Builtin::is_collective)
    };
    let is_straight =
        before.successors().len() == 1 && before.instructions().into_iter().all(is_plain);
    (is_straight && !divergence.is_partial(guard)).then_some((guard, Some(before)))
}

fn interchange(
    cycle: &SimpleLoop,
    divergence: &Divergence,
    sizes: [Option<u32>; 3],
    in_batches: bool,
) -> Option<()> {
    let (guard, preheader) = way_in(cycle, divergence)?;
    let scope = Scope { divergence, cycle, preheader, in_batches, sizes };
    let (again, is_again) = way_to(cycle.latch(), cycle.header())?;
    let is_uniform = !divergence.varies(again);
    // An outer loop probably comes back to the same memory, which then had better be little.
    if is_uniform && cycle.is_nested {
        return None;
    }

    let b = &Builder::before(guard.terminator());
    let fewest = if is_uniform { FEWEST_ROWS } else { FEWEST_ROUNDS };
    let late = Test::new(scope, b, Value::i64(fewest - 2));
    let is_counted = again.is_comparison(if is_again { Compare::NotEqual } else { Compare::Equal });
    let mut is_long = match is_uniform && is_counted {
        true => late.before_limit(again)?,
        false => late.for_all(again, is_again)?,
    };
    if is_long.as_int() == Some(0) {
        return None;
    } else if guard.successors().len() > 1 {
        let (enters, wanted) = way_to(guard, preheader.unwrap_or(cycle.header()))?;
        let all_enter = Test::new(scope, b, Value::i64(0)).for_all(enters, wanted)?;
        is_long = b.binary(Opcode::And, all_enter, is_long);
    }
    pass_out_through_memory(&[&cycle.blocks[..], preheader.as_slice()].concat());

    let start = b.new_block();
    let b = &Builder::at_end(start);
    let mut invariants = HashMap::new();
    for each in preheader.iter().flat_map(|it| it.instructions()).filter(|it| it.next().is_some()) {
        invariants.insert(each, b.copy(each));
        invariants[&each].remap(&invariants);
    }
    let main = LoopCopy::of(cycle, &invariants);
    b.jump(main.header);
    for phi in cycle.carried() {
        main.of_value(phi).add_incoming(main.of_value(phi.coming_from(cycle.before)), start);
    }
    let round =
        Builder::before(main.header.start()).phi(Value::i64(0).ty(), &[(Value::i64(0), start)]);
    let b = &Builder::reopening(main.latch);
    round.add_incoming(b.add(round, Value::i64(1)), main.latch);
    let all_again = match is_uniform {
        true if is_again => main.of_value(again),
        true => b.not(main.of_value(again)),
        false => Test::new(scope, b, round).for_all(again, is_again).expect("it was built before"),
    };
    let apart = b.new_block();
    b.branch(all_again, main.header, apart);

    b.move_to(apart);
    main.leave_from(apart, cycle);
    if is_uniform {
        b.jump(cycle.after);
    } else {
        let rest = LoopCopy::of(cycle, &invariants);
        for phi in cycle.carried() {
            rest.of_value(phi).add_incoming(main.of_value(phi.coming_from(cycle.latch())), apart);
        }
        rest.leave_from(rest.latch, cycle);
        let [yes, no] =
            if is_again { [rest.header, cycle.after] } else { [cycle.after, rest.header] };
        b.branch(main.of_value(again), yes, no);
    }
    main.count_rounds(cycle, round);

    let as_written = guard.terminator().split_block();
    Builder::reopening(guard).branch(is_long, start, as_written);
    Some(())
}

/// Gives a variable to each value of `blocks` that other blocks read, so that copies may set it too.
fn pass_out_through_memory(blocks: &[Block]) {
    for value in blocks.iter().flat_map(|block| block.instructions()) {
        let is_away = |block: Block| !blocks.contains(&block);
        if value.reads().iter().any(|read| is_away(read.block)) {
            let variable = Builder::before(value).local(value.ty());
            value.read_through_in(variable, is_away);
            Builder::after(value).store(value, variable);
        }
    }
}

/// A copy of a loop, which nothing enters yet.
struct LoopCopy {
    header: Block,
    latch: Block,
    values: HashMap<Value, Value>,
}

impl LoopCopy {
    fn of(cycle: &SimpleLoop, invariants: &HashMap<Value, Value>) -> Self {
        let blocks = Block::clone_all(&cycle.blocks);
        let copies = || blocks.iter().flat_map(|block| block.instructions());
        copies().for_each(|copy| copy.remap(invariants));
        let mut values = invariants.clone();
        values.extend(cycle.instructions().zip(copies()));
        Self { header: blocks[0], latch: blocks[blocks.len() - 1], values }
    }

    fn of_value(&self, original: Value) -> Value {
        self.values.get(&original).copied().unwrap_or(original)
    }

    /// Tells the block after the loop what this copy brings when it comes from `block`.
    fn leave_from(&self, block: Block, cycle: &SimpleLoop) {
        for phi in cycle.after.phis() {
            phi.add_incoming(self.of_value(phi.coming_from(cycle.latch())), block);
        }
    }

    /// Starts each iteration with a barrier, after which the counters follow from `round`. They then
    /// need no keeping, and the vectoriser still sees how they differ between work-items.
    fn count_rounds(&self, cycle: &SimpleLoop, round: Value) {
        let b = &Builder::before(self.header.start());
        Builtin::GroupBarrier.call(b, &[]);
        for phi in cycle.carried() {
            let Some(step) = cycle.step_of(phi).map(|step| self.of_value(step)) else { continue };
            let moved = b.binary(Opcode::Mul, b.convert(round, step.ty()), step);
            let start = self.of_value(phi.coming_from(cycle.before));
            let next = phi.coming_from(cycle.latch());
            self.of_value(phi).replace(b.like_but_wrapping(next, &[start, moved]));
        }
    }
}
