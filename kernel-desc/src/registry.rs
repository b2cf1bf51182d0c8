//! A set of kernels that can be merged, searched and stored.

use crate::descriptor::ParamKind;
use crate::kernel::{KernelInfo, readable_name};
use crate::layout::LayoutError;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

const FORMAT: u64 = 1;

/// Why kernels do not make a registry.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RegistryError {
    /// One name stands for two different things.
    #[error("`{}` is described twice, differently: {difference}; rename one", readable_name(name))]
    Conflict {
        /// The kernel or specialization constant.
        name: String,
        /// The first difference.
        difference: String,
    },
    /// A kernel is not what the format allows.
    #[error("kernel `{}` is not valid: {problem}", readable_name(name))]
    Kernel {
        /// The kernel.
        name: String,
        /// What is wrong with it.
        problem: String,
    },
    /// A later release wrote it.
    #[error("the registry has format {0}, but this olsycl reads format {FORMAT}; upgrade olsycl")]
    Format(u64),
    /// It is not JSON, or not of a registry's shape.
    #[error("not a valid registry: {0}")]
    Json(#[from] serde_json::Error),
}

/// Kernels by name, in the order in which they were added.
///
/// ```
/// use kernel_desc::{KernelInfo, ParamDesc, ParamKind, Registry};
///
/// let pointer = ParamDesc { kind: ParamKind::Pointer, info: 8, offset: 0 };
/// let stored = Registry::of([KernelInfo::new("_ZTS4Blur", [pointer])])?.to_json();
///
/// let mut registry = Registry::default();
/// registry.merge(Registry::from_json(&stored)?)?;
/// assert_eq!(registry.get("_ZTS4Blur").unwrap().params[0].desc, pointer);
///
/// let conflict = registry.insert(KernelInfo::new("_ZTS4Blur", [pointer, pointer])).unwrap_err();
/// assert!(conflict.to_string().starts_with("`Blur` is described twice"));
/// # Ok::<(), kernel_desc::RegistryError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Registry {
    kernels: Vec<KernelInfo>,
    by_name: HashMap<String, usize>,
    spec_constants: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
struct Stored<'a> {
    format: u64,
    kernels: Cow<'a, [KernelInfo]>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    spec_constants: BTreeMap<String, String>,
}

fn store(kernels: &[KernelInfo], spec_constants: BTreeMap<String, String>) -> String {
    let stored = Stored { format: FORMAT, kernels: kernels.into(), spec_constants };
    serde_json::to_string_pretty(&stored).expect("a registry has only string keys")
}

/// `kernels` in a registry's format, even if two of them share a name, as a program's may.
pub fn kernels_to_json(kernels: &[KernelInfo]) -> String {
    store(kernels, BTreeMap::new())
}

impl Registry {
    /// A registry of `kernels`.
    pub fn of(kernels: impl IntoIterator<Item = KernelInfo>) -> Result<Self, RegistryError> {
        let mut registry = Self::default();
        kernels.into_iter().try_for_each(|kernel| registry.insert(kernel))?;
        Ok(registry)
    }

    /// Adds a kernel. One that is already there must launch alike, and gains what it lacked,
    /// such as its captures' names.
    pub fn insert(&mut self, kernel: KernelInfo) -> Result<(), RegistryError> {
        validate(&kernel)?;
        self.check_agrees(&kernel)?;
        match self.by_name.get(&kernel.name) {
            Some(&index) => complete(&mut self.kernels[index], kernel),
            None => {
                self.by_name.insert(kernel.name.clone(), self.kernels.len());
                self.kernels.push(kernel);
            }
        }
        Ok(())
    }

    /// Records the symbolic ID of the specialization constant that C++ names `name`.
    pub fn insert_spec_constant(&mut self, name: String, id: String) -> Result<(), RegistryError> {
        self.check_constant_agrees(&name, &id)?;
        self.spec_constants.insert(name, id);
        Ok(())
    }

    /// Adds all of `other`, or nothing if any of it conflicts.
    pub fn merge(&mut self, other: Self) -> Result<(), RegistryError> {
        other.kernels.iter().try_for_each(|kernel| self.check_agrees(kernel))?;
        other.spec_constants().try_for_each(|(name, id)| self.check_constant_agrees(name, id))?;
        self.spec_constants.extend(other.spec_constants);
        other.kernels.into_iter().try_for_each(|kernel| self.insert(kernel))
    }

