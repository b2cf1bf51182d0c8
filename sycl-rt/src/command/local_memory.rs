//! The dynamic work-group memory that a command group's local accessors take.

/// The room of one local accessor.
#[derive(Clone, Copy)]
struct Reservation {
    offset: u64,
    bytes: u64,
    align: u64,
}

#[derive(Default)]
pub struct LocalMemory {
    reservations: Vec<Reservation>,
    /// It saturates, so that the launch rejects an overflow.
    bytes: u64,
}

impl LocalMemory {
    pub fn is_reserved(&self) -> bool {
        !self.reservations.is_empty()
    }

    pub fn clear(&mut self) {
        self.reservations.clear();
        self.bytes = 0;
    }

    /// Returns the offset of `bytes` more.
    pub fn reserve(&mut self, bytes: u64, align: u64) -> u64 {
        let offset = self.bytes.checked_next_multiple_of(align).unwrap_or(u64::MAX);
        self.bytes = offset.saturating_add(bytes);
        self.reservations.push(Reservation { offset, bytes, align });
        offset
    }

    /// The bytes that a launch needs, whose `arguments` hold offsets at these `places`.
    #[inline]
    pub fn settle(&mut self, places: &[usize], arguments: &mut [u8]) -> u64 {
        if self.reservations.len() > places.len() {
            self.drop_uncaptured(places, arguments);
        }
        self.bytes
    }

    /// Lays out anew just the reservations that the arguments refer to.
    #[cold]
    fn drop_uncaptured(&mut self, places: &[usize], arguments: &mut [u8]) {
        let offset_at =
            |at: &usize| arguments[*at..].first_chunk().map(|word| u64::from_ne_bytes(*word));
        let offsets: Vec<_> = places.iter().map(offset_at).collect();
        let mut before = std::mem::take(self).reservations;
        before.retain(|each| offsets.contains(&Some(each.offset)));
        // An empty reservation shares its offset with the next.
        for sharers in before.chunk_by(|a, b| a.offset == b.offset) {
            let most = |field: fn(&Reservation) -> u64| sharers.iter().map(field).fold(0, u64::max);
            let moved = self.reserve(most(|each| each.bytes), most(|each| each.align));
            for (at, offset) in places.iter().zip(&offsets) {
                if *offset == Some(sharers[0].offset) {
                    arguments[*at..][..8].copy_from_slice(&moved.to_ne_bytes());
                }
            }
        }
    }
}
