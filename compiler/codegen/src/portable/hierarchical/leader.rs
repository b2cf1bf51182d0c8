//! Makes the code at work-group scope have its effects once.
//!
//! Every work-item runs the code that only computes. From the first block that touches memory or
//! is in a loop without work-items, up to the next work-item function, the code is *serial*. The
//! group's first work-item, its *leader*, runs that alone while the others wait at a barrier. It
//! passes them its results, and where to go next, through work-group memory.

use super::scopes::Scopes;
use super::variables::group_memory;
use crate::graph::Graph;
use crate::llvm::{Block, Builder, Compare, Function, Opcode, Type, Value};
use crate::portable::address;
use crate::portable::builtins::Builtin;
use std::collections::{HashMap, HashSet};

pub fn guard(scopes: &Scopes) {
    let kernel = scopes.kernel;
    hoist_invariants(scopes);
    let returns: Vec<Value> = kernel.instructions().filter(|each| each.is(Opcode::Ret)).collect();
    let returns: HashSet<Block> = returns.into_iter().map(Value::split_block).collect();

    let blocks = kernel.entry().reachable();
    let (graph, index) = Graph::of_blocks(&blocks);
    let order = graph.reach(&[0], None).into_iter().map(|at| blocks[at]);
    let is_group_code = |block: &Block| {
        !scopes.is_at_item_scope(*block) && !returns.contains(block) && *block != kernel.entry()
    };
    let group_code: Vec<Block> = order.filter(is_group_code).collect();
    let parts = serial_parts(&blocks, &graph, is_group_code);
    let serial: HashSet<Block> = parts.concat().into_iter().collect();

    for end in scopes.ends.iter().filter(|end| index.contains_key(end)) {
        let mut later = graph.reach(&graph.0[index[end]], None).into_iter().map(|at| blocks[at]);
        if later.any(|block| serial.contains(&block) || scopes.is_at_item_scope(block)) {
            Builtin::GroupBarrier.call(&Builder::before(end.terminator()), &[]);
        }
    }

    let results = pass_through_variables(&group_code, &serial);
    let b = &Builder::before(kernel.entry().terminator());
    let is_leader = b.compare(Compare::Equal, Builtin::LocalIndex.call(b, &[]), Value::i64(0));
    for part in &parts {
        let own = results.iter().filter(|result| part.contains(&result.block));
        let wait = add_wait(part, own, &returns);
        for from in blocks.iter().filter(|block| !serial.contains(block)) {
            for to in from.successors().into_iter().filter(|to| part.contains(to)) {
                let gate = kernel.add_block();
                Builder::at_end(gate).branch(is_leader, to, wait);
                from.redirect(to, gate);
            }
        }
    }
    kernel.run_passes("simplifycfg,sroa", None);
}

/// Leaves in the entry block the variables, and the values that follow from the launch alone. So
/// every work-item has those, and LLVM still sees where they come from.
fn hoist_invariants(scopes: &Scopes) {
    let (kernel, entry) = (scopes.kernel, scopes.kernel.entry());
    let body = entry.start().split_block();
    let b = &Builder::before(entry.terminator());
    let blocks = body.reachable();
    let order = Graph::of_blocks(&blocks).0.reach(&[0], None).into_iter().map(|at| blocks[at]);
    let group_code = order.filter(|block| !scopes.is_at_item_scope(*block));
    for instruction in group_code.flat_map(Block::instructions) {
        let is_ready = |operand: Value| !operand.is_instruction() || operand.block() == entry;
        if can_run_early(kernel, instruction) && instruction.operands().all(is_ready) {
            b.take(instruction);
        }
    }
}

fn can_run_early(kernel: Function, instruction: Value) -> bool {
    match instruction.opcode() {
        Some(Opcode::Alloca) => instruction.operand(0).is_constant(),
        Some(Opcode::Load) => {
            let (base, _) = address::base_and_offset(instruction.operand(0));
            instruction.is_plain_access() && is_launch_constant(kernel, base)
        }
        Some(Opcode::Call) => {
            Builtin::called_by(instruction) == Some(Builtin::StaticLocal)
                || instruction.callee().is_some_and(|f| f.is_pure() && f.has("speculatable"))
        }
        opcode => opcode.is_some_and(|opcode| opcode.is_pure() && !opcode.divides()),
    }
}

/// Whether `object` is a specialization constant, or a parameter's bytes that nothing changes.
fn is_launch_constant(kernel: Function, object: Value) -> bool {
    let param = kernel.params().iter().position(|param| *param == object);
    let is_read_only =
        || address::accesses(object).into_iter().all(|(user, at)| address::only_reads(user, at));
    Builtin::called_by(object) == Some(Builtin::SpecConstant)
        || (param.is_some_and(|param| kernel.by_value(param).is_some()) && is_read_only())
}

/// Whether every work-item may run `instruction`, and gets the same result.
fn only_computes(instruction: Value) -> bool {
    match instruction.opcode() {
        Some(Opcode::Phi | Opcode::Br | Opcode::Switch | Opcode::Unreachable) => true,
        Some(Opcode::Call) => {
            instruction.callee().is_some_and(Function::is_pure)
                || ["llvm.assume", "llvm.experimental.noalias"].iter().any(|h| instruction.calls(h))
        }
        opcode => opcode.is_some_and(Opcode::is_pure),
    }
}

