//! Runs consecutive launches as a *chain*: block by block, so that each finds in the cache what the
//! one before it has left there. [`plan`] proves that this changes no result.

mod plan;

use super::function::CpuFunction;
use super::machine::thread_count;
use super::streaming::Output;
use super::thread_pool::Chunks;
use super::{caches, float_mode, workers};
use crate::Result;
use crate::backend::{FindObject, Launch, LaunchShape, own};
use device_image::Access;
use plan::{Link, Plan, Slices};
use std::ptr::null_mut;
use std::sync::OnceLock;
use std::time::Duration;

/// A launch starts a chain only if its data would fill this many second-level caches for each thread.
const NEAR_CACHES: u64 = 2;
/// A block has this much data for each launch. So little stays in the nearest cache, and each launch
/// can prefetch its part of the next block without waiting for memory.
const BYTES_PER_CALL: u64 = 1536;
/// Where slices are too large for that, prefetching gains nothing.
const MOST_PREFETCHED_PER_CALL: u64 = 2 * BYTES_PER_CALL;
/// A thread takes this much at a time, as long as each gets a few chunks.
const CHUNK_BYTES: u64 = 256 << 10;
const CHUNKS_PER_THREAD: u64 = 4;
/// A chain ends when this many launches in a row have found nothing in the cache.
const MOST_WITHOUT_GAIN: usize = 4;
/// A launch waits for a successor for a hundredth of the time that its data takes one thread...
const BYTES_PER_NS_OF_PATIENCE: u64 = 1000;
/// ... and at most for this long.
const MOST_PATIENCE: Duration = Duration::from_micros(20);

/// How long a launch may wait for another to join it, if it would gain from one.
pub(super) fn patience(function: &CpuFunction, shape: &LaunchShape) -> Option<Duration> {
    let bytes = function.traffic(shape) / thread_count() as u64;
    (bytes > NEAR_CACHES * caches::near_bytes() && function.chain_accesses(shape).is_some())
        .then(|| Duration::from_nanos(bytes / BYTES_PER_NS_OF_PATIENCE).min(MOST_PATIENCE))
}

struct Member<'a> {
    function: &'a CpuFunction,
    accesses: &'a [Access],
    shape: &'a LaunchShape,
    args: &'a [u8],
}

/// Runs the first two or more of `launches` and gives their outcomes, or runs none.
///
/// # Safety
/// Each is sound, if they run in order.
pub(super) unsafe fn run<'a>(
    launches: &mut dyn Iterator<Item = Launch<'a>>,
    find: FindObject,
) -> Vec<Result<()>> {
    let member = |Launch { function, shape, args }: Launch<'a>| {
        let function = own::<CpuFunction>(function).ok()?;
        Some(Member { function, accesses: function.chain_accesses(shape)?, shape, args })
    };
    let members: Vec<_> = launches.map_while(member).collect();
    let [first, _, ..] = &members[..] else { return Vec::new() };
    let mut best = longest(&members, None, find);
    let outermost = first.shape.grid.count.iter().rposition(|count| *count > 1);
    if outermost > Some(0) && best.links.len() < members.len() {
        let other = longest(&members, outermost, find);
        best = std::cmp::max_by_key(other, best, |plan| plan.links.len());
    }
    // SAFETY: as the caller promises.
    if best.links.is_empty() { Vec::new() } else { unsafe { run_plan(&best, &members) } }
}

