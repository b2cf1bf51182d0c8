//! Parts of memory, memory that the host shares, and other crates' types.
// SAFETY of every launch: the memory has all the elements that the kernel's source reaches.

use crate::kernels::*;
use crate::{assert_refused, Scenario};
use olsycl::ndarray::array;
use olsycl::ErrorKind::Argument;
use olsycl::{Buffer, DeviceMemory, PinnedMemory, Plain, Queue, Result, SharedMemory};

pub const SCENARIOS: &[Scenario] =
    &[views, halves_on_two_threads, host_memory, other_crates_types, random_work_on_three_queues];

fn views(queue: &Queue) -> Result<()> {
    let mut memory = DeviceMemory::from_slice(queue.device(), &[1, 2, 3, 4])?;
    let (front, mut back) = memory.split_at_mut(2)?;
    unsafe { Add { from: &front.slice(1..)?, to: &mut back.slice_mut(..=0)? }.launch(queue, 1)? };
    let (from, mut to) = memory.in_place();
    unsafe { Twice { from: &from, to: &mut to }.launch(queue, 4)? };
    let overlap = queue.copy(&from.slice(1..)?, &mut to.slice_mut(..3)?);
    assert_refused(overlap, Argument, "over some of themselves");
    assert_eq!(memory.to_vec()?, [2, 4, 10, 8]);

    let (mut nothing, all) = memory.split_at_mut(0)?;
    unsafe { Add { from: &all, to: &mut nothing }.launch(queue, 0)? };
    let (terms, mut sums) = (Buffer::from(vec![]), Buffer::from(vec![]));
    let inputs = Inputs { terms: [terms.accessor(); 2], bias: &nothing };
    unsafe { Combine { inputs, sums: sums.accessor_mut() }.launch(queue, 0)? };
    assert!(sums.into_vec()?.is_empty());
    assert!(memory.slice(4..)?.to_vec()?.is_empty());
    assert_refused(memory.slice(5..), Argument, "do not fit");
    assert_refused(memory.slice(..=usize::MAX), Argument, "do not fit");
    assert_refused(memory.split_at_mut(5), Argument, "do not fit");
    Ok(())
}

fn halves_on_two_threads(queue: &Queue) -> Result<()> {
    let device = queue.device();
    let (ones, mut sums) =
        (DeviceMemory::from_slice(device, &[1; 2])?, DeviceMemory::zeroed(device, 4)?);
    let (front, back) = sums.split_at_mut(2)?;
    std::thread::scope(|scope| {
        for (mut half, rounds) in [(front, 20), (back, 30)] {
            let (ones, own) = (&ones, Queue::new(device).unwrap());
            scope.spawn(move || {
                for _ in 0..rounds {
                    unsafe { Add { from: ones, to: &mut half }.launch(&own, 2) }.unwrap();
                }
            });
        }
    });
    assert_eq!(sums.to_vec()?, [20, 20, 30, 30]);
    Ok(())
}

fn host_memory(queue: &Queue) -> Result<()> {
    let mut pinned = PinnedMemory::from_slice(queue.device(), &[1, 2])?;
    let mut shared = SharedMemory::zeroed(queue.device(), 2)?;
    for _ in 0..2 {
        unsafe { Add { from: &pinned, to: &mut shared }.launch(queue, 2)? };
    }
    pinned.as_mut_slice()?[0] = 7;
    assert_eq!(shared.as_slice()?, [2, 4]);
    queue.copy(&shared.slice(..1)?, &mut pinned.slice_mut(1..)?)?;
    queue.fill(&mut shared, 9)?;
    assert_eq!((pinned.as_slice()?, shared.as_slice()?), (&[7, 2][..], &[9, 9][..]));
    Ok(())
}

fn other_crates_types(queue: &Queue) -> Result<()> {
    let mut points = DeviceMemory::<Point>::from_pod(queue.device(), &[1.0_f32, 2.0, 3.0, 4.0])?;
    points.write_pod(1, &[[5.0_f32, 6.0]])?;
    assert_eq!(points.get(0)?, Point::from_pod([1.0_f32, 2.0]));
    assert_eq!(points.to_pod_vec::<[f32; 4]>()?, [[1.0, 2.0, 5.0, 6.0]]);
    assert_refused(points.to_pod_vec::<[f32; 3]>(), Argument, "16 bytes are no whole number");

    let matrix = array![[1, 2, 3], [4, 5, 6]];
    assert_eq!(DeviceMemory::from_view(queue.device(), matrix.t())?.to_array([3, 2])?, matrix.t());
    let (source, mut turned) =
        (Buffer::from_view(matrix.t())?, Buffer::with_range([2, 3], vec![0; 6])?);
    unsafe {
        Transpose { from: source.accessor(), to: turned.accessor_mut() }.launch(queue, [3, 2])?
    };
    assert_eq!(turned.view()?, matrix);
    Ok(())
}

/// Runs of launches on whole arrays, which skip the scheduler, among uses that do not.
fn random_work_on_three_queues(queue: &Queue) -> Result<()> {
    let device = queue.device();
    let queues = [queue.clone(), Queue::new(device)?, Queue::new(device)?];
    let mut wanted = [[1_i32; 4]; 3];
    let mut arrays = wanted.map(|values| DeviceMemory::from_slice(device, &values).unwrap());
    let mut random = crate::Random(1);
    let mut queue = queue;
    for step in 0..600 {
        let (from, gap) = (random.below(3), 1 + random.below(2));
        let to = (from + gap) % 3;
        let [source, target] = arrays.get_disjoint_mut([from, to]).unwrap();
        let (start, choice) = (random.below(2) * random.below(4), random.below(16));
        match choice {
            0 => queue = &queues[random.below(3)],
            1 => assert_eq!(target.to_vec()?, wanted[to], "step {step}"),
            2 | 3 => {
                queue.fill(&mut target.slice_mut(start..)?, step)?;
                wanted[to][start..].fill(step);
            }
            _ if wanted[from].iter().chain(&wanted[to]).any(|value| *value > 1 << 20) => {
                target.write(0, &[step; 4])?;
                wanted[to] = [step; 4];
            }
            _ => {
                let kernel =
                    Add { from: &source.slice(start..)?, to: &mut target.slice_mut(start..)? };
                unsafe { kernel.launch(queue, 4 - start)? };
                (start..4).for_each(|index| wanted[to][index] += wanted[from][index]);
            }
        }
    }
    assert_eq!(arrays.map(|array| array.to_vec().unwrap()), wanted);
    Ok(())
}
