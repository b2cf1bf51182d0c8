//! Finds code that polls memory, as a spin lock does. Two decisions depend on that.
//!
//! [`may_wait`] asks whether a work-group could wait for another group, in which case the runtime
//! must run groups side by side. That is cheap, so any repeated poll of global memory counts.
//!
//! [`may_spin`] asks whether a work-item could wait for another of its own group. Vector lanes
//! cannot run such a loop: the lane that has the lock would wait at the loop's end for the lanes
//! that want it. So the work-items take turns. That is costly, so loops that are sure to end are told apart.

use crate::graph::Graph;
use crate::llvm::{Block, Compare, Function, Module, Opcode, Scope, Value};
use crate::portable::builtins::Builtin;
use crate::portable::flatten::is_indirect_call;
use crate::portable::references::References;
use crate::portable::{LOCAL_SPACE, address};
use std::collections::{HashMap, HashSet};

/// Whether `instruction` is an atomic or volatile access whose result is used. Unlike a plain load,
/// it may give a new value each time.
fn is_fresh_read(instruction: Value) -> bool {
    instruction.address().is_some() && !instruction.is_plain_access() && instruction.is_used()
}

/// How often one call of a function may poll, in its own code or in its callees.
#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
enum Polling {
    Never,
    Once,
    Repeatedly,
}

/// Whether a work-item may repeatedly read memory that other work-groups write.
pub fn may_wait(item: Function) -> bool {
    let mut walk = CallWalk::default();
    let polling = walk.function(item);
    polling == Polling::Repeatedly || polling == Polling::Once && walk.has_recursion
}

#[derive(Default)]
struct CallWalk {
    /// `None` while the function is being visited, which is how recursion is noticed.
    functions: HashMap<Function, Option<Polling>>,
    has_recursion: bool,
}

impl CallWalk {
    fn function(&mut self, function: Function) -> Polling {
        if let Some(known) = self.functions.get(&function) {
            self.has_recursion |= known.is_none();
            return known.unwrap_or(Polling::Never);
        }
        self.functions.insert(function, None);
        let blocks = function.blocks();
        let (mut most, mut graph) = (Polling::Never, None);
        for (index, block) in blocks.iter().enumerate() {
            let instructions = block.instructions().into_iter();
            let mut polling = instructions.map(|each| self.instruction(each)).max();
            if polling == Some(Polling::Once) && most < Polling::Repeatedly {
                let graph = graph.get_or_insert_with(|| Graph::of_blocks(&blocks).0);
                if graph.reach(&graph.0[index], None).contains(&index) {
                    polling = Some(Polling::Repeatedly);
                }
            }
            most = most.max(polling.unwrap_or(Polling::Never));
        }
        self.functions.insert(function, Some(most));
        most
    }

    fn instruction(&mut self, instruction: Value) -> Polling {
        match instruction.callee().filter(|callee| callee.is_defined()) {
            Some(callee) => self.function(callee),
            None if is_indirect_call(instruction) => Polling::Repeatedly,
            None if polls_other_groups(instruction) => Polling::Once,
            None => Polling::Never,
        }
    }
}

/// Whether `instruction` may observe another work-group. A device-wide fence counts, since a plain
/// load beside one is repeated in each iteration.
fn polls_other_groups(instruction: Value) -> bool {
    let is_shared =
        |origin: &Value| !origin.is(Opcode::Alloca) && origin.ty().space() != Some(LOCAL_SPACE);
    match instruction.address() {
        Some(at) => is_fresh_read(instruction) && address::origins(at).iter().any(is_shared),
        None => {
            instruction.is(Opcode::Fence)
                && !matches!(instruction.scope(), Scope::Thread | Scope::Block)
        }
    }
}

/// Attributes for functions that were not inlined into their kernels.
const POLLS: &str = "olsycl-polls";
const SPINS: &str = "olsycl-spins";

/// Marks the functions that kernels call with [`POLLS`] and [`SPINS`]. It must run before
/// [`polls`], [`calls_spinning`] and [`may_spin`].
pub fn mark_callees(module: &Module) {
    let apart: Vec<Function> = module.definitions().filter(|f| !f.is_kernel()).collect();
    if apart.is_empty() {
        return;
    }
    let references = References::of(module);
    let mark = |attribute, is_cause: &dyn Fn(Function) -> bool| {
        let causes = |symbol: Value| symbol.as_function().filter(|f| apart.contains(f));
        let marked = references.reaching(|symbol| causes(symbol).is_some_and(is_cause));
        apart.iter().filter(|f| marked.contains(f)).for_each(|f| f.set_text(attribute, ""));
    };
    mark(POLLS, &|function| function.instructions().any(polls));
    mark(SPINS, &|function| may_spin(function, false));
}

