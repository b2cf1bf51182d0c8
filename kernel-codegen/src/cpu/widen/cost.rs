//! Estimates whether vector code beats running the work-items one by one.
//!
//! The unit is one simple instruction. The estimate is rough: it only has to catch code in which
//! nearly everything would be done lane by lane anyway.

use super::flow::TOP;
use super::memory::{self, Pattern};
use super::operations::{Method, method};
use super::{Widening, private};
use crate::llvm::{Opcode, Type, Value};
use std::fmt;

/// How many times a loop is taken to run.
const TRIPS: f64 = 16.0;
/// How much longer the slowest lane stays in a divergent loop than the average one.
const STRAGGLING: f64 = 1.4;
/// Past these, compile time and stack size matter more than speed.
const MOST_INSTRUCTIONS: usize = 30_000;
const MOST_PRIVATE_BYTES: u64 = 128 << 10;

/// Why code is better left scalar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    Setting,
    SubGroups,
    NoIndex,
    ShortRows,
    TooLarge,
    PrivateMemory,
    Waiting,
    Scattered,
    NoVectorForm,
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Setting => "OLSYCL_CPU_LANES is 1",
            Self::SubGroups => "its sub-groups are single work-items, or are emulated",
            Self::NoIndex => "it does not use its index",
            Self::ShortRows => "its work-groups are too short in their last dimension",
            Self::TooLarge => "it has too many instructions",
            Self::PrivateMemory => "its private arrays are too large to hold for every lane",
            Self::Waiting => {
                "a loop reads atomic or volatile memory, and may wait for another work-item"
            }
            Self::Scattered => "neighbouring work-items mostly use memory that is not adjacent",
            Self::NoVectorForm => {
                "it mostly does what has no vector form, such as atomics, calls and division"
            }
        })
    }
}

impl Widening<'_> {
    /// Why this should not be used, if the work-items can run one by one instead.
    pub fn obstacle(&self) -> Option<Obstacle> {
        let width = f64::from(self.width());
        let private: u64 = private::variables(self.body.function).map(private::size).sum();
        if self.body.instructions().count() > MOST_INSTRUCTIONS {
            return Some(Obstacle::TooLarge);
        } else if private * u64::from(self.width()) > MOST_PRIVATE_BYTES {
            return Some(Obstacle::PrivateMemory);
        }
        let (mut scalar, mut vector, mut scattered, mut repeated) = (0.0, 0.0, 0.0, 0.0);
        for (index, block) in self.flow.blocks.iter().enumerate() {
            let level = self.flow.level_of[index];
            let (runs, straggling) = self.frequency(level);
            for instruction in block.instructions() {
                if level != TOP && may_wait(instruction) {
                    return Some(Obstacle::Waiting);
                }
                let (one, all) = self.costs(instruction);
                scalar += runs * width * one;
                vector += runs * straggling * all;
                match instruction.address() {
                    _ if all < width => {}
                    Some(_) if instruction.is_plain_access() => scattered += runs * all,
                    _ => repeated += runs * all,
                }
            }
        }
        let cause = if scattered > repeated { Obstacle::Scattered } else { Obstacle::NoVectorForm };
        (vector > scalar).then_some(cause)
    }

    /// Whether a loop carries values that vary. More lanes then hide the latency of its chain.
    pub fn has_carried_vectors(&self) -> bool {
        self.flow.levels[1..].iter().any(|level| {
            let instructions = self.flow.blocks[level.header].instructions();
            instructions.iter().any(|i| i.is(Opcode::Phi) && self.shapes.of(*i).stride().is_none())
        })
    }

    /// How often a level runs for one work-item, and how much more often for a whole vector.
    fn frequency(&self, mut level: usize) -> (f64, f64) {
        let (runs, mut straggling) = (TRIPS.powi(self.flow.levels[level].depth.min(8) as i32), 1.0);
        while level != TOP {
            straggling *= if self.plan.0[level].diverges { STRAGGLING } else { 1.0 };
            level = self.flow.levels[level].parent;
        }
        (runs, straggling)
    }

    /// What `instruction` costs for one work-item, and for all lanes.
    fn costs(&self, instruction: Value) -> (f64, f64) {
        use Opcode::*;
        let width = f64::from(self.width());
        let shape = self.shapes.of(instruction);
        let registers = |ty: Type| {
            let bytes = if ty.is_sized() { ty.size().max(4) } else { 4 };
            (bytes as f64 * width / f64::from(self.unit.bytes.max(8))).ceil()
        };
        let one = match instruction.opcode() {
            Some(Br) if instruction.condition().is_some() => {
                return (1.0, if shape.is_uniform() { 1.0 } else { 3.0 });
            }
            Some(Br | Ret | Unreachable | Phi | Alloca | Freeze | BitCast | AddrSpaceCast) => {
                return (0.0, 0.0);
            }
            // These mostly fold into their users.
            Some(Gep | ZExt | SExt | Trunc) => 0.25,
            Some(UDiv | SDiv | URem | SRem | FDiv) if !instruction.operand(1).is_constant() => 6.0,
            Some(AtomicRmw | CmpXchg) => 3.0,
            Some(Call) if !instruction.callee().is_some_and(|f| f.is_intrinsic()) => 20.0,
            _ => 1.0,
        };
        let lane_by_lane = width * (one + 1.5);
        let all = match method(self, instruction) {
            Method::Once => one,
            Method::Collective(_) => 2.0,
            Method::EachLane => lane_by_lane,
            Method::Vector if shape.is_sure() => one,
            Method::Vector if one > 1.0 && !instruction.is(FDiv) => lane_by_lane,
            Method::Vector => one.max(0.5) * registers(instruction.ty()),
            Method::Memory => {
                let address = self.shapes.of(instruction.address().expect("it is a load or store"));
                let whole = registers(memory::element(instruction));
                match memory::pattern(instruction, address.stride()) {
                    Pattern::Same => 2.0,
                    Pattern::Adjacent => whole,
                    Pattern::Spaced(gap) => 2.0 * whole * gap.abs() as f64,
                    Pattern::Scattered if address.is_sure() => 1.5 * width,
                    Pattern::Scattered if self.unit.gathers => 1.5 * width,
                    Pattern::Scattered => lane_by_lane,
                }
            }
        };
        (one, all)
    }
}

/// Lanes in step cannot wait for each other.
fn may_wait(instruction: Value) -> bool {
    instruction.address().is_some() && !instruction.is_plain_access() && instruction.is_used()
}
