//! How an image is sampled. The numbers are those of `include/sycl/sampler.hpp`.

use super::{Argument, Description, Form, Packed, Packer};
use kernel_desc::ParamKind;

/// `sycl::coordinate_normalization_mode`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Coordinates {
    /// The image reaches from 0 to 1.
    Normalized,
    /// They count pixels.
    Unnormalized,
}

/// What lies outside an image: `sycl::addressing_mode`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Addressing {
    /// The image again, mirrored at each edge.
    MirroredRepeat,
    /// The image again.
    Repeat,
    /// The nearest pixel.
    ClampToEdge,
    /// A colour whose channels are zero.
    Clamp,
    /// The kernel stays within the image.
    None,
}

/// `sycl::filtering_mode`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Filtering {
    /// The nearest pixel.
    Nearest,
    /// A weighted mean of the nearest pixels.
    Linear,
}

/// How a kernel samples an [`Image`](crate::Image): a `sycl::sampler` or `image_sampler`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(align(8))]
pub struct Sampler {
    modes: (Coordinates, Addressing, Filtering),
}

impl Sampler {
    /// A sampler with these modes.
    pub const fn new(
        coordinates: Coordinates,
        addressing: Addressing,
        filtering: Filtering,
    ) -> Self {
        Self { modes: (coordinates, addressing, filtering) }
    }

    pub(crate) fn is_linear(self) -> bool {
        self.modes.2 == Filtering::Linear
    }
}

impl Argument for Sampler {
    const TYPE: &'static Description = &Description::of::<[u64; 2]>(Form::Special {
        name: "Sampler",
        kind: ParamKind::Sampler,
        info: 8,
    });

    fn pack<'a>(self, at: usize, packer: &mut Packer<'a, '_>) -> Packed
    where
        Self: 'a,
    {
        let (coordinates, addressing, filtering) = self.modes;
        (coordinates as u64 | (addressing as u64) << 8 | (filtering as u64) << 16).pack(at, packer)
    }
}
