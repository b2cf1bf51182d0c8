//! The compat folder, which is laid out like the roots of DPC++, AdaptiveCpp and LLVM's liboffload.
//!
//! All but its CMake files are links, so a process that loads two of its libraries has one runtime.

use crate::files::{link, mirror};
use crate::{Error, sources};
use llvm_install::OFFLOAD_LIBRARY;
use std::path::Path;

/// The driver knows these names.
const COMPILERS: [&str; 7] = ["acpp", "clang", "clang++", "dpcpp", "icpx", "icx", "syclcc"];

/// The first is the soname, by which programs that were linked to any of them ask for it.
const LIBRARIES: [&str; 4] = ["libolsycl.so", "libsycl.so", "libLLVMOffload.so", OFFLOAD_LIBRARY];

/// Each CMake package, and its file in `packaging/compat`.
const PACKAGES: [(&str, &str); 5] = [
    ("IntelSYCL", "dpcpp"),
    ("IntelDPCPP", "dpcpp"),
    ("AdaptiveCpp", "adaptivecpp"),
    ("OpenSYCL", "adaptivecpp"),
    ("hipSYCL", "adaptivecpp"),
];

pub fn write(prefix: &Path) -> Result<(), Error> {
    let root = prefix.join("lib/olsycl/compat");
    link("../../../include", &root.join("include"))?;
    // The folder itself can be put on LD_LIBRARY_PATH.
    link("../../libolsycl.so", &root.join(OFFLOAD_LIBRARY))?;
    for name in COMPILERS {
        link("../../../../bin/olsycl", &root.join("bin").join(name))?;
    }
    for name in LIBRARIES {
        link("../../../libolsycl.so", &root.join("lib").join(name))?;
    }
    mirror(&sources().join("packaging/compat"), &root.join("share"))?;
    for (package, file) in PACKAGES {
        // In lower case, the files are found however a project spells the package.
        let (folder, name) = (root.join("lib/cmake").join(package), package.to_lowercase());
        for (file, kind) in [(file, "config"), ("version", "config-version")] {
            let target = format!("../../../share/{file}.cmake");
            link(&target, &folder.join(format!("{name}-{kind}.cmake")))?;
        }
    }
    Ok(())
}
