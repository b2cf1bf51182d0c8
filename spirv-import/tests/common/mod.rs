//! Makes the modules that the tests read.

use std::fs;
use test_support::{Run, command, tempdir};

/// A Kernel-model module: a common start, `declarations`, common types, then `body`.
pub fn assemble(declarations: &str, body: &str) -> Vec<u8> {
    let folder = tempdir().unwrap();
    let text = format!(
        "OpCapability Addresses
         OpCapability Kernel
         %std = OpExtInstImport \"OpenCL.std\"
         OpMemoryModel Physical64 OpenCL
         {declarations}
         %void = OpTypeVoid
         %bool = OpTypeBool
         %char = OpTypeInt 8 0
         %int = OpTypeInt 32 0
         %long = OpTypeInt 64 0
         %float = OpTypeFloat 32
         %words = OpTypePointer CrossWorkgroup %int
         %kernel = OpTypeFunction %void %words
         {body}"
    );
    fs::write(folder.path().join("module.spvasm"), text).unwrap();
    command("spirv-as").current_dir(&folder).arg("module.spvasm").succeeds();
    fs::read(folder.path().join("out.spv")).unwrap()
}

/// A module with one kernel, `test`, whose parameter is `%out`.
pub fn with_kernel(declarations: &str, globals: &str, code: &str) -> Vec<u8> {
    assemble(
        &format!("OpEntryPoint Kernel %test \"test\"\n{declarations}"),
        &format!(
            "{globals}
             %test = OpFunction %void None %kernel
             %out = OpFunctionParameter %words
             %start = OpLabel
             {code}
             OpReturn
             OpFunctionEnd"
        ),
    )
}
