//! Finds accesses that nothing orders, by the stamps that earlier ones have left.
//!
//! Each work-item has a *time*, which rises at each of its waits and releases. An earlier access is
//! ordered if one of these holds. Each may hold when it should not, but never fails to.
//!
//! - Its group is this one, and has since passed a barrier.
//! - Its sub-group is this one, and both work-items have since waited.
//! - It has since been released, and this work-item has acquired something.

use super::Worker;
use super::access::Span;
use crate::history::{UNORDERED, verb};
use crate::settings::Switch;
use crate::stamp::{Cell, Serials, Stamp, WORD, words};
use device_image::checked::Access;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

/// What the running work-item knows of the order of accesses.
#[derive(Clone, Copy)]
pub struct Clock {
    /// Its serial number and time.
    pub stamp: Stamp,
    pub group: Serials,
    /// Its group's accesses before this time are ordered.
    pub barrier: u32,
    pub sub_group: Serials,
    /// Its time at its latest wait.
    pub synced: u32,
}

const _: () = assert!(Access::ATOMIC == Stamp::ATOMIC);

impl Clock {
    /// Whether an earlier access needs a closer look.
    #[inline(always)]
    pub fn doubts(&self, earlier: Stamp, watched: Serials) -> bool {
        let serial = earlier.serial();
        watched.contains(serial)
            && serial != self.stamp.serial()
            && !(earlier.time() < self.barrier && self.group.contains(serial))
    }

    /// Notes a read, unless the cell has one that nothing has been ordered after. So the first of
    /// several readers stays, and shared data costs no stores.
    #[inline(always)]
    pub fn stamp_read(&self, cell: &Cell, watched: Serials, access: Access, bytes: u64) {
        let read = Stamp(cell.read.load(Relaxed));
        let is_past = read.time() < self.synced && self.group.contains(read.serial());
        if !watched.contains(read.serial()) || is_past {
            cell.read.store(self.stamp_for(access) | bytes, Relaxed);
        } else if (bytes != Stamp::BYTES || read.has(Stamp::ATOMIC))
            && read.serial() == self.stamp.serial()
        {
            cell.read.store(Stamp(self.stamp_for(access) | bytes).over(read), Relaxed);
        }
    }

    #[inline(always)]
    pub fn stamp_for(&self, access: Access) -> u64 {
        self.stamp.at(access.place()).0 | access.0 & Access::ATOMIC
    }
}

impl<'a> Span<'a> {
    /// Calls `visit` with each of its cells, that one's number, and the bits of its own bytes.
    #[inline(always)]
    fn each_cell(self, mut visit: impl FnMut(&'a Cell, usize, u64)) {
        let start = self.object.phase + self.offset;
        for (word, bytes) in words(start..start + self.size) {
            // SAFETY: an admitted span of an object with cells has one for each of its words.
            visit(unsafe { &*self.object.cells.add(word) }, word, bytes);
        }
    }

    /// Which of its bytes are these `bytes` of a word.
    fn bytes_in(self, word: usize, bytes: u64) -> impl Iterator<Item = usize> {
        let start = self.object.phase + self.offset;
        (0..WORD).filter(move |at| bytes >> at & 1 != 0).map(move |at| word * WORD + at - start)
    }
}

impl Worker<'_> {
    #[inline(always)]
    pub fn note_read(&mut self, span: Span, access: Access) {
        if span.object.cells.is_null() {
            return;
        }
        let watched = span.object.watched;
        span.each_cell(|cell, word, bytes| {
            let write = Stamp(cell.write.load(Relaxed));
            if self.clock.doubts(write, watched) {
                self.check_read(span, access, (word, bytes), write);
            }
            // The latest write may be an atomic one too, so a displaced one must be seen, and stay.
            let other = Stamp(cell.read.load(Relaxed));
            let is_displaced = other.has(Stamp::DISPLACED) && self.serials.contains(other.serial());
            if access.has(Access::ATOMIC) && is_displaced && watched.contains(other.serial()) {
                if self.clock.doubts(other, watched) && self.races_with(other, access, bytes) {
                    self.report_race(span, (access, false), (word, bytes), (other, true));
                }
                return;
            }
            self.clock.stamp_read(cell, watched, access, bytes);
        });
    }

    #[cold]
    #[inline(never)]
    fn check_read(
        &mut self,
        span: Span,
        access: Access,
        (word, bytes): (usize, u64),
        write: Stamp,
    ) {
        let is_own = self.serials.contains(write.serial());
        if self.races_with(write, access, bytes) && !(is_own && write.has(Stamp::REPEATED)) {
            self.report_race(span, (access, false), (word, bytes), (write, true));
        }
    }

    /// Checks a write, and has `carry_out` make it. `value` gives each byte, if it is known.
    ///
    /// # Safety
    /// The span was admitted.
    #[inline(always)]
    pub unsafe fn write(
        &mut self,
        span: Span,
        access: Access,
        value: impl Fn(usize) -> Option<u8> + Copy,
        carry_out: impl FnOnce(),
    ) {
        if span.object.cells.is_null() {
            return carry_out();
        }
        let (mut own, watched) = (self.clock.stamp_for(access), span.object.watched);
        span.each_cell(|cell, word, bytes| {
            let earlier = [Stamp(cell.write.load(Acquire)), Stamp(cell.read.load(Relaxed))];
            if earlier
                .iter()
                .any(|it| self.clock.doubts(*it, watched) && it.0 & own & Stamp::ATOMIC == 0)
            {
                // SAFETY: as the caller promises.
                own |=
                    unsafe { self.check_write(span, access, (word, bytes), earlier, &{ value }) };
            }
        });
        // Whoever sees the stamp must see the value too.
        carry_out();
        span.each_cell(|cell, _, bytes| {
            if access.has(Access::ATOMIC) {
                self.keep_plain_write(cell, watched);
            }
            let stamp = Stamp(own | bytes);
            let is_whole = bytes == Stamp::BYTES;
            let merged = || stamp.over(Stamp(cell.write.load(Relaxed)));
            cell.write.store(if is_whole { stamp.0 } else { merged() }, Release);
        });
    }

