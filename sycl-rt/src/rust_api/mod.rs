//! What the `olsycl` crate builds its typed API on. It is no stable interface.
//!
//! A [`TrackedQueue`] is an in-order SYCL queue, and every allocation, of which a [`Part`] is some
//! bytes, is a SYCL buffer. So dependencies, copies between devices and graphs are the runtime's
//! own. This module adds two things that C++ has no use for:
//!
//! - `lineage` records which commands computed each command's input, so that a fault follows the
//!   data.
//! - `memory` *leases* an allocation to the queue that last used all of it. A launch whose memory
//!   is all leased to its queue can have no dependency, so it goes straight to the lane. The
//!   buffer's history catches up when any other use recalls the lease.
//!
//! No command is still held when its submit returns. Locks are taken in this order: a recording,
//! allocations by address, one lineage, and then those of the rest of the runtime.

mod lineage;
mod memory;
mod queue;
mod recording;
mod request;
mod writers;

pub use crate::error::{Errc, Error, Result};
pub use crate::kernels::usual_group_size;
pub use memory::{Mode, Part, Use};
pub use queue::{TrackedQueue, Turn};
pub use recording::RecordedGraph;
pub use request::Request;
