//! The device images of the loaded object files. Registration is cheap: an image is parsed, and
//! built for a device, only when one of its kernels is first used.

use super::offset::image_with_offset;
use super::{GlobalRecord, KernelId, PreparedKernel, globals};
use crate::device::Device;
use crate::error::{Error, Result, failure};
use crate::shared::Shared;
use crate::{async_error, schedule};
use device_image::{ImageError, LazyImage};
use kernel_desc::readable_name;
use offload_rt::Program;
use offload_rt::sync::lock;
use std::collections::{HashMap, HashSet};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock};

/// `olsycl_image`.
#[repr(C)]
pub struct ImageRecord {
    bytes: usize,
    size: usize,
    /// Nonzero while it is registered. It changes only under the lock of `MODULES`.
    state: AtomicUsize,
}

/// In the order of their registration.
static MODULES: Mutex<Vec<Arc<ImageModule>>> = Mutex::new(Vec::new());

/// The image's module. A static constructor may use a kernel before its own object registers.
pub fn register(record: &'static ImageRecord) -> Arc<ImageModule> {
    let mut modules = lock(&MODULES);
    if record.state.swap(1, Relaxed) != 0
        && let Some(known) = modules.iter().rfind(|module| std::ptr::eq(module.record, record))
    {
        return Arc::clone(known);
    }
    let module = ImageModule::new(record);
    modules.push(Arc::clone(&module));
    module
}

/// Finishes the work that may need the object's code or data, and forgets it.
pub fn unregister(record: &ImageRecord) {
    if offload_rt::is_forked() {
        return;
    }
    schedule::drain();
    async_error::detach_from_library(|code| loaded_file(code as _) == loaded_file(record));
    if !schedule::is_exiting() {
        globals::forget(|host| loaded_file(host as _) == loaded_file(record));
    }
    let mut modules = lock(&MODULES);
    record.state.store(0, Relaxed);
    let position = modules.iter().rposition(|module| std::ptr::eq(module.record, record));
    let module = position.map(|position| modules.remove(position));
    drop(modules);
    if let Some(module) = module {
        module.unload();
    }
}

/// The modules, with those of the same program or shared library as `near` first.
fn modules_near(near: Option<&ImageRecord>) -> Vec<Arc<ImageModule>> {
    let mut modules = lock(&MODULES).clone();
    if let Some(near) = near {
        let home = loaded_file(near);
        let distance = |record| (!std::ptr::eq(record, near), loaded_file(record) != home);
        modules.sort_by_cached_key(|module| distance(module.record));
    }
    modules
}

/// The base address of the program or shared library that holds `address`.
fn loaded_file(address: *const ImageRecord) -> usize {
    // SAFETY: zeroes are a valid `Dl_info`, and `dladdr` only looks the address up.
    unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        libc::dladdr(address.cast(), &mut info);
        info.dli_fbase as usize
    }
}

/// The kernel with this entry point: that of `near`, or else the nearest, which must be unique.
pub fn find_kernel(near: Option<&'static ImageRecord>, name: &str) -> Result<Shared<KernelId>> {
    if let Some(module) = near.map(register)
        && let Some(own) = module.kernel(name)?
    {
        return Ok(original_of(&module, own));
    }
    let modules = modules_near(near);
    let mut found = modules.iter().filter_map(|module| Some((module, module.kernel(name).ok()??)));
    let (home, first) = found.next().ok_or_else(|| {
        let name = readable_name(name);
        failure!(Invalid, "the program has no kernel named `{name}`; no parallel_for or single_task that olsycl++ compiled uses that name")
    })?;
    let is_near =
        |module: &ImageModule| near.is_some_and(|r| loaded_file(r) == loaded_file(module.record));
    match found
        .find(|(module, other)| !other.has_source_of(&first) && is_near(module) == is_near(home))
    {
        None => Ok(first),
        Some((_, other)) => Err(failure!(
            Invalid,
            "two kernels are both called `{}`, at {} and at {}; rename one, or ask in its own file",
            first.readable_name(),
            first.place(),
            other.place()
        )),
    }
}

/// The first copy of `module`'s kernel in its program or shared library. Each file that uses a
/// header's kernel has a copy, and they all have one ID.
fn original_of(module: &ImageModule, id: Shared<KernelId>) -> Shared<KernelId> {
    let find = || {
        let (modules, home) = (modules_near(None), loaded_file(module.record));
        let mut earlier = modules.iter().take_while(|it| !std::ptr::eq(it.record, module.record));
        earlier.find_map(|other| {
            let copy = other.kernel(&id.signature().name).ok()??;
            (copy.is_copy_of(&id) && loaded_file(other.record) == home).then_some(copy)
        })
    };
    id.original.get_or_init(find).clone().unwrap_or(id)
}

