//! AMD GPUs, through the plug-in that links HIP.

mod api;
mod discover;
mod event;
mod function;
mod graph;
mod memory;
mod module;
mod stream;
mod table;

pub(crate) use discover::discover;

use crate::backend::{Block, Driver, Module, NativeDriver, Stream, own};
use crate::gpu::event::Clock;
use crate::gpu::memory::aligned;
use crate::gpu::peers::Peers;
use crate::{KernelLimits, MemoryKind, PeerAccess, Result};
use api::{PEER_ALREADY_REACHED, answer, hip, on};
use device_image::Target;
use table::{Code, Properties, Table};

struct Gpu {
    table: &'static Table,
    ordinal: i32,
    /// Such as `gfx90a`.
    processor: String,
    properties: Properties,
    has_graphs: bool,
    peers: Peers,
    clock: Clock<event::HipEvent>,
}

impl Gpu {
    /// Gives something back to HIP. Nobody could act on a failure.
    ///
    /// # Safety
    /// `call` takes this handle or address, which is not used again.
    unsafe fn release(&self, call: unsafe extern "C" fn(usize) -> Code, handle: usize) {
        // SAFETY: as the caller promises.
        unsafe {
            (self.table.set_device)(self.ordinal);
            call(handle);
        }
    }
}

impl Driver for Gpu {
    fn alloc(&'static self, kind: MemoryKind, size: usize, align: usize) -> Result<Box<dyn Block>> {
        aligned(size, align, |padded| memory::HipBlock::new(self, kind, padded))
    }

    unsafe fn pin(&'static self, address: *mut u8, size: usize) -> Result<Option<Box<dyn Block>>> {
        // SAFETY: as the caller promises.
        Ok(Some(Box::new(unsafe { memory::HipPin::new(self, address as usize, size) }?)))
    }

    fn holds(&self, address: usize) -> bool {
        // SAFETY: any address may be asked about.
        unsafe { (self.table.is_on_device)(address) }
    }

    fn free_memory(&self) -> Result<u64> {
        let mut free = 0;
        // SAFETY: the call only writes the size.
        unsafe { on!(self, free_memory(&mut free)) }?;
        Ok(free as u64)
    }

    fn peer_access(&self, peer: &dyn Driver) -> Result<PeerAccess> {
        let Ok(peer) = own::<Self>(peer) else { return Ok(PeerAccess::default()) };
        let (mut can, mut atomics) = (0, 0);
        // SAFETY: each call only writes its answer.
        unsafe {
            on!(self, can_reach_peer(&mut can, self.ordinal, peer.ordinal))?;
            if can != 0 {
                on!(self, has_peer_atomics(&mut atomics, self.ordinal, peer.ordinal))?;
            }
        }
        Ok(PeerAccess { is_possible: can != 0, has_atomics: atomics != 0 })
    }

    fn reach(&self, peer: &dyn Driver) -> Result<()> {
        let peer = own::<Self>(peer)?.ordinal;
        self.peers.reach(peer, || {
            // SAFETY: the peer is one of HIP's devices.
            Ok(answer(unsafe { on!(self, reach_peer(peer)) }, PEER_ALREADY_REACHED).map(drop)?)
        })
    }

    fn open_stream(&'static self) -> Result<Box<dyn Stream>> {
        Ok(Box::new(stream::HipStream::new(self)?))
    }

    fn native(&self) -> Option<&dyn NativeDriver> {
        Some(self)
    }

    fn target(&self) -> Target {
        Target::Hip { processor: self.processor.clone() }
    }

    fn common_limits(&self) -> Option<KernelLimits> {
        None
    }

    fn rank(&self, target: &Target) -> Option<u32> {
        (*target == self.target()).then_some(0)
    }

    fn check_native(&self, bytes: &[u8]) -> Result<()> {
        module::read(self, bytes).map(drop)
    }

    fn load(&'static self, bytes: &[u8]) -> Result<Box<dyn Module>> {
        let module = module::HipModule::load(self, bytes)?;
        module.run_constructors()?;
        Ok(Box::new(module))
    }
}

impl NativeDriver for Gpu {
    fn device(&self) -> usize {
        self.ordinal as usize
    }

    fn context(&self) -> Result<Option<usize>> {
        Ok(None)
    }

    fn make_current(&self) -> Result<()> {
        // SAFETY: the device is HIP's.
        Ok(unsafe { hip!(self.table, set_device(self.ordinal)) }?)
    }

    unsafe fn borrow_stream(&'static self, handle: usize) -> Result<Option<Box<dyn Stream>>> {
        // The null stream is that of whichever device is current.
        self.make_current()?;
        // SAFETY: the caller vouches for the stream.
        let is_own = unsafe { (self.table.device_of_stream)(handle) } == self.ordinal;
        Ok(is_own.then(|| Box::new(stream::HipStream::borrowed(self, handle)) as _))
    }
}
