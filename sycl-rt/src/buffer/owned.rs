//! Buffers for the Rust API, which own their memory and write nothing back.

use super::copies::Copies;
use super::{Access, Buffer, BufferSource, SourceKind, View};
use crate::error::Result;
use crate::memory::RuntimeMemory;
use crate::schedule::SyncPoint;
use crate::shared::Shared;
use offload_rt::sync::lock;
use std::alloc::Layout;
use std::ops::Range;
use std::sync::{Arc, Mutex};

impl Buffer {
    /// A buffer whose origin is at `data`, in memory that `owner` keeps alive.
    pub fn owning(data: usize, layout: Layout, owner: Option<&Shared<()>>) -> Self {
        Self::new(&BufferSource {
            data,
            bytes: layout.size(),
            align: layout.align(),
            kind: SourceKind::Copied,
            properties: 0,
            owner: owner.map(Shared::as_borrowed),
            context: 0,
            mutex: 0,
        })
    }

    /// A buffer whose first copy is `memory`, on any device. Its requirements must all
    /// [`want_origin`](super::Requirement::want_origin), so that it gets no other.
    pub fn fixed(memory: RuntimeMemory, layout: Layout) -> Self {
        let buffer = Self::owning(0, layout, None);
        let mut state = lock(&buffer.view.storage.state);
        (state.copies, state.checked.is_usm) = (Copies::only(memory), true);
        drop(state);
        buffer
    }

    /// These bytes of a fixed buffer, which need no alignment since they never move.
    pub fn fixed_part(parent: &Shared<Self>, span: Range<usize>) -> Self {
        Self {
            view: View::new(Arc::clone(&parent.view.storage), span, 1),
            parent: Some(parent.clone()),
            can_bypass_origin: false,
            settings: Mutex::default(),
            _owner: None,
        }
    }

    /// Calls `action` once the host may use `span` in the first copy. Commands that conflict with
    /// it are held meanwhile.
    pub fn with_first_copy<T>(
        &self,
        span: &Range<usize>,
        access: Access,
        action: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let _using = self.view.storage.use_on_host(span, access, None)?;
        action()
    }

    /// The issued commands that last wrote it, or that moved it since.
    pub fn writers(&self) -> Vec<offload_rt::Event> {
        let state = lock(&self.view.storage.state);
        let issued = |mut writer: SyncPoint| {
            writer.is_held();
            if let SyncPoint::Issued(event) = writer { Some(event) } else { None }
        };
        state.history.conflicts(&self.view.span, false).cloned().filter_map(issued).collect()
    }
}
