//! The shadow of a SYCL buffer, which follows its data from copy to copy.
//!
//! Like the rest of a buffer's state, it changes at each submit. A command keeps the states that it
//! was given then, so replacing them affects only later commands.

use crate::pages::Pages;
use crate::report::Failure;
use crate::settings::Switch;
use crate::stamp::{Cells, WRITTEN};
use std::ops::Range;
use std::sync::Arc;

/// What the checker knows of one buffer.
pub struct BufferShadow {
    bytes: usize,
    cells: Arc<Cells>,
    /// Absent if all of it counts as written.
    states: Option<Arc<Pages>>,
    /// How many writes of the buffer the states account for.
    writes: u64,
}

/// One accessor of a command.
pub struct BufferAccess {
    /// Where the copy that it uses starts.
    pub address: usize,
    /// Its bytes of the buffer.
    pub span: Range<usize>,
    /// Whether it may write.
    pub writes: bool,
    /// Whether it gives up their values.
    pub discards: bool,
}

/// A buffer as one launch sees it.
pub struct BufferUse {
    pub(crate) address: usize,
    pub(crate) span: Range<usize>,
    pub(crate) cells: Arc<Cells>,
    pub(crate) states: Option<Arc<Pages>>,
}

impl BufferShadow {
    /// For a buffer that was made with values, or without.
    pub fn new(bytes: usize, has_values: bool) -> Result<Self, Failure> {
        let states = if has_values { None } else { Self::unwritten(bytes, &(0..bytes))? };
        Ok(Self { bytes, cells: Arc::new(Cells::new(bytes)), states, writes: 0 })
    }

    fn unwritten(bytes: usize, span: &Range<usize>) -> Result<Option<Arc<Pages>>, Failure> {
        if !Switch::Unwritten.is_on() {
            return Ok(None);
        }
        let states = Pages::zeroed(bytes)?;
        states.fill(0, span.start, WRITTEN);
        states.fill(span.end, bytes - span.end, WRITTEN);
        Ok(Some(Arc::new(states)))
    }

    /// Describes a launch's `accesses` of the buffer, which has had this many `writes` so far. If a
    /// checked kernel did not make them all, the whole buffer counts as written.
    pub fn uses(
        &mut self,
        writes: u64,
        accesses: &[BufferAccess],
    ) -> Result<Vec<BufferUse>, Failure> {
        // To discard only skips a transfer, so on a GPU too, kernels' results stay. oneDPL's sort
        // counts on that.
        let is_on_device = writes > 0 && writes == self.writes;
        if writes != self.writes {
            self.states = None;
        }
        self.writes = writes + accesses.iter().filter(|access| access.writes).count() as u64;
        if let Some(first) = accesses.first()
            && !is_on_device
            && accesses.iter().all(|access| access.discards)
            && (self.states.is_none() || first.span.len() == self.bytes)
        {
            self.states = Self::unwritten(self.bytes, &first.span)?;
        }
        let use_of = |access: &BufferAccess| BufferUse {
            address: access.address,
            span: access.span.clone(),
            cells: Arc::clone(&self.cells),
            states: self.states.clone(),
        };
        Ok(accesses.iter().map(use_of).collect())
    }
}

impl BufferUse {
    pub(crate) fn addresses(&self) -> Range<usize> {
        self.address + self.span.start..self.address + self.span.end
    }
}
