//! Compares programs that time themselves.

use crate::samples::{self, Samples};
use crate::toolchain::Toolchain;
use test_support::Run;

/// The contestants take turns, so that a noisy minute hits both.
pub const ROUNDS: usize = 5;

pub fn compare(title: &str, programs: &[&str], ours: &Toolchain, peer: Option<&Toolchain>) {
    let contestants = || [Some(ours), peer].into_iter().flatten().enumerate();
    let mut results = [Samples::default(), Samples::default()];
    for program in programs {
        contestants().for_each(|(_, toolchain)| drop(toolchain.build(program).succeeds()));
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
        let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
        println!("  {:48}{mean:>10.2}x", "geometric mean");
    }
}
