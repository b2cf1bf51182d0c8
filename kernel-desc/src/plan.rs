//! Checks a kernel's descriptors against its image, and turns them into the copies that fill an
//! argument buffer.

use crate::descriptor::{DescriptorError, ParamDesc, Piece, Source};
use crate::kernel::{KernelInfo, readable_name};
use crate::signature::{Arg, ArgKind, Signature};
use std::fmt;

/// An address that only the runtime knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    /// The start of an accessor's buffer on the device.
    Accessor {
        /// The accessor's first word.
        handle: u64,
    },
    /// The specialization-constants buffer.
    SpecConstants,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct PackStep {
    source: Source,
    from: usize,
    to: usize,
    size: usize,
}

/// How to pack one kernel's object, checked once against its image.
#[derive(Clone, Debug)]
pub struct Plan {
    steps: Vec<PackStep>,
    object_size: usize,
    buffer_size: usize,
}

impl Plan {
    /// Checks the host's descriptors against the image's `signature`, and against the
    /// descriptors that the image was `built_for` if it kept them.
    pub fn new(
        host: &KernelInfo,
        signature: &Signature,
        built_for: Option<&KernelInfo>,
    ) -> Result<Self, PlanError> {
        let pieces = checked_pieces(host, signature, built_for)
            .map_err(|mismatch| PlanError::new(host, built_for, mismatch))?;
        let mut plan =
            Self { steps: Vec::new(), object_size: 0, buffer_size: signature.buffer_size() };
        for (piece, span) in pieces.into_iter().zip(signature.arg_spans()) {
            plan.add(piece, span.start);
        }
        Ok(plan)
    }

    fn add(&mut self, piece: Piece, to: usize) {
        if piece.source == Source::Accessor && piece.size > 8 {
            self.add(Piece { size: 8, ..piece }, to);
            let (offset, size) = (piece.offset + 8, piece.size - 8);
            return self.add(Piece { source: Source::Bytes, offset, size, ..piece }, to + 8);
        }
        let (source, from, size) = (piece.source, piece.offset as usize, piece.size as usize);
        if source != Source::SpecConstants {
            self.object_size = self.object_size.max(from + size);
        }
        match self.steps.last_mut() {
            // Pieces that are adjacent in both the object and the buffer become one copy.
            Some(last)
                if (last.source, source) == (Source::Bytes, Source::Bytes)
                    && (last.from + last.size, last.to + last.size) == (from, to) =>
            {
                last.size += size;
            }
            _ => self.steps.push(PackStep { source, from, to, size }),
        }
    }

    /// The bytes of the kernel object that [`pack`](Self::pack) reads.
    pub fn object_size(&self) -> usize {
        self.object_size
    }

    /// The bytes of the argument buffer that [`pack`](Self::pack) fills.
    pub fn buffer_size(&self) -> usize {
        self.buffer_size
    }

    /// Whether each piece has the same place in the object as in the buffer. An object whose
    /// accessors hold their addresses then needs no packing.
    pub fn is_in_place(&self) -> bool {
        self.steps.iter().all(|step| step.from == step.to && step.source != Source::SpecConstants)
    }

    /// Fills `buffer` from `object`. `resolve` gives the address for each [`Binding`]; it is also
    /// told where in `buffer` that goes, so that it may fill it in later.
    ///
    /// # Panics
    /// If `object` or `buffer` is shorter than the plan's size for it.
    #[inline]
    pub fn pack(
        &self,
        object: &[u8],
        buffer: &mut [u8],
        mut resolve: impl FnMut(Binding, usize) -> u64,
    ) {
        for &PackStep { source, from, to, size } in &self.steps {
            let binding = match source {
                Source::Bytes => {
                    buffer[to..to + size].copy_from_slice(&object[from..from + size]);
                    continue;
                }
                Source::Accessor => {
                    let mut handle = [0; 8];
                    handle.copy_from_slice(&object[from..from + 8]);
                    Binding::Accessor { handle: u64::from_ne_bytes(handle) }
                }
                Source::SpecConstants => Binding::SpecConstants,
            };
            buffer[to..to + 8].copy_from_slice(&resolve(binding, to).to_ne_bytes());
        }
    }
}

/// One piece for each of the signature's parameters.
fn checked_pieces(
    host: &KernelInfo,
    signature: &Signature,
    built_for: Option<&KernelInfo>,
) -> Result<Vec<Piece>, Mismatch> {
    if host.esimd {
        return Err(Mismatch::Esimd);
    }
    let mut pieces = Vec::new();
    for (index, param) in host.params.iter().enumerate() {
        let expanded = param.desc.pieces().map_err(|why| Mismatch::Descriptor { index, why })?;
        pieces.extend(expanded.into_iter().map(|piece| (index, piece)));
    }
    if let Some(image) = built_for {
        compare_descriptors(host, image)?;
    }
    if pieces.len() != signature.args.len() {
        return Err(Mismatch::ArgCount { host: pieces.len(), image: signature.args.len() });
    }
    for (&(index, piece), &image) in pieces.iter().zip(&signature.args) {
        if (piece.kind, piece.size) != (image.kind, image.size) {
            return Err(Mismatch::Arg { index, kind: piece.kind, size: piece.size, image });
        }
        let end = u64::from(piece.offset) + u64::from(piece.size);
        match host.size {
            Some(size) if piece.source != Source::SpecConstants && end > size.into() => {
                return Err(Mismatch::OutsideObject { index, size });
            }
            _ => {}
        }
    }
    Ok(pieces.into_iter().map(|(_, piece)| piece).collect())
}

