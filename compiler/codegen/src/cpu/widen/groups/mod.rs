//! Finds the loads or stores of a block that one work-item makes to neighbouring bytes, such as the
//! fields of a struct, so that all lanes can move them with a few wide accesses and shuffles.
//!
//! A group's loads all happen where its first one was, and its stores where its last one was.

mod emit;
pub mod location;
mod shuffles;

use super::aliasing::{self, Aliasing, Object};
use super::flow::Flow;
use super::memory::element;
use super::outline::Body;
use super::shape::LaneShapes;
use crate::llvm::{Block, Opcode, Type, Value};
use location::{Index, Location};
use std::collections::HashMap;

/// The bytes of one lane that are moved at once. Shuffles within this many are the cheapest.
pub const CHUNK: i64 = 16;
/// Records up to this size are kept whole, since the lanes' records can be moved together.
const LARGEST_RECORD: i64 = 32;
const CACHE_LINE: u64 = 64;
/// The most unfinished groups, and the most stores that a load may pass. It keeps the search linear.
const WINDOW: usize = 48;

/// A load or store in a group.
#[derive(Clone, Copy)]
struct Member {
    access: Value,
    /// Its place in the block.
    position: usize,
    /// The bytes from the group's anchor.
    offset: i64,
    /// How far its index is from the anchor's, if the offset holds only unless that wraps.
    steps: i64,
}

impl Member {
    fn end(self) -> i64 {
        self.offset + element(self.access).size() as i64
    }
}

#[derive(Clone)]
pub struct Group {
    /// The access from whose address the others' follow. It comes before them.
    anchor: Value,
    /// The anchor's index, if some member's may wrap away from it.
    index: Option<Index>,
    /// In the order of their addresses. Stores leave no gaps.
    members: Vec<Member>,
    /// The bytes from each lane's addresses to the next lane's, if that is likely or sure.
    stride: Option<i64>,
}

#[derive(Default)]
pub struct Groups {
    all: Vec<Group>,
    of_access: HashMap<Value, usize>,
}

impl Groups {
    pub fn of(body: &Body, flow: &Flow, shapes: &LaneShapes) -> Self {
        let aliasing = Aliasing::of(body);
        let all: Vec<_> =
            flow.blocks.iter().flat_map(|block| in_block(*block, shapes, &aliasing)).collect();
        let members = all
            .iter()
            .enumerate()
            .flat_map(|(at, group)| group.members.iter().map(move |member| (member.access, at)));
        Self { of_access: members.collect(), all }
    }

    pub fn count(&self) -> usize {
        self.all.iter().filter(|group| group.members.len() > 1).count()
    }

    /// An access of each group whose lanes are far apart, as the rows of a matrix are.
    pub fn far_apart(&self) -> impl Iterator<Item = Value> {
        let is_far = |group: &&Group| group.stride.is_none_or(|it| it.unsigned_abs() > CACHE_LINE);
        self.all.iter().filter(is_far).map(|group| group.anchor)
    }

    pub fn with(&self, access: Value) -> Option<&Group> {
        self.of_access.get(&access).map(|at| &self.all[*at])
    }
}

impl Group {
    fn is_load(&self) -> bool {
        self.anchor.is(Opcode::Load)
    }

    /// The member at which all of them happen.
    fn leader(&self) -> Member {
        let key = |member: &Member| if self.is_load() { !member.position } else { member.position };
        self.members.iter().copied().max_by_key(key).expect("a group has members")
    }

    pub fn is_led_by(&self, access: Value) -> bool {
        self.leader().access == access
    }

    fn start(&self) -> i64 {
        self.members.iter().map(|member| member.offset).min().unwrap_or(0)
    }

    fn end(&self) -> i64 {
        self.members.iter().map(|member| member.end()).max().unwrap_or(0)
    }

    /// Sorts the members, cuts stores at their gaps, and keeps the parts that gain.
    fn finish(mut self) -> Vec<Self> {
        self.members.sort_by_key(|member| member.offset);
        let runs = self.members.chunk_by(|a, b| self.is_load() || a.end() == b.offset);
        let parts = runs.map(|run| Self { members: run.to_vec(), ..self });
        parts.filter(|part| part.members.len() > 1 || part.is_dense()).collect()
    }
}

/// A plain load or store.
struct Access {
    member: Member,
    exact: Location,
    hoped_for: Location,
    objects: Vec<Object>,
    stride: Option<i64>,
}

impl Access {
    fn new(access: Value, position: usize, shapes: &LaneShapes, aliasing: &Aliasing) -> Self {
        let address = access.address().expect("it is a load or store");
        Self {
            member: Member { access, position, offset: 0, steps: 0 },
            exact: Location::exact(address),
            hoped_for: Location::hoped_for(address, access.block(), shapes),
            objects: aliasing.objects(address),
            stride: shapes.of(address).stride(),
        }
    }

    /// `other` as a member of the group that has this for its anchor.
    fn relate(&self, other: &Self) -> Option<Member> {
        if let Some(offset) = self.exact.distance_to(&other.exact) {
            return Some(Member { offset, ..other.member });
        }
        let offset = self.hoped_for.distance_to(&other.hoped_for)?;
        let steps = other.hoped_for.index?.constant.checked_sub(self.hoped_for.index?.constant)?;
        (steps.abs() <= LARGEST_RECORD).then_some(Member { offset, steps, ..other.member })
    }

