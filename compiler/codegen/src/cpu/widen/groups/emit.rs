//! Emits a group for all lanes.
//!
//! Its bytes are moved as *words* of one size, from which shifts take the members. Stores write just
//! the members' bytes. Loads also read the short gaps between bytes that the lanes do read, and the
//! rest of an aligned word, neither of which can fault.

use super::super::wide::{Lanes, Wide, truth};
use super::super::{Widening, lanes, memory, places};
use super::location::Index;
use super::{CHUNK, Group, LARGEST_RECORD, Member, element, shuffles};
use crate::llvm::{Compare, Opcode, Type, Value};

/// Up to this many words apart, loading all and dropping the rest beats loading each lane's.
const WIDEST_GAP: i64 = 4;

/// The words that hold each lane's members.
#[derive(Clone, Copy)]
struct Words {
    size: i64,
    count: i64,
}

impl Words {
    fn ty(self) -> Type {
        Type::int(8 * self.size as u32)
    }

    fn bytes(self) -> i64 {
        self.size * self.count
    }
}

impl Group {
    fn words(&self) -> Words {
        let (first, stride) = (self.members[0].access, self.stride.unwrap_or(0));
        let mut bytes = self.end() - self.start();
        let whole = (bytes as u64).next_power_of_two() as i64;
        let is_aligned = |to: i64| i64::from(first.align()) >= to && stride % to == 0;
        if self.is_load() && whole <= CHUNK {
            let sizes =
                [whole, 4].into_iter().filter(|size| *size == stride || self.members.len() > 1);
            bytes = sizes.filter(|size| is_aligned(*size)).fold(bytes, i64::max);
        }
        let is_record = stride.unsigned_abs() <= LARGEST_RECORD as u64 && stride != 0;
        let all_long = self.members.iter().all(|member| member.end() - member.offset == 8);
        let suits = |size: &i64| {
            let is_whole = *size == bytes && (!is_record || stride.abs() == bytes);
            bytes % size == 0
                && (*size < 8 || all_long || is_whole)
                && (!is_record || stride % size == 0)
        };
        let size = [8, 4, 2].into_iter().find(suits).unwrap_or(1);
        Words { size, count: bytes / size }
    }

    /// Whether the lanes' words are close enough to be moved as one block.
    pub(super) fn is_dense(&self) -> bool {
        let (words, Some(stride)) = (self.words(), self.stride.map(i64::saturating_abs)) else {
            return false;
        };
        let is_near = stride <= LARGEST_RECORD && stride <= WIDEST_GAP * words.size;
        stride == words.bytes() || (self.is_load() && is_near && stride % words.size == 0)
    }

    /// Whether to move one block. Without shuffles across whole registers, it is cheaper to put each
    /// lane's chunk in its place as it is loaded or stored.
    fn moves_block(&self, register_bytes: u32) -> bool {
        let words = self.words();
        let is_chunked = words.bytes() % CHUNK == 0 && register_bytes < 64;
        self.is_dense() && !is_chunked && words.count <= 2 * WIDEST_GAP
    }

    /// What each member costs in scalar code, which can also move neighbouring words at once.
    pub fn scalar_cost(&self) -> f64 {
        let is_vector = self.words().count == self.members.len() as i64 && self.members.len() > 1;
        if is_vector { 0.5 } else { 1.0 }
    }

    /// What each member costs for all lanes, in simple instructions.
    pub fn cost(&self, width: f64, register_bytes: u32, is_masked: bool) -> f64 {
        let (words, members) = (self.words(), self.members.len() as f64);
        let registers =
            |bytes: i64| (bytes as f64 * width / f64::from(register_bytes.max(8))).ceil();
        let moving = match self.stride {
            Some(stride) if stride == words.size && words.count == 1 => registers(stride),
            Some(stride) if self.moves_block(register_bytes) => 3.0 * registers(stride.abs()),
            stride => {
                let each = if stride.is_some() { 1.0 } else { 2.0 };
                let chunks = (words.bytes() as f64 / CHUNK as f64).ceil();
                each * width * chunks + 2.0 * registers(words.bytes())
            }
        };
        let unpacking = if members > words.count as f64 { registers(words.size) } else { 0.0 };
        (moving + if is_masked { 0.5 * width } else { 0.0 }) / members + unpacking
    }

