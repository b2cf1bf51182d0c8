//! `olsycl++` as CMake's compiler, and `find_package(olsycl)` beside other compilers.

use crate::editors::clangd_accepts;
use crate::workspace::Workspace;
use std::process::Command;
use test_support::{Run, assert_mentions, checkout, images_in, llvm_tool};

const FEATURES: &str = "tests/build_systems/features";
const MAKEFILES: &str = "Unix Makefiles";
const IPO: &str = "-DCMAKE_BUILD_TYPE=Release -DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON";

struct Build {
    project: Workspace,
    cmake: String,
}

impl Build {
    fn of(project: Workspace) -> Self {
        Self { project, cmake: "cmake".into() }
    }

    /// With the latest CMake, which `make test-slow` installs.
    fn newest(project: Workspace) -> Self {
        Self {
            project,
            cmake: checkout().join("target/tools/cmake/bin/cmake").display().to_string(),
        }
    }

    fn cmake(&self, args: &str) -> Command {
        self.project.command(&self.cmake, args)
    }

    fn configure(&self, compiler: &str, generator: &str, options: &str) -> String {
        let args = format!("-B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON {options}");
        let output = self.cmake(&args).args(["-G", generator]).env("CXX", compiler).succeeds();
        assert!(!output.contains("Warning") && !output.contains("- failed"), "{output}");
        output
    }

    /// Builds, and gives the number of objects compiled. A second build must do nothing.
    fn build(&self) -> usize {
        let output = self.cmake("--build build").succeeds();
        assert!(!output.contains("warning"), "{output}");
        let again = self.cmake("--build build").succeeds();
        assert!(!again.contains("Building") && !again.contains("Linking"), "{again}");
        output.matches("Building C").count()
    }

    fn check_features(&self) {
        self.build();
        assert_eq!(self.project.run("build/app"), "kernel 6, threads 3 and 3\n");

        self.cmake("--install build --prefix installed").succeeds();
        assert_eq!(self.project.run("installed/bin/app"), "kernel 6, threads 3 and 3\n");
        let dynamic = self.installed_dynamic_section();
        // An empty entry would have the loader search the current folder.
        assert!(["[:", "::", ":]"].iter().all(|empty| !dynamic.contains(empty)), "{dynamic}");
    }

    fn installed_dynamic_section(&self) -> String {
        self.project.command("readelf", "-d installed/bin/app").succeeds()
    }

    fn has_finished_code(&self, program: &str) -> bool {
        images_in(&self.project.path(program)).iter().any(|image| !image.code.is_empty())
    }
}

#[test]
fn olsycl_is_the_projects_compiler() {
    let build = Build::of(Workspace::of(FEATURES));
    let output = build.configure("olsycl++", "Ninja", IPO);
    assert_mentions(&output, &["identification is Clang", "ABI info - done"]);
    build.check_features();
    clangd_accepts(&build.project, "main.cpp");
}

#[test]
fn add_sycl_to_target_works_beside_gcc() {
    let build = Build::of(Workspace::of(FEATURES));
    build.configure("g++", MAKEFILES, "-DCMAKE_BUILD_TYPE=Debug -DOLSYCL_TARGETS=cuda");
    build.check_features();
    assert!(build.has_finished_code("build/app"));
    clangd_accepts(&build.project, "main.cpp");
}

#[test]
fn a_program_that_gcc_links_has_finished_code_and_finds_the_runtime() {
    let build = Build::of(Workspace::of(FEATURES).with_moved_install());
    build.configure("g++", MAKEFILES, &format!("{IPO} -DOLSYCL_TARGETS=cuda"));
    build.check_features();
    assert_mentions(&build.installed_dynamic_section(), &["[$ORIGIN:"]);
    assert!(build.has_finished_code("build/app"));
}

