//! Makes a target of each pointer and variable of a launch, and lays out its work-group memory.

use super::target::{Home, Target};
use crate::buffer::BufferUse;
use crate::kernel::{Capture, Form, Kernel, Slot};
use crate::label::{Dimension, Label};
use crate::lock;
use crate::memory::{Capturer, Kind, Region};
use crate::pages::ALIGN;
use crate::report::Failure;
use crate::stamp::ANY_TARGET;
use device_image::checked::Code;
use std::sync::Arc;

pub struct Layout {
    /// First those of the kernel's captures, in their order.
    pub targets: Vec<Target>,
    /// For each of the code's sources, its index among the targets.
    pub bound: Vec<usize>,
    pub local_bytes: usize,
}

/// What one launch is given.
pub struct Given<'a> {
    pub arguments: &'a [u8],
    pub local_bytes: usize,
    pub buffers: &'a [BufferUse],
    pub era: u64,
    pub command: Option<u64>,
}

impl Given<'_> {
    fn word(&self, offset: usize) -> usize {
        let bytes = self.arguments.get(offset..).and_then(<[u8]>::first_chunk);
        bytes.map_or(0, |bytes| usize::from_ne_bytes(*bytes))
    }

    /// The label of an accessor, whose ranges follow its pointer.
    fn shaped(&self, capture: &Capture, count: usize) -> Label {
        let field =
            |index: usize, at: usize| self.word(capture.offset + 8 * (1 + index * count + at));
        let dimension =
            |at| Dimension { reached: field(0, at), length: field(1, at), offset: field(2, at) };
        Label { dimensions: (0..count).map(dimension).collect(), ..capture.label.clone() }
    }

    fn global(&self, capture: &Capture) -> Result<Target, Failure> {
        let pointer = self.word(capture.offset);
        let label = match capture.form {
            Form::Accessor(count) => self.shaped(capture, count),
            _ => capture.label.clone(),
        };
        let is_pointer = capture.form == Form::Pointer;
        // Of sub-buffers that start together, the accessor's own ranges say which is meant.
        let buffers = self.buffers.iter().filter(|it| it.addresses().contains(&pointer));
        let buffer = buffers.max_by_key(|it| it.addresses().end);
        // One variable may start where the one that a pointer belongs to ends.
        let region = Region::at(pointer).filter(|it| !is_pointer || it.kind != Kind::Variable);
        let is_usm = is_pointer && region.as_ref().is_some_and(|it| it.is_programs());
        let mut target = match (buffer.filter(|_| !is_usm), region) {
            (Some(buffer), _) => Target::in_buffer(label, pointer, buffer, self.era)?,
            (_, Some(region)) => {
                Target::in_region(label, pointer, region, (self.era, self.command))?
            }
            _ if is_pointer || pointer == 0 => Target::new(label, Home::Unknown, pointer, 0),
            // A graph has recorded the address of a buffer in the program's own memory.
            _ => Target::unwatched(
                label,
                pointer,
                isize::MAX as usize - pointer.min(isize::MAX as usize),
            ),
        };
        if matches!(capture.form, Form::Accessor(_)) {
            target.narrow();
        }
        target.is_read_only |= capture.is_read_only;
        Ok(target)
    }
}

impl Layout {
    pub fn new(kernel: &Kernel, given: &Given) -> Result<Self, Failure> {
        let is_local = |it: &&Capture| matches!(it.form, Form::Local | Form::LocalAccessor(_));
        let mut starts: Vec<usize> =
            kernel.captures.iter().filter(is_local).map(|it| given.word(it.offset)).collect();
        starts.sort_unstable();
        starts.dedup();
        // Without descriptors, a kernel may know how its pointers lie to each other.
        let is_one_block = !kernel.is_sycl();
        let gap = if is_one_block { 0 } else { ALIGN };
        let dynamic_bytes = given.local_bytes + gap * starts.len();

        let mut targets = Vec::new();
        for capture in &kernel.captures {
            if !is_local(&capture) {
                targets.push(given.global(capture)?);
                continue;
            }
            let offset = given.word(capture.offset).min(given.local_bytes);
            let rank = starts.partition_point(|start| *start < offset);
            let end =
                starts.get(rank + 1).map_or(given.local_bytes, |it| given.local_bytes.min(*it));
            let mut target =
                Target::new(capture.label.clone(), Home::Local, offset + gap * rank, end - offset);
            if let Form::LocalAccessor(count) = capture.form {
                target.label = given.shaped(capture, count);
                target.narrow();
            }
            target.is_read_only = capture.is_read_only;
            targets.push(target);
        }
        note_capturers(kernel, &targets);

        let mut layout = Self { targets, bound: Vec::new(), local_bytes: dynamic_bytes };
        kernel.slots.iter().for_each(|slot| layout.bind(slot, dynamic_bytes));
        for (slot, index) in kernel.slots.iter().zip(&layout.bound) {
            if matches!(slot, Slot::LocalEnd) {
                let end = &mut layout.targets[*index];
                (end.pointer, end.start) = (layout.local_bytes, layout.local_bytes);
            }
        }
        layout.targets.iter_mut().zip(1..ANY_TARGET).for_each(|(it, number)| it.number = number);
        Ok(layout)
    }

    /// Drops the cells of what the kernel only reads, in which its work-items cannot race. With
    /// `has_rivals`, other commands still may.
    pub fn spare_reads(&mut self, code: &Code, has_rivals: bool) {
        let cells_of = |target: &Target| match &target.home {
            Home::Global(global) => global.cells.as_ref().map(Arc::as_ptr),
            _ => None,
        };
        let written = || code.written.iter().map(|source| &self.targets[self.bound[*source]]);
        if code.writes_elsewhere || written().any(|it| matches!(it.home, Home::Unknown)) {
            return;
        }
        let kept: Vec<_> = written().map(cells_of).collect();
        for target in &mut self.targets {
            let is_contested = has_rivals && target.region().is_some_and(|it| it.is_programs());
            if !is_contested
                && !kept.contains(&cells_of(target))
                && let Home::Global(global) = &mut target.home
            {
                global.cells = None;
            }
        }
    }

    fn bind(&mut self, slot: &Slot, dynamic_bytes: usize) {
        let dynamic = || Label::described("dynamic work-group memory");
        let target = match slot {
            Slot::Capture(index) => return self.bound.push(*index),
            Slot::Captured { offset, size, label } => {
                Target::new(label.clone(), Home::Arguments, *offset, *size)
            }
            Slot::DynamicLocal => Target::new(dynamic(), Home::Local, 0, dynamic_bytes),
            Slot::LocalEnd => Target::new(dynamic(), Home::Local, 0, 0),
            Slot::Local { size, label } => {
                let start = (self.local_bytes + 1).next_multiple_of(ALIGN);
                self.local_bytes = start + size;
                Target::new(label.clone(), Home::Local, start, *size)
            }
        };
        self.bound.push(self.targets.len());
        self.targets.push(target);
    }
}

/// Has the host's reports name each allocation as the kernel does.
fn note_capturers(kernel: &Kernel, targets: &[Target]) {
    for target in targets.iter().rev() {
        if let Some(region) = target.region() {
            let (kernel, label) = (Arc::clone(&kernel.name), target.label.clone());
            *lock(&region.capturer) = Some(Capturer { kernel, label });
        }
    }
}
