//! Tells a hierarchical kernel's work-item scope from its work-group scope.

use crate::graph::Graph;
use crate::llvm::{Block, Builder, Function, Opcode, Type, Value};
use crate::portable::builtins::{self, Builtin};
use crate::portable::flatten::KEEP_APART;
use std::collections::HashSet;

pub struct Scopes {
    pub kernel: Function,
    /// For each call of a work-item function, its last block, which only jumps back to work-group
    /// scope.
    pub ends: Vec<Block>,
    /// The variables of the work-item functions.
    pub private: Vec<Value>,
    item_blocks: HashSet<Block>,
}

impl Scopes {
    /// Inlines the work-item functions that `kernel` calls.
    pub fn inline(kernel: Function) -> Self {
        act_as_only_work_item(kernel);
        let is_item_call = |each: &Value| each.callee().is_some_and(|f| f.has(KEEP_APART));
        let calls: Vec<Value> = kernel.instructions().filter(is_item_call).collect();
        let group_variables: HashSet<Value> = variables(kernel).collect();
        let inline = |call: Value| {
            let start = call.split_block();
            let next = call.next().expect("a call ends no block");
            let last = next.split_block();
            let end = next.split_block();
            call.inline();
            (start, last, end)
        };
        let regions: Vec<_> = calls.into_iter().map(inline).collect();

        let blocks = kernel.blocks();
        let (graph, index) = Graph::of_blocks(&blocks);
        let inside = |(start, _, end): &(Block, Block, Block)| {
            graph.reach(&[index[start]], Some(index[end]))
        };
        let has_private_memory = builtins::is_called(kernel, Builtin::ItemMemory);
        builtins::lower(kernel, Builtin::WorkItemScope, |_, arguments| {
            Some(if has_private_memory { arguments[0] } else { Value::i32(0) })
        });
        Self {
            kernel,
            private: variables(kernel).filter(|each| !group_variables.contains(each)).collect(),
            item_blocks: regions.iter().flat_map(inside).map(|at| blocks[at]).collect(),
            ends: regions.into_iter().map(|(_, last, _)| last).collect(),
        }
    }

    pub fn is_at_item_scope(&self, block: Block) -> bool {
        self.item_blocks.contains(&block)
    }
}

/// The function's variables of fixed size.
pub fn variables(function: Function) -> impl Iterator<Item = Value> {
    let is_fixed = |each: &Value| each.is(Opcode::Alloca) && each.operand(0).as_int() == Some(1);
    function.entry().instructions().into_iter().filter(is_fixed)
}

/// Group functions at work-group scope see the first work-item, as if all others had returned.
fn act_as_only_work_item(kernel: Function) {
    for (builtin, call) in builtins::calls(kernel) {
        let b = &Builder::before(call);
        match builtin {
            Builtin::LocalId | Builtin::LocalIndex => call.replace(Value::i64(0)),
            Builtin::GlobalId => {
                let ask = |query: Builtin| query.call(b, &call.arguments());
                call.replace(b.multiply(ask(Builtin::GroupId), ask(Builtin::LocalSize)));
            }
            Builtin::GroupMayDiverge => call.replace(Value::i32(1)),
            Builtin::Shuffle => call.replace(call.operand(0)),
            Builtin::Ballot => {
                call.replace(b.convert(b.is_nonzero(call.operand(0)), Type::int(64)));
            }
            _ if builtin.joins_group() || builtin == Builtin::SubGroupBarrier => call.discard(),
            _ => {}
        }
    }
}
