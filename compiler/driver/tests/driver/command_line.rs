//! It behaves as clang does.

use crate::project::{ONE_KERNEL, Project};
use llvm_install::MAJOR;
use std::fs::{self, File};
use test_support::{Run, assert_mentions};

#[test]
fn each_mode_writes_what_clang_would() {
    let project = Project::with(ONE_KERNEL);
    project.write_kernels("sub/b.x.cc", ONE_KERNEL);
    project.compiler("-fsyntax-only a.cpp").succeeds();
    assert!(!project.path("a.o").exists());
    project.compiler("-fsycl -I. -c a.cpp sub/b.x.cc").succeeds();
    assert_eq!(project.images("b.x.o").len(), 1);

    project.compiler("-S a.cpp").succeeds();
    project.compiler("-c a.s -o from_assembly.o").succeeds();
    assert_eq!(project.images("from_assembly.o"), project.images("a.o"));

    project.write("flags.rsp", "\u{feff}-x c++ -c -\r\n-o 'from stdin.o'\r\n");
    project.compiler("@flags.rsp").stdin(File::open(project.path("a.cpp")).unwrap()).succeeds();
    assert_eq!(project.images("from stdin.o")[0].kernels.len(), 1);

    for line in ["-c a.cpp -o a.cpp", "a.cpp -o ./a.cpp", "a.o -o a.o"] {
        assert_mentions(&project.compiler(line).fails(), &["would overwrite the input"]);
    }
    assert_mentions(&project.read("a.cpp"), &[ONE_KERNEL]);
}

#[test]
fn preprocessed_text_changes_with_device_only_code() {
    let text = |value: u32| {
        let code = format!("#ifdef __SYCL_DEVICE_ONLY__\nint n = {value};\n#endif\n{ONE_KERNEL}");
        Project::with(&code).compiler("-E a.cpp").succeeds()
    };
    assert_mentions(&text(1), &[ONE_KERNEL]);
    assert_eq!(text(1), text(1));
    assert_ne!(text(1), text(2));
}

#[test]
fn depfiles_list_both_passes_inputs_and_nothing_else() {
    let project = Project::with(&format!(
        "#ifdef __SYCL_DEVICE_ONLY__\n#include \"the device.h\"\n#else\n#include \"host.h\"\n#endif\n\
         {ONE_KERNEL}"
    ));
    project.write("the device.h", "");
    project.write("out/.keep", "");
    project.write("host.h", "");
    let inputs = "a.cpp \\\n  launch.hpp \\\n  host.h \\\n  the\\ device.h\n";
    project.compiler("-c a.cpp -MMD -MP -o out/x.o").succeeds();
    let phony = "launch.hpp:\nhost.h:\nthe\\ device.h:\n";
    assert_eq!(project.read("out/x.d"), format!("out/x.o: {inputs}{phony}"));
    assert_eq!(project.compiler("-MM a.cpp -MT goal").succeeds(), format!("goal: {inputs}"));
    project.compiler("-c a.cpp -MD -MF all.d").succeeds();
    assert_mentions(&project.read("all.d"), &["a.o: a.cpp", "kernel_entry.hpp"]);
    assert!(!project.read("all.d").contains("olsycl-"));
}

#[test]
fn output_is_reproducible() {
    let object = || {
        let project = Project::with(ONE_KERNEL);
        let mut map = std::ffi::OsString::from("-ffile-prefix-map=");
        map.push(project.path("=src/"));
        let mut compiler = project.compiler("-g -c -fdebug-compilation-dir=.");
        compiler.arg(map).arg(project.path("a.cpp")).succeeds();
        fs::read(project.path("a.o")).unwrap()
    };
    assert!(object() == object());
}

#[test]
fn sources_without_sycl_need_no_runtime() {
    let project = Project::new();
    project.write(
        "main.cpp",
        "extern \"C\" int seven(); __float128 q; int main() { return seven() - 7; }",
    );
    project.write("seven.c", "int seven(void) { int class = 7; return class; }");
    project.write("empty.S", "#define NOTHING\n.section .note.GNU-stack,\"\",%progbits\n");
    project.compiler("-std=c++11 -Werror main.cpp empty.S -x c seven.c").succeeds();
    project.program("a.out").succeeds();
    assert!(!project.read("a.out").contains("libolsycl.so"));
}

