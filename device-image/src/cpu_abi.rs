//! How the runtime calls CPU code. Programs store such code, so within a format version this only
//! gains what older code does not look at.

use serde::{Deserialize, Serialize};

/// The alignment of each block in [`ThreadMemory`].
pub const MEMORY_ALIGN: usize = 256;

/// The most work-items in a work-group.
pub const MAX_GROUP_SIZE: u32 = 8192;

/// The stack that recursion and `alloca` may take, and that code gets if it states no need.
pub const RECURSION_BYTES: u64 = 64 << 20;

/// The result of an [`Entry`] that would have taken more than [`RECURSION_BYTES`].
pub const STACK_OVERFLOW: u32 = 16;

/// What an [`Entry`] returns when a work-item has failed an assertion or trapped.
pub const TRAPPED: u32 = 1;
/// What it returns when work-items wait for each other at different collectives.
pub const DIVERGED: u32 = 2;

/// The shape of a launch, with x first and unused axes 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Grid {
    /// The number of work-groups; for a range kernel, of work-items.
    pub count: [u64; 3],
    /// The size of each work-group; for a range kernel, all 1.
    pub group_size: [u64; 3],
}

/// How a kernel's code goes through a grid. Any division of a launch gives the same results, but
/// one that suits this is faster.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Traversal {
    /// The axes by which units are numbered, the one that moves fastest first.
    pub axes: [u8; 3],
    /// How many whole rows of units it runs at once.
    pub rows: u32,
    /// How many neighbouring work-items it needs in order to read memory in long runs.
    pub items: u32,
}

impl Default for Traversal {
    fn default() -> Self {
        Self { axes: [0, 1, 2], rows: 1, items: 0 }
    }
}

impl Traversal {
    /// Whether it says nothing.
    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

/// Memory that belongs to the calling thread. The first three blocks last for one call, are not
/// initialised, and follow one another in this order.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct ThreadMemory {
    /// The launch's dynamic work-group memory.
    pub dynamic_local: *mut u8,
    /// `static_local_bytes` of work-group memory.
    pub static_local: *mut u8,
    /// `item_state_bytes` for each work-item of a group, their number rounded up to 64.
    pub item_state: *mut u8,
    /// Null, or `update_table_bytes` in which the code collects atomic updates from call to call.
    /// A call with no units applies them, and any code that states the same size may then use the
    /// table. It starts with [`UpdateCounts`], and a new one with [`ZEROED_UPDATE_BYTES`] of zeros.
    pub updates: *mut u8,
    /// The [`stream_bit`] of each pointer whose stores should bypass the caches. Such stores are
    /// unordered, so the caller follows the call with a fence for them.
    pub streams: u64,
}

/// See [`ThreadMemory::updates`].
pub const ZEROED_UPDATE_BYTES: usize = 64 << 10;

/// What a table of updates has saved. The code only adds to these.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct UpdateCounts {
    /// The atomic operations that the code would have made without the table.
    pub updates: u64,
    /// Those that it made, and other steps that cost as much.
    pub atomics: u64,
}

/// The alignment that a store needs to bypass the caches.
pub const STREAM_ALIGN: u64 = 16;

/// The bit that stands for the pointer at `offset` in the argument buffer, or 0 if none does.
pub fn stream_bit(offset: u32) -> u64 {
    if offset.is_multiple_of(8) { 1u64.checked_shl(offset / 8).unwrap_or(0) } else { 0 }
}

/// Runs units `begin..end` of [`Grid::count`], numbered as the kernel's [`Traversal`] says.
///
/// `args` is the argument buffer, aligned to 8 bytes. The result is 0, or the failure that ended
/// the call early: [`TRAPPED`] or [`DIVERGED`].
pub type Entry = unsafe extern "C" fn(
    args: *const u8,
    grid: *const Grid,
    memory: *const ThreadMemory,
    begin: u64,
    end: u64,
) -> u32;
