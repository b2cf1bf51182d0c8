//! Three-dimensional, strided regions of memory, as copies and fills take them.

use offload_rt::Rows;
use std::ops::Range;

/// `olsycl_region`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Region {
    /// An accessor's handle, until the submit adds its buffer's address to `start`.
    pub handle: u64,
    pub start: usize,
    row_bytes: usize,
    rows: usize,
    row_pitch: usize,
    planes: usize,
    plane_pitch: usize,
}

impl Region {
    pub fn linear(start: usize, bytes: usize) -> Self {
        Self {
            handle: 0,
            start,
            row_bytes: bytes,
            rows: 1,
            row_pitch: 0,
            planes: 1,
            plane_pitch: 0,
        }
    }

    pub fn bytes(&self) -> usize {
        self.row_bytes * self.rows * self.planes
    }

    /// The addresses from its first byte to its last.
    pub fn bounds(&self) -> Range<usize> {
        let [row, plane] = [self.rows, self.planes].map(|count| count.saturating_sub(1));
        let last_row = self.plane(plane).saturating_add(row * self.row_pitch);
        self.start..last_row.saturating_add(self.row_bytes)
    }

    /// Its rows, if they have gaps between them and one command can take them all.
    fn spaced_rows(&self) -> Option<u32> {
        let has_gaps = self.rows > 1 && self.row_bytes > 0 && self.row_pitch != self.row_bytes;
        self.rows.try_into().ok().filter(|_| has_gaps)
    }

    /// Its first bytes as rows and planes like those of `other`, if they can be seen so.
    fn shaped_like(&self, other: &Self) -> Option<Self> {
        let Self { row_bytes, rows, .. } = *other;
        let shaped = if (self.row_bytes, self.rows) == (row_bytes, rows) {
            Self { planes: other.planes, ..*self }
        } else if self.runs().nth(1).is_none() {
            Self {
                start: self.start,
                row_pitch: row_bytes,
                plane_pitch: row_bytes * rows,
                ..*other
            }
        } else {
            return None;
        };
        (other.bytes() <= self.bytes()).then_some(shaped)
    }

    /// Calls `copy` with the destination, source, row size and rows of each piece of a copy of all
    /// of `from` to `self`.
    #[inline]
    pub fn copy_pieces<E>(
        &self,
        from: &Self,
        mut copy: impl FnMut(usize, usize, usize, Rows) -> Result<(), E>,
    ) -> Result<(), E> {
        let spaced = match (from.spaced_rows(), self.spaced_rows()) {
            (Some(count), _) => self.shaped_like(from).map(|to| (to, *from, count)),
            (None, Some(count)) if self.bytes() == from.bytes() => {
                from.shaped_like(self).map(|from| (*self, from, count))
            }
            _ => None,
        };
        let Some((to, from, count)) = spaced else {
            return self
                .pair_with(from)
                .try_for_each(|(to, from, size)| copy(to, from, size, Rows::ONE));
        };
        let rows = Rows { count, to_pitch: to.row_pitch, from_pitch: from.row_pitch };
        (0..from.planes)
            .try_for_each(|plane| copy(to.plane(plane), from.plane(plane), from.row_bytes, rows))
    }

    /// Calls `fill` with the start, row size and rows of each piece of a fill.
    #[inline]
    pub fn fill_pieces<E>(
        &self,
        mut fill: impl FnMut(usize, usize, Rows) -> Result<(), E>,
    ) -> Result<(), E> {
        let Some(count) = self.spaced_rows() else {
            return self.runs().try_for_each(|run| fill(run.start, run.len(), Rows::ONE));
        };
        let rows = Rows { count, to_pitch: self.row_pitch, from_pitch: 0 };
        (0..self.planes).try_for_each(|plane| fill(self.plane(plane), self.row_bytes, rows))
    }

    fn plane(&self, index: usize) -> usize {
        self.start + index * self.plane_pitch
    }

    /// Its contiguous runs, in order, as few as its shape allows.
    fn runs(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let Self { start, mut row_bytes, mut rows, row_pitch, mut planes, plane_pitch, .. } = *self;
        if rows == 1 || row_bytes == row_pitch {
            (row_bytes, rows) = (row_bytes * rows, 1);
            if row_bytes == plane_pitch {
                (row_bytes, planes) = (row_bytes * planes, 1);
            }
        }
        (0..if row_bytes == 0 { 0 } else { rows * planes }).map(move |row| {
            let first = start + row / rows * plane_pitch + row % rows * row_pitch;
            first..first.saturating_add(row_bytes)
        })
    }

    /// The destination, source and size of each piece of a copy of all of `from` to `self`.
    fn pair_with(&self, from: &Self) -> impl Iterator<Item = (usize, usize, usize)> + use<> {
        let (mut targets, mut sources) = (self.runs(), from.runs());
        let (mut to, mut from) = (0..0, 0..0);
        std::iter::from_fn(move || {
            if from.is_empty() {
                from = sources.next()?;
            }
            if to.is_empty() {
                to = targets.next()?;
            }
            let piece @ (_, _, bytes) = (to.start, from.start, to.len().min(from.len()));
            to.start += bytes;
            from.start += bytes;
            Some(piece)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn random_box(random: &mut fastrand::Rng) -> Region {
        let [row_bytes, rows, planes] = [(); 3].map(|()| random.usize(0..4));
        let row_pitch = row_bytes + random.usize(0..2);
        let plane_pitch = row_pitch * (rows + random.usize(0..2));
        Region { handle: 0, start: 100, row_bytes, rows, row_pitch, planes, plane_pitch }
    }

    fn each_byte(region: &Region) -> Vec<usize> {
        let mut bytes = Vec::new();
        for plane in 0..region.planes {
            for row in 0..region.rows {
                let first = region.start + plane * region.plane_pitch + row * region.row_pitch;
                bytes.extend(first..first + region.row_bytes);
            }
        }
        bytes
    }

    #[test]
    fn copies_pair_bytes_in_row_major_order() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let (to, from) = (random_box(&mut random), random_box(&mut random));
            let mut pairs = Vec::new();
            let Ok(()) = to.copy_pieces(&from, |to, from, n, rows| {
                pairs.extend(rows.starts(to, from).flat_map(|(to, from)| (to..to + n).zip(from..)));
                Ok::<_, std::convert::Infallible>(())
            });
            let expected: Vec<_> = each_byte(&to).into_iter().zip(each_byte(&from)).collect();
            assert_eq!(pairs, expected, "{to:?} from {from:?}");
        }
    }

    #[test]
    fn a_box_without_gaps_is_one_run() {
        let whole =
            Region { rows: 3, row_pitch: 8, planes: 5, plane_pitch: 24, ..Region::linear(7, 8) };
        assert_eq!(whole.runs().map(|run| (run.start, run.end)).collect::<Vec<_>>(), [(7, 127)]);
    }
}
