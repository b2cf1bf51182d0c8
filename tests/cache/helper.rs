//! The helper lasts as long as its program, which does not notice it.

use crate::user::{User, built, eventually};
use std::process::Stdio;
use test_support::Run;

/// How many kernels `neighbour.cpp` has.
const KERNELS: usize = 10;

#[test]
fn one_helper_serves_a_program_and_an_edit_recompiles_one_kernel() {
    let user = User::new();
    assert_eq!(user.command(&built("neighbour3")).succeeds(), "45\n");
    assert_eq!((user.starts(), user.compiles()), (1, KERNELS));
    assert_eq!(user.command(&built("neighbour4")).succeeds(), "46\n");
    assert_eq!((user.starts(), user.compiles()), (2, 1));
    assert_eq!(user.command(&built("neighbour3")).succeeds(), "45\n");
    assert_eq!((user.starts(), user.compiles()), (2, 0));
    eventually("a helper is left", || user.helpers() == 0);
}

#[test]
fn kernels_that_are_compiled_ahead_are_compiled_once() {
    let user = User::new();
    let mut program = user.command(&built("neighbour3"));
    program.env("OLSYCL_COMPILE_THREADS", "3").env("OLSYCL_TIMELINE", "timeline.json");
    assert_eq!((program.succeeds(), user.compiles()), ("45\n".into(), KERNELS));
    assert!(std::fs::read_to_string(user.path("timeline.json")).unwrap().contains(" ahead"));
}

#[test]
fn a_program_may_close_every_descriptor() {
    let user = User::new();
    assert_eq!(user.command(&built("neighbour3")).arg("daemon").succeeds(), "45\n");
    assert_eq!(user.starts(), 2);
}

#[test]
fn a_forked_child_does_not_keep_the_helper() {
    let user = User::new();
    let mut program = user.command(&built("neighbour3"));
    let mut program =
        program.arg("fork").stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    let _keeps_the_child = program.stdin.take();
    assert!(program.wait().unwrap().success());
    eventually("a helper is left", || user.helpers() == 0);
}

#[test]
fn a_compile_ends_with_its_killed_program() {
    let user = User::new();
    let mut program = user.program().env("FAULT", "endless-compiles").spawn().unwrap();
    eventually("no compile starts", || user.path("compiles").exists());
    assert_eq!(user.helpers(), 2, "the server and a worker");
    program.kill().unwrap();
    program.wait().unwrap();
    eventually("a helper is left", || user.helpers() == 0);
}
