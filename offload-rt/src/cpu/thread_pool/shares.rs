//! How the threads of one job take its chunks.
//!
//! Each worker begins with a contiguous share, so that a thread meets the same data in every
//! launch. It then steals from the others, the nearest first. The shares are the leaves of a tree,
//! and a worker marks each subtree that it has found empty, so that the others need not search it.

use crate::sync::{AtomicU64, Padded};
use std::ops::Range;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

/// The most parts that a group has, unless they are NUMA nodes.
const BRANCHES: usize = 4;

/// The chunks `next..end` that are left of one worker's, and the time that it has worked.
#[derive(Default)]
struct Share {
    next: AtomicU64,
    end: AtomicU64,
    nanos: AtomicU64,
}

/// Some neighbouring workers.
struct Group {
    workers: Range<usize>,
    /// The groups that it consists of, if any.
    parts: Range<usize>,
    /// The last job in which all its chunks were found to have started.
    drained_in: Padded<AtomicU64>,
}

/// Runs a chunk, and says whether to take another.
type Run<'a> = &'a mut dyn FnMut(u64) -> bool;

pub(crate) struct Shares {
    shares: Vec<Padded<Share>>,
    /// The root first.
    groups: Vec<Group>,
    /// The workers, and the NUMA nodes, for which `groups` was built.
    width: usize,
    nodes: usize,
    /// Counts the jobs.
    serial: u64,
}

impl Shares {
    pub fn new(threads: usize) -> Self {
        let shares = (0..threads).map(|_| Padded::default()).collect();
        Self { shares, groups: Vec::with_capacity(threads), width: 0, nodes: 0, serial: 0 }
    }

    /// Divides `chunks` among `width` workers. If those are spread evenly over the pool,
    /// `node_ends` has the number after each NUMA node's last thread.
    pub fn reset(&mut self, chunks: u64, width: usize, node_ends: &[usize]) {
        if (self.width, self.nodes) != (width, node_ends.len()) {
            (self.width, self.nodes) = (width, node_ends.len());
            self.build_tree(node_ends);
        }
        self.serial += 1;
        let mut start = 0;
        for (Padded(share), count) in self.shares[..width].iter().zip(1..) {
            let end = (chunks * count).div_ceil(width as u64);
            share.next.store(std::mem::replace(&mut start, end), Relaxed);
            share.end.store(end, Relaxed);
            share.nanos.store(0, Relaxed);
        }
    }

    fn build_tree(&mut self, node_ends: &[usize]) {
        let (width, threads) = (self.width, self.shares.len());
        self.groups.clear();
        self.add_group(0..width);
        let mut index = 0;
        while let Some(Group { workers, .. }) = self.groups.get(index) {
            let (start, length) = (workers.start, workers.len());
            if index == 0 && node_ends.len() > 1 {
                self.split(index, node_ends.iter().map(|end| (end * width).div_ceil(threads)));
            } else if length > BRANCHES {
                let parts = length.div_ceil(BRANCHES).min(BRANCHES);
                self.split(index, (1..=parts).map(|part| start + length * part / parts));
            }
            index += 1;
        }
    }

    fn split(&mut self, index: usize, ends: impl Iterator<Item = usize>) {
        let (first, mut start) = (self.groups.len(), self.groups[index].workers.start);
        for end in ends {
            if end > start {
                self.add_group(std::mem::replace(&mut start, end)..end);
            }
        }
        self.groups[index].parts = first..self.groups.len();
    }

    fn add_group(&mut self, workers: Range<usize>) {
        self.groups.push(Group { workers, parts: 0..0, drained_in: Padded::default() });
    }

    /// Whether every chunk is known to have been started.
    pub fn is_drained(&self) -> bool {
        self.groups[0].drained_in.0.load(SeqCst) == self.serial
    }

    /// Calls `run` with chunks until it says to stop or none is left, and says whether none is.
    ///
    /// Chunks are always taken from the front of a share, and worker 0 visits the shares in order,
    /// so a work-group that waits for an earlier one cannot starve it.
    pub fn take_all(&self, worker: usize, run: Run<'_>) -> bool {
        // A helper that is being moved may have the number that it has in its next job.
        let worker = worker.min(self.width - 1);
        self.drain_share(worker, run) && self.drain_group(&self.groups[0], worker, worker, run)
    }

    /// `turn` differs between workers, and keeps them from all searching in the same order.
    fn drain_group(&self, group: &Group, worker: usize, turn: usize, run: Run<'_>) -> bool {
        let is_marked = || group.drained_in.0.load(SeqCst) == self.serial;
        let (workers, parts) = (&group.workers, &self.groups[group.parts.clone()]);
        let (count, own) = if parts.is_empty() {
            (workers.len(), workers.contains(&worker).then(|| worker - workers.start))
        } else {
            (parts.len(), parts.iter().position(|part| part.workers.contains(&worker)))
        };
        let first = own.unwrap_or(turn % count);
        for index in (first..count).chain(0..first) {
            if is_marked() {
                return true;
            }
            let goes_on = match parts.get(index) {
                None => self.drain_share(workers.start + index, run),
                Some(part) if own.is_some() => self.drain_group(part, worker, turn, run),
                Some(part) => self.drain_group(part, worker, turn / count, run),
            };
            if !goes_on {
                return false;
            }
        }
        if !is_marked() {
            group.drained_in.0.store(self.serial, SeqCst);
        }
        true
    }

    fn drain_share(&self, owner: usize, run: Run<'_>) -> bool {
        let Padded(share) = &self.shares[owner];
        let end = share.end.load(Relaxed);
        while share.next.load(Relaxed) < end {
            let index = share.next.fetch_add(1, Relaxed);
            if index < end && !run(index) {
                return false;
            }
        }
        true
    }

    pub fn add_time(&self, worker: usize, nanos: u64) {
        if nanos > 0 {
            self.shares[worker.min(self.width - 1)].0.nanos.fetch_add(nanos, Relaxed);
        }
    }

    pub fn total_time(&self) -> u64 {
        self.shares[..self.width].iter().map(|share| share.0.nanos.load(Relaxed)).sum()
    }
}
