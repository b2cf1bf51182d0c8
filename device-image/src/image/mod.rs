//! What an image holds, and how it is stored: a fixed header, then length-prefixed parts.

pub(crate) mod index;

use crate::version::Tuning;
use kernel_desc::{KernelInfo, Signature};
use serde::{Deserialize, Serialize};
use std::borrow::Borrow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::path::PathBuf;
use xxhash_rust::xxh3::xxh3_128;

/// The first bytes of every image.
pub const MAGIC: [u8; 8] = *b"OLSYCLIM";
const VERSION: u64 = 1;
/// The magic, the version, the body's length and the body's checksum.
pub const HEADER_BYTES: usize = 40;
const CHECKSUM_BYTES: usize = 16;

/// The function attribute with which a kernel in portable IR asks to stay unoptimised on the CPU.
pub const UNOPTIMIZED_ATTRIBUTE: &str = "olsycl-unoptimized";

/// The most work-items along an axis of a small launch, so that an `int` holds any index.
pub const MAX_SMALL_EXTENT: u64 = i32::MAX as u64;

/// The most threads that a block of a range kernel has on a GPU: enough to fill every GPU, few
/// enough to balance.
pub const MAX_RANGE_BLOCK: u32 = 256;

/// Sub-groups on a GPU have any power of two of work-items from this to the size of a warp.
pub const MIN_GPU_SUB_GROUP: u32 = 8;

/// Line numbers, by source file.
pub type SourceLines = BTreeMap<PathBuf, BTreeSet<u32>>;

/// One translation unit's or one foreign module's device side.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Image {
    /// Its kernels.
    pub kernels: Vec<Kernel>,
    /// Functions that other images may call.
    pub exports: Vec<String>,
    /// The code of all those functions.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exported_code: Option<Fingerprint>,
    /// Functions that it calls and another image must define.
    pub imports: Vec<String>,
    /// Variables that the host can look up, and those that kernels can write. An image that has
    /// any is compiled whole for the kernels that use them, so that those share them.
    pub globals: Vec<Global>,
    /// A kernel without parameters that one work-item runs before any other kernel.
    pub constructor: Option<String>,
    /// Device code that is ready to load.
    pub code: Vec<Code>,
    /// Where the IR's debug information has code. Only the answer to a package job holds them.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub source_lines: SourceLines,
    /// Portable IR, as LLVM bitcode. Empty in the code generator's answer to a compile job.
    #[serde(skip)]
    pub ir: Vec<u8>,
}

impl Image {
    /// The kernel with this entry point.
    pub fn kernel(&self, name: &str) -> Option<&Kernel> {
        self.kernels.iter().find(|kernel| kernel.signature.name == name)
    }

    /// Reads the image at the start of `bytes`, ignoring whatever follows it.
    pub fn parse(bytes: &[u8]) -> Result<Self, ImageError> {
        Self::parse_prefix(bytes).map(|(image, _)| image)
    }

    /// The image at the start of `bytes`, of which only the header is checked.
    pub(crate) fn split_off(bytes: &[u8]) -> Result<&[u8], ImageError> {
        if !bytes.starts_with(&MAGIC) {
            return Err(ImageError::NotAnImage);
        }
        let mut header = Cursor { bytes, at: MAGIC.len() };
        let version = u64::from_le_bytes(header.array()?);
        if version != VERSION {
            return Err(ImageError::Version(version));
        }
        let length = u64::from_le_bytes(header.array()?);
        header.take(CHECKSUM_BYTES as u64)?;
        header.take(length)?;
        Ok(&bytes[..header.at])
    }

    /// As [`parse`](Self::parse), and also gives the image's length.
    pub(crate) fn parse_prefix(bytes: &[u8]) -> Result<(Self, usize), ImageError> {
        let bytes = Self::split_off(bytes)?;
        if !bytes[..HEADER_BYTES].ends_with(&xxh3_128(&bytes[HEADER_BYTES..]).to_le_bytes()) {
            return Err(ImageError::Checksum);
        }

        let mut body = Cursor { bytes, at: HEADER_BYTES };
        let mut image: Self = serde_json::from_slice(body.part()?)?;
        image.ir = body.part()?.to_vec();
        for code in &mut image.code {
            code.bytes = body.part()?.to_vec();
        }
        Ok((image, bytes.len()))
    }

