//! Parses the command line into an [`Invocation`]: what to do, to which files, with which flags.
//!
//! [`response_file`] expands `@file` arguments first, and [`stand_in`] adds what the command's name
//! implies. [`foreign`] translates other SYCL compilers' flags,
//! [`options`] parses the driver's own, and [`flags`] decides which steps get each of the
//! rest.

pub mod flags;
mod foreign;
mod options;
pub mod response_file;
pub mod stand_in;

pub use flags::{Flag, Role};
pub use options::DepfileOptions;

use crate::error::{DriverError, Result};
use device_image::Target;
use foreign::FlagMapping;
use std::ffi::{OsStr, OsString};
use std::io::IsTerminal;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// The last step to run. If several flags choose one, the earliest step wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mode {
    Preprocess,
    SyntaxOnly,
    ModuleInterface,
    Assembly,
    Object,
    #[default]
    Link,
}

impl Mode {
    const STOPS: [Self; 5] =
        [Self::Preprocess, Self::SyntaxOnly, Self::ModuleInterface, Self::Assembly, Self::Object];

    /// The flag that takes one source this far.
    pub fn flag(self) -> &'static str {
        match self {
            Self::Preprocess => "-E",
            Self::SyntaxOnly => "-fsyntax-only",
            Self::ModuleInterface => "--precompile",
            Self::Assembly => "-S",
            Self::Object | Self::Link => "-c",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Cxx,
    /// Precompiled for the host, and never linked.
    CxxHeader,
    /// C++ that cannot have a device side: a module's interface, or preprocessed source.
    HostCxx,
    /// C, assembly or IR.
    Other,
}

#[derive(Debug)]
pub struct SourceFile {
    /// `-` for standard input.
    pub path: PathBuf,
    pub language: Language,
    /// The value of the `-x` that governs it.
    named_language: Option<OsString>,
}

impl SourceFile {
    pub fn is_stdin(&self) -> bool {
        self.path == Path::new("-")
    }

    /// The arguments that give it to clang.
    pub fn words(&self) -> [&OsStr; 3] {
        let language = self.named_language.as_deref().unwrap_or(OsStr::new("none"));
        [OsStr::new("-x"), language, self.path.as_os_str()]
    }

    /// The file in the current folder that is named after it.
    pub fn sibling(&self, extension: &str) -> PathBuf {
        Path::new(self.path.file_name().unwrap_or_default()).with_extension(extension)
    }
}

/// One flag or input. They are kept in order, which matters to the linker.
#[derive(Debug)]
pub enum Argument {
    Flag(Flag),
    Source(SourceFile),
    LinkerInput(PathBuf),
}

#[derive(Debug, Default)]
pub struct Invocation {
    pub arguments: Vec<Argument>,
    pub mode: Mode,
    pub output: Option<PathBuf>,
    pub dependencies: DepfileOptions,
    pub targets: Vec<Target>,
    /// DPC++, if that is to compile the device side.
    pub device_compiler: Option<PathBuf>,
    /// The compiler that runs the linker, unless that is clang.
    pub link_with: Option<PathBuf>,
    /// Whether the build was written for another SYCL compiler.
    pub compat: bool,
    /// Other compilers' flags that mean nothing here.
    pub ignored: Vec<String>,
    /// The `-x` in force.
    language: Option<OsString>,
}

impl Invocation {
    pub fn parse(args: Vec<OsString>) -> Result<Self> {
        let mut invocation = Self::default();
        invocation.add_all(args)?;
        if invocation.dependencies.only {
            invocation.mode = Mode::Preprocess;
        }
        let several = invocation.mode != Mode::Link && invocation.sources().nth(1).is_some();
        if several && invocation.output.is_some() && invocation.mode != Mode::SyntaxOnly {
            return Err(DriverError::Usage(
                "cannot specify -o when generating multiple output files".into(),
            ));
        }
        Ok(invocation)
    }

