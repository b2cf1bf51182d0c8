//! Runs one request in a worker of the helper, `olsycl-codegen`.
//!
//! If the code generator fails on a CPU kernel, the request runs again with that kernel left
//! scalar. The failure may be a crash inside LLVM, so the retry needs a new worker.

mod descriptor;
mod spawn;
mod workers;

use crate::install::Install;
use device_image::job::{
    BAD_INPUT_STATUS, Compile, Job, NO_FALLBACK_VARIABLE, REFUSAL_STATUS, Request,
    UNKNOWN_IMAGE_STATUS,
};
use device_image::{HEADER_BYTES, Image, Target};
use llvm_install::MAJOR;
use std::collections::BTreeMap;
use std::path::PathBuf;
use workers::Worker;

/// The most characters of a failure's message that a kernel keeps as its reason.
const REASON_CHARACTERS: usize = 300;

/// How many new workers may be killed over one job.
const ATTEMPTS: usize = 2;

/// Why a job gave no image.
#[derive(Debug, thiserror::Error)]
pub enum CodegenError {
    /// The helper, or the LLVM that it needs, is not there.
    #[error(
        "cannot run the code generator {}: {reason}; install LLVM {MAJOR} and olsycl on this machine \
         and name it with PATH or OLSYCL_PREFIX{}",
        helper.display(),
        if *is_checked {
            ", as OLSYCL_CHECK=all compiles each kernel anew"
        } else {
            ", or compile and link the program with --targets that name this device"
        }
    )]
    Unavailable {
        /// Where the helper should be.
        helper: PathBuf,
        /// What the system said.
        reason: String,
        /// Whether the job was for the checker, which no code compiled ahead of time can serve.
        is_checked: bool,
    },
    /// An input is not what the job takes.
    #[error("{0}")]
    BadInput(String),
    /// The input is well formed, but cannot be compiled.
    #[error("{0}")]
    Failed(String),
    /// The code generator, or LLVM, is at fault.
    #[error("{0}")]
    Internal(String),
}

/// Runs `request`, whatever the cache holds. Several threads' requests run side by side.
pub fn run(request: &Request<'_>) -> Result<Image, CodegenError> {
    match (run_once(request), &request.job) {
        (Err(CodegenError::Internal(message)), Job::Compile(job)) => {
            let Some(scalar) = blame(job, &request.inputs, &message) else {
                return Err(CodegenError::Internal(message));
            };
            let job = Job::Compile(Compile { scalar, ..job.clone() });
            run_once(&Request { job, inputs: request.inputs.clone() })
        }
        (answer, _) => answer,
    }
}

/// Finds the kernels that caused the failure `message`, each with its reason. `None` if the
/// vectoriser cannot be the cause.
fn blame(job: &Compile, inputs: &[&[u8]], message: &str) -> Option<BTreeMap<String, String>> {
    if !matches!(job.target, Target::Cpu { .. }) || std::env::var_os(NO_FALLBACK_VARIABLE).is_some()
    {
        return None;
    }
    let mut names = job.kernels.clone();
    if names.is_empty() {
        let kernels = Image::parse(inputs.first()?).ok()?.kernels;
        names.extend(kernels.into_iter().map(|kernel| kernel.signature.name));
    }
    let with_reason = |name: &String, message: &str| {
        let reason = message.lines().next().unwrap_or_default().chars().take(REASON_CHARACTERS);
        (name.clone(), reason.collect())
    };
    let fails_alone = |name: &String| {
        let job = Job::Compile(Compile { kernels: vec![name.clone()], ..job.clone() });
        match run_once(&Request { job, inputs: inputs.to_vec() }) {
            Err(CodegenError::Internal(own)) => Some(with_reason(name, &own)),
            _ => None,
        }
    };
    let mut blamed: BTreeMap<_, _> =
        names.iter().filter(|_| names.len() > 1).filter_map(fails_alone).collect();
    if blamed.is_empty() {
        blamed.extend(names.iter().map(|name| with_reason(name, message)));
    }
    Some(blamed)
}

fn run_once(request: &Request<'_>) -> Result<Image, CodegenError> {
    let is_checked = matches!(&request.job, Job::Compile(job) if job.is_checked);
    let unavailable = |reason| CodegenError::Unavailable {
        helper: Install::current().helper(),
        reason,
        is_checked,
    };
    let target = match &request.job {
        Job::Compile(job) => Some(&job.target),
        // These read what others wrote, and are rare, so their workers are not kept.
        Job::Package { .. } | Job::Import => None,
    };
    let mut attempts = 0;
    while attempts < ATTEMPTS {
        let worker = Worker::hire(target).map_err(|error| unavailable(error.to_string()))?;
        let Some((status, bytes)) = ask(&worker, request) else {
            if !worker.has_worked {
                worker.server_failure().map_or(Ok(()), |reason| Err(unavailable(reason)))?;
                attempts += 1;
            }
            continue;
        };
        let message = || String::from_utf8_lossy(&bytes).trim().to_owned();
        let image = match status {
            0 => Image::parse(&bytes).map_err(|error| CodegenError::Internal(error.to_string())),
            BAD_INPUT_STATUS => Err(CodegenError::BadInput(message())),
            REFUSAL_STATUS => Err(CodegenError::Failed(message())),
            _ => Err(CodegenError::Internal(message())),
        }?;
        if let Some(target) = target {
            worker.release(target.clone());
        }
        return Ok(image);
    }
    Err(CodegenError::Failed(
        "the code generator was killed before it answered; is the machine short of memory?".into(),
    ))
}

/// A worker that has worked probably has the images, so it is first offered their headers.
fn ask(worker: &Worker, request: &Request<'_>) -> Option<(u8, Vec<u8>)> {
    if worker.has_worked {
        let headers = request.inputs.iter().map(|image| image.get(..HEADER_BYTES).unwrap_or(image));
        let reply = worker
            .ask(&Request { job: request.job.clone(), inputs: headers.collect() }.encode())?;
        if reply.0 != UNKNOWN_IMAGE_STATUS {
            return Some(reply);
        }
    }
    worker.ask(&request.encode())
}
