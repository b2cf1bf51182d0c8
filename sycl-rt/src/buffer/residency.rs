//! Which memories hold the current value of each byte of a buffer.

use std::ops::Range;

/// A memory: the host's, which the CPU device shares, or one GPU's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place(u32);

impl Place {
    pub const HOST: Self = Self(0);
    pub const MAX_GPUS: usize = u64::BITS as usize - 1;

    pub fn gpu(device_index: usize) -> Self {
        Self(device_index as u32 + 1)
    }

    pub fn device_index(self) -> Option<usize> {
        (self.0 as usize).checked_sub(1)
    }

    fn bit(self) -> u64 {
        1 << self.0
    }
}

/// Consecutive runs: where each ends, and a bit for each place that holds it. A run that was never
/// given a value has none.
pub struct Residency(Vec<(usize, u64)>);

impl Residency {
    pub fn new(bytes: usize, holder: Option<Place>) -> Self {
        Self(vec![(bytes, holder.map_or(0, Place::bit))])
    }

    /// The first part of `span` that has a value which `place` lacks, and where to get it. A GPU
    /// is preferred to the host, whose memory is pageable.
    #[inline]
    pub fn first_stale(&self, span: &Range<usize>, place: Place) -> Option<(Range<usize>, Place)> {
        let mut stale = self.runs(span).filter(|(_, held)| *held != 0 && held & place.bit() == 0);
        stale.next().map(|(run, held)| (run, Place(held.ilog2())))
    }

    pub fn copied_to(&mut self, span: &Range<usize>, place: Place) {
        self.update(span, |held| held | place.bit());
    }

    #[inline]
    pub fn written_at(&mut self, span: &Range<usize>, place: Place) {
        if self.runs(span).any(|(_, held)| held != place.bit()) {
            self.update(span, |_| place.bit());
        }
    }

    #[inline]
    fn runs(&self, span: &Range<usize>) -> impl Iterator<Item = (Range<usize>, u64)> {
        let first = self.0.partition_point(|(end, _)| *end <= span.start);
        let (mut start, limit) = (span.start, span.end);
        self.0[first..].iter().map_while(move |&(end, held)| {
            let run = std::mem::replace(&mut start, end)..end.min(limit);
            (!run.is_empty()).then_some((run, held))
        })
    }

    fn update(&mut self, span: &Range<usize>, change: impl Fn(u64) -> u64) {
        let (first, last) = (self.split_at(span.start), self.split_at(span.end));
        self.0[first..last].iter_mut().for_each(|(_, held)| *held = change(*held));
        self.0.dedup_by(|later, earlier| {
            let same = later.1 == earlier.1;
            if same {
                earlier.0 = later.0;
            }
            same
        });
    }

    /// Makes a run start at `position`, and gives its index.
    fn split_at(&mut self, position: usize) -> usize {
        if position == 0 {
            return 0;
        }
        let index = self.0.partition_point(|(end, _)| *end < position);
        if self.0[index].0 != position {
            self.0.insert(index, (position, self.0[index].1));
        }
        index + 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each place holds a version of each byte, and a reader must always find the latest.
    #[test]
    fn readers_see_the_last_write_and_nothing_is_copied_twice() {
        const BYTES: usize = 24;
        let mut random = fastrand::Rng::with_seed(7);
        let mut residency = Residency::new(BYTES, None);
        let (mut latest, mut copies) = ([0; BYTES], [[0; BYTES]; 3]);
        for version in 1..5000 {
            let start = random.usize(0..=BYTES);
            let (span, place) = (start..random.usize(start..=BYTES), Place(random.u32(0..3)));
            let here = place.0 as usize;
            while let Some((run, from)) = residency.first_stale(&span, place) {
                for byte in run.clone() {
                    assert_ne!(copies[here][byte], latest[byte]);
                    copies[here][byte] = copies[from.0 as usize][byte];
                }
                residency.copied_to(&run, place);
            }
            assert_eq!(copies[here][span.clone()], latest[span.clone()]);
            if random.bool() {
                residency.written_at(&span, place);
                copies[here][span.clone()].fill(version);
                latest[span].fill(version);
            }
            assert!(residency.0.is_sorted_by(|a, b| a.0 < b.0 && a.1 != b.1));
        }
    }
}
