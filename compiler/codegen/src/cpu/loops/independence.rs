//! Tells LLVM when the iterations of a scalar work-item loop may run in any order.

use crate::cpu::item::points_into;
use crate::cpu::regions::Regions;
use crate::cpu::regions::entry::GroupFunction;
use crate::cpu::regions::uniformity::{Writes, is_opaque_call};
use crate::llvm::{Block, Metadata, Opcode, Value};
use crate::portable::address;

/// Whether the work-items may run a region in any order, or all at once.
///
/// They may not if they take turns with a variable on the stack, or if they write fixed work-group
/// memory, where each may count on seeing what earlier ones stored.
pub fn items_are_independent(run: &GroupFunction, regions: &Regions, blocks: &[usize]) -> bool {
    let is_inside =
        |access: &Value| regions.block_of(*access).is_some_and(|at| blocks.contains(&at));
    let shares_stack = regions
        .private
        .own
        .iter()
        .filter(|own| !regions.outlives_barrier(own))
        .any(|own| own.accesses.as_ref().is_none_or(|accesses| accesses.iter().any(is_inside)));
    let writes = Writes::of(regions, blocks);
    let is_ordered = |each: Value| {
        is_opaque_call(each)
            || each.is_atomic()
            || (each.address().is_some() && !each.is_plain_access())
    };
    !shares_stack
        && !run.variables.iter().any(|(variable, _)| writes.may_change(regions, *variable))
        && !regions.instructions(blocks).any(is_ordered)
        && !may_follow_own_store(regions, blocks)
}

/// Whether a work-item may touch memory that it has stored to through another address. In a parallel
/// loop, LLVM assumes otherwise when it joins the accesses to a struct's members.
fn may_follow_own_store(regions: &Regions, blocks: &[usize]) -> bool {
    let has_loop = !regions.within.backward_jumps(blocks[0]).is_empty();
    let bases = || {
        let accesses = regions.instructions(blocks).filter_map(|each| {
            let at = each.address().filter(|at| !points_into(*at, &regions.private.fixed))?;
            Some((address::base_and_offset(at).0, each.is(Opcode::Store)))
        });
        accesses.filter(|(base, _)| !base.is(Opcode::Alloca))
    };
    let Some(first) = bases().position(|(_, is_store)| is_store) else { return false };
    let stored = bases().nth(first).map(|(base, _)| base);
    // A loop may yet be unrolled, which puts its earlier accesses after its stores too.
    bases().skip(if has_loop { 0 } else { first }).any(|(base, _)| Some(base) != stored)
}

/// Puts the memory accesses of `blocks` in a group, and gives the property that frees a loop's
/// iterations from any order on that group.
pub fn mark_parallel(blocks: &[Block]) -> Metadata {
    let group = Metadata::distinct(&[]);
    for instruction in blocks.iter().flat_map(|block| block.instructions()) {
        if instruction.address().is_some() || instruction.is(Opcode::Call) {
            instruction.set_metadata("llvm.access.group", group);
        }
    }
    Metadata::property("llvm.loop.parallel_accesses", &[group])
}