    /// The image as it is stored.
    pub fn to_bytes(&self) -> Vec<u8> {
        let manifest = serde_json::to_vec(self).expect("a manifest has only string keys");
        let mut body = Vec::new();
        let (code, index) = (self.code.iter().map(|code| &code.bytes), index::write(self));
        for part in [&manifest, &self.ir].into_iter().chain(code).chain(&index) {
            body.extend((part.len() as u64).to_le_bytes());
            body.extend(part);
        }
        let length = (body.len() as u64).to_le_bytes();
        let checksum = xxh3_128(&body).to_le_bytes();
        [&MAGIC[..], &VERSION.to_le_bytes(), &length, &checksum, &body].concat()
    }

    /// Finds the images that must be compiled together with this one. If several of `candidates`
    /// define a function, the first is used. They may include this image.
    pub fn providers<'a, I: Borrow<Image>>(
        &self,
        candidates: impl IntoIterator<Item = &'a I>,
    ) -> Providers<'a, I> {
        let mut found = Providers { images: Vec::new(), is_complete: true };
        if self.imports.is_empty() {
            return found;
        }
        let mut definers = HashMap::new();
        for candidate in candidates {
            for export in &candidate.borrow().exports {
                definers.entry(export).or_insert(candidate);
            }
        }
        let mut defined: HashSet<_> = self.exports.iter().collect();
        let mut wanted: VecDeque<_> = self.imports.iter().collect();
        while let Some(function) = wanted.pop_front() {
            match definers.get(function) {
                _ if defined.contains(function) => {}
                Some(&definer) => {
                    defined.extend(&definer.borrow().exports);
                    wanted.extend(&definer.borrow().imports);
                    found.images.push(definer);
                }
                None => found.is_complete = false,
            }
        }
        found
    }
}

/// A kernel in an image.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Kernel {
    /// What the device code takes.
    pub signature: Signature,
    /// The descriptors that it was built for, if its compiler told us.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub info: Option<KernelInfo>,
    /// Its own code, unless the image has debug information or is from release 0.1.0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code: Option<Fingerprint>,
}

/// Identifies some functions together with all that they use, whatever else their image holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint {
    /// A hash of their IR.
    pub hash: String,
    /// Whether they call any of the image's imports.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub uses_imports: bool,
    /// Whether they use any of the image's globals.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub uses_globals: bool,
}

impl From<Signature> for Kernel {
    fn from(signature: Signature) -> Self {
        Self { signature, info: None, code: None }
    }
}

impl Kernel {
    /// The descriptors that it was built for, or else those of its argument buffer itself.
    pub fn descriptors(&self) -> KernelInfo {
        self.info.clone().unwrap_or_else(|| KernelInfo::from(&self.signature))
    }
}

/// A variable in global memory. Device code exports it under its name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Global {
    /// Its symbol.
    pub name: String,
    /// Its size in bytes.
    pub size: u64,
}

/// A kind of device to generate code for.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Target {
    /// A shared object for the host's architecture; see [`crate::cpu_abi`].
    Cpu {
        /// An LLVM processor name such as `x86-64-v3`, or `native`.
        processor: String,
    },
    /// PTX text, which also runs on every later GPU.
    Cuda {
        /// The compute capability, such as 90.
        sm: u32,
    },
    /// An AMD code object, which runs on that one kind of GPU.
    Hip {
        /// Its name, such as `gfx90a`.
        processor: String,
    },
}

/// As `--targets` spells it.
impl std::fmt::Display for Target {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Cpu { processor } => write!(formatter, "cpu:{processor}"),
            Self::Cuda { sm } => write!(formatter, "cuda:sm_{sm}"),
            Self::Hip { processor } => write!(formatter, "hip:{processor}"),
        }
    }
}

/// Finished code for one target.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Code {
    /// What it runs on.
    pub target: Target,
    /// The kernels in it.
    pub kernels: Vec<CompiledKernel>,
    /// What the device's loader takes.
    #[serde(skip)]
    pub bytes: Vec<u8>,
}

