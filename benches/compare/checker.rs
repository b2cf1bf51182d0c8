//! Compares kernels under `OLSYCL_CHECK=all` with the same kernels in scalar code.

use crate::programs::{add_lines, geometric_mean};
use crate::samples::{self, Samples};
use crate::start_up::cost;
use crate::toolchain::Toolchain;
use device_image::job::LANES_VARIABLE;
use std::fs::{self, File};
use test_support::{Bundle, Run};

const SCALAR: [(&str, &str); 2] = [(LANES_VARIABLE, "1"), ("OLSYCL_TIER", "full")];
const CHECKED: [(&str, &str); 1] = [("OLSYCL_CHECK", "all")];

/// Each program runs once in each way, and gives the median of its own runs.
pub fn compare(programs: &[&str], ours: &Toolchain) {
    // A bundle compiles no kernel at run time.
    if Bundle::current().is_some() {
        return;
    }
    let folder = test_support::tempdir().unwrap();
    let output = folder.path().join("output");
    let [mut times, mut peaks]: [[Samples; 2]; 2] = Default::default();
    for program in programs {
        ours.build(program).succeeds();
        for (index, settings) in [&SCALAR[..], &CHECKED].into_iter().enumerate() {
            let mut run = ours.run(program);
            run.envs(settings.iter().copied()).stdout(File::create(&output).unwrap());
            peaks[index].add(&format!("{program} memory"), cost(&mut run).peak_bytes);
            add_lines(&mut times[index], program, &fs::read_to_string(&output).unwrap());
        }
    }
    let ratios = samples::print("Scalar and checked", &times[0], Some(("checked", &times[1])));
    samples::print_target("time beside scalar code, geometric mean", geometric_mean(&ratios), 20.0);
    let ratios = samples::print("Their peak memory", &peaks[0], Some(("checked", &peaks[1])));
    let largest = ratios.iter().map(|(_, ratio)| *ratio).fold(0.0, f64::max);
    samples::print_target("memory beside scalar code, largest", largest, 10.0);
}
