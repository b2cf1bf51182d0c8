//! Compiles an image's other kernels while the program waits for one of them.
//!
//! A job starts only during such a wait, and only on an idle processor. So the guesses take little
//! from kernels that run, and their cost is bounded by the time that was spent waiting anyway.

use crate::sync::{Mutex, lock};
use crate::timeline::{Activity, Span};
use crate::{fork, thread};
use codegen_client::{CodegenError, JobResult, Processors};
use device_image::job::Compile;
use device_image::version::Version;
use device_image::{Image, Kernel, LazyImage};
use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Condvar, PoisonError};
use std::time::Duration;

/// No more is guessed while this many results are unclaimed.
const MOST_UNCLAIMED: usize = 64;
/// How often a thread looks for an idle processor.
const PATIENCE: Duration = Duration::from_millis(1);
/// How long a thread stays for the program's next wait.
const LINGER: Duration = Duration::from_millis(100);

/// The version in which a kernel will probably be needed, after another was needed in this one.
/// `None` if it needs no compile of its own.
pub(super) type Guess = Box<dyn Fn(&Kernel, &Version) -> Option<Version> + Send + Sync>;

pub(super) struct Ahead {
    images: Arc<[Arc<LazyImage>]>,
    image: Arc<Image>,
    device: &'static str,
    guess: Guess,
    /// Each kernel's place in the image.
    places: HashMap<String, usize>,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    /// The places of the kernels that nobody has begun.
    untouched: BTreeSet<usize>,
    /// By the kernel's place, each guess, and its result once it has one.
    guesses: HashMap<usize, (Version, Option<JobResult>)>,
    /// What the program asked for last, and that kernel's place.
    latest: Option<(Compile, usize)>,
    /// Whether it goes through the image from the end.
    is_descending: bool,
    /// How many of the program's threads are waiting.
    waiting: usize,
    /// How many jobs are running, whoever for.
    running: usize,
    threads: usize,
}

impl Ahead {
    pub fn new(
        images: Arc<[Arc<LazyImage>]>,
        device: &'static str,
        guess: Guess,
    ) -> Result<Arc<Self>, CodegenError> {
        let image = Arc::clone(images[0].whole()?);
        // From now on no job reads the bytes of a library, which may be closed at any time.
        images.iter().try_for_each(|image| image.stored().map(drop))?;
        let places = image.kernels.iter().map(|kernel| kernel.signature.name.clone()).zip(0..);
        let state = State { untouched: (0..image.kernels.len()).collect(), ..State::default() };
        let (places, state, changed) = (places.collect(), Mutex::new(state), Condvar::new());
        Ok(Arc::new(Self { images, image, device, guess, places, state, changed }))
    }

    /// Gives code for the one kernel of `job`: of a guessed version that `serves`, or of the job's.
    pub fn compile(
        self: &Arc<Self>,
        job: &Compile,
        serves: impl Fn(&Version) -> bool,
    ) -> Result<(Version, JobResult), CodegenError> {
        let place = self.places[&job.kernels[0]];
        let mut state = lock(&self.state);
        state.untouched.remove(&place);
        if let Some((_, before)) = state.latest.replace((job.clone(), place)) {
            state.is_descending = place < before;
        }
        state.waiting += 1;
        self.recruit(&mut state);
        let result = loop {
            match state.guesses.get(&place).filter(|(version, _)| serves(version)) {
                Some((_, None)) => {
                    state = self.changed.wait(state).unwrap_or_else(PoisonError::into_inner);
                }
                Some(_) => {
                    let (version, result) = state.guesses.remove(&place).expect("it was found");
                    break Ok((version, result.expect("it has a result")));
                }
                None => {
                    state.guesses.remove(&place);
                    state.running += 1;
                    drop(state);
                    let result = codegen_client::compile(&self.images, job);
                    state = lock(&self.state);
                    state.running -= 1;
                    break result.map(|result| (job.version.clone(), result));
                }
            }
        };
        state.waiting -= 1;
        result
    }

    /// Whether a kernel has been guessed and not yet claimed.
    pub fn has_guessed(&self, kernel: &str) -> bool {
        self.places.get(kernel).is_some_and(|place| lock(&self.state).guesses.contains_key(place))
    }

    fn recruit(self: &Arc<Self>, state: &mut State) {
        self.changed.notify_all();
        let most = Processors::get().count;
        // Until it has a queue, a program may still fork, and its child could not after a thread.
        let wanted = if most > 1 && fork::excludes_children() { most } else { 0 };
        while state.threads < wanted.min(state.untouched.len()) {
            let ahead = Arc::clone(self);
            if thread::spawn_small("olsycl-ahead", move || ahead.work()).is_err() {
                return;
            }
            state.threads += 1;
        }
    }

    fn work(&self) {
        let processors = Processors::get();
        let mut state = lock(&self.state);
        while !state.untouched.is_empty() && state.guesses.len() < MOST_UNCLAIMED {
            let is_wanted = state.waiting > 0 && state.running < processors.count;
            if !is_wanted || !processors.has_idle_one() {
                let waited =
                    self.changed.wait_timeout(state, if is_wanted { PATIENCE } else { LINGER });
                let (woken, timeout) = waited.unwrap_or_else(PoisonError::into_inner);
                state = woken;
                if timeout.timed_out() && state.waiting == 0 {
                    break;
                }
                continue;
            }
            let Some((job, place)) = self.choose(&mut state) else { continue };
            state.guesses.insert(place, (job.version.clone(), None));
            state.running += 1;
            drop(state);
            let span = Span::start();
            // A failure is reported if the program ever needs the kernel.
            let result =
                codegen_client::compile(&self.images, &job).ok().filter(|it| !it.was_cached);
            if result.is_some() {
                span.end(|| Activity::compile_ahead(&job.kernels[0], self.device));
            }
            state = lock(&self.state);
            state.running -= 1;
            match state.guesses.get_mut(&place) {
                Some((_, slot)) if result.is_some() => *slot = result,
                _ => drop(state.guesses.remove(&place)),
            }
            self.changed.notify_all();
        }
        state.threads -= 1;
    }

    /// Takes the next kernel in the direction in which the program is going.
    fn choose(&self, state: &mut State) -> Option<(Compile, usize)> {
        let (latest, from) = state.latest.as_ref()?;
        let below = state.untouched.range(..from).next_back();
        let above = state.untouched.range(from..).next();
        let place = *if state.is_descending { below.or(above) } else { above.or(below) }?;
        state.untouched.remove(&place);
        let kernel = &self.image.kernels[place];
        let (kernels, version) =
            (vec![kernel.signature.name.clone()], (self.guess)(kernel, &latest.version)?);
        Some((Compile { kernels, version, ..latest.clone() }, place))
    }
}
