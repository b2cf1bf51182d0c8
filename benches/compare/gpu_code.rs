//! Compares our GPU code with nvcc's by its machine instructions. It needs no GPU, and is only a
//! stand-in for timing. `docs/internals/gpu-checks.md` has the method.

use crate::programs::geometric_mean;
use crate::sass::{Kernel, Work};
use std::fs;
use std::path::{Path, PathBuf};
use test_support::{Bundle, Run, checkout, command, olsycl_cxx, stub_cuda, tempdir};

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
            // Without the logarithm's division, the shortest path would be that of a NaN.
            ("maths-double", "transcendentalId", &[("MUFU.RCP64H", 1), STORE]),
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
    println!("{:24}{:>44}{:>24}", "", "executed instructions", "registers");
    let columns = |name: &str, cells: &[String]| {
        let cells: String = cells.iter().map(|cell| format!("{cell:>9}")).collect();
        format!("  {name:21}{cells}")
    };
    let heads = ["nvcc", "first", "ratio", "hot", "ratio", "nvcc", "first", "hot"];
    println!("{}", columns("", &heads.map(String::from)));
    let (mut first_ratios, mut hot_ratios) = (Vec::new(), Vec::new());
    for (program, rows) in PROGRAMS {
        let (executable, their_listing) = (build(program), nvcc_listing(program));
        let versions = ["full", "specialised"].map(|tier| (tier, our_ptx(&executable, tier)));
        for row @ &(name, symbol, _) in rows {
            let [first, hot] = versions.each_ref().map(|(tier, modules)| {
                // The last is what the runtime settled on.
                let has_it =
                    |ptx: &&str| ptx.lines().any(|l| l.contains(".entry") && l.contains(symbol));
                let file = scratch(&format!("{name}-{tier}.ptx"));
                fs::write(&file, modules.rsplit('\0').find(has_it).expect(name)).unwrap();
                count(&listing(&file), row)
            });
            let theirs = count(&their_listing, row);
            let ratio = |ours: Counts| f64::from(ours.executed) / f64::from(theirs.executed);
            let cells = [
                theirs.executed.to_string(),
                first.executed.to_string(),
                format!("{:.2}x", ratio(first)),
                hot.executed.to_string(),
                format!("{:.2}x", ratio(hot)),
                theirs.registers.to_string(),
                first.registers.to_string(),
                hot.registers.to_string(),
            ];
            println!("{}{}", columns(name, &cells), verdict(ratio(hot), EACH_GOAL));
            first_ratios.push((name.to_owned(), ratio(first)));
            hot_ratios.push((name.to_owned(), ratio(hot)));
        }
    }
    let [first, hot] = [first_ratios, hot_ratios].map(|ratios| geometric_mean(&ratios));
    let cells = ["", "", &format!("{first:.2}x"), "", &format!("{hot:.2}x")].map(String::from);
    println!("{}{}", columns("geometric mean", &cells), verdict(hot, MEAN_GOAL));
    println!("The goals for hot versions are {MEAN_GOAL}x in the mean, and {EACH_GOAL}x for each.");
}

#[derive(Clone, Copy)]
struct Counts {
    executed: u32,
    registers: u32,
}

fn count(listing: &str, &(name, symbol, work): &Row) -> Counts {
    let kernel = Kernel::find(listing, symbol).expect(name);
    let length = kernel.path_length(work);
    let executed = length.unwrap_or_else(|| panic!("no path of {name} does {work:?}"));
    Counts { executed, registers: kernel.registers }
}

fn verdict(ratio: f64, goal: f64) -> &'static str {
    if ratio > goal { "  MISSED" } else { "" }
}

fn build(program: &str) -> PathBuf {
    let executable = scratch(program);
    let maths = if is_fast(program) { "-ffast-math" } else { "-fp-model=precise" };
    let mut build = olsycl_cxx();
    build.args(["-fsycl", "-O2", maths, "-DONLY_LAUNCH=true"]).arg(source(program, ".cpp"));
    build.arg("-o").arg(&executable).succeeds();
    executable
}

/// The modules that the program gives the driver under this `OLSYCL_TIER`, each ending in a zero.
fn our_ptx(executable: &Path, tier: &str) -> String {
    let (saved, cache) = (executable.with_extension("modules"), tempdir().unwrap());
    fs::write(&saved, "").unwrap();
    let mut run = command(executable);
    run.env("LD_LIBRARY_PATH", stub_cuda()).env("OLSYCL_DEVICES", "cuda");
    run.env("OLSYCL_TIER", tier).env("OLSYCL_CACHE_DIR", cache.path());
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
