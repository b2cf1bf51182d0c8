//! Commands that are recorded once, and replayed as one.

use crate::arguments::Packer;
use crate::error::failure;
use crate::{Arg, Device, Error, Queue, Result};
use std::fmt;
use sycl_rt::rust_api::{Mode, RecordedGraph, Use};

/// Launches, copies and fills that [`Queue::record_graph`] has recorded. It keeps their memory
/// alive, and borrows none of it.
///
/// ```
/// use olsycl::{Device, DeviceMemory, Queue};
///
/// let queue = Queue::new(Device::best()?)?;
/// let mut from = DeviceMemory::zeroed(queue.device(), 1)?;
/// let mut to = DeviceMemory::zeroed(queue.device(), 1)?;
/// let graph = queue.record_graph(|queue| queue.copy(&from, &mut to))?;
/// for value in [1, 2] {
///     from.write(0, &[value])?;
///     // SAFETY: it launches no kernel.
///     unsafe { queue.replay(&graph)? };
///     assert_eq!(to.get(0)?, value);
/// }
/// # Ok::<(), olsycl::Error>(())
/// ```
pub struct Graph {
    recorded: RecordedGraph,
    device: Device,
}

impl Graph {
    /// The device whose queues can replay it.
    pub fn device(&self) -> Device {
        self.device
    }

    /// The host may hold references into some kinds of memory, unless the replay has borrowed it.
    fn check_borrows(&self, borrows: &[Use]) -> Result<()> {
        let is_borrowed = |used: &Use| {
            let suffices = |given: &Use| given.mode != Mode::Read || used.mode == Mode::Read;
            borrows.iter().any(|given| given.part.covers(used.part) && suffices(given))
        };
        // A write comes first, as its borrow serves for reads too.
        let lacking = self.recorded.uses().filter(|it| it.part.is_lent && !is_borrowed(it));
        let Some(used) = lacking.min_by_key(|it| it.mode == Mode::Read) else {
            return Ok(());
        };
        let (verb, accessor, reference) = match used.mode {
            Mode::Read => ("reads", "accessor", "&"),
            _ => ("writes", "accessor_mut", "&mut "),
        };
        let (what, borrow) = match used.part.is_movable() {
            true => ("a Buffer or an Image", format!("its {accessor}()")),
            false => ("pinned or shared memory", format!("`{reference}memory`")),
        };
        let bytes = used.part.bytes();
        Err(failure!(
            Argument,
            "the graph {verb} {bytes} bytes of {what}, which the host could be using; pass \
             {borrow} to replay_with"
        ))
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Graph").field("device", &self.device).finish_non_exhaustive()
    }
}

impl Queue {
    /// Calls `record` with another queue on this device, which runs nothing, and gives the commands
    /// that were added to that. Their values and addresses are fixed now.
    pub fn record_graph(&self, record: impl FnOnce(&Self) -> Result<()>) -> Result<Graph> {
        let recorder = Self::open(self.device(), true)?;
        let outcome = record(&recorder);
        let recorded = recorder.runtime.end_recording().map_err(Error::sycl);
        Ok(Graph { recorded: outcome.and(recorded)?, device: self.device() })
    }

    /// Adds the graph's commands, after the work on other queues that their memory has to wait for.
    ///
    /// # Safety
    /// Each of its kernels keeps to [its side](crate#what-stays-unsafe) with what its memory holds
    /// by then.
    pub unsafe fn replay(&self, graph: &Graph) -> Result<()> {
        // SAFETY: as the caller promises.
        unsafe { self.replay_with(graph, []) }
    }

    /// As [`replay`](Self::replay), for a graph that uses memory to which the host can hold
    /// references: a [`Buffer`](crate::Buffer), an [`Image`](crate::Image), or pinned or shared
    /// memory. `borrows` has each of those, in any order, borrowed as a kernel would take it.
    ///
    /// # Safety
    /// As for `replay`.
    pub unsafe fn replay_with<'a>(
        &self,
        graph: &Graph,
        borrows: impl IntoIterator<Item = Arg<'a>>,
    ) -> Result<()> {
        let mut uses = Vec::new();
        for borrow in borrows {
            let mut room = vec![0; borrow.bytes_in_object()];
            let mut packer = Packer::new(&mut room, self.device());
            // Copies reach the memory of any device.
            packer.reaches_all = true;
            borrow.value.pack(0, &mut packer).map_err(|refusal| refusal.error)?;
            uses.extend(packer.uses);
        }
        graph.check_borrows(&uses)?;
        // SAFETY: as the caller promises, and the borrows rule out the host's references.
        unsafe { self.runtime.replay(&graph.recorded) }.map_err(Error::sycl)
    }
}
