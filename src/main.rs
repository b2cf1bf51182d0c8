//! The `olsycl` command. As `olsycl++`, as `olsycl c++` or under a name in the compat folder, it is
//! the compiler, and passes its arguments to the `compiler-driver` crate.
//! Every other subcommand is in [`cli`].
//!
//! A binary that `cargo install` built carries the rest of the install inside it. It unpacks that
//! on first use, and starts the unpacked command in its own place.

mod cli;

use std::path::Path;
use std::process::ExitCode;

fn main() -> ExitCode {
    let args: Vec<_> = std::env::args_os().collect();
    if let Some(carried) = cli::CARRIED {
        return cli::fail(carried.start(&args));
    }
    let name = args.first().and_then(|program| Path::new(program).file_name()).unwrap_or_default();
    // Before clap sees them: every argument of the compiler is clang's, `--help` too.
    if name.as_encoded_bytes().ends_with(b"++") || compiler_driver::is_stand_in(name) {
        compiler_driver::main(name, args[1..].to_vec())
    } else if args.get(1).is_some_and(|command| command == "c++") {
        compiler_driver::main(name, args[2..].to_vec())
    } else {
        cli::main(args)
    }
}
