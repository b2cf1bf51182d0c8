//! Compiles an image for `--targets`, on all idle processors.

use crate::console;
use crate::error::DriverError;
use codegen_client::{CodegenError, Processors};
use device_image::job::Compile;
use device_image::{Code, Image, LazyImage, Target};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

/// The number does not depend on the machine, so that neither does the output.
const KERNELS_PER_JOB: usize = 16;
/// How often a thread without a job looks for an idle processor.
const PATIENCE: Duration = Duration::from_millis(10);

/// Compiles `image`, which comes from `file`, for each of `targets` and adds the code to it. The
/// images in `program` supply the functions that it imports.
pub fn add_finished_code(
    image: &mut Image,
    program: &[Image],
    targets: &[Target],
    file: &Path,
) -> Result<(), DriverError> {
    let images: Vec<&Image> =
        [&*image].into_iter().chain(image.providers(program).images).collect();
    let names: Vec<_> = image.kernels.iter().map(|kernel| kernel.signature.name.clone()).collect();
    let shares_state = images.iter().any(|it| !it.globals.is_empty() || it.constructor.is_some());
    let parts: Vec<&[String]> =
        if shares_state { vec![&[]] } else { names.chunks(KERNELS_PER_JOB).collect() };
    let jobs = targets.iter().flat_map(|target| {
        parts
            .iter()
            .map(|part| Compile { kernels: part.to_vec(), ..Compile::whole(target.clone()) })
    });
    let images = images.into_iter().map(|it| Arc::new(LazyImage::from(Arc::new(it.clone()))));
    let code = compile_all(&images.collect::<Vec<_>>(), &jobs.collect::<Vec<_>>())
        .map_err(|reason| DriverError::Codegen { file: file.into(), reason })?;
    for kernel in code.iter().flat_map(|code| &code.kernels) {
        if let Some(problem) = &kernel.unsupported {
            let name = kernel_desc::readable_name(&kernel.name);
            let warning = format!("{}: warning: kernel `{name}` {problem}\n", file.display());
            console::print(warning.as_bytes());
        }
    }
    image.code.extend(code);
    Ok(())
}

/// Gives the jobs' code in order, or the first job's failure.
fn compile_all(images: &[Arc<LazyImage>], jobs: &[Compile]) -> Result<Vec<Code>, CodegenError> {
    let (processors, next) = (Processors::get(), AtomicUsize::new(0));
    let answers: Vec<_> = jobs.iter().map(|_| OnceLock::new()).collect();
    // Under `make -j`, other compilers may be using every processor already.
    let work = |is_first: bool| {
        while next.load(Relaxed) < jobs.len() {
            if !is_first && !processors.has_idle_one() {
                std::thread::sleep(PATIENCE);
                continue;
            }
            let index = next.fetch_add(1, Relaxed);
            let Some(job) = jobs.get(index) else { return };
            if answers[index].get_or_init(|| codegen_client::compile(images, job)).is_err() {
                next.store(jobs.len(), Relaxed);
            }
        }
    };
    std::thread::scope(|scope| {
        for _ in 1..processors.count.min(jobs.len()) {
            // With fewer threads, it only takes longer.
            let _ = std::thread::Builder::new().spawn_scoped(scope, || work(false));
        }
        work(true);
    });
    let mut code = Vec::new();
    for answer in answers.into_iter().filter_map(OnceLock::into_inner) {
        code.extend(answer?.image.code);
    }
    Ok(code)
}
