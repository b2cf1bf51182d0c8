//! The tables through which the loader and unwinders find their way in a shared object.

use super::host;
use super::objects::Symbol;
use object::elf;
use std::collections::{BTreeMap, BTreeSet};

/// A table of strings, whose first is empty.
pub struct Strings(Vec<u8>);

impl Default for Strings {
    fn default() -> Self {
        Self(vec![0])
    }
}

impl Strings {
    /// Gives the string's offset.
    pub fn add(&mut self, text: &[u8]) -> u32 {
        let offset = self.0.len() as u32;
        self.0.extend(text.iter().chain(&[0]));
        if text.is_empty() { 0 } else { offset }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }
}

/// The hash table of the dynamic symbols.
pub fn hash(symbols: &[&Symbol]) -> Vec<u8> {
    let count = symbols.len();
    let (mut buckets, mut chains) = (vec![0; count], vec![0; count]);
    for (index, symbol) in symbols.iter().enumerate().skip(1) {
        let bucket = &mut buckets[elf::hash(symbol.name) as usize % count];
        chains[index] = std::mem::replace(bucket, index as u32);
    }
    [vec![count as u32; 2], buckets, chains]
        .concat()
        .into_iter()
        .flat_map(u32::to_le_bytes)
        .collect()
}

/// The libraries that define the imports, and the version of each import.
#[derive(Default)]
pub struct Versions {
    /// The offsets of their names.
    pub libraries: Vec<u32>,
    pub of_symbols: Vec<u8>,
    pub needed: Vec<u8>,
}

impl Versions {
    /// `None` if no library defines one of the imports.
    pub fn of(symbols: &[&Symbol], names: &mut Strings) -> Option<Self> {
        const RECORD_BYTES: u32 = 16;
        let mut libraries: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        for import in symbols.iter().filter(|symbol| symbol.is_import()) {
            let definer = host::definer(import.name)?;
            libraries.entry(&definer.library).or_default().insert(definer);
        }
        let (mut table, mut numbers) = (Self::default(), BTreeMap::new());
        // Each record ends with the distance to the next of its kind.
        let onward = |index: usize, count: usize, bytes| if index + 1 < count { bytes } else { 0 };
        for (index, (library, definers)) in libraries.iter().enumerate() {
            let (name, count) = (names.add(library), definers.len() as u32);
            let next = onward(index, libraries.len(), RECORD_BYTES * (1 + count));
            table.libraries.push(name);
            table
                .needed
                .extend([1 | count << 16, name, RECORD_BYTES, next].map(u32::to_le_bytes).concat());
            for (index, definer) in definers.iter().enumerate() {
                let number = elf::VER_NDX_GLOBAL + 1 + numbers.len() as u16;
                numbers.insert(*definer, number);
                let (hash, name) = (elf::hash(&definer.version), names.add(&definer.version));
                let next = onward(index, definers.len(), RECORD_BYTES);
                table.needed.extend(
                    [hash, u32::from(number) << 16, name, next].map(u32::to_le_bytes).concat(),
                );
            }
        }
        for symbol in symbols.iter().filter(|_| !libraries.is_empty()) {
            let number = match symbol.is_import() {
                true => numbers[host::definer(symbol.name)?],
                false if symbol.is_export() => elf::VER_NDX_GLOBAL,
                false => elf::VER_NDX_LOCAL,
            };
            table.of_symbols.extend(number.to_le_bytes());
        }
        Some(table)
    }
}

fn word_at(bytes: &[u8], offset: u64) -> Option<i32> {
    Some(i32::from_le_bytes(*bytes.get(offset as usize..)?.first_chunk()?))
}

/// The offsets of the records in `.eh_frame` that describe a function each.
pub fn frame_records(frames: &[u8]) -> Option<Vec<u64>> {
    let (mut records, mut offset) = (Vec::new(), 0);
    while let Some(length) = word_at(frames, offset).filter(|length| *length != 0) {
        if word_at(frames, offset + 4)? != 0 {
            records.push(offset);
        }
        offset += 4 + u64::try_from(length).ok()?;
    }
    Some(records)
}

pub fn frame_index_bytes(records: usize) -> u64 {
    12 + 8 * records as u64
}

/// `.eh_frame_hdr`, which is at `address`, for the `records` at `frames` in the relocated `file`.
pub fn frame_index(file: &[u8], address: u64, frames: u64, records: &[u64]) -> Option<Vec<u8>> {
    /// Version 1, then how the pointer to the records, their count and the table are encoded: all
    /// in four bytes, the first from its own place and the last from the start of the index.
    const FORMAT: [u8; 4] = [1, 0x1b, 0x03, 0x3b];
    let from_start = |to: u64| i32::try_from(to.wrapping_sub(address) as i64).ok();
    let row = |record: &u64| {
        // After its length and its link, LLVM starts a record with the distance to its function.
        let field = frames + record + 8;
        let function = field.wrapping_add_signed(word_at(file, field)?.into());
        Some([from_start(function)?, from_start(frames + record)?])
    };
    let mut rows = records.iter().map(row).collect::<Option<Vec<_>>>()?;
    rows.sort_unstable();
    let words = [from_start(frames)? - 4, rows.len() as i32].into_iter().chain(rows.concat());
    Some(FORMAT.into_iter().chain(words.flat_map(i32::to_le_bytes)).collect())
}
