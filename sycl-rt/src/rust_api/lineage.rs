//! Which commands computed the input of each command of a lane.
//!
//! A command's result is *spoiled* if the command failed, or if one of its sources is spoiled. That
//! is known only once it is done, so a submit just notes its sources. They are *judged* in batches,
//! and then forgotten.

use offload_rt::sync::lock;
use offload_rt::{Error, FailedTickets, Queue, Ticket};
use std::collections::VecDeque;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Arc, Mutex, MutexGuard, Weak};

/// The fewest edges that are worth judging unasked.
const BATCH: usize = 4096;
/// An edge to another lane keeps that alive, so it counts as this many.
const FOREIGN_WEIGHT: usize = 64;

/// The failure that spoiled a result.
#[derive(Clone)]
pub struct Fault {
    error: Error,
    lane: Weak<Queue>,
    ticket: Ticket,
}

impl PartialEq for Fault {
    fn eq(&self, other: &Self) -> bool {
        self.lane.ptr_eq(&other.lane) && self.ticket == other.ticket
    }
}

impl Fault {
    fn of(lane: &Arc<Queue>, ticket: Ticket) -> Option<Self> {
        Some(Self { error: lane.failed().reason(ticket.0)?, lane: Arc::downgrade(lane), ticket })
    }

    /// The error, which a wait for its queue then no longer reports.
    pub fn report(self) -> Error {
        self.lane.upgrade().and_then(|lane| lane.take_fault(self.ticket));
        self.error
    }
}

/// A command that wrote some data.
#[derive(Clone)]
pub enum Source {
    Command(Arc<Lineage>, Ticket),
    /// A copy of a buffer to another device. It spoils the data only if it fails itself.
    Transfer(offload_rt::Event),
}

impl Source {
    fn place(&self) -> (&Arc<Queue>, Ticket) {
        match self {
            Self::Command(lineage, ticket) => (&lineage.lane, *ticket),
            Self::Transfer(event) => (&event.queue, event.ticket),
        }
    }

    pub fn ticket_on(&self, lineage: &Lineage) -> Option<Ticket> {
        let (lane, ticket) = self.place();
        Arc::ptr_eq(lane, &lineage.lane).then_some(ticket)
    }

    /// Waits for it, and says what spoiled it. For a `Command`, the caller has no lineage locked.
    pub fn fault(&self) -> Option<Fault> {
        if let Self::Command(lineage, ticket) = self {
            lineage.judge(*ticket);
        }
        self.judged_fault()
    }

    /// Whether it is done and not spoiled, without waiting for it.
    pub fn is_known_good(&self) -> bool {
        let (lane, ticket) = self.place();
        lane.known_done() >= ticket && self.fault().is_none()
    }

    fn judged_fault(&self) -> Option<Fault> {
        match self {
            Self::Command(lineage, ticket) => lineage.judged_fault(*ticket),
            Self::Transfer(event) => {
                event.queue.settle(event.ticket);
                Fault::of(&event.queue, event.ticket)
            }
        }
    }
}

/// The sources of the commands that have yet to be judged, in the order of those commands.
#[derive(Default)]
pub struct Edges {
    own: VecDeque<(Ticket, Ticket)>,
    /// Those that follow `own`. A submit adds to a `Vec` faster.
    newest: Vec<(Ticket, Ticket)>,
    foreign: VecDeque<(Ticket, Source)>,
    /// Their weight after the last batch. Waiting until it has doubled keeps the cost linear.
    left: usize,
}

impl Edges {
    /// `source` is on the same lane, or is 0 for none.
    #[inline]
    pub fn add_own(&mut self, command: Ticket, source: Ticket) {
        if source.0 != 0 {
            self.newest.push((command, source));
        }
    }

    pub fn add(&mut self, lineage: &Lineage, command: Ticket, source: &Source) {
        match source.ticket_on(lineage) {
            Some(own) => self.add_own(command, own),
            None => self.foreign.push_back((command, source.clone())),
        }
    }

