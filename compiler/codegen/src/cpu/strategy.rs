//! Chooses a kernel's sub-group size, and how many of its work-items run at once.

use super::item::lockstep::{self, WIDEST};
use super::widen::{Body, LaneShape, Obstacle, Widening};
use super::{nests, polling};
use crate::error::Error;
use crate::llvm::{Function, Machine, Opcode, Value, VectorUnit};
use crate::portable::builtins::{self, Builtin};
use device_image::job::LANES_VARIABLE;
use device_image::version::{Tier, Variant, Version};
use kernel_desc::{Iteration, Signature};
use std::fmt;
use std::ops::RangeInclusive;

const NARROWEST: u32 = 4;
/// A mask must fit an integer register.
const MOST_LANES: u32 = 64;
/// A kernel with more private memory gets sub-groups of one, provided that it uses sub-groups only
/// through collectives.
const MOST_PRIVATE_BYTES: u64 = 2048;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SubGroups {
    /// The kernel never observes its sub-groups, so any work-items may share a vector.
    Unused,
    /// Each sub-group is one work-item.
    Single,
    /// Each sub-group is the lanes of one vector.
    Lanes,
    /// See [`lockstep`].
    Emulated,
}

/// Whether and how a region was vectorised, for the remarks that users can ask for.
#[derive(Clone, Copy)]
pub enum Vectorisation {
    Vector {
        lanes: u32,
        /// Whether scalar code might be as fast.
        is_close: bool,
        /// Whether it would be faster if no launch had been waiting for it.
        is_provisional: bool,
        /// Whether some loop in it is scalar.
        is_mixed: bool,
    },
    Scalar(Obstacle),
}

impl Vectorisation {
    pub fn of(widening: &Widening) -> Self {
        Self::Vector {
            lanes: widening.width(),
            is_close: widening.is_close(),
            is_provisional: widening.is_provisional(),
            is_mixed: widening.has_serial_loops(),
        }
    }
}

impl fmt::Display for Vectorisation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Vector { lanes, is_mixed: true, .. } => {
                write!(f, "{lanes} work-items at a time, which run a loop in turn")
            }
            Self::Vector { lanes, .. } => write!(f, "{lanes} work-items at a time"),
            Self::Scalar(why) => write!(f, "one work-item at a time, because {why}"),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Strategy {
    pub sub_groups: SubGroups,
    pub sub_group_size: u32,
    /// Whether the code stays unoptimised, for a debugger.
    pub is_for_stepping: bool,
    /// Whether its vector code could not be compiled.
    pub has_failed: bool,
    unit: VectorUnit,
    /// The user's choice of lanes.
    forced: Option<u32>,
    tier: Tier,
    pub variant: Variant,
    /// The work-group's size along each axis, where that is known.
    pub group_size: [Option<u32>; 3],
    /// The size along x that vectors should suit. Any other size works too.
    row: Option<u32>,
    takes_any_size: bool,
    /// Whether groups of one row get other sub-groups than the rest, and so round otherwise.
    pub depends_on_rows: bool,
    is_indexed: bool,
    /// Whether a work-item may wait in a loop for another of its group.
    pub spins: bool,
    /// Whether this version is left with one of the large [`nests`].
    pub has_large_nest: bool,
    /// Whether this is a first version, which a launch waits for.
    pub is_awaited: bool,
    /// Whether one call of its function runs several rows, whose sums take a register each.
    pub is_jammed: bool,
}

