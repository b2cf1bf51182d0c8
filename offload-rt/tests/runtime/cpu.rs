//! The CPU device: dividing launches, thread memory, faults and loading.

use crate::support::*;
use device_image::{Global, Image, Target};
use kernel_desc::Iteration::{Groups, Range};
use offload_rt::{ErrorKind, Geometry, Kernel, Program, Queue};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;
use test_support::{Run, checkout, llvm_tool, tempdir};

const CPU_ONLY: &[(&str, &str)] = &[("OLSYCL_DEVICES", "cpu")];

fn image() -> Image {
    let folder = tempdir().unwrap();
    let library = folder.path().join("kernels.so");
    llvm_tool("clang")
        .args(["-shared", "-fPIC", "-O1", "-o"])
        .args([&library, &checkout().join("offload-rt/tests/runtime/cpu_kernels.c")])
        .succeeds();
    let processor = if cfg!(target_arch = "x86_64") { "x86-64" } else { "generic" }.into();
    let kernels = [
        ("construct", 0, Groups),
        ("read_counter", 1, Groups),
        ("visit", 1, Range),
        ("count", 1, Range),
        ("meet", 2, Range),
        ("turn_heavy", 2, Range),
        ("trap_at", 1, Range),
        ("use_stack", 0, Range),
        ("use_memory", 1, Groups),
    ];
    image_of(Target::Cpu { processor }, std::fs::read(library).unwrap(), &kernels)
}

fn without_figures() -> Image {
    let mut image = image();
    for kernel in &mut image.code[0].kernels {
        (kernel.stack_bytes, kernel.may_wait) = (None, None);
    }
    image
}

fn load(image: Image) -> Arc<Program> {
    Program::from_binary(cpu(), &image.to_bytes()).unwrap()
}

fn set_up(kernel: &str) -> (Arc<Queue>, Arc<Kernel>) {
    (Queue::new(cpu()).unwrap(), load(image()).kernel(kernel).unwrap())
}

fn line(items: u64) -> Geometry {
    Geometry::Range([items, 1, 1])
}

#[test]
fn every_index_runs_once_from_competing_queues() {
    let outcome = in_child(CPU_ONLY, || {
        let (_, visit) = set_up("visit");
        let sweep = || {
            let queue = Queue::new(cpu()).unwrap();
            for range in [[1, 1, 1], [2, 1, 1], [1, 1, 67], [7, 11, 13], [100_003, 1, 1], [5, 0, 5]]
            {
                let mut visits = vec![0u64; range.iter().product::<u64>() as usize];
                for _ in 0..20 {
                    let args = [visits.as_mut_ptr() as usize];
                    launch(&queue, &visit, &args, Geometry::Range(range)).unwrap();
                }
                queue.finish().unwrap();
                assert!(visits.iter().all(|visits| *visits == 20), "{range:?}");
            }
        };
        std::thread::scope(|scope| (0..3).for_each(|_| _ = scope.spawn(sweep)));
    });
    assert_eq!(outcome.log, "", "CUDA was started although it was left out");
}

#[test]
fn ranges_reach_the_ends_of_64_bits() {
    in_child(CPU_ONLY, || {
        let (queue, count) = set_up("count");
        let groups = Geometry::Groups { count: [1 << 33, 3, 1], size: [8, 1, 2] };
        for (geometry, items) in [(line(u64::MAX), u64::MAX), (groups, 48 << 33), (line(9), 9)] {
            for _ in 0..3 {
                let total = AtomicU64::new(0);
                launch(&queue, &count, &[total.as_ptr() as usize], geometry).unwrap();
                queue.finish().unwrap();
                assert_eq!(total.into_inner(), items);
            }
        }
        let too_many = launch(&queue, &count, &[0], Geometry::Range([1 << 32, 1 << 32, 1]));
        assert_refused(too_many, ErrorKind::InvalidGeometry, "64 bits");
    });
}

#[test]
fn a_tiny_range_spreads_over_all_threads_without_a_wait() {
    in_child(CPU_ONLY, || {
        let (queue, meet) = set_up("meet");
        let arrived = AtomicU64::new(0);
        let ticket = launch(&queue, &meet, &[arrived.as_ptr() as usize, 4], line(3)).unwrap();
        while arrived.load(SeqCst) < 3 {
            std::thread::yield_now();
        }
        assert!(!queue.is_done(ticket));
        arrived.fetch_add(1, SeqCst);
        queue.wait(ticket).unwrap();
    });
}

