//! Tells the checker which buffers a launch uses.

use super::storage::StorageState;
use crate::error::Result;
use offload_rt::check::{BufferAccess, BufferShadow, BufferUse};

/// What `OLSYCL_CHECK=all` needs to know of a buffer.
pub struct Checked {
    has_values: bool,
    /// How many accessors that may write it there have been.
    pub writes: u64,
    shadow: Option<Box<BufferShadow>>,
    /// Whether the checker knows its memory as an allocation instead.
    pub is_usm: bool,
}

impl Checked {
    pub fn new(has_values: bool) -> Self {
        Self { has_values, writes: 0, shadow: None, is_usm: false }
    }
}

impl StorageState {
    /// Describes all the accesses that one launch on the CPU makes of this buffer.
    pub fn checked_uses(&mut self, accesses: &[BufferAccess]) -> Result<Vec<BufferUse>> {
        let Checked { has_values, writes, shadow, is_usm: false } = &mut self.checked else {
            return Ok(Vec::new());
        };
        let shadow = match shadow {
            Some(shadow) => shadow,
            None => shadow.insert(
                BufferShadow::new(self.copies.bytes(), *has_values)
                    .map_err(offload_rt::Error::from)?
                    .into(),
            ),
        };
        Ok(shadow.uses(*writes, accesses).map_err(offload_rt::Error::from)?)
    }
}
