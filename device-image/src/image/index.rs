//! The last part of an image with many kernels, which finds one of them without reading the rest.
//!
//! It holds a magic, the manifest without its kernels, and a table that is sorted by the hashes of
//! the kernels' names. The image's own checksum would take as long as reading everything, so each
//! piece has one of its own.

use super::{Cursor, HEADER_BYTES, Image, Kernel};
use xxhash_rust::xxh3::xxh3_64;

const MAGIC: &[u8] = b"OLSYCLIX";
/// An image with fewer kernels is read as quickly without an index.
const FEWEST_KERNELS: usize = 8;
/// What comes before the first kernel in a manifest.
const OPENING: &str = r#"{"kernels":["#;

/// The hash of a kernel's name, then the offset, length and checksum of its text in the manifest.
type Row = [[u8; 8]; 4];

/// The index of `image`, if it is worth having. Finished code is loaded whole anyway.
pub(crate) fn write(image: &Image) -> Option<Vec<u8>> {
    if image.kernels.len() < FEWEST_KERNELS || !image.code.is_empty() {
        return None;
    }
    let mut rows = Vec::new();
    let mut offset = OPENING.len() as u64;
    for kernel in &image.kernels {
        let text = serde_json::to_vec(kernel).ok()?;
        let length = text.len() as u64;
        rows.push([xxh3_64(kernel.signature.name.as_bytes()), offset, length, xxh3_64(&text)]);
        offset += length + ",".len() as u64;
    }
    rows.sort_unstable();
    let outline = serde_json::to_vec(&Image { kernels: Vec::new(), ..image.clone() }).ok()?;
    let head = [xxh3_64(&outline), outline.len() as u64].map(u64::to_le_bytes);
    let table = rows.into_iter().flatten().flat_map(u64::to_le_bytes).collect::<Vec<_>>();
    Some([MAGIC, head.as_flattened(), &outline, &table].concat())
}

/// An image's index. Whatever it cannot answer is left to [`Image::parse`], which reports damage.
pub(crate) struct Index<'a> {
    manifest: &'a [u8],
    outline: &'a [u8],
    outline_checksum: u64,
    rows: &'a [Row],
}

impl<'a> Index<'a> {
    pub fn find(image: &'a [u8]) -> Option<Self> {
        let mut body = Cursor { bytes: Image::split_off(image).ok()?, at: HEADER_BYTES };
        let (manifest, _ir) = (body.part().ok()?, body.part().ok()?);
        let mut index = Cursor { bytes: body.part().ok()?.strip_prefix(MAGIC)?, at: 0 };
        let outline_checksum = u64::from_le_bytes(index.array().ok()?);
        let outline = index.part().ok()?;
        let rows = index.bytes[index.at..].as_chunks().0.as_chunks().0;
        Some(Self { manifest, outline, outline_checksum, rows })
    }

    /// The image without its kernels and its IR.
    pub fn outline(&self) -> Option<Image> {
        (xxh3_64(self.outline) == self.outline_checksum).then_some(())?;
        serde_json::from_slice(self.outline).ok()
    }

    pub fn kernel(&self, name: &str) -> Option<Kernel> {
        let hash = xxh3_64(name.as_bytes());
        let row = self.rows.binary_search_by_key(&hash, |row| u64::from_le_bytes(row[0])).ok()?;
        let [_, offset, length, checksum] = self.rows[row].map(u64::from_le_bytes);
        let text = self.manifest.get(offset as usize..)?.get(..length as usize)?;
        (xxh3_64(text) == checksum).then_some(())?;
        serde_json::from_slice(text).ok().filter(|kernel: &Kernel| kernel.signature.name == name)
    }
}
