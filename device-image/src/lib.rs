//! The container that holds a source file's kernels, as portable IR and as finished device code.
//!
//! It is the format that the compiler, the code generator and the runtime have in common.
//! `docs/reference/formats.md` describes the bytes, and `docs/reference/portable-ir.md` the IR inside.
//!
//! # Main types
//!
//! - [`Image`]: the IR, a [`Kernel`] for each entry point, and any finished [`Code`].
//! - [`Code`]: machine code or PTX for one [`Target`], with a [`CompiledKernel`] for each kernel.
//! - [`LazyImage`]: an image of which the runtime reads only the kernels that it needs.
//! - [`version::Version`]: one way of compiling a kernel, and the launches that it serves.
//! - [`job::Request`]: a job for the code generator, whose answer is an image.
//!
//! # The path of an image
//!
//! The compiler puts [`Image::to_bytes`] into an object's [`SECTION`]. The runtime reads it back
//! with [`LazyImage::open`], and tools find it in a file with [`find_images`]. Before it is compiled,
//! [`Image::providers`] finds the images that define the functions that it imports. [`cpu_abi`] says
//! how CPU code is then called, and [`ptx`] and [`amd`] read what GPU code says of its kernels.
#![forbid(unsafe_code)]

mod access;
pub mod amd;
mod architecture;
pub mod checked;
pub mod cpu_abi;
mod embedded;
mod image;
pub mod job;
mod lazy;
pub mod ptx;
pub mod version;
mod version_names;

pub use access::{Access, Linear, MemoryOptions, Placement, Span, Sum, Term};
pub use embedded::{FindError, SECTION, find_images, find_images_on_disk, may_hold_images};
pub use image::{
    Code, CompiledKernel, Fingerprint, Global, HEADER_BYTES, Image, ImageError, Kernel, MAGIC,
    MAX_RANGE_BLOCK, MAX_SMALL_EXTENT, MIN_GPU_SUB_GROUP, Providers, SourceLines, Target,
    UNOPTIMIZED_ATTRIBUTE,
};
pub use lazy::LazyImage;
