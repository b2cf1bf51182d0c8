//! What a launch costs the CPU's pool on machines of several sizes. The figures are counts from a
//! model, so they are the same on any machine.
#![allow(dead_code, reason = "the pool's tests use the rest of the model")]

#[path = "../../offload-rt/tests/pool_model/machine.rs"]
mod machine;
#[path = "../../offload-rt/tests/pool_model/sync.rs"]
pub mod sync;

const LAUNCHES: [(&str, u64, bool); 4] = [
    ("5 µs", 5_000, false),
    ("100 µs", 100_000, false),
    ("10 ms", 10_000_000, false),
    ("10 ms, uneven", 10_000_000, true),
];

pub fn count() {
    println!("\nOne launch on a sleeping pool, counted in a model");
    println!(
        "  pool  work            threads  wake-ups  by one thread  contended  on one variable"
    );
    for nodes in machine::MACHINES {
        for (work, nanos, is_uneven) in LAUNCHES {
            let machine::Cost { threads, wake_ups, serial_wake_ups, contended, hottest } =
                machine::count_launch(nodes, nanos, is_uneven, 1);
            print!("  {:4}  {work:14}{threads:9}", nodes.iter().sum::<usize>());
            println!("{wake_ups:10}{serial_wake_ups:15}{contended:11}{hottest:17}");
        }
    }
}
