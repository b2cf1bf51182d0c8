//! What the CUDA back end asks of the driver. The stub proves calls, never a kernel's results.

use crate::support::*;
use device_image::Target;
use kernel_desc::Iteration;
use offload_rt::{Backend, ErrorKind, Geometry, Kernel, Program, Queue};
use std::sync::Arc;
use std::sync::atomic::{AtomicI32, Ordering};
use test_support::assert_mentions;

pub const PTX: &[u8] = include_bytes!("kernels.ptx");

fn set_up(kernel: &str) -> (Arc<Queue>, Arc<Kernel>) {
    (Queue::new(gpu()).unwrap(), Program::from_binary(gpu(), PTX).unwrap().kernel(kernel).unwrap())
}

#[test]
fn settings_choose_the_devices() {
    let list = |settings: &[(&str, &str)]| {
        in_child(settings, || match offload_rt::devices() {
            Ok(devices) => {
                let cuda = &offload_rt::platforms().unwrap()[0];
                assert_eq!(cuda.backend(), Backend::Cuda);
                println!("{devices:?} {:?}", cuda.absence().map(ToString::to_string));
            }
            Err(error) => println!("{error}"),
        })
    };
    let all = list(&[]);
    assert_mentions(&all.output, &["[cuda:0, cuda:1, cpu, host] None"]);
    assert_eq!(all.calls("cuDevicePrimaryCtxRetain"), 0, "listing devices made a context");
    for (setting, expected) in [
        (("OLSYCL_DEVICES", "cuda:1"), "[cuda:1, host]"),
        (("OLSYCL_DEVICES", "cpu"), "[cpu, host] Some(\"OLSYCL_DEVICES leaves it out"),
        (("OLSYCL_DEVICES", "cpu,cuda:2"), "the last GPU is cuda:1"),
        (("OLSYCL_DEVICES", "gpu"), "cpu, cuda and cuda:N"),
        (("STUB_CUDA_DEVICES", "0"), "[cpu, host] Some(\"cuInit failed: no CUDA-capable device"),
    ] {
        assert_mentions(&list(&[setting]).output, &[expected]);
    }
}

#[test]
fn a_launch_is_one_call_and_so_is_a_wait() {
    let outcome = in_child(&[], || {
        let ((queue, empty), threads) = (set_up("empty"), process_status("Threads:"));
        for _ in 0..50 {
            launch(&queue, &empty, &[], ONCE).unwrap();
            queue.wait(launch(&queue, &empty, &[], ONCE).unwrap()).unwrap();
            queue.finish().unwrap();
        }
        assert_eq!(process_status("Threads:"), threads, "the queue started a thread");
        std::mem::forget((queue, empty));
    });
    let calls = outcome.log.lines().skip_while(|line| *line != "cuLaunchKernel");
    let calls: Vec<_> = calls.filter(|line| line.starts_with("cu")).collect();
    assert_eq!(calls, ["cuLaunchKernel", "cuLaunchKernel", "cuStreamSynchronize"].repeat(50));
}

#[test]
fn arguments_and_sizes_reach_the_driver() {
    let outcome = in_child(&[], || {
        let (queue, mixed) = set_up("mixed");
        assert_eq!(mixed.params().unwrap(), [0..1, 8..16, 16..18]);
        assert_eq!(mixed.best_group_size(100_000).unwrap(), 768);
        let bytes: Vec<u8> = (0..24).collect();
        let launch = |args: &[u8], count, local| {
            let geometry = Geometry::Groups { count, size: [4, 5, 6] };
            // SAFETY: the kernel does nothing.
            unsafe { queue.launch(&mixed, args, geometry, local) }
        };
        launch(&bytes, [1, 2, 3], 200_000).unwrap();
        launch(&bytes, [1, 0, 3], 0).unwrap();
        assert_refused(launch(&bytes[..17], [1; 3], 0), ErrorKind::InvalidArgument, "18 bytes");
        assert_refused(launch(&bytes, [1, 65536, 1], 0), ErrorKind::InvalidGeometry, "65535");
        assert_refused(launch(&bytes, [1; 3], 1 << 20), ErrorKind::OutOfResources, "1048576");
        let elsewhere =
            crate::support::launch(&Queue::new(workers()[1]).unwrap(), &mixed, &[0; 3], ONCE);
        assert_refused(elsewhere, ErrorKind::InvalidDevice, "cuda:1");
    });
    let launch =
        "mixed grid=1,2,3 block=4,5,6 shared=200000 args=000102030405060708090a0b0c0d0e0f1011";
    assert_eq!(outcome.launches(), [launch]);
}

