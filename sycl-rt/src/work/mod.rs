//! What a command does, once the addresses of its data are known.
//!
//! `command` fills a [`Work`] in, and `schedule` decides when it is issued. This module knows
//! nothing of dependencies.

mod constants;
mod hazards;
mod overlap;
mod profile;
mod region;
mod stream;

pub use constants::{Constants, ConstantsBuffer};
pub use hazards::MemoryUse;
pub use overlap::Overlap;
pub use profile::Profile;
pub use region::Region;
pub use stream::StreamBuffer;

use crate::error::Result;
use crate::shared::{Exception, Shared};
use hazards::Hazards;
use offload_rt::check::{self, BufferUse, Follows};
use offload_rt::{Geometry, Kernel, Ticket, now_ns, traced};
use profile::ProfileTime;
use std::sync::Arc;

const MOST_COPIED_CONSTANTS: usize = 1024;

pub type HostTask = Box<dyn FnMut() -> Option<Shared<Exception>> + Send>;
/// It takes a GPU's stream, and returns the exception if it threw one.
pub type NativeTask = Arc<dyn Fn(usize) -> Option<Shared<Exception>> + Send + Sync>;

#[derive(Default)]
pub enum Action {
    #[default]
    Nothing,
    Launch(Launch),
    Copy {
        to: Region,
        from: Region,
    },
    Fill(Region),
    Prefetch {
        address: usize,
        bytes: usize,
    },
    Replay(Arc<offload_rt::Graph>),
    Host(HostTask),
    /// A task that adds to a GPU's stream, and where its exception goes.
    Native(NativeTask, Arc<dyn Fn(Shared<Exception>) + Send + Sync>),
}

#[derive(Clone)]
pub struct Launch {
    pub kernel: Arc<Kernel>,
    pub geometry: Geometry,
    pub local_bytes: u64,
    /// Where in the arguments the address of the specialization constants goes.
    pub constants_at: Option<usize>,
}

/// A command's action and its data. Every address in it stays valid until the command is done: the
/// program is responsible for its own memory, and a buffer outlives its commands.
#[derive(Default)]
pub struct Work {
    pub action: Action,
    /// A kernel's arguments, or a fill's pattern.
    pub bytes: Vec<u8>,
    /// The contents of the specialization-constants buffer.
    pub constants: Vec<u8>,
    pub uses_scratch: bool,
    pub streams: Vec<StreamBuffer>,
    pub profile: Option<Arc<Profile>>,
    /// Set if it may run beside other commands of its queue. Only then is `hazards` filled in.
    pub overlap: Option<Arc<Overlap>>,
    pub hazards: Hazards,
    /// What `OLSYCL_CHECK=all` is told of it. Issuing it takes these.
    pub checked: (Follows, Vec<BufferUse>),
}

impl From<Action> for Work {
    fn from(action: Action) -> Self {
        Self { action, ..Self::default() }
    }
}

impl Work {
    /// A command that runs `task` on the host.
    pub fn on_host(mut task: impl FnMut() + Send + 'static) -> Self {
        Self::from(Action::Host(Box::new(move || {
            task();
            None
        })))
    }

    /// Empties it for reuse, keeping its vectors' capacity.
    pub fn clear(&mut self) {
        self.action = Action::Nothing;
        self.bytes.clear();
        self.constants.clear();
        self.uses_scratch = false;
        self.streams.clear();
        self.profile = None;
        self.overlap = None;
    }

    pub fn is_for_host(&self) -> bool {
        matches!(self.action, Action::Host(_))
    }

    /// Whether it uses the queue's scratch or constants memory, which is safe to share only among
    /// commands on one lane. A native command goes there too, since libraries take the stream from
    /// `get_native` of the queue.
    pub fn needs_first_lane(&self) -> bool {
        self.uses_scratch
            || matches!(
                self.action,
                Action::Launch(Launch { constants_at: Some(_), .. }) | Action::Native(..)
            )
    }

    /// Gives a kernel that reads specialization constants their address.
    #[inline]
    pub fn upload_constants(
        &mut self,
        lane: &offload_rt::Queue,
        constants: &mut ConstantsBuffer,
    ) -> Result<()> {
        if let Action::Launch(Launch { constants_at: Some(at), .. }) = self.action {
            let address = constants.upload(lane, &self.constants)? as u64;
            self.bytes.truncate(at);
            self.bytes.extend(address.to_ne_bytes());
            // This copy lets a hot kernel be compiled for the values: see `constants_offset`.
            self.bytes.extend(address.to_ne_bytes());
            self.bytes.extend(&self.constants[..self.constants.len().min(MOST_COPIED_CONSTANTS)]);
        }
        Ok(())
    }

