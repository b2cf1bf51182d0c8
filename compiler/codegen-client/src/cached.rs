//! Runs jobs through the cache, under keys that hold only what the answer depends on.

use crate::cache::{CacheEntry, CacheKind};
use crate::helper::{CodegenError, run};
use crate::toolchain;
use device_image::job::{Compile, Job, Request};
use device_image::version::Version;
use device_image::{Image, ImageError, LazyImage, Target};
use std::sync::Arc;
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

/// A run loads all of these.
const HOT: VersionList = VersionList { name: b"versions", most: 5 };
const LOSERS: VersionList = VersionList { name: b"losers", most: 32 };
const WANTED: VersionList = VersionList { name: b"wanted", most: 16 };

/// The answer to a job.
#[derive(Debug)]
pub struct JobResult {
    /// The job's result.
    pub image: Image,
    /// Whether the image came from the cache.
    pub was_cached: bool,
}

/// Translates bitcode or SPIR-V into an image.
pub fn import(bytes: &[u8]) -> Result<JobResult, CodegenError> {
    let request = Request { job: Job::Import, inputs: vec![bytes] };
    through_cache(xxh3_128(&request.encode()), || run(&request))
}

/// Compiles kernels of the first of `images`, whose imports the others define.
pub fn compile(images: &[Arc<LazyImage>], job: &Compile) -> Result<JobResult, CodegenError> {
    through_cache(job_hash(images, job)?, || {
        let inputs = images.iter().map(|image| image.stored().map(|bytes| &**bytes));
        run(&Request { job: Job::Compile(job.clone()), inputs: inputs.collect::<Result<_, _>>()? })
    })
}

/// What [`compile`] would give, if the cache has it.
pub fn find_compiled(images: &[Arc<LazyImage>], job: &Compile) -> Option<Image> {
    entry(toolchain::hash(), job_hash(images, job).ok()?)?.read(|bytes| Image::parse(bytes).ok())
}

/// The versions of `kernel` that a run should start with, newest first, each with its target.
pub fn remembered(images: &[Arc<LazyImage>], kernel: &str) -> Vec<(Target, Version)> {
    HOT.read(images, kernel)
}

/// Adds the version that `job` made of its one kernel to [`remembered`], in place of any other
/// variant of it. It is then none of the [`losers`].
pub fn remember(images: &[Arc<LazyImage>], job: &Compile) {
    HOT.add(images, job, |other| (other.tier, &other.key) == (job.version.tier, &job.version.key));
    LOSERS.edit(images, job, |all| all.retain(|it| (&it.0, &it.1) != (&job.target, &job.version)));
}

/// The versions of `kernel` that were no faster than another variant, each with its target.
pub fn losers(images: &[Arc<LazyImage>], kernel: &str) -> Vec<(Target, Version)> {
    LOSERS.read(images, kernel)
}

/// Adds the version that `job` made of its one kernel to [`losers`].
pub fn remember_loser(images: &[Arc<LazyImage>], job: &Compile) {
    LOSERS.add(images, job, |other| *other == job.version);
}

/// The versions of `kernel` that runs have asked for in the background, each with its target.
pub fn wanted(images: &[Arc<LazyImage>], kernel: &str) -> Vec<(Target, Version)> {
    WANTED.read(images, kernel)
}

/// Adds the version that `job` is to make of its one kernel to [`wanted`].
pub fn remember_wanted(images: &[Arc<LazyImage>], job: &Compile) {
    WANTED.add(images, job, |other| *other == job.version);
}

/// A record of some of a kernel's versions.
struct VersionList {
    name: &'static [u8],
    /// How many it keeps for each target.
    most: usize,
}

impl VersionList {
    fn read(&self, images: &[Arc<LazyImage>], kernel: &str) -> Vec<(Target, Version)> {
        let read = |entry: CacheEntry| entry.read(|bytes| serde_json::from_slice(bytes).ok());
        self.entry(images, kernel).and_then(read).unwrap_or_default()
    }

    fn add(&self, images: &[Arc<LazyImage>], job: &Compile, replaces: impl Fn(&Version) -> bool) {
        self.edit(images, job, |all| {
            all.retain(|(target, version)| *target != job.target || !replaces(version));
            all.insert(0, (job.target.clone(), job.version.clone()));
            let mut seen = 0;
            all.retain(|(target, _)| {
                seen += usize::from(*target == job.target);
                *target != job.target || seen <= self.most
            });
        });
    }

    /// Changes the list of the one kernel of `job`.
    fn edit(
        &self,
        images: &[Arc<LazyImage>],
        job: &Compile,
        change: impl FnOnce(&mut Vec<(Target, Version)>),
    ) {
        let Some(kernel) = job.kernels.first() else { return };
        let before = self.read(images, kernel);
        let mut all = before.clone();
        change(&mut all);
        if all != before
            && let (Some(entry), Ok(record)) =
                (self.entry(images, kernel), serde_json::to_vec(&all))
        {
            entry.write(&record);
        }
    }

    fn entry(&self, images: &[Arc<LazyImage>], kernel: &str) -> Option<CacheEntry> {
        entry(toolchain::hash(), code_hash(images, &[kernel.into()], self.name).ok()?)
    }
}

fn job_hash(images: &[Arc<LazyImage>], job: &Compile) -> Result<u128, ImageError> {
    code_hash(images, &job.kernels, &serde_json::to_vec(job)?)
}

/// It covers whole images only where the kernels' own code is not known.
fn code_hash(
    images: &[Arc<LazyImage>],
    kernels: &[String],
    purpose: &[u8],
) -> Result<u128, ImageError> {
    let mut hash = Xxh3::new();
    let mut add = |part: &[u8]| [&part.len().to_le_bytes(), part].map(|bytes| hash.update(bytes));
    add(purpose);
    let (mut is_known, mut uses_imports) = (!kernels.is_empty(), false);
    for name in kernels {
        add(name.as_bytes());
        match images[0].kernel(name)?.and_then(|kernel| Some((kernel.code?, kernel.signature))) {
            Some(own) => {
                add(&serde_json::to_vec(&own)?);
                uses_imports |= own.0.uses_imports;
            }
            None => is_known = false,
        }
    }
    // An imported function may call back into the kernel's own image.
    for image in images.iter().filter(|_| uses_imports || !is_known) {
        match &image.outline().exported_code {
            Some(code) if is_known => add(code.hash.as_bytes()),
            None if is_known && image.outline().exports.is_empty() => continue,
            _ => add(image.header()),
        };
    }
    Ok(hash.digest128())
}

fn entry(toolchain: u128, job: u128) -> Option<CacheEntry> {
    let key = xxh3_128([toolchain, job].map(u128::to_le_bytes).as_flattened());
    CacheEntry::open(CacheKind::Code, key).ok()
}

fn through_cache(
    job: u128,
    run: impl FnOnce() -> Result<Image, CodegenError>,
) -> Result<JobResult, CodegenError> {
    let toolchain = toolchain::hash();
    let entry = entry(toolchain, job);
    let found = entry.as_ref().map(|entry| entry.read_or_lock(|bytes| Image::parse(bytes).ok()));
    let writer = match found {
        Some(Ok(image)) => return Ok(JobResult { image, was_cached: true }),
        other => other.and_then(Result::err),
    };
    let image = run()?;
    if let Some(writer) = writer.filter(|_| toolchain::hash() == toolchain) {
        writer.write(&image.to_bytes());
    }
    Ok(JobResult { image, was_cached: false })
}

impl From<ImageError> for CodegenError {
    fn from(error: ImageError) -> Self {
        Self::BadInput(error.to_string())
    }
}
