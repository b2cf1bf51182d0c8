//! Everything that the driver prints.
//!
//! A [`Diagnostic`] is an error or warning of our own, in clang's style. Both passes read the same
//! source and would repeat each other, so [`Messages`] prints each of a source's diagnostics once.

use crate::error::{DriverError, Result};
use kernel_desc::SourcePosition;
use llvm_install::MAJOR;
use std::collections::HashSet;
use std::io::Write;

/// Writes to standard error. Unlike `eprint!`, it does not panic if the reader has closed the pipe.
pub fn print(bytes: &[u8]) {
    let _ = std::io::stderr().write_all(bytes);
}

pub fn print_output(bytes: &[u8]) {
    let mut output = std::io::stdout();
    let _ = output.write_all(bytes).and_then(|()| output.flush());
}

pub fn note(message: &str) {
    print(format!("olsycl++: note: {message}\n").as_bytes());
}

/// Prints `error`, unless its diagnostics are already on the screen.
pub fn print_error(error: &DriverError) {
    if !matches!(error, DriverError::Reported) {
        print(format!("olsycl++: error: {error}\n").as_bytes());
    }
}

/// Says what to install when clang cannot find OpenMP's `file`.
pub fn note_missing_openmp(file: &str) {
    note(&format!(
        "OpenMP needs LLVM's libomp, and clang finds no {file}; install it (on Debian, the package \
         libomp-{MAJOR}-dev; from conda-forge, llvm-openmp), or build without OpenMP"
    ));
}

/// A message of our own about the user's source.
#[derive(Debug)]
pub struct Diagnostic {
    /// The message, then its notes.
    lines: Vec<(SourcePosition, String)>,
}

impl Diagnostic {
    pub fn new(position: &SourcePosition, message: impl Into<String>) -> Self {
        Self { lines: Vec::new() }.note(position, message)
    }

    pub fn note(mut self, position: &SourcePosition, message: impl Into<String>) -> Self {
        self.lines.push((position.clone(), message.into()));
        self
    }

    /// The position and message, by which a repeated diagnostic is recognised.
    pub fn headline(&self) -> String {
        let (position, message) = &self.lines[0];
        format!("{position}: {message}")
    }

    pub fn print_as_error(&self, colours: bool) {
        print(self.render(("1;31", "error: "), colours).as_bytes());
    }

    pub fn print_as_warning(&self, colours: bool) {
        print(self.render(("1;35", "warning: "), colours).as_bytes());
    }

    fn render(&self, (colour, severity): (&str, &str), colours: bool) -> String {
        let paint = |code: &str, text: &str| match colours {
            true => format!("\x1b[{code}m{text}\x1b[0m"),
            false => text.to_owned(),
        };
        let mut text = String::new();
        for (index, (position, message)) in self.lines.iter().enumerate() {
            let label = match index {
                0 => paint(colour, severity) + &paint("1", message),
                _ => paint("1;36", "note: ") + message,
            };
            text += &format!("{}{label}\n", paint("1", &format!("{position}: ")));
            if let Some((line, indent)) = excerpt(position) {
                let caret = paint("1;32", "^");
                text += &format!("{:>5} | {line}\n      | {indent}{caret}\n", position.line);
            }
        }
        text
    }
}

/// The line at `position`, and the blanks that reach its column.
fn excerpt(position: &SourcePosition) -> Option<(String, String)> {
    let source = std::fs::read(&position.file).ok()?;
    let line = source.split(|&byte| byte == b'\n').nth(position.line.checked_sub(1)? as usize)?;
    let before = String::from_utf8_lossy(line.get(..position.column.checked_sub(1)? as usize)?);
    let indent = before.chars().map(|c| if c == '\t' { c } else { ' ' }).collect();
    Some((String::from_utf8_lossy(line).trim_end().to_owned(), indent))
}

/// The same limit as clang's.
const MAX_ERRORS: usize = 20;

/// The messages about one source.
pub struct Messages {
    colours: bool,
    /// The first line of each diagnostic printed so far.
    shown: HashSet<String>,
    warnings: usize,
    errors: usize,
}

