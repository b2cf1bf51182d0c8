//! Kernels that are known only at run time.

mod arg;
mod class;

pub use arg::Arg;

use super::planned::PlannedKernel;
use crate::arguments::{Expectation, Form, Packer};
use crate::error::failure;
use crate::{IndexSpace, Queue, Result};
use arg::ArgValue;
use class::Class;
use kernel_desc::{KernelInfo, ParamKind};
use std::collections::HashMap;
use std::fmt;

/// A kernel from a registry. Each launch checks the number of arguments, their kinds and sizes,
/// and their types where the registry or the image records them.
///
/// ```
/// use olsycl::{Arg, Device, DeviceMemory, Program, Queue};
///
/// # let spirv = unsafe { test_support::saxpy_spirv() };
/// # let json = include_str!("../../../examples/rust/saxpy.json");
/// let queue = Queue::new(Device::best()?)?;
/// // SAFETY: the module is our own.
/// let program = unsafe { Program::load(queue.device(), &spirv)? };
/// let saxpy = program.dynamic_kernel(&olsycl::registry::parse(json)?, "Saxpy")?;
///
/// let x = DeviceMemory::from_slice(queue.device(), &[1.0_f32, 2.0])?;
/// let mut y = DeviceMemory::<f32>::zeroed(queue.device(), 2)?;
/// // SAFETY: both arrays have an element for each work-item.
/// unsafe {
///     saxpy.launch(&queue, 2, [3.0_f32.into(), (&x).into(), Arg::named("y", &mut y)])?;
///     let wrong = saxpy.launch(&queue, 2, [3.0_f64.into(), (&x).into(), (&mut y).into()]);
///     assert_eq!(
///         wrong.unwrap_err().to_string(),
///         "kernel `Saxpy`: argument `a` takes a value of 4 bytes (`float`), but was given `f64`"
///     );
/// }
/// assert_eq!(y.to_vec()?, [3.0, 6.0]);
/// # Ok::<(), olsycl::Error>(())
/// ```
pub struct DynamicKernel {
    prepared: PlannedKernel,
    /// With the offsets that the registry gave.
    info: KernelInfo,
    expected: Vec<Expectation>,
    by_name: HashMap<String, usize>,
    object_bytes: usize,
}

impl DynamicKernel {
    pub(super) fn new(mut prepared: PlannedKernel) -> Result<Self> {
        let info = prepared.info.clone();
        let object_bytes = prepared.spread_out()?;
        let names = info.params.iter().zip(0..).filter_map(|(p, at)| Some((p.name.clone()?, at)));
        let (by_name, expected) = (names.collect(), Expectation::of_each(&info));
        Ok(Self { prepared, info, expected, by_name, object_bytes })
    }

    /// Its descriptors, each of which takes one argument, and what else is known of it.
    pub fn info(&self) -> &KernelInfo {
        &self.info
    }

    /// As [`Kernel::launch`](crate::Kernel::launch). An argument without a name is for the
    /// descriptor at its place in `args`.
    ///
    /// # Safety
    /// The kernel keeps to [its side](crate#what-stays-unsafe) over this `space`.
    pub unsafe fn launch<'a>(
        &self,
        queue: &Queue,
        space: impl Into<IndexSpace>,
        args: impl IntoIterator<Item = Arg<'a>>,
    ) -> Result<()> {
        let values = self.in_order(args)?;
        let pack = |packer: &mut Packer<'a, '_>| {
            let mut pairs = values.into_iter().zip(&self.prepared.info.params);
            pairs.try_for_each(|(value, param)| value.pack(param.desc.offset as usize, packer))
        };
        // SAFETY: as the caller promises.
        unsafe { self.prepared.launch(queue, space.into(), self.object_bytes, pack) }
    }

    /// One checked value for each descriptor.
    fn in_order<'a>(&self, args: impl IntoIterator<Item = Arg<'a>>) -> Result<Vec<ArgValue<'a>>> {
        let (kernel, count) = (&self.prepared, self.expected.len());
        let mut values: Vec<_> = (0..count).map(|_| None).collect();
        for (place, Arg { name, value }) in args.into_iter().enumerate() {
            if let Some(name) = name.filter(|_| self.by_name.is_empty()) {
                return Err(failure!(
                    Argument,
                    "{kernel}: neither its registry nor its image names its arguments, so pass \
                     `{name}` by its place"
                ));
            }
            let index = name.map_or(Some(place), |name| self.by_name.get(name).copied());
            let Some(index) = index.filter(|index| *index < count) else {
                let given = name.map_or("more".to_owned(), |name| format!("`{name}`"));
                let takes = self.listed();
                return Err(failure!(Argument, "{kernel} takes {takes}, but was given {given}"));
            };
            self.check(index, &value).map_err(|problem| kernel.bad_argument(index, problem))?;
            if values[index].replace(value).is_some() {
                return Err(kernel.bad_argument(index, "was given twice"));
            }
        }
        let missing =
            |index| kernel.bad_argument(index, format!("is missing, of {}", self.listed()));
        values.into_iter().enumerate().map(|(at, value)| value.ok_or_else(|| missing(at))).collect()
    }

    fn listed(&self) -> String {
        let params = &self.info.params;
        let names: Option<Vec<_>> = params.iter().map(|param| param.name.as_deref()).collect();
        let names = names.filter(|names| !names.is_empty());
        let names = names.map_or(String::new(), |names| format!(" ({})", names.join(", ")));
        format!("{} argument{}{names}", params.len(), if params.len() == 1 { "" } else { "s" })
    }

    fn check(&self, index: usize, value: &ArgValue) -> Result<(), String> {
        let (param, expected) = (&self.info.params[index], &self.expected[index]);
        let wanted = Class::of(param.desc.kind, param.desc.info);
        let fits = match *value {
            ArgValue::Bytes(bytes) => wanted == Class::Value(bytes.len()),
            ArgValue::Typed(given, _) => match given.descriptor() {
                // A pointer in a struct that is split has the descriptor of a value.
                (ParamKind::Pointer, _) if expected.is_pointer() => {
                    [Class::Pointer, Class::Value(given.size)].contains(&wanted)
                }
                (ParamKind::StdLayout, _) if given.holds_special() => false,
                _ if matches!(given.form, Form::Special { .. }) => false,
                (kind, info) => wanted == Class::of(kind, info),
            },
        };
        match *value {
            ArgValue::Typed(given, _) if fits => expected.check(given, 0),
            ArgValue::Bytes(_) if fits => Ok(()),
            _ => {
                let spelled =
                    param.type_name.as_ref().map_or(String::new(), |t| format!(" (`{t}`)"));
                let given = match *value {
                    ArgValue::Typed(given, _) => format!("`{given}`"),
                    ArgValue::Bytes(bytes) => format!("{} bytes", bytes.len()),
                };
                Err(format!("takes {wanted}{spelled}, but was given {given}"))
            }
        }
    }
}

impl fmt::Debug for DynamicKernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.prepared, f)
    }
}
