//! A block of memory as one pointer of a kernel may reach it.

use crate::buffer::BufferUse;
use crate::label::Label;
use crate::lock;
use crate::memory::{Kind, Region};
use crate::pages::Pages;
use crate::report::Failure;
use crate::settings::Switch;
use crate::stamp::ANY_TARGET;
use std::sync::Arc;

/// Where a target is.
#[derive(Clone)]
pub enum Home {
    /// In global memory. The addresses are the program's.
    Global(Global),
    /// In work-group memory, from whose start its addresses count.
    Local,
    /// In the argument buffer, likewise.
    Arguments,
    /// A private variable, which the code places.
    Private,
    /// Nowhere that the kernel may use, for this reason.
    Refused(&'static str),
    /// The pointer leads nowhere, so each address must be looked up.
    Unknown,
}

#[derive(Clone, Default)]
pub struct Global {
    /// The address that the shadow starts at.
    pub base: usize,
    /// Where the checker finds that byte.
    pub data: usize,
    pub cells: Option<Arc<Pages>>,
    pub states: Option<Arc<Pages>>,
    pub region: Option<Arc<Region>>,
}

#[derive(Clone)]
pub struct Target {
    pub label: Label,
    pub home: Home,
    /// The address that the label counts from.
    pub pointer: usize,
    pub start: usize,
    pub size: usize,
    pub is_read_only: bool,
    /// Whether only the label tells which of its bytes may be reached.
    pub has_gaps: bool,
    /// What stands for it in the state of a byte that was copied from it.
    pub number: u8,
}

impl Target {
    pub fn new(label: Label, home: Home, pointer: usize, size: usize) -> Self {
        let (is_read_only, has_gaps, number) = (false, false, ANY_TARGET);
        Self { label, home, pointer, start: pointer, size, is_read_only, has_gaps, number }
    }

    /// `command` is the launch's number, if it has one.
    pub fn in_region(
        label: Label,
        pointer: usize,
        region: Arc<Region>,
        (era, command): (u64, Option<u64>),
    ) -> Result<Self, Failure> {
        let (start, size, is_read_only) = (region.start, region.size, region.is_read_only);
        let home = match region.kind {
            _ if region.is_freed_for(command) => Home::Refused("points to memory that was freed"),
            Kind::Foreign => Home::Refused("points to a GPU's device memory"),
            _ => {
                let has_cells =
                    !is_read_only && (Switch::Races.is_on() || Switch::Dependencies.is_on());
                let cells = has_cells.then(|| region.cells.in_era(era)).transpose()?;
                let (data, states) = (region.data, lock(&region.states).clone());
                Home::Global(Global { base: start, data, cells, states, region: Some(region) })
            }
        };
        Ok(Self { start, is_read_only, ..Self::new(label, home, pointer, size) })
    }

    pub fn in_buffer(
        label: Label,
        pointer: usize,
        used: &BufferUse,
        era: u64,
    ) -> Result<Self, Failure> {
        let cells = Switch::Races.is_on().then(|| used.cells.in_era(era)).transpose()?;
        let (base, states, addresses) = (used.address, used.states.clone(), used.addresses());
        let home = Home::Global(Global { base, data: base, cells, states, region: None });
        Ok(Self { start: addresses.start, ..Self::new(label, home, pointer, addresses.len()) })
    }

    /// Memory that is taken on trust, and has no shadow.
    pub fn unwatched(label: Label, pointer: usize, size: usize) -> Self {
        let home = Home::Global(Global { base: pointer, data: pointer, ..Global::default() });
        Self::new(label, home, pointer, size)
    }

    pub fn region(&self) -> Option<&Arc<Region>> {
        if let Home::Global(global) = &self.home { global.region.as_ref() } else { None }
    }

    /// Leaves just the elements that its label reaches, if it knows their size.
    pub fn narrow(&mut self) {
        let Label { element: element @ 1.., dimensions, .. } = &self.label else { return };
        let linear = |index: fn(&crate::label::Dimension) -> usize| {
            let step = |sum: usize, it: &crate::label::Dimension| {
                sum.saturating_mul(it.length).saturating_add(index(it))
            };
            dimensions.iter().fold(0, step).saturating_mul(*element)
        };
        let first = linear(|it| it.offset);
        let last = linear(|it| it.offset.saturating_add(it.reached).saturating_sub(1));
        let is_empty = dimensions.iter().any(|it| it.reached == 0);
        let limit = self.start.saturating_add(self.size);
        let start = self.pointer.saturating_add(first).clamp(self.start, limit);
        let end = self.pointer.saturating_add(last).saturating_add(*element).clamp(start, limit);
        (self.start, self.size) = (start, if is_empty { 0 } else { end - start });
        self.has_gaps = dimensions.iter().skip(1).any(|it| it.reached != it.length);
    }
}
