//! oneDPL's algorithms, from the release on PyPI.

use test_support::{
    Run, assert_mentions, checkout, command, olsycl_cxx, on_cpu, on_simulator, tempdir,
};

#[test]
fn device_policies_sort_scan_and_reduce() {
    let folder = tempdir().unwrap();
    let program = folder.path().join("algorithms");
    olsycl_cxx()
        .args(["-O1", "-DONEDPL_USE_TBB_BACKEND=0", "-D_GLIBCXX_USE_TBB_PAR_BACKEND=0", "-isystem"])
        .args(
            ["target/tools/onedpl/files/include", "tests/build_systems/onedpl.cpp"]
                .map(|path| checkout().join(path)),
        )
        .arg("-o")
        .arg(&program)
        .succeeds();
    assert_mentions(&on_cpu(&program).arg("100003").succeeds(), &["right on the CPU"]);
    assert_mentions(&on_simulator(command(&program).arg("1009")).succeeds(), &["right on a GPU"]);
}
