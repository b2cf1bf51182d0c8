//! Answers one client thread's requests, one after another.

use crate::error::Error;
use crate::sources::Sources;
use crate::{compile, fatal, import, llvm, package};
use device_image::Image;
use device_image::job::{Job, Request, frame, read_frame};
use std::io::Write;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::time::Duration;

/// A worker that has waited this long for a job, or has grown this large, ends and so gives its
/// memory back. The client then asks for another.
const LONGEST_WAIT: Duration = Duration::from_secs(10);
const MOST_KIB: i64 = 512 << 10;

pub fn serve(mut client: &UnixStream) {
    let mut sources = Sources::default();
    let _ = client.set_read_timeout(Some(LONGEST_WAIT));
    while let Ok(bytes) = read_frame(client) {
        let reply = fatal::answering(client.as_fd(), || {
            let request = Request::decode(&bytes).map_err(Error::Request);
            match request.and_then(|request| answer(request, &mut sources)) {
                Ok(image) => frame(&[&[0], &image.to_bytes()]),
                Err(error) => frame(&[&[error.status()], error.to_string().as_bytes()]),
            }
        });
        if client.write_all(&reply).is_err() || peak_kib() > MOST_KIB {
            return;
        }
        // SAFETY: an answer holds no handles, and the sources have contexts of their own.
        unsafe { llvm::end_job() };
    }
}

pub fn answer(request: Request<'_>, sources: &mut Sources) -> Result<Image, Error> {
    let Some(input) = request.inputs.first() else {
        return Err(Error::BadInput("the job has no input".into()));
    };
    match request.job {
        Job::Package { kernels, exports } => package::package(input, kernels, &exports),
        Job::Import => import::import(input),
        Job::Compile(job) => {
            let images = sources.open(&request.inputs)?;
            compile::compile(&images[0], &images[1..], job)
        }
    }
}

fn peak_kib() -> i64 {
    // SAFETY: `rusage` is plain numbers, which the call fills in.
    unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage.ru_maxrss
    }
}
