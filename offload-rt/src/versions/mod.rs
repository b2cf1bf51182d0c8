//! The versions of one kernel on one device, and the choice among them that each launch makes.
//!
//! A launch that no version serves waits for a first one, of a low tier. Now and then a launch is
//! timed and shown to the kernel's [`profile`]. Once the kernel's run time repays a compile, a fully
//! optimised version for that launch's key is made in the [`background`], and the cache remembers it
//! for the next run. If it stays hot, other variants of it get their [`trials`]. [`keys`] says whether a launch has a key, which every launch checks.

mod background;
mod keys;
mod overdue;
mod profile;
mod trials;

pub(crate) use background::stop_loading;
pub(crate) use keys::first_version;
pub(crate) use overdue::finish_overdue;

use crate::backend::{Function, LaunchShape, Stream};
use crate::settings::Policy;
use crate::sync::{Mutex, lock, try_lock};
use crate::{Result, now_ns};
use device_image::version::{Tier, Tuning, Version};
use profile::Profile;
use std::cmp::Reverse;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, AtomicUsize};
use std::sync::{Arc, OnceLock};

/// Past this many versions, only four can be added: one that is already on its way, the one for
/// queries, and one for any launch with groups of one row and of several.
const MOST_SPECIAL: usize = 11;
const SLOTS: usize = 15;
/// The bits that each slot takes in [`Versions::order`].
const RANK_BITS: u32 = 4;

/// One version of a kernel, ready to launch.
pub(crate) struct LoadedVersion {
    pub function: Arc<dyn Function>,
    pub tuning: Tuning,
    /// Keeps the function's module loaded. It comes last, so that it is dropped last.
    pub _module: Arc<dyn Send + Sync>,
}

/// Makes the versions of one kernel. A program implements this.
pub(crate) trait Compiler: Send + Sync {
    /// The versions that were hot in earlier runs, as far as the cache still has them.
    fn recall(&self) -> Vec<LoadedVersion>;

    /// Gives `version`, or one that `will_do` and has been compiled ahead. A launch is waiting.
    fn compile(
        &self,
        version: Version,
        will_do: &dyn Fn(&Version) -> bool,
    ) -> Result<LoadedVersion>;

    /// Compiles a hot version and has the cache remember it.
    fn specialise(&self, version: Version) -> Result<Unloaded<'_>>;

    /// Compiles a version that has yet to prove itself.
    fn compile_rival(&self, version: Version) -> Result<Unloaded<'_>>;

    /// Has the cache note that this run wants `version`. Says whether an earlier run did too.
    fn want(&self, version: &Version) -> bool;

    /// Compiles a version for a later run to try.
    fn fill_cache(&self, version: Version);

    /// The versions that lost a trial in earlier runs.
    fn losers(&self) -> Vec<Version>;

    /// Has the cache remember the outcome of a trial.
    fn remember_trial(&self, new_winner: Option<&Version>, loser: &Version);
}

/// A version that has been compiled. Calling this loads it.
pub(crate) type Unloaded<'a> = Box<dyn FnOnce() -> Result<LoadedVersion> + 'a>;

pub(crate) struct Versions {
    compiler: Arc<dyn Compiler>,
    traits: Traits,
    /// Filled from the front.
    slots: [OnceLock<Slot>; SLOTS],
    /// One more than the number of each full slot, best version first from the lowest bits.
    order: AtomicU64,
    /// Whether some version serves every narrow launch.
    is_complete: AtomicBool,
    /// How many launches go by before the next is sampled.
    countdown: AtomicU32,
    /// The slot that answers queries.
    queried: OnceLock<usize>,
    /// The slot that ran the last sample.
    latest: AtomicUsize,
    profile: Mutex<Profile>,
    /// Held while a launch waits for a version. It says whether the cache's record has been read.
    waiting: Mutex<bool>,
    /// Held while a slot is filled.
    adding: Mutex<()>,
}

/// What decides which versions a kernel can have.
#[derive(Clone, Copy)]
pub(crate) struct Traits {
    pub policy: Policy,
    pub is_gpu: bool,
    /// Whether it runs in work-groups of a size that the launch chooses.
    pub takes_any_size: bool,
    /// Whether its work-groups are probably one row, for a version that no launch has asked for.
    pub is_linear: bool,
}

