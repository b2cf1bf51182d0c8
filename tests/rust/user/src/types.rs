//! Each kind of capture arrives whole.
// SAFETY of every launch: the memory has all the elements that the kernel's source reaches.

use crate::kernels::*;
use crate::Scenario;
use olsycl::half::{bf16, f16};
use olsycl::{DeviceMemory, DeviceSlice, Plain, Queue, Result};

pub const SCENARIOS: &[Scenario] =
    &[scalars, enums_and_bfloat16, records, library_types, mutable_members, raw_pointers, names];

fn scalars(queue: &Queue) -> Result<()> {
    let mut out = DeviceMemory::zeroed(queue.device(), 6)?;
    let (mode, half, wide) = (Mode::on, f16::from_f32(1.5), 5 << 100);
    let kernel = Scalars { out: &mut out, flag: true, r#type: -2, self_2: 3, mode, half, wide };
    unsafe { kernel.launch(queue)? };
    assert_eq!(out.to_vec()?, [1.0, -2.0, 3.0, 1.0, 1.5, 5.0]);
    Ok(())
}

fn enums_and_bfloat16(queue: &Queue) -> Result<()> {
    let mut modes = DeviceMemory::from_slice(queue.device(), &[Mode::enabled; 3])?;
    let mut values = DeviceMemory::from_slice(queue.device(), &[bf16::ONE, bf16::from_f32(0.5)])?;
    unsafe { Narrow { modes: &mut modes, values: &mut values }.launch(queue)? };
    assert_eq!(format!("{:?}", modes.to_vec()?), "[type, Mode(7), on]");
    assert!(matches!(modes.get(0)?, Mode::r#type));
    assert_eq!(values.get(0)?.to_f32(), 1.5);
    Ok(())
}

fn records(queue: &Queue) -> Result<()> {
    let mut out = DeviceMemory::zeroed(queue.device(), 10)?;
    let [a, b, c, d] = 7_i32.to_ne_bytes();
    let kernel = Records {
        out: &mut out,
        mixed: Mixed {
            id: 1,
            tag: 2,
            weight: 3.5,
            count_or_share: TypeOfCountOrShare(4_i32.to_ne_bytes()),
            low_bits: (300_u16 << 3).to_le_bytes(),
            corners: [Point { x: 0.0, y: 0.0 }, Point { x: 0.0, y: 6.0 }],
            ..Plain::zeroed()
        },
        packed: Packed([0, a, b, c, d]),
        interval: IntervalShort { from: 8, to: 0 },
        point: OtherPoint { z: 9 },
        doubled: TypeOfDoubled { interval: IntervalShort { from: 0, to: 2 } },
    };
    unsafe { kernel.launch(queue)? };
    assert_eq!(out.to_vec()?, [1.0, 2.0, 3.5, 4.0, 300.0, 6.0, 7.0, 8.0, 9.0, 10.0]);
    assert_eq!((size_of::<Mixed>(), align_of::<Mixed>()), (48, 16));
    Ok(())
}

fn library_types(queue: &Queue) -> Result<()> {
    let mut out = DeviceMemory::from_slice(queue.device(), &[VecFloat4([10.0; 4])])?;
    let floats = DeviceMemory::from_slice(queue.device(), &[0.0, 0.0, 4.0])?;
    let kernel = LibraryTypes {
        out: &mut out,
        array: [0.0, 0.0, 1.0],
        complex: [0.0, 2.0],
        size: [0, 3],
        span: SpanConstFloat(&floats.slice(1..)?, 2),
    };
    unsafe { kernel.launch(queue)? };
    assert_eq!(out.to_vec()?, [VecFloat4([11.0, 12.0, 13.0, 14.0])]);
    Ok(())
}

fn mutable_members(queue: &Queue) -> Result<()> {
    let mut tally = DeviceMemory::zeroed(queue.device(), 1)?;
    let kernel = Hit { tally: &mut tally, steps: TupleIntInt { item_0: 5, item_1: 2 } };
    let _: &&mut DeviceSlice<Tally> = &kernel.tally;
    unsafe { kernel.launch(queue)? };
    assert_eq!(tally.to_vec()?, [Tally { hits: 3 }]);
    Ok(())
}

fn raw_pointers(queue: &Queue) -> Result<()> {
    let mut out = DeviceMemory::zeroed(queue.device(), 1)?;
    let node = DeviceMemory::from_slice(queue.device(), &[0, 0, 17, 0])?;
    unsafe { Follow { out: &mut out, node: node.as_ptr().cast() }.launch(queue)? };
    assert_eq!(out.to_vec()?, [17]);
    Ok(())
}

fn names(queue: &Queue) -> Result<()> {
    let mut ints = DeviceMemory::zeroed(queue.device(), 1)?;
    let mut floats = DeviceMemory::from_slice(queue.device(), &[1.5])?;
    let mut points = DeviceMemory::from_slice(queue.device(), &[Point { x: 1.0, y: 2.0 }])?;
    unsafe {
        FirstStore { out: &mut ints }.launch(queue)?;
        assert_eq!(ints.to_vec()?, [1]);
        SecondStore { id: 5, out: &mut ints }.launch(queue)?;
        ScaleInt { data: &mut ints, factor: 3 }.launch(queue, 1)?;
        Call { value: &mut ints }.launch(queue)?;
        ScaleFloat { data: &mut floats, factor: 2.0 }.launch(queue, 1)?;
        Mirror { points: &mut points }.launch(queue, 1)?;
    }
    assert_eq!((ints.to_vec()?, floats.to_vec()?), (vec![1015], vec![3.0]));
    assert_eq!(points.to_vec()?, [Point { x: -1.0, y: 2.0 }]);
    Ok(())
}