#[test]
fn a_kernel_that_turns_heavy_spreads_in_the_same_launch() {
    in_child(CPU_ONLY, || {
        let (queue, kernel) = set_up("turn_heavy");
        let arrived = AtomicU64::new(0);
        for _ in 0..100 {
            launch(&queue, &kernel, &[arrived.as_ptr() as usize, 0], line(3)).unwrap();
        }
        queue.finish().unwrap();
        arrived.store(0, SeqCst);
        launch(&queue, &kernel, &[arrived.as_ptr() as usize, 2], line(3)).unwrap();
        queue.finish().unwrap();
        assert_eq!(arrived.into_inner(), 2);
    });
}

#[test]
fn a_spinning_kernel_does_not_hold_up_another_queue() {
    in_child(&[("OLSYCL_DEVICES", "cpu"), ("OLSYCL_NUM_THREADS", "1")], || {
        let (first, meet) = set_up("meet");
        let (second, arrived) = (Queue::new(cpu()).unwrap(), AtomicU64::new(0));
        for queue in [&first, &second] {
            launch(queue, &meet, &[arrived.as_ptr() as usize, 2], ONCE).unwrap();
        }
        first.finish().unwrap();
        second.finish().unwrap();
        assert_eq!(arrived.into_inner(), 2);
    });
}

#[test]
fn each_thread_has_memory_of_its_own() {
    in_child(CPU_ONLY, || {
        let (queue, kernel) = set_up("use_memory");
        let most = kernel.limits().max_dynamic_local_bytes;
        let launch = |local: u64, size| {
            let geometry = Geometry::Groups { count: [5, 2, 2], size };
            // SAFETY: the kernel is told how much dynamic memory it has.
            unsafe { queue.launch(&kernel, &local.to_ne_bytes(), geometry, local) }
        };
        for (local, size) in [(0, [1, 1, 1]), (1, [5, 13, 1]), (most, [16, 8, 8]), (7, [2, 1, 1])] {
            queue.wait(launch(local, size).unwrap()).unwrap();
        }
        assert_refused(launch(most + 1, [1; 3]), ErrorKind::OutOfResources, "work-group memory");
        assert_refused(launch(0, [257, 32, 1]), ErrorKind::InvalidGeometry, "8192");
        assert_refused(launch(0, [0, 1, 1]), ErrorKind::InvalidGeometry, "use_memory");
    });
}

#[test]
fn code_that_states_no_stack_gets_a_large_one_from_any_thread() {
    in_child(CPU_ONLY, || {
        let kernel = load(without_figures()).kernel("use_stack").unwrap();
        for stack_bytes in [128 << 10, 2 << 20] {
            let (queue, kernel) = (Queue::new(cpu()).unwrap(), Arc::clone(&kernel));
            let user = move || {
                (0..20).try_for_each(|_| queue.wait(launch(&queue, &kernel, &[], line(4))?))
            };
            let thread = std::thread::Builder::new().stack_size(stack_bytes).spawn(user);
            thread.unwrap().join().unwrap().unwrap();
        }
    });
}

#[test]
fn code_that_does_not_say_whether_it_waits_may() {
    in_child(CPU_ONLY, || {
        let (queue, meet) = (Queue::new(cpu()).unwrap(), load(without_figures()).kernel("meet"));
        // The launches that wait for nobody make the kernel look cheap.
        for wanted in [0; 100].into_iter().chain([3]).cycle().take(303) {
            let arrived = AtomicU64::new(0);
            let args = [arrived.as_ptr() as usize, wanted];
            queue.wait(launch(&queue, meet.as_ref().unwrap(), &args, line(3)).unwrap()).unwrap();
            assert_eq!(arrived.into_inner(), 3);
        }
    });
}

#[test]
fn a_trap_is_reported_once_to_a_wait_that_covers_it() {
    in_child(CPU_ONLY, || {
        let (queue, trap_at) = set_up("trap_at");
        let sound = launch(&queue, &trap_at, &[5000], line(5000)).unwrap();
        let trapping = launch(&queue, &trap_at, &[4999], line(5000)).unwrap();
        queue.settle(trapping);
        queue.wait(sound).unwrap();
        assert_refused(queue.finish(), ErrorKind::KernelFault, "trap_at");
        queue.wait(launch(&queue, &trap_at, &[9], line(9)).unwrap()).unwrap();
    });
}