impl Messages {
    pub fn new(colours: bool) -> Self {
        Self { colours, shown: HashSet::new(), warnings: 0, errors: 0 }
    }

    /// Prints a pass's diagnostics, except those that an earlier pass has printed.
    pub fn show_pass(&mut self, output: &[u8]) {
        print(&self.fresh(output));
        if String::from_utf8_lossy(output).contains("'omp.h' file not found") {
            note_missing_openmp("omp.h");
        }
    }

    fn fresh(&mut self, output: &[u8]) -> Vec<u8> {
        let (mut fresh, mut headlines) = (Vec::new(), Vec::new());
        // "In file included from" lines are printed only if the diagnostic after them is.
        let mut preamble = Vec::new();
        let mut showing = true;
        for line in output.split_inclusive(|&byte| byte == b'\n') {
            let plain = without_colours(line);
            if plain.starts_with("In file included from ") {
                preamble.extend(line);
                continue;
            }
            if is_summary(&plain) {
                showing = true;
                continue;
            }
            if let Some(is_error) = severity(&plain) {
                showing = !self.shown.contains(&plain);
                *(if is_error { &mut self.errors } else { &mut self.warnings }) += showing as usize;
                headlines.push(plain);
            }
            if showing {
                fresh.extend(preamble.iter().chain(line));
            }
            preamble.clear();
        }
        self.shown.extend(headlines);
        fresh
    }

    /// Prints `errors`, and fails if there are any.
    pub fn fail_on(&mut self, errors: impl IntoIterator<Item = Diagnostic>) -> Result<()> {
        let mut result = Ok(());
        for error in errors {
            result = Err(DriverError::Reported);
            // Each instantiation of a template reports the same error.
            if self.shown.insert(error.headline()) {
                self.errors += 1;
                if self.errors <= MAX_ERRORS {
                    error.print_as_error(self.colours);
                }
            }
        }
        result
    }

    /// Prints clang's closing line, for both passes together.
    pub fn summarise(self) {
        let counts = [(self.warnings, "warning"), (self.errors, "error")];
        let parts: Vec<_> = (counts.iter().filter(|(count, _)| *count != 0))
            .map(|(count, noun)| format!("{count} {noun}{}", if *count == 1 { "" } else { "s" }))
            .collect();
        if !parts.is_empty() {
            print(format!("{} generated.\n", parts.join(" and ")).as_bytes());
        }
    }
}

/// For a line that starts a warning or an error, whether it is an error.
fn severity(line: &str) -> Option<bool> {
    // A quoted source line may itself contain "error: ".
    let numbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    if numbered.starts_with(' ') {
        return None;
    }
    line.split(": ").find_map(|part| match part {
        "error" | "fatal error" => Some(Some(true)),
        "warning" => Some(Some(false)),
        "note" | "remark" => Some(None),
        _ => None,
    })?
}

fn is_summary(line: &str) -> bool {
    line.starts_with(|c: char| c.is_ascii_digit())
        && line.contains(" generated")
        && !line.contains([':', '|'])
}

fn without_colours(line: &[u8]) -> String {
    let line = String::from_utf8_lossy(line);
    let mut parts = line.split('\x1b');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| text + part.split_once('m').map_or("", |(_, rest)| rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repeated_warning_goes_with_its_notes_and_preamble() {
        let shared = "In file included from a.cpp:1:\n\x1b[1mb.h:2:3: \x1b[0mwarning: old\n    \
                      2 | x: error: y\nb.h:1:1: note: here: warning: z\n";
        let own = "a.cpp:9:1: error: new\n";
        let mut messages = Messages::new(false);
        let first = messages.fresh(format!("{shared}1 warning generated.\n").as_bytes());
        assert_eq!(first, shared.as_bytes());
        assert_eq!(messages.fresh(format!("{shared}{own}").as_bytes()), own.as_bytes());
        assert_eq!((messages.warnings, messages.errors), (1, 1));
    }
}
