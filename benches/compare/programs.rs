//! Compares programs that time themselves.

use crate::samples::{self, Samples};
use crate::toolchain::Toolchain;
use test_support::{Bundle, Run};

/// The contestants take turns, so that a noisy minute hits both.
pub const ROUNDS: usize = 5;

/// Gives our speed at each piece of work, as a multiple of the peer's. While a bundle is packed,
/// it only builds our programs.
pub fn compare(
    title: &str,
    programs: &[&str],
    ours: &Toolchain,
    peer: Option<&Toolchain>,
) -> Vec<(String, f64)> {
    if let Some(Bundle::Packing(_)) = Bundle::current() {
        programs.iter().for_each(|program| _ = ours.build(program).succeeds());
        return Vec::new();
    }
    let rounds = if is_simulated() { 1 } else { ROUNDS };
    let contestants = || [Some(ours), peer].into_iter().flatten().enumerate();
    let mut results = [Samples::default(), Samples::default()];
    for program in programs {
        let unbuilt = contestants().filter(|(_, toolchain)| !toolchain.is_prebuilt());
        unbuilt.for_each(|(_, toolchain)| drop(toolchain.build(program).succeeds()));
        for _ in 0..rounds {
            for (index, toolchain) in contestants() {
                add_lines(&mut results[index], program, &toolchain.run(program).succeeds());
            }
        }
    }
    let ratios = samples::print(title, &results[0], peer.map(|peer| (peer.name(), &results[1])));
    if ratios.len() > 1 {
        println!("  {:48}{:>10.2}x", "geometric mean", geometric_mean(&ratios));
    }
    ratios
}

/// Adds what a program has printed: lines of a name and seconds.
pub fn add_lines(samples: &mut Samples, program: &str, output: &str) {
    for line in output.lines() {
        let parsed = line.split_once(' ').and_then(|(w, s)| Some((w, s.parse().ok()?)));
        let (work, seconds) = parsed.unwrap_or_else(|| panic!("{program}: {line}"));
        samples.add(work, seconds);
    }
}

/// Whether a bundle runs over the simulator, where times mean nothing.
pub fn is_simulated() -> bool {
    Bundle::running().is_some() && std::env::var_os("TEST_SIMULATED").is_some()
}

pub fn geometric_mean(ratios: &[(String, f64)]) -> f64 {
    (ratios.iter().map(|(_, ratio)| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}
