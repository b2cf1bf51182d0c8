//! Kernels that are more than a range and their captures.
// SAFETY of every launch: the memory has all the elements that the kernel's source reaches.

use crate::kernels::*;
use crate::{assert_refused, Scenario};
use olsycl::ErrorKind::Argument;
use olsycl::{Addressing, Coordinates, Filtering, Image, ImageFormat, Sampler, Stream};
use olsycl::{Buffer, DeviceMemory, Queue, Reduction, Result};

pub const SCENARIOS: &[Scenario] = &[
    reductions_over_ranges,
    reductions_of_spans,
    reductions_by_the_users_operations,
    specialization_constants,
    streams,
    hierarchical_kernels,
    offsets,
    images,
    device_globals,
];

fn reductions_over_ranges(queue: &Queue) -> Result<()> {
    let device = queue.device();
    let values = DeviceMemory::from_slice(device, &Vec::from_iter(5..3005))?;
    let (mut total, mut lowest) =
        (DeviceMemory::zeroed(device, 1)?, DeviceMemory::zeroed(device, 2)?);
    for [height, width] in [[3, 1000], [1000, 3], [41, 37], [1, 1], [0, 7]] {
        total.write(0, &[100])?;
        let mut second = lowest.slice_mut(1..)?;
        let (sum, least) = (Reduction::new(&mut total), Reduction::new(&mut second));
        let least = least.initialize_to_identity();
        let kernel = Statistics { values: &values, width: width as u64, sum, least };
        unsafe { kernel.launch(queue, [height, width])? };
        let count = height * width;
        assert_eq!(total.get(0)?, 100 + (5..).take(count).sum::<i64>());
        assert_eq!(lowest.to_vec()?, [0.0, if count == 0 { f32::INFINITY } else { 5.0 }]);
    }
    let (sum, least) = (Reduction::new(&mut total), Reduction::new(&mut lowest));
    let launched =
        unsafe { Statistics { values: &values, width: 1, sum, least }.launch(queue, [1, 1]) };
    assert_refused(launched, Argument, "reduction `least` needs memory of length 1, not 2");
    Ok(())
}

fn reductions_of_spans(queue: &Queue) -> Result<()> {
    let mut counts = DeviceMemory::from_slice(queue.device(), &[1, 2, 3])?;
    unsafe { Histogram { bins: Reduction::new(&mut counts) }.launch(queue, 64, 16)? };
    assert_eq!(counts.to_vec()?, [23, 23, 24]);
    let bins = Reduction::new(&mut counts).initialize_to_identity();
    unsafe { Histogram { bins }.launch(queue, 0, 16)? };
    assert_eq!(counts.to_vec()?, [0; 3]);
    Ok(())
}

fn reductions_by_the_users_operations(queue: &Queue) -> Result<()> {
    let (mut result, product_operation) = (Buffer::from(vec![2]), Modular { modulus: 101 });
    let launch = |product: Reduction<i32>| unsafe {
        Factorial { product, product_operation }.launch(queue, 100)
    };
    assert_refused(launch(Reduction::of_buffer(&mut result)), Argument, "has no known identity");
    launch(Reduction::of_buffer(&mut result).identity(1))?;
    // By Wilson's theorem, 100! is -1.
    assert_eq!(result.as_slice()?, [99]);

    let launch = |most: Reduction<i32>| unsafe { Farthest { most }.launch(queue, 500) };
    launch(Reduction::of_buffer(&mut result))?;
    assert_eq!(result.as_slice()?, [499]);
    let anew = Reduction::of_buffer(&mut result).initialize_to_identity();
    assert_refused(launch(anew), Argument, "was compiled without an identity");
    Ok(())
}

