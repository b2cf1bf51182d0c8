//! The SYCL runtime behind the C++ headers: it turns command groups into ordered work on
//! `offload-rt`'s queues. The headers call the C functions in `c_api`, which
//! `include/sycl/detail/runtime_abi.h` declares, and the `olsycl` crate calls [`rust_api`].
//! `docs/reference/sycl-runtime.md` describes its behaviour.
//!
//! # Layers
//!
//! Each module uses only those in the rows below it.
//!
//! | Module | Main types | Job |
//! |---|---|---|
//! | `c_api` | | Entry points, which convert arguments and errors and hold no logic |
//! | `rust_api` | `TrackedQueue`, `Part` | Queues and memory for the Rust API |
//! | `command` | `Command` | Collects one command group, and submits or records it |
//! | `interop` | | Makes queues and events from a driver's own, and the other way round |
//! | `queue` | `Queue` | A `sycl::queue` |
//! | `event` | `Event`, `EventSource` | Waits for one command, and profiles it |
//! | `graph` | `Graph`, `Executable` | Keeps commands and their edges for replay |
//! | `buffer`, `kernels`, `usm` | `Buffer`, `PreparedKernel` | Data, its dependencies, and device code |
//! | `schedule` | `Scheduler`, `SyncPoint` | Decides when a command reaches an Offload queue |
//! | `work`, `context`, `partition` | `Work`, `Context` | What a command does; contexts; sub-devices |
//! | `device`, `memory`, `async_error` | `Device` | Devices, the runtime's own memory, and errors for handlers |
//! | `shared`, `error`, `property`, `sync`, `threads` | `Shared`, `Error` | Reference counts shared with C++, and other basics |
//!
//! # The path of a launch
//!
//! 1. `c_api/commands.rs` receives `olsycl_command_begin`, `_launch` and `_submit`.
//! 2. `kernels/prepared.rs` gives the kernel's launch plan and compiled code, made on first use.
//! 3. `command/mod.rs` runs the plan, which packs the closure into an argument buffer.
//! 4. `command/submit.rs` asks the command's buffers, if it has any, for their addresses and for
//!    the earlier commands that it must follow (`buffer/requirement.rs`).
//! 5. `schedule/scheduler.rs` *issues* the command at once, or *holds* it until a host task or a
//!    host accessor that it depends on has ended.
//! 6. `work/mod.rs` passes it to the Offload queue.
//!
//! A launch that is issued at once allocates nothing and, without buffers, takes one lock here.
//!
//! # Locks
//!
//! Locks are taken in this order: each graph workspace's `last_replay`, buffers by address, a
//! scheduler, then any one other. None is held while the program's own code runs, and nothing that
//! an Offload queue runs takes any. A queue's wait lists are locked before all of these.
#![cfg_attr(
    not(feature = "c-api"),
    allow(dead_code, unused_imports, unfulfilled_lint_expectations)
)]

mod async_error;
mod buffer;
#[cfg(feature = "c-api")]
mod c_api;
mod command;
mod context;
mod device;
mod error;
mod event;
mod graph;
mod interop;
mod kernels;
mod memory;
mod partition;
mod property;
mod queue;
pub mod rust_api;
mod schedule;
mod shared;
mod sync;
mod threads;
mod usm;
mod work;
