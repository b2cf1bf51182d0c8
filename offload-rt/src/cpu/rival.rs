//! Shares the chunks of a kernel's launches with other code for it, while the two are compared.

use crate::comparison::{Comparison, Side};
use crate::sync::{Mutex, lock};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

pub(super) struct Rival<Code> {
    is_trying: AtomicBool,
    latest: Mutex<Option<(Arc<Code>, Arc<Comparison>)>>,
}

impl<Code> Rival<Code> {
    pub fn none() -> Self {
        Self { is_trying: AtomicBool::new(false), latest: Mutex::new(None) }
    }

    pub fn set(&self, code: Arc<Code>, comparison: Arc<Comparison>) {
        let mut latest = lock(&self.latest);
        *latest = Some((code, comparison));
        self.is_trying.store(true, Relaxed);
    }

    #[inline(always)]
    pub fn is_trying(&self) -> bool {
        self.is_trying.load(Relaxed)
    }

    /// Has `run` do a chunk of so many work-items, with `own` code or with the rival's.
    #[cold]
    pub fn share<T>(&self, own: &Code, items: u64, run: impl FnOnce(&Code) -> T) -> T {
        let mut latest = lock(&self.latest);
        if latest.as_ref().is_some_and(|(_, comparison)| comparison.winner().is_some()) {
            *latest = None;
            self.is_trying.store(false, Relaxed);
        }
        let trial = latest.clone().filter(|_| items > 0);
        drop(latest);
        let Some((rival, comparison)) = trial else { return run(own) };
        comparison.run(items, |side| run(if side == Side::Rival { &rival } else { own }))
    }
}
