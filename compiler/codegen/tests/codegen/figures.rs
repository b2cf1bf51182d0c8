//! What the code generator tells the runtime about the threads and stacks that a CPU kernel needs.

use crate::common::{Loaded, compile, native, run, source};
use device_image::cpu_abi::{Grid, RECURSION_BYTES};
use device_image::job::Job;

#[test]
fn stacks_are_bounded_and_waits_are_found() {
    let image = run(Job::Import, &[&source("figures.c", &["-O1"])]).unwrap();
    let code = compile(&[&image], native(), None).unwrap();
    let unbounded = RECURSION_BYTES..RECURSION_BYTES + (3 << 20);
    for (name, stack, may_wait) in [
        ("small", 1..1024, false),
        ("calls", 300_000..303_000, false),
        ("prints", 64 << 10..70 << 10, false),
        ("recurses", unbounded.clone(), true),
        ("allocates", unbounded, false),
        ("counts", 1..1024, false),
        ("adds_by_swapping", 1..1024, false),
        ("polls_volatile", 1..2048, true),
        ("polls_beside_fence", 1..2048, true),
        ("polls_in_helper", 1..2048, true),
    ] {
        let kernel = code.kernels.iter().find(|kernel| kernel.name == name).unwrap();
        assert!(stack.contains(&kernel.stack_bytes.unwrap()), "{kernel:?}");
        assert_eq!(kernel.may_wait, Some(may_wait), "{name}");
    }

    let steps = |name: &str| code.kernels.iter().find(|it| it.name == name).unwrap().max_steps;
    assert!(steps("indexes").is_some_and(|steps| (5..30).contains(&steps)));
    assert_eq!(["calls", "prints", "polls_volatile"].map(steps), [None; 3]);

    let accesses = |name: &str| {
        let kernel = code.kernels.iter().find(|kernel| kernel.name == name).unwrap();
        let args = [1000u64, 2000, 7].map(u64::to_ne_bytes).concat();
        let listed = kernel.accesses.iter().flatten();
        let grid = Grid { count: [1; 3], group_size: [1; 3] };
        let mut found = Vec::from_iter(listed.map(|it| (it.writes, it.bounds(&args, &grid))));
        found.sort_by_key(|(writes, _)| *writes);
        kernel.accesses.is_some().then_some(found)
    };
    assert_eq!(accesses("indexes"), Some(vec![(false, Some(2028..2040)), (true, None)]));
    assert_eq!(accesses("calls"), Some(vec![(false, Some(1004..1016)), (true, Some(1000..1004))]));
    assert_eq!(accesses("small"), Some(vec![(true, None)]));
    for name in
        ["prints", "polls_in_helper", "follows", "follows_in_helper", "uses_variable", "signals"]
    {
        assert_eq!(accesses(name), None, "{name}");
    }

    let loaded = Loaded::new(code);
    let allocate = |bytes: i32| {
        let mut data = [bytes, 0];
        let arguments = (data.as_mut_ptr() as usize).to_le_bytes();
        let grid = Grid { count: [1; 3], group_size: [1; 3] };
        // SAFETY: the kernel uses two numbers.
        unsafe { loaded.launch("allocates", grid, &arguments) }.then_some(data[0])
    };
    assert_eq!([1000, i32::MAX, 8].map(allocate), [Some(7), None, Some(7)]);
}
