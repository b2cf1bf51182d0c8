//! Works out the key of a launch, and checks a launch against the key of a version.

use super::Traits;
use crate::allocation;
use crate::backend::LaunchShape;
use crate::settings::Policy;
use device_image::version::{ALIGNMENT, Field, Key, Tier, Tuning, Version};

/// Up to this many work-items, quick code loses less than it saves in compiling.
const SMALL_LAUNCH: u64 = 1 << 14;
/// From this many on, each work-item may have a long loop, which is far slower in groups of any size.
const SIZED_LAUNCH: u64 = 1 << 12;
/// As many pointers as the code generator puts in a key.
const MOST_APART: usize = 8;

#[inline(always)]
fn is_one_row(shape: &LaunchShape) -> bool {
    shape.grid.group_size[1] | shape.grid.group_size[2] == 1
}

fn group_size(shape: &LaunchShape) -> [u32; 3] {
    shape.grid.group_size.map(|size| size as u32)
}

/// The version that a launch waits for, when the kernel has `loaded` others. Without a `shape`, a
/// query is waiting.
pub(crate) fn first_version(shape: Option<&LaunchShape>, traits: Traits, loaded: usize) -> Version {
    let is_large = shape.is_some_and(|shape| shape.items() > SMALL_LAUNCH);
    let tier = match traits.policy {
        // A GPU's driver compiles the code again in any case.
        _ if traits.is_gpu => {
            let key = Key { is_narrow: shape.is_none_or(LaunchShape::is_narrow), ..Key::default() };
            return Version::new(Tier::Full, key);
        }
        Policy::Fixed(tier) => tier,
        Policy::Adaptive if is_large => Tier::Light,
        Policy::Adaptive | Policy::Specialised => Tier::Quick,
    };
    let mut key = Key::default();
    if traits.takes_any_size {
        key.is_one_row = shape.map_or(traits.is_linear, is_one_row).then_some(true);
        // Groups of one need no vector code, which can take many times as long to compile.
        let is_single = shape.is_some_and(|shape| group_size(shape) == [1; 3]);
        // A kernel that meets a second size may meet many.
        let is_worth_it = match traits.policy {
            Policy::Adaptive => shape.is_some_and(|shape| shape.items() >= SIZED_LAUNCH),
            _ => is_large && tier == Tier::Light,
        };
        let is_sized = tier == Tier::Full || (loaded == 0 && (is_single || is_worth_it));
        key.group_size = shape.filter(|_| is_sized).map(group_size);
    }
    Version::new(tier, key)
}

/// The version for groups of any size that have the rows of `key`.
pub(super) fn for_any_size(tier: Tier, key: &Key) -> Version {
    Version::new(tier, Key { is_one_row: key.is_one_row, ..Key::default() })
}

/// All that is true of a launch and that the kernel could use, with the values that are `steady`.
pub(super) fn of_launch(
    wishes: &Tuning,
    shape: &LaunchShape,
    args: &[u8],
    is_steady: impl Fn(&(Field, u64)) -> bool,
    may_look_up: bool,
) -> Key {
    let values = wishes.values.iter().filter_map(|field| Some((*field, field.read(args)?)));
    let pointers = &wishes.apart[..wishes.apart.len().min(MOST_APART)];
    let is_apart =
        |own: &u32| pointers.iter().all(|other| other == own || are_apart(&[*own, *other], args));
    let mut apart: Vec<_> =
        pointers.iter().copied().filter(|at| may_look_up && is_apart(at)).collect();
    if apart.len() < 2 {
        apart.clear();
    }
    Key {
        group_size: wishes.wants_group_size.then(|| group_size(shape)),
        is_one_row: (wishes.wants_group_size && is_one_row(shape)).then_some(true),
        is_narrow: wishes.wants_narrow && shape.is_narrow(),
        values: values.filter(is_steady).collect(),
        aligned: wishes.aligned.iter().copied().filter(|at| is_aligned(*at, args)).collect(),
        apart,
    }
}

/// Whether `wanted` would gain nothing over `own`.
pub(super) fn is_as_good(own: &Tuning, wanted: &Version) -> bool {
    !own.is_provisional && own.version.tier >= wanted.tier && own.version.key.includes(&wanted.key)
}

/// Higher is better.
pub(super) fn rank(tuning: &Tuning) -> impl Ord + use<> {
    let Version { tier, key, variant } = &tuning.version;
    let facts = [key.group_size.is_some(), key.is_one_row.is_some(), key.is_narrow];
    let facts = facts.into_iter().filter(|is_known| *is_known).count();
    (
        *tier,
        facts + key.values.len() + key.aligned.len() + key.apart.len(),
        !variant.is_default(),
        !tuning.is_provisional,
    )
}

fn is_aligned(offset: u32, args: &[u8]) -> bool {
    Field::pointer(offset).read(args).is_some_and(|address| address % ALIGNMENT == 0)
}

fn are_apart(offsets: &[u32], args: &[u8]) -> bool {
    let mut addresses = [0; MOST_APART];
    for (address, offset) in addresses.iter_mut().zip(offsets) {
        *address = Field::pointer(*offset).read(args).unwrap_or(0) as usize;
    }
    addresses.get_mut(..offsets.len()).is_some_and(allocation::are_apart)
}

/// A version's key, in the form that is quickest to check.
pub(super) struct Guard {
    key: Key,
    group_size: Option<[u64; 3]>,
    is_for_small_launches: bool,
    pub reads_arguments: bool,
    admits_all: bool,
}

impl Guard {
    /// If the choice `is_adaptive`, quick code is kept from large launches.
    pub fn of(Version { tier, key, .. }: &Version, is_adaptive: bool) -> Self {
        let is_for_small_launches = is_adaptive && *tier == Tier::Quick;
        Self {
            key: key.clone(),
            group_size: key.group_size.map(|sizes| sizes.map(u64::from)),
            is_for_small_launches,
            admits_all: !is_for_small_launches && *key == Key::default(),
            reads_arguments: key.reads_arguments(),
        }
    }

    pub fn admits_all_narrow(&self) -> bool {
        !self.is_for_small_launches && Key { is_narrow: true, ..Key::default() }.includes(&self.key)
    }

    #[inline(always)]
    pub fn admits_shape(&self, shape: &LaunchShape) -> bool {
        // Comparing the arrays whole would read them in wider pieces than they were written in.
        let is_same = |size: [u64; 3]| size.iter().zip(&shape.grid.group_size).all(|(a, b)| a == b);
        self.group_size.is_none_or(is_same)
            && self.key.is_one_row.is_none_or(|is| is == is_one_row(shape))
            && (!self.key.is_narrow || shape.is_narrow())
            && (!self.is_for_small_launches || shape.items() <= SMALL_LAUNCH)
    }

    #[inline(always)]
    pub fn admits(&self, shape: &LaunchShape, args: &[u8]) -> bool {
        self.admits_all
            || (self.admits_shape(shape) && (!self.reads_arguments || self.admits_arguments(args)))
    }

    fn admits_arguments(&self, args: &[u8]) -> bool {
        let key = &self.key;
        key.values.iter().all(|(field, bits)| field.read(args) == Some(*bits))
            && key.aligned.iter().all(|offset| is_aligned(*offset, args))
            && (key.apart.is_empty() || are_apart(&key.apart, args))
    }
}
