//! `olsycl devices` on a sound set-up, and on each kind of broken one.

use crate::scratch_install::ScratchInstall;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;
use test_support::llvm::{BUILD_PREFIX, LIBRARY};
use test_support::{HELPER, Run, assert_mentions, olsycl, stage, stub_cuda};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Each line of the set-up that has this verdict.
fn lines<'a>(output: &'a str, verdict: &str) -> Vec<&'a str> {
    output.lines().filter(|line| line.trim_start().starts_with(verdict)).collect()
}

/// The devices are still listed, and each problem mentions its words.
#[track_caller]
fn assert_problems(olsycl: &mut Command, problems: &[&[&str]]) {
    let output = olsycl.arg("devices").env("OLSYCL_DEVICES", "cpu").fails();
    assert_mentions(&output, &["compute units"]);
    let found = lines(&output, "PROBLEM");
    assert_eq!(found.len(), problems.len(), "{output}");
    found.iter().zip(problems).for_each(|(line, words)| assert_mentions(line, words));
}

#[test]
fn devices_lists_the_cpu_and_says_why_a_back_end_has_none() {
    let listed = olsycl().arg("devices").env("OLSYCL_DEVICES", "cpu").succeeds();
    assert_mentions(&listed, &["cpu", "compute units", "No CUDA device", "OLSYCL_DEVICES"]);
    assert_eq!(lines(&listed, "ok").len(), 7, "{listed}");
    let with_gpu =
        olsycl().args(["devices", "--names"]).env("LD_LIBRARY_PATH", stub_cuda()).succeeds();
    assert_mentions(&with_gpu, &["cuda:0\n", "cpu\n"]);
    assert_mentions(&olsycl().arg("devices").env("OLSYCL_DEVICES", "tpu").fails(), &["tpu"]);
}

#[test]
fn what_programs_can_run_without_is_a_warning() {
    let mut devices = olsycl();
    devices.arg("devices").env("OLSYCL_CACHE_DIR", "/dev/null/cache");
    let output = devices.env("ONEAPI_DEVICE_SELECTOR", "cuda:*").succeeds();
    let warnings = lines(&output, "warning").join("\n");
    assert_mentions(&warnings, &["cannot use the cache /dev/null/cache", "use OLSYCL_DEVICES"]);
}

#[test]
fn a_missing_part_is_named() {
    let install = ScratchInstall::new();
    for part in ["include/sycl/sycl.hpp", "lib/libolsycl.so", "lib/olsycl/olsycl-plugin.so", HELPER]
    {
        fs::remove_file(install.path(part)).unwrap();
        assert_problems(&mut install.olsycl(), &[&[part, "is missing", "install olsycl again"]]);
    }
}

#[test]
fn damaged_parts_are_named() {
    let install = ScratchInstall::new();
    fs::remove_file(install.path("include/sycl/detail/runtime_abi.h")).unwrap();
    for part in ["lib/libolsycl.so", "lib/olsycl/olsycl-plugin.so", HELPER] {
        install.replace(part, &fs::read(stage().join(part)).unwrap()[..20_000]);
    }
    let damaged = |part| [part, "is damaged"];
    let [plugin, helper, runtime] = ["olsycl-plugin.so", HELPER, "libolsycl.so"].map(damaged);
    let header = ["runtime_abi.h", "not found"];
    assert_problems(&mut install.olsycl(), &[&plugin, &header, &helper, &runtime]);
}

#[test]
fn parts_of_another_release_are_named() {
    let install = ScratchInstall::new();
    let other = VERSION.replace(|c: char| c.is_ascii_digit(), "9");
    let parts = ["lib/pkgconfig/olsycl.pc", "lib/olsycl/olsycl-plugin.so", "lib/libolsycl.so"];
    for part in parts {
        let mut bytes = fs::read(stage().join(part)).unwrap();
        let at = bytes.windows(VERSION.len()).position(|text| text == VERSION.as_bytes()).unwrap();
        bytes[at..][..other.len()].copy_from_slice(other.as_bytes());
        install.replace(part, bytes);
    }
    install.replace(HELPER, format!("#!/bin/sh\necho olsycl-codegen {other}"));
    let words = [&format!("is of olsycl {other}, and this is olsycl {VERSION}")[..]];
    assert_problems(&mut install.olsycl(), &[&words[..]; 4]);
}

#[test]
fn a_missing_or_wrong_clang_or_llvm_is_named() {
    let install = ScratchInstall::new();
    // It now asks the loader for a library that no machine has.
    let mut helper = fs::read(stage().join(HELPER)).unwrap();
    let at = helper.windows(LIBRARY.len()).position(|text| text == LIBRARY.as_bytes()).unwrap();
    helper[at + 11..][..2].copy_from_slice(b"00");
    install.replace(HELPER, helper);
    install.replace("old clang", "#!/bin/sh\necho 14.0.6");
    for (clang, fault) in [("no clang", "cannot run"), ("old clang", "is not clang")] {
        assert_problems(
            install.olsycl().env("OLSYCL_CLANG", install.path(clang)),
            &[&[clang, fault, "package clang-"], &["libLLVM.so.00", "install LLVM"]],
        );
    }
}

#[test]
fn the_chosen_llvm_is_used_or_its_fault_is_named() {
    let install = ScratchInstall::new();
    let llvm = install.path("my llvm");
    let chosen = || {
        let mut olsycl = install.olsycl();
        olsycl.env("OLSYCL_LLVM", &llvm);
        olsycl
    };
    assert_problems(&mut chosen(), &[&["my llvm/bin/clang++"], &["my llvm", "has no lib/libLLVM"]]);

    for folder in ["bin", "lib"] {
        fs::create_dir_all(llvm.join(folder)).unwrap();
    }
    symlink(Path::new(BUILD_PREFIX).join("bin/clang++"), llvm.join("bin/clang++")).unwrap();
    fs::write(llvm.join("lib").join(LIBRARY), "").unwrap();
    assert_problems(&mut chosen(), &[&["my llvm/lib/libLLVM", "OLSYCL_LLVM"]]);

    fs::remove_dir_all(&llvm).unwrap();
    symlink(BUILD_PREFIX, &llvm).unwrap();
    assert_mentions(&chosen().arg("devices").succeeds(), &["my llvm/bin/clang++"]);
}

#[test]
fn a_clang_that_cannot_load_the_plug_in_is_named() {
    let install = ScratchInstall::new();
    install.replace("lib/olsycl/olsycl-plugin.so", "");
    let output = install.olsycl().args(["c++", "-xc++", "-fsyntax-only", "/dev/null"]).fails();
    assert_mentions(&output, &["cannot load olsycl's plug-in", "OLSYCL_LLVM"]);
}

#[test]
fn another_runtime_on_the_loaders_path_is_named() {
    let install = ScratchInstall::new();
    install.replace("libolsycl.so", "");
    let words = ["programs will load", "LD_LIBRARY_PATH"];
    assert_problems(install.olsycl().env("LD_LIBRARY_PATH", install.path("")), &[&words]);
}
