//! `olsycl check`: the comparison that a launch would make, for every kernel of a header.

use super::Error;
use super::input::{Input, read_registry};
use device_image::Kernel;
use kernel_desc::{KernelInfo, Plan, readable_name};
use std::collections::HashMap;
use std::io::Write;
use std::path::Path;

pub fn run(header: &Path, image: &Path, out: &mut impl Write) -> Result<(), Error> {
    let registry = read_registry(header)?;
    if registry.kernels().is_empty() {
        return Err(Error::File(header.to_owned(), "it describes no kernel to check".into()));
    }
    let Input::Images(in_image, _) = Input::read(image)? else {
        let problem = "this holds descriptors and no device code; the header comes first";
        return Err(Error::File(image.to_owned(), problem.into()));
    };
    let mut by_name: HashMap<&str, Vec<&Kernel>> = HashMap::new();
    for kernel in &in_image {
        by_name.entry(&kernel.signature.name).or_default().push(kernel);
    }
    let mut mismatches = 0;
    for host in registry.kernels() {
        match compare(host, by_name.get(host.name.as_str()).map_or(&[], Vec::as_slice)) {
            Ok(()) => writeln!(out, "ok        kernel `{}`", readable_name(&host.name))?,
            Err(why) => {
                mismatches += 1;
                writeln!(out, "mismatch  {why}")?;
            }
        }
    }
    if mismatches == 0 {
        Ok(())
    } else {
        Err(Error::Mismatches(mismatches, registry.kernels().len()))
    }
}

/// A header is one file's, so it is enough that one of a program's namesakes agrees.
fn compare(host: &KernelInfo, namesakes: &[&Kernel]) -> Result<(), String> {
    let mut why = format!("kernel `{}` is not in the image", readable_name(&host.name));
    for kernel in namesakes {
        match Plan::new(host, &kernel.signature, kernel.info.as_ref()) {
            Ok(_) => return Ok(()),
            Err(error) => why = error.to_string(),
        }
    }
    Err(why)
}
