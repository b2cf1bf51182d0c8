//! The link step: links the objects with the runtime, then inspects the result.
//!
//! Only the linked program shows which kernels clash, and which objects supply `SYCL_EXTERNAL`
//! functions. With `--targets`, kernels that call those are compiled now and added by a second
//! link.

use crate::clang::{Clang, Pass, joined};
use crate::console::{self, Diagnostic};
use crate::error::{DriverError, Result, write_file};
use crate::invocation::{Invocation, Language, response_file};
use crate::{embed, finish, interrupt};
use codegen_client::Install;
use device_image::Image;
use kernel_desc::{KernelInfo, SourcePosition, is_local_name};
use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Longer lines go through a response file, well before the system's limit.
const MAX_LINE_BYTES: usize = 100_000;

/// Added to any failed static link, since only the linker knows whether an archive uses the
/// runtime.
const STATIC_NOTE: &str = "olsycl++: note: a static program cannot use SYCL or the Offload API; if \
    the missing symbols start with `ol`, link without -static (-static-libstdc++ is fine)\n";

/// Links `line`, which has the user's flags and files with objects in place of sources.
pub fn link(
    invocation: &Invocation,
    clang: &Clang,
    mut line: Vec<OsString>,
    scratch: &Path,
) -> Result<()> {
    let output = invocation.output.as_deref().unwrap_or(Path::new("a.out"));
    invocation.check_output(output)?;
    let relocatable = invocation.has_flag("-r");
    let is_static = invocation.has_flag("-static -static-pie");
    line.extend(["-o".into(), output.into()]);
    if !relocatable && !is_static {
        if !invocation.has_flag("-nostdlib -nodefaultlibs") {
            line.push("-Wl,--push-state,--as-needed".into());
            line.extend([Install::current().runtime().into(), "-Wl,--pop-state".into()]);
        }
        line.push(joined("-L", &Install::current().lib_dir()));
        add_run_path(&mut line, !invocation.targets.is_empty());
    }
    interrupt::producing(Some(output), || {
        run(invocation, clang, &line, scratch).inspect_err(|error| {
            explain_missing_openmp(invocation, clang);
            if is_static && matches!(error, DriverError::Reported) {
                console::print(STATIC_NOTE.as_bytes());
            }
        })?;
        // Only now is it known which objects the linker took, and so what kernels import.
        let Some(Ok(program)) = (!relocatable && output.is_file()).then(|| File::open(output))
        else {
            return Ok(());
        };
        let images = device_image::find_images_on_disk(program);
        for warning in images.iter().flat_map(|images| conflicting_kernels(images)) {
            warning.print_as_warning(invocation.wants_colour());
        }
        if invocation.targets.is_empty() {
            return Ok(());
        }
        let images =
            images.map_err(|reason| DriverError::Images { file: output.into(), reason })?;
        let Some(object) = finished_object(invocation, clang, &images, output, scratch)? else {
            return Ok(());
        };
        line.push(object);
        // Keep the first link's depfile, since this one would name a temporary object.
        if line.iter().any(|word| word.to_string_lossy().contains("--dependency-file")) {
            line.extend(["-Xlinker".into(), joined("--dependency-file=", &scratch.join("link.d"))]);
        }
        run(invocation, clang, &line, scratch)
    })
}

/// Adds the runtime's folder to the run path. A program that `is_portable`, being built with
/// `--targets`, first looks beside itself.
fn add_run_path(line: &mut Vec<OsString>, is_portable: bool) {
    // CMake ends its run path with a colon, and removes that path on installing. Ours would then
    // follow an empty entry, which means the current folder. So ours goes first, and names a folder
    // that cannot hide any of the project's libraries.
    let is_cmakes = |word: &OsString| {
        word.as_bytes().starts_with(b"-Wl,-rpath,") && word.as_bytes().ends_with(b":")
    };
    let (place, folder) = match line.iter().any(is_cmakes) {
        true => (0, Install::current().runtime_only_dir()),
        false => (line.len(), Install::current().lib_dir()),
    };
    let folders =
        is_portable.then(|| "$ORIGIN".into()).into_iter().chain([folder.into_os_string()]);
    let words = |folder| ["-Xlinker".into(), "-rpath".into(), "-Xlinker".into(), folder];
    line.splice(place..place, folders.flat_map(words));
}

