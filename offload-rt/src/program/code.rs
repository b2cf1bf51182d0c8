//! Gets finished code out of an image: what it embeds, or what the code generator makes of it.

use super::ahead::Ahead;
use crate::backend::Module;
use crate::kernel::{KernelVariant, VariantCompiler};
use crate::thread::affinity::unpinned;
use crate::timeline::{Activity, Span};
use crate::{Device, Error, Result, failure, reclaim};
use codegen_client::JobResult;
use device_image::job::{Compile, is_importable};
use device_image::version::{Key, Version};
use device_image::{CompiledKernel, Image, LazyImage};
use kernel_desc::{Iteration, Signature, readable_name};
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
        let (span, job) = (Span::start(), Compile::whole(self.device.driver()?.target()));
        let answer = unpinned(|| codegen_client::compile(&self.images, &job))?;
        let loaded = self.load_answer(&answer)?;
        span.end(|| Activity::compile(None, &self.device.info().selector, answer.was_cached));
        Ok(loaded)
    }

    fn load_answer(&self, answer: &JobResult) -> Result<Arc<LoadedModule>> {
        let code = (answer.image.code.first())
            .ok_or_else(|| failure!(CompileFailure, "the code generator answered without code"))?;
        LoadedModule::new(self.device, &code.bytes, &code.kernels)
    }

    fn ahead(&self) -> Result<&Arc<Ahead>> {
        if let Some(ahead) = self.ahead.get() {
            return Ok(ahead);
        }
        let (images, embedded) = (Arc::clone(&self.images), self.embedded_kernels.clone());
        let guess = move |kernel: &device_image::Kernel, latest: &Version| {
            let is_alone = !shares_state(&images, kernel);
            let version =
                if has_any_size(&kernel.signature) { latest } else { &Version::default() };
            (is_alone && !embedded.contains_key(&kernel.signature.name)).then(|| version.clone())
        };
        let selector = &self.device.info().selector;
        let ahead = Ahead::new(Arc::clone(&self.images), selector, Box::new(guess))?;
        Ok(self.ahead.get_or_init(|| ahead))
    }
}

pub(super) fn has_any_size(signature: &Signature) -> bool {
    signature.iteration == Iteration::Groups && signature.attributes.work_group_size.is_none()
}

fn shares_state(images: &[Arc<LazyImage>], kernel: &device_image::Kernel) -> bool {
    let outlines = || images.iter().map(|image| image.outline());
    let may_use_globals =
        kernel.code.as_ref().is_none_or(|code| code.uses_globals || code.uses_imports);
    outlines().any(|image| image.constructor.is_some())
        || (may_use_globals && outlines().any(|image| !image.globals.is_empty()))
}

impl VariantCompiler for ProgramImages {
    fn compile_variant(&self, name: &str, group_size: Option<[u32; 3]>) -> Result<KernelVariant> {
        let (span, target) = (Span::start(), self.device.driver()?.target());
        let version = Version { key: Key { group_size, ..Key::default() }, ..Version::default() };
        let job = Compile { kernels: vec![name.into()], version, ..Compile::whole(target) };
        let is_guessed = self.ahead.get().is_some_and(|ahead| ahead.has_guessed(name));
        let cached = (!is_guessed).then(|| codegen_client::find_compiled(&self.images, &job));
        let answer = match cached.flatten() {
            Some(image) => JobResult { image, was_cached: true },
            None => {
                let ahead = self.ahead()?;
                unpinned(|| ahead.compile(&job, |guess| *guess == job.version))?.1
            }
        };
        let variant = self.load_answer(&answer)?.variant(name)?;
        span.end(|| Activity::compile(Some(name), &self.device.info().selector, answer.was_cached));
        Ok(variant)
    }

    fn compile_large(&self, name: &str) -> Result<KernelVariant> {
        let (span, target) = (Span::start(), self.device.driver()?.target());
        let version =
            Version { key: Key { may_be_large: true, ..Key::default() }, ..Version::default() };
        let job = Compile { kernels: vec![name.into()], version, ..Compile::whole(target) };
        let answer = unpinned(|| codegen_client::compile(&self.images, &job))?;
        span.end(|| Activity::compile(Some(name), &self.device.info().selector, answer.was_cached));
        self.load_answer(&answer)?.variant(name)
    }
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
        let compiled = kernels.iter().map(|kernel| (kernel.name.clone(), kernel.clone())).collect();
        let module = Some(device.driver()?.load(bytes)?);
        Ok(Arc::new(Self { module, compiled, serial: reclaim::new_serial() }))
    }

    /// The kernel with this symbol.
    pub fn variant(self: Arc<Self>, name: &str) -> Result<KernelVariant> {
        let compiled = self.compiled.get(name);
        if let Some(problem) = compiled.and_then(|compiled| compiled.unsupported.as_ref()) {
            return Err(failure!(Unsupported, "kernel `{}` {problem}", readable_name(name)));
        }
        let entry = compiled.map_or(name, |compiled| &compiled.entry);
        let function = self.module().function(entry, compiled)?.ok_or_else(|| no_kernel(name))?;
        Ok(KernelVariant { function, _module: self })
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