#[test]
fn the_example_builds_from_a_moved_install_and_through_ccache() {
    let build = Build::of(Workspace::of("examples/cmake").with_moved_install());
    build.configure("g++", MAKEFILES, "-DCMAKE_CXX_COMPILER_LAUNCHER=ccache");
    assert_eq!(build.build(), 3);
    assert_eq!(build.project.run("build/app"), "The dot product is 32.\n");
    assert_mentions(&build.project.run("build/devices"), &["Virtual Host Device"]);
    assert!(!build.has_finished_code("build/app"));

    build.cmake("-B build -DOLSYCL_TARGETS=cuda:sm_80;cuda").succeeds();
    assert_eq!(build.build(), 1);
    assert!(build.has_finished_code("build/app"));
    build.cmake("-B build -DOLSYCL_TARGETS=").succeeds();
    build.project.command("ccache", "--zero-stats").succeeds();
    assert_eq!(build.build(), 1);
    let counts = build.project.command("ccache", "--print-stats").succeeds();
    assert_mentions(&counts, &["\ncache_miss\t0\n"]);
    assert!(
        counts.contains("_cache_hit\t1\n") && !build.has_finished_code("build/app"),
        "{counts}"
    );
}

#[test]
fn versions_and_mistakes_are_told_apart() {
    let project = Workspace::of("examples/cmake");
    let configure = |body: &str| {
        let start = "cmake_minimum_required(VERSION 3.21)\nproject(p NONE)\n";
        project.write("CMakeLists.txt", &format!("{start}{body}\n"));
        project.command("cmake", "-B build -U olsycl_DIR")
    };
    let version = env!("CARGO_PKG_VERSION");
    for (request, found) in [
        (format!("{version} EXACT"), true),
        ("0.0.1".into(), true),
        (format!("0.0.1...{version}"), true),
        (format!("0.0.1...<{version}"), false),
        ("99".into(), false),
    ] {
        let (output, success) =
            configure(&format!("find_package(olsycl {request} REQUIRED)")).outcome();
        assert_eq!(success, found, "{request}: {output}");
    }
    for (call, message) in [
        ("app", "Usage: add_sycl_to_target(TARGET"),
        ("TARGET gone", "no target called gone"),
        ("TARGET app", "needs the language CXX"),
    ] {
        let body =
            format!("find_package(olsycl)\nadd_custom_target(app)\nadd_sycl_to_target({call})");
        assert_mentions(&configure(&body).fails(), &[message]);
    }
}

fn clang() -> String {
    llvm_tool("clang++").get_program().to_str().unwrap().into()
}

/// The settings that the quick tests leave out, and the link's depfile of newer CMake.
fn other_settings(build: fn(Workspace) -> Build, generator: &str) {
    const DEBUG: &str = "-DCMAKE_BUILD_TYPE=Debug -DOLSYCL_TARGETS=cuda";
    for (compiler, options) in [
        ("olsycl++", DEBUG),
        ("olsycl c++", IPO),
        ("g++", IPO),
        ("ccache g++", DEBUG),
        ("ccache g++", IPO),
        (&clang(), IPO),
        (&clang(), DEBUG),
    ] {
        println!("{compiler} {options}");
        let build = build(Workspace::of(FEATURES));
        build.configure(
            compiler,
            generator,
            &format!("{options} -DCMAKE_NINJA_FORCE_RESPONSE_FILE=ON --no-warn-unused-cli"),
        );
        build.check_features();
        assert_eq!(build.has_finished_code("build/app"), options == DEBUG);
    }
    let shared = build(Workspace::of("examples/cmake"));
    shared.configure("g++", generator, "-DBUILD_SHARED_LIBS=ON -DCMAKE_CXX_STANDARD=20");
    shared.build();
    shared.project.run("build/app");
}

#[test]
#[ignore = "run by make test-build-systems"]
fn other_settings_with_makefiles() {
    other_settings(Build::of, MAKEFILES);
}

#[test]
#[ignore = "run by make test-build-systems"]
fn other_settings_with_ninja_and_the_newest_cmake() {
    other_settings(Build::newest, "Ninja");
}

#[test]
#[ignore = "run by make test-build-systems"]
fn sycl_sources_are_scanned_and_linked_with_modules() {
    let build = Build::newest(Workspace::of("tests/build_systems/modules"));
    build.configure("olsycl++", "Ninja", "");
    build.build();
    build.project.run("build/app");
}

#[test]
#[ignore = "run by make test-build-systems"]
fn the_mpi_example_builds() {
    let build = Build::of(Workspace::of("examples/mpi"));
    build.configure("g++", "Ninja", "");
    build.build();
    assert_mentions(
        &crate::mpi::mpirun(&build.project, "-n 2 build/heat 8 1").succeeds(),
        &["result"],
    );
}
