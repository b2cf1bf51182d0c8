//! Kernels reach each kind of memory, and the host never gets at what they still use.
// SAFETY of every launch: the memory has all the elements that the kernel's source reaches.

use crate::kernels::*;
use crate::{assert_refused, Scenario};
use olsycl::{Buffer, DeviceMemory, ErrorKind, LocalAccessor, LocalMemory, Queue, Result};

pub const SCENARIOS: &[Scenario] = &[
    parts_of_buffers,
    accessors_in_structs,
    local_memory,
    queues_follow_each_other,
    memory_outlives_its_work,
    threads_share_what_they_read,
];

const ROUNDS: i32 = 200_000;

fn parts_of_buffers(queue: &Queue) -> Result<()> {
    let source = Buffer::with_range([3, 4], (0..12).collect())?;
    let mut destination = Buffer::with_range([3, 3], vec![-1; 9])?;
    let from = source.accessor().within([1, 1], [2, 3])?;
    let to = destination.accessor_mut().within([0, 1], [3, 2])?;
    unsafe { Transpose { from, to }.launch(queue, [2, 3])? };
    assert_eq!(destination.into_vec()?, [-1, 5, 9, -1, 6, 10, -1, 7, 11]);
    Ok(())
}

fn accessors_in_structs(queue: &Queue) -> Result<()> {
    let (mut terms, mut sums) = (Buffer::from(vec![1, 2, 30, 40]), Buffer::from(vec![0; 2]));
    let bias = DeviceMemory::from_slice(queue.device(), &[500])?;
    for wanted in [[531, 542], [530, 542]] {
        let halves = [terms.accessor().within(0, 2)?, terms.accessor().within(2, 2)?];
        let inputs = Inputs { terms: halves, bias: &bias };
        unsafe { Combine { inputs, sums: sums.accessor_mut() }.launch(queue, 2)? };
        terms.as_mut_slice()?[0] = 0;
        assert_eq!(sums.as_slice()?, wanted);
    }
    Ok(())
}

fn local_memory(queue: &Queue) -> Result<()> {
    let mut data = DeviceMemory::from_slice(queue.device(), &[1, 2, 3, 4, 5, 6])?;
    let mut launch = |room, group| {
        let (signs, values) = (LocalAccessor::new(3), LocalMemory::new(room));
        unsafe { ReverseGroups { data: &mut data, signs, values }.launch(queue, 6, group) }
    };
    launch(3, 3)?;
    assert_refused(launch(4, 4), ErrorKind::IndexSpace, "[4] do not divide the range [6]");
    assert_refused(launch(3, 0), ErrorKind::IndexSpace, "`ReverseGroups`");
    assert_refused(launch(usize::MAX, 3), ErrorKind::OutOfResources, "`ReverseGroups`");
    assert_eq!(data.to_vec()?, [3, -2, 1, 6, -5, 4]);
    Ok(())
}

fn queues_follow_each_other(queue: &Queue) -> Result<()> {
    let other = Queue::new(queue.device())?;
    let mut total = DeviceMemory::zeroed(queue.device(), 1)?;
    let mut seen = DeviceMemory::zeroed(queue.device(), 1)?;
    unsafe {
        CountSlowly { total: &mut total, rounds: ROUNDS }.launch(queue)?;
        CountSlowly { total: &mut seen, rounds: 2 * ROUNDS }.launch(&other)?;
        Add { from: &total, to: &mut seen }.launch(&other, 1)?;
    }
    queue.fill(&mut total, -1)?;
    assert_eq!((total.to_vec()?, seen.to_vec()?), (vec![-1], vec![3 * ROUNDS]));
    Ok(())
}

fn memory_outlives_its_work(queue: &Queue) -> Result<()> {
    let (device, short_lived) = (queue.device(), Queue::new(queue.device())?);
    let (mut total, mut sums) = (DeviceMemory::zeroed(device, 1)?, Buffer::from(vec![0]));
    let terms = Buffer::from(vec![4]);
    unsafe { CountSlowly { total: &mut total, rounds: ROUNDS }.launch(&short_lived)? };
    let inputs = Inputs { terms: [terms.accessor(); 2], bias: &total };
    unsafe { Combine { inputs, sums: sums.accessor_mut() }.launch(&short_lived, 1)? };
    #[allow(clippy::forget_non_drop)]
    std::mem::forget(sums.accessor_mut());
    drop((short_lived, total));
    let _reuse = DeviceMemory::from_slice(device, &[-1])?;
    drop(terms);
    assert_eq!(sums.as_slice()?, [ROUNDS + 8]);
    Ok(())
}

fn threads_share_what_they_read(queue: &Queue) -> Result<()> {
    let device = queue.device();
    let mut ones = DeviceMemory::from_slice(device, &[1; 64])?;
    let add_often = || {
        let (queue, mut to) = (Queue::new(device)?, DeviceMemory::zeroed(device, 64)?);
        (0..50).try_for_each(|_| unsafe { Add { from: &ones, to: &mut to }.launch(&queue, 64) })?;
        Ok(to)
    };
    let sums: Result<Vec<_>> = std::thread::scope(|scope| {
        [(); 3].map(|()| scope.spawn(add_often)).into_iter().map(|t| t.join().unwrap()).collect()
    });
    ones.write(0, &[0; 64])?;
    for sum in sums? {
        assert_eq!(sum.to_vec()?, [50; 64]);
    }
    Ok(())
}

/// For `OLSYCL_CHECK=all`, which stops the last launch before it does harm.
pub fn overrun(queue: &Queue) -> Result<()> {
    let (from, mut to) =
        (Buffer::with_range([1, 1], vec![1])?, Buffer::with_range([1, 1], vec![0])?);
    let mut data = DeviceMemory::<i32>::zeroed(queue.device(), 4)?;
    for _ in 0..2 {
        unsafe {
            Transpose { from: from.accessor(), to: to.accessor_mut() }.launch(queue, [1, 1])?
        };
        unsafe { ScaleInt { data: &mut data, factor: 2 }.launch(queue, 4)? };
    }
    queue.wait()?;
    println!("the correct launches passed");
    unsafe { ScaleInt { data: &mut data, factor: 2 }.launch(queue, 5)? };
    queue.wait()
}
