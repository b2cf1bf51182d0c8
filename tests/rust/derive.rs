//! The tables that `derive(KernelObject)` gives, and their check against an image.

use crate::{assert_refused, saxpy_spirv};
use olsycl::registry::{self, kernel_param_desc_t};
use olsycl::{Accessor, AccessorMut, Argument, Device, DeviceMemory, ErrorKind, KernelObject};
use olsycl::{DeviceSlice, LocalAccessor, LocalMemory, Plain, Program};
use test_support::in_child;

#[derive(Clone, Copy, Plain)]
#[repr(C)]
struct Pair<T>(u8, T);

#[derive(Argument)]
#[repr(C)]
struct Split<'a> {
    planes: [Accessor<'a, f32, 2>; 2],
    bias: &'a DeviceMemory<f32>,
}

#[derive(Argument)]
#[repr(C)]
struct Whole<'a> {
    rows: &'a mut DeviceMemory<Pair<f32>>,
    stride: u32,
}

#[derive(KernelObject)]
#[repr(C)]
#[kernel(name = "every \"kind\"\n*/")]
struct EveryKind<'a> {
    r#type: u8,
    pair: Pair<f64>,
    raw: *mut u8,
    nothing: [u32; 0],
    split: Split<'a>,
    whole: Whole<'a>,
    out: AccessorMut<'a, i32, 3>,
    tile: LocalAccessor<u16>,
    scratch: LocalMemory<f32>,
}

#[test]
fn a_table_follows_the_rules_of_cxx() {
    const TABLE: &[kernel_param_desc_t] = EveryKind::PARAMS;
    let wanted = [
        ("type", (1, 1, 0)),
        ("pair", (1, 16, 8)),
        ("raw", (3, 8, 24)),
        ("split.planes[0]", (0, 6110, 32)),
        ("split.planes[1]", (0, 6110, 88)),
        ("split.bias", (1, 8, 144)),
        ("whole", (1, 16, 152)),
        ("out", (0, 8158, 168)),
        ("tile", (0, 4064, 248)),
        ("scratch", (6, 16, 280)),
    ];
    let table: Vec<_> = TABLE.iter().map(|desc| (desc.kind, desc.info, desc.offset)).collect();
    assert_eq!(table, wanted.map(|(_, desc)| desc));

    let info = registry::derived().unwrap().get(EveryKind::NAME).unwrap();
    assert_eq!(info.layout.as_ref().unwrap().params().unwrap(), info.params);
    let names: Vec<_> = info.params.iter().map(|param| param.name.as_deref().unwrap()).collect();
    assert_eq!(names, wanted.map(|(name, _)| name));
}

#[test]
fn the_registry_survives_a_header_and_json() {
    let derived = registry::derived().unwrap();
    assert_eq!(registry::parse(&derived.to_json()).unwrap().kernels(), derived.kernels());
    let read = registry::parse(&registry::to_header(derived)).unwrap();
    assert_eq!(read.kernels(), derived.kernels());
}

#[derive(KernelObject)]
#[repr(C)]
struct Slices<'a> {
    parts: [&'a DeviceSlice<u8>; 2],
    out: &'a mut DeviceSlice<u8>,
    count: u8,
}

#[test]
fn a_reference_to_a_slice_takes_one_word() {
    let table = Vec::from_iter(Slices::PARAMS.iter().map(|it| (it.kind, it.info, it.offset)));
    assert_eq!(table, [(1, 16, 0), (3, 8, 16), (1, 1, 24)]);
}

/// The image has `(float, float *, float *)`.
#[derive(KernelObject)]
#[repr(C)]
struct Saxpy<'a> {
    a: f64,
    x: &'a DeviceMemory<f32>,
    y: &'a mut DeviceMemory<f32>,
}

#[test]
fn a_struct_is_checked_against_the_image() {
    in_child(&[], || {
        let ptx = crate::example_text("saxpy.ptx").into_bytes();
        let devices = Device::all().unwrap();
        for (device, image) in [(devices[0], ptx), (devices[2], saxpy_spirv())] {
            // SAFETY: the images are our own.
            let program = unsafe { Program::load(device, &image) }.unwrap();
            assert_refused(program.kernel::<Saxpy>(), ErrorKind::Argument, "`a`");
            assert_refused(program.kernel::<EveryKind>(), ErrorKind::NotFound, "every");
        }
    });
}