    fn add_all(&mut self, args: Vec<OsString>) -> Result<()> {
        let mut args = args.into_iter().filter(|arg| !arg.is_empty());
        while let Some(arg) = args.next() {
            let name = arg.to_string_lossy().into_owned();
            if name == "--" {
                args.by_ref().for_each(|file| self.add_input(file.into()));
            } else if name == "-" || !name.starts_with('-') {
                self.add_input(arg.into());
            } else if flags::takes_value(&name) || foreign::takes_value(&name) {
                let missing = || DriverError::Usage(format!("argument to '{name}' is missing"));
                self.add_flag(Flag::new(vec![arg, args.next().ok_or_else(missing)?]))?;
            } else {
                self.add_flag(Flag::new(vec![arg]))?;
            }
        }
        Ok(())
    }

    fn add_input(&mut self, path: PathBuf) {
        let extension = path.extension().unwrap_or_default().to_string_lossy();
        let language = match self.language.as_ref().map(|name| name.as_bytes()) {
            Some(b"c++") => Language::Cxx,
            Some(b"c++-header") => Language::CxxHeader,
            Some(b"c++-module" | b"c++-cpp-output") => Language::HostCxx,
            Some(_) => Language::Other,
            None if extension == "c" && self.has_flag(stand_in::C_DRIVER) => Language::Other,
            // As for clang++ and g++, a `.c` file is C++.
            None if flags::matches("cpp cc cxx c++ cp C CC CPP CXX C++ c", &extension) => {
                Language::Cxx
            }
            None if flags::matches("h hpp hh hxx H", &extension) => Language::CxxHeader,
            None if flags::matches("ii cppm ccm cxxm c++m", &extension) => Language::HostCxx,
            None if flags::matches("s S i ll bc pcm", &extension) => Language::Other,
            None if path == Path::new("-") => Language::Other,
            None => return self.arguments.push(Argument::LinkerInput(path)),
        };
        let named_language = self.language.clone();
        self.arguments.push(Argument::Source(SourceFile { path, language, named_language }));
    }

    fn add_flag(&mut self, flag: Flag) -> Result<()> {
        let name = flag.name().into_owned();
        let separate = flag.words.get(1).map(|value| value.to_string_lossy());
        // `--name=value` or `--name value`.
        let long = |option: &str| match flag.words.len() {
            1 => flag.value(&format!("{option}=")),
            _ => flag.value(option),
        };
        if let Some(translation) = foreign::translate(&name, separate.as_deref()) {
            match translation {
                FlagMapping::Mapped(flags) => {
                    self.add_all(flags.iter().map(Into::into).collect())?
                }
                FlagMapping::Ignored if self.ignored.contains(&name) => {}
                FlagMapping::Ignored => self.ignored.push(name),
                FlagMapping::Refused(why) => {
                    return Err(DriverError::Usage(format!("{name} is not supported: {why}")));
                }
            }
        } else if let Some(mode) = Mode::STOPS.into_iter().find(|mode| mode.flag() == name) {
            self.mode = self.mode.min(mode);
        } else if let Some(path) = flag.value("-o").or_else(|| long("--output")) {
            self.output = Some(path.into());
        } else if let Some(language) = flag.value("-x").or_else(|| long("--language")) {
            self.language = (language != "none").then(|| language.to_owned());
        } else if let Some(list) = long("--targets") {
            options::add_targets(&mut self.targets, &list.to_string_lossy())?;
        } else if let Some(path) = long("--device-compiler") {
            self.device_compiler = Some(path.into());
        } else if let Some(path) = long("--link-with") {
            self.link_with = Some(path.into());
        } else if name == "--compat" {
            self.compat = true;
        } else if !self.dependencies.take(&flag) {
            self.add_clang_flag(flag);
        }
        Ok(())
    }

    fn add_clang_flag(&mut self, mut flag: Flag) {
        let for_one_pass = match &*flag.name() {
            "-Xarch_host" => Some(Role::Host),
            "-Xarch_device" => Some(Role::Device),
            _ => None,
        };
        if let Some(role) = for_one_pass {
            flag = Flag { words: flag.words.split_off(1), role };
        }
        // CMake names a header and its precompiled form in four words each.
        if let Some(Argument::Flag(last)) = self.arguments.last_mut()
            && (last.words == ["-Xclang", "-include"] || last.words == ["-Xclang", "-include-pch"])
            && flag.name() == "-Xclang"
        {
            *last = Flag::new([&last.words[..], &flag.words].concat());
            return;
        }
        self.arguments.push(Argument::Flag(flag));
    }

