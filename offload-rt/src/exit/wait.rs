//! Waits for unfinished work while the process exits, detects deadlock, and prints the warnings.

use crate::host_work::{self, Kind, Liveness};
use crate::pending::{self, PendingWork};
use crate::sync::{Mutex, lock};
use crate::warn;
use std::ffi::c_int;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Once, OnceLock};
use std::thread::sleep;
use std::time::{Duration, Instant};

/// After this long the process says what it is waiting for, or gives up if its status is a failure.
const QUIET_WAIT: Duration = Duration::from_secs(5);
/// If all work has been asleep for this long, none of it is about to wake.
const DEADLOCK_TIMEOUT: Duration = Duration::from_secs(1);
/// The time between two polls doubles from the first to the second.
const POLL_INTERVALS: [Duration; 2] = [Duration::from_micros(50), Duration::from_millis(5)];
const KINDS: [Kind; 3] = [Kind::HeldCommand, Kind::HostTask, Kind::HostFunction];

const NEVER: &str =
    "can never run, being held back by a host accessor, a lock or the caller of exit";

/// What all waits of the exit share.
struct ExitState {
    status: c_int,
    /// The latest thread to call `exit`, and the task that it did so from.
    caller: Option<(libc::pthread_t, Option<Kind>)>,
    waited: Duration,
    /// When work last made progress, and the value of `host_work::changes` then.
    stalled_since: Option<(Instant, u64)>,
}

static STATE: Mutex<ExitState> =
    Mutex::new(ExitState { status: 0, caller: None, waited: Duration::ZERO, stalled_since: None });
static AT_END: OnceLock<fn()> = OnceLock::new();
static IS_CALLER_ASLEEP: AtomicBool = AtomicBool::new(false);

unsafe extern "C" {
    /// Flushes C's streams as `exit` does. `fflush` would wait for a thread that is reading one.
    fn fcloseall() -> c_int;
}

/// Has `report` called when no more of the program's code will run. Only the first call counts.
pub fn on_end(report: fn()) {
    AT_END.get_or_init(|| report);
}

fn this_thread() -> libc::pthread_t {
    // SAFETY: it has no preconditions.
    unsafe { libc::pthread_self() }
}

pub(super) fn begin(status: c_int) {
    let mut state = lock(&STATE);
    state.caller = Some((this_thread(), host_work::begin_exit(note_sleep)));
    state.status = status;
}

/// Waits, on the exiting thread, until all work is done or none can go on. Says whether it is done.
pub fn finish() -> bool {
    if !host_work::is_exiting_thread() {
        // A library's constructor registers handlers that run too late to tell the status.
        begin(0);
    }
    let (mut ended, mut pending) = (host_work::ended_claims(), PendingWork::now());
    let mut pause = POLL_INTERVALS[0];
    loop {
        let has_claims = KINDS.iter().any(|kind| host_work::claims(*kind) > 0);
        // Host work that has just ended may have submitted more, so take a new snapshot. Other
        // threads' submits alone do not extend the wait.
        let now_ended = host_work::ended_claims();
        if now_ended != ended {
            (ended, pending) = (now_ended, PendingWork::now());
        }
        let is_done = !has_claims && pending.is_done();
        let is_over = is_done || is_deadlocked(&pending, Liveness::Stopped);
        // Two threads must not run the destructors at once, so the later one to exit does.
        while lock(&STATE).caller.is_some_and(|(thread, _)| thread != this_thread()) {
            sleep(QUIET_WAIT);
        }
        if is_over && ended == host_work::ended_claims() {
            // The kernel's other threads may still be running.
            if let Some(work) = pending.is_interrupted().then(|| unfinished(None)).flatten() {
                end_now(&format!("dropped {work}, because exit was called during a kernel"));
            }
            return is_done;
        }
        sleep_and_check_timeout(pause);
        pause = POLL_INTERVALS[1].min(2 * pause);
    }
}

