//! Derives the crate's constants from the file `version`.

fn main() {
    let version = include_str!("version").trim();
    let (major, minor) = version.split_once('.').expect("the version is MAJOR.MINOR");
    let variable = format!("LLVM_SYS_{major}{minor}_PREFIX");
    let debian = format!("/usr/lib/llvm-{major}");
    let prefix = std::env::var(&variable).unwrap_or_else(|_| debian.clone());
    println!("cargo::rerun-if-env-changed={variable}");
    for (name, value) in [
        ("VERSION", version),
        ("MAJOR", major),
        ("VARIABLE", &variable),
        ("DEBIAN_PREFIX", &debian),
        ("BUILD_PREFIX", &prefix),
    ] {
        println!("cargo::rustc-env=OLSYCL_LLVM_{name}={value}");
    }
}