/// The plan for as many of `members` as gain from it, which may be none.
fn longest(members: &[Member<'_>], axis: Option<usize>, find: FindObject) -> Plan {
    let mut plan = Plan::new(axis, members.iter().map(|member| member.shape.grid));
    let (threads, near, mut length) = (thread_count() as u64, caches::near_bytes(), 0);
    _ = members.iter().zip(1..).try_for_each(|(member, count)| {
        plan.add(member.accesses, member.shape, member.args, find)?;
        let (link, bytes) = (plan.links.last()?, plan.slice_bytes(count));
        (bytes <= near / 2 && link.slices >= CHUNKS_PER_THREAD * threads).then_some(())?;
        if link.gains {
            length = count;
        }
        (count - length < MOST_WITHOUT_GAIN).then_some(())
    });
    plan.links.truncate(length);
    plan
}

/// What launch number `index` streams: outputs that no other launch touches.
fn streamed(links: &[Link], index: usize, member: &Member<'_>) -> Vec<Output> {
    let mut outputs = member.function.favoured_outputs(member.shape, member.args);
    let others = || links[..index].iter().chain(&links[index + 1..]);
    let shared = outputs.iter().filter(|it| others().any(|link| link.touches(&it.bytes)));
    let shared = shared.fold(0, |bits, output| bits | output.bit);
    outputs.retain(|output| output.bit & shared == 0);
    outputs
}

/// # Safety
/// As for [`run`], and the plan is for the first of `members`.
unsafe fn run_plan(plan: &Plan, members: &[Member<'_>]) -> Vec<Result<()>> {
    let (links, threads) = (&plan.links[..], thread_count() as u64);
    let (calls, slice_bytes) = (links.len() as u64, plan.slice_bytes(links.len()));
    let slices = links.iter().map(|link| link.slices).max().unwrap_or(0);
    let overflows = caches::overflow_with(slices.saturating_mul(slice_bytes));
    let mut outputs = Vec::new();
    let state = |(index, member): (usize, &Member<'_>)| {
        let own = if overflows { streamed(links, index, member) } else { Vec::new() };
        let streams = own.iter().fold(0, |bits, output| bits | output.bit);
        outputs.extend(own);
        (member.shape.grid.count.iter().product::<u64>(), streams, OnceLock::new())
    };
    let states: Vec<_> = members[..links.len()].iter().enumerate().map(state).collect();
    let most = slices / (CHUNKS_PER_THREAD * threads);
    let block = (calls * BYTES_PER_CALL / slice_bytes).clamp(1, most);

    let is_streamed = |data: &Slices| outputs.iter().any(|it| it.bytes.contains(&data.first.start));
    let is_small = block * slice_bytes <= calls * MOST_PREFETCHED_PER_CALL;
    let data = links.iter().flat_map(|link| &link.new_data);
    let ahead = data.filter(|data| is_small && data.step > 0 && !is_streamed(data));
    // Each array's start, the bytes of a slice, and those that one call prefetches.
    let part = |step: u64| (block * step).div_ceil(calls);
    let ahead: Vec<_> =
        ahead.map(|it| (it.first.start as u64, it.step as u64, part(it.step as u64))).collect();

    let run_block = |first: u64, last: u64| {
        let launches = links.iter().zip(members).zip(&states);
        for (((link, member), (units, streams, failure)), call) in launches.zip(0..) {
            for &(start, step, part) in &ahead {
                caches::prefetch(start.wrapping_add(last * step + call * part), part);
            }
            let [begin, end] =
                [first, last].map(|slice| (slice * link.units_per_slice).min(*units));
            // As when it runs alone, a launch stops at its failure, and later ones go on.
            if begin < end && failure.get().is_none() {
                let Member { function, shape, args, .. } = member;
                // SAFETY: as the caller promises, and the plan shows that blocks are independent.
                let result =
                    unsafe { function.run_part(shape, args, (begin, end), null_mut(), *streams) };
                _ = result.map_err(|error| failure.set(error));
            }
        }
    };
    let chunk = (CHUNK_BYTES / slice_bytes).clamp(block, most) / block * block;
    float_mode::with_default(|| {
        workers::spread(Chunks::new(0, slices, chunk), threads, &|begin, end| {
            let firsts = (begin..end).step_by(block as usize);
            firsts.for_each(|first| run_block(first, end.min(first + block)));
            if overflows {
                caches::finish_streaming();
            }
        })
    });
    states.into_iter().map(|(.., failure)| failure.into_inner().map_or(Ok(()), Err)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use device_image::cpu_abi::{Grid, TRAPPED, ThreadMemory};
    use device_image::{CompiledKernel, Span, Sum, Term};
    use std::sync::Mutex;

    const ITEMS: u64 = 1 << 26;
    /// Work-item 0 of this launch traps.
    const TRAPPING: u64 = 1;
    /// For each launch, the work-items that it has run, and how many the first had run at its start.
    static PROGRESS: Mutex<[(u64, Option<u64>); 4]> = Mutex::new([(0, None); 4]);

    unsafe extern "C" fn entry(
        args: *const u8,
        _: *const Grid,
        _: *const ThreadMemory,
        begin: u64,
        end: u64,
    ) -> u32 {
        // SAFETY: the second argument is the launch's number.
        let number = unsafe { args.cast::<u64>().add(1).read() };
        let progress = &mut *PROGRESS.lock().unwrap();
        let (first, own) = (progress[0].0, &mut progress[number as usize]);
        *own = (own.0 + end - begin, own.1.or(Some(first)));
        if (number, begin) == (TRAPPING, 0) { TRAPPED } else { 0 }
    }

    #[test]
    fn launches_take_turns_until_one_conflicts_and_a_failure_stops_only_its_own() {
        let compiled = r#"{"name": "", "entry": "", "static_local_bytes": 0, "item_state_bytes": 0,
            "stack_bytes": 64, "max_steps": 8, "memory": {"is_unordered": true},
            "sub_group_size": 1, "takes_range": false}"#;
        let mut compiled: CompiledKernel = serde_json::from_str(compiled).unwrap();
        let offset = Sum { constant: 0, terms: vec![(Term::GlobalId(0), 4)] };
        let span = Some(Span { offset, bytes: 4 });
        compiled.accesses = Some(vec![Access { pointer: 0, writes: true, span }]);
        let function = CpuFunction::new(entry, &compiled);
        let grid = Grid { count: [ITEMS, 1, 1], group_size: [1; 3] };
        let shape = &LaunchShape { grid, is_range: true, local_bytes: 0 };
        let args = [[4096u64, 0], [4096, 1], [4096, 2], [4100, 3]];
        let args = args.iter().map(|words| bytemuck::cast_slice(words));
        let mut launches = args.map(|args| Launch { function: &function, shape, args });
        // SAFETY: the code touches no memory but its arguments.
        let outcomes = unsafe { run(&mut launches, |_| None) };
        assert_eq!(Vec::from_iter(outcomes.iter().map(Result::is_ok)), [true, false, true]);
        let [first, trapping, third, conflicting] = *PROGRESS.lock().unwrap();
        assert_eq!([first.0, third.0, conflicting.0], [ITEMS, ITEMS, 0]);
        assert!(trapping.0 < ITEMS && third.1.is_some_and(|done| done < ITEMS / 2));
    }
}
