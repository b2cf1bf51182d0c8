//! SYCL kernels with random control flow give what the host gives, at every vector width and on
//! the simulated GPU. They go through the staged compiler and runtime.
//!
//! `RANDOM_KERNEL_SEEDS=0..5000` tries other seeds.

mod source;

use crate::common;
use device_image::job::LANES_VARIABLE;
use source::Kind;
use std::ops::Range;
use test_support::{Run, checkout, command, olsycl_cxx, on_cpu, on_simulator};

const KERNELS_PER_PROGRAM: usize = 50;

/// The check of `seed`. Under an argument, it is left out if it has a sub-group size.
fn flat(seed: u64) -> String {
    match Kind::of(seed) {
        Kind::SubGroups(_) => format!("if (argc == 1) {}", source::check(seed)),
        _ => source::check(seed),
    }
}

fn program(checks: &str) -> String {
    format!(
        "#include <sycl/sycl.hpp>\n#include \"harness.hpp\"\n\
         int main(int argc, char **) {{\nharness h;\n{checks}return h.status();\n}}\n"
    )
}

/// What went wrong.
fn check(seeds: &[u64], write: fn(u64) -> String) -> String {
    let folder = test_support::tempdir().unwrap();
    let (file, built) = (folder.path().join("random.cpp"), folder.path().join("random"));
    std::fs::write(&file, program(&seeds.iter().copied().map(write).collect::<String>())).unwrap();
    let headers = checkout().join("compiler/codegen/tests/codegen/control_flow");
    olsycl_cxx().args(["-w", "-I"]).arg(headers).arg(&file).arg("-o").arg(&built).succeeds();
    let run = |lanes: u32| {
        let mut command = on_cpu("timeout");
        command.args(["--verbose", "600"]).arg(&built).env(LANES_VARIABLE, lanes.to_string());
        // A kernel that requires a sub-group size has that many lanes under any setting but 1.
        let (output, passed) = command.args((lanes > 4).then_some("again")).outcome();
        (!passed).then(|| format!("seeds from {} at {lanes} lanes:\n{output}", seeds[0]))
    };
    let mut simulated = command("timeout");
    on_simulator(&mut simulated).env("STUB_CUDA_SEED", seeds[0].to_string());
    let (output, passed) = simulated.args(["--verbose", "600"]).arg(&built).outcome();
    let on_gpu = (!passed).then(|| format!("seeds from {} on the simulator:\n{output}", seeds[0]));
    let faults = [1, 4, 8, 16, 32].into_iter().filter_map(run).chain(on_gpu);
    faults.inspect(|fault| eprintln!("{fault}")).collect()
}

/// Seeds that found a fault: after a barrier, lanes enter a loop both at its collective and before.
const REGRESSIONS: [u64; 1] = [2038];

#[test]
fn kernels_that_once_failed_agree_with_the_host() {
    assert_eq!(check(&REGRESSIONS, flat), "");
}

fn agree(default_seeds: Range<u64>, write: fn(u64) -> String) {
    let seeds: Vec<u64> = common::seeds(default_seeds).collect();
    let faults = seeds.chunks(KERNELS_PER_PROGRAM).map(|seeds| check(seeds, write));
    assert_eq!(faults.collect::<String>(), "");
}

#[test]
fn random_graphs_agree_with_the_host() {
    agree(0..16, flat);
}

#[test]
fn random_hierarchical_kernels_agree_with_the_host() {
    agree(0..5, source::check_hierarchical);
}