    #[inline]
    fn weight(&self) -> usize {
        self.own.len() + self.newest.len() + FOREIGN_WEIGHT * self.foreign.len()
    }
}

pub struct Lineage {
    pub lane: Arc<Queue>,
    /// Locked for the whole of each submit to the lane.
    edges: Mutex<Edges>,
    /// The latest ticket that has been judged.
    judged: AtomicU64,
    /// The judged commands that have a spoiled source.
    spoiled: FailedTickets<Fault>,
}

impl Lineage {
    pub fn new(lane: Arc<Queue>) -> Arc<Self> {
        let (edges, judged, spoiled) = Default::default();
        Arc::new(Self { lane, edges, judged, spoiled })
    }

    #[inline]
    pub fn lock(&self) -> MutexGuard<'_, Edges> {
        lock(&self.edges)
    }

    /// Ends a submit, and judges the finished commands if there are many edges.
    #[inline]
    pub fn unlock(self: &Arc<Self>, edges: MutexGuard<Edges>) {
        let is_due = edges.weight() >= BATCH + 2 * edges.left;
        drop(edges);
        if is_due {
            self.judge_batch();
        }
    }

    #[cold]
    fn judge_batch(self: &Arc<Self>) {
        // A GPU says how far it has got only when it is asked.
        self.lane.is_done(Ticket(self.judged.load(Acquire).midpoint(self.lane.last().0)));
        self.judge(self.lane.known_done());
        let mut edges = self.lock();
        edges.left = edges.weight();
    }

    /// Has the last commands judged when they are done. Two lanes that are each other's sources
    /// would otherwise never be freed.
    pub fn close(self: &Arc<Self>) {
        let Some(&(last, _)) = self.lock().foreign.back() else { return };
        if self.lane.known_done() >= last {
            return self.judge(last);
        }
        let lineage = Arc::clone(self);
        // Without a thread for it, the lanes only leak.
        _ = self.lane.call(move || lineage.judge(last));
    }

    fn judged_fault(&self, ticket: Ticket) -> Option<Fault> {
        self.spoiled.reason(ticket.0).or_else(|| Fault::of(&self.lane, ticket))
    }

    /// Waits for the commands up to `last`, and judges them. It loops rather than recurses, since
    /// data may pass through any number of lanes.
    fn judge(self: &Arc<Self>, last: Ticket) {
        if self.judged.load(Acquire) >= last.0 {
            return;
        }
        let mut pending = vec![(Arc::clone(self), last)];
        while let Some((lineage, last)) = pending.last() {
            match lineage.judge_or_name_source(*last) {
                Some(source) => pending.push(source),
                None => drop(pending.pop()),
            }
        }
    }

    /// Stops at the first source on another lane that has yet to be judged.
    fn judge_or_name_source(&self, last: Ticket) -> Option<(Arc<Self>, Ticket)> {
        self.lane.settle(last);
        let Edges { own, newest, foreign, left } = &mut *self.lock();
        own.extend(newest.drain(..));
        *left = 0;
        loop {
            let next = foreign.front().filter(|(command, _)| *command <= last);
            let end = next.map_or(last, |(command, _)| Ticket(command.0 - 1));
            let edges = own.drain(..own.partition_point(|(command, _)| *command <= end));
            if !self.spoiled.is_empty() || !self.lane.failed().is_empty() {
                edges.for_each(|(command, source)| self.spoil(command, self.judged_fault(source)));
            }
            self.judged.fetch_max(end.0, Release);
            let (command, source) = next?;
            if let Source::Command(other, ticket) = source
                && other.judged.load(Acquire) < ticket.0
            {
                return Some((Arc::clone(other), *ticket));
            }
            self.spoil(*command, source.judged_fault());
            foreign.pop_front();
        }
    }

    fn spoil(&self, command: Ticket, fault: Option<Fault>) {
        fault.inspect(|fault| self.spoiled.add(command.0..=command.0, fault));
    }
}
