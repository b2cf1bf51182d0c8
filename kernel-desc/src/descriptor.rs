//! The descriptor of one piece of a kernel object, as `kernel_desc.hpp` declares it, and the device
//! parameters that it expands to.
//!
//! A new kind of descriptor needs a [`ParamKind`] and a case in [`ParamDesc::pieces`].

use crate::signature::ArgKind;
use serde::{Deserialize, Serialize};
use std::fmt;

/// What a descriptor describes: `kernel_param_kind_t`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[repr(i32)]
#[non_exhaustive]
pub enum ParamKind {
    /// A device or local accessor; see [`AccessorInfo`].
    Accessor = 0,
    /// Bytes that are copied as they are.
    StdLayout = 1,
    /// A sampler's modes.
    Sampler = 2,
    /// A pointer to global memory.
    Pointer = 3,
    /// The values of specialization constants. It is no capture, so its offset means nothing.
    SpecializationConstantsBuffer = 4,
    /// A `sycl::stream`.
    Stream = 5,
    /// A `work_group_memory`.
    WorkGroupMemory = 6,
    /// Read and shown, but not launched.
    DynamicWorkGroupMemory = 7,
    /// Read and shown, but not launched.
    DynamicAccessor = 8,
    /// Ends a table of descriptors.
    Invalid = 0xf,
}

impl ParamKind {
    const NAMES: [(Self, &'static str); 10] = [
        (Self::Accessor, "accessor"),
        (Self::StdLayout, "std_layout"),
        (Self::Sampler, "sampler"),
        (Self::Pointer, "pointer"),
        (Self::SpecializationConstantsBuffer, "specialization_constants_buffer"),
        (Self::Stream, "stream"),
        (Self::WorkGroupMemory, "work_group_memory"),
        (Self::DynamicWorkGroupMemory, "dynamic_work_group_memory"),
        (Self::DynamicAccessor, "dynamic_accessor"),
        (Self::Invalid, "invalid"),
    ];

    /// The enumerator's name without its `kind_` prefix.
    pub fn name(self) -> &'static str {
        // The kinds are numbered in order, but for the last.
        Self::NAMES[(self as usize).min(Self::NAMES.len() - 1)].1
    }

    /// The kind with this [`name`](Self::name).
    pub fn from_name(name: &str) -> Option<Self> {
        Self::NAMES.iter().find(|(_, known)| *known == name).map(|(kind, _)| *kind)
    }

    /// The kind with this number.
    pub fn from_raw(raw: i32) -> Option<Self> {
        Self::NAMES.iter().map(|(kind, _)| *kind).find(|kind| *kind as i32 == raw)
    }
}

impl fmt::Display for ParamKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A descriptor as C++ hands it over, whose kind may be any number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct kernel_param_desc_t {
    /// A [`ParamKind`]'s number.
    pub kind: i32,
    /// See [`ParamDesc::info`].
    pub info: i32,
    /// See [`ParamDesc::offset`].
    pub offset: i32,
}

/// One piece of a kernel object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ParamDesc {
    /// What the piece is.
    pub kind: ParamKind,
    /// For accessors an [`AccessorInfo`], otherwise a size in bytes.
    pub info: i32,
    /// The piece's byte position in the kernel object.
    pub offset: i32,
}

impl ParamDesc {
    /// The device parameters that this descriptor expands to, in order.
    pub fn pieces(self) -> Result<Vec<Piece>, DescriptorError> {
        let offset = u32::try_from(self.offset).map_err(|_| DescriptorError::NegativeOffset)?;
        let bytes = |kind, offset, size| Piece { kind, source: Source::Bytes, offset, size };
        let word = |kind| vec![bytes(kind, offset, WORD)];
        Ok(match (self.kind, self.info) {
            (ParamKind::Accessor, info) => {
                accessor(AccessorInfo::decode(info).ok_or(DescriptorError::BadInfo)?, offset)
            }
            (ParamKind::StdLayout, size @ 1..) => vec![bytes(ArgKind::Value, offset, size as u32)],
            (ParamKind::Sampler, 8) => word(ArgKind::Value),
            (ParamKind::Pointer, 8) => word(ArgKind::GlobalPointer),
            (ParamKind::WorkGroupMemory, 8..) => word(ArgKind::LocalPointer),
            (ParamKind::SpecializationConstantsBuffer, 8) => {
                let (kind, source) = (ArgKind::GlobalPointer, Source::SpecConstants);
                vec![Piece { kind, source, offset: 0, size: WORD }]
            }
            (ParamKind::Stream, 144) => {
                let nth = |n| offset + n * STREAM_ACCESSOR.object_bytes();
                let mut pieces = Vec::new();
                for n in 0..3 {
                    pieces.extend(accessor(STREAM_ACCESSOR, nth(n)));
                }
                pieces.push(bytes(ArgKind::Value, nth(3), WORD));
                pieces
            }
            (ParamKind::DynamicWorkGroupMemory | ParamKind::DynamicAccessor, _)
            | (ParamKind::Invalid, _) => return Err(DescriptorError::Unsupported(self.kind)),
            _ => return Err(DescriptorError::BadInfo),
        })
    }

