//! The CPU's pool and watchdog under shuttle, which runs each scenario in many interleavings of its
//! threads. It treats every atomic access as sequentially consistent.
//!
//! A lost wake-up shows as a deadlock, or as a thread that spins until the step limit.

mod machine;
mod parts;
mod sync;
#[path = "../../src/cpu/watchdog.rs"]
mod watchdog;

use machine::{MACHINES, Meeting, Pool, await_sleep, count_launch, with_pool};
use shuttle::sync::atomic::AtomicU64;
use shuttle::sync::{Condvar, Mutex};
use shuttle::thread;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use watchdog::Watchdog;

const THREADS: usize = 3;

fn explore(runs: usize, scenario: fn()) {
    shuttle::check_random_with_seed(scenario, 1, runs);
    let scheduler = shuttle::scheduler::PctScheduler::new_from_seed(1, 3, runs);
    shuttle::Runner::new(scheduler, shuttle::Config::default()).run(scenario);
}

/// Checks that each unit has been run once, and timed, by the time that the job returns.
fn visit(pool: &Pool, chunks @ [start, end, size]: [u64; 3], threads: u64) {
    let visits: Vec<_> = (0..end).map(|_| AtomicU64::new(0)).collect();
    let nanos = pool.run_chunks(chunks, threads, 0, |begin, end| {
        (begin..end).for_each(|unit| _ = visits[unit as usize].fetch_add(1, SeqCst));
    });
    for (unit, visits) in (0..).zip(visits) {
        assert_eq!(visits.load(SeqCst), (unit >= start).into(), "visits of unit {unit}");
    }
    // A step of the model's clock, less what the pool allows for reading it.
    assert_eq!(nanos, 970 * (end - start).div_ceil(size));
}

/// Runs a job whose `threads` chunks cannot end unless `wanted` have arrived at `meeting`.
fn gather(pool: &Pool, threads: u64, meeting: &Meeting, wanted: u64) {
    pool.run(threads, threads, |_| meeting.arrive_and_await(wanted));
}

#[test]
fn each_unit_runs_once_whichever_helpers_came() {
    explore(100, || {
        for helpers in 0..THREADS {
            with_pool(&[THREADS], helpers, |pool| {
                visit(pool, [1, 8, 2], 3);
                visit(pool, [0, 2, 1], 3);
                visit(pool, [0, 3, 1], 2);
            });
        }
    });
}

fn leaders_compete() {
    with_pool(&[2, 2], 3, |pool| {
        let other = Arc::clone(pool);
        let rival = thread::spawn(move || (2..4).for_each(|width| visit(&other, [0, 4, 1], width)));
        visit(pool, [0, 8, 1], 4);
        rival.join().unwrap();
    });
}

#[test]
fn helpers_move_between_jobs() {
    explore(150, leaders_compete);
}

#[test]
#[should_panic = "visits of unit"]
fn the_model_catches_a_chunk_that_is_taken_twice() {
    sync::SPLITS_ADDS.set(true);
    explore(500, leaders_compete);
}

#[test]
fn a_job_gets_every_thread_that_it_asks_for() {
    explore(100, || {
        with_pool(&[THREADS], THREADS - 1, |pool| {
            [3, 2, 3].into_iter().for_each(|all| gather(pool, all, &Meeting::default(), all));
        });
    });
    // More than one thread wakes by itself.
    explore(10, || {
        with_pool(&[6, 6], 11, |pool| {
            visit(pool, [0, 12, 1], 12);
            gather(pool, 12, &Meeting::default(), 12);
        });
    });
}

#[test]
fn two_jobs_have_helpers_at_once() {
    explore(100, || {
        with_pool(&[4], 3, |pool| {
            let meeting = Arc::new(Meeting::default());
            let (its_pool, its_meeting) = (Arc::clone(pool), Arc::clone(&meeting));
            let rival = thread::spawn(move || gather(&its_pool, 2, &its_meeting, 4));
            gather(pool, 2, &meeting, 4);
            rival.join().unwrap();
        });
    });
}

#[test]
fn a_job_in_its_last_chunk_gives_up_its_helpers() {
    explore(100, || {
        with_pool(&[4], 3, |pool| {
            let meeting = Arc::new(Meeting::default());
            let (its_pool, its_meeting) = (Arc::clone(pool), Arc::clone(&meeting));
            let rival = thread::spawn(move || {
                let (leader, is_first) = (thread::current().id(), AtomicU64::new(1));
                let (started, finished) = (Meeting::default(), &its_meeting);
                // Its leader stays in a chunk until the other job has had both spare threads.
                its_pool.run(8, 4, |_| {
                    if thread::current().id() != leader {
                        started.await_one();
                    } else if is_first.swap(0, SeqCst) == 1 {
                        started.arrive_and_await(1);
                        finished.await_one();
                    }
                });
            });
            let all = Meeting::default();
            pool.run(3, 3, |_| all.arrive_and_await(3));
            meeting.arrive_and_await(1);
            rival.join().unwrap();
        });
    });
}