    pub fn flags(&self) -> impl DoubleEndedIterator<Item = &Flag> + Clone {
        self.arguments
            .iter()
            .filter_map(|argument| if let Argument::Flag(f) = argument { Some(f) } else { None })
    }

    pub fn sources(&self) -> impl Iterator<Item = &SourceFile> {
        self.arguments
            .iter()
            .filter_map(|argument| if let Argument::Source(s) = argument { Some(s) } else { None })
    }

    /// Whether any flag fits one of [`flags::matches`]'s `patterns`.
    pub fn has_flag(&self, patterns: &str) -> bool {
        self.last_flag(patterns).is_some()
    }

    pub fn last_flag(&self, patterns: &str) -> Option<&Flag> {
        self.flags().rev().find(|flag| flags::matches(patterns, &flag.name()))
    }

    /// Whether the other compiler was told to build for a target with one of `words` in its name.
    pub fn names_foreign_target(&self, words: &[&str]) -> bool {
        let lists = "-fsycl-targets=* --acpp-targets=* --hipsycl-targets=* --opensycl-targets=*";
        let lists = self.ignored.iter().filter(|flag| flags::matches(lists, flag));
        let mut targets = lists.filter_map(|flag| Some(flag.split_once('=')?.1));
        targets.any(|list| words.iter().any(|word| list.contains(word)))
    }

    /// The macros of the GPUs that the other compiler was told to build for.
    pub fn gpu_macros(&self) -> Vec<&'static str> {
        let gpus = [("__NVPTX__", ["nvidia", "cuda"]), ("__AMDGCN__", ["amd", "hip"])];
        let named = gpus.into_iter().filter(|(_, words)| self.names_foreign_target(words));
        named.map(|(name, _)| name).collect()
    }

    pub fn linker_inputs(&self) -> impl Iterator<Item = &PathBuf> {
        self.arguments
            .iter()
            .filter_map(|i| if let Argument::LinkerInput(p) = i { Some(p) } else { None })
    }

    fn has_linker_input(&self) -> bool {
        self.has_flag("-l*") || self.linker_inputs().next().is_some()
    }

    /// Whether there is nothing to build, so that clang has a question to answer or an error to give.
    pub fn is_query(&self) -> bool {
        let has_work =
            self.sources().next().is_some() || (self.mode == Mode::Link && self.has_linker_input());
        !has_work || self.flags().any(|flag| flags::is_query(&flag.name()))
    }

    /// Where a source that is not linked ends up. `None` leaves the choice to clang.
    pub fn output_of(&self, source: &SourceFile) -> Option<PathBuf> {
        let llvm = self.has_flag("-emit-llvm");
        match self.mode {
            Mode::SyntaxOnly => None,
            Mode::Link if self.links() => None,
            _ if self.output.is_some() => self.output.clone(),
            _ if source.language == Language::CxxHeader => None,
            Mode::ModuleInterface => Some(source.sibling("pcm")),
            Mode::Assembly => Some(source.sibling(if llvm { "ll" } else { "s" })),
            Mode::Object => Some(source.sibling(if llvm { "bc" } else { "o" })),
            Mode::Preprocess | Mode::Link => None,
        }
    }

    /// Refuses an `output` that is also an input, which a failure would remove.
    pub fn check_output(&self, output: &Path) -> Result<()> {
        let identity = |path: &Path| path.metadata().ok().map(|file| (file.dev(), file.ino()));
        let Some(wanted) = identity(output).filter(|_| output.is_file()) else { return Ok(()) };
        let mut inputs = self.sources().map(|source| &source.path).chain(self.linker_inputs());
        inputs.find(|input| identity(input) == Some(wanted)).map_or(Ok(()), |input| {
            let input = input.display();
            Err(DriverError::Usage(format!("the output would overwrite the input {input}")))
        })
    }