struct Slot {
    loaded: LoadedVersion,
    guard: keys::Guard,
}

impl Versions {
    pub fn new(compiler: Arc<dyn Compiler>, traits: Traits) -> Arc<Self> {
        Arc::new(Self {
            compiler,
            traits,
            slots: Default::default(),
            order: AtomicU64::new(0),
            is_complete: AtomicBool::new(false),
            countdown: AtomicU32::new(0),
            queried: OnceLock::new(),
            latest: AtomicUsize::new(0),
            profile: Mutex::default(),
            waiting: Mutex::new(false),
            adding: Mutex::new(()),
        })
    }

    /// The loaded versions, best first, each with the number of its slot.
    #[inline(always)]
    fn ranked(&self) -> impl Iterator<Item = (usize, &Slot)> {
        let mut order = self.order.load(Acquire);
        std::iter::from_fn(move || {
            let index = ((order % (1 << RANK_BITS)) as usize).checked_sub(1)?;
            order >>= RANK_BITS;
            Some((index, self.slots[index].get()?))
        })
    }

    /// The version that has run lately, unless there is none yet.
    #[inline]
    pub fn latest(&self) -> Option<&dyn Function> {
        self.slots[self.latest.load(Relaxed)].get().map(|slot| &*slot.loaded.function)
    }

    /// The version that answers queries. It is always the same one, since a program may choose its
    /// work-group size, and so its rounding, by the answers.
    pub fn for_queries(&self) -> Result<&dyn Function> {
        if self.queried.get().is_none() {
            let mut has_recalled = lock(&self.waiting);
            if self.queried.get().is_none() {
                let version = first_version(None, self.traits, 0);
                let loaded = self.compiler.compile(version.clone(), &|other| *other == version)?;
                self.queried.get_or_init(|| self.add(loaded).0);
                self.recall(&mut has_recalled);
            }
        }
        Ok(self.queried().expect("it has been added"))
    }

    fn queried(&self) -> Option<&dyn Function> {
        Some(&*self.slots[*self.queried.get()?].get()?.loaded.function)
    }

    /// Whether no narrow launch needs to be [`prepare`](Self::prepare)d.
    #[inline(always)]
    pub fn is_complete(&self) -> bool {
        self.is_complete.load(Acquire)
    }

    /// Makes sure that a version can run `shape`, whatever the arguments, and gives it.
    #[inline(always)]
    pub fn prepare(&self, shape: &LaunchShape) -> Result<&dyn Function> {
        Ok(&*self.find(shape).map_or_else(|| self.wait_for(shape), Ok)?.loaded.function)
    }

    #[inline(always)]
    fn find(&self, shape: &LaunchShape) -> Option<&Slot> {
        let serves = |slot: &&Slot| !slot.guard.reads_arguments && slot.guard.admits_shape(shape);
        self.ranked().map(|(_, slot)| slot).find(serves)
    }

    /// Adds a version that [`find`](Self::find) will give. That takes one compile at most.
    #[cold]
    #[inline(never)]
    fn wait_for(&self, shape: &LaunchShape) -> Result<&Slot> {
        let mut has_recalled = lock(&self.waiting);
        self.recall(&mut has_recalled);
        if let Some(slot) = self.find(shape) {
            return Ok(slot);
        }
        let mut version = first_version(Some(shape), self.traits, self.ranked().count());
        if self.ranked().count() >= MOST_SPECIAL {
            version = keys::for_any_size(version.tier.max(Tier::Light), &version.key);
        }
        let will_do = |other: &Version| match self.traits.policy {
            // The rows may decide the sub-group size.
            Policy::Adaptive if other.key.is_one_row == version.key.is_one_row => {
                keys::Guard::of(other, true).admits_shape(shape)
            }
            _ => *other == version,
        };
        Ok(self.add(self.compiler.compile(version.clone(), &will_do)?).1)
    }

    fn recall(&self, has_recalled: &mut bool) {
        if !std::mem::replace(has_recalled, true) && self.traits.policy == Policy::Adaptive {
            self.compiler.recall().into_iter().for_each(|loaded| _ = self.add_if_able(loaded));
        }
    }

