//! Finds `olsycl++`, and has it turn sources into finished images.

use crate::{Build, Error, tell_cargo};
use device_image::Image;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};
use toolchain::{Parts, Profile};

/// Where the compiler is built, if no install is named.
const SHARED_FOLDER: &str = env!("OUT_DIR");

pub struct Compiler {
    program: PathBuf,
}

impl Compiler {
    pub fn find() -> Result<Self, Error> {
        let [host, target] = ["HOST", "TARGET"].map(|name| env::var(name).unwrap_or_default());
        if host.split('-').next() != target.split('-').next() {
            return Err(Error::CrossCompiling { host, target });
        }
        tell_cargo("rerun-if-env-changed", "OLSYCL_PREFIX\nOLSYCL_CLANG\nOLSYCL_CPU_LANES");
        let in_prefix = |prefix: PathBuf| prefix.join("bin/olsycl++");
        let program = match env::var_os("OLSYCL_PREFIX").filter(|prefix| !prefix.is_empty()) {
            Some(prefix) => in_prefix(prefix.into()),
            None if toolchain::has_sources() => in_prefix(toolchain::build(
                Path::new(SHARED_FOLDER),
                Parts::Compiler,
                Profile::Quick,
            )?),
            None => {
                let folders = env::var_os("PATH").unwrap_or_default();
                let mut programs = env::split_paths(&folders).map(|it| it.join("olsycl++"));
                programs.find(|program| program.is_file()).ok_or(Error::NoInstall)?
            }
        };
        let compiler = Self { program };
        if !compiler.program.exists() {
            return Err(Error::NoCompiler(compiler.program));
        }
        watch(&compiler.program);
        Ok(compiler)
    }

    /// Leaves its objects in `folder`.
    pub fn images(&self, build: &Build, folder: &Path) -> Result<Vec<Image>, Error> {
        let command = || {
            let mut command = Command::new(&self.program);
            command.arg(format!("--targets={}", build.targets));
            command
        };
        let read = |path: &Path| fs::read(path).map_err(Error::io("read", path));

        // The link finishes the kernels that call functions of another file. The host's code,
        // which nothing runs, may leave symbols undefined.
        let (mut link, library) = (command(), folder.join("kernels.so"));
        link.args(["-shared", "-nodefaultlibs", "-o"]).arg(&library);
        for (index, file) in build.files.iter().enumerate() {
            let object = folder.join(format!("{index}.o"));
            let mut compile = command();
            compile.args(["-O2", "-fPIC"]).args(&build.flags).args(["-MMD", "-c", "-xc++"]);
            // With the dot, no name reads as a flag.
            compile.arg(Path::new(".").join(file)).arg("-o").arg(&object);
            self.run(&mut compile, format!("compile {}", file.display()))?;
            let inputs = compiler_driver::depfile_inputs(&read(&object.with_extension("d"))?);
            inputs.iter().for_each(|input| watch(input));
            link.arg(object);
        }
        self.run(&mut link, "link the kernels".into())?;
        Ok(device_image::find_images(&read(&library)?)?)
    }

    fn run(&self, command: &mut Command, task: String) -> Result<(), Error> {
        let result = command.output().map_err(Error::io("run", &self.program))?;
        let output = String::from_utf8_lossy(&result.stderr).into_owned();
        if !result.status.success() {
            return Err(Error::Compiler { task, output });
        }
        // Here the link does get them.
        let is_moot = |line: &str| line.ends_with("give --targets to the link step too");
        output.lines().filter(|line| !is_moot(line)).for_each(|line| tell_cargo("warning", line));
        Ok(())
    }
}

/// Cargo would take what this run wrote for a change.
fn watch(path: &Path) {
    if !path.starts_with(SHARED_FOLDER) {
        tell_cargo("rerun-if-changed", &path.to_string_lossy());
    }
}
