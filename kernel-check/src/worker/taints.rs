//! Turns the states of bytes into the taints of values and back, and reports a taint that is used.

use super::Worker;
use super::access::Span;
use crate::launch::{Home, Target};
use crate::stamp::{ANY_TARGET, COMPUTED, UNWRITTEN, WRITTEN};
use device_image::checked::{Access, TAINT_BYTES, TAINT_COMPUTED};

/// The top half of a taint is the reader's place in its group, and then this many bits for an index
/// of that one's origins.
const ORIGIN_BITS: u32 = 16;

/// A read of bytes that hold no value.
#[derive(Clone, Copy)]
pub struct Origin {
    place: u32,
    target: *const Target,
    distance: isize,
    /// The state of the first such byte.
    state: u8,
}

impl Origin {
    fn target<'a>(&self) -> &'a Target {
        // SAFETY: targets belong to the launch or to its worker, and origins do not outlive those.
        unsafe { &*self.target }
    }

    /// The number of the target that was never written.
    fn source(&self) -> u8 {
        if self.state == UNWRITTEN { self.target().number } else { self.state & !COMPUTED }
    }
}

impl Worker<'_> {
    /// The taint of at most 16 bytes that are read.
    ///
    /// # Safety
    /// The span was admitted.
    #[cold]
    #[inline(never)]
    pub unsafe fn taint_of(&mut self, span: Span, access: Access) -> u64 {
        let states = span.states();
        let count = if states.is_null() { 0 } else { span.size.min(16) };
        // SAFETY: as the caller promises.
        let tainted = (0..count).map(|at| (at, unsafe { *states.add(at) }));
        let mut tainted = tainted.filter(|(_, state)| *state != WRITTEN).peekable();
        let Some(&(first, state)) = tainted.peek() else { return 0 };
        let computed = |state: u8| if state & COMPUTED == 0 { 0 } else { TAINT_COMPUTED };
        let bits = tainted.fold(0, |all, (at, state)| all | 1 << at | computed(state));

        let (place, target) = (access.place(), span.object.target);
        let new = Origin { place, target, distance: span.distance(first), state };
        let origins = &mut self.items[self.current].origins;
        // A private variable only passes on what its work-item has read elsewhere.
        let is_private = matches!(new.target().home, Home::Private);
        let is_same = |known: &Origin| {
            (known.place, known.target) == (place, target)
                || is_private && known.source() == new.source()
        };
        let index = origins.iter().position(is_same).unwrap_or_else(|| {
            origins.truncate((1 << ORIGIN_BITS) - 1);
            origins.push(new);
            origins.len() - 1
        });
        ((self.current << ORIGIN_BITS | index) as u64) << 32 | bits
    }

    /// The work-item that made the read which a taint comes from, and that read.
    fn origin_of(&self, taint: u64) -> Option<(usize, Origin)> {
        let (reader, index) = ((taint >> 32 >> ORIGIN_BITS) as usize, (taint >> 32) as u16);
        Some((reader, *self.items.get(reader)?.origins.get(usize::from(index))?))
    }

    /// Sets the states of bytes that a tainted value was stored in. Such a value may be kept in
    /// global memory only if it is a mere copy.
    ///
    /// # Safety
    /// The span was admitted, and has at most 16 bytes.
    #[cold]
    #[inline(never)]
    pub unsafe fn store_taint(&mut self, span: Span, access: Access, mut taint: u64) {
        let is_global = matches!(span.object.target().home, Home::Global(_));
        let computed = if taint & TAINT_COMPUTED == 0 { 0 } else { COMPUTED };
        let origin = self.origin_of(taint).filter(|_| !is_global);
        let state = origin.map_or(ANY_TARGET, |(_, origin)| origin.source()) | computed;
        if is_global && computed != 0 {
            self.use_taint(std::mem::take(&mut taint), access.place());
        }
        let states = span.states();
        for at in (0..span.size).filter(|_| !states.is_null()) {
            let is_tainted = (taint & TAINT_BYTES) >> at & 1 != 0;
            // SAFETY: as the caller promises.
            unsafe { states.add(at).write(if is_tainted { state } else { WRITTEN }) };
        }
    }

    /// # Safety
    /// Both spans were admitted, and have one size.
    #[cold]
    pub unsafe fn copy_taints(&mut self, to: (Span, Access), from: (Span, Access)) {
        const PIECE: usize = 16;
        let pieces = to.0.size.div_ceil(PIECE);
        let is_backward = to.0.data() > from.0.data();
        for piece in (0..pieces).map(|at| if is_backward { pieces - 1 - at } else { at }) {
            let part =
                |span: Span| (span.offset + piece * PIECE, PIECE.min(span.size - piece * PIECE));
            let ((read, size), (written, _)) = (part(from.0), part(to.0));
            // SAFETY: as the caller promises.
            unsafe {
                let taint = self.taint_of(Span { offset: read, size, ..from.0 }, from.1);
                self.store_taint(Span { offset: written, size, ..to.0 }, to.1, taint);
            }
        }
    }

    /// Reports that the work-item acts on a tainted value at `place`.
    #[cold]
    pub fn use_taint(&mut self, taint: u64, place: u32) {
        let Some((reader, origin)) = self.origin_of(taint) else { return };
        let (launch, label) = (self.launch, &origin.target().label);
        let source = launch.layout.targets.iter().find(|it| it.number == origin.source());
        let running = std::mem::replace(&mut self.current, reader);
        self.find(("unwritten", [origin.place, 0], Some(label)), || {
            if label.is_reduction() {
                return format!(
                    "reads {label}, which was never written; set it first, or pass \
                     initialize_to_identity"
                );
            }
            let what = match source.filter(|it| it.number != ANY_TARGET) {
                _ if origin.state == UNWRITTEN => "which was never written".into(),
                Some(it) => {
                    format!("which comes from a part of {} that was never written", it.label)
                }
                None => "which is a copy of memory that was never written".into(),
            };
            let at = if place == origin.place { String::new() } else { launch.kernel.at(place) };
            format!("reads {}, {what}, and the value is used{at}", label.at(origin.distance))
        });
        self.current = running;
    }
}
