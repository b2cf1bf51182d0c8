//! The Rust API, `olsycl-derive` and `olsycl-build`, as their users meet them.

mod advice;
mod build_script;
mod crates;
mod derive;
mod dynamic;
mod examples;
mod gpus;
mod launchers;

use olsycl::{ErrorKind, Result};
use std::path::PathBuf;

fn example_file(name: &str) -> PathBuf {
    test_support::checkout().join("examples/rust").join(name)
}

fn example_text(name: &str) -> String {
    std::fs::read_to_string(example_file(name)).unwrap()
}

fn saxpy_spirv() -> Vec<u8> {
    test_support::assemble_spirv(&example_text("saxpy.spvasm"))
}

#[track_caller]
fn assert_refused<T>(result: Result<T>, kind: ErrorKind, words: &str) {
    let Err(error) = result else { panic!("expected {kind:?}, mentioning {words:?}") };
    assert_eq!(error.kind(), kind, "{error}");
    test_support::assert_mentions(&error.to_string(), &[words]);
}
