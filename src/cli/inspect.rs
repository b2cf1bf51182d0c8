//! `olsycl inspect`: each kernel's descriptors, for people or as a registry.

use super::code::Code;
use super::input::Input;
use super::{picture, table};
use device_image::Kernel;
use kernel_desc::{
    AccessorInfo, Iteration, KernelInfo, Param, ParamKind, Signature, readable_name,
};
use std::io::{self, Write};

pub fn print_json(input: &Input, out: &mut impl Write) -> io::Result<()> {
    let json = match input {
        Input::Descriptors(registry) => registry.to_json(),
        Input::Images(kernels, _) => kernel_desc::kernels_to_json(
            &kernels.iter().map(Kernel::descriptors).collect::<Vec<_>>(),
        ),
    };
    writeln!(out, "{json}")
}

pub fn print(input: &Input, out: &mut impl Write) -> io::Result<()> {
    let count = match input {
        Input::Descriptors(registry) => {
            for kernel in registry.kernels() {
                print_kernel(kernel, None, out)?;
            }
            for (name, id) in registry.spec_constants() {
                writeln!(out, "specialization constant {name}: {id}")?;
            }
            registry.kernels().len()
        }
        Input::Images(kernels, code) => {
            for kernel in kernels {
                print_kernel(&kernel.descriptors(), Some((kernel, code)), out)?;
            }
            kernels.len()
        }
    };
    writeln!(out, "{count} kernel{}", if count == 1 { "" } else { "s" })
}

fn print_kernel(
    kernel: &KernelInfo,
    compiled: Option<(&Kernel, &Code)>,
    out: &mut impl Write,
) -> io::Result<()> {
    writeln!(out, "kernel {}", readable_name(&kernel.name))?;
    writeln!(out, "  symbol: {}", kernel.name)?;
    if let Some(position) = &kernel.position {
        writeln!(out, "  source: {position}")?;
    }
    if kernel.esimd {
        writeln!(out, "  ESIMD: olsycl does not launch this kernel")?;
    }
    if let Some((kernel, code)) = compiled {
        print_demands(&kernel.signature, out)?;
        code.print(kernel, out)?;
    }
    if kernel.params.is_empty() {
        writeln!(out, "  no captures")?;
    } else {
        writeln!(out)?;
        let rows: Vec<_> = kernel.params.iter().enumerate().map(row).collect();
        table::print(["", "capture", "kind", "info", "offset", "size", "type"], &rows, out)?;
        writeln!(out)?;
        picture::print(kernel, out)?;
    }
    writeln!(out)
}

fn print_demands(signature: &Signature, out: &mut impl Write) -> io::Result<()> {
    if signature.iteration == Iteration::Range {
        writeln!(out, "  runs over: a plain range")?;
    }
    if let Some([x, y, z]) = signature.attributes.work_group_size {
        writeln!(out, "  required work-group size: x {x}, y {y}, z {z}")?;
    }
    if let Some(size) = signature.attributes.sub_group_size {
        writeln!(out, "  required sub-group size: {size}")?;
    }
    for constant in &signature.spec_constants {
        let name = readable_name(&constant.id);
        writeln!(out, "  specialization constant: {name} ({} bytes)", constant.size)?;
    }
    Ok(())
}

fn row((index, param): (usize, &Param)) -> [String; 7] {
    let desc = param.desc;
    let is_accessor = matches!(desc.kind, ParamKind::Accessor | ParamKind::DynamicAccessor);
    let info = match AccessorInfo::decode(desc.info).filter(|_| is_accessor) {
        Some(AccessorInfo { target, dimensions }) => {
            format!("{} ({dimensions}-D {})", desc.info, format!("{target:?}").to_lowercase())
        }
        None => desc.info.to_string(),
    };
    [
        picture::letter(index).to_string(),
        param.name.clone().unwrap_or_default(),
        desc.kind.to_string(),
        info,
        desc.offset.to_string(),
        param.object_bytes().map_or(String::new(), |size| size.to_string()),
        param.type_name.clone().unwrap_or_default(),
    ]
}
