//! `olsycl devices`: what can run kernels here, and why the rest cannot.

use super::{Error, table};
use offload_rt::{Backend, Device, Platform};
use std::io::Write;

fn runs_kernels(platform: &Platform) -> bool {
    platform.backend() != Backend::Host
}

fn devices() -> Result<impl Iterator<Item = &'static Device>, Error> {
    Ok(offload_rt::devices()?.into_iter().filter(|device| runs_kernels(device.platform())))
}

pub fn print_names(out: &mut impl Write) -> Result<(), Error> {
    Ok(devices()?.try_for_each(|device| writeln!(out, "{}", device.info().selector))?)
}

pub fn print(out: &mut impl Write) -> Result<(), Error> {
    let rows: Vec<_> = devices()?.map(row).collect();
    if rows.is_empty() {
        writeln!(out, "No device.")?;
    } else {
        table::print(["device", "name", "compute units", "memory", "driver"], &rows, out)?;
    }
    for platform in offload_rt::platforms()? {
        if let Some(why) = platform.absence() {
            writeln!(out, "\nNo {} device: {why}", platform.name())?;
        }
    }
    Ok(())
}

fn row(device: &Device) -> [String; 5] {
    let info = device.info();
    [
        info.selector.clone(),
        info.name.clone(),
        info.compute_units.to_string(),
        format!("{:.1} GiB", info.global_memory_bytes as f64 / f64::from(1 << 30)),
        info.driver_version.clone(),
    ]
}
