//! Makes a kernel's accesses for it, unless they are outside what it may reach.

use super::Worker;
use super::objects::Object;
use crate::history::verb;
use crate::launch::Home;
use crate::stamp::WRITTEN;
use device_image::checked::{Access, Tainted};

/// An address below this was made from a null pointer.
const NULL_PAGE: usize = 4096;

/// Some bytes of an object.
#[derive(Clone, Copy)]
pub struct Span<'a> {
    pub object: &'a Object,
    pub offset: usize,
    pub size: usize,
}

impl Span<'_> {
    #[inline(always)]
    pub fn data(self) -> *mut u8 {
        self.object.data.wrapping_add(self.offset)
    }

    /// Null if all its bytes count as written.
    #[inline(always)]
    pub fn states(self) -> *mut u8 {
        let first = self.object.states;
        if first.is_null() { first } else { first.wrapping_add(self.offset) }
    }

    /// The distance of one of its bytes from where the object's label counts.
    pub fn distance(self, byte: usize) -> isize {
        self.object.distance(self.object.start + self.offset + byte)
    }

    /// # Safety
    /// The span was admitted.
    #[inline(always)]
    unsafe fn is_written(self) -> bool {
        let states = self.states();
        // SAFETY: each byte has a state if any has.
        states.is_null()
            || (0..self.size).fold(WRITTEN, |all, at| all & unsafe { *states.add(at) }) == WRITTEN
    }

    /// # Safety
    /// The span was admitted.
    #[inline(always)]
    unsafe fn mark_written(self) {
        if !self.object.states.is_null() {
            // SAFETY: each byte has a state.
            unsafe { self.states().write_bytes(WRITTEN, self.size) };
        }
    }
}

/// # Safety
/// `from` has `N` bytes.
#[inline(always)]
pub unsafe fn read<const N: usize>(from: *const u8) -> u64 {
    let mut bytes = [0; 8];
    // SAFETY: as the caller promises.
    unsafe { from.copy_to_nonoverlapping(bytes.as_mut_ptr(), N) };
    u64::from_le_bytes(bytes)
}

