//! Writes and reads integration headers and footers.
//!
//! An *integration header* is generated C++ that tells the host compiler each kernel's name and
//! descriptors. DPC++ also writes a *footer*, which names specialization constants.
//!
//! - [`write()`] and [`write_registry`] make a header from [`kernel_desc::KernelInfo`]s. It
//!   keeps all that they hold, such as the captures' names and types.
//! - [`read()`] turns DPC++'s text or our own into a [`kernel_desc::Registry`], or gives a
//!   [`ReadError`].
//!
//! Reading needs no compiler. `tokens.rs` splits the text, `read.rs` looks for the few tables and
//! specializations that carry facts, and `members.rs` reads the values inside the latter.
//!
//! ```
//! use kernel_desc::{KernelInfo, ParamDesc, ParamKind};
//!
//! let pointer = ParamDesc { kind: ParamKind::Pointer, info: 8, offset: 0 };
//! let kernels = [KernelInfo::new("_ZTS4Blur", [pointer])];
//! let header = integration_header::write(&kernels);
//! assert!(header.contains("{ kernel_param_kind_t::kind_pointer, 8, 0 }"));
//! assert_eq!(integration_header::read(&header)?.kernels(), kernels);
//!
//! let error = integration_header::read(&header.replace("kind_pointer", "kind_ptr")).unwrap_err();
//! assert!(matches!(error.problem, integration_header::Problem::UnknownKind(_)));
//! # Ok::<(), integration_header::ReadError>(())
//! ```
#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod error;
mod members;
mod read;
mod tokens;
mod write;

pub use error::{EitherError, Problem, ReadError};
pub use read::{read, read_either};
pub use write::{write, write_registry};