/// The serial blocks, in sets between which there is no jump.
fn serial_parts(
    blocks: &[Block],
    graph: &Graph,
    is_group_code: impl Fn(&Block) -> bool,
) -> Vec<Vec<Block>> {
    let inside: Vec<usize> = (0..blocks.len()).filter(|&at| is_group_code(&blocks[at])).collect();
    let has_effects = |at: &usize| !blocks[*at].instructions().into_iter().all(only_computes);
    let mut starts: Vec<usize> = inside.iter().copied().filter(has_effects).collect();
    starts.extend(graph.cycles_among(&inside).concat());
    let stay_inside = |to: &Vec<usize>| {
        to.iter().copied().filter(|&at| is_group_code(&blocks[at])).collect::<Vec<_>>()
    };
    let within = Graph(graph.0.iter().map(stay_inside).collect());
    let serial = within.reach(&starts, None);

    let mut neighbours = Graph(vec![Vec::new(); blocks.len()]);
    for (from, to) in serial.iter().flat_map(|&from| within.0[from].iter().map(move |&t| (from, t)))
    {
        neighbours.0[from].push(to);
        neighbours.0[to].push(from);
    }
    let (mut parts, mut taken) = (Vec::new(), HashSet::new());
    for start in serial {
        if !taken.contains(&start) {
            let part = neighbours.reach(&[start], None);
            taken.extend(part.iter().copied());
            parts.push(part.into_iter().map(|at| blocks[at]).collect());
        }
    }
    parts
}

/// A value that the leader computes, and that all work-items need.
struct SerialResult {
    block: Block,
    /// Where each work-item keeps it.
    variable: Value,
    /// Where the leader leaves it for the others.
    shared: Value,
}

/// Has values go from one block of `group_code` to another through variables, so that jumps can be
/// changed. The blocks are in reverse post-order.
fn pass_through_variables(group_code: &[Block], serial: &HashSet<Block>) -> Vec<SerialResult> {
    let serial_code =
        || group_code.iter().filter(|block| serial.contains(block)).flat_map(|b| b.instructions());
    for phi in serial_code().filter(|each| each.is(Opcode::Phi)) {
        let b = &Builder::after(phi);
        let variable = b.local(phi.ty());
        for (value, from) in phi.incoming() {
            Builder::before(from.terminator()).store(value, variable);
        }
        phi.replace(b.read(variable));
    }
    // An address that came through memory would no longer tell what it points into.
    let is_address = |each: &Value| each.is(Opcode::Gep) || each.is(Opcode::AddrSpaceCast);
    for address in serial_code().filter(is_address).rev() {
        let mut copies = HashMap::new();
        for read in address.reads().into_iter().filter(|read| !serial.contains(&read.block)) {
            let place = if read.user.is(Opcode::Phi) { read.block.terminator() } else { read.user };
            let copy = copies.entry(place).or_insert_with(|| Builder::before(place).copy(address));
            read.user.set_operand(read.operand, *copy);
        }
    }

    let mut results = Vec::new();
    for value in group_code.iter().flat_map(|block| block.instructions()).collect::<Vec<_>>() {
        let (block, reads) = (value.block(), value.reads());
        if reads.iter().all(|read| read.block == block) {
            continue;
        }
        let variable = Builder::before(value).local(value.ty());
        value.read_through(variable);
        let b = &Builder::after(value);
        b.store(value, variable);
        if serial.contains(&block) && reads.iter().any(|read| !serial.contains(&read.block)) {
            let shared = group_memory(block.function(), value.ty(), value.ty().align());
            b.store(value, shared);
            results.push(SerialResult { block, variable, shared });
        }
    }
    results
}

/// Makes the block in which all work-items meet after the leader has run `part`.
fn add_wait<'a>(
    part: &[Block],
    results: impl Iterator<Item = &'a SerialResult>,
    returns: &HashSet<Block>,
) -> Block {
    let kernel = part[0].function();
    let jumps = part.iter().flat_map(|&from| from.successors().into_iter().map(move |t| (from, t)));
    let exits: Vec<(Block, Block)> = jumps.filter(|(_, to)| !part.contains(to)).collect();
    let wait = kernel.add_block();
    let b = &Builder::at_end(wait);
    if exits.iter().all(|(_, to)| returns.contains(to)) {
        b.ret(None);
        return wait;
    }

    Builtin::GroupBarrier.call(b, &[]);
    // These are read at once, because the leader may write them again after the next barrier.
    for result in results {
        b.store(b.load(result.variable.allocated_type(), result.shared), result.variable);
    }
    exits.iter().for_each(|&(from, to)| from.redirect(to, wait));
    let (first, int) = (exits[0].1, Type::int(32));
    if exits.len() == 1 {
        b.jump(first);
        return wait;
    }
    let taken = group_memory(kernel, int, 4);
    let mut cases = Vec::new();
    for (&(from, to), number) in exits.iter().zip((0..).map(Value::i32)) {
        Builder::before(from.terminator()).store(number, taken);
        cases.push((number, to));
    }
    b.switch(b.load(int, taken), &cases[1..], first);
    wait
}
