//! One thread's share of a launch.
//!
//! [`fibres`] runs the work-items, on [`stacks`], and [`waits`] ends their barriers and collectives.
//! Their code calls [`hooks`]. [`access`] checks each address against its [`objects`], and has
//! [`races`] and [`taints`] look at the shadow. [`quick`] does all that for the commonest cases.

mod access;
mod fibres;
mod hooks;
mod objects;
mod quick;
mod races;
mod stacks;
mod taints;
mod waits;

use crate::kernel::Topic;
use crate::label::Label;
use crate::launch::{Findings, Launch, coordinates};
use crate::report::Failure;
use crate::stamp::{Serials, Stamp};
use corosensei::Yielder;
use device_image::checked::{Context, Tainted};
use fibres::Shared;
use objects::Objects;
use races::Clock;
use stacks::Stacks;
use std::ffi::c_void;
use std::ops::Range;
use std::ptr::null;
use taints::Origin;
use waits::Arrival;

/// A work-item that makes this many mistakes may be in a loop that they keep from ending.
const MOST_MISTAKES: u32 = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    New,
    Ready,
    Waiting,
    Returned,
}

/// One work-item of the current group.
struct Item {
    state: State,
    has_acquired: bool,
    time: u32,
    /// Its time at its latest wait.
    synced: u32,
    polls: u32,
    mistakes: u32,
    local: [u16; 3],
    /// The place in the group of its sub-group's first work-item.
    first_lane: u16,
    yielder: *const Yielder<(), ()>,
    /// Its latest variable, while it is suspended.
    private: *const c_void,
    arrival: Arrival,
    result: Tainted,
    origins: Vec<Origin>,
}

#[repr(C)]
pub struct Worker<'a> {
    /// It comes first, so that the hooks find the worker at the same address.
    context: Context,
    clock: Clock,
    /// Those of the whole launch.
    serials: Serials,
    launch: &'a Launch<'a>,
    /// The running work-item's place in its group.
    current: usize,
    /// The index in the launch of the group's first work-item.
    first_index: u64,
    items: Vec<Item>,
    objects: Objects,
    stacks: Stacks,
    /// What an atomic that was refused works on.
    scratch: u128,
    failure: Option<Failure>,
    pub findings: Findings,
}

// SAFETY: its pointers lead to what it or the launch owns, and no fibre is left between two runs.
unsafe impl Send for Worker<'_> {}

impl<'a> Worker<'a> {
    pub fn new(launch: &'a Launch<'a>) -> Result<Box<Self>, Failure> {
        let (kernel, size, objects) = (launch.kernel, launch.group_items, Objects::new(launch)?);
        let item = |index: usize| Item {
            state: State::New,
            has_acquired: false,
            time: 0,
            synced: 0,
            polls: 0,
            mistakes: 0,
            local: coordinates(index as u64, launch.grid.group_size).map(|at| at as u16),
            first_lane: (index - index % kernel.sub_group_size) as u16,
            yielder: null(),
            private: null(),
            arrival: Arrival::default(),
            result: Tainted::default(),
            origins: Vec::new(),
        };
        let none = Serials::default();
        Ok(Box::new(Self {
            context: Context {
                hooks: hooks::HOOKS,
                bindings: objects.bindings.as_ptr(),
                private: null(),
                stack_limit: 0,
                grid: launch.grid,
                group: [0; 3],
                local: [0; 3],
            },
            clock: Clock { stamp: Stamp(0), group: none, barrier: 0, sub_group: none, synced: 0 },
            serials: launch.own.serials,
            launch,
            current: 0,
            first_index: 0,
            items: (0..size).map(item).collect(),
            objects,
            stacks: Stacks::new(kernel, if kernel.needs_fibres { size } else { 1 })?,
            scratch: 0,
            failure: None,
            findings: Findings::default(),
        }))
    }

    /// Runs these units of the grid.
    ///
    /// # Safety
    /// The launch's arguments are its kernel's, and their buffers are valid.
    pub unsafe fn run(&mut self, units: Range<u64>) -> Result<(), Failure> {
        match self.launch.kernel.needs_fibres {
            true => Shared(self).run_on_fibres(units),
            false => Shared(self).run_in_turn(units),
        }
    }

    fn seek(&mut self, unit: u64) {
        self.context.group = coordinates(unit, self.launch.grid.count);
        self.first_index = unit * self.items.len() as u64;
    }

    #[inline(always)]
    fn begin_group(&mut self) {
        let start = self.serials.start.wrapping_add(self.first_index as u32);
        let group = Serials { start, count: self.items.len() as u32 };
        (self.clock.group, self.clock.barrier) = (group, 0);
        self.objects.begin_group(group);
    }

    #[inline(always)]
    fn next_group(&mut self) {
        self.first_index += self.items.len() as u64;
        let Context { group, grid, .. } = &mut self.context;
        for (index, count) in group.iter_mut().zip(grid.count) {
            *index += 1;
            if *index < count {
                break;
            }
            *index = 0;
        }
    }

    #[inline(always)]
    fn begin_item(&mut self, index: usize) {
        let item = &mut self.items[index];
        (item.state, item.has_acquired, item.private) = (State::Ready, false, null());
        (item.time, item.synced, item.polls, item.mistakes) = (0, 0, 0, 0);
        item.origins.clear();
        self.context.local = item.local.map(u64::from);
        self.switch_to(index);
    }

    #[inline(always)]
    fn switch_to(&mut self, index: usize) {
        let (item, group) = (&self.items[index], self.clock.group);
        let first_lane = u32::from(item.first_lane);
        let count = (self.launch.kernel.sub_group_size as u32).min(group.count - first_lane);
        self.clock.sub_group = Serials { start: group.start.wrapping_add(first_lane), count };
        self.clock.stamp = Stamp::new(group.start.wrapping_add(index as u32), item.time);
        (self.current, self.clock.synced, self.context.private) =
            (index, item.synced, item.private);
    }

    /// The running work-item's index in the launch.
    fn index(&self) -> u64 {
        self.first_index + self.current as u64
    }

    /// Notes a mistake of the running work-item at the topic's first place. `text` says what it does.
    fn find(
        &mut self,
        topic: (&'static str, [u32; 2], Option<&Label>),
        text: impl FnOnce() -> String,
    ) {
        self.find_at(topic.1[0], topic, text);
    }

    fn find_at(
        &mut self,
        place: u32,
        (kind, places, label): (&'static str, [u32; 2], Option<&Label>),
        text: impl FnOnce() -> String,
    ) {
        let (launch, index) = (self.launch, self.index());
        let topic = Topic { kind, places, name: label.map(|label| label.name.clone()) };
        self.findings.add(topic, index, || {
            format!("{} {}", launch.kernel.subject(place, &launch.work_item(index)), text())
        });
    }

    /// Ends the launch if the running work-item seems never to end.
    fn count_mistake(&mut self) {
        let item = &mut self.items[self.current];
        item.mistakes += 1;
        if item.mistakes > MOST_MISTAKES {
            self.stop(Failure::Reported);
        }
    }
}
