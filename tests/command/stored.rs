//! Files that olsycl once wrote still open whole.

use crate::stored;
use test_support::{Run, assert_mentions, command, olsycl, olsycl_cxx, tempdir};

#[test]
fn a_registry_of_format_1_loses_nothing() {
    let text = std::fs::read_to_string(stored("registry-1.json")).unwrap();
    assert_eq!(
        olsycl().args(["inspect", "--json"]).arg(stored("registry-1.json")).succeeds(),
        text
    );
}

#[test]
#[cfg_attr(not(target_arch = "x86_64"), ignore = "the object is for x86-64")]
fn an_object_with_an_image_of_format_1_links_and_runs() {
    let folder = tempdir().unwrap();
    let program = folder.path().join("program");
    olsycl_cxx().arg(stored("object-1.o")).arg("-o").arg(&program).succeeds();
    assert_mentions(&command(program).succeeds(), &["last: 500"]);
}