    fn may_overlap(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|each| (each.member.access, &each.objects[..]));
        let size = |access: &Self| access.member.end();
        match self.relate(other) {
            Some(member) => (1 - size(other)..size(self)).contains(&member.offset),
            None => aliasing::may_overlap(own, others),
        }
    }
}

/// A group that may still grow.
struct Open<'a> {
    accesses: Vec<&'a Access>,
    group: Group,
}

impl<'a> Open<'a> {
    fn new(anchor: &'a Access) -> Self {
        let (members, index, stride) = (vec![anchor.member], anchor.hoped_for.index, anchor.stride);
        let group = Group { anchor: anchor.member.access, index, members, stride };
        Self { accesses: vec![anchor], group }
    }

    /// Takes `access` in if it is near enough.
    fn admit(&mut self, access: &'a Access) -> bool {
        let group = &mut self.group;
        let record = group.stride.map(i64::saturating_abs).filter(|size| *size <= LARGEST_RECORD);
        let limit = record.unwrap_or(CHUNK);
        // An access that is aligned for a whole record is probably its first field.
        let before = if i64::from(group.anchor.align()) >= limit { 0 } else { limit };
        let fits = |member: &Member| {
            (-before..limit).contains(&member.offset)
                && group.end().max(member.end()) - group.start().min(member.offset) <= limit
                && group.members.len() < LARGEST_RECORD as usize
        };
        let Some(member) = self.accesses[0].relate(access).filter(fits) else { return false };
        group.members.push(member);
        self.accesses.push(access);
        true
    }
}

fn in_block(block: Block, shapes: &LaneShapes, aliasing: &Aliasing) -> Vec<Group> {
    let instructions = block.instructions();
    let mut groups = Vec::new();
    // No access moves past an instruction with other effects.
    for run in instructions.split(|each| aliasing::has_other_effects(*each)) {
        if run.iter().any(|each| is_candidate(*each, shapes)) {
            let plain = run.iter().filter(|each| each.is_plain_access()).enumerate();
            let accesses: Vec<_> =
                plain.map(|(at, each)| Access::new(*each, at, shapes, aliasing)).collect();
            let stores = of_stores(&accesses, shapes);
            groups.extend(of_loads(&accesses, &stores, shapes));
            groups.extend(stores);
        }
    }
    groups
}

/// Whether it accesses numbers, which the lanes neither share nor have side by side.
fn is_candidate(access: Value, shapes: &LaneShapes) -> bool {
    let Some(address) = access.address().filter(|_| access.is_plain_access()) else { return false };
    let (ty, stride) = (element(access), shapes.of(address).stride());
    (ty.fits_a_lane() && ty != Type::int(1) && ty.space().is_none())
        && stride.is_none_or(|stride| stride != 0 && stride != ty.size() as i64)
}

fn of_stores(accesses: &[Access], shapes: &LaneShapes) -> Vec<Group> {
    let (mut open, mut closed): (Vec<Open>, Vec<Open>) = (Vec::new(), Vec::new());
    for access in accesses {
        let must_precede = |each: &mut Open| each.accesses.iter().any(|it| it.may_overlap(access));
        closed.extend(open.extract_if(.., must_precede));
        let store = access.member.access;
        if store.is(Opcode::Store)
            && is_candidate(store, shapes)
            && !open.iter_mut().any(|each| each.admit(access))
        {
            open.push(Open::new(access));
            closed.extend(open.drain(..open.len().saturating_sub(WINDOW)));
        }
    }
    closed.into_iter().chain(open).flat_map(|each| each.group.finish()).collect()
}

fn of_loads(accesses: &[Access], stores: &[Group], shapes: &LaneShapes) -> Vec<Group> {
    let moved = stores.iter().flat_map(|group| {
        let position = group.leader().position;
        group.members.iter().map(move |member| (member.position, position))
    });
    let moved: HashMap<usize, usize> = moved.collect();
    let mut open: Vec<Open> = Vec::new();
    // The stores so far, each with the position at which it will happen.
    let mut earlier: Vec<(usize, &Access)> = Vec::new();
    for access in accesses {
        let Member { access: instruction, position, .. } = access.member;
        if instruction.is(Opcode::Store) {
            let happens = moved.get(&position).copied().unwrap_or(position);
            earlier.insert(earlier.partition_point(|(at, _)| *at <= happens), (happens, access));
        } else if is_candidate(instruction, shapes) {
            let mut passed = earlier.iter().rev().enumerate();
            let obstacle =
                passed.find(|(count, (_, it))| *count == WINDOW || it.may_overlap(access));
            let is_after = |each: &&mut Open| {
                obstacle.is_none_or(|(_, (at, _))| each.accesses[0].member.position > *at)
            };
            if !open.iter_mut().rev().take(WINDOW).filter(is_after).any(|each| each.admit(access)) {
                open.push(Open::new(access));
            }
        }
    }
    open.into_iter().flat_map(|each| each.group.finish()).collect()
}
