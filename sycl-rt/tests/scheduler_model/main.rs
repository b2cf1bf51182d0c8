//! The scheduler under shuttle, which runs each scenario in many interleavings of its threads.
//!
//! A lost wake-up shows as a deadlock. The pool has two usual threads here, and a reserve of one.
#![allow(dead_code, reason = "buffers and events use the rest of the scheduler")]

extern crate self as offload_rt;

mod schedule;
mod stand_ins;
mod sync;

use schedule::{
    HostBlocker, Node, Order, Scheduler, SyncPoint, keep_for_held, wait_for_all, wait_until_quiet,
};
use shuttle::sync::mpsc::channel;
use shuttle::thread;
use stand_ins::work::Work;
use stand_ins::*;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

fn new_queue(is_in_order: bool) -> Arc<Scheduler> {
    Scheduler::new(&device::Device, is_in_order, async_error::QueueErrors).unwrap()
}

#[derive(Clone, Copy, PartialEq)]
enum On {
    Device,
    Host,
}

fn submit(
    queue: &Arc<Scheduler>,
    on: On,
    after: &[SyncPoint],
    body: impl FnOnce() + Send + 'static,
) -> SyncPoint {
    let mut work = Work { body: Some(Box::new(body)), is_for_host: on == On::Host };
    queue.end_of(&queue.schedule(&mut after.to_vec(), &mut work, Order::AsSubmitted).unwrap())
}

fn accessor() -> (Arc<Node>, [SyncPoint; 1]) {
    let gate = Node::gate(HostBlocker::Accessor(Submitter::current()));
    (Arc::clone(&gate), [SyncPoint::Held(gate)])
}

/// Counts the steps of a chain, which must come once each and in order.
#[derive(Clone, Default)]
struct Steps(Arc<AtomicUsize>);

impl Steps {
    fn step(&self, number: usize) -> impl FnOnce() + Send + use<> {
        let steps = self.clone();
        move || assert_eq!(steps.0.fetch_add(1, SeqCst) + 1, number)
    }

    fn taken(&self) -> usize {
        self.0.load(SeqCst)
    }
}

fn explore(scenario: fn()) {
    let scenario = move || {
        scenario();
        wait_until_quiet();
    };
    shuttle::check_random_with_seed(scenario, 1, 200);
    let scheduler = shuttle::scheduler::PctScheduler::new_from_seed(1, 3, 200);
    shuttle::Runner::new(scheduler, shuttle::Config::default()).run(scenario);
}

#[test]
fn a_command_follows_all_its_predecessors_whenever_they_end() {
    explore(|| {
        let queues = [(); 2].map(|()| new_queue(false));
        let (left, right) = (Steps::default(), Steps::default());
        let ((first, after_first), (second, after_second)) = (accessor(), accessor());
        let openers = [first, second].map(|gate| thread::spawn(move || gate.open()));
        let task = submit(&queues[0], On::Host, &after_first, left.step(1));
        let kernel = submit(&queues[1], On::Device, &after_second, right.step(1));
        let (end_left, end_right) = (left.step(2), right.step(2));
        let both = submit(&queues[0], On::Device, &[task.clone(), kernel, task], || {
            end_left();
            end_right();
        });
        let last = submit(&queues[1], On::Host, &[both], left.step(3));
        wait_for_all(&[last]).unwrap();
        assert_eq!((left.taken(), right.taken()), (3, 2));
        openers.into_iter().for_each(|opener| opener.join().unwrap());
    });
}

#[test]
fn threads_share_an_in_order_queue() {
    explore(|| {
        let queue = new_queue(true);
        let user = |places: [On; 3]| {
            let (queue, steps) = (Arc::clone(&queue), Steps::default());
            thread::spawn(move || {
                for (index, on) in places.into_iter().enumerate() {
                    submit(&queue, on, &[], steps.step(index + 1));
                }
                queue.wait_for_held().unwrap();
                assert_eq!(steps.taken(), 3);
            })
        };
        let users =
            [[On::Host, On::Device, On::Device], [On::Device, On::Host, On::Host]].map(user);
        users.into_iter().for_each(|user| user.join().unwrap());
        assert!(queue.holds_nothing());
    });
}

#[test]
fn tasks_wait_for_later_tasks() {
    explore(|| {
        let queue = new_queue(false);
        let (mut sender, first_has_ended) = channel();
        for _ in 0..4 {
            let (next, receiver) = channel();
            let own = std::mem::replace(&mut sender, next);
            submit(&queue, On::Host, &[], move || {
                receiver.recv().unwrap();
                own.send(()).unwrap();
            });
        }
        submit(&queue, On::Host, &[], move || sender.send(()).unwrap());
        wait_until_quiet();
        first_has_ended.try_recv().unwrap();
    });
}

#[test]
fn tasks_wait_for_the_tasks_that_they_submit() {
    explore(|| {
        let queue = new_queue(false);
        for _ in 0..3 {
            submit(&queue, On::Host, &[], || {
                let (inner, steps) = (new_queue(false), Steps::default());
                submit(&inner, On::Host, &[], steps.step(1));
                inner.wait_for_held().unwrap();
                assert_eq!(steps.taken(), 1);
            });
        }
        queue.wait_for_held().unwrap();
    });
}

#[test]
fn freed_memory_goes_after_its_last_held_user_and_no_later() {
    explore(|| {
        let (queue, memory) = (new_queue(false), Arc::new(()));
        let user = || {
            let memory = Arc::downgrade(&memory);
            move || assert_eq!(memory.strong_count(), 1)
        };
        let (gate, held) = accessor();
        submit(&queue, On::Device, &held, user());
        submit(&queue, On::Host, &[], user());
        let opener = thread::spawn(move || gate.open());
        let freed = Arc::downgrade(&memory);
        keep_for_held(latest_serial(), || memory);
        queue.wait_for_held().unwrap();
        assert_eq!(freed.strong_count(), 0);
        opener.join().unwrap();
    });
}

#[test]
fn a_wait_fails_only_if_nobody_can_end_the_accessor() {
    explore(|| {
        sync::start_timers();
        let (queue, steps, (gate, held)) = (new_queue(true), Steps::default(), accessor());
        submit(&queue, On::Device, &held, steps.step(1));
        let last = submit(&queue, On::Device, &[], steps.step(2));
        assert!(wait_for_all(&[last]).unwrap_err().contains("its own host accessor"));
        let opener = threads::start(move || gate.open());
        queue.wait_for_held().unwrap();
        assert_eq!(steps.taken(), 2);
        opener.join().unwrap();
    });
}
