//! The subcommands other than the compiler.

mod carried;
mod check;
mod code;
mod devices;
mod input;
mod inspect;
mod lanes;
mod picture;
mod setup;
mod table;

pub use carried::CARRIED;

use clap::{CommandFactory, Parser, ValueHint};
use codegen_client::Install;
use input::Input;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

/// SYCL and LLVM's Offload API on CPUs and GPUs.
#[derive(Parser)]
#[command(name = "olsycl", version)]
enum Command {
    /// Compile and link C++ with SYCL; the same as `olsycl++`. Takes clang's flags
    #[command(name = "c++")]
    Compile {
        /// Flags and files
        // Declared for the shells' completions alone.
        #[arg(value_hint = ValueHint::AnyPath)]
        arguments: Vec<OsString>,
    },
    /// List the devices, say why a back end has none, and check the set-up
    Devices {
        /// Print only each device's name for OLSYCL_DEVICES
        #[arg(long)]
        names: bool,
    },
    /// Show the kernels in a header, registry, image, object, library or program
    Inspect {
        /// The file to read
        file: PathBuf,
        /// Print them as a registry
        #[arg(long)]
        json: bool,
        /// Say how many work-items of each this CPU runs at once, and why not more
        #[arg(long, conflicts_with = "json")]
        lanes: bool,
    },
    /// Print a registry as an integration header
    Header {
        /// A registry, as `inspect --json` prints it
        registry: PathBuf,
    },
    /// Compare the descriptors in a header or registry with a device image
    Check {
        /// An integration header or a registry
        header: PathBuf,
        /// An image, SPIR-V, bitcode, object, library or program
        image: PathBuf,
    },
    /// Print the folder that holds the install's bin, include and lib
    Prefix,
    /// Print the script that completes olsycl's arguments in a shell
    Completions {
        /// The shell that will read it
        shell: clap_complete::Shell,
    },
}

#[derive(Debug, thiserror::Error)]
enum Error {
    #[error("{0}: {1}")]
    File(PathBuf, Box<dyn std::error::Error>),
    #[error(transparent)]
    Runtime(#[from] offload_rt::Error),
    #[error("{0} of {1} kernels cannot be launched with this image")]
    Mismatches(usize, usize),
    #[error(transparent)]
    Install(#[from] codegen_client::MissingPart),
    #[error("the set-up is not in order; see each PROBLEM above")]
    SetUp,
    #[error("cannot write the output: {0}")]
    Output(#[from] io::Error),
}

pub fn main(args: Vec<OsString>) -> ExitCode {
    let mut out = io::BufWriter::new(io::stdout().lock());
    let result = run(Command::parse_from(args), &mut out);
    match result.and(out.flush().map_err(Error::from)) {
        Ok(()) => ExitCode::SUCCESS,
        // The reader has seen enough, as with `| head`.
        Err(Error::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(error) => fail(error),
    }
}

pub fn fail(error: impl std::error::Error) -> ExitCode {
    eprintln!("olsycl: error: {error}");
    ExitCode::FAILURE
}

fn run(command: Command, out: &mut impl Write) -> Result<(), Error> {
    match command {
        Command::Compile { .. } => unreachable!("`main` hands `c++` to the compiler"),
        Command::Devices { names: true } => devices::print_names(out)?,
        Command::Devices { names: false } => {
            let listed = devices::print(out);
            listed.and(setup::print(out))?
        }
        Command::Inspect { file, lanes: true, .. } => lanes::print(&file, out)?,
        Command::Inspect { file, json: true, .. } => {
            inspect::print_json(&Input::read(&file)?, out)?
        }
        Command::Inspect { file, .. } => inspect::print(&Input::read(&file)?, out)?,
        Command::Header { registry } => {
            let header = integration_header::write_registry(&input::read_registry(&registry)?);
            out.write_all(header.as_bytes())?;
        }
        Command::Check { header, image } => check::run(&header, &image, out)?,
        Command::Prefix => {
            let install = Install::current();
            install.check()?;
            out.write_all(install.prefix().as_os_str().as_encoded_bytes())?;
            writeln!(out)?;
        }
        Command::Completions { shell } => {
            // It panics if it cannot write.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "olsycl", &mut script);
            out.write_all(&script)?;
        }
    }
    Ok(())
}
