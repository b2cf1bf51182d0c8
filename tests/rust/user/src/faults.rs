//! A fault follows the data, and spoils nothing else.
// SAFETY of every launch: the memory has all the elements that the kernel's source reaches.

use crate::kernels::*;
use crate::queues::block_on;
use crate::{assert_refused, Random, Scenario};
use olsycl::ErrorKind::KernelFault;
use olsycl::{Buffer, Device, DeviceMemory, PinnedMemory, Queue, Reduction, Result};

pub const SCENARIOS: &[Scenario] = &[all];

fn spoiled(queue: &Queue) -> Result<DeviceMemory<i32>> {
    let mut value = DeviceMemory::zeroed(queue.device(), 1)?;
    unsafe { Insist { value: &mut value }.launch(queue)? };
    Ok(value)
}

fn all(queue: &Queue) -> Result<()> {
    let Some(&cpu) = Device::all()?.iter().find(|device| !device.is_gpu()) else {
        println!("skipped: faults across devices, which need the CPU");
        assert_refused(spoiled(queue)?.to_vec(), KernelFault, "");
        return Ok(());
    };
    for scenario in [reads_and_waits, through_graphs_and_buffers, after_many_launches, random_work]
    {
        scenario(&Queue::new(cpu)?)?;
    }
    from_the_cpu_to_the_first_device(queue, cpu)?;
    from_the_first_device_to_the_cpu(queue, cpu)
}

fn reads_and_waits(queue: &Queue) -> Result<()> {
    let (mut value, mut good) = (spoiled(queue)?, DeviceMemory::zeroed(queue.device(), 1)?);
    queue.fill(&mut good, 3)?;
    assert_eq!(good.to_vec()?, [3]);
    assert_refused(value.to_vec(), KernelFault, "insist");
    queue.wait()?;
    assert_refused(value.to_vec(), KernelFault, "insist");
    assert_refused(block_on(queue.download(&value)?), KernelFault, "insist");
    let mut pinned = PinnedMemory::zeroed(queue.device(), 1)?;
    queue.copy(&value, &mut pinned)?;
    assert_refused(pinned.as_slice(), KernelFault, "insist");
    let sum = Reduction::new(&mut value).initialize_to_identity();
    unsafe { Sum { sum }.launch(queue, 4)? };
    assert_eq!(value.to_vec()?, [4]);

    let value = spoiled(queue)?;
    assert_refused(block_on(async { queue.record()?.await }), KernelFault, "insist");
    assert_refused(value.to_vec(), KernelFault, "insist");
    Ok(())
}

fn through_graphs_and_buffers(queue: &Queue) -> Result<()> {
    let (mut value, mut out) = (spoiled(queue)?, DeviceMemory::zeroed(queue.device(), 1)?);
    let graph = queue.record_graph(|queue| {
        queue.fill(&mut out, 1)?;
        unsafe { Add { from: &value, to: &mut out }.launch(queue, 1) }
    })?;
    unsafe { queue.replay(&graph)? };
    let (terms, mut sums) = (Buffer::from(vec![1]), Buffer::from(vec![0]));
    let inputs = Inputs { terms: [terms.accessor(); 2], bias: &out };
    unsafe { Combine { inputs, sums: sums.accessor_mut() }.launch(queue, 1)? };
    value.write(0, &[5])?;
    unsafe { queue.replay(&graph)? };
    assert_refused(sums.into_vec(), KernelFault, "insist");
    assert_eq!((out.to_vec()?, terms.into_vec()?), (vec![6], vec![1]));
    Ok(())
}

/// The runtime forgets most of these launches before the reads.
fn after_many_launches(queue: &Queue) -> Result<()> {
    let (mut bad, mut good) = (spoiled(queue)?, DeviceMemory::zeroed(queue.device(), 1)?);
    for _ in 0..3000 {
        unsafe { ScaleInt { data: &mut bad, factor: 1 }.launch(queue, 1)? };
        unsafe { ScaleInt { data: &mut good, factor: 1 }.launch(queue, 1)? };
    }
    assert_eq!(good.to_vec()?, [0]);
    assert_refused(bad.to_vec(), KernelFault, "insist");
    Ok(())
}

fn random_work(queue: &Queue) -> Result<()> {
    let device = queue.device();
    let queues = [queue.clone(), Queue::new(device)?, Queue::new(device)?];
    let mut arrays = [(); 4].map(|()| DeviceMemory::<i32>::zeroed(device, 2).unwrap());
    let (mut is_bad, mut random, mut queue) = ([[false; 2]; 4], Random(2), queue);
    for step in 0..1000 {
        let (from, gap) = (random.below(4), 1 + random.below(3));
        let (to, span) =
            ((from + gap) % 4, [0..2, 0..2, 0..2, 0..1, 1..2][random.below(5)].clone());
        let [source, target] = arrays.get_disjoint_mut([from, to]).unwrap();
        let (source, mut target) = (source.slice(span.clone())?, target.slice_mut(span.clone())?);
        let [reads_bad, was_bad] =
            [from, to].map(|index| is_bad[index][span.clone()].contains(&true));
        let becomes_bad = match random.below(40) {
            0..3 => {
                queue = &queues[random.below(3)];
                continue;
            }
            3..9 => {
                assert_eq!(target.to_vec().is_err(), was_bad, "step {step}");
                continue;
            }
            9 => unsafe { Insist { value: &mut target }.launch(queue).map(|()| true)? },
            10..16 => queue.fill(&mut target, 0).map(|()| false)?,
            16..18 => target.write(0, &[0; 2][span.clone()]).map(|()| false)?,
            18..22 => queue.copy(&source, &mut target).map(|()| reads_bad)?,
            _ => {
                unsafe { Add { from: &source, to: &mut target }.launch(queue, span.len())? };
                reads_bad || was_bad
            }
        };
        is_bad[to][span].fill(becomes_bad);
    }
    // Not every fault has been read.
    queues.iter().for_each(|queue| _ = queue.wait());
    Ok(())
}

fn from_the_cpu_to_the_first_device(queue: &Queue, cpu: Device) -> Result<()> {
    let (mut terms, mut sums) = (Buffer::from(vec![0]), Buffer::from(vec![0]));
    unsafe { InsistOnBuffer { value: terms.accessor_mut() }.launch(&Queue::new(cpu)?)? };
    let bias = DeviceMemory::zeroed(queue.device(), 1)?;
    let inputs = Inputs { terms: [terms.accessor(); 2], bias: &bias };
    unsafe { Combine { inputs, sums: sums.accessor_mut() }.launch(queue, 1)? };
    assert_refused(sums.as_slice(), KernelFault, "insist_on_buffer");
    assert_eq!(bias.to_vec()?, [0]);
    Ok(())
}

fn from_the_first_device_to_the_cpu(queue: &Queue, cpu: Device) -> Result<()> {
    let (on_cpu, mut copied) = (Queue::new(cpu)?, DeviceMemory::zeroed(cpu, 1)?);
    let value = spoiled(queue)?;
    on_cpu.copy(&value, &mut copied)?;
    unsafe { ScaleInt { data: &mut copied, factor: 2 }.launch(&on_cpu, 1)? };
    assert_refused(copied.to_vec(), KernelFault, "");
    assert_refused(value.to_vec(), KernelFault, "");
    // On a GPU, the copy has failed too.
    _ = on_cpu.wait();
    Ok(())
}
