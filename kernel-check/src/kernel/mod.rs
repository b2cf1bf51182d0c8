//! A kernel's checked code, with all that its launches have in common.

mod captures;
mod name;

pub(crate) use captures::{Capture, Form};

use crate::label::{Label, Name};
use crate::memory::Registration;
use captures::Arguments;
use device_image::CompiledKernel;
use device_image::checked::{Code, Entry, Source};
use kernel_desc::{Iteration, KernelInfo, LaunchForm, Signature, readable_name};
use name::short_name;
use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

/// Checked code in memory.
pub struct Loaded<'a> {
    /// The kernel's entry point.
    pub entry: Entry,
    /// Its module's `LIST_VARIABLES`.
    pub list_variables: unsafe extern "C" fn(*mut usize),
    /// What the code generator said of it.
    pub compiled: &'a CompiledKernel,
    /// What it takes.
    pub signature: &'a Signature,
    /// Its descriptors, if they are known.
    pub info: Option<&'a KernelInfo>,
}

/// What tells one report of a kernel from another.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Topic {
    /// Any text that is the same for one kind of mistake.
    pub kind: &'static str,
    pub places: [u32; 2],
    pub name: Option<Name>,
}

/// What one of the code's sources is.
pub(crate) enum Slot {
    /// An index of [`Kernel::captures`].
    Capture(usize),
    /// These bytes of the argument buffer.
    Captured {
        offset: usize,
        size: usize,
        label: Label,
    },
    DynamicLocal,
    LocalEnd,
    Local {
        size: usize,
        label: Label,
    },
}

/// A kernel that runs in its checked form.
pub struct Kernel {
    pub(crate) name: Arc<str>,
    /// Where its lambda or functor is written.
    position: Option<String>,
    pub(crate) entry: Entry,
    pub(crate) code: Code,
    pub(crate) captures: Vec<Capture>,
    pub(crate) slots: Vec<Slot>,
    /// Whether its work-items may wait for each other, and so need a stack each.
    pub(crate) needs_fibres: bool,
    pub(crate) sub_group_size: usize,
    pub(crate) stack_bytes: usize,
    /// Whether its source counts the axes as SYCL does, and how many it has if that is known.
    axes: (bool, Option<usize>),
    pub(crate) reported: Mutex<BTreeSet<Topic>>,
    _variables: Vec<Arc<Registration>>,
}

impl Kernel {
    /// Gives nothing if the code is not the checked form.
    ///
    /// # Safety
    /// The functions are that code's, and stay loaded for as long as the result lives.
    pub unsafe fn new(loaded: &Loaded) -> Option<Self> {
        let Loaded { compiled, signature, info, .. } = *loaded;
        let code = Code::clone(compiled.tuning.checked.as_ref()?);
        let mut addresses = vec![0; code.variables.len()];
        // SAFETY: it stores one address for each variable.
        unsafe { (loaded.list_variables)(addresses.as_mut_ptr()) };
        let variables = addresses.into_iter().zip(&code.variables);
        let variables =
            variables.filter_map(|(at, it)| Registration::of_variable(at, it)).collect();

        let arguments = Arguments::new(signature, info);
        let mut captures = arguments.pointers();
        let slots = code.sources.iter().map(|source| slot_of(source, &arguments, &mut captures));
        let slots = slots.collect();
        let dimensions = info.and_then(|info| match info.launch? {
            LaunchForm::Task => Some(0),
            LaunchForm::Range { dimensions } | LaunchForm::NdRange { dimensions } => {
                Some(dimensions)
            }
            _ => None,
        });
        let is_range = signature.iteration == Iteration::Range;
        let position = info.and_then(|info| info.position.as_ref());
        Some(Self {
            name: short_name(&readable_name(&signature.name)).into(),
            position: position.map(|it| format!("{}:{}", it.file, it.line)),
            entry: loaded.entry,
            captures,
            slots,
            needs_fibres: !is_range && (!code.waits.is_empty() || compiled.may_wait != Some(false)),
            code,
            sub_group_size: compiled.sub_group_size.max(1) as usize,
            stack_bytes: compiled.stack_bytes.unwrap_or(0) as usize,
            axes: (info.is_some(), dimensions),
            reported: Mutex::default(),
            _variables: variables,
        })
    }

    /// Whether it has descriptors.
    pub(crate) fn is_sycl(&self) -> bool {
        self.axes.0
    }

    /// Such as " at blur.cpp:31:7", or nothing if the place is unknown.
    pub(crate) fn at(&self, place: u32) -> String {
        let known = self.code.places.get(place as usize).filter(|text| !text.is_empty());
        known.map_or(String::new(), |text| format!(" at {text}"))
    }

    /// Such as "work-item (63, 0)", in a launch with these `extents`. Both have x first.
    pub(crate) fn work_item(&self, id: [u64; 3], extents: [u64; 3]) -> String {
        let used = || extents.iter().rposition(|extent| *extent > 1).map_or(1, |last| last + 1);
        let (is_sycl, dimensions) = self.axes;
        let count = dimensions.unwrap_or(0).clamp(used(), 3);
        let mut parts = Vec::from_iter(id[..count].iter().map(u64::to_string));
        if is_sycl {
            parts.reverse();
        }
        format!("work-item ({})", parts.join(", "))
    }

    /// How a report of something that `work_item` does at `place` starts.
    pub(crate) fn subject(&self, place: u32, work_item: &str) -> String {
        let at = match &self.position {
            Some(position) if place == 0 => format!(" ({position})"),
            _ => self.at(place),
        };
        match self.axes {
            (_, Some(0)) => format!("kernel `{}`{at}", self.name),
            _ => format!("kernel `{}`{at}, {work_item},", self.name),
        }
    }
}

fn slot_of(source: &Source, arguments: &Arguments, captures: &mut Vec<Capture>) -> Slot {
    match source {
        &Source::Pointer(offset) => {
            let known = captures.iter().position(|capture| capture.offset == offset as usize);
            Slot::Capture(known.unwrap_or_else(|| {
                captures.push(arguments.pointer_at(offset as usize));
                captures.len() - 1
            }))
        }
        Source::Captured(offset, variable) => {
            let (offset, size) = (*offset as usize, variable.size as usize);
            Slot::Captured { offset, size, label: arguments.bytes_at(offset, variable.size) }
        }
        Source::DynamicLocal => Slot::DynamicLocal,
        Source::LocalEnd => Slot::LocalEnd,
        Source::Local(variable) => Slot::Local {
            size: variable.size as usize,
            label: Label::of_variable(variable, "a work-group variable"),
        },
    }
}
