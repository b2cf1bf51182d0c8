//! Recording and replaying commands.

use crate::cuda::PTX;
use crate::support::*;
use device_image::Target;
use kernel_desc::{ArgKind, Iteration};
use offload_rt::{ErrorKind, MemoryKind, Program, Queue, Recording, Rows};

#[test]
fn a_replay_of_many_launches_is_one_call() {
    let outcome = in_child(&[], || {
        let kernel = Program::from_binary(gpu(), PTX).unwrap().kernel("empty").unwrap();
        let mut recording = Recording::new(gpu());
        (0..100).for_each(|_| recording.launch(&kernel, &[], ONCE, 0).unwrap());
        let (graph, queue) = (recording.finish().unwrap(), Queue::new(gpu()).unwrap());
        for _ in 0..5 {
            // SAFETY: the kernel does nothing.
            unsafe { queue.replay(&graph) }.unwrap();
        }
        // SAFETY: likewise.
        let elsewhere = unsafe { Queue::new(cpu()).unwrap().replay(&graph) };
        assert_refused(elsewhere, ErrorKind::InvalidDevice, "cuda:0");
        std::mem::forget((graph, queue));
    });
    let calls = outcome.log.lines().skip_while(|line| *line != "cuGraphLaunch");
    assert_eq!(calls.take_while(|line| *line == "cuGraphLaunch").count(), 5);
    assert_eq!(outcome.launches().len(), 100);
}

#[test]
fn a_local_pointer_past_the_launchs_memory_is_refused_as_a_queue_refuses_it() {
    in_child(&[], || {
        let kernels = [("stub_wait", 1, Iteration::Groups)];
        let mut image = image_of(Target::Cuda { sm: 80 }, PTX.into(), &kernels);
        image.kernels[0].signature.args[0].kind = ArgKind::LocalPointer;
        let program = Program::from_binary(gpu(), &image.to_bytes()).unwrap();
        let (kernel, mut recording) = (program.kernel("stub_wait").unwrap(), Recording::new(gpu()));
        let mut record = |offset: u64| recording.launch(&kernel, &offset.to_ne_bytes(), ONCE, 64);
        record(64).unwrap();
        assert_refused(record(65), ErrorKind::InvalidArgument, "a local pointer is 65");
    });
}

#[test]
fn each_replay_reads_memory_anew_whoever_does_the_steps() {
    let outcome = in_child(&[], || {
        for device in workers() {
            let alloc = |kind| offload_rt::alloc(device, kind, 8, 0).unwrap() as usize;
            let (memory, pinned) = (alloc(MemoryKind::Device), alloc(MemoryKind::Host));
            let mut host = [[0u8; 8]; 2];
            let [input, output] = host.each_mut().map(|bytes| bytes.as_mut_ptr());
            let mut recording = Recording::new(device);
            recording.copy(memory, input as usize, 8, Rows::ONE).unwrap();
            recording.fill(memory + 2, &[1, 2, 3], 3, Rows::ONE).unwrap();
            recording.fill(memory + 5, &[9], 2, Rows::ONE).unwrap();
            recording.copy(pinned, memory, 8, Rows::ONE).unwrap();
            recording.copy(output as usize, pinned, 8, Rows::ONE).unwrap();
            assert_refused(
                recording.fill(memory, &[0], 9, Rows::ONE),
                ErrorKind::InvalidSize,
                "8 bytes",
            );
            let (graph, queue) = (recording.finish().unwrap(), Queue::new(device).unwrap());
            for n in 4..7 {
                // SAFETY: both arrays have 8 bytes, and nothing else uses them during the replay.
                let found = unsafe {
                    input.write_bytes(n, 8);
                    queue.wait(queue.replay(&graph).unwrap()).unwrap();
                    output.cast::<[u8; 8]>().read()
                };
                assert_eq!(found, [n, n, 1, 2, 3, 9, 9, n]);
            }
        }
    });
    assert_eq!((outcome.calls("cuGraphLaunch"), outcome.calls("cuGraphExecDestroy")), (6, 2));
}