/// Whether `instruction` may see what another work-item writes meanwhile.
pub fn polls(instruction: Value) -> bool {
    is_fresh_read(instruction) || calls_marked(instruction, POLLS)
}

/// Whether `instruction` calls a function that may itself wait.
pub fn calls_spinning(instruction: Value) -> bool {
    calls_marked(instruction, SPINS)
}

fn calls_marked(instruction: Value, attribute: &str) -> bool {
    is_indirect_call(instruction)
        || instruction.callee().is_some_and(|callee| callee.has(attribute))
}

/// Whether any loop of `function` may wait for a work-item of its own group.
///
/// If the group `is_one_row`, a test of the local id singles out one work-item.
pub fn may_spin(function: Function, is_one_row: bool) -> bool {
    if function.instructions().any(calls_spinning) {
        return true;
    }
    let spins = |each: &PollingLoop| each.may_spin() && !each.awaits_other_groups(is_one_row);
    let has_spin_loop = || polling_loops(function).iter().any(spins);
    has_spin_loop() && {
        // This brings the many spellings of a compare-and-swap loop to one form.
        function.run_passes("instcombine<no-verify-fixpoint>,simplifycfg", None);
        has_spin_loop()
    }
}

/// The backward jumps of the loops that may wait, each as its two blocks.
pub fn spinning_jumps(function: Function) -> Vec<(Block, Block)> {
    let loops = polling_loops(function).into_iter().filter(PollingLoop::may_spin);
    loops.map(|each| (each.latch, each.header)).collect()
}

/// A loop that polls memory: the paths from a header to one of its backward jumps.
struct PollingLoop {
    header: Block,
    latch: Block,
    blocks: HashSet<Block>,
    /// The blocks that are on every one of those paths.
    certain: Vec<Block>,
}

/// The loops that poll memory.
fn polling_loops(function: Function) -> Vec<PollingLoop> {
    // A plain load beside a fence is repeated in each iteration too.
    let polls = |each: Value| polls(each) || each.is(Opcode::Fence);
    if !function.instructions().any(polls) {
        return Vec::new();
    }
    let blocks = function.entry().reachable();
    let graph = Graph::of_blocks(&blocks).0;
    let backward = graph.reversed();
    let polling = |(latch, header): (usize, usize)| {
        let ahead: HashSet<usize> = graph.reach(&[header], None).into_iter().collect();
        let mut members = backward.reach(&[latch], Some(header));
        members.retain(|member| ahead.contains(member));
        members.push(header);
        members.iter().flat_map(|&at| blocks[at].instructions()).any(polls).then(|| {
            let is_certain = |at: &usize| !graph.reach(&[header], Some(*at)).contains(&latch);
            PollingLoop {
                header: blocks[header],
                latch: blocks[latch],
                blocks: members.iter().map(|&at| blocks[at]).collect(),
                certain: members.into_iter().filter(is_certain).map(|at| blocks[at]).collect(),
            }
        })
    };
    graph.backward_jumps(0).into_iter().filter_map(polling).collect()
}

impl PollingLoop {
    /// It may, unless something in every iteration shows that the lanes will leave.
    fn may_spin(&self) -> bool {
        let is_exit =
            |block: &&Block| block.successors().iter().any(|to| !self.blocks.contains(to));
        let exits = self.certain.iter().filter(is_exit);
        let mut tests = exits.filter_map(|block| block.terminator().condition());
        // With a collective in each iteration, no lane can leave before the others.
        let is_collective = |each| Builtin::called_by(each).is_some_and(Builtin::waits);
        !self.certain.iter().flat_map(|block| block.instructions()).any(is_collective)
            && !tests.any(|test| self.is_counted(test) || is_retry(test))
    }

