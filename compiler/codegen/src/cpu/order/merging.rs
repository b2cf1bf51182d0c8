//! Lets rows of work-items run on from one group into the next, in a kernel whose groups share
//! nothing. Memory is then read in long runs, and short rows fill vectors.

use super::strides::{Strides, reaches_arrays};
use super::{Walk, axis_of};
use crate::cpu::item::lockstep::WIDEST;
use crate::llvm::{Builder, Function, Opcode, Value};
use crate::portable::arguments::blocks_in_loops;
use crate::portable::builtins::Builtin;
use std::collections::HashSet;

/// Rows of fewer work-items fill no register.
const SHORT_ROW: u32 = 8;

pub fn choose(item: Function, sizes: [Option<u32>; 3], can_merge: bool) -> Walk {
    let is_one_row = sizes[1..] == [Some(1); 2];
    // The rows of a group probably share cache lines, in a loop or across the rows of an array.
    let is_tiled = !is_one_row && {
        let (in_loops, along_x) = (blocks_in_loops(item), Strides::along(item, 0, sizes));
        let mut accesses = item.instructions().filter(|each| reaches_arrays(*each));
        accesses.any(|each| in_loops.contains(&each.block()) || along_x.is_far(each))
    };
    match sizes[0] {
        Some(size) if can_merge && size < SHORT_ROW => Walk::Merged,
        _ if is_tiled => Walk::GroupByGroup,
        Some(size) if is_one_row && size.is_multiple_of(WIDEST) => Walk::GroupByGroup,
        _ if can_merge => Walk::Merged,
        _ if is_one_row => Walk::GroupByGroup,
        _ => Walk::RowByRow,
    }
}

/// Whether `item` cannot tell where along `axis` one group ends, given that it has this `size`.
pub fn sees_only_global_id(item: Function, axis: usize, size: Option<u32>) -> bool {
    let spellings: HashSet<Value> =
        item.instructions().filter(|each| spells_global_id(*each, axis, size)).collect();
    let tells = |each: &Value| match axis_of(*each) {
        Some((Builtin::LocalId | Builtin::GroupId, own)) => own == axis,
        _ => Builtin::called_by(*each) == Some(Builtin::LocalIndex),
    };
    let mut pending: Vec<Value> = item.instructions().filter(tells).collect();
    let mut seen = HashSet::new();
    while let Some(value) = pending.pop() {
        if !spellings.contains(&value) && seen.insert(value) {
            if !value.opcode().is_some_and(Opcode::is_pure) && !tells(&value) {
                return false;
            }
            pending.extend(value.users());
        }
    }
    true
}

/// Replaces the other spellings of the global id along x.
pub fn use_global_id(item: Function, size: Option<u32>) {
    let spellings: Vec<_> =
        item.instructions().filter(|each| spells_global_id(*each, 0, size)).collect();
    for spelling in spellings {
        let b = Builder::before(spelling);
        spelling.replace(b.convert(Builtin::GlobalId.call(&b, &[Value::i32(0)]), spelling.ty()));
    }
}

/// Whether `value` is the low bits of `group * size + local`.
fn spells_global_id(value: Value, axis: usize, size: Option<u32>) -> bool {
    let whole = |value: Value| if value.is(Opcode::Trunc) { value.operand(0) } else { value };
    let is = |value: Value, wanted: Builtin| axis_of(whole(value)) == Some((wanted, axis));
    let is_size = |value: Value| {
        is(value, Builtin::LocalSize) || size.is_some_and(|n| value.as_int() == Some(n.into()))
    };
    let is_start = |value: Value| match whole(value) {
        product if product.is(Opcode::Mul) => {
            in_either_order(product, |group, factor| is(group, Builtin::GroupId) && is_size(factor))
        }
        shift if shift.is(Opcode::Shl) => {
            let bits = size.filter(|size| size.is_power_of_two()).map(|size| size.ilog2().into());
            is(shift.operand(0), Builtin::GroupId)
                && bits.is_some()
                && shift.operand(1).as_int() == bits
        }
        _ => false,
    };
    let is_sum = value.is(Opcode::Add) || (value.is(Opcode::Or) && value.is_disjoint());
    (is_sum && in_either_order(value, |start, own| is_start(start) && is(own, Builtin::LocalId)))
        || (size == Some(1) && axis_of(value) == Some((Builtin::GroupId, axis)))
}

fn in_either_order(operation: Value, holds: impl Fn(Value, Value) -> bool) -> bool {
    let (left, right) = (operation.operand(0), operation.operand(1));
    holds(left, right) || holds(right, left)
}
