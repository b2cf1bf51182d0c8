//! Wide accesses stay off the pages that scalar code stays off, and follow an index that wraps.

use super::source::{self, Kind, OVERLAPPING};
use super::{NAME, compile, package};
use crate::common::Loaded;
use device_image::cpu_abi::Grid;
use fastrand::Rng;

/// A multiple of any page size.
const ISLAND: usize = 1 << 16;
/// The span of a 32-bit index, with an unreadable margin on each side.
const SPAN: usize = (1 << 32) + 2 * ISLAND;

/// Address space in which only the first and the last [`ISLAND`] of 4 GiB can be read.
struct Islands(*mut u8);

impl Islands {
    fn new(random: &mut Rng) -> Self {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: the mapping is new, and each island lies inside it.
        unsafe {
            let start = libc::mmap(std::ptr::null_mut(), SPAN, libc::PROT_NONE, flags, -1, 0);
            assert_ne!(start, libc::MAP_FAILED);
            for island in [ISLAND, 1 << 32].map(|offset| start.byte_add(offset)) {
                assert_eq!(libc::mprotect(island, ISLAND, libc::PROT_READ | libc::PROT_WRITE), 0);
                random.fill(std::slice::from_raw_parts_mut(island.cast(), ISLAND));
            }
            Self(start.cast())
        }
    }
}

impl Drop for Islands {
    fn drop(&mut self) {
        // SAFETY: nothing uses the mapping any more.
        unsafe { libc::munmap(self.0.cast(), SPAN) };
    }
}

/// Nothing before `p` can be read, and nothing from `q` on. There are 256 work-items.
const BODY: &str = "
    auto fields = [&](auto *start, auto *end, long stride, long count) {
      for (long k = 0; k < count; ++k) a = a * 31 + start[x * stride + k];
      for (long k = 0; k < count; ++k) a = a * 31 + start[(255 - x) * stride + k];
      for (long k = 0; k < count; ++k) a = a * 31 + end[(x - 255) * stride - count + k];
      if (x < 200) for (long k = 0; k < count; ++k) a += end[(x - 199) * stride - count + k];
    };
    const auto bytes = (const unsigned char *)p, last = (const unsigned char *)q;
    fields(bytes, last, 4, 3); fields(bytes, last, 2, 1); fields(p, q, 2, 1); fields(p, q, 4, 3);
    fields(p, q, 9, 3);
    const unsigned wrapping = 3 * x - 301 + (u & 0x10000 ? 3 : 0);
    b = bytes[wrapping] + 3 * bytes[wrapping + 1] + 5 * bytes[wrapping + 2];
    for (unsigned k = 0; k < 20 + w % 4; ++k) c = c * 31 + bytes[(w % 3 + 30) * x - 1001 + k];";

#[test]
fn records_at_the_edges_of_memory() {
    let random = &mut Rng::with_seed(0);
    let (islands, image) =
        (Islands::new(random), package(&source::around("K", Kind::Groups, BODY), None));
    let inputs: Vec<u32> = (0..OVERLAPPING).map(|_| random.u32(..)).collect();
    let results = |lanes| {
        let (loaded, mut data) = (Loaded::new(compile(&image, lanes).unwrap()), inputs.clone());
        let [p, q] = [ISLAND, 2 * ISLAND].map(|offset| islands.0 as usize + offset);
        let pointers = [data.as_mut_ptr() as usize, p, q].map(usize::to_le_bytes);
        let grid = Grid { count: [2, 1, 1], group_size: [128, 1, 1] };
        // SAFETY: the kernel takes three pointers, and reads only the islands and `data`.
        assert!(unsafe { loaded.launch(NAME, grid, pointers.as_flattened()) });
        data
    };
    let scalar = results(1);
    for lanes in [4, 16] {
        assert!(results(lanes) == scalar, "{lanes} lanes");
    }
}
