//! The pool's roster and shares by themselves, on one thread.

use crate::machine::thread_pool::roster::{Placement, Roster, Staff};
use crate::machine::thread_pool::shares::Shares;
use std::ops::Range;

/// Sixteen threads, whose jobs are letters.
struct Pool {
    roster: Roster<char>,
    helpers: Helpers,
}

#[derive(Default)]
struct Helpers {
    given: [Option<(char, usize)>; 16],
    drained: Option<char>,
    busy: Range<usize>,
}

impl Staff<char> for Helpers {
    fn is_drained(&self, job: char) -> bool {
        self.drained == Some(job)
    }

    fn is_busy(&self, helper: usize) -> bool {
        self.busy.contains(&helper)
    }

    fn assign(&mut self, helper: usize, job: char, worker: usize) {
        assert_eq!(self.given[helper].replace((job, worker)), None);
    }

    fn recall(&mut self, helper: usize) {
        self.given[helper].take().unwrap();
    }
}

impl Pool {
    fn new() -> Self {
        Self { roster: Roster::new(16), helpers: Helpers::default() }
    }

    fn balance(&mut self) -> String {
        self.roster.balance(&mut self.helpers);
        self.helpers.given.iter().map(|given| given.map_or('.', |(job, _)| job)).collect()
    }

    fn add(&mut self, job: char, width: usize, placement: Placement) -> String {
        self.roster.add(job, width, placement);
        self.balance()
    }

    fn remove(&mut self, job: char) -> String {
        self.roster.remove(job, &mut self.helpers);
        self.balance()
    }
}

#[test]
fn jobs_share_the_threads_evenly() {
    let mut pool = Pool::new();
    assert_eq!(pool.add('a', 16, Placement::Spread), ".aaaaaaaaaaaaaaa");
    assert_eq!(pool.add('b', 16, Placement::Spread), ".aaaaaaabbbbbbb.");
    assert_eq!(pool.add('c', 2, Placement::From(9)), ".aaaaaa.bbbbbbc.");
    pool.helpers.drained = Some('a');
    assert_eq!(pool.balance(), "..bbbb.bbbbbbbcb");
    assert_eq!(pool.roster.remove('a', &mut pool.helpers), 1..16);
    assert_eq!(pool.remove('c'), ".bbbbbbbbbbbbbbb");
    assert!(!pool.roster.is_crowded());
}

#[test]
fn leaders_alone_can_fill_the_machine() {
    let mut pool = Pool::new();
    for (job, leaders) in ('a'..='z').zip(1..) {
        let helpers = pool.add(job, 16, Placement::Spread).replace('.', "").len();
        assert_eq!(helpers, 16usize.saturating_sub(leaders));
    }
}

#[test]
fn each_part_of_a_range_keeps_its_place() {
    for width in 2..=16 {
        let mut pool = Pool::new();
        pool.add('a', width, Placement::Spread);
        for worker in 1..width {
            assert_eq!(pool.helpers.given[(worker * 16).div_ceil(width)], Some(('a', worker)));
        }
    }
}

#[test]
fn a_small_job_gets_idle_helpers_near_its_leader() {
    let mut pool = Pool::new();
    pool.helpers.busy = 10..12;
    assert_eq!(pool.add('a', 4, Placement::From(9)), ".........a..aa..");
    assert_eq!(pool.add('b', 4, Placement::From(9)), ".b.......a..aabb");
}

/// The order in which `worker` would take one chunk from each share, if it were alone.
fn order(width: usize, node_ends: &[usize], worker: usize) -> Vec<u64> {
    let (mut shares, mut taken) = (Shares::new(node_ends[node_ends.len() - 1]), Vec::new());
    shares.reset(width as u64, width, node_ends);
    assert!(!shares.is_drained());
    shares.take_all(worker, &mut |chunk| {
        taken.push(chunk);
        true
    });
    assert!(shares.is_drained());
    taken
}

#[test]
fn the_leader_goes_in_order() {
    let scenario = || {
        for width in [2, 4, 5, 17, 64, 99, 100] {
            for node_ends in [&[100][..], &[30, 31, 100]] {
                assert_eq!(order(width, node_ends, 0), Vec::from_iter(0..width as u64));
            }
        }
    };
    shuttle::check_random_with_seed(scenario, 1, 1);
}

#[test]
fn a_worker_steals_within_its_node_first() {
    let scenario = || {
        for worker in [22, 30, 43] {
            let mut taken = order(66, &[22, 44, 66], worker);
            assert_eq!(taken[0], worker as u64);
            assert!(taken[..22].iter().all(|chunk| (22..44).contains(chunk)), "{taken:?}");
            taken.sort_unstable();
            assert_eq!(taken, Vec::from_iter(0..66));
        }
    };
    shuttle::check_random_with_seed(scenario, 1, 1);
}
