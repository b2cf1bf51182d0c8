//! `olsycl++` as a program of its own, so that a build that only compiles kernels need not build
//! the runtime.

fn main() -> std::process::ExitCode {
    compiler_driver::main("olsycl++".as_ref(), std::env::args_os().skip(1).collect())
}
