//! A queue's failures, from when they happen until a wait reports them.

use super::FailedTickets;
use crate::Error;
use crate::sync::{Mutex, lock};
use std::cell::Cell;
use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};

/// How many failures are kept one by one. Any more are only counted.
pub const MAX_FAULTS: usize = 16_384;
/// For how many threads a failure is kept that another thread's wait has reported.
const MAX_SUBMITTERS: usize = 256;
/// How many different messages one error quotes.
const MAX_QUOTED: usize = 4;

thread_local! {
    /// 0 until the thread needs a number.
    static CURRENT: Cell<u64> = const { Cell::new(0) };
}

/// Identifies the thread that submits a command. Unlike the system's thread ids, none is reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Submitter(u64);

impl Submitter {
    /// The calling thread, or the one that it is acting for.
    #[inline]
    pub fn current() -> Self {
        static LATEST: AtomicU64 = AtomicU64::new(0);
        CURRENT.with(|current| {
            if current.get() == 0 {
                current.set(LATEST.fetch_add(1, Relaxed) + 1);
            }
            Self(current.get())
        })
    }

    /// Calls `submit`, whose commands count as this thread's.
    pub fn act<T>(self, submit: impl FnOnce() -> T) -> T {
        let own = CURRENT.replace(self.0);
        let result = submit();
        CURRENT.set(own);
        result
    }
}

/// The commands whose failures a wait for a ticket reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// The command with that ticket.
    Command,
    /// That and the earlier ones, but for those that another thread submitted for itself.
    Chain,
    /// The same, where the last command may be any thread's.
    Event,
    /// All up to that ticket.
    Queue,
}

#[derive(Clone)]
struct Fault {
    /// The command, and those that only complete it.
    tickets: RangeInclusive<u64>,
    error: Error,
    submitter: Submitter,
    /// The first later command that another thread submitted.
    interrupted_at: Option<u64>,
}

/// Failures that have no ticket of their own: a GPU's, which it reports for a whole stream, and
/// those past [`MAX_FAULTS`].
struct Bulk {
    tickets: RangeInclusive<u64>,
    error: Error,
    /// How many came after `error`.
    others: usize,
    /// The ticket of the latest wait that reported it.
    reported_to: Option<u64>,
}

/// Its queues are in the order of their tickets.
#[derive(Default)]
struct Lists {
    unreported: VecDeque<Fault>,
    /// Reported by a wait for later work, and kept for a wait for the command itself.
    for_own_wait: VecDeque<Fault>,
    /// Reported to another thread, and kept for the submitter's next wait. One for each thread.
    for_submitter: VecDeque<Fault>,
    bulk: Option<Bulk>,
}

#[derive(Default)]
pub(crate) struct Faults {
    lists: Mutex<Lists>,
    /// Lets a queue without failures skip the lock.
    is_in_use: AtomicBool,
    is_reserved: AtomicBool,
    pub failed: FailedTickets<Error>,
}

impl Faults {
    /// From now on only [`take_all`](Self::take_all) gives them.
    pub fn reserve(&self) {
        self.is_reserved.store(true, Release);
    }

    /// Notes the failure of the command that is running.
    #[cold]
    pub fn add(&self, ticket: u64, submitter: Submitter, error: Error) {
        let tickets = ticket..=ticket;
        self.failed.add(tickets.clone(), &error);
        self.change(|lists| {
            if lists.unreported.len() < MAX_FAULTS {
                let fault = Fault { tickets, error, submitter, interrupted_at: None };
                lists.unreported.push_back(fault);
            } else {
                lists.add_bulk(tickets, error, 1);
            }
        });
    }

    /// Notes that the device gave up on these commands.
    #[cold]
    pub fn add_range(&self, tickets: RangeInclusive<u64>, error: Error) {
        self.failed.add(tickets.clone(), &error);
        self.change(|lists| lists.add_bulk(tickets, error, 0));
    }

    /// Notes the command that is about to run, which may only complete the one before.
    #[inline]
    pub fn note_command(&self, ticket: u64, submitter: Submitter, completes: impl Fn() -> bool) {
        if self.is_in_use.load(Acquire) {
            self.change(|lists| lists.note_command(ticket, submitter, completes()));
        }
    }

    /// What a wait for `ticket` reports.
    #[inline]
    pub fn take(&self, ticket: u64, scope: Scope) -> Option<Error> {
        self.are_for_waits().then(|| self.change(|lists| lists.take(ticket, scope)))?
    }

    /// The failure of the command with this ticket, if no wait has reported it.
    pub fn take_unreported(&self, ticket: u64) -> Option<Error> {
        self.are_for_waits().then(|| self.change(|lists| lists.take_unreported(ticket)))?
    }

    /// Each failure that no wait has reported.
    pub fn take_all(&self) -> Vec<Error> {
        if self.is_in_use.load(Acquire) { self.change(Lists::take_all) } else { Vec::new() }
    }

    /// Prints what no wait has reported, once none can.
    pub fn print_unreported(&self) {
        if let Some(error) = summary(&self.take_all(), 0) {
            crate::warn(format_args!("asynchronous error that no wait reported: {error}"));
        }
    }

