//! What samples of a kernel's launches have shown: where its time goes, and which values stay.

use super::trials::Trials;
use super::{SLOTS, keys};
use crate::backend::LaunchShape;
use crate::thread::affinity::unpinned;
use codegen_client::Processors;
use device_image::version::{Field, Tier, Tuning, Version};
use std::sync::LazyLock;

/// About what a full compile takes: this, and more for each instruction of one work-item.
const COMPILE_NS: u64 = 10_000_000;
const COMPILE_NS_PER_INSTRUCTION: u64 = 150_000;
/// The run time between two samples, within [`MOST_BETWEEN_SAMPLES`] launches.
const SAMPLE_NS: u64 = 100_000;
/// It is a prime, so that samples do not keep step with a program's own cycle.
const MOST_BETWEEN_SAMPLES: u64 = 251;
/// About how many instructions a large GPU runs in a nanosecond. Timing its launches would slow
/// them down.
const GPU_STEPS_PER_NS: u64 = 5000;
/// With this many processors, a compile takes no time from the program that matters.
const PLENTY_OF_PROCESSORS: usize = 8;
/// In a shorter launch, finding its pointers' allocations would show.
const LOOK_UP_NS: u64 = 20_000;
/// A trial may gain nothing, so it waits until the kernel has run for this many times what its
/// compile takes from the program, and for this many of the chunks that it may slow down.
const COMPILES_PER_TRIAL: u64 = 4;
const CHUNKS_PER_TRIAL: u64 = 24;
/// A value that has taken more forms than this is left out of keys.
const MOST_FORMS: usize = 3;

static PROCESSORS: LazyLock<usize> = LazyLock::new(|| unpinned(Processors::get).count);

#[derive(Default)]
pub(super) struct Profile {
    /// Whether a version is on its way, or has failed.
    pub is_compiling: bool,
    /// For each slot, the time that it has run since it was last found hot.
    nanos: [u64; SLOTS],
    /// For each slot, how often it was hot and had nothing to gain.
    false_alarms: [u8; SLOTS],
    pub trials: Trials,
    /// For each slot, the share that it has run of the time that repays a trial.
    towards_trial: [f32; SLOTS],
    /// How many launches the next sample stands for, besides itself.
    skipped: u64,
    /// Whether the last sample was long enough to look up allocations for.
    is_long: bool,
    values: Vec<History>,
}

/// The forms that one value has taken, each with whether it was seen again.
struct History {
    field: Field,
    /// A specialization constant is meant to be compiled in, so it need not prove itself.
    is_constant: bool,
    forms: Vec<(u64, bool)>,
}

impl Profile {
    /// Notes a launch that the version in `slot` has run, in `nanos` if that is known. Gives how
    /// many launches to skip, and whether that version's run time now repays a better one.
    pub fn note(
        &mut self,
        slot: usize,
        tuning: &Tuning,
        shape: &LaunchShape,
        args: &[u8],
        nanos: Option<u64>,
    ) -> (u32, bool) {
        tuning.values.iter().for_each(|field| self.note_value(*field, tuning, args));
        let guess = || shape.items().saturating_mul(tuning.steps.into()) / GPU_STEPS_PER_NS;
        let nanos = nanos.unwrap_or_else(guess);
        self.is_long = nanos >= LOOK_UP_NS;
        // A long launch among short ones stands only for itself.
        let others = nanos.saturating_mul(self.skipped).min(2 * SAMPLE_NS);
        self.nanos[slot] = self.nanos[slot].saturating_add(nanos + others);
        self.skipped = (SAMPLE_NS / nanos.max(1)).min(MOST_BETWEEN_SAMPLES - 1);

        let compile = COMPILE_NS + COMPILE_NS_PER_INSTRUCTION * u64::from(tuning.instructions);
        // The less there is to gain, the longer a compile takes to repay.
        let due = match tuning.version.tier {
            Tier::Quick => compile / 2,
            Tier::Light => compile,
            Tier::Full => compile * 2,
        } << self.false_alarms[slot];
        // It takes only one processor from the program. Most programs never need to count them.
        let repays = |processors: usize| self.nanos[slot] >= due / processors as u64;
        if self.is_long && !tuning.alternatives.is_empty() {
            let processors = *PROCESSORS as u64;
            let units: u64 = shape.grid.count.iter().product();
            let chunks = if processors > 1 { units / processors } else { 1 };
            let due = (COMPILES_PER_TRIAL * compile / processors.min(PLENTY_OF_PROCESSORS as u64))
                .max(CHUNKS_PER_TRIAL * nanos / chunks.clamp(1, CHUNKS_PER_TRIAL));
            self.towards_trial[slot] += (nanos + others) as f32 / due as f32;
        }
        (self.skipped as u32, repays(PLENTY_OF_PROCESSORS) && repays(*PROCESSORS))
    }

