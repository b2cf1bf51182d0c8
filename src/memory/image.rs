//! Images, and their accessors as arguments. `include/sycl/detail/pixels.hpp` has their layout.

use super::pod::convert_count;
use crate::arguments::{Argument, ArgumentError, Description, Field, Form, Packed, Packer};
use crate::error::failure;
use crate::{Buffer, Range, Result, Sampler};
use bytemuck::Pod;
use kernel_desc::{AccessorInfo, AccessorTarget, ParamKind};
use std::marker::PhantomData;
use sycl_rt::rust_api::Mode;

/// How a pixel is stored: `sycl::image_format`. The channels are red, green, blue and alpha, in
/// that order but for the last format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum ImageFormat {
    Rgba8Unorm,
    Rgba16Unorm,
    Rgba8Sint,
    Rgba16Sint,
    Rgba32Sint,
    Rgba8Uint,
    Rgba16Uint,
    Rgba32Uint,
    Rgba16Float,
    Rgba32Float,
    Bgra8Unorm,
}

impl ImageFormat {
    /// The size of a pixel.
    pub fn pixel_bytes(self) -> usize {
        use ImageFormat::*;
        match self {
            Rgba8Unorm | Rgba8Sint | Rgba8Uint | Bgra8Unorm => 4,
            Rgba16Unorm | Rgba16Sint | Rgba16Uint | Rgba16Float => 8,
            Rgba32Sint | Rgba32Uint | Rgba32Float => 16,
        }
    }

    /// The C++ type of the colours that kernels see.
    fn color(self) -> &'static str {
        use ImageFormat::*;
        match self {
            Rgba8Sint | Rgba16Sint | Rgba32Sint => i32::COLOR,
            Rgba8Uint | Rgba16Uint | Rgba32Uint => u32::COLOR,
            _ => f32::COLOR,
        }
    }
}

/// What a kernel sees of each channel: `i32` for `int4`, `u32` for `uint4`, and `f32` for `float4`
/// and `half4`.
pub trait Channel: 'static {
    #[doc(hidden)]
    const COLOR: &'static str;
}

impl Channel for f32 {
    const COLOR: &'static str = "float4 or half4";
}

impl Channel for i32 {
    const COLOR: &'static str = "int4";
}

impl Channel for u32 {
    const COLOR: &'static str = "uint4";
}

/// Pixels that move to whichever device uses them, as a [`Buffer`] does. It stands for both
/// `sycl::unsampled_image` and `sycl::sampled_image`.
///
/// ```
/// use olsycl::{Image, ImageFormat};
///
/// let image = Image::new(ImageFormat::Rgba8Unorm, [2, 1], &[[255_u8, 0, 0, 255]; 2])?;
/// assert_eq!(image.to_vec::<u8>()?[4], 255);
/// # Ok::<(), olsycl::Error>(())
/// ```
#[derive(Debug)]
pub struct Image<const D: usize = 2> {
    /// A `u128` is aligned for any pixel.
    words: Buffer<u128>,
    format: ImageFormat,
    range: Range<D>,
    bytes: usize,
    /// What follows the address in `image_fields`.
    fields: [u32; 4],
}

impl<const D: usize> Image<D> {
    /// A copy of the bytes of `pixels`, row by row. As in SYCL, the width comes first in `range`.
    pub fn new<P: Pod>(
        format: ImageFormat,
        range: impl Into<Range<D>>,
        pixels: &[P],
    ) -> Result<Self> {
        let (range, bytes) = (range.into(), size_of_val(pixels));
        let sizes = range.0;
        if range.volume().and_then(|count| count.checked_mul(format.pixel_bytes())) != Some(bytes) {
            return Err(failure!(Argument, "{bytes} bytes do not make {sizes:?} of {format:?}"));
        }
        let fields = fields_of(format, &sizes[..Range::<D>::DIMENSIONS]).ok_or_else(|| {
            failure!(Argument, "an image of {sizes:?} is larger than devices take")
        })?;
        let mut words = vec![0; bytes.div_ceil(size_of::<u128>())];
        bytemuck::cast_slice_mut::<u128, u8>(&mut words)[..bytes]
            .copy_from_slice(bytemuck::try_cast_slice(pixels).unwrap_or_default());
        Ok(Self { words: words.into(), format, range, bytes, fields })
    }

    /// Its width, and then any height and depth.
    pub fn range(&self) -> Range<D> {
        self.range
    }

    /// How its pixels are stored.
    pub fn format(&self) -> ImageFormat {
        self.format
    }