#[test]
fn nostdlib_links_the_runtime_only_on_request() {
    let project = Project::with(ONE_KERNEL);
    project.compiler("-c -fPIC --targets=cuda -MD a.cpp").succeeds();
    assert_mentions(&project.read("a.d"), &["a.o: a.cpp"]);
    for (flags, is_linked) in [("", true), ("-nostdlib", false), ("-nostdlib -lolsycl", true)] {
        project.compiler(&format!("-shared a.o {flags} -o a.so")).succeeds();
        assert_eq!(project.read("a.so").contains("libolsycl.so"), is_linked, "{flags}");
        assert_eq!(project.images("a.so"), project.images("a.o"));
    }
}

#[test]
fn modules_and_preprocessed_sources_hold_no_kernels() {
    let project = Project::with(ONE_KERNEL);
    let module =
        |code| format!("module;\n#include \"launch.hpp\"\nexport module m;\nexport {code}");
    project.write("m.cppm", &module("template <class T> void f(T *p) { if constexpr (sizeof *p > 1) launch([=] { *p = 1; }); }"));
    project.compiler("-std=c++20 --precompile m.cppm").succeeds();
    project.write("fine.cpp", "import m;\nvoid g(char *p) { f(p); }");
    project.compiler("-std=c++20 -fmodule-file=m=m.pcm -c fine.cpp m.pcm").succeeds();

    project.write("user.cpp", "import m;\nvoid g(int *p) { f(p); }");
    project.write("k.cppm", &module(ONE_KERNEL));
    project.compiler("-E a.cpp -o a.ii").succeeds();
    for source in ["user.cpp -fmodule-file=m=m.pcm", "k.cppm", "a.ii"] {
        let output = project.compiler(&format!("-std=c++20 -c {source} -o out.o")).fails();
        assert_mentions(&output, &["error: a kernel cannot come from a C++ module or from"]);
        assert!(!project.path("out.o").exists());
    }
}

#[test]
fn other_compilers_flags_get_one_note() {
    let flags = "-c a.cpp -fsycl -fsycl-unnamed-lambda -fsycl-targets=spir64 -Xsycl-target-backend \
                 --offload-arch=sm_80 -fsycl-device-code-split=per_kernel -fp-model=precise -qopenmp \
                 --acpp-targets=omp -Werror";
    let output = Project::with(ONE_KERNEL).compiler(flags).succeeds();
    assert_eq!(output.lines().count(), 1, "{output}");
    assert_mentions(&output, &["note: ignoring -fsycl-targets=spir64, -Xsycl-target-backend, "]);
}

#[test]
fn a_missing_openmp_library_is_named() {
    // A clang that is moved finds none of the libraries that were installed beside it.
    let project = Project::new();
    let clang = test_support::llvm_tool("clang++");
    test_support::copy_program(clang.get_program().as_ref(), &project.path("clang++"));
    project.write("a.cpp", "#include <omp.h>");
    project.write("b.cpp", "int main() {}");
    for (args, file) in [("-c a.cpp -nostdinc", "no omp.h"), ("b.cpp --sysroot=.", "no libomp.so")]
    {
        let mut compiler = project.compiler(&format!("-fopenmp {args}"));
        let output = compiler.env("OLSYCL_CLANG", project.path("clang++")).fails();
        assert_mentions(&output, &[file, &format!("libomp-{MAJOR}-dev")]);
    }
}

#[test]
fn failures_name_their_cause() {
    let project = Project::with(ONE_KERNEL);
    let output = project.compiler("-c a.cpp").env("OLSYCL_CLANG", "no-such-clang").fails();
    assert_mentions(&output, &["(no-such-clang)", &format!("the package clang-{MAJOR}")]);
    assert_mentions(&project.compiler("-c gone.cpp").fails(), &["no such file", "gone.cpp"]);
    assert_mentions(&project.compiler("-c a.cpp -std=gnu++14").fails(), &["needs C++17"]);
    assert_mentions(&project.compiler("-c a.cpp -fnonsense").fails(), &["'-fnonsense'"]);
    assert_mentions(&project.compiler("").fails(), &["no input files"]);
}

#[test]
fn queries_are_answered() {
    let project = Project::new();
    let clang = format!("clang version {MAJOR}");
    assert_mentions(&project.compiler("--version").succeeds(), &["olsycl++ 0.", &clang]);
    assert_mentions(&project.compiler("-v").succeeds(), &[&clang]);
    assert_mentions(&project.compiler("--help").succeeds(), &["--targets"]);
}
