//! Chooses the outputs that a launch writes past the caches.
//!
//! An ordinary store first reads its cache line. If a launch's data cannot stay in the caches anyway,
//! streaming stores save that. Some processors are slow at them, so both ways are timed now and then.

use super::caches;
use crate::backend::LaunchShape;
use crate::now_ns;
use device_image::cpu_abi::{Grid, STREAM_ALIGN, stream_bit};
use device_image::{Access, Placement};
use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// A streaming store of part of a cache line is slow, so a thread must write runs of this length.
const SHORTEST_RUN: i64 = 1024;
/// The launches whose numbers are powers of this take the way that has been slower.
const RETRY_BASE: u64 = 4;
/// Ordinary stores must be faster by one part in this many.
const MARGIN: u64 = 16;

/// An output that may be streamed.
pub(super) struct Output {
    pub bit: u64,
    pub bytes: Range<usize>,
    /// The distance from one work-item's bytes to the next one's.
    stride: usize,
}

/// What a launch touches.
#[derive(Default)]
pub(super) struct Traffic {
    pub bytes: u64,
    pub outputs: Vec<Output>,
}

impl Traffic {
    /// `offered` has the bits of the pointers that the code can stream, and `axes` are those of its
    /// traversal.
    pub fn of(
        accesses: &[Access],
        offered: u64,
        (shape, axes): (&LaunchShape, [u8; 3]),
        args: &[u8],
    ) -> Self {
        let locate = |access: &Access| {
            let place = access.place(args, &shape.grid)?;
            Some((stream_bit(access.pointer), place, place.bounds(&shape.grid)?))
        };
        let located: Vec<_> = accesses.iter().map(locate).collect();
        let mut ranges: Vec<_> = located.iter().flatten().map(|it| it.2.clone()).collect();
        ranges.sort_by_key(|range| range.start);
        let (bytes, _) = ranges.iter().fold((0, 0), |(bytes, reached), range| {
            (bytes + range.end.saturating_sub(range.start.max(reached)), range.end.max(reached))
        });

        let (mut outputs, mut refused) = (Vec::new(), !offered);
        for (access, own) in accesses.iter().zip(&located).filter(|(access, _)| access.writes) {
            let output = own.as_ref().and_then(|(bit, place, bounds)| {
                let overlapping = located.iter().flatten().filter(|it| overlap(&it.2, bounds));
                let mut written = 0;
                for (other_bit, other, _) in overlapping {
                    // What is also read is in the cache already.
                    (other_bit == bit).then_some(())?;
                    written += other.bytes;
                }
                let stride = dense_stride(place, written, &shape.grid, axes)?;
                Some(Output { bit: *bit, bytes: bounds.clone(), stride })
            });
            refused |= if output.is_none() { stream_bit(access.pointer) } else { 0 };
            outputs.extend(output);
        }
        outputs.retain(|output| output.bit & !refused != 0);
        Self { bytes: bytes as u64, outputs }
    }
}

pub(super) fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start.max(b.start) < a.end.min(b.end)
}

/// The step between work-items, if a thread whose work-items each write `bytes` fills long runs.
fn dense_stride(place: &Placement, bytes: i64, grid: &Grid, axes: [u8; 3]) -> Option<usize> {
    let axes = axes.map(|axis| usize::from(axis).min(2));
    let items = axes.map(|axis| (place.address.per_item[axis], grid.group_size[axis]));
    let groups = axes.map(|axis| (place.address.per_group[axis], grid.count[axis]));
    let steps = items.into_iter().chain(groups);
    let mut steps = steps.filter(|(_, count)| *count > 1).peekable();
    let stride = steps.peek()?.0;
    let mut run = stride;
    while let Some((_, count)) = steps.next_if(|(step, _)| *step == run) {
        run = run.saturating_mul(count.try_into().ok()?);
    }
    ((1..=bytes).contains(&stride) && run >= SHORTEST_RUN).then_some(stride as usize)
}

/// The outputs that one launch streams.
#[derive(Clone, Copy)]
pub(super) struct Streams {
    pub bits: u64,
    /// In a range of one row, the work-items at which the first output is aligned are this far past
    /// multiples of [`STREAM_ALIGN`].
    phase: u64,
}

impl Streams {
    pub fn of(outputs: &[Output], shape: &LaunchShape) -> Self {
        let is_row = shape.is_range && shape.grid.count[1..] == [1, 1];
        let phase = outputs.first().filter(|_| is_row).and_then(|output| {
            let address = |item: u64| output.bytes.start as u64 + item * output.stride as u64;
            (0..STREAM_ALIGN).find(|item| address(*item).is_multiple_of(STREAM_ALIGN))
        });
        Self { bits: outputs.iter().fold(0, |bits, it| bits | it.bit), phase: phase.unwrap_or(0) }
    }

    /// Calls `run` for parts of the units `begin..end`, so that most vectors are aligned.
    pub fn run<E>(
        self,
        (begin, end): (u64, u64),
        run: impl Fn(u64, u64) -> Result<(), E>,
    ) -> Result<(), E> {
        if self.bits == 0 {
            return run(begin, end);
        }
        let head = if self.phase == 0 { 0 } else { self.phase.wrapping_sub(begin) % STREAM_ALIGN };
        let middle = end.min(begin + head);
        let mut parts = [(begin, middle), (middle, end)].into_iter().filter(|(a, b)| a < b);
        let result = parts.try_for_each(|(begin, end)| run(begin, end));
        caches::finish_streaming();
        result
    }
}

