//! The CPU device: native code on a thread pool.

mod caches;
mod chain;
mod checked;
mod divider;
mod float_mode;
mod function;
mod machine;
mod memory;
mod module;
mod numa;
mod part;
mod ranks;
mod rival;
mod stack;
mod streaming;
mod thread_pool;
mod updates;
mod watchdog;
mod watched;
mod workers;

pub(crate) use checked::CheckedFunction;
pub(crate) use machine::host_info;
pub(crate) use memory::{copy, fill};
pub use part::{AffinityDomain, CpuPart};

use crate::backend::{Block, Driver, Function, LaunchShape, Marker, Module, Stream, own};
use crate::backend::{FindObject, FoundDevice, Launch};
use crate::{KernelLimits, MemoryKind, Result, failure, now_ns};
use device_image::Target;
use std::sync::Arc;

pub(crate) fn discover() -> FoundDevice {
    (machine::cpu_info(), Some(Box::new(Cpu)))
}

struct Cpu;

/// A stream of the whole device, or of a part of it.
pub(crate) struct CpuStream {
    part: Option<&'static CpuPart>,
    find: FindObject,
}

impl CpuStream {
    pub fn new(part: Option<&'static CpuPart>) -> Self {
        Self { part, find: |_| None }
    }

    #[inline]
    fn run<T>(&self, command: impl FnOnce() -> T) -> T {
        match self.part {
            None => command(),
            Some(part) => part.run(command),
        }
    }
}

impl Driver for Cpu {
    fn alloc(&self, kind: MemoryKind, size: usize, align: usize) -> Result<Box<dyn Block>> {
        if crate::check::is_on() {
            return crate::check::alloc(kind, size, align);
        }
        Ok(Box::new(memory::HeapBlock::for_arrays(kind, size, align)?))
    }

    unsafe fn pin(&self, _: *mut u8, _: usize) -> Result<Option<Box<dyn Block>>> {
        Ok(None)
    }

    fn holds(&self, _: usize) -> bool {
        false
    }

    fn free_memory(&self) -> Result<u64> {
        Ok(machine::free_memory_bytes())
    }

    fn open_stream(&self) -> Result<Box<dyn Stream>> {
        Ok(Box::new(CpuStream::new(None)))
    }

    fn target(&self) -> Target {
        Target::Cpu { processor: "native".into() }
    }

    fn common_limits(&self) -> Option<KernelLimits> {
        Some(function::LIMITS)
    }

    fn rank(&self, target: &Target) -> Option<u32> {
        let Target::Cpu { processor } = target else { return None };
        machine::levels().iter().zip(0..).find(|(level, _)| *level == processor).map(|(_, n)| n)
    }

    fn check_native(&self, _: &[u8]) -> Result<()> {
        Err(failure!(
            InvalidBinary,
            "the CPU device takes an olsycl image, LLVM bitcode or SPIR-V, and this is none of them"
        ))
    }

    fn load(&self, bytes: &[u8]) -> Result<Box<dyn Module>> {
        Ok(Box::new(module::SharedObject::load(bytes)?))
    }
}

impl Stream for CpuStream {
    fn is_blocking(&self) -> bool {
        true
    }

    unsafe fn launch(
        &self,
        function: &dyn Function,
        shape: &LaunchShape,
        args: &[u8],
    ) -> Result<()> {
        if crate::check::is_on() {
            // SAFETY: as the caller promises.
            return self.run(|| unsafe { own::<CheckedFunction>(function)?.run(shape, args) });
        }
        // SAFETY: as the caller promises.
        self.run(|| unsafe { own::<function::CpuFunction>(function)?.run(shape, args, self.find) })
    }

    unsafe fn launch_chain(
        &self,
        launches: &mut dyn Iterator<Item = Launch<'_>>,
    ) -> Vec<Result<()>> {
        // SAFETY: as the caller promises.
        self.run(|| unsafe { chain::run(launches, self.find) })
    }

    fn find_objects_with(&mut self, find: FindObject) {
        self.find = find;
    }

    unsafe fn copy(&self, to: usize, from: usize, size: usize) -> Result<()> {
        // SAFETY: as the caller promises.
        self.run(|| unsafe { copy(to, from, size) });
        Ok(())
    }

    unsafe fn fill(&self, to: usize, pattern: &[u8], size: usize) -> Result<()> {
        // SAFETY: as the caller promises.
        self.run(|| unsafe { fill(to, pattern, size) });
        Ok(())
    }

    fn prefetch(&self, _: usize, _: usize) -> Result<()> {
        Ok(())
    }

    fn record(&self, _: bool) -> Result<Arc<dyn Marker>> {
        Ok(Arc::new(Moment(now_ns())))
    }

    fn follow(&self, marker: &dyn Marker) -> Result<()> {
        marker.wait()
    }

    fn is_idle(&self) -> Result<bool> {
        Ok(true)
    }

    fn synchronize(&self) -> Result<()> {
        Ok(())
    }
}

/// A marker of a blocking stream, which is reached as it is made.
struct Moment(u64);

impl Marker for Moment {
    fn is_reached(&self) -> Result<bool> {
        Ok(true)
    }

    fn wait(&self) -> Result<()> {
        Ok(())
    }

    fn nanos(&self) -> Result<u64> {
        Ok(self.0)
    }
}
