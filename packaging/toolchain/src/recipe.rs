//! What an install holds, and how each part is made.

use crate::cargo::Cargo;
use crate::files::{copy, create_parent, files_under, link, mirror};
use crate::{Error, Parts, Profile, compat, llvm, sources, step};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

pub const HIP_VARIABLES: [&str; 2] = ["HIP_PATH", "ROCM_PATH"];
const HIP_FOLDERS: [&str; 2] = ["/opt/rocm", "/usr"];
const PLUGIN_SOURCES: &str = "compiler/clang-plugin";
const LLVM_VERSION: &str = "compiler/llvm-install/version";
const EXPORTS: &str = "sycl-rt/exports.map";
/// Each shell, and where under `share` it looks.
const COMPLETIONS: [(&str, &str); 3] = [
    ("bash", "bash-completion/completions/olsycl"),
    ("fish", "fish/vendor_completions.d/olsycl.fish"),
    ("zsh", "zsh/site-functions/_olsycl"),
];

/// The files and folders among the sources that an install is made from.
///
/// A folder counts whole if it is a crate, or groups crates as `compiler` does.
pub fn inputs() -> Result<Vec<PathBuf>, Error> {
    const BESIDE_CRATES: [&str; 4] = ["Cargo.lock", "Cargo.toml", "include", "src"];
    const USERS: [&str; 4] = ["benches", "examples", "target", "tests"];
    let entries = fs::read_dir(sources()).map_err(Error::io("read", sources()))?;
    let paths = entries.flatten().map(|entry| entry.path());
    let is_among = |names: [&str; 4], path: &Path| names.iter().any(|name| path.ends_with(name));
    let is_crate = |path: &Path| path.join("Cargo.toml").exists();
    let has_crates = |path: &Path| {
        let mut children = fs::read_dir(path).into_iter().flatten().flatten();
        is_crate(path) || children.any(|child| is_crate(&child.path()))
    };
    let is_input = |path: &PathBuf| {
        is_among(BESIDE_CRATES, path) || (!is_among(USERS, path) && has_crates(path))
    };
    Ok(paths.filter(is_input).collect())
}

pub fn check_sources() -> Result<(), Error> {
    let plugin = sources().join(PLUGIN_SOURCES);
    if plugin.exists() { Ok(()) } else { Err(Error::MissingSource(plugin)) }
}

/// Builds in `folder`, and returns the prefix there.
pub fn run(folder: &Path, parts: Parts, cargo: Cargo) -> Result<PathBuf, Error> {
    check_sources()?;
    let llvm = llvm::find()?;
    let folder = std::path::absolute(folder).map_err(Error::io("find", folder))?;
    let _turn = lock(&folder.join("stage.lock"))?;
    let recipe = Recipe { prefix: folder.join("stage"), folder, llvm, cargo };
    std::thread::scope(|scope| {
        let plugin = scope.spawn(|| recipe.clang_plugin());
        let crates = match parts {
            Parts::All => recipe.all_crates(),
            Parts::Compiler => recipe.compiler_crates(),
        };
        crates.and(plugin.join().expect("building the plug-in does not panic"))
    })?;
    mirror(&sources().join("include"), &recipe.prefix.join("include"))?;
    Ok(recipe.prefix)
}

fn lock(path: &Path) -> Result<File, Error> {
    create_parent(path)?;
    File::create(path).and_then(|file| file.lock().map(|()| file)).map_err(Error::io("lock", path))
}

struct Recipe {
    folder: PathBuf,
    prefix: PathBuf,
    llvm: PathBuf,
    cargo: Cargo,
}

impl Recipe {
    fn all_crates(&self) -> Result<(), Error> {
        let built = self.crates_with_code_generator(&["olsycl", "sycl-rt"])?;
        copy(&built.join("olsycl"), &self.prefix.join("bin/olsycl"))?;
        link("olsycl", &self.prefix.join("bin/olsycl++"))?;
        self.completions(&built)?;
        self.runtime(&built)?;
        mirror(&sources().join("packaging/cmake"), &self.prefix.join("lib/cmake/olsycl"))?;
        copy(&sources().join(LLVM_VERSION), &self.prefix.join("lib/olsycl/llvm-version"))?;
        compat::write(&self.prefix)?;
        self.hip_plugin()
    }

    fn compiler_crates(&self) -> Result<(), Error> {
        let built = self.crates_with_code_generator(&["compiler-driver"])?;
        copy(&built.join("compiler-driver"), &self.prefix.join("bin/olsycl++"))
    }

