//! Writes and reads integration headers and footers.
#![forbid(unsafe_code)]

mod write;

pub use write::{write, write_registry};
