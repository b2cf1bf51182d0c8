//! Which tickets have failed. Unlike the faults that waits report, these are never used up.

use super::MAX_FAULTS;
use crate::sync::{Mutex, lock};
use std::ops::RangeInclusive;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};

/// A set of tickets, each with the reason why it failed.
///
/// Past [`MAX_FAULTS`] separate runs, the last one grows to hold new tickets, and so also those in
/// between. No ticket is ever lost.
pub struct FailedTickets<T> {
    /// In order, and apart.
    runs: Mutex<Vec<(RangeInclusive<u64>, T)>>,
    has_any: AtomicBool,
}

impl<T> Default for FailedTickets<T> {
    fn default() -> Self {
        Self { runs: Mutex::new(Vec::new()), has_any: false.into() }
    }
}

impl<T: Clone + PartialEq> FailedTickets<T> {
    /// Whether there are none.
    #[inline]
    pub fn is_empty(&self) -> bool {
        !self.has_any.load(Acquire)
    }

    /// Adds `tickets`. The runs that they overlap become one, with the earliest's reason.
    #[cold]
    pub fn add(&self, tickets: RangeInclusive<u64>, reason: &T) {
        let (mut runs, (first, last)) = (lock(&self.runs), tickets.into_inner());
        let mut start = runs.partition_point(|(run, _)| *run.end() < first);
        let end = runs.partition_point(|(run, _)| *run.start() <= last);
        if let Some((run, known)) = runs[..start].last()
            && (runs.len() >= MAX_FAULTS || run.end() + 1 == first && known == reason)
        {
            start -= 1;
        }
        let merged = match &runs[start..end] {
            [] => (first..=last, reason.clone()),
            all @ [(run, known), ..] => {
                (first.min(*run.start())..=last.max(*all[all.len() - 1].0.end()), known.clone())
            }
        };
        runs.splice(start..end, [merged]);
        self.has_any.store(true, Release);
    }

    /// Why `ticket` failed, if it did.
    #[inline]
    pub fn reason(&self, ticket: u64) -> Option<T> {
        let runs = (!self.is_empty()).then(|| lock(&self.runs))?;
        let (run, reason) = runs.get(runs.partition_point(|(run, _)| *run.end() < ticket))?;
        run.contains(&ticket).then(|| reason.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tickets_keep_their_reasons_in_any_order() {
        let failed = FailedTickets::default();
        for (tickets, reason) in [(7..=7, 'a'), (2..=3, 'b'), (4..=4, 'c'), (6..=9, 'd')] {
            failed.add(tickets, &reason);
        }
        let all: String = (1..=10).map(|ticket| failed.reason(ticket).unwrap_or('-')).collect();
        assert_eq!(all, "-bbc-aaaa-");
    }

    #[test]
    fn none_is_lost_past_the_limit() {
        let (failed, tickets) = (FailedTickets::default(), (0..4 * MAX_FAULTS as u64).step_by(2));
        tickets.clone().for_each(|ticket| failed.add(ticket..=ticket, &()));
        assert!(tickets.clone().all(|ticket| failed.reason(ticket).is_some()));
        assert_eq!(lock(&failed.runs).len(), MAX_FAULTS);
        assert_eq!(failed.reason(1), None);
    }
}
