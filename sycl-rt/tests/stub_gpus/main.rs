//! What a SYCL program asks of the driver, over two stub GPUs.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use test_support::{
    Run, assert_mentions, checkout, command, olsycl_cxx, stub_cuda, stub_hip, tempdir,
};

fn build() -> PathBuf {
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join("stub-gpu-scenarios");
    let mut compiler = olsycl_cxx();
    compiler.current_dir(checkout()).args(["-Wall", "-Wextra", "-Werror", "-O2", "-Icxx-tests"]);
    compiler.args(["sycl-rt/tests/stub_gpus/scenarios.cpp", "-o"]).arg(&program).succeeds();
    program
}

fn on_stub_gpus(scenario: &str) -> Command {
    static PROGRAM: LazyLock<PathBuf> = LazyLock::new(build);
    let mut run = command("timeout");
    run.arg("120").arg(&*PROGRAM).arg(scenario);
    run.env("LD_LIBRARY_PATH", stub_cuda()).env("STUB_CUDA_DEVICES", "2");
    run
}

/// The driver calls of a scenario, which must misuse and leak nothing.
fn driver_log(scenario: &str) -> String {
    log_of(&mut on_stub_gpus(scenario))
}

/// The same on the stub HIP runtime of this release, which logs CUDA's names.
fn hip_log(scenario: &str, [major, minor]: [u32; 2]) -> String {
    let mut run = on_stub_gpus(scenario);
    run.env("LD_LIBRARY_PATH", stub_hip()).env("OLSYCL_DEVICES", "hip,cpu");
    log_of(run.env("STUB_HIP_VERSION", (major * 10_000_000 + minor * 100_000).to_string()))
}

fn log_of(run: &mut Command) -> String {
    let folder = tempdir().unwrap();
    let path = folder.path().join("log");
    assert_eq!(run.env("STUB_CUDA_LOG", &path).succeeds(), "");
    let log = std::fs::read_to_string(path).unwrap();
    assert!(!log.contains("misuse") && log.contains("live memory=0 pins=0"), "{log}");
    log
}

#[test]
fn buffers_move_only_when_stale() {
    let log = driver_log("stale-only");
    assert_eq!(log.lines().filter(|call| call.starts_with("cuMemcpy")).count(), 3, "{log}");
}

#[test]
fn buffers_and_their_parts_follow_commands_between_devices() {
    driver_log("travels");
}

/// How often the first `call` is repeated before any other.
fn streak(log: &str, call: &str) -> usize {
    let calls = log.lines().filter(|line| line.starts_with("cu"));
    calls.skip_while(|line| *line != call).take_while(|line| *line == call).count()
}

#[test]
fn each_submit_of_a_chain_is_one_driver_call() {
    for scenario in ["launches", "buffers-in-order", "buffers-out-of-order"] {
        let log = driver_log(scenario);
        assert_eq!(streak(&log, "cuLaunchKernel"), 100, "{log}");
        assert!(!log.contains("cuEvent"), "{log}");
    }
}

#[test]
fn independent_commands_of_an_out_of_order_queue_overlap() {
    driver_log("overlap");
}

#[test]
fn a_replay_is_one_driver_call() {
    let log = driver_log("replays");
    assert_eq!((streak(&log, "cuLaunchKernel"), streak(&log, "cuGraphLaunch")), (100, 10), "{log}");
}

#[test]
fn hip_replays_its_own_graphs_from_rocm_5_6_on() {
    let launches = |release| hip_log("replays", release).matches("cuGraphLaunch").count();
    assert_eq!([[5, 2], [5, 6], [6, 3]].map(launches), [0, 20, 20]);
}

#[test]
fn a_graphs_branches_run_side_by_side() {
    for log in [driver_log("branches"), hip_log("branches", [6, 3])] {
        assert_eq!(log.matches("cuGraphLaunch").count(), 1, "{log}");
    }
}

#[test]
fn a_native_command_needs_no_wait_on_the_host() {
    for log in [driver_log("native-command"), hip_log("native-command", [6, 3])] {
        assert_eq!(log.matches("Synchronize").count(), 1, "{log}");
    }
}

#[test]
fn hip_shares_its_streams_events_and_memory() {
    let folder = tempdir().unwrap();
    let (mut compiler, program) = (olsycl_cxx(), folder.path().join("interop"));
    compiler.current_dir(checkout()).args(["-Icxx-tests", "cxx-tests/runtime/interop.cpp", "-o"]);
    compiler.arg(&program).succeeds();
    let mut run = command("timeout");
    run.arg("120").arg(program).env("LD_LIBRARY_PATH", stub_hip());
    log_of(run.env("OLSYCL_DEVICES", "hip").env("STUB_CUDA_DEVICES", "2"));
}

#[test]
fn a_gpu_fault_is_thrown_or_handled() {
    on_stub_gpus("faults").succeeds();
}

#[test]
fn another_devices_pointer_is_named_once_and_only_on_request() {
    let checked = |scenario, value| on_stub_gpus(scenario).env("OLSYCL_CHECK", value).succeeds();
    let warning = checked("foreign-pointer", "1");
    assert_mentions(&warning, &["captures `memory`", "another device's memory: cuda:1"]);
    assert_eq!(warning.lines().count(), 1);
    assert_eq!(checked("foreign-pointer", "0") + &checked("launches", "1"), "");
}

#[test]
fn bad_settings_are_named() {
    let with = |name, value| on_stub_gpus("launches").env(name, value).fails();
    assert_mentions(&with("OLSYCL_GPU_FALLBACK", "yes"), &["OLSYCL_GPU_FALLBACK is \"yes\""]);
    let mut without_devices = on_stub_gpus("launches");
    without_devices.env("OLSYCL_DEVICES", "cuda").env("STUB_CUDA_DEVICES", "0");
    assert_mentions(&without_devices.fails(), &["there is no SYCL device", "CUDA: "]);
}

#[test]
fn too_many_argument_bytes_name_the_largest_captures() {
    let message = on_stub_gpus("large-arguments").succeeds();
    assert_mentions(&message, &["cuda:0", "`table` (8192 bytes), `weights` (100 bytes), `out`"]);
}
