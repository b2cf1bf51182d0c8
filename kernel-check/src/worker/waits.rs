//! Ends the waits of a group's work-items, and reports those that only some of them reach.

use super::{State, Worker};
use crate::launch::{SUB_GROUP, WORK_GROUP};
use crate::settings::Switch;
use device_image::checked::{TAINT_COMPUTED, Tainted};
use std::ops::Range;

/// The kinds of wait, as `library/lockstep.c` in the code generator has them. A barrier opens only
/// when no work-item waits at one of an earlier kind.
pub const SHUFFLE: u8 = 0;
pub const BALLOT: u8 = 1;
pub const ACTIVE: u8 = 3;
pub const BARRIER: u8 = 4;
pub const FINISH: u8 = 6;

/// What a work-item brings to a wait.
#[derive(Clone, Copy, Default)]
pub struct Arrival {
    /// An index of the code's waits.
    pub site: u32,
    pub kind: u8,
    pub is_masked: bool,
    pub mask: u32,
    pub source: u32,
    pub value: Tainted,
}

/// The numbers of the lanes in `mask`.
fn lanes_of(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(lane)
    })
}

impl Worker<'_> {
    fn arrival(&self, item: usize) -> Option<&Arrival> {
        let item = &self.items[item];
        (item.state == State::Waiting).then_some(&item.arrival)
    }

    fn has_left(&self, item: usize) -> bool {
        self.items[item].state == State::Returned
            || self.arrival(item).is_some_and(|it| it.kind == FINISH)
    }

    /// The lanes that wait together with `item`, and those that should but do not.
    fn partners(&self, lanes: &Range<usize>, item: usize) -> (u32, u32) {
        let own = self.items[item].arrival;
        let (mut present, mut absent) = (0, 0);
        for (lane, other) in lanes.clone().enumerate() {
            let is_named = own.kind != ACTIVE && (own.mask >> lane & 1 != 0 || other == item);
            let is_here = self.arrival(other).is_some_and(|theirs| match own.kind {
                ACTIVE => theirs.kind == ACTIVE && theirs.value.bits == own.value.bits,
                _ if own.is_masked => is_named && theirs.kind < ACTIVE && theirs.mask == own.mask,
                _ => theirs.site == own.site,
            });
            present |= u32::from(is_here) << lane;
            // CUDA lets a mask name threads that have exited.
            let is_excused = is_here || !is_named || own.is_masked && self.has_left(other);
            absent |= u32::from(!is_excused) << lane;
        }
        (present, absent)
    }

    /// Ends the waits of a sub-group that can end, and says whether there were any. If none can and
    /// the sub-group `is_stuck`, it ends the earliest all the same.
    pub fn meet(&mut self, lanes: &Range<usize>, is_stuck: bool) -> bool {
        let (mut has_met, mut blocked) = (false, None);
        for item in lanes.clone() {
            let Some(own) = self.arrival(item).filter(|own| own.kind < BARRIER) else { continue };
            let (site, (present, absent)) = (own.site, self.partners(lanes, item));
            if lanes_of(absent).all(|lane| self.has_left(lanes.start + lane)) {
                self.exchange(lanes, item, (present, absent));
                has_met = true;
            } else if blocked.is_none_or(|(earliest, _)| site < earliest) {
                blocked = Some((site, item));
            }
        }
        let forced = blocked.filter(|_| is_stuck && !has_met);
        forced.inspect(|&(_, item)| self.exchange(lanes, item, self.partners(lanes, item)));
        has_met || forced.is_some()
    }

    fn exchange(&mut self, lanes: &Range<usize>, item: usize, (present, absent): (u32, u32)) {
        if let Some(lane) = lanes_of(absent).next() {
            self.report_absence(item, lanes.start + lane, SUB_GROUP);
        }
        let orders = self.items[item].arrival.kind != ACTIVE;
        let items = &mut self.items[lanes.clone()];
        let (mut ballot, mut taint, mut has_acquired) = (0, 0, false);
        for lane in lanes_of(present) {
            let value = items[lane].arrival.value;
            ballot |= u64::from(value.bits != 0) << lane;
            taint = taint.max(value.taint);
            has_acquired |= items[lane].has_acquired;
        }
        let taint = if taint == 0 { 0 } else { taint | TAINT_COMPUTED | 0xf };
        let time = items.iter().map(|item| item.time).max().unwrap_or(0).saturating_add(1);
        for lane in lanes_of(present) {
            let own = items[lane].arrival;
            let is_alike = |other: &usize| items[*other].arrival.value.bits == own.value.bits;
            items[lane].result = match own.kind {
                SHUFFLE if own.source < 32 && present >> own.source & 1 != 0 => {
                    items[own.source as usize].arrival.value
                }
                SHUFFLE => own.value,
                BALLOT => Tainted { bits: ballot, taint },
                _ => {
                    let bits = lanes_of(present).filter(is_alike).fold(0, |all, it| all | 1 << it);
                    Tainted { bits, taint }
                }
            };
            let item = &mut items[lane];
            item.state = State::Ready;
            if orders {
                (item.time, item.synced, item.has_acquired) = (time, time, has_acquired);
            }
        }
    }

    /// Opens the barriers of the earliest kind at which any work-item waits, if there is one.
    pub fn open_barrier(&mut self) -> bool {
        let all = 0..self.items.len();
        let waiting = all.clone().filter_map(|item| Some((self.arrival(item)?.kind, item)));
        let Some((kind, first)) = waiting.min() else { return false };
        let site = self.items[first].arrival.site;
        let is_absent = |item: &usize| self.arrival(*item).is_none_or(|it| it.site != site);
        if let Some(absent) = all.clone().find(is_absent).filter(|_| kind != FINISH) {
            self.report_absence(first, absent, WORK_GROUP);
        }
        let (mut time, mut count, mut has_acquired) = (0, 0, false);
        for item in &self.items {
            let is_here = item.state == State::Waiting && item.arrival.kind == kind;
            count += u64::from(is_here && item.arrival.value.bits != 0);
            (time, has_acquired) = (time.max(item.time), has_acquired | item.has_acquired);
        }
        let time = time.saturating_add(1);
        self.clock.barrier = time;
        for item in self.items.iter_mut().filter(|item| item.state == State::Waiting) {
            (item.time, item.synced, item.has_acquired) = (time, time, has_acquired);
            if item.arrival.kind == kind {
                (item.state, item.result) = (State::Ready, Tainted { bits: count, taint: 0 });
            }
        }
        true
    }

    #[cold]
    fn report_absence(&mut self, waiter: usize, absent: usize, scope: &'static str) {
        if !Switch::Barriers.is_on() {
            return;
        }
        let launch = self.launch;
        let place_of =
            |item: usize| launch.kernel.code.waits[self.items[item].arrival.site as usize].place;
        let (place, other) = (place_of(waiter), (!self.has_left(absent)).then(|| place_of(absent)));
        let absent = self.first_index + absent as u64;
        self.current = waiter;
        self.find((scope, [place, 0], None), || {
            let instead = other.map_or("has returned".into(), |place| {
                format!("waits at another{}", launch.kernel.at(place))
            });
            let absent = launch.work_item(absent);
            format!("waits at a barrier or collective of its {scope}, but {absent} {instead}")
        });
    }
}
