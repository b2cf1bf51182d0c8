// ERROR: replay` is unsafe

fn main() -> olsycl::Result<()> {
    let queue = olsycl::Queue::new(olsycl::Device::best()?)?;
    queue.replay(&queue.record_graph(|_| Ok(()))?)
}
