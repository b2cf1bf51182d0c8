//! The names of other vendors' compilers, under which the install's compat folder links to this one.

use super::flags::matches;
use std::ffi::{OsStr, OsString};

const CXX_COMPILERS: &str = "icpx dpcpp clang++ acpp syclcc";
const C_COMPILERS: &str = "icx clang";
/// These optimise unless they are told a level, or to keep debug information.
const OPTIMISING: &str = "icpx dpcpp icx";

/// With this flag of clang's, a `.c` file is C, and the C++ library is not linked.
pub const C_DRIVER: &str = "--driver-mode=gcc";

/// Whether a program called `name` stands in for another compiler.
pub fn is_stand_in(name: &OsStr) -> bool {
    name.to_str().is_some_and(|name| matches(CXX_COMPILERS, name) || matches(C_COMPILERS, name))
}

/// The command line of `olsycl++` that means what `args` mean to the compiler called `name`.
pub fn command_line(name: &OsStr, args: Vec<OsString>) -> Vec<OsString> {
    if !is_stand_in(name) {
        return args;
    }
    let name = name.to_string_lossy();
    let has = |patterns| args.iter().any(|arg| matches(patterns, &arg.to_string_lossy()));
    let implied = [
        (true, "--compat"),
        (matches(C_COMPILERS, &name) && !has("-fsycl"), C_DRIVER),
        (matches(OPTIMISING, &name) && !has("-O* -g*"), "-O2"),
    ];
    let implied = implied.into_iter().filter(|(on, _)| *on).map(|(_, flag)| flag.into());
    // Builds give `-fno-sycl` to their sources without kernels, which get no device pass anyway.
    implied.chain(args.into_iter().filter(|arg| arg != "-fno-sycl")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_name_has_its_compilers_defaults() {
        for (line, meant) in [
            ("olsycl++ -fno-sycl a.c", "-fno-sycl a.c"),
            ("clang++ -fno-sycl a.c", "--compat a.c"),
            ("icpx a.c", "--compat -O2 a.c"),
            ("icpx -g a.c", "--compat -g a.c"),
            ("icx -O1 a.c", "--compat --driver-mode=gcc -O1 a.c"),
            ("clang -fsycl a.c", "--compat -fsycl a.c"),
        ] {
            let mut words = line.split(' ').map(OsString::from);
            let words = command_line(&words.next().unwrap(), words.collect());
            assert_eq!(words.join(OsStr::new(" ")), meant);
        }
    }
}
