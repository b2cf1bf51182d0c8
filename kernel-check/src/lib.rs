//! The checker behind `OLSYCL_CHECK=all`. It runs the checked form of CPU kernels, and keeps the
//! shadow state that shows their mistakes and the host's. `docs/internals/checker.md` explains how.
//!
//! It knows nothing of queues or devices. The Offload runtime tells it of allocations, commands and
//! waits, and gives it threads.
//!
//! # Main types
//!
//! - [`Settings`] are what `OLSYCL_CHECK` asks for.
//! - An [`Allocation`] is memory that the checker owns, and a [`Registration`] is any other that
//!   kernels may use. A [`BufferShadow`] does the same job for a SYCL buffer.
//! - A [`Command`] knows which other commands nothing orders it with.
//! - A [`Kernel`] is loaded code, and [`Kernel::run`] checks one launch of it.
//!
//! # Layers
//!
//! | Layer | Modules |
//! |---|---|
//! | Running | `run` and `transfer`, over `worker`, over `launch` |
//! | Kernels and commands | `kernel` and `history` |
//! | Memory | `memory` and `buffer`, over `stamp`, over `pages` |
//! | Process | `label` and [`order`], over `report`, over `settings` |
#![warn(missing_docs)]

mod buffer;
mod history;
mod kernel;
mod label;
mod launch;
mod memory;
pub mod order;
mod pages;
mod report;
mod run;
mod settings;
mod stamp;
mod transfer;
mod worker;

pub use buffer::{BufferAccess, BufferShadow, BufferUse};
pub use kernel::{Kernel, Loaded};
pub use memory::{Allocation, Kind, Registration, exempt, note_free, report_leaks};
pub use order::Command;
pub use report::{Failure, has_reported};
pub use settings::{BadSetting, Settings, is_on};
pub use transfer::Transfer;

/// Reports matter most when something has gone wrong, so a poisoned lock is still used.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
