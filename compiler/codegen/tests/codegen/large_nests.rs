//! Kernels with hundreds of loops in one nest, which the CPU compiles in a plainer way.

use crate::common::{Loaded, Memory, compile, native, run, source};
use device_image::cpu_abi::Grid;
use device_image::job::{Job, SourceKernel};
use kernel_desc::{Attributes, KernelInfo, ParamDesc, ParamKind};

/// Runs a kernel that checks its own result, and gives its sub-group size and its remarks.
fn launch(name: &str) -> (u32, Vec<String>) {
    let name = format!("_ZTS{}{name}", name.len());
    let pointer = ParamDesc { kind: ParamKind::Pointer, info: 8, offset: 0 };
    let info = KernelInfo::new(name.clone(), [pointer]);
    let kernels = vec![SourceKernel { info, attributes: Attributes::default() }];
    let job = Job::Package { kernels, exports: Vec::new() };
    let image = run(job, &[&source("large_nests.cpp", &["-O0"])]).unwrap();
    let code = compile(&[&image], native(), Some(&name)).unwrap();
    let figures = (code.kernels[0].sub_group_size, code.kernels[0].remarks.clone());

    let mut data = Memory::new(64, 0);
    let grid = Grid { count: [2, 1, 1], group_size: [64, 1, 1] };
    let arguments = (data.start() as usize).to_le_bytes();
    // SAFETY: the one parameter is a pointer, through which the kernel reads one number.
    assert!(unsafe { Loaded::new(code).launch(&name, grid, &arguments) });
    figures
}

#[test]
fn a_large_nest_is_scalar_and_keeps_its_sub_groups() {
    let (sub_group_size, remarks) = launch("large");
    assert_eq!(sub_group_size, 32);
    assert!(remarks[0].contains("hundreds of loops"), "{remarks:?}");
}

#[test]
fn a_nest_of_loops_over_lanes_is_still_vectorised() {
    assert_eq!(launch("unrolled").1, ["32 work-items at a time"]);
}
