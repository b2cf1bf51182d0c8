//! Runs sub-groups of any width in scalar code: slowly, but whatever the flow of control.
//!
//! Every collective becomes a wait, and all waits share one barrier. Each time round it, a
//! work-item asks `library/lockstep.c` whether its partners have arrived, and if so goes on from
//! where it stopped.

use super::traps;
use crate::error::Error;
use crate::graph::Graph;
use crate::llvm::{Block, Builder, Function, Module, Opcode, Type, Value};
use crate::portable::builtins::{self, Builtin};
use crate::portable::{library, local_memory};
use device_image::cpu_abi::MAX_GROUP_SIZE;
use std::collections::HashSet;

const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/lockstep.bc"));
const PREFIX: &str = "olsycl_lockstep_";

/// The most lanes in a sub-group or a vector: those of a mask, and of an NVIDIA warp.
pub const WIDEST: u32 = 32;

/// The size of the library's `Group`, whose header is as large as each of its items.
const GROUP_BYTES: u64 = 24 * (1 + MAX_GROUP_SIZE as u64);
/// Members of its `Kind`.
const SHUFFLE: u32 = 0;
const BALLOT: u32 = 1;
const ACTIVE: u32 = 3;
const BARRIER: u32 = 4;
const CONVERGE: u32 = 5;
const FINISH: u32 = 6;
/// What the library's `poll` returns to a work-item that must wait, or that can never go on.
const WAITING: i64 = -1;
const DEADLOCK: i64 = -2;

/// Whether a flattened kernel uses NVIDIA's warp operations, which only this pass can run.
pub fn uses_warps(kernel: Function) -> bool {
    builtins::is_called(kernel, Builtin::WarpMeet)
}

/// Whether a work-item's function waits for its sub-group anywhere.
pub fn is_needed(function: Function) -> bool {
    waits(function).any(|(builtin, _)| !builtin.joins_group())
}

/// The calls at which a work-item waits for others.
pub fn waits(function: Function) -> impl Iterator<Item = (Builtin, Value)> {
    builtins::calls(function).into_iter().filter(|(each, _)| each.waits())
}

/// Turns the collectives among some of a sub-group into waits for just those lanes.
pub fn lower_lane_subsets(kernel: Function) {
    let (int, long, zero) = (Type::int(32), Type::int(64), Value::i32(0));
    let calls = builtins::calls(kernel).into_iter().filter(|(each, _)| each.is_among_some());
    for (site, (builtin, call)) in calls.enumerate() {
        let (b, arguments) = (&Builder::before(call), call.arguments());
        let (kind, members, value, source) = match builtin {
            Builtin::ShuffleAmong => (SHUFFLE, arguments[0], arguments[1], arguments[2]),
            Builtin::BallotAmong => (BALLOT, arguments[0], arguments[1], zero),
            Builtin::BarrierAmong => (BALLOT, arguments[0], zero, zero),
            _ => (ACTIVE, zero, Value::i64(site as u64), zero),
        };
        let wait = [Value::i32(kind), b.convert(members, int), b.convert(value, long), source];
        let result = Builtin::WarpMeet.call(b, &wait);
        if call.is_used() {
            call.replace_uses(b.convert(result, call.ty()));
        }
        call.discard();
    }
}

/// Lets the group's other work-items run before each of these jumps is taken.
pub fn yield_at(jumps: &[(Block, Block)]) {
    let jumps: Vec<_> = jumps.iter().map(|(from, to)| (from.terminator(), *to)).collect();
    for (jump, to) in jumps {
        let (from, ways) = (jump.block(), jump.block().successors());
        let last = jump.split_block();
        let b = &Builder::reopening(from);
        let is_taken = match jump.condition().filter(|_| jump.is(Opcode::Br)) {
            Some(condition) if ways[0] == to => condition,
            Some(condition) => b.not(condition),
            None => Type::int(1).all_ones(),
        };
        // This kind of wait ends at the work-item's next turn.
        let wait = [Value::i32(ACTIVE), Value::i32(0), Value::i64(u64::MAX), Value::i32(0)];
        b.when(is_taken, || _ = Builtin::WarpMeet.call(b, &wait));
        b.jump(last);
    }
}

