//! Vector code gives what scalar code gives, at every width, on kernels written at random. So
//! does the simulated GPU.
//!
//! `RANDOM_KERNEL_SEEDS=10..200` tries other seeds.

mod accesses;
mod edges;
mod order;
mod overlap;
mod source;
mod streaming;
mod updates;
mod variants;

use crate::common::{self, Loaded};
use device_image::cpu_abi::Grid;
use device_image::job::{Compile, Job, LANES_VARIABLE, SourceKernel};
use device_image::version::{Key, Tier, Version};
use device_image::{Code, Image};
use fastrand::Rng;
use kernel_desc::{Attributes, KernelInfo, ParamDesc, ParamKind};
use overlap::Layout;
use source::{Kind, OVERLAPPING};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use test_support::{Run, checkout, llvm_tool, on_simulator, stage};

const NAME: &str = "_ZTS1K";
/// The smallest size of sub-group that a GPU has.
const SMALLEST_ON_GPU: u32 = 32;

fn package(text: &str, sub_group_size: Option<u32>) -> Image {
    let folder = test_support::tempdir().unwrap();
    let file = folder.path().join("random.cpp");
    std::fs::write(&file, format!("#include \"kernel.h\"\n{text}")).unwrap();
    let pointers = [0, 8, 16].map(|offset| ParamDesc { kind: ParamKind::Pointer, info: 8, offset });
    let info = KernelInfo::new(NAME, pointers);
    let mut attributes = Attributes::default();
    attributes.sub_group_size = sub_group_size;
    let job =
        Job::Package { kernels: vec![SourceKernel { info, attributes }], exports: Vec::new() };
    common::run(job, &[&common::bitcode(&file, &["-O2", "-w"])]).unwrap()
}

fn compile(image: &Image, lanes: u32) -> Result<Code, test_support::Failure> {
    compile_for(Key::default(), image, lanes)
}

fn compile_for(key: Key, image: &Image, lanes: u32) -> Result<Code, test_support::Failure> {
    let mut helper = std::process::Command::new(common::HELPER);
    helper.env(LANES_VARIABLE, lanes.to_string());
    let version = Version::new(Tier::Full, key);
    let job = Job::Compile(Compile { version, ..Compile::whole(common::native()) });
    Ok(test_support::ask_helper(helper, job, vec![&image.to_bytes()])?.code.remove(0))
}

/// The groups along x and y, their width and height, and the words at which `p` and `q` start.
/// Then the memory.
type Launch = ([u32; 6], Vec<u32>);

/// Several shapes of launch, each with several inputs.
fn launches(kind: Kind, layout: Layout, seed: u64) -> Vec<Launch> {
    let shapes: &[[u32; 4]] = match kind {
        Kind::Range => &[[499, 1, 1, 1], [71, 7, 1, 1]],
        _ => &[[3, 1, 128, 1], [2, 2, 32, 3], [3, 1, 77, 1], [2, 3, 5, 9]],
    };
    let mut random = Rng::with_seed(seed);
    let mut data = || (0..OVERLAPPING + layout.words()).map(|_| random.u32(..)).collect();
    let launch = |([x, y, width, height], shift): ([u32; 4], usize)| {
        let [p, q] = [0, shift].map(|shift| (OVERLAPPING + shift) as u32);
        ([x, y, width, height, p, q], data())
    };
    shapes.repeat(4).into_iter().zip(layout.shifts().into_iter().cycle()).map(launch).collect()
}

/// The launches with what the kernel leaves in their memory.
fn results(code: Code, launches: &[Launch]) -> Vec<Launch> {
    let (loaded, mut launches) = (Loaded::new(code), launches.to_vec());
    for (shape, data) in &mut launches {
        let [x, y, width, height, p, q] = shape.map(u64::from);
        let grid = Grid { count: [x, y, 1], group_size: [width, height, 1] };
        let pointers = [0, p, q].map(|word| (data.as_mut_ptr() as u64 + 4 * word).to_le_bytes());
        // SAFETY: the kernel takes three pointers, and stays within what `source` says of them.
        assert!(unsafe { loaded.launch(NAME, grid, pointers.as_flattened()) });
    }
    launches
}

