//! The objects that code passes with its addresses, and how one is found from an address alone.

use super::Worker;
use crate::label::Label;
use crate::launch::{Global, Home, Launch, Target};
use crate::memory::{Kind, Region};
use crate::pages::Pages;
use crate::report::Failure;
use crate::settings::Switch;
use crate::stamp::{Cell, Cells, Serials, WRITTEN};
use device_image::checked::{Binding, OBJECT_BYTES};
use std::collections::BTreeMap;
use std::ptr::{null, null_mut};

/// A target as one thread sees it. Its first members are all that most accesses need.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Object {
    pub start: usize,
    /// The bytes from `start` that can be read, and written, with no further test.
    pub readable: usize,
    pub writable: usize,
    /// Where the checker finds the byte at `start`.
    pub data: *mut u8,
    /// The state of that byte, or null if all count as written.
    pub states: *mut u8,
    /// Null if races do not matter.
    pub cells: *const Cell,
    /// The distance of `start` from the first cell's word.
    pub phase: usize,
    /// The work-items whose stamps matter.
    pub watched: Serials,
    /// The address that the label counts from.
    pub pointer: usize,
    pub target: *const Target,
    /// For a private variable, the one that was declared before it.
    pub earlier: *const Object,
}

const _: () = assert!(size_of::<Object>() as u64 <= OBJECT_BYTES);

impl Object {
    fn new(target: &Target, base: usize) -> Self {
        let start = base.wrapping_add(target.start);
        let is_plain = !target.has_gaps && !matches!(target.home, Home::Refused(_) | Home::Unknown);
        let readable = if is_plain { target.size } else { 0 };
        Self {
            start,
            readable,
            writable: if target.is_read_only { 0 } else { readable },
            data: start as *mut u8,
            states: null_mut(),
            cells: null(),
            phase: 0,
            watched: Serials::default(),
            pointer: base.wrapping_add(target.pointer),
            target,
            earlier: null(),
        }
    }

    fn with_shadow(self, phase: usize, states: Option<&Pages>, cells: Option<&Pages>) -> Self {
        let states = states.map_or(null_mut(), |it| (it.address + phase) as *mut u8);
        Self { phase, states, cells: cells.map_or(null(), |it| it.address as *const Cell), ..self }
    }

    fn global(target: &Target, global: &Global, launch: &Launch) -> Self {
        let phase = target.start - global.base;
        let cells = global.cells.as_deref().filter(|_| launch.own.serials.count > 0);
        let is_programs = global.region.as_ref().is_some_and(|region| region.is_programs());
        let watched = if is_programs { launch.with_rivals() } else { launch.own.serials };
        let object = Self::new(target, 0).with_shadow(phase, global.states.as_deref(), cells);
        Self { data: (global.data + phase) as *mut u8, watched, ..object }
    }

    pub fn target<'a>(&self) -> &'a Target {
        // SAFETY: targets belong to the launch or to its worker, and objects do not outlive those.
        unsafe { &*self.target }
    }

    pub fn distance(&self, address: usize) -> isize {
        address.wrapping_sub(self.pointer) as isize
    }

    fn holds(&self, address: usize) -> bool {
        address.wrapping_sub(self.start) < self.target().size
    }
}

/// A target that no argument leads to.
struct Found {
    _target: Box<Target>,
    object: Object,
}

/// One thread's memory for a launch.
pub struct Objects {
    pub arguments: Pages,
    local: Pages,
    local_states: Option<Pages>,
    _local_cells: Option<Pages>,
    /// One for each of the launch's targets.
    bound: Vec<Object>,
    pub bindings: Vec<Binding>,
    /// By the start of each one's reach.
    found: BTreeMap<usize, Box<Found>>,
    unknown: Box<Found>,
    /// The stacks and the argument buffer, where no variable is known.
    unwatched: Box<Found>,
}