    fn add(&self, loaded: LoadedVersion) -> (usize, &Slot) {
        let _adding = lock(&self.adding);
        let guard = keys::Guard::of(&loaded.tuning.version, self.traits.policy == Policy::Adaptive);
        let mut ranked: Vec<_> = self.ranked().collect();
        let added = (ranked.len(), self.slots[ranked.len()].get_or_init(|| Slot { loaded, guard }));
        ranked.insert(0, added);
        ranked.sort_by_key(|(_, slot)| Reverse(keys::rank(&slot.loaded.tuning)));
        let order =
            ranked.iter().rev().fold(0, |order, (at, _)| order << RANK_BITS | (*at as u64 + 1));
        self.order.store(order, Release);
        self.is_complete.fetch_or(added.1.guard.admits_all_narrow(), Release);
        added
    }

    /// A GPU's limits depend on the registers that code takes, and launches are checked against
    /// those that queries give. Says whether `loaded` keeps within them.
    fn add_if_able(&self, loaded: LoadedVersion) -> bool {
        let size = loaded.tuning.version.key.group_size.map(|sizes| sizes.iter().product());
        let own = loaded.function.limits();
        let is_able = self.queried().map(Function::limits).is_none_or(|promised| {
            own.max_group_size >= size.unwrap_or(promised.max_group_size)
                && own.max_dynamic_local_bytes >= promised.max_dynamic_local_bytes
        });
        is_able.then(|| self.add(loaded)).is_some()
    }

    #[inline(always)]
    fn choose(&self, shape: &LaunchShape, args: &[u8]) -> (usize, &Slot) {
        let mut serving = self.ranked().filter(|(_, slot)| slot.guard.admits(shape, args));
        serving.next().expect("the launch has been prepared")
    }

    /// Issues a launch for which [`prepare`](Self::prepare) has succeeded. The kernel takes `taken`
    /// bytes of `args`, and the rest are a copy of its specialization constants.
    ///
    /// # Safety
    /// As for [`Stream::launch`].
    #[inline(always)]
    pub unsafe fn launch(
        self: &Arc<Self>,
        stream: &dyn Stream,
        shape: &LaunchShape,
        args: &[u8],
        taken: usize,
    ) -> Result<()> {
        // Threads that race may lose counts, which only moves the next sample.
        let Some(left) = self.countdown.load(Relaxed).checked_sub(1) else {
            // SAFETY: as the caller promises.
            return unsafe { self.launch_sampled(stream, shape, args, taken) };
        };
        self.countdown.store(left, Relaxed);
        // SAFETY: as the caller promises, and the version's key holds.
        unsafe {
            stream.launch(&*self.choose(shape, args).1.loaded.function, shape, &args[..taken])
        }
    }

    /// # Safety
    /// As for [`launch`](Self::launch).
    #[inline(never)]
    unsafe fn launch_sampled(
        self: &Arc<Self>,
        stream: &dyn Stream,
        shape: &LaunchShape,
        args: &[u8],
        taken: usize,
    ) -> Result<()> {
        if self.traits.policy == Policy::Specialised {
            self.specialise_now(shape, args)?;
        }
        let ((index, slot), start) = (self.choose(shape, args), now_ns());
        self.latest.store(index, Relaxed);
        // SAFETY: as the caller promises, and the version's key holds.
        unsafe { stream.launch(&*slot.loaded.function, shape, &args[..taken]) }?;
        let nanos = stream.is_blocking().then(|| now_ns() - start);
        match self.traits.policy {
            Policy::Adaptive => self.sample(index, &slot.loaded, shape, args, nanos),
            Policy::Fixed(_) => self.countdown.store(u32::MAX, Relaxed),
            Policy::Specialised => {}
        }
        Ok(())
    }

    /// The version that a launch runs in a chain, unless it must run alone.
    pub fn for_chain(&self, shape: &LaunchShape, args: &[u8]) -> Option<&dyn Function> {
        let is_settled = self.traits.policy != Policy::Specialised;
        is_settled.then(|| &*self.choose(shape, args).1.loaded.function)
    }

