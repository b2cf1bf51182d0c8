//! The runtime through its Rust API, on the CPU and over the stub CUDA driver.

mod cpu;
mod cuda;
mod graphs;
mod memory;
mod programs;
mod queues;
mod support;
mod sweep;
