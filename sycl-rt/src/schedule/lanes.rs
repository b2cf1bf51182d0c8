//! The Offload queues behind a SYCL queue, which are called its *lanes*.
//!
//! An out-of-order queue on a GPU has several, so that independent commands overlap. A command
//! joins the lane of one that it depends on, which orders the two at no cost. On the CPU it
//! has one, and an [`Overlap`] runs commands beside that.

use super::node::SyncPoint;
use crate::device::Device;
use crate::error::{Error, Result};
use crate::memory::ScratchMemory;
use crate::work::{Overlap, Work};
use offload_rt::{DeviceKind, Ticket};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock};

type Lane = Arc<offload_rt::Queue>;

/// Enough for an upload, a download and two kernels at once.
const LANES: usize = 4;

/// A lane's number and a ticket of that lane, in the one word that an event has for them.
#[derive(Clone, Copy)]
pub struct LaneTicket(pub u64);

impl LaneTicket {
    pub fn new(lane: usize, ticket: Ticket) -> Self {
        Self(ticket.0 * LANES as u64 + lane as u64)
    }
}

/// The Offload queues behind one SYCL queue.
pub struct Lanes {
    pub device: &'static Device,
    /// Always open. Only an out-of-order queue on a GPU uses any other.
    pub first: Lane,
    /// Opened in order, each when all those before it are busy.
    others: [OnceLock<Lane>; LANES - 1],
    /// Counts round robin, for when all lanes are busy.
    next: AtomicUsize,
    /// Whether only the first lane is ever used.
    pub is_single: bool,
    pub overlap: Option<Arc<Overlap>>,
    has_handler: bool,
    /// Kernels can share it because all that use it run on the first lane, one at a time.
    pub scratch: Mutex<ScratchMemory>,
}

/// With a handler, the lane keeps a device's faults for it. Otherwise a wait returns them, which is
/// more useful than the default handler's ending the program later.
fn open_lane(device: &'static Device, has_handler: bool) -> Result<Lane> {
    let lane = device.open_queue()?;
    if has_handler {
        lane.reserve_faults();
    }
    Ok(lane)
}

impl Lanes {
    pub(super) fn new(
        device: &'static Device,
        first: Option<Lane>,
        is_in_order: bool,
        has_handler: bool,
    ) -> Result<Self> {
        let first = first.map_or_else(|| device.open_queue(), Ok)?;
        if has_handler {
            first.reserve_faults();
        }
        let is_single = is_in_order || device.offload.info().kind != DeviceKind::Gpu;
        let overlap =
            if is_in_order || device.part.is_some() { None } else { Overlap::of(device.offload) };
        let (others, next, scratch) = Default::default();
        Ok(Self { device, first, others, next, is_single, overlap, has_handler, scratch })
    }

    /// Removes the faults that the device has reported so far.
    pub(super) fn take_faults(&self) -> impl Iterator<Item = Error> {
        self.iter().flat_map(|lane| lane.take_faults()).map(Error::from)
    }

    /// The lanes that have been opened.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = &Lane> {
        std::iter::once(&self.first).chain(self.others.iter().map_while(OnceLock::get))
    }

    #[inline]
    pub fn locate(&self, position: LaneTicket) -> (&Lane, Ticket) {
        let lane = self.iter().nth(position.0 as usize % LANES).expect("a lane stays open");
        (lane, Ticket(position.0 / LANES as u64))
    }

    /// The number and the lane for `work`, which follows `after`. The caller holds the scheduler's
    /// lock.
    #[inline]
    pub(super) fn choose(&self, after: &[SyncPoint], work: &Work) -> Result<(usize, &Lane)> {
        if self.is_single || work.needs_first_lane() {
            return Ok((0, &self.first));
        }
        let awaited = |lane: &Lane| {
            let tickets = after.iter().filter_map(|point| point.ticket_on(lane));
            tickets.max().filter(|ticket| *ticket > lane.known_done())
        };
        // The lane with the fewest commands since the awaited one delays it least.
        let numbered = || self.iter().enumerate();
        let followed = numbered().filter_map(|each| Some((awaited(each.1)?, each)));
        let nearest = followed.min_by_key(|(ticket, (_, lane))| lane.last().0 - ticket.0);
        let idle = || numbered().find(|(_, lane)| lane.known_done() >= lane.last());
        if let Some(chosen) = nearest.map(|(_, each)| each).or_else(idle) {
            return Ok(chosen);
        }
        if let Some(closed) = self.others.iter().position(|lane| lane.get().is_none()) {
            let lane = open_lane(self.device, self.has_handler)?;
            return Ok((closed + 1, self.others[closed].get_or_init(|| lane)));
        }
        Ok(numbered().nth(self.next.fetch_add(1, Relaxed) % LANES).expect("all are open"))
    }
}
