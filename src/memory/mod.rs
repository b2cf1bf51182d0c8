//! Typed memory, and how each kind is passed to a kernel.

mod accessor;
mod buffer;
mod global;
mod image;
#[cfg(feature = "ndarray")]
mod ndarray;
mod owned;
mod pod;
#[allow(missing_docs, reason = "only generated code names the items that have none")]
mod reduction;
mod slice;
mod view;

pub use accessor::{Accessor, AccessorMut};
pub use buffer::Buffer;
pub use global::DeviceGlobal;
pub use image::{
    Channel, Image, ImageAccessor, ImageAccessorMut, ImageFormat, SampledImageAccessor,
};
pub use owned::{DeviceMemory, PinnedMemory, SharedMemory};
pub use reduction::{Reduction, ReductionPlaces};
pub use slice::DeviceSlice;
pub use view::{DeviceView, DeviceViewMut};
