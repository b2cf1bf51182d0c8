//! Builds each program in `cxx-tests/` and runs it on every device. `docs/internals/testing.md`
//! lists the directives that a program may hold.

mod case;

use case::Case;
use libtest_mimic::{Arguments, Completion, Trial};
use std::path::Path;
use std::process::{Command, ExitCode};
use std::sync::LazyLock;
use test_support::{Bundle, Run, assert_mentions, checkout, command, olsycl, olsycl_cxx};

const SECONDS_UNTIL_HUNG: &str = "300";

/// Each device as `OLSYCL_DEVICES` names it.
static DEVICES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let names = olsycl().args(["devices", "--names"]).succeeds();
    let has_code = |name: &&str| Bundle::current().is_none() || name.starts_with("cuda:");
    names.lines().filter(has_code).map(String::from).collect()
});

fn main() -> ExitCode {
    Bundle::add_harness("cxx-tests");
    let trials = case::find(&checkout().join("cxx-tests"))
        .into_iter()
        .filter(|case| case.compile_errors.is_empty() || Bundle::current().is_none())
        .map(|case| Trial::ignorable_test(case.name.clone(), move || Ok(check(&case))));
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}

fn check(case: &Case) -> Completion {
    if let (Some(reason), Some(_)) = (&case.not_dpcpp, device_compiler()) {
        return Completion::ignored_with(reason);
    }
    if let Some(bundle) = Bundle::current() {
        return check_in(bundle, case);
    }
    let is_checked = std::env::var_os("TEST_CHECKED").is_some();
    if is_checked && case.unchecked == ["all"] {
        return Completion::ignored_with("it does what the checker forbids or changes");
    }
    let folder = test_support::tempdir().unwrap();
    let program = folder.path().join("program");
    let mut build = build_command(case, &program);
    if !case.compile_errors.is_empty() {
        mentions_all(&build.fails(), &case.compile_errors);
        return Completion::Completed;
    }
    build.succeeds();
    if is_checked {
        return run_checked(case, &program);
    }
    let completion = run_everywhere(case, &program);
    test_support::assemble_kernels(&test_support::images_in(&program));
    completion
}

fn check_in(bundle: &Bundle, case: &Case) -> Completion {
    let program = bundle.program(&case.name);
    match bundle {
        Bundle::Packing(_) => _ = build_command(case, &program).succeeds(),
        Bundle::Running(_) if program.exists() => return run_everywhere(case, &program),
        Bundle::Running(_) => return Completion::ignored_with("the bundle was made without it"),
    }
    Completion::Completed
}

/// A case that calls `check::skip` on any device is reported as ignored, unless it fails.
fn run_everywhere(case: &Case, program: &Path) -> Completion {
    assert!(!DEVICES.is_empty(), "no device to run on");
    let mut skips = Vec::new();
    let mut run = |device: &str, prepare: &dyn Fn(&mut Command)| {
        let output = run(case, program, device, prepare);
        let reasons = output.lines().filter_map(|line| line.strip_prefix("skipped: "));
        skips.extend(reasons.map(|reason| format!("on {device}: {reason}")));
    };
    for name in DEVICES.iter() {
        run(name, &|command| _ = command.env("OLSYCL_DEVICES", name));
    }
    // The widths that `make test-lanes` names.
    let setting = |name| std::env::var(name).unwrap_or_default();
    for lanes in setting("TEST_LANES").split_whitespace() {
        let settings = [("OLSYCL_DEVICES", "cpu"), (device_image::job::LANES_VARIABLE, lanes)];
        run(&format!("cpu at {lanes} lanes"), &|command| _ = command.envs(settings));
    }
    // The tiers that `make test-tiers` names.
    for tier in setting("TEST_TIERS").split_whitespace() {
        let settings = [("OLSYCL_DEVICES", "cpu"), ("OLSYCL_TIER", tier)];
        run(&format!("cpu at tier {tier}"), &|command| _ = command.envs(settings));
    }
    // Runs for vector widths and with added flags are about the CPU.
    if Bundle::current().is_none() && ["TEST_LANES", "TEST_FLAGS"].map(setting) == ["", ""] {
        let has_keys = setting("TEST_TIERS").contains("specialised");
        for tier in [""].into_iter().chain(has_keys.then_some("specialised")) {
            run(format!("the simulator {tier}").trim(), &|command| {
                test_support::on_simulator(command).env("TEST_SIMULATED", "1");
                command.env("OLSYCL_TIER", tier);
            });
        }
    }
    if skips.is_empty() {
        Completion::Completed
    } else {
        Completion::ignored_with(skips.join("; "))
    }
}

/// For `make test-checked`. Tests leave their memory to the end of the process.
fn run_checked(case: &Case, program: &Path) -> Completion {
    let left_out = case.unchecked.iter().map(|kind| format!(",-{kind}"));
    let setting = format!("all,-leaks{}", String::from_iter(left_out));
    let settings = [("OLSYCL_DEVICES", "cpu"), ("OLSYCL_CHECK", &setting)];
    let output = run(case, program, "the checker", &|command| _ = command.envs(settings));
    assert!(!output.contains("olsycl: error: kernel `"), "{output}");
    Completion::Completed
}

/// The DPC++ that `make test-dpcpp` names.
fn device_compiler() -> Option<std::ffi::OsString> {
    std::env::var_os("TEST_DEVICE_COMPILER")
}

fn build_command(case: &Case, program: &Path) -> Command {
    let mut build = olsycl_cxx();
    build.args(["-Wall", "-Wextra", "-Werror", "-I"]).arg(checkout().join("cxx-tests"));
    // What `make test-debug-builds` and `make test-asan` add. An archive must follow the sources.
    let added = std::env::var("TEST_FLAGS").unwrap_or_default();
    build.args(&case.flags).args(&case.sources).args(added.split_whitespace());
    build.arg("-o").arg(program);
    if let Some(compiler) = device_compiler() {
        build.arg("--device-compiler").arg(compiler);
    } else {
        Bundle::compile_ahead(&mut build, "cuda");
    }
    build
}

fn run(case: &Case, program: &Path, device: &str, prepare: &dyn Fn(&mut Command)) -> String {
    let mut run = command("timeout");
    prepare(run.args(["--verbose", SECONDS_UNTIL_HUNG]).arg(program));
    let (output, success) = run.envs(case.env.iter().cloned()).outcome();
    // Their reports must not pass for the failure that a program was meant to have.
    let has_report = ["Sanitizer", "simulator: "].iter().any(|mark| output.contains(mark));
    assert!(!has_report, "on {device}:\n{output}");
    assert!(success != case.fails, "on {device}, success is {success}:\n{output}");
    mentions_all(&output, &case.output);
    output
}

fn mentions_all(output: &str, parts: &[String]) {
    assert_mentions(output, &parts.iter().map(String::as_str).collect::<Vec<_>>());
}
