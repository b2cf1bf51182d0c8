// ERROR: a type that has a `bool` cannot be cast
// ERROR: a type that has padding cannot be cast

#[derive(Clone, Copy, olsycl::Plain)]
#[repr(C)]
struct Padded(u8, u32);

fn main() -> olsycl::Result<()> {
    let device = olsycl::Device::best()?;
    olsycl::DeviceMemory::<bool>::from_pod(device, &[2_u8])?;
    olsycl::DeviceMemory::<Padded>::zeroed(device, 1)?.to_pod_vec::<u8>().map(drop)
}
