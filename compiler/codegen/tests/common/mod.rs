//! Runs the helper and the code that it makes, with no runtime in between.

#![allow(dead_code, reason = "each test program uses a part")]

use device_image::cpu_abi::{Entry, Grid, MEMORY_ALIGN, ThreadMemory};
use device_image::job::{Compile, Job};
use device_image::{Access, Code, Image, Target};
use std::ops::Range;
use std::path::Path;
use std::process::Command;
use std::ptr::null_mut;
use test_support::{Failure, Run, TempDir, ask_helper, checkout, llvm_tool, tempdir};

pub const HELPER: &str = env!("CARGO_BIN_EXE_olsycl-codegen");

const C_FLAGS: &str =
    "--target=nvptx64-nvidia-cuda -march=sm_70 --cuda-feature=+ptx70 -nostdlibinc";
const CXX_FLAGS: &str = "-fsycl -fsycl-device-only --offload-targets=nvptx64-nvidia-cuda \
    -Xclang -disable-llvm-passes -Xclang -disable-lifetime-markers -U__CUDA_ARCH__ -U__NVPTX__";

pub fn run(job: Job, inputs: &[&[u8]]) -> Result<Image, Failure> {
    ask_helper(Command::new(HELPER), job, inputs.to_vec())
}

pub fn compile(images: &[&Image], target: Target, kernel: Option<&str>) -> Result<Code, Failure> {
    let bytes: Vec<_> = images.iter().map(|image| image.to_bytes()).collect();
    let kernels = kernel.into_iter().map(str::to_owned).collect();
    let job = Job::Compile(Compile { kernels, ..Compile::whole(target) });
    Ok(run(job, &bytes.iter().map(Vec::as_slice).collect::<Vec<_>>())?.code.remove(0))
}

/// The seeds of random kernels that `RANDOM_KERNEL_SEEDS` asks for.
pub fn seeds(default: Range<u64>) -> Range<u64> {
    std::env::var("RANDOM_KERNEL_SEEDS").map_or(default, |text| {
        let (start, end) = text.split_once("..").expect("a range of seeds");
        start.parse().unwrap()..end.parse().unwrap()
    })
}

pub fn native() -> Target {
    Target::Cpu { processor: "native".into() }
}

/// Assembles IR as it is, and compiles C as GPU code and C++ as the device pass does.
pub fn bitcode(source: &Path, flags: &[&str]) -> Vec<u8> {
    let mut tool = match source.extension().and_then(|extension| extension.to_str()) {
        Some("ll") => llvm_tool("llvm-as"),
        Some("cpp") => clang(CXX_FLAGS, flags),
        _ => clang(C_FLAGS, flags),
    };
    let output = tool.arg(source).args(["-o", "-"]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

fn clang(language_flags: &str, flags: &[&str]) -> Command {
    let mut clang = llvm_tool("clang");
    clang.args(language_flags.split(' '));
    clang.arg("-I").arg(checkout().join("include"));
    clang.arg("-I").arg(checkout().join("compiler/codegen/tests/common"));
    clang.args(["-nogpulib", "-Wall", "-Werror", "-emit-llvm", "-c"]).args(flags);
    clang
}

/// The bitcode of a file in `sources/`.
pub fn source(name: &str, flags: &[&str]) -> Vec<u8> {
    bitcode(&checkout().join("compiler/codegen/tests/sources").join(name), flags)
}

pub fn disassembly(code: &Code) -> String {
    let folder = tempdir().unwrap();
    std::fs::write(folder.path().join("code"), &code.bytes).unwrap();
    llvm_tool("llvm-objdump").current_dir(&folder).args(["-dl", "code"]).succeeds()
}

#[derive(Clone, Copy)]
#[repr(C, align(256))]
struct Chunk([u8; MEMORY_ALIGN]);

/// Aligned memory that starts as a known byte, and is checked for writes past its end.
pub struct Memory(Vec<Chunk>, u8);

impl Memory {
    pub fn new(bytes: u64, fill: u8) -> Self {
        Self(vec![Chunk([fill; MEMORY_ALIGN]); (bytes as usize).div_ceil(MEMORY_ALIGN) + 1], fill)
    }

    pub fn start(&mut self) -> *mut u8 {
        self.0.as_mut_ptr().cast()
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        assert!(self.0.last().unwrap().0 == [self.1; MEMORY_ALIGN], "a kernel overran its memory");
    }
}

/// Loaded CPU code.
pub struct Loaded {
    code: Code,
    library: libloading::Library,
    /// While it exists, no other code gets the same path, which the loader would take for this.
    _folder: TempDir,
}

impl Loaded {
    pub fn new(code: Code) -> Self {
        let folder = tempdir().unwrap();
        std::fs::write(folder.path().join("code.so"), &code.bytes).unwrap();
        // SAFETY: generated code has no initialisers.
        let library = unsafe { libloading::Library::new(folder.path().join("code.so")) }.unwrap();
        Self { code, library, _folder: folder }
    }

    /// Runs the whole grid in uneven shares, and tells whether no work-item trapped. It takes
    /// whatever options the kernel offers for its memory.
    ///
    /// # Safety
    /// `arguments` must suit the kernel, which may use 64 KiB of dynamic work-group memory.
    pub unsafe fn launch(&self, name: &str, grid: Grid, arguments: &[u8]) -> bool {
        // SAFETY: as the caller promises.
        unsafe { self.launch_among(name, grid, arguments, &[]) }
    }

    /// As [`launch`](Self::launch), where a pointer into one of the `objects` stays within it.
    ///
    /// # Safety
    /// The same.
    pub unsafe fn launch_among(
        &self,
        name: &str,
        grid: Grid,
        arguments: &[u8],
        objects: &[Range<usize>],
    ) -> bool {
        let find = |address| objects.iter().find(|object| object.contains(&address)).cloned();
        let kernel = self.code.kernels.iter().find(|kernel| kernel.name == name).expect(name);
        let items = grid.group_size.iter().product::<u64>().next_multiple_of(64);
        let sizes = [1 << 16, kernel.static_local_bytes, kernel.item_state_bytes * items];
        let mut table = Memory::new(kernel.memory.update_table_bytes, 0);
        let are_apart = |pair: &[Access; 2]| {
            let [a, b] = pair.each_ref().map(|access| access.extent(arguments, &grid, find));
            a.zip(b).is_some_and(|(a, b)| a.end <= b.start || b.end <= a.start)
        };
        let defers =
            kernel.memory.update_table_bytes > 0 && kernel.memory.apart.iter().all(are_apart);
        let (updates, streams) =
            (if defers { table.start() } else { null_mut() }, kernel.memory.streams);
        let mut blocks = sizes.map(|bytes| Memory::new(bytes, 0xa5));
        let [dynamic_local, static_local, item_state] = blocks.each_mut().map(Memory::start);
        let memory = ThreadMemory { dynamic_local, static_local, item_state, updates, streams };
        let mut buffer = Memory::new(arguments.len() as u64, 0);
        let units: u64 = grid.count.iter().product();
        let cuts = [0, units / 3, units / 3, units - units / 7, units, units];
        // SAFETY: the symbol is an `Entry`, it gets the memory that it asked for, and the caller
        // vouches for the arguments.
        unsafe {
            buffer.start().copy_from(arguments.as_ptr(), arguments.len());
            let entry = self.library.get::<Entry>(kernel.entry.as_str()).unwrap();
            cuts.windows(2).all(|cut| entry(buffer.start(), &grid, &memory, cut[0], cut[1]) == 0)
        }
    }
}
