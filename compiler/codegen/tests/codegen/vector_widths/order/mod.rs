//! Whatever order the code generator gives work-items, kernels that are written at random give what
//! they give on the host.

mod source;

use super::{NAME, package};
use crate::common::{self, Loaded};
use device_image::cpu_abi::{Grid, Traversal};
use device_image::job::{Compile, Job, LANES_VARIABLE};
use device_image::version::{Key, Tier, Version};
use device_image::{Code, CompiledKernel, Image};
use fastrand::Rng;
use source::{Form, INPUTS, Kernel, OWNED};
use std::ops::Range;
use test_support::{Run, TempDir, checkout, llvm_tool};

const ENTRY: &str = "struct K { unsigned *data, *p, *q; };
    [[clang::sycl_kernel_entry_point(K)]] void entry(K k) { body(k.data, k.p, k.q); }\n";

/// The kernel as host code, and the folder that holds that.
fn reference(text: &str) -> (libloading::Library, TempDir) {
    let folder = test_support::tempdir().unwrap();
    std::fs::write(folder.path().join("host.cpp"), text).unwrap();
    let header =
        checkout().join("compiler/codegen/tests/codegen/vector_widths/order/reference.hpp");
    let mut clang = llvm_tool("clang++");
    clang.current_dir(&folder).args(["-w", "-shared", "-fPIC", "host.cpp", "-o", "host.so"]);
    clang.arg("-include").arg(header).succeeds();
    // SAFETY: its initialisers only make an empty vector.
    (unsafe { libloading::Library::new(folder.path().join("host.so")) }.unwrap(), folder)
}

fn compile(image: &Image, version: Version, lanes: Option<u32>) -> Code {
    let mut helper = std::process::Command::new(common::HELPER);
    helper.envs(lanes.map(|lanes| (LANES_VARIABLE, lanes.to_string())));
    let job = Compile { kernels: vec![NAME.into()], version, ..Compile::whole(common::native()) };
    let answer = test_support::ask_helper(helper, Job::Compile(job), vec![&image.to_bytes()]);
    answer.unwrap_or_else(|why| panic!("{}", why.1)).code.remove(0)
}

/// Calls `run` with the three pointers into a copy of `memory`, `q` being `shift` words after `p`.
fn result(memory: &[u32], shift: usize, run: impl FnOnce([*mut u32; 3])) -> Vec<u32> {
    let mut memory = memory.to_vec();
    let start = memory.as_mut_ptr();
    run([0, INPUTS, INPUTS + shift].map(|word| start.wrapping_add(word)));
    memory
}

/// Checks one kernel in two versions, and gives what was made of each.
fn check(form: Form, seed: u64) -> Vec<CompiledKernel> {
    let random = &mut Rng::with_seed(seed);
    let Kernel { text, grids, sub_group_size, is_range } = source::kernel(random, form);
    let image = package(&format!("{text}{ENTRY}"), sub_group_size);
    let (host, _folder) = reference(&text);
    type Run = unsafe extern "C" fn(*const Grid, *const *mut u32, usize);
    // SAFETY: that is its type in `reference.hpp`.
    let on_host = unsafe { host.get::<Run>("run") }.unwrap();

    let size = grids[0].group_size.map(|size| size as u32);
    let is_one_row = Some(size[1..] == [1, 1]);
    let sized = Key { group_size: Some(size), is_one_row, ..Key::default() };
    let lanes = [4, 8, 16, 32, 1][seed as usize % 5];
    let versions = [
        (Version::new(Tier::Full, if is_range { Key::default() } else { sized }), Some(lanes)),
        (Version::new([Tier::Full, Tier::Light][seed as usize / 5 % 2], Key::default()), None),
    ];
    let codes = versions.map(|(version, lanes)| compile(&image, version, lanes));
    let compiled = codes.iter().map(|code| code.kernels[0].clone()).collect();
    let codes = codes.map(Loaded::new);

    // `q` is `p`, lies among it, or is apart from it.
    for (grid, shift) in grids.iter().flat_map(|grid| [0, 1, OWNED].map(|shift| (*grid, shift))) {
        let memory: Vec<u32> = (0..INPUTS + 2 * OWNED).map(|_| random.u32(..)).collect();
        let width = sub_group_size.unwrap_or(1) as usize;
        // SAFETY: here and below, the kernel stays within what `source` says of its pointers.
        let wanted = result(&memory, shift, |all| unsafe { on_host(&grid, all.as_ptr(), width) });
        let is_sized = grid.group_size == grids[0].group_size;
        for (index, code) in codes.iter().enumerate().skip((!is_sized).into()) {
            let found = result(&memory, shift, |pointers| {
                let arguments = pointers.map(|pointer| (pointer as u64).to_le_bytes());
                // SAFETY: see above.
                let has_run = unsafe { code.launch(NAME, grid, arguments.as_flattened()) };
                assert!(has_run, "seed {seed}");
            });
            assert!(found == wanted, "seed {seed}, version {index}, {grid:?}, {shift}:\n{text}");
        }
    }
    compiled
}

/// What a transformation does, and how to tell that a version has had it.
type Sign<'a> = (&'a str, fn(&CompiledKernel) -> bool);

/// Also checks that each of `signs` shows in some version.
fn agree(form: Form, default_seeds: Range<u64>, signs: &[Sign]) {
    let all: Vec<_> = common::seeds(default_seeds).flat_map(|seed| check(form, seed)).collect();
    for (what, sign) in signs {
        let count = all.iter().filter(|kernel| sign(kernel)).count();
        println!("{count} of {} versions {what}", all.len());
        assert!(count > 0, "no version {what}");
    }
}

#[test]
fn axes_in_any_order() {
    let is_swapped = |kernel: &CompiledKernel| kernel.traversal.axes != Traversal::default().axes;
    let is_merged = |kernel: &CompiledKernel| kernel.traversal.items > 0;
    agree(Form::Tiles, 0..5, &[("swap axes", is_swapped), ("merge groups", is_merged)]);
}

#[test]
fn rows_that_share_loads() {
    agree(Form::Product, 0..5, &[("jam rows", |kernel| kernel.traversal.rows > 1)]);
}

#[test]
fn rows_that_are_transposed() {
    agree(Form::Transpose, 0..5, &[("jam rows", |kernel| kernel.traversal.rows > 1)]);
}

#[test]
fn loops_that_stride() {
    agree(Form::Strides, 0..5, &[("interchange a loop", |kernel| kernel.remarks.len() > 1)]);
}

#[test]
fn idle_work_items() {
    let has_few =
        |kernel: &CompiledKernel| kernel.remarks.iter().any(|it| it.contains("first few"));
    agree(Form::Trees, 0..5, &[("skip idle work-items", has_few)]);
}

#[test]
fn exchanges_and_scalar_loops_in_sub_groups() {
    let is_mixed = |kernel: &CompiledKernel| kernel.remarks.iter().any(|it| it.contains("in turn"));
    agree(Form::SubGroups, 0..5, &[("run a loop lane by lane", is_mixed)]);
}
