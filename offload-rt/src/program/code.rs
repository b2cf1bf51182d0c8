//! Gets finished code out of an image: what it embeds, or what the code generator makes of it.

use super::ahead::Ahead;
use crate::backend::Module;
use crate::cpu::CheckedFunction;
use crate::settings::Settings;
use crate::thread::affinity::unpinned;
use crate::timeline::{Activity, Span};
use crate::versions::{LoadedVersion, Traits, first_version};
use crate::{Device, Error, Result, failure, reclaim};
use codegen_client::JobResult;
use device_image::job::{Compile, is_importable};
use device_image::version::{Tier, Version};
use device_image::{CompiledKernel, Image, LazyImage};
use kernel_desc::{Iteration, KernelInfo, LaunchForm, Signature, readable_name};
use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

/// The image that `bytes` are or translate to, unless they are in a vendor's format.
pub(super) fn portable_image(bytes: &[u8]) -> Result<Option<Image>> {
    if bytes.starts_with(&device_image::MAGIC) {
        Ok(Some(Image::parse(bytes)?))
    } else if is_importable(bytes) {
        let span = Span::start();
        let answer = unpinned(|| codegen_client::import(bytes))?;
        span.end(|| Activity::import(answer.was_cached));
        Ok(Some(answer.image))
    } else {
        Ok(None)
    }
}

/// An image and those that define its imports, as one device sees them.
pub(super) struct ProgramImages {
    device: &'static Device,
    /// The program's own comes first.
    images: Arc<[Arc<LazyImage>]>,
    /// By a kernel's name, the best embedded code that has it.
    embedded_kernels: HashMap<String, usize>,
    /// The best embedded code of all.
    pub embedded: Option<usize>,
    /// Made when the cache first lacks a kernel.
    ahead: OnceLock<Arc<Ahead>>,
}

impl ProgramImages {
    pub fn new(
        device: &'static Device,
        image: Arc<LazyImage>,
        libraries: Vec<Arc<LazyImage>>,
    ) -> Result<Self> {
        let (driver, code) = (device.driver()?, &image.outline().code);
        let ranks = code.iter().map(|code| driver.rank(&code.target));
        let mut suited: Vec<_> = ranks.zip(0..).filter(|(rank, _)| rank.is_some()).collect();
        suited.sort_unstable();
        if is_checked(device) {
            suited.clear();
        }
        if suited.is_empty() && !image.has_ir() {
            return Err(failure!(
                InvalidBinary,
                "the image has neither portable IR nor code for {device}; rebuild it"
            ));
        }
        let kernels_of = |&(_, index): &(_, usize)| {
            code[index].kernels.iter().map(move |compiled| (compiled.name.clone(), index))
        };
        let embedded_kernels = suited.iter().flat_map(kernels_of).collect();
        let embedded = suited.last().map(|&(_, index)| index);
        let images = std::iter::once(image).chain(libraries).collect();
        Ok(Self { device, images, embedded_kernels, embedded, ahead: OnceLock::new() })
    }

    pub fn image(&self) -> &LazyImage {
        &self.images[0]
    }

    pub fn images(&self) -> &[Arc<LazyImage>] {
        &self.images
    }

    pub fn selector(&self) -> &'static str {
        &self.device.info().selector
    }

    pub fn outlines(&self) -> impl Iterator<Item = &Image> {
        self.images.iter().map(|image| image.outline())
    }

    /// Whether `kernel` shares state with others, and so must be compiled together with them.
    pub fn shares_state(&self, kernel: &device_image::Kernel) -> bool {
        shares_state(&self.images, kernel)
    }

    /// A kernel, and the index of the embedded code to take it from.
    pub fn kernel(&self, name: &str) -> Result<(device_image::Kernel, Option<usize>)> {
        let kernel = self.image().kernel(name)?.ok_or_else(|| no_kernel(name))?;
        Ok((kernel, self.embedded_kernels.get(name).copied()))
    }

    /// Loads the embedded code with this index.
    pub fn load(&self, index: usize) -> Result<Arc<LoadedModule>> {
        let code = &self.image().outline().code[index];
        LoadedModule::new(self.device, &code.bytes, &code.kernels)
    }

    /// Generates and loads code for everything.
    pub fn compile_whole(&self) -> Result<Arc<LoadedModule>> {
        self.compile_once(Vec::new())
    }

    /// Generates and loads the only version of these kernels, or with none, of everything.
    pub fn compile_once(&self, kernels: Vec<String>) -> Result<Arc<LoadedModule>> {
        let (span, is_checked) = (Span::start(), is_checked(self.device));
        let job = Compile { kernels, is_checked, ..Compile::whole(self.device.driver()?.target()) };
        let answer = unpinned(|| codegen_client::compile(&self.images, &job))?;
        let loaded = self.load_answer(&answer, reclaim::new_serial())?;
        span.end(|| Activity::compile_program(self.selector(), answer.was_cached));
        Ok(loaded)
    }

    pub fn load_answer(&self, answer: &JobResult, serial: u64) -> Result<Arc<LoadedModule>> {
        let code = (answer.image.code.first())
            .ok_or_else(|| failure!(CompileFailure, "the code generator answered without code"))?;
        LoadedModule::with_serial(self.device, &code.bytes, &code.kernels, serial)
    }

    pub fn has_guessed(&self, kernel: &str) -> bool {
        self.ahead.get().is_some_and(|ahead| ahead.has_guessed(kernel))
    }

    pub fn ahead(&self) -> Result<&Arc<Ahead>> {
        if let Some(ahead) = self.ahead.get() {
            return Ok(ahead);
        }
        let (images, embedded) = (Arc::clone(&self.images), self.embedded_kernels.clone());
        let device = self.device;
        // The next launch is probably as large as the last, and has groups of the same size.
        let guess = move |kernel: &device_image::Kernel, latest: &Version| {
            let traits = traits(device, kernel).ok()?;
            let mut version = first_version(None, traits, 0);
            version.tier = latest.tier;
            if traits.takes_any_size && latest.key.group_size == Some([1; 3]) {
                (version.key.group_size, version.key.is_one_row) = (Some([1; 3]), Some(true));
            } else if traits.takes_any_size
                && latest.tier != Tier::Quick
                && version.key.is_one_row == latest.key.is_one_row
            {
                version.key.group_size = latest.key.group_size;
            }
            let is_alone = !shares_state(&images, kernel);
            (is_alone && !embedded.contains_key(&kernel.signature.name)).then_some(version)
        };
        let ahead = Ahead::new(Arc::clone(&self.images), self.selector(), Box::new(guess))?;
        Ok(self.ahead.get_or_init(|| ahead))
    }
}

