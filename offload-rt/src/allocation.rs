//! The table of all allocations, which finds the one that holds an address.

use crate::backend::{Block, MemoryKind};
use crate::{Device, check};
use kernel_check::Kind;
use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

/// How many freed allocations are remembered, to name a use after free.
const FREED_KEPT: usize = 1024;

/// The result of one [`alloc`](crate::alloc).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Allocation {
    /// The device that made it.
    pub device: &'static Device,
    /// Its kind.
    pub kind: MemoryKind,
    /// Its first address.
    pub base: usize,
    /// The size that was asked for.
    pub size: usize,
    /// Distinguishes it from an earlier or later allocation at the same address.
    pub serial: u64,
}

impl Allocation {
    pub(crate) fn end(&self) -> usize {
        self.base + self.size
    }

    fn contains(&self, address: usize) -> bool {
        (self.base..self.end()).contains(&address)
    }
}

struct AllocationEntry {
    allocation: Allocation,
    /// `None` for a program's global variable, which [`allocation_at`] does not report.
    block: Option<Box<dyn Block>>,
    /// The checker owns the CPU's allocations, and is told of any others.
    _known: check::Known,
}

impl AllocationEntry {
    fn new(allocation: Allocation, block: Option<Box<dyn Block>>) -> Self {
        let kind = match (allocation.device.is_gpu(), allocation.kind) {
            (true, MemoryKind::Device) => Kind::Foreign,
            (true, _) => Kind::Host,
            (false, _) => Kind::Variable,
        };
        Self { allocation, block, _known: check::know(kind, allocation.base, allocation.size) }
    }
}

struct AllocationTable {
    live: BTreeMap<usize, AllocationEntry>,
    freed: VecDeque<Allocation>,
}

static TABLE: RwLock<AllocationTable> =
    RwLock::new(AllocationTable { live: BTreeMap::new(), freed: VecDeque::new() });

fn read() -> RwLockReadGuard<'static, AllocationTable> {
    TABLE.read().unwrap_or_else(PoisonError::into_inner)
}

fn write() -> RwLockWriteGuard<'static, AllocationTable> {
    TABLE.write().unwrap_or_else(PoisonError::into_inner)
}

impl AllocationTable {
    fn at(&self, address: usize) -> Option<&AllocationEntry> {
        let (_, entry) = self.live.range(..=address).next_back()?;
        entry.allocation.contains(address).then_some(entry)
    }
}

/// The live allocation that holds `address`.
pub fn allocation_at(address: *const u8) -> Option<Allocation> {
    read().at(address as usize).filter(|entry| entry.block.is_some()).map(|e| e.allocation)
}

/// The bytes of the live allocation that holds `address`.
pub fn allocated_range(address: usize) -> Option<Range<usize>> {
    allocation_at(address as *const u8).map(|found| found.base..found.end())
}

/// The recently freed allocation that held `address`, unless a live one holds it now.
///
/// Use this only for diagnostics: the host's own allocator may have reused the address.
pub fn freed_allocation_at(address: *const u8) -> Option<Allocation> {
    let (table, address) = (read(), address as usize);
    let freed = || table.freed.iter().rev().find(|freed| freed.contains(address)).copied();
    table.at(address).is_none().then(freed)?
}

/// Whether each of `addresses` is in an allocation, and no two can reach the same one. It sorts them.
///
/// An address at which two allocations meet may be the end of the one or the start of the other.
pub(crate) fn are_apart(addresses: &mut [usize]) -> bool {
    addresses.sort_unstable();
    let (table, mut reached) = (read(), 0);
    addresses.iter().all(|&address| {
        let holders = [address.wrapping_sub(1), address].map(|byte| table.at(byte));
        let mut holders = holders.into_iter().flatten().map(|entry| entry.allocation).peekable();
        let is_new = holders.peek().is_some_and(|first| first.base >= reached);
        reached = holders.last().map_or(0, |last| last.end());
        is_new
    })
}

/// The first allocation or variable that shares a byte with `start..end`.
pub(crate) fn first_in(start: usize, end: usize) -> Option<Allocation> {
    let table = read();
    let inside = || table.live.range(start..end).next().map(|(_, entry)| entry);
    table.at(start).or_else(inside).map(|entry| entry.allocation)
}

pub(crate) fn insert(allocation: Allocation, block: Box<dyn Block>) {
    write().live.insert(allocation.base, AllocationEntry::new(allocation, Some(block)));
}

pub(crate) fn remove(base: usize) -> Option<(Allocation, Box<dyn Block>)> {
    let mut table = write();
    let block = table.live.get_mut(&base)?.block.take()?;
    let allocation = table.live.remove(&base)?.allocation;
    if table.freed.len() == FREED_KEPT {
        table.freed.pop_front();
    }
    table.freed.push_back(allocation);
    Some((allocation, block))
}

/// Makes a program's variable known to copies and fills until it is dropped.
pub(crate) struct GlobalEntry(usize);

impl GlobalEntry {
    pub fn new(allocation: Allocation) -> Self {
        write().live.insert(allocation.base, AllocationEntry::new(allocation, None));
        Self(allocation.base)
    }
}

impl Drop for GlobalEntry {
    fn drop(&mut self) {
        write().live.remove(&self.0);
    }
}