pub fn all_kernels() -> Result<Vec<Shared<KernelId>>> {
    let (mut kernels, mut names) = (Vec::new(), HashSet::new());
    for module in modules_near(None) {
        let is_original = |id: &Shared<KernelId>| {
            names.insert(id.signature().name.clone()) || original_of(&module, id.clone()) == *id
        };
        match module.kernels() {
            Ok(own) => kernels.extend(own.into_iter().filter(is_original)),
            Err(_) if !lock(&MODULES).iter().any(|loaded| Arc::ptr_eq(loaded, &module)) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(kernels)
}

/// One object file's image, and what has been built from it.
pub struct ImageModule {
    /// Valid while it is registered.
    pub(super) record: &'static ImageRecord,
    /// The `device_global` variables that its kernels may ask for. Valid as long as the record.
    pub globals: OnceLock<&'static [GlobalRecord]>,
    parsed: OnceLock<Result<Parsed>>,
    /// By device index.
    programs: Mutex<HashMap<usize, Arc<Program>>>,
    /// What the object's kernel records point to.
    #[expect(clippy::vec_box, reason = "the records hold their addresses")]
    pub(super) prepared: Mutex<Vec<Box<PreparedKernel>>>,
}

struct Parsed {
    image: Arc<LazyImage>,
    /// By name, those that have been asked for.
    kernels: Mutex<HashMap<String, Shared<KernelId>>>,
}

fn unreadable(error: ImageError) -> Error {
    failure!(Build, "{error}")
}

impl ImageModule {
    pub(super) fn new(record: &'static ImageRecord) -> Arc<Self> {
        let (globals, parsed, programs, prepared) = Default::default();
        Arc::new(Self { record, globals, parsed, programs, prepared })
    }

    /// A module for the copy of one of its kernels that takes an offset. It is not registered.
    pub(super) fn with_offset(
        self: &Arc<Self>,
        kernel: &device_image::Kernel,
    ) -> Result<Arc<Self>> {
        let whole = self.parsed()?.image.whole().map_err(unreadable)?;
        let image = Arc::new(LazyImage::from(Arc::new(image_with_offset(whole, kernel)?)));
        Ok(Arc::new(Self {
            record: self.record,
            globals: self.globals.clone(),
            parsed: Ok(Parsed { image, kernels: Mutex::default() }).into(),
            programs: Mutex::default(),
            prepared: Mutex::default(),
        }))
    }

    /// Drops every reference into the object file, which is about to be unmapped.
    pub(super) fn unload(self: Arc<Self>) {
        // Another thread may still hold the module, so it must never need the bytes again.
        let _ = self.parsed.set(Err(failure!(Invalid, "the kernel's library was unloaded")));
        let prepared = std::mem::take(&mut *lock(&self.prepared));
        prepared.iter().for_each(|prepared| prepared.detach());
        if schedule::is_exiting() {
            // Threads that the program has not joined may be in the middle of a submit.
            std::mem::forget((prepared, self));
        } else if let Some(Ok(parsed)) = self.parsed.get() {
            parsed.image.withdraw();
        }
    }

    fn parsed(self: &Arc<Self>) -> Result<&Parsed> {
        let parse = || {
            let ImageRecord { bytes, size, .. } = *self.record;
            // SAFETY: the object that registered the record holds these bytes until `unload`.
            let bytes = unsafe { std::slice::from_raw_parts(bytes as *const u8, size) };
            let image = Arc::new(LazyImage::open(bytes).map_err(unreadable)?);
            Ok(Parsed { image, kernels: Mutex::default() })
        };
        self.parsed.get_or_init(parse).as_ref().map_err(Error::clone)
    }

    pub(super) fn kernels(self: &Arc<Self>) -> Result<Vec<Shared<KernelId>>> {
        let parsed = self.parsed()?;
        let kernels = &parsed.image.whole().map_err(unreadable)?.kernels;
        Ok(kernels.iter().map(|kernel| self.id_of(parsed, kernel)).collect())
    }

    pub(super) fn kernel(self: &Arc<Self>, name: &str) -> Result<Option<Shared<KernelId>>> {
        let parsed = self.parsed()?;
        if let Some(known) = lock(&parsed.kernels).get(name) {
            return Ok(Some(known.clone()));
        }
        Ok(parsed.image.kernel(name).map_err(unreadable)?.map(|kernel| self.id_of(parsed, &kernel)))
    }

    fn id_of(self: &Arc<Self>, parsed: &Parsed, kernel: &device_image::Kernel) -> Shared<KernelId> {
        let new = || Shared::new(KernelId::new(Arc::downgrade(self), kernel.clone()));
        lock(&parsed.kernels).entry(kernel.signature.name.clone()).or_insert_with(new).clone()
    }

    pub(super) fn program(self: &Arc<Self>, device: &'static Device) -> Result<Arc<Program>> {
        if let Some(program) = lock(&self.programs).get(&device.index) {
            return Ok(Arc::clone(program));
        }
        let image = Arc::clone(&self.parsed()?.image);
        let (libraries, is_complete) = self.libraries(&image);
        let program = Program::from_lazy_image(device.offload, image, libraries)?;
        if !is_complete {
            // A library that is loaded later may supply the rest.
            return Ok(program);
        }
        Ok(Arc::clone(lock(&self.programs).entry(device.index).or_insert(program)))
    }

    /// The images that define what `image` imports, and what they import, and whether that is all.
    /// A function that none defines is an error only in a kernel that calls it.
    fn libraries(&self, image: &LazyImage) -> (Vec<Arc<LazyImage>>, bool) {
        let image = image.outline();
        if image.imports.is_empty() {
            return (Vec::new(), true);
        }
        let modules = modules_near(Some(self.record));
        let candidates = modules.iter().filter_map(|module| Some(&module.parsed().ok()?.image));
        let found = image.providers(candidates);
        (found.images.into_iter().cloned().collect(), found.is_complete)
    }
}
