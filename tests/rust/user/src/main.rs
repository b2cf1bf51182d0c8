//! Runs every scenario on the first device.
#![deny(warnings)]

mod described;
mod faults;
mod foreign;
mod forms;
mod memory;
mod queues;
mod slices;
mod types;

#[deny(missing_docs, unreachable_pub, clippy::pedantic)]
mod kernels {
    olsycl::include_kernels!("kernels");
}

use olsycl::{Device, ErrorKind, Queue, Result};

type Scenario = fn(&Queue) -> Result<()>;

fn main() -> Result<()> {
    if std::env::args().any(|argument| argument == "--overrun") {
        return memory::overrun(&Queue::new(Device::best()?)?);
    }
    let scenarios = [
        types::SCENARIOS,
        memory::SCENARIOS,
        slices::SCENARIOS,
        forms::SCENARIOS,
        queues::SCENARIOS,
        described::SCENARIOS,
        foreign::SCENARIOS,
        // A fault ends a GPU's context, so these come last.
        faults::SCENARIOS,
    ]
    .concat();
    for scenario in &scenarios {
        scenario(&Queue::new(Device::best()?)?)?;
    }
    println!("{} scenarios passed", scenarios.len());
    Ok(())
}

#[track_caller]
fn assert_refused<T>(result: Result<T>, kind: ErrorKind, words: &str) {
    let Err(error) = result else { panic!("expected {kind:?}, mentioning {words:?}") };
    assert_eq!(error.kind(), kind, "{error}");
    assert!(error.to_string().contains(words), "expected {words:?} in: {error}");
}

/// Numbers that are the same in every run.
struct Random(u64);

impl Random {
    fn below(&mut self, end: usize) -> usize {
        self.0 = self.0.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1);
        (self.0 >> 33) as usize % end
    }
}
