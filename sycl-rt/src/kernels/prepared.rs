//! A kernel's descriptors, checked against its image once, so that a launch looks nothing up.

use super::images::ImageModule;
use super::{GlobalRecord, ImageRecord, KernelId, register};
use crate::device::{self, Device};
use crate::error::{Result, failure, warn};
use crate::shared::Shared;
use kernel_desc::{
    ArgKind, CapturedPointer, Iteration, KernelInfo, ParamDesc, ParamKind, Plan,
    kernel_param_desc_t, readable_name,
};
use offload_rt::sync::lock;
use offload_rt::{Kernel, MemoryKind, allocation_at, freed_allocation_at};
use std::ffi::CStr;
use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU8};
use std::sync::{Arc, OnceLock};

/// `olsycl_kernel`.
#[repr(C)]
pub struct KernelRecord {
    image: Option<&'static ImageRecord>,
    name: usize,
    params: usize,
    param_count: u32,
    pub object_size: u32,
    esimd: u32,
    state: AtomicPtr<PreparedKernel>,
}

/// All that a launch needs of a kernel. Its [`KernelRecord`] points to it after the first launch.
pub struct PreparedKernel {
    pub id: Shared<KernelId>,
    pub plan: Plan,
    /// The `device_global` variables that it asks for, each with where its address goes among the
    /// specialization constants.
    pub globals: Vec<(usize, &'static GlobalRecord)>,
    /// Where its arguments hold offsets into dynamic work-group memory.
    pub local_places: Vec<usize>,
    /// Absent if it is launched through a `sycl::kernel`.
    record: Option<&'static KernelRecord>,
    /// By device index.
    compiled: Box<[OnceLock<Arc<Kernel>>]>,
    misuses_local_memory: bool,
    pointer_check: Option<PointerCheck>,
    /// Its copy that takes an offset, after the module that owns that.
    with_offset: OnceLock<(Arc<ImageModule>, &'static Self)>,
}

impl KernelRecord {
    /// The kernel, prepared on first use. It lives as long as the record's object file is loaded.
    #[inline]
    pub fn prepared(&'static self) -> Result<&'static PreparedKernel> {
        // SAFETY: it is null or a `PreparedKernel`, which is detached before it is dropped.
        match unsafe { self.state.load(Acquire).as_ref() } {
            Some(prepared) => Ok(prepared),
            None => self.prepare().and_then(|()| self.prepared()),
        }
    }

    #[cold]
    fn prepare(&'static self) -> Result<()> {
        let host = self.describe()?;
        let name = readable_name(&host.name);
        let module = self.image.map(register).ok_or_else(|| {
            failure!(
                Runtime,
                "kernel `{name}` has no device code; compile its source with olsycl++"
            )
        })?;
        let id = module.kernel(&host.name)?.ok_or_else(|| {
            failure!(
                Runtime,
                "kernel `{name}` is not in its object's device image; rebuild the object, and make \
                 sure that the kernel is not hidden from the device pass by an #ifdef"
            )
        })?;
        let prepared = PreparedKernel::new(&module, id, &host, Some(self))?;
        let mut owned = lock(&module.prepared);
        if self.state.load(Acquire).is_null() {
            owned.push(prepared);
            self.state.store(ptr::from_ref(&*owned[owned.len() - 1]).cast_mut(), Release);
        }
        Ok(())
    }

    /// What the integration header says.
    fn describe(&self) -> Result<KernelInfo> {
        // SAFETY: the record holds a C string and a table of this length.
        let (name, table) = unsafe {
            let table = self.params as *const kernel_param_desc_t;
            (
                CStr::from_ptr(self.name as _),
                std::slice::from_raw_parts(table, self.param_count as _),
            )
        };
        let name = name.to_string_lossy().into_owned();
        if name.is_empty() {
            return Err(failure!(
                Runtime,
                "no integration header describes this kernel, so it has no device code; compile \
                 its source with olsycl++"
            ));
        }
        let describe = |(index, &kernel_param_desc_t { kind, info, offset })| {
            let unknown = || {
                let name = readable_name(&name);
                failure!(
                    KernelArgument,
                    "kernel `{name}`: descriptor {index} has the unknown kind {kind}"
                )
            };
            Ok(ParamDesc { kind: ParamKind::from_raw(kind).ok_or_else(unknown)?, info, offset })
        };
        let listed = table.iter().take_while(|desc| desc.kind != ParamKind::Invalid as i32);
        let params = listed.enumerate().map(describe).collect::<Result<Vec<_>>>()?;
        let mut info = KernelInfo::new(name, params);
        (info.size, info.esimd) = (Some(self.object_size), self.esimd != 0);
        Ok(info)
    }
}

impl PreparedKernel {
    fn new(
        module: &ImageModule,
        id: Shared<KernelId>,
        host: &KernelInfo,
        record: Option<&'static KernelRecord>,
    ) -> Result<Box<Self>> {
        let name = id.readable_name();
        let signature = id.signature();
        let plan =
            Plan::new(host, signature, id.info()).map_err(|e| failure!(KernelArgument, "{e}"))?;
        let spans = signature.args.iter().zip(signature.arg_spans());
        let local_spans = spans.filter(|(arg, _)| arg.kind == ArgKind::LocalPointer);
        let local_places: Vec<_> = local_spans.map(|(_, span)| span.start).collect();
        let records = module.globals.get().copied().unwrap_or_default();
        let wanted = signature.spec_constants.iter().filter(|slot| slot.is_device_global());
        let globals = wanted.map(|slot| {
            Some((slot.value_offset(), records.iter().find(|each| each.is(&slot.id))?))
        });
        let globals = globals.collect::<Option<_>>().ok_or_else(|| {
            failure!(
                Runtime,
                "kernel `{name}` uses a device_global before its object file is loaded"
            )
        })?;
        Ok(Box::new(Self {
            plan,
            globals,
            record,
            compiled: device::all()?.iter().map(|_| OnceLock::new()).collect(),
            misuses_local_memory: !local_places.is_empty()
                && signature.iteration == Iteration::Range,
            local_places,
            pointer_check: PointerCheck::if_enabled(id.info().unwrap_or(host)),
            with_offset: OnceLock::new(),
            id,
        }))
    }

    /// The kernel as its image's own `info` describes it. It lives as long as that image is loaded.
    pub fn of(id: &Shared<KernelId>, info: &KernelInfo) -> Result<&'static Self> {
        let module = id.module()?;
        let mut owned = lock(&module.prepared);
        let known = owned.iter().position(|each| each.id == *id).unwrap_or(owned.len());
        if known == owned.len() {
            owned.push(Self::new(&module, id.clone(), info, None)?);
        }
        // SAFETY: it is boxed, and the program may not unload a library while launching its kernels.
        Ok(unsafe { &*ptr::from_ref(&*owned[known]) })
    }

    /// Its copy that takes an `nd_range`'s offset, which lives as long as it does.
    #[cold]
    pub fn with_offset(&'static self) -> Result<&'static Self> {
        if let Some((_, copy)) = self.with_offset.get() {
            return Ok(copy);
        }
        let module = self.id.module()?.with_offset(&self.id.kernel)?;
        let id = module.kernels()?.remove(0);
        let copy = Self::of(&id, id.info().expect("the copy has descriptors"))?;
        Ok(self.with_offset.get_or_init(|| (module, copy)).1)
    }

    /// Clears the record's pointer to it.
    pub(super) fn detach(&self) {
        self.record.inspect(|record| record.state.store(ptr::null_mut(), Release));
    }

    #[inline]
    pub fn on(&self, device: &'static Device) -> Result<&Arc<Kernel>> {
        let slot = &self.compiled[device.index];
        match slot.get() {
            Some(kernel) => Ok(kernel),
            None => self.id.build(device).map(|kernel| slot.get_or_init(|| kernel)),
        }
    }

    pub fn check_takes_local_memory(&self) -> Result<()> {
        if self.misuses_local_memory {
            return Err(failure!(
                KernelArgument,
                "kernel `{}` captures local memory, but has no work-groups to share it; launch it \
                 over an nd_range",
                self.id.readable_name()
            ));
        }
        Ok(())
    }

    #[inline]
    pub fn check_pointers(&self, object: &[u8], device: &Device) {
        if let Some(check) = &self.pointer_check {
            check.run(&self.id, object, device);
        }
    }
}

/// Implements `OLSYCL_CHECK`, which warns of captured pointers that are not valid on every device.
/// Each pointer has a bit for each kind of problem already reported.
struct PointerCheck(Vec<(CapturedPointer, AtomicU8)>);

impl PointerCheck {
    pub fn if_enabled(kernel: &KernelInfo) -> Option<Self> {
        std::env::var_os("OLSYCL_CHECK").filter(|value| !value.is_empty() && value != "0")?;
        // Another compiler's descriptors show only the pointers that are captured directly.
        let described = || {
            let pointers = kernel.params.iter().filter(|p| p.desc.kind == ParamKind::Pointer);
            let offsets = pointers.map(|param| param.desc.offset as u32);
            offsets.map(|offset| CapturedPointer { path: String::new(), offset }).collect()
        };
        let laid_out = kernel.layout.as_ref().and_then(|layout| layout.pointers().ok());
        let pointers: Vec<_> = laid_out.unwrap_or_else(described);
        Some(Self(pointers.into_iter().map(|pointer| (pointer, AtomicU8::new(0))).collect()))
    }

    #[cold]
    pub fn run(&self, kernel: &KernelId, object: &[u8], device: &Device) {
        // The checker reports just the pointers that are used.
        if offload_rt::check::is_on() && device.space == crate::device::MemorySpace::HOST {
            return;
        }
        for (CapturedPointer { path, offset }, reported) in &self.0 {
            let word = object.get(*offset as usize..).and_then(<[u8]>::first_chunk);
            let Some(address @ 1..) = word.map(|word| usize::from_ne_bytes(*word)) else {
                continue;
            };
            let Some((bit, problem)) = problem_with(address, device) else { continue };
            if reported.fetch_or(bit, Relaxed) & bit != 0 {
                continue;
            }
            let name = kernel.readable_name();
            let position =
                kernel.position().map_or(String::new(), |position| format!(" at {position}"));
            let pointer = match path.as_str() {
                "" => format!("the pointer at offset {offset}"),
                path => format!("`{path}`"),
            };
            warn(format_args!(
                "warning: kernel `{name}`{position} captures {pointer} ({address:#x}), which {problem}"
            ));
        }
    }
}

fn problem_with(address: usize, device: &Device) -> Option<(u8, String)> {
    let at = |address: usize| allocation_at(address as *const u8);
    // A pointer may also be one past the end of its allocation.
    match at(address).or_else(|| at(address - 1)) {
        Some(found) if found.device == device.offload => None,
        // Any device reaches the host and shared memory of its own platform.
        Some(found)
            if found.kind != MemoryKind::Device
                && found.device.platform() == device.offload.platform() =>
        {
            None
        }
        Some(found) => Some((
            1,
            format!("is another device's memory: {} allocated it, and the kernel runs on {}", found.device, device.offload),
        )),
        None if freed_allocation_at(address as *const u8).is_some() => {
            Some((2, "points into USM that has been freed".into()))
        }
        None => Some((
            4,
            "is plain host memory; allocate it with sycl::malloc_shared, malloc_device or malloc_host".into(),
        )),
    }
}
