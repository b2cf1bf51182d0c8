//! Compares our GPU code with nvcc's by its machine instructions. It needs no GPU, and is only a
//! stand-in for timing. `docs/internals/gpu-checks.md` has the method.

use crate::programs::geometric_mean;
use crate::sass::{Kernel, Work};
use std::fs;
use std::path::{Path, PathBuf};
use test_support::{Bundle, Run, checkout, command, olsycl_cxx, stub_cuda};

const EACH_GOAL: f64 = 1.4;
const MEAN_GOAL: f64 = 1.1;

/// A kernel's name, a part of its symbol in both programs, and the work of one of its threads.
type Row = (&'static str, &'static str, Work);

const STORE: (&str, u32) = ("STG", 1);
/// A thread's share of 2^25 elements, when an H100 is full.
const SHARE: u32 = 124;

const PROGRAMS: [(&str, &[Row]); 6] = [
    ("stream", &[("triad", "triad", &[STORE]), ("dot", "dot", &[("LDG", 2 * SHARE), ("BAR", 1)])]),
    (
        "memory_kernels",
        &[
            ("stencil-2d", "stencil_2d", &[STORE]),
            ("stencil-3d", "stencil_3d", &[STORE]),
            ("sparse-gather", "sparse_gather", &[("FFMA", 12), STORE]),
            ("histogram", "histogram", &[("ATOMS", 32), ("RED", 1)]),
        ],
    ),
    (
        "arithmetic_kernels",
        &[
            ("maths-float", "transcendentalIf", &[STORE]),
            ("maths-double", "transcendentalId", &[STORE]),
            ("n-body", "n_body", &[("MUFU.RSQ", 4096), STORE]),
            ("mandelbrot", "mandelbrot", &[("FSETP", 50), STORE]),
        ],
    ),
    (
        "group_kernels",
        &[
            ("tiled-product", "tiled_product", &[("FFMA", 512), STORE]),
            ("tree-reduction", "tree_reduction", &[("BAR", 8), STORE]),
            ("group-scan", "group_scan", &[("LDS", 1), STORE]),
            ("shuffles", "shuffles", &[("SHFL", 5), STORE]),
        ],
    ),
    (
        "special_kernels",
        &[
            ("sub-group-sum", "sub_group_sum", &[STORE]),
            ("hierarchical", "hierarchical", &[("LDG", 1), STORE]),
            ("reduction-2d", "reduction_2d", &[("LDG", SHARE), ("BAR", 1)]),
            ("span-reduction", "span_reduction", &[("LDG", SHARE), ("BAR", 1)]),
            ("restrict", "two_outputs", &[("STG", 2)]),
            ("n-body-rsqrt", "n_body_rsqrt", &[("MUFU.RSQ", 4096), STORE]),
            ("native-maths", "native_maths", &[STORE]),
            ("half2-fma", "half_fma", &[STORE]),
        ],
    ),
    ("fast_maths", &[("fast-pow", "fast_pow", &[STORE]), ("fast-tanh", "fast_tanh", &[STORE])]),
];

pub fn compare() {
    if Bundle::current().is_some() {
        return;
    }
    println!("\nSASS for sm_90, a stand-in for timing");
    println!("{:26}{:>24}{:>26}", "", "executed instructions", "registers");
    println!("{:26}{:>12}{:>12}{:>8}{:>10}{:>8}", "", "olsycl", "nvcc", "ratio", "olsycl", "nvcc");
    let mut ratios = Vec::new();
    for (program, rows) in PROGRAMS {
        let (our_modules, their_listing) = (our_ptx(program), nvcc_listing(program));
        for &(name, symbol, work) in rows {
            // The last is what the runtime settled on.
            let has_it =
                |ptx: &&str| ptx.lines().any(|l| l.contains(".entry") && l.contains(symbol));
            let ptx = our_modules.rsplit('\0').find(has_it).expect(name);
            let file = scratch(&format!("{name}-olsycl.ptx"));
            fs::write(&file, ptx).unwrap();
            let [ours, theirs] = [&listing(&file), &their_listing].map(|listing| {
                let kernel = Kernel::find(listing, symbol).expect(name);
                let length = kernel.path_length(work);
                (
                    length.unwrap_or_else(|| panic!("no path of {name} does {work:?}")),
                    kernel.registers,
                )
            });
            let ratio = f64::from(ours.0) / f64::from(theirs.0);
            let verdict = if ratio > EACH_GOAL { "  MISSED" } else { "" };
            println!(
                "  {name:24}{:>12}{:>12}{ratio:>7.2}x{:>10}{:>8}{verdict}",
                ours.0, theirs.0, ours.1, theirs.1
            );
            ratios.push((name.to_owned(), ratio));
        }
    }
    let mean = geometric_mean(&ratios);
    let verdict = if mean > MEAN_GOAL { "  MISSED" } else { "" };
    println!("  {:48}{mean:>7.2}x{verdict}", "geometric mean");
    println!("The goals are at most {MEAN_GOAL}x in the mean, and {EACH_GOAL}x for each kernel.");
}

/// The modules that the program gives the driver, each ending in a zero.
fn our_ptx(program: &str) -> String {
    let (executable, saved) = (scratch(program), scratch(&format!("{program}.modules")));
    let maths = if is_fast(program) { "-ffast-math" } else { "-fp-model=precise" };
    let mut build = olsycl_cxx();
    build.args(["-fsycl", "-O2", maths, "-DONLY_LAUNCH=true"]).arg(source(program, ".cpp"));
    build.arg("-o").arg(&executable).succeeds();
    fs::write(&saved, "").unwrap();
    let mut run = command(&executable);
    run.env("LD_LIBRARY_PATH", stub_cuda()).env("OLSYCL_DEVICES", "cuda");
    run.env("STUB_CUDA_SAVE", &saved).succeeds();
    fs::read_to_string(saved).unwrap()
}

fn nvcc_listing(program: &str) -> String {
    let ptx = scratch(&format!("{program}-nvcc.ptx"));
    let mut nvcc = command(tool("cuda/bin/nvcc"));
    nvcc.args(["-O3", "-std=c++17", "-arch=sm_90", "-ptx", "-allow-unsupported-compiler"]);
    nvcc.args(is_fast(program).then_some("--use_fast_math"));
    nvcc.arg(source(program, "_cuda.cu")).arg("-o").arg(&ptx).succeeds();
    listing(&ptx)
}

/// One assembler serves both sides. The listing stays beside the PTX, for people.
fn listing(ptx: &Path) -> String {
    let cubin = ptx.with_extension("cubin");
    command(tool("cuda/bin/ptxas")).arg("-arch=sm_90").arg(ptx).arg("-o").arg(&cubin).succeeds();
    let listing = command(tool("bin/nvdisasm")).arg(cubin).succeeds();
    fs::write(ptx.with_extension("sass"), &listing).unwrap();
    listing
}

fn is_fast(program: &str) -> bool {
    program.starts_with("fast_")
}

fn source(program: &str, suffix: &str) -> PathBuf {
    checkout().join("benches/programs").join(format!("{program}{suffix}"))
}

fn tool(path: &str) -> PathBuf {
    let tool = checkout().join("target/tools").join(path);
    assert!(tool.exists(), "{} is not installed: run `make setup-bench`", tool.display());
    tool
}

fn scratch(name: &str) -> PathBuf {
    let folder = checkout().join("target/bench/gpu-code");
    fs::create_dir_all(&folder).unwrap();
    folder.join(name)
}
