//! Builds and runs clang's command lines for the device pass and the host pass.

use crate::error::{DriverError, Result};
use crate::interrupt;
use crate::invocation::{Flag, Invocation, Language, Role, flags};
use codegen_client::{Install, MissingPart};
use device_image::UNOPTIMIZED_ATTRIBUTE;
use llvm_install::MAJOR;
use std::ffi::OsString;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    Device,
    Host,
}

impl Pass {
    pub fn name(self) -> &'static str {
        match self {
            Self::Device => "device",
            Self::Host => "host",
        }
    }

    pub fn takes(self, flag: &Flag) -> bool {
        match flag.role {
            Role::Link => false,
            Role::Host | Role::HostExtra | Role::Precompiled | Role::Debugging => {
                self == Self::Host
            }
            Role::Device => self == Self::Device,
            _ => true,
        }
    }
}

pub const OLSYCL_MACRO: &str = "-D__OLSYCL__=1";

/// Asks for unoptimised IR that keeps its optimisation hints. The NVPTX target is used for its flat
/// pointers; its macros are removed so that libraries do not take their CUDA paths. With lifetime
/// markers, `break` and `return` leave a scope by the same block as all other paths, and the
/// vectoriser must then blend every variable there.
const DEVICE_FLAGS: &str = "-fsycl -fsycl-device-only --offload-targets=nvptx64-nvidia-cuda \
    -nogpulib -O2 -Xclang -disable-llvm-passes -Xclang -disable-lifetime-markers \
    -fno-math-errno -U__CUDA_ARCH__ -U__NVPTX__ -U__PTX__";

/// These come after the user's flags. Warnings about unused or ignored code are left to the host
/// pass, which alone sees OpenMP and the host's other flags. Fortified C functions exist only on
/// the host.
const DEVICE_OVERRIDES: &str = "-Wno-unused -Wno-unused-parameter -Wno-unused-but-set-parameter \
    -Wno-unused-member-function -Wno-unused-macros -Wno-source-uses-openmp -Wno-nvcc-compat \
    -Wno-ignored-pragmas -Wno-ignored-attributes -U_FORTIFY_SOURCE";

/// The host pass instantiates no kernel, so it cannot tell which functions kernels need.
const HOST_OVERRIDES: &str = "-Wno-unneeded-internal-declaration -Wno-unneeded-member-function";

/// The device pass cannot take `-fopenmp`, so it only gets the macro. It claims OpenMP 4.5, because
/// for later versions `omp.h` uses pragmas that need real OpenMP support.
const OPENMP_MACRO: &str = "-D_OPENMP=201511";

/// Code for DPC++ may leave its kernels empty on a target that it does not know. Of those that it
/// does know, SPIR is the one that, like portable IR, is compiled for a device later.
const TARGET_MACROS: &[&str] = &["-D__SPIR__=1", "-D__SPIR64__=1"];

pub struct Clang {
    pub program: PathBuf,
    pub colours: bool,
    /// The device pass's stand-ins for flags that it cannot take as they are.
    device_equivalents: Vec<&'static str>,
    device_debug_flags: Vec<String>,
    compat: bool,
}

/// The exit status and standard error of one run.
pub struct ClangOutput {
    status: ExitStatus,
    program: PathBuf,
    pub messages: Vec<u8>,
}

impl ClangOutput {
    pub fn success(&self) -> bool {
        self.status.success()
    }

    /// The status as a result. The caller must print the messages of a failure.
    pub fn result(&self) -> Result<()> {
        match self.status.code() {
            Some(0) => Ok(()),
            Some(_) => Err(DriverError::Reported),
            None => Err(DriverError::Killed { program: self.program.clone(), status: self.status }),
        }
    }
}