    /// Precedes the stamp of an atomic write. A plain write that is ordered before this one may still
    /// race with other atomics, so it takes the read's place, unless that is plain and later.
    fn keep_plain_write(&self, cell: &Cell, watched: Serials) {
        let [write, read] = [&cell.write, &cell.read].map(|it| Stamp(it.load(Relaxed)));
        let is_plain = |it: Stamp| {
            let serial = it.serial();
            !it.has(Stamp::ATOMIC) && watched.contains(serial) && self.serials.contains(serial)
        };
        if is_plain(write) && !(is_plain(read) && read.time() > write.time()) {
            cell.read.store(write.0 | Stamp::DISPLACED, Relaxed);
        }
    }

    /// Gives [`Stamp::REPEATED`] if another work-item has stored the same value, which is no race.
    ///
    /// # Safety
    /// The span was admitted.
    #[cold]
    #[inline(never)]
    unsafe fn check_write(
        &mut self,
        span: Span,
        access: Access,
        (word, bytes): (usize, u64),
        [write, read]: [Stamp; 2],
        value: &dyn Fn(usize) -> Option<u8>,
    ) -> u64 {
        let races = |worker: &Self, stamp| {
            worker.clock.doubts(stamp, span.object.watched)
                && worker.races_with(stamp, access, bytes)
        };
        let with_write = races(self, write);
        // SAFETY: as the caller promises.
        let is_same = |byte| value(byte) == Some(unsafe { span.data().add(byte).read() });
        let is_repeat = (with_write || write.has(Stamp::REPEATED))
            && self.serials.contains(write.serial())
            && span.bytes_in(word, bytes & write.0).all(is_same);
        if is_repeat {
            return Stamp::REPEATED;
        }
        if with_write || races(self, read) {
            let earlier = if with_write { write } else { read };
            let wrote = with_write || read.has(Stamp::DISPLACED);
            self.report_race(span, (access, true), (word, bytes), (earlier, wrote));
        }
        0
    }

    /// For an access that the clock doubts.
    fn races_with(&self, earlier: Stamp, access: Access, bytes: u64) -> bool {
        let (serial, time) = (earlier.serial(), earlier.time());
        if !earlier.has(bytes) || earlier.0 & access.0 & Stamp::ATOMIC != 0 {
            return false;
        }
        let has_acquired = self.items[self.current].has_acquired;
        if !self.serials.contains(serial) {
            let mut rivals = self.launch.rivals.iter();
            return !has_acquired && rivals.any(|rival| rival.serials.contains(serial));
        }
        let has_waited = || {
            let other = &self.items[(serial - self.clock.group.start) as usize];
            time < self.clock.synced.min(other.synced)
        };
        let is_ordered = self.clock.sub_group.contains(serial) && has_waited()
            || has_acquired && self.launch.is_released((serial - self.serials.start).into(), time);
        !is_ordered && Switch::Races.is_on()
    }

    fn report_race(
        &mut self,
        span: Span,
        (access, writes): (Access, bool),
        (word, bytes): (usize, u64),
        (earlier, wrote): (Stamp, bool),
    ) {
        let (launch, label, serial) = (self.launch, &span.object.target().label, earlier.serial());
        let manner = |is_atomic| if is_atomic { "atomically " } else { "" };
        let element = || {
            let byte = span.bytes_in(word, bytes & earlier.0).next().unwrap_or(0);
            let manner = manner(access.has(Access::ATOMIC) && !access.has(Access::VOLATILE));
            format!("{manner}{} {}", verb(writes), label.at(span.distance(byte)))
        };
        if let Some(rival) = launch.rivals.iter().find(|rival| rival.serials.contains(serial)) {
            return self.find((UNORDERED, [access.place(), 0], Some(label)), || {
                let kernel = &rival.kernel;
                let other = if *kernel == launch.kernel.name { "another launch of " } else { "" };
                format!(
                    "{}, which {other}kernel `{kernel}` {}, {UNORDERED}",
                    element(),
                    verb(wrote)
                )
            });
        }
        let expects_lockstep =
            access.has(Access::VOLATILE) && self.clock.sub_group.contains(serial);
        let (place, mut places) = (access.place(), [access.place(), earlier.place()]);
        places.sort_unstable();
        self.find_at(place, ("race", places, Some(label)), || {
            format!(
                "{}, which {} {}{}{}, and no barrier or atomic orders the two{}",
                element(),
                launch.work_item((serial - launch.own.serials.start).into()),
                manner(earlier.has(Stamp::ATOMIC)),
                verb(wrote),
                launch.kernel.at(earlier.place()),
                if expects_lockstep { "; a sub-group does not run in step" } else { "" }
            )
        });
    }

    /// Precedes an atomic access, a volatile one or a fence.
    #[inline]
    pub fn synchronise(&mut self, access: Access, reads: bool) {
        self.poll();
        let (index, item) = (self.index(), &mut self.items[self.current]);
        item.has_acquired |= reads && access.has(Access::ATOMIC);
        if access.has(Access::RELEASES) {
            item.time = item.time.saturating_add(1);
            self.launch.release(index, item.time, item.synced);
            self.clock.stamp = Stamp::new(self.clock.stamp.serial(), item.time);
        }
    }
}
