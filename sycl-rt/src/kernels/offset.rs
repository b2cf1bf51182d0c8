//! The copy of a kernel that takes an `nd_range`'s offset.
//!
//! Few launches have an offset, so kernels have no parameter for it. The first such launch makes an
//! image in which the kernel reads it among its specialization constants.

use crate::error::{Result, failure};
use device_image::{Image, Kernel};
use kernel_desc::{Arg, ArgKind, SpecConstant, readable_name};

/// An image with the portable IR of `image`, and with only that copy of `kernel`.
pub(super) fn image_with_offset(image: &Image, kernel: &Kernel) -> Result<Image> {
    let Kernel { mut signature, info, .. } = kernel.clone();
    let mut info = info.filter(|_| !image.ir.is_empty()).ok_or_else(|| {
        let name = readable_name(&signature.name);
        failure!(Invalid, "kernel `{name}` has no portable IR, so its nd_range can have no offset")
    })?;
    if info.add_constants_buffer() {
        signature.args.push(Arg { kind: ArgKind::GlobalPointer, size: 8, align: 8 });
    }
    let ends = signature.spec_constants.iter().map(|slot| slot.value_offset() as u32 + slot.size);
    signature.spec_constants.push(SpecConstant {
        id: SpecConstant::LAUNCH_OFFSET.into(),
        offset: ends.max().unwrap_or(0).next_multiple_of(8),
        size: size_of::<[u64; 3]>() as u32,
    });
    Ok(Image {
        kernels: vec![Kernel { signature, info: Some(info), code: None }],
        imports: image.imports.clone(),
        globals: image.globals.clone(),
        ir: image.ir.clone(),
        ..Image::default()
    })
}
