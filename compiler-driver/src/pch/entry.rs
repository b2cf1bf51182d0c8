//! One precompiled header on disk.
//!
//! An entry is a folder named by the hash of its command. Users hold a shared lock on it, and
//! whoever builds or removes it an exclusive one. Its manifest is written last.

use crate::clang::{Clang, Outcome, joined};
use crate::depfile::{self, GENERATED_HEADER};
use codegen_client::Install;
use serde::{Deserialize, Serialize};
use std::ffi::OsString;
use std::fs::{self, DirBuilder, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::SystemTime;
use xxhash_rust::xxh3::Xxh3;

/// Past this, the entries that were used longest ago are removed.
const MAX_CACHE_BYTES: u64 = 1 << 30;
/// Part of the key, so that releases with different entries can share a cache.
const FORMAT: u8 = 2;

const HEADER: &str = "sycl.pch";
const NAMES: &str = "names";
const MANIFEST: &str = "manifest.json";

/// A file as it was when the entry was built.
#[derive(PartialEq, Serialize, Deserialize)]
struct Stamp {
    path: PathBuf,
    size: u64,
    modified: (i64, i64),
}

impl Stamp {
    fn of(path: PathBuf) -> Option<Self> {
        let file = path.metadata().ok()?;
        Some(Self { path, size: file.size(), modified: (file.mtime(), file.mtime_nsec()) })
    }

    fn holds(&self) -> bool {
        Self::of(self.path.clone()).as_ref() == Some(self)
    }
}

#[derive(Serialize, Deserialize)]
struct Manifest {
    headers: Vec<Stamp>,
    /// Where clang searched for them.
    folders: Vec<PathBuf>,
    /// Clang, the plug-in, and the entry's own files.
    parts: Vec<Stamp>,
}

pub struct Entry {
    folder: PathBuf,
    manifest: Manifest,
    /// Each identifier in the headers on a line of its own, after `#` if they define it as a macro.
    names: String,
    _lock: File,
}

impl Entry {
    /// Finds or builds the header that `command` gives.
    pub(super) fn obtain(
        clang: &Clang,
        command: Command,
        environment: &[OsString],
    ) -> Option<Self> {
        let cache = std::path::absolute(codegen_client::cache_dir()?).ok()?.join("pch");
        let folder = cache.join(format!("{:032x}", key(&command, environment)));
        DirBuilder::new().recursive(true).mode(0o700).create(&folder).ok()?;
        // A header is code that we compile into the user's program.
        let private = |path: &Path| path.metadata().is_ok_and(|f| codegen_client::is_private(&f));
        if !private(&cache) || !private(&folder) {
            return None;
        }
        let lock = File::open(&folder).ok()?;
        lock.lock_shared().ok()?;
        let manifest = match current_manifest(&folder) {
            Some(manifest) => manifest,
            None => {
                lock.unlock().and_then(|()| lock.lock()).ok()?;
                let built = current_manifest(&folder).or_else(|| build(clang, command, &folder));
                lock.lock_shared().ok()?;
                evict(&cache);
                built?
            }
        };
        let _ = lock.set_modified(SystemTime::now());
        let names = fs::read_to_string(folder.join(NAMES)).ok()?;
        Some(Self { folder, manifest, names, _lock: lock })
    }

    pub fn path(&self) -> PathBuf {
        self.folder.join(HEADER)
    }

    /// Each header, after each name that `#include` may have found it by.
    pub(super) fn headers_by_name(&self) -> impl Iterator<Item = (&Path, &Path)> {
        self.manifest.headers.iter().flat_map(|Stamp { path, .. }| {
            let names = self.manifest.folders.iter().filter_map(|f| path.strip_prefix(f).ok());
            names.map(|name| (name, path.as_path()))
        })
    }

    pub(super) fn defines(&self, name: &str) -> bool {
        self.names.contains(&format!("\n#{name}\n"))
    }

    pub(super) fn mentions(&self, name: &str) -> bool {
        self.names.contains(&format!("\n{name}\n")) || self.defines(name)
    }

    /// Whether a pass that used the entry may have failed for that reason.
    pub fn is_to_blame(&self, outcome: &Outcome) -> bool {
        const SIGNS: [&str; 5] = [HEADER, "precompiled", "PCH file", "AST file", "Stack dump"];
        let messages = String::from_utf8_lossy(&outcome.messages);
        !outcome.success() && SIGNS.iter().any(|sign| messages.contains(sign))
    }

    /// Has the next user build it again.
    pub fn discard(self) {
        let _ = fs::remove_file(self.folder.join(MANIFEST));
    }
}

fn key(command: &Command, environment: &[OsString]) -> u128 {
    let mut key = Xxh3::new();
    key.update(&[FORMAT]);
    let words = || command.get_args().chain(environment.iter().map(OsString::as_os_str));
    for word in words().chain([command.get_program()]) {
        key.update(word.as_bytes());
        key.update(&[0]);
    }
    if words().any(|word| word.as_bytes().ends_with(b"=native")) {
        codegen_client::processor_lines().for_each(|line| key.update(line.as_bytes()));
    }
    key.digest128()
}

fn current_manifest(folder: &Path) -> Option<Manifest> {
    let manifest: Manifest = serde_json::from_slice(&fs::read(folder.join(MANIFEST)).ok()?).ok()?;
    manifest.headers.iter().chain(&manifest.parts).all(Stamp::holds).then_some(manifest)
}

fn build(clang: &Clang, mut command: Command, folder: &Path) -> Option<Manifest> {
    let [source, header, names, list] =
        [GENERATED_HEADER, HEADER, NAMES, "headers.d"].map(|name| folder.join(name));
    let _ = fs::remove_file(folder.join(MANIFEST));
    fs::write(&source, "#include <sycl/sycl.hpp>\n").ok()?;
    command.args(["-w", "-v", "-c", "-fpch-instantiate-templates", "-fno-temp-file"]);
    command.args(["-MD", "-MT", "header", "-MF"]).arg(&list).arg("-o").arg(&header);
    command.arg(joined("-fplugin-arg-olsycl-names=", &names)).stdin(Stdio::null());
    // The driver would compile a header for the device, not precompile it.
    command.args(["-Xclang", "-emit-pch", "-x", "c++"]).arg(&source);
    let outcome = clang.run(&mut command).ok().filter(Outcome::success)?;
    let messages = String::from_utf8_lossy(&outcome.messages);
    let search = messages.split_once("<...> search starts here:")?.1.split_once("End of search")?.0;

    let headers = depfile::inputs(&fs::read(list).ok()?);
    // A relative path means another file in another project.
    if headers.iter().any(|header| header.is_relative()) {
        return None;
    }
    let parts = [clang.program.clone(), Install::current().plugin(), header, names];
    let manifest = Manifest {
        headers: headers.into_iter().map(Stamp::of).collect::<Option<_>>()?,
        folders: search.lines().filter_map(|line| line.strip_prefix(' ')).map(Into::into).collect(),
        parts: parts.into_iter().map(Stamp::of).collect::<Option<_>>()?,
    };
    fs::write(folder.join(MANIFEST), serde_json::to_vec(&manifest).ok()?).ok()?;
    Some(manifest)
}

/// Keeps the latest entries that fit the limit, and any that are in use.
fn evict(cache: &Path) {
    let describe = |folder: PathBuf| {
        let size = folder.join(HEADER).metadata().map_or(0, |header| header.size());
        Some((folder.metadata().ok()?.modified().ok()?, size, folder))
    };
    let listing = cache.read_dir().into_iter().flatten().flatten();
    let mut entries: Vec<_> = listing.filter_map(|entry| describe(entry.path())).collect();
    entries.sort();
    let mut total = 0;
    for (_, size, folder) in entries.into_iter().rev() {
        total += size;
        if total > MAX_CACHE_BYTES
            && let Ok(lock) = File::open(&folder)
            && lock.try_lock().is_ok()
        {
            let _ = fs::remove_dir_all(folder);
        }
    }
}
