//! The variable of one reduction.

use crate::arguments::{Argument, ArgumentError, Packed, Packer};
use crate::error::failure;
use crate::{Buffer, DeviceSlice, Plain};
use std::fmt;
use sycl_rt::rust_api::{Mode, Part};

/// Where a kernel's reduction puts its result: what `sycl::reduction` returns.
///
/// The kernel's source chooses the operation. Its identity and `initialize_to_identity` are values
/// of the launch, so they are chosen here, whatever the C++ function would pass.
///
/// ```
/// use olsycl::{Device, DeviceMemory, Reduction};
///
/// let mut sum = DeviceMemory::<f32>::zeroed(Device::best()?, 1)?;
/// let added_to_it = Reduction::new(&mut sum);
/// let in_its_place = Reduction::new(&mut sum).initialize_to_identity();
/// # Ok::<(), olsycl::Error>(())
/// ```
pub struct Reduction<'a, T> {
    target: Target<'a, T>,
    len: usize,
    identity: Option<T>,
    overwrites: bool,
}

enum Target<'a, T> {
    Slice(&'a mut DeviceSlice<T>),
    Buffer(&'a Part),
}

/// Where the members of the headers' `reduction_state` lie in the kernel object.
pub struct ReductionPlaces {
    pub name: &'static str,
    pub target: usize,
    /// If the target is an accessor, and else 0.
    pub dimensions: usize,
    /// Absent if the kernel was compiled without one.
    pub identity: Option<usize>,
    pub overwrite: usize,
    pub group_results: usize,
    /// The number of variables, and the size of a partial result for one.
    pub extent: usize,
    pub partial_bytes: usize,
}

impl<'a, T: Plain> Reduction<'a, T> {
    /// Combines the result with the value in `variable`. That has one element, or for a reduction
    /// of a `span`, as many as the span.
    pub fn new(variable: &'a mut DeviceSlice<T>) -> Self {
        let len = variable.len();
        Self { target: Target::Slice(variable), len, identity: None, overwrites: false }
    }

    /// The same for a buffer.
    pub fn of_buffer<const D: usize>(variable: &'a mut Buffer<T, D>) -> Self {
        let (len, target) = (variable.len(), Target::Buffer(variable.part()));
        Self { target, len, identity: None, overwrites: false }
    }

    /// Replaces the variable's value instead of combining with it.
    #[must_use]
    pub fn initialize_to_identity(self) -> Self {
        Self { overwrites: true, ..self }
    }

    /// The value that the operation ignores. It is needed if the C++ source passes one, and SYCL
    /// knows none for that operation and type.
    #[must_use]
    pub fn identity(self, identity: T) -> Self {
        Self { identity: Some(identity), ..self }
    }

    /// `known` is the identity that SYCL knows.
    #[doc(hidden)]
    pub fn bind(
        self,
        places: &ReductionPlaces,
        known: Option<T>,
        packer: &mut Packer<'a, '_>,
    ) -> Packed {
        let ReductionPlaces { name, target, dimensions, extent, .. } = *places;
        let refuse = |problem: &dyn fmt::Display| {
            Err(ArgumentError::unplaced(failure!(Argument, "reduction `{name}` {problem}")))
        };
        if self.len != extent {
            let len = self.len;
            return refuse(&format_args!("needs memory of length {extent}, not {len}; slice it"));
        }
        match (places.identity, self.identity.or(known)) {
            (Some(at), Some(identity)) => identity.pack(at, packer)?,
            (Some(_), None) => return refuse(&"has no known identity; give Reduction::identity"),
            (None, _) if self.overwrites || self.identity.is_some() => {
                return refuse(&"was compiled without an identity; pass one to sycl::reduction");
            }
            (None, _) => {}
        }
        self.overwrites.pack(places.overwrite, packer)?;
        let mode = if self.overwrites { Mode::Overwrite } else { Mode::Write };
        match self.target {
            Target::Slice(slice) => DeviceSlice::bind(slice, mode, target, packer)?,
            Target::Buffer(part) => packer.add_buffer(part, Mode::Write, target),
        }
        // An accessor's address is followed by its range and its buffer's.
        for word in 1..=2 * dimensions {
            1_usize.pack(target + word * size_of::<usize>(), packer)?;
        }
        packer.extras().group_results.push((places.group_results, extent * places.partial_bytes));
        Ok(())
    }
}

impl<T: fmt::Debug> fmt::Debug for Reduction<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Reduction");
        fields.field("len", &self.len).field("identity", &self.identity);
        fields.field("initialize_to_identity", &self.overwrites).finish()
    }
}
