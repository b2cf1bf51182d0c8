// ERROR: expected `&mut DeviceSlice<i32>`, found `&mut DeviceMemory<f32>`

mod kernels {
    olsycl::include_kernels!("kernels");
}

fn main() -> olsycl::Result<()> {
    let queue = olsycl::Queue::new(olsycl::Device::best()?)?;
    let mut data = olsycl::DeviceMemory::<f32>::zeroed(queue.device(), 1)?;
    unsafe { kernels::ScaleInt { data: &mut data, factor: 2 }.launch(&queue, 1) }
}
