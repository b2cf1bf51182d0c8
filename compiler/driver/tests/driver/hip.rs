//! `--targets=hip:…`, and a SYCL program over the stub `libamdhip64`.

use crate::project::{ONE_KERNEL, Project};
use device_image::amd::CodeObject;
use test_support::{Run, assert_mentions, check_code_object, stub_cuda, stub_hip};

#[test]
fn a_program_runs_its_code_objects_over_the_stub() {
    let project = Project::with(include_str!("hip.cpp"));
    let warnings = project.compiler("a.cpp --targets=hip:gfx1100,hip:gfx90a").succeeds();
    assert_mentions(&warnings, &["warning: kernel `main::prints` uses `printf`"]);
    let image = project.images("a.out").remove(0);
    image.code.iter().for_each(|code| check_code_object(&image, code));
    let widths: Vec<_> = image.code.iter().map(|code| code.kernels[0].sub_group_size).collect();
    assert_eq!(widths, [32, 64]);

    let log = tempfile::NamedTempFile::new().unwrap();
    let mut run = project.program("a.out");
    run.env("LD_LIBRARY_PATH", std::env::join_paths([stub_hip(), stub_cuda()]).unwrap());
    run.env("OLSYCL_DEVICES", "hip,cuda").env("STUB_CUDA_LOG", log.path());
    let refusal = "uses `printf`, which HIP devices lack";
    assert_mentions(&run.succeeds(), &["sub-groups of 64", "moved 1", refusal]);
    let log = std::fs::read_to_string(log.path()).unwrap();
    // The second grid is as wide as 32 bits of work-items allow.
    let launches = ["grid=8,1,1 block=128,1,1 shared=512", "grid=16777215,1,1 block=256,1,1"];
    assert_mentions(&log, &launches);
    assert!(!log.contains("misuse"), "{log}");
}

#[test]
fn an_unknown_gpu_is_named() {
    let project = Project::with(ONE_KERNEL);
    assert_mentions(&project.compiler("-c a.cpp --targets=hip").fails(), &["hip:gfxNNN"]);
    let message = project.compiler("-c a.cpp --targets=hip:gfx803").fails();
    assert_mentions(&message, &["`gfx803` is no AMD GPU that olsycl knows"]);
}

#[test]
fn a_damaged_code_object_is_refused_or_read() {
    let project = Project::with(ONE_KERNEL);
    project.compiler("-c a.cpp --targets=hip:gfx90a").succeeds();
    let whole = project.images("a.o").remove(0).code.remove(0).bytes;
    // One entry point is for large launches.
    assert_eq!(CodeObject::parse(&whole).unwrap().kernels.len(), 2);
    assert!((0..whole.len()).all(|length| CodeObject::parse(&whole[..length]).is_err()));

    let mut random = fastrand::Rng::with_seed(7);
    let survives = |_: &u32| {
        let mut bytes = whole.clone();
        (0..4).for_each(|_| bytes[random.usize(..whole.len())] = random.u8(..));
        CodeObject::parse(&bytes).is_ok()
    };
    assert!((1..2000).contains(&(0..2000).filter(survives).count()));
}
