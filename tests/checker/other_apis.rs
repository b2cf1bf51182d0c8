//! The checker under the Offload API and the Rust API.

use olsycl::{Device, DeviceMemory, Program, Queue, registry};
use std::fs::{self, File};
use test_support::{Run, assert_mentions, checkout, llvm_tool, on_cpu, stage, tempdir};

#[test]
fn a_kernel_without_descriptors_is_named_by_its_arguments() {
    let (folder, examples) = (tempdir().unwrap(), checkout().join("examples/offload"));
    let (program, library) = (folder.path().join("saxpy"), stage().join("lib"));
    let mut host = llvm_tool("clang");
    host.args(["-include", "stdbool.h", "-lolsycl", "-I"]).arg(stage().join("include"));
    host.arg("-L").arg(&library).args(["-Xlinker", "-rpath", "-Xlinker"]).arg(&library);
    host.arg(examples.join("saxpy.c")).arg("-o").arg(&program).succeeds();

    let correct = fs::read_to_string(examples.join("saxpy_kernel.c")).unwrap();
    let run = |source: &str| {
        let [text, bitcode] = ["kernel.c", "kernel.bc"].map(|name| folder.path().join(name));
        fs::write(&text, source).unwrap();
        let flags = ["--target=nvptx64", "-nogpulib", "-ffreestanding", "-O2", "-emit-llvm", "-c"];
        llvm_tool("clang").args(flags).arg(text).arg("-o").arg(&bitcode).succeeds();
        on_cpu(&program).env("OLSYCL_CHECK", "all").stdin(File::open(bitcode).unwrap()).outcome()
    };
    let (output, succeeded) = run(&correct);
    assert!(succeeded && !output.contains("olsycl:"), "{output}");
    let (output, succeeded) = run(&correct.replace("x[i]", "x[i + 1]"));
    let report = "kernel `saxpy`, work-item (1023), reads byte 4096 of argument 1, but argument 1 \
                  has 4096 bytes";
    assert!(!succeeded && output.contains(report), "{output}");
}

#[test]
fn a_launch_from_rust_fails() {
    const NAME: &str = "other_apis::a_launch_from_rust_fails";
    if std::env::var_os("OLSYCL_CHECK").is_none() {
        let mut child = on_cpu(std::env::current_exe().unwrap());
        child.args(["--exact", NAME]).env("OLSYCL_CHECK", "all").env("OLSYCL_PREFIX", stage());
        return assert_mentions(&child.fails(), &["work-item (4), reads byte 16 of", "1 passed"]);
    }
    let text = |name| fs::read_to_string(checkout().join("examples/rust").join(name)).unwrap();
    let (device, module) =
        (Device::best().unwrap(), test_support::assemble_spirv(&text("saxpy.spvasm")));
    // SAFETY: the module is our own.
    let program = unsafe { Program::load(device, &module) }.unwrap();
    let saxpy = program.dynamic_kernel(&registry::parse(&text("saxpy.json")).unwrap(), "Saxpy");
    let (queue, saxpy) = (Queue::new(device).unwrap(), saxpy.unwrap());
    let x = DeviceMemory::from_slice(device, &[3.0_f32; 4]).unwrap();
    let mut y = DeviceMemory::<f32>::zeroed(device, 5).unwrap();
    // SAFETY: the checker does not carry out the read past the end of `x`.
    let mut launch = |count| unsafe {
        saxpy.launch(&queue, count, [2.0_f32.into(), (&x).into(), (&mut y).into()]).unwrap();
        y.to_vec()
    };
    assert_eq!(launch(4).unwrap(), [6.0, 6.0, 6.0, 6.0, 0.0]);
    assert_mentions(&launch(5).unwrap_err().to_string(), &["OLSYCL_CHECK"]);
}
