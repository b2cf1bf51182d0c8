//! Builds an install of olsycl from the sources around this crate.
//!
//! This is the one recipe: `make` calls [`stage`], and build scripts call [`build`]. It writes
//! nothing among the sources, installs no packages, and redoes only what is out of date.
//!
//! [`Parts`] chooses how much is built, and [`Profile`] how well it is optimised. `recipe.rs` lists
//! the parts of an install and how each is made. It finds LLVM through `llvm.rs`, builds the Rust
//! parts through `cargo.rs`, runs clang through `step.rs`, and copies the results with `files.rs`.
#![forbid(unsafe_code)]

mod cargo;
mod compat;
mod error;
mod files;
mod llvm;
mod recipe;
mod step;

use cargo::Cargo;
use std::path::{Path, PathBuf};

pub use error::Error;
pub use files::files_under;
pub use recipe::inputs;

/// How much of an install to build.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parts {
    /// All of it, with the HIP plug-in if HIP's headers are found.
    All,
    /// What `olsycl++ -c` needs: `bin/olsycl++`, the headers, the code generator and the plug-in.
    Compiler,
}

/// How olsycl's own code is compiled. Kernels come out the same either way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Profile {
    /// Cargo's `release`.
    Optimised,
    /// Cargo's `dev`, which builds several times as fast.
    Quick,
}

/// Builds an install under `folder` from a build script, and returns its prefix.
///
/// The outer build's flags, wrappers and target do not apply. It prints the `cargo::rerun-if`
/// lines for all that it reads. Callers may share a folder; they then take turns.
pub fn build(folder: &Path, parts: Parts, profile: Profile) -> Result<PathBuf, Error> {
    recipe::check_sources()?;
    for variable in llvm::VARIABLES.iter().chain(&recipe::HIP_VARIABLES) {
        println!("cargo::rerun-if-env-changed={variable}");
    }
    for input in recipe::inputs()? {
        println!("cargo::rerun-if-changed={}", input.display());
    }
    recipe::run(folder, parts, Cargo::nested(profile))
}

/// Builds the whole install in `target_folder/stage` with the caller's own cargo settings.
pub fn stage(target_folder: &Path, profile: Profile) -> Result<PathBuf, Error> {
    recipe::run(target_folder, Parts::All, Cargo::plain(profile))
}

/// Whether the sources are around this crate. A registry's or a vendored copy comes without them.
pub fn has_sources() -> bool {
    recipe::check_sources().is_ok()
}

/// The root of the checkout.
fn sources() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .ancestors()
        .nth(2)
        .expect("this crate is two folders deep")
}
