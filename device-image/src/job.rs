//! The protocol between the code generator, a helper process, and its clients.
//!
//! With [`SERVE_FLAG`], the helper forks a worker for each socket that it is sent. A worker reads
//! one [`Request`] after another from its socket, and answers each with a status byte and then an
//! image or a message for the user. Both travel as [frames](frame).
//!
//! Without the flag, one request arrives on standard input. The helper answers with an image on
//! standard output, or with a message on standard error and a nonzero exit status.

use crate::version::Version;
use crate::{Image, Target};
use kernel_desc::{Attributes, KernelInfo};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::io::{self, Read};

/// The helper's exit status when the input is well formed, but asks for what cannot be done.
pub const REFUSAL_STATUS: u8 = 1;
/// Its status when an input is not what its job takes.
pub const BAD_INPUT_STATUS: u8 = 2;
/// Its status when it, or LLVM, has failed on valid input.
pub const INTERNAL_STATUS: u8 = 3;

/// A worker's status when a compile job has only the header of an image that is new to it.
pub const UNKNOWN_IMAGE_STATUS: u8 = 4;

/// Followed by the client's process ID, has the helper serve that process until it ends.
pub const SERVE_FLAG: &str = "--serve";
/// The descriptor on which a serving helper is sent its workers' sockets.
pub const CONTROL_DESCRIPTOR: i32 = 3;

/// Tests set this environment variable, so that scalar code hides no fault of the vectoriser.
pub const NO_FALLBACK_VARIABLE: &str = "TEST_NO_SCALAR_FALLBACK";

/// The environment variable that fixes how many work-items the CPU runs at once.
pub const LANES_VARIABLE: &str = "OLSYCL_CPU_LANES";

/// Starts every request, since a program may meet another release's helper.
const FORMAT_LINE: &[u8] = b"olsycl job 2\n";

/// Whether `bytes` start as an input of [`Job::Import`] does.
pub fn is_importable(bytes: &[u8]) -> bool {
    // LLVM bitcode, bare and wrapped, and SPIR-V in both byte orders.
    let magics = [b"BC\xC0\xDE", b"\xDE\xC0\x17\x0B", b"\x03\x02\x23\x07", b"\x07\x23\x02\x03"];
    magics.iter().any(|magic| bytes.starts_with(*magic))
}

/// One piece of work. Each gives an image.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Job {
    /// Takes the device pass's bitcode, and gives each kernel the parameters of its descriptors.
    Package {
        /// The kernels in the bitcode, each of which takes its whole object by value.
        kernels: Vec<SourceKernel>,
        /// The symbols of the `SYCL_EXTERNAL` functions. Clang also emits host functions, such as
        /// those in a virtual table, and the image leaves them out.
        exports: Vec<String>,
    },
    /// Takes LLVM bitcode or SPIR-V whose kernels keep the parameters that they have.
    Import,
    /// Takes an image, then the images that define its imports. A worker that has had one before
    /// needs only its header. The answer has one entry in `code` and nothing else.
    Compile(Compile),
}

impl Job {
    /// Compiles all of an image, for any launch.
    pub fn compile(target: Target) -> Self {
        Self::Compile(Compile::whole(target))
    }
}

/// What to make of an image.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Compile {
    /// What to generate.
    pub target: Target,
    /// The kernels to compile; with none, all of them, the constructor and the globals.
    pub kernels: Vec<String>,
    /// Which version of each.
    pub version: Version,
    /// The kernels whose CPU code stays scalar since their vector code failed, each with the reason.
    pub scalar: BTreeMap<String, String>,
    /// Whether to make the CPU's [checked](crate::checked) form, which has no other versions.
    #[serde(default)]
    pub is_checked: bool,
}

impl Compile {
    /// All of an image, for any launch.
    pub fn whole(target: Target) -> Self {
        let (kernels, version, scalar) = Default::default();
        Self { target, kernels, version, scalar, is_checked: false }
    }
}

/// What the front end knows of a kernel.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SourceKernel {
    /// Its descriptors.
    pub info: KernelInfo,
    /// Its attributes.
    pub attributes: Attributes,
}

/// A job and its inputs.
#[derive(Debug)]
pub struct Request<'a> {
    /// What to do.
    pub job: Job,
    /// The files that the job takes.
    pub inputs: Vec<&'a [u8]>,
}

impl<'a> Request<'a> {
    /// The format's line, a line of JSON with the job and the inputs' lengths, then the inputs.
    pub fn encode(&self) -> Vec<u8> {
        let lengths: Vec<usize> = self.inputs.iter().map(|input| input.len()).collect();
        let mut bytes = FORMAT_LINE.to_vec();
        serde_json::to_writer(&mut bytes, &(&self.job, lengths))
            .expect("a job has only string keys");
        bytes.push(b'\n');
        self.inputs.iter().for_each(|input| bytes.extend_from_slice(input));
        bytes
    }

    /// The inverse of [`encode`](Self::encode).
    pub fn decode(bytes: &'a [u8]) -> io::Result<Self> {
        let bytes = bytes.strip_prefix(FORMAT_LINE).ok_or_else(|| {
            io::Error::other(
                "the job is in another release's format; install the program's release",
            )
        })?;
        let cut_short = || io::Error::from(io::ErrorKind::UnexpectedEof);
        let line = bytes.iter().position(|&byte| byte == b'\n').ok_or_else(cut_short)?;
        let (job, lengths): (Job, Vec<usize>) = serde_json::from_slice(&bytes[..line])?;
        let mut rest = &bytes[line + 1..];
        let inputs = lengths.into_iter().map(|length| rest.split_off(..length));
        Ok(Self { job, inputs: inputs.collect::<Option<_>>().ok_or_else(cut_short)? })
    }
}

/// One of a program's images and those that it needs, as [`Job::Compile`] takes them.
#[derive(Debug)]
pub struct CompileInputs(Vec<Vec<u8>>);

impl CompileInputs {
    /// `program` has the images that may define `image`'s imports.
    pub fn new(image: &Image, program: &[Image]) -> Self {
        let images = std::iter::once(image).chain(image.providers(program).images);
        Self(images.map(Image::to_bytes).collect())
    }

    /// Asks for all of the image's kernels, for any launch.
    pub fn request(&self, target: Target) -> Request<'_> {
        Request { job: Job::compile(target), inputs: self.0.iter().map(Vec::as_slice).collect() }
    }
}

/// A message as it travels on a worker's socket: its length, and then its parts.
pub fn frame(parts: &[&[u8]]) -> Vec<u8> {
    let length: usize = parts.iter().map(|part| part.len()).sum();
    let mut frame = (length as u64).to_le_bytes().to_vec();
    parts.iter().for_each(|part| frame.extend_from_slice(part));
    frame
}

/// Reads the message of the next [`frame`].
pub fn read_frame(mut socket: impl Read) -> io::Result<Vec<u8>> {
    let mut length = [0; 8];
    socket.read_exact(&mut length)?;
    let (length, mut message) = (u64::from_le_bytes(length), Vec::new());
    if socket.take(length).read_to_end(&mut message)? as u64 != length {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(message)
}
