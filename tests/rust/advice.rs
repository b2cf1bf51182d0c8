//! What refusals say, where no kernel is needed to provoke them.

use olsycl::{Device, DeviceMemory, Queue, Result, SharedMemory};
use test_support::assert_mentions;

#[test]
fn a_graph_that_reads_and_writes_asks_for_a_mutable_borrow() -> Result<()> {
    let queue = Queue::new(Device::best()?)?;
    let mut shared = SharedMemory::from_slice(queue.device(), &[1])?;
    let mut copy = DeviceMemory::zeroed(queue.device(), 1)?;
    let graph = queue.record_graph(|queue| {
        queue.copy(&shared, &mut copy)?;
        queue.fill(&mut shared, 2)
    })?;
    // SAFETY: it launches no kernel.
    let refusal = unsafe { queue.replay(&graph) }.unwrap_err();
    assert_mentions(&refusal.to_string(), &["pass `&mut memory`"]);
    // SAFETY: as above.
    unsafe { queue.replay_with(&graph, [(&mut shared).into()])? };
    assert_eq!((copy.get(0)?, shared.get(0)?), (1, 2));
    Ok(())
}

#[test]
fn one_element_is_singular() -> Result<()> {
    let queue = Queue::new(Device::best()?)?;
    let mut memory = DeviceMemory::zeroed(queue.device(), 4)?;
    assert_mentions(&memory.get(4).unwrap_err().to_string(), &["element 4 does not fit"]);
    assert_mentions(&queue.upload(&[1], &mut memory).unwrap_err().to_string(), &["1 element to"]);
    Ok(())
}
