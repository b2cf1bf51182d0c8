//! A buffer's copies in host and device memory, and which of them hold the current value of each
//! byte.
//!
//! Copies are allocated on first use. A memory space has one, unless an element type needs an
//! alignment that this copy lacks: the program's memory often has less than a wide `vec` needs, and
//! a sub-buffer may start anywhere.

use crate::device;
use crate::device::MemorySpace;
use crate::error::{Result, failure};
use crate::memory::RuntimeMemory;
use offload_rt::MemoryKind;
use smallvec::{SmallVec, smallvec};
use std::collections::BTreeMap;
use std::ops::Range;

// A buffer may need a copy on the host and one on each GPU.
const _: () = assert!(MemorySpace::MAX_GPUS < Slot::COUNT);

/// The byte at `offset` in the buffer must have an address that is a multiple of `align`.
#[derive(Clone, Copy)]
pub struct Alignment {
    pub offset: usize,
    /// A power of two.
    pub align: usize,
}

impl Alignment {
    #[inline]
    fn holds_at(self, address: usize) -> bool {
        (address + self.offset) & (self.align - 1) == 0
    }
}

struct BufferCopy {
    space: MemorySpace,
    /// 0 in the first slot, until something needs it.
    address: usize,
    /// Absent for the origin.
    block: Option<RuntimeMemory>,
}

pub struct Copies {
    bytes: usize,
    /// The largest alignment that any element type needs at the buffer's first byte.
    align: usize,
    /// The host memory that the program gave, or 0. It is the first slot, unless a copy has
    /// replaced it to protect it from writes.
    origin: usize,
    /// Whether the origin must be left as it is, so that the first write makes a copy of it.
    pub protects_origin: bool,
    /// If so, commands may still be writing the origin, and it is too late to replace it with a
    /// copy.
    origin_was_written: bool,
    slots: SmallVec<[BufferCopy; 2]>,
}

impl Copies {
    pub fn new(bytes: usize, align: usize, origin: usize, protects_origin: bool) -> Self {
        let slots =
            smallvec![BufferCopy { space: MemorySpace::HOST, address: origin, block: None }];
        Self { bytes, align, origin, protects_origin, origin_was_written: false, slots }
    }

