//! `olsycl++`: a SYCL compiler made of two passes of stock clang.
//!
//! The *device pass* compiles a source's kernels, and the *host pass* compiles the same source into
//! an object that carries them. A clang plug-in reports what each pass saw, and this crate makes
//! the decisions. [`main`] is the entry point; `docs/reference/compiler.md` is the user's view.
//!
//! # Main types
//!
//! - `Invocation` (`invocation/`): the parsed command line.
//! - `Clang` (`clang.rs`): builds and runs the command of each pass.
//! - `TranslationUnit` (`unit.rs`): one source file while it is compiled.
//! - `Report` (`report.rs`): the plug-in's account of a pass, with each kernel's layout.
//!
//! # The path of a source file
//!
//! `compile.rs` runs these steps for each source, and `link.rs` then links the objects.
//!
//! 1. The device pass writes bitcode and a report. `pch/` spares both passes from parsing
//!    `sycl.hpp` again.
//! 2. `report.rs` turns each kernel's layout into descriptors, and the code generator packages the
//!    bitcode as an image. With `--device-compiler`, `dpcpp/` makes the image instead.
//! 3. `embed.rs` writes the descriptors and the image as a C++ header, which the host pass includes.
//! 4. `compare.rs` checks that both passes saw the same kernels with the same layouts.
//!
//! `depfile.rs` and `ccache.rs` tell build tools what was read. All steps print through
//! `console.rs`, and `interrupt.rs` cleans up after a failure or a signal.
#![forbid(unsafe_code)]

mod ccache;
mod clang;
mod compare;
mod compile;
mod console;
mod depfile;
mod dpcpp;
mod embed;
mod error;
mod finish;
mod interrupt;
mod invocation;
mod link;
mod pch;
mod query;
mod report;
mod unit;

pub use clang::find_program as find_clang;
pub use depfile::inputs as depfile_inputs;
pub use invocation::stand_in::is_stand_in;

use clang::Clang;
use error::{DriverError, Result};
use invocation::{Argument, Invocation, Mode, response_file, stand_in};
use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::ExitCode;

/// Runs the compiler. `name` is the command's file name, and `args` are its arguments.
pub fn main(name: &OsStr, args: Vec<OsString>) -> ExitCode {
    match run(name, args) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            console::print_error(&error);
            ExitCode::FAILURE
        }
    }
}

fn run(name: &OsStr, args: Vec<OsString>) -> Result<()> {
    let invocation = Invocation::parse(stand_in::command_line(name, response_file::expand(args)?))?;
    if let Some(answer) = query::own_answer(&invocation) {
        console::print_output(&answer);
        return Ok(());
    }
    note_ignored_flags(&invocation);
    if invocation.mode != Mode::Link {
        for path in invocation.linker_inputs() {
            console::note(&format!(
                "{} is unused, since nothing is linked; if it is C++, put -x c++ before it",
                path.display()
            ));
        }
    }
    let clang = Clang::new(&invocation)?;
    if invocation.is_query() {
        return query::ask_clang(&invocation, &clang);
    }
    interrupt::with_scratch(|scratch| build(&invocation, &clang, scratch))
        .map_err(DriverError::io("create a folder in", std::env::temp_dir()))?
}

/// A build that was written for another compiler is full of such flags, so `--compat` mentions only
/// those that would have chosen other branches of the source.
fn note_ignored_flags(invocation: &Invocation) {
    if invocation.compat {
        let macros = invocation.gpu_macros();
        if !macros.is_empty() && invocation.sources().next().is_some() {
            console::note(&format!(
                "kernels are compiled once for all devices, with __SPIR__ defined and not {}",
                macros.join(" or ")
            ));
        }
    } else if !invocation.ignored.is_empty() {
        console::note(&format!(
            "ignoring {}: olsycl chooses and tunes device code itself (see --targets)",
            invocation.ignored.join(", ")
        ));
    }
}

fn build(invocation: &Invocation, clang: &Clang, scratch: &Path) -> Result<()> {
    let mut link_line = Vec::new();
    let mut failed = false;
    for (index, argument) in invocation.arguments.iter().enumerate() {
        match argument {
            Argument::Flag(flag) => link_line.extend(flag.link_words().iter().cloned()),
            Argument::LinkerInput(path) => link_line.push(path.into()),
            Argument::Source(source) => {
                let folder = scratch.join(index.to_string());
                // Like clang, go on to report the other sources' errors.
                match compile::compile(invocation, clang, source, &folder) {
                    Ok(object) => link_line.extend(object.map(OsString::from)),
                    Err(error) => {
                        console::print_error(&error);
                        failed = true;
                    }
                }
            }
        }
    }
    if failed {
        Err(DriverError::Reported)
    } else if invocation.links() {
        link::link(invocation, clang, link_line, scratch)
    } else {
        Ok(())
    }
}