    /// The kernel with this entry point.
    pub fn get(&self, name: &str) -> Option<&KernelInfo> {
        self.by_name.get(name).map(|&index| &self.kernels[index])
    }

    /// Every kernel.
    pub fn kernels(&self) -> &[KernelInfo] {
        &self.kernels
    }

    /// Each specialization constant's C++ name and symbolic ID.
    pub fn spec_constants(&self) -> impl Iterator<Item = (&str, &str)> {
        self.spec_constants.iter().map(|(name, id)| (name.as_str(), id.as_str()))
    }

    /// The registry as it is stored.
    pub fn to_json(&self) -> String {
        store(&self.kernels, self.spec_constants.clone())
    }

    /// Reads a stored registry. Keys that it does not know are ignored.
    pub fn from_json(text: &str) -> Result<Self, RegistryError> {
        #[derive(Deserialize)]
        struct Version {
            format: u64,
        }
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        // First alone, since another format's kernels may not parse as ours.
        let Version { format } = serde_json::from_str(text)?;
        if format != FORMAT {
            return Err(RegistryError::Format(format));
        }
        let Stored { kernels, spec_constants, .. } = serde_json::from_str(text)?;
        Ok(Self { spec_constants, ..Self::of(kernels.into_owned())? })
    }

    fn check_agrees(&self, new: &KernelInfo) -> Result<(), RegistryError> {
        match self.get(&new.name).and_then(|known| difference(known, new)) {
            Some(difference) => Err(RegistryError::Conflict { name: new.name.clone(), difference }),
            None => Ok(()),
        }
    }

    fn check_constant_agrees(&self, name: &str, id: &str) -> Result<(), RegistryError> {
        match self.spec_constants.get(name) {
            Some(known) if known != id => Err(RegistryError::Conflict {
                name: name.to_owned(),
                difference: format!("its symbolic ID is {known:?} and {id:?}"),
            }),
            _ => Ok(()),
        }
    }
}

fn validate(kernel: &KernelInfo) -> Result<(), RegistryError> {
    let mut layouts = kernel.layout.iter().chain(kernel.variables.iter().map(|it| &it.layout));
    let layout = layouts.find_map(|layout| layout.check().err());
    let problem = if kernel.name.is_empty() || kernel.name.contains('\0') {
        Some("its name is empty or holds a NUL".to_owned())
    } else if let Some(at) = kernel.params.iter().position(|p| p.desc.kind == ParamKind::Invalid) {
        Some(format!("descriptor {at} has the kind `invalid`, which only ends a table"))
    } else {
        layout.as_ref().map(LayoutError::to_string)
    };
    problem
        .map_or(Ok(()), |problem| Err(RegistryError::Kernel { name: kernel.name.clone(), problem }))
}

/// The first thing that would make the two launch differently.
fn difference(a: &KernelInfo, b: &KernelInfo) -> Option<String> {
    let mut pairs = a.params.iter().zip(&b.params).enumerate();
    if let Some((index, (a, b))) = pairs.find(|(_, (a, b))| a.desc != b.desc) {
        return Some(format!("descriptor {index} is {} and {}", a.desc, b.desc));
    }
    if a.params.len() != b.params.len() {
        return Some(format!("it has {} and {} descriptors", a.params.len(), b.params.len()));
    }
    match (a.size, b.size) {
        (Some(a), Some(b)) if a != b => Some(format!("its object has {a} and {b} bytes")),
        _ => (a.esimd != b.esimd).then(|| "only one is an ESIMD kernel".to_owned()),
    }
}

fn complete(known: &mut KernelInfo, other: KernelInfo) {
    known.size = known.size.or(other.size);
    known.launch = known.launch.or(other.launch);
    known.position = known.position.take().or(other.position);
    known.layout = known.layout.take().or(other.layout);
    known.source_name = known.source_name.take().or(other.source_name);
    if known.reducers.is_empty() {
        known.reducers = other.reducers;
    }
    if known.variables.is_empty() {
        known.variables = other.variables;
    }
    for (known, other) in known.params.iter_mut().zip(other.params) {
        known.name = known.name.take().or(other.name);
        known.type_name = known.type_name.take().or(other.type_name);
        known.size = known.size.or(other.size);
    }
}