/// Learns whether streaming pays for one kind of work.
pub(super) struct Trial {
    launches: AtomicU64,
    /// The least time for a MiB, with ordinary stores and with streaming ones.
    best_nanos: [AtomicU64; 2],
}

impl Trial {
    pub const fn new() -> Self {
        Self { launches: AtomicU64::new(0), best_nanos: [const { AtomicU64::new(u64::MAX) }; 2] }
    }

    /// Calls `work`, which touches this many bytes, and tells it whether to stream.
    pub fn run<T>(&self, bytes: u64, work: impl FnOnce(bool) -> T) -> T {
        if !caches::overflow_with(bytes) {
            return work(false);
        }
        let (streams, start) = (self.choose(), now_ns());
        let result = work(streams);
        self.note(streams, now_ns() - start, bytes);
        result
    }

    pub fn favours_streaming(&self) -> bool {
        let [ordinary, streaming] = self.best_nanos.each_ref().map(|best| best.load(Relaxed));
        ordinary.saturating_add(ordinary / MARGIN) >= streaming
    }

    /// Whether the next launch should stream.
    fn choose(&self) -> bool {
        let number = self.launches.fetch_add(1, Relaxed) + 1;
        let is_retry = number > 1 && RETRY_BASE.pow(number.ilog(RETRY_BASE)) == number;
        self.favours_streaming() != is_retry
    }

    fn note(&self, has_streamed: bool, nanos: u64, bytes: u64) {
        self.best_nanos[usize::from(has_streamed)].fetch_min(nanos / (bytes >> 20).max(1), Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use device_image::{Span, Sum, Term};

    /// Work-item (x, y) touches `bytes` at `first + x * steps[0] + y * steps[1]`.
    fn access(pointer: u32, writes: bool, first: i64, bytes: i64, steps: [i64; 2]) -> Access {
        let terms = vec![(Term::GlobalId(0), steps[0]), (Term::GlobalId(1), steps[1])];
        Access {
            pointer,
            writes,
            span: Some(Span { offset: Sum { constant: first, terms }, bytes }),
        }
    }

    fn shape(count: [u64; 2], size: [u64; 2]) -> LaunchShape {
        let grid = Grid { count: [count[0], count[1], 1], group_size: [size[0], size[1], 1] };
        LaunchShape { grid, is_range: size == [1, 1], local_bytes: 0 }
    }

    #[test]
    fn only_dense_outputs_that_nothing_reads_are_streamed() {
        let (row, groups) = (shape([4096, 1], [1, 1]), shape([64, 1], [64, 1]));
        let (rows, tiles) = (shape([512, 8], [1, 1]), shape([32, 1], [16, 8]));
        let read = access(8, false, 0, 4, [4, 2048]);
        let write = |first, step| access(0, true, first, 4, [step, 2048]);
        let unknown = Access { span: None, ..write(0, 4) };
        for (writes, shape, input, streams) in [
            (vec![write(0, 4)], row, 1 << 20, true),
            (vec![write(0, 4)], groups, 1 << 20, true),
            (vec![write(0, 4)], rows, 1 << 20, true),
            (vec![write(0, 4)], tiles, 1 << 20, false),
            (vec![write(0, 4)], row, 4100, false),
            (vec![write(0, 8)], row, 1 << 20, false),
            (vec![write(0, 8), write(4, 8)], row, 1 << 20, true),
            (vec![write(0, 0)], row, 1 << 20, false),
            (vec![write(0, 4), unknown], row, 1 << 20, false),
        ] {
            let args = [4096u64, input].map(u64::to_ne_bytes).concat();
            let accesses = [&writes[..], std::slice::from_ref(&read)].concat();
            let traffic = Traffic::of(&accesses, 1, (&shape, [0, 1, 2]), &args);
            assert_eq!(
                Streams::of(&traffic.outputs, &shape).bits,
                u64::from(streams),
                "{writes:?}"
            );
        }
    }

    #[test]
    fn a_row_is_cut_where_its_output_is_aligned() {
        let (row, args) = (shape([4096, 1], [1, 1]), 4100u64.to_ne_bytes());
        let traffic = Traffic::of(&[access(0, true, 0, 4, [4, 0])], 1, (&row, [0, 1, 2]), &args);
        assert_eq!(traffic.bytes, 16384);
        let parts = std::cell::RefCell::new(Vec::new());
        let note = |begin, end| {
            parts.borrow_mut().push(begin..end);
            Ok::<_, ()>(())
        };
        Streams::of(&traffic.outputs, &row).run((64, 128), note).unwrap();
        assert_eq!(parts.into_inner(), [64..67, 67..128]);
    }

    #[test]
    fn the_slower_way_is_tried_ever_less_often() {
        for streaming_nanos in [50, 200] {
            let trial = Trial::new();
            let is_slower = |_: &u32| {
                let streams = trial.choose();
                trial.note(streams, if streams { streaming_nanos } else { 100 }, 1 << 20);
                streams == (streaming_nanos > 100)
            };
            let first: &[u32] = if streaming_nanos > 100 { &[1, 2, 3] } else { &[4] };
            assert_eq!(Vec::from_iter((1..100).filter(is_slower)), [first, &[16, 64]].concat());
        }
    }
}
