//! The numbers of `sycl::ext::oneapi::experimental::architecture`, which the runtime reports and
//! the code generator builds into kernels.

use crate::Target;

/// The families, which are the upper half of a number. Family 0 is unknown, and 2 is Intel's GPUs.
const X86_64: u64 = 1 << 32;
const NVIDIA: u64 = 3 << 32;
const AMD: u64 = 4 << 32;

impl Target {
    /// Its architecture's number. Within a family, later architectures have greater ones.
    pub fn architecture(&self) -> u64 {
        match self {
            Self::Cpu { .. } if cfg!(target_arch = "x86_64") => X86_64,
            Self::Cpu { .. } => 0,
            Self::Cuda { sm } => NVIDIA + u64::from(*sm) * 10,
            Self::Hip { processor } => processor
                .strip_prefix("gfx")
                .and_then(|digits| u64::from_str_radix(digits, 16).ok())
                .map_or(0, |version| AMD + version),
        }
    }
}
