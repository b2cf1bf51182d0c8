//! Turns the description into files.

/// Appends a formatted line to a `String`.
macro_rules! emit {
    ($out:expr) => { $out.push('\n') };
    ($out:expr, $($format:tt)*) => {{
        $out.push_str(&format!($($format)*));
        $out.push('\n');
    }};
}

mod c_header;
mod print_header;
mod rust;
mod sphinx;

use crate::description::{current_api, initial_api};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const NOTICE: &str = "Generated from offload-rt/api/ by `cargo run -p offload-api`. Do not edit.";
const LINE_WIDTH: usize = 100;

/// What one file of the checkout should hold.
pub struct GeneratedFile {
    /// Where it is.
    pub path: PathBuf,
    /// Its formatted text.
    pub text: String,
}

impl GeneratedFile {
    /// Whether the checkout has this text.
    pub fn is_current(&self) -> bool {
        std::fs::read(&self.path).is_ok_and(|bytes| bytes == self.text.as_bytes())
    }
}

/// Every generated file. Fails if clang-format or rustfmt does.
pub fn files() -> io::Result<Vec<GeneratedFile>> {
    let (current, initial) = (current_api(), initial_api());
    let mut texts = vec![
        ("offload-rt/src/c_types/generated.rs".into(), rust::types(&[&current, &initial])),
        ("offload-rt/src/c_api/generated/current.rs".into(), rust::entry_points(&current)),
        ("offload-rt/src/c_api/generated/initial.rs".into(), rust::entry_points(&initial)),
        ("docs/reference/offload-api.rst".into(), sphinx::page(&current, None)),
        ("docs/reference/offload-initial-api.rst".into(), sphinx::page(&initial, Some(&current))),
    ];
    for (name, text) in [
        (current.header, c_header::header(&current, None)),
        (initial.header, c_header::header(&initial, Some(&current))),
        ("OffloadPrint.hpp", print_header::header(&current, &initial)),
    ] {
        let forward = format!("// {NOTICE}\n\n#pragma once\n\n#include \"../{name}\"\n");
        texts.push((format!("include/offload/{name}"), forward));
        texts.push((format!("include/{name}"), text));
    }
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR"))
        .ancestors()
        .nth(2)
        .expect("this crate is two folders deep");
    let file = |(path, text): (String, String)| {
        let text = formatted(checkout, &path, text)?;
        Ok(GeneratedFile { path: checkout.join(path), text })
    };
    texts.into_iter().map(file).collect()
}

fn formatted(checkout: &Path, path: &str, text: String) -> io::Result<String> {
    let (program, option) = match path.rsplit('.').next() {
        Some("rs") => ("rustfmt".to_owned(), "--edition=2024".to_owned()),
        Some("h" | "hpp") => (
            format!("{}/bin/clang-format", llvm_install::BUILD_PREFIX),
            format!("--assume-filename={path}"),
        ),
        _ => return Ok(text),
    };
    let failed = |why: String| io::Error::other(format!("{program} on {path}: {why}"));
    let mut formatter = (Command::new(&program).arg(option).current_dir(checkout))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .map_err(|error| failed(error.to_string()))?;
    // Both read all their input before they write.
    formatter.stdin.take().expect("it is piped").write_all(text.as_bytes())?;
    let output = formatter.wait_with_output()?;
    if !output.status.success() {
        return Err(failed(output.status.to_string()));
    }
    String::from_utf8(output.stdout).map_err(io::Error::other)
}

/// Appends `text` in lines that fit, the first after `first` and the others after `rest`.
fn wrap(out: &mut String, first: &str, rest: &str, text: &str) {
    let mut line = first.to_owned();
    for (index, word) in text.split_whitespace().enumerate() {
        if index > 0 && line.len() + 1 + word.len() > LINE_WIDTH {
            emit!(out, "{line}");
            line = rest.to_owned();
        } else if index > 0 {
            line.push(' ');
        }
        line.push_str(word);
    }
    emit!(out, "{line}");
}

/// Appends a documentation comment, which C and Rust spell alike.
fn comment(out: &mut String, text: &str) {
    wrap(out, "/// ", "/// ", text);
}

fn comma_list(items: impl IntoIterator<Item = impl Into<String>>) -> String {
    items.into_iter().map(Into::into).collect::<Vec<String>>().join(", ")
}