/// Catches a wrong offset, which the signature alone cannot reveal.
fn compare_descriptors(host: &KernelInfo, image: &KernelInfo) -> Result<(), Mismatch> {
    let pairs = host.params.iter().zip(&image.params);
    if let Some((index, (_, built))) = pairs.enumerate().find(|(_, (a, b))| a.desc != b.desc) {
        return Err(Mismatch::Altered { index, image: built.desc });
    }
    if host.params.len() != image.params.len() {
        return Err(Mismatch::ParamCount { host: host.params.len(), image: image.params.len() });
    }
    match (host.size, image.size) {
        (Some(host), Some(image)) if host != image => Err(Mismatch::ObjectSize { host, image }),
        _ => Ok(()),
    }
}

const REBUILD: &str =
    "take both from one compile, or correct descriptors that were written by hand";

/// What is wrong. An `index` counts the host's descriptors from 0.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's text says what its fields are")]
pub enum Mismatch {
    /// The kernel is one of Intel's explicit SIMD kernels.
    Esimd,
    /// A descriptor cannot be launched, whatever the image.
    Descriptor { index: usize, why: DescriptorError },
    /// A descriptor differs from the one that the `image` was built for.
    Altered { index: usize, image: ParamDesc },
    /// The numbers of descriptors differ.
    ParamCount { host: usize, image: usize },
    /// The sizes of the kernel object differ.
    ObjectSize { host: u32, image: u32 },
    /// The descriptors expand to another number of parameters than the image takes.
    ArgCount { host: usize, image: usize },
    /// A descriptor gives a parameter of this `kind` and `size` where the `image` takes another.
    Arg { index: usize, kind: ArgKind, size: u32, image: Arg },
    /// A descriptor reaches past a kernel object of this `size`.
    OutsideObject { index: usize, size: u32 },
}

/// A [`Mismatch`], with the kernel and the variable that it concerns.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlanError {
    /// The kernel's entry point.
    pub kernel: String,
    /// What is wrong.
    pub mismatch: Mismatch,
    /// The descriptor concerned, in words.
    subject: String,
}

impl PlanError {
    fn new(host: &KernelInfo, image: Option<&KernelInfo>, mismatch: Mismatch) -> Self {
        let subject = match mismatch {
            Mismatch::Descriptor { index, .. }
            | Mismatch::Altered { index, .. }
            | Mismatch::Arg { index, .. }
            | Mismatch::OutsideObject { index, .. } => {
                let name = [Some(host), image]
                    .into_iter()
                    .find_map(|kernel| kernel?.params.get(index)?.name.as_ref())
                    .map_or(String::new(), |name| format!(" for `{name}`"));
                format!("descriptor {index} {}{name}", host.params[index].desc)
            }
            _ => String::new(),
        };
        Self { kernel: host.name.clone(), mismatch, subject }
    }
}

impl std::error::Error for PlanError {}

impl fmt::Display for PlanError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let subject = &self.subject;
        write!(f, "kernel `{}`: ", readable_name(&self.kernel))?;
        match self.mismatch {
            Mismatch::Esimd => write!(f, "ESIMD kernels are not supported"),
            Mismatch::Descriptor { why, .. } => write!(f, "{subject} cannot be launched: {why}"),
            Mismatch::Altered { image, .. } => {
                write!(f, "{subject} differs from the image's {image}; {REBUILD}")
            }
            Mismatch::ParamCount { host, image } => {
                write!(f, "the host has {host} descriptors and the image {image}; {REBUILD}")
            }
            Mismatch::ObjectSize { host, image } => write!(
                f,
                "the kernel object has {host} bytes on the host and {image} in the image; {REBUILD}"
            ),
            Mismatch::ArgCount { host, image } => {
                write!(f, "the descriptors give {host} parameters, but the image takes {image}; ")?;
                if image < host {
                    write!(f, "if DPC++ made the image, pass -fno-sycl-dead-args-optimization, ")?;
                    write!(f, "and otherwise ")?;
                }
                write!(f, "{REBUILD}")
            }
            Mismatch::Arg { kind, size, image, .. } => write!(
                f,
                "{subject} gives {}, but the image takes {}; {REBUILD}",
                in_words(kind, size),
                in_words(image.kind, image.size)
            ),
            Mismatch::OutsideObject { size, .. } => {
                write!(f, "{subject} ends outside the kernel object's {size} bytes; {REBUILD}")
            }
        }
    }
}

fn in_words(kind: ArgKind, size: u32) -> String {
    match kind {
        ArgKind::Value => format!("a value of {size} bytes"),
        ArgKind::GlobalPointer => "a global pointer".into(),
        ArgKind::LocalPointer => "a local pointer".into(),
    }
}
