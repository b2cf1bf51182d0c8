//! The backlog under shuttle, which runs each scenario in many interleavings of its threads.
//!
//! A lost wake-up shows as a deadlock, or as a thread that polls until the step limit.

#[path = "../src/executor/dispatcher.rs"]
mod dispatcher;

/// `src/sync.rs`, on shuttle's primitives.
mod sync {
    use std::time::Duration;

    pub use shuttle::sync::atomic::AtomicU64;
    pub use shuttle::sync::{Condvar, Mutex, MutexGuard};

    shuttle::thread_local! {
        /// Whether the threads that this one starts may wake from a timed sleep without a signal.
        pub static HAS_TIMERS: std::cell::Cell<bool> = true.into();
    }

    pub struct Padded<T>(pub T);

    pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
        mutex.lock().unwrap()
    }

    pub fn try_lock<T>(mutex: &Mutex<T>) -> Option<MutexGuard<'_, T>> {
        mutex.try_lock().ok()
    }

    pub fn sleep<'a, T>(signal: &Condvar, guard: MutexGuard<'a, T>) -> MutexGuard<'a, T> {
        signal.wait(guard).unwrap()
    }

    pub fn sleep_timeout<'a, T>(
        signal: &Condvar,
        mutex: &'a Mutex<T>,
        guard: MutexGuard<'a, T>,
        _: Duration,
    ) -> MutexGuard<'a, T> {
        if !HAS_TIMERS.with(|timers| timers.get()) {
            return sleep(signal, guard);
        }
        drop(guard);
        shuttle::thread::yield_now();
        lock(mutex)
    }

    pub fn spin_until(_: Duration, mut ready: impl FnMut() -> bool) -> bool {
        ready()
    }

    pub fn has_large_stack() -> bool {
        true
    }

    pub fn spawn_transient(
        name: &str,
        body: impl FnOnce() + Send + 'static,
    ) -> std::io::Result<()> {
        let has_timers = HAS_TIMERS.with(|timers| timers.get());
        let thread = shuttle::thread::Builder::new().name(name.into()).spawn(move || {
            HAS_TIMERS.with(|timers| timers.set(has_timers));
            body();
        });
        thread.map(drop)
    }
}

use dispatcher::{Dispatcher, Runner};
use shuttle::sync::mpsc::{Receiver, Sender, channel};
use shuttle::thread;
use std::sync::Arc;
use std::time::Duration;

enum Command {
    Plain,
    /// A host function, which says that it has run.
    Signal(Sender<()>),
    /// A host function that blocks the queue until it is signalled.
    Block(Receiver<()>),
    After(Queue, u64),
}

/// Checks that commands run once each, in order, and on a thread that may run them.
#[derive(Default)]
struct Recorder {
    last: sync::AtomicU64,
}

impl Recorder {
    fn count(&self) -> u64 {
        self.last.fetch_add(1, std::sync::atomic::Ordering::SeqCst) + 1
    }
}

impl Runner for Recorder {
    type Command = Command;
    const CAPACITY: usize = 2;

    fn needs_own_thread(command: &Command) -> bool {
        matches!(command, Command::Signal(_) | Command::Block(_))
    }

    fn run(&self, ticket: u64, command: Command, payload: &[u8]) {
        assert!(
            !Self::needs_own_thread(&command) || thread::current().name() == Some("olsycl-queue")
        );
        assert!(payload.iter().all(|byte| usize::from(*byte) == payload.len()));
        match command {
            Command::Plain => {}
            Command::Signal(sender) => sender.send(()).unwrap(),
            Command::Block(receiver) => receiver.recv().unwrap(),
            Command::After(other, theirs) => wait(&other, theirs),
        }
        assert_eq!(self.count(), ticket);
    }

    fn is_large(_: &Command) -> bool {
        true
    }

    fn patience(&self, command: &Command, _: &[u8]) -> Option<Duration> {
        matches!(command, Command::Plain).then_some(Duration::ZERO)
    }

    fn run_chain<'a>(
        &self,
        first: u64,
        commands: impl Iterator<Item = (&'a Command, &'a [u8])> + Clone,
    ) -> usize {
        let plain = commands.take_while(|(command, _)| matches!(command, Command::Plain));
        let run = |((_, payload), ticket)| self.run(ticket, Command::Plain, payload);
        plain.clone().zip(first..).for_each(run);
        plain.count()
    }
}

type Queue = Arc<Dispatcher<Recorder>>;

