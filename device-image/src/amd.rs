//! Reads what an AMD code object says about itself.

use object::LittleEndian as Le;
use object::elf::{EM_AMDGPU, ET_DYN, FileHeader64};
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader};
use serde::Deserialize;
use std::ops::Range;

const NOTE_OWNER: &[u8] = b"AMDGPU";
const METADATA_NOTE: u32 = 32;
/// Real metadata nests five deep.
const MAX_DEPTH: usize = 32;

/// Why bytes are not a code object that can be loaded.
#[derive(Debug, thiserror::Error)]
pub enum CodeObjectError {
    /// It is no linked ELF file for AMD's GPUs.
    #[error("it is not a linked code object for an AMD GPU")]
    Foreign,
    /// A part of it lies outside it.
    #[error("the code object is damaged or cut short")]
    Damaged,
    /// Its metadata is missing, too old or unreadable.
    #[error("the code object has no sound metadata of version 4 or later: {0}")]
    Metadata(String),
}

/// A code object's metadata.
#[derive(Debug, Deserialize)]
pub struct CodeObject {
    #[serde(rename = "amdhsa.target")]
    target: String,
    /// Its kernels.
    #[serde(rename = "amdhsa.kernels")]
    pub kernels: Vec<Kernel>,
}

/// A kernel in a code object.
#[derive(Debug, Deserialize)]
pub struct Kernel {
    /// Its symbol.
    #[serde(rename = ".name")]
    pub name: String,
    /// The width of its wavefronts.
    #[serde(rename = ".wavefront_size")]
    pub wavefront_size: u32,
    /// The work-group memory of its own variables.
    #[serde(rename = ".group_segment_fixed_size")]
    pub static_local_bytes: u32,
    #[serde(rename = ".args", default)]
    args: Vec<Arg>,
}

/// A kernel's parameter.
#[derive(Debug, Deserialize)]
pub struct Arg {
    #[serde(rename = ".offset")]
    offset: u32,
    #[serde(rename = ".size")]
    size: u32,
    /// How it is passed, such as `by_value` or `global_buffer`.
    #[serde(rename = ".value_kind")]
    pub kind: String,
}

impl CodeObject {
    /// Also checks that every section and segment lies within `bytes`, which HIP does not.
    pub fn parse(bytes: &[u8]) -> Result<Self, CodeObjectError> {
        let header = FileHeader64::<Le>::parse(bytes).ok();
        let header = header.filter(|h| h.e_machine(Le) == EM_AMDGPU && h.e_type(Le) == ET_DYN);
        let notes = metadata_notes(header.ok_or(CodeObjectError::Foreign)?, bytes);
        let mut whole = None::<Self>;
        // Each object that was linked in has a note of its own.
        for note in notes.ok_or(CodeObjectError::Damaged)? {
            let mut reader = rmp_serde::Deserializer::from_read_ref(note);
            reader.set_max_depth(MAX_DEPTH);
            let part = Self::deserialize(&mut reader)
                .map_err(|error| CodeObjectError::Metadata(error.to_string()))?;
            match &mut whole {
                Some(whole) => whole.kernels.extend(part.kernels),
                None => whole = Some(part),
            }
        }
        whole.ok_or_else(|| CodeObjectError::Metadata("the note is missing".into()))
    }

    /// The GPU that it is for, such as `gfx90a`.
    pub fn processor(&self) -> &str {
        let id = self.target.split_once("--").map_or("", |(_, id)| id);
        id.split_once(':').map_or(id, |(processor, _features)| processor)
    }

    /// The kernel with this symbol.
    pub fn kernel(&self, name: &str) -> Option<&Kernel> {
        self.kernels.iter().find(|kernel| kernel.name == name)
    }
}

fn metadata_notes<'a>(header: &FileHeader64<Le>, bytes: &'a [u8]) -> Option<Vec<&'a [u8]>> {
    for segment in header.program_headers(Le, bytes).ok()? {
        segment.data(Le, bytes).ok()?;
    }
    let mut found = Vec::new();
    for section in header.sections(Le, bytes).ok()?.iter() {
        section.data(Le, bytes).ok()?;
        for note in section.notes(Le, bytes).ok()?.into_iter().flatten() {
            let note = note.ok()?;
            if note.name() == NOTE_OWNER && note.n_type(Le) == METADATA_NOTE {
                found.push(note.desc());
            }
        }
    }
    Some(found)
}

impl Kernel {
    /// The parameters that a launch supplies. HIP fills in the hidden ones.
    pub fn args(&self) -> impl Iterator<Item = &Arg> {
        self.args.iter().filter(|arg| !arg.kind.starts_with("hidden_"))
    }
}

impl Arg {
    /// Its bytes in the argument buffer.
    pub fn span(&self) -> Range<usize> {
        self.offset as usize..self.offset as usize + self.size as usize
    }
}
