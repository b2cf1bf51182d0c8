//! One kernel of one image, and whether a device can run it.

use super::images::ImageModule;
use crate::device::{Device, aspect_name};
use crate::error::{Result, c_string, failure};
use crate::shared::Shared;
use kernel_desc::{KernelInfo, Signature, SourcePosition, is_local_name, readable_name};
use offload_rt::{Kernel, traced};
use std::ffi::{CStr, CString};
use std::sync::{Arc, OnceLock, Weak};

/// How many captures a refusal for too many argument bytes names.
const LARGEST_SHOWN: usize = 3;

pub struct KernelId {
    module: Weak<ImageModule>,
    pub(super) kernel: device_image::Kernel,
    name: OnceLock<CString>,
    attributes: OnceLock<CString>,
    /// An earlier file's copy of this kernel, whose ID stands for both.
    pub(super) original: OnceLock<Option<Shared<Self>>>,
}

impl KernelId {
    pub(super) fn new(module: Weak<ImageModule>, kernel: device_image::Kernel) -> Self {
        let (name, attributes, original) = Default::default();
        Self { module, kernel, name, attributes, original }
    }

    #[inline]
    pub fn signature(&self) -> &Signature {
        &self.kernel.signature
    }

    /// The descriptors that the image was built for, with the captures' names.
    pub fn info(&self) -> Option<&KernelInfo> {
        self.kernel.info.as_ref()
    }

    pub fn readable_name(&self) -> String {
        readable_name(&self.signature().name)
    }

    /// Whether both come from the same text, as a header's kernel does in each file that uses it.
    pub fn has_source_of(&self, other: &Self) -> bool {
        let places = self.position().zip(other.position());
        self.signature().name == other.signature().name
            && places.is_none_or(|(a, b)| a.is_same_text(b))
    }

    /// Whether C++ counts both as one kernel.
    pub(super) fn is_copy_of(&self, other: &Self) -> bool {
        self.has_source_of(other) && !is_local_name(&self.signature().name)
    }

    pub fn position(&self) -> Option<&SourcePosition> {
        self.info()?.position.as_ref()
    }

    /// Where its source is, for people.
    pub fn place(&self) -> String {
        self.position().map_or("an unknown place".into(), ToString::to_string)
    }

    pub fn c_name(&self) -> &CStr {
        self.name.get_or_init(|| c_string(&self.readable_name()))
    }

    /// Its attributes as its source might spell them, separated by spaces.
    pub fn c_attributes(&self) -> &CStr {
        self.attributes.get_or_init(|| {
            let demands = &self.signature().attributes;
            let group = demands
                .work_group_size
                .map(|[x, y, z]| format!("reqd_work_group_size({z},{y},{x})"));
            let sub_group =
                demands.sub_group_size.map(|size| format!("reqd_sub_group_size({size})"));
            let aspects = demands
                .aspects
                .iter()
                .map(|aspect| format!("device_has({})", aspect_name(*aspect)));
            c_string(
                &group.into_iter().chain(sub_group).chain(aspects).collect::<Vec<_>>().join(" "),
            )
        })
    }

    /// Whether `device` has what the kernel's attributes demand.
    pub fn check_runs_on(&self, device: &Device) -> Result<()> {
        let (demands, info) = (&self.signature().attributes, device.offload.info());
        let exceeds = |size: &[u32; 3]| {
            size.iter().map(|extent| u128::from(*extent)).product::<u128>()
                > info.max_group_size.into()
                || size.iter().zip(info.max_group_extent).any(|(extent, most)| *extent > most)
        };
        let problem = if let Some(aspect) = demands.aspects.iter().find(|a| !device.has_aspect(**a))
        {
            format!("it needs {}", aspect_name(*aspect))
        } else if let Some([x, y, z]) = demands.work_group_size.filter(exceeds) {
            format!("it requires work-groups of {z}x{y}x{x}, which are too large")
        } else if let Some(size) =
            demands.sub_group_size.filter(|n| !info.sub_group_sizes.contains(n))
        {
            format!(
                "it requires sub-groups of {size}, and the device has {:?}",
                info.sub_group_sizes
            )
        } else {
            return Ok(());
        };
        let (name, device) = (self.readable_name(), device.offload);
        Err(failure!(KernelNotSupported, "kernel `{name}` cannot run on {device}: {problem}"))
    }

    /// Its code for `device`, which is compiled the first time.
    pub fn build(&self, device: &'static Device) -> Result<Arc<Kernel>> {
        self.check_runs_on(device)?;
        self.check_argument_size(device)?;
        Ok(traced::kernel(&*self.module()?.program(device)?, &self.signature().name)?)
    }

    pub(super) fn module(&self) -> Result<Arc<ImageModule>> {
        self.module.upgrade().ok_or_else(|| {
            failure!(Invalid, "the library of kernel `{}` was unloaded", self.readable_name())
        })
    }

    fn check_argument_size(&self, device: &Device) -> Result<()> {
        let (bytes, limit) =
            (self.signature().buffer_size(), device.offload.info().max_argument_bytes);
        if bytes <= limit {
            return Ok(());
        }
        let params = self.info().map_or(&[][..], |info| &info.params);
        let sized = params.iter().filter_map(|param| Some((param.desc.object_bytes()?, param)));
        let mut sized: Vec<_> = sized.collect();
        sized.sort_by_key(|(bytes, _)| std::cmp::Reverse(*bytes));
        let describe = |(bytes, param): &(u32, &kernel_desc::Param)| match &param.name {
            Some(name) => format!("`{name}` ({bytes} bytes)"),
            None => format!("the one at offset {} ({bytes} bytes)", param.desc.offset),
        };
        let largest: Vec<_> = sized.iter().take(LARGEST_SHOWN).map(describe).collect();
        let culprits = match &largest[..] {
            [] => String::new(),
            _ => format!("; its largest captures are {}", largest.join(", ")),
        };
        Err(failure!(
            KernelArgument,
            "kernel `{}` takes {bytes} bytes of arguments, and {} allows {limit}{culprits}; pass \
             large values through USM or a buffer",
            self.readable_name(),
            device.offload
        ))
    }
}

/// The work-group size of a hierarchical kernel whose launch gives none.
pub fn usual_group_size(
    device: &offload_rt::Device,
    signature: &Signature,
    dimensions: usize,
) -> [u64; 3] {
    // The group steps through logical ranges of unknown shape. On the CPU it is one row of lanes.
    let usual = match dimensions {
        _ if device.info().kind != offload_rt::DeviceKind::Gpu => [16, 1, 1],
        1 => [128, 1, 1],
        2 => [16, 8, 1],
        _ => [8, 4, 4],
    };
    signature.attributes.work_group_size.unwrap_or(usual).map(u64::from)
}
