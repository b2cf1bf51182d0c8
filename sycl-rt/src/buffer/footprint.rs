//! The bytes that an accessor reaches, in a form that does not keep its buffer alive.

use super::history::{is_within, overlaps};
use std::ops::Range;

/// It means something only while its command is unfinished, since a storage's id is used again.
#[derive(Clone)]
pub struct Footprint {
    pub(super) storage_id: usize,
    pub(super) span: Range<usize>,
    pub(super) writes: bool,
}

impl Footprint {
    pub fn conflicts_with(&self, other: &Self) -> bool {
        self.storage_id == other.storage_id
            && (self.writes || other.writes)
            && overlaps(&self.span, &other.span)
    }

    /// Whether it writes every byte of `other`.
    pub fn overwrites(&self, other: &Self) -> bool {
        self.storage_id == other.storage_id && self.writes && is_within(&other.span, &self.span)
    }
}
