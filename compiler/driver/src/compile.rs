//! Takes one source file through its passes.
//!
//! A source that uses SYCL gets the device pass first. Its kernels become descriptors and an image,
//! which the host pass then reads as a generated header. Any other source gets the host pass alone.

use crate::clang::{Clang, Pass, joined};
use crate::console::{self, Diagnostic};
use crate::depfile::{self, GENERATED_HEADER};
use crate::error::{DriverError, Result, read_file, write_file};
use crate::invocation::{Invocation, Language, Mode, Role, SourceFile, flags};
use crate::pch::Prefix;
use crate::report::{
    DeviceGlobal, MistakeKind, ReportedKernel, add_variables, describe_kernel, describe_mistake,
};
use crate::unit::TranslationUnit;
use crate::{ccache, compare, dpcpp, embed, finish, interrupt};
use device_image::Image;
use device_image::job::{Job, Request};
use kernel_desc::readable_name;
use std::collections::HashMap;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

/// Compiles `source` in the new folder `scratch`, and gives its object if that is to be linked.
pub fn compile(
    invocation: &Invocation,
    clang: &Clang,
    source: &SourceFile,
    scratch: &Path,
) -> Result<Option<PathBuf>> {
    std::fs::create_dir(scratch).map_err(DriverError::io("create", scratch))?;
    let linked = invocation.mode == Mode::Link && source.language != Language::CxxHeader;
    let output = match linked {
        true => Some(scratch.join(source.sibling("o"))),
        false => invocation.output_of(source),
    };
    if let Some(output) = &output {
        invocation.check_output(output)?;
    }
    let mut unit = TranslationUnit::new(invocation, clang, source, scratch, output.as_deref());
    let result = interrupt::producing(unit.output, || build(&mut unit));
    unit.messages.summarise();
    result.map(|()| output.filter(|_| linked))
}

fn build(unit: &mut TranslationUnit) -> Result<()> {
    if unit.source.is_stdin() {
        let copy = unit.scratch_file("stdin");
        File::create(&copy)
            .and_then(|mut file| std::io::copy(&mut std::io::stdin(), &mut file))
            .map_err(DriverError::io("copy standard input to", copy))?;
    }
    if unit.source.language != Language::Cxx || !uses_sycl(unit)? {
        compile_host_side(unit)?;
    } else if unit.invocation.mode == Mode::Preprocess {
        preprocess(unit)?;
    } else {
        compile_both_sides(unit)?;
    }
    let lists = [Pass::Host, Pass::Device].map(|pass| unit.dependency_list(pass));
    let compilers = ccache::compilers(unit.invocation, unit.clang);
    if prints_text(unit) && !compilers.is_empty() {
        append(unit, &ccache::compiler_summary(&compilers))?;
    }
    depfile::write(unit.invocation, unit.source, &lists, &compilers)
}

/// Whether the source needs a device pass. Most include `sycl.hpp` in their first lines; the rest
/// are preprocessed to find out.
fn uses_sycl(unit: &mut TranslationUnit) -> Result<bool> {
    if !unit.source.is_stdin() {
        unit.prefix = Prefix::of(&unit.source.path, unit.invocation);
    }
    if unit.prefix.is_some() {
        return Ok(true);
    }
    let text = unit.scratch_file("probe.ii");
    let flags = unit.flags.iter().filter(|flag| flag.role != Role::HostExtra);
    let mut command = unit.clang.command(Pass::Host, Language::Cxx, flags);
    command.args(["-E", "-P", "-w"]).args(unit.source.words()).stdin(unit.stdin()?);
    // Unlike with `-o`, the text before a preprocessor error is kept.
    command.stdout(File::create(&text).map_err(DriverError::io("create", &text))?);
    unit.clang.run(&mut command)?;
    let text = read_file(&text)?;
    let text = String::from_utf8_lossy(&text);
    Ok(text.contains("kernel_handle(") || text.contains("olsycl_external"))
}