/// What a launch needs to know of a kernel's finished code.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CompiledKernel {
    /// Its [`Signature::name`].
    pub name: String,
    /// Its symbol in the code.
    pub entry: String,
    /// The work-group memory that it needs whatever the launch.
    pub static_local_bytes: u64,
    /// On the CPU, the bytes in which each work-item keeps its values across barriers.
    pub item_state_bytes: u64,
    /// On the CPU, the most stack that a call of its entry point takes. For PTX, it is
    /// `u64::MAX` if the kernel recurses, and otherwise absent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stack_bytes: Option<u64>,
    /// On the CPU, whether it has a loop that could be waiting for another work-group.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub may_wait: Option<bool>,
    /// On the CPU, all that it does to memory that other launches can reach, if that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub accesses: Option<Vec<crate::Access>>,
    /// On the CPU, the ways in which a launch may speed up those accesses.
    #[serde(default, skip_serializing_if = "crate::MemoryOptions::is_default")]
    pub memory: crate::MemoryOptions,
    /// On the CPU, about the most instructions that a work-item executes, if it has no loop.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_steps: Option<u32>,
    /// On the CPU, the order in which it runs its work-items.
    #[serde(default, skip_serializing_if = "crate::cpu_abi::Traversal::is_default")]
    pub traversal: crate::cpu_abi::Traversal,
    /// The size of its sub-groups.
    pub sub_group_size: u32,
    /// On a GPU, whether the launch's range follows the kernel's own parameters, as three
    /// 64-bit sizes with x first. Any grid then covers the whole range, unless `small_axes` is set.
    pub takes_range: bool,
    /// On a GPU, set if `entry` runs only small launches: those that fit one grid, and have at most
    /// [`MAX_SMALL_EXTENT`] work-items along each axis. A range kernel checks its range along this
    /// many axes, so its blocks must be one thread thick along the others.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub small_axes: Option<u32>,
    /// On a GPU, the symbol that runs all other launches, if the code has one. For a range kernel it
    /// takes the range, and any grid will do. Otherwise each grid runs a part of the launch, and six
    /// 32-bit numbers take the place of the range: the part's first group, then the launch's groups.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub large_entry: Option<String>,
    /// On the CPU, for people: how each stretch between barriers runs, and why.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub remarks: Vec<String>,
    /// Why the target cannot run it, as the rest of a sentence that its name starts. Its code
    /// traps where it would need more.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unsupported: Option<String>,
    /// Which version of the kernel it is.
    #[serde(default, skip_serializing_if = "Tuning::is_default")]
    pub tuning: Tuning,
}

/// Why bytes are not a usable image.
#[derive(Debug, thiserror::Error)]
pub enum ImageError {
    /// The magic is missing.
    #[error("not an olsycl device image: bytes 0 to 7 are not \"OLSYCLIM\"")]
    NotAnImage,
    /// A later release wrote it.
    #[error(
        "device image has format {0} (byte 8), but this olsycl reads {VERSION}; upgrade olsycl"
    )]
    Version(u64),
    /// It ends before its contents do.
    #[error("device image is cut short: {wanted} bytes are wanted at byte {at}; rebuild it")]
    Truncated {
        /// Where the missing bytes start.
        at: usize,
        /// How many should be there.
        wanted: u64,
    },
    /// Its contents changed after it was written.
    #[error("device image is damaged: it does not match the checksum at byte 24; rebuild it")]
    Checksum,
    /// The library that held it has been closed.
    #[error("the kernel's library was unloaded")]
    Unloaded,
    /// The manifest is not what the format allows.
    #[error("device image has a bad manifest: {0}; rebuild it")]
    Manifest(#[from] serde_json::Error),
}

pub(crate) struct Cursor<'a> {
    pub bytes: &'a [u8],
    pub at: usize,
}

impl<'a> Cursor<'a> {
    fn take(&mut self, wanted: u64) -> Result<&'a [u8], ImageError> {
        let taken = usize::try_from(wanted)
            .ok()
            .and_then(|count| self.bytes[self.at..].get(..count))
            .ok_or(ImageError::Truncated { at: self.at, wanted })?;
        self.at += taken.len();
        Ok(taken)
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], ImageError> {
        let mut array = [0; N];
        array.copy_from_slice(self.take(N as u64)?);
        Ok(array)
    }

    pub fn part(&mut self) -> Result<&'a [u8], ImageError> {
        let length = u64::from_le_bytes(self.array()?);
        self.take(length)
    }
}

/// The images that define an image's imports, and theirs in turn.
#[derive(Debug)]
pub struct Providers<'a, I> {
    /// Each of them once.
    pub images: Vec<&'a I>,
    /// Whether every import is defined. One that is not is an error only in a kernel that calls it.
    pub is_complete: bool,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn image(exports: &str, imports: &str) -> Image {
        let names = |letters: &str| letters.chars().map(String::from).collect();
        Image { exports: names(exports), imports: names(imports), ..Image::default() }
    }

    #[test]
    fn imports_are_followed_through_cycles_to_their_first_definer() {
        let all =
            [image("m", "ab"), image("u", ""), image("ab", "c"), image("c", "am"), image("c", "x")];
        let found = all[0].providers(&all);
        assert_eq!((found.images, found.is_complete), (vec![&all[2], &all[3]], true));
        assert!(!all[4].providers(&all).is_complete);
    }
}
