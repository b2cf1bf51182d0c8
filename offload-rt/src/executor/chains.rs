//! Offers consecutive launches to a stream that can run them together.

use super::Executor;
use crate::backend::LaunchShape;
use crate::{Kernel, Result, now_ns};
use std::time::Duration;

/// Fewer work-items have so little data that it stays in the caches anyway.
pub(super) const FEWEST_ITEMS: u64 = 1 << 14;

/// A launch that has passed the checks, with its arguments.
pub(super) type Pending<'a> = (&'a Kernel, &'a LaunchShape, &'a [u8]);

impl Executor {
    /// How long a launch may wait for others, if it could start a chain. On the timeline each launch
    /// has its own slice, so none does.
    #[inline]
    pub(super) fn patience_of(&self, (kernel, shape, args): Pending<'_>) -> Option<Duration> {
        (shape.items() >= FEWEST_ITEMS && self.track.is_none()).then_some(())?;
        kernel.for_chain(shape, args)?.function.patience(shape)
    }

    /// Runs some of the first `launches` together, and gives their outcomes.
    ///
    /// # Safety
    /// Each is sound, if they run in order.
    pub(super) unsafe fn launch_chain<'a>(
        &self,
        launches: impl Iterator<Item = Pending<'a>> + Clone,
    ) -> Vec<Result<()>> {
        let mut code =
            launches.clone().map_while(|(kernel, shape, args)| kernel.for_chain(shape, args));
        let start = now_ns();
        // SAFETY: as the caller promises.
        let outcomes = unsafe { self.stream.launch_chain(&mut code) };
        let share = (now_ns() - start) / outcomes.len().max(1) as u64;
        let finish = |(outcome, (kernel, shape, args)): (_, Pending<'_>)| {
            kernel.end_chained(outcome, shape, args, share)
        };
        outcomes.into_iter().zip(launches).map(finish).collect()
    }
}
