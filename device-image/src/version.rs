//! The versions of a kernel. Each is the same kernel compiled another way, and without fast maths
//! all give the same results.

use serde::{Deserialize, Serialize};

/// One way of compiling a kernel. The default is fully optimised, and serves any ordinary launch.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Version {
    /// How much time the compiler spends on it.
    pub tier: Tier,
    /// The launches that it serves.
    pub key: Key,
}

/// How much time the compiler spends on a version, least first.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "snake_case")]
pub enum Tier {
    /// All of LLVM's optimisations.
    #[default]
    Full,
}

/// What a version takes for granted. It may run only the launches of which all this is true.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Key {
    /// The work-group size, x first, of a kernel that requires none.
    pub group_size: Option<[u32; 3]>,
    /// On a GPU, a kernel that is compiled on its own runs only small launches, unless this is set.
    /// [`CompiledKernel`](crate::CompiledKernel) says which those are.
    pub may_be_large: bool,
}