    /// The bytes that the described piece takes in the kernel object, if the descriptor tells.
    pub fn object_bytes(self) -> Option<u32> {
        match self.kind {
            ParamKind::Accessor | ParamKind::DynamicAccessor => {
                AccessorInfo::decode(self.info).map(AccessorInfo::object_bytes)
            }
            ParamKind::SpecializationConstantsBuffer | ParamKind::Invalid => None,
            ParamKind::Sampler => Some(2 * WORD),
            _ => self.info.try_into().ok(),
        }
    }
}

impl fmt::Display for ParamDesc {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{{{}, {}, {}}}", self.kind, self.info, self.offset)
    }
}

/// A descriptor, with the variable behind it where that is known.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Param {
    /// What a launch needs.
    #[serde(flatten)]
    pub desc: ParamDesc,
    /// The capture's path, such as `job.weights[2]`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The capture's type as C++ spells it.
    #[serde(default, rename = "type", skip_serializing_if = "Option::is_none")]
    pub type_name: Option<String>,
    /// The bytes that the capture takes in the kernel object.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub size: Option<u32>,
}

impl Param {
    /// The bytes that it takes in the kernel object, as stated or as its descriptor implies.
    pub fn object_bytes(&self) -> Option<u32> {
        self.size.or(self.desc.object_bytes())
    }
}

impl From<ParamDesc> for Param {
    fn from(desc: ParamDesc) -> Self {
        Self { desc, name: None, type_name: None, size: None }
    }
}

/// The memory that an accessor reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AccessorTarget {
    /// A buffer in global memory.
    Device = 2014,
    /// A buffer that the kernel only reads.
    Constant = 2015,
    /// Work-group memory.
    Local = 2016,
    /// An image.
    Image = 2017,
    /// A buffer for a host task. A kernel that captures one reaches it as with `Device`.
    HostTask = 2021,
}

/// What an accessor's `info` holds: `target + (dimensions << 11)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AccessorInfo {
    /// The memory that it reaches.
    pub target: AccessorTarget,
    /// From 0 to 3.
    pub dimensions: u32,
}

impl AccessorInfo {
    const DIMENSIONS_SHIFT: u32 = 11;

    /// Splits `info`, unless it names no known target or too many dimensions.
    pub fn decode(info: i32) -> Option<Self> {
        use AccessorTarget::{Constant, Device, HostTask, Image, Local};
        let number = info & ((1 << Self::DIMENSIONS_SHIFT) - 1);
        let known = [Device, Constant, Local, Image, HostTask];
        let target = known.into_iter().find(|t| *t as i32 == number)?;
        let dimensions = info as u32 >> Self::DIMENSIONS_SHIFT;
        (dimensions <= 3).then_some(Self { target, dimensions })
    }

    /// The `info` that [`decode`](Self::decode) reads.
    pub const fn encode(self) -> i32 {
        self.target as i32 + ((self.dimensions as i32) << Self::DIMENSIONS_SHIFT)
    }

    /// The size of each of the accessor's two ranges and of its offset.
    fn range_bytes(self) -> u32 {
        8 * self.dimensions.max(1)
    }

    /// The size of the accessor: a pointer, and then an image's shape, or two ranges and an offset.
    fn object_bytes(self) -> u32 {
        if self.target == AccessorTarget::Image {
            IMAGE_BYTES
        } else {
            WORD + 3 * self.range_bytes()
        }
    }
}

const WORD: u32 = 8;
const IMAGE_BYTES: u32 = 24;
const STREAM_ACCESSOR: AccessorInfo =
    AccessorInfo { target: AccessorTarget::Device, dimensions: 1 };

/// One device parameter of a descriptor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Piece {
    /// How the device reads it.
    pub kind: ArgKind,
    /// Where its value comes from.
    pub source: Source,
    /// Its byte position in the kernel object.
    pub offset: u32,
    /// Its size.
    pub size: u32,
}

/// Where a device parameter's value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// The kernel object's bytes.
    Bytes,
    /// The buffer for which the kernel object holds a handle. Any bytes after that are copied.
    Accessor,
    /// The submit's specialization constants.
    SpecConstants,
}

/// Why a descriptor stands for no parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DescriptorError {
    /// It is read and shown, but cannot be launched.
    #[error("{0} parameters are not supported")]
    Unsupported(ParamKind),
    /// Its `info` is nothing that its kind allows.
    #[error("its info is not valid for its kind")]
    BadInfo,
    /// It lies before the kernel object.
    #[error("its offset is negative")]
    NegativeOffset,
}

fn accessor(info: AccessorInfo, offset: u32) -> Vec<Piece> {
    let (kind, source) = match info.target {
        AccessorTarget::Image => {
            let (kind, source) = (ArgKind::Value, Source::Accessor);
            return vec![Piece { kind, source, offset, size: IMAGE_BYTES }];
        }
        AccessorTarget::Local => (ArgKind::LocalPointer, Source::Bytes),
        _ => (ArgKind::GlobalPointer, Source::Accessor),
    };
    let size = info.range_bytes();
    let range = |n| Piece {
        kind: ArgKind::Value,
        source: Source::Bytes,
        offset: offset + WORD + n * size,
        size,
    };
    vec![Piece { kind, source, offset, size: WORD }, range(0), range(1), range(2)]
}
