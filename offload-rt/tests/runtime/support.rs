//! The devices, images and short cuts that the scenarios share.

use device_image::{Code, CompiledKernel, Image, Target};
use kernel_desc::{Arg, ArgKind, Iteration, Signature};
use offload_rt::{Device, DeviceKind, Error, ErrorKind, Geometry, Kernel, Queue, Result, Ticket};
use std::sync::{Arc, mpsc};

pub use test_support::{Outcome, in_child};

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
    unsafe { offload_rt::copy(device, bytes.as_mut_ptr(), address, size) }.unwrap();
    bytes
}

/// An image with finished code only, whose kernels each take some 8-byte words.
pub fn image_of(target: Target, bytes: Vec<u8>, kernels: &[(&str, usize, Iteration)]) -> Image {
    let word = Arg { kind: ArgKind::Value, size: 8, align: 8 };
    let described = kernels.iter().map(|&(name, words, iteration)| {
        let mut signature = Signature::new(name, vec![word; words]);
        signature.iteration = iteration;
        device_image::Kernel::from(signature)
    });
    let compiled = kernels.iter().map(|&(name, _, iteration)| CompiledKernel {
        name: name.into(),
        entry: name.into(),
        static_local_bytes: if iteration == Iteration::Groups { 300 } else { 0 },
        item_state_bytes: if iteration == Iteration::Groups { 12 } else { 0 },
        stack_bytes: Some(1 << 10),
        may_wait: Some(false),
        sub_group_size: 1,
        takes_range: iteration == Iteration::Range && matches!(target, Target::Cuda { .. }),
        ..CompiledKernel::default()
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