    #[inline]
    fn are_for_waits(&self) -> bool {
        self.is_in_use.load(Acquire) && !self.is_reserved.load(Acquire)
    }

    #[cold]
    #[inline(never)]
    fn change<T>(&self, change: impl FnOnce(&mut Lists) -> T) -> T {
        let mut lists = lock(&self.lists);
        let result = change(&mut lists);
        let listed = lists.unreported.len() + lists.for_own_wait.len() + lists.for_submitter.len();
        self.is_in_use.store(listed > 0 || lists.bulk.is_some(), Release);
        result
    }
}

impl Drop for Faults {
    fn drop(&mut self) {
        if !crate::is_forked() {
            self.print_unreported();
        }
    }
}

impl Lists {
    fn add_bulk(&mut self, tickets: RangeInclusive<u64>, error: Error, count: usize) {
        let (first, last) = tickets.clone().into_inner();
        match &mut self.bulk {
            // Two waiters have heard of one failure from the driver.
            Some(bulk) if last <= *bulk.tickets.end() && count == 0 => {}
            Some(bulk) if bulk.reported_to.is_none() => {
                bulk.tickets = first.min(*bulk.tickets.start())..=last;
                bulk.others += count;
            }
            old => {
                let joined = old.take().filter(|old| count == 0 && first <= old.tickets.end() + 1);
                let tickets = joined.map_or(tickets, |old| *old.tickets.start()..=last);
                *old = Some(Bulk { tickets, error, others: 0, reported_to: None });
            }
        }
    }

    fn note_command(&mut self, ticket: u64, submitter: Submitter, completes: bool) {
        let is_open = |fault: &&mut Fault| {
            let is_adjacent = completes && fault.tickets.end() + 1 == ticket;
            is_adjacent || fault.interrupted_at.is_none() && fault.submitter != submitter
        };
        for fault in self.unreported.iter_mut().rev().map_while(|f| Some(f).filter(is_open)) {
            if completes && fault.tickets.end() + 1 == ticket {
                fault.tickets = *fault.tickets.start()..=ticket;
            } else {
                fault.interrupted_at = Some(ticket);
            }
        }
    }

    /// The error is that of the awaited command if it failed, and else the earliest.
    fn take(&mut self, ticket: u64, scope: Scope) -> Option<Error> {
        let waiter = Submitter::current();
        let mut own = Vec::new();
        if scope != Scope::Queue {
            for list in [&mut self.unreported, &mut self.for_own_wait, &mut self.for_submitter] {
                own.extend(take_own(list, ticket));
            }
        }
        let mut earlier = Vec::new();
        if scope != Scope::Command {
            let is_owed = |it: &Fault| it.submitter == waiter && *it.tickets.start() <= ticket;
            let owed = self.for_submitter.iter().position(is_owed);
            earlier.extend(owed.and_then(|index| self.for_submitter.remove(index)));
            let end = self.unreported.partition_point(|fault| *fault.tickets.start() <= ticket);
            let (covered, spared): (Vec<_>, _) = self.unreported.drain(..end).partition(|fault| {
                let is_interrupted = fault.interrupted_at.is_some_and(|at| at <= ticket);
                scope == Scope::Queue || fault.submitter == waiter || !is_interrupted
            });
            spared.into_iter().rev().for_each(|fault| self.unreported.push_front(fault));
            earlier.extend(covered);
        }

        let mut errors: Vec<_> = own.iter().chain(&earlier).map(|it| it.error.clone()).collect();
        let bulk = self.bulk.as_mut().filter(|bulk| match bulk.reported_to {
            None if scope != Scope::Command => *bulk.tickets.start() <= ticket,
            Some(_) if scope == Scope::Queue || !errors.is_empty() => false,
            asked => asked != Some(ticket) && bulk.tickets.contains(&ticket),
        });
        let uncounted = bulk.map_or(0, |bulk| {
            bulk.reported_to = Some(ticket);
            errors.push(bulk.error.clone());
            bulk.others
        });

        own.retain(|fault| scope == Scope::Event && fault.submitter != waiter);
        // A wait for the whole queue stands in for the wait for the command whose error it gives.
        let is_settled = earlier.first().is_some_and(|it| it.submitter == waiter);
        let settled = usize::from(scope == Scope::Queue && is_settled);
        earlier.into_iter().skip(settled).chain(own).for_each(|fault| self.keep(fault, waiter));
        summary(&errors, uncounted)
    }

    fn take_unreported(&mut self, ticket: u64) -> Option<Error> {
        let own = take_own(&mut self.unreported, ticket);
        let mut errors: Vec<_> = own.iter().map(|fault| fault.error.clone()).collect();
        own.into_iter().for_each(|fault| self.keep(fault, Submitter::current()));
        if let Some(bulk) = &mut self.bulk
            && bulk.reported_to.is_none()
            && bulk.tickets.contains(&ticket)
        {
            bulk.reported_to = Some(ticket);
            errors.extend(summary(std::slice::from_ref(&bulk.error), bulk.others));
        }
        summary(&errors, 0)
    }

