// ERROR: the size for values of type `[()]` cannot be known

fn main() -> olsycl::Result<()> {
    let device = olsycl::Device::best()?;
    let mut long_lived = olsycl::DeviceMemory::<i32>::zeroed(device, 1)?;
    let mut short_lived = olsycl::DeviceMemory::<i32>::zeroed(device, 2)?;
    let mut view = short_lived.slice_mut(1..)?;
    std::mem::swap(&mut *long_lived, &mut *view);
    Ok(())
}
