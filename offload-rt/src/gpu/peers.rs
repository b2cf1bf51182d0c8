//! The GPUs whose memory a GPU has asked to reach directly.

use crate::Result;
use crate::sync::{Mutex, lock};

/// The outcome for each peer, by the driver's number for it.
#[derive(Default)]
pub(crate) struct Peers(Mutex<Vec<(i32, Result<()>)>>);

impl Peers {
    /// Calls `enable` if this is the first request for `peer`, and gives what that call gave.
    pub fn reach(&self, peer: i32, enable: impl FnOnce() -> Result<()>) -> Result<()> {
        let mut peers = lock(&self.0);
        if let Some((_, outcome)) = peers.iter().find(|(known, _)| *known == peer) {
            return outcome.clone();
        }
        let outcome = enable();
        peers.push((peer, outcome.clone()));
        outcome
    }
}
