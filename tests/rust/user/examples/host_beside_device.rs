// ERROR: cannot borrow `pinned` as mutable because it is also borrowed as immutable
// ERROR: cannot borrow `shared` as immutable because it is also borrowed as mutable
// ERROR: cannot borrow `buffer` as mutable because it is also borrowed as immutable
// ERROR: cannot borrow `image` as mutable because it is also borrowed as immutable
// ERROR: cannot borrow `array` as mutable because it is also borrowed as immutable

use olsycl::{Buffer, DeviceMemory, Graph, Image, PinnedMemory, Queue, Result, SharedMemory};

fn filled_while_read(queue: &Queue, mut pinned: PinnedMemory<i32>) -> Result<i32> {
    let elements = pinned.as_slice()?;
    queue.fill(&mut pinned, 1)?;
    Ok(elements[0])
}

fn copied_while_written(
    queue: &Queue,
    mut shared: SharedMemory<i32>,
    mut to: DeviceMemory<i32>,
) -> Result<()> {
    let elements = shared.as_mut_slice()?;
    queue.copy(&shared, &mut to)?;
    elements[0] = 1;
    Ok(())
}

fn replayed_while_read(queue: &Queue, graph: &Graph, mut buffer: Buffer<i32>) -> Result<i32> {
    let elements = buffer.as_slice()?;
    unsafe { queue.replay_with(graph, [buffer.accessor_mut().into()])? };
    Ok(elements[0])
}

fn image_read_and_written(mut image: Image) {
    println!("{:?} {:?}", image.accessor::<f32>(), image.accessor_mut::<f32>());
}

fn written_while_viewed(mut array: Buffer<i32, 2>) -> Result<i32> {
    let view = array.view()?;
    println!("{:?}", array.accessor_mut());
    Ok(view[[0, 0]])
}

fn main() {}
