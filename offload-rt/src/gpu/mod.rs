//! The logic that the CUDA and HIP back ends share.
//!
//! `cuda` and `hip` have files of the same names, which hold only what depends on the driver: its
//! calls, its error codes and its rules for choosing the current device.

pub(crate) mod event;
pub(crate) mod fill;
pub(crate) mod grid;
pub(crate) mod info;
pub(crate) mod memory;
pub(crate) mod peers;
