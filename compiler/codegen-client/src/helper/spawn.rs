//! Starts a process that the program does not notice.
//!
//! A lasting child would keep the program's `wait` from returning, and any child raises SIGCHLD. So
//! the helper is started by a go-between that raises no signal and ends at once. It has a process
//! group of its own, so that a Ctrl-C which the program handles does not end it.

use device_image::job::CONTROL_DESCRIPTOR;
use std::ffi::{CString, OsString, c_char, c_int, c_void};
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::os::unix::ffi::OsStringExt;
use std::ptr::null_mut;

const STACK_BYTES: usize = 128 << 10;

unsafe extern "C" {
    /// `clone`, by the name that ThreadSanitizer does not mistake for a `fork`.
    fn __clone(
        body: extern "C" fn(*mut c_void) -> c_int,
        stack: *mut c_void,
        flags: c_int,
        argument: *mut c_void,
        ...
    ) -> c_int;
}

/// The arguments of `posix_spawn`.
struct Call {
    actions: libc::posix_spawn_file_actions_t,
    attributes: libc::posix_spawnattr_t,
    words: Vec<*mut c_char>,
    variables: Vec<*mut c_char>,
}

/// Runs the command `words` with these `NAME=value` variables. It gets `control` as its
/// [`CONTROL_DESCRIPTOR`], and `errors` as its standard error.
pub(super) fn spawn_detached(
    words: Vec<OsString>,
    variables: Vec<OsString>,
    control: BorrowedFd,
    errors: BorrowedFd,
) -> io::Result<()> {
    let c_strings = |list: Vec<OsString>| -> Result<Vec<_>, _> {
        list.into_iter().map(|text| CString::new(text.into_vec())).collect()
    };
    let (words, variables) = (c_strings(words)?, c_strings(variables)?);
    let pointers = |list: &[CString]| {
        list.iter().map(|text| text.as_ptr().cast_mut()).chain([null_mut()]).collect()
    };
    // SAFETY: each structure is initialised before it is used and destroyed after, and the strings
    // outlive the call.
    unsafe {
        let (words, variables) = (pointers(&words), pointers(&variables));
        let mut call =
            Call { actions: std::mem::zeroed(), attributes: std::mem::zeroed(), words, variables };
        let (actions, attributes) = (&raw mut call.actions, &raw mut call.attributes);
        let [mut none, mut all]: [libc::sigset_t; 2] = std::mem::zeroed();
        libc::sigemptyset(&mut none);
        libc::sigfillset(&mut all);
        let flags = libc::POSIX_SPAWN_SETPGROUP
            | libc::POSIX_SPAWN_SETSIGMASK
            | libc::POSIX_SPAWN_SETSIGDEF;
        let failures = [
            libc::posix_spawn_file_actions_init(actions),
            libc::posix_spawn_file_actions_addopen(
                actions,
                0,
                c"/dev/null".as_ptr(),
                libc::O_RDWR,
                0,
            ),
            libc::posix_spawn_file_actions_adddup2(actions, 0, 1),
            libc::posix_spawn_file_actions_adddup2(actions, errors.as_raw_fd(), 2),
            libc::posix_spawn_file_actions_adddup2(
                actions,
                control.as_raw_fd(),
                CONTROL_DESCRIPTOR,
            ),
            libc::posix_spawnattr_init(attributes),
            libc::posix_spawnattr_setsigmask(attributes, &none),
            libc::posix_spawnattr_setsigdefault(attributes, &all),
            libc::posix_spawnattr_setflags(attributes, flags as libc::c_short),
        ];
        let result = match failures.into_iter().find(|failure| *failure != 0) {
            Some(failure) => Err(io::Error::from_raw_os_error(failure)),
            None => in_go_between(&mut call, &all),
        };
        libc::posix_spawn_file_actions_destroy(&mut call.actions);
        libc::posix_spawnattr_destroy(&mut call.attributes);
        result
    }
}

/// # Safety
/// `call` is a valid call of `posix_spawn`, and `all` holds every signal.
unsafe fn in_go_between(call: &mut Call, all: &libc::sigset_t) -> io::Result<()> {
    /// Its result is the go-between's exit status.
    extern "C" fn body(call: *mut c_void) -> c_int {
        // SAFETY: the thread that owns the call, and whose thread-local variables this shares, is
        // suspended until this returns.
        unsafe {
            let Call { actions, attributes, words, variables } = &*call.cast::<Call>();
            libc::posix_spawn(
                null_mut(),
                words[0],
                actions,
                attributes,
                words.as_ptr(),
                variables.as_ptr(),
            )
        }
    }
    let mut stack = Vec::<u128>::with_capacity(STACK_BYTES / size_of::<u128>());
    let top = stack.spare_capacity_mut().as_mut_ptr_range().end.cast();
    let (mut mask, mut status) = (MaybeUninit::uninit(), 0);
    // SAFETY: the stack outlives the go-between, in which no handler of the program's can run.
    unsafe {
        libc::pthread_sigmask(libc::SIG_SETMASK, all, mask.as_mut_ptr());
        let (flags, call) = (libc::CLONE_VM | libc::CLONE_VFORK, std::ptr::from_mut(call).cast());
        let mut child = __clone(body, top, flags, call);
        if child < 0 {
            // Emulators know only children that signal their end.
            child = __clone(body, top, flags | libc::SIGCHLD, call);
        }
        let failure = (child < 0).then(io::Error::last_os_error);
        if child > 0 {
            libc::waitpid(child, &mut status, libc::__WALL);
        }
        libc::pthread_sigmask(libc::SIG_SETMASK, mask.as_ptr(), null_mut());
        failure.map_or(Ok(()), Err)?;
    }
    match libc::WEXITSTATUS(status) {
        0 => Ok(()),
        failure => Err(io::Error::from_raw_os_error(failure)),
    }
}