impl Worker<'_> {
    /// The bytes that an access reaches, or nothing if it has been reported.
    #[inline(always)]
    fn admit<'a>(
        &mut self,
        object: &'a Object,
        address: usize,
        size: usize,
        (access, writes): (Access, bool),
    ) -> Option<Span<'a>> {
        let offset = address.wrapping_sub(object.start);
        let room = if writes { object.writable } else { object.readable };
        if access.has(Access::VOLATILE | Access::ATOMIC) {
            self.synchronise(access, !writes || access.has(Access::READS));
        }
        let is_aligned = !access.has(address as u64 & Access::MISALIGNMENT);
        if offset < room && size <= room - offset && is_aligned {
            return Some(Span { object, offset, size });
        }
        let object = self.admit_slowly(object, address, size, access, writes)?;
        Some(Span { object, offset: address - object.start, size })
    }

    #[inline(never)]
    fn admit_slowly<'a>(
        &mut self,
        mut object: &'a Object,
        address: usize,
        size: usize,
        access: Access,
        writes: bool,
    ) -> Option<&'a Object> {
        if matches!(object.target().home, Home::Unknown) {
            // SAFETY: objects live as long as the worker, or as the frame that declared them.
            object = self.locate(address, writes).map_or(object, |found| unsafe { &*found });
        }
        let target = object.target();
        let (label, offset) = (&target.label, address.wrapping_sub(object.start));
        let is_reached = |byte: &usize| {
            let address = address.wrapping_add(*byte);
            !target.has_gaps || label.reaches(object.distance(address))
        };
        let outside = match target.size.checked_sub(offset) {
            Some(room) if room >= size => [0, size - 1].into_iter().find(|byte| !is_reached(byte)),
            room => Some(room.unwrap_or(0)),
        };
        // A GPU's copy of a buffer is aligned, whatever the program's own memory is.
        let is_buffer = matches!(&target.home, Home::Global(it) if it.region.is_none());
        let aligned = if is_buffer { address.wrapping_sub(object.pointer) } else { address };
        let is_misaligned =
            [address, aligned].iter().all(|it| access.has(*it as u64 & Access::MISALIGNMENT))
                && !matches!(target.home, Home::Private | Home::Arguments);
        let kind = match target.home {
            Home::Unknown => "unknown",
            Home::Refused(why) => why,
            _ if outside.is_some() => "outside",
            _ if writes && target.is_read_only => "read-only",
            _ if is_misaligned => "misaligned",
            _ => return Some(object),
        };
        self.count_mistake();
        self.find((kind, [access.place(), writes.into()], Some(label)), || {
            let is_outside = kind == "outside";
            let first = address.wrapping_add(outside.filter(|_| is_outside).unwrap_or(0));
            let (verb, element, name) =
                (verb(writes), label.at(object.distance(first)), label.again());
            match kind {
                "unknown" => describe_stray(object, address, verb),
                "outside" => {
                    let start = object.distance(object.start);
                    // A pointer into the middle of an allocation may have a negative index.
                    if object.distance(first) < start
                        && (start == 0 || !label.dimensions.is_empty())
                    {
                        return format!("{verb} {element}, which is before its start");
                    }
                    let extent = label.extent(start..start.saturating_add_unsigned(target.size));
                    format!("{verb} {element}, but {extent}")
                }
                "read-only" => format!("writes {element}, but {name} is read-only"),
                "misaligned" => format!(
                    "{verb} {element} as a type that is aligned to {} bytes, but its address is a \
                     multiple of only {}",
                    (access.0 & Access::MISALIGNMENT) + 1,
                    1 << aligned.trailing_zeros()
                ),
                why => format!("{verb} {element}, but {name} {why}"),
            }
        });
        None
    }

    #[inline(always)]
    pub fn load<const N: usize>(
        &mut self,
        object: &Object,
        address: usize,
        access: Access,
    ) -> Tainted {
        let Some(span) = self.admit(object, address, N, (access, false)) else {
            return Tainted::default();
        };
        self.note_read(span, access);
        // SAFETY: the span was admitted, and each of its bytes has a state.
        unsafe {
            let taint = if span.is_written() { 0 } else { self.taint_of(span, access) };
            Tainted { bits: read::<N>(span.data()), taint }
        }
    }

    #[inline(always)]
    pub fn store<const N: usize>(
        &mut self,
        object: &Object,
        address: usize,
        access: Access,
        value: Tainted,
    ) {
        let Some(span) = self.admit(object, address, N, (access, true)) else { return };
        let bytes = value.bits.to_le_bytes();
        // SAFETY: the span was admitted.
        unsafe {
            self.write(
                span,
                access,
                |byte| Some(bytes[byte % 8]),
                || {
                    bytes.as_ptr().copy_to_nonoverlapping(span.data(), N);
                },
            );
            match value.taint {
                0 => span.mark_written(),
                taint => self.store_taint(span, access, taint),
            }
        }
    }

    pub fn copy(
        &mut self,
        to: (&Object, usize, Access),
        from: (&Object, usize, Access),
        size: usize,
    ) {
        let source = self.admit(from.0, from.1, size, (from.2, false));
        source.inspect(|source| self.note_read(*source, from.2));
        let Some(source) = source else { return self.fill(to, 0, size) };
        let Some(span) = self.admit(to.0, to.1, size, (to.2, true)) else { return };
        // SAFETY: both spans were admitted.
        unsafe {
            let value = |byte| Some(source.data().add(byte).read());
            self.write(span, to.2, value, || source.data().copy_to(span.data(), size));
            if source.is_written() {
                span.mark_written();
            } else {
                self.copy_taints((span, to.2), (source, from.2));
            }
        }
    }

    pub fn fill(
        &mut self,
        (object, address, access): (&Object, usize, Access),
        value: u8,
        size: usize,
    ) {
        let Some(span) = self.admit(object, address, size, (access, true)) else { return };
        // SAFETY: the span was admitted.
        unsafe {
            self.write(span, access, |_| Some(value), || span.data().write_bytes(value, size));
            span.mark_written();
        }
    }

    /// Checks an access that the code makes itself, and gives the address for it.
    pub fn admit_own(
        &mut self,
        object: &Object,
        address: usize,
        access: Access,
        size: usize,
    ) -> Tainted {
        let writes = access.has(Access::WRITES);
        let Some(span) = self.admit(object, address, size, (access, writes)) else {
            self.scratch = 0;
            return Tainted { bits: &raw mut self.scratch as u64, taint: 0 };
        };
        // SAFETY: the span was admitted.
        unsafe {
            let is_written = span.is_written();
            let is_tainted = access.has(Access::READS) && !is_written;
            let mut taint = if is_tainted { self.taint_of(span, access) } else { 0 };
            if taint != 0 && access.has(Access::UPDATES) {
                self.use_taint(std::mem::take(&mut taint), access.place());
            }
            if writes {
                self.write(span, access, |_| None, || ());
                if !is_written {
                    span.mark_written();
                }
            } else {
                self.note_read(span, access);
            }
            Tainted { bits: span.data() as u64, taint }
        }
    }
}

/// Describes an access to an address that is in no known memory.
fn describe_stray(object: &Object, address: usize, verb: &str) -> String {
    const ADVICE: &str = "allocate it with malloc_shared, malloc_device or malloc_host";
    let target = object.target();
    let (element, name) = (target.label.at(object.distance(address)), target.label.again());
    match object.pointer {
        0 if target.number == crate::stamp::ANY_TARGET && address < NULL_PAGE => {
            format!("{verb} through a null pointer")
        }
        0 if target.number == crate::stamp::ANY_TARGET => format!(
            "{verb} address {address:#x}, which is in no allocation; if that is plain host memory, \
             {ADVICE}"
        ),
        0 => format!("{verb} {element}, but {name} is null"),
        _ if target.label.is_this() => format!(
            "{verb} a member through {name}, which points to plain host memory; capture `*this`, or \
             copy the member to a local variable"
        ),
        _ => format!("{verb} {element}, but {name} points to plain host memory; {ADVICE}"),
    }
}
