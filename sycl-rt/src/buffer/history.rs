//! The unfinished reads and writes of a buffer, from which a new command's dependencies come.
//!
//! A few uses are kept in a list. Many, as from thousands of sub-buffers, move to an index that
//! finds the ones overlapping a span without visiting the others.

use crate::schedule::SyncPoint;
use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};

/// How many spans' writers are remembered, and how many writers for each.
const SUMMARIES: usize = 8;
const SUMMARY_LENGTH: usize = 1024;

#[derive(Default)]
pub struct History {
    writes: Uses,
    reads: Uses,
    /// A cache, for spans with many writers, of a few points that together follow them all.
    summaries: Vec<(Range<usize>, Vec<SyncPoint>)>,
}

impl History {
    /// What a new use of `span` must follow.
    #[inline]
    pub fn conflicts(&self, span: &Range<usize>, writes: bool) -> impl Iterator<Item = &SyncPoint> {
        let reads = writes.then(|| self.reads.overlapping(span));
        self.writes.overlapping(span).chain(reads.into_iter().flatten())
    }

    /// Visits points that together cover the [`conflicts`](Self::conflicts). To avoid quadratic
    /// cost when many commands each depend on many others, `join` is asked to replace a long list
    /// with one point.
    #[inline]
    pub fn visit_conflicts(
        &mut self,
        span: &Range<usize>,
        writes: bool,
        join: impl Fn(&mut Vec<SyncPoint>),
        mut visit: impl FnMut(&SyncPoint),
    ) {
        self.writes.catch_up();
        if self.writes.are_many() || self.reads.are_many() {
            return self.visit_among_many(span, writes, join, visit);
        }
        self.writes.recent_overlapping(span).for_each(&mut visit);
        if writes {
            self.reads.recent_overlapping(span).for_each(visit);
        }
    }

    #[cold]
    fn visit_among_many(
        &mut self,
        span: &Range<usize>,
        writes: bool,
        join: impl Fn(&mut Vec<SyncPoint>),
        visit: impl FnMut(&SyncPoint),
    ) {
        if writes && self.reads.are_many() {
            self.join_readers(span, join);
        } else if !writes && self.writes.are_many() {
            return self.visit_summary(span, join, visit);
        }
        self.conflicts(span, writes).for_each(visit);
    }

    fn join_readers(&mut self, span: &Range<usize>, join: impl Fn(&mut Vec<SyncPoint>)) {
        self.reads.for_each_crossing(span, |points| {
            if points.len() > MANY {
                // A thread must still recognise its own host accessors.
                let accessors: Vec<_> =
                    points.extract_if(.., |point| point.accessor_owner().is_some()).collect();
                join(points);
                points.extend(accessors);
            }
        });
    }

    fn visit_summary(
        &mut self,
        span: &Range<usize>,
        join: impl Fn(&mut Vec<SyncPoint>),
        visit: impl FnMut(&SyncPoint),
    ) {
        let known = self.summaries.iter().position(|(other, _)| other == span);
        let mut points = match known {
            Some(index) => self.summaries.remove(index).1,
            None => self.writes.overlapping(span).cloned().collect(),
        };
        let is_long = points.len() > MANY;
        if is_long {
            join(&mut points);
        }
        points.iter().for_each(visit);
        if is_long || known.is_some() {
            self.summaries.truncate(SUMMARIES - 1);
            self.summaries.insert(0, (span.clone(), points));
        }
    }

    /// Records a use that depends on all its conflicts. A write therefore replaces the uses within
    /// its span.
    #[inline]
    pub fn supersede(&mut self, span: &Range<usize>, writes: bool, point: &SyncPoint) {
        if writes {
            self.reads.remove_within(span);
            if self.summaries.is_empty() && self.writes.advance_only(span, point) {
                return;
            }
            self.writes.remove_within(span);
        }
        self.add(span, writes, point);
    }

    /// Records a use beside the others.
    pub fn add(&mut self, span: &Range<usize>, writes: bool, point: &SyncPoint) {
        if !writes {
            return self.reads.add(span, point);
        }
        self.writes.add(span, point);
        self.summaries.retain_mut(|(summarised, points)| {
            if overlaps(summarised, span) {
                points.push(point.clone());
            }
            self.writes.are_many() && points.len() < SUMMARY_LENGTH
        });
    }
}

