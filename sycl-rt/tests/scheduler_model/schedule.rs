//! The real scheduler, with one lane for each queue.

#[path = "../../src/schedule/deadlock.rs"]
mod deadlock;
#[path = "../../src/schedule/deferred_drop.rs"]
mod deferred_drop;
#[path = "../../src/schedule/host_pool.rs"]
mod host_pool;
#[path = "../../src/schedule/node.rs"]
mod node;
#[path = "../../src/schedule/scheduler.rs"]
mod scheduler;

pub use deadlock::wait_for_all;
pub use deferred_drop::keep_for_held;
pub use host_pool::wait_until_quiet;
pub use node::{HostBlocker, Node, SyncPoint};
pub use scheduler::{Order, Scheduler};

mod drain {
    pub fn note_possible_static() {}
}

mod lanes {
    use super::SyncPoint;
    use crate::device::Device;
    use crate::error::Result;
    use crate::work::Work;
    use crate::{Queue, Ticket};
    use std::sync::Arc;

    #[derive(Clone, Copy)]
    pub struct LaneTicket(Ticket);

    impl LaneTicket {
        pub fn new(_lane: usize, ticket: Ticket) -> Self {
            Self(ticket)
        }
    }

    pub struct Lanes {
        pub first: Arc<Queue>,
        pub is_single: bool,
    }

    impl Lanes {
        pub fn new(
            _: &Device,
            _first: Option<Arc<Queue>>,
            _is_in_order: bool,
            _has_handler: bool,
        ) -> Result<Self> {
            Ok(Self { first: Arc::new(Queue), is_single: true })
        }

        pub fn iter(&self) -> impl Iterator<Item = &Arc<Queue>> {
            std::iter::once(&self.first)
        }

        pub fn choose(&self, _: &[SyncPoint], _: &Work) -> Result<(usize, &Arc<Queue>)> {
            Ok((0, &self.first))
        }

        pub fn locate(&self, position: LaneTicket) -> (&Arc<Queue>, Ticket) {
            (&self.first, position.0)
        }

        pub fn take_faults(&self) -> Option<String> {
            None
        }
    }
}
