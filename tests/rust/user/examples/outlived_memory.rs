// ERROR: cannot move out of `whole` because it is borrowed
// ERROR: cannot return value referencing function parameter `local`
// ERROR: cannot move out of `pinned` because it is borrowed
// ERROR: cannot move out of `image` because it is borrowed
// ERROR: borrowed data escapes outside of closure

use olsycl::{DeviceMemory, Image, PinnedMemory, Queue, Reduction, Result};

fn view(whole: DeviceMemory<i32>) -> Result<i32> {
    let part = whole.slice(1..)?;
    drop(whole);
    part.get(0)
}

fn reduction<'a>(mut local: DeviceMemory<i32>) -> Reduction<'a, i32> {
    Reduction::new(&mut local)
}

fn host_slice(pinned: PinnedMemory<i32>) -> Result<i32> {
    let elements = pinned.as_slice()?;
    drop(pinned);
    Ok(elements[0])
}

fn image_accessor(image: Image) {
    let accessor = image.accessor::<f32>();
    drop(image);
    println!("{accessor:?}");
}

fn recording_queue(queue: &Queue) {
    let mut kept = None;
    _ = queue.record_graph(|recorder| {
        kept = Some(recorder);
        Ok(())
    });
}

fn main() {}