fn compile_both_sides(unit: &mut TranslationUnit) -> Result<()> {
    let too_old = "-ansi -std=c++98 -std=c++03 -std=c++0x -std=c++11 -std=c++1y -std=c++14";
    if let Some(flag) = unit.invocation.last_flag("-std=* -ansi")
        && flags::matches(too_old, &flag.name().replace("gnu", "c"))
    {
        return Err(DriverError::Usage(format!(
            "{} uses SYCL, which needs C++17 or later, not {}",
            unit.source.path.display(),
            flag.name()
        )));
    }
    let side = compile_device_side(unit)?;
    let mut prelude = Vec::new();
    if let Some(mut image) = side.image {
        let anchors = embed::breakpoint_anchors(&std::mem::take(&mut image.source_lines));
        finish_for_targets(unit, &mut image)?;
        let file = unit.scratch_file(GENERATED_HEADER);
        write_file(&file, embed::host_prelude(&side.header, &image, &side.globals) + &anchors)?;
        // Clang pastes the path into an `#include`, where some folder names would be invalid.
        prelude = vec![joined("-idirafter", unit.scratch), "-include".into()];
        prelude.push(GENERATED_HEADER.into());
    }
    prelude.extend(dpcpp::append_footer(unit, &side.footer)?);
    let mut host = unit.run_reporting_pass(Pass::Host, &prelude, &unit.destination())?;
    if unit.invocation.device_compiler.is_some() {
        dpcpp::restore_names(&mut host.kernels, &side.kernels);
    }
    unit.messages.fail_on(compare::compare(&host.kernels, &side.kernels))
}

/// Adds the code that `--targets` asks for, unless that must wait for the link step.
fn finish_for_targets(unit: &TranslationUnit, image: &mut Image) -> Result<()> {
    let wanted = &unit.invocation.targets;
    if wanted.is_empty() || image.kernels.is_empty() {
        return Ok(());
    }
    if image.imports.is_empty() {
        return finish::add_finished_code(image, &[], wanted, &unit.source.path);
    }
    if unit.invocation.mode != Mode::Link {
        console::note(&format!(
            "{} calls SYCL_EXTERNAL functions, so give --targets to the link step too",
            unit.source.path.display()
        ));
    }
    Ok(())
}

/// `-E`: prints the host's text, followed by a hash of the device's.
fn preprocess(unit: &mut TranslationUnit) -> Result<()> {
    let text = unit.scratch_file("device.ii");
    unit.run_pass(Pass::Device, &["-E".into(), "-o".into(), text.clone().into()])?;
    unit.run_pass(Pass::Host, &unit.destination())?;
    if !prints_text(unit) {
        return Ok(());
    }
    append(unit, &ccache::device_summary(&read_file(&text)?, !unit.invocation.has_flag("-P")))
}

/// Whether the output is preprocessed source.
fn prints_text(unit: &TranslationUnit) -> bool {
    let Invocation { mode, dependencies, .. } = unit.invocation;
    *mode == Mode::Preprocess && !dependencies.only && !unit.invocation.has_flag("-dM")
}

/// Appends `summary` to the preprocessed output.
fn append(unit: &TranslationUnit, summary: &[u8]) -> Result<()> {
    match unit.output.filter(|output| *output != Path::new("-")) {
        Some(output) => (File::options().append(true).open(output))
            .and_then(|mut file| file.write_all(summary))
            .map_err(DriverError::io("write", output))?,
        None => console::print_output(summary),
    }
    Ok(())
}

fn compile_host_side(unit: &mut TranslationUnit) -> Result<()> {
    unit.flags = unit.invocation.flags().cloned().collect();
    let destination = unit.destination();
    let may_hide_kernels = match unit.source.language {
        Language::HostCxx => true,
        Language::Cxx => unit.invocation.has_flag("-fmodule* -fprebuilt-*"),
        Language::CxxHeader | Language::Other => false,
    };
    if !may_hide_kernels || unit.invocation.mode == Mode::Preprocess {
        return unit.run_pass(Pass::Host, &destination);
    }
    let report = unit.run_reporting_pass(Pass::Host, &[], &destination)?;
    let message = "a kernel cannot come from a C++ module or from preprocessed source; \
                   move it to an ordinary source file or a header";
    unit.messages.fail_on(report.kernels.iter().map(|k| Diagnostic::new(&k.position, message)))
}

