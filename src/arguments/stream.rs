//! Text from kernels. `include/sycl/detail/stream_writer.hpp` has the layout.

use super::{Argument, Description, Form, Packed, Packer};
use kernel_desc::ParamKind;

const STREAM_BYTES: usize = 144;
const RECORD_BYTES: usize = 16;
const MAX_RECORDS: usize = 1 << 26;
/// The size of each of the three accessors that a stream starts with.
pub(crate) const ACCESSOR_BYTES: usize = 32;

/// A `sycl::stream`. What the kernel writes to it goes to standard output when the kernel ends.
#[derive(Clone, Copy, Debug)]
pub struct Stream {
    characters: usize,
}

impl Stream {
    /// Room for `characters` from all work-items together. Any more are dropped, with a warning.
    pub const fn new(characters: usize) -> Self {
        Self { characters }
    }
}

impl Argument for Stream {
    const TYPE: &'static Description = &Description::of::<[u64; STREAM_BYTES / 8]>(Form::Special {
        name: "Stream",
        kind: ParamKind::Stream,
        info: STREAM_BYTES as i32,
    });

    /// The launch fills in the addresses of the records and of their length.
    fn pack<'a>(self, at: usize, packer: &mut Packer<'a, '_>) -> Packed
    where
        Self: 'a,
    {
        // At worst every character is a record.
        let (total, bytes) = (self.characters, self.characters.min(MAX_RECORDS) * RECORD_BYTES);
        packer.extras().streams.push((at, bytes));
        [bytes, 1, total].map(|size| [0, size, size, 0]).pack(at, packer)?;
        total.pack(at + 3 * ACCESSOR_BYTES, packer)
    }
}