    /// Whether only the group's first work-item runs it, polls no work-group memory, and has no
    /// other in its group that could signal it. That is how groups wait for each other, which lanes
    /// do not hinder.
    fn awaits_other_groups(&self, is_one_row: bool) -> bool {
        let is_local = |origin: &Value| {
            origin.ty().space() == Some(LOCAL_SPACE) || Builtin::called_by(*origin).is_some()
        };
        let reads = self.blocks.iter().flat_map(|block| block.instructions()).filter(|i| polls(*i));
        let mut origins = reads.filter_map(Value::address).flat_map(address::origins);
        let blocks = self.header.function().entry().reachable();
        let mut graph = Graph::of_blocks(&blocks).0;
        for (block, successors) in blocks.iter().zip(&mut graph.0) {
            let test = block.terminator().condition().filter(|_| successors.len() == 2);
            if test.is_some_and(|test| implies_first_item(test, is_one_row)) {
                successors.remove(0);
            }
        }
        let signals = |each: Value| {
            let writes = address::written_by(each)
                .filter(|_| each.address().is_some() && !each.is_plain_access());
            writes.is_some_and(|to| !address::origins(to).iter().all(is_local))
                || each.callee().is_some_and(|callee| callee.is_defined())
        };
        let mut for_others = graph.reach(&[0], None).into_iter().map(|at| blocks[at]);
        !origins.any(|origin| is_local(&origin))
            && !for_others
                .any(|block| block == self.header || block.instructions().into_iter().any(signals))
    }

    /// Whether `test` depends only on variables that advance in each iteration, whatever is polled.
    fn is_counted(&self, test: Value) -> bool {
        let (mut pending, mut seen, mut moves) = (vec![test], HashSet::new(), false);
        while let Some(value) = pending.pop() {
            let is_inside = value.is_instruction() && self.blocks.contains(&value.block());
            if !is_inside || !seen.insert(value) {
                continue;
            }
            if value.is(Opcode::Phi) && value.block() == self.header {
                let next = value.incoming().into_iter().filter(|(_, from)| *from == self.latch);
                for (next, _) in next {
                    moves |= next != value && next.is_instruction();
                    pending.push(next);
                }
            } else if value.opcode().is_some_and(Opcode::is_pure)
                || value.is_plain_access()
                || value.callee().is_some_and(|callee| callee.is_pure())
            {
                pending.extend(value.operands());
            } else {
                return false;
            }
        }
        moves
    }
}

/// Whether `test` holds only for the first work-item of a group.
fn implies_first_item(test: Value, is_one_row: bool) -> bool {
    let is_index = |mut value: Value| loop {
        match (value.opcode(), Builtin::called_by(value)) {
            (_, Some(Builtin::LocalIndex)) => return true,
            (_, Some(Builtin::LocalId)) => {
                return is_one_row && value.operand(0).as_int() == Some(0);
            }
            (Some(Opcode::Trunc), _) if value.ty().size() > 1 => value = value.operand(0),
            (Some(Opcode::And), _)
                if value.operand(1).as_int().is_some_and(|m| m as u16 == u16::MAX) =>
            {
                value = value.operand(0);
            }
            _ => return false,
        }
    };
    match test.opcode() {
        Some(Opcode::And) => test.operands().any(|each| implies_first_item(each, is_one_row)),
        _ => {
            test.is_comparison(Compare::Equal)
                && test.operand(1).as_int() == Some(0)
                && is_index(test.operand(0))
        }
    }
}

/// The compare-and-swap whose outcome `test` tells: by its flag, or by comparing what it saw with what
/// it expected.
pub fn tested_swap(test: Value) -> Option<Value> {
    let swap_of = |part: Value| {
        part.is(Opcode::ExtractValue).then(|| part.operand(0)).filter(|it| it.is(Opcode::CmpXchg))
    };
    if !test.is_comparison(Compare::Equal) && !test.is_comparison(Compare::NotEqual) {
        return swap_of(test);
    }
    (0..2).find_map(|side| {
        swap_of(test.operand(side)).filter(|swap| swap.operand(1) == test.operand(1 - side))
    })
}

/// Whether `test` is that of a compare-and-swap retry loop, which expects the value that it last
/// read. That fails only because another work-item succeeded, so it makes progress. A lock expects
/// a fixed value instead.
pub fn is_retry(test: Value) -> bool {
    tested_swap(test).is_some_and(|swap| {
        let (mut pending, mut seen) = (vec![swap.operand(1)], HashSet::new());
        while let Some(value) = pending.pop() {
            match value.opcode() {
                _ if !seen.insert(value) => {}
                Some(Opcode::Load | Opcode::CmpXchg) if value.address() == swap.address() => {}
                Some(Opcode::Select) => pending.extend(value.operands().skip(1)),
                Some(Opcode::Phi) => pending.extend(value.operands()),
                Some(Opcode::BitCast | Opcode::ExtractValue) => pending.push(value.operand(0)),
                _ => return false,
            }
        }
        true
    })
}
