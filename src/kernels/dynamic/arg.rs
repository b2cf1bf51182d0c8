//! An argument whose type is erased.

use crate::Argument;
use crate::arguments::{Description, Packed, Packer};
use std::fmt;

/// One argument of a [`DynamicKernel`](crate::DynamicKernel). Any [`Argument`] converts to it.
///
/// ```
/// use olsycl::Arg;
///
/// let by_place: Arg = 2.0_f32.into();
/// let by_name = Arg::named("a", 2.0_f32);
/// let untyped = Arg::bytes(&[0, 0, 0, 0x40]);
/// ```
pub struct Arg<'a> {
    pub(super) name: Option<&'a str>,
    pub(crate) value: ArgValue<'a>,
}

pub(crate) enum ArgValue<'a> {
    Typed(&'static Description, Box<dyn Erased + 'a>),
    Bytes(&'a [u8]),
}

impl<'a> ArgValue<'a> {
    pub fn pack(self, at: usize, packer: &mut Packer<'a, '_>) -> Packed {
        match self {
            Self::Typed(_, value) => return Erased::pack(value, at, packer),
            Self::Bytes(bytes) => packer.write(at, bytes),
        }
        Ok(())
    }
}

pub(crate) trait Erased {
    fn pack<'a>(self: Box<Self>, at: usize, packer: &mut Packer<'a, '_>) -> Packed
    where
        Self: 'a;
}

impl<A: Argument> Erased for A {
    fn pack<'a>(self: Box<Self>, at: usize, packer: &mut Packer<'a, '_>) -> Packed
    where
        Self: 'a,
    {
        Argument::pack(*self, at, packer)
    }
}

impl<'a, A: Argument + 'a> From<A> for Arg<'a> {
    fn from(value: A) -> Self {
        Self { name: None, value: ArgValue::Typed(A::TYPE, Box::new(value)) }
    }
}

impl<'a> Arg<'a> {
    /// The argument for the capture called `name`, wherever it stands in the list.
    pub fn named(name: &'a str, value: impl Into<Self>) -> Self {
        Self { name: Some(name), ..value.into() }
    }

    /// A value whose type is known only at run time. Only its size is checked, and it cannot be
    /// a pointer or an accessor.
    pub fn bytes(bytes: &'a [u8]) -> Self {
        Self { name: None, value: ArgValue::Bytes(bytes) }
    }

    pub(crate) fn bytes_in_object(&self) -> usize {
        match self.value {
            ArgValue::Typed(description, _) => description.size,
            ArgValue::Bytes(bytes) => bytes.len(),
        }
    }
}

impl fmt::Debug for Arg<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name.map_or(Ok(()), |name| write!(f, "{name}: "))?;
        match self.value {
            ArgValue::Typed(description, _) => write!(f, "{description}"),
            ArgValue::Bytes(bytes) => write!(f, "{bytes:?}"),
        }
    }
}
