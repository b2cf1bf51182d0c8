//! Runs the code generator as a helper process and caches its results.
//!
//! LLVM stays out of users' processes. The compiler driver and the runtime describe what they need
//! as a [job](device_image::job), and this crate has `olsycl-codegen` carry it out.
//!
//! # Main types
//!
//! - [`Install`] finds the code generator and the other parts of an install.
//! - [`run`] runs a job, and gives an image or a [`CodegenError`]. [`compile`] and [`import`] look
//!   in the cache first.
//! - [`CacheEntry`] is one entry of the user's cache. The driver keeps precompiled headers in such
//!   entries too.
//!
//! # The path of a job
//!
//! [`compile`] hashes the job and its kernels' own code (`cached.rs`) together with the toolchain
//! (`toolchain.rs`), and opens that entry (`cache/entry.rs`). On a miss it locks the entry, so that
//! other processes wait instead of repeating the work, has a worker of the helper run the job
//! (`helper/`) and stores the image. `trust.rs` decides which variables and folders may be used on
//! the way, `llvm.rs` which LLVM, and `processors.rs` how many jobs run at once.

mod cache;
mod cached;
mod helper;
mod install;
mod llvm;
mod processors;
mod toolchain;
mod trust;

pub use cache::{CacheEntry, CacheError, CacheKind, cache_dir, check_cache};
pub use cached::{
    JobResult, compile, find_compiled, import, losers, remember, remember_loser, remember_wanted,
    remembered, wanted,
};
pub use helper::{CodegenError, run};
pub use install::{Install, MissingPart};
pub use llvm::{helper_environment, llvm_search};
pub use processors::Processors;
pub use toolchain::processor_lines;
pub use trust::{guards_children, is_private, trusted_variable, user_folder};
