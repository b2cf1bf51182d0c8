//! Whether clang runs, takes the plug-in, and finds every header.

use super::{Finding, REINSTALL, release};
use codegen_client::Install;
use llvm_install::MAJOR;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub fn check(install: &Install) -> Vec<(&'static str, Finding)> {
    let plugin = release::of_library(&install.plugin());
    match working_clang() {
        Err(fault) => vec![("clang", Err(fault)), ("clang plug-in", plugin)],
        Ok(clang) => vec![
            ("clang", Ok(clang.display().to_string())),
            ("clang plug-in", plugin.and_then(|found| loads(&clang, install).map(|()| found))),
            ("headers", headers(&clang, install)),
        ],
    }
}

fn working_clang() -> Result<PathBuf, String> {
    let clang = compiler_driver::find_clang();
    let fault = match Command::new(&clang).arg("-dumpversion").output() {
        Ok(answer) if answer.stdout.starts_with(format!("{MAJOR}.").as_bytes()) => {
            return Ok(clang);
        }
        Ok(_) => format!("{} is not clang {MAJOR}", clang.display()),
        Err(reason) => format!("cannot run {}: {reason}", clang.display()),
    };
    Err(format!(
        "{fault}; install clang {MAJOR} (on Debian, the package clang-{MAJOR}; from conda-forge, \
         clangxx), or name it with OLSYCL_CLANG"
    ))
}

fn loads(clang: &Path, install: &Install) -> Result<(), String> {
    let mut flag = OsString::from("-fplugin=");
    flag.push(install.plugin());
    run(Command::new(clang).arg("-fsyntax-only").arg(flag)).map_err(|reason| {
        format!(
            "{} cannot load it: {reason}; name another with OLSYCL_LLVM or \
             OLSYCL_CLANG, or build olsycl against this one",
            clang.display()
        )
    })
}

fn headers(clang: &Path, install: &Install) -> Finding {
    let folder = install.include_dir();
    let mut command = Command::new(clang);
    command.arg("-M").arg("-isystem").arg(&folder);
    // By their whole paths, so that another install's cannot stand in.
    for header in ["sycl/sycl.hpp", "offload/OffloadAPI.h"] {
        command.arg("-include").arg(folder.join(header));
    }
    run(&mut command).map(|()| folder.display().to_string()).map_err(|reason| {
        match run(Command::new(clang).args(["-M", "-include", "cstdlib"])) {
            Ok(()) => format!("{reason}; {REINSTALL}"),
            Err(_) => "clang finds no C++ library; install one (on Debian, the package g++)".into(),
        }
    })
}

/// Runs clang on an empty source. A failure gives its first error.
fn run(command: &mut Command) -> Result<(), String> {
    command.args(["-xc++", "/dev/null"]).stdout(Stdio::null());
    let output = command.output().map_err(|reason| reason.to_string())?;
    if output.status.success() {
        return Ok(());
    }
    let messages = String::from_utf8_lossy(&output.stderr);
    let first = messages.lines().find_map(|line| Some(line.split_once("error: ")?.1));
    Err(first.map_or_else(|| format!("it ended with {}", output.status), String::from))
}