    /// Whether the version in `slot` has no better key to wait for, and has run for long enough
    /// since this was last true.
    pub fn repays_trial(&mut self, slot: usize) -> bool {
        let is_due = self.false_alarms[slot] > 0 && self.towards_trial[slot] >= 1.0;
        if is_due {
            self.towards_trial[slot] = 0.0;
        }
        is_due
    }

    /// Notes that the version in slot `new` has beaten that in `old`, which has the same key.
    pub fn replace(&mut self, old: usize, new: usize) {
        self.false_alarms[new] = self.false_alarms[old];
        self.towards_trial[new] = std::mem::take(&mut self.towards_trial[old]);
    }

    fn note_value(&mut self, field: Field, tuning: &Tuning, args: &[u8]) {
        let Some(bits) = field.read(args) else { return };
        let place =
            self.values.iter().position(|known| known.field == field).unwrap_or_else(|| {
                let is_constant = tuning.first_constant.is_some_and(|first| field.offset >= first);
                self.values.push(History { field, is_constant, forms: Vec::new() });
                self.values.len() - 1
            });
        let history = &mut self.values[place];
        match history.forms.iter().position(|(known, _)| *known == bits) {
            Some(known) => history.forms[known].1 = true,
            None if history.forms.len() <= MOST_FORMS => {
                history.forms.push((bits, history.is_constant))
            }
            None => {}
        }
    }

    /// The version that this launch should have had, if that is better than the one in `slot`.
    pub fn better_version(
        &mut self,
        slot: usize,
        tuning: &Tuning,
        shape: &LaunchShape,
        args: &[u8],
    ) -> Option<Version> {
        const MOST_DOUBLINGS: u8 = 8;
        let is_steady = |(field, bits): &(Field, u64)| {
            let history = self.values.iter().find(|known| known.field == *field);
            history
                .is_some_and(|it| it.forms.len() <= MOST_FORMS && it.forms.contains(&(*bits, true)))
        };
        let key = keys::of_launch(tuning, shape, args, is_steady, self.is_long);
        let version = Version::new(Tier::Full, key);
        self.nanos[slot] = 0;
        if keys::is_as_good(tuning, &version) {
            self.false_alarms[slot] = MOST_DOUBLINGS.min(self.false_alarms[slot] + 1);
            return None;
        }
        Some(version)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MILLISECOND: u64 = 1_000_000;

    #[test]
    fn a_hot_kernel_is_specialised_for_the_values_that_stay() {
        let [steady, counter, constant] = [0, 4, 8].map(|offset| Field { offset, size: 4 });
        let values = vec![steady, counter, constant];
        let tuning = Tuning { values, first_constant: Some(8), ..Tuning::default() };
        let (mut profile, shape) = (Profile::default(), LaunchShape::SINGLE);
        let args = |launch: u32| [7, launch, launch / 9].map(u32::to_ne_bytes).concat();
        let mut note =
            |launch| profile.note(0, &tuning, &shape, &args(launch), Some(2 * MILLISECOND));
        let is_hot: Vec<_> = (0..10).map(|launch| note(launch).1).collect();
        assert_eq!([is_hot[0], is_hot[9]], [false, true]);
        let better = profile.better_version(0, &tuning, &shape, &args(9)).unwrap();
        assert_eq!(better.key.values, [(steady, 7), (constant, 1)]);

        let tuning = Tuning { version: better, ..tuning };
        assert_eq!(profile.better_version(1, &tuning, &shape, &args(10)), None);
    }

    #[test]
    fn short_launches_are_seldom_sampled() {
        let (mut profile, tuning) = (Profile::default(), Tuning::default());
        let mut note = |nanos| profile.note(0, &tuning, &LaunchShape::SINGLE, &[], Some(nanos));
        assert_eq!(
            [100, 10_000, MILLISECOND].map(&mut note),
            [(250, false), (10, false), (0, false)]
        );
    }
}
