//! Finds out whether all work-items of a group surely reach each barrier.
//!
//! SYCL demands that they do, but GPUs forgive early returns and barriers in both arms of a branch,
//! and programs count on that. Only kernels that cannot be cleared pay for the general case.

use super::builtins::{self, Builtin};
use super::{address, nvvm};
use crate::graph::Graph;
use crate::llvm::{Block, Function, Opcode, Value};
use std::collections::HashSet;

/// Answers [`Builtin::GroupMayDiverge`] if the answer is no. Tidier code may yet show that.
pub fn clear_early(kernel: Function) {
    if builtins::is_called(kernel, Builtin::GroupMayDiverge) && !may_diverge(kernel) {
        answer(kernel, false);
    }
}

/// Answers [`Builtin::GroupMayDiverge`] for good, and gives the answer.
pub fn settle(kernel: Function) -> bool {
    let may_diverge = may_diverge(kernel);
    if builtins::is_called(kernel, Builtin::GroupMayDiverge) {
        answer(kernel, may_diverge);
        kernel.run_passes("sccp,simplifycfg", None);
    }
    may_diverge
}

fn answer(kernel: Function, may_diverge: bool) {
    builtins::lower(kernel, Builtin::GroupMayDiverge, |_, _| Some(Value::i32(may_diverge.into())));
}

fn may_diverge(kernel: Function) -> bool {
    builtins::calls(kernel).iter().any(|(builtin, _)| builtin.joins_group())
        && partial_calls(kernel).iter().any(|(builtin, _)| builtin.joins_group())
}

/// The calls of builtins that only some work-items of a group may reach.
pub fn partial_calls(kernel: Function) -> Vec<(Builtin, Value)> {
    partial_calls_among(kernel, |_| false)
}

/// The same for a part of the group, whose work-items agree on each value that `is_common`.
pub fn partial_calls_among(
    kernel: Function,
    is_common: impl Fn(Value) -> bool,
) -> Vec<(Builtin, Value)> {
    let divergence = Divergence::of(kernel, is_common, []);
    let mut calls = builtins::calls(kernel);
    calls.retain(|(_, call)| divergence.is_partial(call.block()));
    calls
}

/// Where the work-items of a group may differ.
pub struct Divergence {
    varying: HashSet<Value>,
    partial: HashSet<Block>,
}

impl Divergence {
    /// They agree on each value that `is_common`, and may differ in those that are `varying`.
    pub fn of(
        kernel: Function,
        is_common: impl Fn(Value) -> bool,
        varying: impl IntoIterator<Item = Value>,
    ) -> Self {
        let blocks = kernel.entry().reachable();
        let (graph, index) = Graph::of_blocks(&blocks);
        // A failure ends the launch, so it is no exit.
        let is_exit = |each: Value| {
            each.is(Opcode::Ret) || each.callee().is_some_and(|callee| nvvm::is_exit(*callee))
        };
        let exits =
            (0..blocks.len()).filter(|&at| blocks[at].instructions().into_iter().any(is_exit));
        let joins = graph.post_dominators(&exits.collect::<Vec<_>>());

        let mut pending: Vec<Value> =
            kernel.instructions().filter(|i| varies_by_itself(*i)).collect();
        pending.extend(changed_objects(kernel).chain(varying));
        let (mut varying, mut partial) = (HashSet::new(), HashSet::<Block>::new());
        while let Some(value) = pending.pop() {
            if is_common(value) || !varying.insert(value) {
                continue;
            }
            pending.extend(value.users());
            let is_branch = matches!(value.opcode(), Some(Opcode::Br | Opcode::Switch));
            if let Some(&at) = is_branch.then(|| index.get(&value.block())).flatten() {
                let apart = graph.reach(&graph.0[at], joins[at]).into_iter().map(|at| blocks[at]);
                let merges = apart.filter(|block| partial.insert(*block));
                let merges = merges.chain(joins[at].map(|join| blocks[join]));
                pending.extend(merges.flat_map(Block::instructions).filter(|i| i.is(Opcode::Phi)));
            }
        }
        Self { varying, partial }
    }

    pub fn varies(&self, value: Value) -> bool {
        self.varying.contains(&value)
    }

    /// Whether only some work-items may reach `block`.
    pub fn is_partial(&self, block: Block) -> bool {
        self.partial.contains(&block)
    }
}

/// A plain load from one address gives all work-items one value, unless they race.
fn varies_by_itself(instruction: Value) -> bool {
    match instruction.opcode() {
        Some(Opcode::Load) => !instruction.is_plain_access(),
        Some(Opcode::Call) => match (Builtin::called_by(instruction), instruction.callee()) {
            (Some(builtin), _) => builtin.tells_work_items_apart(),
            (None, Some(callee)) => !callee.is_pure() || instruction.calls("llvm.nvvm."),
            (None, None) => true,
        },
        Some(Opcode::Alloca | Opcode::AtomicRmw | Opcode::CmpXchg | Opcode::Other) => true,
        _ => false,
    }
}

/// The parameters that are objects, and of which a work-item may change its own copy.
fn changed_objects(kernel: Function) -> impl Iterator<Item = Value> {
    let params = kernel.params().into_iter().enumerate();
    params.filter(move |(at, _)| kernel.by_value(*at).is_some()).map(|(_, param)| param).filter(
        |param| !address::accesses(*param).iter().all(|&(user, to)| address::only_reads(user, to)),
    )
}
