//! `make install`, `make dist` and `cargo install`, and the demo from what each delivers.

use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;
use test_support::{Run, assert_mentions, checkout, command, llvm, stage, tempdir};
use toolchain::files_under;

/// The stage is built already, and other tests are using it.
fn make(target: &str, variable: &str, folder: &Path) -> Command {
    let mut make = command("sh");
    make.current_dir(checkout());
    make.args(["-c", r#"umask 077 && exec make --silent --assume-old=build "$@""#, "sh", target]);
    make.arg(format!("{variable}={}", folder.display()));
    make
}

/// A command of a user who has a home folder and has set nothing else.
fn as_user(program: &Path, home: &Path) -> Command {
    let mut program = command(program);
    program.current_dir("/").env_clear().env("HOME", home).env("PATH", "/usr/bin:/bin");
    program
}

fn builds_the_demo(compiler: &mut Command, source: &Path) {
    let demo = source.with_extension("");
    compiler.arg("-O2").arg(source).arg("-o").arg(&demo).succeeds();
    let shown = command(demo).current_dir("/").env_clear().succeeds();
    assert_mentions(&shown, &["@@@@@@@@", "Device: ", "Kernel time"]);
}

#[test]
fn make_install_copies_the_whole_stage_to_a_folder_that_can_move() {
    let folder = tempdir().unwrap();
    let (prefix, moved) = (folder.path().join("it's here"), folder.path().join("déjà vu"));
    make("install", "PREFIX", Path::new("~/it's here")).env("HOME", folder.path()).succeeds();
    fs::write(prefix.join("bin/olsycl"), "an older release").unwrap();
    make("install", "PREFIX", &prefix).succeeds();
    for (name, mode) in [("bin", 0o755), ("bin/olsycl", 0o755), ("include/sycl/sycl.hpp", 0o644)] {
        assert_eq!(fs::metadata(prefix.join(name)).unwrap().mode() & 0o777, mode, "{name}");
    }
    fs::rename(prefix, &moved).unwrap();
    assert_eq!(files_under(&moved).unwrap(), files_under(&stage()).unwrap());
    assert!(moved.join("lib/olsycl/compat").join(llvm::OFFLOAD_LIBRARY).exists());
    let said = command(moved.join("bin/olsycl")).arg("prefix").succeeds();
    assert_eq!(Path::new(said.trim_end()), moved.canonicalize().unwrap());
}

#[test]
fn make_install_writes_nothing_where_the_parts_would_be_split_up() {
    let folder = tempdir().unwrap();
    fs::create_dir(folder.path().join("elsewhere")).unwrap();
    symlink("elsewhere", folder.path().join("lib")).unwrap();
    assert_mentions(&make("install", "PREFIX", folder.path()).fails(), &["lib is a link"]);
    assert_eq!(files_under(folder.path()).unwrap(), [Path::new("lib")]);
}

#[test]
fn the_tarball_knows_nothing_of_the_checkout_and_runs_the_demo_from_anywhere() {
    let folder = tempdir().unwrap();
    let tarball = make("dist", "DIST", &folder.path().join("it's packed")).succeeds();
    let prefix = folder.path().join("déjà vu");
    fs::create_dir(&prefix).unwrap();
    let mut unpack = command("tar");
    unpack
        .current_dir(&prefix)
        .args(["--strip-components=1", "-xf", tarball.lines().next().unwrap()])
        .succeeds();

    let staged = files_under(&stage()).unwrap();
    for file in staged.into_iter().chain(["LICENSE", "THIRD-PARTY"].map(PathBuf::from)) {
        assert!(prefix.join(&file).exists(), "{file:?} is missing");
    }
    let licences = fs::read_to_string(prefix.join("THIRD-PARTY")).unwrap();
    assert_mentions(&licences, &["==== clap v", "Permission is hereby granted"]);
    let mut search = command("grep");
    search.args(["-rlF", "bin", "include", "lib", "share"]);
    // Not the checkout's own name, which may be as common as `/src`.
    for part in checkout().read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if part.join("Cargo.toml").exists() || part.ends_with("include") || part.ends_with("target")
        {
            search.arg("-e").arg(part);
        }
    }
    assert_eq!(search.current_dir(&prefix).fails(), "");

    let [mut compiler, mut olsycl] =
        ["bin/olsycl++", "bin/olsycl"].map(|name| as_user(&prefix.join(name), folder.path()));
    builds_the_demo(&mut compiler, &prefix.join("examples/mandelbrot.cpp"));
    assert_mentions(&olsycl.arg("devices").succeeds(), &["déjà vu/lib/libolsycl.so"]);
}

/// Installs the commit that is checked out.
#[test]
#[ignore = "it builds olsycl anew; `make test-slow` runs it"]
fn cargo_install_gives_a_compiler_that_outlives_its_sources() {
    let folder = tempdir().unwrap();
    let [sources, cargo_home, root, home] =
        ["the sources", "cargo's home", "the root", "déjà vu"].map(|name| folder.path().join(name));
    command("git").args(["clone", "--quiet"]).arg(checkout()).arg(&sources).succeeds();
    // Cargo's own copy of the sources must go too, but the crates that it has fetched can stay.
    fs::create_dir(&cargo_home).unwrap();
    let usual_home = || std::env::home_dir().unwrap().join(".cargo");
    let own_home = std::env::var_os("CARGO_HOME").map_or_else(usual_home, PathBuf::from);
    for shared in ["registry", "config.toml"] {
        symlink(own_home.join(shared), cargo_home.join(shared)).unwrap();
    }
    let mut cargo = command(env!("CARGO"));
    cargo.current_dir(&folder).env("CARGO_HOME", &cargo_home).env_remove(llvm::BUILD_VARIABLE);
    cargo.env("LLVM_PREFIX", llvm::BUILD_PREFIX);
    cargo.args(["install", "--git", &format!("file://{}", sources.display()), "olsycl", "--root"]);
    cargo.arg(&root).succeeds();
    let demo = folder.path().join("the demo.cpp");
    fs::copy(sources.join("examples/mandelbrot.cpp"), &demo).unwrap();
    for gone in [sources, cargo_home] {
        fs::remove_dir_all(gone).unwrap();
    }

    let as_user = |program: &Path| as_user(program, &home);
    let olsycl = root.join("bin/olsycl");
    builds_the_demo(as_user(&olsycl).arg("c++"), &demo);
    as_user(&olsycl).arg("devices").succeeds();
    symlink(&olsycl, root.join("bin/olsycl++")).unwrap();
    assert_mentions(
        &as_user(&root.join("bin/olsycl++")).arg("--version").succeeds(),
        &["olsycl++ "],
    );

    // A program that links the runtime's crates has the command unpack its parts.
    fs::remove_dir_all(&home).unwrap();
    let program = folder.path().join("program");
    fs::copy(env!("CARGO_BIN_EXE_olsycl"), &program).unwrap();
    let prefix = as_user(&program).env("PATH", root.join("bin")).arg("prefix").succeeds();
    assert!(
        Path::new(&prefix).starts_with(home.canonicalize().unwrap().join(".local/share/olsycl"))
    );
}

#[test]
#[ignore = "it checks every dependency anew; `make test-slow` runs it"]
fn cargo_installs_no_parts_for_a_crate_that_depends_on_olsycl() {
    let folder = tempdir().unwrap();
    fs::create_dir(folder.path().join("src")).unwrap();
    fs::write(folder.path().join("src/lib.rs"), "pub use olsycl;").unwrap();
    for features in ["", ", default-features = false"] {
        let package = "[package]\nname = \"user\"\nedition = \"2024\"\n[dependencies]";
        let manifest = format!("{package}\nolsycl = {{ path = {:?}{features} }}", checkout());
        fs::write(folder.path().join("Cargo.toml"), manifest).unwrap();
        let cargo = |words: &[&str]| {
            // Building the parts would fail without LLVM.
            let mut cargo = command(env!("CARGO"));
            cargo.current_dir(&folder).env("LLVM_PREFIX", "/dev/null").args(words).succeeds()
        };
        cargo(&["check", "--release"]);
        assert_eq!(cargo(&["tree"]).contains("clap"), features.is_empty());
    }
}