#[test]
fn a_range_follows_the_arguments_and_its_grid_is_clamped() {
    let outcome = in_child(&[], || {
        let kernels = [("ranged", 1, Iteration::Range)];
        let mut image = image_of(Target::Cuda { sm: 100 }, b"too new".into(), &kernels);
        assert!(!gpu().accepts(&image.to_bytes()));
        image.code.extend(image_of(Target::Cuda { sm: 80 }, PTX.into(), &kernels).code);
        image.code.extend(image_of(Target::Cuda { sm: 70 }, b"older".into(), &kernels).code);
        let program = Program::from_image(gpu(), Arc::new(image), Vec::new()).unwrap();
        let (queue, ranged) = (Queue::new(gpu()).unwrap(), program.kernel("ranged").unwrap());
        launch(&queue, &ranged, &[0xab], Geometry::Range([1, 1 << 40, 1])).unwrap();
        launch(&queue, &ranged, &[0xab], Geometry::Groups { count: [3, 1, 1], size: [100, 1, 1] })
            .unwrap();
    });
    let args = |range: [u64; 3]| {
        [0xab, range[0], range[1], range[2]].map(|n| format!("{:016x}", n.swap_bytes())).concat()
    };
    let expected = [
        format!("ranged grid=1,65535,1 block=1,256,1 shared=0 args={}", args([1, 1 << 40, 1])),
        format!("ranged grid=2,1,1 block=256,1,1 shared=0 args={}", args([300, 1, 1])),
    ];
    assert_eq!(outcome.launches(), expected);
}

#[test]
fn an_event_does_not_wait_for_later_work_and_other_streams_follow_it_on_the_device() {
    let outcome = in_child(&[], || {
        let (queue, wait) = set_up("stub_wait");
        let (other, flags) = (Queue::new(workers()[1]).unwrap(), [0, 0].map(AtomicI32::new));
        let first = launch(&queue, &wait, &[flags[0].as_ptr() as usize], ONCE).unwrap();
        let event = queue.record().unwrap();
        let second = launch(&queue, &wait, &[flags[1].as_ptr() as usize], ONCE).unwrap();
        let followed = other.wait_for(&queue, first).unwrap();
        assert!(!event.is_done() && !other.is_done(followed));
        flags[0].store(1, Ordering::Release);
        other.finish().unwrap();
        event.wait().unwrap();
        assert!(!queue.is_done(second));
        flags[1].store(1, Ordering::Release);
        queue.finish().unwrap();
    });
    assert_eq!((outcome.calls("cuEventRecord"), outcome.calls("cuStreamWaitEvent")), (1, 1));
    assert!(outcome.log.contains("streams=0 events=0 modules=0"), "{}", outcome.log);
}

#[test]
fn events_that_nobody_waits_for_are_reused() {
    let outcome = in_child(&[], || {
        let (queue, empty) = set_up("empty");
        for _ in 0..2000 {
            launch(&queue, &empty, &[], ONCE).unwrap();
            queue.record().unwrap();
        }
    });
    assert_eq!(outcome.calls("cuEventRecord"), 2000);
    assert!(outcome.calls("cuEventCreate") < 100);
}

#[test]
fn a_fault_surfaces_at_the_next_wait_and_spares_other_devices() {
    in_child(&[], || {
        let (queue, fault) = set_up("stub_fault");
        let gate = block(&queue);
        let ticket = launch(&queue, &fault, &[], ONCE).unwrap();
        drop(gate);
        while !queue.is_done(ticket) {
            std::thread::yield_now();
        }
        assert_refused(queue.finish(), ErrorKind::KernelFault, "illegal memory access");
        assert_refused(launch(&queue, &fault, &[], ONCE), ErrorKind::KernelFault, "unusable");
        Program::from_binary(workers()[1], PTX).unwrap();
    });
}

#[test]
fn a_launch_survives_the_program_switching_contexts() {
    let outcome = in_child(&[], || {
        let (queue, empty) = set_up("empty");
        // SAFETY: the driver is started, and has a second device.
        unsafe {
            let mut other = std::ptr::null_mut();
            cudarc::driver::sys::cuDevicePrimaryCtxRetain(&mut other, 1).result().unwrap();
            cudarc::driver::sys::cuCtxSetCurrent(other).result().unwrap();
        }
        queue.wait(launch(&queue, &empty, &[], ONCE).unwrap()).unwrap();
    });
    assert_eq!(outcome.launches().len(), 1);
}