    /// Counts a launch's share of a chain towards the kernel's run time.
    pub fn note_chained(self: &Arc<Self>, shape: &LaunchShape, args: &[u8], nanos: u64) {
        if self.traits.policy == Policy::Adaptive {
            let (index, slot) = self.choose(shape, args);
            self.sample(index, &slot.loaded, shape, args, Some(nanos));
        }
    }

    fn sample(
        self: &Arc<Self>,
        index: usize,
        ran: &LoadedVersion,
        shape: &LaunchShape,
        args: &[u8],
        nanos: Option<u64>,
    ) {
        let Some(mut profile) = try_lock(&self.profile) else { return };
        let (countdown, is_hot) = profile.note(index, &ran.tuning, shape, args, nanos);
        self.countdown.store(countdown, Relaxed);
        if self.ranked().count() + 1 < MOST_SPECIAL && !ran.tuning.alternatives.is_empty() {
            self.try_variants(&mut profile, index, ran);
        }
        if !is_hot || profile.is_compiling || self.ranked().count() >= MOST_SPECIAL {
            return;
        }
        if self.choose(shape, args).0 != index {
            // A better version has arrived during the launch.
            return;
        }
        let Some(mut version) = profile.better_version(index, &ran.tuning, shape, args) else {
            return;
        };
        if self.ranked().count() + 1 == MOST_SPECIAL {
            // The last version must serve all the launches that have none of their own.
            version = keys::for_any_size(Tier::Full, &version.key);
        }
        let job = overdue::Job { compiler: Arc::clone(&self.compiler), version, is_rival: false };
        job.want(&ran.tuning);
        let versions = Arc::downgrade(self);
        let sub_group_size = ran.function.footprint().sub_group_size;
        // After any failure `is_compiling` stays set, and the kernel stays as it is.
        profile.is_compiling = background::start(move || {
            let load = job.compiler.specialise(job.version.clone());
            job.strike_off();
            let Ok(load) = load else { return };
            background::while_loading_is_safe(|| {
                // Code that fell back on scalars has other sub-groups, and would round otherwise.
                if let Some(versions) = versions.upgrade()
                    && let Ok(loaded) = load()
                    && loaded.function.footprint().sub_group_size == sub_group_size
                    && versions.add_if_able(loaded)
                {
                    lock(&versions.profile).is_compiling = false;
                }
            });
        });
    }

    /// Takes the trials of `ran`, the version in slot `index`, a step further.
    fn try_variants(self: &Arc<Self>, profile: &mut Profile, index: usize, ran: &LoadedVersion) {
        if let Some(winner) = profile.trials.conclude(index, &ran.tuning.version, &*self.compiler) {
            profile.replace(index, self.add(winner).0);
            return;
        }
        if profile.is_compiling || !profile.repays_trial(index) {
            return;
        }
        let Some(version) = profile.trials.next(index, &ran.tuning, &*self.compiler) else {
            return;
        };
        let (versions, compiler) = (Arc::downgrade(self), Arc::clone(&self.compiler));
        let job = overdue::Job { compiler, version: version.clone(), is_rival: true };
        job.want(&ran.tuning);
        profile.is_compiling = background::start(move || {
            let load = job.compiler.compile_rival(job.version.clone());
            job.strike_off();
            background::while_loading_is_safe(|| {
                let Some(versions) = versions.upgrade() else { return };
                let rival = load.and_then(|load| load());
                let mut profile = lock(&versions.profile);
                profile.is_compiling = false;
                if let (Ok(rival), Some(own)) = (rival, versions.slots[index].get()) {
                    profile.trials.begin(index, &own.loaded, rival);
                }
            });
        });
        if profile.is_compiling {
            profile.trials.expect(version);
        }
    }

    fn specialise_now(&self, shape: &LaunchShape, args: &[u8]) -> Result<()> {
        let _waiting = lock(&self.waiting);
        let tuning = &self.choose(shape, args).1.loaded.tuning;
        let version =
            Version::new(Tier::Full, keys::of_launch(tuning, shape, args, |_| true, true));
        if !keys::is_as_good(tuning, &version) && self.ranked().count() < MOST_SPECIAL {
            _ = self.add_if_able(self.compiler.specialise(version)?()?);
        }
        Ok(())
    }
}
