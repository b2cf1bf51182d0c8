//! Fills of any pattern, from the word fills and the copies that drivers have.

use crate::Result;
use crate::backend::{Rows, Stream};

/// What one driver call can repeat.
#[derive(Clone, Copy)]
pub(crate) struct Word {
    /// 1, 2 or 4 bytes.
    pub width: usize,
    /// The word, repeated to fill 32 bits.
    pub bits: u32,
}

impl Word {
    /// The word that `pattern` repeats, if there is one and it is aligned at `to`.
    pub fn of(pattern: &[u8], to: usize) -> Option<Self> {
        let repeats = |width: &usize| {
            to.is_multiple_of(*width)
                && pattern.len().is_multiple_of(*width)
                && pattern[*width..] == pattern[..pattern.len() - width]
        };
        let width = [1, 2, 4].into_iter().find(repeats)?;
        let bits = u32::from_ne_bytes(std::array::from_fn(|index| pattern[index % width]));
        Some(Self { width, bits })
    }
}

/// Copies the pattern once, then doubles what is filled.
///
/// # Safety
/// As for [`Stream::fill`].
pub(crate) unsafe fn by_copies(
    stream: &impl Stream,
    to: usize,
    pattern: &[u8],
    size: usize,
) -> Result<()> {
    // Drivers have read pageable memory by the time that they return, but the caller's pattern
    // could be pinned.
    let pageable = pattern.to_vec();
    // SAFETY: every write lies within the range that the caller vouches for.
    unsafe {
        stream.copy(to, pageable.as_ptr() as usize, pattern.len())?;
        let mut filled = pattern.len();
        while filled < size {
            stream.copy(to + filled, to, filled.min(size - filled))?;
            filled *= 2;
        }
    }
    Ok(())
}

/// Fills the first row, then doubles the rows that are filled.
///
/// # Safety
/// As for [`Stream::fill_rows`].
pub(crate) unsafe fn rows_by_copies(
    stream: &impl Stream,
    to: usize,
    pattern: &[u8],
    size: usize,
    Rows { count, to_pitch: pitch, .. }: Rows,
) -> Result<()> {
    // SAFETY: every write is to a row that the caller vouches for.
    unsafe {
        stream.fill(to, pattern, size)?;
        let mut filled = 1;
        while filled < count {
            let more =
                Rows { count: filled.min(count - filled), to_pitch: pitch, from_pitch: pitch };
            stream.copy_rows(to + filled as usize * pitch, to, size, more)?;
            filled += more.count;
        }
    }
    Ok(())
}
