//! What a device image says that a kernel takes.

use serde::{Deserialize, Serialize};

/// How the device reads a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ArgKind {
    /// A scalar or a struct.
    Value,
    /// An address.
    GlobalPointer,
    /// Passed as a 64-bit byte offset into the launch's dynamic work-group memory.
    LocalPointer,
}

/// One parameter of a device function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Arg {
    /// How the device reads it.
    pub kind: ArgKind,
    /// Its size in the argument buffer.
    pub size: u32,
    /// Its alignment in the argument buffer.
    pub align: u32,
}

/// How a kernel's work-items are laid out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Iteration {
    /// In work-groups whose size the launch gives.
    #[default]
    Groups,
    /// As a plain range of any size, which the device divides as it likes.
    Range,
}

/// What a kernel's source demands. Sizes have the fastest-moving index, x, first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Attributes {
    /// `reqd_work_group_size`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub work_group_size: Option<[u32; 3]>,
    /// `reqd_sub_group_size`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sub_group_size: Option<u32>,
    /// `device_has`, as the numbers of `sycl::aspect`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub aspects: Vec<u32>,
    /// `kernel_args_restrict`: memory that is written through one pointer parameter is reached
    /// through no other.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub args_restrict: bool,
}

/// A specialization constant that a kernel reads.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SpecConstant {
    /// Its symbolic ID.
    pub id: String,
    /// Where its slot starts in the specialization-constants buffer, a multiple of 8. A slot is
    /// a 64-bit flag, nonzero if the submit set the constant, then the value.
    pub offset: u32,
    /// The size of the value.
    pub size: u32,
}

/// How the ID starts of a slot that holds no constant, but the address of a `device_global`.
const DEVICE_GLOBAL_PREFIX: &str = "device_global:";

impl SpecConstant {
    /// The ID of a slot that holds no constant, but an `nd_range`'s offset as three `u64`s, x first.
    pub const LAUNCH_OFFSET: &str = "launch offset";

    /// The variable that an ID stands for, if it is a `device_global`'s.
    pub fn device_global(id: &str) -> Option<&str> {
        id.strip_prefix(DEVICE_GLOBAL_PREFIX)?.split(' ').next()
    }

    /// Whether the runtime puts a variable's address here, which differs from run to run.
    pub fn is_device_global(&self) -> bool {
        Self::device_global(&self.id).is_some()
    }

    /// Where the value is in the buffer, after the slot's flag.
    pub fn value_offset(&self) -> usize {
        self.offset as usize + 8
    }
}

/// A kernel as a device image has it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Signature {
    /// The entry point.
    pub name: String,
    /// Its parameters. The argument buffer is the C struct of them.
    pub args: Vec<Arg>,
    /// How its work-items are laid out.
    #[serde(default)]
    pub iteration: Iteration,
    /// What its source demands.
    #[serde(default)]
    pub attributes: Attributes,
    /// The constants that it reads through its last parameter.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub spec_constants: Vec<SpecConstant>,
}

impl Signature {
    /// A kernel that runs in work-groups, demands nothing and reads no specialization constant.
    pub fn new(name: impl Into<String>, args: impl IntoIterator<Item = Arg>) -> Self {
        Self { name: name.into(), args: args.into_iter().collect(), ..Self::default() }
    }

    /// The bytes that each parameter takes in the argument buffer.
    pub fn arg_spans(&self) -> impl Iterator<Item = std::ops::Range<usize>> {
        self.args.iter().scan(0usize, |end, arg| {
            let start = end.next_multiple_of(arg.align.max(1) as usize);
            *end = start + arg.size as usize;
            Some(start..*end)
        })
    }

    /// The size of the argument buffer, without tail padding.
    pub fn buffer_size(&self) -> usize {
        self.arg_spans().last().map_or(0, |span| span.end)
    }
}
