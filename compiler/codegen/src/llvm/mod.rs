//! A thin wrapper over LLVM's C API, shaped for writing passes.
//!
//! Everything lives in one context, which is freed when the job ends. [`Value`], [`Block`] and their
//! kin are plain copyable handles. The compiler does not check two rules, so passes must keep them:
//! a handle is not kept while LLVM's own passes run, since they may free anything but an external
//! function; and a method is called only on the kind of value that it names. Breaking either crashes
//! this helper process, never a user's. The methods here that free an object are `unsafe`.

/// Calls a function of LLVM's C API.
macro_rules! ffi {
    ($function:ident($($argument:expr),* $(,)?)) => {{
        // SAFETY: handles are live and of the right kind by this module's two rules, and every
        // other pointer is borrowed for the length of the call.
        #[allow(unused_unsafe)]
        unsafe { $function($($argument),*) }
    }};
}

mod atomic;
mod attributes;
mod block;
mod builder;
mod checking;
mod context;
mod control;
mod debug_info;
mod extract;
pub mod frames;
mod function;
mod global;
mod instruction;
mod machine;
mod metadata;
mod module;
mod promises;
mod reads;
mod shim;
mod types;
mod value;
mod vector;

pub use atomic::{Ordering, Scope, Update};
pub use attributes::Place;
pub use block::Block;
pub use builder::Builder;
pub use context::{blaming_input, end_job, report_crashes};
pub use extract::Extractor;
pub use function::Function;
pub use global::Variable;
pub use instruction::{Compare, Opcode};
pub use machine::{Machine, Output};
pub use metadata::Metadata;
pub use module::Module;
pub use types::Type;
pub use value::Value;
pub use vector::VectorUnit;

use std::ffi::{CStr, CString, c_char};

/// Text for LLVM, which ends at its first NUL.
fn c_string(text: &str) -> CString {
    CString::new(text.split('\0').next().unwrap_or_default()).expect("the NULs are gone")
}

/// Copies text that LLVM keeps.
fn borrowed_text(text: *const c_char, length: usize) -> String {
    if length == 0 {
        return String::new();
    }
    // SAFETY: LLVM gave the pointer and the length together.
    String::from_utf8_lossy(unsafe { std::slice::from_raw_parts(text.cast(), length) }).into_owned()
}

/// Copies and frees text that LLVM handed over.
fn owned_text(text: *mut c_char) -> String {
    use llvm_sys::core::LLVMDisposeMessage;
    if text.is_null() {
        return String::new();
    }
    // SAFETY: LLVM's messages end in a NUL.
    let copy = unsafe { CStr::from_ptr(text) }.to_string_lossy().trim_end().to_owned();
    ffi!(LLVMDisposeMessage(text));
    copy
}

/// The members of one of LLVM's linked lists, taken at once so that the caller may change it.
fn list<T>(first: *mut T, next: unsafe extern "C" fn(*mut T) -> *mut T) -> Vec<*mut T> {
    let present = |member: *mut T| (!member.is_null()).then_some(member);
    std::iter::successors(present(first), |&member| present(ffi!(next(member)))).collect()
}
