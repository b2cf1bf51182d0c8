//! Launchers for code that another compiler made.
// SAFETY of every launch: the memory has all the elements that the kernel's source reaches.

use crate::{assert_refused, Scenario};
use olsycl::{DeviceMemory, ErrorKind, Queue, Result};

mod from_header {
    olsycl::include_kernels!("from_header");
}

mod untyped {
    olsycl::include_kernels!("untyped");
}

pub const SCENARIOS: &[Scenario] = &[ptx_and_spirv];

fn ptx_and_spirv(queue: &Queue) -> Result<()> {
    let x = DeviceMemory::from_slice(queue.device(), &[1.0, 2.0])?;
    let mut y = DeviceMemory::zeroed(queue.device(), 2)?;
    let launched =
        unsafe { from_header::Saxpy { factor: 2.0, from: &x, to: &mut y }.launch(queue, 2) };
    if !queue.device().is_gpu() {
        assert_refused(launched, ErrorKind::Program, "");
        return Ok(());
    }
    launched?;
    unsafe { untyped::Saxpy { a: 1.0, x: &x, y: &mut y }.launch(queue, 2)? };
    assert_eq!(y.to_vec()?, [3.0, 6.0]);

    if std::env::var_os("OLSYCL_PREFIX").is_none() {
        println!("skipped: SPIR-V, which needs an install");
        return Ok(());
    }
    // DPC++'s header has neither names nor types.
    unsafe { untyped::Fill { arg_0: (&mut y).into(), arg_1: 5_i16.into() }.launch(queue, 2)? };
    assert_eq!(y.to_vec()?, [0.0, 5.0]);
    let wide = untyped::Fill { arg_0: (&mut y).into(), arg_1: 5_i32.into() };
    assert_refused(unsafe { wide.launch(queue, 2) }, ErrorKind::Argument, "a value of 2 bytes");
    Ok(())
}
