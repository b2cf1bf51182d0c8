//! Checks copies and fills, and decides who carries them out.

use crate::allocation::{self, Allocation, allocation_at};
use crate::backend::{MemoryKind, Rows, Stream};
use crate::gpu::fill::Word;
use crate::timeline::{Activity, Span};
use crate::{Device, Result, check, cpu, failure};

/// How much of a copy between two vendors' GPUs is in host memory at a time.
const RELAY_BYTES: usize = 16 << 20;

/// Has a GPU carry out a transfer, and waits for it. That takes a queue, so the layer of queues
/// supplies this function. Its caller promises that the ranges are valid.
pub(crate) type BlockingGpuTransfer = unsafe fn(&'static Device, Transfer, &[u8]) -> Result<()>;

/// A copy or a fill whose ranges lie within their allocations.
#[derive(Clone, Copy)]
pub(crate) struct Transfer {
    pub to: usize,
    /// The source of a copy. A fill has a pattern instead.
    pub from: Option<usize>,
    /// The bytes of each row.
    pub size: usize,
    /// The fields of a [`Rows`], which as a whole would make every queued command larger.
    row_count: u32,
    pitches: [usize; 2],
    /// The GPU that has to do it; without one, the host does.
    pub gpu: Option<&'static Device>,
    /// Whether a range is in no GPU's allocation, so that a driver may hold up the caller.
    pub is_pageable: bool,
    /// The GPU that has the source, if it is another vendor's. The copy then goes through the host.
    pub foreign: Option<&'static Device>,
}

impl Transfer {
    /// A copy that was asked of `device`.
    pub fn copy(
        device: &'static Device,
        to: usize,
        from: usize,
        size: usize,
        rows: Rows,
    ) -> Result<Self> {
        let Rows { count: row_count, to_pitch, from_pitch } = rows;
        let ends = [
            allocation_of("destination", to, extent(size, row_count, to_pitch))?,
            allocation_of("source", from, extent(size, row_count, from_pitch))?,
        ];
        let [writer, reader] = ends.map(gpu_of);
        if let (Some(writer), Some(reader)) = (writer, reader)
            && writer != reader
        {
            // Not every pair of GPUs can, and the driver then copies through the host.
            _ = writer.driver()?.reach(reader.driver()?);
            _ = reader.driver()?.reach(writer.driver()?);
        }
        let gpu = writer.or(reader).or_else(|| holder(device, to)).or_else(|| holder(device, from));
        if gpu.is_some() && to != from && to.abs_diff(from) < size {
            return Err(failure!(
                InvalidArgument,
                "cannot copy {size} bytes from {from:#x} to {to:#x}: the ranges overlap in a \
                 GPU's memory; copy through a second allocation"
            ));
        }
        let is_pageable = !ends.iter().all(|end| end.is_some_and(|found| found.device.is_gpu()));
        let foreign = reader.filter(|r| gpu.is_some_and(|gpu| gpu.platform() != r.platform()));
        let size = if (to, to_pitch) == (from, from_pitch) { 0 } else { size };
        let pitches = [to_pitch, from_pitch];
        Ok(Self { to, from: Some(from), size, row_count, pitches, gpu, is_pageable, foreign })
    }

    /// A fill that was asked of `device`.
    pub fn fill(
        device: &'static Device,
        to: usize,
        pattern: &[u8],
        size: usize,
        rows: Rows,
    ) -> Result<Self> {
        if pattern.is_empty() || !size.is_multiple_of(pattern.len()) {
            return Err(failure!(
                InvalidSize,
                "cannot fill {size} bytes with a pattern of {}: the pattern must fit a whole \
                 number of times",
                pattern.len()
            ));
        }
        let (row_count, pitches) = (rows.count, [rows.to_pitch, 0]);
        let target = allocation_of("destination", to, extent(size, row_count, rows.to_pitch))?;
        let gpu = gpu_of(target).or_else(|| holder(device, to));
        Ok(Self {
            to,
            from: None,
            size,
            row_count,
            pitches,
            gpu,
            is_pageable: false,
            foreign: None,
        })
    }

    fn rows(&self) -> Rows {
        Rows { count: self.row_count, to_pitch: self.pitches[0], from_pitch: self.pitches[1] }
    }

    /// The bytes of all rows.
    pub fn bytes(&self) -> usize {
        self.size * self.row_count as usize
    }

    pub fn name(&self) -> &'static str {
        if self.from.is_some() { "copy" } else { "fill" }
    }

    /// How the timeline shows it.
    pub fn activity(&self) -> Activity {
        let place = |address| {
            allocation_at(address as *const u8).map_or("host", |it| &it.device.info().selector)
        };
        Activity::transfer(self.name(), self.bytes(), place(self.to), self.from.map(place))
    }

    /// Whether it is one operation of `device`, for which the host neither stages nor keeps data.
    pub fn needs_only(&self, device: &Device, pattern: &[u8]) -> bool {
        let is_simple = self.from.is_some() || Word::of(pattern, self.to).is_some();
        self.gpu == Some(device) && !self.is_pageable && self.foreign.is_none() && is_simple
    }

    /// Adds it to a stream that can do it.
    ///
    /// # Safety
    /// The ranges are valid until it is done.
    pub unsafe fn issue(&self, stream: &dyn Stream, pattern: &[u8]) -> Result<()> {
        // SAFETY: as the caller promises.
        self.checked(|own| unsafe { own.issue_unchecked(stream, pattern) })
    }

    /// Shows it to the checker, if that is on, which knows where the data of device memory is.
    #[inline]
    fn checked(&self, carry_out: impl FnOnce(&Self) -> Result<()>) -> Result<()> {
        if !check::is_on() || self.size == 0 {
            return carry_out(self);
        }
        let (size, rows, [to_pitch, from_pitch]) =
            (self.size, self.row_count as usize, self.pitches);
        let (to, from) = ((self.to, to_pitch), self.from.map(|from| (from, from_pitch)));
        let current = check::current();
        kernel_check::Transfer { to, from, size, rows }
            .run(current.as_ref().map(|it| &it.order), |to, from| {
                carry_out(&Self { to, from, ..*self })
            })
    }

    /// # Safety
    /// As for [`issue`](Self::issue).
    unsafe fn issue_unchecked(&self, stream: &dyn Stream, pattern: &[u8]) -> Result<()> {
        // SAFETY: as the caller promises.
        unsafe {
            match (self.from, self.row_count) {
                (Some(from), 1) => stream.copy(self.to, from, self.size),
                (None, 1) => stream.fill(self.to, pattern, self.size),
                (Some(from), _) => stream.copy_rows(self.to, from, self.size, self.rows()),
                (None, _) => stream.fill_rows(self.to, pattern, self.size, self.rows()),
            }
        }
    }

    /// Carries it out before returning.
    ///
    /// # Safety
    /// The ranges are valid.
    pub unsafe fn run(self, pattern: &[u8], on_gpu: BlockingGpuTransfer) -> Result<()> {
        // SAFETY: as the caller promises.
        self.checked(|own| unsafe { own.run_unchecked(pattern, on_gpu) })
    }

    /// # Safety
    /// As for [`run`](Self::run).
    unsafe fn run_unchecked(self, pattern: &[u8], on_gpu: BlockingGpuTransfer) -> Result<()> {
        let span = Span::start();
        let mut rows = self.rows().starts(self.to, self.from.unwrap_or(0));
        // SAFETY: the caller vouches for the ranges, and the host can reach them if no GPU is
        // needed.
        unsafe {
            match (self.gpu, self.from) {
                _ if self.size == 0 => return Ok(()),
                (Some(_), Some(_)) if self.foreign.is_some() => {
                    return rows.try_for_each(|(to, from)| self.relay(to, from, on_gpu));
                }
                (Some(gpu), _) => return on_gpu(gpu, self, pattern),
                (None, Some(_)) => rows.for_each(|(to, from)| cpu::copy(to, from, self.size)),
                (None, None) => rows.for_each(|(to, _)| cpu::fill(to, pattern, self.size)),
            }
        }
        span.end(|| self.activity());
        Ok(())
    }

    /// Copies one row through the host.
    ///
    /// # Safety
    /// The ranges are valid.
    unsafe fn relay(self, to: usize, from: usize, on_gpu: BlockingGpuTransfer) -> Result<()> {
        let mut buffer = vec![0u8; self.size.min(RELAY_BYTES)];
        let host = buffer.as_mut_ptr() as usize;
        for done in (0..self.size).step_by(RELAY_BYTES) {
            let size = RELAY_BYTES.min(self.size - done);
            for (gpu, to, from) in [(self.foreign, host, from + done), (self.gpu, to + done, host)]
            {
                let leg = Self {
                    to,
                    from: Some(from),
                    size,
                    row_count: 1,
                    gpu,
                    is_pageable: true,
                    foreign: None,
                    ..self
                };
                // SAFETY: one range is within the buffer, and the other within the caller's.
                unsafe { leg.run(&[], on_gpu) }?;
            }
        }
        Ok(())
    }
}

