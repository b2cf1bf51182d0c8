//! Collects measurements, and prints their medians and ratios.

/// One contestant's measurements of each piece of work, in the order of first appearance.
#[derive(Default)]
pub struct Samples(Vec<(String, Vec<f64>)>);

impl Samples {
    pub fn add(&mut self, work: &str, value: f64) {
        match self.0.iter_mut().find(|(name, _)| name == work) {
            Some((_, values)) => values.push(value),
            None => self.0.push((work.to_owned(), vec![value])),
        }
    }

    /// The median of one piece of work, divided by that of another.
    pub fn ratio(&self, work: &str, other: &str) -> f64 {
        let [own, other] = [work, other].map(|each| self.median(each).expect("it was measured"));
        own / other
    }

    fn median(&self, work: &str) -> Option<f64> {
        let mut values = self.0.iter().find(|(name, _)| name == work)?.1.clone();
        values.sort_by(f64::total_cmp);
        Some(values[values.len() / 2])
    }
}

/// Prints a row for each piece of work, and gives the peer's figures divided by ours.
pub fn print(title: &str, ours: &Samples, peer: Option<(&str, &Samples)>) -> Vec<(String, f64)> {
    let heading = peer.map_or(String::new(), |(name, _)| format!("{name:>12}  {name} / olsycl"));
    println!("\n{title:26}{:>12}{heading}", "olsycl");
    let mut ratios = Vec::new();
    for (work, _) in &ours.0 {
        let own = ours.median(work).expect("it is listed");
        print!("  {work:24}{:>12}", with_unit(work, own));
        if let Some(other) = peer.and_then(|(_, samples)| samples.median(work)) {
            print!("{:>12}{:>10.2}x", with_unit(work, other), other / own);
            ratios.push((work.clone(), other / own));
        }
        println!();
    }
    ratios
}

pub fn print_target(what: &str, ratio: f64, most: f64) {
    let verdict = if ratio <= most { "met" } else { "MISSED" };
    println!("  {what:48}{ratio:>10.2}x, at most {most}x: {verdict}");
}

fn with_unit(work: &str, value: f64) -> String {
    match value {
        bytes if work.ends_with("memory") => format!("{:.1} MiB", bytes / f64::from(1 << 20)),
        ..1e-3 => format!("{:.2} µs", value * 1e6),
        ..1.0 => format!("{:.2} ms", value * 1e3),
        _ => format!("{value:.2} s"),
    }
}
