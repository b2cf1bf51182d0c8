//! What is known of one kernel on the host's side.

use crate::{ArgKind, Layout, ParamDesc, ParamKind, Signature};
use serde::{Deserialize, Serialize};
use std::fmt;

/// A place in a source file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourcePosition {
    /// The file as the compiler named it.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1.
    pub column: u32,
}

impl fmt::Display for SourcePosition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// A descriptor, with the variable behind it where that is known.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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

/// A kernel's name and descriptors: the Rust side of C++'s `KernelInfo`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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
            ParamDesc { kind, info: arg.size as i32, offset: span.start as i32 }.into()
        });
        Self { name: signature.name.clone(), params: params.collect(), ..Self::default() }
    }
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
