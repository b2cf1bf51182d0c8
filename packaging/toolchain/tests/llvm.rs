//! What a build says when the LLVM that it is given will not do.

use llvm_install::{MAJOR, VERSION};
use std::fs;
use std::os::unix::fs::PermissionsExt;
use test_support::{Run, assert_mentions, command, tempdir};

#[test]
fn a_missing_old_or_partial_llvm_is_named_before_anything_is_built() {
    let folder = tempdir().unwrap();
    let config = folder.path().join("my llvm/bin/llvm-config");
    let assert_refused = |fault| {
        let mut stage = command(env!("CARGO_BIN_EXE_stage"));
        let message = stage.arg("dev").current_dir(&folder).env("LLVM_PREFIX", "my llvm").fails();
        assert_mentions(
            &message,
            &[fault, &format!("apt-get install g++ clang-{MAJOR}"), "set LLVM_PREFIX"],
        );
        assert!(!folder.path().join("target").exists());
    };
    assert_refused("my llvm/bin/llvm-config is missing");

    fs::create_dir_all(config.parent().unwrap()).unwrap();
    for (version, fault) in [("14.0.6", "holds LLVM 14.0.6"), (VERSION, "clang++ is missing")] {
        fs::write(&config, format!("#!/bin/sh\necho {version}")).unwrap();
        fs::set_permissions(&config, fs::Permissions::from_mode(0o700)).unwrap();
        assert_refused(fault);
    }
}