    /// Validates a launch in advance, so that the submit can throw for a command that is issued
    /// later.
    pub fn check(&self) -> Result<()> {
        if let Action::Launch(launch) = &self.action {
            launch.kernel.check_launch(launch.geometry, launch.local_bytes)?;
        }
        Ok(())
    }

    /// Passes the command to `lane`, and returns the ticket of its last operation.
    #[inline]
    pub fn issue(
        &mut self,
        lane: &offload_rt::Queue,
        constants: &mut ConstantsBuffer,
    ) -> Result<Ticket> {
        if self.overlap.is_some() {
            return self.issue_overlapping(lane, constants);
        }
        if check::is_on() {
            return self.issue_checked(lane, constants);
        }
        self.issue_in_turn(lane, constants)
    }

    #[cold]
    fn issue_checked(
        &mut self,
        lane: &offload_rt::Queue,
        constants: &mut ConstantsBuffer,
    ) -> Result<Ticket> {
        let (follows, buffers) = std::mem::take(&mut self.checked);
        lane.as_one_command(follows, buffers, || self.issue_in_turn(lane, constants))?;
        Ok(lane.last())
    }

    #[inline(always)]
    fn issue_in_turn(
        &mut self,
        lane: &offload_rt::Queue,
        constants: &mut ConstantsBuffer,
    ) -> Result<Ticket> {
        for stream in &self.streams {
            stream.clear(lane)?;
        }
        self.upload_constants(lane, constants)?;
        self.note_time(lane)?;
        self.issue_action(lane)?;
        self.note_time(lane)?;
        for stream in self.streams.drain(..) {
            lane.complete(move || stream.print())?;
        }
        Ok(lane.last())
    }

    #[cold]
    fn issue_overlapping(
        &mut self,
        main: &offload_rt::Queue,
        constants: &mut ConstantsBuffer,
    ) -> Result<Ticket> {
        let overlap = self.overlap.take().expect("the caller has looked");
        let mut hazards = std::mem::take(&mut self.hazards);
        let is_known = !self.needs_first_lane()
            && self.streams.is_empty()
            && hazards.add_memory(&self.action, &self.bytes).is_some();
        let end =
            overlap.issue(main, is_known.then_some(&hazards), |lane| self.issue(lane, constants));
        self.hazards = hazards;
        end
    }

    #[inline]
    fn issue_action(&self, lane: &offload_rt::Queue) -> offload_rt::Result<()> {
        match &self.action {
            Action::Nothing | Action::Host(_) => Ok(()),
            Action::Launch(Launch { kernel, geometry, local_bytes, .. }) => {
                // SAFETY: the arguments were packed by the kernel's checked plan, and the program
                // vouches for what its kernel does with them.
                unsafe { traced::launch(lane, kernel, &self.bytes, *geometry, *local_bytes) }
                    .map(drop)
            }
            Action::Copy { to, from } => to.copy_pieces(from, |to, from, bytes, rows| {
                // SAFETY: a `Work`'s addresses are valid.
                unsafe { traced::copy_rows(lane, to as *mut u8, from as *const u8, bytes, rows) }
                    .map(drop)
            }),
            Action::Fill(to) => to.fill_pieces(|to, bytes, rows| {
                // SAFETY: a `Work`'s addresses are valid.
                unsafe { traced::fill_rows(lane, to as *mut u8, &self.bytes, bytes, rows) }
                    .map(drop)
            }),
            // SAFETY: as for each of its commands, and replays of one graph take turns.
            Action::Replay(graph) => unsafe { lane.replay(graph) }.map(drop),
            Action::Native(task, report) => {
                let (task, report, stream) = (task.clone(), report.clone(), lane.native_stream()?);
                lane.call_native(move || task(stream).into_iter().for_each(&*report)).map(drop)
            }
            Action::Prefetch { address, bytes } => {
                lane.prefetch(*address as *const u8, *bytes).map(drop)
            }
        }
    }

    #[inline]
    fn note_time(&self, lane: &offload_rt::Queue) -> Result<()> {
        if let Some(profile) = &self.profile {
            profile.note(ProfileTime::Device(lane.timestamp()?));
        }
        Ok(())
    }

    /// Runs the host task, and returns the exception if it threw one.
    pub fn run_on_host(&mut self) -> Option<Shared<Exception>> {
        let Action::Host(task) = &mut self.action else { return None };
        let note_time =
            || self.profile.iter().for_each(|times| times.note(ProfileTime::Host(now_ns())));
        note_time();
        let thrown = task();
        note_time();
        thrown
    }
}
