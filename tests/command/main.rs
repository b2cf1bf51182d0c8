//! The `olsycl` command and the Makefile's install, as a user meets them.

mod descriptors;
mod install;
mod stored;

use std::path::PathBuf;
use test_support::{Run, assert_mentions, checkout, olsycl, stub_cuda};

fn stored(name: &str) -> PathBuf {
    checkout().join("tests/stored").join(name)
}

#[test]
fn devices_lists_the_cpu_and_says_why_a_back_end_has_none() {
    let listed = olsycl().arg("devices").env("OLSYCL_DEVICES", "cpu").succeeds();
    assert_mentions(&listed, &["cpu", "compute units", "No CUDA device", "OLSYCL_DEVICES"]);
    let with_gpu =
        olsycl().args(["devices", "--names"]).env("LD_LIBRARY_PATH", stub_cuda()).succeeds();
    assert_mentions(&with_gpu, &["cuda:0\n", "cpu\n"]);
    assert_mentions(&olsycl().arg("devices").env("OLSYCL_DEVICES", "tpu").fails(), &["tpu"]);
}