#[test]
fn each_trap_of_a_replay_is_reported() {
    in_child(CPU_ONLY, || {
        let (queue, trap_at) = set_up("trap_at");
        let mut recording = offload_rt::Recording::new(cpu());
        for _ in 0..3 {
            recording.launch(&trap_at, &0u64.to_ne_bytes(), line(1), 0).unwrap();
        }
        // SAFETY: the kernel uses no memory.
        let replay = unsafe { queue.replay(&recording.finish().unwrap()) }.unwrap();
        assert_refused(queue.wait(replay), ErrorKind::KernelFault, "and 2 more failed");
        queue.finish().unwrap();
    });
}

#[test]
fn a_trap_that_nobody_waits_for_is_printed() {
    let outcome = in_child(CPU_ONLY, || {
        let (queue, trap_at) = set_up("trap_at");
        queue.settle(launch(&queue, &trap_at, &[0], line(1)).unwrap());
        let dropped = Queue::new(cpu()).unwrap();
        launch(&dropped, &trap_at, &[0], line(1)).unwrap();
        std::mem::forget(queue);
    });
    assert_eq!(outcome.output.matches("no wait reported: kernel trap_at").count(), 2);
}

#[test]
fn launches_must_match_the_signature() {
    in_child(CPU_ONLY, || {
        let mut image = image();
        let kernel = image.kernels.iter_mut().find(|k| k.signature.name == "use_memory").unwrap();
        kernel.signature.attributes.work_group_size = Some([4, 2, 1]);
        let (queue, program) = (Queue::new(cpu()).unwrap(), load(image));
        let kernel = program.kernel("use_memory").unwrap();
        assert!(Arc::ptr_eq(&kernel, &program.kernel("use_memory").unwrap()));
        assert_eq!(kernel.best_group_size(0).unwrap(), 8);
        let run = |args: &[usize], geometry| launch(&queue, &kernel, args, geometry);
        assert_refused(run(&[], ONCE), ErrorKind::InvalidArgument, "takes 8 bytes");
        assert_refused(run(&[0], ONCE), ErrorKind::InvalidGeometry, "[4, 2, 1]");
        assert_refused(run(&[0], Geometry::Range([4, 3, 1])), ErrorKind::InvalidGeometry, "divide");
        queue.wait(run(&[0, 0], Geometry::Range([8, 4, 1])).unwrap()).unwrap();
        assert_refused(program.kernel("absent"), ErrorKind::NotFound, "absent");
    });
}

#[test]
fn hundreds_of_programs_each_have_their_own_variables() {
    in_child(CPU_ONLY, || {
        let globals = vec![Global { name: "counter".into(), size: 8 }];
        let image = Image { globals, constructor: Some("construct".into()), ..image() };
        let queue = Queue::new(cpu()).unwrap();
        let descriptors = || std::fs::read_dir("/proc/self/fd").unwrap().count();
        let mut programs = Vec::new();
        for round in 0..300 {
            let (program, seen) = (load(image.clone()), AtomicU64::new(0));
            let counter = program.global("counter").unwrap().address as *const u8;
            assert_eq!(read(cpu(), counter, 8), 41u64.to_ne_bytes());
            assert_eq!(offload_rt::allocation_at(counter), None);
            let gate = block(&queue);
            let kernel = program.kernel("read_counter").unwrap();
            launch(&queue, &kernel, &[seen.as_ptr() as usize], ONCE).unwrap();
            // The others are dropped while their launch is pending.
            programs.extend((round % 2 == 0).then_some(program));
            drop((kernel, gate));
            queue.finish().unwrap();
            assert_eq!(seen.into_inner(), 41);
        }
        assert!(descriptors() < 100);
        drop(programs);
        assert!(descriptors() < 20);
    });
}

#[test]
fn memory_is_flat_over_a_million_submits_and_idle_threads_end() {
    in_child(CPU_ONLY, || {
        let (queue, count) = set_up("count");
        let (total, threads) = (AtomicU64::new(0), process_status("Threads:"));
        let before = process_status("VmRSS:");
        for _ in 0..1_000_000 {
            launch(&queue, &count, &[total.as_ptr() as usize], line(1)).unwrap();
        }
        assert!(process_status("VmRSS:") - before < 16 << 10);
        queue.finish().unwrap();
        assert_eq!(total.into_inner(), 1_000_000);
        await_idle_threads(threads);
    });
}