/// The form in which `launch.c` reads and writes them.
fn encode(launches: &[Launch]) -> Vec<u8> {
    let words =
        launches.iter().map(|(shape, data)| [shape, &[data.len() as u32][..], data].concat());
    words.flatten().flat_map(u32::to_ne_bytes).collect()
}

fn results_on_simulator(image: &Image, launches: &[Launch], seed: u64) -> Vec<u8> {
    static LAUNCHER: LazyLock<PathBuf> = LazyLock::new(|| {
        let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join("launch-random-kernel");
        let source = checkout().join("compiler/codegen/tests/codegen/vector_widths/launch.c");
        let mut clang = llvm_tool("clang");
        clang
            .arg(source)
            .arg("-I")
            .arg(stage().join("include"))
            .arg(stage().join("lib/libolsycl.so"));
        clang.arg("-rpath").arg(stage().join("lib")).arg("-o").arg(&program).succeeds();
        program
    });
    let folder = test_support::tempdir().unwrap();
    std::fs::write(folder.path().join("image"), image.to_bytes()).unwrap();
    std::fs::write(folder.path().join("launches"), encode(launches)).unwrap();
    let mut run = test_support::command("timeout");
    on_simulator(&mut run).env("STUB_CUDA_SEED", seed.to_string()).current_dir(&folder);
    let (output, passed) =
        run.arg("120").arg(&*LAUNCHER).args(["image", NAME, "launches"]).outcome();
    assert!(passed, "seed {seed} on the simulator: {output}");
    std::fs::read(folder.path().join("launches")).unwrap()
}

fn agree(kind: Kind, default_seeds: std::ops::Range<u64>) {
    for seed in common::seeds(default_seeds) {
        let random = &mut Rng::with_seed(seed);
        let layout = Layout::new(random);
        let text = source::kernel(random, "K", kind, layout);
        // Scalar code emulates sub-groups of the size that the kernel asks for.
        let sub_group_size = (kind == Kind::SubGroups).then_some(4 << (seed % 4));
        let image = package(&text, sub_group_size);
        let code = |lanes| {
            compile(&image, lanes).unwrap_or_else(|why| panic!("seed {seed}: {}\n{text}", why.1))
        };
        let launches = launches(kind, layout, seed);
        let scalar = results(code(1), &launches);
        if sub_group_size.is_none_or(|size| size >= SMALLEST_ON_GPU) {
            let found = results_on_simulator(&image, &launches, seed);
            assert!(found == encode(&scalar), "seed {seed} on the simulator:\n{text}");
        }
        for lanes in sub_group_size.map_or(vec![4, 8, 16, 32], |size| vec![size]) {
            let code = code(lanes);
            let remarks = &code.kernels[0].remarks;
            let is_wide = |remark: &String| remark.starts_with(&format!("{lanes} work-items"));
            assert!(remarks.iter().any(is_wide), "{remarks:?}");
            assert!(results(code, &launches) == scalar, "seed {seed}, {lanes} lanes:\n{text}");
        }
    }
}

#[test]
fn divisions_borders_records_and_rows() {
    for seed in common::seeds(0..8) {
        let random = &mut Rng::with_seed(seed);
        let (layout, kind) = (Layout::new(random), [Kind::Range, Kind::Groups][seed as usize % 2]);
        let text = accesses::kernel(random, "K", kind, layout);
        let (image, mut launches) = (package(&text, None), launches(kind, layout, seed));
        // Accesses through `p` and `q` can pass each other in a version that knows them to be apart.
        let apart = if seed % 3 == 0 { vec![8, 16] } else { Vec::new() };
        launches
            .retain(|([.., p, q], _)| apart.is_empty() || (q - p) as usize == layout.shifts()[2]);
        let results = |lanes| {
            let code = compile_for(Key { apart: apart.clone(), ..Key::default() }, &image, lanes);
            results(code.unwrap_or_else(|why| panic!("seed {seed}: {}\n{text}", why.1)), &launches)
        };
        let scalar = results(1);
        for lanes in [4, 8, 16, 32] {
            assert!(results(lanes) == scalar, "seed {seed}, {lanes} lanes:\n{text}");
        }
    }
}

#[test]
fn ranges_with_early_exits() {
    agree(Kind::Range, 0..4);
}

#[test]
fn barriers_in_loops() {
    agree(Kind::Groups, 0..2);
}

#[test]
fn sub_groups() {
    agree(Kind::SubGroups, 0..4);
}