/// Lowers the [`waits`] of a work-item's function, of which there is at least one, for sub-groups
/// of up to [`WIDEST`] lanes.
pub fn emulate(module: &Module, function: Function, width: u32) -> Result<(), Error> {
    let mut stops = Vec::new();
    for (builtin, call) in waits(function) {
        call.split_block();
        stops.push((builtin, call, call.next().expect("a call ends no block").split_block()));
    }

    let (void, int, long) = (Type::void(), Type::int(32), Type::int(64));
    let group = local_memory::define(module, GROUP_BYTES, 8);
    let start = Builder::before(function.entry().terminator());
    let group = start.convert(*group, Type::pointer());
    let (item, size) = linear_index_and_size(&start);
    let ask = |b: &Builder, name: &str, result, rest: &[Value]| {
        b.call_named(&format!("{PREFIX}{name}"), result, &[&[group, item], rest].concat())
    };
    ask(&start, "begin", void, &[size, Value::i32(width)]);
    for ret in function.instructions().filter(|each| each.is(Opcode::Ret)) {
        ask(&Builder::before(ret), "return", void, &[]);
    }

    let (place, result) = (start.local(int), start.local(int));
    for (_, call, resume) in stops.iter().filter(|(_, call, _)| call.is_used()) {
        let b = Builder::before(resume.start());
        call.replace_uses(b.convert(b.read(result), call.ty()));
    }
    keep_in_memory(function, &stops.iter().map(|(_, _, resume)| *resume).collect());

    let turn = function.add_block();
    let mut resumes: Vec<(Value, Block)> = Vec::new();
    for &(builtin, call, resume) in &stops {
        let b = Builder::reopening(call.block());
        let number = Value::i32(resumes.len() as u32);
        ask(&b, "arrive", void, &arrival(&b, builtin, call, number));
        b.store(number, place);
        b.jump(turn);
        call.discard();
        resumes.push((number, resume));
    }

    let b = Builder::at_end(turn);
    let [go_on, stuck] = [(); 2].map(|()| b.new_block());
    Builtin::GroupBarrier.call(&b, &[]);
    let answer = ask(&b, "poll", long, &[]);
    b.switch(
        answer,
        &[(Value::i64(WAITING as u64), turn), (Value::i64(DEADLOCK as u64), stuck)],
        go_on,
    );
    b.move_to(stuck);
    traps::fail_as_divergent(&b);
    b.move_to(go_on);
    b.store(b.convert(answer, int), result);
    let (_, last) = resumes.pop().expect("there is a wait");
    b.switch(b.read(place), &resumes, last);

    library::link_hidden(module, LIBRARY)
}

/// Gives a variable to each value that lives into one of `resumes`. They stay in memory: as
/// registers, each would need a phi with an edge for every wait.
fn keep_in_memory(function: Function, resumes: &HashSet<Block>) {
    let blocks = function.blocks();
    let (forward, index) = Graph::of_blocks(&blocks);
    let backward = forward.reversed();
    // What the entry block computes is there for every later block anyway.
    let values: Vec<Value> = blocks[1..].iter().flat_map(|block| block.instructions()).collect();
    for value in values {
        let home = index[&value.block()];
        let readers = value.reads().into_iter().map(|read| index[&read.block]);
        let away: Vec<usize> = readers.filter(|at| *at != home).collect();
        let is_resume = |at: &usize| resumes.contains(&blocks[*at]);
        if !away.is_empty() && backward.reach(&away, Some(home)).iter().any(is_resume) {
            let variable = Builder::before(value).local(value.ty());
            value.read_through(variable);
            Builder::after(value).store(value, variable);
        }
    }
}

fn linear_index_and_size(b: &Builder) -> (Value, Value) {
    let along = |query: Builtin, axis| b.convert(query.call(b, &[Value::i32(axis)]), Type::int(32));
    (0..3).rev().fold((Value::i32(0), Value::i32(1)), |(index, size), axis| {
        let length = along(Builtin::LocalSize, axis);
        (b.add(b.multiply(index, length), along(Builtin::LocalId, axis)), b.multiply(size, length))
    })
}

/// The kind, mask, value and source lane with which a work-item arrives at `call`, which is
/// wait `number` of its function.
pub fn arrival(b: &Builder, builtin: Builtin, call: Value, number: Value) -> Vec<Value> {
    let (arguments, zero) = (call.arguments(), Value::i32(0));
    let (kind, value, source) = match builtin {
        Builtin::WarpMeet => return arguments,
        Builtin::Shuffle => (SHUFFLE, arguments[0], arguments[1]),
        Builtin::Ballot => (BALLOT, arguments[0], zero),
        Builtin::SubGroupBarrier => (BALLOT, zero, zero),
        Builtin::GroupConverge => (CONVERGE, zero, number),
        Builtin::GroupFinish => (FINISH, zero, zero),
        _ => (BARRIER, zero, zero),
    };
    vec![Value::i32(kind), Value::i32(u32::MAX), b.convert(value, Type::int(64)), source]
}
