//! Launches a `sycl::kernel`, whose object is put together from the values given to `set_arg`.

use super::Command;
use crate::error::{Result, failure};
use crate::kernels::{KernelId, PreparedKernel};
use crate::shared::Shared;
use kernel_desc::{KernelInfo, LaunchForm};
use offload_rt::Geometry;
use std::collections::BTreeMap;

/// The bytes of each argument, by the index of its descriptor.
pub type Arguments = BTreeMap<i32, Vec<u8>>;

impl Command {
    /// `dimensions` is 0 for `single_task`.
    pub fn launch_by_id(
        &mut self,
        id: &Shared<KernelId>,
        dimensions: usize,
        geometry: Geometry,
    ) -> Result<()> {
        let name = id.readable_name();
        let (info, arguments) = id.info().zip(self.arguments.as_ref()).ok_or_else(|| {
            failure!(
                Invalid,
                "kernel `{name}` is written in SYCL, so pass its lambda or functor, or give each \
                 of its captures to set_arg first"
            )
        })?;
        let form = match (dimensions, geometry) {
            (0, _) => LaunchForm::Task,
            (_, Geometry::Range(_)) => LaunchForm::Range { dimensions },
            _ => LaunchForm::NdRange { dimensions },
        };
        if info.launch != Some(form) {
            return Err(failure!(
                Invalid,
                "kernel `{name}` must be launched as its source launches it, and cannot have a \
                 reduction, an offset of a range or hierarchical parallelism"
            ));
        }
        let object = assemble(&name, info, arguments)?;
        self.launch(PreparedKernel::of(id, info)?, &object, geometry)
    }
}

fn assemble(name: &str, info: &KernelInfo, arguments: &Arguments) -> Result<Vec<u8>> {
    let captures = info.params.iter().filter_map(|param| Some((param, param.object_bytes()?)));
    let (mut object, count) = (vec![0; info.size.unwrap_or(0) as usize], captures.clone().count());
    if !arguments.keys().copied().eq(0..count as i32) {
        return Err(failure!(
            KernelArgument,
            "kernel `{name}` needs {count} arguments, set at the indices from 0 on; `olsycl inspect` \
             lists them"
        ));
    }
    for ((param, size), (index, value)) in captures.zip(arguments) {
        let start = param.desc.offset as usize;
        let place =
            object.get_mut(start..start + size as usize).filter(|place| place.len() == value.len());
        let misfit = || {
            let capture = param.name.as_deref().unwrap_or("its capture");
            failure!(
                KernelArgument,
                "argument {index} of kernel `{name}` has {} bytes, and `{capture}` has {size}",
                value.len()
            )
        };
        place.ok_or_else(misfit)?.copy_from_slice(value);
    }
    Ok(object)
}
