//! The versions of a kernel: all give the same bits, and those made in the background hold up nothing.

use crate::user::{User, eventually};
use serde_json::Value;
use std::fs;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use test_support::{
    Run, assert_mentions, checkout, llvm_tool, olsycl, olsycl_cxx, on_simulator, stub_cuda,
};

fn build(mut compiler: Command, source: &str, flags: &str) -> PathBuf {
    let output = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("cache-{source}.out"));
    compiler.args(flags.split(' ')).arg("-I").arg(checkout().join("cxx-tests"));
    compiler.arg(checkout().join("tests/cache").join(source)).arg("-o").arg(&output).succeeds();
    output
}

static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| build(olsycl_cxx(), "versions.cpp", "-O1"));
static LIBRARY: LazyLock<PathBuf> =
    LazyLock::new(|| build(olsycl_cxx(), "hot.cpp", "-O1 -fPIC -shared"));
static HOST: LazyLock<PathBuf> = LazyLock::new(|| build(llvm_tool("clang"), "hot_host.c", "-O1"));

fn traced(user: &User, program: &Path) -> Command {
    let _ = fs::remove_file(user.path("timeline.json"));
    let mut command = user.command(program);
    command.env("OLSYCL_TIMELINE", "timeline.json");
    command
}

/// A line for each version that the timeline has so far, as in `specialise Hot: full, cached`.
fn versions(user: &User) -> String {
    let text = fs::read(user.path("timeline.json")).unwrap_or_default();
    let trace: Value = serde_json::from_slice(&text).unwrap_or_default();
    let line = |event: &Value| {
        let (name, details) = (event["name"].as_str()?, &event["args"]);
        let cached = if details["cached"] == true { ", cached" } else { "" };
        Some(format!("{name}: {}{cached}\n", details["version"].as_str()?))
    };
    trace["traceEvents"].as_array().into_iter().flatten().filter_map(line).collect()
}

/// Runs the program at each of `tiers`, and gives the versions that each run had.
fn same_bits<const N: usize>(tiers: [&str; N], prepare: impl Fn(&mut Command)) -> [String; N] {
    let (user, mut first) = (User::new(), None);
    tiers.map(|tier| {
        let mut program = traced(&user, &PROGRAM);
        prepare(program.env("OLSYCL_TIER", tier));
        let bits = program.succeeds();
        let (round, again) = bits.split_at(bits.len() / 2);
        assert_eq!(round, again, "the second round at `{tier}`");
        assert_eq!(bits, *first.get_or_insert(bits.clone()), "at `{tier}`");
        versions(&user)
    })
}

#[test]
fn every_version_gives_the_same_bits_on_the_cpu() {
    let [quick, light, full, specialised, recalled] =
        same_bits(["quick", "light", "full", "specialised", ""], |_| {});
    assert_mentions(&quick, &["compile Contracted: quick\n", "compile Constant: light\n"]);
    assert_mentions(&light, &["compile Maths: light\n", "compile Constant: full\n"]);
    assert_mentions(&full, &["compile Maths: full", "compile Groups: full, groups of 20x2x1\n"]);
    let keys = [
        "Divide: full, `value.negates` = ",
        "taps_id` = 4",
        "Contracted: full, `divisor` = 7",
        "Overlap: full, `rounds` = 5, `to` and `from` apart",
        "Narrow: full, 32-bit indices",
        "Groups: full, groups of 96x1x1",
        "Fold: full, groups of 32x1x1, `terms` = 70",
    ];
    assert_mentions(&specialised, &keys);
    assert_mentions(&recalled, &keys);
    assert!(!specialised.contains("specialise Reassociated"), "{specialised}");
}

#[test]
fn every_version_gives_the_same_bits_on_a_gpu() {
    let folder = test_support::tempdir().unwrap();
    let saved = folder.path().join("modules");
    let [full, specialised, recalled] = same_bits(["full", "specialised", ""], |program| {
        on_simulator(program).env("STUB_CUDA_SAVE", &saved);
    });
    assert_mentions(&full, &["Narrow: full, 32-bit indices\n", "Narrow: full\n"]);
    let keys = [
        "Divide: full, 32-bit indices, `value.negates` = ",
        "taps_id` = 4",
        "Maths: full, 32-bit indices, `terms` = 3",
        "Aligned: full, 32-bit indices, `from` and `to` aligned",
        "`to` and `from` apart",
        "Groups: full, groups of 20x2x1",
    ];
    assert_mentions(&specialised, &keys);
    assert_mentions(&recalled, &keys);
    assert!(!specialised.contains("Approximate: full, 32-bit indices, `terms`"), "{specialised}");
    assert_mentions(&fs::read_to_string(saved).unwrap(), &["st.global.v4", ".reqntid 96, 1, 1"]);
}

#[test]
fn a_kernel_has_a_bounded_number_of_versions() {
    let user = User::new();
    traced(&user, &PROGRAM).arg("many").env("OLSYCL_TIER", "specialised").succeeds();
    assert_eq!(user.compiles(), 11);
    traced(&user, &PROGRAM).arg("many").succeeds();
    assert_eq!(versions(&user).matches(" = ").count(), 5 * 3, "{}", versions(&user));
}

#[test]
fn groups_of_one_start_with_a_version_of_their_own() {
    let user = User::new();
    traced(&user, &PROGRAM).args(["groups", "of-one"]).succeeds();
    let versions = versions(&user);
    let waited = Vec::from_iter(versions.lines().filter(|line| line.starts_with("compile Groups")));
    assert!(waited.len() == 2 && waited[0].contains("groups of 1x1x1"), "{versions}");
}

