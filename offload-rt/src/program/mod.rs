//! Programs: device code in any accepted format, compiled and loaded as its symbols are needed.

mod kernel;
mod source;

pub use kernel::{Geometry, Kernel, KernelLimits};

use crate::backend::Module;
use crate::memory::Listing;
use crate::sync::{Mutex, lock};
use crate::{Allocation, Device, MemoryKind, Queue, Result, failure, reclaim};
use device_image::{Code, CompiledKernel, Image};
use kernel_desc::{Signature, readable_name};
use source::Source;
use std::collections::HashMap;
use std::sync::Arc;

/// A variable of a program, in the device's memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Global {
    /// Its address, which copies and fills accept while the program lives.
    pub address: usize,
    /// Its size in bytes.
    pub size: usize,
}

/// A module, which is unloaded once it is dropped and pending work is done.
struct Loaded {
    /// Empty only while being dropped.
    module: Option<Box<dyn Module>>,
    /// By name, the kernels that we generated.
    compiled: HashMap<String, CompiledKernel>,
    serial: u64,
}

impl Loaded {
    fn new(device: &'static Device, bytes: &[u8], kernels: &[CompiledKernel]) -> Result<Arc<Self>> {
        let compiled = kernels.iter().map(|kernel| (kernel.name.clone(), kernel.clone())).collect();
        Ok(Arc::new(Self {
            module: Some(device.driver()?.load(bytes)?),
            compiled,
            serial: reclaim::new_serial(),
        }))
    }

    fn module(&self) -> &dyn Module {
        self.module.as_deref().expect("the module is taken only on drop")
    }
}

impl Drop for Loaded {
    fn drop(&mut self) {
        reclaim::retire(self.module.take(), self.serial, 0);
    }
}

#[derive(Default)]
struct Symbols {
    globals: HashMap<String, (Global, Listing)>,
    kernels: HashMap<String, Arc<Kernel>>,
    /// The one module of a program whose kernels share state, once its constructor has run.
    whole: Option<Arc<Loaded>>,
    /// By their index in the image.
    embedded: HashMap<usize, Arc<Loaded>>,
}

/// Kernels and variables on one device.
pub struct Program {
    device: &'static Device,
    /// A program in a vendor's format has none, and is loaded whole from the start.
    source: Option<Source>,
    symbols: Mutex<Symbols>,
}

impl Program {
    /// A program from an olsycl image, LLVM bitcode, SPIR-V, or a format of the device's vendor.
    pub fn from_binary(device: &'static Device, bytes: &[u8]) -> Result<Arc<Self>> {
        let driver = device.driver()?;
        if let Some(image) = source::portable_image(bytes)? {
            return Self::from_image(device, Arc::new(image), Vec::new());
        }
        driver.check_native(bytes)?;
        let symbols = Symbols { whole: Some(Loaded::new(device, bytes, &[])?), ..<_>::default() };
        Ok(Arc::new(Self { device, source: None, symbols: Mutex::new(symbols) }))
    }

    /// A program from `image`, whose imports `libraries` define. Nothing is compiled yet.
    pub fn from_image(
        device: &'static Device,
        image: Arc<Image>,
        libraries: Vec<Arc<Image>>,
    ) -> Result<Arc<Self>> {
        let source = Some(Source::new(device, image, libraries)?);
        Ok(Arc::new(Self { device, source, symbols: Mutex::default() }))
    }

