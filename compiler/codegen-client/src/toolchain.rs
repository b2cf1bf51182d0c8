//! Hashes everything besides the request that affects generated code: the code generator, LLVM, the
//! C library and the processor.

use crate::install::Install;
use crate::llvm;
use crate::trust::trusted_variable;
use device_image::job::LANES_VARIABLE;
use object::read::elf::{FileHeader, ProgramHeader};
use object::{NativeEndian, ReadCache, elf};
use std::ffi::CStr;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::{LazyLock, Mutex, PoisonError};
use xxhash_rust::xxh3::Xxh3;

static HASH: Mutex<Option<u128>> = Mutex::new(None);

/// The first part of a cache key.
pub(crate) fn hash() -> u128 {
    *HASH.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert_with(compute)
}

/// Makes [`hash`] that of a helper which starts now.
pub(crate) fn refresh() {
    *HASH.lock().unwrap_or_else(PoisonError::into_inner) = Some(compute());
}

fn compute() -> u128 {
    // SAFETY: it gives a static C string.
    let c_library = unsafe { CStr::from_ptr(libc::gnu_get_libc_version()) };
    let parts = [
        identity(&Install::current().helper()),
        // If the loader must find LLVM by itself, its cache stands in for the library.
        identity(&llvm::library().unwrap_or_else(|| "/etc/ld.so.cache".into())),
        // CPU code names the versions of the C library's symbols that it was linked against.
        c_library.to_bytes().to_vec(),
        trusted_variable(LANES_VARIABLE).unwrap_or_default().into_encoded_bytes(),
        processor_lines().flat_map(str::bytes).collect(),
    ];
    let mut key = Xxh3::new();
    for part in parts {
        key.update(&part.len().to_le_bytes());
        key.update(&part);
    }
    key.digest128()
}

/// Identifies one build of a file by its build ID, or else by its inode's change time. The
/// modification time will not do, since archives and packages may give every build the same one.
fn identity(path: &Path) -> Vec<u8> {
    let describe = || {
        let file = File::open(path).ok()?;
        let status = file.metadata().ok()?;
        let changed = || [status.ctime(), status.ctime_nsec()].map(i64::to_le_bytes).concat();
        let mut identity = build_id(&ReadCache::new(file)).unwrap_or_else(changed);
        identity.extend(status.size().to_le_bytes());
        Some(identity)
    };
    describe().unwrap_or_default()
}

fn build_id(file: &ReadCache<File>) -> Option<Vec<u8>> {
    let header = elf::FileHeader64::<NativeEndian>::parse(file).ok()?;
    let endian = header.endian().ok()?;
    let segments = header.program_headers(endian, file).ok()?;
    let lists = segments.iter().filter_map(|segment| segment.notes(endian, file).ok()?);
    lists
        .flat_map(|notes| notes.map_while(Result::ok))
        .find(|note| {
            note.name() == elf::ELF_NOTE_GNU && note.n_type(endian) == elf::NT_GNU_BUILD_ID
        })
        .map(|note| note.desc().to_vec())
}

/// The model and features of the first processor, as Linux words them on each architecture.
pub fn processor_lines() -> impl Iterator<Item = &'static str> {
    const FIELDS: [&str; 8] =
        ["vendor_id", "cpu family", "model", "flags", "Features", "CPU part", "isa", "cpu\t"];
    static LINES: LazyLock<Vec<String>> = LazyLock::new(|| {
        File::open("/proc/cpuinfo")
            .into_iter()
            .flat_map(|file| BufReader::new(file).lines().map_while(Result::ok))
            .take_while(|line| !line.is_empty())
            .filter(|line| FIELDS.iter().any(|field| line.starts_with(field)))
            .collect()
    });
    LINES.iter().map(String::as_str)
}
