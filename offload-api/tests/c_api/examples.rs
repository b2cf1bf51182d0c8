//! The programs in `examples/offload/`.

use crate::support::{Library, bitcode, build, compat_folder};
use std::fs::File;
use std::process::Command;
use test_support::{Run, assert_mentions, checkout, command};

fn example(library: Library, source: &str, name: &str) -> Command {
    let mut compiler = library.compiler("clang");
    compiler.args(["-include", "stdbool.h"]).arg(checkout().join("examples/offload").join(source));
    let mut program = command(build(&mut compiler, name));
    program.stdin(File::open(bitcode("examples/offload/saxpy_kernel.c", name)).unwrap());
    program
}

#[test]
fn both_compute_the_answer() {
    for source in ["saxpy.c", "saxpy_initial.c"] {
        assert_mentions(&example(Library::Ours, source, "saxpy").succeeds(), &["y[1023] = 2047"]);
    }
}

#[test]
fn a_program_linked_with_upstream_compiles_and_runs_its_kernel_on_ours() {
    let empty_cache = test_support::tempdir().unwrap();
    let mut program = example(Library::Upstream, "saxpy.c", "saxpy-upstream");
    program.env("LD_LIBRARY_PATH", compat_folder()).env("OLSYCL_CACHE_DIR", empty_cache.path());
    assert_mentions(&program.succeeds(), &["y[1023] = 2047"]);
}
