//! Finds the updates that a thread may put off until it leaves the launch.
//!
//! A relaxed update whose result is unused may take effect late, as long as nothing that is ordered
//! after it could tell: no access to its address, and no release to other threads. What comes after
//! it in its own work-item is so ordered. If that includes a barrier, so is all that the others do.

use super::{Operation, is_on_unshared};
use crate::cpu::accesses::{self, Effects};
use crate::llvm::{Function, Ordering, Scope, Value};
use crate::portable::builtins::Builtin;
use device_image::Access;
use std::collections::HashSet;

/// Each update costs a walk through the kernel, and each pair a test at every large launch.
const MOST_UPDATES: usize = 64;
const MOST_PAIRS: usize = 64;

/// An update at system scope is meant for the host, which may be watching.
fn may_be_deferred(instruction: Value) -> bool {
    Operation::of(instruction).is_some()
        && !instruction.is_used()
        && !is_on_unshared(instruction)
        && instruction.ordering() == Ordering::Relaxed
        && instruction.scope() != Scope::System
}

/// Gives the updates, and the accesses that must be apart in a launch that defers them. It is all
/// or none, since a work-item's floating-point additions to one address must keep their order.
pub fn find(item: Function) -> Option<(Vec<Value>, Vec<[Access; 2]>)> {
    let updates: Vec<Value> = item.instructions().filter(|it| may_be_deferred(*it)).collect();
    (1..=MOST_UPDATES).contains(&updates.len()).then_some(())?;
    let all: Vec<(Value, Option<Effects>)> =
        item.instructions().map(|each| (each, accesses::of_instruction(item, each))).collect();
    let mut apart = Vec::new();
    for &update in &updates {
        let own = accesses::of_instruction(item, update)?;
        // The table must never hold an address of the stack or of work-group memory.
        (!own.touches_unshared).then_some(())?;
        let later = after(update);
        let signals = |each: &Value| {
            (each.is_atomic() && !may_be_deferred(*each))
                || Builtin::called_by(*each).is_some_and(Builtin::is_collective)
        };
        let precedes_all = later.iter().any(signals);
        for (other, effects) in &all {
            let is_later = precedes_all || later.contains(other);
            let is_update = may_be_deferred(*other);
            if is_update && Operation::of(*other) == Operation::of(update) {
                continue;
            } else if is_later && !is_update && effects.as_ref()?.is_ordered {
                return None;
            }
            for theirs in effects.iter().flat_map(|effects| &effects.accesses) {
                // A kernel that looks before it updates may converge sooner for seeing the result.
                let matters =
                    |own: &&Access| is_later || (own.pointer == theirs.pointer && !theirs.writes);
                for own in own.accesses.iter().filter(matters) {
                    add_pair(&mut apart, [own.clone(), theirs.clone()])?;
                }
            }
        }
    }
    Some((updates, apart))
}

/// Fails if no launch could show that the two are apart.
fn add_pair(pairs: &mut Vec<[Access; 2]>, pair: [Access; 2]) -> Option<()> {
    let [a, b] = &pair;
    (a.pointer != b.pointer || (a.span.is_some() && b.span.is_some() && a.span != b.span))
        .then_some(())?;
    if !pairs.contains(&pair) {
        pairs.push(pair);
    }
    (pairs.len() <= MOST_PAIRS).then_some(())
}

/// The instructions that a work-item may run after `instruction`.
fn after(instruction: Value) -> HashSet<Value> {
    let blocks = instruction.block().successors().into_iter().flat_map(|next| next.reachable());
    let rest = std::iter::successors(instruction.next(), |each| each.next());
    let blocks: HashSet<_> = blocks.collect();
    rest.chain(blocks.into_iter().flat_map(|block| block.instructions())).collect()
}
