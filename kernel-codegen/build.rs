//! Compiles the C++ shim over LLVM, and the device libraries that the helper carries as bitcode.

use std::path::{Path, PathBuf};
use std::process::Command;

fn main() {
    let variable = |name| PathBuf::from(std::env::var_os(name).expect(name));
    let (llvm, out) = (variable("LLVM_SYS_221_PREFIX"), variable("OUT_DIR"));
    println!("cargo::rerun-if-env-changed=LLVM_SYS_221_PREFIX");
    let clang = |source: &str, product: &Path| {
        println!("cargo::rerun-if-changed={source}");
        let mut command = Command::new(llvm.join("bin/clang"));
        command.args(["-Wall", "-Wextra", "-c", source, "-o"]).arg(product);
        command
    };

    let shim = out.join("shim.o");
    run(clang("src/llvm/shim.cpp", &shim)
        .args(["-std=c++17", "-fPIC", "-fno-exceptions", "-isystem"])
        .arg(llvm.join("include")));
    run(Command::new(llvm.join("bin/llvm-ar")).arg("rcs").arg(out.join("libshim.a")).arg(&shim));
    println!("cargo::rustc-link-search=native={}", out.display());
    println!("cargo::rustc-link-lib=static=shim");
    println!("cargo::rustc-link-lib=stdc++");

    let library = |name: &str| {
        let mut command = clang(&format!("library/{name}.c"), &out.join(format!("{name}.bc")));
        command.args(["-O2", "-emit-llvm", "-fno-builtin", "-fno-math-errno", "-ffp-contract=off"]);
        command
    };
    let portable = ["--target=nvptx64-nvidia-cuda", "-nogpulib"];
    run(library("portable").args(portable));
    println!("cargo::rerun-if-changed=library/complex.inc");
    run(library("complex").args(portable));
    println!("cargo::rerun-if-env-changed=LIBCLC_DIR");
    let libclc = std::env::var_os("LIBCLC_DIR").map_or("/usr/lib/clc".into(), PathBuf::from);
    run(library("cuda")
        .args(portable)
        .args(["-Wno-linker-warnings", "-Xclang", "-mlink-builtin-bitcode", "-Xclang"])
        .arg(libclc.join("nvptx64--.bc")));
    run(library("lockstep").arg("-ffreestanding").args(portable));
    run(library("cpu").arg("-fPIC"));
}

fn run(command: &mut Command) {
    let status = command.status().unwrap_or_else(|e| panic!("cannot run {command:?}: {e}"));
    assert!(status.success(), "{command:?} failed");
}
