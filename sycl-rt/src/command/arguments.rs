//! Launches a `sycl::kernel`, whose object is put together from the values given to `set_arg`.

use super::Command;
use crate::error::{Result, failure};
use crate::kernels::{KernelId, PreparedKernel};
use crate::shared::Shared;
use kernel_desc::{AccessorInfo, AccessorTarget, KernelInfo, LaunchForm, Param, ParamKind, Shape};
use offload_rt::Geometry;
use std::collections::BTreeMap;

/// What one call of `set_arg` was given.
pub struct Argument {
    pub bytes: Vec<u8>,
    /// For an accessor of a buffer or of work-group memory, its descriptor's `info`. Otherwise 0.
    pub accessor_info: i32,
    pub is_read_only: bool,
}

/// By the index that each was set at.
pub type Arguments = BTreeMap<i32, Argument>;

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
                "kernel `{name}` is written in SYCL, so pass its lambda or functor, or give its \
                 members to set_args first"
            )
        })?;
        let form = match (dimensions, geometry) {
            (0, _) => LaunchForm::Task,
            (_, Geometry::Range(_)) => LaunchForm::Range { dimensions },
            _ => LaunchForm::NdRange { dimensions },
        };
        if info.launch != Some(form) {
            return Err(failure!(Invalid, "kernel `{name}` {}", launch_advice(info.launch)));
        }
        let object = assemble(info, arguments)
            .map_err(|problem| failure!(KernelArgument, "kernel `{name}`: {problem}"))?;
        self.launch(PreparedKernel::of(id, info)?, &object, geometry)
    }
}

fn launch_advice(form: Option<LaunchForm>) -> String {
    let needs = |what| format!("must be launched as its source launches it, with {what}");
    match form {
        Some(LaunchForm::Task) => needs("single_task".into()),
        Some(LaunchForm::Range { dimensions }) => needs(format!("a range<{dimensions}>")),
        Some(LaunchForm::NdRange { dimensions }) => needs(format!("an nd_range<{dimensions}>")),
        _ => {
            "has a reduction, an offset or hierarchical parallelism, so pass its lambda or functor"
                .into()
        }
    }
}

/// The kernel object, or what is wrong with the arguments.
fn assemble(info: &KernelInfo, arguments: &Arguments) -> std::result::Result<Vec<u8>, String> {
    let mut object = vec![0; info.size.unwrap_or(0) as usize];
    let mut params = info.params.iter().filter(|param| param.object_bytes().is_some()).peekable();
    let mut index = 0;
    while let Some(param) = params.next() {
        let name = param.name.as_deref().unwrap_or("a capture");
        let member = format!("`{name}` ({})", param.type_name.as_deref().unwrap_or("unknown type"));
        let argument = arguments
            .get(&index)
            .ok_or_else(|| format!("argument {index} is not set, and is for {member}"))?;
        let (start, size) = (param.desc.offset as usize, argument.bytes.len());
        let wanted = param.object_bytes().unwrap_or(0) as usize;
        let problem = if size == wanted {
            accessor_misfit(info, param, argument).map(String::from)
        } else if argument.accessor_info == 0 && has_member(info, start, size) {
            while params.next_if(|next| (next.desc.offset as usize) < start + size).is_some() {}
            None
        } else {
            Some(format!("has {size} bytes instead of {wanted}"))
        };
        match (problem, object.get_mut(start..start + size)) {
            (None, Some(place)) => place.copy_from_slice(&argument.bytes),
            (problem, _) => {
                let problem = problem.as_deref().unwrap_or("lies outside the kernel object");
                return Err(format!("argument {index}, for {member}, {problem}"));
            }
        }
        index += 1;
    }
    match arguments.keys().find(|given| !(0..index).contains(given)) {
        Some(extra) => Err(format!("it takes {index} arguments, so none has the index {extra}")),
        None => Ok(object),
    }
}

/// Whether the kernel object has a member with these bytes, which may have several descriptors.
fn has_member(info: &KernelInfo, start: usize, size: usize) -> bool {
    let types = info.layout.as_ref().map_or(&[][..], |layout| &layout.types);
    let Some(Shape::Record { fields }) = types.last().map(|object| &object.shape) else {
        return false;
    };
    let size_of = |id: usize| types.get(id).map(|it| it.size as usize);
    fields
        .iter()
        .any(|field| field.offset as usize == start && size_of(field.type_id) == Some(size))
}

/// All accessors of one rank have the same size, and the wrong kind would crash or lose writes.
fn accessor_misfit(info: &KernelInfo, param: &Param, argument: &Argument) -> Option<&'static str> {
    let is_local = |info| {
        let target = AccessorInfo::decode(info)?.target;
        (target != AccessorTarget::Image).then_some(target == AccessorTarget::Local)
    };
    let wanted = is_local(param.desc.info).filter(|_| param.desc.kind == ParamKind::Accessor);
    let mut types = info.layout.iter().flat_map(|layout| &layout.types);
    let writes = types.any(|it| Some(&it.name) == param.type_name.as_ref() && !it.read_only);
    match (wanted, is_local(argument.accessor_info)) {
        (Some(_), None) => Some("is not an accessor"),
        (None | Some(false), Some(true)) => Some("is a local accessor"),
        (None | Some(true), Some(false)) => Some("is an accessor of a buffer"),
        (Some(false), _) if writes && argument.is_read_only => Some("is a read-only accessor"),
        _ => None,
    }
}
