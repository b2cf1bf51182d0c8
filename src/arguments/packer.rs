//! Collects one launch's kernel object, and the memory that it uses.

use super::{Argument, Plain};
use crate::{Device, Error, Range};
use smallvec::SmallVec;
use sycl_rt::rust_api::{Mode, Part, Use};

/// Programs read arrays of scalars through vectors, so SYCL's headers align local memory so too.
const MIN_LOCAL_ALIGN: usize = 16;

pub type Packed = Result<(), Box<ArgumentError>>;

/// Why the argument at byte `at` of the kernel object cannot be passed.
#[derive(Debug)]
pub struct ArgumentError {
    pub(crate) at: usize,
    pub(crate) error: Error,
}

impl ArgumentError {
    #[cold]
    pub(crate) fn new(at: usize, error: Error) -> Box<Self> {
        Box::new(Self { at, error })
    }

    /// For an error that itself says what it is about.
    #[cold]
    pub(crate) fn unplaced(error: Error) -> Box<Self> {
        Self::new(usize::MAX, error)
    }
}

pub struct Packer<'a, 'launch> {
    /// Zeroes at first, so that padding is never read uninitialised.
    pub(crate) object: &'launch mut [u8],
    pub(crate) local_bytes: u64,
    pub(crate) device: Device,
    /// Whether memory of other devices is accepted too.
    pub(crate) reaches_all: bool,
    pub(crate) uses: SmallVec<[Use<'a>; 8]>,
    /// For each use of a buffer, its index and where in the object its address goes.
    pub(crate) buffers: SmallVec<[(u32, u32); 8]>,
    pub(crate) extras: Option<Box<Extras>>,
}

/// What a launch needs of the runtime besides memory. Each place is in the kernel object.
#[derive(Default)]
pub(crate) struct Extras {
    /// Each one's place, and the size of its records.
    pub streams: Vec<(usize, usize)>,
    /// Each one's ID and value.
    pub constants: Vec<(&'static str, Vec<u8>)>,
    /// For each reduction, the place of a pointer to scratch memory, and its size for each group.
    pub group_results: Vec<(usize, usize)>,
    /// With reductions, the places of their counter's address and of their division's detail.
    pub division: Option<[usize; 2]>,
}

impl<'a, 'launch> Packer<'a, 'launch> {
    #[inline(always)]
    pub(crate) fn new(object: &'launch mut [u8], device: Device) -> Self {
        let (uses, buffers) = (SmallVec::new(), SmallVec::new());
        Self { object, local_bytes: 0, device, reaches_all: false, uses, buffers, extras: None }
    }

    #[inline(always)]
    pub(crate) fn add_use(&mut self, part: &'a Part, mode: Mode) {
        self.uses.push(Use { part, mode });
    }

    /// The launch puts the address of the device's copy at `at`.
    #[inline]
    pub(crate) fn add_buffer(&mut self, part: &'a Part, mode: Mode, at: usize) {
        self.buffers.push((self.uses.len() as u32, at as u32));
        self.add_use(part, mode);
    }

    /// Fills in the buffers' addresses, given that of each use.
    #[inline(always)]
    pub(crate) fn place_buffers(
        object: &mut [u8],
        buffers: &[(u32, u32)],
        address_of: impl Fn(usize) -> usize,
    ) {
        for &(index, at) in buffers {
            let address = address_of(index as usize).to_ne_bytes();
            object[at as usize..][..address.len()].copy_from_slice(&address);
        }
    }

    pub(crate) fn extras(&mut self) -> &mut Extras {
        self.extras.get_or_insert_default()
    }

    /// Sets a specialization constant, unless it is to keep its default.
    pub fn constant<T: Plain>(&mut self, id: &'static str, value: Option<T>) {
        let value = value.map(|value| (id, bytes_of(value, self.device)));
        self.extras().constants.extend(value);
    }

    /// Says that the kernel has reductions.
    pub fn divide(&mut self, counter: usize, detail: usize) {
        self.extras().division = Some([counter, detail]);
    }

    #[inline]
    pub(crate) fn write(&mut self, at: usize, bytes: &[u8]) {
        self.object[at..at + bytes.len()].copy_from_slice(bytes);
    }

    #[inline]
    pub(crate) fn write_address<T>(&mut self, at: usize, address: *const T) {
        self.write(at, &address.expose_provenance().to_ne_bytes());
    }

    /// Writes the offset of room for `count` elements. A size that overflows is more than any
    /// device has, so the launch is refused.
    #[inline]
    pub(super) fn write_local<T>(&mut self, at: usize, count: Option<usize>) {
        let align = align_of::<T>().max(MIN_LOCAL_ALIGN) as u64;
        let start = self.local_bytes.checked_next_multiple_of(align).unwrap_or(u64::MAX);
        let bytes = count.and_then(|count| count.checked_mul(size_of::<T>()));
        self.local_bytes = bytes.map_or(u64::MAX, |bytes| start.saturating_add(bytes as u64));
        self.write(at, &start.to_ne_bytes());
    }
}

/// What follows the address in every accessor: its range, its buffer's range and its offset.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct Window<const D: usize> {
    pub range: [usize; D],
    pub memory: [usize; D],
    pub offset: [usize; D],
}

impl<const D: usize> Window<D> {
    pub fn whole(Range(range): Range<D>) -> Self {
        Self { range, memory: range, offset: [0; D] }
    }

    pub fn volume(self) -> Option<usize> {
        Range(self.range).volume()
    }

    /// `at` is the start of the accessor.
    #[inline]
    pub fn pack(self, at: usize, packer: &mut Packer) -> Packed {
        [self.range, self.memory, self.offset].pack(at + size_of::<usize>(), packer)
    }
}

/// A value's bytes, with zeroes for padding.
pub(crate) fn bytes_of<T: Plain>(value: T, device: Device) -> Vec<u8> {
    let mut bytes = vec![0; size_of::<T>()];
    value.pack(0, &mut Packer::new(&mut bytes, device)).expect("plain data is never refused");
    bytes
}
