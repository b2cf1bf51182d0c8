//! Compares compiling and running whole programs, timed from outside.

use crate::programs::ROUNDS;
use crate::samples::{self, Samples};
use crate::toolchain::Toolchain;
use std::process::Command;
use std::time::Instant;
use test_support::{Bundle, Run};

pub fn compare(title: &str, program: &str, ours: &Toolchain, peer: Option<&Toolchain>) {
    let mut results = [Samples::default(), Samples::default()];
    for _ in 0..ROUNDS {
        for (toolchain, samples) in [Some(ours), peer].into_iter().flatten().zip(&mut results) {
            let cache = test_support::tempdir().unwrap();
            let cost = |mut command: Command| cost(command.env("OLSYCL_CACHE_DIR", cache.path()));
            samples.add("compile, cache cold", cost(toolchain.build(program)).seconds);
            samples.add("compile, cache warm", cost(toolchain.build(program)).seconds);
            samples.add("run, cache cold", cost(toolchain.run(program)).seconds);
            let warm = cost(toolchain.run(program));
            samples.add("run, cache warm", warm.seconds);
            samples.add("run, peak memory", warm.peak_bytes);
        }
    }
    samples::print(title, &results[0], peer.map(|peer| (peer.name(), &results[1])));
}

/// Each program, with the most that its run should take as a part of DPC++'s.
const FIRST_RUNS: [(&str, f64); 4] = [
    ("many_kernels", 0.5),
    ("varied_kernels", 0.5),
    ("group_sizes", 0.7),
    ("onedpl_algorithms", 0.5),
];

/// Runs that compile every kernel that they launch.
pub fn compare_first_runs(ours: &Toolchain, peer: Option<&Toolchain>) {
    const ROUNDS: usize = 3;
    if Bundle::current().is_some() {
        return;
    }
    let contestants = || [Some(ours), peer].into_iter().flatten();
    let mut results = [Samples::default(), Samples::default()];
    for (program, _) in FIRST_RUNS {
        std::thread::scope(|scope| {
            for toolchain in contestants() {
                scope.spawn(|| toolchain.build(program).succeeds());
            }
        });
        for _ in 0..ROUNDS {
            for (toolchain, samples) in contestants().zip(&mut results) {
                let cache = test_support::tempdir().unwrap();
                let mut run = toolchain.run(program);
                samples.add(program, cost(run.env("OLSYCL_CACHE_DIR", cache.path())).seconds);
            }
        }
    }
    let peer = peer.map(|peer| (peer.name(), &results[1]));
    let ratios = samples::print("Runs with a cold cache", &results[0], peer);
    for ((program, speed), (_, target)) in ratios.iter().zip(FIRST_RUNS) {
        samples::print_target(&format!("{program}, time beside DPC++"), 1.0 / speed, target);
    }
}

pub struct Cost {
    seconds: f64,
    pub peak_bytes: f64,
}

pub fn cost(command: &mut Command) -> Cost {
    let start = Instant::now();
    #[expect(clippy::zombie_processes, reason = "`wait4` reaps it, and also gives its memory")]
    let child = command.spawn().unwrap();
    let mut status = -1;
    // SAFETY: `rusage` is plain numbers, and both pointers are to live locals.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::wait4(child.id() as libc::pid_t, &mut status, 0, &mut usage);
        usage
    };
    assert_eq!(status, 0, "{command:?} failed");
    Cost { seconds: start.elapsed().as_secs_f64(), peak_bytes: usage.ru_maxrss as f64 * 1024.0 }
}
