//! What the helper is asked, and how the request travels.
//!
//! The request arrives on standard input. The helper answers with an image on standard output,
//! or with a message for the user on standard error and a nonzero status.

use device_image::Target;
use kernel_desc::{Attributes, KernelInfo};
use serde::{Deserialize, Serialize};
use std::io;

/// The helper's exit status when an input is not what its job takes.
pub const BAD_INPUT_STATUS: u8 = 2;

/// The environment variable that fixes how many work-items the CPU runs at once.
pub const LANES_VARIABLE: &str = "OLSYCL_CPU_LANES";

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
    /// Takes an image, then the images that define its imports. The answer has one entry in
    /// `code` and nothing else.
    Compile {
        /// What to generate.
        target: Target,
        /// The one kernel to compile; without it, all of them, the constructor and the globals.
        kernel: Option<String>,
        /// The work-group size of every launch, x first, if the code need serve no other.
        group_size: Option<[u32; 3]>,
    },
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
    /// A line of JSON with the job and the inputs' lengths, then the inputs.
    pub fn encode(&self) -> Vec<u8> {
        let lengths: Vec<usize> = self.inputs.iter().map(|input| input.len()).collect();
        let mut bytes =
            serde_json::to_vec(&(&self.job, lengths)).expect("a job has only string keys");
        bytes.push(b'\n');
        self.inputs.iter().for_each(|input| bytes.extend_from_slice(input));
        bytes
    }

    /// The inverse of [`encode`](Self::encode).
    pub fn decode(bytes: &'a [u8]) -> io::Result<Self> {
        let cut_short = || io::Error::from(io::ErrorKind::UnexpectedEof);
        let line = bytes.iter().position(|&byte| byte == b'\n').ok_or_else(cut_short)?;
        let (job, lengths): (Job, Vec<usize>) = serde_json::from_slice(&bytes[..line])?;
        let mut rest = &bytes[line + 1..];
        let inputs = lengths.into_iter().map(|length| rest.split_off(..length));
        Ok(Self { job, inputs: inputs.collect::<Option<_>>().ok_or_else(cut_short)? })
    }
}
