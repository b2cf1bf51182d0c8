//! The formats that programs come in.

use crate::cuda::PTX;
use crate::support::*;
use offload_rt::{ErrorKind, Geometry, Program, Queue};
use test_support::{Run, checkout, llvm_tool, ptxas, tempdir};

/// A C source as bitcode (`-emit-llvm`) or as PTX (`-S`).
fn compile(source: &str, format: &str) -> Vec<u8> {
    let folder = tempdir().unwrap();
    let output = folder.path().join("program");
    llvm_tool("clang")
        .args(["--target=nvptx64-nvidia-cuda", "-march=sm_80", "--cuda-feature=+ptx78"])
        .args([
            "-nogpulib",
            "-ffreestanding",
            "-O2",
            if format == "-S" { "-S" } else { "-c" },
            format,
            "-o",
        ])
        .args([&output, &checkout().join("offload-rt/tests/runtime").join(source)])
        .succeeds();
    std::fs::read(output).unwrap()
}

fn assemble(ptx: &[u8], sm: u32) -> Vec<u8> {
    let folder = tempdir().unwrap();
    let (input, output) = (folder.path().join("in.ptx"), folder.path().join("out.cubin"));
    std::fs::write(&input, ptx).unwrap();
    ptxas().args([&format!("-arch=sm_{sm}"), "-o"]).args([&output, &input]).succeeds();
    std::fs::read(output).unwrap()
}

#[test]
fn bitcode_runs_on_the_cpu_and_loads_on_a_gpu() {
    let outcome = in_child(&[], || {
        let bitcode = compile("gpu_program.c", "-emit-llvm");
        let mut out = [0u32; 96];
        for device in [gpu(), cpu()] {
            assert!(
                Program::accepts(device, &bitcode)
                    && !Program::accepts(device, &bitcode[..bitcode.len() / 2])
            );
            let program = Program::from_binary(device, &bitcode).unwrap();
            assert_eq!(program.global("base").unwrap().size, 4);
            assert_refused(program.global("reverse"), ErrorKind::NotFound, "reverse");
            let (queue, kernel) = (Queue::new(device).unwrap(), program.kernel("reverse").unwrap());
            let groups = Geometry::Groups { count: [3, 1, 1], size: [32, 1, 1] };
            launch(&queue, &kernel, &[out.as_mut_ptr() as usize], groups).unwrap();
            queue.finish().unwrap();
        }
        assert_eq!(out, std::array::from_fn(|index| 70 + (index as u32 ^ 31)));
    });
    assert_eq!(outcome.launches().len(), 2, "the constructor and the kernel");
}

#[test]
fn under_perf_equal_programs_keep_their_variables_apart() {
    let cache = tempdir().unwrap();
    let cache = cache.path().to_str().unwrap();
    in_child(&[("PERF_BUILDID_DIR", cache), ("OLSYCL_CACHE_DIR", cache)], || {
        let bitcode = compile("gpu_program.c", "-emit-llvm");
        for _ in 0..2 {
            let programs = [(); 2].map(|()| Program::from_binary(cpu(), &bitcode).unwrap());
            let bases = programs.each_ref().map(|each| each.global("base").unwrap().address);
            assert!(bases.iter().all(|base| read(cpu(), *base as _, 4) == 70u32.to_ne_bytes()));
            assert!(!std::fs::read_to_string("/proc/self/maps").unwrap().contains("olsycl-kernel"));
        }
    });
}

#[test]
fn one_compile_serves_small_launches_of_every_group_size() {
    let cache = tempdir().unwrap();
    in_child(&[("OLSYCL_CACHE_DIR", cache.path().to_str().unwrap())], || {
        let compiles = || {
            let files = std::fs::read_dir(codegen_client::cache_dir().unwrap().join("code"));
            // Besides them, there are the imported bitcode and the tally.
            files.unwrap().count() - 2
        };
        let program = Program::from_binary(cpu(), &compile("group_size.c", "-emit-llvm")).unwrap();
        let (queue, kernel) = (Queue::new(cpu()).unwrap(), program.kernel("group_size").unwrap());
        assert_eq!((kernel.limits().max_group_size, compiles()), (8192, 0));
        drop(program);
        for width in [8, 8, 3, 64, 1, 7, 9, 3] {
            let mut out = vec![0u32; 4 * width];
            let groups = Geometry::Groups { count: [2, 1, 1], size: [width as u64, 2, 1] };
            queue
                .wait(launch(&queue, &kernel, &[out.as_mut_ptr() as usize], groups).unwrap())
                .unwrap();
            assert_eq!((out, compiles()), (vec![width as u32; 4 * width], 1));
        }
        // Queries have a version of their own, which is for groups of one row.
        assert_eq!((kernel.footprint().unwrap().static_local_bytes, compiles()), (0, 2));
    });
}

#[test]
fn a_gpu_takes_ptx_and_cubins_that_are_whole() {
    in_child(&[], || {
        let cubin = assemble(PTX, 90);
        for bytes in [PTX, &cubin] {
            let program = Program::from_binary(gpu(), bytes).unwrap();
            assert_eq!(program.kernel("mixed").unwrap().params().unwrap(), [0..1, 8..16, 16..18]);
            let answer = program.global("answer").unwrap();
            assert_eq!(read(cpu(), answer.address as _, answer.size), 42u32.to_ne_bytes());
            assert_refused(program.kernel("answer"), ErrorKind::NotFound, "answer");
            assert_refused(program.global("a\0b"), ErrorKind::NotFound, "global");
            assert_refused(Program::from_binary(cpu(), bytes), ErrorKind::InvalidBinary, "CPU");
        }
        assert!((0..cubin.len()).all(|length| !Program::accepts(gpu(), &cubin[..length])));
        let host_elf = std::fs::read("/bin/sh").unwrap();
        for (bytes, words) in [
            (&assemble(PTX, 80)[..], "sm_80"),
            (&assemble(PTX, 120), "sm_120"),
            (&host_elf, "not for an NVIDIA GPU"),
            (b"junk", "none of them"),
            (b"OLSYCLIM", "cut short"),
            (b".version 7.8 .target sm_80 .entry k(", "the stub cannot read"),
        ] {
            assert_refused(Program::from_binary(gpu(), bytes), ErrorKind::InvalidBinary, words);
        }
    });
}

#[test]
fn constructors_of_native_code_run_at_load() {
    let outcome = in_child(&[], || {
        let ptx = compile("gpu_program.c", "-S");
        for bytes in [&ptx, &assemble(&ptx, 90)] {
            let program = Program::from_binary(gpu(), bytes).unwrap();
            let [start, end] = ["__init_array_start", "__init_array_end"].map(|name| {
                let bytes = read(gpu(), program.global(name).unwrap().address as _, 8);
                u64::from_ne_bytes(bytes.try_into().unwrap())
            });
            assert_eq!(end - start, 16);
        }
    });
    assert_eq!(outcome.launches(), ["nvptx$device$init grid=1,1,1 block=1,1,1 shared=0 args="; 2]);
}
