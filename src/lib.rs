//! Runs kernels on CPUs and GPUs, with their arguments checked against the kernels' descriptors.
//!
//! A [`Queue`] runs work on a [`Device`], in order. Kernels reach [`DeviceMemory`] through
//! pointers, and a [`Buffer`] through accessors. There are three ways to launch one:
//!
//! | The kernel is | Use | Its arguments are checked |
//! |---|---|---|
//! | SYCL C++ in your crate | The `olsycl-build` crate, and [`include_kernels!`] | By the Rust compiler |
//! | PTX, SPIR-V or an object, described in Rust | [`derive(KernelObject)`](derive@KernelObject), and [`Program::kernel`] | By the Rust compiler, and once against the image |
//! | Known only at run time | [`Program::dynamic_kernel`] | At each launch |
//!
//! ```
//! use olsycl::{Device, DeviceMemory, KernelObject, Program, Queue};
//!
//! #[derive(KernelObject)]
//! #[repr(C)]
//! struct Saxpy<'a> {
//!     a: f32,
//!     x: &'a DeviceMemory<f32>,
//!     y: &'a mut DeviceMemory<f32>,
//! }
//!
//! # let spirv = unsafe { test_support::saxpy_spirv() };
//! let queue = Queue::new(Device::best()?)?;
//! let x = DeviceMemory::from_slice(queue.device(), &[1.0, 2.0, 3.0])?;
//! let mut y = DeviceMemory::from_slice(queue.device(), &[10.0; 3])?;
//! // SAFETY: the module is our own, and its kernel touches one element for each work-item.
//! unsafe {
//!     let saxpy = Program::load(queue.device(), &spirv)?.kernel()?;
//!     saxpy.launch(&queue, 3, Saxpy { a: 2.0, x: &x, y: &mut y })?;
//! }
//! assert_eq!(y.to_vec()?, [12.0, 14.0, 16.0]);
//! # Ok::<(), olsycl::Error>(())
//! ```
//!
//! # What is safe
//!
//! Launches return at once, and their borrows end. Each piece of memory remembers the work that
//! uses it, so reading it, writing it or using it on another queue first waits for that work, and
//! dropped memory is kept until the work is done. There is no guard to leak with `mem::forget`.
//! Queues, graphs, programs, kernels and memory may be dropped in any order.
//!
//! Reading memory that a failed kernel wrote, or that was computed from such memory, is an error.
//!
//! # What stays unsafe
//!
//! A kernel is foreign code, whose body Rust cannot see. So a launch is `unsafe`, and its caller
//! promises that the kernel, over that index space:
//!
//! - stays within the memory that it is given, and has no data race among its work-items;
//! - writes only what it borrows mutably, local memory and its [`DeviceGlobal`]s, and writes valid
//!   values. A kernel from C++ that casts no `const` away keeps to the first part by its types;
//! - means the types that it is given, where its image and registry record only their sizes;
//! - reaches through a raw pointer only memory that is valid, and that nothing else uses in
//!   conflict, until it is done. Raw pointers are not tracked.
//!
//! [`Program::load`] is `unsafe` too, since an image can hold code that runs when it is loaded.
#![warn(missing_docs)]

// For contributors. Each module uses only those listed after it:
//
// - `graph`: recording and replaying.
// - `kernels`: programs and the three kinds of kernel, which all launch through `kernels/planned.rs`.
// - `registry`: descriptors from headers, JSON files and derives.
// - `queue`: queues, their copies, and events.
// - `memory`: allocations, slices, buffers, images and reductions.
// - `arguments`: the `Argument` trait, and the `Packer` that builds a kernel object.
// - `index_space`, `device` and `error`.
//
// A launch packs each argument, which also lists the memory that it uses. `sycl_rt::rust_api` does
// the rest: dependencies, copies between devices, faults and graphs.
// `cli/` belongs to the `olsycl` command, whose root is `main.rs`.

mod arguments;
mod device;
mod error;
mod graph;
mod index_space;
mod kernels;
mod memory;
mod queue;
pub mod registry;

pub use arguments::{
    Addressing, Argument, Coordinates, Filtering, KernelObject, LocalAccessor, LocalMemory, Plain,
    Sampler, Stream,
};
pub use device::Device;
pub use error::{Error, ErrorKind, Result};
pub use graph::Graph;
pub use index_space::{IndexSpace, Range};
pub use kernels::{Arg, DynamicKernel, Kernel, Program};
pub use memory::{
    Accessor, AccessorMut, Buffer, Channel, DeviceGlobal, DeviceMemory, DeviceSlice, DeviceView,
    DeviceViewMut, Image, ImageAccessor, ImageAccessorMut, ImageFormat, PinnedMemory, Reduction,
    SampledImageAccessor, SharedMemory,
};
pub use olsycl_derive::{Argument, KernelObject, Plain};
pub use queue::{Download, Event, EventFuture, Queue};

// The versions whose types this crate's interface has.
#[cfg(feature = "ndarray")]
pub use ndarray;
pub use {bytemuck, half};

/// Includes the launchers that a build script made with `olsycl_build::Build::compile(NAME)`.
///
/// It is used as `mod kernels { olsycl::include_kernels!("kernels"); }`.
/// `examples/rust-kernels` is a whole crate that does so.
#[macro_export]
macro_rules! include_kernels {
    ($name:literal) => {
        include!(concat!(env!("OUT_DIR"), "/olsycl/", $name, "/launchers.rs"));
    };
}

/// For the code that `olsycl-derive` and `olsycl-build` write. It changes along with them.
#[doc(hidden)]
pub mod __private {
    pub use crate::arguments::{Description, Field, Form, Packed, Packer, table, table_length};
    pub use crate::kernels::{EmbeddedImages, EmbeddedKernel};
    pub use crate::memory::ReductionPlaces;
    pub use crate::registry::derived::{ENTRIES, Entry};
    pub use linkme;
}