    /// With `block` as the first slot, wherever that is, and no origin.
    pub fn only(block: RuntimeMemory) -> Self {
        let mut copies = Self::new(block.bytes, 1, 0, false);
        (copies.slots[0].address, copies.slots[0].block) = (block.address, Some(block));
        copies
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn origin(&self) -> usize {
        self.origin
    }

    /// Whether the first slot is somewhere else than the origin, or will be once it is written.
    pub fn bypasses_origin(&self) -> bool {
        self.protects_origin || self.slots[0].block.is_some()
    }

    /// Raises the alignment of the shared copy to suit `need`, so that users of different types
    /// need no transfers between them. A sub-buffer at a misaligned offset gets its own copy
    /// instead.
    pub fn expect(&mut self, need: Alignment) {
        if need.holds_at(0) {
            self.align = self.align.max(need.align);
        }
    }

    #[inline]
    pub fn address(&self, slot: Slot) -> usize {
        self.slots[slot.index()].address
    }

    pub fn space(&self, slot: Slot) -> MemorySpace {
        self.slots[slot.index()].space
    }

    pub fn suits(&self, slot: Slot, need: Alignment) -> bool {
        let BufferCopy { address, block, .. } = &self.slots[slot.index()];
        // A copy that later replaces the origin is aligned at offset 0, and must suit `need` too.
        let may_move = self.protects_origin && block.is_none();
        need.holds_at(*address) && (!may_move || need.holds_at(0))
    }

    #[inline]
    pub fn slots_in(&self, space: MemorySpace) -> impl Iterator<Item = Slot> {
        (0..self.slots.len()).map(Slot::new).filter(move |slot| self.space(*slot) == space)
    }

    /// A copy in `space` that suits `need`, and may be written if `writes`.
    #[inline]
    pub fn choose(&mut self, space: MemorySpace, need: Alignment, writes: bool) -> Result<Slot> {
        let need = if need.holds_at(0) { Alignment { offset: 0, align: self.align } } else { need };
        let Some(slot) = self.slots_in(space).find(|slot| self.suits(*slot, need)) else {
            return self.add(space, need);
        };
        self.provide(slot, writes).map(|()| slot)
    }

    /// Makes sure that `slot` has memory, which may be written if `writes`.
    #[inline]
    pub fn provide(&mut self, slot: Slot, writes: bool) -> Result<()> {
        let BufferCopy { address, block: None, .. } = self.slots[slot.index()] else {
            return Ok(());
        };
        if address == 0 || writes && self.protects_origin && !self.origin_was_written {
            return self.replace_origin();
        }
        self.origin_was_written |= writes;
        Ok(())
    }

    /// Makes the first slot writable without a device's help, which there may be none to give at
    /// exit. Memory that it needs for that is never freed.
    pub fn provide_at_exit(&mut self) {
        let BufferCopy { address, block: None, .. } = &mut self.slots[0] else { return };
        if *address == 0 || self.protects_origin && !self.origin_was_written {
            let memory = vec![0u8; self.bytes + self.align].leak().as_mut_ptr();
            let memory = memory.wrapping_add(memory.addr().wrapping_neg() % self.align);
            if self.origin != 0 {
                // SAFETY: both hold the whole buffer, and nothing writes the origin.
                unsafe { memory.copy_from(self.origin as *const u8, self.bytes) };
            }
            *address = memory as usize;
        }
        self.origin_was_written = true;
    }

    #[cold]
    fn replace_origin(&mut self) -> Result<()> {
        let memory =
            self.allocate(MemorySpace::HOST, Alignment { offset: 0, align: self.align })?;
        if self.origin != 0 {
            let (to, from) = (memory.address as *mut u8, self.origin as *const u8);
            // SAFETY: both hold the whole buffer, and nothing writes the origin.
            unsafe {
                offload_rt::copy(device_for(MemorySpace::HOST)?.offload, to, from, self.bytes)
            }?;
        }
        self.slots[0] = memory;
        Ok(())
    }

    #[cold]
    fn add(&mut self, space: MemorySpace, need: Alignment) -> Result<Slot> {
        if self.slots.len() == Slot::COUNT {
            return Err(failure!(
                MemoryAllocation,
                "a buffer needs more than {} copies for sub-buffers that are not aligned for their \
                 types; start the one at byte {} at a multiple of {}",
                Slot::COUNT,
                need.offset,
                need.align
            ));
        }
        let memory = self.allocate(space, need)?;
        self.slots.push(memory);
        Ok(Slot::new(self.slots.len() - 1))
    }

    fn allocate(&self, space: MemorySpace, need: Alignment) -> Result<BufferCopy> {
        let kind = if space == MemorySpace::HOST { MemoryKind::Host } else { MemoryKind::Device };
        let padding = need.offset.wrapping_neg() % need.align;
        let bytes = self.bytes.saturating_add(padding);
        let block = RuntimeMemory::new(device_for(space)?.offload, kind, bytes, need.align)?;
        Ok(BufferCopy { space, address: block.address + padding, block: Some(block) })
    }
}

/// The device that allocates and copies in `space`. The CPU is last. Without it, a GPU serves.
pub fn device_for(space: MemorySpace) -> Result<&'static device::Device> {
    let devices = device::all()?;
    Ok(devices[space.device_index().unwrap_or(devices.len() - 1)])
}

/// The number of one of a buffer's copies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot(u32);

impl Slot {
    /// On the host, and the program's own memory if it gave any.
    pub const FIRST: Self = Self(0);
    pub const COUNT: usize = u64::BITS as usize;

    pub fn new(index: usize) -> Self {
        Self(index as u32)
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }

    fn bit(self) -> u64 {
        1 << self.0
    }
}

/// Divides the buffer into runs of bytes, each with a bit for every slot that holds its current
/// value. A run that was never initialised has no bits.
pub struct Residency {
    bytes: usize,
    first: u64,
    /// The runs after the first, by their starts. Most buffers have none.
    later: BTreeMap<usize, u64>,
}

