//! What the API asks of the stub driver, which runs copies and fills but no kernels.

use crate::{assert_refused, example_text};
use olsycl::{AccessorMut, Buffer, Device, DeviceMemory, ErrorKind, IndexSpace, KernelObject};
use olsycl::{LocalMemory, Program, Queue, Result, registry};
use test_support::{assert_mentions, in_child};

const PTX: &str = ".version 7.0
.target sm_70
.address_size 64
.visible .entry touch(.param .u64 cells, .param .u64 range, .param .u64 memory,
    .param .u64 offset, .param .u64 scratch, .param .u16 tag)
{ ret; }";

#[derive(KernelObject)]
#[repr(C)]
#[kernel(name = "touch")]
struct Touch<'a> {
    cells: AccessorMut<'a, u32>,
    scratch: LocalMemory<u32>,
    tag: u16,
}

fn queues() -> [Queue; 3] {
    [0, 1, 2].map(|index| Queue::new(Device::all().unwrap()[index]).unwrap())
}

fn touch(queue: &Queue, buffer: &mut Buffer<u32>) -> Result<()> {
    let (cells, scratch) = (buffer.accessor_mut().within(1, 2)?, LocalMemory::new(10));
    // SAFETY: the kernel does nothing.
    unsafe {
        let kernel = Program::load(queue.device(), PTX.as_bytes())?.kernel()?;
        kernel.launch(
            queue,
            IndexSpace::nd_range([6, 8], [2, 4]),
            Touch { cells, scratch, tag: 0xabcd },
        )
    }
}

#[test]
fn ptx_gets_the_arguments_that_a_derive_describes() {
    let outcome = in_child(&[], || {
        let [gpu, ..] = queues();
        assert_eq!((Device::best().unwrap(), gpu.device().selector()), (gpu.device(), "cuda:0"));
        touch(&gpu, &mut Buffer::from(vec![0; 4])).unwrap();
        gpu.wait().unwrap();
    });
    let after_address = [2_u64, 4, 1, 0].map(|word| format!("{:016x}", word.swap_bytes())).concat();
    let shape = "touch grid=2,3,1 block=4,2,1 shared=40";
    assert_mentions(outcome.launches()[0], &[shape, &format!("{after_address}cdab")]);
}

#[test]
fn a_buffer_moves_only_when_it_must() {
    let outcome = in_child(&[], || {
        let [first, second, _] = queues();
        let mut buffer = Buffer::from(vec![1, 2, 3, 4]);
        for queue in [&first, &first, &first, &second, &second] {
            touch(queue, &mut buffer).unwrap();
        }
        buffer.as_mut_slice().unwrap()[0] = 9;
        touch(&first, &mut buffer).unwrap();
        assert_eq!(buffer.as_slice().unwrap(), [9, 2, 3, 4]);
        assert_eq!(buffer.into_vec().unwrap(), [9, 2, 3, 4]);
    });
    // Up, across, down, up, down.
    let copies = outcome.log.lines().filter(|call| call.starts_with("cuMemcpy"));
    assert_eq!(copies.count(), 5, "{}", outcome.log);
}

#[test]
fn memory_is_copied_between_devices_and_launched_on_its_own() {
    in_child(&[], || {
        let queues = queues();
        let [mut first, mut second, mut cpu] =
            queues.each_ref().map(|queue| DeviceMemory::<f32>::zeroed(queue.device(), 3).unwrap());
        queues[0].fill(&mut first, 1.5).unwrap();
        queues[1].copy(&first, &mut second).unwrap();
        queues[2].copy(&second, &mut cpu).unwrap();
        assert_eq!(cpu.to_vec().unwrap(), [1.5; 3]);

        let registry = registry::parse(&example_text("saxpy.json")).unwrap();
        // SAFETY: the image is our own, and the launch is refused.
        let launched = unsafe {
            let program = Program::load(queues[0].device(), example_text("saxpy.ptx").as_bytes());
            let saxpy = program.unwrap().dynamic_kernel(&registry, "Saxpy").unwrap();
            saxpy.launch(&queues[0], 3, [1.0_f32.into(), (&second).into(), (&mut first).into()])
        };
        assert_refused(launched, ErrorKind::Argument, "argument `x`: the memory is on");
    });
}

#[test]
fn sizes_at_the_edges() {
    in_child(&[], || {
        for queue in queues() {
            let zeroed = |len| DeviceMemory::<[u8; 3]>::zeroed(queue.device(), len);
            let (mut empty, mut odd) = (zeroed(0).unwrap(), zeroed(5).unwrap());
            queue.fill(&mut empty, [1; 3]).unwrap();
            queue.copy(&zeroed(0).unwrap(), &mut empty).unwrap();
            queue.fill(&mut odd, [1, 2, 3]).unwrap();
            assert_eq!(
                (empty.to_vec().unwrap(), odd.to_vec().unwrap()),
                (vec![], vec![[1, 2, 3]; 5])
            );
            assert_refused(queue.copy(&odd, &mut empty), ErrorKind::Argument, "5 elements");
            assert_refused(odd.write(usize::MAX, &[[0; 3]]), ErrorKind::Argument, "does not fit");
            assert_refused(zeroed(usize::MAX), ErrorKind::OutOfResources, "cannot allocate");
            assert_refused(zeroed(1 << 60), ErrorKind::OutOfResources, "");
        }
    });
}