/// The bytes from the start of the first row to the end of the last. It saturates, which no range
/// can do.
fn extent(size: usize, rows: u32, pitch: usize) -> usize {
    pitch.saturating_mul(rows.saturating_sub(1) as usize).saturating_add(size)
}

/// Checks a range, and gives the allocation that holds it.
fn allocation_of(role: &str, start: usize, size: usize) -> Result<Option<Allocation>> {
    if size == 0 {
        return Ok(None);
    }
    if start == 0 {
        return Err(failure!(InvalidArgument, "the {role} of {size} bytes is a null pointer"));
    }
    let Some(end) = start.checked_add(size).filter(|_| size <= isize::MAX as usize) else {
        return Err(failure!(InvalidSize, "no {role} at {start:#x} can have {size} bytes"));
    };
    match allocation::first_in(start, end) {
        Some(found @ Allocation { base, .. }) if start < base || end > found.end() => {
            Err(failure!(
                InvalidSize,
                "the {role}, {size} bytes at {start:#x}, does not lie within the allocation of {} \
                 bytes at {base:#x}",
                found.size
            ))
        }
        found => Ok(found),
    }
}

/// The GPU whose own memory it is.
fn gpu_of(allocation: Option<Allocation>) -> Option<&'static Device> {
    let Allocation { device, kind, .. } = allocation?;
    (device.is_gpu() && kind != MemoryKind::Host).then_some(device)
}

/// `device`, if `address` is in memory that the program got from the device's driver itself.
fn holder(device: &'static Device, address: usize) -> Option<&'static Device> {
    device.driver.as_ref()?.holds(address).then_some(device)
}
