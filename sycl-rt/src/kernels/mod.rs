//! A program's device images, and the way from a kernel's descriptors to its code.
//!
//! Each object file registers its image (`images`). A [`KernelId`] names one kernel in an image and
//! builds it for a device. A [`PreparedKernel`] caches that code with the kernel's launch plan.

mod globals;
mod id;
mod images;
mod offset;
mod prepared;

pub use globals::GlobalRecord;
pub use id::{KernelId, usual_group_size};
pub use images::{ImageRecord, all_kernels, find_kernel, register, unregister};
pub use prepared::{KernelRecord, PreparedKernel};
