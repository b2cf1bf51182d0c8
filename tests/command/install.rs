//! `make install`, and the demo from what it installs.

use test_support::{Run, assert_mentions, checkout, command, tempdir};

#[test]
fn an_install_that_has_moved_builds_and_runs_the_demo() {
    let folder = tempdir().unwrap();
    let (prefix, moved) = (folder.path().join("it's here"), folder.path().join("déjà vu"));
    // The stage is built already, and other tests are using it.
    command("make")
        .current_dir(checkout())
        .args(["--assume-old=build", "install", &format!("PREFIX={}", prefix.display())])
        .succeeds();
    std::fs::rename(prefix, &moved).unwrap();

    let demo = folder.path().join("demo");
    let source = checkout().join("examples/mandelbrot.cpp");
    command(moved.join("bin/olsycl++")).arg("-O2").arg(source).arg("-o").arg(&demo).succeeds();
    assert_mentions(
        &command(&demo).env_clear().succeeds(),
        &["@@@@@@@@", "Device: ", "Kernel time"],
    );
    assert!(moved.join("lib/olsycl/compat/libLLVMOffload.so.22.1").exists());
    assert!(moved.join("lib/pkgconfig/olsycl.pc").exists());
}
