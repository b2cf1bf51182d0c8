//! The Rust types that kernels take, and how they become a kernel object.

mod agreement;
#[allow(missing_docs, reason = "only generated code names its items")]
mod description;
mod layout;
mod local;
#[allow(missing_docs, reason = "only generated code names its items")]
mod packer;
mod sampler;
mod stream;
#[allow(missing_docs, reason = "only generated code names its items")]
mod table;
mod values;

pub(crate) use agreement::Expectation;
pub use description::{Description, Field, Form};
pub(crate) use layout::layout_of;
pub use local::{LocalAccessor, LocalMemory};
pub(crate) use packer::{ArgumentError, Window, bytes_of};
pub use packer::{Packed, Packer};
pub use sampler::{Addressing, Coordinates, Filtering, Sampler};
pub(crate) use stream::ACCESSOR_BYTES as STREAM_ACCESSOR_BYTES;
pub use stream::Stream;
pub use table::{table, table_length};

use kernel_desc::kernel_param_desc_t;

/// A type that a kernel can take. It is implemented only by [deriving](derive@crate::Argument).
///
/// | Rust | C++ |
/// |---|---|
/// | Integers, `f32`, `f64`, `bool` | The same, or an enum of that integer |
/// | [`half::f16`], [`half::bf16`] | `half`, `bfloat16` |
/// | `&DeviceMemory<T>`, `&mut DeviceMemory<T>`, or the same of a [`DeviceSlice`](crate::DeviceSlice) or its other owners | `const T *`, `T *` |
/// | `*const T`, `*mut T` | Any pointer, untracked |
/// | [`Accessor`](crate::Accessor), [`AccessorMut`](crate::AccessorMut) | `sycl::accessor` that reads, or also writes |
/// | [`LocalAccessor`] | `sycl::local_accessor` |
/// | [`LocalMemory`] | `work_group_memory`, or a pointer to work-group memory |
/// | Arrays of these, and `#[repr(C)]` structs that derive it or [`Plain`] | Arrays and structs |
///
/// ```
/// #[derive(olsycl::Argument)]
/// #[repr(C)]
/// struct Rows<'a> {
///     data: &'a olsycl::DeviceMemory<f32>,
///     stride: usize,
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "a kernel cannot take `{Self}`",
    note = "kernels take numbers, `&DeviceMemory`, `&mut DeviceMemory`, accessors, arrays, and \
            structs that derive `olsycl::Plain` or `olsycl::Argument`"
)]
pub trait Argument: Sized {
    #[doc(hidden)]
    const TYPE: &'static Description;

    /// Writes it at byte `at` of the kernel object.
    #[doc(hidden)]
    fn pack<'a>(self, at: usize, packer: &mut Packer<'a, '_>) -> Packed
    where
        Self: 'a;
}

/// Data that means the same on every device, and so can be an element of memory: numbers, `bool`,
/// arrays of them, and `#[repr(C)]` structs that [derive](derive@crate::Plain) this.
///
/// ```
/// use olsycl::Plain;
///
/// #[derive(Clone, Copy, Plain)]
/// #[repr(C)]
/// struct Particle {
///     position: [f32; 3],
///     charge: i8,
/// }
///
/// let electron = Particle { charge: -1, ..Plain::zeroed() };
/// assert_eq!(electron.position, [0.0; 3]);
/// ```
///
/// # Safety
/// The type is valid when its bytes are zero. It is implemented only by deriving, which checks that.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not plain data",
    note = "a `#[repr(C)]` struct of numbers and arrays can derive `olsycl::Plain`"
)]
pub unsafe trait Plain: Argument + Copy + Send + Sync + 'static {
    /// The value whose bytes are all zero.
    fn zeroed() -> Self {
        // SAFETY: as the implementation promises.
        unsafe { std::mem::zeroed() }
    }

    /// The value with the bytes of `value`. This does not compile if the sizes differ, or if
    /// `Self` has a `bool` or padding.
    fn from_pod<P: bytemuck::Pod>(value: P) -> Self {
        const {
            Self::TYPE.assert_is_pod();
            assert!(size_of::<P>() == size_of::<Self>(), "the two types differ in size");
        }
        // SAFETY: any bytes of that size are valid.
        unsafe { std::mem::transmute_copy(&value) }
    }
}

/// All of one kernel's arguments: the Rust side of a C++ lambda or functor. It is implemented only
/// by [deriving](derive@crate::KernelObject), which also enters it in
/// [`registry::derived`](crate::registry::derived()).
///
/// ```
/// use olsycl::registry::kernel_param_desc_t;
/// use olsycl::{AccessorMut, KernelObject};
///
/// #[derive(KernelObject)]
/// #[repr(C)]
/// #[kernel(name = "scale")]
/// struct Scale<'a> {
///     factor: f32,
///     data: AccessorMut<'a, f32>,
/// }
///
/// const DATA: kernel_param_desc_t = Scale::PARAMS[1];
/// assert_eq!((Scale::NAME, DATA.kind, DATA.info, DATA.offset), ("scale", 0, 4062, 8));
/// ```
pub trait KernelObject: Argument {
    /// The kernel's entry point. Without `#[kernel(name = "…")]` it is that of a C++ kernel named
    /// as the struct is, outside any namespace: `_ZTS5Scale`.
    const NAME: &'static str;

    /// Its descriptors, as a C++ compiler would write them for the same struct.
    const PARAMS: &'static [kernel_param_desc_t];
}
