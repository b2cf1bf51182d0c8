//! Compares olsycl on an NVIDIA GPU with CUDA itself, and says which of its goals hold.

use crate::programs::{compare, geometric_mean, is_simulated};
use crate::toolchain::Toolchain;
use test_support::Bundle;

/// The least speed, as a multiple of the driver's, for the work whose name ends so.
const CALL_GOALS: [(&str, f64); 6] = [
    ("ol-launch", 1.0 / 1.03),
    ("sycl-launch", 1.0 / 1.10),
    ("launch-and-wait", 1.0 / 1.05),
    ("replay", 2.0),
    ("to-gpu", 0.98),
    ("to-host", 0.98),
];
const EACH_KERNEL_GOAL: f64 = 0.8;
const MEAN_KERNEL_GOAL: f64 = 0.95;

pub fn compare_calls() {
    let Some(speeds) = measure("Calls on the GPU", &["gpu_calls"]) else { return };
    judge(speeds.iter().map(|(work, speed)| {
        let goal = CALL_GOALS.iter().find(|(ending, _)| work.ends_with(ending));
        (work.as_str(), *speed, goal.expect("each call has a goal").1)
    }));
}

pub fn compare_kernels(suite: &[&str]) {
    let Some(speeds) = measure("Kernels on the GPU", suite) else { return };
    let each = speeds.iter().map(|(work, speed)| (work.as_str(), *speed, EACH_KERNEL_GOAL));
    judge(each.chain([("geometric mean", geometric_mean(&speeds), MEAN_KERNEL_GOAL)]));
}

fn measure(title: &str, programs: &[&str]) -> Option<Vec<(String, f64)>> {
    let ours = Toolchain::Olsycl { device: "cuda:0" };
    match Bundle::current() {
        Some(Bundle::Packing(_)) => {
            for toolchain in [ours, Toolchain::Simulated] {
                compare(title, programs, &toolchain, None);
            }
        }
        _ if is_simulated() => {
            compare(title, programs, &Toolchain::Simulated, None);
            println!("The results are right. The simulator cannot tell whether goals are met.");
        }
        _ if Toolchain::has_gpu_and_nvcc() => {
            return Some(compare(title, programs, &ours, Some(&Toolchain::Nvcc)));
        }
        Some(Bundle::Running(_)) => {
            eprintln!("The benchmarks need nvcc on PATH.");
            std::process::exit(1);
        }
        None => println!("\n{title}: skipped, for want of an NVIDIA device or nvcc."),
    }
    None
}

/// A bundle exists to check the goals, so there a miss is a failure.
fn judge<'a>(rows: impl Iterator<Item = (&'a str, f64, f64)>) {
    println!("\n{:26}{:>12}{:>12}", "Speed beside CUDA's", "found", "goal");
    let mut all_met = true;
    for (work, speed, goal) in rows {
        let verdict = if speed >= goal { "met" } else { "MISSED" };
        println!("  {work:24}{speed:>11.3}x{goal:>11.3}x  {verdict}");
        all_met &= speed >= goal;
    }
    if !all_met && Bundle::running().is_some() {
        std::process::exit(1);
    }
}
