//! NVIDIA GPUs, through the driver API and each device's primary context.

mod api;
mod binary;
mod constructors;
mod discover;
mod event;
mod fill;
mod function;
mod graph;
mod loader;
mod memory;
mod module;
mod stack;
mod stream;

pub(crate) use discover::discover;

use crate::backend::{Block, Driver, Module, NativeDriver, Stream, own};
use crate::gpu::event::Clock;
use crate::gpu::memory::aligned;
use crate::gpu::peers::Peers;
use crate::{KernelLimits, MemoryKind, PeerAccess, Result};
use api::{Handle, Status, answer, cu};
use cudarc::driver::sys::{CUcontext, CUctx_st, CUdevice, CUdevice_P2PAttribute, CUresult};
use device_image::Target;
use std::cell::Cell;
use std::sync::OnceLock;

thread_local! {
    /// The context that we last made current on this thread.
    static ENTERED: Cell<CUcontext> = const { Cell::new(std::ptr::null_mut()) };
}

struct Gpu {
    device: CUdevice,
    /// The compute capability, such as 90.
    sm: u32,
    multiprocessors: u32,
    max_grid: [u64; 3],
    max_block: [u32; 3],
    local_memory_bytes: u64,
    /// Made on first use, since it costs time and memory that listing devices should not.
    context: OnceLock<Handle<CUctx_st>>,
    peers: Peers,
    /// Empty if the driver refused it.
    fill_kernel: OnceLock<Option<fill::FillKernel>>,
    clock: Clock<event::CudaEvent>,
}

impl Gpu {
    fn context(&self) -> Status<CUcontext> {
        if let Some(context) = self.context.get() {
            return Ok(context.0);
        }
        // SAFETY: the device is the driver's. The context is kept until the process ends.
        let context =
            Handle::new(|out| unsafe { cu!(cuDevicePrimaryCtxRetain(out, self.device)) })?;
        Ok(self.context.get_or_init(|| context).0)
    }

    /// Makes the device's context current.
    fn enter(&self) -> Status {
        let context = self.context()?;
        // SAFETY: the context is retained.
        unsafe { cu!(cuCtxSetCurrent(context)) }?;
        ENTERED.set(context);
        Ok(())
    }

    /// Makes a call on one of the device's streams or events, usually with no other call.
    ///
    /// The program may have switched contexts behind our back. A call that names a stream then
    /// either works all the same, or is refused before it does anything and can be repeated.
    #[inline]
    fn on_stream(&self, mut call: impl FnMut() -> Status) -> Status {
        use CUresult::{CUDA_ERROR_INVALID_CONTEXT, CUDA_ERROR_INVALID_HANDLE};
        if self.context.get().is_some_and(|context| context.0 == ENTERED.get()) {
            match call() {
                Err(cause)
                    if cause.is_any(&[CUDA_ERROR_INVALID_CONTEXT, CUDA_ERROR_INVALID_HANDLE]) => {}
                status => return status,
            }
        }
        self.enter()?;
        call()
    }

    /// Gives something back to the driver. Nobody could act on a failure, which is also what
    /// happens once the driver has shut down.
    fn release(&self, call: impl FnOnce() -> Status) {
        _ = self.enter();
        _ = call();
    }
}

impl Driver for Gpu {
    fn alloc(&'static self, kind: MemoryKind, size: usize, align: usize) -> Result<Box<dyn Block>> {
        aligned(size, align, |padded| memory::CudaBlock::new(self, kind, padded))
    }

    unsafe fn pin(&'static self, address: *mut u8, size: usize) -> Result<Option<Box<dyn Block>>> {
        // SAFETY: as the caller promises.
        Ok(Some(Box::new(unsafe { memory::CudaPin::new(self, address, size) }?)))
    }

    fn holds(&self, address: usize) -> bool {
        memory::is_on_device(address)
    }

    fn free_memory(&self) -> Result<u64> {
        let mut free = 0;
        self.enter()?;
        // SAFETY: the call only writes the two sizes.
        unsafe { cu!(cuMemGetInfo_v2(&mut free, &mut 0)) }?;
        Ok(free as u64)
    }

    fn peer_access(&self, peer: &dyn Driver) -> Result<PeerAccess> {
        let Ok(peer) = own::<Self>(peer) else { return Ok(PeerAccess::default()) };
        let (mut can, mut atomics) = (0, 0);
        let question = CUdevice_P2PAttribute::CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED;
        // SAFETY: both devices are the driver's, and each call only writes its answer.
        unsafe {
            cu!(cuDeviceCanAccessPeer(&mut can, self.device, peer.device))?;
            cu!(cuDeviceGetP2PAttribute(&mut atomics, question, self.device, peer.device))?;
        }
        Ok(PeerAccess { is_possible: can != 0, has_atomics: can != 0 && atomics != 0 })
    }

    fn reach(&self, peer: &dyn Driver) -> Result<()> {
        let peer = own::<Self>(peer)?;
        self.peers.reach(peer.device, || {
            // SAFETY: the peer's context is retained.
            let enable = |context| unsafe { cu!(cuCtxEnablePeerAccess(context, 0)) };
            let enabled = self.enter().and_then(|()| peer.context()).and_then(enable);
            Ok(answer(enabled, CUresult::CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED).map(drop)?)
        })
    }

    fn open_stream(&'static self) -> Result<Box<dyn Stream>> {
        Ok(Box::new(stream::CudaStream::new(self)?))
    }

    fn native(&self) -> Option<&dyn NativeDriver> {
        Some(self)
    }

    fn target(&self) -> Target {
        Target::Cuda { sm: self.sm }
    }

    fn common_limits(&self) -> Option<KernelLimits> {
        None
    }

    fn rank(&self, target: &Target) -> Option<u32> {
        match *target {
            Target::Cuda { sm } if sm <= self.sm => Some(sm),
            _ => None,
        }
    }

    fn check_native(&self, bytes: &[u8]) -> Result<()> {
        binary::check(bytes, self.sm)
    }

    fn load(&'static self, bytes: &[u8]) -> Result<Box<dyn Module>> {
        let module = module::CudaModule::load(self, bytes)?;
        constructors::run(self, &module, bytes)?;
        Ok(Box::new(module))
    }
}

impl NativeDriver for Gpu {
    fn device(&self) -> usize {
        self.device as usize
    }

    fn context(&self) -> Result<Option<usize>> {
        Ok(Some(Gpu::context(self)? as usize))
    }

    fn make_current(&self) -> Result<()> {
        Ok(self.enter()?)
    }

    unsafe fn borrow_stream(&'static self, handle: usize) -> Result<Option<Box<dyn Stream>>> {
        // The default streams are those of whichever context is current.
        self.enter()?;
        // SAFETY: the caller vouches for the stream, and the call only writes the context.
        let context = Handle::new(|out| unsafe { cu!(cuStreamGetCtx(handle as _, out)) })?;
        let is_own = context.0 == Gpu::context(self)?;
        Ok(is_own.then(|| Box::new(stream::CudaStream::borrowed(self, handle)) as _))
    }
}
