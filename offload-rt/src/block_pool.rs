//! Keeps a GPU's freed blocks for later allocations, since a driver takes long to allocate and may
//! wait for the whole GPU to free.
//!
//! A block comes here only when the work that could use it is done, so any queue may use it next.

use crate::backend::{Block, MemoryKind};
use crate::sync::{Mutex, lock};
use std::collections::{BTreeMap, BTreeSet};

/// Blocks of one class are interchangeable: they have the same kind and the same rounded size.
type SizeClass = (MemoryKind, usize);

#[derive(Default)]
pub(crate) struct BlockPool(Mutex<FreeBlocks>);

#[derive(Default)]
struct FreeBlocks {
    by_age: BTreeMap<u64, (SizeClass, Box<dyn Block>)>,
    by_class: BTreeSet<(SizeClass, u64)>,
    latest: u64,
    bytes: usize,
    is_closed: bool,
}

impl FreeBlocks {
    fn remove(&mut self, age: u64) -> Option<Box<dyn Block>> {
        let (class, block) = self.by_age.remove(&age)?;
        self.by_class.remove(&(class, age));
        self.bytes -= class.1;
        Some(block)
    }

    /// Removes the oldest blocks until at most `bytes` are left. The caller drops them outside the
    /// lock, since that calls the driver.
    fn shrink_to(&mut self, bytes: usize) -> Vec<Box<dyn Block>> {
        let oldest = || {
            let age = *self.by_age.keys().next().filter(|_| self.bytes > bytes)?;
            self.remove(age)
        };
        std::iter::from_fn(oldest).collect()
    }
}

impl BlockPool {
    pub fn take(&self, class: SizeClass) -> Option<Box<dyn Block>> {
        let mut free = lock(&self.0);
        let (_, age) = *free.by_class.range((class, 0)..=(class, u64::MAX)).next_back()?;
        free.remove(age)
    }

    /// Wraps `block` so that dropping it returns it to the pool, which keeps at most `limit` bytes.
    pub fn return_on_drop(
        &'static self,
        class: SizeClass,
        block: Box<dyn Block>,
        limit: usize,
    ) -> Box<dyn Block> {
        Box::new(PooledBlock { pool: self, limit, class, block: Some(block) })
    }

    fn put(&self, class: SizeClass, block: Box<dyn Block>, limit: usize) {
        let mut free = lock(&self.0);
        let age = free.latest + 1;
        free.latest = age;
        free.by_age.insert(age, (class, block));
        free.by_class.insert((class, age));
        free.bytes += class.1;
        let limit = if free.is_closed { 0 } else { limit };
        let _surplus = free.shrink_to(limit);
        drop(free);
    }

    /// The bytes that it keeps of this kind of memory.
    pub fn bytes_of(&self, kind: MemoryKind) -> usize {
        let free = lock(&self.0);
        free.by_class.iter().filter(|(class, _)| class.0 == kind).map(|(class, _)| class.1).sum()
    }

    /// Whether it has the block at `base`, which the driver still takes to be in use.
    pub fn holds(&self, base: usize) -> bool {
        lock(&self.0).by_age.values().any(|(_, block)| block.address() == base)
    }

    /// Gives every block back to the driver, and says whether there was any.
    pub fn empty(&self) -> bool {
        let blocks = lock(&self.0).shrink_to(0);
        !blocks.is_empty()
    }

    /// Empties it, and makes it keep no more blocks.
    pub fn close(&self) {
        lock(&self.0).is_closed = true;
        self.empty();
    }
}

struct PooledBlock {
    pool: &'static BlockPool,
    limit: usize,
    class: SizeClass,
    /// Empty only while being dropped.
    block: Option<Box<dyn Block>>,
}

impl Block for PooledBlock {
    fn address(&self) -> usize {
        self.block.as_ref().map_or(0, |block| block.address())
    }
}

impl Drop for PooledBlock {
    fn drop(&mut self) {
        if let Some(block) = self.block.take() {
            self.pool.put(self.class, block, self.limit);
        }
    }
}
