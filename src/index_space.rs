//! The work-items of a launch.

use crate::Error;
use crate::error::failure;
use offload_rt::Geometry;

/// Sizes along 1 to 3 dimensions, in SYCL's order: the last one moves fastest.
///
/// Functions that take one also take an array, and for one dimension a number.
///
/// ```
/// assert_eq!(olsycl::Range::from(8), olsycl::Range([8]));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Range<const D: usize>(pub [usize; D]);

impl<const D: usize> Range<D> {
    /// Stops the build for a number of dimensions that SYCL does not have.
    pub(crate) const DIMENSIONS: usize = {
        assert!(D >= 1 && D <= 3, "a range has from 1 to 3 dimensions");
        D
    };

    pub(crate) fn volume(self) -> Option<usize> {
        self.0.into_iter().try_fold(1, usize::checked_mul)
    }

    #[inline]
    fn x_first(self) -> [u64; 3] {
        let size =
            |axis: usize| Self::DIMENSIONS.checked_sub(axis + 1).map_or(1, |d| self.0[d] as u64);
        [size(0), size(1), size(2)]
    }
}

impl From<usize> for Range<1> {
    #[inline]
    fn from(size: usize) -> Self {
        Self([size])
    }
}

impl<const D: usize> From<[usize; D]> for Range<D> {
    #[inline]
    fn from(sizes: [usize; D]) -> Self {
        Self(sizes)
    }
}

/// The work-items of a launch: a plain range, which the device divides as it likes, or one with
/// a work-group size. The last dimension is CUDA's `x`, and SPIR-V's index 0.
///
/// ```
/// use olsycl::IndexSpace;
///
/// let (line, picture) = (IndexSpace::from(1000), IndexSpace::from([480, 640]));
/// let tiles = IndexSpace::nd_range([480, 640], [16, 16]);
/// assert_ne!(picture, tiles);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IndexSpace {
    pub(crate) dimensions: usize,
    /// With x first, as the runtime has it.
    pub(crate) items: [u64; 3],
    pub(crate) group: Option<[u64; 3]>,
}

impl IndexSpace {
    /// `global` work-items in work-groups of `local`, which must divide it.
    #[inline]
    pub fn nd_range<const D: usize>(
        global: impl Into<Range<D>>,
        local: impl Into<Range<D>>,
    ) -> Self {
        Self { group: Some(local.into().x_first()), ..global.into().into() }
    }

    /// `count` work-groups of `size`, for a hierarchical kernel.
    #[doc(hidden)]
    pub fn groups<const D: usize>(count: Range<D>, size: Range<D>) -> Self {
        let items = std::array::from_fn(|axis| count.0[axis].saturating_mul(size.0[axis]));
        Self::nd_range(Range::<D>(items), size)
    }

    /// Nothing if the work-groups do not divide the range.
    #[inline(always)]
    pub(crate) fn geometry(self) -> Option<Geometry> {
        let Some(size) = self.group else { return Some(Geometry::Range(self.items)) };
        let groups = |axis: usize| match (self.items[axis], size[axis]) {
            (items, 1) => Some(items),
            (items, size) => (items.checked_rem(size)? == 0).then(|| items / size),
        };
        Some(Geometry::Groups { count: [groups(0)?, groups(1)?, groups(2)?], size })
    }

    #[cold]
    pub(crate) fn indivisible(self) -> Error {
        let [global, local] = [self.items, self.group.unwrap_or_default()]
            .map(|axes| axes.into_iter().take(self.dimensions).rev().collect::<Vec<_>>());
        failure!(
            IndexSpace,
            "work-groups of {local:?} do not divide the range {global:?}; choose sizes that do"
        )
    }
}

impl<const D: usize> From<Range<D>> for IndexSpace {
    #[inline]
    fn from(range: Range<D>) -> Self {
        Self { dimensions: D, items: range.x_first(), group: None }
    }
}

impl<const D: usize> From<[usize; D]> for IndexSpace {
    #[inline]
    fn from(sizes: [usize; D]) -> Self {
        Range(sizes).into()
    }
}

impl From<usize> for IndexSpace {
    #[inline]
    fn from(size: usize) -> Self {
        [size].into()
    }
}
