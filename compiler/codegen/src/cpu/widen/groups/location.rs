//! Splits an address into a sum of terms and a constant, to find accesses that are a known
//! distance apart.

use super::super::shape::LaneShapes;
use crate::llvm::{Block, Opcode, Value};

/// How many operations of one address are followed.
const MOST_STEPS: u32 = 32;

/// How a term is brought to the width of an address.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extension {
    None,
    Signed,
    Unsigned,
    /// As a part of [`Location::index`].
    Wrapping,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Term {
    pub value: Value,
    extension: Extension,
    pub factor: i64,
}

/// A narrow index, whose sums are taken not to wrap around.
#[derive(Clone, Copy)]
pub struct Index {
    pub value: Value,
    pub is_signed: bool,
    /// The bytes for each step of it.
    pub factor: i64,
    /// Its share of the location's offset, in such steps.
    pub constant: i64,
}

#[derive(Clone, Default)]
pub struct Location {
    pub terms: Vec<Term>,
    pub offset: i64,
    /// If there is one, the sum is the address only as long as this does not wrap.
    pub index: Option<Index>,
}

struct Splitter<'a> {
    location: Location,
    /// The block in which a varying index may be taken not to wrap.
    hopeful: Option<(Block, &'a LaneShapes)>,
    steps: u32,
}

impl Location {
    pub fn exact(address: Value) -> Self {
        Splitter::split(address, None)
    }

    /// Also follows the sums of one index that is extended in `block`, though they may wrap.
    pub fn hoped_for(address: Value, block: Block, shapes: &LaneShapes) -> Self {
        Splitter::split(address, Some((block, shapes)))
    }

    /// How far `other` is past this.
    pub fn distance_to(&self, other: &Self) -> Option<i64> {
        let kind = |index: Index| (index.value.ty(), index.is_signed, index.factor);
        let is_alike = self.terms.len() == other.terms.len()
            && self.terms.iter().all(|term| other.terms.contains(term))
            && self.index.map(kind) == other.index.map(kind);
        is_alike.then(|| other.offset.checked_sub(self.offset)).flatten()
    }
}

impl<'a> Splitter<'a> {
    fn split(address: Value, hopeful: Option<(Block, &'a LaneShapes)>) -> Location {
        let mut splitter = Self { location: Location::default(), hopeful, steps: 0 };
        splitter.add(address, 1, Extension::None);
        splitter.location.terms.retain(|term| term.factor != 0);
        splitter.location
    }

    fn add(&mut self, value: Value, factor: i64, extension: Extension) {
        if let Some(number) = constant(value, extension) {
            self.location.offset = self.location.offset.wrapping_add(number.wrapping_mul(factor));
            return;
        }
        self.steps += 1;
        if self.steps <= MOST_STEPS && self.follow(value, factor, extension).is_some() {
            return;
        }
        let terms = &mut self.location.terms;
        match terms.iter_mut().find(|term| term.value == value && term.extension == extension) {
            Some(term) => term.factor = term.factor.wrapping_add(factor),
            None => terms.push(Term { value, extension, factor }),
        }
    }

    /// Adds the operands of `value` in its place, or gives `None` and adds nothing.
    fn follow(&mut self, value: Value, factor: i64, extension: Extension) -> Option<()> {
        use Opcode::*;
        let distributes = match extension {
            Extension::Signed => value.never_wraps(true),
            Extension::Unsigned => value.never_wraps(false),
            Extension::None | Extension::Wrapping => true,
        };
        let opcode = value.opcode().filter(|_| distributes)?;
        let mut add = |index, times: i64| {
            self.add(value.operand(index), factor.wrapping_mul(times), extension);
        };
        match opcode {
            Or if !(value.is_instruction() && value.is_disjoint()) => return None,
            Add | Or | Sub => {
                add(0, 1);
                add(1, if opcode == Sub { -1 } else { 1 });
            }
            Mul => add(0, constant(value.operand(1), extension)?),
            Shl => add(0, 1i64.checked_shl(value.operand(1).as_int()?.try_into().ok()?)?),
            AddrSpaceCast => add(0, 1),
            Gep => self.follow_element(value),
            SExt | ZExt if extension == Extension::None && value.is_instruction() => {
                self.follow_extension(value, factor);
            }
            _ => return None,
        }
        Some(())
    }

    fn follow_element(&mut self, gep: Value) {
        self.add(gep.operand(0), 1, Extension::None);
        let mut ty = gep.indexed_type();
        for (depth, index) in gep.operands().skip(1).enumerate() {
            let mut step = ty.size() as i64;
            if depth > 0 {
                (ty, step) = ty.member(index.as_int().unwrap_or(1));
            }
            match index.ty().size() {
                _ if depth > 0 && index.as_int().is_some() => {
                    self.location.offset = self.location.offset.wrapping_add(step);
                }
                8.. => self.add(index, step, Extension::None),
                _ => self.add(index, step, Extension::Signed),
            }
        }
    }

    fn follow_extension(&mut self, extended: Value, factor: i64) {
        let (value, is_signed) = (extended.operand(0), extended.is_signed());
        let is_hopeful = self.hopeful.is_some_and(|(block, shapes)| {
            extended.block() == block && !shapes.of(value).is_uniform() && value.ty().size() == 4
        });
        if !is_hopeful || factor == 0 {
            let extension = if is_signed { Extension::Signed } else { Extension::Unsigned };
            return self.add(value, factor, extension);
        }
        self.hopeful = None;
        let before = self.location.offset;
        self.add(value, factor, Extension::Wrapping);
        let constant = self.location.offset.wrapping_sub(before).wrapping_div(factor);
        self.location.index = Some(Index { value, is_signed, factor, constant });
    }
}

fn constant(value: Value, extension: Extension) -> Option<i64> {
    let (number, unused) = (value.as_int()?, 64 - value.ty().bits()?);
    let unsigned = ((number << unused) as u64 >> unused) as i64;
    Some(if extension == Extension::Unsigned { unsigned } else { number })
}
