//! Whether the code generator starts, and compiles and links a kernel for this processor.

use super::{Finding, REINSTALL, release};
use crate::cli::lanes::compile_for_this_cpu;
use codegen_client::{CodegenError, Install, helper_environment};
use device_image::job::{Job, Request};
use llvm_install::MAJOR;
use std::process::Command;

/// SPIR-V for `kernel void k() {}`, an instruction to a row.
const EMPTY_KERNEL: [&[u32]; 11] = [
    &[0x0723_0203, 0x0001_0000, 0, 5, 0], // The header.
    &[0x0002_0011, 4],                    // Capability Addresses
    &[0x0002_0011, 6],                    // Capability Kernel
    &[0x0003_000e, 2, 2],                 // MemoryModel Physical64 OpenCL
    &[0x0004_000f, 6, 3, b'k' as u32],    // EntryPoint Kernel %3 "k"
    &[0x0002_0013, 1],                    // %1 = TypeVoid
    &[0x0003_0021, 2, 1],                 // %2 = TypeFunction %1
    &[0x0005_0036, 1, 3, 0, 2],           // %3 = Function %1 None %2
    &[0x0002_00f8, 4],                    // %4 = Label
    &[0x0001_00fd],                       // Return
    &[0x0001_0038],                       // FunctionEnd
];

pub fn check(install: &Install) -> Finding {
    let helper = install.helper();
    let answer = Command::new(&helper).envs(helper_environment()?).arg("--version").output();
    let answer = answer
        .map_err(|reason| format!("cannot run {}: {reason}; {REINSTALL}", helper.display()))?;
    let complaint = String::from_utf8_lossy(&answer.stderr);
    if !answer.status.success() && complaint.contains("LLVM") {
        return Err(format!(
            "{}; install LLVM {MAJOR} (from Debian or conda-forge, the package libllvm{MAJOR}), or \
             name one with OLSYCL_LLVM",
            complaint.lines().next().unwrap_or_default()
        ));
    }
    let version = String::from_utf8_lossy(&answer.stdout);
    let found = release::compare(&helper, version.trim().strip_prefix("olsycl-codegen "))?;
    compile().map(|()| found).map_err(|error| error.to_string())
}

fn compile() -> Result<(), CodegenError> {
    let module: Vec<u8> = EMPTY_KERNEL.concat().into_iter().flat_map(u32::to_le_bytes).collect();
    let image = codegen_client::run(&Request { job: Job::Import, inputs: vec![&module] })?;
    compile_for_this_cpu(&image, &[]).map(drop)
}
