//! Makes the axis along which memory is contiguous the innermost, which vectors run along.

use super::axis_of;
use super::strides::Strides;
use crate::llvm::{Builder, Function, Opcode, Value};
use crate::portable::arguments::blocks_in_loops;
use crate::portable::builtins::{self, Builtin};

/// How often a loop is guessed to run.
const TRIPS: usize = 16;
/// About how many simple instructions an access costs if it has a cache line to itself. Where all
/// such accesses cost less than the rest, a short axis would lose more than a contiguous one gains.
const FAR_ACCESS: usize = 64;

/// The axis that is clearly better than x, among those that `may_lead`. `is_x_long` says whether
/// rows along x could fill vectors.
pub fn choose(
    item: Function,
    sizes: [Option<u32>; 3],
    is_x_long: impl Fn() -> bool,
    may_lead: impl Fn(usize) -> bool,
) -> Option<usize> {
    let is_used = |axis: &usize| {
        item.instructions().any(|each| match axis_of(each) {
            Some((Builtin::GlobalId | Builtin::LocalId | Builtin::GroupId, own)) => own == *axis,
            _ => {
                Builtin::called_by(each) == Some(Builtin::LocalIndex)
                    && sizes[*axis] != Some(1)
                    && keeps_local_index(*axis, sizes)
            }
        })
    };
    let others: Vec<usize> = (1..3).filter(is_used).collect();
    if others.is_empty() {
        return None;
    }
    let in_loops = blocks_in_loops(item);
    let weigh = |wanted: &dyn Fn(Value) -> bool| -> usize {
        let weight = |each: Value| {
            let runs = if in_loops.contains(&each.block()) { TRIPS } else { 1 };
            if each.is(Opcode::Store) { 2 * runs } else { runs }
        };
        item.instructions().filter(|each| wanted(*each)).map(weight).sum()
    };
    let (x, all) = (Strides::along(item, 0, sizes), weigh(&|_| true));
    // A kernel that was ported with its x as dimension 0 may have nothing at all along the last.
    let is_x_useless = !is_used(&0) || !is_x_long();
    let net_gain = |axis: usize| {
        let other = Strides::along(item, axis, sizes);
        if is_x_useless {
            let near = weigh(&|each| other.is_near(each));
            return (near > weigh(&|each| other.is_far(each)) && may_lead(axis))
                .then_some((near, axis));
        }
        let gain = weigh(&|each| x.is_far(each) && !other.is_far(each));
        let loss = weigh(&|each| !x.is_far(each) && other.is_far(each));
        // An axis that hardly moves any address may well be a short one.
        let moves = 4 * weigh(&|each| other.is_near(each)) >= gain;
        (gain > 2 * loss && moves && gain * FAR_ACCESS >= all && may_lead(axis))
            .then(|| (gain - loss, axis))
    };
    others.into_iter().filter_map(net_gain).max().map(|(_, axis)| axis)
}

/// Whether work-items keep their places in a group, and so their sub-groups, if `axis` becomes x.
pub fn keeps_local_index(axis: usize, sizes: [Option<u32>; 3]) -> bool {
    sizes[..axis].iter().all(|size| *size == Some(1))
}

/// Exchanges x with `axis` in all that `item` asks.
pub fn swap(item: Function, axis: usize, sizes: [Option<u32>; 3]) {
    if !keeps_local_index(axis, sizes) {
        expand_local_index(item);
    }
    for call in item.instructions() {
        match axis_of(call) {
            Some((_, 0)) => call.set_operand(0, Value::i32(axis as u32)),
            Some((_, own)) if own == axis => call.set_operand(0, Value::i32(0)),
            _ => {}
        }
    }
}

/// Has `item` work out its linear index itself, since the loops will count in another order.
pub fn expand_local_index(item: Function) {
    builtins::lower(item, Builtin::LocalIndex, |b: &Builder, _| {
        Some(builtins::local_index(b, |query, axis| query.call(b, &[Value::i32(axis as u32)])))
    });
}
