//! Takes one source through its passes.

use crate::clang::{Clang, Pass, joined};
use crate::depfile::GENERATED_HEADER;
use crate::diagnostics::{self, Messages};
use crate::error::{DriverError, Result, read_file, write_file};
use crate::flags::{self, Flag, Role};
use crate::invocation::{Invocation, Language, Mode, Source};
use crate::pch::{self, Prefix};
use crate::report::Report;
use crate::{compare, device, dpcpp, embed, targets};
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// One source on its way.
pub struct Unit<'a> {
    pub invocation: &'a Invocation,
    pub clang: &'a Clang,
    pub source: &'a Source,
    pub messages: Messages,
    scratch: &'a Path,
    /// `None` leaves the choice to clang.
    output: Option<PathBuf>,
    /// What comes before `sycl.hpp`, if a precompiled header might stand for that.
    prefix: Option<Prefix>,
}

/// Compiles `source` in the new folder `scratch`, and gives its object if that is to be linked.
pub fn compile(
    invocation: &Invocation,
    clang: &Clang,
    source: &Source,
    scratch: &Path,
) -> Result<Option<PathBuf>> {
    std::fs::create_dir(scratch).map_err(DriverError::io("create", scratch))?;
    let linked = invocation.mode == Mode::Link && source.language != Language::CxxHeader;
    let llvm = invocation.has_flag("-emit-llvm");
    let output = match invocation.mode {
        _ if linked => Some(scratch.join(source.sibling("o"))),
        Mode::SyntaxOnly => None,
        Mode::Link if invocation.links() => None,
        _ if invocation.output.is_some() => invocation.output.clone(),
        _ if source.language == Language::CxxHeader => None,
        Mode::Assembly => Some(source.sibling(if llvm { "ll" } else { "s" })),
        Mode::Object => Some(source.sibling(if llvm { "bc" } else { "o" })),
        Mode::Preprocess | Mode::Link => None,
    };
    let same_file = |output: &PathBuf| {
        output.canonicalize().is_ok_and(|o| source.path.canonicalize().is_ok_and(|s| s == o))
    };
    if output.as_ref().is_some_and(same_file) {
        let path = source.path.display();
        return Err(DriverError::Usage(format!("the output would overwrite the source {path}")));
    }
    let messages = Messages::new(clang.colours);
    let mut unit = Unit { invocation, clang, source, messages, scratch, output, prefix: None };
    let result = unit.build();
    unit.messages.summarise();
    // A build system would take what is left, or what an earlier run left, for a success.
    if let (Err(_), Some(output)) = (&result, &unit.output)
        && output.symlink_metadata().is_ok_and(|file| file.is_file())
    {
        let _ = std::fs::remove_file(output);
    }
    result.map(|()| unit.output.filter(|_| linked))
}

