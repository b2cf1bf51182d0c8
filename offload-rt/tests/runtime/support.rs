//! Runs scenarios in processes of their own, since devices and settings belong to a process.

use device_image::{Code, CompiledKernel, Image, Target};
use kernel_desc::{Arg, ArgKind, Iteration, Signature};
use offload_rt::{Device, DeviceKind, Error, ErrorKind, Geometry, Kernel, Queue, Result, Ticket};
use std::sync::{Arc, mpsc};
use test_support::{Run, checkout, command, stub_cuda, tempdir};

const IN_CHILD: &str = "RUNTIME_TEST_CHILD";
/// Seconds after which a scenario counts as hung.
const HANG: &str = "120";

pub struct Outcome {
    pub output: String,
    /// What the stub driver logged.
    pub log: String,
}

impl Outcome {
    pub fn calls(&self, name: &str) -> usize {
        self.log.lines().filter(|line| *line == name).count()
    }

    pub fn launches(&self) -> Vec<&str> {
        self.log.lines().filter_map(|line| line.strip_prefix("launch ")).collect()
    }
}

/// Runs the calling test again in a child with two stub GPUs, three CPU threads and `settings`.
/// The child runs `scenario` and exits; only the parent returns.
pub fn in_child(settings: &[(&str, &str)], scenario: impl FnOnce()) -> Outcome {
    if std::env::var_os(IN_CHILD).is_some() {
        scenario();
        std::process::exit(0);
    }
    let folder = tempdir().unwrap();
    let log = folder.path().join("log");
    let output = command("timeout")
        .arg(HANG)
        .arg(std::env::current_exe().unwrap())
        .args(["--exact", "--nocapture", std::thread::current().name().unwrap()])
        .envs([(IN_CHILD, "1"), ("STUB_CUDA_DEVICES", "2"), ("OLSYCL_NUM_THREADS", "3")])
        .env("OLSYCL_PREFIX", checkout().join("target/stage"))
        .env("LD_LIBRARY_PATH", stub_cuda())
        .env("STUB_CUDA_LOG", &log)
        .envs(settings.iter().copied())
        .succeeds();
    assert!(output.contains("running 1 test") && !output.contains("test result"), "{output}");
    let log = std::fs::read_to_string(log).unwrap_or_default();
    assert!(!log.contains("misuse"), "with {settings:?}, the driver was misused:\n{log}");
    Outcome { output, log }
}

/// The devices that run work: the stub GPUs, then the CPU.
pub fn workers() -> Vec<&'static Device> {
    let mut devices = offload_rt::devices().unwrap();
    devices.retain(|device| device.info().kind != DeviceKind::Host);
    devices
}

pub fn cpu() -> &'static Device {
    workers().pop().unwrap()
}

pub fn gpu() -> &'static Device {
    workers()[0]
}

#[track_caller]
pub fn assert_refused<T>(result: Result<T, Error>, kind: ErrorKind, words: &str) {
    let Err(error) = result else { panic!("expected {kind:?}, mentioning {words:?}") };
    assert_eq!(error.kind(), kind, "{error}");
    assert!(error.to_string().contains(words), "expected {words:?} in: {error}");
}

/// Blocks `queue` until the result is dropped.
pub fn block(queue: &Queue) -> mpsc::Sender<()> {
    let (gate, opened) = mpsc::channel();
    queue.call(move || _ = opened.recv()).unwrap();
    gate
}

pub fn launch(queue: &Queue, kernel: &Arc<Kernel>, args: &[usize], on: Geometry) -> Result<Ticket> {
    // SAFETY: each test gives its kernel what the kernel's source asks for.
    unsafe { queue.launch(kernel, bytemuck::cast_slice(args), on, 0) }
}

pub const ONCE: Geometry = Geometry::Groups { count: [1; 3], size: [1; 3] };

pub fn read(device: &'static Device, address: *const u8, size: usize) -> Vec<u8> {
    let mut bytes = vec![0; size];
    // SAFETY: the vector is long enough, and the runtime checks the other range.
    unsafe { device.copy(bytes.as_mut_ptr(), address, size) }.unwrap();
    bytes
}

/// An image with finished code only, whose kernels each take some 8-byte words.
pub fn image_of(target: Target, bytes: Vec<u8>, kernels: &[(&str, usize, Iteration)]) -> Image {
    let word = Arg { kind: ArgKind::Value, size: 8, align: 8 };
    let described = kernels.iter().map(|&(name, words, iteration)| device_image::Kernel {
        signature: Signature {
            name: name.into(),
            args: vec![word; words],
            iteration,
            ..<_>::default()
        },
        info: None,
    });
    let compiled = kernels.iter().map(|&(name, _, iteration)| CompiledKernel {
        unsupported: None,
        name: name.into(),
        entry: name.into(),
        static_local_bytes: if iteration == Iteration::Groups { 300 } else { 0 },
        item_state_bytes: if iteration == Iteration::Groups { 12 } else { 0 },
        sub_group_size: 1,
        remarks: Vec::new(),
        takes_range: iteration == Iteration::Range && matches!(target, Target::Cuda { .. }),
    });
    let code = Code { kernels: compiled.collect(), target: target.clone(), bytes };
    Image { kernels: described.collect(), code: vec![code], ..Image::default() }
}

/// Returns once the threads of idle queues have ended, leaving the test harness's.
pub fn await_idle_threads(harness_threads: u64) {
    while process_status("Threads:") > harness_threads {
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
}

/// A line of `/proc/self/status`, as a number.
pub fn process_status(name: &str) -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix(name)).unwrap();
    line.split_whitespace().next().unwrap().parse().unwrap()
}