fn queue() -> Queue {
    Arc::new(Dispatcher::new(Recorder::default()))
}

fn submit(queue: &Queue, command: Command) -> u64 {
    let length = 1 + 5 * queue.submitted() as u8;
    queue.submit(command, &vec![length; length.into()]).unwrap()
}

fn wait(queue: &Queue, ticket: u64) {
    queue.run_through(ticket);
    assert!(queue.issued() >= ticket);
}

fn explore(scenario: fn()) {
    shuttle::check_random_with_seed(scenario, 1, 200);
    let scheduler = shuttle::scheduler::PctScheduler::new_from_seed(1, 3, 200);
    shuttle::Runner::new(scheduler, shuttle::Config::default()).run(scenario);
}

fn share_a_queue() {
    let queue = queue();
    let user = |has_host_function: bool| {
        let queue = Arc::clone(&queue);
        let has_timers = sync::HAS_TIMERS.with(|timers| timers.get());
        thread::spawn(move || {
            sync::HAS_TIMERS.with(|timers| timers.set(has_timers));
            let (sender, _receiver) = channel();
            let command = if has_host_function { Command::Signal(sender) } else { Command::Plain };
            submit(&queue, command);
            wait(&queue, submit(&queue, Command::Plain));
        })
    };
    for thread in [user(false), user(true), user(false)] {
        thread.join().unwrap();
    }
    assert_eq!(queue.issued(), 6);
    queue.close();
}

#[test]
fn threads_share_a_queue() {
    explore(share_a_queue);
}

#[test]
fn waiters_depend_on_no_timer() {
    explore(|| {
        sync::HAS_TIMERS.with(|timers| timers.set(false));
        share_a_queue();
    });
}

#[test]
fn asking_whether_a_queue_runs_stalls_no_waiter() {
    explore(|| {
        sync::HAS_TIMERS.with(|timers| timers.set(false));
        let queue = queue();
        let asked = Arc::clone(&queue);
        let asker = thread::spawn(move || asked.is_running());
        wait(&queue, submit(&queue, Command::Plain));
        asker.join().unwrap();
        queue.close();
    });
}

#[test]
fn work_runs_without_a_wait_whenever_it_comes() {
    explore(|| {
        let (queue, (sender, receiver)) = (queue(), channel());
        for _ in 0..3 {
            submit(&queue, Command::Signal(sender.clone()));
            receiver.recv().unwrap();
            // Long enough, in some runs, for the queue's thread to park or to end.
            (0..60).for_each(|_| thread::yield_now());
        }
    });
}

#[test]
fn a_closed_queue_finishes_its_work() {
    explore(|| {
        let (queue, (sender, receiver)) = (queue(), channel());
        submit(&queue, Command::Plain);
        submit(&queue, Command::Signal(sender));
        queue.close();
        receiver.recv().unwrap();
    });
}

#[test]
fn a_full_queue_that_waits_for_its_submitter_grows() {
    explore(|| {
        let (queue, (sender, receiver)) = (queue(), channel());
        submit(&queue, Command::Block(receiver));
        let last = (0..7).map(|_| submit(&queue, Command::Plain)).max().unwrap();
        sender.send(()).unwrap();
        wait(&queue, last);
        queue.close();
    });
}

#[test]
fn queues_wait_for_each_other() {
    explore(|| {
        let (first, second) = (queue(), queue());
        let mut ticket = submit(&first, Command::Plain);
        for _ in 0..2 {
            ticket = submit(&second, Command::After(Arc::clone(&first), ticket));
            ticket = submit(&first, Command::After(Arc::clone(&second), ticket));
        }
        wait(&first, ticket);
        assert_eq!(second.issued(), 2);
        first.close();
        second.close();
    });
}

#[test]
fn a_bypass_never_overtakes_the_backlog() {
    explore(|| {
        let (queue, (sender, _receiver)) = (queue(), channel());
        let other = Arc::clone(&queue);
        let host =
            thread::spawn(move || other.sleep_through(submit(&other, Command::Signal(sender))));
        for _ in 0..3 {
            let mut place = 0;
            let issue = || {
                place = queue.runner.count();
                Ok::<_, ()>(())
            };
            match queue.bypass(issue) {
                Some(ticket) => assert_eq!(ticket, Ok(place)),
                None => _ = submit(&queue, Command::Plain),
            }
        }
        host.join().unwrap();
        wait(&queue, 4);
        queue.close();
    });
}
