//! Graphs. A [`Graph`] collects commands as nodes, from the program or in place of the queues that
//! record to it, and an [`Executable`] groups them into the steps that a replay schedules.
//!
//! `docs/guide/graphs.md` describes how graphs behave.

mod dot;
mod edges;
mod executable;
mod modifiable;
mod node;
mod workspace;

pub use dot::print;
pub use executable::{Executable, ReplayStep};
pub use modifiable::{Graph, Origin, Recorder, Relation};
pub use node::{Choices, NodeType, RecordedCommand, RecordedTask};
