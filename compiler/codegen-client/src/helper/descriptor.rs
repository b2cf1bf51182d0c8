//! Descriptors that last, in a program that knows nothing of them.

use rustix::net::{AddressFamily, SendFlags, SocketFlags, SocketType};
use std::fs::File;
use std::io;
use std::os::fd::{IntoRawFd, OwnedFd};
use std::os::unix::fs::MetadataExt;

/// Keeps clear of the standard streams and of the helper's control socket, even if they are closed.
const LOWEST: i32 = device_image::job::CONTROL_DESCRIPTOR + 1;

/// A file that the program may close behind our back, as daemons do, and then reuse its number.
pub(super) struct Descriptor {
    /// Empty only while being dropped.
    file: Option<File>,
    identity: (u64, u64),
}

impl Descriptor {
    pub fn new(file: OwnedFd) -> io::Result<Self> {
        let file = File::from(rustix::io::fcntl_dupfd_cloexec(file, LOWEST)?);
        Ok(Self { identity: identity(&file)?, file: Some(file) })
    }

    pub fn pair() -> io::Result<(Self, Self)> {
        let (family, flags) = (AddressFamily::UNIX, SocketFlags::CLOEXEC);
        let (first, second) = rustix::net::socketpair(family, SocketType::STREAM, flags, None)?;
        Ok((Self::new(first)?, Self::new(second)?))
    }

    /// Fails if the number no longer stands for our file.
    pub fn get(&self) -> io::Result<&File> {
        let is_ours = |file: &&File| identity(file).is_ok_and(|found| found == self.identity);
        self.file.as_ref().filter(is_ours).ok_or_else(|| rustix::io::Errno::BADF.into())
    }

    /// Unlike a write, it raises no SIGPIPE.
    pub fn send_all(&self, mut bytes: &[u8]) -> io::Result<()> {
        let socket = self.get()?;
        while !bytes.is_empty() {
            let send = || rustix::net::send(socket, bytes, SendFlags::NOSIGNAL);
            bytes = &bytes[rustix::io::retry_on_intr(send)?..];
        }
        Ok(())
    }
}

impl Drop for Descriptor {
    fn drop(&mut self) {
        if self.get().is_err() {
            self.file.take().map(IntoRawFd::into_raw_fd);
        }
    }
}

fn identity(file: &File) -> io::Result<(u64, u64)> {
    file.metadata().map(|status| (status.dev(), status.ino()))
}
