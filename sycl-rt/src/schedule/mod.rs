//! Decides when commands reach an Offload queue.
//!
//! To *issue* a command is to pass it to an Offload queue. If all its dependencies have been
//! issued, it is issued during its submit, behind device-side waits for them. If it depends on a
//! host task or a host accessor, directly or not, it is *held*: it becomes a [`Node`], and the
//! thread that resolves its last dependency issues it. So an Offload queue never waits for the
//! host, and a held command never delays an independent one.
//!
//! Start with [`Scheduler::schedule`]. `tests/scheduler_model` runs `scheduler`, `node`,
//! `deadlock`, `host_pool` and `deferred_drop` under shuttle, so they must take their locks from
//! `crate::sync`.

mod deadlock;
mod deferred_drop;
mod drain;
mod host_pool;
mod lanes;
mod node;
mod scheduler;

pub use deadlock::{wait_for_all, wait_for_node, wait_for_start};
pub use deferred_drop::keep_for_held;
pub use drain::{drain, finish_before_statics, is_exiting, note_possible_static};
pub use lanes::LaneTicket;
pub use node::{HostBlocker, Locks, Node, SyncPoint};
pub use scheduler::{Order, Scheduled, Scheduler};
