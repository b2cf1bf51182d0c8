//! Reduces the three kinds of work-group barrier to the one that GPUs have.

use crate::llvm::{Block, Builder, Function, Module, Opcode, Type, Value};
use crate::portable::builtins::{self, Builtin};
use crate::portable::{divergence, local_memory};
use std::collections::HashSet;

/// Tells whether only some work-items of a group may reach a barrier.
pub fn unify(module: &Module, kernel: Function) -> bool {
    let may_diverge = divergence::settle(kernel);
    builtins::lower(kernel, Builtin::GroupConverge, |b, _| {
        Builtin::GroupBarrier.call(b, &[]);
        None
    });
    let calls = builtins::calls(kernel);
    if let Some(&(_, finish)) = calls.iter().find(|(each, _)| *each == Builtin::GroupFinish) {
        let after: HashSet<Block> = finish.split_block().reachable().into_iter().collect();
        let is_before =
            |(each, call): &(Builtin, Value)| each.waits() && !after.contains(&call.block());
        let mut partial = divergence::partial_calls(kernel).into_iter().filter(is_before);
        if partial.any(|(each, call)| each.joins_group() || is_last_wait(call, finish.block())) {
            let waits: Vec<_> = calls.iter().copied().filter(is_before).collect();
            accompany(module, &waits, finish);
        }
        builtins::lower(kernel, Builtin::GroupFinish, |_, _| None);
    }
    may_diverge
}

/// Whether a path leads from `call` to `finish` with no barrier that would bring the group together.
fn is_last_wait(call: Value, finish: Block) -> bool {
    let is_barrier = |each| Builtin::called_by(each) == Some(Builtin::GroupBarrier);
    let (mut pending, mut seen) = (call.block().successors(), HashSet::new());
    while let Some(block) = pending.pop() {
        if block == finish {
            return true;
        } else if seen.insert(block) && !block.instructions().into_iter().any(is_barrier) {
            pending.extend(block.successors());
        }
    }
    false
}

/// Hardware waits for every thread that has not exited. So a work-item that has finished takes part
/// in the others' `waits`, adding nothing, until none of them is left.
///
/// All waits get the same form, in which the work-items first vote on what they are doing.
fn accompany(module: &Module, waits: &[(Builtin, Value)], finish: Value) {
    let (zero, one) = (Value::i32(0), Value::i32(1));
    let is_busy = *local_memory::define(module, 4, 4);
    let barrier = |b: &Builder| _ = Builtin::GroupBarrier.call(b, &[]);
    let exchange = |b: &Builder, votes: [Value; 3], shuffled: &[Value]| {
        Builtin::SubGroupBarrier.call(b, &[]);
        // Only shuffles of one form meet, so the source must show no pattern.
        let shuffled = [shuffled[0], b.freeze(shuffled[1])];
        (votes.map(|vote| Builtin::Ballot.call(b, &[vote])), Builtin::Shuffle.call(b, &shuffled))
    };
    for &(builtin, call) in waits {
        let (b, arguments) = (&Builder::before(call), call.arguments());
        let at_barrier = Value::i32(builtin.joins_group().into());
        let vote = if builtin == Builtin::Ballot { arguments[0] } else { zero };
        let shuffled = if builtin == Builtin::Shuffle { arguments } else { vec![zero; 2] };
        let ([_, _, ballot], shuffle) = exchange(b, [one, at_barrier, vote], &shuffled);
        match builtin {
            Builtin::Ballot => call.replace(ballot),
            Builtin::Shuffle => call.replace(shuffle),
            Builtin::GroupBarrier => {
                barrier(b);
                b.store(one, is_busy);
                barrier(b);
            }
            _ => {}
        }
    }

    let rest = finish.next().expect("a call ends no block").split_block();
    let b = &Builder::reopening(finish.block());
    let [round, meet] = [(); 2].map(|()| b.new_block());
    b.jump(round);
    b.move_to(round);
    let ([working, at_barrier, _], _) = exchange(b, [zero; 3], &[zero; 2]);
    let others_go_on =
        b.binary(Opcode::And, b.is_nonzero(working), b.not(b.is_nonzero(at_barrier)));
    b.branch(others_go_on, round, meet);
    b.move_to(meet);
    b.store(zero, is_busy);
    barrier(b);
    barrier(b);
    let again = b.is_nonzero(b.load(Type::int(32), is_busy));
    barrier(b);
    b.branch(again, round, rest);
}
