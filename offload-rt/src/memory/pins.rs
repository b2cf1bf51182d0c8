//! The caller's own memory, registered with a device.

use super::{MemoryKind, SHORT_PATIENCE, allocation_at};
use crate::backend::Block;
use crate::queue::Pending;
use crate::sync::{Mutex, lock};
use crate::{Device, Result, failure, reclaim};
use std::collections::BTreeMap;

struct Pin {
    size: usize,
    /// The registrations of this range and of ranges inside it.
    count: usize,
    serial: u64,
    /// None if kernels can use the range as it is.
    block: Option<Box<dyn Block>>,
}

impl Pin {
    fn mapped(&self, base: usize, address: usize) -> *mut u8 {
        self.block.as_ref().map_or(address, |block| block.address() + (address - base)) as *mut u8
    }
}

/// By first address. A platform's devices share their pins.
type Pins = BTreeMap<usize, Pin>;

static PINS: Mutex<BTreeMap<&str, Pins>> = Mutex::new(BTreeMap::new());

impl Device {
    /// Readies host memory for fast copies and for kernels, and gives the address that kernels
    /// use. A range inside a registered one is accepted, and counted.
    ///
    /// # Safety
    /// The range stays mapped until it is unregistered.
    pub unsafe fn register(&'static self, address: *mut u8, size: usize) -> Result<*mut u8> {
        let driver = self.driver()?;
        let start = address as usize;
        let end = start.checked_add(size).filter(|_| size > 0).ok_or_else(|| {
            failure!(InvalidSize, "cannot register {size} bytes at {address:p}: no such range")
        })?;
        let mut platforms = lock(&PINS);
        let pins = platforms.entry(self.platform().name()).or_default();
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
                    found.device.platform() == self.platform()
                        && found.kind != MemoryKind::Device
                        && end <= found.end()
                });
                // SAFETY: the caller keeps the range mapped.
                let block = if is_ready { None } else { unsafe { driver.pin(address, size) }? };
                let pin = Pin { size, count: 1, serial: reclaim::new_serial(), block };
                Ok(pins.entry(start).or_insert(pin).mapped(start, start))
            }
        }
    }

    /// Undoes one [`register`](Self::register) of a range that holds `address`.
    pub fn unregister(&self, address: *mut u8) -> Result<()> {
        self.driver()?;
        let mut platforms = lock(&PINS);
        let pins = platforms.entry(self.platform().name()).or_default();
        let found = pins.range_mut(..=address as usize).next_back();
        let Some((&base, pin)) = found.filter(|(base, pin)| *base + pin.size > address as usize)
        else {
            return Err(failure!(
                InvalidArgument,
                "cannot unregister {address:p}: it is not registered with {self}"
            ));
        };
        pin.count -= 1;
        if pin.count == 0 {
            let locked = pins.remove(&base).filter(|pin| pin.block.is_some());
            drop(platforms);
            // The caller may unmap or register the range next, so this cannot be put off.
            if let Some(pin) = locked {
                Pending::since(pin.serial).outwait(SHORT_PATIENCE);
            }
        }
        Ok(())
    }
}