#[test]
fn a_chunk_may_wait_for_an_earlier_one() {
    explore(100, || {
        with_pool(&[3, 3], 2, |pool| {
            let take_turns = |pool: &Pool| {
                let (turn, changed) = (Mutex::new(0), Condvar::new());
                pool.run(8, 6, |chunk| {
                    *changed.wait_while(turn.lock().unwrap(), |turn| *turn < chunk).unwrap() += 1;
                    changed.notify_all();
                });
                assert_eq!(*turn.lock().unwrap(), 8);
            };
            let other = Arc::clone(pool);
            let rival = thread::spawn(move || take_turns(&other));
            take_turns(pool);
            rival.join().unwrap();
        });
    });
}

#[test]
fn a_large_job_runs_each_slice_on_its_node_and_a_small_one_near_its_leader() {
    let scenario = || {
        with_pool(&[8; 4], 31, |pool| {
            // A helper's number is that of its thread in the model.
            let runners = |threads, node| {
                let (meeting, runners) =
                    (Meeting::default(), Mutex::new(vec![0; threads as usize]));
                await_sleep(31);
                pool.run_chunks([0, threads, 1], threads, node, |chunk, _| {
                    runners.lock().unwrap()[chunk as usize] = shuttle::current::me().into();
                    meeting.arrive_and_await(threads);
                });
                runners.into_inner().unwrap()
            };
            assert_eq!(runners(32, 2), Vec::from_iter(0..32usize));
            assert_eq!(runners(8, 2), [0, 4, 8, 12, 16, 20, 24, 28]);
            assert_eq!(runners(4, 2), [0, 17, 18, 19]);
        });
    };
    shuttle::check_random_with_seed(scenario, 1, 3);
}

#[test]
fn a_launch_wakes_only_the_threads_that_it_repays() {
    for (nanos, repaid) in [(5_000, [2, 2, 2]), (100_000, [2, 16, 16])] {
        for (nodes, repaid) in MACHINES.into_iter().zip(repaid) {
            let cost = count_launch(nodes, nanos, false, 1);
            assert_eq!(cost.threads, repaid);
            // The leader may also be woken, when the last helper has finished.
            assert!((repaid - 1..=repaid + 2).contains(&cost.wake_ups), "{cost:?}");
            assert!(cost.contended <= 40 * repaid, "{cost:?}");
        }
    }
}

#[test]
fn contention_is_nearly_linear_in_the_threads() {
    for nodes in MACHINES {
        for is_uneven in [false, true] {
            let cost = count_launch(nodes, 10_000_000, is_uneven, 1);
            assert_eq!(cost.threads, nodes.iter().sum::<usize>() as u64);
            assert!(cost.wake_ups <= cost.threads + 8 && cost.serial_wake_ups <= 9, "{cost:?}");
            let each = 16 + 7 * u64::from(cost.threads.ilog2());
            assert!(cost.contended <= each * cost.threads, "{cost:?}");
            assert!(cost.hottest <= cost.threads + 8, "{cost:?}");
        }
    }
}

/// Runs one group for each thread, which wait until `wanted` have arrived at `meeting`.
fn meet(watchdog: &'static Watchdog, pool: Option<&Pool>, meeting: &Meeting, wanted: u64) {
    let (groups, finished) = (THREADS as u64, AtomicU64::new(0));
    let group = |index: u64| {
        meeting.arrive_and_await(wanted);
        finished.fetch_add(1 << (8 * index), SeqCst);
    };
    watchdog.run(groups, &group, |launch, _| match pool {
        Some(pool) => pool.run(groups, groups, |_| _ = launch.work()),
        None => _ = launch.work(),
    });
    assert_eq!(finished.load(SeqCst), 0x01_01_01);
}

#[test]
fn groups_meet_although_threads_fail_to_start() {
    explore(50, || {
        let watchdog = Box::leak(Box::<Watchdog>::default());
        sync::REFUSALS.set((2, 2));
        for wanted in [THREADS as u64, 0, THREADS as u64] {
            meet(watchdog, None, &Meeting::default(), wanted);
            sync::REFUSALS.set((0, 0));
        }
    });
}

#[test]
fn groups_meet_whenever_the_watchdog_leaves() {
    explore(20, || {
        let watchdog = Box::leak(Box::<Watchdog>::default());
        for _ in 0..2 {
            meet(watchdog, None, &Meeting::default(), THREADS as u64);
            // Long enough, in some runs, for the watchdog's thread to end.
            (0..600).for_each(|_| thread::yield_now());
        }
    });
}

#[test]
fn groups_meet_while_another_launch_has_the_pool() {
    explore(50, || {
        let watchdog: &Watchdog = Box::leak(Box::default());
        with_pool(&[THREADS], 1, |pool| {
            let (meeting, all) = (Arc::new(Meeting::default()), 2 * THREADS as u64);
            let (its_pool, its_meeting) = (Arc::clone(pool), Arc::clone(&meeting));
            let rival = thread::spawn(move || meet(watchdog, Some(&its_pool), &its_meeting, all));
            meet(watchdog, Some(pool), &meeting, all);
            rival.join().unwrap();
        });
    });
}