impl Unit<'_> {
    pub fn scratch_file(&self, name: &str) -> PathBuf {
        self.scratch.join(name)
    }

    fn build(&mut self) -> Result<()> {
        if self.source.is_stdin() {
            let copy = self.scratch_file("stdin");
            File::create(&copy)
                .and_then(|mut file| std::io::copy(&mut std::io::stdin(), &mut file))
                .map_err(DriverError::io("copy standard input to", copy))?;
        }
        if self.source.language != Language::Cxx || !self.uses_sycl()? {
            self.run_final_pass()?;
        } else if self.invocation.mode == Mode::Preprocess {
            self.preprocess()?;
        } else {
            self.compile_both_sides()?;
        }
        self.write_dependencies()
    }

    /// Most sources say so in their first lines; for the rest, the preprocessor knows.
    fn uses_sycl(&mut self) -> Result<bool> {
        if !self.source.is_stdin() {
            self.prefix = Prefix::of(&self.source.path, self.invocation);
        }
        if self.prefix.is_some() {
            return Ok(true);
        }
        let text = self.scratch_file("probe.ii");
        let flags = self.invocation.flags().filter(|f| f.role != Role::HostExtra);
        let mut command = self.clang.command(Pass::Host, Language::Cxx, flags);
        command.args(["-E", "-P", "-w"]).args(self.source.words()).stdin(self.stdin()?);
        // Through standard output, which keeps what came before an error.
        command.stdout(File::create(&text).map_err(DriverError::io("create", &text))?);
        self.clang.run(&mut command)?;
        let text = read_file(&text)?;
        let text = String::from_utf8_lossy(&text);
        Ok(text.contains("kernel_handle(") || text.contains("olsycl_external"))
    }

    fn compile_both_sides(&mut self) -> Result<()> {
        let too_old = "-ansi -std=c++98 -std=c++03 -std=c++0x -std=c++11 -std=c++1y -std=c++14";
        if let Some(flag) = self.invocation.last_flag("-std=* -ansi")
            && flags::matches(too_old, &flag.name().replace("gnu", "c"))
        {
            return Err(DriverError::Usage(format!(
                "{} uses SYCL, which needs C++17 or later, not {}",
                self.source.path.display(),
                flag.name()
            )));
        }
        let side = device::compile(self)?;
        let mut prelude = Vec::new();
        if let Some(mut image) = side.image {
            self.finish(&mut image)?;
            let file = self.scratch_file(GENERATED_HEADER);
            write_file(&file, embed::host_prelude(&side.header, &image))?;
            prelude = vec!["-include".into(), file.into()];
        }
        prelude.extend(dpcpp::append_footer(self, &side.footer)?);
        let destination = self.destination();
        let mut host = self.run_reporting_pass(Pass::Host, &prelude, |command| {
            command.args(&destination);
        })?;
        if self.invocation.device_compiler.is_some() {
            dpcpp::restore_names(&mut host.kernels, &side.kernels);
        }
        self.messages.fail_on(compare::compare(&host.kernels, &side.kernels))
    }

    fn finish(&self, image: &mut device_image::Image) -> Result<()> {
        let wanted = &self.invocation.targets;
        if wanted.is_empty() || image.kernels.is_empty() {
            return Ok(());
        }
        if image.imports.is_empty() {
            return targets::finish(image, &[], wanted, &self.source.path);
        }
        if self.invocation.mode != Mode::Link {
            diagnostics::note(&format!(
                "{} calls SYCL_EXTERNAL functions, so give --targets to the link step too",
                self.source.path.display()
            ));
        }
        Ok(())
    }

    /// Gives the host's text. A last line sums up the device's, for ccache and its kind.
    fn preprocess(&mut self) -> Result<()> {
        let text = self.scratch_file("device.ii");
        let mut command = self.command(Pass::Device, &[])?;
        let outcome = self.clang.run(command.args(["-E", "-P", "-o"]).arg(&text))?;
        self.messages.show_pass(&outcome.messages);
        outcome.result()?;
        self.run_final_pass()?;
        if self.invocation.dependencies.only {
            return Ok(());
        }
        let digest = xxhash_rust::xxh3::xxh3_128(&read_file(&text)?);
        let line = format!("#pragma olsycl device_source \"{digest:032x}\"\n");
        match self.output.as_deref().filter(|output| *output != Path::new("-")) {
            Some(output) => (File::options().append(true).open(output))
                .and_then(|mut file| file.write_all(line.as_bytes()))
                .map_err(DriverError::io("write", output))?,
            None => diagnostics::print_output(line.as_bytes()),
        }
        Ok(())
    }

    /// The host pass, where there is no device code to add.
    fn run_final_pass(&mut self) -> Result<()> {
        let mut command = self.command(Pass::Host, &[])?;
        let outcome = self.clang.run(command.args(self.destination()))?;
        self.messages.show_pass(&outcome.messages);
        outcome.result()
    }

    /// Runs a pass, on a precompiled header if it can, and gives the plug-in's report.
    pub fn run_reporting_pass(
        &mut self,
        pass: Pass,
        prelude: &[OsString],
        add_output: impl Fn(&mut Command),
    ) -> Result<Report> {
        let report = self.scratch_file(&format!("{}.json", pass.name()));
        let run = |header: Option<&Path>| {
            let mut command = self.command(pass, prelude)?;
            command.arg(joined("-fplugin-arg-olsycl-report=", &report));
            if let Some(header) = header {
                command.arg("-include-pch").arg(header).arg("-fno-crash-diagnostics");
            }
            add_output(&mut command);
            self.clang.run(&mut command)
        };
        let header = (self.prefix.as_ref())
            .and_then(|prefix| pch::obtain(self.invocation, self.clang, pass, prefix));
        let mut outcome = run(header.as_ref().map(|header| header.path()).as_deref())?;
        if let Some(header) = header.filter(|header| header.is_to_blame(&outcome)) {
            header.discard();
            outcome = run(None)?;
        }
        self.messages.show_pass(&outcome.messages);
        outcome.result()?;
        Ok(serde_json::from_slice(&read_file(&report)?)?)
    }

    /// A pass over the source. `prelude` comes before whatever the user forces in.
    fn command(&self, pass: Pass, prelude: &[OsString]) -> Result<Command> {
        let first = Flag { words: prelude.into(), role: Role::Forced };
        let flags =
            (!prelude.is_empty()).then_some(&first).into_iter().chain(self.invocation.flags());
        let mut command = self.clang.command(pass, self.source.language, flags);
        command.args(self.dependency_flags(pass)).args(self.source.words()).stdin(self.stdin()?);
        Ok(command)
    }

    pub fn stdin(&self) -> Result<Stdio> {
        if !self.source.is_stdin() {
            return Ok(Stdio::null());
        }
        let copy = self.scratch_file("stdin");
        File::open(&copy).map(Stdio::from).map_err(DriverError::io("read", copy))
    }

    /// The flags that say what the host pass makes, and where.
    fn destination(&self) -> Vec<OsString> {
        let mut flags = vec![self.invocation.mode.flag().into()];
        if let Some(output) = self.output.as_ref().filter(|_| !self.invocation.dependencies.only) {
            flags.extend([OsStr::new("-o"), output.as_os_str()].map(Into::into));
        }
        // Coverage notes and split debug information outlive the temporary object.
        if self.invocation.mode == Mode::Link {
            let mut start = self.invocation.output.clone().unwrap_or("a".into()).into_os_string();
            start.push("-");
            flags.extend(["-dumpdir".into(), start]);
        }
        flags
    }

    fn dependency_list(&self, pass: Pass) -> PathBuf {
        self.scratch_file(&format!("{}.d", pass.name()))
    }

    /// The flags that have a pass list its inputs, if the user wants a depfile.
    pub fn dependency_flags(&self, pass: Pass) -> Vec<OsString> {
        let Invocation { dependencies, output, mode, .. } = self.invocation;
        let named = output.clone().filter(|_| *mode != Mode::Preprocess);
        let target = named.unwrap_or_else(|| self.source.sibling("o"));
        dependencies.flags(&self.dependency_list(pass), &target)
    }

    fn write_dependencies(&self) -> Result<()> {
        let Invocation { dependencies, output, .. } = self.invocation;
        let lists = [Pass::Host, Pass::Device].map(|pass| self.dependency_list(pass));
        // Plain assembly has no preprocessor, and so no list.
        if !dependencies.wanted() || !lists[0].exists() {
            return Ok(());
        }
        let rule = dependencies.merge(&lists)?;
        let file = dependencies.file.clone().unwrap_or_else(|| match output {
            _ if dependencies.only => output.clone().unwrap_or("-".into()),
            Some(output) => output.with_extension("d"),
            None => self.source.sibling("d"),
        });
        if file == Path::new("-") {
            diagnostics::print_output(&rule);
            return Ok(());
        }
        write_file(&file, rule)
    }
}
