//! Runs one launch on the threads that the caller gives it.

use crate::buffer::BufferUse;
use crate::kernel::Kernel;
use crate::launch::{Findings, Launch};
use crate::order::Command;
use crate::report::{self, Failure};
use crate::worker::Worker;
use crate::{lock, memory};
use device_image::cpu_abi::Grid;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

impl Kernel {
    /// Checks one launch, and prints what it finds.
    ///
    /// `divide` calls its argument, on any threads, with ranges that cover each unit of the grid
    /// once. Without a `command`, the launch is compared with no other.
    ///
    /// # Safety
    /// `arguments` are the kernel's, and `buffers` and any other accessors' memory are valid.
    pub unsafe fn run(
        &self,
        grid: Grid,
        (arguments, local_bytes): (&[u8], usize),
        (command, buffers): (Option<&Arc<Command>>, &[BufferUse]),
        divide: impl FnOnce(&(dyn Fn(u64, u64) + Sync)),
    ) -> Result<(), Failure> {
        let launch = Launch::new(self, grid, (arguments, local_bytes), command, buffers)?;
        let (idle, failure) = (Mutex::new(Vec::new()), Mutex::new(None));
        let part = |begin, end| {
            let spare = lock(&idle).pop();
            let mut worker = spare.map_or_else(|| Worker::new(&launch), Ok)?;
            // SAFETY: as the caller promises.
            let result = memory::as_device(|| unsafe { worker.run(begin..end) });
            lock(&idle).push(worker);
            result
        };
        divide(&|begin, end| {
            if !launch.is_stopped.load(Relaxed)
                && let Err(own) = part(begin, end)
            {
                lock(&failure).get_or_insert(own);
                launch.is_stopped.store(true, Relaxed);
            }
        });
        let mut findings = Findings::default();
        for mut worker in lock(&idle).drain(..) {
            findings.merge(std::mem::take(&mut worker.findings));
        }
        let has_errors = launch.report(findings);
        lock(&failure).map_or_else(|| report::conclude(has_errors), Err)
    }
}
