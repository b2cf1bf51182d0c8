//! Gives every cycle of a function one entry, which makes it a loop.
//!
//! LLVM 22's `fix-irreducible` cannot do this job. It miscompiles a block that branches to two
//! entries of a cycle, and its choice of header may separate lanes on their way to a collective.

use crate::graph::Graph;
use crate::llvm::{Block, Builder, Function, Type, Value};
use std::collections::HashSet;

/// Leaves a reducible function as it is. See [`start_loops_at_collectives`] for any other.
pub fn make_reducible(function: Function, is_collective: impl Fn(Value) -> bool) {
    if !find(function, &|_| false, &HashSet::new()).is_empty() {
        start_loops_at_collectives(function, is_collective);
    }
}

/// Makes `function` reducible, such that a loop with a collective in it starts at one.
///
/// Lanes in step wait for each other at the end of each iteration. If no iteration can be skipped
/// on the way from one collective to the next, they get there together by whichever path.
pub fn start_loops_at_collectives(function: Function, is_collective: impl Fn(Value) -> bool) {
    let leads = |block: Block| block.instructions().into_iter().any(&is_collective);
    let mut dispatchers = HashSet::new();
    if find(function, &leads, &dispatchers).is_empty() {
        return;
    }
    // With every value in memory, edges can move freely.
    function.run_passes("reg2mem", None);
    let mut cycles = find(function, &leads, &dispatchers);
    while let Some(Cycle { header, mut entering, mut repeating }) = cycles.pop() {
        // Lanes that enter elsewhere reach the header in the second iteration. So those that enter
        // at the header spend the first in an empty block.
        for (from, to) in entering.iter_mut().filter(|(_, to)| *to == header && leads(header)) {
            *to = function.add_block();
            Builder::at_end(*to).jump(header);
            from.redirect(header, *to);
            repeating.push((*to, header));
        }
        dispatchers.insert(dispatch(function, &[entering, repeating].concat()));
        if cycles.is_empty() {
            cycles = find(function, &leads, &dispatchers);
        }
    }
    function.run_passes("mem2reg", None);
}

/// A cycle that is entered elsewhere than at the block that should start it.
struct Cycle {
    header: Block,
    /// The jumps into it, and those inside it that go to the header.
    entering: Vec<(Block, Block)>,
    repeating: Vec<(Block, Block)>,
}

/// The outermost cycles that need a new header. They share no block, so mending one leaves the jumps
/// of the others as they are.
fn find(
    function: Function,
    leads: &dyn Fn(Block) -> bool,
    dispatchers: &HashSet<Block>,
) -> Vec<Cycle> {
    let blocks = function.entry().reachable();
    let graph = Graph::of_blocks(&blocks).0;
    let backward = graph.reversed();
    let mut cycles = graph.cycles_among(&(0..blocks.len()).collect::<Vec<_>>());
    let mut found = Vec::new();
    while let Some(mut cycle) = cycles.pop() {
        let is_outside = |node: &usize| cycle.binary_search(node).is_err();
        let jumps_to = |to: usize| backward.0[to].iter().map(move |&from| (from, to));
        let mut jumps: Vec<_> = cycle.iter().flat_map(|&to| jumps_to(to)).collect();
        jumps.retain(|(from, _)| is_outside(from));
        let entry = jumps[0].1;
        let is_done = dispatchers.contains(&blocks[entry]) || leads(blocks[entry]);
        let leader = || cycle.iter().copied().find(|&node| leads(blocks[node]));
        let header = if is_done { entry } else { leader().unwrap_or(entry) };
        if jumps.iter().any(|(_, to)| *to != header) {
            let inside = jumps_to(header).filter(|(from, _)| !is_outside(from)).collect();
            let [entering, repeating] = [jumps, inside].map(|mut jumps| {
                jumps.dedup();
                jumps.into_iter().map(|(from, to)| (blocks[from], blocks[to])).collect()
            });
            found.push(Cycle { header: blocks[header], entering, repeating });
            continue;
        }
        cycle.retain(|node| *node != header);
        cycles.extend(graph.cycles_among(&cycle));
    }
    found
}

/// Sends `jumps` through a new block, which goes on to the target of each.
fn dispatch(function: Function, jumps: &[(Block, Block)]) -> Block {
    let dispatcher = function.add_block();
    let b = Builder::at_end(dispatcher);
    let choice = b.local(Type::int(32));
    let mut cases: Vec<(Value, Block)> = Vec::new();
    for &(from, to) in jumps {
        let case = cases.iter().position(|(_, target)| *target == to).unwrap_or_else(|| {
            cases.push((Value::i32(cases.len() as u32), to));
            cases.len() - 1
        });
        let edge = Builder::at_end(function.add_block());
        edge.store(cases[case].0, choice);
        edge.jump(dispatcher);
        from.redirect(to, edge.block());
    }
    let (_, last) = cases.pop().expect("a cycle has an entry");
    b.switch(b.read(choice), &cases, last);
    dispatcher
}
