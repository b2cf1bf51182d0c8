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
//! All four go by the [`strides`] of addresses. The last two copy code, so only a fully optimised
//! version gets them, and not while a launch waits for it.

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
    pub copies: Copies,
}

/// What became of the rewrites that copy code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Copies {
    None,
    /// One would probably apply, but a launch is waiting.
    PutOff,
    Made,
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

/// Whether `instruction` may print, which should come in the order of the work-items, or asks about
/// an axis that is not known.
fn fixes_order(instruction: Value) -> bool {
    match Builtin::called_by(instruction) {
        Some(builtin) => builtin.takes_axis() && axis_of(instruction).is_none(),
        None => is_opaque_call(instruction) && !instruction.calls("llvm.lifetime."),
    }
}

/// Whether the work-items of a group have no barrier and no memory in common.
fn shares_nothing(item: Function) -> bool {
    !builtins::calls(item).iter().any(|(builtin, _)| builtin.is_collective())
        && LocalMemory::of(item).is_ok_and(|it| it.fixed.is_empty() && it.dynamic.is_empty())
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
            copies: Copies::None,
        }
    }

    /// Rewrites `item`, which waits for no other group, and fits `strategy` to the result.
    pub fn choose(item: Function, iteration: Iteration, strategy: &mut Strategy) -> Self {
        let mut order = Self::plain(iteration);
        if !strategy.may_reorder() || item.instructions().any(fixes_order) {
            return order;
        }
        let is_range = iteration == Iteration::Range;
        let ignores_sub_groups = strategy.sub_groups == SubGroups::Unused;
        let is_ungrouped = ignores_sub_groups && shares_nothing(item);
        let can_merge = |axis: usize, sizes: [Option<u32>; 3]| {
            is_ungrouped && merging::sees_only_global_id(item, axis, sizes[axis])
        };

        let mut sizes = if is_range { [Some(1); 3] } else { strategy.group_size };
        let is_long =
            |axis: usize| sizes[axis].is_none_or(|size| size >= 4) || can_merge(axis, sizes);
        let may_lead = |axis: usize| {
            (ignores_sub_groups || axes::keeps_local_index(axis, sizes)) && is_long(axis)
        };
        if let Some(axis) = axes::choose(item, sizes, || is_long(0), may_lead) {
            axes::swap(item, axis, sizes);
            order.axes.swap(0, axis);
            sizes.swap(0, axis);
            strategy.swap_axes(axis);
        }
        let can_merge = can_merge(0, sizes);
        if is_ungrouped && !is_range {
            order.walk = merging::choose(item, sizes, can_merge);
        }

        let has_variables = || item.instructions().any(|each| each.is(Opcode::Alloca));
        if strategy.is_fully_optimised() && !strategy.variant.keeps_loops && !has_variables() {
            let rows = is_ungrouped.then(|| jamming::rows_for(item, sizes)).flatten();
            let in_batches = can_merge && sizes[1..] == [Some(1); 2];
            let has_barriers = in_batches || order.walk != Walk::Merged;
            if strategy.is_awaited {
                if rows.is_some() || (has_barriers && interchange::has_candidate(item, sizes)) {
                    order.copies = Copies::PutOff;
                }
            } else if let Some(rows) = rows {
                jamming::apply(item, rows, sizes);
                strategy.is_jammed = true;
                (order.rows, order.copies) = (rows, Copies::Made);
                order.has_rows_in_group = sizes[1] != Some(1);
            } else if has_barriers && interchange::apply(item, sizes, in_batches) {
                (order.has_batches, order.copies) = (in_batches, Copies::Made);
                order.walk = if in_batches { Walk::Merged } else { Walk::GroupByGroup };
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
