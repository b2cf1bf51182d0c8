//! Events, futures and graphs.
// SAFETY of every launch: the memory has all the elements that the kernel's source reaches.

use crate::kernels::*;
use crate::{assert_refused, Scenario};
use olsycl::ErrorKind::{Argument, Unsupported};
use olsycl::{Buffer, DeviceMemory, PinnedMemory, Queue, Reduction, Result, Stream};
use std::future::Future;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, Thread};
use std::time::Duration;

pub const SCENARIOS: &[Scenario] =
    &[events_have_times, futures, graphs, graphs_outlive_memory, graphs_borrow_host_memory];

const ROUNDS: i32 = 100_000;

/// It polls only when it is woken.
pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    struct Unparker(Thread);
    impl Wake for Unparker {
        fn wake(self: Arc<Self>) {
            self.0.unpark();
        }
    }
    let (waker, mut future) =
        (Waker::from(Arc::new(Unparker(thread::current()))), Box::pin(future));
    loop {
        match future.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(result) => return result,
            Poll::Pending => thread::park(),
        }
    }
}

fn events_have_times(queue: &Queue) -> Result<()> {
    let mut total = DeviceMemory::zeroed(queue.device(), 1)?;
    let start = queue.record()?;
    unsafe { CountSlowly { total: &mut total, rounds: ROUNDS }.launch(queue)? };
    let end = queue.record()?;
    assert!(end.duration_since(&start)? > Duration::ZERO && end.is_done());
    assert_eq!((start.duration_since(&end)?, end.time()?), (Duration::ZERO, end.time()?));
    Ok(())
}

fn futures(queue: &Queue) -> Result<()> {
    let mut total = DeviceMemory::zeroed(queue.device(), 1)?;
    let work = async {
        queue.upload(&[5], &mut total)?;
        unsafe { CountSlowly { total: &mut total, rounds: ROUNDS }.launch(queue)? };
        let (mut abandoned, first) = (queue.download(&total)?, queue.download(&total)?);
        _ = std::pin::Pin::new(&mut abandoned).poll(&mut Context::from_waker(Waker::noop()));
        drop(abandoned);
        unsafe { CountSlowly { total: &mut total, rounds: ROUNDS }.launch(queue)? };
        let end = queue.record()?;
        assert_eq!(first.await?, [ROUNDS + 5]);
        end.clone().await?;
        assert!(end.is_done());
        Ok(())
    };
    // Executors with threads need it to be `Send`.
    thread::scope(|scope| scope.spawn(|| block_on(work)).join().unwrap())
}

fn graphs(queue: &Queue) -> Result<()> {
    let (device, other) = (queue.device(), Queue::new(queue.device())?);
    let (mut counts, mut step) =
        (DeviceMemory::zeroed(device, 3)?, DeviceMemory::zeroed(device, 1)?);
    let graph = queue.record_graph(|queue| unsafe {
        assert_refused(queue.wait(), Unsupported, "cannot be recorded");
        let report = Report { reporter: Reporter { value: 0.0, out: Stream::new(1) } };
        assert_refused(report.launch(queue, 1), Unsupported, "stream cannot be recorded");
        Histogram { bins: Reduction::new(&mut counts) }.launch(queue, 6, 3)?;
        Add { from: &step, to: &mut counts.slice_mut(2..)? }.launch(queue, 1)?;
        Evaluate { out: &mut step, line: None, place: Some(100) }.launch(queue)
    })?;
    assert_eq!(counts.to_vec()?, [0; 3]);
    for queue in [queue, &other, queue] {
        unsafe { queue.replay(&graph)? };
        unsafe { ScaleInt { data: &mut step, factor: 2 }.launch(&other, 1)? };
        unsafe { ScaleInt { data: &mut step, factor: 5 }.launch(&other, 1)? };
    }
    assert_eq!(counts.to_vec()?, [6, 6, 2006]);
    Ok(())
}

fn graphs_outlive_memory(queue: &Queue) -> Result<()> {
    let device = queue.device();
    let (mut scratch, mut total) =
        (DeviceMemory::zeroed(device, 1)?, DeviceMemory::zeroed(device, 1)?);
    let inner = queue.record_graph(|queue| unsafe {
        queue.upload(&[3], &mut scratch)?;
        Add { from: &scratch, to: &mut total }.launch(queue, 1)
    })?;
    let outer =
        queue.record_graph(|queue| unsafe { queue.replay(&inner).and(queue.replay(&inner)) })?;
    drop((scratch, inner));
    let _reuse = DeviceMemory::from_slice(device, &[-1])?;
    // A replay borrows nothing, so it may race with the host's reads.
    thread::scope(|scope| {
        scope.spawn(|| (0..20).for_each(|_| unsafe { queue.replay(&outer) }.unwrap()));
        (0..20).for_each(|_| assert_eq!(total.get(0).unwrap() % 6, 0));
    });
    drop(outer);
    assert_eq!(total.get(0)?, 120);
    Ok(())
}

fn graphs_borrow_host_memory(queue: &Queue) -> Result<()> {
    let (mut terms, mut sums) = (Buffer::from(vec![1]), Buffer::from(vec![0]));
    let bias = PinnedMemory::from_slice(queue.device(), &[100])?;
    let graph = queue.record_graph(|queue| {
        let inputs = Inputs { terms: [terms.accessor(); 2], bias: &bias };
        unsafe { Combine { inputs, sums: sums.accessor_mut() }.launch(queue, 1) }
    })?;
    for term in [2, 3] {
        terms.as_mut_slice()?[0] = term;
        let borrows = [(&bias).into(), terms.accessor().into(), sums.accessor_mut().into()];
        unsafe { queue.replay_with(&graph, borrows)? };
        assert_eq!(sums.as_slice()?, [100 + 2 * term]);
    }
    let replay = |borrows: Vec<_>| unsafe { queue.replay_with(&graph, borrows) };
    let shared = replay(vec![(&bias).into(), terms.accessor().into(), sums.accessor().into()]);
    assert_refused(shared, Argument, "pass its accessor_mut() to replay_with");
    let borrows = [terms.accessor().into(), sums.accessor_mut().into()];
    assert_refused(unsafe { queue.replay_with(&graph, borrows) }, Argument, "pass `&memory`");
    assert_eq!(sums.into_vec()?, [106]);
    Ok(())
}
