//! Sees to it that work-groups which wait for each other each get a thread.
//!
//! The threads of such a launch take its groups one at a time, so none is stuck behind one that
//! waits. How many threads come is left to the caller, since most such kernels never do wait. A
//! watchdog looks in every millisecond, and starts threads for the groups that still have none.
//!
//! `tests/pool_model` runs this file under shuttle, so it uses only [`crate::sync`].

use crate::sync::{self, AtomicU64, Condvar, Mutex, MutexGuard, lock};
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

const TICK: Duration = Duration::from_millis(1);
/// The watchdog's thread ends after this many ticks without a launch.
const LINGER_TICKS: u32 = 200;
/// While one launch has extra threads, the next waits this many ticks for its own. They may both
/// be merely slow, and a thousand queues must not each get a pool's worth.
const TURN_TICKS: u32 = 50;

/// The groups of one launch.
pub(super) struct Launch<'a> {
    next: AtomicU64,
    count: u64,
    body: &'a (dyn Fn(u64) + Sync),
}

impl Launch<'_> {
    /// Runs groups until each has been started, and says how many this thread ran.
    pub fn work(&self) -> u64 {
        let mut ran = 0;
        while self.unstarted() > 0 {
            let group = self.next.fetch_add(1, Relaxed);
            if group < self.count {
                (self.body)(group);
                ran += 1;
            }
        }
        ran
    }

    fn unstarted(&self) -> u64 {
        self.count.saturating_sub(self.next.load(Relaxed))
    }
}

/// A launch on its caller's stack. The caller stays until it has taken this off the list, which it
/// does only while there are no `helpers`.
#[derive(Clone, Copy, PartialEq)]
struct Borrowed(*const Launch<'static>);

// SAFETY: a `Launch` is `Sync`.
unsafe impl Send for Borrowed {}

impl Borrowed {
    /// # Safety
    /// It is on the list for as long as the result is used.
    unsafe fn get<'a>(self) -> &'a Launch<'a> {
        // SAFETY: as the caller promises.
        unsafe { &*self.0 }
    }
}

struct Entry {
    launch: Borrowed,
    /// Whether it was here at the last tick.
    is_overdue: bool,
    /// The threads that were started for it, and have not finished.
    helpers: u64,
    was_helped: bool,
}

#[derive(Default)]
struct State {
    /// The oldest first.
    entries: Vec<Entry>,
    has_thread: bool,
    idle_ticks: u32,
}

impl State {
    fn place(&self, launch: Borrowed) -> usize {
        self.entries.iter().position(|entry| entry.launch == launch).expect("its caller has stayed")
    }
}

#[derive(Default)]
pub(super) struct Watchdog {
    state: Mutex<State>,
    helper_left: Condvar,
    /// Never notified.
    timer: Condvar,
}

impl Watchdog {
    /// Calls `body` once for each of `count` groups, and says whether that took extra threads.
    ///
    /// `lead` calls [`Launch::work`] on one thread or more, and is told whether more will come if
    /// need be. That is so unless the system has no thread to give.
    pub fn run(
        &'static self,
        count: u64,
        body: &(dyn Fn(u64) + Sync),
        lead: impl FnOnce(&Launch<'_>, bool),
    ) -> bool {
        let launch = Launch { next: AtomicU64::new(0), count, body };
        let borrowed = Borrowed(std::ptr::from_ref(&launch).cast());
        let is_watched = {
            let mut state = lock(&self.state);
            let entry =
                Entry { launch: borrowed, is_overdue: false, helpers: 0, was_helped: false };
            state.entries.push(entry);
            state.idle_ticks = 0;
            if !state.has_thread {
                state.has_thread = sync::spawn_small("olsycl-watchdog", || self.watch()).is_ok();
            }
            state.has_thread
        };
        lead(&launch, is_watched);
        let mut state = lock(&self.state);
        loop {
            let place = state.place(borrowed);
            if state.entries[place].helpers == 0 {
                return state.entries.remove(place).was_helped;
            }
            state = sync::sleep(&self.helper_left, state);
        }
    }

    fn watch(&'static self) {
        let mut state = lock(&self.state);
        let mut waited = 0;
        while state.idle_ticks < LINGER_TICKS {
            state.idle_ticks += u32::from(state.entries.is_empty());
            state.entries.iter_mut().for_each(|entry| entry.is_overdue = true);
            state = sync::sleep_timeout(&self.timer, &self.state, state, TICK);
            waited = TURN_TICKS.min(waited + 1);
            if waited == TURN_TICKS || state.entries.iter().all(|entry| entry.helpers == 0) {
                waited *= u32::from(!self.help_oldest(&mut state));
            }
        }
        state.has_thread = false;
    }

    /// Says whether any thread was started. Those that cannot be are tried again later.
    fn help_oldest(&'static self, state: &mut MutexGuard<'_, State>) -> bool {
        state.entries.iter_mut().filter(|entry| entry.is_overdue).any(|entry| {
            let (borrowed, before) = (entry.launch, entry.helpers);
            // SAFETY: we hold the list's lock.
            let launch = unsafe { borrowed.get() };
            let wanted = launch.unstarted().min(launch.count - 1 - before);
            let start = |_: &u64| {
                sync::spawn_small("olsycl-cpu", move || self.run_helper(borrowed)).is_ok()
            };
            entry.helpers += (0..wanted).take_while(start).count() as u64;
            entry.was_helped |= entry.helpers > before;
            entry.helpers > before
        })
    }

    fn run_helper(&self, borrowed: Borrowed) {
        // SAFETY: this thread is counted before the list's lock is released, and until below.
        unsafe { borrowed.get() }.work();
        let mut state = lock(&self.state);
        let place = state.place(borrowed);
        state.entries[place].helpers -= 1;
        self.helper_left.notify_all();
    }
}
