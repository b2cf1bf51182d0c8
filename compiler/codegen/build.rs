//! Compiles the C++ shim over LLVM, and the device libraries that the helper carries as bitcode.

use std::path::{Path, PathBuf};
use std::process::Command;

const LIBRARY_FLAGS: [&str; 7] = [
    "-O2",
    "-emit-llvm",
    "-fno-builtin",
    "-fno-math-errno",
    "-ffp-contract=off",
    "-fno-slp-vectorize",
    "-fno-convergent-functions",
];
const PORTABLE_FLAGS: [&str; 3] = ["--target=nvptx64-nvidia-cuda", "-nogpulib", "-ffreestanding"];

fn main() {
    println!("cargo::rerun-if-changed=library");
    let variable = |name| PathBuf::from(std::env::var_os(name).expect(name));
    let (llvm, out) = (PathBuf::from(llvm_install::BUILD_PREFIX), variable("OUT_DIR"));
    let tool = |name| Command::new(llvm.join("bin").join(name));
    let clang = |source: &str, product: &str| {
        let mut command = tool("clang");
        command.args(["-Wall", "-Wextra", "-c", source, "-o"]).arg(out.join(product));
        command
    };

    for name in ["shim", "vector_shim", "amd", "debug_info", "extract", "versions"] {
        println!("cargo::rerun-if-changed=src/llvm/{name}.cpp");
        let (source, object) = (format!("src/llvm/{name}.cpp"), format!("{name}.o"));
        // LLVM's headers take seconds to compile, and an edit of the libraries also leads here.
        if is_stale(&out.join(&object), &source) {
            run(clang(&source, &object)
                .args(["-std=c++17", "-fPIC", "-fno-exceptions", "-isystem"])
                .arg(llvm.join("include")));
        }
        run(tool("llvm-ar").current_dir(&out).args(["rcs", "libshim.a", &object]));
    }
    println!("cargo::rustc-link-search=native={}", out.display());
    println!("cargo::rustc-link-lib=static=shim");
    println!("cargo::rustc-link-lib=stdc++");
    // An LLVM outside the system's folders is not on the loader's path.
    println!("cargo::rustc-link-arg-bins=-Wl,-rpath,{}", llvm.join("lib").display());

    run(clang("library/cpu.c", "cpu.bc").args(LIBRARY_FLAGS).arg("-fPIC"));
    run(clang("library/stack.c", "stack.bc").args(LIBRARY_FLAGS).arg("-fPIC"));
    run(clang("library/updates.c", "updates.bc")
        .args(LIBRARY_FLAGS)
        .args(["-fPIC", "-fno-strict-aliasing"]));
    for (source, product, flags) in [
        ("library/portable.c", "portable.bc", None),
        ("library/complex.c", "complex.bc", None),
        ("library/cohorts.c", "cohorts.bc", None),
        ("library/lockstep.c", "lockstep.bc", None),
        ("library/maths/maths.c", "float.bc", Some("-DSINGLE")),
        ("library/maths/maths.c", "double.bc", None),
    ] {
        run(clang(source, product).args(LIBRARY_FLAGS).args(PORTABLE_FLAGS).args(flags));
    }
    run(tool("llvm-link").current_dir(&out).args(["float.bc", "double.bc", "-o", "maths.bc"]));
}

/// This script counts as a source, since it holds the flags and the path of LLVM.
fn is_stale(product: &Path, source: &str) -> bool {
    let modified = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
    let script = std::env::current_exe().expect("the build script has a path");
    modified(product) <= modified(source.as_ref()).max(modified(&script))
}

fn run(command: &mut Command) {
    let status = command.status().unwrap_or_else(|e| panic!("cannot run {command:?}: {e}"));
    assert!(status.success(), "{command:?} failed");
}
