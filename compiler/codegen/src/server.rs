//! The fork server: loads LLVM once for a client, and forks a worker whenever the client asks.
//!
//! It runs no job itself, so it survives any job's crash. It ends with the client or once it has
//! long been idle, and its workers end with it.

use crate::worker;
use device_image::job::CONTROL_DESCRIPTOR;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::net::{RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, recvmsg};
use rustix::process::{self, Pid, PidfdFlags, Signal, WaitOptions};
use std::io::{self, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{FromRawFd, OwnedFd};

/// How often it looks whether it is still needed.
const PATIENCE: Timespec = Timespec { tv_sec: 1, tv_nsec: 0 };

pub fn serve(client: &str) -> io::Result<()> {
    let client = client.parse().ok().and_then(Pid::from_raw).ok_or(Errno::INVAL)?;
    let control = take_control_socket()?;
    // The socket alone does not show the client's end, since a child that it forked shares it.
    let client_end = process::pidfd_open(client, PidfdFlags::empty()).ok();
    // The client's file system must not be kept busy.
    let _ = std::env::set_current_dir("/");
    keep_freed_memory();
    while process::test_kill_process(client) != Err(Errno::SRCH) {
        let watched = std::iter::once(&control).chain(&client_end);
        let mut events: Vec<_> = watched.map(|file| PollFd::new(file, PollFlags::IN)).collect();
        match poll(&mut events, Some(&PATIENCE)) {
            Err(Errno::INTR) => {}
            Ok(0) if has_workers() => {}
            Ok(1) if !events[0].revents().is_empty() => match receive_socket(&control) {
                Some(socket) => fork_worker(socket)?,
                None => break,
            },
            _ => break,
        }
    }
    // SAFETY: nothing is left to flush, and LLVM's destructors would only take time.
    unsafe { libc::_exit(0) }
}

/// Closes whatever else the client let it inherit: holding the end of a pipe would hang its reader.
fn take_control_socket() -> io::Result<OwnedFd> {
    let names = std::fs::read_dir("/proc/self/fd")?.flatten().map(|file| file.file_name());
    let open: Vec<i32> = names.filter_map(|name| name.to_str()?.parse().ok()).collect();
    // SAFETY: nothing in this process owns a descriptor yet, and the client has opened this one.
    let control = unsafe {
        open.iter().filter(|file| **file > CONTROL_DESCRIPTOR).for_each(|f| _ = libc::close(*f));
        OwnedFd::from_raw_fd(CONTROL_DESCRIPTOR)
    };
    rustix::io::fcntl_setfd(&control, rustix::io::FdFlags::CLOEXEC)?;
    Ok(control)
}

/// Each job would otherwise give its pages back, and the next one fault them in again.
fn keep_freed_memory() {
    const BYTES: i32 = 32 << 20;
    // SAFETY: these only tune the allocator.
    unsafe {
        libc::mallopt(libc::M_TRIM_THRESHOLD, BYTES);
        libc::mallopt(libc::M_MMAP_THRESHOLD, BYTES);
    }
}

/// It also reaps those that have ended.
fn has_workers() -> bool {
    loop {
        match process::wait(WaitOptions::NOHANG) {
            Ok(Some(_)) => {}
            living => return living.is_ok(),
        }
    }
}

fn receive_socket(control: &OwnedFd) -> Option<OwnedFd> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut rights = RecvAncillaryBuffer::new(&mut space);
    recvmsg(control, &mut [IoSliceMut::new(&mut [0])], &mut rights, RecvFlags::CMSG_CLOEXEC)
        .ok()?;
    rights.drain().find_map(|message| match message {
        RecvAncillaryMessage::ScmRights(mut sockets) => sockets.next(),
        _ => None,
    })
}

fn fork_worker(socket: OwnedFd) -> io::Result<()> {
    has_workers();
    let server = process::getpid();
    // SAFETY: this process has one thread.
    match unsafe { libc::fork() } {
        ..0 => Err(io::Error::last_os_error()),
        1.. => Ok(()),
        0 => {
            // SAFETY: this never returns to the descriptor's owner.
            unsafe { libc::close(CONTROL_DESCRIPTOR) };
            let is_tied = process::set_parent_process_death_signal(Some(Signal::KILL)).is_ok();
            if is_tied && process::getppid() == Some(server) {
                worker::serve(&socket.into());
            }
            // SAFETY: as for the server.
            unsafe { libc::_exit(0) }
        }
    }
}
