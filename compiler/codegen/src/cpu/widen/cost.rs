//! Estimates whether vector code beats running the work-items one by one.
//!
//! The unit is one simple instruction. The estimate is rough: it only has to catch code in which
//! nearly everything would be done lane by lane anyway.

use super::flow::TOP;
use super::memory::{self, Pattern};
use super::operations::{Method, method};
use super::speculation::Marker;
use super::{Widening, atomics, division, private};
use crate::cpu::estimates::is_estimate;
use crate::cpu::polling::{calls_spinning, polls};
use crate::llvm::{Opcode, Type, Value};
use std::fmt;

/// How many times a loop is taken to run.
const TRIPS: f64 = 16.0;
/// How much longer the slowest lane stays in a divergent loop than the average one, where
/// neighbours tend to agree.
const STRAGGLING: f64 = 1.4;
/// The share of the work-items that are taken to enter a divergent branch.
const ENTERING: f64 = 0.6;
/// The share of the vectors that are taken to enter a branch that is said to be unlikely.
const RARITY: f64 = 0.001;
/// Scalar code is also vectorised here and there, so lanes must win by a margin.
const MARGIN: f64 = 1.2;
/// Lanes that are estimated to win by less than this may well lose.
const CLEAR_MARGIN: f64 = 2.5;
/// Past these, compile time and stack size matter more than speed.
const MOST_INSTRUCTIONS: usize = 30_000;
const MOST_PRIVATE_BYTES: u64 = 128 << 10;

/// Why code is better left scalar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    Setting,
    Timed,
    Failure,
    Stepping,
    Quick,
    SubGroups,
    NoIndex,
    ShortRows,
    FewBusy,
    TooLarge,
    LargeNest,
    PrivateMemory,
    Waiting,
    Scattered,
    UnevenLoop,
    NoVectorForm,
}

impl Obstacle {
    /// Whether vector code would work, and is only thought to be slower.
    pub fn is_estimated(self) -> bool {
        matches!(self, Self::Scattered | Self::UnevenLoop | Self::NoVectorForm)
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Setting => "OLSYCL_CPU_LANES is 1",
            Self::Timed => "this version is the scalar alternative",
            Self::Failure => "its vector code could not be compiled",
            Self::Stepping => "it was built for debugging, with -g and no optimisation",
            Self::Quick => "it is the first version for a small launch",
            Self::SubGroups => {
                "it has sub-groups of one, as with reductions and over 2 KiB of private variables, \
 or emulated ones"
            }
            Self::NoIndex => "it does not use its index",
            Self::ShortRows => "its work-groups are too short in their last dimension",
            Self::FewBusy => "only the first few work-items have anything to do",
            Self::TooLarge => "it has too many instructions",
            Self::LargeNest => "it has hundreds of loops inside one loop",
            Self::PrivateMemory => "its private arrays are too large to hold for every lane",
            Self::Waiting => {
                "a loop reads atomic or volatile memory, and may wait for another work-item"
            }
            Self::Scattered => "neighbouring work-items mostly use memory that is not adjacent",
            Self::UnevenLoop => "a loop over memory has a length that depends on the data",
            Self::NoVectorForm => {
                "it mostly does what has no vector form, such as atomics and calls"
            }
        })
    }
}

/// What is expected of vector code that is worth using.
pub(super) struct Estimate {
    /// How many times faster than scalar code it is.
    pub speed_up: f64,
    /// The shares of its work that are done lane by lane, and once for all lanes.
    pub by_lane: f64,
    pub shared: f64,
}

