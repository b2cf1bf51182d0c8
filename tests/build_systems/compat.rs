//! The compat folder, under builds that were written for other vendors' compilers.

use crate::workspace::Workspace;
use std::process::Command;
use test_support::{Run, assert_mentions};

const VENDORS: &str = "tests/build_systems/vendors";
const COMPAT: &str = "lib/olsycl/compat";

/// With the one setting that the manual asks for.
fn command(project: &Workspace, program: &str, args: &str) -> Command {
    let inherited = std::env::var_os("PATH").unwrap();
    let bin = project.prefix.join(COMPAT).join("bin");
    let path = std::env::join_paths([bin].into_iter().chain(std::env::split_paths(&inherited)));
    let mut command = project.command(program, args);
    command.env("PATH", path.unwrap());
    command
}

fn builds_with(options: &str) {
    let project = Workspace::of(VENDORS);
    let root = format!("-DROOT={}", project.prefix.join(COMPAT).display());
    command(&project, "cmake", &format!("-B build -G Ninja {options}")).arg(root).succeeds();
    let output = command(&project, "cmake", "--build build").succeeds();
    assert!(!output.contains("warning") && !output.contains("note"), "{output}");
    assert_eq!(project.run("build/app"), "kernel 7, C 4\n");
    project.run("build/client");
}

#[test]
fn a_project_for_dpcpp_builds() {
    builds_with("-DVENDOR=Intel -DCMAKE_CXX_COMPILER=icpx -DCMAKE_C_COMPILER=icx");
}

#[test]
fn a_project_for_adaptivecpp_builds_beside_gcc() {
    builds_with("-DVENDOR=AdaptiveCpp -DCMAKE_CXX_COMPILER=g++ -DCMAKE_C_COMPILER=gcc");
}

#[test]
fn every_compiler_says_that_it_is_olsycl() {
    let project = Workspace::of(VENDORS);
    let compilers = project.prefix.join(COMPAT).join("bin").read_dir().unwrap();
    let names: Vec<_> = compilers.map(|file| file.unwrap().file_name()).collect();
    assert!(names.len() > 1);
    for name in names {
        let version = command(&project, name.to_str().unwrap(), "--version").succeeds();
        assert!(version.starts_with("olsycl++ ") && !version.contains("Intel"), "{version}");
    }
}

#[test]
fn a_gpus_macro_is_not_left_undefined_in_silence() {
    let project = Workspace::of(VENDORS);
    let args = "-fsycl -fsycl-targets=nvptx64-nvidia-cuda -fsyntax-only plain.c";
    let output = command(&project, "clang++", args).succeeds();
    assert_mentions(&output, &["with __SPIR__ defined and not __NVPTX__"]);
}

#[test]
fn a_stand_in_is_never_taken_for_clang() {
    let project = Workspace::of(VENDORS);
    let itself = project.prefix.join(COMPAT).join("bin/clang++");
    let output = command(&project, "icpx", "-c plain.c").env("OLSYCL_CLANG", itself).fails();
    assert_mentions(&output, &["that is olsycl itself"]);
}
