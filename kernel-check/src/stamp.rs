//! The shadow of memory: who last read and wrote each word, and which bytes hold a value.

use crate::lock;
use crate::pages::Pages;
use crate::report::Failure;
use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex};

/// The bytes that one [`Cell`] stands for.
pub const WORD: usize = 4;

/// Each byte whose writes are tracked has a *state* byte. New memory has this one.
pub const UNWRITTEN: u8 = 0;
/// The state of a byte that holds a value.
pub const WRITTEN: u8 = 0xff;
/// Any other state is that of a copy of unwritten memory. Its low bits are the number of the target
/// that it came from, or this.
pub const ANY_TARGET: u8 = 0x7e;
/// Set in such a state if the byte was computed and not just copied.
pub const COMPUTED: u8 = 0x80;

/// The latest write of a word, and the first read that nothing has been ordered after.
#[repr(C)]
pub struct Cell {
    pub write: AtomicU64,
    pub read: AtomicU64,
}

/// One access. From the top, it has 32 bits of the work-item's serial number, 16 of its time, 10 of
/// the place, two flags, and a bit for each byte of the word.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Stamp(pub u64);

impl Stamp {
    pub const BYTES: u64 = 0xf;
    pub const ATOMIC: u64 = 1 << 4;
    /// Set if several work-items have stored this same value.
    pub const REPEATED: u64 = 1 << 5;
    /// In a cell's `read`, that flag marks a plain write whose place an atomic one has taken.
    pub const DISPLACED: u64 = Self::REPEATED;
    const PLACES: u32 = 1 << 10;
    /// Later times are stamped as this one, which any wait then orders.
    const LAST_TIME: u32 = 0xffff;

    #[inline]
    pub fn new(serial: u32, time: u32) -> Self {
        Self(u64::from(serial) << 32 | u64::from(time.min(Self::LAST_TIME)) << 16)
    }

    #[inline]
    pub fn at(self, place: u32) -> Self {
        Self(self.0 | if place < Self::PLACES { u64::from(place) << 6 } else { 0 })
    }

    #[inline]
    pub fn serial(self) -> u32 {
        (self.0 >> 32) as u32
    }

    #[inline]
    pub fn time(self) -> u32 {
        u32::from((self.0 >> 16) as u16)
    }

    pub fn place(self) -> u32 {
        (self.0 >> 6) as u32 % Self::PLACES
    }

    #[inline]
    pub fn has(self, bits: u64) -> bool {
        self.0 & bits != 0
    }

    /// The stamp that replaces `earlier`. It keeps the bytes of one from the same moment.
    #[inline]
    pub fn over(self, earlier: Self) -> u64 {
        let is_alike = (self.0 ^ earlier.0) & !0xffef == 0;
        self.0 | if is_alike { earlier.0 & Self::BYTES } else { 0 }
    }
}

/// The cells that hold `bytes` of shadowed memory, each with the bits of those that it holds.
#[inline(always)]
pub fn words(bytes: Range<usize>) -> impl Iterator<Item = (usize, u64)> {
    (bytes.start / WORD..bytes.end.div_ceil(WORD)).map(move |word| {
        let from = bytes.start.saturating_sub(word * WORD);
        let to = (bytes.end - word * WORD).min(WORD);
        (word, (1 << to) - (1 << from))
    })
}

/// The serial numbers of some work-items.
#[derive(Clone, Copy, Default)]
pub struct Serials {
    pub start: u32,
    pub count: u32,
}

impl Serials {
    #[inline]
    pub fn contains(self, serial: u32) -> bool {
        serial.wrapping_sub(self.start) < self.count
    }

    /// Takes numbers for a launch, and gives their *era*. A new era begins whenever the numbers run
    /// out. A launch with more work-items than any era has gets none.
    pub fn reserve(items: u64) -> (u64, Self) {
        static NEXT: Mutex<(u64, u32)> = Mutex::new((0, 1));
        let count = u32::try_from(items).ok().filter(|count| *count < u32::MAX).unwrap_or(0);
        let (era, next) = &mut *lock(&NEXT);
        if next.checked_add(count).is_none() {
            (*era, *next) = (*era + 1, 1);
        }
        *next += count;
        (*era, Self { start: *next - count, count })
    }
}

/// The cells of one block of memory, which are made when a kernel first uses it.
pub struct Cells {
    bytes: usize,
    of_era: Mutex<Option<(u64, Arc<Pages>)>>,
}

impl Cells {
    pub fn new(bytes: usize) -> Self {
        Self { bytes, of_era: Mutex::new(None) }
    }

    pub fn room_for(bytes: usize) -> usize {
        bytes.div_ceil(WORD).saturating_mul(size_of::<Cell>())
    }

    pub fn existing(&self, era: u64) -> Option<Arc<Pages>> {
        lock(&self.of_era).as_ref().filter(|(own, _)| *own == era).map(|(_, pages)| pages.clone())
    }

    pub fn in_era(&self, era: u64) -> Result<Arc<Pages>, Failure> {
        let mut of_era = lock(&self.of_era);
        match &*of_era {
            Some((own, pages)) if *own == era => Ok(pages.clone()),
            _ => {
                let pages = Arc::new(Pages::zeroed(Self::room_for(self.bytes))?);
                Ok(of_era.insert((era, pages)).1.clone())
            }
        }
    }

    pub fn release(&self) {
        *lock(&self.of_era) = None;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_access_is_split_at_words() {
        assert_eq!(Vec::from_iter(words(4..8)), [(1, 0b1111)]);
        assert_eq!(Vec::from_iter(words(5..6)), [(1, 0b0010)]);
        assert_eq!(Vec::from_iter(words(3..10)), [(0, 0b1000), (1, 0b1111), (2, 0b0011)]);
    }

    #[test]
    fn stamps_saturate_and_merge() {
        let stamp = Stamp::new(u32::MAX, 1 << 20).at(1023);
        assert_eq!((stamp.serial(), stamp.time(), stamp.place()), (u32::MAX, 0xffff, 1023));
        assert_eq!(Stamp::new(1, 1).at(1024).place(), 0);
        let bytes = |time, bits| Stamp(Stamp::new(7, time).0 | bits);
        assert_eq!(bytes(2, 1).over(bytes(2, 4)), bytes(2, 5).0);
        assert_eq!(bytes(2, 1).over(bytes(1, 4)), bytes(2, 1).0);
    }

    #[test]
    fn numbers_that_run_out_begin_an_era() {
        let (first, _) = Serials::reserve(3 << 30);
        let (second, serials) = Serials::reserve(3 << 30);
        assert_eq!((second, serials.start), (first + 1, 1));
        assert_eq!(Serials::reserve(1 << 40).1.count, 0);
    }
}