impl Widening<'_> {
    /// Why this should not be used, if the work-items can run one by one instead.
    pub fn obstacle(&self) -> Option<Obstacle> {
        self.usual().estimate().err()
    }

    /// Whether the estimate could be wrong about this beating scalar code.
    pub fn is_close(&self) -> bool {
        // The guards of a copy may always fail.
        !self.usual().estimate().is_ok_and(|it| it.speed_up >= CLEAR_MARGIN)
            || (self.copies.whole.is_some() && self.estimate().is_err())
    }

    pub(super) fn estimate(&self) -> Result<Estimate, Obstacle> {
        let width = f64::from(self.width());
        let private: u64 = private::variables(self.body.function).map(private::size).sum();
        if self.body.instructions().count() > MOST_INSTRUCTIONS {
            return Err(Obstacle::TooLarge);
        } else if private * u64::from(self.width()) > MOST_PRIVATE_BYTES {
            return Err(Obstacle::PrivateMemory);
        }
        let (mut scalar, mut vector, mut scattered, mut repeated) = (0.0, 0.0, 0.0, 0.0);
        let mut shared = 0.0;
        let (uneven, overhead) = (self.uneven_loops(), self.overhead());
        for (index, block) in self.flow.blocks.iter().enumerate() {
            let level = self.flow.level_of[index];
            let (runs, straggling) = self.frequency(level, &uneven);
            let runs = if self.flow.is_rare[index] { runs * RARITY } else { runs };
            let is_masked = !self.plan.0[level].steps[self.flow.position[index]].pending.is_empty();
            let entering = if is_masked { ENTERING } else { 1.0 };
            for instruction in block.instructions() {
                if (level != TOP && polls(instruction) && !atomics::cannot_wait(instruction))
                    || calls_spinning(instruction)
                {
                    return Err(Obstacle::Waiting);
                }
                let (one, all) = self.costs(instruction, is_masked);
                if !overhead.contains(&instruction) {
                    scalar += runs * entering * width * one;
                }
                vector += runs * straggling * all;
                let is_once =
                    all <= one && instruction.operands().all(|it| self.shapes.of(it).is_sure());
                match instruction.address() {
                    None if is_once => shared += runs * all,
                    Some(address) if is_once && self.shapes.of(address).is_uniform() => {
                        shared += runs * all
                    }
                    _ if all < width => {}
                    Some(_) if instruction.is_plain_access() => scattered += runs * all,
                    _ => repeated += runs * all,
                }
            }
        }
        match () {
            () if vector * MARGIN <= scalar => Ok(Estimate {
                speed_up: scalar / vector,
                by_lane: (scattered + repeated) / vector,
                shared: shared / vector,
            }),
            () if uneven.contains(&true) => Err(Obstacle::UnevenLoop),
            () if scattered > repeated => Err(Obstacle::Scattered),
            () => Err(Obstacle::NoVectorForm),
        }
    }

    /// Whether the loop `level`, which has these blocks, is faster for one lane after another.
    pub(super) fn is_better_scalar(&self, level: usize, blocks: &[usize], uneven: &[bool]) -> bool {
        let outside = self.frequency(self.flow.levels[level].parent, uneven).1;
        let (mut scalar, mut vector) = (0.0, 0.0);
        for &index in blocks {
            let inner = self.flow.level_of[index];
            let (runs, straggling) = self.frequency(inner, uneven);
            let is_masked = self.plan.0[inner].diverges;
            for instruction in self.flow.blocks[index].instructions() {
                let (one, all) = self.costs(instruction, is_masked);
                scalar += runs * f64::from(self.width()) * one;
                vector += runs * straggling / outside * all;
            }
        }
        vector > scalar
    }

    /// For each level, whether it walks memory for as long as each lane's own data says. One lane
    /// may then run on alone, whereas bounds that follow from indices keep lanes close together.
    pub(super) fn uneven_loops(&self) -> Vec<bool> {
        let flow = &self.flow;
        let is_linear = |value: Value| self.shapes.of(value).stride().is_some();
        let (mut by_data, mut walks) =
            (vec![false; flow.levels.len()], vec![false; flow.levels.len()]);
        for (index, block) in flow.blocks.iter().enumerate() {
            let level = flow.level_of[index];
            let exits =
                flow.successors[index].iter().any(|to| flow.levels[level].exits.contains(to));
            by_data[level] |= exits
                && block.terminator().condition().is_some_and(|choice| {
                    !(is_linear(choice)
                        || (choice.is(Opcode::ICmp) && choice.operands().all(is_linear)))
                });
            let mut addresses = block.instructions().into_iter().filter_map(Value::address);
            walks[level] |= addresses.any(|address| !self.shapes.of(address).is_uniform());
        }
        by_data.into_iter().zip(walks).map(|(by_data, walks)| by_data && walks).collect()
    }

    /// Whether a loop carries values that vary. More lanes then hide the latency of its chain.
    pub fn has_carried_vectors(&self) -> bool {
        self.flow.levels[1..].iter().any(|level| {
            let instructions = self.flow.blocks[level.header].instructions();
            instructions.iter().any(|i| i.is(Opcode::Phi) && self.shapes.of(*i).stride().is_none())
        })
    }

    /// How often a level runs for one work-item, and how much more often for a whole vector.
    fn frequency(&self, mut level: usize, uneven: &[bool]) -> (f64, f64) {
        let (runs, mut straggling) = (TRIPS.powi(self.flow.levels[level].depth.min(8) as i32), 1.0);
        while level != TOP {
            if self.plan.0[level].diverges {
                straggling *= if uneven[level] { self.width().into() } else { STRAGGLING };
            }
            level = self.flow.levels[level].parent;
        }
        (runs, straggling)
    }

    /// What `instruction` costs for one work-item, and for all lanes.
    fn costs(&self, instruction: Value, is_masked: bool) -> (f64, f64) {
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
            Some(Call) if Marker::called_by(instruction).is_some() => return (0.0, 0.5),
            Some(AtomicRmw | CmpXchg) => 3.0,
            Some(Call) if is_estimate(instruction) => 1.0,
            Some(Call) if !instruction.callee().is_some_and(|f| f.is_intrinsic()) => 20.0,
            _ => 1.0,
        };
        let lane_by_lane = width * (one + 1.5);
        let all = match method(self, instruction) {
            Method::Once => one,
            Method::Collective(_) => 2.0,
            Method::Update(how) => atomics::cost(how, width, registers(instruction.ty())),
            Method::EachLane if atomics::is_in_sequence(self, instruction) => 0.5 * width * one,
            Method::EachLane => lane_by_lane,
            Method::Vector if shape.is_sure() => one,
            Method::Vector if division::is_by_variable(instruction) => {
                let is_uniform = self.shapes.of(instruction.operand(1)).is_uniform();
                division::cost(instruction, is_uniform) * registers(Type::int(32))
            }
            Method::Vector => one.max(0.5) * registers(instruction.ty()),
            Method::Memory => {
                let address = self.shapes.of(instruction.address().expect("it is a load or store"));
                let whole = registers(memory::element(instruction));
                if let Some(group) = self.groups.with(instruction) {
                    return (group.scalar_cost(), group.cost(width, self.unit.bytes, is_masked));
                }
                match memory::pattern(instruction, address.stride()) {
                    Pattern::Same => 2.0,
                    Pattern::Adjacent => whole,
                    _ if self.unit.gathers && instruction.is(Load) => 1.5 * width,
                    _ if is_masked => lane_by_lane + width,
                    _ if address.is_sure() => 2.0 * width,
                    _ => lane_by_lane + 0.5 * width,
                }
            }
        };
        (one, all)
    }
}
