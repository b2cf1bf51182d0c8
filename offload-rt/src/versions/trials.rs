//! Keeps track of which variants of a kernel's hot versions have been tried, and of how that went.

use super::{Compiler, LoadedVersion};
use crate::comparison::{Comparison, Side};
use device_image::version::{Tuning, Version};
use std::sync::Arc;

/// In one run.
const MOST_TRIALS: usize = 12;
/// Vector code takes longer to compile than scalar code, and is less likely to gain much. So it waits
/// until a trial has been repaid this often.
const TURNS_FOR_VECTORS: u32 = 6;

#[derive(Default)]
pub(super) struct Trials {
    begun: usize,
    /// How often a trial has been repaid since the last began.
    turns: u32,
    /// Those that have no winner yet. A version has at most one.
    open: Vec<Trial>,
    /// The versions not to try: the losers of this run and of earlier ones, and what failed to load.
    ruled_out: Option<Vec<Version>>,
    /// They stay loaded, since other threads may still be running them.
    losers: Vec<LoadedVersion>,
}

struct Trial {
    /// That of the version which is being challenged.
    slot: usize,
    rival: LoadedVersion,
    comparison: Arc<Comparison>,
}

impl Trials {
    /// The next variant to try against the version in `slot`, now that its run time has repaid
    /// one more trial.
    pub fn next(&mut self, slot: usize, own: &Tuning, compiler: &dyn Compiler) -> Option<Version> {
        if self.begun >= MOST_TRIALS || self.open.iter().any(|trial| trial.slot == slot) {
            return None;
        }
        let ruled_out = self.ruled_out.get_or_insert_with(|| compiler.losers());
        let mut versions =
            own.alternatives.iter().map(|&variant| Version { variant, ..own.version.clone() });
        let next = versions.find(|version| !ruled_out.contains(version))?;
        self.turns = self.turns.saturating_add(1);
        (next.variant.is_scalar || self.turns >= TURNS_FOR_VECTORS).then_some(next)
    }

    /// Notes that `version` is on its way, so that it is asked for only once.
    pub fn expect(&mut self, version: Version) {
        (self.begun, self.turns) = (self.begun + 1, 0);
        self.ruled_out.get_or_insert_default().push(version);
    }

    /// Begins to compare `rival` with `own`, the version in `slot`.
    pub fn begin(&mut self, slot: usize, own: &LoadedVersion, rival: LoadedVersion) {
        let comparison = Arc::new(Comparison::default());
        if own.function.share_with(Arc::clone(&rival.function), Arc::clone(&comparison)) {
            self.open.push(Trial { slot, rival, comparison });
        }
    }

    /// Ends the trial of `own`, the version in `slot`, if it has a winner. Gives a rival that won.
    pub fn conclude(
        &mut self,
        slot: usize,
        own: &Version,
        compiler: &dyn Compiler,
    ) -> Option<LoadedVersion> {
        let place = self.open.iter().position(|trial| trial.slot == slot)?;
        let winner = self.open[place].comparison.winner()?;
        let rival = self.open.swap_remove(place).rival;
        if winner == Side::Current {
            compiler.remember_trial(None, &rival.tuning.version);
            self.losers.push(rival);
            return None;
        }
        compiler.remember_trial(Some(&rival.tuning.version), own);
        self.ruled_out.get_or_insert_default().push(own.clone());
        Some(rival)
    }
}
