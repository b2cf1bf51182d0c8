//! `src/sync.rs` on shuttle's primitives, which count what they would cost on a real machine.

use shuttle::sync::atomic;
use std::cell::{Cell, RefCell};
use std::sync::atomic::Ordering;
use std::time::Duration;

pub use shuttle::sync::MutexGuard;
pub use shuttle::sync::atomic::fence;

/// The most threads that a model may have.
const THREADS: usize = 192;

/// What a model's threads have done.
#[derive(Default)]
pub struct Counts {
    /// Accesses to an atomic or a lock that would have had to reach another thread's cache.
    pub contended: u64,
    /// The most of those that wrote to any one variable, and so could not overlap.
    pub hottest: u64,
    /// The sleepers that each thread has woken.
    pub wake_ups: Vec<u64>,
    /// Changes when the counts start anew.
    period: u64,
}

// All of a model's threads run on the test's own, and so share these.
thread_local! {
    /// How many more attempts to start a thread fail, after how many that succeed.
    pub static REFUSALS: Cell<(u32, u32)> = const { Cell::new((0, 0)) };
    /// Plants a bug: two threads can both take a chunk.
    pub static SPLITS_ADDS: Cell<bool> = const { Cell::new(false) };
    /// How many threads are waiting on a condition variable.
    pub static SLEEPERS: Cell<usize> = const { Cell::new(0) };
    static COUNTS: RefCell<Counts> = RefCell::default();
}

/// The counts since the last call.
pub fn take_counts() -> Counts {
    let period = COUNTS.with_borrow(|counts| counts.period + 1);
    COUNTS.replace(Counts { period, ..Counts::default() })
}

fn this_thread() -> usize {
    shuttle::current::me().into()
}

/// Which threads have a variable in their caches.
#[derive(Default)]
struct Line(std::sync::Mutex<LineState>);

#[derive(Default)]
struct LineState {
    holders: [u64; THREADS / 64],
    writes: u64,
    period: u64,
}

impl Line {
    /// Counts the access that gave `result`.
    fn access<T>(&self, is_write: bool, result: T) -> T {
        let (mut line, mut own) = (self.0.lock().unwrap(), [0; THREADS / 64]);
        let (word, bit) = (this_thread() / 64, 1 << (this_thread() % 64));
        own[word] = bit;
        let is_local = if is_write { line.holders == own } else { line.holders[word] & bit != 0 };
        if !is_local && line.holders != [0; THREADS / 64] {
            COUNTS.with_borrow_mut(|counts| {
                if std::mem::replace(&mut line.period, counts.period) != counts.period {
                    line.writes = 0;
                }
                line.writes += u64::from(is_write);
                counts.contended += 1;
                counts.hottest = counts.hottest.max(line.writes);
            });
        }
        line.holders[word] |= bit;
        if is_write {
            line.holders = own;
        }
        result
    }
}

macro_rules! counted {
    ($name:ident $(<$t:ident>)?, $value:ty) => {
        pub struct $name$(<$t>)?(atomic::$name$(<$t>)?, Line);

        impl$(<$t>)? Default for $name$(<$t>)? {
            fn default() -> Self {
                Self(Default::default(), Line::default())
            }
        }

        #[allow(dead_code, reason = "not every type needs every operation")]
        impl$(<$t>)? $name$(<$t>)? {
            pub fn new(value: $value) -> Self {
                Self(atomic::$name::new(value), Line::default())
            }

            pub fn load(&self, order: Ordering) -> $value {
                self.1.access(false, self.0.load(order))
            }

            pub fn store(&self, value: $value, order: Ordering) {
                self.swap(value, order);
            }

            pub fn swap(&self, value: $value, order: Ordering) -> $value {
                self.1.access(true, self.0.swap(value, order))
            }

            pub fn compare_exchange(
                &self,
                old: $value,
                new: $value,
                success: Ordering,
                failure: Ordering,
            ) -> Result<$value, $value> {
                self.1.access(true, self.0.compare_exchange(old, new, success, failure))
            }
        }
    };
}

counted!(AtomicBool, bool);
counted!(AtomicPtr<T>, *mut T);
counted!(AtomicU64, u64);
counted!(AtomicUsize, usize);

impl AtomicU64 {
    pub fn fetch_add(&self, value: u64, order: Ordering) -> u64 {
        if SPLITS_ADDS.get() {
            let old = self.load(order);
            self.store(old + value, order);
            return old;
        }
        self.1.access(true, self.0.fetch_add(value, order))
    }
}

impl AtomicUsize {
    pub fn fetch_add(&self, value: usize, order: Ordering) {
        self.1.access(true, self.0.fetch_add(value, order));
    }

    pub fn fetch_sub(&self, value: usize, order: Ordering) {
        self.1.access(true, self.0.fetch_sub(value, order));
    }
}

#[derive(Default)]
pub struct Mutex<T>(shuttle::sync::Mutex<T>, Line);

impl<T> Mutex<T> {
    pub fn new(value: T) -> Self {
        Self(shuttle::sync::Mutex::new(value), Line::default())
    }
}

#[derive(Default)]
pub struct Condvar {
    signal: shuttle::sync::Condvar,
    sleepers: std::sync::atomic::AtomicU64,
}

impl Condvar {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn notify_one(&self) {
        self.count_wake_ups(1);
        self.signal.notify_one();
    }

    pub fn notify_all(&self) {
        self.count_wake_ups(u64::MAX);
        self.signal.notify_all();
    }

    fn count_wake_ups(&self, most: u64) {
        COUNTS.with_borrow_mut(|counts| {
            counts.wake_ups.resize(THREADS, 0);
            counts.wake_ups[this_thread()] += self.sleepers.load(Ordering::SeqCst).min(most);
        });
    }
}

#[derive(Default)]
pub struct Padded<T>(pub T);

/// Each reading is a microsecond after the same thread's last.
pub fn now_ns() -> u64 {
    shuttle::thread_local! {
        static NOW: Cell<u64> = Cell::new(1);
    }
    NOW.with(|now| now.replace(now.get() + 1000))
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.1.access(true, mutex.0.lock().unwrap())
}

pub fn sleep<'a, T>(signal: &Condvar, guard: MutexGuard<'a, T>) -> MutexGuard<'a, T> {
    SLEEPERS.set(SLEEPERS.get() + 1);
    signal.sleepers.fetch_add(1, Ordering::SeqCst);
    let guard = signal.signal.wait(guard).unwrap();
    signal.sleepers.fetch_sub(1, Ordering::SeqCst);
    SLEEPERS.set(SLEEPERS.get() - 1);
    guard
}

pub fn sleep_timeout<'a, T>(
    _: &Condvar,
    mutex: &'a Mutex<T>,
    guard: MutexGuard<'a, T>,
    _: Duration,
) -> MutexGuard<'a, T> {
    drop(guard);
    shuttle::thread::yield_now();
    lock(mutex)
}

pub fn spin_until(_: Duration, mut ready: impl FnMut() -> bool) -> bool {
    ready()
}

pub fn spawn_small(_: &str, body: impl FnOnce() + Send + 'static) -> std::io::Result<()> {
    match REFUSALS.get() {
        (0, _) => {}
        (count, 0) => {
            REFUSALS.set((count - 1, 0));
            return Err(std::io::ErrorKind::WouldBlock.into());
        }
        (count, after) => REFUSALS.set((count, after - 1)),
    }
    shuttle::thread::spawn(body);
    Ok(())
}
