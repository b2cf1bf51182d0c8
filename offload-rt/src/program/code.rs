//! A kernel's loaded code, of which there may be one form for each work-group size.

use super::source::Source;
use crate::backend::{Function, Module};
use crate::sync::{Mutex, lock};
use crate::{Device, Result, failure, reclaim};
use device_image::CompiledKernel;
use kernel_desc::readable_name;
use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

/// How many work-group sizes get code of their own, before the rest share one form.
const MAX_SIZES: usize = 4;

/// A module, which is unloaded once it is dropped and pending work is done.
pub(super) struct Loaded {
    /// Empty only while being dropped.
    module: Option<Box<dyn Module>>,
    /// By name, the kernels that we generated.
    compiled: HashMap<String, CompiledKernel>,
    serial: u64,
}

impl Loaded {
    pub fn new(
        device: &'static Device,
        bytes: &[u8],
        kernels: &[CompiledKernel],
    ) -> Result<Arc<Self>> {
        let compiled = kernels.iter().map(|kernel| (kernel.name.clone(), kernel.clone())).collect();
        let module = Some(device.driver()?.load(bytes)?);
        Ok(Arc::new(Self { module, compiled, serial: reclaim::new_serial() }))
    }

    pub fn module(&self) -> &dyn Module {
        self.module.as_deref().expect("the module is taken only on drop")
    }
}

impl Drop for Loaded {
    fn drop(&mut self) {
        reclaim::retire(self.module.take(), self.serial, 0);
    }
}

/// A function, and the module that it needs.
pub(super) struct Form {
    pub function: Box<dyn Function>,
    _module: Arc<Loaded>,
}

impl Form {
    pub fn find(loaded: Arc<Loaded>, name: &str) -> Result<Self> {
        let compiled = loaded.compiled.get(name);
        if let Some(problem) = compiled.and_then(|compiled| compiled.unsupported.as_ref()) {
            return Err(failure!(Unsupported, "kernel `{}` {problem}", readable_name(name)));
        }
        let entry = compiled.map_or(name, |compiled| &compiled.entry);
        let function = loaded.module().function(entry, compiled)?.ok_or_else(|| no_kernel(name))?;
        Ok(Self { function, _module: loaded })
    }

    pub fn compile(source: &Source, name: &str, group_size: Option<[u32; 3]>) -> Result<Self> {
        Self::find(source.compile(Some(name), group_size)?, name)
    }
}

pub(super) fn no_kernel(name: &str) -> crate::Error {
    failure!(NotFound, "the program has no kernel named {:?}", readable_name(name))
}

pub(super) enum KernelCode {
    Single(Form),
    BySize(Box<Forms>),
}

/// The forms of a kernel, each compiled when it is first needed.
pub(super) struct Forms {
    source: Arc<Source>,
    /// Filled from the front.
    sized: [OnceLock<([u64; 3], Form)>; MAX_SIZES],
    generic: OnceLock<Form>,
    compiling: Mutex<()>,
}

impl KernelCode {
    pub fn by_size(source: Arc<Source>) -> Self {
        let (sized, generic, compiling) = Default::default();
        Self::BySize(Box::new(Forms { source, sized, generic, compiling }))
    }

    /// The function to run groups of this size with, or without one, groups of any size.
    #[inline]
    pub fn function(&self, name: &str, size: Option<[u64; 3]>) -> Result<&dyn Function> {
        let form = match self {
            Self::Single(form) => form,
            Self::BySize(forms) => forms.find(size).map_or_else(|| forms.add(name, size), Ok)?,
        };
        Ok(&*form.function)
    }
}

impl Forms {
    #[inline]
    fn find(&self, size: Option<[u64; 3]>) -> Option<&Form> {
        if let Some(size) = size {
            for slot in &self.sized {
                let (fixed, form) = slot.get()?;
                if *fixed == size {
                    return Some(form);
                }
            }
        }
        self.generic.get()
    }

    #[cold]
    fn add(&self, name: &str, size: Option<[u64; 3]>) -> Result<&Form> {
        let _compiling = lock(&self.compiling);
        if let Some(form) = self.find(size) {
            return Ok(form);
        }
        let free = size.zip(self.sized.iter().find(|slot| slot.get().is_none()));
        let form = Form::compile(&self.source, name, free.map(|(size, _)| size.map(|n| n as u32)))?;
        Ok(match free {
            Some((size, slot)) => &slot.get_or_init(|| (size, form)).1,
            None => self.generic.get_or_init(|| form),
        })
    }
}
