//! Compares programs that time themselves.

use crate::samples::{self, Samples};
use crate::toolchain::Toolchain;
use test_support::Run;

/// The contestants take turns, so that a noisy minute hits both.
pub const ROUNDS: usize = 5;

/// Gives our speed at each piece of work, as a multiple of the peer's.
pub fn compare(
    title: &str,
    programs: &[&str],
    ours: &Toolchain,
    peer: Option<&Toolchain>,
) -> Vec<(String, f64)> {
    let contestants = || [Some(ours), peer].into_iter().flatten().enumerate();
    let mut results = [Samples::default(), Samples::default()];
    for program in programs {
        let unbuilt = contestants().filter(|(_, toolchain)| !toolchain.is_prebuilt());
        unbuilt.for_each(|(_, toolchain)| drop(toolchain.build(program).succeeds()));
        for _ in 0..ROUNDS {
            for (index, toolchain) in contestants() {
                for line in toolchain.run(program).succeeds().lines() {
                    let parsed = line.split_once(' ').and_then(|(w, s)| Some((w, s.parse().ok()?)));
                    let (work, seconds) = parsed.unwrap_or_else(|| panic!("{program}: {line}"));
                    results[index].add(work, seconds);
                }
            }
        }
    }
    let ratios = samples::print(title, &results[0], peer.map(|peer| (peer.name(), &results[1])));
    if ratios.len() > 1 {
        println!("  {:48}{:>10.2}x", "geometric mean", geometric_mean(&ratios));
    }
    ratios
}

pub fn geometric_mean(ratios: &[(String, f64)]) -> f64 {
    (ratios.iter().map(|(_, ratio)| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}
