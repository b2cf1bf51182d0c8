//! The Offload runtime: one core that validates every request, over one back end for each kind of
//! device. SYCL, the Rust API and the C `ol*` functions all call this core.
//!
//! # Main types
//!
//! - [`devices`] lists each [`Device`] that the process can use, grouped by [`Platform`].
//! - [`alloc`] and [`free`] manage a device's memory. [`copy`] and [`fill`] need no queue.
//! - A [`Program`] is device code on one device. It gives [`Kernel`]s, compiled on first use.
//! - A [`Queue`] runs launches, copies, fills and host functions in order. Each command gets a
//!   [`Ticket`] to wait for. A [`Graph`] replays recorded commands as one.
//!
//! Objects may be dropped, and memory freed, in any order. The runtime keeps whatever unfinished
//! work might still use until that work is done.
//!
//! # The path of a launch
//!
//! 1. SYCL and Rust call [`traced::launch`], and C calls `olLaunchKernel` in `c_api`.
//! 2. [`Queue::launch`] in `queue/mod.rs` has `kernel.rs` check the arguments and the geometry.
//! 3. `executor/dispatcher.rs` gives the launch a ticket. On a GPU it is issued at once. On the CPU
//!    it is stored until a thread that waits for it, or the queue's own thread, picks it up.
//! 4. `executor/mod.rs` issues it to the back end's `Stream`, which ends in `function.rs` of `cpu`,
//!    `cuda` or `hip`.
//!
//! # Layers
//!
//! Each module uses only those in its own row and the rows below.
//!
//! | Layer | Modules |
//! |---|---|
//! | Interfaces | `c_api` and [`traced`], over `c_types` |
//! | Operations | `program` and `memory`, over `queue` |
//! | Lifetimes | `reclaim` and [`exit`], over `pending` |
//! | Execution | `executor` |
//! | Checked commands | `graph`, over `kernel` and `transfer` |
//! | Devices | `allocation`, over `device`, over `block_pool` |
//! | Back ends | `cpu`, `cuda` and `hip`; `gpu` has what the last two share |
//! | Back-end interface | [`timeline`] and [`check`], over `backend` and `info` |
//! | Process | [`sync`], `thread`, [`host_work`], `fork`, `settings`, `library` and `error` |
//!
//! # Lock order
//!
//! 1. A queue's running batch. This is the only lock that is held while a user's code runs.
//! 2. A program's variables.
//! 3. A program's modules, or a kernel's compilation.
//! 4. A queue's inbox.
//! 5. A queue's markers.
//! 6. Any one other lock.
//! 7. The timeline's locks.

mod aligned_bytes;
mod allocation;
mod backend;
mod block_pool;
mod c_api;
mod c_types;
pub mod check;
mod comparison;
mod cpu;
mod cuda;
mod device;
mod error;
mod executor;
pub mod exit;
mod fork;
mod gpu;
mod graph;
mod hip;
pub mod host_work;
mod info;
mod kernel;
mod library;
mod memory;
mod pending;
mod program;
mod queue;
mod reclaim;
mod settings;
pub mod sync;
mod thread;
pub mod timeline;
pub mod traced;
mod transfer;
mod versions;

pub use allocation::{Allocation, allocated_range, allocation_at, freed_allocation_at};
pub use backend::{Footprint, Forecast, KernelLimits, MemoryKind, PeerAccess, Rows};
pub use cpu::{AffinityDomain, CpuPart};
pub use device::{Backend, Device, Platform, devices, platforms};
use error::failure;
pub use error::{Error, ErrorKind, Result, warn};
pub use executor::{FailedTickets, MAX_FAULTS, Scope, Submitter};
pub use fork::{is_forked, refuse_if_forked};
pub use graph::{Ends, Graph, Recording};
pub use info::{DeviceInfo, DeviceKind, FloatSupport};
pub use kernel::{Geometry, Kernel};
pub use memory::{alloc, copy, fill, free, register, unregister};
pub use program::{Global, Program};
pub use queue::{Event, NativeEvent, Queue, Ticket, Timestamp, finish_all};
pub use reclaim::latest_serial;
pub use sync::now_ns;
