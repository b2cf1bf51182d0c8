//! Our header and library have the ABI of LLVM 22's.

use crate::support::{LLVM, Library, compat_folder};
use llvm_install::{MAJOR, OFFLOAD_LIBRARY};
use std::collections::BTreeSet;
use std::path::Path;
use test_support::{Run, assert_mentions, llvm_tool};

/// Each item that bindgen makes of the header: types, constants, functions, and a block with the
/// size, alignment and offsets of each struct.
fn declarations(library: Library) -> BTreeSet<String> {
    let bindings = bindgen::builder()
        .header(library.include_folder().join("OffloadAPI.h").to_str().unwrap())
        .clang_args(["-include", "stdbool.h", "-I", &format!("{LLVM}/lib/clang/{MAJOR}/include")])
        .detect_include_paths(false)
        .allowlist_item("(ol|OL_).*")
        .generate_comments(false)
        .prepend_enum_name(false)
        .generate()
        .unwrap()
        .to_string();
    let mut items: Vec<String> = Vec::new();
    for line in bindings.lines() {
        match items.last_mut() {
            Some(item) if item.ends_with(']') || line.starts_with([' ', '}', '>']) => *item += line,
            _ => items.push(line.to_owned()),
        }
    }
    items.into_iter().collect()
}

#[test]
fn every_size_offset_value_and_signature_is_upstreams() {
    let (ours, theirs) = (declarations(Library::Ours), declarations(Library::Upstream));
    let count = |part| theirs.iter().filter(|item| item.contains(part)).count();
    assert_eq!(count("pub fn ol"), 70);
    assert_eq!(count("Offset of field"), 37);
    assert_eq!(count("pub const OL_ERRC_"), 27);
    assert_eq!(Vec::from_iter(ours.symmetric_difference(&theirs)), Vec::<&String>::new());
}

fn exports(library: &Path) -> BTreeSet<String> {
    let mut nm = llvm_tool("llvm-nm");
    let symbols = nm.args(["--dynamic", "--defined-only", "-j"]).arg(library).succeeds();
    symbols.lines().filter(|symbol| symbol.starts_with("ol")).map(String::from).collect()
}

#[test]
fn the_compatibility_library_exports_upstreams_symbols_at_their_version() {
    let name = OFFLOAD_LIBRARY;
    let theirs = exports(&Path::new(LLVM).join("lib").join(name));
    assert_eq!(theirs.iter().filter(|symbol| symbol.ends_with("@@VERS1.0")).count(), 70);
    assert!(exports(&compat_folder().join(name)).is_superset(&theirs));
}

#[test]
fn upstreams_own_tool_lists_the_cpu() {
    let mut tool = llvm_tool("llvm-offload-device-info");
    let output = tool.env("LD_LIBRARY_PATH", compat_folder()).succeeds();
    let words = output.split_whitespace().collect::<Vec<_>>().join(" ");
    assert_mentions(&words, &["Platform Name: CPU", "Type: CPU", "Native Vector Width For Half"]);
}

#[test]
fn the_cpu_reports_the_back_end_that_it_is_told_to() {
    let listed = |choice| {
        let mut tool = llvm_tool("llvm-offload-device-info");
        tool.env("LD_LIBRARY_PATH", compat_folder()).env("OLSYCL_DEVICES", "cpu");
        tool.env("OLSYCL_CPU_BACKEND", choice).outcome().0
    };
    for (choice, backend) in [("CUDA", "CUDA"), ("unknown", "UNKNOWN")] {
        assert_mentions(&listed(choice), &[&format!("Platform Backend: {backend}")]);
    }
    assert_mentions(&listed("tpu"), &["OLSYCL_CPU_BACKEND is \"tpu\"; give level_zero"]);
}

#[test]
fn the_headers_are_strict_c_under_either_path_and_in_any_order() {
    let mut clang = llvm_tool("clang");
    clang.args(["-std=c99", "-pedantic-errors", "-Wall", "-Werror", "-fsyntax-only", "-xc"]);
    for header in ["offload/OffloadInitialAPI.h", "OffloadAPI.h", "offload/OffloadAPI.h"] {
        clang.args(["-include", header]);
    }
    clang.arg("-I").arg(Library::Ours.include_folder()).arg("/dev/null").succeeds();
}
