//! `make bench`: olsycl beside its peers, in one run. `docs/reference/performance.md` has the
//! method.
//!
//! Arguments choose among the sections; without any, all run.

mod checker;
mod gpu;
mod gpu_code;
mod pool;
mod programs;
mod rust;
mod samples;
mod sass;
mod start_up;
mod toolchain;
mod versions;

// The pool's source looks for this at the root.
use pool::sync;
use programs::compare;
use toolchain::Toolchain;

const SUITE: [&str; 4] = ["stream", "memory_kernels", "arithmetic_kernels", "group_kernels"];

fn main() {
    test_support::Bundle::add_harness("compare");
    let chosen: Vec<String> = std::env::args().skip(1).filter(|a| !a.starts_with('-')).collect();
    let (ours, dpcpp) = (Toolchain::Olsycl { device: "cpu" }, Toolchain::dpcpp());
    let sections: [(&str, &dyn Fn()); _] = [
        ("openmp", &|| {
            compare("Streaming on the CPU", &["stream"], &ours, Some(&Toolchain::OpenMp));
        }),
        ("idioms", &|| {
            compare("GPU idioms on the CPU", &["idioms"], &ours, Some(&Toolchain::OpenMp));
        }),
        ("kernels", &|| _ = compare("Kernels on the CPU", &SUITE, &ours, dpcpp.as_ref())),
        ("onedpl", &|| {
            if test_support::Bundle::current().is_none() {
                compare("oneDPL on the CPU", &["onedpl"], &ours, dpcpp.as_ref());
            }
        }),
        ("launches", &|| _ = compare("Launches on the CPU", &["launches"], &ours, dpcpp.as_ref())),
        ("pool", &pool::count),
        ("start-up", &|| start_up::compare("One kernel", "one_kernel", &ours, dpcpp.as_ref())),
        ("many-kernels", &|| {
            start_up::compare("100 kernels", "many_kernels", &ours, dpcpp.as_ref())
        }),
        ("first-runs", &|| start_up::compare_first_runs(&ours, dpcpp.as_ref())),
        ("versions", &|| versions::compare(&ours)),
        ("checker", &|| checker::compare(&SUITE, &ours)),
        ("rust", &rust::compare),
        ("gpu-code", &gpu_code::compare),
        ("gpu-calls", &gpu::compare_calls),
        ("gpu-kernels", &|| gpu::compare_kernels(&SUITE)),
    ];
    let names = sections.map(|(name, _)| name);
    if let Some(unknown) = chosen.iter().find(|name| !names.contains(&name.as_str())) {
        eprintln!("there is no section `{unknown}`; choose among: {}", names.join(" "));
        std::process::exit(2);
    }
    if dpcpp.is_none() && test_support::Bundle::current().is_none() {
        println!("Without DPCPP=path/to/icpx, some figures have no peer.");
    }
    for (name, run) in sections {
        if chosen.is_empty() || chosen.iter().any(|choice| choice == name) {
            run();
        }
    }
}
