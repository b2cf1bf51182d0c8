//! The command that last wrote each byte of an allocation.

use super::lineage::Source;
use std::collections::BTreeMap;
use std::ops::Range;

/// Runs of bytes that do not overlap, by their ends. Bytes in none of them are good.
#[derive(Default)]
pub struct Writers(BTreeMap<usize, (usize, Source)>);

impl Writers {
    /// The writers of `span`, without those that are known to be good, which are forgotten.
    pub fn sources(&mut self, span: &Range<usize>) -> Vec<Source> {
        let mut sources = Vec::new();
        for end in self.ends_of_overlapping(span) {
            match &self.0[&end].1 {
                source if source.is_known_good() => _ = self.0.remove(&end),
                source => sources.push(source.clone()),
            }
        }
        sources
    }

    /// `None` is the host.
    pub fn set(&mut self, span: &Range<usize>, writer: Option<Source>) {
        for end in self.ends_of_overlapping(span) {
            let Some((start, source)) = self.0.remove(&end) else { continue };
            if start < span.start {
                self.0.insert(span.start, (start, source.clone()));
            }
            if span.end < end {
                self.0.insert(end, (span.end, source));
            }
        }
        let writer = writer.filter(|_| !span.is_empty());
        self.0.extend(writer.map(|writer| (span.end, (span.start, writer))));
    }

    fn ends_of_overlapping(&self, span: &Range<usize>) -> Vec<usize> {
        let runs = self
            .0
            .range(span.start + 1..)
            .take_while(|(_, (start, _))| span.start.max(*start) < span.end);
        runs.map(|(end, _)| *end).collect()
    }
}
