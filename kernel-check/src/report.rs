//! Prints reports, and turns them into failures.

use crate::settings::Switch;
use std::fmt::Display;
use std::io::Write;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

static HAS_REPORTED: AtomicBool = AtomicBool::new(false);

/// Why a checked command failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    /// It made a mistake, which has been printed.
    #[error("OLSYCL_CHECK found a mistake, and has reported it on standard error")]
    Reported,
    /// A work-item ended the launch with a status of `device_image::cpu_abi`.
    #[error("a work-item ended the launch with status {0}")]
    Status(u32),
    /// The system refused this many bytes.
    #[error("cannot get {0} bytes of memory under OLSYCL_CHECK; check a smaller problem")]
    OutOfMemory(usize),
}

/// Whether any error has been printed.
pub fn has_reported() -> bool {
    HAS_REPORTED.load(Relaxed)
}

fn print(level: &str, text: impl Display) {
    _ = std::io::stderr().write_all(format!("olsycl: {level}: {text}\n").as_bytes());
}

pub(crate) fn error(text: impl Display) {
    HAS_REPORTED.store(true, Relaxed);
    print("error", text);
}

pub(crate) fn warning(text: impl Display) {
    print("warning", text);
}

/// The result of a command that has run to its end.
pub(crate) fn conclude(has_errors: bool) -> Result<(), Failure> {
    if has_errors && !Switch::KeepGoing.is_on() { Err(Failure::Reported) } else { Ok(()) }
}

/// Such as "1 byte" or "2 bytes".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
