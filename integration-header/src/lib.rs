//! Writes and reads integration headers and footers.
#![forbid(unsafe_code)]

mod error;
mod members;
mod read;
mod tokens;
mod values;
mod write;

pub use error::{Problem, ReadError};
pub use read::read;
pub use write::{write, write_registry};
