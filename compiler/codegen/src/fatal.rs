//! Ends the process after a failure from which it cannot go on, and tells the client why.

use std::os::fd::{AsRawFd, BorrowedFd, RawFd};
use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::Relaxed;

const NOBODY: RawFd = -1;

/// The socket of a client that waits for an answer.
static CLIENT: AtomicI32 = AtomicI32::new(NOBODY);

/// Runs `job`, whose fatal failure is then the answer that `client` gets.
pub fn answering<T>(client: BorrowedFd, job: impl FnOnce() -> T) -> T {
    CLIENT.store(client.as_raw_fd(), Relaxed);
    let result = job();
    CLIENT.store(NOBODY, Relaxed);
    result
}

/// It allocates nothing and takes no lock, so a signal handler may call it.
pub fn exit(status: u8, message: &str) -> ! {
    let length = (1 + message.len() as u64).to_le_bytes();
    let (file, parts): (_, [&[u8]; 3]) = match CLIENT.load(Relaxed) {
        NOBODY => (libc::STDERR_FILENO, [b"", message.as_bytes(), b"\n"]),
        client => (client, [&length, &[status], message.as_bytes()]),
    };
    // SAFETY: each part is live for its call.
    unsafe {
        parts.iter().for_each(|part| _ = libc::write(file, part.as_ptr().cast(), part.len()));
        libc::_exit(status.into())
    }
}
