//! The memory behind a random kernel's pointers `p` and `q`, which overlap in some launches.
//!
//! They only ever overlap within what one work-item owns, so work-items still do not race.

use super::source::ITEMS;
use fastrand::Rng;

const PLANES: usize = 3;

/// Which words of `p` and `q` work-item `i` owns.
#[derive(Clone, Copy)]
pub enum Layout {
    /// One in each of a few planes of [`ITEMS`] words.
    Planes,
    /// The first `used` of a record of `words`.
    Records { words: usize, used: usize },
}

impl Layout {
    pub fn new(random: &mut Rng) -> Self {
        let words = [1, 1, 2, 3, 4, 4, 6, 8, 21][random.usize(..9)];
        match words {
            1 => Self::Planes,
            _ => Self::Records { words, used: words - random.usize(..2) },
        }
    }

    /// How many words of each pointer a work-item owns.
    pub fn owned(self) -> usize {
        match self {
            Self::Planes => PLANES,
            Self::Records { used, .. } => used,
        }
    }

    /// The index of the owned word number `word` of work-item `item`. Both are expressions.
    pub fn index(self, item: &str, word: &str) -> String {
        match self {
            Self::Planes => format!("{item} + ({word}) * {ITEMS}"),
            Self::Records { words, .. } => format!("{item} * {words} + ({word})"),
        }
    }

    /// One of the work-item's words, through either pointer.
    pub fn place(self, random: &mut Rng) -> String {
        let word = random.usize(..self.owned()).to_string();
        format!("{}[{}]", if random.bool() { "p" } else { "q" }, self.index("i", &word))
    }

    /// How many words `q` may be past `p`: none, part of what a work-item owns, or all of `p`.
    pub fn shifts(self) -> [usize; 3] {
        match self {
            Self::Planes => [0, ITEMS, PLANES * ITEMS],
            Self::Records { words, used } => [0, words - used, words * ITEMS],
        }
    }

    /// The words that the two pointers reach.
    pub fn words(self) -> usize {
        2 * self.shifts()[2]
    }
}
