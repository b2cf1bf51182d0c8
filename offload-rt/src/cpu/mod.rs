//! The CPU device: native code on a thread pool.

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
mod thread_pool;
mod watchdog;
mod watched;
mod workers;

pub(crate) use checked::CheckedFunction;
pub(crate) use machine::host_info;
pub(crate) use memory::{copy, fill};
pub use part::{AffinityDomain, CpuPart};

use crate::backend::FoundDevice;
use crate::backend::{Block, Driver, Function, LaunchShape, Marker, Module, Stream, own};
use crate::{KernelLimits, MemoryKind, Result, failure, now_ns};
use device_image::Target;
use std::sync::Arc;

pub(crate) fn discover() -> FoundDevice {
    (machine::cpu_info(), Some(Box::new(Cpu)))
}

struct Cpu;

/// A stream of the whole device, or of a part of it.
pub(crate) struct CpuStream(pub Option<&'static CpuPart>);

impl CpuStream {
    #[inline]
    fn run<T>(&self, command: impl FnOnce() -> T) -> T {
        match self.0 {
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
        Ok(Box::new(CpuStream(None)))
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
        self.run(|| unsafe { own::<function::CpuFunction>(function)?.run(shape, args) })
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