impl Strategy {
    /// Chooses for a kernel whose calls have been inlined.
    pub fn new(
        kernel: Function,
        signature: &Signature,
        machine: &Machine,
        has_failed: bool,
        is_one_row: bool,
    ) -> Result<Self, Error> {
        let (unit, forced) =
            (machine.vector_unit(kernel), if has_failed { Some(1) } else { forced_lanes()? });
        let calls = builtins::calls(kernel);
        let uses = |wanted: &dyn Fn(Builtin) -> bool| calls.iter().any(|(each, _)| wanted(*each));
        let uses_sub_groups = uses(&|each| {
            matches!(each, Builtin::SubGroupSize | Builtin::SubGroupsInOrder)
                || each.joins_sub_group()
                || each.is_among_some()
        });
        let private = kernel.instructions().filter(|each| each.is(Opcode::Alloca));
        let private: u64 = private.map(|variable| variable.allocated_type().size()).sum();

        let uses_warps = lockstep::uses_warps(kernel);
        let is_indexed = uses(&|each| {
            matches!(each, Builtin::GlobalId | Builtin::LocalId | Builtin::LocalIndex)
        });
        let required = signature.attributes.work_group_size;
        let is_one_row = is_one_row || matches!(required, Some([_, 1, 1]));
        let takes_any_size = signature.iteration == Iteration::Groups && required.is_none();
        let spins_in_rows =
            signature.iteration == Iteration::Groups && polling::may_spin(kernel, false);
        let spins_in_one_row = spins_in_rows && polling::may_spin(kernel, true);
        let spins = if is_one_row { spins_in_one_row } else { spins_in_rows };
        let size = match signature.attributes.sub_group_size {
            _ if uses_warps => WIDEST,
            None if !uses_sub_groups || uses(&|each| each == Builtin::ShowSubGroups) => WIDEST,
            None if private > MOST_PRIVATE_BYTES || spins => 1,
            None => forced.unwrap_or(native_lanes(unit)),
            Some(size @ 1..=WIDEST) => size,
            Some(size) => {
                let problem =
                    format!("asks for sub-groups of {size}, but the CPU's have 1 to {WIDEST}");
                return Err(Error::kernel(&signature.name, problem));
            }
        };
        // This comes before versions part ways, so that their sub-groups are alike.
        let is_too_large = || {
            nests::has_large_nest(kernel) && {
                // A loop over a sub-group's lanes can then be unrolled.
                builtins::lower(kernel, Builtin::SubGroupSize, |_, _| Some(Value::i32(size)));
                nests::stays_large(kernel)
            }
        };
        let sub_groups = match size {
            _ if uses_warps || spins => SubGroups::Emulated,
            _ if !uses_sub_groups => SubGroups::Unused,
            1 => SubGroups::Single,
            _ if size.is_power_of_two() && forced != Some(1) && !is_too_large() => SubGroups::Lanes,
            _ => SubGroups::Emulated,
        };
        Ok(Self {
            sub_groups,
            sub_group_size: size,
            is_for_stepping: false,
            has_failed,
            unit,
            forced,
            tier: Tier::Full,
            variant: Variant::default(),
            group_size: [0, 1, 2].map(|axis| required.map(|sizes| sizes[axis])),
            row: required.map(|[x, _, _]| x),
            takes_any_size,
            depends_on_rows: takes_any_size && spins_in_rows != spins_in_one_row,
            is_indexed,
            spins,
            has_large_nest: false,
            is_awaited: false,
            is_jammed: false,
        })
    }

    /// The same strategy for a debug build. The sub-group size stays, so that results do too.
    pub fn for_stepping(self) -> Self {
        let sub_groups = match self.sub_groups {
            SubGroups::Lanes => SubGroups::Emulated,
            other => other,
        };
        Self { sub_groups, is_for_stepping: true, ..self }
    }

    /// The same strategy for one version, whose groups will probably have `likely_size`. The
    /// sub-groups stay, so that results do too.
    pub fn for_version(mut self, version: &Version, likely_size: Option<[u32; 3]>) -> Self {
        if self.takes_any_size {
            let (key, across) = (&version.key, (version.key.is_one_row == Some(true)).then_some(1));
            self.group_size = key.group_size.map_or([None, across, across], |all| all.map(Some));
            self.row = match version.tier {
                Tier::Full => self.group_size[0],
                // Vectors of two registers would leave many common sizes to scalar code.
                _ => Some(likely_size.map_or(native_lanes(self.unit), |[x, _, _]| x)),
            };
        }
        Self { tier: version.tier, variant: version.variant, ..self }
    }

    /// Whether its work-items may run in another order than that of their indices, and it is worth
    /// looking for one.
    pub fn may_reorder(&self) -> bool {
        self.tier != Tier::Quick
            && self.sub_groups != SubGroups::Emulated
            && !(self.is_for_stepping || self.has_failed || self.has_large_nest)
    }

    pub fn is_fully_optimised(&self) -> bool {
        self.tier == Tier::Full
    }

    /// Follows an exchange of x with `axis`.
    pub fn swap_axes(&mut self, axis: usize) {
        self.group_size.swap(0, axis);
        self.row = self.group_size[0];
    }

    /// Notes that rows run on from one group into the next.
    pub fn lengthen_rows(&mut self) {
        self.row = None;
    }

    /// Whether the code for groups with a short last sub-group should serve the others too, which
    /// halves what there is to compile.
    pub fn masks_every_group(&self, body: &Body) -> bool {
        match self.tier {
            Tier::Quick => true,
            Tier::Light => self.group_size == [None, Some(1), Some(1)] && body.joins_sub_group(),
            Tier::Full => false,
        }
    }

    pub fn has_forced_lanes(&self) -> bool {
        self.forced.is_some()
    }

    /// The widths that a variant may ask for, unless the sub-groups or the user have decided.
    pub fn free_widths(&self) -> Option<RangeInclusive<u32>> {
        (self.sub_groups == SubGroups::Unused && self.forced.is_none())
            .then(|| (native_lanes(self.unit) / 2).max(NARROWEST)..=self.longest())
    }

    /// The most lanes that a row can fill.
    fn longest(&self) -> u32 {
        self.row.map_or(MOST_LANES, |row| 1 << row.max(NARROWEST).ilog2()).min(MOST_LANES)
    }

