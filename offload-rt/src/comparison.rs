//! Finds out which of two ways of doing the same work is faster, by timing pieces of real work.
//!
//! Of each two pieces in a row, chance gives one to either side. So neither the data nor the load on
//! the machine can favour a side, and pieces need not be alike: they only make the verdict take longer.

use crate::now_ns;
use crate::sync::{Mutex, lock};
use std::collections::VecDeque;
use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// The share of the time that a rival must save.
const MARGIN: f64 = 0.02;
/// A piece counts as at most this many times slower than its partner. It was probably interrupted.
const MOST_RATIO: f64 = 4.0;
/// How many standard deviations decide. With all pairs alike, that takes seven of them.
const SURE: f64 = 2.6;
/// The same for a rival that seems this many times slower, and so is costly to try. It takes four.
const FAIRLY_SURE: f64 = 1.9;
const FAR_SLOWER: f64 = 1.5;
const MOST_PAIRS: u32 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Current,
    Rival,
}

#[derive(Default)]
pub(crate) struct Comparison {
    /// How many pieces have begun.
    begun: AtomicU64,
    tally: Mutex<Tally>,
    winner: OnceLock<Side>,
}

#[derive(Clone, Copy)]
struct Piece {
    items: u64,
    nanos: u64,
}

#[derive(Default)]
struct Tally {
    /// For each side, the pieces that have no partner yet.
    waiting: [VecDeque<Piece>; 2],
    pairs: u32,
    /// The time of each side, and the sum of the squares of each pair's difference.
    nanos: [f64; 2],
    squares: f64,
}

impl Comparison {
    pub fn winner(&self) -> Option<Side> {
        self.winner.get().copied()
    }

    /// Has one side do a piece of `work`, whose size is `items`.
    pub fn run<T>(&self, items: u64, work: impl FnOnce(Side) -> T) -> T {
        let (side, start) = (self.next_side(), now_ns());
        let result = work(side);
        self.note(side, Piece { items, nanos: now_ns() - start });
        result
    }

    fn next_side(&self) -> Side {
        let number = self.begun.fetch_add(1, Relaxed);
        let mixed = (number / 2).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let chance = (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 63;
        if (chance ^ number) & 1 == 0 { Side::Current } else { Side::Rival }
    }

    fn note(&self, side: Side, piece: Piece) {
        if let Some(winner) = lock(&self.tally).add(side, piece) {
            self.winner.get_or_init(|| winner);
        }
    }
}

impl Tally {
    fn add(&mut self, side: Side, piece: Piece) -> Option<Side> {
        self.waiting[side as usize].push_back(piece);
        if self.waiting.iter().any(VecDeque::is_empty) {
            return None;
        }
        let pair = [self.waiting[0].pop_front()?, self.waiting[1].pop_front()?];
        self.pairs += 1;
        if self.pairs == 1 {
            // The rival's code had yet to be paged in.
            return None;
        }
        let items = pair[0].items.min(pair[1].items) as f64;
        let [own, other] = pair.map(|it| it.nanos.max(1) as f64 * items / it.items.max(1) as f64);
        let most = MOST_RATIO * own.min(other);
        let [own, other] = [own.min(most) * (1.0 - MARGIN), other.min(most)];
        self.nanos = [self.nanos[0] + own, self.nanos[1] + other];
        self.squares += (own - other).powi(2);

        let deviations = (self.nanos[0] - self.nanos[1]) / self.squares.sqrt();
        let is_last = self.pairs >= MOST_PAIRS;
        let is_costly = self.nanos[1] > FAR_SLOWER * self.nanos[0];
        if deviations >= if is_last { FAIRLY_SURE } else { SURE } {
            Some(Side::Rival)
        } else {
            let is_beaten = -deviations >= if is_costly { FAIRLY_SURE } else { SURE };
            (is_beaten || is_last).then_some(Side::Current)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use fastrand::Rng;

    /// Gives the size of the piece with this number, and what each of its items costs.
    type Work = fn(u64, &mut Rng) -> (u64, f64);

    const WORK: [(&str, Work); 5] = [
        ("even", |_, _| (1000, 20.0)),
        ("shrinking", |number, _| (10 + 100_000 / (number + 1), 20.0)),
        ("alternating", |number, _| (1000, if number % 2 == 0 { 20.0 } else { 30.0 })),
        ("in patches", |number, _| (1000, if number / 11 % 3 == 0 { 2000.0 } else { 20.0 })),
        ("interrupted", |_, random| (1000, if random.u8(..30) == 0 { 5000.0 } else { 20.0 })),
    ];

    /// How many of a hundred comparisons a rival wins that takes `ratio` times as long, and how many
    /// pieces they take on average.
    fn outcome(work: Work, ratio: f64) -> (u32, u64) {
        let (mut wins, mut pieces) = (0, 0);
        for seed in 0..100 {
            let (comparison, random) = (Comparison::default(), &mut Rng::with_seed(seed));
            for number in (2 * seed..).take_while(|_| comparison.winner().is_none()) {
                let (side, (items, cost)) = (comparison.next_side(), work(number, random));
                let factor = if side == Side::Rival { ratio } else { 1.0 };
                let nanos = items as f64 * cost * factor * (1.0 + random.f64() / 10.0);
                comparison.note(side, Piece { items, nanos: nanos as u64 });
                pieces += 1;
            }
            wins += u32::from(comparison.winner() == Some(Side::Rival));
        }
        (wins, pieces / 100)
    }

    #[test]
    fn the_faster_side_wins_whatever_the_work() {
        for (name, work) in WORK {
            assert!(outcome(work, 0.8).0 >= 95, "{name}: {:?}", outcome(work, 0.8));
            assert!(outcome(work, 1.0).0 <= 10, "{name}: {:?}", outcome(work, 1.0));
            assert_eq!(outcome(work, 1.2).0, 0, "{name}");
        }
    }

    #[test]
    fn a_slow_rival_is_soon_dropped() {
        assert_eq!(outcome(WORK[0].1, 5.0), (0, 10));
    }
}
