//! Compiles SYCL C++ kernels in a build script, and writes a typed Rust launcher for each.
//!
//! ```no_run
//! olsycl_build::Build::new().file("kernels/blur.cpp").compile("kernels");
//! ```
//!
//! The crate then has `mod kernels { olsycl::include_kernels!("kernels"); }`. Its program holds
//! finished device code, and needs neither LLVM nor an installed olsycl. `docs/guide/rust.md` says
//! how C++ names and types come out.
//!
//! The compiler is that of the install in `OLSYCL_PREFIX`. Without that variable it is built from
//! the sources that came with this crate, once, which needs LLVM 22's development packages. A copy
//! from a registry has no such sources, and takes the `olsycl++` on `PATH`.
#![forbid(unsafe_code)]
#![warn(missing_docs)]

// For contributors: `Build::compile` has `compiler` turn each file into a device image, and `images`
// read those that are already compiled. `launchers` then writes a Rust struct for each kernel, with
// the fields and code that `forms`, `reductions` and `variables` give. `types` and `enums` translate
// C++ types, `members` lays out a struct's fields, and `names` chooses Rust identifiers.

mod compiler;
mod enums;
mod error;
mod forms;
mod images;
mod launchers;
mod members;
mod names;
mod packing;
mod reductions;
mod types;
mod variables;

use compiler::Compiler;
use error::Error;
use images::ImageFile;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::{env, fs};

/// A set of C++ files, and how to compile them. Relative paths start at the crate's root.
///
/// ```
/// let mut build = olsycl_build::Build::new();
/// build.files(["kernels/blur.cpp", "kernels/sharpen.cpp"]).include("kernels/include");
/// build.define("RADIUS", "3").flag("-std=c++20").targets("cpu,cuda,hip:gfx90a");
/// ```
#[derive(Clone, Debug)]
pub struct Build {
    files: Vec<PathBuf>,
    /// Each with its registry.
    images: Vec<(PathBuf, Option<PathBuf>)>,
    flags: Vec<OsString>,
    targets: String,
}

impl Default for Build {
    fn default() -> Self {
        Self::new()
    }
}

impl Build {
    /// No files yet, at `-O2`, for the CPU and NVIDIA's GPUs.
    pub fn new() -> Self {
        let (files, images, flags) = Default::default();
        Self { files, images, flags, targets: "cpu,cuda".into() }
    }

    /// Adds a source file. Its kernels are those that its functions submit.
    pub fn file(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.files.push(path.as_ref().into());
        self
    }

    /// Adds several source files.
    pub fn files(&mut self, paths: impl IntoIterator<Item: AsRef<Path>>) -> &mut Self {
        paths.into_iter().fold(self, Self::file)
    }

    /// Adds the kernels of an object, library or image that `olsycl++` has already built.
    pub fn image(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.images.push((path.as_ref().into(), None));
        self
    }

    /// Adds the kernels that an integration header or a JSON registry describes. Their code is in
    /// `image`, which is anything that `olsycl::Program::load` takes, such as SPIR-V or PTX.
    pub fn image_with_registry(
        &mut self,
        image: impl AsRef<Path>,
        registry: impl AsRef<Path>,
    ) -> &mut Self {
        self.images.push((image.as_ref().into(), Some(registry.as_ref().into())));
        self
    }

    /// Adds a folder in which to find headers.
    pub fn include(&mut self, folder: impl AsRef<Path>) -> &mut Self {
        self.flag("-I").flag(Path::new(".").join(folder))
    }

    /// Defines a macro, as `1` if `value` is `None`.
    pub fn define<'a>(&mut self, name: &str, value: impl Into<Option<&'a str>>) -> &mut Self {
        self.flag(format!("-D{name}={}", value.into().unwrap_or("1")))
    }

    /// Adds one word to the command line of `olsycl++`.
    pub fn flag(&mut self, flag: impl AsRef<OsStr>) -> &mut Self {
        self.flags.push(flag.as_ref().into());
        self
    }

    /// The devices to finish code for, as `olsycl++ --targets` takes them. Other devices work
    /// where olsycl is installed.
    pub fn targets(&mut self, targets: &str) -> &mut Self {
        self.targets = targets.into();
        self
    }

    /// Compiles the files, for `olsycl::include_kernels!(name)` to include. Cargo does so again
    /// when one of them, or a header that they read, changes.
    ///
    /// A kernel that can have no launcher gets a warning that says why. On an error, this reports
    /// it to Cargo and ends the build script.
    pub fn compile(&self, name: &str) {
        if let Err(error) = self.try_compile(name) {
            tell_cargo("error", &error.to_string());
            // Cargo fails the build either way, but for a failed script it repeats all its output.
            std::process::exit(0);
        }
    }

    fn try_compile(&self, name: &str) -> Result<(), Error> {
        if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c)) {
            return Err(Error::BadName(name.into()));
        }
        if self.files.is_empty() && self.images.is_empty() {
            return Err(Error::NoFiles);
        }
        let out = PathBuf::from(env::var_os("OUT_DIR").ok_or(Error::NoBuildScript)?);
        let folder = out.join("olsycl").join(name);
        fs::create_dir_all(&folder).map_err(Error::io("create", &folder))?;

        let mut files = Vec::new();
        if !self.files.is_empty() {
            files.push(ImageFile::of(
                "images.bin".into(),
                &Compiler::find()?.images(self, &folder)?,
            ));
        }
        for (index, (image, registry)) in self.images.iter().enumerate() {
            files.push(ImageFile::read(format!("image-{index}.bin"), image, registry.as_deref())?);
        }
        let module = launchers::module(name, &files);
        module.warnings.iter().for_each(|warning| tell_cargo("warning", warning));
        let images = files.iter().map(|file| (&*file.name, &*file.bytes));
        for (file, content) in images.chain([("launchers.rs", module.source.as_bytes())]) {
            let path = folder.join(file);
            fs::write(&path, content).map_err(Error::io("write", &path))?;
        }
        Ok(())
    }
}

/// Line by line, so that no text of the user's becomes an instruction.
fn tell_cargo(instruction: &str, text: &str) {
    text.lines().for_each(|line| println!("cargo::{instruction}={line}"));
}
