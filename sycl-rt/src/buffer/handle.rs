//! An accessor's first word on the host: its buffer's address, with `olsycl_handle_bit`s below it
//! and above it a serial number that tells the buffer's accessors apart.

use super::{Access, Buffer};
use crate::shared::Shared;

const DIRECT: u64 = 1;
const PLACEHOLDER: u64 = 2;
const NO_INIT: u64 = 4;
/// Linux gives a process higher addresses only if it asks for them.
const SERIAL_SHIFT: u32 = 48;
const BUFFER_BITS: u64 = (1 << SERIAL_SHIFT) - 8;

pub fn new(buffer: &Shared<Buffer>, access: Access, is_placeholder: bool) -> u64 {
    let placeholder = if is_placeholder { PLACEHOLDER } else { 0 };
    let no_init = if access.is_no_init() { NO_INIT } else { 0 };
    buffer.next_serial() << SERIAL_SHIFT | buffer.address() as u64 | placeholder | no_init
}

/// The handle that reaches a kernel as `address`.
pub fn direct(address: usize) -> u64 {
    address as u64 | DIRECT
}

/// The device address of a handle that has no buffer.
pub fn address_in(handle: u64) -> Option<u64> {
    (handle == 0 || handle & DIRECT != 0).then_some(handle & !DIRECT)
}

/// The [`Shared::address`] of the buffer, or 0.
pub fn buffer_in(handle: u64) -> usize {
    if handle & DIRECT == 0 { (handle & BUFFER_BITS) as usize } else { 0 }
}
