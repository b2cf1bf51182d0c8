//! The process's fork server, and those of its workers that have no job.

use super::descriptor::Descriptor;
use super::spawn::spawn_detached;
use crate::install::Install;
use crate::llvm::helper_environment;
use crate::toolchain;
use crate::trust::is_privileged;
use device_image::Target;
use device_image::job::{SERVE_FLAG, frame, read_frame};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{MemfdFlags, memfd_create};
use rustix::net::{SendAncillaryBuffer, SendAncillaryMessage, SendFlags, sendmsg};
use std::collections::HashMap;
use std::ffi::OsString;
use std::io::{self, IoSlice};
use std::mem::MaybeUninit;
use std::os::fd::AsFd;
use std::os::unix::fs::FileExt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// The most of the server's own messages that is shown.
const MESSAGE_BYTES: usize = 2000;

struct Pool {
    /// A forked child must not share its parent's helper.
    process: u32,
    server: Option<Arc<Server>>,
    /// Each with the target that it has compiled for, since that sets global options in LLVM.
    idle: Vec<(Target, Worker)>,
}

fn pool() -> MutexGuard<'static, Pool> {
    const EMPTY: Pool = Pool { process: 0, server: None, idle: Vec::new() };
    static POOL: Mutex<Pool> = Mutex::new(EMPTY);
    let mut pool = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    if pool.process != std::process::id() {
        *pool = Pool { process: std::process::id(), ..EMPTY };
    }
    pool
}

struct Server {
    control: Descriptor,
    /// Its standard error.
    errors: Descriptor,
}

impl Server {
    fn start() -> io::Result<Self> {
        // The install may have been upgraded since the program first looked in the cache.
        toolchain::refresh();
        let (control, theirs) = Descriptor::pair()?;
        let errors = Descriptor::new(memfd_create("olsycl-codegen", MemfdFlags::CLOEXEC)?)?;
        let client = std::process::id().to_string();
        let words = vec![Install::current().helper().into(), SERVE_FLAG.into(), client.into()];
        let mut variables: HashMap<_, _> =
            std::env::vars_os().filter(|_| !is_privileged()).collect();
        let for_llvm = helper_environment().map_err(io::Error::other)?;
        variables.extend(for_llvm.map(|(name, value)| (name.into(), value)));
        let variables = variables
            .into_iter()
            .map(|(name, value)| OsString::from_iter([name, "=".into(), value]));
        spawn_detached(words, variables.collect(), theirs.get()?.as_fd(), errors.get()?.as_fd())?;
        Ok(Self { control, errors })
    }

    /// The server never writes to its socket, so there is something to read only once it is closed.
    fn has_ended(&self) -> bool {
        let Ok(control) = self.control.get() else { return true };
        poll(&mut [PollFd::new(control, PollFlags::IN)], Some(&Timespec::default())) == Ok(1)
    }

    fn fork(self: Arc<Self>) -> io::Result<Worker> {
        let (socket, theirs) = Descriptor::pair()?;
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let (mut rights, sockets) = (SendAncillaryBuffer::new(&mut space), [theirs.get()?.as_fd()]);
        rights.push(SendAncillaryMessage::ScmRights(&sockets));
        let control = self.control.get()?;
        // If the server has ended, that shows as a worker that does not answer.
        let _ = rustix::io::retry_on_intr(|| {
            sendmsg(control, &[IoSlice::new(&[0])], &mut rights, SendFlags::NOSIGNAL)
        });
        Ok(Worker { socket, server: self, has_worked: false })
    }
}

/// A process that runs one job at a time. It ends when this is dropped.
pub(super) struct Worker {
    socket: Descriptor,
    server: Arc<Server>,
    /// If so, it may have ended of its own accord since.
    pub has_worked: bool,
}

impl Worker {
    /// An idle worker that has compiled for `target`, or else a new one.
    pub fn hire(target: Option<&Target>) -> io::Result<Self> {
        let mut pool = pool();
        if let Some(place) = pool.idle.iter().rposition(|(known, _)| Some(known) == target) {
            return Ok(pool.idle.remove(place).1);
        }
        let server = match pool.server.take().filter(|server| !server.has_ended()) {
            Some(server) => server,
            None => {
                pool.idle.clear();
                Arc::new(Server::start()?)
            }
        };
        Arc::clone(pool.server.insert(server)).fork()
    }

    /// Keeps it for the next job with this target.
    pub fn release(self, target: Target) {
        pool().idle.push((target, Self { has_worked: true, ..self }));
    }

    /// Gives the reply's status and its other bytes, unless the worker has ended.
    pub fn ask(&self, request: &[u8]) -> Option<(u8, Vec<u8>)> {
        self.socket.send_all(&frame(&[request])).ok()?;
        let mut reply = read_frame(self.socket.get().ok()?).ok().filter(|it| !it.is_empty())?;
        Some((reply.remove(0), reply))
    }

    /// Why the server could not serve, if it has ended and it or the loader said so.
    pub fn server_failure(&self) -> Option<String> {
        self.server.has_ended().then_some(())?;
        let mut message = [0; MESSAGE_BYTES];
        let length = self.server.errors.get().ok()?.read_at(&mut message, 0).ok()?;
        Some(String::from_utf8_lossy(&message[..length]).trim().to_owned())
            .filter(|m| !m.is_empty())
    }
}