impl Clang {
    pub fn new(invocation: &Invocation) -> Result<Self> {
        let plugin = Install::current().plugin();
        if !plugin.exists() {
            return Err(MissingPart(plugin).into());
        }
        let last_is = |patterns, start: &str| {
            invocation.last_flag(patterns).is_some_and(|flag| flag.name().starts_with(start))
        };
        let equivalents = [
            (cfg!(target_arch = "x86_64"), &["-Xclang", "-mlong-double-80"][..]),
            (last_is("-f?openmp -fopenmp=*", "-fopenmp"), &[OPENMP_MACRO]),
            (invocation.compat, TARGET_MACROS),
            (invocation.compat && invocation.names_foreign_target(&["spirv"]), &["-D__SPIRV__=1"]),
            (last_is("-O*", "-Ofast"), &["-ffast-math"]),
            (last_is("-ffp-model=*", "-ffp-model=strict"), &["-ffp-contract=off"]),
        ];
        let device_equivalents =
            equivalents.iter().filter(|(on, _)| *on).flat_map(|(_, f)| *f).copied().collect();
        let program = find_program();
        // It would start itself without end.
        if invocation.compat && is_olsycl(&program) {
            let reason = std::io::Error::other("that is olsycl itself");
            return Err(DriverError::MissingClang { program, reason });
        }
        let colours = invocation.wants_colour();
        let device_debug_flags = device_debug_flags(invocation);
        Ok(Self {
            program,
            colours,
            device_equivalents,
            device_debug_flags,
            compat: invocation.compat,
        })
    }

    /// What tells a device compiler that the host has OpenMP.
    pub fn openmp_macro(&self) -> Option<&'static str> {
        self.device_equivalents.iter().copied().find(|flag| *flag == OPENMP_MACRO)
    }

    /// Clang with no flags of the user's.
    pub fn bare_command(&self) -> Command {
        let mut command = Command::new(&self.program);
        // Steps share the user's flags, so each gets some that it does not use.
        command.args(["--driver-mode=g++", "-Qunused-arguments"]);
        command
    }

    /// One pass, with those of `flags` that it takes, and as yet no input or output.
    pub fn command<'a>(
        &self,
        pass: Pass,
        language: Language,
        flags: impl Iterator<Item = &'a Flag>,
    ) -> Command {
        let mut command = self.bare_command();
        let is_cxx = language != Language::Other;
        if is_cxx {
            command.arg(joined("-fplugin=", &Install::current().plugin()));
            command.args([OLSYCL_MACRO, "-DSYCL_EXTERNAL=__attribute__((olsycl_external))"]);
            command.arg("-D__SYCL_UNNAMED_LAMBDA__=1");
            command.args(self.compat.then_some("-D__OLSYCL_COMPAT__=1"));
            match pass {
                Pass::Device => command
                    .args(DEVICE_FLAGS.split_whitespace())
                    .args(&self.device_equivalents)
                    .args(&self.device_debug_flags),
                Pass::Host => command.args(["-Xclang", "-fsycl-is-host"]),
            };
        }
        for flag in flags.filter(|flag| pass.takes(flag)) {
            if pass == Pass::Device && flag.role == Role::Machine {
                command.arg("-Xarch_host");
            }
            // One command line may hold C and C++ sources.
            if is_cxx || !(flag.name().starts_with("-std=") && flag.name().contains("++")) {
                command.args(&flag.words);
            }
        }
        let overrides = if pass == Pass::Device { DEVICE_OVERRIDES } else { HOST_OVERRIDES };
        command.args(overrides.split_whitespace());
        // Moving the C library's folder forward would break the C++ library's #include_next.
        let headers = Install::current().include_dir();
        if headers != Path::new("/usr/include") {
            command.arg("-isystem").arg(headers);
        }
        command
    }

    /// Runs `command` and captures its standard error.
    pub fn run(&self, command: &mut Command) -> Result<ClangOutput> {
        command.arg(if self.colours { "-fcolor-diagnostics" } else { "-fno-color-diagnostics" });
        self.wait(command.stderr(Stdio::piped()))
    }

    /// Runs `command`, whose messages go straight to the user.
    pub fn run_uncaptured(&self, command: &mut Command) -> Result<()> {
        self.wait(command)?.result()
    }

    fn wait(&self, command: &mut Command) -> Result<ClangOutput> {
        let program = PathBuf::from(command.get_program());
        match interrupt::run(command) {
            Ok((status, messages)) if !status.success() && rejects_plugin(&messages) => {
                crate::console::print(&messages);
                Err(DriverError::UnusableClang { program })
            }
            Ok((status, messages)) => Ok(ClangOutput { status, program, messages }),
            Err(reason) if program != self.program => Err(DriverError::io("run", program)(reason)),
            Err(reason) => Err(DriverError::MissingClang { program, reason }),
        }
    }
}

fn rejects_plugin(messages: &[u8]) -> bool {
    let plugin = Install::current().plugin();
    String::from_utf8_lossy(messages).contains(&format!("load plugin '{}'", plugin.display()))
}

/// A flag that ends in a path.
pub fn joined(flag: &str, path: &Path) -> OsString {
    let mut word = OsString::from(flag);
    word.push(path);
    word
}

