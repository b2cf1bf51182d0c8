//! Keeps the helper's answers on disk, each as an image named by the hash of its request.
//!
//! The cache only saves time: whatever goes wrong with it, the job is run again.

use crate::helper::run_encoded;
use crate::{CodegenError, Install, LANES_VARIABLE, Request};
use device_image::Image;
use std::fs::{self, DirBuilder, File, Metadata};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use xxhash_rust::xxh3::Xxh3;

/// The user's cache folder: `OLSYCL_CACHE_DIR`, or `olsycl` in the XDG cache folder.
pub fn cache_dir() -> Option<PathBuf> {
    let variable = |name| std::env::var_os(name).filter(|v| !v.is_empty()).map(PathBuf::from);
    variable("OLSYCL_CACHE_DIR")
        .or_else(|| Some(variable("XDG_CACHE_HOME")?.join("olsycl")))
        .or_else(|| Some(variable("HOME")?.join(".cache/olsycl")))
}

/// Answers `request` from the cache, or runs it and keeps the answer.
pub fn run_cached(request: &Request<'_>) -> Result<Image, CodegenError> {
    let request = request.encode();
    let Some(folder) = cache_dir().map(|cache| cache.join("code")) else {
        return run_encoded(&request);
    };
    let mut key = toolchain_key().clone();
    key.update(&request);
    let entry = folder.join(format!("{:032x}", key.digest128()));
    if let Some(image) = load(&entry) {
        return Ok(image);
    }
    let image = run_encoded(&request)?;
    // A full disk or a read-only folder costs the next run a compile, and this one nothing.
    let _ = store(&folder, &entry, &image);
    Ok(image)
}

/// All that shapes the code besides the request: the helper, its setting, and what `native` means.
fn toolchain_key() -> &'static Xxh3 {
    static KEY: OnceLock<Xxh3> = OnceLock::new();
    KEY.get_or_init(|| {
        let mut key = Xxh3::new();
        if let Ok(helper) = fs::metadata(Install::current().helper()) {
            for number in [helper.size() as i64, helper.mtime(), helper.mtime_nsec()] {
                key.update(&number.to_le_bytes());
            }
        }
        key.update(std::env::var_os(LANES_VARIABLE).unwrap_or_default().as_encoded_bytes());
        processor_lines().for_each(|line| key.update(line.as_bytes()));
        key
    })
}

/// The model and features of the first processor, as Linux words them on each architecture.
pub fn processor_lines() -> impl Iterator<Item = String> {
    const FIELDS: [&str; 8] =
        ["vendor_id", "cpu family", "model", "flags", "Features", "CPU part", "isa", "cpu\t"];
    File::open("/proc/cpuinfo")
        .into_iter()
        .flat_map(|file| BufReader::new(file).lines().map_while(Result::ok))
        .take_while(|line| !line.is_empty())
        .filter(|line| FIELDS.iter().any(|field| line.starts_with(field)))
}

/// Entries hold code that we run, so only those that no other user could have written count.
pub fn is_private(file: &Metadata) -> bool {
    file.uid() == rustix::process::geteuid().as_raw() && file.mode() & 0o022 == 0
}

fn load(entry: &Path) -> Option<Image> {
    let mut file = File::open(entry).ok()?;
    file.metadata().ok().filter(is_private)?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).ok()?;
    Image::parse(&bytes).ok()
}

fn store(folder: &Path, entry: &Path, image: &Image) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(&image.to_bytes())?;
    file.persist(entry)?;
    Ok(())
}
