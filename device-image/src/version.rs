//! The versions of a kernel. Each is the same kernel compiled another way, and without fast maths
//! all give the same results.
//!
//! The runtime asks for a [`Version`], and the code generator answers with a [`Tuning`], which says
//! what it made and what more it could use. A further way of compiling is a further field here: the
//! job, the cache's key and the record of hot versions all hold the whole version.

use serde::{Deserialize, Serialize};

/// One way of compiling a kernel. The default is fully optimised, and serves every launch.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Version {
    /// How much time the compiler spends on it.
    pub tier: Tier,
    /// The launches that it may run.
    pub key: Key,
    /// The choices that it does not leave to the code generator's estimates.
    #[serde(skip_serializing_if = "Variant::is_default")]
    pub variant: Variant,
}

/// Choices that change only how fast CPU code is, so that the runtime can make them by timing it.
///
/// One launch may be shared between two variants, each of which runs some of the grid's units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Variant {
    /// How often the estimated number of lanes is doubled. Below zero, it is halved.
    pub doublings: i8,
    /// Whether no code gets vectorised.
    pub is_scalar: bool,
    /// Whether even the code that is estimated to be faster as it is gets vectorised.
    pub is_eager: bool,
    /// Whether each work-item runs its loops by itself, even where sharing them is estimated to pay.
    pub keeps_loops: bool,
}

impl Variant {
    /// Whether it leaves every choice to the estimates.
    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

impl Version {
    /// The default variant.
    pub fn new(tier: Tier, key: Key) -> Self {
        Self { tier, key, variant: Variant::default() }
    }
}

/// How much time the compiler spends on a version, least first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tier {
    /// Scalar and hardly optimised, for launches that take far less time than any compile.
    Quick,
    /// Vectorised, with the optimisations that do not copy code.
    Light,
    /// All of LLVM's optimisations.
    #[default]
    Full,
}

/// What a version takes for granted. It may run only the launches of which all this is true.
///
/// Offsets count from the start of the argument buffer, as [`constants_offset`] extends it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Key {
    /// The work-group size, x first, of a kernel that requires none.
    pub group_size: Option<[u32; 3]>,
    /// Whether a work-group is one row along x, or is more.
    pub is_one_row: Option<bool>,
    /// Whether indices fit 32 bits: the launch has at most [`MAX_SMALL_EXTENT`](crate::MAX_SMALL_EXTENT) work-items along
    /// each axis, and fits one grid of any GPU. Such code for a GPU has no
    /// [`large_entry`](crate::CompiledKernel::large_entry).
    pub is_narrow: bool,
    /// Captures and specialization constants, each with its bits.
    pub values: Vec<(Field, u64)>,
    /// The offsets of pointers that are multiples of [`ALIGNMENT`].
    pub aligned: Vec<u32>,
    /// The offsets of pointers of which no two reach the same allocation.
    pub apart: Vec<u32>,
}

/// The widest access of a GPU's thread.
pub const ALIGNMENT: u64 = 16;

/// A scalar among the arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Field {
    /// Where it starts.
    pub offset: u32,
    /// From 1 to 8 bytes.
    pub size: u32,
}

impl Field {
    /// The pointer at `offset`.
    pub fn pointer(offset: u32) -> Self {
        Self { offset, size: 8 }
    }

    /// Its bits in `args`, if they hold it.
    #[inline]
    pub fn read(self, args: &[u8]) -> Option<u64> {
        let bytes = args.get(self.offset as usize..)?;
        Some(match self.size {
            1 => u64::from(*bytes.first()?),
            2 => u16::from_ne_bytes(*bytes.first_chunk()?).into(),
            4 => u32::from_ne_bytes(*bytes.first_chunk()?).into(),
            _ => u64::from_ne_bytes(*bytes.first_chunk()?),
        })
    }
}

/// Where a copy of the specialization-constants buffer starts, after an argument buffer of
/// `argument_bytes`. The host cannot read the buffer itself, so a launch may carry this copy.
///
/// Between the two, the buffer's address is repeated, which tells the copy from padding.
pub fn constants_offset(argument_bytes: usize) -> usize {
    argument_bytes + size_of::<u64>()
}

/// What the code generator made of a kernel, and what would let it do better.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tuning {
    /// It may have a higher tier than was asked for, and take less for granted.
    pub version: Version,
    /// The length of one work-item's code, which predicts the time of a compile.
    pub instructions: u32,
    /// A guess at how many instructions one work-item runs.
    pub steps: u32,
    /// Whether it could use [`Key::group_size`].
    pub wants_group_size: bool,
    /// Whether it could use [`Key::is_narrow`].
    pub wants_narrow: bool,
    /// Present if it is the kernel's checked form, which is called in a way of its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checked: Option<Box<crate::checked::Code>>,
    /// What is worth having in [`Key::values`].
    pub values: Vec<Field>,
    /// Where among those the specialization constants start, if there are any.
    pub first_constant: Option<u32>,
    /// What is worth having in [`Key::aligned`].
    pub aligned: Vec<u32>,
    /// The same for [`Key::apart`].
    pub apart: Vec<u32>,
    /// Whether it would be faster if no launch had been waiting for it, even with the same key.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_provisional: bool,
    /// The variants that might be faster, most promising first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub alternatives: Vec<Variant>,
}

impl Tuning {
    /// Whether it says nothing.
    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

impl Key {
    /// Whether it takes for granted all that `other` does.
    pub fn includes(&self, other: &Self) -> bool {
        fn has_all<T: PartialEq>(own: &[T], others: &[T]) -> bool {
            others.iter().all(|each| own.contains(each))
        }
        other.group_size.is_none_or(|size| self.group_size == Some(size))
            && other.is_one_row.is_none_or(|is| self.is_one_row == Some(is))
            && self.is_narrow >= other.is_narrow
            && has_all(&self.values, &other.values)
            && has_all(&self.aligned, &other.aligned)
            && has_all(&self.apart, &other.apart)
    }

    /// Whether it says anything of the arguments.
    pub fn reads_arguments(&self) -> bool {
        !(self.values.is_empty() && self.aligned.is_empty() && self.apart.is_empty())
    }
}
