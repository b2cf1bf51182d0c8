//! Runs work-items: one after another if they never wait, and otherwise each on a fibre.
//!
//! One sub-group at a time runs as far as it can. A fibre's frames own nothing while it is
//! suspended, so one that will not go on is simply abandoned.

use super::stacks::OneStack;
use super::waits::{Arrival, BARRIER};
use super::{State, Worker};
use crate::report::Failure;
use corosensei::{Coroutine, CoroutineResult};
use device_image::checked::Tainted;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

/// After this many atomic or volatile accesses, a work-item lets the others of its group run.
const POLLS_PER_TURN: u32 = 64;

pub struct Fibre(Coroutine<(), (), (), OneStack>);

impl Drop for Fibre {
    fn drop(&mut self) {
        // SAFETY: its frames own nothing.
        unsafe { self.0.force_reset() };
    }
}

/// The worker. Fibres and the code that resumes them take turns with it, and none keeps a reference
/// across a switch.
#[derive(Clone, Copy)]
pub struct Shared<'a>(pub *mut Worker<'a>);

impl<'a> Shared<'a> {
    #[inline(always)]
    fn get<'b>(self) -> &'b mut Worker<'a> {
        // SAFETY: see above.
        unsafe { &mut *self.0 }
    }

    /// A fibre for `item`, which has not started yet.
    fn fibre(self, item: usize, body: impl FnOnce()) -> Fibre {
        let start = move |yielder: &_, ()| {
            self.get().items[item].yielder = yielder;
            body();
        };
        // SAFETY: the fibre is dropped before the worker, which is all that it refers to.
        Fibre(unsafe { Coroutine::with_stack_unchecked(self.get().stacks.get(item), start) })
    }

    #[inline(always)]
    fn run_item(self) {
        let (entry, arguments) =
            (self.get().launch.kernel.entry, self.get().objects.arguments.address);
        // SAFETY: whoever runs the worker vouches for the kernel, and the context is its first member.
        unsafe { entry(arguments as *const u8, self.0.cast()) };
    }

    /// Runs these units of a kernel whose work-items never wait.
    pub fn run_in_turn(self, units: Range<u64>) -> Result<(), Failure> {
        let size = self.get().launch.group_items;
        self.get().context.stack_limit = self.get().stacks.get(0).recursion_limit;
        let all = move || {
            let yielder = self.get().items[0].yielder;
            self.get().items.iter_mut().for_each(|item| item.yielder = yielder);
            self.get().seek(units.start);
            for _ in units {
                self.get().begin_group();
                for item in 0..size {
                    self.get().begin_item(item);
                    self.run_item();
                }
                self.get().next_group();
            }
        };
        self.fibre(0, all).0.resume(());
        self.get().failure.map_or(Ok(()), Err)
    }

    pub fn run_on_fibres(self, units: Range<u64>) -> Result<(), Failure> {
        let (size, width) =
            (self.get().launch.group_items, self.get().launch.kernel.sub_group_size);
        let mut fibres: Vec<Option<Fibre>> = (0..size).map(|_| None).collect();
        self.get().seek(units.start);
        for _ in units {
            self.get().begin_group();
            self.get().items.iter_mut().for_each(|item| item.state = State::New);
            loop {
                let mut polls = false;
                for first in (0..size).step_by(width) {
                    polls |= self.run_sub_group(first..size.min(first + width), &mut fibres)?;
                }
                if polls && self.get().launch.is_stopped.load(Relaxed) {
                    return Ok(());
                } else if !polls && !self.get().open_barrier() {
                    break;
                }
            }
            self.get().next_group();
        }
        Ok(())
    }

    /// Runs a sub-group until it waits for the group, and says whether it may be polling instead.
    fn run_sub_group(
        self,
        lanes: Range<usize>,
        fibres: &mut [Option<Fibre>],
    ) -> Result<bool, Failure> {
        loop {
            let (mut polls, mut meets) = (false, false);
            for item in lanes.clone() {
                match self.get().items[item].state {
                    State::New => {
                        self.get().begin_item(item);
                        fibres[item] = Some(self.fibre(item, move || self.run_item()));
                        self.resume(item, fibres)?;
                    }
                    State::Ready => {
                        self.get().switch_to(item);
                        self.resume(item, fibres)?;
                    }
                    State::Waiting | State::Returned => {}
                }
                let item = &self.get().items[item];
                polls |= item.state == State::Ready;
                meets |= item.state == State::Waiting && item.arrival.kind < BARRIER;
            }
            if !meets || !self.get().meet(&lanes, !polls) || polls {
                return Ok(polls);
            }
        }
    }

    #[inline(always)]
    fn resume(self, index: usize, fibres: &mut [Option<Fibre>]) -> Result<(), Failure> {
        self.get().context.stack_limit = self.get().stacks.get(index).recursion_limit;
        let fibre = fibres[index].as_mut().expect("a work-item that has begun has a fibre");
        let has_returned = matches!(fibre.0.resume(()), CoroutineResult::Return(()));
        let worker = self.get();
        let item = &mut worker.items[index];
        item.private = worker.context.private;
        if has_returned {
            // GPUs order what it did before its sub-group's next wait.
            (item.state, item.synced, fibres[index]) = (State::Returned, u32::MAX, None);
        }
        worker.failure.map_or(Ok(()), Err)
    }

    #[inline(always)]
    fn suspend(self) {
        let yielder = self.get().items[self.get().current].yielder;
        // SAFETY: this is that work-item's fibre, on whose stack the yielder is.
        unsafe { &*yielder }.suspend(());
    }

    /// Has the running work-item wait for others.
    #[inline(always)]
    pub fn wait(self, arrival: Arrival) -> Tainted {
        let index = self.get().current;
        let item = &mut self.get().items[index];
        (item.state, item.arrival) = (State::Waiting, arrival);
        self.suspend();
        self.get().items[index].result
    }
}

impl Worker<'_> {
    /// Now and then lets the other work-items run, since this one may be waiting for them.
    #[inline]
    pub fn poll(&mut self) {
        let item = &mut self.items[self.current];
        item.polls = item.polls.wrapping_add(1);
        if !item.polls.is_multiple_of(POLLS_PER_TURN) {
            return;
        }
        if self.launch.kernel.needs_fibres {
            Shared(std::hint::black_box(self)).suspend();
        } else if self.launch.is_stopped.load(Relaxed) {
            self.stop(Failure::Reported);
        }
    }

    /// Ends the launch from within a work-item.
    pub fn stop(&mut self, failure: Failure) -> ! {
        self.failure = Some(failure);
        Shared(std::hint::black_box(self)).suspend();
        unreachable!("a work-item that has stopped is not resumed")
    }
}