/// Whether no work can make progress. Liveness is taken to be at least `least`.
fn is_deadlocked(pending: &PendingWork, least: Liveness) -> bool {
    let changes = host_work::changes();
    let mut liveness = least.max(host_work::liveness()).max(pending.liveness());
    if liveness == Liveness::Waiting {
        liveness = liveness.max(PendingWork::now().liveness());
    }
    let stalled_since = &mut lock(&STATE).stalled_since;
    if liveness == Liveness::Running || changes != host_work::changes() {
        *stalled_since = None;
        return false;
    }
    let earlier = stalled_since.filter(|(_, then)| *then == changes);
    let (since, _) = stalled_since.insert(earlier.unwrap_or((Instant::now(), changes)));
    liveness == Liveness::Stopped || since.elapsed() >= DEADLOCK_TIMEOUT
}

fn sleep_and_check_timeout(pause: Duration) {
    let start = Instant::now();
    sleep(pause);
    let mut state = lock(&STATE);
    let was_quiet = state.waited < QUIET_WAIT;
    state.waited += start.elapsed();
    let (status, is_quiet) = (state.status, state.waited < QUIET_WAIT);
    drop(state);
    if is_quiet || !was_quiet && status == 0 {
        return;
    }
    match unfinished(None) {
        None => {}
        Some(work) if status == 0 => warn(format_args!("waiting at exit for {work}")),
        Some(work) => end_now(&format!("dropped {work}, because the exit status is {status}")),
    }
}

/// Names the unfinished work, but for the task that `exit` was called from.
fn unfinished(own: Option<Kind>) -> Option<String> {
    let claims = |kind| host_work::claims(kind).saturating_sub(usize::from(own == Some(kind)));
    let counted = |count: usize, noun: &str, rest: &str| {
        (count > 0).then(|| format!("{count} {noun}{}{rest}", if count == 1 { "" } else { "s" }))
    };
    let mut parts = vec![
        counted(claims(Kind::HostTask), "host task", ""),
        counted(claims(Kind::HeldCommand), "held command", ""),
        counted(claims(Kind::HostFunction), "host function", ""),
    ];
    for (device, count) in PendingWork::now().device_commands() {
        parts.push(counted(count, "command", &format!(" on {device}")));
    }
    let parts: Vec<_> = parts.into_iter().flatten().collect();
    (!parts.is_empty()).then(|| parts.join(", "))
}

/// The last wait.
pub(super) fn end() {
    if !finish() {
        let own = lock(&STATE).caller.and_then(|(_, task)| task);
        if let Some(work) = unfinished(own) {
            warn(format_args!("dropped at exit {work}, which {NEVER}"));
        }
    }
    report_errors();
    let status = lock(&STATE).status;
    crate::check::at_end(status, |failure| exit_with(failure));
}

fn report_errors() {
    pending::print_unreported_faults();
    AT_END.get().inspect(|report| report());
}

/// Ends the process at once, since the remaining destructors would free what running work uses, or
/// wait for it.
fn end_now(reason: &str) -> ! {
    warn(format_args!("{reason}; no more exit handlers or destructors will run"));
    report_errors();
    let status = lock(&STATE).status;
    exit_with(status)
}

fn exit_with(status: c_int) -> ! {
    crate::timeline::finish();
    // SAFETY: nothing uses the streams afterwards.
    unsafe {
        fcloseall();
        libc::_exit(status)
    }
}

/// Applies the same timeouts when a destructor blocks on work. The destructor may hold locks, so
/// another thread does the checking.
fn note_sleep(is_asleep: bool) {
    fn watch() {
        loop {
            if !IS_CALLER_ASLEEP.load(Relaxed) {
                sleep(POLL_INTERVALS[1]);
                continue;
            }
            sleep_and_check_timeout(POLL_INTERVALS[1]);
            if is_deadlocked(&PendingWork::now(), Liveness::Waiting)
                && let Some(work) = unfinished(None)
            {
                end_now(&format!(
                    "dropped at exit {work}, which a destructor waits for but {NEVER}"
                ));
            }
        }
    }
    static WATCHER: Once = Once::new();
    IS_CALLER_ASLEEP.store(is_asleep, Relaxed);
    lock(&STATE).stalled_since = None;
    // Without the thread, the wait is merely silent.
    WATCHER.call_once(|| _ = crate::sync::spawn("olsycl-exit", watch));
}
