//! What is known of one kernel on the host's side.

use crate::descriptor::{AccessorInfo, AccessorTarget, Param, ParamDesc, ParamKind};
use crate::layout::{Layout, SourcePosition};
use crate::signature::{ArgKind, Signature};
use serde::{Deserialize, Serialize};

/// How a kernel's source launches it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "form", rename_all = "snake_case")]
#[non_exhaustive]
pub enum LaunchForm {
    /// `single_task`.
    Task,
    /// `parallel_for` over a `range`.
    Range {
        /// From 1 to 3.
        dimensions: usize,
    },
    /// `parallel_for` over an `nd_range`.
    NdRange {
        /// From 1 to 3.
        dimensions: usize,
    },
    /// As `Range`. The kernel object has the user's kernel, and then the offset as `extra`.
    OffsetRange {
        /// From 1 to 3.
        dimensions: usize,
    },
    /// As `NdRange`, with the kernel object of an `OffsetRange`.
    OffsetNdRange {
        /// From 1 to 3.
        dimensions: usize,
    },
    /// `parallel_for_work_group` without a work-group size.
    Hierarchical {
        /// From 1 to 3.
        dimensions: usize,
    },
    /// `parallel_for_work_group` with a size, which follows the user's kernel as `extra`.
    SizedHierarchical {
        /// From 1 to 3.
        dimensions: usize,
    },
    /// Reductions over a `range`. The kernel object is the headers' `reduction_kernel`.
    RangeReduction {
        /// From 1 to 3.
        dimensions: usize,
    },
    /// The same over an `nd_range`.
    NdRangeReduction {
        /// From 1 to 3.
        dimensions: usize,
    },
    /// A later release's form, or any of the last six as release 0.1.0 recorded it.
    #[serde(other)]
    Other,
}

impl LaunchForm {
    /// Whether the kernel has reductions.
    pub fn has_reductions(self) -> bool {
        matches!(self, Self::RangeReduction { .. } | Self::NdRangeReduction { .. })
    }
}

/// A specialization constant or a `device_global` that a kernel uses.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Variable {
    /// The ID of its [slot](crate::SpecConstant).
    pub id: String,
    /// Its name in C++, with its scopes.
    pub name: String,
    /// The type of its value, which comes last.
    pub layout: Layout,
    /// Whether kernels can only read it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub read_only: bool,
    /// A `device_global`'s first bytes in hexadecimal, after which come zeroes. Only one kernel of
    /// the file that defines it has them, and only if they are constant.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub initial: Option<String>,
}

/// A kernel's name and descriptors: the Rust side of C++'s `KernelInfo`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct KernelInfo {
    /// The entry point: `_ZTS` and the mangled name type, for kernels from C++.
    pub name: String,
    /// The pieces of the kernel object, in the order of the kernel's parameters.
    pub params: Vec<Param>,
    /// The size of the kernel object.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub size: Option<u32>,
    /// Whether it is one of Intel's explicit SIMD kernels, which are not launched.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub esimd: bool,
    /// Where the lambda or functor is written.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub position: Option<SourcePosition>,
    /// The kernel object down to its scalars.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub layout: Option<Layout>,
    /// How its source launches it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub launch: Option<LaunchForm>,
    /// The entry point that it would have without a wrapper of SYCL's headers, if that differs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source_name: Option<String>,
    /// The names of the parameters that take its reducers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reducers: Vec<String>,
    /// Its specialization constants and `device_global` variables.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub variables: Vec<Variable>,
}

impl KernelInfo {
    /// Ends its descriptors with the specialization-constants buffer. Returns whether that is new.
    pub fn add_constants_buffer(&mut self) -> bool {
        let kind = ParamKind::SpecializationConstantsBuffer;
        let is_new = self.params.last().is_none_or(|last| last.desc.kind != kind);
        self.params.extend(is_new.then(|| ParamDesc { kind, info: 8, offset: 0 }.into()));
        is_new
    }

    /// A kernel of which only the entry point and the descriptors are known.
    pub fn new(name: impl Into<String>, params: impl IntoIterator<Item: Into<Param>>) -> Self {
        let params = params.into_iter().map(Into::into).collect();
        Self { name: name.into(), params, ..Self::default() }
    }

    /// Why a launch takes more than an argument for each descriptor, if it does. The text follows
    /// the kernel's name in a message.
    pub fn needs_sycl_runtime(&self) -> Option<&'static str> {
        use LaunchForm::{NdRange, Range, Task};
        if !matches!(self.launch, None | Some(Task | Range { .. } | NdRange { .. })) {
            return Some("has a reduction, an offset or hierarchical parallelism");
        }
        self.params.iter().find_map(|param| match param.desc.kind {
            ParamKind::Stream => Some("captures a sycl::stream"),
            ParamKind::Sampler => Some("captures a sampler"),
            ParamKind::Accessor => AccessorInfo::decode(param.desc.info)
                .filter(|info| info.target == AccessorTarget::Image)
                .map(|_| "captures an image accessor"),
            ParamKind::SpecializationConstantsBuffer => {
                Some("uses specialization constants or a device_global")
            }
            _ => None,
        })
    }
}

/// The descriptors for which the kernel object is the argument buffer itself.
impl From<&Signature> for KernelInfo {
    fn from(signature: &Signature) -> Self {
        let params = signature.args.iter().zip(signature.arg_spans()).map(|(arg, span)| {
            let kind = match arg.kind {
                ArgKind::Value => ParamKind::StdLayout,
                ArgKind::GlobalPointer => ParamKind::Pointer,
                ArgKind::LocalPointer => ParamKind::WorkGroupMemory,
            };
            ParamDesc { kind, info: arg.size as i32, offset: span.start as i32 }
        });
        Self::new(&signature.name, params)
    }
}

/// Whether a kernel's symbol names a class inside a function or an unnamed namespace, so that another
/// file may mean another class by it.
pub fn is_local_name(symbol: &str) -> bool {
    symbol.starts_with("_ZTSZ") || symbol.contains("_GLOBAL__N")
}

/// A kernel's or function's symbol as a person would write it; other names stay as they are.
pub fn readable_name(symbol: &str) -> String {
    let options = cpp_demangle::DemangleOptions::new();
    let demangled = symbol.starts_with("_Z").then(|| cpp_demangle::Symbol::new(symbol).ok());
    match demangled.flatten().and_then(|parsed| parsed.demangle(&options).ok()) {
        Some(text) => text.trim_start_matches("typeinfo name for ").to_owned(),
        None => symbol.to_owned(),
    }
}