fn run(invocation: &Invocation, clang: &Clang, line: &[OsString], scratch: &Path) -> Result<()> {
    let mut command =
        invocation.link_with.as_ref().map_or_else(|| clang.bare_command(), Command::new);
    if line.iter().map(|word| word.len() + 1).sum::<usize>() <= MAX_LINE_BYTES {
        return clang.run_uncaptured(command.args(line));
    }
    let file = scratch.join("link.rsp");
    write_file(&file, response_file::join(line))?;
    clang.run_uncaptured(command.arg(joined("@", &file)))
}

/// An object with `--targets`' code for those images of `program` that have imports, if any do.
fn finished_object(
    invocation: &Invocation,
    clang: &Clang,
    images: &[Image],
    program: &Path,
    scratch: &Path,
) -> Result<Option<OsString>> {
    let mut symbols = HashSet::new();
    let mut finished = Vec::new();
    for image in images.iter().filter(|i| !i.imports.is_empty() && !i.kernels.is_empty()) {
        if symbols.insert(embed::finished_symbol(image)) {
            let mut copy = image.clone();
            finish::add_finished_code(&mut copy, images, &invocation.targets, program)?;
            finished.push(copy);
        }
    }
    if finished.is_empty() {
        return Ok(None);
    }
    let (source, object) = (scratch.join("finished.cpp"), scratch.join("finished.o"));
    write_file(&source, embed::finished_images(&finished))?;
    let mut command = clang.bare_command();
    command.args(["-c", "-fPIC", "-w", "-idirafter"]).arg(Install::current().include_dir());
    command
        .arg(joined("-ffile-prefix-map=", &scratch.join("=")))
        .arg(source)
        .arg("-o")
        .arg(&object);
    clang.run_uncaptured(&mut command)?;
    Ok(Some(object.into()))
}

/// Warns of kernels with one name whose classes break C++'s one-definition rule. Each file normally
/// launches its own kernel, but the linker keeps only one copy of an inline function or template,
/// and so only one of the kernels that it launches.
fn conflicting_kernels(images: &[Image]) -> Vec<Diagnostic> {
    let kernels = images.iter().flat_map(|image| &image.kernels);
    let (mut places, mut reported) = (HashMap::<_, &SourcePosition>::new(), HashSet::new());
    let mut warnings = Vec::new();
    for kernel in kernels.filter_map(|kernel| kernel.info.as_ref()) {
        let Some((class, place)) = shared_class(kernel).zip(kernel.position.as_ref()) else {
            continue;
        };
        let first = *places.entry((&kernel.name, class)).or_insert(place);
        if !first.is_same_text(place) && reported.insert(class) {
            let message = format!(
                "two files define the kernel class '{class}', so a template or inline function \
                 that launches it may run the other one; rename it, or put it in an unnamed namespace"
            );
            warnings.push(Diagnostic::new(place, message).note(first, "the other is here"));
        }
    }
    warnings
}

/// The name of the kernel object's class, unless it is a lambda or is local to its file.
fn shared_class(kernel: &KernelInfo) -> Option<&str> {
    let class = kernel.layout.as_ref()?.types.last()?.name.as_str();
    let is_lambda = class.contains('(');
    (!is_lambda && !is_local_name(&kernel.name)).then_some(class)
}

const OPENMP_LIBRARY: &str = "libomp.so";

/// After a failed link, says what to install if LLVM's OpenMP library is wanted and missing.
fn explain_missing_openmp(invocation: &Invocation, clang: &Clang) {
    let choice = invocation.last_flag("-f?openmp -fopenmp=*");
    let wanted = choice.is_some_and(|flag| matches!(&*flag.name(), "-fopenmp" | "-fopenmp=libomp"))
        || invocation.has_flag("-lomp -liomp5")
        || invocation.linker_inputs().any(|input| input == Path::new(OPENMP_LIBRARY));
    let beside_clang = clang.program.canonicalize().unwrap_or_default().with_file_name("../lib");
    let named = invocation.flags().filter_map(|flag| flag.value("-L")).map(PathBuf::from);
    if !wanted || named.chain([beside_clang]).any(|folder| folder.join(OPENMP_LIBRARY).exists()) {
        return;
    }
    let mut question = clang.command(Pass::Host, Language::Other, invocation.flags());
    // Clang answers with the bare name if it has no such file.
    let answer = question.arg(format!("-print-file-name={OPENMP_LIBRARY}")).output();
    if answer.is_ok_and(|answer| answer.stdout.trim_ascii() == OPENMP_LIBRARY.as_bytes()) {
        console::note_missing_openmp(OPENMP_LIBRARY);
    }
}
