//! Runs every scenario on the first device.
#![deny(warnings)]

mod described;
mod memory;
mod types;

#[deny(missing_docs, unreachable_pub, clippy::pedantic)]
mod kernels {
    olsycl::include_kernels!("kernels");
}

use olsycl::{Device, ErrorKind, Queue, Result};

type Scenario = fn(&Queue) -> Result<()>;

fn main() -> Result<()> {
    let scenarios =
        [types::SCENARIOS, memory::SCENARIOS, described::SCENARIOS, &[memory::faults]].concat();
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
