//! What linking needs to know of x86-64, as its psABI defines it.

use object::elf::*;

pub const MACHINE: u16 = EM_X86_64;
pub const PAGE_BYTES: u64 = 4096;

/// What the loader writes: an address in the object itself, that of a symbol of another, and the
/// number of the object's block of thread-local variables.
pub const LOAD_OWN: u32 = R_X86_64_RELATIVE;
pub const LOAD_IMPORT: u32 = R_X86_64_64;
pub const LOAD_MODULE: u32 = R_X86_64_DTPMOD64;

pub const STUB_BYTES: u64 = 8;

/// What a relocation writes, with its addend.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Formula {
    /// The symbol's address.
    Address,
    /// The distance to the symbol.
    Distance,
    /// The same, or for another object's function, the distance to a stub that jumps there.
    Call,
    /// The distance to a slot that holds the symbol's address.
    Slot,
    /// The distance to two slots that locate a thread-local variable.
    ThreadSlots,
    /// The distance to two slots that locate the start of the thread-local variables.
    ModuleSlots,
    /// The symbol's offset among the thread-local variables.
    ThreadOffset,
}

/// The formula of a relocation, and how many bytes it writes.
pub fn relocation(kind: u32) -> Option<(Formula, usize)> {
    Some(match kind {
        R_X86_64_64 => (Formula::Address, 8),
        R_X86_64_32 => (Formula::Address, 4),
        R_X86_64_PC64 => (Formula::Distance, 8),
        R_X86_64_PC32 => (Formula::Distance, 4),
        R_X86_64_PLT32 => (Formula::Call, 4),
        R_X86_64_GOTPCREL | R_X86_64_GOTPCRELX | R_X86_64_REX_GOTPCRELX => (Formula::Slot, 4),
        R_X86_64_TLSGD => (Formula::ThreadSlots, 4),
        R_X86_64_TLSLD => (Formula::ModuleSlots, 4),
        R_X86_64_DTPOFF64 => (Formula::ThreadOffset, 8),
        R_X86_64_DTPOFF32 => (Formula::ThreadOffset, 4),
        _ => return None,
    })
}

/// The code, at `address`, of a jump to the address that `slot` holds.
pub fn stub(address: u64, slot: u64) -> Option<[u8; STUB_BYTES as usize]> {
    const JUMP_BYTES: u64 = 6;
    let distance = i32::try_from(slot.wrapping_sub(address + JUMP_BYTES) as i64).ok()?;
    let [a, b, c, d] = distance.to_le_bytes();
    Some([0xff, 0x25, a, b, c, d, 0xcc, 0xcc])
}
