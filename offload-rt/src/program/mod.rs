//! Programs: device code in any accepted format, compiled and loaded as its symbols are needed.

mod ahead;
mod code;
mod compiler;

use crate::allocation::GlobalEntry;
use crate::kernel::{Geometry, Kernel};
use crate::sync::{Mutex, lock};
use crate::versions::Versions;
use crate::{Allocation, Device, MemoryKind, Queue, Result, failure, reclaim};
use code::{LoadedModule, ProgramImages};
use compiler::KernelCompiler;
use device_image::{Image, LazyImage};
use kernel_desc::Signature;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

/// A variable of a program, in the device's memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Global {
    /// Its address, which copies and fills accept while the program lives.
    pub address: usize,
    /// Its size in bytes.
    pub size: usize,
}

#[derive(Default)]
struct Modules {
    /// The one module of a program whose kernels share state, once its constructor has run.
    whole: Option<Arc<LoadedModule>>,
    /// By their index in the image.
    embedded: HashMap<usize, Arc<LoadedModule>>,
}

/// Kernels and variables on one device.
pub struct Program {
    device: &'static Device,
    /// A program in a vendor's format has none, and is loaded whole from the start.
    source: Option<Arc<ProgramImages>>,
    globals: Mutex<HashMap<String, (Global, GlobalEntry)>>,
    kernels: Mutex<HashMap<String, Arc<Kernel>>>,
    modules: Mutex<Modules>,
}

impl Program {
    /// A program from an olsycl image, LLVM bitcode, SPIR-V, or a format of the device's vendor.
    pub fn from_binary(device: &'static Device, bytes: &[u8]) -> Result<Arc<Self>> {
        let driver = device.driver()?;
        if let Some(image) = code::portable_image(bytes)? {
            return Self::from_image(device, Arc::new(image), Vec::new());
        }
        driver.check_native(bytes)?;
        Ok(Self::new(device, None, Some(LoadedModule::new(device, bytes, &[])?)))
    }

    /// A program from `image`, whose imports `libraries` define. Nothing is compiled yet.
    pub fn from_image(
        device: &'static Device,
        image: Arc<Image>,
        libraries: Vec<Arc<Image>>,
    ) -> Result<Arc<Self>> {
        let lazy = |image| Arc::new(LazyImage::from(image));
        Self::from_lazy_image(device, lazy(image), libraries.into_iter().map(lazy).collect())
    }

    /// As [`from_image`](Self::from_image), and only the kernels that are asked for are read.
    pub fn from_lazy_image(
        device: &'static Device,
        image: Arc<LazyImage>,
        libraries: Vec<Arc<LazyImage>>,
    ) -> Result<Arc<Self>> {
        Ok(Self::new(device, Some(Arc::new(ProgramImages::new(device, image, libraries)?)), None))
    }

    /// Whether `bytes` are a whole program in a format that `device` can load.
    pub fn accepts(device: &'static Device, bytes: &[u8]) -> bool {
        device.driver().is_ok_and(|driver| match code::portable_image(bytes) {
            Ok(Some(image)) => Self::from_image(device, Arc::new(image), Vec::new()).is_ok(),
            Ok(None) => driver.check_native(bytes).is_ok(),
            Err(_) => false,
        })
    }

    fn new(
        device: &'static Device,
        source: Option<Arc<ProgramImages>>,
        whole: Option<Arc<LoadedModule>>,
    ) -> Arc<Self> {
        let modules = Mutex::new(Modules { whole, embedded: HashMap::new() });
        Arc::new(Self {
            device,
            source,
            globals: Mutex::default(),
            kernels: Mutex::default(),
            modules,
        })
    }