/// All that the host pass needs from a device compiler.
struct DeviceSide {
    /// `None` if there is no device code, or none is wanted.
    image: Option<Image>,
    /// The integration header.
    header: String,
    /// The integration footer, which only DPC++ writes.
    footer: String,
    /// What the plug-in saw.
    kernels: Vec<ReportedKernel>,
    globals: Vec<DeviceGlobal>,
}

/// Runs clang's device pass, and packages its bitcode.
fn compile_device_side(unit: &mut TranslationUnit) -> Result<DeviceSide> {
    let bitcode = unit.scratch_file("device.bc");
    let syntax_only = unit.invocation.mode == Mode::SyntaxOnly;
    let device_compiler = unit.invocation.device_compiler.as_deref();
    // The plug-in starts code generation itself, so clang is only asked to parse.
    let mut destination = vec!["-fsyntax-only".into()];
    if !syntax_only && device_compiler.is_none() {
        destination.push(joined("-fplugin-arg-olsycl-bitcode=", &bitcode));
    }
    let report = unit.run_reporting_pass(Pass::Device, &[], &destination)?;
    let (undefined, certain): (Vec<_>, Vec<_>) =
        report.mistakes.iter().partition(|mistake| mistake.what == MistakeKind::Undefined);
    unit.messages.fail_on(certain.into_iter().map(describe_mistake))?;

    let (mut kernels, mut errors) = (Vec::new(), Vec::new());
    let mut positions = HashMap::new();
    for kernel in &report.kernels {
        // Unnamed classes, and a function's local classes of one name, are spelt alike.
        if let Some(earlier) = positions.insert(&kernel.name, &kernel.position) {
            let name = readable_name(&kernel.name);
            let message =
                format!("two kernels are both called '{name}'; give this one a name of its own");
            errors.push(
                Diagnostic::new(&kernel.position, message).note(earlier, "the other is here"),
            );
        }
        match describe_kernel(kernel) {
            Ok(described) => kernels.push(described),
            Err(error) => errors.push(error),
        }
    }
    unit.messages.fail_on(errors)?;
    if syntax_only || (kernels.is_empty() && report.exports.is_empty()) {
        return Ok(DeviceSide {
            image: None,
            header: String::new(),
            footer: String::new(),
            kernels: report.kernels,
            globals: Vec::new(),
        });
    }
    if let Some(compiler) = device_compiler {
        let dpcpp::Artifacts { image, header, footer } = dpcpp::compile(unit, compiler, &kernels)?;
        return Ok(DeviceSide {
            image: Some(image),
            header,
            footer,
            kernels: report.kernels,
            globals: Vec::new(),
        });
    }

    let bitcode = read_file(&bitcode)?;
    let job = Job::Package { kernels, exports: report.exports };
    let mut image = codegen_client::run(&Request { job, inputs: vec![&bitcode] })
        .map_err(|reason| DriverError::Codegen { file: unit.source.path.clone(), reason })?;
    let missing = undefined.into_iter().filter(|call| image.imports.contains(&call.symbol));
    unit.messages.fail_on(missing.map(describe_mistake))?;
    add_variables(&mut image, report.constants, &report.globals);
    // Take the descriptors from the image, since packaging decides whether a kernel reads
    // specialization constants.
    let infos: Vec<_> = image.kernels.iter().filter_map(|kernel| kernel.info.clone()).collect();
    let header = integration_header::write(&infos);
    Ok(DeviceSide {
        image: Some(image),
        header,
        footer: String::new(),
        kernels: report.kernels,
        globals: report.globals,
    })
}
