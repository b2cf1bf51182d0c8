//! Chooses the order in which work-items run, by the memory that they touch.
//!
//! Nothing orders work-items between two barriers, so a kernel without races gives the same results
//! in any order. This rewrites the function of one work-item, and tells the loops what to do:
//!
//! - [`axes`] makes the axis along which memory is contiguous the innermost.
//! - [`merging`] lets rows run on from one group into the next.
//! - [`jamming`] runs several rows at once, so that they share their loads.
//! - [`interchange`] puts a loop that strides through memory around the loop over work-items.
//!
//! All four go by the [`strides`] of addresses. The last two copy code, so only a version that is
//! asked to be fully optimised gets them.

mod axes;
mod bounds;
pub mod counters;
mod interchange;
mod jamming;
mod merging;
mod natural_loops;
mod strides;

use super::regions::uniformity::is_opaque_call;
use super::strategy::{Strategy, SubGroups};
use crate::llvm::{Builder, Function, Opcode, Type, Value};
use crate::portable::builtins::{self, Builtin};
use crate::portable::local_memory::LocalMemory;
use device_image::cpu_abi::Traversal;
use kernel_desc::Iteration;

/// The most work-items that share the rounds of a loop, where groups do not say how many.
pub const BATCH: u32 = 4096;

/// How the loops go through the groups that lie side by side along x.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Walk {
    /// Each runs to its end before the next.
    GroupByGroup,
    /// The first row of each runs, then the second of each, and so on.
    RowByRow,
    /// As `RowByRow`, with one loop for a whole row. A range kernel always runs so. A barrier then
    /// joins a batch of up to [`BATCH`] neighbours.
    Merged,
}

#[derive(Clone, Copy)]
pub struct Order {
    /// For each axis of the rewritten function, the launch's.
    pub axes: [usize; 3],
    pub walk: Walk,
    /// How many neighbours along y the function may run in one call.
    pub rows: u32,
    /// Whether those are rows of one group, and not units of the grid.
    pub has_rows_in_group: bool,
    pub has_batches: bool,
    /// Whether code was copied for it, on an estimate that may be wrong.
    pub has_copies: bool,
}

/// What a rewritten function asks of the loops.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Query {
    /// The global ids along x of the first and last work-items of a batch.
    BatchFirst,
    BatchLast,
    /// How many rows this call runs.
    Rows,
}

impl Query {
    fn name(self) -> &'static str {
        ["olsycl_batch_first", "olsycl_batch_last", "olsycl_rows"][self as usize]
    }

    fn call(self, b: &Builder) -> Value {
        let call = b.call_named(self.name(), Type::int(64), &[]);
        call.callee().inspect(|callee| callee.make_pure());
        call
    }

    pub fn called_by(instruction: Value) -> Option<Self> {
        let name = instruction.callee()?.name();
        [Self::BatchFirst, Self::BatchLast, Self::Rows].into_iter().find(|it| it.name() == name)
    }
}

/// The axis that a call of a builtin asks about, if it is a known one.
fn axis_of(call: Value) -> Option<(Builtin, usize)> {
    let builtin = Builtin::called_by(call).filter(|builtin| builtin.takes_axis())?;
    Some((builtin, usize::try_from(call.operand(0).as_int()?).ok().filter(|axis| *axis < 3)?))
}

/// Whether `item` would gain from what only a fully optimised version gets.
pub fn gains_from_copies(item: Function) -> bool {
    interchange::has_candidate(item) || jamming::has_candidate(item)
}

impl Order {
    /// The order in which the launch numbers its work-items.
    pub fn plain(iteration: Iteration) -> Self {
        let walk = if iteration == Iteration::Range { Walk::Merged } else { Walk::GroupByGroup };
        Self {
            axes: [0, 1, 2],
            walk,
            rows: 1,
            has_rows_in_group: false,
            has_batches: false,
            has_copies: false,
        }
    }

    /// Rewrites `item`, which waits for no other group, and fits `strategy` to the result.
    pub fn choose(
        item: Function,
        iteration: Iteration,
        strategy: &mut Strategy,
        may_copy: bool,
    ) -> Self {
        let mut order = Self::plain(iteration);
        let calls = builtins::calls(item);
        let is_unclear =
            |(builtin, call): &(Builtin, Value)| builtin.takes_axis() && axis_of(*call).is_none();
        // What is printed should come in the order of the work-items.
        let is_observed = |each: Value| {
            Builtin::called_by(each).is_none()
                && is_opaque_call(each)
                && !each.calls("llvm.lifetime.")
        };
        if !strategy.may_reorder()
            || calls.iter().any(is_unclear)
            || item.instructions().any(is_observed)
        {
            return order;
        }
        let is_range = iteration == Iteration::Range;
        let is_any_order = strategy.sub_groups == SubGroups::Unused;
        let has_no_memory =
            |memory: LocalMemory| memory.fixed.is_empty() && memory.dynamic.is_empty();
        let is_ungrouped = is_any_order
            && !calls.iter().any(|(builtin, _)| builtin.is_collective())
            && LocalMemory::of(item).is_ok_and(has_no_memory);

        let mut sizes = if is_range { [Some(1); 3] } else { strategy.group_size };
        let can_merge = |axis: usize, sizes: [Option<u32>; 3]| {
            is_ungrouped && merging::sees_only_global_id(item, axis, sizes[axis])
        };
        let may_lead = |axis: usize| sizes[axis].is_none_or(|n| n >= 4) || can_merge(axis, sizes);
        if let Some(axis) = axes::choose(item, sizes, |axis| is_any_order && may_lead(axis)) {
            axes::swap(item, axis);
            order.axes.swap(0, axis);
            sizes.swap(0, axis);
            strategy.swap_axes(axis);
        }
        let can_merge = can_merge(0, sizes);
        if is_ungrouped && !is_range {
            order.walk = merging::choose(item, sizes, can_merge);
        }

        let has_variables = item.instructions().any(|each| each.is(Opcode::Alloca));
        if may_copy && !has_variables && !strategy.variant.keeps_loops {
            let height = sizes[1].filter(|_| !is_range);
            if let Some(rows) = is_ungrouped.then(|| jamming::apply(item, sizes)).flatten() {
                (order.rows, order.has_copies) = (rows, true);
                order.has_rows_in_group = !is_range && height != Some(1);
            } else {
                let in_batches = can_merge && sizes[1..] == [Some(1); 2];
                if (in_batches || order.walk != Walk::Merged)
                    && interchange::apply(item, sizes, in_batches)
                {
                    (order.has_batches, order.has_copies) = (in_batches, true);
                    order.walk = if in_batches { Walk::Merged } else { Walk::GroupByGroup };
                }
            }
        }
        if order.walk == Walk::Merged && !is_range {
            merging::use_global_id(item, sizes[0]);
            strategy.lengthen_rows();
        }
        order
    }

    /// What the runtime should know in order to divide a launch well.
    pub fn traversal(&self, iteration: Iteration) -> Traversal {
        let joins_groups = iteration == Iteration::Groups && self.walk != Walk::GroupByGroup;
        Traversal {
            axes: self.axes.map(|axis| axis as u8),
            rows: if self.has_rows_in_group { 1 } else { self.rows },
            items: if self.has_batches || joins_groups { BATCH } else { 0 },
        }
    }
}
