//! The commonest loads and stores, of which there is nothing to report.
//!
//! These call nothing, so that they save no registers. They change nothing unless they succeed, and
//! [`access`](super::access) then starts again.

use super::Worker;
use super::access::read;
use super::objects::Object;
use crate::stamp::{Cell, Stamp, WORD, WRITTEN};
use device_image::checked::Access;
use std::sync::atomic::Ordering::{Relaxed, Release};

/// The offset of an ordinary access that lies within `room` bytes of its object.
#[inline(always)]
fn offset_of<const N: usize>(
    object: &Object,
    room: usize,
    address: usize,
    access: Access,
) -> Option<usize> {
    let offset = address.wrapping_sub(object.start);
    let unusual = address as u64 & Access::MISALIGNMENT | Access::VOLATILE | Access::ATOMIC;
    (offset < room && offset + N <= room && !access.has(unusual)).then_some(offset)
}

/// The cells of an access that is whole words or within one, and the bits of its bytes in each.
///
/// # Safety
/// The object has cells, and holds the access.
#[inline(always)]
unsafe fn cells_of<const N: usize>(object: &Object, offset: usize) -> Option<(&[Cell], u64)> {
    let start = object.phase + offset;
    let bytes = if N < WORD { ((1 << N) - 1) << (start % WORD) } else { Stamp::BYTES };
    // SAFETY: as the caller promises.
    let cells =
        || unsafe { std::slice::from_raw_parts(object.cells.add(start / WORD), N.div_ceil(WORD)) };
    start.is_multiple_of(N.min(WORD)).then(|| (cells(), bytes))
}

impl Worker<'_> {
    #[inline(always)]
    pub fn load_quickly<const N: usize>(
        &self,
        object: &Object,
        address: usize,
        access: Access,
    ) -> Option<u64> {
        let offset = offset_of::<N>(object, object.readable, address, access)?;
        // SAFETY: the object holds the access, and each byte has a state if any has.
        unsafe {
            let states = object.states;
            if !states.is_null() && read::<N>(states.add(offset)) != u64::MAX >> (64 - 8 * N) {
                return None;
            }
            if !object.cells.is_null() {
                let (cells, bytes) = cells_of::<N>(object, offset)?;
                for cell in cells {
                    let write = Stamp(cell.write.load(Relaxed));
                    if self.clock.doubts(write, object.watched) && (N >= WORD || write.has(bytes)) {
                        return None;
                    }
                }
                for cell in cells {
                    self.clock.stamp_read(cell, object.watched, access, bytes);
                }
            }
            Some(read::<N>(object.data.add(offset)))
        }
    }

    #[inline(always)]
    pub fn store_quickly<const N: usize>(
        &self,
        object: &Object,
        address: usize,
        access: Access,
        bits: u64,
    ) -> Option<()> {
        let offset = offset_of::<N>(object, object.writable, address, access)?;
        // SAFETY: the object holds the access, and each byte has a state if any has.
        unsafe {
            let carry_out = || {
                object.data.add(offset).copy_from_nonoverlapping(bits.to_le_bytes().as_ptr(), N);
                if !object.states.is_null() {
                    object.states.add(offset).write_bytes(WRITTEN, N);
                }
            };
            if object.cells.is_null() {
                carry_out();
                return Some(());
            }
            let (cells, bytes) = cells_of::<N>(object, offset)?;
            for cell in cells {
                for earlier in [Stamp(cell.write.load(Relaxed)), Stamp(cell.read.load(Relaxed))] {
                    if self.clock.doubts(earlier, object.watched)
                        && (N >= WORD || earlier.has(bytes))
                    {
                        return None;
                    }
                }
            }
            carry_out();
            let own = Stamp(self.clock.stamp_for(access) | bytes);
            for cell in cells {
                let stamp =
                    if N < WORD { own.over(Stamp(cell.write.load(Relaxed))) } else { own.0 };
                cell.write.store(stamp, Release);
            }
        }
        Some(())
    }
}
