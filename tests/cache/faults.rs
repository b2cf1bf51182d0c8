//! Whatever goes wrong with the cache costs only time.

use crate::user::{KERNELS, User, set_age};
use std::fs::{self, File};
use std::process::Stdio;
use test_support::{Run, assert_mentions};

#[test]
fn parallel_cold_starts_compile_each_kernel_once() {
    let user = User::new();
    let start = |_| user.program().stdout(Stdio::piped()).spawn().unwrap();
    for program in (0..8).map(start).collect::<Vec<_>>() {
        assert_eq!(program.wait_with_output().unwrap().stdout, b"1 7\n");
    }
    assert_eq!((user.compiles(), user.entries().len()), (KERNELS, KERNELS));
}

#[test]
fn a_stopped_compile_does_not_hang_the_others() {
    let user = User::new();
    user.run();
    let entry = &user.entries()[0];
    fs::remove_file(entry).unwrap();
    let lock = File::create(entry.with_extension("lock")).unwrap();
    crate::user::set_mode(&entry.with_extension("lock"), 0o600);
    lock.lock().unwrap();
    assert_eq!([user.run(), user.run()], [1, 0]);
}

#[test]
fn truncated_altered_and_swapped_entries_are_compiled_again() {
    let user = User::new();
    user.run();
    let entries = user.entries();
    let [whole, other] = [0, 1].map(|index| fs::read(&entries[index]).unwrap());
    let altered = |at: usize| [&whole[..at], &[!whole[at]], &whole[at + 1..]].concat();
    let last = whole.len() - 1;
    let longer = [&whole[..], b"\0"].concat();
    for bad in [vec![], whole[..last].into(), longer, altered(0), altered(last / 2), other] {
        fs::write(&entries[0], bad).unwrap();
        assert_eq!([user.run(), user.run()], [1, 0]);
    }
}

#[test]
fn a_full_disk_keeps_nothing() {
    let user = User::new();
    assert_eq!(user.compiles_of(&mut user.program_with("full-disk")), KERNELS);
    assert!(user.entries().is_empty());
}

#[test]
fn a_read_only_cache_serves_what_it_has() {
    let user = User::new();
    user.run();
    fs::remove_file(&user.entries()[0]).unwrap();
    assert_eq!(user.compiles_of(&mut user.program_with("read-only")), 1);
    assert_eq!(user.entries().len(), KERNELS - 1);
}

#[test]
fn programs_run_without_a_cache() {
    let user = User::new();
    fs::write(user.path("cache"), "a file").unwrap();
    assert_eq!(user.run(), KERNELS);
    // Neither of these may be taken as relative to wherever the program happens to run.
    let mut homeless = user.program();
    homeless.env_remove("OLSYCL_CACHE_DIR").env("XDG_CACHE_HOME", "here").env("HOME", "here");
    assert_eq!(user.compiles_of(&mut homeless), KERNELS);
    assert!(!user.path("here").exists());
}

#[test]
fn what_a_killed_writer_leaves_is_ignored_and_later_removed() {
    let user = User::new();
    user.program_with("killed-writer").fails();
    assert_eq!((user.compiles(), user.entries().len()), (1, 2), "a lock and a draft");
    assert_eq!(user.run(), KERNELS);

    user.entries().iter().for_each(|file| set_age(file, 2));
    set_age(&user.path("cache/code/tally"), 2);
    assert_eq!(user.command(&crate::user::built("program2")).succeeds(), "2 7\n");
    assert!(user.entries().iter().all(|file| file.extension().is_none()));
    user.compiles();
    assert_eq!(user.run(), 0);
}

#[test]
fn a_killed_code_generator_is_run_once_more() {
    let user = User::new();
    let message = ["the code generator was killed"];
    assert_mentions(&user.program().env("FAULT", "killed-workers").fails(), &message);
    assert_eq!((user.starts(), user.compiles(), user.entries().len()), (1, 2, 0));
    user.before_each_start("kill -KILL $$");
    assert_mentions(&user.program().fails(), &message);
    user.before_each_start("mkdir once 2>/dev/null && kill -KILL $$");
    assert_eq!(user.compiles_of(user.program().env("OLSYCL_CACHE_MIB", "0")), KERNELS);
    assert_eq!(user.compiles_of(user.program().env("FAULT", "killed-worker")), KERNELS + 1);
}

#[test]
fn a_code_generator_that_cannot_start_says_why() {
    let user = User::new();
    user.before_each_start("echo 'libLLVM.so: no such file' >&2; exit 127");
    assert_mentions(&user.program().fails(), &["cannot run the code generator", "libLLVM.so: no"]);
}

#[test]
fn a_kernel_runs_scalar_if_its_vector_code_cannot_be_compiled() {
    let user = User::new();
    let mut program = user.program();
    assert_mentions(&program.env("FAULT", "crashes").fails(), &["the code generator crashed"]);
    user.compiles();
    program.env_remove(device_image::job::NO_FALLBACK_VARIABLE);
    assert_eq!((user.compiles_of(&mut program), user.starts()), (2 * KERNELS, 2));
    assert_eq!(user.run(), 0);
}
