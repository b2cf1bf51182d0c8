//! Gets the versions of one kernel, from the cache or from the code generator.

use super::code::ProgramImages;
use crate::Result;
use crate::thread::affinity::unpinned;
use crate::timeline::{Activity, Span};
use crate::versions::{Compiler, LoadedVersion, Unloaded};
use codegen_client::JobResult;
use device_image::job::Compile;
use device_image::version::Version;
use device_image::{Kernel, Target};
use std::sync::{Arc, OnceLock};

pub(super) struct KernelCompiler {
    pub source: Arc<ProgramImages>,
    pub kernel: Kernel,
    pub target: Target,
    /// As old as the kernel, since a version may run launches that were submitted before it existed.
    pub serial: u64,
    /// What earlier runs wanted, read before this one adds to it.
    pub wanted: OnceLock<Vec<(Target, Version)>>,
}

impl KernelCompiler {
    fn job(&self, version: Version) -> Compile {
        let kernels = vec![self.kernel.signature.name.clone()];
        Compile { kernels, version, ..Compile::whole(self.target.clone()) }
    }

    /// Loads the answer to a job that began with `span`.
    fn load(&self, answer: &JobResult, span: Span, verb: &str) -> Result<LoadedVersion> {
        let name = &self.kernel.signature.name;
        let loaded = self.source.load_answer(answer, self.serial)?.version(name)?;
        span.end(|| {
            let version = loaded.tuning.version.describe(&self.kernel);
            Activity::version(verb, name, self.source.selector(), &version, answer.was_cached)
        });
        Ok(loaded)
    }

    fn find_cached(&self, job: &Compile) -> Option<JobResult> {
        let image = codegen_client::find_compiled(self.source.images(), job)?;
        Some(JobResult { image, was_cached: true })
    }
}

impl Compiler for KernelCompiler {
    fn recall(&self) -> Vec<LoadedVersion> {
        let hot = codegen_client::remembered(self.source.images(), &self.kernel.signature.name);
        let load = |(_, version)| {
            let span = Span::start();
            self.load(&self.find_cached(&self.job(version))?, span, "compile").ok()
        };
        hot.into_iter().filter(|(target, _)| *target == self.target).filter_map(load).collect()
    }

    fn compile(
        &self,
        version: Version,
        will_do: &dyn Fn(&Version) -> bool,
    ) -> Result<LoadedVersion> {
        let (span, job) = (Span::start(), self.job(version));
        let is_guessed = self.source.has_guessed(&self.kernel.signature.name);
        let answer = match (!is_guessed).then(|| self.find_cached(&job)).flatten() {
            Some(answer) => answer,
            None => {
                let ahead = self.source.ahead()?;
                let (version, answer) = unpinned(|| ahead.compile(&job, will_do))?;
                if version != job.version {
                    // The next run will ask as this one did, and must find the guess.
                    codegen_client::remember(self.source.images(), &self.job(version));
                }
                answer
            }
        };
        self.load(&answer, span, "compile")
    }

    fn specialise(&self, version: Version) -> Result<Unloaded<'_>> {
        let (span, job) = (Span::start(), self.job(version));
        let answer = codegen_client::compile(self.source.images(), &job)?;
        codegen_client::remember(self.source.images(), &job);
        Ok(Box::new(move || self.load(&answer, span, "specialise")))
    }

    fn compile_rival(&self, version: Version) -> Result<Unloaded<'_>> {
        let (span, job) = (Span::start(), self.job(version));
        let answer = codegen_client::compile(self.source.images(), &job)?;
        if answer.was_cached {
            // An earlier run ended before the trial did. If this one does too, there is no third.
            codegen_client::remember_loser(self.source.images(), &job);
        }
        Ok(Box::new(move || self.load(&answer, span, "try")))
    }

    fn want(&self, version: &Version) -> bool {
        let (images, job) = (self.source.images(), self.job(version.clone()));
        let earlier = self.wanted.get_or_init(|| codegen_client::wanted(images, &job.kernels[0]));
        codegen_client::remember_wanted(images, &job);
        earlier.contains(&(job.target, job.version))
    }

    fn fill_cache(&self, version: Version) {
        _ = codegen_client::compile(self.source.images(), &self.job(version));
    }

    fn losers(&self) -> Vec<Version> {
        let all = codegen_client::losers(self.source.images(), &self.kernel.signature.name);
        all.into_iter().filter(|(target, _)| *target == self.target).map(|it| it.1).collect()
    }

    fn remember_trial(&self, new_winner: Option<&Version>, loser: &Version) {
        if let Some(winner) = new_winner {
            codegen_client::remember(self.source.images(), &self.job(winner.clone()));
        }
        codegen_client::remember_loser(self.source.images(), &self.job(loser.clone()));
    }
}
