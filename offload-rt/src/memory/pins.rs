//! The caller's own memory, registered with a device.

use super::{LONG_TIMEOUT, SHORT_TIMEOUT};
use crate::backend::{Block, MemoryKind};
use crate::pending::PendingWork;
use crate::sync::{Mutex, lock};
use crate::{Device, Result, allocation_at, failure, reclaim};
use std::collections::BTreeMap;

struct Pin {
    size: usize,
    /// The registrations of this range and of ranges inside it.
    count: usize,
    serial: u64,
    /// None if kernels can use the range as it is.
    block: Option<Box<dyn Block>>,
    _known: crate::check::Known,
}

impl Pin {
    fn mapped(&self, base: usize, address: usize) -> *mut u8 {
        self.block.as_ref().map_or(address, |block| block.address() + (address - base)) as *mut u8
    }
}

/// By first address. A platform's devices share their pins.
type Pins = BTreeMap<usize, Pin>;

static PINS: Mutex<BTreeMap<&str, Pins>> = Mutex::new(BTreeMap::new());

/// Readies host memory for fast copies and for kernels, and gives the address that kernels
/// use. A range inside a registered one is accepted, and counted.
///
/// # Safety
/// The range stays mapped until it is unregistered.
pub unsafe fn register(device: &'static Device, address: *mut u8, size: usize) -> Result<*mut u8> {
    let driver = device.driver()?;
    let start = address as usize;
    let end = start.checked_add(size).filter(|_| size > 0).ok_or_else(|| {
        failure!(InvalidSize, "cannot register {size} bytes at {address:p}: no such range")
    })?;
    let mut platforms = lock(&PINS);
    let pins = platforms.entry(device.platform().name()).or_default();
    match pins.range_mut(..end).next_back().filter(|(base, pin)| *base + pin.size > start) {
        Some((&base, pin)) if base <= start && end <= base + pin.size => {
            pin.count += 1;
            Ok(pin.mapped(base, start))
        }
        Some((&base, pin)) => Err(failure!(
            InvalidArgument,
            "cannot register {size} bytes at {address:p}: they partly overlap the {} bytes \
             registered at {base:#x}; unregister those first",
            pin.size
        )),
        None => {
            let is_ready = allocation_at(address).is_some_and(|found| {
                found.device.platform() == device.platform()
                    && found.kind != MemoryKind::Device
                    && end <= found.end()
            });
            // SAFETY: the caller keeps the range mapped.
            let block = if is_ready { None } else { unsafe { driver.pin(address, size) }? };
            let _known = crate::check::know(kernel_check::Kind::Host, start, size);
            let pin = Pin { size, count: 1, serial: reclaim::new_serial(), block, _known };
            Ok(pins.entry(start).or_insert(pin).mapped(start, start))
        }
    }
}

/// Undoes one [`register`] of a range that holds `address`. The last waits for
/// the work that may use the range, and fails if that seems to be waiting for the caller.
pub fn unregister(device: &Device, address: *mut u8) -> Result<()> {
    device.driver()?;
    let mut awaited = None;
    loop {
        let mut platforms = lock(&PINS);
        let pins = platforms.entry(device.platform().name()).or_default();
        let found = pins.range_mut(..=address as usize).next_back();
        let Some((&base, pin)) = found.filter(|(base, pin)| *base + pin.size > address as usize)
        else {
            return Err(failure!(
                InvalidArgument,
                "cannot unregister {address:p}: it is not registered with {device}"
            ));
        };
        if pin.count > 1 || pin.block.is_none() || awaited == Some(pin.serial) {
            pin.count -= 1;
            let _unpinned = (pin.count == 0).then(|| pins.remove(&base));
            drop(platforms);
            return Ok(());
        }
        let users = PendingWork::since(*awaited.insert(pin.serial));
        drop(platforms);
        // The caller may unmap or register the range next, so the wait cannot be deferred. If some
        // queue stalls, it is enough that this platform's devices are done, since only they use the
        // registration.
        if !users.wait_unless_stalled(SHORT_TIMEOUT)
            && !users.wait_for_platform(device.platform(), LONG_TIMEOUT)
        {
            return Err(failure!(
                InvalidArgument,
                "cannot unregister {address:p}: commands that may use it are behind a host \
                 function that does not return; let it return first"
            ));
        }
    }
}
