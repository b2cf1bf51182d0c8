//! Copies functions out of a module that outlasts the jobs.

use super::context::{new_context, reported_error};
use super::module::{buffer, owned_bytes};
use super::shim::olsyclExtract;
use super::{Module, c_string};
use llvm_sys::bit_reader::LLVMGetBitcodeModuleInContext2;

/// A module in a context of its own, whose functions' bodies are read as they are needed.
pub struct Extractor(Module);

impl Extractor {
    /// `None` if the bitcode is damaged, or has debug information, which ties all its parts together.
    pub fn new(bitcode: &[u8]) -> Option<Self> {
        let mut module = std::ptr::null_mut();
        ffi!(LLVMGetBitcodeModuleInContext2(new_context(), buffer(bitcode), &mut module));
        reported_error().ok()?;
        (!Module(module).has_debug_info()).then_some(Self(Module(module)))
    }

    /// The bitcode of these functions and all that they use, unless one is missing or damaged.
    pub fn extract(&self, names: &[String]) -> Option<Vec<u8>> {
        let names: Vec<_> = names.iter().map(|name| c_string(name)).collect();
        let names: Vec<_> = names.iter().map(|name| name.as_ptr()).collect();
        let bitcode = ffi!(olsyclExtract(self.0.0, names.as_ptr(), names.len()));
        (!bitcode.is_null()).then(|| owned_bytes(bitcode))
    }
}