    /// In one go, so that the crates that they share are built once.
    fn crates_with_code_generator(&self, packages: &[&str]) -> Result<PathBuf, Error> {
        let mut command = self.cargo.command("build", &self.folder);
        command.args(packages.iter().chain(&["kernel-codegen"]).flat_map(|name| ["-p", name]));
        step::run(command.env(llvm_install::BUILD_VARIABLE, &self.llvm))?;
        let built = self.cargo.products(&self.folder);
        copy(&built.join("olsycl-codegen"), &self.prefix.join("lib/olsycl/olsycl-codegen"))?;
        Ok(built)
    }

    fn completions(&self, built: &Path) -> Result<(), Error> {
        COMPLETIONS.iter().try_for_each(|(shell, place)| {
            let script = built.join("completions").join(shell);
            step::print(&script, Command::new(built.join("olsycl")).args(["completions", shell]))?;
            copy(&script, &self.prefix.join("share").join(place))
        })
    }

    fn runtime(&self, built: &Path) -> Result<(), Error> {
        let (archive, library) = (built.join("libsycl_rt.a"), built.join("so/libolsycl.so"));
        let mut command = self.shared_library_command();
        command.arg(format!("-Wl,-soname,libolsycl.so,--version-script={EXPORTS},--gc-sections"));
        command.args(["-nostdlib++", "-Wl,-z,nodelete,--strip-debug,--undefined-glob=ol*"]);
        // glibc's way to destroy thread-local variables takes the loader's lock, so our threads would
        // hang a library that waits for them in `dlopen` or `dlclose`. Without it, Rust uses a key.
        command.arg("-Wl,--defsym=__cxa_thread_atexit_impl=0");
        command.arg(&archive);
        step::make(&library, &[archive, sources().join(EXPORTS)], &mut command)?;

        let lib = self.prefix.join("lib");
        copy(&library, &lib.join("libolsycl.so"))?;
        copy(&sources().join("sycl-rt/olsycl.pc"), &lib.join("pkgconfig/olsycl.pc"))?;
        link("../../libolsycl.so", &lib.join("olsycl/runtime/libolsycl.so"))
    }

    fn clang_plugin(&self) -> Result<(), Error> {
        let folder = sources().join(PLUGIN_SOURCES);
        let files = files_under(&folder)?;
        let mut command = self.shared_library_command();
        command.args(["-std=c++17", "-DNDEBUG", "-fPIC", "-fno-exceptions", "-Wall", "-Wextra"]);
        command.arg("-isystem").arg(self.llvm.join("include"));
        let units = files.iter().filter(|file| file.extension().is_some_and(|kind| kind == "cpp"));
        command.args(units.map(|file| Path::new(PLUGIN_SOURCES).join(file)));
        let plugin = self.folder.join("plugin/olsycl-plugin.so");
        let inputs: Vec<_> = files.iter().map(|file| folder.join(file)).collect();
        step::make(&plugin, &inputs, &mut command)?;
        copy(&plugin, &self.prefix.join("lib/olsycl/olsycl-plugin.so"))
    }

    /// Without HIP's headers, the install goes without.
    fn hip_plugin(&self) -> Result<(), Error> {
        let named = HIP_VARIABLES.iter().filter_map(std::env::var_os);
        let Some(rocm) = named
            .filter_map(|folder| std::path::absolute(folder).ok())
            .chain(HIP_FOLDERS.map(PathBuf::from))
            .find(|folder| folder.join("include/hip/hip_runtime_api.h").exists())
        else {
            return Ok(());
        };
        let (cargo, folder) =
            (self.cargo.with_profile(Profile::Optimised), self.folder.join("hip"));
        let mut command = cargo.command("rustc", &folder);
        command.env("HIP_PATH", &rocm).args([
            "--manifest-path",
            "offload-rt/hip-plugin/Cargo.toml",
            "--",
        ]);
        // ROCm's own folder is seldom on the loader's path.
        let run_path = rocm.join("lib").display().to_string();
        for word in ["-Wl,--enable-new-dtags,-rpath", "-Xlinker", &run_path] {
            command.arg(format!("-Clink-arg={word}"));
        }
        step::run(&mut command)?;
        let plugin = cargo.products(&folder).join("libolsycl_hip.so");
        copy(&plugin, &self.prefix.join("lib/olsycl/olsycl-hip.so"))
    }

    /// Sources are named from the checkout's root, so that its place leaves no trace.
    fn shared_library_command(&self) -> Command {
        let mut command = Command::new(self.llvm.join("bin/clang++"));
        command.current_dir(sources()).args(["-fuse-ld=lld", "-shared"]);
        // By this note, `olsycl devices` knows a part of another release.
        let note = format!(r#"{{"name":"olsycl","version":"{}"}}"#, env!("CARGO_PKG_VERSION"));
        command.arg("-Xlinker").arg(format!("--package-metadata={note}"));
        command
    }
}
