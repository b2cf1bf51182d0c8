//! The code generator: the only program of ours that links LLVM.
//!
//! It runs as a helper process. Its [`server`] forks workers, and each [`worker`] answers one
//! [`Request`] after another with an image. `docs/internals/code-generation.md` describes it.
//!
//! # The three jobs
//!
//! - [`package`] turns the device pass's bitcode into an image of portable IR, at build time.
//! - [`import`] does the same for another compiler's bitcode or SPIR-V.
//! - [`compile`](mod@compile) turns images into code for one device, at a kernel's first launch or
//!   for `--targets`.
//!
//! # The path of a compile job
//!
//! A [`program::Program`] is the job's images, linked into one module. The target's back end
//! ([`cpu`], [`cuda`] or [`amd`]; the last two share [`gpu`]) inlines each kernel's calls and
//! replaces the built-in functions, which [`portable::builtins`] lists, with its own code. LLVM then
//! optimises and emits the module, and [`link`] makes a shared object where one is needed.
//!
//! [`portable`] holds the passes that all targets share, and [`llvm`] wraps LLVM's C API for them.
//! The C and IR in `library/` are linked into kernels that need them.

mod amd;
mod compile;
mod cpu;
mod cuda;
mod error;
mod fatal;
mod gpu;
mod graph;
mod import;
mod link;
mod llvm;
mod package;
mod portable;
mod program;
mod server;
mod sources;
mod worker;

use device_image::job::{INTERNAL_STATUS, Request, SERVE_FLAG};
use error::Error;
use std::io::{self, Read, Write};
use std::process::ExitCode;

fn main() -> ExitCode {
    let arguments: Vec<String> =
        std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    if arguments.first().is_some_and(|flag| flag == "--version") {
        println!("olsycl-codegen {}", env!("CARGO_PKG_VERSION"));
        return ExitCode::SUCCESS;
    }
    llvm::report_crashes();
    std::panic::set_hook(Box::new(|panic| {
        let message = format!("the code generator {}", panic.to_string().replace('\n', " "));
        fatal::exit(INTERNAL_STATUS, &message);
    }));
    let result = match &arguments[..] {
        [flag, client] if flag == SERVE_FLAG => server::serve(client).map_err(Error::Request),
        _ => answer_standard_input(),
    };
    result.unwrap_or_else(|error| fatal::exit(error.status(), &error.to_string()));
    ExitCode::SUCCESS
}

fn answer_standard_input() -> Result<(), Error> {
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes).map_err(Error::Request)?;
    let request = Request::decode(&bytes).map_err(Error::Request)?;
    let answer = worker::answer(request, &mut sources::Sources::default())?;
    let mut output = io::stdout().lock();
    output.write_all(&answer.to_bytes()).and_then(|()| output.flush()).map_err(Error::Request)
}
