//! The commands that a buffer's next user may have to wait for.

use crate::schedule::Mark;
use std::ops::Range;

/// How many of the latest reads a new one may take the place of.
const RECENT: usize = 4;

struct Use {
    span: Range<usize>,
    mark: Mark,
}

#[derive(Default)]
struct Uses {
    list: Vec<Use>,
    /// The length at which finished ones are next dropped. Doubling keeps that cost constant.
    prune_at: usize,
}

impl Uses {
    fn overlapping(&self, span: &Range<usize>) -> impl Iterator<Item = &Mark> {
        let overlaps = |each: &&Use| each.span.start < span.end && span.start < each.span.end;
        // A buffer with no elements still orders its users.
        self.list
            .iter()
            .filter(move |each| overlaps(each) || each.span == *span)
            .map(|each| &each.mark)
    }

    fn add(&mut self, span: &Range<usize>, mark: &Mark) {
        let mut recent = self.list.iter_mut().rev().take(RECENT);
        if recent.any(|each| each.span == *span && each.mark.advance_to(mark)) {
            return;
        }
        if self.list.len() >= self.prune_at.max(2 * RECENT) {
            self.list.retain_mut(|each| !each.mark.is_done());
            self.prune_at = 2 * self.list.len();
        }
        self.list.push(Use { span: span.clone(), mark: mark.clone() });
    }

    fn remove_within(&mut self, span: &Range<usize>) {
        self.list.retain(|each| each.span.start < span.start || each.span.end > span.end);
    }
}

#[derive(Default)]
pub struct History {
    writes: Uses,
    reads: Uses,
}

impl History {
    /// What a new use of `span` must follow.
    pub fn conflicts(&self, span: &Range<usize>, writes: bool) -> impl Iterator<Item = &Mark> {
        let reads = writes.then(|| self.reads.overlapping(span));
        self.writes.overlapping(span).chain(reads.into_iter().flatten())
    }

    /// Replaces held writes by what became of them, so that later readers need not ask again.
    pub fn catch_up(&mut self) {
        self.writes.list.retain_mut(|each| each.mark.is_held() || !matches!(each.mark, Mark::Done));
    }

    /// Records a use that follows all its conflicts, and so stands in for those that it covers.
    pub fn supersede(&mut self, span: &Range<usize>, writes: bool, mark: &Mark) {
        if writes {
            self.reads.remove_within(span);
            if let [only] = &mut self.writes.list[..]
                && only.span == *span
                && only.mark.advance_to(mark)
            {
                return;
            }
            self.writes.remove_within(span);
        }
        self.add(span, writes, mark);
    }

    /// Records a use beside the others.
    pub fn add(&mut self, span: &Range<usize>, writes: bool, mark: &Mark) {
        if writes { &mut self.writes } else { &mut self.reads }.add(span, mark);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schedule::Node;
    use std::sync::Arc;

    #[test]
    fn only_overlapping_uses_with_a_write_conflict() {
        let mut history = History::default();
        let held = || Mark::Held(Node::gate(None));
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
            let gate = Node::gate(None);
            history.supersede(&(0..1), false, &Mark::Held(Arc::clone(&gate)));
            gate.open();
        }
        assert!(history.conflicts(&(0..1), true).count() <= 2 * RECENT);
    }
}