    /// Gives each load with its result. `value_of` has the values that come before the leader.
    pub fn build(
        &self,
        widening: &Widening<'_>,
        lanes: Lanes<'_>,
        mut value_of: impl FnMut(Value) -> Wide,
    ) -> Vec<(Value, Value)> {
        let stores = self.members.iter().filter(|_| !self.is_load());
        let stored = stores.map(|member| value_of(member.access.operand(0))).collect();
        let address = value_of(self.anchor.address().expect("it is a load or store"));
        let index = self.index.filter(|_| self.members.iter().any(|member| member.steps != 0));
        let index = index.map(|index| (index, value_of(index.value)));
        let emitter =
            Emitter { group: self, widening, lanes, words: self.words(), address, index, stored };
        let results =
            lanes.b.either_all(emitter.stays_in_order(), || emitter.together(), || emitter.apart());
        self.members.iter().map(|member| member.access).zip(results).collect()
    }
}

/// The methods that move all members give the values of loads, and nothing for stores.
struct Emitter<'a> {
    group: &'a Group,
    widening: &'a Widening<'a>,
    lanes: Lanes<'a>,
    words: Words,
    /// The anchor's.
    address: Wide,
    index: Option<(Index, Wide)>,
    stored: Vec<Wide>,
}

impl Emitter<'_> {
    /// Whether no member's index wraps away from the anchor's.
    fn stays_in_order(&self) -> Value {
        let Some((index, value)) = self.index else { return truth(true) };
        let (lanes, b) = (self.lanes, self.lanes.b);
        let steps = || self.group.members.iter().map(|member| member.steps).chain([0]);
        let ends = [steps().min(), steps().max()].map(|end| self.moved(value, end.unwrap_or(0)));
        let how = if index.is_signed { Compare::Less } else { Compare::Below };
        b.not(lanes.any(lanes.among(b.compare(how, ends[1], ends[0]))))
    }

    fn moved(&self, index: Wide, steps: i64) -> Value {
        let steps = self.lanes.b.splat(Value::i32(steps as u32), self.lanes.width);
        self.lanes.b.binary(Opcode::Add, self.lanes.spread(index), steps)
    }

    /// Makes each member's own access for each lane. It is the least code, for what seldom runs.
    fn apart(&self) -> Vec<Value> {
        let (lanes, b) = (self.lanes, self.lanes.b);
        let one = |(at, member): (usize, &Member)| {
            let mut address = lanes.displace(self.address, member.offset);
            if let Some((index, value)) = self.index.filter(|_| member.steps != 0) {
                let long = |value: i64| b.splat(Value::i64(value as u64), lanes.width);
                let how = if index.is_signed { Opcode::SExt } else { Opcode::ZExt };
                let [own, anchors] =
                    [member.steps, 0].map(|by| b.cast(how, self.moved(value, by), long(0).ty()));
                let lost =
                    b.binary(Opcode::Sub, b.binary(Opcode::Sub, own, anchors), long(member.steps));
                let lost = b.binary(Opcode::Mul, lost, long(index.factor));
                address = Wide::varying(b.displace(lanes.spread(address), lost));
            }
            let operands: Vec<_> =
                self.stored.get(at).copied().into_iter().chain([address]).collect();
            lanes::in_a_loop(lanes, member.access, &operands)
        };
        let results: Vec<_> = self.group.members.iter().enumerate().map(one).collect();
        if self.group.is_load() { results } else { Vec::new() }
    }

    fn together(&self) -> Vec<Value> {
        let (lanes, b, group) = (self.lanes, self.lanes.b, self.group);
        let start = lanes.displace(self.address, group.start());
        let stored = (!group.is_load()).then(|| self.pack());
        let stored = stored.as_deref();
        let is_guessed = self.widening.is_guessed(group.anchor);
        let is_spaced = group.is_dense() && group.stride != Some(self.words.size);
        if self.words.count == 1 && !is_spaced {
            return self.unpack(&self.as_one_word(start, stored.map(|words| words[0])));
        }
        let is_block = group.moves_block(self.widening.unit.bytes);
        let has_room = self.widening.is_thorough || lanes.width <= lanes::MOST_COPIES;
        if !is_block && !has_room {
            return self.apart();
        }
        let scattered = || self.unpack(&self.lane_by_lane(lanes, start, stored));
        let Some(progression) = start.progression else { return scattered() };
        let regular = || {
            self.unpack(&match is_block {
                true => self.as_block(progression.base, progression.stride, stored),
                false => {
                    let start = Wide::linear(progression.base, progression.stride);
                    self.lane_by_lane(lanes.with_mask(None), start, stored)
                }
            })
        };
        let is_worth_code = self.widening.is_thorough || (has_room && group.members.len() > 1);
        let otherwise = || match is_guessed || (lanes.mask.is_some() && is_worth_code) {
            true => scattered(),
            false => self.apart(),
        };
        // With lanes off, the gaps may not all be inside the object.
        let is_regular = match lanes.mask {
            Some(_) => b.binary(Opcode::And, progression.holds, lanes.is_full()),
            None => progression.holds,
        };
        b.either_all(is_regular, regular, otherwise)
    }

    /// A load of `ty`, or a store of `value`, which claims no more alignment than every member has.
    fn access(&self, place: Value, value: Option<Value>, ty: Type) -> Value {
        let b = self.lanes.b;
        let access = value.map_or_else(|| b.load(ty, place), |value| b.store(value, place));
        let aligns = self.group.members.iter().map(|member| member.access.align());
        access.set_align(aligns.fold(self.words.size as u32, u32::min));
        access
    }

    fn as_one_word(&self, start: Wide, stored: Option<Value>) -> Vec<Value> {
        let (ty, place) = (self.words.ty(), self.group.anchor.address().expect("it has one").ty());
        let model = self.access(place.poison(), stored.map(|_| ty.poison()), ty);
        let operands: Vec<_> = stored.map(Wide::varying).into_iter().chain([start]).collect();
        let result =
            memory::build_like(self.widening, self.lanes, self.group.anchor, model, &operands);
        model.discard();
        stored.is_none().then_some(result).into_iter().collect()
    }

    /// Moves the words of all lanes at once, from lane 0's first word at `start`.
    fn as_block(&self, start: Value, stride: i64, stored: Option<&[Value]>) -> Vec<Value> {
        let (b, Words { size, count }) = (self.lanes.b, self.words);
        let (gap, width) = (stride / size, i64::from(self.lanes.width));
        let (lowest, length) = ((gap * (width - 1)).min(0), gap.abs() * (width - 1) + count);
        let access = |from: i64, length: i64, value| {
            let place = b.displace(start, Value::i64(((lowest + from) * size) as u64));
            self.access(place, value, self.words.ty().vector(length as u32))
        };
        if let Some(words) = stored {
            access(0, length, Some(shuffles::interleave(b, words, gap < 0)));
            return Vec::new();
        }
        // The gap after the last lane may be outside the object, so the upper half is loaded early.
        let (half, early) = (gap.abs() * width / 2, (gap.abs() - count).max(0));
        let block = match early {
            0 => access(0, length, None),
            _ => shuffles::concatenate(b, &[0, half - early].map(|from| access(from, half, None))),
        };
        let position = |lane: i64, word: i64| match lane * gap + word - lowest {
            at if at >= half => at + early,
            at => at,
        };
        let word = |word: i64| {
            let positions = (0..width).map(|lane| position(lane, word));
            if !matches!(stride, 2 | 4) || gap < count {
                return shuffles::take(b, block, positions.map(|at| at as usize));
            }
            // Each lane's words are in its own element of the block.
            let record = Type::int(8 * stride as u32);
            let shifts = record.constants(positions.map(|at| (8 * size * (at % gap)) as u64));
            let records = b.cast(Opcode::BitCast, block, shifts.ty());
            b.convert(b.binary(Opcode::LShr, records, shifts), self.lanes.widen(self.words.ty()))
        };
        (0..count).map(word).collect()
    }

    /// An access for each chunk of each lane.
    fn lane_by_lane(&self, lanes: Lanes<'_>, start: Wide, stored: Option<&[Value]>) -> Vec<Value> {
        let (b, Words { size, count }) = (lanes.b, self.words);
        let places = places::of(lanes, start, self.words.bytes() as u64, stored.is_none());
        let mut loaded = Vec::new();
        for first in (0..count as usize).step_by((CHUNK / size) as usize) {
            let length = (count as usize - first).min((CHUNK / size) as usize);
            let values = stored.map(|words| shuffles::by_lane(b, &words[first..first + length]));
            let access = |(lane, place): (usize, &Value)| {
                let place = b.displace(*place, Value::i64(first as u64 * size as u64));
                let value = values.as_ref().map(|values| values[lane]);
                self.access(place, value, self.words.ty().vector(length as u32))
            };
            let accesses: Vec<_> = places.iter().enumerate().map(access).collect();
            if stored.is_none() {
                loaded.extend(shuffles::by_word(b, &accesses));
            }
        }
        loaded
    }

    /// The words that `member` lies in, each with how many bytes after the member it starts.
    fn words_of(&self, member: &Member) -> impl Iterator<Item = (usize, i64)> {
        let (size, start) = (self.words.size, self.group.start());
        let (offset, end) = (member.offset - start, member.end() - start);
        (offset / size..=(end - 1) / size).map(move |word| (word as usize, word * size - offset))
    }

    /// The integers in `value`, moved up by `bytes` or down by their negative, as ones of type `to`.
    fn shifted(&self, value: Value, bytes: i64, to: Type) -> Value {
        let (lanes, b) = (self.lanes, self.lanes.b);
        let shift = |how, value: Value, bytes: i64| {
            let by = value.ty().member(0).0.constant(8 * bytes.unsigned_abs());
            if bytes > 0 { b.binary(how, value, b.splat(by, lanes.width)) } else { value }
        };
        shift(Opcode::Shl, b.convert(shift(Opcode::LShr, value, -bytes), lanes.widen(to)), bytes)
    }

    fn unpack(&self, words: &[Value]) -> Vec<Value> {
        let (lanes, b) = (self.lanes, self.lanes.b);
        let member = |member: &Member| {
            let parts = self.words_of(member);
            let parts = parts.map(|(word, after)| self.shifted(words[word], after, bits(member)));
            let whole = parts.reduce(|low, high| b.binary(Opcode::Or, low, high));
            let whole = whole.expect("a member has bytes");
            b.cast(Opcode::BitCast, whole, lanes.widen(member.access.ty()))
        };
        self.group.members.iter().filter(|_| self.group.is_load()).map(member).collect()
    }

    fn pack(&self) -> Vec<Value> {
        let (lanes, b, ty) = (self.lanes, self.lanes.b, self.words.ty());
        let mut words: Vec<Option<Value>> = vec![None; self.words.count as usize];
        for (member, value) in self.group.members.iter().zip(&self.stored) {
            // Poison must not spread to the members that share its word.
            let shares = member.end() - member.offset < self.words.size;
            let value = if shares { b.freeze(lanes.spread(*value)) } else { lanes.spread(*value) };
            let value = b.cast(Opcode::BitCast, value, lanes.widen(bits(member)));
            for (word, after) in self.words_of(member) {
                let part = self.shifted(value, -after, ty);
                words[word] = Some(words[word].map_or(part, |low| b.binary(Opcode::Or, low, part)));
            }
        }
        words.into_iter().map(|word| word.expect("stores leave no gaps")).collect()
    }
}

/// The integer type of a member's size.
fn bits(member: &Member) -> Type {
    Type::int(8 * element(member.access).size() as u32)
}
