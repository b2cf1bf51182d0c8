//! Compares olsycl with itself: kernels from large and small images, and with more or less known.

use crate::programs::{self, ROUNDS};
use crate::samples::{self, Samples};
use crate::toolchain::Toolchain;
use test_support::{Bundle, Run};

pub fn compare(ours: &Toolchain) {
    // A bundle compiles no kernel at run time.
    if Bundle::current().is_none() {
        compare_loads(ours);
        compare_filters(ours);
    }
}

fn compare_loads(ours: &Toolchain) {
    /// A run takes milliseconds, and varies a lot.
    const RUNS: usize = 10 * ROUNDS;
    let mut loads = Samples::default();
    for (kernels, work) in [(10, "image of 10"), (1000, "image of 1,000")] {
        ours.build("large_image").arg(format!("-DKERNELS={kernels}")).succeeds();
        let run = || ours.run("large_image").succeeds().trim().parse().unwrap();
        run();
        (0..RUNS).for_each(|_| loads.add(work, run()));
    }
    samples::print("Loading a cached kernel", &loads, None);
    let ratio = loads.ratio("image of 1,000", "image of 10");
    samples::print_target("time beside the small image", ratio, 1.5);
}

fn compare_filters(ours: &Toolchain) {
    ours.build("filter").succeeds();
    let mut filters = Samples::default();
    for _ in 0..ROUNDS {
        let cache = test_support::tempdir().unwrap();
        let output = ours.run("filter").env("OLSYCL_CACHE_DIR", cache.path()).succeeds();
        programs::add_lines(&mut filters, "filter", &output);
    }
    samples::print("A filter's radius as a", &filters, None);
    for work in ["constant", "capture"] {
        let ratio = filters.ratio(work, "literal");
        samples::print_target(&format!("{work}, time beside the literal"), ratio, 1.1);
    }
}
