//! The crate in `user/`, whose kernels come from `olsycl-build`.

use crate::crates::program;
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;
use test_support::{Run, assert_mentions, checkout, command, olsycl, outside_cargo, tempdir};

/// The first is from a kernel's stream.
const PASSED: [&str; 2] = ["item 1 has 2.5\n", "scenarios passed"];

fn folder() -> PathBuf {
    checkout().join("tests/rust/user")
}

/// Cargo's output, once the program is built.
static BUILT: LazyLock<String> = LazyLock::new(|| outside_cargo(&folder(), "build").succeeds());

/// With no install of olsycl to find, and so no way to compile.
fn isolated(mut command: Command) -> String {
    LazyLock::force(&BUILT);
    let empty = tempdir().unwrap();
    command.env("OLSYCL_PREFIX", empty.path()).env("OLSYCL_CACHE_DIR", empty.path()).succeeds()
}

#[test]
fn the_program_needs_no_llvm() {
    assert_mentions(&isolated(command(program("rust-user"))), &PASSED);
    let libraries = command("ldd").arg(program("rust-user")).succeeds();
    assert!(!libraries.contains("LLVM") && !libraries.contains("olsycl"), "{libraries}");
    let shown = olsycl().arg("inspect").arg(program("rust-user")).succeeds();
    assert_mentions(&shown, &["kernel second::Store"]);
}

#[test]
fn the_program_passes_on_the_simulator() {
    LazyLock::force(&BUILT);
    let mut run = command(program("rust-user"));
    test_support::on_simulator(&mut run).env("OLSYCL_PREFIX", test_support::stage());
    let output = run.env("OLSYCL_DEVICES", "cuda,cpu").succeeds();
    assert_mentions(&output, &PASSED);
    assert!(!output.contains("skipped"), "{output}");
}

#[test]
fn the_program_is_clean_under_valgrind() {
    let mut valgrind = command("valgrind");
    valgrind.args(["--error-exitcode=1", "--fair-sched=yes", "--leak-check=full"]);
    valgrind.args(["--errors-for-leak-kinds=definite", "--show-leak-kinds=definite"]);
    valgrind.arg(program("rust-user")).env("OLSYCL_DEVICES", "cpu");
    assert_mentions(&isolated(valgrind), &[PASSED[1], "ERROR SUMMARY: 0 errors"]);
}

#[test]
fn the_checker_sees_the_programs_memory() {
    LazyLock::force(&BUILT);
    let mut run = command(program("rust-user"));
    run.env("OLSYCL_DEVICES", "cpu").env("OLSYCL_PREFIX", test_support::stage());
    let output = run.env("OLSYCL_CHECK", "all").arg("--overrun").fails();
    assert_mentions(&output, &["the correct launches passed", "`data` has 4 elements"]);
}

#[test]
fn kernels_without_launchers_are_explained() {
    let unnamed = "gets no launcher, since it shares its name with another";
    assert_eq!(BUILT.matches(unnamed).count(), 2, "{}", *BUILT);
    assert_mentions(&BUILT, &["uses the device_global `self_address`, whose initial value is"]);
    assert_mentions(&BUILT, &["uses a `std::optional<int>` in `value`"]);
    assert_eq!(BUILT.matches("warning").count(), 4, "{}", *BUILT);
}

/// Each example's `// ERROR:` lines say what the compiler tells its author.
#[test]
fn misuses_do_not_compile() {
    LazyLock::force(&BUILT);
    let mut build = outside_cargo(&folder(), "build");
    let output = build.args(["--examples", "--keep-going", "--message-format=short"]).fails();
    for example in fs::read_dir(folder().join("examples")).unwrap().map(Result::unwrap) {
        let start = format!("examples/{}:", example.file_name().display());
        // A constant that fails is reported where the library has it.
        let is_own = |line: &&str| line.starts_with(&start) || line.contains("evaluation panicked");
        let errors: Vec<_> = output.lines().filter(is_own).collect();
        let source = fs::read_to_string(example.path()).unwrap();
        let wanted: Vec<_> = source.lines().filter_map(|l| l.strip_prefix("// ERROR: ")).collect();
        assert!(!wanted.is_empty(), "{start} expects nothing");
        assert_mentions(&errors.join("\n"), &wanted);
    }
}
