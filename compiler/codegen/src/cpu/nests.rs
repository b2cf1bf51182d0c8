//! Keeps down the compile time of a kernel with hundreds of loops in one nest, as comes of inlining
//! a recursive template.
//!
//! After each loop that LLVM changes, it goes through the whole nest around it. Vector code adds a
//! copy of the nest for each barrier in it. So such a kernel is scalar, and hardly optimised.

use crate::graph::Graph;
use crate::llvm::{Function, Machine};
use crate::portable::flatten;
use std::collections::HashSet;

const MOST_LOOPS: usize = 256;

/// Short loops are still unrolled, since a nest of those is no large one in the end.
const SHRINK: &str = "sroa,early-cse,instcombine<no-verify-fixpoint>,sccp,simplifycfg,\
    loop(loop-unroll-full),sroa,early-cse,adce,simplifycfg";

pub fn has_large_nest(function: Function) -> bool {
    let blocks = function.entry().reachable();
    if blocks.len() <= MOST_LOOPS {
        return false;
    }
    let graph = Graph::of_blocks(&blocks).0;
    let headers: HashSet<_> = graph.backward_jumps(0).into_iter().map(|(_, to)| to).collect();
    let loops_in = |nest: &Vec<usize>| nest.iter().filter(|block| headers.contains(block)).count();
    let nests = graph.cycles_among(&Vec::from_iter(0..blocks.len()));
    nests.iter().any(|nest| loops_in(nest) > MOST_LOOPS)
}

/// Tidies a function that has a large nest, and says whether it then still has one.
pub fn stays_large(function: Function) -> bool {
    has_large_nest(function) && {
        function.run_passes(SHRINK, None);
        has_large_nest(function)
    }
}

/// Optimises the code of one work-item, as far as its nests allow.
pub fn simplify(function: Function, machine: &Machine) {
    if !stays_large(function) {
        flatten::simplify(function, Some(machine));
    }
}

/// Puts a finished function's variables in registers, and has all later passes skip it.
pub fn stop_optimising(function: Function) {
    function.run_passes("sroa,early-cse,simplifycfg", None);
    function.remove("alwaysinline");
    function.add("noinline");
    function.add("optnone");
}
