//! Kernel descriptors, registries and launch plans.
//!
//! A *kernel object* is the lambda or functor that a program launches. This crate describes what is
//! in one, and how its bytes become the kernel's arguments. It is plain data, with no knowledge of
//! devices or LLVM, so the compiler and the runtimes share it.
//!
//! # Main types
//!
//! - [`Layout`]: the kernel object's C++ types, as the compiler laid them out.
//! - [`ParamDesc`]: a *descriptor*, which gives the kind, size and offset of one captured value.
//! - [`KernelInfo`]: a kernel's name and descriptors. A [`Registry`] is a set of them.
//! - [`Signature`]: the parameters that the kernel takes in a device image.
//! - [`Plan`]: the copies that pack a kernel object into an argument buffer.
//!
//! # From a capture to an argument
//!
//! At compile time, [`Layout::params`] splits the object into descriptors. At a kernel's first
//! launch, [`Plan::new`] expands them into device parameters and checks those against the
//! signature. Every launch then calls [`Plan::pack`].
//!
//! ```
//! use kernel_desc::{Arg, ArgKind, Field, KernelInfo, Layout, Plan, Shape, Signature, Type};
//!
//! // The closure of `[out, factor] { *out *= factor; }`.
//! let fields = vec![Field::new("out", 0, 0), Field::new("factor", 1, 8)];
//! let types = vec![
//!     Type::new("float *", 8, 8, Shape::Pointer),
//!     Type::new("float", 4, 4, Shape::Scalar),
//!     Type::new("(lambda)", 16, 8, Shape::Record { fields }),
//! ];
//! let kernel = KernelInfo::new("_ZTS5Scale", Layout { types }.params()?);
//! assert_eq!(kernel.params[1].desc.to_string(), "{std_layout, 4, 8}");
//!
//! let out = Arg { kind: ArgKind::GlobalPointer, size: 8, align: 8 };
//! let factor = Arg { kind: ArgKind::Value, size: 4, align: 4 };
//! let plan = Plan::new(&kernel, &Signature::new("_ZTS5Scale", [out, factor]), None)?;
//! let (object, mut buffer) = ([7; 16], vec![0; plan.buffer_size()]);
//! plan.pack(&object, &mut buffer, |_, _| unreachable!("there is no accessor"));
//! assert_eq!(buffer, object[..12]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod descriptor;
mod kernel;
mod layout;
mod plan;
mod registry;
mod signature;

pub use descriptor::{
    AccessorInfo, AccessorTarget, DescriptorError, Param, ParamDesc, ParamKind, Piece, Source,
    kernel_param_desc_t,
};
pub use kernel::{KernelInfo, LaunchForm, Variable, is_local_name, readable_name};
pub use layout::{
    Bits, CapturedPointer, Enumerator, Field, Layout, LayoutError, Shape, SourcePosition, Type,
    TypeId,
};
pub use plan::{Binding, Mismatch, Plan, PlanError};
pub use registry::{Registry, RegistryError, kernels_to_json};
pub use signature::{Arg, ArgKind, Attributes, Iteration, Signature, SpecConstant};