impl Found {
    fn new(target: Target, launch: &Launch) -> Box<Self> {
        let target = Box::new(target);
        let object = match &target.home {
            Home::Global(global) => Object::global(&target, global, launch),
            _ => Object::new(&target, 0),
        };
        Box::new(Self { _target: target, object })
    }
}

impl Objects {
    pub fn new(launch: &Launch) -> Result<Self, Failure> {
        let (layout, given) = (&launch.layout, launch.arguments);
        let (arguments, local) = (Pages::zeroed(given.len())?, Pages::zeroed(layout.local_bytes)?);
        let shadow = |is_on: bool, bytes| is_on.then(|| Pages::zeroed(bytes)).transpose();
        let local_states = shadow(Switch::Unwritten.is_on(), layout.local_bytes)?;
        let has_cells = Switch::Races.is_on() && launch.own.serials.count > 0;
        let local_cells = shadow(has_cells, Cells::room_for(layout.local_bytes))?;
        let object = |target: &Target| match &target.home {
            Home::Global(global) => Object::global(target, global, launch),
            Home::Local => Object::new(target, local.address).with_shadow(
                target.start,
                local_states.as_ref(),
                local_cells.as_ref(),
            ),
            Home::Arguments => Object::new(target, arguments.address),
            _ => Object::new(target, 0),
        };
        let bound: Vec<Object> = layout.targets.iter().map(object).collect();
        // SAFETY: the pages are new, and as large as the arguments.
        let own =
            unsafe { std::slice::from_raw_parts_mut(arguments.address as *mut u8, given.len()) };
        own.copy_from_slice(given);
        for (capture, object) in launch.kernel.captures.iter().zip(&bound) {
            let word = own.get_mut(capture.offset..).and_then(<[u8]>::first_chunk_mut);
            word.into_iter().for_each(|word| *word = object.pointer.to_ne_bytes());
        }
        let binding = |&index: &usize| Binding {
            object: (&raw const bound[index]).cast(),
            address: bound[index].pointer,
        };
        let unknown = Target::new(Label::described("a pointer"), Home::Unknown, 0, 0);
        let unwatched = Target::unwatched(Label::described("memory"), 0, isize::MAX as usize);
        Ok(Self {
            bindings: layout.bound.iter().map(binding).collect(),
            arguments,
            local,
            local_states,
            _local_cells: local_cells,
            bound,
            found: BTreeMap::new(),
            unknown: Found::new(unknown, launch),
            unwatched: Found::new(Target { home: Home::Private, ..unwatched }, launch),
        })
    }

    /// Gives a new group of these work-items fresh memory.
    pub fn begin_group(&mut self, group: Serials) {
        if self.local.bytes == 0 {
            return;
        }
        self.local_states.iter().for_each(|states| states.fill(0, states.bytes, 0));
        let is_local = |object: &&mut Object| matches!(object.target().home, Home::Local);
        self.bound.iter_mut().filter(is_local).for_each(|object| object.watched = group);
    }
}

