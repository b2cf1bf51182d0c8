//! What the end-to-end tests share. They run against `target/stage`, which `make stage` fills.

mod bundle;
mod child;
mod code_object;
mod codegen;
mod folder;
mod outside;
mod programs;
mod ptx;
mod run;
mod spirv;
mod stubs;

pub use bundle::Bundle;
pub use child::{Outcome, in_child};
pub use code_object::check_code_object;
pub use codegen::{Failure, ask_helper, assemble_kernels, images_in, run_codegen};
pub use folder::Folder;
pub use llvm_install as llvm;
pub use outside::outside_cargo;
pub use programs::{
    HELPER, checkout, command, copy_program, llvm_tool, olsycl, olsycl_cxx, on_cpu, ptxas, stage,
};
pub use ptx::check_ptx;
pub use run::{Run, assert_mentions};
pub use spirv::{assemble_spirv, saxpy_spirv};
pub use stubs::{on_simulator, simulator, stub_cuda, stub_hip};
pub use tempfile::{TempDir, tempdir};
