//! Programs that NVIDIA's compiler builds, and that check their own results.

use crate::{host_object, link, run, scratch, source, toolkit};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use test_support::{Run, assert_mentions, checkout, command};

static RUNTIME: LazyLock<PathBuf> = LazyLock::new(|| host_object(&source("runtime.cu"), "runtime"));

fn build(source: &Path, name: &str) -> PathBuf {
    let object = scratch(&format!("{name}.o"));
    let mut nvcc = command(toolkit().join("bin/nvcc"));
    nvcc.args(["-std=c++17", "-arch=compute_90", "-code=compute_90", "--no-compress", "-c"]);
    // CUDA's headers know an older range of host compilers than the programs need.
    nvcc.args(["-allow-unsupported-compiler", "-DONLY_CHECK=true"]);
    nvcc.arg(source).arg("-o").arg(&object).succeeds();
    link(&[&object, &RUNTIME], name)
}

fn benchmark(name: &str, kernels: &[&str]) {
    let program = build(&checkout().join(format!("benches/programs/{name}_cuda.cu")), name);
    assert_mentions(&run(&program).succeeds(), kernels);
}

#[test]
fn stream_benchmarks() {
    benchmark("stream", &["triad", "dot"]);
}

#[test]
fn arithmetic_benchmarks() {
    benchmark("arithmetic_kernels", &["n-body", "mandelbrot"]);
}

#[test]
fn group_benchmarks() {
    benchmark("group_kernels", &["tiled-product", "group-scan", "shuffles"]);
}

#[test]
fn memory_benchmarks() {
    benchmark("memory_kernels", &["stencil-3d", "sparse-gather", "histogram"]);
}

#[test]
fn driver_call_benchmarks() {
    benchmark("gpu_calls", &["sycl-launch-and-wait", "replay", "copy-64MiB-to-host"]);
}

#[test]
fn arithmetic_agrees_with_the_host() {
    assert_eq!(run(&build(&source("arithmetic.cu"), "arithmetic")).succeeds(), "");
}

#[test]
fn threads_work_together_in_any_order() {
    let program = build(&source("threads.cu"), "threads");
    let output = |seed| run(&program).env("STUB_CUDA_SEED", seed).succeeds();
    let outputs = ["1", "2", "3", "1"].map(output);
    for output in &outputs {
        assert_mentions(output, &["[-7| 2.50|text|123456789012|0x1f|%]\norder "]);
    }
    assert!(outputs[0] == outputs[3] && outputs[0] != outputs[1], "{outputs:?}");
    assert_mentions(&run(&program).arg("assert").fails(), &["thread: [5,0,0] Assertion", "710"]);
    assert_mentions(&run(&program).arg("overflow").fails(), &["stack overflow", "714"]);
}
