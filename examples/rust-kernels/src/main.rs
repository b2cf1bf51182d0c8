//! Finds the steady temperatures of a heated plate by conjugate gradients, on the best device, and
//! checks them on the host.

mod kernels {
    olsycl::include_kernels!("kernels");
}

use kernels::{Advance, Multiply, Plate, Redirect};
use olsycl::{Device, DeviceMemory, Queue, Reduction};

const SIDE: usize = 32;
const CELLS: usize = SIDE * SIDE;
const PLATE: Plate = Plate { side: SIDE as i32, loss: 0.05 };
/// The host looks at the residual only between replays.
const STEPS_PER_REPLAY: usize = 8;
const TOLERANCE: f64 = 1e-8;

fn main() -> olsycl::Result<()> {
    let (device, heat) = (Device::best()?, heat());
    let queue = Queue::new(device)?;
    let mut x = DeviceMemory::zeroed(device, CELLS)?;
    let mut q = DeviceMemory::zeroed(device, CELLS)?;
    let mut r = DeviceMemory::from_slice(device, &heat)?;
    let mut p = DeviceMemory::from_slice(device, &heat)?;
    // The dot products stay on the device, side by side.
    let mut products = DeviceMemory::from_slice(device, &[norm(&heat).powi(2), 0.0, 0.0])?;

    let steps = queue.record_graph(|queue| {
        let (mut rr, mut rest) = products.split_at_mut(1)?;
        let (mut pq, mut next_rr) = rest.split_at_mut(1)?;
        for _ in 0..STEPS_PER_REPLAY {
            // SAFETY: each vector has an element for each cell, and each product has one.
            unsafe {
                let sum = Reduction::new(&mut pq).initialize_to_identity();
                Multiply { plate: PLATE, p: &p, q: &mut q, pq: sum }.launch(queue, [SIDE, SIDE])?;
                let sum = Reduction::new(&mut next_rr).initialize_to_identity();
                Advance { rr: &rr, pq: &pq, p: &p, q: &q, x: &mut x, r: &mut r, next_rr: sum }
                    .launch(queue, CELLS)?;
                Redirect { rr: &rr, next_rr: &next_rr, r: &r, p: &mut p }.launch(queue, CELLS)?;
            }
            queue.copy(&next_rr, &mut rr)?;
        }
        Ok(())
    })?;

    let (start, mut count) = (queue.record()?, 0);
    while count < CELLS && products.get(0)?.sqrt() > TOLERANCE {
        // SAFETY: as above, whatever the vectors hold.
        unsafe { queue.replay(&steps)? };
        count += STEPS_PER_REPLAY;
    }
    let time = queue.record()?.duration_since(&start)?;
    println!("Solved for {CELLS} cells in {count} steps and {time:.1?} on {device}");

    let error = norm(&residual(&x.to_vec()?, &heat));
    assert!(error < 2.0 * TOLERANCE, "the host finds a residual of {error}");
    println!("The host agrees.");
    Ok(())
}

/// A flame under one cell, and an even warmth under all.
fn heat() -> Vec<f64> {
    let mut heat = vec![0.01; CELLS];
    heat[SIDE / 3 * SIDE + SIDE / 4] = 10.0;
    heat
}

/// The heat that each cell gains at these temperatures.
fn residual(temperatures: &[f64], heat: &[f64]) -> Vec<f64> {
    let gain = |cell: usize| {
        let (row, column) = (cell / SIDE, cell % SIDE);
        let neighbours = [
            (row + 1, column),
            (row, column + 1),
            (row.wrapping_sub(1), column),
            (row, column.wrapping_sub(1)),
        ];
        let inside = neighbours.into_iter().filter(|(y, x)| *y < SIDE && *x < SIDE);
        let inflow: f64 = inside.map(|(y, x)| temperatures[y * SIDE + x]).sum();
        heat[cell] + inflow - (4.0 + PLATE.loss) * temperatures[cell]
    };
    (0..CELLS).map(gain).collect()
}

fn norm(values: &[f64]) -> f64 {
    values.iter().map(|value| value * value).sum::<f64>().sqrt()
}
