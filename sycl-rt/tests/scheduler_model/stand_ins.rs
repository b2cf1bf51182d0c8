//! What the scheduler needs of the core and of the rest of its crate.

use std::sync::Arc;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ticket;

/// A lane whose commands are always done.
pub struct Queue;

impl Queue {
    pub fn last(&self) -> Ticket {
        Ticket
    }

    pub fn wait_for(&self, _: &Self, _: Ticket) -> error::Result<()> {
        Ok(())
    }

    pub fn known_done(&self) -> Ticket {
        Ticket
    }

    pub fn record(self: &Arc<Self>) -> error::Result<Event> {
        Ok(Event { queue: Arc::clone(self), ticket: Ticket })
    }

    pub fn settle(&self, _: Ticket) {}
}

#[derive(Clone)]
pub struct Event {
    pub queue: Arc<Queue>,
    pub ticket: Ticket,
}

impl Event {
    pub fn is_done(&self) -> bool {
        true
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Submitter(usize);

impl Submitter {
    pub fn current() -> Self {
        Self(crate::sync::this_thread())
    }

    pub fn act<T>(self, submit: impl FnOnce() -> T) -> T {
        submit()
    }
}

pub fn latest_serial() -> u64 {
    1
}

/// The process never exits.
pub mod host_work {
    pub enum Kind {
        HeldCommand,
        HostTask,
    }

    pub struct Claim;
    pub type Task = Claim;

    impl Claim {
        pub fn new(_: Kind) -> Self {
            Self
        }

        pub fn ready(_: Kind) -> Self {
            Self
        }

        pub fn run(self, body: impl FnOnce()) {
            body();
        }
    }

    pub struct Hold;

    impl Hold {
        pub fn of_this_thread() -> Self {
            Self
        }

        pub fn note_waiter(&self) {}

        pub fn end(&self) {}
    }

    pub fn is_exiting_thread() -> bool {
        false
    }

    pub fn while_asleep<T>(sleep: impl FnOnce() -> T) -> T {
        sleep()
    }
}

pub mod threads {
    use crate::sync::{AtomicUsize, global, this_thread};
    use std::sync::atomic::Ordering::SeqCst;

    pub type Id = usize;

    global! {
        static RUNNING: AtomicUsize = AtomicUsize::new(0);
    }

    /// Starts a thread that counts as running until it ends.
    pub fn start(body: impl FnOnce() + Send + 'static) -> shuttle::thread::JoinHandle<()> {
        RUNNING.fetch_add(1, SeqCst);
        shuttle::thread::spawn(|| {
            body();
            RUNNING.fetch_sub(1, SeqCst);
        })
    }

    pub fn current() -> Id {
        this_thread()
    }

    pub fn all_others_are_blocked(_: impl FnOnce() -> Vec<Id>) -> bool {
        shuttle::thread::yield_now();
        RUNNING.load(SeqCst) == 0
    }
}

pub mod error {
    pub type Result<T> = std::result::Result<T, String>;

    macro_rules! failure {
        ($code:ident, $($message:tt)+) => { format!($($message)+) };
    }
    pub(crate) use failure;

    pub fn warn(_: std::fmt::Arguments) {}
}

pub mod async_error {
    pub enum AsyncError {
        Thrown(()),
        Failed(String),
    }

    pub struct QueueErrors;

    impl QueueErrors {
        pub fn has_handler(&self) -> bool {
            false
        }

        pub fn add(&self, _: AsyncError) {
            unreachable!("no command fails");
        }

        pub fn report(&self, _faults: Option<String>) -> Option<()> {
            None
        }
    }
}

pub mod device {
    pub struct Device;
}

pub mod shared {
    pub type Shared<T> = T;
    pub type Exception = ();
}

/// Commands are closures.
pub mod work {
    use super::error::Result;
    use super::{Queue, Ticket};

    pub type ConstantsBuffer = ();

    #[derive(Default)]
    pub struct Work {
        pub body: Option<Box<dyn FnOnce() + Send>>,
        pub is_for_host: bool,
    }

    impl Work {
        pub fn is_for_host(&self) -> bool {
            self.is_for_host
        }

        pub fn check(&self) -> Result<()> {
            Ok(())
        }

        /// The device finishes it at once.
        pub fn issue(&mut self, lane: &Queue, _: &mut ConstantsBuffer) -> Result<Ticket> {
            self.run_on_host();
            Ok(lane.last())
        }

        pub fn run_on_host(&mut self) -> Option<()> {
            self.body.take().unwrap()();
            None
        }
    }
}
