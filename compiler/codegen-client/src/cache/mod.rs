//! The user's cache of compiled code and precompiled headers. `docs/reference/cache.md` describes
//! it.
//!
//! It only saves time: whatever goes wrong with it, the work is done again.

mod entry;
mod eviction;
mod folder;

pub use entry::{CacheEntry, CacheError, CacheKind, cache_dir};

use std::path::PathBuf;

/// The cache's folder, if everything can be kept there.
pub fn check_cache() -> Result<PathBuf, CacheError> {
    let entries = [CacheEntry::open(CacheKind::Code, 0)?, CacheEntry::open(CacheKind::Headers, 0)?];
    let cache = cache_dir().ok_or(CacheError::Nowhere)?;
    match entries.iter().try_for_each(CacheEntry::try_writing) {
        Err(reason) => Err(CacheError::Unusable(cache, reason)),
        Ok(()) if entries[1].temp_file().is_none() => Err(CacheError::Exposed(cache)),
        Ok(()) => Ok(cache),
    }
}