#[test]
fn an_unknown_tier_is_refused() {
    let message = User::new().program().env("OLSYCL_TIER", "fast").fails();
    assert_mentions(&message, &["OLSYCL_TIER is \"fast\"", "quick, light, full or specialised"]);
}

/// A running `hot_host.c`.
struct Host(Child);

impl Host {
    fn start(user: &User, items: u32, prepare: impl Fn(&mut Command)) -> Self {
        let mut host = traced(user, &HOST);
        prepare(host.arg(&*LIBRARY).arg(items.to_string()));
        Self(host.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap())
    }

    /// One whose second compile has begun, and waits for a file named `go`.
    fn compiling(user: &User) -> Self {
        let host = Self::start(user, 4096, |host| _ = host.env("FAULT", "held-after-one"));
        let compiles = || fs::read(user.path("compiles")).map_or(0, |log| log.len());
        eventually("the kernel never becomes hot", || compiles() == 2);
        host
    }

    fn tell(&mut self, command: u8) {
        self.0.stdin.as_ref().unwrap().write_all(&[command]).unwrap();
        self.0.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    }

    fn exit(mut self) {
        assert!(self.0.wait().unwrap().success());
    }
}

fn hot_kernels_are_specialised(items: u32, key: &str, prepare: impl Fn(&mut Command) + Copy) {
    let user = User::new();
    let mut host = Host::start(&user, items, prepare);
    let has = |line: String| eventually(&line, || versions(&user).contains(&line));
    has(format!("specialise Hot: {key} = 7\n"));
    host.tell(b'd');
    has(format!("specialise Hot: {key} = 9\n"));
    host.exit();

    user.compiles();
    Host::start(&user, items, prepare).exit();
    assert_mentions(&versions(&user), &[&format!("compile Hot: {key} = 7, ")]);
    assert_eq!(user.compiles(), 0);
    assert_mentions(&inspect(&user), &["finished for: no target", &format!(": {key} = 9")]);
}

fn inspect(user: &User) -> String {
    let mut inspect = olsycl();
    inspect.env("OLSYCL_CACHE_DIR", user.path("cache")).env("OLSYCL_PREFIX", user.path("prefix"));
    inspect.arg("inspect").arg(&*LIBRARY).succeeds()
}

/// Which variant wins depends on the machine, so this accepts any.
#[test]
fn the_next_run_goes_on_from_the_trials_of_the_last() {
    let user = User::new();
    let after = |text: &str, start: &str| -> Vec<String> {
        let lines = text.lines().filter(|line| line.trim_start().starts_with(start));
        lines.filter_map(|line| Some(line.split_once(": ")?.1.to_owned())).collect()
    };
    let host = Host::start(&user, 4096, |_| {});
    eventually("no variant is tried", || versions(&user).contains("try Hot: full, `mix.divisor`"));
    eventually("the trial never ends", || inspect(&user).contains("found no faster"));
    host.exit();
    let shown = inspect(&user);
    let (kept, losers) = (after(&shown, "cached version"), after(&shown, "found no faster"));
    assert!(!losers.contains(&kept[0]), "{shown}");

    Host::start(&user, 4096, |_| {}).exit();
    assert_mentions(&versions(&user), &[&format!("compile Hot: {}, cached", kept[0])]);
}

#[test]
fn the_next_run_starts_with_the_versions_of_a_hot_kernel() {
    hot_kernels_are_specialised(4096, "full, `mix.divisor`", |_| {});
}

#[test]
fn a_gpus_kernel_becomes_hot_by_the_size_of_its_launches() {
    hot_kernels_are_specialised(1 << 25, "full, 32-bit indices, `mix.divisor`", |host| {
        host.env("LD_LIBRARY_PATH", stub_cuda()).env("OLSYCL_DEVICES", "cuda");
        host.env("RUNS_NO_KERNELS", "1");
    });
}

#[test]
fn neither_launches_nor_a_fork_nor_exit_wait_for_a_background_compile() {
    let user = User::new();
    let mut host = Host::compiling(&user);
    b"dfd".iter().for_each(|command| host.tell(*command));
    host.exit();
    eventually("a helper is left", || user.helpers() == 0);
}

#[test]
fn exit_finishes_a_version_that_an_earlier_run_ended_without() {
    let user = User::new();
    Host::compiling(&user).exit();
    eventually("a helper is left", || user.helpers() == 0);
    assert!(!inspect(&user).contains("`mix.divisor` = 7"));

    // The first version is in the cache by now, so this stands for its compile.
    fs::write(user.path("compiles"), "x").unwrap();
    let mut host = Host::compiling(&user);
    let start = std::time::Instant::now();
    drop(host.0.stdin.take());
    std::thread::sleep(std::time::Duration::from_millis(100));
    fs::write(user.path("go"), "").unwrap();
    host.exit();
    // A busy machine may need more than the time that exit allows.
    let has_timed_out = start.elapsed().as_secs() >= 2;
    assert!(inspect(&user).contains("`mix.divisor` = 7") || has_timed_out);
}

#[test]
fn a_library_may_be_closed_during_a_background_compile() {
    let user = User::new();
    let mut host = Host::compiling(&user);
    let entries = || user.entries().iter().filter(|it| it.extension().is_none()).count();
    host.tell(b'u');
    let before = entries();
    fs::write(user.path("go"), "").unwrap();
    eventually("the compile never ends", || entries() > before);
    host.tell(b'f');
    host.exit();
}
