//! Every source pays for `sycl.hpp`, so it must stay thin. `make bench` has the times.

use std::collections::BTreeSet;
use test_support::{Run, llvm_tool, stage};

/// Programs come to rely on whatever is here, so a header that is added stays for ever.
const STANDARD_HEADERS: &str = "algorithm array bit cassert cfloat chrono climits cmath cstddef \
    cstdint cstdio cstdlib cstring exception functional initializer_list iosfwd iostream iterator \
    limits map memory mutex new numeric optional span sstream stddef.h stdexcept stdint.h string \
    sys/types.h system_error tuple type_traits typeindex unordered_map utility variant vector";

/// A tenth above what they have.
const MAX_OWN_BYTES: usize = 625_000;

#[test]
fn sycl_hpp_brings_in_only_the_known_headers_and_little_text_of_its_own() {
    let include = stage().join("include");
    let text = llvm_tool("clang++")
        .args(["-std=c++20", "-E", "-dI", "-xc++", "-isystem"])
        .args([&include, &include.join("sycl/sycl.hpp")])
        .succeeds();
    let (mut ours, mut own_bytes, mut included) = (false, 0, BTreeSet::new());
    for line in text.lines() {
        if line.starts_with("# ") {
            ours = line.contains("/include/sycl/");
        } else if let Some(rest) = line.strip_prefix("#include <").filter(|_| ours) {
            included.extend(rest.split('>').next().filter(|name| !name.starts_with("sycl/")));
        } else if ours {
            own_bytes += line.trim().len();
        }
    }
    assert_eq!(included, STANDARD_HEADERS.split_whitespace().collect());
    assert!((MAX_OWN_BYTES / 2..MAX_OWN_BYTES).contains(&own_bytes), "{own_bytes} bytes");
}

#[test]
fn the_version_header_defines_every_feature_macro() {
    let include = stage().join("include");
    let macros = |header: &str| {
        let text = llvm_tool("clang++")
            .args(["-std=c++20", "-E", "-dM", "-xc++", "-isystem"])
            .args([&include, &include.join(header)])
            .succeeds();
        BTreeSet::from_iter(
            text.lines().filter(|line| line.starts_with("#define SYCL_")).map(String::from),
        )
    };
    let mut all = macros("sycl/sycl.hpp");
    // These stand for attributes.
    all.retain(|line| !line.contains("SYCL_EXTERNAL") && !line.contains("_FUNCTION_PROPERTY("));
    assert_eq!(macros("sycl/khr/split_headers/version.hpp"), all);
}
