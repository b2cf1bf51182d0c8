//! The times of a profiled command.

use crate::error::{Result, failure};
use offload_rt::Timestamp;
use std::sync::{Arc, OnceLock};

pub enum ProfileTime {
    Host(u64),
    Device(Timestamp),
}

pub struct Profile {
    pub submitted: u64,
    /// The start and the end.
    moments: [OnceLock<ProfileTime>; 2],
}

impl Profile {
    pub fn submitted_now() -> Arc<Self> {
        Arc::new(Self { submitted: offload_rt::now_ns(), moments: Default::default() })
    }

    /// Notes the start, and when called again, the end.
    pub fn note(&self, moment: ProfileTime) {
        if let Err(moment) = self.moments[0].set(moment) {
            let _ = self.moments[1].set(moment);
        }
    }

    pub fn has_started(&self) -> bool {
        self.moments[0].get().is_some()
    }

    /// The start or the end, as `index` is 0 or 1.
    pub fn time(&self, index: usize) -> Result<u64> {
        let nanoseconds = match self.moments.get(index).and_then(OnceLock::get) {
            Some(ProfileTime::Host(nanoseconds)) => *nanoseconds,
            Some(ProfileTime::Device(stamp)) => {
                stamp.nanos().map_err(|e| failure!(Profiling, "{e}"))?
            }
            None => return Err(failure!(Profiling, "the command failed, so it has no times")),
        };
        // A GPU's clock is only nearly the host's.
        Ok(nanoseconds.max(self.submitted))
    }
}
