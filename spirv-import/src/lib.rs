//! Reads Kernel-model SPIR-V and translates it into portable IR.
#![forbid(unsafe_code)]

use kernel_desc::Signature;

/// Why a module cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("SPIR-V is not read yet")]
pub struct Error;

/// What a module declares.
#[derive(Clone, Debug)]
pub struct Summary {
    /// Its kernels.
    pub signatures: Vec<Signature>,
}

/// A module as portable IR.
#[derive(Clone, Debug)]
pub struct Translation {
    /// LLVM 22 assembly, which the caller must still verify.
    pub ir: String,
    /// Its kernels, with their required sizes.
    pub signatures: Vec<Signature>,
}

/// Whether `bytes` start with SPIR-V's magic number, in either byte order.
pub fn is_spirv(bytes: &[u8]) -> bool {
    let magic = rspirv::spirv::MAGIC_NUMBER;
    bytes.starts_with(&magic.to_le_bytes()) || bytes.starts_with(&magic.to_be_bytes())
}

/// Reads what a module declares, without translating its code.
pub fn read(_bytes: &[u8]) -> Result<Summary, Error> {
    Err(Error)
}

/// Translates a module.
pub fn translate(_bytes: &[u8]) -> Result<Translation, Error> {
    Err(Error)
}