    /// What rules out vectors for the whole kernel.
    pub fn obstacle(&self) -> Option<Obstacle> {
        match self.sub_groups {
            _ if self.has_failed => Some(Obstacle::Failure),
            _ if self.is_for_stepping => Some(Obstacle::Stepping),
            SubGroups::Lanes => None,
            _ if self.has_large_nest => Some(Obstacle::LargeNest),
            _ if self.tier == Tier::Quick => Some(Obstacle::Quick),
            _ if self.forced == Some(1) => Some(Obstacle::Setting),
            _ if self.variant.is_scalar => Some(Obstacle::Timed),
            _ if self.spins => Some(Obstacle::Waiting),
            SubGroups::Single | SubGroups::Emulated => Some(Obstacle::SubGroups),
            SubGroups::Unused if !self.is_indexed => Some(Obstacle::NoIndex),
            SubGroups::Unused => {
                self.row.filter(|row| *row < NARROWEST).map(|_| Obstacle::ShortRows)
            }
        }
    }

    /// Analyses `body` at the best width, for which `shape_of` gives the shapes of its captures.
    pub fn widen<'a>(
        &self,
        body: &'a Body,
        shape_of: impl Fn(Value, u32) -> LaneShape,
    ) -> Result<Widening<'a>, Obstacle> {
        if self.tier == Tier::Quick && !body.joins_sub_group() {
            return Err(Obstacle::Quick);
        }
        let at = |width| {
            let widening = Widening::new(body, width, self.unit, |value| shape_of(value, width));
            if self.tier == Tier::Full {
                widening.refined(self.row, self.is_awaited)
            } else {
                widening
            }
        };
        let fixed = (self.sub_groups == SubGroups::Lanes).then_some(self.sub_group_size);
        let fixed = fixed.or(self.forced);
        let widening = at(fixed.unwrap_or(native_lanes(self.unit).min(self.longest())));
        if body.joins_sub_group() {
            return Ok(widening);
        }
        match widening.obstacle() {
            Some(why) if why.is_estimated() && (self.forced.is_some() || self.variant.is_eager) => {
            }
            Some(obstacle) => return Err(obstacle),
            None => {}
        }
        let Some(widths) = self.free_widths() else { return Ok(widening) };
        let fitting =
            |width: u32| self.row.map_or(width, |row| width.min(1 << row.trailing_zeros()));
        let best = |is_thorough| {
            let most = if self.is_jammed { widening.width_for_sums() } else { MOST_LANES };
            let width = widening.best_width(is_thorough).min(most);
            fitting(width).max(width.min(widening.width()))
        };
        let estimated = best(self.is_thorough());
        let is_put_off = self.is_awaited && best(true) != estimated;
        let scaled = f64::from(estimated) * 2f64.powi(self.variant.doublings.into());
        let width = (scaled as u32).max(*widths.start()).min(*widths.end());
        let other = (width != widening.width()).then(|| at(width));
        let mut chosen =
            other.filter(|it| it.obstacle().is_none_or(Obstacle::is_estimated)).unwrap_or(widening);
        // A few leftovers of a short body cost too little to compile it again for.
        if is_put_off
            || (self.is_awaited && chosen.has_carried_vectors() && self.may_leave_some(&chosen))
        {
            chosen.mark_provisional();
        }
        Ok(chosen)
    }

    /// Whether more code is welcome where it may save time.
    fn is_thorough(&self) -> bool {
        self.tier == Tier::Full && !self.is_awaited
    }

    fn may_leave_some(&self, widening: &Widening) -> bool {
        self.sub_groups == SubGroups::Unused
            && self.group_size[0].is_none_or(|row| !row.is_multiple_of(widening.width()))
    }

    /// The width for the work-items of a row that fill no vector of `widening`, unless they should
    /// all run singly.
    pub fn leftover_lanes(&self, widening: &Widening) -> Option<u32> {
        let narrow = native_lanes(self.unit).min(widening.width());
        (self.is_thorough() && self.may_leave_some(widening) && widening.has_leftovers(narrow))
            .then_some(narrow)
    }
}

/// As many 32-bit values as a register holds.
fn native_lanes(unit: VectorUnit) -> u32 {
    (unit.bytes / 4).clamp(NARROWEST, WIDEST)
}

fn forced_lanes() -> Result<Option<u32>, Error> {
    let Some(text) = std::env::var_os(LANES_VARIABLE).filter(|text| !text.is_empty()) else {
        return Ok(None);
    };
    match text.to_str().and_then(|text| text.parse().ok()) {
        Some(lanes @ (1 | 4 | 8 | 16 | 32)) => Ok(Some(lanes)),
        _ => {
            Err(Error::Target(format!("{LANES_VARIABLE} is {text:?}; set it to 1, 4, 8, 16 or 32")))
        }
    }
}