    fn take_all(&mut self) -> Vec<Error> {
        let faults = std::mem::take(&mut self.unreported).into_iter().map(|fault| fault.error);
        let bulk = self.bulk.take_if(|bulk| bulk.reported_to.is_none());
        faults.chain(bulk.and_then(|bulk| summary(&[bulk.error], bulk.others))).collect()
    }

    /// Keeps what `waiter` is being told of for those whose work it was.
    fn keep(&mut self, fault: Fault, waiter: Submitter) {
        let is_new = || self.for_submitter.iter().all(|kept| kept.submitter != fault.submitter);
        let (list, limit) = if fault.submitter != waiter && is_new() {
            (&mut self.for_submitter, MAX_SUBMITTERS)
        } else {
            (&mut self.for_own_wait, MAX_FAULTS)
        };
        let place = list.partition_point(|kept| kept.tickets.end() <= fault.tickets.end());
        list.insert(place, fault);
        if list.len() > limit {
            list.pop_front();
        }
    }
}

/// Removes the failures of the command with this ticket. A graph's replay may have several.
fn take_own(list: &mut VecDeque<Fault>, ticket: u64) -> Vec<Fault> {
    let start = list.partition_point(|fault| *fault.tickets.end() < ticket);
    let end = list.partition_point(|fault| *fault.tickets.start() <= ticket);
    list.drain(start..end.max(start)).collect()
}

/// One error for all of `errors`, and for `uncounted` more.
fn summary(errors: &[Error], uncounted: usize) -> Option<Error> {
    let (first, rest) = errors.split_first()?;
    let others = rest.len() + uncounted;
    if others == 0 {
        return Some(first.clone());
    }
    let mut quoted = vec![first];
    for error in rest {
        if quoted.len() < MAX_QUOTED && !quoted.contains(&error) {
            quoted.push(error);
        }
    }
    let details: String = quoted[1..].iter().map(|error| format!("; {error}")).collect();
    Some(Error::new(first.kind(), format!("{first} (and {others} more failed{details})")))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::failure;

    /// Runs commands numbered from 1, each of which fails if it is marked.
    fn after(commands: &[(Submitter, bool)]) -> Faults {
        let faults = Faults::default();
        for (&(submitter, fails), ticket) in commands.iter().zip(1..) {
            faults.note_command(ticket, submitter, || false);
            if fails {
                faults.add(ticket, submitter, failure!(KernelFault, "#{ticket}"));
            }
        }
        faults
    }

    fn told(faults: &Faults, ticket: u64, scope: Scope) -> String {
        faults.take(ticket, scope).map_or(String::new(), |error| error.to_string())
    }

    fn two_threads() -> (Submitter, Submitter) {
        (Submitter::current(), std::thread::spawn(Submitter::current).join().unwrap())
    }

    #[test]
    fn each_command_reports_its_own_failure_once_in_any_order() {
        let faults = after(&[(Submitter::current(), true); 3]);
        assert_eq!(told(&faults, 2, Scope::Chain), "#2 (and 1 more failed; #1)");
        assert_eq!(told(&faults, 3, Scope::Command), "#3");
        assert_eq!(told(&faults, 3, Scope::Queue), "");
        assert_eq!(told(&faults, 1, Scope::Chain), "#1");
        assert!((1..4).all(|ticket| told(&faults, ticket, Scope::Chain).is_empty()));
    }

    #[test]
    fn a_thread_neither_gets_nor_takes_the_failure_of_another() {
        let (us, them) = two_threads();
        let faults = after(&[(them, true), (us, false), (them, true), (them, false)]);
        assert_eq!(told(&faults, 2, Scope::Chain), "");
        assert_eq!(told(&faults, 4, Scope::Chain), "#3");
        assert_eq!(told(&faults, 4, Scope::Queue), "#1");
        assert_eq!(told(&faults, 4, Scope::Queue), "");
        assert_eq!(them.act(|| told(&faults, 4, Scope::Queue)), "#3");
        assert_eq!(them.act(|| told(&faults, 4, Scope::Queue)), "");
    }

    #[test]
    fn failures_past_the_limit_are_counted() {
        let faults = after(&vec![(Submitter::current(), true); 3 * MAX_FAULTS]);
        assert_eq!(lock(&faults.lists).unreported.len(), MAX_FAULTS);
        let all = told(&faults, u64::MAX, Scope::Queue);
        assert_eq!(all, format!("#1 (and {} more failed; #2; #3; #4)", 3 * MAX_FAULTS - 1));
        assert_ne!(told(&faults, 2 * MAX_FAULTS as u64, Scope::Command), "");
        assert_eq!(told(&faults, 3 * MAX_FAULTS as u64 + 1, Scope::Chain), "");
    }

    #[test]
    fn each_command_that_a_device_gave_up_on_reports_it() {
        let faults = Faults::default();
        faults.add_range(2..=4, failure!(KernelFault, "lost"));
        let reports = [1, 3, 3, 4, 5].map(|ticket| told(&faults, ticket, Scope::Chain));
        assert_eq!(reports, ["", "lost", "", "lost", ""]);
        assert!(faults.take_all().is_empty());
    }
}