impl Residency {
    pub fn new(bytes: usize, holder: Option<Slot>) -> Self {
        Self { bytes, first: holder.map_or(0, Slot::bit), later: BTreeMap::new() }
    }

    /// The first part of `span` that has a value which `slot` lacks, and where to get it. The first
    /// slot is the last choice, since it is often pageable.
    #[inline]
    pub fn first_stale(&self, span: &Range<usize>, slot: Slot) -> Option<(Range<usize>, Slot)> {
        if self.later.is_empty() && self.first & slot.bit() != 0 {
            return None;
        }
        let mut stale = self.runs(span).filter(|(_, held)| *held != 0 && held & slot.bit() == 0);
        stale.next().map(|(run, held)| (run, Slot(held.ilog2())))
    }

    pub fn copied_to(&mut self, span: &Range<usize>, slot: Slot) {
        self.update(span, |held| held | slot.bit());
    }

    #[inline]
    pub fn written_at(&mut self, span: &Range<usize>, slot: Slot) {
        let is_alone = self.later.is_empty() && self.first == slot.bit();
        if !is_alone && self.runs(span).any(|(_, held)| held != slot.bit()) {
            self.update(span, |_| slot.bit());
        }
    }

    fn holders_at(&self, position: usize) -> u64 {
        self.later.range(..=position).next_back().map_or(self.first, |(_, held)| *held)
    }

    fn runs(&self, span: &Range<usize>) -> impl Iterator<Item = (Range<usize>, u64)> {
        let mut current = (span.start, self.holders_at(span.start));
        let starts = self.later.range(span.clone()).map(|(start, held)| (*start, *held));
        starts.chain([(span.end, 0)]).filter_map(move |next| {
            let (start, held) = std::mem::replace(&mut current, next);
            (start < next.0).then_some((start..next.0, held))
        })
    }

    fn update(&mut self, span: &Range<usize>, change: impl Fn(u64) -> u64) {
        let following = self.holders_at(span.end);
        let (mut start, mut held) = (span.start, self.holders_at(span.start));
        while start < span.end {
            let next = self.later.range(start + 1..span.end).next();
            let next = next.map_or((span.end, following), |(start, held)| (*start, *held));
            self.start_run(start, change(held));
            (start, held) = next;
        }
        if span.end < self.bytes {
            self.start_run(span.end, following);
        }
    }

    /// Starts a run at `start`, or continues the one before if that has the same holders.
    fn start_run(&mut self, start: usize, held: u64) {
        match start.checked_sub(1) {
            None => self.first = held,
            Some(before) if self.holders_at(before) == held => _ = self.later.remove(&start),
            Some(_) => _ = self.later.insert(start, held),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each slot holds a version of each byte, and a reader must always find the latest.
    #[test]
    fn readers_see_the_last_write_and_nothing_is_copied_twice() {
        const BYTES: usize = 24;
        let mut random = fastrand::Rng::with_seed(7);
        let mut residency = Residency::new(BYTES, None);
        let (mut latest, mut copies) = ([0; BYTES], [[0; BYTES]; 3]);
        for version in 1..5000 {
            let start = random.usize(0..=BYTES);
            let (span, slot) = (start..random.usize(start..=BYTES), Slot(random.u32(0..3)));
            let here = slot.0 as usize;
            while let Some((run, from)) = residency.first_stale(&span, slot) {
                for byte in run.clone() {
                    assert_ne!(copies[here][byte], latest[byte]);
                    copies[here][byte] = copies[from.0 as usize][byte];
                }
                residency.copied_to(&run, slot);
            }
            assert_eq!(copies[here][span.clone()], latest[span.clone()]);
            if random.bool() {
                residency.written_at(&span, slot);
                copies[here][span.clone()].fill(version);
                latest[span].fill(version);
            }
            let holders = Vec::from_iter(residency.runs(&(0..BYTES)).map(|(_, held)| held));
            assert!(holders.is_sorted_by(|a, b| a != b));
        }
    }
}
