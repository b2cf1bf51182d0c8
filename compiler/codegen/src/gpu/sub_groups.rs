//! Places sub-groups in warps, and finds the collectives that a whole warp makes together.
//!
//! "Warp" stands for AMD's wavefront too. A narrower sub-group is an aligned run of a warp's lanes.

use crate::error::Error;
use crate::llvm::{Builder, Function, Opcode, Type, Value};
use crate::portable::builtins::{self, Builtin};
use crate::portable::divergence;
use device_image::MIN_GPU_SUB_GROUP;
use kernel_desc::Signature;

#[derive(Clone, Copy)]
pub struct SubGroups {
    pub width: u32,
    pub warp: u32,
    /// The size of the work-group, if it is known.
    sizes: Option<[u32; 3]>,
}

impl SubGroups {
    /// A kernel that requires a size which the GPU lacks gets whole warps, and is never launched.
    pub fn new(signature: &Signature, warp: u32) -> Self {
        let fits = |size: &u32| size.is_power_of_two() && (MIN_GPU_SUB_GROUP..warp).contains(size);
        let width = signature.attributes.sub_group_size.filter(fits).unwrap_or(warp);
        Self { width, warp, sizes: signature.attributes.work_group_size }
    }

    /// The calls of builtins that only some lanes of a warp may reach.
    pub fn partial_calls(self, kernel: Function) -> Vec<Value> {
        let calls = divergence::partial_calls_among(kernel, |value| self.is_common(value));
        calls.into_iter().map(|(_, call)| call).collect()
    }

    /// Answers each ballot that only asks which lanes are there, where all of them are.
    pub fn fold_ballots(self, kernel: Function) {
        let items = self.sizes.map(|sizes| sizes.into_iter().fold(1, u32::wrapping_mul));
        let mut ballots = builtins::calls(kernel);
        ballots.retain(|(builtin, call)| {
            *builtin == Builtin::Ballot && call.operand(0).as_int().is_some_and(|vote| vote != 0)
        });
        if ballots.is_empty() || items.is_none_or(|items| items % self.width != 0) {
            return;
        }
        let partial = self.partial_calls(kernel);
        for (_, ballot) in ballots.into_iter().filter(|(_, call)| !partial.contains(call)) {
            ballot.replace(Value::i64(self.all_lanes()));
        }
        kernel.run_passes("sccp,instsimplify,simplifycfg", None);
    }

    /// The mask of a sub-group that starts its warp.
    pub fn all_lanes(self) -> u64 {
        u64::MAX >> (64 - self.width)
    }

    /// The first lane of the sub-group that `lane` of the warp is in.
    pub fn first_lane(self, b: &Builder, lane: impl FnOnce() -> Value) -> Value {
        if self.width == self.warp {
            return Value::i32(0);
        }
        b.binary(Opcode::And, lane(), Value::i32(self.warp - self.width))
    }

    /// The sub-group's own part of a warp's `votes`.
    pub fn own_votes(self, b: &Builder, votes: Value, first_lane: Value) -> Value {
        let moved = b.binary(Opcode::LShr, votes, b.convert(first_lane, votes.ty()));
        b.binary(Opcode::And, b.convert(moved, Type::int(64)), Value::i64(self.all_lanes()))
    }

    /// Whether `value` is the same in all lanes of a warp, though not in all warps.
    fn is_common(self, value: Value) -> bool {
        let second = || value.operand(1).as_int();
        let is_multiple = |number: i64| number % i64::from(self.warp) == 0;
        let drops_lane = match value.opcode() {
            Some(Opcode::LShr | Opcode::AShr) => second() >= Some(self.warp.ilog2().into()),
            Some(Opcode::UDiv | Opcode::And) => second().is_some_and(is_multiple),
            Some(Opcode::Call) => {
                let is_index =
                    matches!(Builtin::called_by(value), Some(Builtin::LocalId | Builtin::GlobalId));
                return is_index && self.has_whole_rows() && value.operand(0).as_int() > Some(0);
            }
            _ => false,
        };
        drops_lane && self.counts_lanes(value.operand(0))
    }

    /// Whether `value` is the lane's number plus a multiple of the warp size that all lanes share.
    fn counts_lanes(self, value: Value) -> bool {
        match Builtin::called_by(value) {
            Some(Builtin::LocalIndex) => true,
            Some(Builtin::LocalId | Builtin::GlobalId) => {
                self.has_whole_rows() && value.operand(0).as_int() == Some(0)
            }
            _ => is_resized(value) && self.counts_lanes(value.operand(0)),
        }
    }

    fn has_whole_rows(self) -> bool {
        self.sizes.is_some_and(|[x, ..]| x % self.warp == 0)
    }

    /// How a shuffle finds its source from the lane's own number.
    pub fn pattern(self, source: Value) -> Pattern {
        let is_lane = |value: Value| value.is(Opcode::And) && self.is_index(value);
        let xor = self.low_bits(source);
        if xor.is(Opcode::Xor)
            && let Some(at) = (0..2).find(|at| self.is_index(xor.operand(*at)))
        {
            return Pattern::Xor(xor.operand(1 - at));
        }
        // A sum must not be one that wraps around the sub-group.
        let is_step = source.is(Opcode::Add) && is_lane(source.operand(0));
        let step = is_step.then(|| source.operand(1).as_int()).flatten();
        match step.filter(|step| step.unsigned_abs() < self.width.into()) {
            Some(step @ 0..) => Pattern::Later(step as u32),
            Some(step) => Pattern::Earlier(-step as u32),
            None => Pattern::Any,
        }
    }

    fn is_index(self, value: Value) -> bool {
        Builtin::called_by(self.low_bits(value)) == Some(Builtin::LocalIndex)
    }

    /// Looks through whatever keeps the bits that number a sub-group's lanes.
    fn low_bits(self, value: Value) -> Value {
        let is_masked =
            value.is(Opcode::And) && value.operand(1).as_int() == Some((self.width - 1).into());
        if is_masked || is_resized(value) { self.low_bits(value.operand(0)) } else { value }
    }
}

pub enum Pattern {
    Xor(Value),
    Later(u32),
    Earlier(u32),
    Any,
}

fn is_resized(value: Value) -> bool {
    matches!(value.opcode(), Some(Opcode::Trunc | Opcode::ZExt)) && value.ty().bits() >= Some(8)
}

/// Answers [`Builtin::ReducesLanes`] in a flattened kernel.
pub fn offer_reductions(kernel: Function, has_them: bool) {
    // Work-items that have finished take part only in ballots and shuffles.
    let offers = has_them && !builtins::is_called(kernel, Builtin::GroupFinish);
    builtins::lower(kernel, Builtin::ReducesLanes, |_, _| Some(Value::i32(offers.into())));
    if !offers {
        builtins::lower(kernel, Builtin::ReduceLanes, |_, arguments| Some(arguments[0]));
    }
}

/// The name of the operation that a call of [`Builtin::ReduceLanes`] asks for.
pub fn reduction(call: Value) -> Result<&'static str, Error> {
    const NAMES: [&str; 8] = ["add", "and", "or", "xor", "min", "max", "umin", "umax"];
    let name = call.operand(1).as_int().and_then(|index| NAMES.get(usize::try_from(index).ok()?));
    let problem = "reduces lanes without a constant operation from 0 to 7";
    name.copied().ok_or_else(|| Error::kernel(&call.block().function().name(), problem))
}