    /// A copy of its bytes, once the kernels that write them are done.
    pub fn to_vec<P: Pod>(&self) -> Result<Vec<P>> {
        convert_count::<u8, P>(self.bytes)?;
        let bytes = &bytemuck::cast_slice::<u128, u8>(self.words.as_slice()?)[..self.bytes];
        Ok(bytes.chunks_exact(size_of::<P>()).map(bytemuck::pod_read_unaligned).collect())
    }

    /// An argument through which a kernel reads it.
    pub fn accessor<C: Channel>(&self) -> ImageAccessor<'_, C, D> {
        ImageAccessor { image: self, channel: PhantomData }
    }

    /// An argument through which a kernel writes it.
    pub fn accessor_mut<C: Channel>(&mut self) -> ImageAccessorMut<'_, C, D> {
        ImageAccessorMut(self.accessor())
    }

    /// An argument through which a kernel samples it.
    pub fn sampled<C: Channel>(&self, sampler: Sampler) -> SampledImageAccessor<'_, C, D> {
        SampledImageAccessor(self.accessor(), sampler)
    }
}

fn fields_of(format: ImageFormat, sizes: &[usize]) -> Option<[u32; 4]> {
    let size = |axis: usize| sizes.get(axis).copied().unwrap_or(1);
    let width = u32::try_from(size(0)).ok().filter(|width| *width <= 1 << 27)?;
    let [height, depth] = [u16::try_from(size(1)).ok()?, u16::try_from(size(2)).ok()?];
    let row = width * format.pixel_bytes() as u32;
    let slice = if depth > 1 { row.checked_mul(height.into())? } else { 0 };
    Some([row, slice, width | (format as u32) << 28, u32::from(height) | u32::from(depth) << 16])
}

/// An [`Image`] that a kernel reads: a `sycl::unsampled_image_accessor` in `read` mode.
#[derive(Clone, Copy, Debug)]
pub struct ImageAccessor<'a, C, const D: usize = 2> {
    image: &'a Image<D>,
    channel: PhantomData<C>,
}

/// An [`Image`] that a kernel writes: a `sycl::unsampled_image_accessor` in any other mode.
#[derive(Debug)]
pub struct ImageAccessorMut<'a, C, const D: usize = 2>(ImageAccessor<'a, C, D>);

/// An [`Image`] that a kernel samples: a `sycl::sampled_image_accessor`.
#[derive(Clone, Copy, Debug)]
pub struct SampledImageAccessor<'a, C, const D: usize = 2>(ImageAccessor<'a, C, D>, Sampler);

impl<'a, C: Channel, const D: usize> ImageAccessor<'a, C, D> {
    fn bind(self, mode: Mode, at: usize, packer: &mut Packer<'a, '_>) -> Packed {
        let Image { words, format, fields, .. } = self.image;
        if format.color() != C::COLOR {
            let (its, wanted) = (format.color(), C::COLOR);
            let error = failure!(Argument, "an image of {format:?} gives {its}, not {wanted}");
            return Err(ArgumentError::new(at, error));
        }
        packer.add_buffer(words.part(), mode, at);
        fields.pack(at + size_of::<usize>(), packer)
    }
}

impl<C: Channel, const D: usize> Argument for ImageAccessor<'_, C, D> {
    const TYPE: &'static Description = &Description::of::<[u64; 3]>(Form::Special {
        name: "ImageAccessor",
        kind: ParamKind::Accessor,
        info: AccessorInfo { target: AccessorTarget::Image, dimensions: D as u32 }.encode(),
    });

    fn pack<'a>(self, at: usize, packer: &mut Packer<'a, '_>) -> Packed
    where
        Self: 'a,
    {
        self.bind(Mode::Read, at, packer)
    }
}

impl<C: Channel, const D: usize> Argument for ImageAccessorMut<'_, C, D> {
    const TYPE: &'static Description = ImageAccessor::<C, D>::TYPE;

    fn pack<'a>(self, at: usize, packer: &mut Packer<'a, '_>) -> Packed
    where
        Self: 'a,
    {
        self.0.bind(Mode::Write, at, packer)
    }
}

impl<C: Channel, const D: usize> Argument for SampledImageAccessor<'_, C, D> {
    const TYPE: &'static Description = &Description::record(
        "SampledImageAccessor",
        &const {
            Field::laid_out([("image", ImageAccessor::<C, D>::TYPE), ("sampler", Sampler::TYPE)], 8)
        },
        8,
    );

    fn pack<'a>(self, at: usize, packer: &mut Packer<'a, '_>) -> Packed
    where
        Self: 'a,
    {
        if self.1.is_linear() && C::COLOR != f32::COLOR {
            let error = failure!(Argument, "an image of integers cannot have Filtering::Linear");
            return Err(ArgumentError::new(at, error));
        }
        self.0.pack(at, packer)?;
        self.1.pack(at + Self::TYPE.offset(1), packer)
    }
}
