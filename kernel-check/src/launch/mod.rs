//! What the threads of one launch share.

mod layout;
mod target;

pub use target::{Global, Home, Target};

use crate::buffer::BufferUse;
use crate::history::{self, Deed, Launched, Moved, UNORDERED, verb};
use crate::kernel::{Kernel, Topic};
use crate::label::Label;
use crate::lock;
use crate::order::Command;
use crate::report::{self, Failure};
use crate::stamp::Serials;
use device_image::cpu_abi::Grid;
use layout::{Given, Layout};
use std::collections::BTreeMap;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, OnceLock};

/// More work-items than this share the entries of [`Launch::releases`], which only hides races.
const MOST_RELEASERS: u64 = 1 << 20;

/// The report of the first work-item that made one mistake.
struct Finding {
    index: u64,
    /// How many others its thread had by then.
    turn: usize,
    text: String,
}

#[derive(Default)]
pub struct Findings(BTreeMap<Topic, Finding>);

/// The kinds of finding for a wait that only part of a group reaches.
pub const WORK_GROUP: &str = "work-group";
pub const SUB_GROUP: &str = "sub-group";

impl Findings {
    /// `index` is the work-item's.
    pub fn add(&mut self, topic: Topic, index: u64, text: impl FnOnce() -> String) {
        let known = self.0.get(&topic);
        if known.is_none_or(|known| index < known.index) {
            let turn = known.map_or(self.0.len(), |known| known.turn);
            self.0.insert(topic, Finding { index, turn, text: text() });
        }
    }

    pub fn merge(&mut self, other: Self) {
        for (topic, finding) in other.0 {
            if self.0.get(&topic).is_none_or(|known| finding.index < known.index) {
                self.0.insert(topic, finding);
            }
        }
    }
}

pub struct Launch<'a> {
    pub kernel: &'a Kernel,
    pub grid: Grid,
    pub arguments: &'a [u8],
    pub layout: Layout,
    /// One for each private variable.
    pub private: Vec<Target>,
    pub group_items: usize,
    pub command: Option<u64>,
    pub own: Launched,
    /// The launches that it is not ordered with.
    pub rivals: Vec<Launched>,
    rival_transfers: Vec<Moved>,
    /// For each work-item and then for each group, the time before which its accesses have been
    /// published by an atomic or a fence.
    releases: OnceLock<Vec<AtomicU32>>,
    pub is_stopped: AtomicBool,
}

impl<'a> Launch<'a> {
    pub fn new(
        kernel: &'a Kernel,
        grid: Grid,
        (arguments, local_bytes): (&'a [u8], usize),
        command: Option<&Arc<Command>>,
        buffers: &[BufferUse],
    ) -> Result<Self, Failure> {
        let group_items: u64 = grid.group_size.iter().product();
        let (era, serials) = Serials::reserve(group_items * grid.count.iter().product::<u64>());
        let own = Launched { kernel: Arc::clone(&kernel.name), era, serials };
        let deed = std::iter::once(Deed::Launched(own.clone()));
        let (mut rivals, mut rival_transfers) = (Vec::new(), Vec::new());
        for rival in command.map(|command| history::rivals(command, deed)).unwrap_or_default() {
            match rival {
                Deed::Launched(launch) if launch.era == era => rivals.push(launch),
                Deed::Launched(_) => {}
                Deed::Moved(moved) => rival_transfers.push(moved),
            }
        }
        let has_rivals = command.is_some_and(|command| command.may_have_rivals());
        let command = command.map(|command| command.number);
        let mut layout =
            Layout::new(kernel, &Given { arguments, local_bytes, buffers, era, command })?;
        layout.spare_reads(&kernel.code, has_rivals);
        let private = kernel.code.private.iter().map(|variable| {
            let what =
                if variable.extents.is_empty() { "a private variable" } else { "a private array" };
            Target::new(
                Label::of_variable(variable, what),
                Home::Private,
                0,
                variable.size as usize,
            )
        });
        Ok(Self {
            kernel,
            grid,
            arguments,
            layout,
            private: private.collect(),
            group_items: group_items as usize,
            command,
            own,
            rivals,
            rival_transfers,
            releases: OnceLock::new(),
            is_stopped: AtomicBool::new(false),
        })
    }

    /// The work-items whose stamps in the program's own memory may conflict with this launch's.
    pub fn with_rivals(&self) -> Serials {
        let all = || self.rivals.iter().chain([&self.own]).map(|launch| launch.serials);
        let start = all().map(|serials| serials.start).min().unwrap_or(0);
        let end = all().map(|serials| serials.start + serials.count).max().unwrap_or(0);
        Serials { start, count: end - start }
    }

    /// Names the work-item with this index. Those of a group are numbered together.
    pub fn work_item(&self, index: u64) -> String {
        let Grid { count, group_size } = self.grid;
        let group = coordinates(index / self.group_items as u64, count);
        let local = coordinates(index % self.group_items as u64, group_size);
        let id = [0, 1, 2].map(|axis| group[axis] * group_size[axis] + local[axis]);
        self.kernel.work_item(id, [0, 1, 2].map(|axis| count[axis] * group_size[axis]))
    }

    fn release_entries<'b>(&self, all: &'b [AtomicU32], index: u64) -> [&'b AtomicU32; 2] {
        let (items, groups) = all.split_at(all.len() / 2);
        let at = |index: u64| (index % items.len() as u64) as usize;
        [&items[at(index)], &groups[at(index / self.group_items as u64)]]
    }

