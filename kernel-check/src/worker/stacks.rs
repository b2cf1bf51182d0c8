//! The stacks that work-items run on.
//!
//! They have no guard pages, since there may be more of them than a process may have mappings.
//! The code generator bounds each frame, and recursion checks its own depth.

use crate::kernel::Kernel;
use crate::lock;
use crate::pages::Pages;
use crate::report::Failure;
use corosensei::stack::{Stack, StackPointer};
use device_image::cpu_abi::RECURSION_BYTES;
use std::sync::Mutex;

/// For the checker's own frames, the C library's and signal handlers.
const HEADROOM: usize = 128 << 10;
/// What the recursion of all a group's work-items may take together.
const GROUP_RECURSION_BYTES: usize = 4 << 30;
/// Added to each, so that their tops do not all fall into one set of the cache.
const STAGGER: usize = 9 * 64;
/// Larger blocks are not kept for later launches.
const MOST_KEPT_BYTES: usize = 256 << 20;

static SPARE: Mutex<Vec<Pages>> = Mutex::new(Vec::new());

pub struct Stacks {
    /// Empty only while being dropped.
    memory: Option<Pages>,
    start: usize,
    count: usize,
    each: usize,
    /// What must be left when recursion is refused.
    reserve: usize,
}

#[derive(Clone, Copy)]
pub struct OneStack {
    bottom: usize,
    top: usize,
    /// The lowest address that recursion may reach.
    pub recursion_limit: usize,
}

// SAFETY: the range is aligned memory that nothing else uses, and the code stays within it.
unsafe impl Stack for OneStack {
    fn base(&self) -> StackPointer {
        StackPointer::new(self.top).expect("nothing is mapped at 0")
    }

    fn limit(&self) -> StackPointer {
        StackPointer::new(self.bottom).expect("nothing is mapped at 0")
    }
}

impl Stacks {
    pub fn new(kernel: &Kernel, count: usize) -> Result<Self, Failure> {
        let share = (GROUP_RECURSION_BYTES / count).min(RECURSION_BYTES as usize);
        let recursion = if kernel.code.is_unbounded { share + kernel.stack_bytes } else { 0 };
        let reserve = kernel.stack_bytes + HEADROOM;
        let each = (reserve + recursion).next_multiple_of(4096) + STAGGER;
        let bytes = each.saturating_mul(count);
        let mut spare = lock(&SPARE);
        let kept = spare.iter().rposition(|it| it.bytes >= bytes).map(|at| spare.swap_remove(at));
        // One that is too small makes room for the new one.
        let _smaller = kept.is_none().then(|| spare.pop());
        drop(spare);
        let fresh = || Pages::mapped(bytes).inspect(|it| it.advise(libc::MADV_NOHUGEPAGE));
        let memory = kept.map_or_else(fresh, Ok)?;
        Ok(Self { start: memory.address, memory: Some(memory), count, each, reserve })
    }

    pub fn get(&self, index: usize) -> OneStack {
        assert!(index < self.count);
        let bottom = self.start + index * self.each;
        OneStack { bottom, top: bottom + self.each, recursion_limit: bottom + self.reserve }
    }

    pub fn holds(&self, address: usize) -> bool {
        address.wrapping_sub(self.start) < self.count * self.each
    }
}

impl Drop for Stacks {
    fn drop(&mut self) {
        lock(&SPARE).extend(self.memory.take().filter(|it| it.bytes <= MOST_KEPT_BYTES));
    }
}
