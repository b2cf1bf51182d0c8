//! Lets exit finish the versions that an earlier run also wanted, and ended without.
//!
//! A program that is shorter than a compile would otherwise give it a processor in every run, and
//! never gain by it.

use super::Compiler;
use crate::sync::{Mutex, lock};
use crate::thread::spawn_small;
use device_image::version::{Tuning, Version};
use std::sync::{Arc, mpsc};
use std::time::Duration;

/// A longer kernel might not be finished within [`TIMEOUT`], in any run.
const MOST_INSTRUCTIONS: u32 = 3000;
const TIMEOUT: Duration = Duration::from_secs(2);

static JOBS: Mutex<Vec<Job>> = Mutex::new(Vec::new());

#[derive(Clone)]
pub(super) struct Job {
    pub compiler: Arc<dyn Compiler>,
    pub version: Version,
    /// Whether it must win a trial before a run starts with it.
    pub is_rival: bool,
}

impl Job {
    /// Notes that this run wants the version, in place of `current`.
    pub fn want(&self, current: &Tuning) {
        if current.instructions <= MOST_INSTRUCTIONS && self.compiler.want(&self.version) {
            self.strike_off();
            lock(&JOBS).push(self.clone());
        }
    }

    /// Notes that its compile has ended.
    pub fn strike_off(&self) {
        let is_same =
            |job: &Job| Arc::ptr_eq(&job.compiler, &self.compiler) && job.version == self.version;
        lock(&JOBS).retain(|job| !is_same(job));
    }
}

/// Puts what is overdue in the cache. A job that is under way is waited for, and not repeated.
pub(crate) fn finish_overdue() {
    let jobs = std::mem::take(&mut *lock(&JOBS));
    if jobs.is_empty() {
        return;
    }
    let (running, ended) = mpsc::channel::<()>();
    _ = spawn_small("olsycl-compile", move || {
        for Job { compiler, version, is_rival } in jobs {
            if is_rival { compiler.fill_cache(version) } else { _ = compiler.specialise(version) }
        }
        drop(running);
    });
    _ = ended.recv_timeout(TIMEOUT);
}
