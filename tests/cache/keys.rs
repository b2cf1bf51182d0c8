//! Whatever could change the code changes the key.

use crate::user::{KERNELS, User, built};
use std::fs;
use std::time::SystemTime;
use test_support::{HELPER, Run, copy_program, llvm, stage};

#[test]
fn settings_the_processor_and_llvm_are_in_the_key() {
    let user = User::new();
    assert_eq!([user.run(), user.run()], [KERNELS, 0]);
    assert_eq!(user.compiles_of(user.program().env("OLSYCL_CPU_LANES", "1")), KERNELS);
    assert_eq!(user.compiles_of(&mut user.program_with("other-processor")), KERNELS);

    let with_libraries =
        || user.compiles_of(user.program().env("LD_LIBRARY_PATH", user.path("prefix")));
    assert_eq!(with_libraries(), 0);
    fs::write(user.path("prefix").join(llvm::LIBRARY), "another LLVM").unwrap();
    assert_eq!(with_libraries(), KERNELS);
}

#[test]
fn an_edited_external_function_is_compiled_again() {
    let user = User::new();
    user.run();
    assert_eq!(user.command(&built("program2")).succeeds(), "2 7\n");
}

#[test]
fn builds_of_the_code_generator_differ_whatever_their_dates() {
    let user = User::new();
    let mut helper = fs::read(stage().join(HELPER)).unwrap();
    let entries_with = |helper: &[u8], date| {
        fs::write(user.path("build"), helper).unwrap();
        fs::File::open(user.path("build")).unwrap().set_modified(date).unwrap();
        fs::remove_file(user.helper()).unwrap();
        copy_program(&user.path("build"), &user.helper());
        user.run();
        user.entries().len()
    };
    assert_eq!(entries_with(&helper, SystemTime::now()), KERNELS);
    assert_eq!(entries_with(&helper, SystemTime::UNIX_EPOCH), KERNELS);
    let note = [&3u32.to_ne_bytes()[..], b"GNU\0"].concat();
    let build_id = helper.windows(note.len()).position(|bytes| bytes == note).unwrap() + note.len();
    helper[build_id] ^= 1;
    assert_eq!(entries_with(&helper, SystemTime::UNIX_EPOCH), 2 * KERNELS);
}
