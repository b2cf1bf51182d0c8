//! What the cache keeps under one key: a checksummed record, and any files beside it.
//!
//! Each file's name starts with the key. A file is written under a temporary name and then renamed,
//! so readers need no lock.

use super::eviction;
use super::folder::Folder;
use crate::trust::{trusted_variable, user_folder};
use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, Instant, SystemTime};
use tempfile::{NamedTempFile, TempPath};
use xxhash_rust::xxh3::Xxh3;

/// Why the cache cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum CacheError {
    /// The size limit is zero.
    #[error("OLSYCL_CACHE_MIB is 0, which turns the cache off")]
    Off,
    /// No variable says where it is.
    #[error("HOME names no folder for the cache; set OLSYCL_CACHE_DIR")]
    Nowhere,
    /// Its folder cannot be made, written or trusted.
    #[error("cannot use the cache {}: {}; set OLSYCL_CACHE_DIR to a folder of your own", .0.display(), .1)]
    Unusable(PathBuf, io::Error),
    /// Compiled kernels are kept, but precompiled headers are not.
    #[error(
        "another user can write a folder on the way to the cache {}, so sycl.hpp is not precompiled; set \
         OLSYCL_CACHE_DIR to a folder of your own",
        .0.display()
    )]
    Exposed(PathBuf),
}

const DEFAULT_MIB: u64 = 1024;

/// The user's cache folder: `OLSYCL_CACHE_DIR`, or `olsycl` in the XDG cache folder.
pub fn cache_dir() -> Option<PathBuf> {
    trusted_variable("OLSYCL_CACHE_DIR")
        .map(PathBuf::from)
        .or_else(|| Some(user_folder("XDG_CACHE_HOME")?.join("olsycl")))
        .or_else(|| Some(user_folder("HOME")?.join(".cache/olsycl")))
}

/// The size limit in bytes, which applies to each [`CacheKind`] separately.
fn size_limit() -> u64 {
    static MIB: LazyLock<u64> = LazyLock::new(|| {
        let Some(text) = trusted_variable("OLSYCL_CACHE_MIB") else { return DEFAULT_MIB };
        text.to_string_lossy().trim().parse().unwrap_or_else(|_| {
            let _ = writeln!(
                std::io::stderr(),
                "olsycl: warning: OLSYCL_CACHE_MIB is {text:?}; give a whole number of MiB, or 0 \
                 for no cache. Using {DEFAULT_MIB}"
            );
            DEFAULT_MIB
        })
    });
    MIB.saturating_mul(1 << 20)
}

/// How long to wait for another process that is writing an entry. It may have been suspended.
const LOCK_TIMEOUT: Duration = Duration::from_secs(10);
const LOCK_POLL_INTERVAL: Duration = Duration::from_millis(5);

/// A part of the cache, with a folder and a size limit of its own.
#[derive(Clone, Copy, Debug)]
pub enum CacheKind {
    /// Images from the code generator.
    Code,
    /// Precompiled headers.
    Headers,
}

/// The cache's entry for one key, which may not have been written yet.
pub struct CacheEntry {
    folder: Folder,
    key: String,
}

/// The right to write an entry. Other processes that want the entry wait until this is dropped.
pub struct EntryWriter<'a> {
    entry: &'a CacheEntry,
    lock: Option<File>,
}

impl CacheEntry {
    /// Fails if there is no cache that can be trusted.
    pub fn open(kind: CacheKind, key: u128) -> Result<Self, CacheError> {
        if size_limit() == 0 {
            return Err(CacheError::Off);
        }
        let name = match kind {
            CacheKind::Code => "code",
            CacheKind::Headers => "pch",
        };
        let cache = cache_dir().ok_or(CacheError::Nowhere)?;
        let folder = Folder::open(&cache, name).map_err(|e| CacheError::Unusable(cache, e))?;
        Ok(Self { folder, key: format!("{key:032x}") })
    }

    /// Writes a file, and removes it again.
    pub(super) fn try_writing(&self) -> io::Result<()> {
        self.temp_file_in(&self.folder.path())?.write_all(self.key.as_bytes())
    }

