//! Text from kernels. `include/sycl/detail/stream_writer.hpp` has the layout.

use super::{Argument, Description, Form, Packed, Packer};
use kernel_desc::ParamKind;

const RECORD_BYTES: usize = 16;
const MAX_RECORDS: usize = 1 << 26;
/// The size of each of the three accessors that a stream starts with.
pub(crate) const ACCESSOR_BYTES: usize = 32;

/// A `sycl::stream`. What the kernel writes to it goes to standard output when the kernel ends.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Stream {
    characters: usize,
    /// It has the size of C++'s, so that it can lie in a struct.
    _room: [u64; 17],
}

impl Stream {
    /// Room for `characters` from all work-items together. Any more are dropped, with a warning.
    pub const fn new(characters: usize) -> Self {
        Self { characters, _room: [0; 17] }
    }
}

impl Argument for Stream {
    const TYPE: &'static Description = &Description::of::<Self>(Form::Special {
        name: "Stream",
        kind: ParamKind::Stream,
        info: size_of::<Self>() as i32,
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