    /// Whether to print diagnostics in colour. Clang cannot decide, since its output goes through a
    /// pipe.
    pub fn wants_colour(&self) -> bool {
        let choice = self.last_flag("-f?color-diagnostics -f?diagnostics-color*").map(Flag::name);
        match choice.as_deref() {
            None | Some("-fdiagnostics-color=auto") => {
                let unset = |name| std::env::var_os(name).is_none_or(|value| value.is_empty());
                std::io::stderr().is_terminal()
                    && unset("NO_COLOR")
                    && std::env::var_os("TERM").is_some_and(|terminal| terminal != "dumb")
            }
            Some(flag) => !flag.starts_with("-fno-") && !flag.ends_with("=never"),
        }
    }

    pub fn links(&self) -> bool {
        let compiles = self.sources().any(|source| source.language != Language::CxxHeader);
        self.mode == Mode::Link && (compiles || self.has_linker_input())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Result<Invocation> {
        Invocation::parse(line.split(' ').map(Into::into).collect())
    }

    #[test]
    fn values_are_not_taken_for_files() {
        let invocation = parse("-I a.cpp -o b.cpp -Xsycl-target-backend c.cpp d.cpp e.o").unwrap();
        let sources: Vec<_> = invocation.sources().map(|source| &source.path).collect();
        assert_eq!(sources, ["d.cpp"]);
        assert_eq!(invocation.output.unwrap(), Path::new("b.cpp"));
        assert_eq!(invocation.ignored, ["-Xsycl-target-backend"]);
    }

    #[test]
    fn x_governs_the_files_after_it() {
        let invocation = parse("a.c -x c b.c -xc++ c.txt -x none d.S").unwrap();
        let languages: Vec<_> = invocation.sources().map(|source| source.language).collect();
        assert_eq!(languages, [Language::Cxx, Language::Other, Language::Cxx, Language::Other]);
    }

    #[test]
    fn the_earliest_stop_counts() {
        assert_eq!(parse("-S -c a.cpp").unwrap().mode, Mode::Assembly);
        assert_eq!(parse("-c -MM a.cpp").unwrap().mode, Mode::Preprocess);
        assert_eq!(parse("-c -MMD a.cpp").unwrap().mode, Mode::Object);
    }

    #[test]
    fn other_compilers_flags_are_mapped() {
        let invocation =
            parse("-fsycl -qopenmp -fp-model strict -xHost -lsycl -xCORE-AVX2 -ipo a.cpp").unwrap();
        let names: Vec<_> = invocation.flags().map(Flag::name).collect();
        assert_eq!(names, ["-fopenmp", "-ffp-model=strict", "-march=native"]);
        assert_eq!(invocation.ignored, ["-xCORE-AVX2", "-ipo"]);
    }

    #[test]
    fn intels_own_warnings_and_tuning_reach_no_clang() {
        let line = "-Wno-sycl-strict -Xclang -fsycl-allow-virtual-functions -xsapphirerapids \
                    -diag-disable 10441 -static-intel -qtbb a.cpp";
        let invocation = parse(line).unwrap();
        assert_eq!(invocation.flags().map(Flag::name).collect::<Vec<_>>(), ["-ltbb"]);
        assert_eq!(invocation.sources().next().unwrap().language, Language::Cxx);
        assert_eq!(invocation.linker_inputs().count(), 0);
    }

    #[test]
    fn bad_command_lines_are_named() {
        for (line, message) in [
            ("a.cpp -o", "'-o' is missing"),
            ("-c a.cpp b.cpp -o x.o", "multiple output files"),
            ("-fsycl-device-only a.cpp", "-fsycl-device-only is not supported"),
            ("-fsycl-link-targets=spir64 a.o", "in one object"),
            ("-qmkl=parallel a.cpp", "does not provide oneMKL"),
            ("-fsycl-pstl-offload=gpu a.cpp", "std::execution"),
            (
                "--hipsycl-stdpar a.cpp",
                "--hipsycl-stdpar is not supported: olsycl does not offload",
            ),
            ("-fsycl-default-sub-group-size=16 a.cpp", "reqd_sub_group_size"),
            ("-Xsycl-target-frontend=spir64 -DX a.cpp", "-Xarch_device"),
            ("--acpp-omp-cxx-flags=-DX a.cpp", "may change what is built"),
            ("-fp-model except a.cpp", "may change what is built"),
            ("--targets=cpu,tpu a.cpp", "'tpu'"),
        ] {
            assert!(parse(line).unwrap_err().to_string().contains(message), "{line}");
        }
    }
}