/// How many of the latest uses a new one may take the place of.
const LATEST: usize = 4;
/// From this many unfinished uses on, they are indexed. Fewer are quicker to scan.
const MANY: usize = 16;

/// The logarithm of a span's length, its start and its end. Among spans of like length, those that
/// overlap another start near it.
type Key = (u32, usize, usize);

struct SpanUse {
    span: Range<usize>,
    point: SyncPoint,
}

#[derive(Default)]
struct Uses {
    recent: Vec<SpanUse>,
    /// The length at which finished ones are next dropped. Doubling keeps that cost constant.
    prune_at: usize,
    older: SpanIndex,
}

/// A buffer with no elements still orders its users.
pub fn overlaps(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end || a == b
}

pub fn is_within(inner: &Range<usize>, outer: &Range<usize>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

impl Uses {
    pub fn are_many(&self) -> bool {
        self.older.lengths != 0
    }

    #[inline]
    pub fn overlapping(&self, span: &Range<usize>) -> impl Iterator<Item = &SyncPoint> {
        let older = self.older.overlapping(span).flat_map(|(_, points)| points);
        older.chain(self.recent_overlapping(span))
    }

    /// All that overlap `span`, unless they [`are_many`](Self::are_many).
    #[inline]
    pub fn recent_overlapping(&self, span: &Range<usize>) -> impl Iterator<Item = &SyncPoint> {
        self.recent.iter().filter(|each| overlaps(&each.span, span)).map(|each| &each.point)
    }

    pub fn add(&mut self, span: &Range<usize>, point: &SyncPoint) {
        let mut latest = self.recent.iter_mut().rev().take(LATEST);
        if latest.any(|each| each.span == *span && each.point.advance_to(point)) {
            return;
        }
        if self.recent.len() >= self.prune_at.max(2 * LATEST) {
            self.recent.retain_mut(|each| !each.point.is_done());
            if self.recent.len() >= 2 * MANY {
                self.older.extend(self.recent.drain(..));
            }
            self.prune_at = 2 * self.recent.len();
        }
        self.recent.push(SpanUse { span: span.clone(), point: point.clone() });
    }

    /// Merges `point` into the only use, if that is of `span` and on the same Offload queue.
    #[inline]
    pub fn advance_only(&mut self, span: &Range<usize>, point: &SyncPoint) -> bool {
        let is_alone = !self.are_many();
        let [only] = &mut self.recent[..] else { return false };
        is_alone && only.span == *span && only.point.advance_to(point)
    }

    #[inline]
    pub fn remove_within(&mut self, span: &Range<usize>) {
        self.recent.retain(|each| !is_within(&each.span, span));
        if self.are_many() {
            self.older.remove_within(span);
        }
    }

    /// Replaces recent held uses with their outcomes, so that later submits need not lock their
    /// nodes.
    pub fn catch_up(&mut self) {
        self.recent
            .retain_mut(|each| each.point.is_held() || !matches!(each.point, SyncPoint::Done));
    }

    /// Calls `change` with the indexed uses of each span that overlaps `span` and reaches past it.
    pub fn for_each_crossing(
        &mut self,
        span: &Range<usize>,
        mut change: impl FnMut(&mut Vec<SyncPoint>),
    ) {
        for keys in candidates(self.older.lengths, span) {
            let groups = self.older.by_span.range_mut(keys);
            let crosses = |other| overlaps(&other, span) && !is_within(&other, span);
            groups.filter(|(key, _)| crosses(key.1..key.2)).for_each(|(_, points)| change(points));
        }
    }
}

#[derive(Default)]
struct SpanIndex {
    by_span: BTreeMap<Key, Vec<SyncPoint>>,
    /// A bit for each logarithm that may be among the keys.
    lengths: u64,
    /// How many more uses may be added before the finished ones are dropped.
    room: usize,
}

/// The keys among which are all that overlap `span`.
#[inline]
fn candidates(mut lengths: u64, span: &Range<usize>) -> impl Iterator<Item = RangeInclusive<Key>> {
    std::iter::from_fn(move || {
        let length = lengths.checked_ilog2()?;
        lengths ^= 1 << length;
        let earliest = span.start.saturating_sub(usize::MAX >> (usize::BITS - 1 - length));
        Some((length, earliest, 0)..=(length, span.end, usize::MAX))
    })
}

impl SpanIndex {
    #[inline]
    fn overlapping(&self, span: &Range<usize>) -> impl Iterator<Item = (&Key, &Vec<SyncPoint>)> {
        let near = candidates(self.lengths, span).flat_map(|keys| self.by_span.range(keys));
        near.filter(|(key, _)| overlaps(&(key.1..key.2), span))
    }

    #[cold]
    fn extend(&mut self, uses: impl ExactSizeIterator<Item = SpanUse>) {
        self.room = self.room.checked_sub(uses.len()).unwrap_or_else(|| self.prune());
        for SpanUse { span, point } in uses {
            let length = span.len().max(1).ilog2();
            self.lengths |= 1 << length;
            self.by_span.entry((length, span.start, span.end)).or_default().push(point);
        }
    }

    /// Drops the finished uses, and returns how many are left.
    fn prune(&mut self) -> usize {
        self.by_span.retain(|_, points| {
            points.retain_mut(|point| !point.is_done());
            !points.is_empty()
        });
        self.by_span.values().map(Vec::len).sum()
    }

    #[cold]
    fn remove_within(&mut self, span: &Range<usize>) {
        let keys = self.overlapping(span).map(|(key, _)| *key);
        for key in Vec::from_iter(keys.filter(|key| is_within(&(key.1..key.2), span))) {
            self.by_span.remove(&key);
        }
        if self.by_span.is_empty() {
            (self.lengths, self.room) = (0, 0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schedule::{HostBlocker, Node};
    use std::cell::Cell;
    use std::sync::Arc;

    fn held() -> SyncPoint {
        SyncPoint::Held(Node::gate(HostBlocker::Nobody))
    }

    #[test]
    fn only_overlapping_uses_with_a_write_conflict() {
        let mut history = History::default();
        history.supersede(&(0..8), true, &held());
        history.supersede(&(8..16), false, &held());
        history.supersede(&(8..16), false, &held());
        let count = |history: &History, span, writes| history.conflicts(&span, writes).count();
        assert_eq!(count(&history, 8..16, false), 0);
        assert_eq!(count(&history, 7..16, false), 1);
        assert_eq!(count(&history, 8..9, true), 2);
        history.supersede(&(4..16), true, &held());
        assert_eq!(count(&history, 0..16, true), 2);
    }

    #[test]
    fn finished_readers_are_forgotten() {
        let mut history = History::default();
        for _ in 0..10_000 {
            let gate = Node::gate(HostBlocker::Nobody);
            history.supersede(&(0..1), false, &SyncPoint::Held(Arc::clone(&gate)));
            gate.open();
        }
        assert!(history.conflicts(&(0..1), true).count() <= MANY);
    }

    #[test]
    fn writers_of_parts_and_readers_of_the_whole_have_few_dependencies() {
        const PARTS: usize = 2000;
        for batch in [1, PARTS / 2] {
            let (mut history, edges) = (History::default(), Cell::new(0));
            let join = |points: &mut Vec<SyncPoint>| {
                edges.update(|count| count + points.len());
                *points = vec![held()];
            };
            let mut submit = |span, writes| {
                history.visit_conflicts(&span, writes, join, |_| edges.update(|count| count + 1));
                history.supersede(&span, writes, &held());
            };
            for first in (0..PARTS).step_by(batch) {
                (first..first + batch).for_each(|part| submit(part..part + 1, true));
                (0..batch).for_each(|_| submit(0..PARTS, false));
            }
            assert!(edges.get() < 40 * PARTS, "{}", edges.get());
        }
    }

    #[test]
    fn the_index_agrees_with_a_list() {
        let mut random = fastrand::Rng::with_seed(3);
        let (mut uses, mut listed) = (Uses::default(), Vec::new());
        for _ in 0..2000 {
            let (start, longest) = (random.usize(0..1000), 1 << random.u32(0..9));
            let span = start..start + random.usize(1..=longest);
            let expected = listed.iter().filter(|other| overlaps(other, &span)).count();
            assert_eq!(uses.overlapping(&span).count(), expected);
            if random.u8(0..8) == 0 {
                uses.remove_within(&span);
                listed.retain(|other| !is_within(other, &span));
            }
            uses.add(&span, &SyncPoint::Held(Node::gate(HostBlocker::Nobody)));
            listed.push(span);
        }
        assert!(uses.are_many());
    }
}
