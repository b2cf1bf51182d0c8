//! What the three jobs promise beyond a kernel's result.

use crate::common::{Loaded, compile, native, run, source};
use device_image::cpu_abi::Grid;
use device_image::job::{BAD_INPUT_STATUS, Job, SourceKernel};
use device_image::{Image, Target};
use kernel_desc::{ArgKind, Attributes, KernelInfo, ParamDesc, ParamKind};
use test_support::{Failure, assert_mentions, check_ptx};

const CUDA: Target = Target::Cuda { sm: 90 };
const LOCAL_ACCESSOR: i32 = 2016 + (1 << 11);

fn package_objects(table_offset: i32) -> Result<Image, Failure> {
    let kernel = |name: &str, descs: &[(ParamKind, i32, i32)], work_group_size| {
        let params = descs.iter().map(|&(kind, info, offset)| ParamDesc { kind, info, offset });
        let mut attributes = Attributes::default();
        attributes.work_group_size = work_group_size;
        SourceKernel { info: KernelInfo::new(name, params), attributes }
    };
    let pieces = [
        (ParamKind::StdLayout, 1, 0),
        (ParamKind::Pointer, 8, 8),
        (ParamKind::StdLayout, 10, table_offset),
        (ParamKind::Accessor, LOCAL_ACCESSOR, 32),
    ];
    let kernels = vec![
        kernel("_ZTS6Pieces", &pieces, Some([5, 1, 1])),
        kernel("_ZTS11specialized", &[(ParamKind::Pointer, 8, 0)], None),
    ];
    run(Job::Package { kernels, exports: Vec::new() }, &[&source("object.cpp", &["-O0"])])
}

/// Launches one group, giving `arguments` the address of the numbers that are returned.
fn launch(
    loaded: &Loaded,
    name: &str,
    size: u64,
    arguments: impl Fn([u8; 8]) -> Vec<u8>,
) -> [i32; 5] {
    let mut out = [0; 5];
    let arguments = arguments((out.as_mut_ptr() as usize).to_le_bytes());
    // SAFETY: each test passes what its kernel takes, and none writes more than `out`.
    assert!(unsafe {
        loaded.launch(name, Grid { count: [1; 3], group_size: [size, 1, 1] }, &arguments)
    });
    out
}

#[test]
fn an_object_is_rebuilt_from_its_pieces() {
    let image = package_objects(16).unwrap();
    let signature = &image.kernels[0].signature;
    let spans: Vec<_> = signature.arg_spans().collect();
    assert_eq!(spans, [0..1, 8..16, 16..26, 32..40, 40..48, 48..56, 56..64]);
    assert_eq!(signature.args[3].kind, ArgKind::LocalPointer);

    let loaded = Loaded::new(compile(&[&image], native(), Some(&signature.name)).unwrap());
    let results = launch(&loaded, &signature.name, 5, |out| {
        let table = [1i16, 2, 3, 4, 5, 0, 0, 0].map(i16::to_le_bytes).concat();
        let accessor = [64u64, 5, 5, 100].map(u64::to_le_bytes).concat();
        [&10u64.to_le_bytes()[..], &out, &table, &accessor].concat()
    });
    assert_eq!(results, [115, 114, 113, 112, 111]);

    let ptx = check_ptx(&image, &compile(&[&image], CUDA, Some(&signature.name)).unwrap());
    let params = [".align 1 .b8 _ZTS6Pieces_param_0[1]", ".align 2 .b8 _ZTS6Pieces_param_2[10]"];
    assert_mentions(&ptx, &params);
    assert_mentions(&ptx, &[".reqntid 5, 1, 1", "st.shared", "st.global"]);
    assert!(!ptx.contains(".local") && !ptx.contains("specialized"), "{ptx}");
}

#[test]
fn specialization_constants_get_slots_and_a_descriptor() {
    let image = package_objects(16).unwrap();
    let kernel = &image.kernels[1];
    let last = kernel.info.as_ref().unwrap().params.last().unwrap();
    assert_eq!(last.desc.kind, ParamKind::SpecializationConstantsBuffer);

    let mut buffer = [0i32; 8];
    assert_eq!(kernel.signature.spec_constants.len(), 2);
    for slot in &kernel.signature.spec_constants {
        buffer[slot.offset as usize / 4 + 2] = if slot.id == "tens" { 4 } else { 1 };
    }
    let loaded = Loaded::new(compile(&[&image], native(), None).unwrap());
    let buffer = (buffer.as_ptr() as usize).to_le_bytes();
    assert_eq!(launch(&loaded, &kernel.signature.name, 1, |out| [out, buffer].concat())[0], 45);
}

#[test]
fn a_descriptor_outside_its_object_is_refused() {
    let (status, message) = package_objects(60).unwrap_err();
    assert_eq!(status, Some(BAD_INPUT_STATUS.into()));
    assert_mentions(&message, &["Pieces", "{std_layout, 10, 60}", "64 bytes"]);
}

#[test]
fn imports_come_from_further_images_and_only_when_needed() {
    let [caller, callee] =
        ["caller.c", "callee.c"].map(|name| run(Job::Import, &[&source(name, &["-O0"])]).unwrap());
    assert_eq!((&caller.imports, &caller.exports), (&callee.exports, &callee.imports));
    let loaded = Loaded::new(compile(&[&caller, &callee], native(), Some("imports")).unwrap());
    assert_eq!(launch(&loaded, "imports", 1, Vec::from)[0], 42);
    check_ptx(&caller, &compile(&[&caller, &callee], CUDA, None).unwrap());

    assert_eq!(compile(&[&caller], native(), Some("alone")).unwrap().kernels.len(), 1);
    let refusal = |target, kernel| compile(&[&caller], target, Some(kernel)).unwrap_err().1;
    assert_mentions(&refusal(native(), "imports"), &["`imports` needs `doubled_successor`"]);
    assert_mentions(&refusal(native(), "absent"), &["`absent` is not in the image"]);
    assert_mentions(&refusal(Target::Cpu { processor: "z80".into() }, "alone"), &["`z80`"]);
    assert_mentions(&refusal(Target::Cuda { sm: 52 }, "alone"), &["sm_52", "7.0"]);
}

#[test]
fn damaged_input_is_blamed_and_never_crashes() {
    let sound = source("caller.c", &["-O1"]);
    let is_blamed =
        |(status, message): Failure| status == Some(BAD_INPUT_STATUS.into()) && !message.is_empty();
    let for_host = test_support::llvm_tool("clang")
        .args(["-xc", "/dev/null", "-c", "-emit-llvm", "-o", "-"])
        .output()
        .unwrap()
        .stdout;
    for junk in [
        &b""[..],
        b"junk",
        b"BC\xc0\xde",
        b"\x03\x02\x23\x07",
        &sound[..sound.len() / 2],
        &for_host,
    ] {
        assert!(is_blamed(run(Job::Import, &[junk]).unwrap_err()), "{junk:?}");
    }
    let job = Job::compile(native());
    assert!(is_blamed(run(job, &[&sound]).unwrap_err()));

    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..60 {
        let (mut changed, at) = (sound.clone(), random.usize(..sound.len()));
        changed[at] ^= random.u8(1..);
        if let Err(failure) = run(Job::Import, &[&changed]) {
            assert!(is_blamed(failure.clone()), "byte {at}: {failure:?}");
        }
    }
}