fn specialization_constants(queue: &Queue) -> Result<()> {
    let mut out = DeviceMemory::zeroed(queue.device(), 1)?;
    let steep = Some(Line { slope: 10, intercept: 3 });
    for (line, place, wanted) in
        [(None, None, 5), (steep, None, 53), (steep, Some(2), 23), (None, None, 5)]
    {
        unsafe { Evaluate { out: &mut out, line, place }.launch(queue)? };
        assert_eq!(out.get(0)?, wanted);
    }
    Ok(())
}

/// The test that runs this program looks for the text.
fn streams(queue: &Queue) -> Result<()> {
    unsafe { Report { reporter: Reporter { value: 2.5, out: Stream::new(64) } }.launch(queue, 2)? };
    queue.wait()
}

fn hierarchical_kernels(queue: &Queue) -> Result<()> {
    let mut out = DeviceMemory::zeroed(queue.device(), 8)?;
    unsafe { Rows { out: &mut out, width: 4 }.launch(queue, 2)? };
    assert_eq!(out.to_vec()?, [0, 0, 0, 0, 4, 4, 4, 4]);
    unsafe { Tiles { out: &mut out }.launch(queue, [2, 2], [1, 2])? };
    assert_eq!(out.to_vec()?, [0, 0, 1, 1, 2, 2, 3, 3]);
    Ok(())
}

fn offsets(queue: &Queue) -> Result<()> {
    let mut out = DeviceMemory::zeroed(queue.device(), 6)?;
    unsafe { Mark { extra: &mut out }.launch(queue, [1, 1], [1, 2])? };
    unsafe { NumberWithOffset { out: &mut out }.launch(queue, 4, 2, 1)? };
    assert_eq!(out.to_vec()?, [0, 1, 2, 1, 2, 1]);
    unsafe { Number { out: &mut out }.launch(queue, 3, 3)? };
    assert_eq!(out.to_vec()?, [1, 2, 3, 1, 2, 1]);
    Ok(())
}

fn images(queue: &Queue) -> Result<()> {
    let pixels = [[0.0_f32; 4], [0.0; 4], [0.0, 10.0, 20.0, 30.0], [100.0; 4]];
    let source = Image::new(ImageFormat::Rgba32Float, [2, 2], &pixels)?;
    let mut wide = Image::new(ImageFormat::Rgba16Sint, [3, 1], &[0_i16; 12])?;
    let sampler =
        Sampler::new(Coordinates::Unnormalized, Addressing::ClampToEdge, Filtering::Linear);
    unsafe { Magnify { from: source.sampled(sampler), to: wide.accessor_mut() }.launch(queue, 3)? };
    assert_eq!(wide.to_vec::<[i16; 4]>()?, [[0, 10, 20, 30], [50, 55, 60, 65], [100; 4]]);

    let mut floats = Image::new(ImageFormat::Rgba8Unorm, [3, 1], &[0_u32; 3])?;
    let kernel = Magnify { from: source.sampled(sampler), to: floats.accessor_mut() };
    assert_refused(unsafe { kernel.launch(queue, 3) }, Argument, "gives float4 or half4, not int4");
    assert_refused(Image::new(ImageFormat::Rgba8Uint, [2, 2], &[0_u8; 4]), Argument, "4 bytes");
    Ok(())
}

fn device_globals(queue: &Queue) -> Result<()> {
    let (device, other) = (queue.device(), Queue::new(queue.device())?);
    let mut out = DeviceMemory::zeroed(device, 2)?;
    let (mut counted, mut seen) = out.split_at_mut(1)?;
    unsafe { Count { out: &mut counted }.launch(queue)? };
    unsafe { Peek { out: &mut seen }.launch(&other)? };
    assert_eq!(out.to_vec()?, [19, 11]);
    CALL_COUNT.on(device)?.write(0, &[-1])?;
    unsafe { Count { out: &mut out }.launch(queue)? };
    assert_eq!((out.get(0)?, CALL_COUNT.on(device)?.get(0)?), (-3, 0));
    assert_eq!(TARIFFS.on(device)?.get(0)?.weight, 0.5);
    Ok(())
}