impl Worker<'_> {
    /// # Safety
    /// `room` has space for an object, and `address` for twice the variable.
    pub unsafe fn declare(&mut self, room: *mut Object, address: usize, index: usize) {
        let target = &self.launch.private[index];
        let (data, earlier) = (address as *mut u8, self.context.private.cast());
        // SAFETY: as the caller promises.
        unsafe {
            let states = data.add(target.size);
            data.write_bytes(0, target.size);
            states.write_bytes(WRITTEN, target.size);
            room.write(Object { states, earlier, ..Object::new(target, address) });
        }
        self.context.private = room.cast();
    }

    fn private_at(&self, address: usize, slack: usize) -> Option<*const Object> {
        // SAFETY: the list holds the variables of the running work-item's live frames.
        let object = |each: *const Object| unsafe { each.as_ref() };
        std::iter::successors(object(self.context.private.cast()), |each| object(each.earlier))
            .find(|each| address.wrapping_sub(each.start) < each.readable + slack)
            .map(std::ptr::from_ref)
    }

    /// The object for a pointer whose origin the code does not know. If there is any doubt it is
    /// the unknown one, with which each address is looked up.
    pub fn resolve(&mut self, pointer: usize, is_variable: bool) -> *const Object {
        let unknown = &raw const self.objects.unknown.object;
        if self.stacks.holds(pointer) {
            return self.private_at(pointer, 1).unwrap_or(unknown);
        }
        if pointer == 0 {
            return unknown;
        }
        // It may also be the end of what comes before.
        let is_candidate = |each: &&Object| each.pointer == pointer || each.holds(pointer - 1);
        let mut candidates = self.objects.bound.iter().filter(is_candidate);
        if let (Some(only), None) = (candidates.next(), candidates.next())
            && only.pointer == pointer
            && self.launch.kernel.is_sycl()
        {
            return only;
        }
        let is_sure = |it: &Object| {
            is_variable || it.target().region().is_none_or(|it| it.reach.len() > it.size)
        };
        self.in_region(pointer).filter(|it| is_sure(it)).map_or(unknown, std::ptr::from_ref)
    }

    /// An object for the whole of the region that `address` belongs to, unless that is a buffer's.
    fn in_region(&mut self, address: usize) -> Option<&Object> {
        let launch = self.launch;
        let is_known = |it: &Found| {
            it.object.target().region().is_some_and(|region| region.reach.contains(&address))
        };
        let known = self.objects.found.range(..=address).next_back().filter(|(_, it)| is_known(it));
        if let Some((&key, _)) = known {
            return Some(&self.objects.found[&key].object);
        }
        let is_buffer = |it: &Object| {
            matches!(&it.target().home, Home::Global(Global { region: None, .. }))
                && it.holds(address)
        };
        if self.objects.bound.iter().any(is_buffer) {
            return None;
        }
        let region = Region::at(address)?;
        let mut captures = launch.layout.targets.iter().filter(|it| it.label.dimensions.is_empty());
        let captured = captures.find(|it| it.region().is_some_and(|it| it.start == region.start));
        let (label, pointer) = match (captured, &region.label, region.kind) {
            (Some(capture), ..) => (capture.label.clone(), capture.pointer),
            (_, Some(own), _) => (own.clone(), region.start),
            (.., Kind::Heap) => (Label::described("a block from malloc"), region.start),
            _ => (Label::described("an allocation"), region.start),
        };
        let key = region.reach.start;
        let target = Target::in_region(label, pointer, region, (launch.own.era, launch.command));
        let found = Found::new(target.unwrap_or_else(|failure| self.stop(failure)), launch);
        // Code may still hold an earlier object with this key, which is then as good.
        Some(&self.objects.found.entry(key).or_insert(found).object)
    }

    /// The object that holds `address`, preferring one that allows the access.
    pub fn locate(&mut self, address: usize, writes: bool) -> Option<*const Object> {
        let objects = &self.objects;
        if self.stacks.holds(address) {
            return self.private_at(address, 0).or(Some(&raw const objects.unwatched.object));
        }
        if address.wrapping_sub(objects.arguments.address) < objects.arguments.bytes {
            return Some(&raw const objects.unwatched.object);
        }
        let holders = objects.bound.iter().filter(|each| each.holds(address));
        let rank = |it: &&Object| {
            let target = it.target();
            let reaches = !target.has_gaps || target.label.reaches(it.distance(address));
            (reaches, !(writes && target.is_read_only), it.start.saturating_add(target.size))
        };
        if let Some(best) = holders.max_by_key(rank) {
            return Some(best);
        }
        // What is just past the end of a work-group array belongs to that.
        let is_local = address.wrapping_sub(objects.local.address) < objects.local.bytes;
        let before = objects.bound.iter().filter(|it| is_local && it.start <= address);
        let nearest = before.max_by_key(|it| it.start).map(std::ptr::from_ref);
        nearest.or_else(|| self.in_region(address).map(std::ptr::from_ref))
    }
}