    /// Reads the record, waiting briefly if another process is writing it. If it is missing or
    /// damaged, or `parse` rejects it, the caller gets a writer instead.
    pub fn read_or_lock<T>(
        &self,
        parse: impl Fn(&[u8]) -> Option<T>,
    ) -> Result<T, EntryWriter<'_>> {
        self.read(&parse).ok_or(()).or_else(|()| {
            let writer = EntryWriter { entry: self, lock: self.lock_or_wait() };
            self.read(&parse).ok_or(writer)
        })
    }

    /// Reads the record, unless it is missing or damaged, or `parse` rejects it.
    pub fn read<T>(&self, parse: impl Fn(&[u8]) -> Option<T>) -> Option<T> {
        let bytes = self.read_file(&self.key)?;
        let (checksum, record) = bytes.split_first_chunk()?;
        (*checksum == self.checksum(record)).then(|| parse(record))?
    }

    /// Reads a file and updates its modification time, which eviction takes as its last use.
    fn read_file(&self, name: &str) -> Option<Vec<u8>> {
        let file = self.folder.file(name, File::options().read(true))?;
        let mut bytes = Vec::new();
        (&file).take(size_limit()).read_to_end(&mut bytes).ok()?;
        let _ = file.set_modified(SystemTime::now());
        Some(bytes)
    }

    /// The checksum includes the key, so that a record copied to another entry is rejected.
    fn checksum(&self, record: &[u8]) -> [u8; 16] {
        let mut sum = Xxh3::new();
        sum.update(self.key.as_bytes());
        sum.update(record);
        sum.digest128().to_le_bytes()
    }

    /// Takes the lock if it is free. Otherwise it waits for the holder without taking the lock, so
    /// that a job that always fails does not run in one process after another.
    fn lock_or_wait(&self) -> Option<File> {
        let name = self.name(eviction::LOCK);
        let lock = self.folder.file(&name, File::options().read(true).write(true).create(true))?;
        if lock.try_lock().is_ok() {
            return Some(lock);
        }
        let start = Instant::now();
        while matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock))
            && start.elapsed() < LOCK_TIMEOUT
        {
            std::thread::sleep(LOCK_POLL_INTERVAL);
        }
        None
    }

    /// Replaces the record, whoever else is writing it.
    pub fn write(&self, record: &[u8]) {
        self.write_file(&self.key, &[&self.checksum(record), record].concat());
    }

    /// Removes the record, so that the next user writes the entry again.
    pub fn discard(&self) {
        let _ = fs::remove_file(self.folder.path().join(&self.key));
    }

    /// Where another program finds the file with this extension, if that is safe.
    pub fn path(&self, extension: &str) -> Option<PathBuf> {
        Some(self.folder.lasting_path()?.join(self.name(extension)))
    }

    /// Whether there is a file with this extension that only this user could have written.
    pub fn has_file(&self, extension: &str) -> bool {
        self.folder.file(&self.name(extension), File::options().read(true)).is_some()
    }

    /// Makes sure that the file with this extension holds `bytes`, and gives its [`path`](Self::path).
    pub fn keep_file(&self, extension: &str, bytes: &[u8]) -> Option<PathBuf> {
        let (name, path) = (self.name(extension), self.path(extension)?);
        if self.read_file(&name).is_none_or(|present| present != bytes) {
            self.write_file(&name, bytes)?;
        }
        Some(path)
    }

    /// An empty file for another program to fill. It is removed unless it is passed to
    /// [`persist`](Self::persist).
    pub fn temp_file(&self) -> Option<TempPath> {
        self.temp_file_in(&self.folder.lasting_path()?).ok().map(NamedTempFile::into_temp_path)
    }

    /// Renames `temp_file` to the entry's file with this extension.
    pub fn persist(&self, temp_file: TempPath, extension: &str) -> Option<()> {
        // The other program may have recreated the file with the umask's permissions.
        fs::set_permissions(&temp_file, fs::Permissions::from_mode(0o600)).ok()?;
        self.publish(temp_file, &self.name(extension))
    }

    fn write_file(&self, name: &str, bytes: &[u8]) -> Option<()> {
        let mut temp_file = self.temp_file_in(&self.folder.path()).ok()?;
        temp_file.write_all(bytes).ok()?;
        self.publish(temp_file.into_temp_path(), name)
    }

    fn temp_file_in(&self, folder: &Path) -> io::Result<NamedTempFile> {
        tempfile::Builder::new().prefix(&self.name(eviction::TEMPORARY)).tempfile_in(folder)
    }

    fn publish(&self, temp_file: TempPath, name: &str) -> Option<()> {
        let bytes = temp_file.metadata().ok()?.len();
        temp_file.persist(self.folder.path().join(name)).ok()?;
        eviction::make_room(&self.folder, bytes, size_limit());
        Some(())
    }

    fn name(&self, extension: &str) -> String {
        format!("{}.{extension}", self.key)
    }
}

impl EntryWriter<'_> {
    /// Writes the record. Failures such as a full disk are ignored: the next run just repeats the
    /// work.
    pub fn write(self, record: &[u8]) {
        self.entry.write(record);
    }
}

impl Drop for EntryWriter<'_> {
    fn drop(&mut self) {
        if let Some(lock) = &self.lock {
            let _ = fs::remove_file(self.entry.folder.path().join(self.entry.name(eviction::LOCK)));
            // Closing the file is not enough, since a forked child may share the lock.
            let _ = lock.unlock();
        }
    }
}
