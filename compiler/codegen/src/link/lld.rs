//! Links an object into a shared object with lld, which is a process of its own.

use crate::error::Error;
use llvm_install::{MAJOR, Search};
use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

/// A linker that waits for its object. It takes as long to start as a small kernel does to
/// compile, so the two overlap.
pub struct Linker(Option<Child>);

impl Linker {
    pub fn start(libraries: &[PathBuf]) -> Result<Self, Error> {
        // A program that ignores SIGCHLD hands that on, which would hide the linker's status.
        // SAFETY: the default disposition runs no code of ours.
        unsafe { libc::signal(libc::SIGCHLD, libc::SIG_DFL) };
        let mut command = lld();
        let child = command
            .args(["-shared", "--threads=1", "--eh-frame-hdr", "-z", "defs", "-z", "now"])
            .args(["-o", "-", "/dev/stdin", "--as-needed"])
            .args(libraries)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(|e| {
                let program = command.get_program().display();
                Error::Link(format!("cannot run {program}: {e}; install lld {MAJOR}"))
            })?;
        Ok(Self(Some(child)))
    }

    pub fn link(mut self, object: &[u8]) -> Result<Vec<u8>, Error> {
        let mut child = self.0.take().expect("a linker links once");
        // If the linker has died, its own message says more than the broken pipe does.
        let _ = child.stdin.take().map(|mut input| input.write_all(object));
        let output = child.wait_with_output().map_err(|error| Error::Link(error.to_string()))?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let message = String::from_utf8_lossy(&output.stderr);
        Err(Error::Link(format!("lld ended with {}: {}", output.status, message.trim())))
    }
}

fn lld() -> Command {
    // This program is in `lib/olsycl`.
    let own = std::env::current_exe().unwrap_or_default();
    let search = Search::new(|name| std::env::var_os(name), own.ancestors().nth(3));
    let Some((program, libraries)) = search.linker() else { return Command::new("ld.lld") };
    let mut command = Command::new(program);
    // Lld needs the library of its own build, which may not be the one that this process was given.
    if let Some(inherited) = std::env::var_os("LD_LIBRARY_PATH") {
        let path = [libraries.into_os_string(), inherited].join(":".as_ref());
        command.env("LD_LIBRARY_PATH", path);
    }
    command
}

impl Drop for Linker {
    fn drop(&mut self) {
        if let Some(mut unused) = self.0.take() {
            let _ = unused.kill().and_then(|()| unused.wait());
        }
    }
}