    /// Its device.
    pub fn device(&self) -> &'static Device {
        self.device
    }

    /// The image that it was made from, unless that was in a vendor's format.
    pub fn image(&self) -> Option<&Arc<Image>> {
        self.source.as_ref()?.image().whole().ok()
    }

    /// The kernel with this symbol. For a GPU it is compiled the first time that it is asked for,
    /// and for the CPU at its first launch, whose size says how much to optimise.
    pub fn kernel(&self, name: &str) -> Result<Arc<Kernel>> {
        if let Some(kernel) = lock(&self.kernels).get(name) {
            return Ok(Arc::clone(kernel));
        }
        // Other kernels can be found, and compiled, meanwhile.
        let kernel = Arc::new(match &self.source {
            Some(source) => self.load_kernel(source, name)?,
            None => Kernel::fixed(name, self.device, None, self.whole()?.version(name)?),
        });
        let mut kernels = lock(&self.kernels);
        Ok(Arc::clone(kernels.entry(name.to_owned()).or_insert_with(|| Arc::clone(&kernel))))
    }

    /// The variable with this symbol.
    pub fn global(&self, name: &str) -> Result<Global> {
        let missing = || failure!(NotFound, "the program has no global variable named {name:?}");
        let mut known = lock(&self.globals);
        if let Some((global, _)) = known.get(name) {
            return Ok(*global);
        }
        let declared = self.source.as_ref().map(|source| {
            let mut globals = source.outlines().flat_map(|image| &image.globals);
            globals.find(|global| global.name == name).map(|g| g.size as usize).ok_or_else(missing)
        });
        let declared = declared.transpose()?;
        let (base, size) = self.whole()?.module().global(name)?.ok_or_else(missing)?;
        let size = declared.or(size).ok_or_else(missing)?;
        let serial = reclaim::new_serial();
        let listed =
            Allocation { device: self.device, kind: MemoryKind::Device, base, size, serial };
        let global = Global { address: base, size };
        known.insert(name.to_owned(), (global, GlobalEntry::new(listed)));
        Ok(global)
    }

    fn load_kernel(&self, source: &Arc<ProgramImages>, name: &str) -> Result<Kernel> {
        let (kernel, embedded) = source.kernel(name)?;
        let (device, signature) = (self.device, kernel.signature.clone());
        let module = match embedded {
            _ if source.shares_state(&kernel) => self.whole()?,
            Some(index) => self.embedded(source, index)?,
            None if code::is_checked(device) => source.compile_once(vec![name.to_owned()])?,
            None => {
                let (driver, traits) = (device.driver()?, code::traits(device, &kernel)?);
                let (source, target) = (Arc::clone(source), driver.target());
                let compiler = KernelCompiler {
                    source,
                    kernel,
                    target,
                    serial: reclaim::new_serial(),
                    wanted: Default::default(),
                };
                let versions = Versions::new(Arc::new(compiler), traits);
                let limits = driver.common_limits();
                let limits = limits
                    .map_or_else(|| versions.for_queries().map(|first| first.limits()), Ok)?;
                return Ok(Kernel::with_versions(name, device, signature, limits, versions));
            }
        };
        let only = module.only_version(&signature, kernel.info.as_ref())?;
        Ok(Kernel::fixed(name, device, Some(signature), only))
    }

    fn embedded(&self, source: &ProgramImages, index: usize) -> Result<Arc<LoadedModule>> {
        Ok(Arc::clone(match lock(&self.modules).embedded.entry(index) {
            Entry::Occupied(loaded) => loaded.into_mut(),
            Entry::Vacant(place) => place.insert(source.load(index)?),
        }))
    }

    fn whole(&self) -> Result<Arc<LoadedModule>> {
        let mut modules = lock(&self.modules);
        if let (None, Some(source)) = (&modules.whole, &self.source) {
            let loaded = match source.embedded {
                Some(index) => source.load(index),
                None => source.compile_whole(),
            }?;
            if let Some(name) = &source.image().outline().constructor {
                let version = Arc::clone(&loaded).only_version(&Signature::new(name, []), None)?;
                let constructor = Arc::new(Kernel::fixed(name, self.device, None, version));
                let once = Geometry::Groups { count: [1; 3], size: [1; 3] };
                // A queue of its own, so that a failure is reported to nobody else.
                let queue = Queue::new(self.device)?;
                // SAFETY: a constructor takes nothing, and touches only its program's variables.
                queue.wait(unsafe { queue.launch(&constructor, &[], once, 0) }?)?;
            }
            modules.whole = Some(loaded);
        }
        Ok(modules.whole.clone().expect("a program without a source is loaded from the start"))
    }
}

impl std::fmt::Debug for Program {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "program on {:?}", self.device)
    }
}