    /// Its device.
    pub fn device(&self) -> &'static Device {
        self.device
    }

    /// The kernel with this symbol, which is compiled the first time that it is asked for.
    pub fn kernel(&self, name: &str) -> Result<Arc<Kernel>> {
        let mut symbols = lock(&self.symbols);
        if let Some(kernel) = symbols.kernels.get(name) {
            return Ok(Arc::clone(kernel));
        }
        let kernel = match &self.source {
            None => self.load_kernel(name, None, self.whole(&mut symbols)?)?,
            Some(source) => {
                let (kernel, embedded) = source.kernel(name).ok_or_else(|| no_kernel(name))?;
                let code = match embedded {
                    _ if source.is_whole() => self.whole(&mut symbols)?,
                    Some(index) => self.embedded(source, index, &mut symbols)?,
                    None => {
                        // Other kernels can be found, and compiled, meanwhile.
                        drop(symbols);
                        let code = source.compile(self.device.driver()?, Some(name))?;
                        symbols = lock(&self.symbols);
                        self.load(&code)?
                    }
                };
                self.load_kernel(name, Some(kernel.signature.clone()), code)?
            }
        };
        Ok(Arc::clone(symbols.kernels.entry(name.to_owned()).or_insert(kernel)))
    }

    /// The variable with this symbol.
    pub fn global(&self, name: &str) -> Result<Global> {
        let missing = || failure!(NotFound, "the program has no global variable named {name:?}");
        let mut symbols = lock(&self.symbols);
        if let Some((global, _)) = symbols.globals.get(name) {
            return Ok(*global);
        }
        let declared = self.source.as_ref().map(|source| {
            let mut globals = source.images().flat_map(|image| &image.globals);
            globals.find(|global| global.name == name).map(|g| g.size as usize).ok_or_else(missing)
        });
        let declared = declared.transpose()?;
        let (base, size) = self.whole(&mut symbols)?.module().global(name)?.ok_or_else(missing)?;
        let size = declared.or(size).ok_or_else(missing)?;
        let listed = Allocation::new(self.device, MemoryKind::Device, base, size);
        let global = Global { address: base, size };
        symbols.globals.insert(name.to_owned(), (global, Listing::new(listed)));
        Ok(global)
    }

    fn load(&self, code: &Code) -> Result<Arc<Loaded>> {
        Loaded::new(self.device, &code.bytes, &code.kernels)
    }

    fn embedded(
        &self,
        source: &Source,
        index: usize,
        symbols: &mut Symbols,
    ) -> Result<Arc<Loaded>> {
        if let Some(code) = symbols.embedded.get(&index) {
            return Ok(Arc::clone(code));
        }
        let code = self.load(&source.image.code[index])?;
        symbols.embedded.insert(index, Arc::clone(&code));
        Ok(code)
    }

    fn whole(&self, symbols: &mut Symbols) -> Result<Arc<Loaded>> {
        if let (None, Some(source)) = (&symbols.whole, &self.source) {
            let code = match source.embedded {
                Some(index) => self.load(&source.image.code[index]),
                None => self.load(&source.compile(self.device.driver()?, None)?),
            }?;
            if let Some(name) = &source.image.constructor {
                let constructor = self.load_kernel(name, None, Arc::clone(&code))?;
                let once = Geometry::Groups { count: [1; 3], size: [1; 3] };
                // A queue of its own, so that a failure is reported to nobody else.
                let queue = Queue::new(self.device)?;
                // SAFETY: a constructor takes nothing, and touches only its program's variables.
                queue.wait(unsafe { queue.launch(&constructor, &[], once, 0) }?)?;
            }
            symbols.whole = Some(code);
        }
        Ok(symbols.whole.clone().expect("a program without a source is loaded from the start"))
    }

    fn load_kernel(
        &self,
        name: &str,
        signature: Option<Signature>,
        code: Arc<Loaded>,
    ) -> Result<Arc<Kernel>> {
        let compiled = code.compiled.get(name);
        let entry = compiled.map_or(name, |compiled| &compiled.entry);
        let function = code.module().function(entry, compiled)?.ok_or_else(|| no_kernel(name))?;
        Ok(Arc::new(Kernel::new(name, self.device, signature, function, code)))
    }
}

impl std::fmt::Debug for Program {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "program on {:?}", self.device)
    }
}

fn no_kernel(name: &str) -> crate::Error {
    failure!(NotFound, "the program has no kernel named {:?}", readable_name(name))
}

impl Device {
    /// Whether `bytes` are a whole program in a format that the device takes.
    pub fn accepts(&self, bytes: &[u8]) -> bool {
        self.driver().is_ok_and(|driver| match source::portable_image(bytes) {
            Ok(Some(image)) => Source::new(self, Arc::new(image), Vec::new()).is_ok(),
            Ok(None) => driver.check_native(bytes).is_ok(),
            Err(_) => false,
        })
    }
}
