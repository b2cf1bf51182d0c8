//! Memory that the runtime allocates for itself.

use crate::error::Result;
use offload_rt::{MemoryKind, traced};

/// Enough for any vector type, and for a GPU's widest transaction.
pub const ALIGN: usize = 256;

/// An allocation. Work that was issued before it is dropped may go on using it.
pub struct Block {
    pub address: usize,
    pub bytes: usize,
}

impl Block {
    pub fn new(
        device: &'static offload_rt::Device,
        kind: MemoryKind,
        bytes: usize,
        align: usize,
    ) -> Result<Self> {
        let address = traced::alloc(device, kind, bytes.max(1), align.max(ALIGN))? as usize;
        Ok(Self { address, bytes })
    }

    pub fn on(device: &'static offload_rt::Device, bytes: usize) -> Result<Self> {
        Self::new(device, MemoryKind::Device, bytes, ALIGN)
    }

    pub fn pointer(&self) -> *mut u8 {
        self.address as *mut u8
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        // It fails only if the program freed the address itself.
        let _ = traced::free(self.pointer());
    }
}
