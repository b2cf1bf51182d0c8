//! Portable IR, and the passes over it that every target shares.

pub mod address;
pub mod address_spaces;
pub mod approximation;
pub mod arguments;
pub mod builtins;
pub mod captured_arrays;
pub mod checks;
pub mod debugging;
pub mod describe;
pub mod divergence;
mod fingerprints;
pub mod flatten;
pub mod hierarchical;
pub mod lane_subsets;
pub mod launch_offset;
pub mod library;
pub mod local_memory;
pub mod maths;
pub mod normalize;
pub mod nvvm;
pub mod own_maths;
pub mod range_kernels;
pub mod reducible;
pub mod references;
pub mod rounding;
pub mod scopes;
pub mod spec_constants;

/// The address space of work-group memory.
pub const LOCAL_SPACE: u32 = 3;
/// Those of global and of constant memory. Both kinds of GPU number all three alike.
pub const GLOBAL_SPACE: u32 = 1;
pub const CONSTANT_SPACE: u32 = 4;
