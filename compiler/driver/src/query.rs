//! Commands that ask a question and build nothing.

use crate::clang::{Clang, OLSYCL_MACRO, Pass, joined};
use crate::console;
use crate::error::Result;
use crate::invocation::{Argument, Invocation, Language, Mode, Role};
use codegen_client::Install;

/// The answer to a question that needs no clang.
pub fn own_answer(invocation: &Invocation) -> Option<Vec<u8>> {
    if invocation.has_flag("--help -help") {
        return Some(include_str!("help.txt").replace("{MAJOR}", llvm_install::MAJOR).into());
    }
    invocation.has_flag("--print-editor-flags").then(|| {
        let headers = joined("-isystem", &Install::current().include_dir());
        [headers.as_encoded_bytes(), OLSYCL_MACRO.as_bytes(), b""].join(&b'\n')
    })
}

/// Clang answers `--version`, `-print-search-dirs`, `-###` and their kind.
pub fn ask_clang(invocation: &Invocation, clang: &Clang) -> Result<()> {
    if invocation.has_flag("--version") {
        console::print_output(format!("olsycl++ {}\n", env!("CARGO_PKG_VERSION")).as_bytes());
    }
    let language = invocation.sources().next().map_or(Language::Other, |source| source.language);
    let mut command = clang.command(Pass::Host, language, invocation.flags());
    if invocation.mode != Mode::Link {
        command.arg(invocation.mode.flag());
    }
    for argument in &invocation.arguments {
        match argument {
            Argument::Flag(flag) if flag.role == Role::Link => command.args(&flag.words),
            Argument::Flag(_) => &mut command,
            Argument::LinkerInput(path) => command.arg(path),
            Argument::Source(source) => command.args(source.words()),
        };
    }
    clang.run_uncaptured(&mut command)
}
