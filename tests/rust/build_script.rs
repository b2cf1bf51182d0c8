//! `examples/rust-kernels`, copied out of the checkout.

use crate::crates::{copy_example, program};
use std::fs;
use std::path::Path;
use std::process::Command;
use test_support::{
    Run, assert_mentions, checkout, command, on_simulator, outside_cargo, stage, tempdir,
};

const AGREES: &str = "The host agrees.";

fn edit(path: &Path, from: &str, to: &str) {
    let text = fs::read_to_string(path).unwrap();
    assert!(text.contains(from), "{} lacks {from:?}", path.display());
    fs::write(path, text.replace(from, to)).unwrap();
}

#[test]
fn edits_are_followed() {
    // Always the same folder, so that its builds do not pile up.
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("a crate of José's");
    copy_example(&folder, |name| format!("path = {:?}", checkout().join(name)));
    let cargo = |verb| {
        let mut cargo = outside_cargo(&folder, verb);
        cargo.env("CARGO_PROFILE_DEV_DEBUG", "false");
        cargo
    };
    assert_mentions(&cargo("run").succeeds(), &["1024 cells", AGREES]);
    let again = cargo("build").succeeds();
    assert!(!again.contains("Compiling"), "{again}");

    let (mut on_a_gpu, empty) = (command(program("rust-kernels")), tempdir().unwrap());
    let log = empty.path().join("log");
    on_simulator(&mut on_a_gpu).env("STUB_CUDA_LOG", &log);
    assert_mentions(&on_a_gpu.env("OLSYCL_PREFIX", empty.path()).succeeds(), &[AGREES]);
    let log = fs::read_to_string(log).unwrap();
    assert!(log.matches("cuGraphLaunch").count() > 1, "{log}");

    edit(&folder.join("kernels/plate.hpp"), "double loss", "float loss");
    assert_mentions(&cargo("build").fails(), &["src/main.rs", "f32"]);
    edit(&folder.join("kernels/solver.cpp"), "plate.loss", "plate.gain");
    assert_mentions(&cargo("build").fails(), &["kernels/solver.cpp:", "no member named"]);
}

/// Cargo in a crate that shares nothing with the checkout's builds, and is told of no install.
fn own_cargo(folder: &Path, verb: &str) -> Command {
    let mut cargo = command(env!("CARGO"));
    cargo.current_dir(folder).arg(verb).env_remove("CARGO_TARGET_DIR").env_remove("OLSYCL_PREFIX");
    cargo.env("CARGO_PROFILE_DEV_DEBUG", "false").env("CARGO_INCREMENTAL", "0");
    cargo
}

fn runs_on_the_simulator(folder: &Path) {
    let mut program = command(folder.join("target/debug/rust-kernels"));
    assert_mentions(&on_simulator(&mut program).succeeds(), &["on cuda:0", AGREES]);
}

#[test]
#[ignore = "builds olsycl twice over; `make test-slow` runs it"]
fn by_git_url() {
    let scratch = tempdir().unwrap();
    let folder = scratch.path().join("a crate");
    copy_example(&folder, |_| format!("git = \"file://{}\"", checkout().display()));
    assert_mentions(&own_cargo(&folder, "run").succeeds(), &[AGREES]);
    assert!(!own_cargo(&folder, "build").succeeds().contains("Compiling"));
    runs_on_the_simulator(&folder);
}

#[test]
#[ignore = "builds olsycl again; `make test-slow` runs it"]
fn from_packages() {
    let scratch = tempdir().unwrap();
    let mut package = command(env!("CARGO"));
    package.current_dir(checkout()).args([
        "package",
        "--workspace",
        "--no-verify",
        "--allow-dirty",
    ]);
    package.args(
        ["kernel-codegen", "offload-api", "test-support"].map(|it| format!("--exclude={it}")),
    );
    package.arg("--target-dir").arg(scratch.path()).succeeds();

    let (folder, version) = (scratch.path().join("a crate"), env!("CARGO_PKG_VERSION"));
    copy_example(&folder, |_| format!("version = {version:?}"));
    // With the command, so that every package is compiled.
    edit(&folder.join("Cargo.toml"), ", default-features = false", "");
    let mut manifest =
        fs::read_to_string(folder.join("Cargo.toml")).unwrap() + "[patch.crates-io]\n";
    for file in fs::read_dir(scratch.path().join("package")).unwrap().map(Result::unwrap) {
        let file_name = file.file_name().into_string().unwrap();
        if let Some(name) = file_name.strip_suffix(&format!("-{version}.crate")) {
            command("tar").current_dir(&scratch).arg("xf").arg(file.path()).succeeds();
            manifest += &format!("{name} = {{ path = \"../{name}-{version}\" }}\n");
        }
    }
    fs::write(folder.join("Cargo.toml"), manifest).unwrap();

    // A package has no compiler's sources, so it looks for an install.
    let path = std::env::var("PATH").unwrap();
    let mut cargo = own_cargo(&folder, "run");
    cargo.env("PATH", format!("{}:{path}", stage().join("bin").display()));
    assert_mentions(&cargo.succeeds(), &[AGREES]);
    runs_on_the_simulator(&folder);
}

#[test]
fn readers_of_registries_need_neither_llvm_nor_a_gpu_crate() {
    let tree = |package| {
        let mut cargo = command(env!("CARGO"));
        cargo.current_dir(checkout()).args(["tree", "--edges=normal,build", "--package", package]);
        cargo.succeeds()
    };
    let (reader, library) = (tree("integration-header"), tree("olsycl"));
    assert_mentions(&reader, &["kernel-desc"]);
    for heavy in ["llvm", "cudarc", "hip-sys", "offload-rt"] {
        assert!(!reader.contains(&format!(" {heavy}")), "{reader}");
    }
    assert!(!library.contains("llvm-sys"), "{library}");
}
