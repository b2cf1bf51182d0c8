//! Programs, and the three ways to launch their kernels.

mod dynamic;
#[allow(missing_docs, reason = "only generated code names its items")]
mod embedded;
mod planned;
mod program;
mod reductions;
mod typed;
mod units;
mod vendor;

pub use dynamic::{Arg, DynamicKernel};
pub use embedded::{EmbeddedImages, EmbeddedKernel};
pub use program::Program;
pub use typed::Kernel;
