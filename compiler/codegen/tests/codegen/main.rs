//! The tests of the code generator that are not files in `cases/`.

mod accuracy;
#[path = "../common/mod.rs"]
mod common;
mod control_flow;
mod figures;
mod interpreter;
mod jobs;
mod large_nests;
mod vector_widths;