    /// Publishes what a work-item did before its time `own`, and its group before `synced`.
    pub fn release(&self, index: u64, own: u32, synced: u32) {
        let length = 2 * u64::from(self.own.serials.count).clamp(1, MOST_RELEASERS);
        let all = self.releases.get_or_init(|| (0..length).map(|_| AtomicU32::new(0)).collect());
        for (entry, time) in self.release_entries(all, index).into_iter().zip([own, synced]) {
            entry.fetch_max(time, SeqCst);
        }
    }

    /// Whether what a work-item did at `time` has been published.
    pub fn is_released(&self, index: u64, time: u32) -> bool {
        std::sync::atomic::fence(SeqCst);
        let entries = self.releases.get().map(|all| self.release_entries(all, index));
        entries.is_some_and(|entries| entries.iter().any(|entry| entry.load(SeqCst) > time))
    }

    /// Prints what is new among `findings`, and says whether there are any.
    pub fn report(&self, mut findings: Findings) -> bool {
        self.rival_transfers.iter().for_each(|moved| self.compare_with(moved, &mut findings));
        // A work-group's collective waits for each sub-group too.
        let topics = findings.0.keys().filter(|topic| topic.kind == WORK_GROUP);
        let collectives: Vec<_> = topics.map(|topic| topic.places).collect();
        findings
            .0
            .retain(|topic, _| topic.kind != SUB_GROUP || !collectives.contains(&topic.places));
        let mut all: Vec<_> = findings.0.into_iter().collect();
        // One mistake may cause the next, so they are listed as they happened.
        all.sort_by_key(|(_, it)| (it.index / self.group_items as u64, it.turn));
        let mut reported = lock(&self.kernel.reported);
        let has_errors = !all.is_empty();
        for (_, finding) in all.into_iter().filter(|(topic, _)| reported.insert(topic.clone())) {
            report::error(finding.text);
        }
        has_errors
    }

    fn compare_with(&self, moved: &Moved, findings: &mut Findings) {
        let Some((byte, stamp, writes)) = moved.conflict(&self.own) else { return };
        let (region, index) = (&moved.region, u64::from(stamp.serial() - self.own.serials.start));
        let mut targets = self.layout.targets.iter();
        let known = targets.find(|it| it.region().is_some_and(|own| Arc::ptr_eq(own, region)));
        let (label, pointer) = known.map_or_else(
            || (Label::described("an allocation"), region.start),
            |target| (target.label.clone(), target.pointer),
        );
        let topic =
            Topic { kind: UNORDERED, places: [stamp.place(), 0], name: Some(label.name.clone()) };
        findings.add(topic, index, || {
            format!(
                "{} {} {}, which {} {}, {UNORDERED}",
                self.kernel.subject(stamp.place(), &self.work_item(index)),
                verb(writes),
                label.at((region.start + byte).wrapping_sub(pointer) as isize),
                moved.by,
                verb(moved.writes)
            )
        });
    }
}

/// The place of `index` in a box of these `extents`, with x moving fastest.
pub fn coordinates(index: u64, [x, y, _]: [u64; 3]) -> [u64; 3] {
    [index % x, index / x % y, index / x / y]
}