/// Finds clang. If there is none, it gives the name that an error should mention.
pub fn find_program() -> PathBuf {
    let named = std::env::var_os("OLSYCL_CLANG").filter(|name| !name.is_empty());
    let search = codegen_client::llvm_search();
    let name = (named.map(PathBuf::from).or_else(|| search.clang()))
        .or_else(|| Some(search.chosen()?.join("bin/clang++")));
    on_path(name.unwrap_or_else(|| format!("clang++-{MAJOR}").into()))
}

/// The program that a shell would run for `name`, passing over the compat folder if it can.
pub fn on_path(name: PathBuf) -> PathBuf {
    if name.components().count() > 1 {
        return name;
    }
    let path = std::env::var_os("PATH").unwrap_or_default();
    let programs = std::env::split_paths(&path).map(|folder| folder.join(&name));
    let mut found = programs.filter(|program| program.exists());
    let first = found.next();
    first.iter().cloned().chain(found).find(|program| !is_olsycl(program)).or(first).unwrap_or(name)
}

fn is_olsycl(program: &Path) -> bool {
    program.canonicalize().is_ok_and(|file| file.ends_with("olsycl"))
}

const NO_DEBUG_INFO: &str = "-g0 -ggdb0";
const LINE_TABLES: &str = "-g1 -ggdb1 -gmlt -gline-tables-only -gline-directives-only";
const FULL_DEBUG_INFO: &str = "-g -g2 -g3 -ggdb -ggdb2 -ggdb3 -glldb -gfull -gused -gdwarf -gdwarf-2 -gdwarf-3 -gdwarf-4 -gdwarf-5";

/// The device pass's replacements for the user's `-g` flags. Given those directly, clang would emit
/// only what NVIDIA's tools accept: DWARF 2, without variables.
fn device_debug_flags(invocation: &Invocation) -> Vec<String> {
    let last = |patterns: &str| {
        let flags = invocation.flags().filter(|f| matches!(f.role, Role::Debugging | Role::Device));
        flags.map(|flag| flag.name()).rfind(|name| flags::matches(patterns, name))
    };
    let has_variables = match last(&[NO_DEBUG_INFO, LINE_TABLES, FULL_DEBUG_INFO].join(" ")) {
        Some(level) if !flags::matches(NO_DEBUG_INFO, &level) => {
            flags::matches(FULL_DEBUG_INFO, &level)
        }
        _ => return Vec::new(),
    };
    let version = last("-gdwarf-2 -gdwarf-3 -gdwarf-4 -gdwarf-5");
    let version = version.as_deref().map_or("5", |flag| flag.trim_start_matches("-gdwarf-"));
    let kind = if has_variables { "standalone" } else { "line-tables-only" };
    let mut words = format!(
        "-g -gno-key-instructions -Xclang -debug-info-kind={kind} -Xclang -dwarf-version={version}"
    );
    if has_variables && last("-O*").is_none_or(|level| flags::matches("-O0 -Og", &level)) {
        let _ = write!(
            words,
            " -D__OLSYCL_UNOPTIMIZED -Xclang -default-function-attr -Xclang {UNOPTIMIZED_ATTRIBUTE}"
        );
    }
    words.split(' ').map(Into::into).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_flag_of_each_kind_counts() {
        for (line, kind, version, is_unoptimized) in [
            ("-O0", "", "", false),
            ("-g -g0", "", "", false),
            ("-gsplit-dwarf", "", "", false),
            ("-Xarch_host -g", "", "", false),
            ("-g -Xarch_device -g0", "", "", false),
            ("-g", "standalone", "5", true),
            ("-O2 -Og -g0 -ggdb3 -gsplit-dwarf", "standalone", "5", true),
            ("-gdwarf-4", "standalone", "4", true),
            ("-g -O", "standalone", "5", false),
            ("-g -O0 -Xarch_device -O2", "standalone", "5", false),
            ("-gdwarf-4 -gline-tables-only", "line-tables-only", "4", false),
        ] {
            let invocation = Invocation::parse(line.split(' ').map(Into::into).collect()).unwrap();
            let words = device_debug_flags(&invocation);
            let value = |name| words.iter().find_map(|w| w.strip_prefix(name)).unwrap_or_default();
            assert_eq!([value("-debug-info-kind="), value("-dwarf-version=")], [kind, version]);
            assert_eq!(words.contains(&UNOPTIMIZED_ATTRIBUTE.into()), is_unoptimized, "{line}");
        }
    }
}