pub(super) fn traits(device: &Device, kernel: &device_image::Kernel) -> Result<Traits> {
    let (signature, form) = (&kernel.signature, kernel.info.as_ref().and_then(|info| info.launch));
    Ok(Traits {
        policy: Settings::get()?.policy,
        is_gpu: device.is_gpu(),
        takes_any_size: signature.iteration == Iteration::Groups
            && signature.attributes.work_group_size.is_none(),
        is_linear: !matches!(form, Some(LaunchForm::NdRange { dimensions: 2.. })),
    })
}

/// Whether the device's kernels run in their checked form.
pub(super) fn is_checked(device: &Device) -> bool {
    crate::check::is_on() && !device.is_gpu()
}

fn shares_state(images: &[Arc<LazyImage>], kernel: &device_image::Kernel) -> bool {
    let outlines = || images.iter().map(|image| image.outline());
    let may_use_globals =
        kernel.code.as_ref().is_none_or(|code| code.uses_globals || code.uses_imports);
    outlines().any(|image| image.constructor.is_some())
        || (may_use_globals && outlines().any(|image| !image.globals.is_empty()))
}

/// A module, which is unloaded once it is dropped and pending work is done.
pub(super) struct LoadedModule {
    /// Empty only while being dropped.
    module: Option<Box<dyn Module>>,
    /// By name, the kernels that we generated.
    compiled: HashMap<String, CompiledKernel>,
    serial: u64,
}

impl LoadedModule {
    pub fn new(
        device: &'static Device,
        bytes: &[u8],
        kernels: &[CompiledKernel],
    ) -> Result<Arc<Self>> {
        Self::with_serial(device, bytes, kernels, reclaim::new_serial())
    }

    fn with_serial(
        device: &'static Device,
        bytes: &[u8],
        kernels: &[CompiledKernel],
        serial: u64,
    ) -> Result<Arc<Self>> {
        let compiled = kernels.iter().map(|kernel| (kernel.name.clone(), kernel.clone())).collect();
        let module = Some(device.driver()?.load(bytes)?);
        Ok(Arc::new(Self { module, compiled, serial }))
    }

    /// The kernel with this symbol.
    pub fn version(self: Arc<Self>, name: &str) -> Result<LoadedVersion> {
        let compiled = self.compiled.get(name);
        if let Some(problem) = compiled.and_then(|compiled| compiled.unsupported.as_ref()) {
            return Err(failure!(Unsupported, "kernel `{}` {problem}", readable_name(name)));
        }
        let entry = compiled.map_or(name, |compiled| &compiled.entry);
        let function = self.module().function(entry, compiled)?.ok_or_else(|| no_kernel(name))?;
        let tuning = compiled.map(|compiled| compiled.tuning.clone()).unwrap_or_default();
        Ok(LoadedVersion { function: function.into(), tuning, _module: self })
    }

    /// As [`version`](Self::version), for code that may be checked and then needs the descriptors.
    pub fn only_version(
        self: Arc<Self>,
        signature: &Signature,
        info: Option<&KernelInfo>,
    ) -> Result<LoadedVersion> {
        match self.compiled.get(&signature.name).filter(|it| it.tuning.checked.is_some()) {
            Some(compiled) => {
                let function = CheckedFunction::new(self.module(), compiled, (signature, info))?;
                let (function, tuning) = (Arc::new(function), Default::default());
                Ok(LoadedVersion { function, tuning, _module: self })
            }
            None => self.version(&signature.name),
        }
    }

    pub fn module(&self) -> &dyn Module {
        self.module.as_deref().expect("the module is taken only on drop")
    }
}

impl Drop for LoadedModule {
    fn drop(&mut self) {
        reclaim::retire(self.module.take(), self.serial, 0);
    }
}

pub(super) fn no_kernel(name: &str) -> Error {
    failure!(NotFound, "the program has no kernel named {:?}", readable_name(name))
}
